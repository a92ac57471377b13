"""Strata for an audit, and how many documents to draw from each.

The learner's probabilities steer the sample towards where errors are likely, and a part of it is
spread evenly, for what the learner cannot see. No answer steers it.
"""

from typing import NamedTuple

import numpy as np

from docsieve.stats.audit.sample import KNOWN, ranks_within

_PER_STRATUM = 50
_LEAST_PER_STRATUM = 2
_LEAST_PER_BLOCK = 10
_EVEN_SHARE = 0.5  # of the sample, spread without regard to the learner
_RETRIEVED_FLOOR = 0.05  # precision needs some of the documents that look certain, too
_USUAL_SHARE = 0.2  # of an audit planned for a finding, so that no stratum goes unread


class Design(NamedTuple):
    """Each document's stratum (or `KNOWN`), random rank in it, and share of the sample."""

    strata: np.ndarray
    ranks: np.ndarray
    allocation: np.ndarray

    def draw(self, n: int, drawn: np.ndarray | None = None) -> np.ndarray:
        """Who is drawn once ``n`` are, besides those ``drawn`` already.

        Each stratum is owed two. The rest go by Sainte-Laguë's rule, so a sample that is extended
        is the same as if it had been drawn at once.
        """
        drawn = np.zeros(len(self.strata), bool) if drawn is None else drawn.copy()
        waiting = np.flatnonzero((self.strata != KNOWN) & ~drawn)
        totals = np.bincount(self.strata - KNOWN, self.allocation)[self.strata[waiting] - KNOWN]
        ranks = self.ranks[waiting]
        priority = np.where(ranks < _LEAST_PER_STRATUM, 1e9 / (ranks + 1), totals / (ranks + 0.5))
        drawn[waiting[np.argsort(-priority, kind="stable")[:n]]] = True
        return drawn

    def n_owed(self, drawn: np.ndarray) -> int:
        """The fewest further draws with which every stratum is sampled."""
        return int(((self.strata != KNOWN) & ~drawn & (self.ranks < _LEAST_PER_STRATUM)).sum())

    def for_contrast(self, drawn: np.ndarray, first: np.ndarray, second: np.ndarray) -> "Design":
        """Split each stratum by side, and allocate so that both sides' shares are as well known.

        Within a new stratum, those ``drawn`` are still a simple random sample.
        """
        inside = self.strata != KNOWN
        strata = np.full(len(inside), KNOWN)
        split = (self.strata * 3 + first + 2 * second)[inside]
        strata[inside] = np.unique(split, return_inverse=True)[1]
        own = self.allocation * (first / first.sum() + second / second.sum())
        own /= max(own.sum(), 1e-12)
        allocation = _USUAL_SHARE * self.allocation + (1 - _USUAL_SHARE) * own
        return Design(strata, ranks_within(strata, self.ranks - drawn * len(drawn)), allocation)

    def for_question(self, probability: np.ndarray) -> "Design":
        """Allocate mostly to the documents that are likely to be relevant."""
        own = probability / max(probability.sum(), 1e-12)
        return self._replace(allocation=_USUAL_SHARE * self.allocation + (1 - _USUAL_SHARE) * own)

    def joined(self, later: "Design") -> "Design":
        """With the design of documents that were added later, which keep strata of their own."""
        strata = np.where(later.strata == KNOWN, KNOWN, later.strata + self.strata.max() + 1)
        share = len(later.strata) / (len(self.strata) + len(later.strata))
        allocation = np.append((1 - share) * self.allocation, share * later.allocation)
        return Design(
            np.append(self.strata, strata), np.append(self.ranks, later.ranks), allocation
        )


def design(
    unknown: np.ndarray,
    probability: np.ndarray,
    tiers: np.ndarray,
    n: int,
    random: np.random.Generator,
) -> Design:
    """Stratify the documents that are ``unknown`` for any subject, for a sample of about ``n``.

    Parameters
    ----------
    unknown, probability, tiers : a value for each document, or arrays of subjects by documents.
        ``tiers`` are kept in separate strata: 2 is retrieved by the learner, 1 only by another
        method, and 0 by none.

    Examples
    --------
    >>> p = np.random.default_rng(0).beta(0.2, 4, (3, 1000))
    >>> int(design(p > -1, p, 2 * (p > 0.5), 100, np.random.default_rng(0)).draw(100).sum())
    100
    """
    frame = np.atleast_2d(unknown).any(axis=0)
    plan = Design(np.full(len(frame), KNOWN), np.zeros(len(frame), int), np.zeros(len(frame)))
    if not frame.any():
        return plan
    unknown, probability, tiers = (
        np.atleast_2d(one)[:, frame] for one in (unknown, probability, tiers)
    )
    probability, tiers = probability * unknown, tiers * unknown
    each = np.zeros(probability.shape)
    for subject in np.flatnonzero(unknown.any(axis=1)):
        rows = unknown[subject]
        each[subject, rows] = _allocation(probability[subject, rows], tiers[subject, rows] > 0)
    # This minimises the sum of the subjects' variances, each relative to that of its own audit.
    allocation = np.linalg.norm(each, axis=0)
    allocation /= allocation.sum()
    blocks = _blocks(tiers, each, allocation * n)

    plan.allocation[frame] = allocation
    plan.strata[frame] = _stratify(_joint_score(probability), blocks, allocation, n)
    plan.ranks[frame] = ranks_within(plan.strata[frame], random.random(frame.sum()))
    return plan


def _allocation(probability: np.ndarray, retrieved: np.ndarray) -> np.ndarray:
    """In proportion to each answer's standard deviation (Neyman), but for the even share."""
    variance = np.maximum(
        probability * (1 - probability), np.where(retrieved, _RETRIEVED_FLOOR, 1e-6)
    )
    sd = np.sqrt(variance)
    return (1 - _EVEN_SHARE) * sd / sd.sum() + _EVEN_SHARE / len(sd)


def _blocks(tiers: np.ndarray, each: np.ndarray, expected_draws: np.ndarray) -> np.ndarray:
    """Number the sets of documents that share no stratum: by highest tier, and retrieved ones by
    the subject that needs them most. Subjects with few draws in a tier share its block."""
    highest = tiers.max(axis=0)
    shared = highest * (len(tiers) + 1)
    blocks = shared + 1 + np.where(tiers == highest, each, -1).argmax(axis=0)
    large = np.bincount(blocks, expected_draws)[blocks] >= _LEAST_PER_BLOCK
    return np.where(large & (highest > 0), blocks, shared)


def _joint_score(probability: np.ndarray) -> np.ndarray:
    """The subjects' probabilities, weighted so that unlikely documents rank as allocated."""
    total_sd = np.sqrt(probability * (1 - probability)).sum(axis=1, keepdims=True)
    return (probability / np.maximum(total_sd, 1) ** 2).sum(axis=0)


def _stratify(score: np.ndarray, blocks: np.ndarray, allocation: np.ndarray, n: int) -> np.ndarray:
    """Number the strata from 0: within each block, bands of the score with equal allocations."""
    strata, first = np.zeros(len(score), int), 0
    for block in np.unique(blocks):
        rows = np.flatnonzero(blocks == block)
        rows = rows[np.argsort(-score[rows], kind="stable")]
        total = allocation[rows].sum()
        n_bands = max(1, round(min(total * n, len(rows)) / _PER_STRATUM))
        middles = np.cumsum(allocation[rows]) - allocation[rows] / 2
        bands = (middles / total * n_bands).astype(int)
        strata[rows] = first + np.unique(bands, return_inverse=True)[1]
        first = strata.max() + 1
    return strata
