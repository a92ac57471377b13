"""Whether one method's lead over another is beyond the spread between folds."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit


class Lead(NamedTuple):
    """A difference in mean score, with its 95% interval."""

    estimate: float
    low: float
    high: float


def fold_lead(first: np.ndarray, second: np.ndarray, n_folds: int, *, paired: bool) -> Lead:
    """The corrected resampled t interval (Nadeau and Bengio 2003) for scores from 0 to 1, by fold.

    The k folds share most of their training documents, so the mean of n of them has the variance
    s^2 (1/n + 1/(k - 1)), not s^2 / n. A single score counts as fixed.

    >>> lead = fold_lead(np.array([0.8, 0.9, 0.7]), np.array([0.7, 0.7, 0.7]), 3, paired=True)
    >>> [round(value, 2) for value in lead]
    [0.1, -0.29, 0.49]
    """
    samples = [first - second] if paired else [s for s in (first, second) if len(s) > 1]
    variance = sum(s.var(ddof=1) * (1 / len(s) + 1 / (n_folds - 1)) for s in samples)
    half_width = float(stdtrit(min(map(len, samples)) - 1, 0.975) * np.sqrt(variance))
    estimate = float(first.mean() - second.mean())
    return Lead(estimate, max(estimate - half_width, -1.0), min(estimate + half_width, 1.0))
