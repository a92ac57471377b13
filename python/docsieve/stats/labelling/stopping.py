"""Signals that labelling can stop."""

import numpy as np
import scipy


def dice(first: np.ndarray, second: np.ndarray) -> float:
    """Dice's coefficient of two selections; 0 if both are empty, as nothing has been learnt."""
    return float(2 * (first & second).sum() / max(first.sum() + second.sum(), 1))


def missed_target_p(labels: np.ndarray, n_documents: int, target: float, n_ranked: int) -> float:
    """The p-value of "reading has found less than ``target`` of the relevant documents".

    This is the test of Callaghan and Müller-Hansen (2020). ``labels`` are in the order read. Each
    run of the last 1 to ``n_ranked`` is taken as a random draw from what was unread before it,
    which is cautious if they were read most likely first.
    """
    drawn = np.arange(1, n_ranked + 1)
    found = np.cumsum(labels[::-1])[:n_ranked]
    unread = n_documents - len(labels) + drawn
    fewest = np.floor(labels.sum() / target + 1) - (labels.sum() - found)
    p_values = np.where(fewest > unread, 0, scipy.stats.hypergeom.cdf(found, unread, fewest, drawn))
    return float(p_values.min(initial=1.0))
