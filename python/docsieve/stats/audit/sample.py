"""An audit of one subject, as arrays with a value for each document."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

KNOWN = -1  # in place of a stratum: the document was labelled before the draw


@dataclass(frozen=True, eq=False)
class Sample:
    """What was known at the draw, and what has been read.

    Attributes
    ----------
    strata, drawn : the design. A document that was labelled before is `KNOWN`, and not drawn.
    probability : the learner's, which for a labelled document leaves its own label out.
    retrieved : retrievals by documents, as they stood at the draw, the learner's first.
    yes, no, unsure : the numbers of readings with each answer.
    ruling : the standard's answer as 1 or 0, or NaN if it has given none.
    coder : who gave the first reading, numbered from 0.
    cohort : 0 for the documents of the first draw, and one more for each later addition.
    score : what a cutoff goes by. It is the ``probability``, unless readers have sharpened that.
    """

    strata: np.ndarray
    drawn: np.ndarray
    probability: np.ndarray
    retrieved: np.ndarray
    yes: np.ndarray
    no: np.ndarray
    unsure: np.ndarray
    ruling: np.ndarray
    coder: np.ndarray
    cohort: np.ndarray
    score: np.ndarray

    @classmethod
    def read_once(
        cls,
        strata: np.ndarray,
        drawn: np.ndarray,
        probability: np.ndarray,
        retrieved: np.ndarray,
        answers: np.ndarray,
    ) -> "Sample":
        """One coder's first ``answers``, which count only where a document is known or drawn."""
        asked = drawn | (strata == KNOWN)
        yes, no = (1 * (asked & (answers == answer)) for answer in (1, 0))
        none, unruled = np.zeros(len(strata), int), np.full(len(strata), np.nan)
        flags = np.atleast_2d(retrieved)
        return cls(
            strata, drawn, probability, flags, yes, no, none, unruled, none, none, probability
        )

    def __len__(self) -> int:
        return len(self.strata)

    @property
    def known(self) -> np.ndarray:
        """Whether a document was labelled before the draw."""
        return self.strata == KNOWN

    @cached_property
    def read(self) -> np.ndarray:
        """Whether anyone has answered for a document."""
        return (self.yes + self.no + self.unsure > 0) | ~np.isnan(self.ruling)

    @cached_property
    def answer(self) -> np.ndarray:
        """The ruling, or else the readings' majority, as 1, 0 or NaN."""
        majority = np.where(self.yes == self.no, np.nan, self.yes > self.no)
        return np.where(np.isnan(self.ruling), majority, self.ruling)

    @property
    def has_second_person(self) -> bool:
        """Whether several coders have read, or the standard has ruled."""
        return bool(self.coder.any() or not np.isnan(self.ruling).all())

    @property
    def contradicted(self) -> np.ndarray:
        """Whether a document's readings differ from each other, or from its ruling."""
        return ((self.yes > 0) | (self.ruling == 1)) & ((self.no > 0) | (self.ruling == 0))

    @property
    def log_odds(self) -> np.ndarray:
        """The learner's, within limits beyond which a sample could not tell them apart."""
        probability = np.clip(self.probability, 1e-4, 1 - 1e-3)
        return np.log(probability / (1 - probability))

    @property
    def inclusion_probability(self) -> np.ndarray:
        """The share of its stratum that was drawn and read; 1 for a known document."""
        return inclusion_probabilities(self.strata, self.drawn & self.read)

    def with_known(self, labels: np.ndarray) -> "Sample":
        """The sample in which unread documents with these labels (or NaN) count as known."""
        added = ~np.isnan(labels) & ~self.drawn & ~self.known
        return replace(
            self,
            strata=np.where(added, KNOWN, self.strata),
            yes=self.yes + (added & (labels == 1)),
            no=self.no + (added & (labels == 0)),
        )


def inclusion_probabilities(strata: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    """For each document, its stratum's number drawn over its size; 1 if it is known.

    Examples
    --------
    >>> inclusion_probabilities(np.array([0, 0, KNOWN]), np.array([True, False, False]))
    array([0.5, 0.5, 1. ])
    """
    stratum = strata - KNOWN
    shares = np.bincount(stratum, drawn) / np.maximum(np.bincount(stratum), 1)
    return np.where(strata == KNOWN, 1.0, shares[stratum])


def ranks_within(sets: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each row's rank by its key, from 0, among the rows of its set."""
    order = np.lexsort((keys, sets))
    ranks = np.empty(len(sets), int)
    ranks[order] = np.arange(len(sets)) - np.searchsorted(sets[order], sets[order])
    return ranks
