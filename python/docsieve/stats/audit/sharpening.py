"""A learner's probabilities, updated by other predictions, for an audit's design and its priors."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike
from scipy.special import expit, logit

_KEPT = 0.3  # of the learner's probability at least, in case the others share a blind spot
_BANDS = 3


def sharpened(
    probability: np.ndarray, tiers: np.ndarray, predictions: Sequence[ArrayLike]
) -> np.ndarray:
    """Move probability to the documents that other predictions flag, from those that they do not.

    A prediction counts by how well it tells the learner's finds (the highest tier) from the other
    documents, so one that is mere noise changes little. It moves probability only among the
    documents that it covers, and within bands: otherwise one that echoes the learner would count
    the learner's opinion twice, and take the sample away from the unlikely documents.

    Use the result in place of ``probability`` both in `design` and in the `Sample`.

    Parameters
    ----------
    probability, tiers : one subject's, as in `design`.
    predictions : arrays with True, False or a missing value for each document.

    Examples
    --------
    >>> probability, tiers = np.repeat([0.9, 0.01], [20, 80]), np.repeat([2, 0], [20, 80])
    >>> sharpened(probability, tiers, [np.arange(100) < 24])[[23, 24]].round(3)
    array([0.064, 0.003])
    """
    if not len(predictions):
        return probability
    found = tiers == max(tiers.max(), 1)
    bands = _bands(probability, found)
    log_odds = logit(np.clip(probability, 1e-9, 1 - 1e-9))
    for prediction in predictions:
        flags = pd.array(prediction, "boolean").to_numpy(float, na_value=np.nan)
        covered = ~np.isnan(flags)
        among_found, among_rest = flags[covered & found], flags[covered & ~found]
        if not len(among_found) or not len(among_rest):
            continue
        log_odds_ratio = _log_odds(among_found) - _log_odds(among_rest)
        for band in np.unique(bands[covered]):
            rows = covered & (bands == band)
            log_odds[rows] = _tilted(log_odds[rows], log_odds_ratio * flags[rows])
    return np.maximum(expit(log_odds), _KEPT * probability)


def _bands(probability: np.ndarray, found: np.ndarray) -> np.ndarray:
    """0 for the learner's finds; the others in bands that expect as many misses each."""
    rows = np.flatnonzero(~found)
    rows = rows[np.argsort(probability[rows], kind="stable")]
    expected = np.cumsum(np.maximum(probability[rows], 1e-9))
    bands = np.zeros(len(probability), int)
    bands[rows] = np.ceil(_BANDS * expected / expected.max(initial=0))
    return bands


def _log_odds(flags: np.ndarray) -> float:
    return float(logit((flags.sum() + 1) / (len(flags) + 2)))


def _tilted(log_odds: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """The log odds with the evidence added, and shifted so that probabilities keep their sum."""
    total, reach = expit(log_odds).sum(), np.abs(evidence).max() + 1
    shift = scipy.optimize.brentq(
        lambda x: expit(log_odds + evidence + x).sum() - total, -reach, reach
    )
    return log_odds + evidence + shift
