import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, precision_score, recall_score

import docsieve as ds
from docsieve.methods.hybrid import regression
from docsieve.methods.hybrid.cutoff import best_cutoff
from docsieve.stats.comparison.metrics import f_omega

VARIANCES = {"signal": 3.0, "noise": 0.5}


@pytest.fixture
def problem():
    random = np.random.default_rng(0)
    signal, noise = random.normal(size=(2, 150, 20)) / np.sqrt(20)
    relevant = random.random(150) < expit(signal @ random.normal(0, 3, 20))
    return {"signal": signal, "noise": sparse.csr_array(noise)}, relevant


def fit(blocks, relevant):
    return regression.fit_blocks(blocks, VARIANCES, np.zeros(len(relevant)), relevant, 0)


@pytest.mark.parametrize("most_in_kernel", [2000, 100])
def test_the_fit_is_ridge_logistic_regression(problem, monkeypatch, most_in_kernel):
    monkeypatch.setattr(regression, "_MOST_IN_KERNEL", most_in_kernel)
    blocks, relevant = problem
    scales = np.repeat(list(VARIANCES.values()), 20) ** 0.5
    joined = np.hstack([blocks["signal"], blocks["noise"].toarray()]) * scales
    expected = LogisticRegression(fit_intercept=False, tol=1e-8).fit(joined, relevant).coef_[0]
    found = np.concatenate(list(fit(blocks, relevant).weights.values()))
    np.testing.assert_allclose(found, expected * scales, atol=0.03)


def test_held_out_scores_are_those_of_refitting_without_the_document(problem):
    features, relevant = problem[0]["signal"], problem[1]
    held_out = fit({"signal": features}, relevant).held_out
    for row in range(10):
        rest = np.arange(150) != row
        model = LogisticRegression(C=3, fit_intercept=False).fit(features[rest], relevant[rest])
        assert held_out[row] == pytest.approx(model.decision_function(features[[row]])[0], abs=0.03)


@pytest.mark.parametrize("omega", [0.5, 1, 3])
def test_cutoffs_are_as_good_as_the_best_in_hindsight(omega):
    random = np.random.default_rng(0)
    odds = random.normal(-4, 3, 50_000)
    relevant = random.random(len(odds)) < expit(0.85 * odds)  # a fit is somewhat too sure

    def score(cutoff):
        tp = (relevant & (odds > cutoff)).sum()
        return f_omega(tp, (odds > cutoff).sum() - tp, relevant.sum() - tp, omega)

    best = max(map(score, np.arange(-5, 3, 0.1)))
    for rows in (np.arange(0), np.arange(len(odds))):  # by the odds alone, and by the labels alone
        assert score(best_cutoff(odds, rows, relevant[rows], odds[rows], omega)) > best - 0.005


def label(corpus, learner, n_labels):
    loop, truth = ds.LearningLoop(learner, corpus), corpus.labels.to_numpy(bool)
    while len(loop.labels) < n_labels:
        batch = loop.next_batch(25)
        loop.teach(batch, truth[batch])
    return loop


@pytest.mark.parametrize(
    "hint",
    [
        {"keywords": "flood*"},
        {"description": "Rivers burst their banks and people are rescued."},
        {"examples": ["The sandbags overflowed after the storm and the evacuation."]},
    ],
    ids=lambda hint: next(iter(hint)),
)
def test_any_hint_finds_relevant_documents_before_the_first_label(small, hint):
    assert np.mean(list(label(small, ds.Hybrid(**hint), 25).labels.values())) > 0.3


def test_from_nothing_it_learns_what_holds_for_other_documents(small, synthetic):
    hybrid = label(small, ds.Hybrid(encoder="none"), 150).learner
    others = synthetic.to_pandas().iloc[900:]
    truth = others["label"].to_numpy(bool)
    assert f1_score(truth, hybrid.predict(others["text"])) > 0.75
    probability = hybrid.predict_proba(others["text"])[:, 1]
    assert probability.sum() == pytest.approx(truth.sum(), rel=0.35)
    margins = hybrid.decision_function(others["text"])
    above_cutoff, retrieved = logit(probability) - logit(hybrid.cutoff_), margins > 0
    np.testing.assert_allclose(above_cutoff[retrieved], margins[retrieved])
    assert (above_cutoff[~retrieved] < margins[~retrieved]).all()
    assert (np.diff(probability[np.argsort(margins)]) >= 0).all()


def test_probabilities_below_the_cutoff_are_lowered_only_after_chosen_labels(small):
    truth = small.labels.to_numpy(bool)
    loop = label(small, ds.Hybrid("flood", encoder="none"), 50)
    tail = np.setdiff1d(np.flatnonzero(loop.margins() <= 0), list(loop.labels))
    unlowered = expit(loop.margins() + logit(loop.learner.cutoff_))[tail].sum()
    missed = truth[tail].sum()
    assert abs(loop.scores()[tail].sum() - missed) < abs(unlowered - missed) / 2
    on_all = ds.Hybrid(encoder="none").fit(small, truth)
    margins = on_all.decision_function(small)
    assert on_all.scores(margins) == pytest.approx(expit(margins + logit(on_all.cutoff_)))


def test_omega_trades_precision_for_recall(small, synthetic):
    truth = synthetic.labels.to_numpy(bool)
    strict, lenient = (
        ds.Hybrid(encoder="none", omega=omega).fit(small, truth[:900]).predict(synthetic)
        for omega in (0.3, 4)
    )
    assert recall_score(truth, lenient) > recall_score(truth, strict)
    assert precision_score(truth, lenient) < precision_score(truth, strict)


@pytest.mark.parametrize("label", [True, False])
def test_one_class_alone_does_not_crash(label):
    hybrid = ds.Hybrid("oil", encoder="none").fit(["oil rose", "oil fell"], [label] * 2)
    assert np.isfinite(hybrid.predict_proba(["oil", ""])).all()


def test_it_keeps_up_with_a_keyword_that_all_but_defines_the_topic(data):
    corpus = ds.datasets.load("reuters", "coffee")
    results = ds.compare(corpus, "keywords,hybrid", keywords="coffee", encoder=None, max_labels=250)
    f1 = results.summary().set_index("variant")["f1"]
    assert f1["learner"] > f1["your keywords"] - 0.03


def test_a_labelled_document_counts_at_its_held_out_score():
    relevant = np.arange(200) < 40
    fitted, held_out = np.where(relevant, 5.0, -1.0), np.where(relevant, -2.0, -6.0)
    assert -6 < best_cutoff(fitted, np.arange(200), relevant, held_out, 1.0) < -2


def test_the_views_share_the_prior_variance(small):
    hybrid = ds.Hybrid(encoder="none").fit(small, small.labels.to_numpy(bool))
    assert hybrid.mix_ == {"words": 0.5, "characters": 0.5}
