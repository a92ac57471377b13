"""Recall and precision at each cutoff on a frozen score, and the cutoff for a chosen recall.

A selection holds the documents that score the cutoff or more; ``labels`` that were known at the
draw overrule the score. The cutoffs tried depend on those alone, never on the audit's answers.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from docsieve.stats.audit.draws import Draws, rungs
from docsieve.stats.audit.measures import Figure, ratio, totals

_CURVE_STEP = 4  # rungs from one row of the curve to the next
_LARGEST_SHARE = 0.5  # of the unknown documents; a larger selection would save little reading
_LEAST_HOPE = 0.1  # the probability that any selection will do, below which readings are not urged
_MARGIN = 1.5  # on the size that would do only if the further answers fell as the first did
_MOST_GROWTH = 4  # of an audit, that is asked for at once


class Selection(NamedTuple):
    """What a cutoff retrieves."""

    cutoff: float
    n_retrieved: int
    recall: Figure
    precision: Figure


class Shortfall(NamedTuple):
    """Why no cutoff could be chosen.

    ``no_relevant``: no document is known to be relevant. ``audit_too_small``: about
    ``more_readings`` would give a selection, if any will do. ``out_of_reach``: the score very
    likely ranks too many relevant documents low.
    """

    reason: str
    more_readings: int | None = None


def selected(score: np.ndarray, labels: np.ndarray, cutoff: float) -> np.ndarray:
    """Whether each document is retrieved at this cutoff."""
    return np.where(np.isnan(labels), score >= cutoff, labels == 1)


def selections(draws: Draws, labels: np.ndarray) -> list[Selection]:
    """One for each rung of the score, from the smallest to the largest."""
    unlabelled = np.isnan(labels)
    heights, steps = np.unique(rungs(draws.sample)[unlabelled], return_inverse=True)
    entry = np.where(labels == 1, 0, len(heights))  # the first selection that has the document
    entry[unlabelled] = steps
    found = np.cumsum(totals(draws, entry, len(heights) + 1), axis=0)
    sizes = np.cumsum(np.bincount(entry, minlength=len(heights))).tolist()
    cutoffs = pd.Series(draws.sample.score[unlabelled]).groupby(steps).min()
    return [
        Selection(cutoff, size, ratio(own, found[-1]), ratio(own, size))
        for cutoff, size, own in zip(cutoffs, sizes, found, strict=False)
    ]


def recall_curve(draws: Draws, labels: np.ndarray) -> pd.DataFrame:
    """``cutoff``, ``n_retrieved``, ``recall`` and ``precision``, each with ``_low`` and ``_high``.

    Each interval holds for its own row: to choose a row by its recall, use `cutoff_for_recall`.
    """
    rows = [
        (
            one.cutoff,
            one.n_retrieved,
            *one.recall.interval().values(),
            *one.precision.interval().values(),
        )
        for one in selections(draws, labels)[::-_CURVE_STEP][::-1]
    ]
    measures = [name + end for name in ("recall", "precision") for end in ("", "_low", "_high")]
    return pd.DataFrame(rows, columns=["cutoff", "n_retrieved", *measures])


def lower_bound(recall: Figure, confidence: float) -> float:
    """The one-sided lower bound."""
    return float(np.quantile(np.nan_to_num(recall.draws), 1 - confidence, method="lower"))


def cutoff_for_recall(
    draws: Draws, labels: np.ndarray, target: float, confidence: float = 0.95
) -> float | Shortfall:
    """The highest cutoff whose recall is ``target`` or more, with this confidence.

    In every draw recall grows with the selection, and so does its bound. A wrong choice therefore
    needs a wrong bound at the largest selection that truly falls short, which no answer moves.
    """
    if not (draws.sample.answer == 1).any():
        return Shortfall("no_relevant")
    most = (labels == 1).sum() + _LARGEST_SHARE * np.isnan(labels).sum()
    allowed = [one for one in selections(draws, labels) if one.n_retrieved <= most]
    for one in allowed:
        if lower_bound(one.recall, confidence) >= target:
            return one.cutoff
    if not allowed or np.mean(allowed[-1].recall.draws >= target) < _LEAST_HOPE:
        return Shortfall("out_of_reach")
    # The distance from the median to the bound shrinks with the root of the readings.
    median, bound = (lower_bound(allowed[-1].recall, level) for level in (0.5, confidence))
    needed = ((median - bound) / max(median - target, 1e-3)) ** 2
    growth = min(_MARGIN * needed, _MOST_GROWTH)
    sample = draws.sample
    more = np.clip(
        (growth - 1) * sample.drawn.sum(), 1, max((~sample.known & ~sample.drawn).sum(), 1)
    )
    return Shortfall("audit_too_small", int(np.ceil(more)))
