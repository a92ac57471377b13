"""Paired tests of two classifiers on the same documents."""

from collections.abc import Callable, Sequence
from math import lcm
from typing import NamedTuple

import numpy as np
from scipy.stats import binom

from docsieve.stats.comparison.metrics import F1_MEASURES, drop

ROUNDS = 9999
_CELLS_AT_ONCE = 2_000_000


class Paired(NamedTuple):
    """A test set's labels, and two models' predictions as arrays of documents by seeds."""

    relevant: np.ndarray
    first: np.ndarray
    second: np.ndarray


class Verdict(NamedTuple):
    """The first model's figure less the second's, and its two-sided p-value."""

    difference: float
    p_value: float


def mcnemar(relevant: np.ndarray, first: np.ndarray, second: np.ndarray) -> Verdict:
    """McNemar's exact test of two arrays of predictions. The difference is one of accuracy."""
    only_first = int(((first == relevant) & (second != relevant)).sum())
    only_second = int(((first != relevant) & (second == relevant)).sum())
    tail = binom.cdf(min(only_first, only_second), only_first + only_second, 0.5)
    return Verdict((only_first - only_second) / len(relevant), min(1.0, 2 * float(tail)))


def score_test(
    test: Paired, measure: str = "macro_f1", rounds: int = ROUNDS, seed: int = 0
) -> Verdict:
    """Approximate randomisation for the difference in scores, each a mean over seeds."""
    return _randomise([test], lambda scores: scores, measure, rounds, seed)


def drop_test(
    same: Paired, other: Paired, measure: str = "macro_f1", rounds: int = ROUNDS, seed: int = 0
) -> Verdict:
    """Approximate randomisation for the difference in drops, shuffling in both contexts."""
    return _randomise([same, other], drop, measure, rounds, seed)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's adjustment for several tests. A missing p-value is no test.

    >>> holm(np.array([0.04, 0.01, 0.03]))
    array([0.06, 0.03, 0.06])
    """
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def _randomise(
    tests: Sequence[Paired], figure: Callable[..., np.ndarray], measure: str, rounds: int, seed: int
) -> Verdict:
    """p = (1 + shuffles with a difference as large as the real one) / (1 + shuffles)."""
    random = np.random.default_rng(seed)
    first, second = figure(*(_shuffled_scores(test, measure, rounds, random) for test in tests))
    real, shuffled = first[0] - second[0], (first - second)[1:]
    if np.isnan(real):
        return Verdict(np.nan, np.nan)
    smaller = (np.abs(shuffled) < abs(real) - 1e-12).sum()  # an undefined one counts as large
    return Verdict(float(real), float(1 + rounds - smaller) / (1 + rounds))


def _shuffled_scores(
    test: Paired, measure: str, rounds: int, random: np.random.Generator
) -> np.ndarray:
    """Both models' scores: the real ones, then one after each shuffle.

    In a shuffle, the models trade all their predictions for a document on the toss of a coin.
    Documents with the same label and predictions are alike, so only their number is drawn.
    """
    n_seeds = lcm(test.first.shape[1], test.second.shape[1])
    models = [np.tile(model, n_seeds // model.shape[1]) for model in test[1:]]
    kinds, sizes = np.unique(np.column_stack([test.relevant, *models]), axis=0, return_counts=True)
    relevant, first, second = np.split(kinds, [1, 1 + n_seeds], axis=1)
    # Kinds by seeds: true positives, then false positives.
    ours, theirs = (np.hstack([p & relevant, p & ~relevant]).astype(float) for p in (first, second))
    moved = [np.zeros((1, 2 * n_seeds))]
    at_once = max(1, _CELLS_AT_ONCE // len(sizes))
    for start in range(0, rounds, at_once):
        traded = random.binomial(sizes, 0.5, (min(at_once, rounds - start), len(sizes)))
        moved.append(traded @ (theirs - ours))
    shift = np.concatenate(moved)
    tp, fp = np.split(np.stack([sizes @ ours + shift, sizes @ theirs - shift]), 2, axis=2)
    positives, negatives = test.relevant.sum(), (~test.relevant).sum()
    return F1_MEASURES[measure](tp, fp, positives - tp, negatives - fp).mean(axis=2)
