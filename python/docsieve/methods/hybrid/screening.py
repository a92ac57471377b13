"""Ranking abstracts and other texts of a few paragraphs, for reading the likeliest first.

`Hybrid` learns where the boundary lies, and takes every label at its word. A reader who goes down
a ranking meets irrelevant texts that are just like the relevant ones, and a learner that believes
those turns away from the subject. This ranking follows the relevant texts, and by pairs of words,
since technical terms are mostly phrases that a general sentence encoder does not tell apart.
Punctuation and the shapes of numbers count too: they tell a report of results from a review or a
letter on the same subject. And since such a corpus mostly comes from a search for the subject, its
typical texts go first while there are no keywords and few labels to go by.
"""

from collections.abc import Sequence

import numpy as np
import regex
from scipy import sparse
from sklearn.svm import LinearSVC

from docsieve.features.blocks import are_short
from docsieve.features.text.languages import stems
from docsieve.features.text.tfidf import inverse_frequencies, weigh
from docsieve.features.text.tokens import Tokens, is_number, mean_length

_MOST_TEXTS = 30_000  # the features are made anew in each process
_LONGEST = 2500  # characters in the mean text
_RELEVANT_WEIGHT = 60  # of all relevant labels together, against all the irrelevant ones
_COST = 0.3
_TYPICALS_SAY = 6  # divided by the number of labels, and twice by that of relevant ones
_LEARNERS_SAY = 0.5


def are_like_abstracts(texts: Sequence[str]) -> bool:
    """Whether a `Screener` suits them. Shorter texts need vectors, and longer ones passages."""
    return len(texts) <= _MOST_TEXTS and not are_short(texts) and mean_length(texts) <= _LONGEST


class Screener:
    """A ranking of these texts. ``advised`` gives the learner's margins a say in it."""

    def __init__(self, texts: Sequence[str], language: str, advised: bool) -> None:
        self._features, self.advised = _words_and_pairs(texts, language), advised
        self._typical = _standardised(self._features @ self._features.mean(axis=0))

    def scores(
        self, rows: np.ndarray, relevant: np.ndarray, margins: np.ndarray | None
    ) -> np.ndarray:
        """Every text's score, from labels of both kinds."""
        weights = np.where(relevant, _RELEVANT_WEIGHT / relevant.sum(), 1 / (~relevant).sum())
        labelled = self._features[rows]
        seen = np.unique(labelled.indices)
        svm = LinearSVC(C=_COST, random_state=0)
        svm.fit(labelled[:, seen], relevant, weights / weights.mean())
        by_term = np.zeros(labelled.shape[1], np.float32)
        by_term[seen] = svm.coef_[0]
        own = _standardised(self._features @ by_term)
        if margins is None:
            return own + _TYPICALS_SAY / (len(rows) * relevant.sum() ** 2) * self._typical
        return own + _LEARNERS_SAY * _standardised(margins)


def _standardised(scores: np.ndarray) -> np.ndarray:
    return scores / (scores.std() or 1)


def _words_and_pairs(texts: Sequence[str], language: str) -> sparse.csr_array:
    """Tf-idf of stems, punctuation and numbers' shapes, and of pairs of neighbouring ones."""
    tokens, _ = Tokens.from_texts(texts).in_parts()
    words = [regex.sub(r"\d+", "0", w) if is_number(w) else w for w in tokens.vocabulary]
    stem_of = np.unique(np.array(stems(words, language), object), return_inverse=True)[1]
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), np.diff(tokens.offsets))
    single = stem_of[tokens.codes]
    within = rows[1:] == rows[:-1]
    pairs = ((single[:-1] + 1) * len(words) + single[1:])[within]
    terms = np.unique(np.concatenate([single, pairs]), return_inverse=True)[1].astype(np.int32)
    cells = np.concatenate([rows, rows[1:][within]]), terms
    counts = sparse.csr_array((np.ones(len(terms)), cells), shape=(len(texts), terms.max() + 1))
    return weigh(counts, inverse_frequencies(np.bincount(counts.indices), len(texts)))
