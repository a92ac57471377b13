"""The number of relevant documents in each group: a pooled estimate, and two intervals."""

from typing import NamedTuple

import numpy as np

from docsieve.stats.audit.count_bounds import Bounds, CountBounds
from docsieve.stats.audit.intervals import Audit, span
from docsieve.stats.audit.pooled_model import PooledModel

_CONTRADICTED_BELOW = 0.05


class Finding(NamedTuple):
    """An estimate, its 95% interval by the design alone, and its 95% interval by the model."""

    estimate: float
    low: float
    high: float
    model_low: float
    model_high: float
    contradicted: bool


class GroupDraws(NamedTuple):
    """All that is known of one quantity, before it is summed up as a `Finding`."""

    estimate: float
    bounds: Bounds
    model: Bounds
    contradicted: bool

    def finding(self) -> Finding:
        """The limits, stretched if need be to hold the estimate."""
        ends = []
        for draws in (self.bounds, self.model):
            low, high = (span(self.estimate, [one]) for one in draws)
            ends += [low.low, high.high]
        return Finding(self.estimate, ends[0], ends[1], ends[2], ends[3], self.contradicted)


class Prevalence:
    """An audit read by group. ``groups`` numbers each document's group from 0."""

    def __init__(
        self, audit: Audit, retrieved: np.ndarray, groups: np.ndarray, n_groups: int
    ) -> None:
        self.sizes = np.bincount(groups, minlength=n_groups)
        self._bounds = CountBounds(audit, groups, n_groups)
        self._model = PooledModel(audit, retrieved, groups, n_groups)
        self._estimates = self._model.expected()
        guesses = (0.0, 1.0) if audit.open.any() else ()
        self._extremes = [
            PooledModel(audit.settled(np.array(guess)), retrieved, groups, n_groups)
            for guess in guesses
        ]

    def draws(self, group: int) -> GroupDraws:
        """A group's number of relevant documents."""
        random = np.random.default_rng(group)
        counts = [model.draw(group, random) for model in self._extremes or [self._model]]
        return GroupDraws(
            float(self._estimates[group]),
            self._bounds.draw(group, random),
            Bounds(counts[0], counts[-1]),
            self._model.check(group, random) < _CONTRADICTED_BELOW,
        )


def count_by_group(
    audit: Audit, retrieved: np.ndarray, groups: np.ndarray, n_groups: int
) -> list[Finding]:
    """Each group's number of relevant documents. A group without documents has NaN throughout.

    Examples
    --------
    >>> truth, everyone = np.array([1.0, 0, 1, 1]), np.ones(4, bool)
    >>> census = Audit(np.zeros(4, int), np.full(4, 0.5), everyone, truth)
    >>> [one[:3] for one in count_by_group(census, everyone, np.array([0, 0, 1, 1]), 2)]
    [(1.0, 1.0, 1.0), (2.0, 2.0, 2.0)]
    """
    prevalence = Prevalence(audit, retrieved, groups, n_groups)
    gap = Finding(np.nan, np.nan, np.nan, np.nan, np.nan, False)
    return [
        prevalence.draws(group).finding() if size else gap
        for group, size in enumerate(prevalence.sizes)
    ]
