import numpy as np
import pytest
from scipy import optimize, stats
from scipy.special import expit, log_expit, logit

from docsieve.stats.audit import pooled_model
from docsieve.stats.audit.contrast import (
    FIRST,
    NEITHER,
    SECOND,
    contrast,
    expected_width,
    plan_contrast,
)
from docsieve.stats.audit.design import design, inclusion_probabilities
from docsieve.stats.audit.intervals import KNOWN, Audit
from docsieve.stats.audit.prevalence import count_by_group


def world(random, n=3000, n_groups=4, blind=0.0):
    """Calibrated probabilities, but for the ``blind`` share of group 0's relevant documents."""
    chance = expit(random.normal(-7, 4, n))
    truth, groups = random.random(n) < chance, random.integers(n_groups, size=n)
    hidden = truth & (groups == 0) & (random.random(n) < blind)
    chance[hidden] = random.choice(chance[~truth], hidden.sum())
    return chance, truth.astype(float), groups


def audited(chance, truth, random, n=300):
    plan = design(np.ones(len(chance), bool), chance, chance > 0.5, n, random)
    return plan, Audit(plan.strata, chance, plan.sample(n)[0], truth)


@pytest.mark.parametrize("n_found", [0, 1, 5])
def test_a_simple_random_sample_gives_the_textbook_limits(n_found):
    n, drawn = 100_000, np.arange(100_000) < 500
    audit = Audit(np.zeros(n, int), np.full(n, 0.01), drawn, 1.0 * (np.arange(n) < n_found))
    (found,) = count_by_group(audit, np.zeros(n, bool), np.zeros(n, int), 1)
    jeffreys = stats.beta.ppf(0.98, n_found + 0.5, 500 - n_found + 0.5)
    exact = stats.beta.ppf(0.02, n_found, 500 - n_found + 1) if n_found else 0
    assert found.high == pytest.approx(n * jeffreys, rel=0.1)
    assert found.low == pytest.approx(n * exact, rel=0.1, abs=2)


def test_the_fit_is_the_posterior_mode():
    random = np.random.default_rng(0)
    chance, truth, groups = world(random, 400)
    x = np.column_stack([np.ones(400), logit(chance), chance > 0.5])
    mean, sd = np.r_[pooled_model._PRIOR_MEAN, [0] * 4], np.r_[pooled_model._PRIOR_SD, [0.7] * 4]
    full = np.column_stack([x, np.eye(4)[groups]])

    def loss(b):
        return -log_expit((2 * truth - 1) * (full @ b)).sum() + (((b - mean) / sd) ** 2).sum() / 2

    mode = optimize.minimize(loss, mean).x
    fit = pooled_model._fit(x, truth, groups, 4, 0.7)
    assert np.r_[fit.fixed, fit.effects] == pytest.approx(mode, abs=2e-3)
    p = expit(full @ mode)
    covariance = np.linalg.inv((full.T * p * (1 - p)) @ full + np.diag(sd**-2.0))
    assert fit.covariance == pytest.approx(covariance[:3, :3], abs=2e-3)
    evidence = -loss(mode) + np.linalg.slogdet(covariance)[1] / 2 - 4 * np.log(0.7)
    assert fit.log_evidence == pytest.approx(evidence, abs=0.01)


def test_the_limits_hold_and_a_flag_shows_where_the_learner_is_blind():
    random, covered, flagged = np.random.default_rng(0), [], []
    for _ in range(30):
        chance, truth, groups = world(random, blind=0.8)
        found = count_by_group(audited(chance, truth, random, 600)[1], chance > 0.5, groups, 4)
        counts = np.bincount(groups, truth)
        covered.append([one.low <= n <= one.high for one, n in zip(found, counts, strict=True)])
        flagged.append([one.contradicted for one in found])
    assert np.mean(covered, axis=0).min() >= 0.9
    assert np.mean(flagged, axis=0)[0] > 0.4
    assert np.mean(flagged, axis=0)[1:].max() <= 0.1


def test_open_documents_widen_every_interval():
    random = np.random.default_rng(1)
    chance, truth, groups = world(random)
    audit = audited(chance, truth, random)[1]
    labels = np.where(random.random(len(truth)) < 0.1, np.nan, truth)
    unsure = Audit(audit.strata, chance, audit.drawn, labels)
    firm, wide = (count_by_group(one, chance > 0.5, groups, 4) for one in (audit, unsure))
    sides = np.minimum(groups, NEITHER)
    firm.append(contrast(audit, chance > 0.5, sides))
    wide.append(contrast(unsure, chance > 0.5, sides))
    for inner, outer in zip(firm, wide, strict=True):
        assert outer.low <= inner.low < inner.high <= outer.high
        assert outer.model_low <= inner.model_low < inner.model_high <= outer.model_high


def test_known_unread_and_empty_groups():
    random = np.random.default_rng(2)
    chance, truth, _ = world(random)
    audit = audited(chance, truth, random)[1]
    groups, strata = np.zeros(len(truth), int), audit.strata.copy()
    groups[np.flatnonzero(~audit.drawn & (chance < 1e-4))[:3]] = 1
    groups[-200:], strata[-200:] = 3, KNOWN
    _, unread, empty, known = count_by_group(
        Audit(strata, chance, audit.drawn, truth), chance > 0.5, groups, 4
    )
    assert (unread.low, unread.high, unread.model_high < 1) == (0, 3, True)
    assert np.isnan(empty[:5]).all()
    assert set(known[:5]) == {truth[-200:].sum()}


def test_a_contrast_is_not_misled_by_unequal_recall():
    random, covered, raw_errors = np.random.default_rng(3), [], []
    for _ in range(30):
        chance, truth, sides = world(random, n_groups=2, blind=0.6)
        found = contrast(audited(chance, truth, random)[1], chance > 0.5, sides)
        true, raw = (y[sides == FIRST].mean() - y[sides == SECOND].mean() for y in (truth, chance))
        covered.append(found.low <= true <= found.high)
        raw_errors.append(raw - true)
    assert np.mean(raw_errors) < -3 * stats.sem(raw_errors)
    assert np.mean(covered) >= 0.9


def test_a_planned_extension_keeps_the_sample_and_its_weights_and_narrows_the_contrast():
    random = np.random.default_rng(4)
    chance, truth, groups = world(random, n_groups=8)
    sides, totals = np.minimum(groups, NEITHER), []
    for _ in range(150):
        plan, audit = audited(chance, truth, random, 100)
        split, drawn = plan_contrast(plan, audit.drawn, chance, sides, 200)
        assert (drawn.sum(), drawn[audit.drawn].all()) == (300, True)
        weights = drawn / inclusion_probabilities(split.strata, drawn)
        totals.append(weights @ (truth * (sides == FIRST)))
    assert abs(np.mean(totals) - truth[sides == FIRST].sum()) < 3 * stats.sem(totals)

    so_far = Audit(plan.strata, chance, audit.drawn, np.where(audit.drawn, truth, np.nan))
    narrow = expected_width(so_far, split.strata, drawn, sides)
    wide = expected_width(so_far, plan.strata, plan.sample(300)[0], sides)
    assert narrow < 0.7 * wide
    found = contrast(Audit(split.strata, chance, drawn, truth), chance > 0.5, sides)
    assert found.high - found.low == pytest.approx(narrow, rel=0.5)
