"""What the relevant documents are like, corrected for those that a retrieval got wrong.

Estimates are design-based (Egami et al. 2023): each document counts as its prediction, and each
audited one adds its error, weighted by the inverse of its inclusion probability. Intervals come
from draws of the unaudited labels, which hold up better than normal theory when errors are few.
"""

import numpy as np

from docsieve.stats.audit.intervals import DRAWS, KNOWN, Audit, Cells, Interval, intervals, span


def corrected_labels(audit: Audit, retrieved: np.ndarray) -> np.ndarray:
    """Values whose sum over any set of documents estimates the number relevant in it."""
    strata = audit.strata - KNOWN  # the known documents become a stratum that is audited whole
    weights = np.bincount(strata) / np.maximum(np.bincount(strata, audit.seen), 1)
    return retrieved + np.where(audit.seen, (audit.labels - retrieved) * weights[strata], 0)


def group_measures(audit: Audit, retrieved: np.ndarray, member: np.ndarray) -> dict[str, Interval]:
    """The ``recall`` within a group, and the group's ``share`` of the relevant documents."""

    def measures(relevant: np.ndarray, _: np.ndarray) -> dict[str, np.ndarray]:
        own = relevant[2] + relevant[3]
        return {"recall": relevant[3] / own, "share": own / relevant.sum(axis=0)}

    found = intervals(audit, retrieved + 2 * member.astype(int), 4, measures)
    share = found["share"]
    estimate = _design_based(audit, retrieved, member)
    return found | {
        "share": share._replace(estimate=float(np.clip(estimate, share.low, share.high)))
    }


def mean_among_relevant(audit: Audit, retrieved: np.ndarray, values: np.ndarray) -> Interval:
    """The mean of ``values`` over the relevant documents that have one."""
    present = ~np.isnan(values)
    audit, retrieved, values = audit.subset(present), retrieved[present], values[present]
    usual = _draw_means(audit, retrieved, values)
    above = values > np.nanmedian(usual)
    extremes = [audit.settled(guess) for guess in (above, ~above)] if audit.open.any() else []
    draws = [usual, *(_draw_means(one, retrieved, values) for one in extremes)]
    return span(_design_based(audit, retrieved, values), draws)


def _draw_means(audit: Audit, retrieved: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A cell's unseen relevant documents are like those found in it (a Bayesian bootstrap), or,
    with the weight of the prior, like its unseen documents."""
    random = np.random.default_rng(0)
    cells = Cells(audit, retrieved.astype(int), 2)
    counts = cells.draw(DRAWS, random)
    found = audit.seen & (audit.labels == 1)
    total = np.full(DRAWS, values[found].sum())
    for cell in np.flatnonzero(cells.unseen):
        like, unseen = values[found & (cells.of == cell)], values[~audit.seen & (cells.of == cell)]
        weights = random.dirichlet([*np.ones(len(like)), cells.a[cell]], DRAWS)
        means = weights[:, :-1] @ like + weights[:, -1] * random.choice(unseen, DRAWS)
        scatter = unseen.std() * np.sqrt(counts[cell]) * random.standard_normal(DRAWS)
        total += counts[cell] * means + scatter
    with np.errstate(invalid="ignore"):
        return total / (found.sum() + counts.sum(axis=0))


def _design_based(audit: Audit, retrieved: np.ndarray, values: np.ndarray) -> float:
    weights = corrected_labels(audit, retrieved)
    return float(weights @ values / weights.sum()) if weights.sum() > 0 else np.nan
