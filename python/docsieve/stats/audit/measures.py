"""From draws to figures: recall, precision and F1, shares, and differences."""

from typing import NamedTuple

import numpy as np

from docsieve.stats.audit.draws import Draws

_TAIL = 0.025


class Figure(NamedTuple):
    """A point estimate, with the draws of that quantity."""

    estimate: float
    draws: np.ndarray

    def __sub__(self, other: "Figure") -> "Figure":
        return Figure(self.estimate - other.estimate, self.draws - other.draws)

    def interval(self) -> dict[str, float]:
        """The ``estimate``, and the 95% interval ``low`` to ``high``, which always holds it."""
        draws = np.sort(self.draws[~np.isnan(self.draws)])
        if np.isnan(self.estimate) or not len(draws):
            return dict.fromkeys(("estimate", "low", "high"), np.nan)
        n_beyond = max(int(_TAIL * len(draws)) - 1, 0)
        low, high = min(draws[n_beyond], self.estimate), max(draws[-1 - n_beyond], self.estimate)
        return {"estimate": float(self.estimate), "low": float(low), "high": float(high)}

    def summary(self) -> dict[str, float]:
        """The ``estimate``, its standard error ``se``, and the `interval`."""
        se = np.nan if np.isnan(self.estimate) else float(np.nanstd(self.draws))
        return {"estimate": np.nan, "se": se} | self.interval()

    def p_value(self) -> float:
        """Twice the share of the draws that do not lie on the estimate's side of zero."""
        if np.isnan(self.estimate):
            return np.nan
        draws = self.draws[~np.isnan(self.draws)]
        n_beyond = (draws * np.sign(self.estimate) <= 0).sum()
        return min(float(2 * (n_beyond + 0.5) / max(len(draws), 1)), 1.0)


UNKNOWN = Figure(np.nan, np.full(1, np.nan))


def totals(
    draws: Draws, groups: np.ndarray, n_groups: int, values: np.ndarray | None = None
) -> np.ndarray:
    """`Draws.sums`, after a first column with the point estimates, so that formulas serve both."""
    inside = groups >= 0
    expected = draws.expected if values is None else draws.expected * values
    estimates = np.bincount(groups[inside], expected[inside], n_groups)
    return np.column_stack([estimates, draws.sums(groups, n_groups, values)])


def ratio(numerator: np.ndarray, denominator: np.ndarray | float) -> Figure:
    """The figure for a row of `totals` over another, or over a number. 0 / 0 is unknown."""
    with np.errstate(invalid="ignore", divide="ignore"):
        values = numerator / denominator
    return Figure(float(values[0]), values[1:])


def number_relevant(draws: Draws) -> Figure:
    """In the whole corpus."""
    return ratio(totals(draws, np.zeros(len(draws.cells), int), 1)[0], 1)


def scores(draws: Draws, retrieved: np.ndarray) -> dict[str, Figure]:
    """A retrieval's ``recall``, ``precision`` and ``f1``.

    Recall is unknown while no document has been found relevant, and precision if none is retrieved.
    """
    missed, found = totals(draws, retrieved.astype(int), 2)
    n_retrieved, any_relevant = int(retrieved.sum()), (draws.sample.answer == 1).any()
    f1 = ratio(2 * found, found + missed + n_retrieved)
    return {
        "recall": ratio(found, found + missed) if any_relevant else UNKNOWN,
        "precision": ratio(found, n_retrieved),
        "f1": f1 if any_relevant or n_retrieved else UNKNOWN,
    }


def shares(
    draws: Draws, groups: np.ndarray, n_groups: int, weights: np.ndarray | None = None
) -> list[Figure]:
    """Each group's share of relevant documents. A group below 0 is none."""
    inside = groups >= 0
    sizes = np.bincount(groups[inside], None if weights is None else weights[inside], n_groups)
    relevant = np.clip(totals(draws, groups, n_groups, weights), 0, sizes[:, None])
    return [ratio(own, size) for own, size in zip(relevant, sizes.tolist(), strict=True)]
