"""The limits that assume nothing of the learner, against exact binomial ones."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from simulated_audits import corpus, flawless

from docsieve.stats.audit.design_limits import design_limits
from docsieve.stats.audit.draws import Draws
from docsieve.stats.audit.sample import Sample


def limits(sample, groups=None, weights=None):
    groups = np.zeros(len(sample), int) if groups is None else groups
    found = design_limits(Draws.of(sample), groups, groups.max() + 1, weights)
    return [(np.quantile(own.low, 0.025), np.quantile(own.high, 0.975)) for own in found]


@pytest.mark.parametrize("n_found", [0, 1, 5, 30])
@pytest.mark.parametrize("belief", [0.001, 0.6])
def test_a_simple_random_sample_gives_the_textbook_limits(n_found, belief):
    rows = np.arange(50_000)
    answers = np.where(rows < 500, rows < n_found, np.nan)
    sample = Sample.read_once(0 * rows, rows < 500, 0 * rows + belief, rows < 0, answers)
    ((low, high),) = limits(replace(sample, ruling=answers))
    exact = stats.binomtest(n_found, 500).proportion_ci()
    assert low == pytest.approx(exact.low, rel=0.15, abs=5e-5)
    assert high == pytest.approx(stats.beta.ppf(0.975, n_found + 0.5, 500.5 - n_found), rel=0.15)


def test_a_census_has_no_width_and_takes_weights():
    random, (truth, probability) = np.random.default_rng(0), corpus(300, -2)
    groups, weights = np.arange(300) % 2, random.exponential(1, 300)
    true = np.bincount(groups, weights * truth) / np.bincount(groups, weights)
    found = limits(flawless(truth, probability, 300, random), groups, weights)
    np.testing.assert_allclose(found, np.c_[true, true])


def test_they_hold_where_the_learner_is_blind():
    random, hits = np.random.default_rng(0), []
    for seed in range(15):
        truth, probability = corpus(3000, -7, 4, error=0, seed=seed)
        groups = random.integers(4, size=3000)
        probability[truth & (groups == 0)] = 1e-5
        low, high = np.transpose(limits(flawless(truth, probability, 400, random), groups))
        true = np.bincount(groups, truth) / np.bincount(groups)
        hits.append((low <= true) & (true <= high))
    assert np.mean(hits, axis=0).min() >= 0.8


def test_a_group_of_which_nothing_is_read_may_have_any_share():
    truth, probability = corpus(3000)
    sample = flawless(truth, probability, 300, np.random.default_rng(0))
    groups = np.zeros(3000, int)
    groups[np.flatnonzero(~sample.read & (probability < 1e-4))[:3]] = 1
    assert limits(sample, groups)[1] == (0, 1)


def test_withdrawn_labels_may_have_been_anything():
    truth, probability = corpus(1000, -4)
    sample = flawless(truth, probability, 900, np.random.default_rng(0), n_known=100)
    kept = np.arange(1000) >= 50
    ruling = np.where(kept, sample.ruling, np.nan)
    sample = replace(sample, yes=sample.yes * kept, no=sample.no * kept, ruling=ruling)
    least = truth[kept].sum() / 1000
    assert limits(sample)[0] == pytest.approx((least, least + 0.05))
