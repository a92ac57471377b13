"""Sharing one batch of readings among several subjects' learners."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

_PRIOR_LABELS = 10
_EVEN_SHARE = 0.5  # of a batch, so that a subject which cannot be learnt starves no other


def expected_gain(probabilities: np.ndarray, labels: np.ndarray) -> float:
    """How much of its F1 one more label may win back for a learner, up to a common factor.

    The loss is that expected of the unlabelled documents' ``probabilities``. Learning curves
    flatten with the number of labels in the rarer class, so the loss is divided by that.
    """
    errors = np.minimum(probabilities, 1 - probabilities).sum()
    found = labels.sum() + probabilities[probabilities > 0.5].sum()
    loss = errors / max(errors + 2 * found, 1)
    return float(loss / (min(labels.sum(), (~labels).sum()) + _PRIOR_LABELS))


def interleave(wishes: Sequence[np.ndarray], gains: Sequence[float]) -> np.ndarray:
    """One order of all the learners' rows, in which those that gain more get more turns.

    >>> interleave([np.array([1, 2, 3]), np.array([7, 1, 8])], [0.0, 1.0])
    array([7, 1, 8, 2, 3])
    """
    by_gain = np.array(gains) / (sum(gains) or 1)
    shares = _EVEN_SHARE / len(gains) + (1 - _EVEN_SHARE) * by_gain
    # Sainte-Laguë's apportionment, so that any first part of the order keeps the shares.
    turns = [
        (np.arange(len(rows)) + 0.5) / share for rows, share in zip(wishes, shares, strict=True)
    ]
    return pd.unique(np.concatenate(wishes)[np.argsort(np.concatenate(turns), kind="stable")])
