"""Extending an audit where the answers so far say that it gains most."""

from collections.abc import Sequence

import numpy as np

from docsieve.stats.audit.design import Design
from docsieve.stats.audit.intervals import KNOWN, Audit, Cells


def extend(
    design: Design,
    drawn: np.ndarray,
    n: int,
    audits: Sequence[Audit],
    retrieved: Sequence[np.ndarray],
) -> np.ndarray:
    """Who is drawn once ``n`` more are, by Neyman's allocation for recall and precision.

    Each stratum gives its next documents in the design's random order. From then on the sample is
    not that of `Design.sample`: keep ``drawn``, and ask `inclusion_probabilities`.

    Parameters
    ----------
    audits, retrieved : for each subject, its audit so far and the retrieval to measure best.

    Examples
    --------
    >>> from docsieve.stats.audit.design import design
    >>> random = np.random.default_rng(0)
    >>> chance = random.beta(0.2, 4, 1000)
    >>> plan = design(chance >= 0, chance, chance > 0.5, 100, random)
    >>> audit = Audit(plan.strata, chance, plan.sample(100)[0], 1.0 * (chance > 0.4))
    >>> int(extend(plan, audit.drawn, 50, [audit], [chance > 0.5]).sum())
    150
    """
    inside = design.strata != KNOWN
    sizes = np.bincount(design.strata[inside])
    counts = np.bincount(design.strata[drawn], minlength=len(sizes))
    relative = np.zeros(len(sizes))
    for audit, found in zip(audits, retrieved, strict=True):
        variances = sizes * np.bincount(design.strata[inside], _variances(audit, found)[inside])
        if variances.any():
            relative += variances / np.sqrt(variances).sum() ** 2
    for _ in range(min(n, (sizes - counts).sum())):
        priority = np.sqrt(relative) / (counts + 0.5)
        counts[np.where(counts < sizes, priority, -1).argmax()] += 1
    return inside & (design.places < counts[design.strata])


def _variances(audit: Audit, retrieved: np.ndarray) -> np.ndarray:
    """What each document's label adds to the variance of recall plus that of precision."""
    cells = Cells(audit, retrieved.astype(int), 2)
    inside = audit.strata != KNOWN
    cell, answered = cells.of[inside], cells.found + cells.rejected
    errors = np.where(cells.side == 1, cells.rejected, cells.found)

    # The learner's rates of error, rescaled to each side's answers, count as one error in a cell.
    chance = np.clip(audit.chance[inside], 1e-6, 1 - 1e-6)
    expected = np.bincount(cell, np.where(retrieved[inside], 1 - chance, chance)) / np.bincount(
        cell
    )
    on_side = [
        np.bincount(cells.side, count)[cells.side] for count in (errors, answered * expected)
    ]
    expected = np.minimum(expected * (on_side[0] + 1) / (on_side[1] + 1), 0.5)
    rate = np.minimum((errors + 1) / (answered + 1 / expected), 0.5)

    missed, found = cells.estimated_relevant
    relevant = missed + found + 1
    recall = (found + 0.5) / relevant
    of_retrieved = ((1 - recall) / relevant) ** 2 + 1 / max(retrieved.sum(), 1) ** 2
    squared_slope = np.where(cells.side == 1, of_retrieved, (recall / relevant) ** 2)
    variances = np.zeros(len(inside))
    variances[inside] = (rate * (1 - rate) * squared_slope)[cell]
    return variances
