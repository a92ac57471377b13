"""The likelihood, the sampler and the model's draws, against brute force."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit, log_expit
from simulated_audits import adjudicated, corpus, first_readings

from docsieve.stats.audit import hamiltonian, terms
from docsieve.stats.audit.draws import Draws
from docsieve.stats.audit.likelihood import HIDDEN, likelihood
from docsieve.stats.audit.sample import Sample


def every_kind_of_reading(most_unsure):
    """A document for each combination of up to three readings of a kind, and a ruling."""
    kinds = product(range(4), range(4), range(most_unsure + 1), [np.nan, 0, 1])
    yes, no, unsure, ruling = np.array(list(kinds)).T
    none = np.zeros(len(yes), int)
    sample = Sample.read_once(none, none == 0, none + 0.5, none == 1, none)
    counts = {"yes": yes.astype(int), "no": no.astype(int), "unsure": unsure.astype(int)}
    return replace(sample, **counts, ruling=ruling)


def random_predictors(seed, n_predictors, n_documents):
    predictors = np.random.default_rng(seed).normal(-2, 2, (n_predictors, n_documents, 2))
    predictors[HIDDEN] = np.exp(predictors[HIDDEN])
    return predictors


@pytest.mark.parametrize("most_unsure", [0, 2])
def test_the_likelihood_is_the_sum_over_both_true_answers(most_unsure):
    sample = every_kind_of_reading(most_unsure)
    predictors = random_predictors(0, 6 if most_unsure else 4, len(sample))
    found = likelihood(sample, np.arange(len(sample)), predictors)
    for row in range(len(sample)):
        truth, hidden, miss, false_alarm, *unsure = predictors[:, row, 1]
        irrelevant = (1 - expit(truth)) / (1 + hidden)  # neither visibly relevant, nor hidden
        doubts = expit(unsure) if most_unsure else (0, 0)
        joint = {}
        for answer, prior, yes, doubt in [
            (1, 1 - irrelevant, 1 - expit(miss), doubts[0]),
            (0, irrelevant, expit(false_alarm), doubts[1]),
        ]:
            readings = [(1 - doubt) * yes] * sample.yes[row] + [doubt] * sample.unsure[row]
            readings += [(1 - doubt) * (1 - yes)] * sample.no[row]
            joint[answer] = prior * np.prod(readings) * (sample.ruling[row] != 1 - answer)
        assert found.log[row, 1] == pytest.approx(np.log(joint[0] + joint[1]), abs=1e-9)
        assert found.relevant[row, 1] == pytest.approx(joint[1] / (joint[0] + joint[1]))


@pytest.mark.parametrize("most_unsure", [0, 2])
def test_its_gradient_is_that_of_finite_differences(most_unsure):
    sample = every_kind_of_reading(most_unsure)
    rows, predictors = (
        np.arange(len(sample)),
        random_predictors(1, 6 if most_unsure else 4, len(sample)),
    )
    gradient = likelihood(sample, rows, predictors).gradient
    for own, nudge in zip(gradient, 1e-7 * np.eye(len(predictors))[..., None, None], strict=True):
        above, below = (likelihood(sample, rows, predictors + one).log for one in (nudge, -nudge))
        np.testing.assert_allclose(own, (above - below) / 2e-7, rtol=1e-4, atol=1e-5)


def test_the_sampler_gets_the_gradient_of_the_whole_model(monkeypatch):
    random = np.random.default_rng(0)
    truth, probability = corpus(1500, -4)
    sample = first_readings(truth ^ (random.random(1500) < 0.05), probability, 150, random, 60)
    sample = replace(
        adjudicated(sample, truth, random),
        unsure=1 * (sample.read & (random.random(1500) < 0.05)),
        coder=random.integers(3, size=1500),
        cohort=1 * (np.arange(1500) > 1200),
    )
    periods, asked, sampler = random.integers(5, size=1500), [], hamiltonian.sample
    monkeypatch.setattr(hamiltonian, "sample", lambda *all: (asked.append(all), sampler(*all))[1])
    Draws.of(sample).given([terms.groups(periods), terms.drift(periods, 5), terms.trend(periods)])
    assert asked
    for of_parameters, n, *_ in asked:
        at, nudges = random.normal(0, 0.6, (n, 1)), 1e-6 * np.eye(n)
        by_hand = (of_parameters(at + nudges)[0] - of_parameters(at - nudges)[0]) / 2e-6
        np.testing.assert_allclose(of_parameters(at)[1][:, 0], by_hand, rtol=1e-4, atol=1e-4)


def skewed(z):
    """No success in 40 trials, and 3 in 5 at a second point, with correlated coefficients."""
    first, second = 2 * z[0] - 2, 2 * z[0] + 1.5 * z[1]
    value = 40 * log_expit(-first) + 3 * log_expit(second) + 2 * log_expit(-second)
    by_first, by_second = -40 * expit(first), 3 - 5 * expit(second)
    return value, np.array([2 * by_first + 2 * by_second, 1.5 * by_second])


def two_humped(z):
    """One find in 100, at a rate that has a blind spot's fourth power."""
    visible = 0.003 * np.exp(z[0])
    rate = visible + 0.003 * z[1] ** 4
    return np.log(rate) - 100 * rate, (1 / rate - 100) * np.array([visible, 0.012 * z[1] ** 3])


@pytest.mark.parametrize("of_parameters", [skewed, two_humped])
def test_the_sampler_agrees_with_quadrature(of_parameters):
    axis = np.linspace(-6, 6, 601)
    grid = np.array(np.meshgrid(axis, axis, indexing="ij"))
    density = np.exp(of_parameters(grid)[0] - (grid**2).sum(axis=0) / 2)
    draws = hamiltonian.sample(of_parameters, 2, 6000, np.random.default_rng(0))
    for own, marginal in zip(draws, (density.sum(axis=1), density.sum(axis=0)), strict=True):
        cumulative = (np.cumsum(marginal) - marginal / 2) / marginal.sum()
        levels = np.interp(own, axis, cumulative)
        assert stats.kstest(levels, "uniform").statistic < 0.04
        assert [np.mean(levels < 0.025), np.mean(levels > 0.975)] == pytest.approx(
            [0.025, 0.025], abs=0.012
        )


@pytest.fixture(scope="module")
def draws():
    random = np.random.default_rng(0)
    truth, probability = corpus(2000, -4)
    return Draws.of(adjudicated(first_readings(truth, probability, 200, random, 50), truth, random))


def test_a_ruling_holds_in_every_draw(draws):
    ruled = ~np.isnan(draws.sample.ruling)
    grouped = draws.given([terms.groups(np.arange(2000) % 7)])
    for own, draw in product((draws, grouped), range(0, 1000, 100)):
        assert (own.answers(draw) == draws.sample.ruling)[ruled].all()


def test_sums_that_split_cells_are_those_of_the_documents_own_answers(draws):
    groups, values = np.arange(2000) % 3 - 1, np.random.default_rng(0).exponential(1, 2000)
    answers = np.array([draws.answers(draw) for draw in range(500)])
    assert answers.sum(axis=1).tolist() == draws.sums(0 * groups, 1)[0, :500].tolist()
    for group, sums in enumerate(draws.sums(groups, 2, values)[:, :500]):
        by_hand = answers @ (values * (groups == group))
        assert sums.mean() == pytest.approx(by_hand.mean(), rel=0.02)
        assert sums.std() == pytest.approx(by_hand.std(), rel=0.15)


def test_a_findings_terms_move_no_total(draws):
    retrieved = draws.sample.retrieved[0]
    grouped = draws.given([terms.groups(np.arange(2000) % 7), terms.trend(np.arange(2000.0))])
    assert np.bincount(retrieved, grouped.expected) == pytest.approx(
        np.bincount(retrieved, draws.expected)
    )


def test_the_groups_numbers_move_no_draw(draws):
    groups = np.arange(2000) % 7
    first, second = (draws.given([terms.groups(own)]) for own in (groups, 6 - groups))
    np.testing.assert_array_equal(first.counts, second.counts)


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from([0.5, 2, np.inf])), min_size=1))
def test_distinct_rows_are_numbered_as_they_first_occur(rows):
    codes, first = terms.distinct(np.array(rows).T, len(rows))
    seen = list(dict.fromkeys(rows))
    assert codes.tolist() == list(map(seen.index, rows))
    assert first.tolist() == list(map(rows.index, seen))
