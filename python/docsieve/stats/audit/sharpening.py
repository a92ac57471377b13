"""A learner's chances, updated by other predictions, for an audit's design and its priors."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike
from scipy.special import expit, logit

_KEPT = 0.3  # of the learner's chance at least, in case the others share a blind spot
_BANDS = 3


def sharpened(
    chance: np.ndarray, groups: np.ndarray, predictions: Sequence[ArrayLike]
) -> np.ndarray:
    """Move chance to the documents that other predictions flag, from those that they do not.

    A prediction counts by how well it tells the learner's finds (the highest group) from the other
    documents, so one that is mere noise changes little. It moves chance only among the documents
    that it covers, and within bands of chance: otherwise one that echoes the learner would count
    the learner's opinion twice, and take the sample away from the unlikely documents.

    Use the result in place of ``chance`` both in `design` and in the `Audit`.

    Parameters
    ----------
    chance, groups : one subject's, as in `design`.
    predictions : arrays with True, False or a missing value for each document.

    Examples
    --------
    >>> chance, groups = np.repeat([0.9, 0.01], [20, 80]), np.repeat([2, 0], [20, 80])
    >>> sharpened(chance, groups, [np.arange(100) < 24])[[23, 24]].round(3)
    array([0.064, 0.003])
    """
    if not len(predictions):
        return chance
    found = groups == max(groups.max(), 1)
    bands = _bands(chance, found)
    log_odds = logit(np.clip(chance, 1e-9, 1 - 1e-9))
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
    return np.maximum(expit(log_odds), _KEPT * chance)


def _bands(chance: np.ndarray, found: np.ndarray) -> np.ndarray:
    """0 for the learner's finds; the others in bands of chance that expect as many misses each."""
    rows = np.flatnonzero(~found)
    rows = rows[np.argsort(chance[rows], kind="stable")]
    expected = np.cumsum(np.maximum(chance[rows], 1e-9))
    bands = np.zeros(len(chance), int)
    bands[rows] = np.ceil(_BANDS * expected / expected.max(initial=0))
    return bands


def _log_odds(flags: np.ndarray) -> float:
    return float(logit((flags.sum() + 1) / (len(flags) + 2)))


def _tilted(log_odds: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """The log odds with the evidence added, and shifted so that their chances keep their sum."""
    total, reach = expit(log_odds).sum(), np.abs(evidence).max() + 1
    shift = scipy.optimize.brentq(
        lambda x: expit(log_odds + evidence + x).sum() - total, -reach, reach
    )
    return log_odds + evidence + shift
