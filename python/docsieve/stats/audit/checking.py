"""The check: a second random sample, of the first readings, which get the standard's answer.

This is double sampling (Tenenbein 1970). ``panel`` is the number of coders whose majority is the
standard. Fewer than three have no majority to speak of, so their documents are simply read again,
and the model weighs the readings.
"""

from collections.abc import Sequence

import numpy as np

from docsieve.stats.audit.sample import Sample, inclusion_probabilities

LARGEST_PANEL, SMALLEST_MAJORITY = 5, 3

# Checks for each document drawn. A coder alone repeats their own errors, so more would add little.
_SHARE, _SHARE_ALONE = 0.48, 0.225
_LEAST_SIZE = 10
_MISS = 0.15  # the share of relevant documents that the check is designed for a coder to miss
_LEAST_PROBABILITY = 0.001  # so that any answer may be checked, however sure the learner is
_SURPRISING = 0.05  # below this probability, even two answers of "relevant" may be slips
_DECOYS, _LEAST_DECOYS = 0.04, 3  # so that the last round does not hold only surprises


def importance(samples: Sequence[Sample], rows: Sequence[np.ndarray]) -> np.ndarray:
    """What a check of each document is worth, over the subjects whose ``rows`` may be checked.

    For one subject, it is the standard deviation of the true answer given the first reading, times
    the root of the number of documents that the reading stands for. Neyman's rule has no root,
    and would spend the check on the many sure answers whose errors the model pools. Any answer but
    "irrelevant" is taken as an even bet, since coders differ most on the documents that they flag.
    """
    squares = np.zeros(len(samples[0]))
    for sample, own in zip(samples, rows, strict=True):
        probability = np.maximum(sample.probability[own], _LEAST_PROBABILITY)
        overlooked = _MISS * probability / (1 - probability + _MISS * probability)
        is_rejected = (sample.no[own] > 0) & (sample.yes[own] == 0)
        doubt = np.where(is_rejected, np.minimum(overlooked, 0.5), 0.5)
        inclusion = inclusion_probabilities(sample.strata, sample.drawn)[own]
        squares[own] += doubt * (1 - doubt) / inclusion
    return np.sqrt(squares)


def check_size(n_drawn: int, n_subjects: int, *, alone: bool) -> int:
    """How many first readings are checked. One reading answers for every subject."""
    share = _SHARE_ALONE if alone else _SHARE
    return max(round(share * n_drawn * np.sqrt(n_subjects)), _LEAST_SIZE)


def draw_check(importance: np.ndarray, n: int, lottery: np.ndarray) -> np.ndarray:
    """For ``n`` documents, their probabilities of being drawn; NaN for the others.

    This is Pareto sampling (Rosén 1997), with each document's own uniform number in ``lottery``.

    Examples
    --------
    >>> draw_check(np.array([9.0, 1, 1, 0]), 2, np.array([0.9, 0.8, 0.3, 0.1]))
    array([1. , nan, 0.5, nan])
    """
    rows = np.flatnonzero(importance > 0)
    probability = _in_proportion(importance[rows], n)
    keys = lottery[rows] / (1 - lottery[rows]) * (1 - probability) / probability
    chosen = np.argsort(keys, kind="stable")[:n]
    found = np.full(len(importance), np.nan)
    found[rows[chosen]] = probability[chosen]
    return found


def _in_proportion(sizes: np.ndarray, total: int) -> np.ndarray:
    """Probabilities with this total, in proportion to the sizes as far as 1 allows."""
    if total >= len(sizes):
        return np.ones(len(sizes))
    descending = np.sort(sizes)[::-1]
    factors = (total - np.arange(total)) / np.cumsum(descending[::-1])[::-1][:total]
    return np.minimum(sizes * factors[np.argmax(factors * descending[:total] <= 1)], 1)


def majority(yes: np.ndarray, no: np.ndarray, unsure: np.ndarray, panel: int) -> np.ndarray:
    """The panel's answer as 1 or 0, once no further vote could change it; else NaN.

    >>> majority(np.array([3, 2, 2]), np.array([0, 1, 1]), np.array([0, 0, 2]), 5)
    array([ 1., nan,  1.])
    """
    n_left = np.maximum(panel - (yes + no + unsure), 0)
    decided = (np.abs(yes - no) > n_left) & (panel >= SMALLEST_MAJORITY)
    return np.where(decided, yes > no, np.nan)


def readings_due(
    yes: np.ndarray,
    no: np.ndarray,
    unsure: np.ndarray,
    probability: np.ndarray,
    panel: int,
) -> np.ndarray:
    """For the documents of a check, in random order, the further readings to ask for now.

    That takes two rounds. A panel first gives the fewest votes that could decide, and then all the
    others. A smaller team gives a second reading, and a third to ties, surprises and a few decoys.
    """
    n_read = yes + no + unsure
    if panel >= SMALLEST_MAJORITY:
        quorum = panel // 2 + 1
        wanted = np.where(n_read < quorum, quorum, panel)
        return np.where(
            np.isnan(majority(yes, no, unsure, panel)), np.maximum(wanted - n_read, 0), 0
        )
    is_decoy = np.arange(len(yes)) < max(_DECOYS * len(yes), _LEAST_DECOYS)
    in_doubt = (yes == no) | ((yes > no) & (probability < _SURPRISING))
    return 1 * ((n_read < 2) | ((n_read == 2) & (in_doubt | is_decoy)))
