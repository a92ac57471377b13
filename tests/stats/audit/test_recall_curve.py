from dataclasses import replace

import numpy as np
import pytest
from simulated_audits import corpus, flawless
from sklearn.metrics import precision_score, recall_score

from docsieve.stats.audit.draws import Draws
from docsieve.stats.audit.recall_curve import Shortfall, cutoff_for_recall, recall_curve, selected


def audited(mean, spread, n, seed=0, score=None):
    """The truth, the draws and the known labels. The corpus is the same for every seed."""
    truth, probability = corpus(3000, mean, spread, error=0.5)
    sample = flawless(truth, probability, n, np.random.default_rng(seed), n_known=100)
    sample = sample if score is None else replace(sample, score=score)
    return truth, Draws.of(sample), np.where(sample.known, truth, np.nan)


def test_the_curve_of_a_census_is_the_true_one_with_known_labels_overruling():
    truth, draws, labels = audited(-5, 3, 3000)
    curve = recall_curve(draws, labels)
    assert curve["n_retrieved"].iloc[-1] == 2900 + truth[:100].sum()
    for row in curve.iloc[::5].itertuples():
        retrieved = np.r_[truth[:100], draws.sample.score[100:] >= row.cutoff]
        assert row.n_retrieved == retrieved.sum()
        assert [row.recall_low, row.recall_high] == pytest.approx(
            [recall_score(truth, retrieved)] * 2
        )
        assert row.precision == pytest.approx(precision_score(truth, retrieved))


def test_the_lower_bound_grows_with_the_selection():
    curve = recall_curve(*audited(-5, 3, 300)[1:])
    assert curve["recall_low"].round(9).is_monotonic_increasing
    assert (curve["recall_low"] <= curve["recall"]).all()


def test_a_cutoff_chosen_on_the_audit_keeps_its_confidence_where_misses_are_many():
    recalls = []
    for seed in range(20):
        truth, draws, labels = audited(-2.5, 2, 400, seed)
        cutoff = cutoff_for_recall(draws, labels, 0.7, confidence=0.8)
        recalls.append(selected(draws.sample.score, labels, cutoff)[truth].mean())
    assert np.mean(np.array(recalls) >= 0.7) >= 0.65
    assert np.mean(recalls) < 0.8


@pytest.mark.parametrize("seed", range(3))
def test_the_further_readings_named_lead_to_a_selection_well_short_of_a_census(seed):
    sizes = [60]
    while isinstance(
        found := cutoff_for_recall(*audited(-9, 4, sizes[-1], seed)[1:], 0.9), Shortfall
    ):
        assert found.reason == "audit_too_small"
        sizes.append(sizes[-1] + found.more_readings)
    assert 60 < sizes[-1] < 1500
    assert len(sizes) < 10


@pytest.mark.parametrize("score", [np.random.default_rng(1).random(3000), np.zeros(3000)])
def test_a_useless_score_gives_no_selection_however_many_are_read(score):
    assert cutoff_for_recall(*audited(-4, 3, 400, score=score)[1:], 0.9) == ("out_of_reach", None)
