import buscarpy
import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.special import expit

from docsieve.stats.audit.design import design
from docsieve.stats.audit.intervals import Audit, count_relevant, score_difference, score_retrieval
from docsieve.stats.audit.selection_bias import (
    corrected_labels,
    group_measures,
    mean_among_relevant,
)
from docsieve.stats.labelling.agreement import krippendorff_alpha
from docsieve.stats.labelling.stopping import missed_target_p


@given(st.lists(st.lists(st.sampled_from([0, 1, np.nan]), min_size=3, max_size=3), min_size=2))
def test_alpha_agrees_with_the_krippendorff_package(units):
    units = np.array(units)
    ours = krippendorff_alpha((units == 1).sum(axis=1), (units == 0).sum(axis=1))
    assume(not np.isnan(ours))
    assert ours == pytest.approx(krippendorff.alpha(units.T, level_of_measurement="nominal"))


@given(st.integers(0, 1000), st.integers(50, 900), st.sampled_from([0.8, 0.95]))
def test_the_stopping_test_agrees_with_buscarpy(seed, n_read, target):
    labels = (np.random.default_rng(seed).random(n_read) < 0.9 ** (np.arange(n_read) / 5)).astype(
        int
    )
    theirs = buscarpy.calculate_h0(labels, 1000, target)
    assert missed_target_p(labels, 1000, target, n_read) == pytest.approx(theirs)


@given(st.integers(0, 1000), st.integers(1, 400), st.integers(20, 500))
def test_a_design_draws_what_it_says_and_grows_by_adding(seed, size, n):
    random = np.random.default_rng(seed)
    unknown = np.r_[True, random.random(size) < 0.8]
    plan = design(
        unknown, random.beta(0.2, 2, size + 1), random.integers(0, 3, size + 1), n, random
    )
    drawn, probability = plan.sample(n)
    assert drawn.sum() == min(n, unknown.sum())
    assert probability.min() > 0
    assert (1 / probability[drawn]).sum() == pytest.approx(unknown.sum())
    assert plan.sample(n + 7)[0][drawn].all()


@pytest.mark.parametrize("learner_error", [0.3, 1.5])
def test_intervals_cover_even_when_the_learner_is_poor(learner_error):
    random = np.random.default_rng(0)
    odds = random.normal(-5, 2.5, 4000)
    truth = random.random(4000) < expit(odds)
    chance = expit(odds + random.normal(0, learner_error, 4000))
    first, second = chance > 0.35, odds + random.normal(0, 2, 4000) > 0
    values = odds + random.normal(0, 2, 4000)
    member = values > -1
    expected = [
        first[truth].mean(),
        truth[second].mean(),
        first[truth].mean() - second[truth].mean(),
        truth.sum(),
        member[truth].mean(),
        values[truth].mean(),
    ]
    covered, totals = [], []
    for _ in range(150):
        plan = design(np.ones(4000, bool), chance, np.where(first, 2, second), 300, random)
        audit = Audit(plan.strata, chance, plan.sample(300)[0], truth.astype(float))
        found = [
            score_retrieval(audit, first)["recall"],
            score_retrieval(audit, second)["precision"],
            score_difference(audit, first, second)["recall"],
            count_relevant(audit),
            group_measures(audit, first, member)["share"],
            mean_among_relevant(audit, first, values),
        ]
        covered.append([i.low <= true <= i.high for i, true in zip(found, expected, strict=True)])
        totals.append(corrected_labels(audit, first).sum())
    assert np.mean(covered, axis=0).min() >= 0.9
    assert np.mean(totals) == pytest.approx(truth.sum(), rel=0.03)
