"""Intervals from an audit, by drawing the unaudited documents' labels (after Webber 2013).

A question splits the documents into sides, such as retrieved and not. A cell is one side of one
stratum. If r of a cell's n answers are relevant, its rate is drawn from Beta(r + a, n - r + b), and
the number relevant among its other documents from the binomial at that rate.

Jeffreys' a = b = 1/2 in every cell would add phantom misses for each sparse one. So each side has
one such half of either kind, shared among its cells by where the learner expects that kind.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

KNOWN = -1

DRAWS = 4000
# With so few relevant answers, the 2.5% tails cover as little as 92% of the time.
_QUANTILES = (0.02, 0.98)
_SHARED_PRIOR = 0.5
# The learner's chances share the prior by these powers of them. It is surer than it should be that
# its likeliest documents are relevant, so its chances of the opposite are flattened.
_POWER_RELEVANT = 1.0
_POWER_IRRELEVANT = 0.3
_CELL_PRIOR = 0.5  # answers' worth of the learner's own rate, for cells that the sample missed


class Interval(NamedTuple):
    """A point estimate and its 95% interval."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Audit:
    """For each document: its stratum, or `KNOWN`; the learner's chance; whether it was drawn; and
    its label as 1, 0 or NaN, which is read only where it is known or drawn."""

    strata: np.ndarray
    chance: np.ndarray
    drawn: np.ndarray
    labels: np.ndarray

    @property
    def seen(self) -> np.ndarray:
        """Whether a document is known, or drawn and answered."""
        return (self.drawn | (self.strata == KNOWN)) & ~np.isnan(self.labels)

    @property
    def open(self) -> np.ndarray:
        """Whether a document is known or drawn, and yet has no firm label."""
        return (self.drawn | (self.strata == KNOWN)) & np.isnan(self.labels)

    def subset(self, rows: np.ndarray) -> "Audit":
        """The audit of some of the documents."""
        return Audit(self.strata[rows], self.chance[rows], self.drawn[rows], self.labels[rows])

    def with_known(self, known: np.ndarray) -> "Audit":
        """The audit in which these documents count as themselves, and as no evidence of others."""
        strata = np.where(known, KNOWN, self.strata)
        return Audit(strata, self.chance, self.drawn & ~known, self.labels)

    def settled(self, guesses: np.ndarray) -> "Audit":
        """The audit with these labels for its open documents."""
        return Audit(
            self.strata, self.chance, self.drawn, np.where(self.open, guesses, self.labels)
        )


Measures = Callable[[np.ndarray, np.ndarray], Mapping[str, np.ndarray]]


def intervals(
    audit: Audit,
    sides: np.ndarray,
    n_sides: int,
    measures: Measures,
    draws: int = DRAWS,
    quantiles: tuple[float, float] = _QUANTILES,
) -> dict[str, Interval]:
    """Intervals for functions of each side's number relevant (sides by draws) and its size.

    The estimate gives each cell its answers' rate, with no prior. The interval spans those for
    every way of counting each side's open documents as all relevant or all not, so an unsure answer
    can only widen it.
    """
    sizes = np.bincount(sides, minlength=n_sides)

    def measured(audit: Audit, fill: Callable[[Cells], np.ndarray]) -> Mapping[str, np.ndarray]:
        cells = Cells(audit, sides, n_sides)
        unseen = (np.arange(n_sides)[:, None] == cells.side) @ fill(cells)
        with np.errstate(invalid="ignore", divide="ignore"):
            return measures(cells.seen_relevant[:, None] + unseen, sizes)

    drawn = [
        measured(one, lambda cells: cells.draw(draws, np.random.default_rng(0)))
        for one in (audit, *_extremes(audit, sides, n_sides))
    ]
    estimates = measured(audit, lambda cells: cells.expected[:, None])
    return {
        name: span(value[0], [one[name] for one in drawn], quantiles)
        for name, value in estimates.items()
    }


def span(
    estimate: float, sets_of_draws: list[np.ndarray], quantiles: tuple[float, float] = _QUANTILES
) -> Interval:
    """The widest of the draws' intervals, stretched if need be to hold the estimate."""
    defined = [draws[~np.isnan(draws)] for draws in sets_of_draws]
    ends = [end for draws in defined if len(draws) for end in np.quantile(draws, quantiles)]
    if np.isnan(estimate) or not ends:
        return Interval(np.nan, np.nan, np.nan)
    return Interval(float(estimate), float(min(*ends, estimate)), float(max(*ends, estimate)))


def _extremes(audit: Audit, sides: np.ndarray, n_sides: int) -> Iterator[Audit]:
    doubtful = np.unique(sides[audit.open])
    for guess in product((0.0, 1.0), repeat=len(doubtful)) if len(doubtful) else ():
        by_side = np.zeros(n_sides)
        by_side[doubtful] = guess
        yield audit.settled(by_side[sides])


class Cells:
    """The cells' counts and priors. ``of`` gives each document's cell, or -1 if it is known."""

    def __init__(self, audit: Audit, sides: np.ndarray, n_sides: int) -> None:
        inside = audit.strata != KNOWN
        keys, cell = np.unique((audit.strata * n_sides + sides)[inside], return_inverse=True)
        self.of = np.full(len(sides), -1)
        self.of[inside] = cell
        self.side = keys % n_sides
        seen, chance = audit.seen[inside], np.clip(audit.chance[inside], 1e-6, 1 - 1e-6)

        def total(values: np.ndarray) -> np.ndarray:
            return np.bincount(cell, values, len(keys))

        learner_rate = total(chance) / total(np.ones(len(cell)))

        def prior(chance: np.ndarray, rate: np.ndarray, power: float) -> np.ndarray:
            weight = total(~seen * chance**power)
            of_side = np.bincount(self.side, weight, n_sides)[self.side]
            return _SHARED_PRIOR * weight / np.maximum(of_side, 1e-12) + _CELL_PRIOR * rate

        self.unseen = total(~seen).astype(int)
        self.found, answered = total(seen & (audit.labels[inside] == 1)), total(seen)
        self.rejected = answered - self.found
        self.a = prior(chance, learner_rate, _POWER_RELEVANT)
        self.b = prior(1 - chance, 1 - learner_rate, _POWER_IRRELEVANT)

        # A cell without answers takes its stratum's rate, and a stratum without any the learner's.
        stratum, rate = keys // n_sides, learner_rate.copy()
        pooled = [np.bincount(stratum, count)[stratum] for count in (self.found, answered)]
        for found, asked in (pooled, (self.found, answered)):
            np.divide(found, asked, out=rate, where=asked > 0)
        self.expected = self.unseen * rate
        self.seen_relevant = np.bincount(sides[audit.seen], audit.labels[audit.seen], n_sides)

    @property
    def estimated_relevant(self) -> np.ndarray:
        """Each side's number relevant."""
        unseen = np.bincount(self.side, self.expected, len(self.seen_relevant))
        return self.seen_relevant + unseen

    def draw(self, draws: int, random: np.random.Generator) -> np.ndarray:
        """Cells by draws: the number relevant among the unseen documents."""
        shape = (draws, len(self.side))
        rates = random.beta(self.found + self.a, self.rejected + self.b, shape)
        return random.binomial(self.unseen, rates).T


def _scores(tp: np.ndarray, relevant: np.ndarray, retrieved: float) -> dict[str, np.ndarray]:
    return {
        "recall": tp / relevant,
        "precision": tp / retrieved,
        "f1": 2 * tp / (relevant + retrieved),
    }


def score_retrieval(audit: Audit, retrieved: np.ndarray, draws: int = DRAWS) -> dict[str, Interval]:
    """Recall, precision and F1."""
    return intervals(
        audit, retrieved.astype(int), 2, lambda r, n: _scores(r[1], r.sum(axis=0), n[1]), draws
    )


def why_undefined(audit: Audit, retrieved: np.ndarray) -> dict[str, str]:
    """For each measure that `score_retrieval` leaves NaN, the reason: ``no_relevant`` if no
    relevant document has been seen, or ``nothing_retrieved``."""
    reasons = {}
    if np.isnan(estimate_recall(audit, retrieved)):
        reasons["recall"] = "no_relevant"
    if not retrieved.any():
        reasons["precision"] = "nothing_retrieved"
    if len(reasons) == 2:
        reasons["f1"] = "no_relevant"
    return reasons


def estimate_recall(audit: Audit, retrieved: np.ndarray) -> float:
    """Recall's point estimate alone, which needs no draws."""
    missed, found = Cells(audit, retrieved.astype(int), 2).estimated_relevant
    return float(found / (found + missed)) if found + missed else np.nan


def count_relevant(audit: Audit) -> Interval:
    """The number of relevant documents."""
    likely = (audit.chance > 0.5).astype(int)  # the unlikely documents need a prior of their own
    return intervals(audit, likely, 2, lambda relevant, _: {"count": relevant.sum(axis=0)})["count"]


def score_difference(audit: Audit, first: np.ndarray, second: np.ndarray) -> dict[str, Interval]:
    """The first retrieval's recall, precision and F1 less the second's, on the same draws."""

    def differences(relevant: np.ndarray, sizes: np.ndarray) -> dict[str, np.ndarray]:
        a, b = (
            _scores(relevant[[only, 3]].sum(axis=0), relevant.sum(axis=0), sizes[[only, 3]].sum())
            for only in (1, 2)
        )
        return {name: a[name] - b[name] for name in a}

    return intervals(audit, first + 2 * second.astype(int), 4, differences)
