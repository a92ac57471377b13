"""Limits on a group's number of relevant documents that rest on the random sample alone.

Each unread document is presumed to have its stratum's commoner answer, and the audit counts the
exceptions. If x were found among documents drawn with probability p, the number not found is
negative binomial (x, p). To that is added, at one limit, the most exceptions that the sample could
have passed over, were they all where it is thinnest. This is Fay and Feuer's (1997) interval for a
weighted sum of counts, with half an answer in place of their whole one, and for a finite corpus.
"""

from typing import NamedTuple

import numpy as np

from docsieve.stats.audit.intervals import DRAWS, KNOWN, Audit

_UNSEEN_EXCEPTIONS = 0.5


class Bounds(NamedTuple):
    """Draws of a count: the low quantile of ``low`` and the high one of ``high`` are its limits."""

    low: np.ndarray
    high: np.ndarray


class CountBounds:
    """An audit's counts by group and stratum. ``groups`` numbers each document's group from 0."""

    def __init__(self, audit: Audit, groups: np.ndarray, n_groups: int) -> None:
        strata = audit.strata - KNOWN  # the known documents become a stratum that is read whole
        n_strata = strata.max() + 1
        read = audit.seen | audit.open

        def count(rows: np.ndarray) -> np.ndarray:
            cells = (groups * n_strata + strata)[rows]
            return np.bincount(cells, minlength=n_groups * n_strata).reshape(n_groups, n_strata)

        self.unread, self.open = count(~read), count(audit.open)
        self.found = count(audit.seen & (audit.labels == 1))
        self.rejected = count(audit.seen & (audit.labels == 0))
        sizes = np.maximum(np.bincount(strata), 1)
        self.probability = np.clip(np.bincount(strata, read) / sizes, 1e-9, 1 - 1e-9)
        self.presumed = self.found.sum(axis=0) > self.rejected.sum(axis=0)

    def draw(self, group: int, random: np.random.Generator, draws: int = DRAWS) -> Bounds:
        """A group's number relevant. Open documents count against it at both limits."""
        found, rejected, unsure = self.found[group], self.rejected[group], self.open[group]
        unread, presumed = self.unread[group], self.presumed

        def unfound(exceptions: np.ndarray, strata: np.ndarray) -> np.ndarray:
            some = np.flatnonzero(strata & (exceptions > 0))
            shape = (draws, len(some))
            counts = random.negative_binomial(exceptions[some], self.probability[some], shape)
            return counts.sum(axis=1)

        def passed_over(strata: np.ndarray) -> np.ndarray:
            # A given set of documents escapes the sample with probability exp(-cost).
            order = np.flatnonzero(strata)[np.argsort(self.probability[strata])]
            cost = np.cumsum([0, *(unread * -np.log1p(-self.probability))[order]])
            luck = random.standard_gamma(_UNSEEN_EXCEPTIONS, draws)
            return np.ceil(np.interp(luck, cost, np.cumsum([0, *unread[order]])) - 0.5)

        def total(misses: np.ndarray, false: np.ndarray) -> np.ndarray:
            n_presumed = unread[presumed].sum()
            gained = np.minimum(misses, unread.sum() - n_presumed)
            return found.sum() + n_presumed + gained - np.minimum(false, n_presumed)

        misses, false = unfound(found, ~presumed), unfound(rejected, presumed)
        low = total(misses, false + passed_over(presumed) + unfound(unsure, presumed))
        high = total(misses + passed_over(~presumed) + unfound(unsure, ~presumed), false)
        return Bounds(low, high + unsure.sum())
