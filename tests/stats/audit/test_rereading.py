from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from docsieve.stats.audit.design import design
from docsieve.stats.audit.intervals import Audit, estimate_recall, score_retrieval
from docsieve.stats.audit.rereading import due, majority, recall_sensitivity, slip_rate

SIZE = 5000
_random = np.random.default_rng(0)
_odds = _random.normal(-8, 4, SIZE)
TRUTH = _random.random(SIZE) < expit(_odds)
CHANCE = expit(_odds + _random.normal(0, 1, SIZE))
RETRIEVED = CHANCE > 0.4


def read(slips, random, rounds=99, unasked=0.0, chance=CHANCE):
    """An audit of 400 after so many rounds of readings, and the counts of either answer."""
    plan = design(np.ones(SIZE, bool), chance, 2 * RETRIEVED, 400, random)
    drawn = asked = plan.sample(400)[0]
    yes, no, lottery = np.zeros(SIZE, int), np.zeros(SIZE, int), random.random(SIZE)
    while asked.any() and rounds:
        answers = TRUTH ^ (random.random(SIZE) < slips)
        yes, no, rounds = yes + (asked & answers), no + (asked & ~answers), rounds - 1
        audit = Audit(plan.strata, chance, drawn, majority(yes, no))
        asked = due(audit, RETRIEVED, yes, no, lottery)
        asked |= asked.any() & drawn & (random.random(SIZE) < unasked)
    return audit, yes, no


@pytest.mark.parametrize("unasked", [0, 0.03])
def test_rereading_restores_the_coverage_that_slips_destroy(unasked):
    random, recall = np.random.default_rng(1), RETRIEVED[TRUTH].mean()
    once, reread, flawless, rates = [], [], [], []
    for _ in range(60):
        once.append(score_retrieval(read(0.05, random, rounds=1)[0], RETRIEVED, 500)["recall"])
        audit, yes, no = read(0.05, random, unasked=unasked)
        assert not audit.open.any()
        reread.append(score_retrieval(audit, RETRIEVED, 500)["recall"])
        flawless.append(estimate_recall(replace(audit, labels=1.0 * TRUTH), RETRIEVED))
        rates.append(slip_rate(audit, yes, no))
    assert np.mean([x.low <= recall <= x.high for x in once]) < 0.3
    assert np.mean([x.low <= recall <= x.high for x in reread]) >= 0.9
    assert np.mean([x.estimate for x in reread]) == pytest.approx(np.mean(flawless), abs=0.02)
    assert np.mean([x.estimate for x in rates]) == pytest.approx(0.05, abs=0.005)
    assert np.mean([x.low <= 0.05 <= x.high for x in rates]) >= 0.88


@pytest.mark.parametrize("chance", [CHANCE, np.full(SIZE, 0.5)], ids=["learner", "no learner"])
def test_a_coder_who_never_slips_rereads_little_and_not_only_surprises(chance):
    audit, yes, no = read(0, np.random.default_rng(0), chance=chance)
    assert (yes + no).sum() <= 1.3 * 400
    assert ((no > 1) & ~RETRIEVED).sum() >= 10
    assert (audit.labels == TRUTH)[audit.drawn].all()
    rate = slip_rate(audit, yes, no)
    assert rate.estimate == rate.low == 0 < rate.high < 0.02


def test_rereading_ends_even_if_the_coder_guesses():
    audit, yes, no = read(0.5, np.random.default_rng(0))
    assert (yes + no).max() <= 9
    assert slip_rate(audit, yes, no).low > 0.3


def test_there_is_no_rate_of_slips_before_a_second_reading():
    assert np.isnan(slip_rate(*read(0.05, np.random.default_rng(0), rounds=1))).all()


def test_a_tie_is_due_and_an_unread_document_is_not():
    audit, yes, no = read(0, np.random.default_rng(0))
    tied, unread = np.flatnonzero(audit.drawn)[:2]
    yes[[tied, unread]] = no[[tied, unread]] = [4, 0]
    asked = due(replace(audit, labels=majority(yes, no)), RETRIEVED, yes, no, np.ones(SIZE))
    assert np.flatnonzero(asked).tolist() == [tied]


def test_sensitivity_is_the_largest_change_from_reversing_one_answer():
    audit, _, _ = read(0.02, np.random.default_rng(0), rounds=1)
    unconfirmed = audit.drawn & (np.arange(SIZE) % 10 == 0)
    changes, before = [], score_retrieval(audit, RETRIEVED, 1)["recall"].estimate
    for row in np.flatnonzero(unconfirmed):
        labels = np.where(np.arange(SIZE) == row, 1 - audit.labels, audit.labels)
        after = score_retrieval(replace(audit, labels=labels), RETRIEVED, 1)["recall"].estimate
        changes.append(abs(after - before))
    assert recall_sensitivity(audit, RETRIEVED, unconfirmed) == pytest.approx(max(changes))
