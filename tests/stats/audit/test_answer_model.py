"""The model of a follow-up question's answers."""

import numpy as np
import pytest

from docsieve.stats.audit import answers as model
from docsieve.stats.audit import hamiltonian, terms
from docsieve.stats.audit.answers import UNRULED, Answers, by_answer, means
from docsieve.stats.audit.draws import Draws
from docsieve.stats.audit.sample import Sample

EACH, N_GROUPS = np.arange(3), 4


def simulated(seed, n=3000):
    """The learner misses some documents, and those mostly give the first answer. A tenth of the
    coder's answers are at random, and an adjudicator rules on a third."""
    random = np.random.default_rng(seed)
    groups, strata = random.integers(0, N_GROUPS, n), 1 * (random.random(n) < 0.15)
    probability = np.where(strata, 0.85, 0.03)
    relevant = random.random(n) < probability
    shares = np.where(strata[:, None], random.dirichlet([4] * 3, N_GROUPS)[groups], [0.6, 0.2, 0.2])
    true = (random.random(n)[:, None] > shares.cumsum(axis=1)).sum(axis=1)
    drawn = random.random(n) < np.where(strata, 0.35, 0.1)
    sample = Sample.read_once(strata, drawn, probability, strata == 1, 1.0 * relevant)
    said = np.where(random.random(n) < 0.1, random.integers(0, 3, n), true)
    asked = drawn & relevant
    ruling = np.where(asked & (random.random(n) < 1 / 3), true, UNRULED)
    hint = np.where(random.random(n) < 0.5, true, random.integers(0, 3, n))
    predicted = 0.2 + 0.4 * (hint[:, None] == EACH)
    answers = Answers(1 * (said[:, None] == EACH) * asked[:, None], ruling, predicted, EACH + 1.0)
    return Draws.of(sample), answers, groups, np.where(relevant, true, -1)


def test_the_gradient_is_that_of_the_log_density(monkeypatch):
    draws, answers, groups, _ = simulated(0)
    densities, sample = [], hamiltonian.sample

    def spy(density, size, *others):
        densities.append((density, size))
        return sample(density, size, *others)

    monkeypatch.setattr(model.posterior.hamiltonian, "sample", spy)
    by_answer(draws, answers, [terms.groups(groups)], [groups])
    density, size = densities[-1]
    at, step = np.random.default_rng(0).normal(size=(size, 1)), 1e-5 * np.eye(size)
    by_differences = (density(at + step)[0] - density(at - step)[0]) / 2e-5
    assert size > 30
    assert density(at)[1][:, 0] == pytest.approx(by_differences, rel=1e-4, abs=1e-6)


def test_intervals_cover_each_groups_shares():
    covered, widths = [], []
    for seed in range(12):
        draws, answers, groups, true = simulated(seed)
        each = by_answer(draws, answers, [terms.groups(groups)], [groups])
        for group, figures in enumerate(means(each, np.eye(3), groups, N_GROUPS)):
            for answer, figure in enumerate(figures):
                found, share = (
                    figure.interval(),
                    np.mean(true[(groups == group) & (true >= 0)] == answer),
                )
                covered.append(found["low"] <= share <= found["high"])
                widths.append(found["high"] - found["low"])
    assert np.mean(covered) >= 0.9
    assert np.mean(widths) < 0.3
