"""Limits on a group's share that assume nothing of the learner, and rest on the random draw.

Each unread document is presumed to have its stratum's commoner answer, and the audit counts the
exceptions. One found with probability p stands for a geometric (p) number that were not. To that is
added, at one limit, the most exceptions that the sample could have passed over, were they all where
it is thinnest. This is Fay and Feuer's (1997) interval for a weighted sum of counts, with half an
answer in place of their whole one. The model supplies only the answers of the documents read.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from docsieve.stats.audit.draws import Draws
from docsieve.stats.audit.measures import Figure
from docsieve.stats.audit.sample import KNOWN

_UNSEEN_EXCEPTIONS = 0.5


class Limits(NamedTuple):
    """Draws of a share: the low quantile of ``low`` and the high one of ``high`` are its limits."""

    low: np.ndarray
    high: np.ndarray

    def __sub__(self, other: "Limits") -> "Limits":
        return Limits(self.low - other.high, self.high - other.low)

    def around(self, estimate: float) -> dict[str, float]:
        """``low`` and ``high``, stretched if need be to hold the estimate."""
        low, high = (Figure(estimate, draws).interval() for draws in self)
        return {"low": low["low"], "high": high["high"]}

    def p_value(self, estimate: float) -> float:
        """As `Figure.p_value`, at the limit nearer to zero."""
        return Figure(estimate, self.low if estimate > 0 else self.high).p_value()


def design_limits(
    draws: Draws, groups: np.ndarray, n_groups: int, weights: np.ndarray | None = None
) -> list[Limits]:
    """For each group. A group below 0 is none."""
    sample, random = draws.sample, np.random.default_rng(4)
    weights = np.where(groups < 0, 0.0, 1.0 if weights is None else weights)
    groups, read, strata = np.maximum(groups, 0), sample.read, sample.strata - KNOWN
    answers = draws.counts[: read.sum()]
    inclusion = np.clip(sample.inclusion_probability, 1e-6, 1 - 1e-9)
    leads = np.bincount(strata[read], 2 * draws.expected[read] - 1, strata.max() + 1)
    withdrawn = sample.known & ~read  # no sample stands for a label that was undone
    presumed = (leads > 0)[strata] & ~withdrawn

    at = (groups[read], np.arange(read.sum()))
    by_group = sparse.csr_array((weights[read], at), (n_groups, read.sum()))
    unfound = random.geometric(inclusion[read, None], answers.shape) - 1

    def exceptions(to: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Those not found; those with the ones passed over; and the most that there could be."""
        own = (presumed == to) & ~read & ~withdrawn
        room = np.bincount(groups[own], weights[own], n_groups)[:, None]
        seen = by_group @ (unfound * (answers != to) * (presumed[read, None] == to))
        thinnest = np.zeros(n_groups)
        np.maximum.at(thinnest, groups[own], (weights / -np.log1p(-inclusion))[own])
        luck = random.standard_gamma(_UNSEEN_EXCEPTIONS, seen.shape)
        return np.minimum(seen, room), np.minimum(seen + luck * thinnest[:, None], room), room

    misses, most_misses, _ = exceptions(False)
    false, most_false, n_presumed = exceptions(True)
    most_misses = most_misses + np.bincount(groups, weights * withdrawn, n_groups)[:, None]
    counted = by_group @ answers + n_presumed
    sizes = np.maximum(np.bincount(groups, weights, n_groups), 1e-12)[:, None]
    low, high = (counted + misses - most_false) / sizes, (counted + most_misses - false) / sizes
    return list(map(Limits, low, high))
