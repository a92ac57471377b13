import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from sklearn.naive_bayes import MultinomialNB

import docsieve as ds
from docsieve.cli import main
from docsieve.errors import InputError, StudyError
from docsieve.reports.transfer.figures import pairwise, slopes
from docsieve.reports.transfer.tables import overview
from docsieve.store.transfer import TransferStore
from docsieve.workflows.grouping import group_values
from docsieve.workflows.transfer import search

BRIEF = {"models": "nb,svm", "trials": 7, "seeds": 2}
ONCE = {"models": "nb", "trials": 1, "seeds": 1}


def corpus(frame, name="data"):
    return ds.Corpus.from_pandas(frame, label="label", name=name)


@pytest.fixture(scope="module")
def frame(small):
    return small.to_pandas()


@pytest.fixture(scope="module")
def home(frame):
    return corpus(frame[frame["outlet"] != "coast"], "home")


@pytest.fixture(scope="module")
def away(frame):
    return corpus(frame[frame["outlet"] == "coast"], "coast")


@pytest.fixture(scope="module")
def results(home, away, tmp_path_factory):
    return ds.transfer(home, away, out=tmp_path_factory.mktemp("transfer"), **BRIEF)


def test_scores_follow_from_the_predictions(results):
    scores = ds.TransferResults.open(results.folder).to_pandas()
    assert list(scores)[:5] == ["model", "context", "seed", "macro_f1", "positive_f1"]
    runs = results.predictions().groupby(["model", "seed", "context"], sort=False)
    for row, (run, found) in zip(scores.itertuples(), runs, strict=True):
        assert (row.model, row.seed, row.context) == run
        pair = found["label"], found["predicted"]
        assert row.macro_f1 == pytest.approx(f1_score(*pair, average="macro"))
        assert row.positive_f1 == pytest.approx(f1_score(*pair))
    means = scores.pivot_table("positive_f1", "model", "context")
    summary = results.summary("positive_f1")
    np.testing.assert_allclose(summary["drop"], 100 * (1 - means["coast"] / means["same"]))
    np.testing.assert_allclose(summary["mean"], means.mean(axis=1))
    tested = results.significance("positive_f1").set_index("test")["difference"]
    for test in ("same", "other", "drop"):
        assert tested[test] == pytest.approx(summary[test][0] - summary[test][1])


def test_naive_bayes_is_the_best_trial_fitted_to_the_training_documents(results, frame):
    trials = results.trials().query("model == 'nb'")
    best = json.loads(trials.loc[trials["macro_f1"].idxmax(), "settings"])
    assert trials["settings"].nunique() == 7
    splits, documents = results.splits(), frame.set_index("doc_id")
    train = documents.loc[splits.query("role == 'train'")["doc_id"]]
    found = results.predictions().query("model == 'nb' and seed == 0")
    options = {"remove_stop_words": False, "min_docs": 1, "language": "en"}
    dfm = ds.build_dfm(train["text"], **options)
    tested = ds.build_dfm(documents.loc[found["doc_id"], "text"], **options).match(dfm.terms)
    model = MultinomialNB(**best).fit(dfm.counts, train["label"].astype(bool))
    odds = np.diff(model.predict_log_proba(tested.counts)).ravel()
    np.testing.assert_allclose(found["score"], odds, atol=1e-8)


def test_the_search_closes_in_on_good_settings():
    tried = []
    for _ in range(25):
        settings = search.suggest(ds.NaiveBayes().space(), tried, seed=0)
        tried.append((settings, -abs(np.log10(settings["alpha"] / 0.05))))
    assert np.median([value for _, value in tried[15:]]) > -0.4  # about -1 at random


def test_the_split_is_stratified_and_keeps_copies_together(home, away):
    twice = corpus(pd.concat([home.to_pandas()] * 2).drop(columns="doc_id"))
    found = ds.transfer(twice, {"coast": away, "copy": home}, **ONCE)
    splits = found.splits()
    shares = splits.query("context == 'same'").groupby("role")["label"].agg(["size", "sum"])
    expected = np.array([[0.1], [0.15], [0.75]]).repeat(2, axis=1)
    np.testing.assert_allclose(shares / shares.sum(), expected, atol=0.025)
    assert not splits.query("context == 'same'")["seen"].any()
    assert any("also training or development texts: copy" in note for note in found.notes())


def test_given_sets_are_used_whole(home, away):
    parts = home.to_pandas()
    train, development, same = map(corpus, (parts[:400], parts[400:500], parts[500:]))
    found = ds.transfer(train, {"other": away, "Same": same}, development=development, **ONCE)
    assert found.to_pandas()["context"].tolist() == ["same", "other"]
    sizes = found.splits().groupby(["role", "context"]).size().tolist()
    assert sizes == [100, len(away), len(same), 400]


def test_each_value_is_left_out_in_turn(small, frame, results):
    found = ds.transfer(small, by="Outlet", **BRIEF | {"models": "nb"})
    assert found.contexts() == sorted(frame["outlet"].unique())
    outlets = frame.set_index("doc_id")["outlet"]
    for name, split in found.splits().groupby("train"):
        left_out = outlets[split["doc_id"]].to_numpy() == name.removeprefix("all but ")
        assert (split["context"] != "same").tolist() == left_out.tolist()
        assert set(split.loc[left_out, "role"]) == {"test"}
    as_column = found.summary().query("context == 'coast'")[["same", "other"]]
    np.testing.assert_array_equal(as_column, results.summary()[["same", "other"]][:1])


def test_a_context_in_another_letter_case_is_the_same_context(frame, capsys):
    parties = corpus(frame.assign(party=np.resize(["lab", "Lab", "Lab", "Con"], len(frame))))
    splits = ds.transfer(parties, by="party", test_on="LAB", **ONCE).splits()
    assert set(splits["context"]) == {"same", "Lab"}
    assert (splits["context"] == "same").sum() == len(frame) // 4
    assert '"Lab" = "lab"' in capsys.readouterr().err


@pytest.mark.parametrize("dtype", ["float64", "Float64"])
def test_values_are_named_as_people_type_them(frame, dtype):
    year = pd.array(np.resize([1990, 2000, 2010, np.nan], len(frame)), dtype)
    years = corpus(frame.assign(year=year))
    for train_on in ("2000, 1990", [1990.0, 2000.0]):
        summary = ds.transfer(years, by="year", train_on=train_on, **ONCE).summary()
        assert summary[["train", "context"]].to_numpy().tolist() == [["1990, 2000", "2010"]]


@pytest.mark.parametrize(
    "models",
    [
        "nb,svm,hybrid",
        pytest.param("distilbert-frozen-ffnn", marks=pytest.mark.torch),
    ],
)
def test_no_choice_sees_a_test_context(frame, small_model, models):
    """Other texts and labels in both test contexts change no trial, epoch, setting or score."""
    options = {"trials": 3, "seeds": 1, "epochs": 3, "max_tokens": 12, "encoder": "none"}
    train, probe, rest = frame[:300], frame[300:320], frame[320:400]
    spoilt = rest.assign(
        text="der die das und " * 99 + rest["text"].str[::-1], label=~rest["label"]
    )
    runs = []
    for others, flip in ((rest, False), (spoilt, True)):
        test = corpus(pd.concat([probe.assign(label=probe["label"] ^ flip), others]))
        tests = {"same": test, "other": test}
        found = ds.transfer(corpus(train), tests, models, distilbert_model=small_model, **options)
        probed = found.predictions().query("doc_id in @probe.doc_id")[["score", "predicted"]]
        runs.append([found.trials(), found.epochs(), found.to_pandas()[["setting"]], probed])
    assert len(runs[0][0]) >= 3
    assert len(runs[0][3]) >= 40
    for before, after in zip(*runs, strict=True):
        pd.testing.assert_frame_equal(before, after, rtol=1e-6)


def test_errors_come_with_their_texts_unless_those_are_left_out(results, home, away, tmp_path):
    errors, documents = results.errors("svm"), away.to_pandas().set_index("doc_id")
    wrong = results.predictions().query("model == 'svm' and context == 'coast' and seed == 0")
    assert set(errors["doc_id"]) == set(wrong.query("label != predicted")["doc_id"]) != set()
    assert errors["text"].tolist() == documents.loc[errors["doc_id"], "text"].tolist()
    assert (errors["error"] == "missed").tolist() == documents["label"][errors["doc_id"]].tolist()
    bare = ds.transfer(home, away, out=tmp_path, keep_texts=False, **ONCE)
    assert bare.errors()["text"].isna().tolist()[:1] == [True]
    assert away.texts[0].encode() not in (tmp_path / "study.sqlite").read_bytes()


def test_a_stopped_search_resumes_to_the_same_results(results, home, away, tmp_path, monkeypatch):
    save, saved = TransferStore.save, []

    def save_until_the_sixth(self, *unit):
        saved.append(unit[:2])
        if len(saved) == 6:
            raise KeyboardInterrupt
        save(self, *unit)

    monkeypatch.setattr(TransferStore, "save", save_until_the_sixth)
    with pytest.raises(KeyboardInterrupt):
        ds.transfer(home, away, out=tmp_path, **BRIEF | {"seeds": 1})
    stopped = ds.TransferResults.open(tmp_path)
    assert "Unfinished: nb (5 of 8), svm (0 of 8)" in repr(stopped)
    assert all(t.empty for t in (overview(stopped), stopped.significance(), stopped.errors()))
    assert not slopes(stopped).data
    assert not pairwise(stopped).layout.annotations
    resumed = ds.transfer(home, away, out=tmp_path, **BRIEF)
    pd.testing.assert_frame_equal(resumed.trials(), results.trials())
    pd.testing.assert_frame_equal(resumed.predictions(), results.predictions())
    assert len(saved) == len(results.provenance()) + 1


def test_a_study_takes_more_models_but_not_other_work(small, home, away, tmp_path):
    options = ONCE | {"out": tmp_path}
    ds.transfer(home, away, **options)
    assert ds.transfer(home, away, **options | {"models": "svm"}).models() == ["nb", "svm"]
    with pytest.raises(StudyError, match="trials is 1, not 2"):
        ds.transfer(home, away, **options | {"trials": 2})
    with pytest.raises(StudyError, match="other documents, contexts or splits"):
        ds.transfer(home, away, seed=1, **options | {"models": "hybrid", "encoder": "none"})
    with pytest.raises(StudyError, match="other documents"):
        ds.transfer(home, corpus(away.to_pandas().assign(text="x"), "coast"), **options)
    with pytest.raises(StudyError, match="holds a transfer study"):
        ds.compare(small, "keywords", out=tmp_path, overwrite=True)
    assert ds.TransferResults.open(tmp_path).models() == ["nb", "svm"]
    assert ds.transfer(home, away, seed=1, overwrite=True, **options).models() == ["nb"]


def test_a_comparison_is_no_transfer_study(small, tmp_path):
    ds.compare(small, "keywords", out=tmp_path, n_lists=1)
    with pytest.raises(StudyError, match="holds a comparison"):
        ds.transfer(small, by="outlet", out=tmp_path, overwrite=True, **ONCE)
    with pytest.raises(StudyError, match="holds a comparison"):
        ds.TransferResults.open(tmp_path)


@pytest.mark.parametrize(
    "damage",
    ["splits SET parquet = x'00ff'", "details SET parquet = 1", "methods SET settings = '{'"],
)
def test_a_damaged_cell_is_named_as_that(home, away, damage):
    found = ds.transfer(home, away, **ONCE)
    with found._store.study.transaction() as connection:
        connection.execute(f"UPDATE {damage}")
    with pytest.raises(StudyError, match="damaged"):
        found.errors(), found.notes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "one of two ways"),
        ({"by": "outlet", "tests": {}}, "one of two ways"),
        ({"tests": {}}, "from another context"),
        ({"tests": {"a": "a.csv"}}, "Expected a Corpus"),
        ({"by": "paper"}, 'no column "paper"'),
        ({"by": "doc_id"}, "900 values"),
        ({"by": "label"}, "Too few irrelevant documents"),
        ({"by": "outlet", "test_on": "hills"}, 'never has the value "hills".*coast'),
        ({"by": "outlet", "test_on": "coast", "train_on": "Coast"}, "both have coast"),
        ({"by": "outlet", "models": "bert"}, "models= must be one of"),
        ({"by": "outlet", "trails": 2}, 'Did you mean "trials"'),
        ({"by": "outlet", "seeds": 0}, "seeds= cannot be 0"),
        pytest.param(
            {"by": "outlet", "models": "elmo-frozen-ffnn"}, "elmo_model=", marks=pytest.mark.torch
        ),
    ],
)
def test_bad_input_is_refused_before_any_work(small, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        ds.transfer(small, out=tmp_path / "study", **options)
    assert not (tmp_path / "study").exists()


def test_the_figures_show_the_stored_figures_and_names_stay_text(home, away):
    found = ds.transfer(home, {"<b>coast": away}, **ONCE | {"models": "nb,svm"})
    figure = slopes(found)
    lines = [list(line.y) for line in figure.data]
    assert lines == found.summary()[["same", "other"]].to_numpy().tolist()
    assert "&lt;b&gt;coast" in figure.layout.xaxis.ticktext[1]
    (test,) = found.significance(test="other").itertuples()
    cell = pairwise(found, test="other").layout.annotations[0]
    assert (cell.x, cell.y) == (1, 0)
    assert f"{test.difference:+.3f}".replace("-", "−") in cell.text


def test_from_the_shell(results, home, away, tmp_path, monkeypatch, capsys):
    def run(*words):
        monkeypatch.setattr("sys.argv", ["docsieve", *words])
        with pytest.raises(SystemExit):
            main()
        return capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    for name, documents in {"home": home, "coast": away}.items():
        documents.to_pandas().to_csv(tmp_path / f"{name}.csv", index=False)
    words = ["transfer", "home.csv", "coast.csv", "--models", "nb,svm", "--set", "trials=7"]
    assert f"{results.summary()['other'][1]:.3f}" in run(*words, "--set", "seeds=2").out
    shown = run("results", "home-transfer", "--table", "significance", "--csv").out
    p_values = [float(line.split(",")[-2]) for line in shown.splitlines()[1:]]
    assert p_values == pytest.approx(results.significance()["p_value"].tolist())
    assert "--set seeds= cannot be '0'" in run(*words, "--set", "seeds=0").err


@pytest.mark.usefixtures("data")
def test_the_baselines_from_movie_to_customer_reviews():
    movies, products = ds.datasets.load("mr"), ds.datasets.load("cr")
    summary = ds.transfer(movies, products, "nb,svm", preset="paper", trials=1, seeds=1).summary()
    np.testing.assert_allclose(summary[["same", "other"]], [[0.8, 0.59], [0.78, 0.63]], atol=0.03)


def test_a_size_that_is_not_known_is_a_dash(home, away):
    found = ds.transfer(home, away, **ONCE | {"models": {"own": MultinomialNB()}})
    assert "nan" not in overview(found).to_csv()
    assert overview(found)["MB"].tolist() == ["–"]


def test_spellings_of_a_group_stay_together(frame):
    sources = ["Le Monde", "le monde ", "Le  Monde", "NA", "Bild"]
    spelled = corpus(frame.assign(source=np.resize(sources, len(frame))))
    assert group_values(spelled, "source")[:5].tolist() == [*["Le Monde"] * 3, "", "Bild"]
