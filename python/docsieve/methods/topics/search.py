"""The exhaustive search over topic rules.

A rule is a set of topics and a threshold. It retrieves the documents whose shares of those topics,
added in the order of the topics, reach the threshold.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from math import comb

import numpy as np
import pandas as pd
from numba import njit

from docsieve.errors import InputError
from docsieve.progress import bar
from docsieve.stats.metrics import f_omega
from docsieve.threads import in_threads

MAX_TOPIC_SETS = 10_000_000

_SETS_PER_SLICE = 4096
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
            for place, n_rules in zip(*np.unique(bins, return_counts=True), strict=True):
                rows.append((threshold, place / _F1_BINS, n_rules))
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
            f"{n_topics} topics make {n_sets:,} sets of {size}; the limit is {MAX_TOPIC_SETS:,}. "
            "Lower n_topics= or max_rule_size=."
        )


def score_rules(
    theta: np.ndarray, relevant: np.ndarray, size: int, thresholds: Sequence[float]
) -> ScoredRules:
    """Score every set of ``size`` topics at every threshold."""
    check_search_size(theta.shape[1], size)
    members = chain.from_iterable(combinations(range(theta.shape[1]), size))
    sets = np.fromiter(members, np.int32).reshape(-1, size)
    cuts = np.asarray(thresholds, float)
    slices = np.array_split(sets, len(sets) // _SETS_PER_SLICE + 1)

    def count(documents: np.ndarray) -> np.ndarray:
        by_topic = np.ascontiguousarray(theta[documents].T, dtype=float)
        parts = in_threads(lambda part: _count_retrieved(by_topic, part, cuts), slices)
        return np.concatenate(list(bar("Topic rules", parts, len(slices))))

    return ScoredRules(sets, cuts, count(relevant), count(~relevant), int(relevant.sum()))


@njit(nogil=True, cache=True)
def _count_retrieved(by_topic: np.ndarray, sets: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    counts = np.zeros((len(sets), len(thresholds)), np.int32)
    n_documents, size = by_topic.shape[1], sets.shape[1]
    leading = np.zeros(n_documents)  # sets come in order, so neighbours share all but a last topic
    for row in range(len(sets)):
        changed = row == 0
        for place in range(size - 1):
            changed = changed or sets[row, place] != sets[row - 1, place]
        if changed:
            leading[:] = 0.0
            for place in range(size - 1):
                leading += by_topic[sets[row, place]]
        last = by_topic[sets[row, size - 1]]
        for column, threshold in enumerate(thresholds):
            retrieved = 0
            for d in range(n_documents):
                retrieved += leading[d] + last[d] >= threshold
            counts[row, column] = retrieved
    return counts
