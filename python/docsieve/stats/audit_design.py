"""Strata for an audit, and how many documents to draw from each.

``chance`` is a learner's probability that a document is relevant. It steers the sample towards
where misses are likely. Every stratum is sampled, however wrong the learner may be.
"""

from typing import NamedTuple

import numpy as np

from docsieve.stats.audit_intervals import KNOWN, Audit, score_retrieval

_TRIAL_AUDITS = 40
_PER_STRATUM = 50
_LEAST_PER_STRATUM = 2
_EVEN_SHARE = 0.05  # of the sample, spread without regard to the learner
_RETRIEVED_FLOOR = 0.05  # precision needs some of the documents that look certain, too


class Design(NamedTuple):
    """Each document's stratum (or `KNOWN`), its random place in it, and its claim on the sample."""

    strata: np.ndarray
    places: np.ndarray
    claims: np.ndarray

    def sample(self, n: int) -> tuple[np.ndarray, np.ndarray]:
        """Who is drawn in a sample of ``n``, and each document's inclusion probability.

        A larger sample holds a smaller one, and is the same as if it had been drawn at once.
        """
        inside = self.strata != KNOWN
        strata = self.strata[inside]
        parts = _allocate(strata, self.claims[inside], n)
        drawn, probability = np.zeros(len(inside), bool), np.ones(len(inside))
        drawn[inside] = self.places[inside] < parts[strata]
        probability[inside] = (parts / np.bincount(strata))[strata]
        return drawn, probability


def design(
    unknown: np.ndarray, chance: np.ndarray, groups: np.ndarray, n: int, random: np.random.Generator
) -> Design:
    """Stratify the ``unknown`` documents. ``groups`` are kept apart; 0 means not retrieved."""
    plan = Design(np.full(len(unknown), KNOWN), np.zeros(len(unknown), int), np.zeros(len(unknown)))
    plan.claims[unknown] = _claims(chance[unknown], groups[unknown] > 0)
    plan.strata[unknown] = _stratify(chance[unknown], groups[unknown], plan.claims[unknown], n)
    plan.places[unknown] = _shuffle_within(plan.strata[unknown], random)
    return plan


def expected_widths(
    known: np.ndarray, chance: np.ndarray, groups: np.ndarray, n: int
) -> dict[str, float]:
    """Mean widths for the highest group, over audits of labels made up from the chances.

    ``known`` is 1, 0, or NaN for a document that could be audited.
    """
    random, unknown, widths = np.random.default_rng(0), np.isnan(known), []
    plan = design(unknown, chance, groups, n, random)
    drawn, retrieved = (
        plan.sample(n)[0],
        np.where(unknown, groups == max(groups.max(), 1), known == 1),
    )
    for _ in range(_TRIAL_AUDITS):
        labels = np.where(unknown, random.random(len(chance)) < chance, known)
        scores = score_retrieval(Audit(plan.strata, chance, drawn, labels), retrieved, draws=1000)
        widths.append([scores[name].high - scores[name].low for name in ("recall", "precision")])
    return dict(zip(("recall", "precision"), np.mean(widths, axis=0).tolist(), strict=True))


def _claims(chance: np.ndarray, retrieved: np.ndarray) -> np.ndarray:
    """Each document's claim on the sample: its standard deviation, as in Neyman's allocation."""
    spread = np.sqrt(np.maximum(chance * (1 - chance), np.where(retrieved, _RETRIEVED_FLOOR, 1e-6)))
    return (1 - _EVEN_SHARE) * spread / spread.sum() + _EVEN_SHARE / len(spread)


def _stratify(chance: np.ndarray, groups: np.ndarray, claims: np.ndarray, n: int) -> np.ndarray:
    """Number the strata from 0: within each group, bands of chance with equal claims."""
    strata, first = np.zeros(len(chance), int), 0
    for group in np.unique(groups):
        rows = np.flatnonzero(groups == group)
        rows = rows[np.argsort(-chance[rows], kind="stable")]
        total = claims[rows].sum()
        n_bands = max(1, round(min(total * n, len(rows)) / _PER_STRATUM))
        bands = ((np.cumsum(claims[rows]) - claims[rows] / 2) / total * n_bands).astype(int)
        strata[rows] = first + np.unique(bands, return_inverse=True)[1]
        first = strata.max() + 1
    return strata


def _allocate(strata: np.ndarray, claims: np.ndarray, n: int) -> np.ndarray:
    """Each stratum's part of a sample of ``n``. A larger ``n`` never shrinks a part."""
    sizes, totals = np.bincount(strata), np.bincount(strata, claims)
    stratum = np.repeat(np.arange(len(sizes)), sizes)
    place = np.arange(len(stratum)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    # Sainte-Laguë's apportionment, after the first draws that every stratum is owed.
    priority = np.where(
        place < _LEAST_PER_STRATUM, 1e9 / (place + 1), totals[stratum] / (place + 0.5)
    )
    return np.bincount(stratum[np.argsort(-priority, kind="stable")[:n]], minlength=len(sizes))


def _shuffle_within(strata: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each document's random place in its stratum, from 0. A sample takes the first places."""
    order = np.lexsort((random.random(len(strata)), strata))
    places = np.empty(len(strata), int)
    places[order] = np.arange(len(strata)) - np.searchsorted(strata[order], strata[order])
    return places
