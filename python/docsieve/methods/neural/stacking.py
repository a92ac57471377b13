"""Whether a second scorer improves on a first, and how to blend the two."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

_Z_NEEDED = 1.28  # a one-sided test at the 10% level


@dataclass(frozen=True)
class Evidence:
    """The area under the ROC curve of two scores, and the standard error of the difference."""

    first: float
    second: float
    standard_error: float

    @property
    def helps(self) -> bool:
        """Whether the second ranks better, by more than chance is likely to give."""
        return self.second - self.first > _Z_NEEDED * self.standard_error


def weigh_evidence(first: np.ndarray, second: np.ndarray, relevant: np.ndarray) -> Evidence:
    """DeLong's paired comparison of two scores of the same documents.

    >>> weigh_evidence(np.array([1, 3, 2, 4]), np.array([1, 2, 3, 4]), np.arange(4) > 1).first
    0.75
    """
    ours, theirs = _placements(first, relevant), _placements(second, relevant)
    gaps = theirs - ours
    variance = sum(gaps[rows].var(ddof=1) / rows.sum() for rows in (relevant, ~relevant))
    areas = float(ours[relevant].mean()), float(theirs[relevant].mean())
    return Evidence(*areas, float(np.sqrt(variance)))


def _placements(scores: np.ndarray, relevant: np.ndarray) -> np.ndarray:
    """For each document, the share of the other class that it is rightly ordered against."""
    below = rankdata(scores)
    for rows in (relevant, ~relevant):
        below[rows] = (below[rows] - rankdata(scores[rows])) / (~rows).sum()
    return np.where(relevant, below, 1 - below)


def cutoff_for(scores: np.ndarray, n: int) -> float:
    """A score that the highest ``n`` of these are above.

    >>> cutoff_for(np.array([1.0, 5.0, 2.0]), 1)
    3.5
    """
    ordered = np.sort(scores)[::-1]
    padded = np.r_[ordered[0] + 1, ordered, ordered[-1] - 1]
    return float(padded[n : n + 2].mean())
