"""Learning by passage, and the reasons for a score."""

import re
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from driving import answer, go, on_desk
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from scipy.special import expit
from sklearn.metrics import average_precision_score

import docsieve as ds
from docsieve import cli
from docsieve.features.text import tokens
from docsieve.features.text.passages import split_passages
from docsieve.methods.hybrid.passages import noisy_or
from docsieve.methods.query import parse
from docsieve.methods.query.highlights import around_passages, highlight
from docsieve.progress import Watcher, watched

ODD_TEXTS = st.lists(
    st.sampled_from(
        ["word ", "Oil", ". ", "\n\n", "\r\n", '"', "(", "😀", "你好。", "؟", "\x1c", " "]
    )
    | st.sampled_from(["x" * 700, " " * 700, "and so on " * 70])
    | st.text(max_size=5),
    max_size=30,
).map("".join)


@pytest.fixture(scope="module")
def joined(synthetic):
    """Documents of twelve sentences. Every third has one on floods, which is its ``needle``."""
    frame, random = synthetic.to_pandas(), np.random.default_rng(0)
    leads = frame["text"].str.split(".").str[0] + "."
    floods = leads[frame["topics"] == "floods"].to_numpy()
    others = leads[frame["topics"].isin(["council", "sport", "arts"])].to_numpy()
    rows = []
    for number in range(200):
        parts, needle = list(random.choice(others, 12)), ""
        if number % 3 == 0:
            needle = parts[random.integers(12)] = floods[number // 3]
        rows.append((f"d{number}", "😀 " + "\n\n".join(parts), bool(needle), needle))
    return pd.DataFrame(rows, columns=["doc_id", "text", "label", "needle"]).set_index("doc_id")


def corpus_of(frame):
    return ds.Corpus.from_pandas(frame[["text"]].reset_index())


@pytest.fixture(scope="module")
def _trained(joined, tmp_path_factory):
    folder = tmp_path_factory.mktemp("long") / "p"
    project = ds.Project.create(folder, corpus_of(joined), "flood*", encoder="none")
    project.add_labels(joined["label"][:100].to_dict(), answered_by="people")
    project.retrieve()
    return folder


@pytest.fixture
def project(_trained, tmp_path):
    return ds.Project.open(shutil.copytree(_trained, tmp_path / "p"))


@given(ODD_TEXTS)
def test_passages_hold_all_of_a_text_in_order_and_none_is_long(text):
    spans = split_passages(text, "en")
    assert list(np.ravel(spans)) == sorted(np.ravel(spans))
    assert "".join("".join(text[a:b] for a, b in spans).split()) == "".join(text.split())
    assert all(end - start <= 600 for start, end in spans)


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("de", ["Am 3. Mai kam z.B. Dr. Maier nach Köln. ", "Danach stieg der Rhein schnell."]),
        ("other", ["هل ارتفع منسوب النهر هذا الصباح؟ ", "نعم، وغمرت المياه المدينة كلها."]),
        (
            "other",
            [
                "昨天晚上河水迅速上涨，淹没了整个城市的街道。",
                "今天早上居民们已经全部安全转移到了附近的学校。",
            ],
        ),
    ],
)
def test_other_languages_are_split_by_their_own_rules(language, sentences):
    text = "".join(sentences)
    found = [text[start:end] for start, end in split_passages(text, language)]
    assert found == [sentence.strip() for sentence in sentences]


def test_the_noisy_or_is_the_chance_of_any_and_has_the_slopes_it_gives():
    odds, bounds = np.array([-3.0, 1.0, -30.0, 2.0, 0.5, -1.0]), np.array([0, 2, 3, 6])
    pooled, slopes = noisy_or(odds, bounds)
    any_of = [1 - np.prod(expit(-own)) for own in np.split(odds, bounds[1:-1])]
    assert expit(pooled) == pytest.approx(any_of)
    nudged = [noisy_or(odds + 1e-6 * step, bounds)[0].sum() for step in np.eye(6)]
    assert slopes == pytest.approx((nudged - pooled.sum()) / 1e-6, abs=1e-5)


def test_one_relevant_sentence_is_not_averaged_away(joined):
    train, test = joined[:100], joined[100:]
    precision = {}
    for passages in ("auto", False):
        hybrid = ds.Hybrid(encoder="none", passages=passages).fit(train["text"], train["label"])
        scores = hybrid.decision_function(test["text"])
        precision[passages] = average_precision_score(test["label"], scores)
    assert precision["auto"] > precision[False] + 0.03


def test_short_texts_are_read_whole_unless_told_otherwise(small):
    def fitted(**settings):
        return ds.Hybrid("flood*", encoder="none", **settings).fit(small.texts[:200], labels)

    labels = small.labels[:200]
    assert fitted().passages_ is None
    forced = fitted(passages=True)
    assert forced.passages_ is not None
    assert forced.predict(["", "The flood broke the levee."]).tolist() == [False, True]
    with pytest.raises(ds.errors.InputError, match="passages= cannot be 'no'"):
        fitted(passages="no")


def test_with_nothing_to_go_by_long_texts_do_not_come_first(joined):
    loop = ds.LearningLoop(ds.Hybrid(encoder="none"), joined["text"][:50])
    assert np.ptp(loop.margins()) == 0


def test_a_query_keeps_its_meaning_across_sentences():
    filler = "Nothing else was said that day. " * 9
    texts = [f"The dam is old and grey. {filler}{end}" for end in ("It burst", "It stood")]
    loop = ds.LearningLoop(
        ds.Hybrid("dam AND burst", encoder="none"), [*texts, filler + "It burst"]
    )
    assert loop.margins().argmax() == 0


def test_an_explanation_points_into_the_relevant_text(project, joined):
    unseen = joined[100:].query("label")
    reasons = project.explain(unseen.index[::-1]).set_index("doc_id").join(unseen)
    assert reasons.index.tolist() == unseen.index[::-1].tolist()
    assert reasons["score"].tolist() == pytest.approx(
        project.frozen().set_index("doc_id")["score"][reasons.index].tolist()
    )
    hits = []
    for row in reasons.itertuples():
        assert row.text[row.start : row.end] == row.passage
        start = row.text.index(row.needle)
        hits.append(row.start < start + len(row.needle) and start < row.end)
    assert np.mean(hits) >= 0.85
    with pytest.raises(ds.errors.InputError, match="no document d999"):
        project.explain(["d1", "d999"])
    assert project.explain([]).columns.tolist() == ["doc_id", *reasons.columns[:5]]


def test_terms_count_for_and_against_and_add_up_to_the_difference_in_log_odds(tmp_path):
    filler = " The of and" * 40  # long enough to have no character n-grams
    texts = [words + filler for words in ("crude oil", "palm oil", "crude", "palm", "palm crude")]
    project = ds.Project.create(
        tmp_path, ds.Corpus.from_pandas(pd.DataFrame({"text": texts})), encoder="none"
    )
    project.add_labels({"1": True, "2": False, "3": True, "4": False})
    terms = project.explain([3, 4, 5])["terms"]
    assert re.fullmatch(r"crude \(\+[\d.]+\), palm \(-[\d.]+\)", terms[2])
    weights = [float(re.search(r"\((.*?)\)", own)[1]) for own in terms[:2]]
    hybrid = ds.Hybrid(encoder="none")
    features = hybrid.prepare(texts)
    hybrid.learn(features, np.arange(4), np.array([True, False, True, False]))
    odds = features.matrices["words"] @ hybrid.weights_["words"]
    assert weights[0] - weights[1] == pytest.approx(odds[2] - odds[3], abs=0.02)


def test_short_texts_are_explained_for_each_subject(small, tmp_path):
    subjects = {"floods": "flood*", "votes": "election"}
    project = ds.Project.create(tmp_path, small, subjects=subjects, encoder="none")
    project["floods"].add_labels(small.labels.set_axis(small.ids)[:150], answered_by="people")
    doc_id = project["floods"].search("flood")["doc_id"].iloc[-1]
    floods, votes = project.explain(doc_id).itertuples()
    assert (floods.subject, votes.subject) == tuple(subjects)
    assert floods.terms.startswith("flood (+")
    assert "flood" in floods.passage.lower()
    assert floods.score > votes.score


def test_the_export_explains_the_learner_as_it_was_frozen(project, joined, tmp_path):
    then = project.explain(joined.index).set_index("doc_id")
    project.add_labels((~joined["label"][100:130]).to_dict())
    project.add_documents(corpus_of(joined[:1].rename(index={"d0": "new"})))
    table = project.to_pandas(explain=True).set_index("doc_id")
    columns = ["passage", "start", "end", "terms"]
    pd.testing.assert_frame_equal(table[columns][:-1], then[columns], check_index_type=False)
    assert table.loc["new", columns].isna().all()
    assert project.explain("new")["passage"][0].count(joined["needle"]["d0"]) == 1
    file = project.export(tmp_path / "found.parquet", relevant_only=True, explain=True)
    assert pd.read_parquet(file)["passage"].notna().all()
    project.retrieve("keywords")
    with pytest.raises(ds.errors.InputError, match="Only the learner"):
        project.to_pandas("keywords", explain=True)


def test_apply_gives_the_frozen_scores_however_the_texts_are_divided(joined, tmp_path, monkeypatch):
    few = joined[:16]
    project = ds.Project.create(tmp_path / "p", corpus_of(few), "flood*")
    project.add_labels(few["label"][:12].to_dict())
    frozen = project.retrieve(use_labels=False)
    reopened = ds.Project.open(project.folder)
    assert reopened.explain(few.index)["score"].tolist() == frozen["score"].tolist()
    assert not list((project.folder / "cache").glob(".draft*"))
    monkeypatch.setattr(tokens, "_DOCUMENTS_PER_BLOCK", 7)
    few[["text"]].to_csv(tmp_path / "more.csv")
    ds.apply(project, tmp_path / "more.csv", tmp_path / "out", workers=1)
    applied = pd.read_parquet(tmp_path / "out")
    assert applied["score"].tolist() == pytest.approx(frozen["score"].tolist(), abs=0.02)


def test_the_setting_can_be_revised_and_a_reader_still_helps(project, joined):
    by_passage = project.explain("d100")["score"][0]
    ds.Project.open(project.folder).revise(passages=False)
    assert project.learner_is_behind()
    assert project.explain("d100")["score"][0] != by_passage
    project.revise(passages="auto")
    assert project.explain("d100")["score"][0] == by_passage
    before = project.frozen()["score"]
    project.add_predictions(joined["label"].to_dict(), "oracle")
    after = project.retrieve()["score"]
    gain = (after - before)[100:].groupby(joined["label"][100:].to_numpy()).mean()
    assert gain[True] > 0 > gain[False]


def test_a_comparison_learns_by_passage(joined):
    corpus = ds.Corpus.from_pandas(joined.reset_index(), "text", label="label")
    settings = {"keywords": "flood*", "encoder": "none", "folds": 2, "max_labels": 75}
    table = ds.compare(corpus, "hybrid", **settings).to_pandas()
    assert table.loc[table["n_labels"] == 75, "f1"].mean() > 0.75


@given(st.text("oil é😀.", max_size=40), st.lists(st.tuples(*[st.integers(0, 40)] * 2), max_size=3))
def test_marking_passages_changes_neither_the_text_nor_its_keywords(text, spans):
    pieces = highlight(text, parse("oil"))
    parts = around_passages(pieces, spans)
    assert "".join(piece for part in parts for piece in part) == text
    assert "".join(piece for part in parts for piece in part[1::2]) == "".join(pieces[1::2])
    inside = [letter for at, letter in enumerate(text) if any(a <= at < b for a, b in spans)]
    assert "".join(piece for part in parts[1::2] for piece in part) == "".join(inside)


def test_the_audit_stays_blind(project):
    training = project.desk("train", "ab")
    training.refill()
    assert training.view().passages
    drawn = project.draw_audit(100)["doc_id"]
    with watched(watcher := Watcher()):
        project.explain(drawn[:2])
    assert [note.kind for note in watcher.notes] == ["audit_shown"]
    assert training.view().doc_id is None
    assert not project.desk("audit", "ab").view().passages


def test_the_shell_explains_and_exports(project, monkeypatch, capsys, tmp_path):
    def run(*words):
        monkeypatch.setattr(sys, "argv", ["docsieve", *map(str, words)])
        with pytest.raises(SystemExit, match="0"):
            cli.main()

    expected = project.explain("d100").iloc[0]
    run("explain", project.folder, "d100")
    passage = " ".join(expected["passage"].split())
    assert f"{passage}\n  Terms: {expected['terms']}" in capsys.readouterr().out
    run("export", project.folder, tmp_path / "why.csv", "--explain")
    assert pd.read_csv(tmp_path / "why.csv")["terms"][100] == expected["terms"]
    run("revise", project.folder, "--no-passages")
    assert project.settings()["passages"] is False


def test_the_label_page_scrolls_to_the_passage_and_the_audit_page_has_none(app, page, tmp_path):
    filler = "😀 The council went through its <b>agenda</b> once more.\n\n" * 80
    texts = [f"{filler}Then the flood took {n} houses.\n\n{filler}" for n in range(30)]
    corpus = ds.Corpus.from_pandas(pd.DataFrame({"text": texts}))
    project = ds.Project.create(tmp_path / "p", corpus, "flood", encoder="none")
    page.goto(app("label", study=project.folder))
    for key in "yn":
        doc_id, passage = on_desk(page), page.locator(".passage")
        expect(passage).to_contain_text(f"Then the flood took {int(doc_id) - 1} houses.")
        expect(passage.locator("mark")).to_have_text("flood")
        expect(passage).to_be_in_viewport()
        assert page.locator(".sheet .text").text_content() == texts[int(doc_id) - 1]
        answer(page, key)
    project.draw_audit(20)
    go(page, "Audit")
    on_desk(page)
    expect(page.locator(".passage, mark")).to_have_count(0)
    assert page.locator(".sheet").evaluate("sheet => sheet.scrollTop") == 0
