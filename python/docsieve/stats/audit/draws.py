"""What the standard's answers might be for the whole corpus. Every finding is a function of these.

`Draws.of` settles how many documents are relevant, among those that the learner retrieves and
among the rest. `Draws.given` adds the terms of a finding, to say where they lie, and keeps those
two estimates. So the groups of any table add up to the same total.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy
from scipy import sparse

from docsieve.stats.audit.model import Model
from docsieve.stats.audit.sample import Sample, ranks_within
from docsieve.stats.audit.terms import Term, distinct

N_DRAWS = 1000
_RUNG = 1.04  # from one selection's size to the next, for the cut-offs that draws can tell apart
_BLOCK = 2_000_000  # probabilities that are worked out at once


@dataclass(frozen=True, eq=False)
class Draws:
    """The number of relevant documents in each cell, in each draw.

    Attributes
    ----------
    cells : each document's cell. The documents that were read come first, and have one each.
    counts : cells by draws.
    expected : each document's share in the point estimates.
    """

    sample: Sample
    cells: np.ndarray
    counts: np.ndarray
    expected: np.ndarray

    @classmethod
    def of(cls, sample: Sample) -> "Draws":
        """The draws for the number relevant, and for recall and precision at any of the `rungs`."""
        random = np.random.default_rng(0)
        rough = np.where(sample.known & ~np.isnan(sample.answer), sample.answer, sample.probability)
        model = Model(sample, [], rough, N_DRAWS, random)
        cells, _, first = _cells(sample, [model.cells, rungs(sample)])
        rows, sizes = np.append(np.flatnonzero(sample.read), first), np.bincount(cells)
        shared, own = np.unique(model.cells[rows], return_inverse=True)
        probabilities = model.probabilities(shared)
        counts = random.binomial(sizes[:, None], probabilities[own]).astype(np.int32)
        expected = _typical(probabilities, np.bincount(own, sizes) @ probabilities)[own][cells]
        if not sample.contradicted.any():  # no error was found, so none is corrected for
            expected = np.where(np.isnan(sample.answer), expected, sample.answer)
        return cls(sample, cells, counts, expected)

    @classmethod
    def unknown(cls, sample: Sample) -> "Draws":
        """The draws of an audit that can say nothing. Every figure from them is NaN."""
        cells = np.zeros(len(sample), int)
        return cls(sample, cells, np.full((1, 2), np.nan), np.full(len(sample), np.nan))

    @property
    def are_known(self) -> bool:
        """Whether they are not those of `unknown`."""
        return not np.isnan(self.counts[0, 0])

    def given(
        self,
        terms: Sequence[Term],
        apart: Sequence[np.ndarray] = (),
        n_draws: int = N_DRAWS,
        *,
        centred: bool = False,
    ) -> "Draws":
        """The draws for a finding with these terms, whose cells also keep these keys ``apart``.

        Each group's draws allow for a blind spot, so their sum runs high. ``centred`` draws, for
        someone who will average them, are scaled to have the estimates as their mean.
        """
        sample, random = self.sample, np.random.default_rng(1)
        if not self.are_known or sample.read.all():
            return replace(self, counts=self.counts[:, :n_draws])
        model = Model(sample, terms, self.expected, n_draws, random)
        cells, sizes, first = _cells(sample, [model.cells, *apart])
        shared, at, own = np.unique(model.cells[first], return_index=True, return_inverse=True)
        blocks = np.array_split(shared, len(shared) * n_draws // _BLOCK + 1)
        probabilities = np.vstack([model.probabilities(block) for block in blocks])
        n_shared = np.bincount(own, sizes)
        typical = _typical(probabilities, n_shared @ probabilities)
        for side in (False, True):
            rows = sample.retrieved[0, first[at]] == side
            total = self.expected[~sample.read & (sample.retrieved[0] == side)].sum()
            typical[rows] = _with_total(typical[rows, None], n_shared[rows], total)[:, 0]
            if centred:
                probabilities[rows] = _with_total(probabilities[rows], n_shared[rows], total)
        n_read, expected = sample.read.sum(), self.expected.copy()
        expected[~sample.read] = typical[own][cells[~sample.read] - n_read]
        unread = random.binomial(sizes[:, None], probabilities[own]).astype(np.int32)
        return Draws(sample, cells, np.vstack([self.counts[:n_read, :n_draws], unread]), expected)

    def tell_apart(self, flags: np.ndarray) -> bool:
        """Whether the documents of each cell have the same flag."""
        flagged = np.bincount(self.cells, flags)
        return bool(((flagged == 0) | (flagged == np.bincount(self.cells))).all())

    def sums(
        self, groups: np.ndarray, n_groups: int, values: np.ndarray | None = None
    ) -> np.ndarray:
        """Groups by draws: the number relevant, or their values' sum. A group below 0 is none.

        Where a cell's documents differ in group or value, its relevant ones are taken at random,
        and the sum over them is drawn from the normal distribution.
        """
        rows = np.flatnonzero(groups >= 0)
        values = np.ones(len(rows)) if values is None else values[rows]
        sizes = np.bincount(self.cells)
        shape, at = (n_groups, len(sizes)), (groups[rows], self.cells[rows])
        means = sparse.csr_array((values / sizes[at[1]], at), shape)
        squares = sparse.csr_array((values**2 / sizes[at[1]], at), shape)
        variances = squares - means.power(2)
        sums = np.round(means @ self.counts, 9)  # so that a whole number is one
        if len(mixed := np.flatnonzero(variances.sum(axis=0) > 1e-9)):
            counts, n = self.counts[mixed], sizes[mixed, None]
            variance = variances[:, mixed] @ (counts * ((n - counts) / np.maximum(n - 1, 1)))
            sums += np.sqrt(np.maximum(variance, 0)) * np.random.default_rng(2).standard_normal(
                sums.shape
            )
        return sums

    def answers(self, draw: int) -> np.ndarray:
        """Whether each document is relevant in one draw."""
        return self.ranks(draw) < self.counts[self.cells, draw]

    def ranks(self, draw: int) -> np.ndarray:
        """Each document's random place in its cell, by which one draw's counts fall to it."""
        return ranks_within(self.cells, np.random.default_rng([3, draw]).random(len(self.cells)))


def rungs(sample: Sample) -> np.ndarray:
    """Each document's rung, from 0 for the highest scores. Equal scores share one."""
    values, counts = np.unique(sample.score[~sample.known], return_counts=True)
    n_selected = np.append(np.cumsum(counts[::-1])[::-1], 0) + sample.yes[sample.known].sum() + 1
    return (np.log(n_selected) / np.log(_RUNG)).astype(int)[np.searchsorted(values, sample.score)]


def _cells(sample: Sample, keys: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each document's cell; and for the cells of unread documents, their sizes and first rows."""
    read, unread = sample.read, np.flatnonzero(~sample.read)
    codes, first = distinct([key[unread] for key in keys], len(unread))
    cells = np.cumsum(read) - 1
    cells[unread] = read.sum() + codes
    return cells, np.bincount(codes), unread[first]


def _typical(values: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Each row's mean over the draws whose total lies in the middle half.

    A mean over all would be drawn up by the few that have a large blind spot, and medians would
    not add up.
    """
    order = np.argsort(totals, kind="stable")
    return values[:, order[len(order) // 4 : len(order) - len(order) // 4]].mean(axis=1)


def _with_total(probabilities: np.ndarray, sizes: np.ndarray, total: float) -> np.ndarray:
    """Cells by draws, with all odds multiplied so that this many are relevant on average."""

    def shifted(log_factor: float) -> np.ndarray:
        return probabilities / (probabilities + (1 - probabilities) * np.exp(-log_factor))

    def excess(log_factor: float) -> float:
        return np.mean(sizes @ shifted(log_factor)) - total

    return shifted(scipy.optimize.brentq(excess, -30, 30) if excess(-30) < 0 < excess(30) else 0)
