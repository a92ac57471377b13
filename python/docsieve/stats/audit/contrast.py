"""The difference between two groups' shares of relevant documents, and audits planned for one.

``sides`` gives each document's part in a contrast: `FIRST`, `SECOND` or `NEITHER`.
"""

import numpy as np

from docsieve.stats.audit.count_bounds import Bounds, CountBounds
from docsieve.stats.audit.design import Design
from docsieve.stats.audit.intervals import KNOWN, Audit, span
from docsieve.stats.audit.prevalence import Finding, GroupDraws, Prevalence

FIRST, SECOND, NEITHER = range(3)

_TRIAL_AUDITS = 20
_LEAST_PER_STRATUM = 2
_USUAL_SHARE = 0.2  # of a planned audit, allocated as for recall, so that no stratum goes unread
# The limits allow for misses where the learner expects none, so unlikely documents need draws too.
_LEAST_VARIANCE = 0.02


def contrast(audit: Audit, retrieved: np.ndarray, sides: np.ndarray) -> Finding:
    """The share of relevant documents in the first group, less that in the second.

    Examples
    --------
    >>> truth, everyone = np.array([1.0, 1, 1, 0]), np.ones(4, bool)
    >>> census = Audit(np.zeros(4, int), np.full(4, 0.5), everyone, truth)
    >>> contrast(census, everyone, np.array([FIRST, FIRST, SECOND, SECOND]))[:3]
    (0.5, 0.5, 0.5)
    """
    prevalence = Prevalence(audit, retrieved, sides, 3)
    first, second = prevalence.draws(FIRST), prevalence.draws(SECOND)
    sizes = prevalence.sizes
    return GroupDraws(
        float(first.estimate / sizes[FIRST] - second.estimate / sizes[SECOND]),
        _difference(first.bounds, second.bounds, sizes),
        _difference(first.model, second.model, sizes),
        first.contradicted or second.contradicted,
    ).finding()


def _difference(first: Bounds, second: Bounds, sizes: np.ndarray) -> Bounds:
    return Bounds(
        first.low / sizes[FIRST] - second.high / sizes[SECOND],
        first.high / sizes[FIRST] - second.low / sizes[SECOND],
    )


def plan_contrast(
    plan: Design, drawn: np.ndarray, chance: np.ndarray, sides: np.ndarray, n: int
) -> tuple[Design, np.ndarray]:
    """Split each stratum by side, and add ``n`` documents to those ``drawn`` where they narrow the
    contrast most. Returns the new design, and who is drawn in all.

    Within a new stratum those drawn are still a simple random sample, since no answer steers the
    allocation. ``chance`` has a value for each document, or is an array of subjects by documents.
    """
    inside = plan.strata != KNOWN
    strata = _split(plan, sides)
    order = np.lexsort((plan.places[inside], ~drawn[inside], strata))
    places = np.empty(len(strata), int)
    places[order] = np.arange(len(strata)) - np.searchsorted(strata[order], strata[order])

    variance = np.atleast_2d(chance * (1 - chance)).mean(axis=0)
    spread = np.sqrt(np.maximum(variance, _LEAST_VARIANCE))
    own = np.where(sides == NEITHER, 0, spread / np.bincount(sides)[sides])[inside]
    claims = _USUAL_SHARE * plan.claims[inside] + (1 - _USUAL_SHARE) * own / max(own.sum(), 1e-12)

    # Sainte-Laguë's apportionment, as in any audit, but from the counts that are already drawn.
    priority = np.bincount(strata, claims)[strata] / (places + 0.5)
    priority = np.where(places < _LEAST_PER_STRATUM, 1e9 / (places + 1), priority)
    waiting = np.flatnonzero(~drawn[inside])
    added = waiting[np.argsort(-priority[waiting], kind="stable")[:n]]

    split, now_drawn = Design(*(column.copy() for column in plan)), drawn.copy()
    split.strata[inside], split.places[inside], split.claims[inside] = strata, places, claims
    now_drawn[np.flatnonzero(inside)[added]] = True
    return split, now_drawn


def least_for_contrast(plan: Design, drawn: np.ndarray, sides: np.ndarray) -> int:
    """The fewest documents with which `plan_contrast` samples every one of its strata."""
    strata = _split(plan, sides)
    owed = np.minimum(np.bincount(strata), _LEAST_PER_STRATUM)
    return int(np.maximum(owed - np.bincount(strata, drawn[plan.strata != KNOWN]), 0).sum())


def _split(plan: Design, sides: np.ndarray) -> np.ndarray:
    return np.unique((plan.strata * 3 + sides)[plan.strata != KNOWN], return_inverse=True)[1]


def expected_width(
    so_far: Audit, strata: np.ndarray, drawn: np.ndarray, sides: np.ndarray
) -> float:
    """The contrast's mean width if the audit had these strata and draws, with the answers that it
    lacks made up from the learner's probabilities."""
    chance, random, widths = so_far.chance, np.random.default_rng(0), []
    audit = Audit(strata, chance, drawn, so_far.labels).with_known(so_far.strata == KNOWN)
    sizes = np.bincount(sides)
    for _ in range(_TRIAL_AUDITS):
        bounds = CountBounds(audit.settled(random.random(len(sides)) < chance), sides, 3)
        low, high = _difference(bounds.draw(FIRST, random), bounds.draw(SECOND, random), sizes)
        limits = span(float(np.median([low, high])), [low, high])
        widths.append(limits.high - limits.low)
    return float(np.mean(widths))
