from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import precision_score, recall_score

from docsieve.stats.audit.design import design
from docsieve.stats.audit.intervals import Audit
from docsieve.stats.audit.recall_curve import (
    cutoff_for_recall,
    recall_curve,
    selection,
    why_no_cutoff,
)


def audited(mean, spread, n, seed=0, size=3000):
    """The truth, the design and an audit. The corpus is the same for every seed."""
    random = np.random.default_rng(0)
    odds = random.normal(mean, spread, size)
    truth = random.random(size) < expit(odds)
    score = expit(odds + random.normal(0, 0.5, size))
    unknown = np.arange(size) >= 100
    plan = design(unknown, score, 2 * (score > 0.4), n, np.random.default_rng(seed))
    return truth, plan, Audit(plan.strata, score, plan.sample(n)[0], truth.astype(float))


def test_the_curve_of_a_census_is_the_true_one_with_known_labels_overruling():
    truth, _, audit = audited(-5, 3, 3000)
    curve = recall_curve(audit, audit.chance)
    assert curve["n_retrieved"].iloc[-1] == 2900 + truth[:100].sum()
    for row in curve.iloc[::5].itertuples():
        retrieved = np.r_[truth[:100], audit.chance[100:] >= row.cutoff]
        assert row.n_retrieved == retrieved.sum()
        assert row.recall_low == row.recall_high == pytest.approx(recall_score(truth, retrieved))
        assert row.precision == pytest.approx(precision_score(truth, retrieved))


def test_the_lower_bound_grows_with_the_selection():
    _, _, audit = audited(-5, 3, 300)
    curve = recall_curve(audit, audit.chance)
    assert curve["recall_low"].is_monotonic_increasing
    assert (curve["recall_low"] <= curve["recall"]).all()


def test_a_cutoff_chosen_on_the_audit_keeps_its_confidence_where_misses_are_many():
    reached = []
    for seed in range(40):
        truth, _, audit = audited(-2.5, 2, 400, seed)
        choice = cutoff_for_recall(audit, audit.chance, 0.7, confidence=0.8)
        reached.append(selection(audit, audit.chance, choice.cutoff)[truth].mean() >= 0.7)
    assert 0.75 <= np.mean(reached) < 1


def test_the_further_readings_named_give_about_an_even_chance():
    given = []
    for seed in range(12):
        _, plan, audit = audited(-9, 4, 60, seed)
        if cutoff_for_recall(audit, audit.chance, 0.97) is None:
            reason, more = why_no_cutoff(audit, audit.chance, 0.97)
            assert reason == "audit_too_small"
            larger = replace(audit, drawn=plan.sample(60 + more)[0])
            given.append(cutoff_for_recall(larger, audit.chance, 0.97) is not None)
    assert len(given) >= 6
    assert np.mean(given) >= 0.25


@pytest.mark.parametrize("score", [np.random.default_rng(1).random(3000), np.zeros(3000)])
def test_a_useless_score_gives_no_selection_however_many_are_read(score):
    _, _, audit = audited(-4, 3, 400)
    assert cutoff_for_recall(audit, score, 0.9) is None
    assert why_no_cutoff(audit, score, 0.9) == ("out_of_reach", None)


def test_open_answers_are_named_as_the_reason():
    _, _, audit = audited(-5, 3, 400)
    assert cutoff_for_recall(audit, audit.chance, 0.7)
    half = replace(audit, labels=np.where(np.arange(3000) < 1500, audit.labels, np.nan))
    assert cutoff_for_recall(half, audit.chance, 0.7) is None
    assert why_no_cutoff(half, audit.chance, 0.7).reason == "unanswered"
