"""The figures and readings of a comparison, against its stored counts."""

import numpy as np
import pytest
from scipy import stats

import docsieve as ds
from docsieve.reports.comparison import curves
from docsieve.reports.comparison.choice import choice
from docsieve.reports.comparison.contenders import contenders
from docsieve.reports.comparison.documents import retrieved_by
from docsieve.reports.verdict import reading


@pytest.mark.parametrize("method", ["keywords", "topics", "svm-active"])
def test_one_method_alone_is_drawn_and_read(small, tiny_settings, method):
    results = ds.compare(small, method, **tiny_settings)
    dots = [t for t in ds.figures.side_by_side(results).data if t.mode == "markers"]
    assert sorted(y for t in dots for y in t.y) == sorted(results.to_pandas()["f1"].fillna(0))
    (f1,) = results.summary()["f1"]
    for figure in (ds.figures.f1_by_labels, ds.figures.f1_by_time):
        assert [t.y for t in figure(results).data if t.mode == "markers"] == [(f1,)]
    verdict = reading(results)[0]
    assert verdict.startswith("Only one score" if method == "svm-active" else "No score here")
    with pytest.raises(ds.errors.InputError, match="no results of expansion"):
        ds.figures.expansion_lines(results)


def test_optimistic_scores_are_marked_and_never_win(study):
    best = contenders(study).set_index("name")
    points = [trace for trace in ds.figures.ranking(study).data if trace.mode == "markers"]
    assert {p.name: p.marker.symbol.endswith("-open") for p in points} == dict(
        best["scoring"] == "optimistic"
    )
    winner = best[best["scoring"] != "optimistic"]["f1"].idxmax()
    assert winner.lower() in reading(study)[0].lower()


def test_predictions_give_the_stored_counts(study):
    truth, scores = study.documents().set_index("doc_id")["label"], study.to_pandas()
    for row in study.summary().itertuples():
        found = study.predictions(row.method, row.variant)
        same = scores[["method", "variant", "setting"]] == [row.method, row.variant, row.setting]
        counts = scores.loc[same.all(axis=1), ["tp", "fp"]].sum().tolist()
        assert [(found & truth).sum(), (found & ~truth).sum()] == counts, row


def test_a_learner_has_no_prediction_outside_its_scored_folds(small, tiny_settings):
    results = ds.compare(small, ["keywords", "svm-active"], folds_scored=1, **tiny_settings)
    table = retrieved_by(results, "Active SVM", "Keyword lists")
    last = results.to_pandas().iloc[-1]
    assert len(table) == len(small) // 3
    assert table["label"].sum() == last["tp"] + last["fn"]
    by_learner = table["retrieved_by"].isin(["Only Active SVM", "Both"])
    assert by_learner.sum() == table["Active SVM"].sum() == last["tp"] + last["fp"]
    assert ds.figures.learning_curves(results).data[0].name == "Active SVM, 1 of 3 folds"


def test_any_rule_scores_as_it_did_in_the_search(study):
    for rule in study.to_pandas().query("method == 'topics'").iloc[::9].itertuples():
        topics = [int(topic) for topic in rule.topics.split("+")]
        score = study.score_rule(rule.n_topics, topics, [rule.threshold]).iloc[0]
        assert (score["tp"], score["fp"], score["fn"]) == (rule.tp, rule.fp, rule.fn)
    assert study.topics(8)[["relevant", "irrelevant"]].sum().tolist() == pytest.approx([1, 1])
    with pytest.raises(ds.errors.InputError, match="from 1 to 4"):
        study.score_rule(4, [0])
    with pytest.raises(ds.errors.InputError, match="There are: 4, 8"):
        study.topics(5)


def test_gain_and_instability_follow_their_definitions(study):
    f1 = study.to_pandas().fillna({"f1": 0}).pivot_table("f1", ["method", "n_labels"], "fold")
    gain = (f1.loc["svm-active"] - f1.loc["svm-passive"]).mean(axis=1)
    assert np.allclose(ds.figures.active_gain(study).data[-1].y, gain)
    lines = {trace.name: trace.y for trace in ds.figures.instability(study).data}
    assert np.allclose(lines["Active SVM"], f1.loc["svm-active"].diff().abs().mean(axis=1)[1:])
    assert curves.steps(study)["relevant_share"].between(0, 1).all()


def test_a_method_that_uses_no_labels_is_drawn_beside_the_others(small, tiny_settings):
    class Long(ds.Retriever):
        def _decide(self, texts):
            return np.array([len(text) - 150.0 for text in texts])

    for others in ({}, {"linear": ds.Svm()}):
        results = ds.compare(small, {"long": Long()} | others, **tiny_settings)
        f1 = results.summary().set_index("method")["f1"]["long"]
        figure = ds.figures.side_by_side(results)
        assert [line.y0 for line in figure.layout.shapes] == [f1]
        assert f"long: {f1:.2f}" in [trace.name for trace in figure.data]


def test_the_lead_is_judged_by_the_corrected_t_test(study):
    chosen, scores = choice(study), study.to_pandas().query("n_labels == 200")
    f1 = scores.pivot_table("f1", "fold", "method")
    gaps = f1[chosen.best["method"]] - f1[chosen.runner_up["method"]]
    scale = gaps.std() * np.sqrt(1 / 3 + 1 / 2)
    assert chosen.lead[1:] == pytest.approx(
        np.clip(stats.t.interval(0.95, 2, gaps.mean(), scale), -1, 1)
    )
    beyond = chosen.lead.low > 0
    assert ("is beyond the spread" in " ".join(reading(study))) == beyond
    assert chosen.in_brief()[-1][1] == ("Yes" if beyond else "No")


def test_the_lead_over_keywords_needs_two_folds(small, tiny_settings):
    options = tiny_settings | {"methods": "keywords,svm-active", "keywords": "levee"}
    assert choice(ds.compare(small, folds_scored=1, **options)).lead is None
    results = ds.compare(small, **options)
    folds = results.to_pandas().query("method == 'svm-active' and n_labels == 200")["f1"]
    lead = choice(results).lead
    assert lead.estimate - lead.low == pytest.approx(4.303 * folds.std() * np.sqrt(5 / 6), 1e-3)
