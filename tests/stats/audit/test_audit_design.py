"""The two random samples: of documents, and of their first readings."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from simulated_audits import corpus, first_readings

from docsieve.stats.audit.checking import draw_check, importance, majority, readings_due
from docsieve.stats.audit.design import design
from docsieve.stats.audit.sample import KNOWN, inclusion_probabilities
from docsieve.stats.audit.sharpening import sharpened


@given(st.integers(0, 1000), st.integers(1, 12), st.integers(1, 400), st.integers(20, 500))
def test_a_design_draws_what_it_says_and_grows_by_adding(seed, n_subjects, size, n):
    random, shape = np.random.default_rng(seed), (n_subjects, size)
    unknown = random.random(shape) < random.choice([0, 0.5, 1], (n_subjects, 1))
    unknown[0, 0] = True
    plan = design(unknown, random.beta(0.2, 2, shape), random.integers(0, 3, shape), n, random)
    drawn, frame = plan.draw(n), unknown.any(axis=0)
    probability = inclusion_probabilities(plan.strata, drawn)
    assert ((plan.strata != KNOWN) == frame).all()
    assert drawn.sum() == min(n, frame.sum())
    assert probability.min() > 0
    assert (1 / probability[drawn]).sum() == pytest.approx(frame.sum())
    assert (plan.draw(7, drawn) == plan.draw(n + 7)).all()


def test_documents_are_drawn_as_often_as_their_probabilities_say():
    random, (_, probability) = np.random.default_rng(0), corpus(300, -4)
    samples = [first_readings(probability > 2, probability, 100, random) for _ in range(500)]
    times = np.sum([sample.drawn for sample in samples], axis=0)
    stated = samples[0].inclusion_probability
    assert np.ptp(stated) > 0.2
    assert (stats.binom.ppf(1e-5, 500, stated) <= times).all()
    assert (times <= stats.binom.isf(1e-5, 500, stated)).all()


def test_an_extension_for_a_contrast_keeps_the_sample_and_an_unbiased_total():
    random, (truth, probability) = np.random.default_rng(4), corpus(3000)
    first, second = (np.arange(3000) % 8 == side for side in (0, 1))
    totals = []
    for _ in range(150):
        plan = design(probability > -1, probability, probability > 0.5, 100, random)
        earlier = plan.draw(100)
        split = plan.for_contrast(earlier, first, second)
        drawn = split.draw(200, earlier)
        assert (drawn.sum(), drawn[earlier].all()) == (300, True)
        totals.append((drawn / inclusion_probabilities(split.strata, drawn)) @ (truth & first))
    assert abs(np.mean(totals) - truth[first].sum()) < 3 * stats.sem(totals)
    assert drawn[first | second].sum() > 2 * plan.draw(300)[first | second].sum()


def test_added_documents_keep_strata_of_their_own():
    random, (_, probability) = np.random.default_rng(0), corpus(1000)
    old, new = (
        design(np.arange(500) > 9, p, p > 0.4, 100, random) for p in np.split(probability, 2)
    )
    joined = old.joined(new)
    assert set(joined.strata[:500]) & set(joined.strata[500:]) == {KNOWN}
    assert joined.allocation.sum() == pytest.approx(1)


def test_first_readings_are_checked_as_often_as_their_probabilities_say():
    random = np.random.default_rng(0)
    worth = np.r_[0, 200, random.exponential(1, 98)]
    checks = np.array([draw_check(worth, 25, random.random(100)) for _ in range(6000)])
    drawn = ~np.isnan(checks)
    assert set(drawn.sum(axis=1)) == {25}
    assert drawn[:, :2].mean(axis=0).tolist() == [0, 1]
    stated = np.nan_to_num(checks).max(axis=0)
    free = (stated > 0) & (stated < 1)
    assert stated.sum() == pytest.approx(25, abs=0.01)
    assert np.ptp(stated[free] / worth[free]) < 1e-9
    assert drawn.mean(axis=0) == pytest.approx(stated, abs=0.03)


def test_any_first_reading_may_be_checked_and_a_surprising_one_most():
    random, (truth, probability) = np.random.default_rng(0), corpus(3000)
    sample = first_readings(truth | (np.arange(3000) % 50 == 0), probability, 300, random, 100)
    worth = importance([sample], [sample.read])
    assert ((worth > 0) == sample.read).all()
    assert sample.read[:100].all()
    unlikely = sample.drawn & (probability < 0.01)
    assert worth[unlikely & (sample.yes == 1)].min() > worth[sample.no == 1].max()


@pytest.mark.parametrize("panel", [3, 4, 5])
def test_two_rounds_give_the_majority_of_the_whole_panel(panel):
    votes = np.array(list(product(range(3), repeat=panel)))  # yes, no or unsure, in turn

    def counts(n_read):
        return [
            ((votes == kind) & (np.arange(panel) < n_read[:, None])).sum(1) for kind in range(3)
        ]

    n_read, probability = np.ones(len(votes), int), np.full(len(votes), 0.5)
    for _ in range(2):
        n_read += readings_due(*counts(n_read), probability, panel)
    assert not readings_due(*counts(n_read), probability, panel).any()
    assert n_read.min() == panel // 2 + 1
    assert n_read.max() == panel
    yes, no, _ = counts(np.full(len(votes), panel))
    whole = np.where(yes == no, np.nan, yes > no)
    np.testing.assert_array_equal(majority(*counts(n_read), panel), whole)


@pytest.mark.parametrize("panel", [1, 2])
def test_a_small_team_ends_in_two_rounds_and_the_last_has_more_than_ties(panel):
    random = np.random.default_rng(0)
    counts = random.multinomial(1, [0.3, 0.65, 0.05], 200)
    for _ in range(2):
        due, before = readings_due(*counts.T, np.full(200, 0.3), panel), counts
        counts = counts + random.multinomial(due, [0.3, 0.65, 0.05])
    assert not readings_due(*counts.T, np.full(200, 0.3), panel).any()
    tied = before[:, 0] == before[:, 1]
    assert due[tied].all()
    assert due[~tied].any()
    assert np.isnan(majority(*counts.T, panel)).all()


def test_predictions_move_probability_only_among_the_documents_that_they_cover():
    truth, probability = corpus(2000, -5)
    tiers, covered = 2 * (probability > 0.3), probability > 0.01
    partial = [bool(t) if c else None for t, c in zip(truth, covered, strict=True)]
    after = sharpened(probability, tiers, [partial, np.full(2000, np.nan)])
    assert after[~covered] == pytest.approx(probability[~covered], abs=1e-8)
    assert (after >= 0.3 * probability).all()
    assert (after < probability)[~truth & covered & (tiers == 0)].all()
    assert (after > probability)[truth & covered].all()


def test_an_echo_of_the_learner_takes_nothing_from_the_least_likely_documents():
    _, probability = corpus(5000)
    after = sharpened(probability, 2 * (probability > 0.3), [probability > 0.1])
    rows = probability < 0.01
    assert after[rows] == pytest.approx(probability[rows], rel=0.01, abs=1e-8)
