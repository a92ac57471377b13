"""Recall and precision at each cutoff on a frozen score, and the cutoff for a chosen recall.

A selection holds the documents that score the cutoff or more; known labels overrule the score. The
cutoffs tried depend on the scores and the known labels alone, never on the audit's answers.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from docsieve.stats.audit.intervals import (
    KNOWN,
    Audit,
    Cells,
    estimate_recall,
    intervals,
    score_retrieval,
)

_CURVE_STEP, _SEARCH_STEP, _FORECAST_STEP = 1.15, 1.02, 1.6  # from one selection's size to the next
_STRIDE = 8  # steps that the search takes at once, before it goes back over the last of them
_LARGEST_SHARE = 0.5  # of the unknown documents; a larger selection would save little reading
_TAIL = 0.8  # of the error allowed, as the 95% intervals leave out 2% and not 2.5% at each end
_GROWTH = 1.25  # from one size of audit that is tried to the next
_FUTURES, _FUTURE_DRAWS = 60, 200
_LEAST_HOPE = 0.1  # the probability that any selection will do, below which readings are not urged


class Choice(NamedTuple):
    """A cutoff, and the lower confidence bound of its recall."""

    cutoff: float
    recall_bound: float


class Shortfall(NamedTuple):
    """Why no cutoff could be chosen.

    ``no_relevant``: no document is known to be relevant. ``unanswered``: settling the open
    documents may be enough. ``audit_too_small``: ``more_readings`` would give about an even chance
    of a selection, if any will do. ``out_of_reach``: the score very likely ranks too many relevant
    documents low.
    """

    reason: str
    more_readings: int | None = None


def selection(audit: Audit, score: np.ndarray, cutoff: float) -> np.ndarray:
    """Whether each document is retrieved at this cutoff."""
    return np.where(audit.seen & (audit.strata == KNOWN), audit.labels == 1, score >= cutoff)


def recall_curve(audit: Audit, score: np.ndarray) -> pd.DataFrame:
    """``cutoff``, ``n_retrieved``, ``recall`` and ``precision``, each with ``_low`` and ``_high``.

    The rows run from the smallest selection to the largest. Each interval holds for its own row:
    to choose a row by its recall, use `cutoff_for_recall`.
    """
    rows = []
    for cutoff in _cutoffs(audit, score, _CURVE_STEP, share=1):
        retrieved = selection(audit, score, cutoff)
        scores = score_retrieval(audit, retrieved)
        rows.append((cutoff, retrieved.sum(), *scores["recall"], *scores["precision"]))
    measures = [name + end for name in ("recall", "precision") for end in ("", "_low", "_high")]
    curve = pd.DataFrame(rows, columns=["cutoff", "n_retrieved", *measures])
    # A selection has the recall of any that it contains, at least.
    return curve.assign(recall_low=np.minimum(curve["recall_low"].cummax(), curve["recall"]))


def cutoff_for_recall(
    audit: Audit, score: np.ndarray, target: float, confidence: float = 0.95
) -> Choice | None:
    """The highest cutoff whose recall is ``target`` or more, with this confidence.

    True recall grows with the selection, and so does its bound. A wrong choice therefore needs a
    wrong bound at the largest selection that truly falls short, which is fixed before the audit.
    If no selection of up to half the unknown documents passes, see `why_no_cutoff`.

    Examples
    --------
    >>> score = np.linspace(1, 0, 100)
    >>> census = Audit(np.zeros(100, int), score, score >= 0, 1.0 * (np.arange(100) < 10))
    >>> int(selection(census, score, cutoff_for_recall(census, score, 0.8).cutoff).sum())
    8
    """
    cutoffs = _cutoffs(audit, score, _SEARCH_STEP, _LARGEST_SHARE)

    def passing(cutoff: float) -> Choice | None:
        retrieved = selection(audit, score, cutoff)
        if not estimate_recall(audit, retrieved) >= target:
            return None
        bound = recall_bound(audit, retrieved, confidence)
        return Choice(float(cutoff), bound) if bound >= target else None

    for start in range(0, len(cutoffs), _STRIDE):
        stride = cutoffs[start : start + _STRIDE]
        if passing(stride[-1]):
            return next(filter(None, map(passing, stride)))
    return None


def why_no_cutoff(
    audit: Audit, score: np.ndarray, target: float, confidence: float = 0.95
) -> Shortfall:
    """Why `cutoff_for_recall` gave None, and how many more readings would help."""
    if not (audit.labels[audit.seen] == 1).any():
        return Shortfall("no_relevant")
    if 2 * (audit.open & audit.drawn).sum() > audit.drawn.sum():
        return Shortfall("unanswered")
    if audit.open.any():
        as_expected = audit.settled(audit.chance > 0.5)
        if cutoff_for_recall(as_expected, score, target, confidence):
            return Shortfall("unanswered")
    cutoffs = _cutoffs(audit, score, _FORECAST_STEP, _LARGEST_SHARE)
    futures = [_Futures(audit, selection(audit, score, cutoff)) for cutoff in cutoffs]
    within_reach = [one.passing(one.cells.unseen, target, confidence) for one in futures]
    if max(within_reach, default=0) < _LEAST_HOPE:
        return Shortfall("out_of_reach")
    enough = max(within_reach) / 2
    futures = [one for one, share in zip(futures, within_reach, strict=True) if share >= enough]
    growth = _GROWTH
    while True:
        for one in futures:
            more = one.further_draws(growth)
            if (more == one.cells.unseen).all() or one.passing(more, target, confidence) >= enough:
                return Shortfall("audit_too_small", max(int(more.sum()), 1))
        growth *= _GROWTH


def _cutoffs(audit: Audit, score: np.ndarray, step: float, share: float) -> np.ndarray:
    """Falling cutoffs, whose selections grow by ``step`` up to a share of the unknown documents."""
    known = audit.strata == KNOWN
    values, counts = np.unique(score[~known], return_counts=True)
    values, n_selected = values[::-1], np.cumsum(counts[::-1])
    sizes = (audit.labels[known] == 1).sum() + n_selected[n_selected <= share * (~known).sum()]
    rungs = np.floor(np.log(sizes) / np.log(step))
    return values[np.flatnonzero(np.diff(rungs, append=np.inf))]


def recall_bound(audit: Audit, retrieved: np.ndarray, confidence: float) -> float:
    """The one-sided lower confidence bound of a selection's recall."""

    def recall(relevant: np.ndarray, _: np.ndarray) -> dict[str, np.ndarray]:
        return {"recall": relevant[1] / relevant.sum(axis=0)}

    quantiles = (_TAIL * (1 - confidence), 1.0)
    return intervals(audit, retrieved.astype(int), 2, recall, quantiles=quantiles)["recall"].low


class _Futures:
    """How a selection's audit might go on, at rates that its answers so far allow."""

    def __init__(self, audit: Audit, retrieved: np.ndarray) -> None:
        self.random = np.random.default_rng(0)
        self.cells = cells = Cells(audit, retrieved.astype(int), 2)
        self.a, self.b = cells.found + cells.a, cells.rejected + cells.b
        self.rates = self.random.beta(self.a, self.b, (_FUTURES, 1, len(self.a)))

    def further_draws(self, growth: float) -> np.ndarray:
        """Each cell's further draws if the audit grows by this factor."""
        answered = np.maximum(self.cells.found + self.cells.rejected, 1)
        return np.minimum(np.ceil((growth - 1) * answered).astype(int), self.cells.unseen)

    def passing(self, more: np.ndarray, target: float, confidence: float) -> float:
        """The share of the futures in which the selection passes after these further draws."""
        cells, random = self.cells, self.random
        found = random.binomial(more, self.rates)
        shape = (_FUTURES, _FUTURE_DRAWS, len(more))
        rates = random.beta(self.a + found, self.b + more - found, shape)
        relevant = found + random.binomial(cells.unseen - more, rates)
        totals = cells.seen_relevant + relevant @ (cells.side[:, None] == np.arange(2))
        recall = totals[..., 1] / totals.sum(axis=-1)
        return float(np.mean(np.quantile(recall, _TAIL * (1 - confidence), axis=1) >= target))
