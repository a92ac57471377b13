"""Words as features: counts and tf-idf."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse

from docsieve.errors import InputError
from docsieve.features.scaling import unit_rows
from docsieve.features.text.dfm import Dfm, count_terms
from docsieve.features.text.tokens import QUANTEDA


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
        if not dfm.terms:
            raise InputError(
                "The texts hold no words.", "Check that {text=} names the right column."
            )
        self.terms, self.language, self.engine = dfm.terms, dfm.language, dfm.engine
        return dfm.counts

    def transform(self, texts: Sequence[str]) -> sparse.csr_array:
        """The features of further texts."""
        return self._count(texts).match(self.terms).counts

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
        n_with_term = np.bincount(counts.indices, minlength=len(self.terms))
        self._idf = inverse_frequencies(n_with_term, len(texts))
        return weigh(counts, self._idf)

    def transform(self, texts: Sequence[str]) -> sparse.csr_array:
        return weigh(super().transform(texts), self._idf)

    def state(self) -> dict[str, Any]:
        """What `restored` needs."""
        options = {name: getattr(self, name) for name in ("stem", "language", "engine", "tokens")}
        return {"options": options, "terms": self.terms, "idf": self._idf}

    @classmethod
    def restored(cls, state: dict[str, Any]) -> Self:
        """The features whose `state` this is."""
        features = cls(**state["options"])
        features.terms, features._idf = state["terms"], state["idf"]
        return features
