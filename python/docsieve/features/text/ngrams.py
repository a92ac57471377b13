"""Character n-grams as tf-idf features, kept in a fraction of the room that their matrix takes.

An n-gram lies within a word, so the counts T of documents by n-grams are ``C G``, where C counts
words in documents and G counts n-grams in words. The weight ``1 + log T`` differs from T only where
an n-gram repeats within a document, and R holds that difference.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from docsieve.features.text.spelling import fold
from docsieve.features.text.tfidf import inverse_frequencies, weigh
from docsieve.features.text.tokens import Tokenizer, Tokens
from docsieve.progress import bar

_MOST_WORDS = 200_000  # rarer ones, mostly links and names, add no n-grams of their own
_CELLS_PER_BLOCK = 200_000  # of C; T has about twenty times as many
_AT_SPACES = Tokenizer("spaces", fold, re.compile(r"\S+"), str)


@dataclass(frozen=True, eq=False)
class Ngrams:
    """The matrix ``diag(scale) (C G + R) diag(idf)``. Indexing by rows multiplies those out."""

    words: sparse.csr_array
    grams: sparse.csr_array
    repeats: sparse.csr_array
    idf: np.ndarray
    scale: np.ndarray

    dtype = np.dtype(np.float32)

    def __getitem__(self, rows: np.ndarray) -> sparse.csr_array:
        return weigh(self.words[rows] @ self.grams, self.idf)

    def __matmul__(self, weights: np.ndarray) -> np.ndarray:
        weights = self.idf * weights
        return self.scale * (self.words @ (self.grams @ weights) + self.repeats @ weights)


class CharacterFeatures:
    """Sublinear tf-idf of the runs of 2 to 5 characters within words, with rows of unit length."""

    def fit_transform(self, texts: Sequence[str]) -> Ngrams:
        """Learn the n-grams and their weights."""
        tokens, self._counter = _words(texts), _counter()
        if len(tokens.vocabulary) <= _MOST_WORDS:
            grams = self._counter.fit_transform(tokens.vocabulary)
        else:
            commonest = np.argsort(-tokens.frequencies, kind="stable")[:_MOST_WORDS]
            self._counter.fit(tokens.vocabulary[code] for code in commonest)
            grams = self._counter.transform(bar("Rare words", tokens.vocabulary))
        words, grams = _compact(tokens.counts()), _compact(grams)
        counts = (np.bincount(t.indices, minlength=grams.shape[1]) for t in _counts(words, grams))
        self._idf = inverse_frequencies(sum(counts, np.zeros(1)), len(texts))
        return self._ngrams(words, grams)

    def transform(self, texts: Sequence[str]) -> Ngrams:
        """The features of further texts."""
        tokens = _words(texts)
        grams = self._counter.transform(tokens.vocabulary)
        return self._ngrams(_compact(tokens.counts()), _compact(grams))

    def _ngrams(self, words: sparse.csr_array, grams: sparse.csr_array) -> Ngrams:
        repeats, squares = [], []
        for counts in _counts(words, grams):
            weights = 1 + np.log(counts.data)
            squared = (weights * weights, counts.indices, counts.indptr)
            squares.append(sparse.csr_array(squared, counts.shape) @ self._idf**2)
            counts.data = weights - counts.data
            counts.eliminate_zeros()
            repeats.append(counts)
        lengths = np.sqrt(np.concatenate(squares))
        scale = 1 / np.where(lengths > 0, lengths, 1)
        return Ngrams(words, grams, sparse.vstack(repeats, "csr"), self._idf, scale)

    def state(self) -> dict[str, Any]:
        """What `restored` needs."""
        return {"grams": self._counter.get_feature_names_out().tolist(), "idf": self._idf}

    @classmethod
    def restored(cls, state: dict[str, Any]) -> Self:
        """The features whose `state` this is."""
        features = cls()
        features._counter, features._idf = _counter(state["grams"]), state["idf"]
        return features


def _words(texts: Sequence[str]) -> Tokens:
    return Tokens.from_texts(texts, _AT_SPACES)


def _counter(grams: list[str] | None = None) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer  # slow to import

    return CountVectorizer(
        analyzer="char_wb", ngram_range=(2, 5), lowercase=False, vocabulary=grams, dtype=np.float32
    )


def _compact(matrix: Any) -> sparse.csr_array:
    index = np.int32 if matrix.nnz < 2**31 else np.int64
    cells = (
        matrix.data.astype(np.float32),
        *(a.astype(index) for a in (matrix.indices, matrix.indptr)),
    )
    return sparse.csr_array(cells, matrix.shape)


def _counts(words: sparse.csr_array, grams: sparse.csr_array) -> Iterator[sparse.csr_array]:
    """T, a block of documents at a time."""
    step = max(words.shape[0] * _CELLS_PER_BLOCK // max(words.nnz, 1), 1)
    for start in bar("Character n-grams", range(0, max(words.shape[0], 1), step)):
        yield words[start : start + step] @ grams
