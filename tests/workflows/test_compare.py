import sqlite3
from contextlib import closing
from math import comb

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_recall_fscore_support

import docsieve as ds
from docsieve.errors import InputError, StudyError
from docsieve.store.comparison import ComparisonStore
from docsieve.workflows.comparison.run import offered
from docsieve.workflows.comparison.settings import choose_settings
from docsieve.workflows.comparison.task import Task


def with_labels(corpus, labels):
    return ds.Corpus.from_pandas(corpus.to_pandas().assign(label=labels), label="label")


def test_stored_queries_give_their_scores(study, small):
    rows = study.to_pandas().dropna(subset="query")
    assert set(rows["method"]) == {"keywords", "expansion"}
    for row in rows.itertuples():
        found = ds.Keywords(row.query).predict(small)
        expected = precision_recall_fscore_support(
            small.labels.astype(bool), found, average="binary"
        )
        assert (row.precision, row.recall, row.f1) == pytest.approx(expected[:3])


def test_stored_shares_give_the_rules_scores(study, small):
    shares = study.details("topic_shares_8")
    assert shares["doc_id"].tolist() == small.ids
    for row in study.to_pandas().query("n_topics == 8").itertuples():
        total = shares[[f"topic_{k}" for k in row.topics.split("+")]].astype(float).sum(axis=1)
        assert ((total >= row.threshold) & small.labels).sum() == row.tp
    n_rules = 4 * sum(comb(k, size) for k in (4, 8) for size in (1, 2, 3))
    assert study.details("rule_distribution")["n_rules"].sum() == n_rules


def test_learners_records_add_up(study, small):
    rows = study.to_pandas().query("method == 'svm-active'")
    total = small.labels.sum()
    assert rows["n_labels"].tolist() == [100, 150, 200] * 3
    assert ((rows["tp"] + rows["fn"]).groupby(rows["n_labels"]).sum() == total).all()
    parts = ["tp", "fn", "pool_tp", "pool_fn", "n_relevant_labels"]
    assert (rows[parts].sum(axis=1) == total).all()
    last = rows.query("n_labels == 200")
    assert study.summary().set_index("method").loc["svm-active", "f1"] == last["f1"].mean()
    retrieved = study.details("retrieved").query("method == 'svm-active'")
    assert len(retrieved) == (last["tp"] + last["fp"]).sum()


def test_the_learner_never_sees_test_labels(small, tiny_settings):
    found = []
    for flip in (False, True):
        task = Task(small, choose_settings("quick", "", tiny_settings)[0])
        run = offered()["svm-active"](task).units["fold 1"]
        _, test = run.func.__self__.splits[0]
        task.relevant = task.relevant ^ (np.isin(np.arange(len(small)), test) & flip)
        found.append(run().details["retrieved"]["doc_id"].tolist())
    assert found[0] == found[1] != []


def test_an_interrupted_run_resumes_to_the_same_results(
    study, small, tiny_settings, tmp_path, monkeypatch
):
    options = {"keywords": ["flood", "levee"], "out": tmp_path, **tiny_settings}
    save, saved = ComparisonStore.save, []

    def save_until_the_sixth(self, method, name, *rest):
        saved.append((method, name))
        if len(saved) == 6:
            raise KeyboardInterrupt
        save(self, method, name, *rest)

    monkeypatch.setattr(ComparisonStore, "save", save_until_the_sixth)
    with pytest.raises(KeyboardInterrupt):
        ds.compare(small, **options)
    assert "Unfinished: svm-passive (1 of 3)" in repr(ds.Results.open(tmp_path))
    pd.testing.assert_frame_equal(ds.compare(small, **options).to_pandas(), study.to_pandas())
    assert len(saved) == len(study.provenance()) + 1


def test_a_study_takes_more_methods_but_not_other_work(small, synthetic, tmp_path):
    ds.compare(small, "keywords", out=tmp_path, n_lists=2)
    both = ds.compare(small, "svm-active", out=tmp_path, max_labels=250).to_pandas()
    assert set(both["method"]) == {"keywords", "svm-active"}
    with pytest.raises(StudyError, match="n_lists is 2, not 3"):
        ds.compare(small, "keywords", out=tmp_path, n_lists=3)
    with pytest.raises(StudyError, match="other documents"):
        ds.compare(synthetic, "keywords", out=tmp_path)
    pd.testing.assert_frame_equal(ds.Results.open(tmp_path).to_pandas(), both)
    replaced = ds.compare(small, "keywords", out=tmp_path, n_lists=3, overwrite=True)
    assert len(replaced.to_pandas()) == len(both) + 1


def test_what_a_small_corpus_cannot_support_is_said_and_skipped(small, capsys):
    options = {"keywords": "flod", "n_topics": [3, 900], "max_rule_size": 1, "first_labels": 900}
    results = ds.compare(small, "topics,svm-active", max_iterations=3, **options)
    assert results.to_pandas()["n_topics"].dropna().unique().tolist() == [3]
    printed = capsys.readouterr().err
    for note in ("has these keywords: flod", "Skipping K = 900", "Active learning gets no turn"):
        assert note in printed


def test_texts_can_be_left_out(small, tmp_path):
    ds.compare(small, "keywords", out=tmp_path)
    results = ds.compare(small, "keywords", out=tmp_path, keep_texts=False)
    assert results.documents()["text"].isna().all()
    assert small.texts[0].encode() not in (tmp_path / "study.sqlite").read_bytes()


def test_retrieving_nothing_is_missing_and_counts_as_zero(small):
    results = ds.compare(small, "keywords", keywords="absent")
    row = results.to_pandas().iloc[0]
    assert (pd.isna(row["precision"]), pd.isna(row["f1"]), row["recall"]) == (True, True, 0)
    assert results.summary()["f1"].iloc[0] == 0


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ([None] * 900, {}, "no labels"),
        ([0] * 900, {}, "one class only"),
        ([1] * 3 + [0] * 897, {}, "Too few relevant documents for 5 folds.*folds=3"),
        (None, {"methods": ["svm"]}, "methods= must be one of"),
        (None, {"fold": 3}, 'Did you mean "folds"'),
        (None, {"thresholds": [2]}, "thresholds= cannot be"),
        (None, {"keywords": "oil AND"}, "position 8"),
        (None, {"vectors": "absent.txt"}, "a file that exists"),
    ],
)
def test_bad_input_is_refused_before_any_work(small, tmp_path, labels, options, message):
    corpus = small if labels is None else with_labels(small, labels)
    with pytest.raises(InputError, match=message):
        ds.compare(corpus, out=tmp_path / "study", **options)
    assert not (tmp_path / "study").exists()


def test_missing_damaged_and_newer_studies(small, tmp_path):
    with pytest.raises(StudyError, match="no study"):
        ds.Results.open(tmp_path)
    ds.compare(small, "keywords", out=tmp_path)
    with closing(sqlite3.connect(tmp_path / "study.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 999")
    with pytest.raises(StudyError, match="newer docsieve"):
        ds.Results.open(tmp_path)
    (tmp_path / "study.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(StudyError, match="damaged"):
        ds.Results.open(tmp_path)


@pytest.mark.r
def test_the_paper_preset_uses_and_records_quanteda(small):
    unit = ds.compare(small, "keywords", preset="paper").provenance().iloc[0]
    assert unit["engine"] == "quanteda"
    assert "quanteda" in unit["versions"]


def test_keywords_and_active_learning_on_reuters_match_the_study(reuters):
    results = ds.compare(
        reuters, "keywords,svm-active", preset="paper", dfm_engine="native", svm_costs=10
    )
    f1 = results.summary().set_index("method")["f1"]
    assert 0.55 <= f1["keywords"] <= 0.72
    assert f1["svm-active"] >= 0.849
    assert results.details("predictive_terms")["term"].tolist()[:2] == ["oil", "crude"]
