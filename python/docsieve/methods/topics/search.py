"""The exhaustive search over topic rules.

A rule is a set of topics and a threshold. It retrieves the documents whose shares of those topics,
added in the order of the topics, reach the threshold.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, combinations
from math import comb
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from docsieve.compiled import compiled
from docsieve.errors import InputError
from docsieve.progress import bar
from docsieve.stats.comparison.metrics import f_omega
from docsieve.threads import in_threads

MAX_TOPIC_SETS = 10_000_000

_SETS_PER_SLICE = 4096
_DOCUMENTS_PER_BLOCK = 2048  # few enough for the processor's cache
_F1_BINS = 100


@dataclass(frozen=True, eq=False)
class ScoredRules:
    """Every rule of one size: ``tp`` and ``fp`` are topic sets by thresholds."""

    sets: np.ndarray
    thresholds: np.ndarray
    tp: np.ndarray
    fp: np.ndarray
    n_relevant: int

    def _f1(self, column: int) -> np.ndarray:
        return f_omega(self.tp[:, column], self.fp[:, column], self.n_relevant - self.tp[:, column])

    def best(self, n: int) -> pd.DataFrame:
        """The ``n`` rules with the highest F1 at each threshold. Topics count from 1."""
        rows = []
        for column, threshold in enumerate(self.thresholds):
            f1 = self._f1(column)
            for rank, row in enumerate(np.argsort(-f1, kind="stable")[:n], 1):
                tp, fp = int(self.tp[row, column]), int(self.fp[row, column])
                topics = (self.sets[row] + 1).tolist()
                rows.append((topics, threshold, rank, tp, fp, self.n_relevant - tp, f1[row]))
        return pd.DataFrame(rows, columns=["topics", "threshold", "rank", "tp", "fp", "fn", "f1"])

    def distribution(self) -> pd.DataFrame:
        """How many rules have an F1 from ``f1_from`` to 0.01 more, at each threshold."""
        rows = []
        for column, threshold in enumerate(self.thresholds):
            bins = np.minimum((self._f1(column) * _F1_BINS + 1e-9).astype(int), _F1_BINS - 1)
            for f1_bin, n_rules in zip(*np.unique(bins, return_counts=True), strict=True):
                rows.append((threshold, f1_bin / _F1_BINS, n_rules))
        return pd.DataFrame(rows, columns=["threshold", "f1_from", "n_rules"])


def rule_shares(theta: np.ndarray, topics: Sequence[int]) -> np.ndarray:
    """Each document's summed share of these topics, which count from 1."""
    total = np.zeros(len(theta))
    for topic in sorted(set(topics)):
        total += theta[:, topic - 1]
    return total


def check_search_size(n_topics: int, size: int) -> None:
    """Refuse a search that would not end in reasonable time."""
    if (n_sets := comb(n_topics, size)) > MAX_TOPIC_SETS:
        raise InputError(
            f"{n_topics} topics make {n_sets:,} sets of {size}; the limit is {MAX_TOPIC_SETS:,}.",
            "Lower {n_topics=} or {max_rule_size=}.",
        )


def score_rules(
    theta: np.ndarray, relevant: np.ndarray, size: int, thresholds: Sequence[float]
) -> ScoredRules:
    """Score every set of ``size`` topics at every threshold."""
    check_search_size(theta.shape[1], size)
    members = chain.from_iterable(combinations(range(theta.shape[1]), size))
    sets = np.fromiter(members, np.int32).reshape(-1, size)
    cuts = np.asarray(thresholds, float)
    tp, fp = (_count_retrieved(theta[rows], sets, cuts) for rows in (relevant, ~relevant))
    return ScoredRules(sets, cuts, tp, fp, int(relevant.sum()))


def _count_retrieved(theta: np.ndarray, sets: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    counts = np.zeros((len(sets), len(thresholds)), np.int32)

    def add(shares: _Shares, start: int) -> None:
        rows = slice(start, start + _SETS_PER_SLICE)
        _add_retrieved(shares, thresholds, sets[rows], counts[rows])

    for start in bar("Topic rules", range(0, len(theta), _DOCUMENTS_PER_BLOCK)):
        shares = _Shares.of(theta[start : start + _DOCUMENTS_PER_BLOCK], thresholds)
        list(in_threads(partial(add, shares), range(0, len(sets), _SETS_PER_SLICE)))
    return counts


class _Shares(NamedTuple):
    """Some documents' shares both ways round, and the ``large`` ones, which reach half a threshold.

    For the t-th threshold and topic k of K, those lie from ``starts[t K + k]`` to the next start.
    ``holders`` has their documents.
    """

    by_document: np.ndarray
    by_topic: np.ndarray
    large: np.ndarray
    holders: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, theta: np.ndarray, thresholds: np.ndarray) -> Self:
        by_document, by_topic = (np.ascontiguousarray(a, float) for a in (theta, theta.T))
        large = by_topic >= thresholds[:, None, None] / 2
        _, topics, holders = large.nonzero()
        starts = np.concatenate([[0], large.sum(axis=2).cumsum()])
        # Unsigned indices spare numba its check for negative ones.
        indices = holders.astype(np.uint32), starts.astype(np.uint32)
        return cls(by_document, by_topic, by_topic[topics, holders], *indices)


@compiled
def _add_retrieved(
    shares: _Shares, thresholds: np.ndarray, sets: np.ndarray, counts: np.ndarray
) -> None:
    """Add the documents that each set retrieves at each threshold to ``counts``.

    Sets come in runs that differ only in their last topic, and so share a ``leading`` sum.
    Two numbers reach a threshold only if one of them reaches half of it, also once rounded. Few
    documents have that much in the leading topics or in the last, and no other is looked at.
    """
    n_topics, n_documents = shares.by_topic.shape
    leading, near = np.empty(n_documents), np.empty(n_documents, np.uint32)
    totals = np.empty(n_topics, np.int64)
    row, least = 0, thresholds.min() / 2
    while row < len(sets):
        first = sets[row, -1]
        run = totals[: min(n_topics - first, len(sets) - row)]
        leading[:] = 0.0
        for topic in sets[row, :-1]:
            added = shares.by_topic[topic]
            for d in range(n_documents):
                leading[d] += added[d]
        n_near = 0
        for d in range(n_documents):
            near[n_near] = d
            n_near += leading[d] >= least
        for column, threshold in enumerate(thresholds):
            half, n_sure = threshold / 2, 0
            run[:] = 0
            # First those with half in the leading topics, then the rest with half in the last.
            for d in near[:n_near]:
                lead = leading[d]
                n_sure += lead >= threshold
                if half <= lead < threshold:
                    lasts = shares.by_document[d, first:]
                    for i in range(len(run)):
                        run[i] += lead + lasts[i] >= threshold
            for i in range(len(run)):
                at, retrieved = column * n_topics + first + i, n_sure + run[i]
                for cell in range(shares.starts[at], shares.starts[at + 1]):
                    lead = leading[shares.holders[cell]]
                    retrieved += (lead < half) & (lead + shares.large[cell] >= threshold)
                counts[row + i, column] += retrieved
        row += len(run)
