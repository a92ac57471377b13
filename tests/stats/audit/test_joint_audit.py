import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from docsieve.stats.audit.design import design, expected_widths
from docsieve.stats.audit.intervals import KNOWN, Audit, score_retrieval


def subjects(n_subjects, random, size=4000):
    odds = random.normal(-6, 3, (n_subjects, size))
    chance = expit(odds + random.normal(0, 0.7, odds.shape))
    return random.random(odds.shape) < expit(odds), chance


@given(st.integers(0, 1000), st.integers(1, 12), st.integers(1, 400), st.integers(20, 500))
def test_every_document_that_any_subject_lacks_can_be_drawn(seed, n_subjects, size, n):
    random = np.random.default_rng(seed)
    shape = (n_subjects, size)
    unknown = random.random(shape) < random.choice([0, 0.5, 1], (n_subjects, 1))
    unknown[0, 0] = True
    plan = design(unknown, random.beta(0.2, 2, shape), random.integers(0, 3, shape), n, random)
    drawn, probability = plan.sample(n)
    assert ((plan.strata != KNOWN) == unknown.any(axis=0)).all()
    assert probability.min() > 0
    assert (1 / probability[drawn]).sum() == pytest.approx(unknown.any(axis=0).sum())


def test_ten_subjects_are_covered_though_one_has_no_learner_and_one_came_later():
    random = np.random.default_rng(0)
    truth, chance = subjects(10, random)
    retrieved = chance > 0.4
    chance[0] = 0.5
    unknown = np.tile(random.random(4000) > 0.05, (10, 1))
    unknown[1] = True
    covered = np.zeros((40, 10))
    for trial in covered:
        plan = design(unknown, chance, 2 * retrieved, 400, random)
        for s in range(10):
            audit = Audit(plan.strata, chance[s], plan.sample(400)[0], truth[s].astype(float))
            recall = score_retrieval(audit.with_known(~unknown[s]), retrieved[s], 500)["recall"]
            trial[s] = recall.low <= retrieved[s, truth[s]].mean() <= recall.high
    assert covered.mean() >= 0.93
    assert covered.mean(axis=0).min() >= 0.85


def test_a_joint_audit_expects_narrower_intervals_than_a_third_of_it_for_each():
    _, chance = subjects(3, np.random.default_rng(0))
    known, groups = np.full(chance.shape, np.nan), 2 * (chance > 0.4)
    joint = expected_widths(known, chance, groups, 300)["recall"]
    for s in range(3):
        whole, third = (expected_widths(known[s], chance[s], groups[s], n) for n in (300, 100))
        assert whole["recall"] < joint[s] < third["recall"]
