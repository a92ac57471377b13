"""Several views of the same documents: words, character n-grams and sentence vectors."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from docsieve.features.encoder import Encoder, choose_encoder
from docsieve.features.tfidf import WordFeatures
from docsieve.features.tokens import fold

# Long texts repeat their words in many forms, so character n-grams add only cost there.
_SHORT_TEXT = 400


@dataclass(frozen=True, eq=False)
class Blocks:
    """Named matrices with a row per document. Indexing by rows gives those documents."""

    matrices: Mapping[str, Any]

    def __getitem__(self, rows: np.ndarray) -> "Blocks":
        return Blocks({name: matrix[rows] for name, matrix in self.matrices.items()})


class TextViews:
    """Makes the ``words``, ``characters`` and ``vectors`` blocks, each with rows of unit length."""

    def __init__(self, encoder: str | Path | None, characters: bool | None, language: str) -> None:
        self._asked = encoder, characters
        self.words = WordFeatures(stem=True, language=language)
        self.characters: TfidfVectorizer | None = None
        self.encoder: Encoder | None = None

    def fit_transform(self, texts: list[str]) -> dict[str, Any]:
        """Learn the vocabularies and the mean vector."""
        encoder, characters = self._asked
        blocks = {"words": self.words.fit_transform(texts)}
        if (
            np.mean([len(text) for text in texts]) <= _SHORT_TEXT
            if characters is None
            else characters
        ):
            self.characters = TfidfVectorizer(
                analyzer="char_wb",
                ngram_range=(2, 5),
                preprocessor=fold,
                sublinear_tf=True,
                dtype=np.float32,
            )
            blocks["characters"] = sparse.csr_array(self.characters.fit_transform(texts))
        if model := choose_encoder(encoder, self.words.language):
            self.encoder = Encoder(model)
            vectors = self.encoder.encode(texts)
            self._mean = vectors.mean(axis=0)
            blocks["vectors"] = normalize(vectors - self._mean)
        return blocks

    def transform(self, texts: list[str]) -> dict[str, Any]:
        """The blocks of further texts."""
        blocks = {"words": self.words.transform(texts)}
        if self.characters:
            blocks["characters"] = sparse.csr_array(self.characters.transform(texts))
        if self.encoder:
            blocks["vectors"] = normalize(self.encoder.encode(texts) - self._mean)
        return blocks
