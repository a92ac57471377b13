"""Strata for an audit, and how many documents to draw from each.

``chance`` is a learner's probability that a document is relevant. It steers the sample towards
where misses are likely. Every stratum is sampled, however wrong the learner may be.
"""

from typing import Any, NamedTuple

import numpy as np

from docsieve.stats.audit.intervals import KNOWN, Audit, score_retrieval

_MEASURES = ("recall", "precision")
_TRIAL_AUDITS = 40
_PER_STRATUM = 50
_LEAST_PER_STRATUM = 2
_LEAST_PER_BLOCK = 10
_EVEN_SHARE = 0.05  # of the sample, spread without regard to the learner
_RETRIEVED_FLOOR = 0.05  # precision needs some of the documents that look certain, too
_MISS_WEIGHT = 1.4  # recall is less certain than precision, and the learner's tail may be too low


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
        parts = _allocate(self.strata[inside], self.claims[inside], n)
        drawn = inside & (self.places < parts[self.strata])
        return drawn, inclusion_probabilities(self.strata, drawn)


def design(
    unknown: np.ndarray, chance: np.ndarray, groups: np.ndarray, n: int, random: np.random.Generator
) -> Design:
    """Stratify the documents that are ``unknown`` for any subject, for a sample of about ``n``.

    Parameters
    ----------
    unknown, chance, groups : a value for each document, or arrays of subjects by documents.
        ``groups`` are kept in separate strata; 0 means not retrieved.

    Examples
    --------
    >>> chance = np.random.default_rng(0).beta(0.2, 4, (3, 1000))
    >>> plan = design(chance > -1, chance, chance > 0.5, 100, np.random.default_rng(0))
    >>> int(plan.sample(100)[0].sum())
    100
    """
    frame = np.atleast_2d(unknown).any(axis=0)
    unknown, chance, groups = (np.atleast_2d(one)[:, frame] for one in (unknown, chance, groups))
    chance, groups = chance * unknown, groups * unknown
    own_claims = np.zeros(chance.shape)
    for subject in np.flatnonzero(unknown.any(axis=1)):
        rows = unknown[subject]
        own_claims[subject, rows] = _claims(chance[subject, rows], groups[subject, rows] > 0)
    # This minimises the sum of the subjects' variances, each relative to that of its own audit.
    claims = np.linalg.norm(own_claims, axis=0)
    claims /= claims.sum()
    blocks = _blocks(groups, own_claims, claims * n)

    plan = Design(np.full(len(frame), KNOWN), np.zeros(len(frame), int), np.zeros(len(frame)))
    plan.claims[frame] = claims
    plan.strata[frame] = _stratify(_joint_score(chance), blocks, claims, n)
    plan.places[frame] = _shuffle_within(plan.strata[frame], random)
    return plan


def expected_widths(
    known: np.ndarray, chance: np.ndarray, groups: np.ndarray, n: int
) -> dict[str, Any]:
    """Mean widths for the highest group, over audits of labels made up from the chances.

    ``known`` is 1, 0, or NaN for a document that could be audited. Given arrays of subjects by
    documents, ``recall`` and ``precision`` are lists, with each subject's width in the joint audit.
    """
    random = np.random.default_rng(0)
    plan = design(np.isnan(known), chance, groups, n, random)
    drawn = plan.sample(n)[0]

    def mean_widths(known: np.ndarray, chance: np.ndarray, groups: np.ndarray) -> np.ndarray:
        unknown, widths = np.isnan(known), []
        retrieved = np.where(unknown, groups == max(groups.max(), 1), known == 1)
        for _ in range(_TRIAL_AUDITS):
            labels = np.where(unknown, random.random(len(chance)) < chance, known)
            audit = Audit(plan.strata, chance, drawn, labels).with_known(~unknown)
            scores = score_retrieval(audit, retrieved, draws=1000)
            widths.append([scores[name].high - scores[name].low for name in _MEASURES])
        return np.mean(widths, axis=0)

    widths = np.vectorize(mean_widths, signature="(n),(n),(n)->(m)")(known, chance, groups)
    return dict(zip(_MEASURES, widths.T.tolist(), strict=True))


def inclusion_probabilities(strata: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    """For each document, its stratum's number drawn over its size; 1 if it is known.

    Examples
    --------
    >>> inclusion_probabilities(np.array([0, 0, KNOWN]), np.array([True, False, False]))
    array([0.5, 0.5, 1. ])
    """
    stratum = np.unique(strata, return_inverse=True)[1]
    shares = np.bincount(stratum, drawn) / np.bincount(stratum)
    return np.where(strata == KNOWN, 1.0, shares[stratum])


def _blocks(groups: np.ndarray, own_claims: np.ndarray, expected_draws: np.ndarray) -> np.ndarray:
    """Number the sets of documents that share no stratum: by highest group, and retrieved ones by
    the subject that claims them most. Subjects with few draws in a group share its block."""
    highest = groups.max(axis=0)
    shared = highest * (len(groups) + 1)
    subject = np.where(groups == highest, own_claims, -1).argmax(axis=0)
    blocks = shared + 1 + subject
    large = np.bincount(blocks, expected_draws)[blocks] >= _LEAST_PER_BLOCK
    return np.where(large & (highest > 0), blocks, shared)


def _joint_score(chance: np.ndarray) -> np.ndarray:
    """The subjects' chances, weighted so that unlikely documents rank as their joint claims do."""
    total_spread = np.sqrt(chance * (1 - chance)).sum(axis=1, keepdims=True)
    return (chance / np.maximum(total_spread, 1) ** 2).sum(axis=0)


def _claims(chance: np.ndarray, retrieved: np.ndarray) -> np.ndarray:
    """Each document's claim on the sample: its standard deviation, as in Neyman's allocation."""
    spread = np.sqrt(np.maximum(chance * (1 - chance), np.where(retrieved, _RETRIEVED_FLOOR, 1e-6)))
    spread[~retrieved] *= _MISS_WEIGHT
    return (1 - _EVEN_SHARE) * spread / spread.sum() + _EVEN_SHARE / len(spread)


def _stratify(score: np.ndarray, blocks: np.ndarray, claims: np.ndarray, n: int) -> np.ndarray:
    """Number the strata from 0: within each block, bands of the score with equal claims."""
    strata, first = np.zeros(len(score), int), 0
    for block in np.unique(blocks):
        rows = np.flatnonzero(blocks == block)
        rows = rows[np.argsort(-score[rows], kind="stable")]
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
