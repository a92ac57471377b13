"""A second reader's answers as features, with a prior that says how far to believe them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtri

from docsieve.features.blocks import Blocks

READERS = "readers"  # the block's name

# The prior standard deviation, in log odds, of the weight of a yes, a no, and the score of each.
_SCALES = np.repeat([1.5, 0.5], 2)
_EM_STEPS = 3
# A reader and the learner read the same words, so they agree more than their accuracy explains.
_BELIEVED = 0.5  # of the log likelihood ratio that their agreement suggests


def with_readers(features: Blocks, answers: Sequence[pd.DataFrame]) -> Blocks:
    """`Hybrid`'s features with four more columns for each reader.

    Parameters
    ----------
    answers : for each reader, a row per document: ``relevant`` as 1, 0 or NaN, and ``score``.
    """
    if not answers:
        return features
    columns = np.hstack([_columns(one) * _SCALES for one in answers])
    # Readers tend to err together, so those who read the same document share one vote.
    n_readers = np.sum([one["relevant"].notna() for one in answers], axis=0)
    shared = columns / np.maximum(n_readers, 1)[:, None]
    return replace(features, matrices={**features.matrices, READERS: shared})


def without_readers(features: Blocks) -> Blocks:
    """The features that come from the texts alone."""
    own = {name: block for name, block in features.matrices.items() if name != READERS}
    return replace(features, matrices=own)


def worth_asking(margins: np.ndarray, labels: Mapping[int, bool], n: int, seed: int) -> np.ndarray:
    """Every row, in the order in which to ask a reader who will get ``n`` of them.

    Labelled rows come first, up to a quarter of ``n``: from those the learner learns when to
    believe the reader. Then come the rows nearest to the learner's cut-off, where an answer can
    change a decision; or the likeliest, while no relevant label shows where that cut-off lies.
    """
    distance = np.abs(margins) if any(labels.values()) else -margins
    shuffled = np.random.default_rng(seed).permutation(len(margins))
    rows = shuffled[np.argsort(distance[shuffled], kind="stable")]
    first = rows[np.isin(rows, list(labels))][: n // 4]
    return np.concatenate([first, rows[~np.isin(rows, first)]])


def _columns(answers: pd.DataFrame) -> np.ndarray:
    """Yes, no, and for each the normal score of the rank among such answers; else 0."""
    scores = answers["score"].groupby(answers["relevant"])
    rank = np.nan_to_num(ndtri(scores.rank() / (scores.transform("count") + 1)))
    yes, no = answers["relevant"] == 1, answers["relevant"] == 0
    return np.column_stack([yes, no, yes * rank, no * rank])


def prior_weights(block: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """The prior mean of each column's weight, given a learner's probabilities without readers.

    An answer counts by its likelihood ratio. Few documents have labels, so the ratio comes from
    all that were read: a reader whose answers have nothing to do with the texts counts for nothing.
    """
    weights = np.zeros((block.shape[1] // len(_SCALES), len(_SCALES)))
    for reader, columns in enumerate(np.hsplit(block, len(weights))):
        yes, no = columns[:, 0] > 0, columns[:, 1] > 0
        weights[reader, :2] = _log_likelihood_ratios(yes[yes | no], probability[yes | no])
    return (_BELIEVED * weights / _SCALES).ravel()


def _log_likelihood_ratios(yes: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """Those of a yes and a no, by a few steps of EM over whether each document is relevant."""
    share = (yes.sum() + 1) / (len(yes) + 2)
    posterior = probability
    for _ in range(_EM_STEPS):
        # Two imagined documents draw both rates to the overall share, and so the ratios to 1.
        hits = (posterior @ yes + 2 * share) / (posterior.sum() + 2)
        false_alarms = ((1 - posterior) @ yes + 2 * share) / ((1 - posterior).sum() + 2)
        ratios = np.log([hits / false_alarms, (1 - hits) / (1 - false_alarms)])
        posterior = expit(logit(probability) + np.where(yes, *ratios))
    return ratios
