"""Words as features: counts and tf-idf."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from docsieve.errors import InputError
from docsieve.features.scaling import unit_rows
from docsieve.features.text.dfm import Dfm, count_terms, regroup, term_names
from docsieve.features.text.languages import language_of_words
from docsieve.features.text.tokens import QUANTEDA, TOKENIZERS


def inverse_frequencies(n_with_term: np.ndarray, n_documents: int) -> np.ndarray:
    """Each term's idf, as if one more document held every term."""
    return (np.log((1 + n_documents) / (1 + n_with_term)) + 1).astype(np.float32)


def weigh(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    """``(1 + log count) idf``, in rows of unit length."""
    cells = np.log(counts.data, dtype=np.float32)
    cells += 1
    cells *= idf[counts.indices]
    weights = sparse.csr_array((cells, counts.indices, counts.indptr), shape=counts.shape)
    return sparse.csr_array(unit_rows(weights, copy=False))


class WordCounts:
    """Counts of a corpus's terms."""

    def __init__(
        self, *, stem: bool, language: str, engine: str = "native", tokens: str = QUANTEDA.name
    ) -> None:
        self.stem, self.language, self.engine, self.tokens = stem, language, engine, tokens

    def fit_transform(self, texts: Sequence[str]) -> sparse.csr_array:
        """Learn the terms."""
        dfm = self._count(texts)
        self.language, self.engine = dfm.language, dfm.engine
        self.set_terms(dfm.terms)
        return dfm.counts

    def fit_terms(self, words: list[str], frequencies: np.ndarray) -> np.ndarray:
        """Learn the terms from a corpus's vocabulary, and give each word's column, or -1."""
        keys = map(TOKENIZERS[self.tokens].key, words)
        self.language = language_of_words(self.language, keys, frequencies)
        names = term_names(words, self.language, self.stem, remove_numbers=True)
        self.set_terms(sorted({name for name in names if name}))
        return self._columns(names)

    def set_terms(self, terms: list[str]) -> None:
        """Have a column for each of these."""
        if not terms:
            raise InputError(
                "The texts hold no words.", "Check that {text=} names the right column."
            )
        self.terms, self._index = terms, pd.Index(terms, dtype=object)

    def _columns(self, names: Sequence[str | None]) -> np.ndarray:
        return self._index.get_indexer(pd.Index(names, dtype=object)).astype(np.int32)

    def transform(self, texts: Sequence[str]) -> sparse.csr_array:
        """The features of further texts."""
        return self.counts(texts)

    def counts(self, texts: Sequence[str]) -> sparse.csr_array:
        """How often each text has each term."""
        dfm = self._count(texts)
        return regroup(dfm.counts, self._columns(dfm.terms), len(self.terms))

    def _count(self, texts: Sequence[str]) -> Dfm:
        return count_terms(
            texts,
            stem=self.stem,
            remove_stop_words=False,
            remove_numbers=True,
            min_docs=1,
            language=self.language,
            engine=self.engine,
            tokens=self.tokens,
        )


class WordFeatures(WordCounts):
    """Sublinear tf-idf of a corpus's terms, with rows of unit length."""

    def fit_transform(self, texts: Sequence[str]) -> sparse.csr_array:
        """Learn the terms and their weights."""
        counts = super().fit_transform(texts)
        self.fit_weights(np.bincount(counts.indices, minlength=len(self.terms)), len(texts))
        return weigh(counts, self.idf)

    def fit_weights(self, n_with_term: np.ndarray, n_documents: int) -> None:
        """Learn the weights from the number of documents that have each term."""
        self.idf = inverse_frequencies(n_with_term, n_documents)

    def transform(self, texts: Sequence[str]) -> sparse.csr_array:
        return weigh(self.counts(texts), self.idf)

    def state(self) -> dict[str, Any]:
        """What `restored` needs."""
        options = {name: getattr(self, name) for name in ("stem", "language", "engine", "tokens")}
        return {"options": options, "terms": self.terms, "idf": self.idf}

    @classmethod
    def restored(cls, state: dict[str, Any]) -> Self:
        """The features whose `state` this is."""
        features = cls(**state["options"])
        features.set_terms(state["terms"])
        features.idf = state["idf"]
        return features
