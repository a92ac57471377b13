"""Several views of the same documents: words, character n-grams, sentence vectors and passages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from docsieve.errors import InputError
from docsieve.features.scaling import unit_rows
from docsieve.features.text.ngrams import CharacterFeatures
from docsieve.features.text.passages import PassageFeatures, Passages, PassageTexts
from docsieve.features.text.tfidf import WordFeatures
from docsieve.features.text.tokens import UNICODE, mean_length
from docsieve.features.vectors.encoder import Allocator, Encoder, choose_encoder

# Long texts repeat their words in many forms, so character n-grams add only cost there.
_SHORT_TEXT = 400


@dataclass(frozen=True, eq=False)
class Blocks:
    """Named matrices with a row per document. Indexing by rows gives those documents."""

    matrices: Mapping[str, Any]

    @cached_property
    def mark(self) -> object:
        """Tells this very object from any other, without keeping it in memory."""
        return object()

    def __getitem__(self, rows: np.ndarray) -> "Blocks":
        return Blocks({name: matrix[rows] for name, matrix in self.matrices.items()})


class VectorFeatures:
    """Sentence vectors less the corpus's mean vector, at unit length."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder

    def fit_transform(self, texts: Sequence[str], empty: Allocator = np.empty) -> np.ndarray:
        """Learn the mean."""
        vectors = self.encoder.vectors(texts, empty)
        self._edition: str | None = self.encoder.edition()
        self._mean = vectors.mean(axis=0, dtype=float).astype(np.float32)
        return self._centred(vectors)

    def transform(self, texts: Sequence[str]) -> np.ndarray:
        """The features of further texts, if the encoder is still the one that was fitted."""
        if self._edition and self._edition != (found := self.encoder.edition()):
            raise InputError(
                f"This was learned with {self._edition} of the encoder {self.encoder.model}, and "
                f"this computer has {found}, whose vectors may differ.",
                "Copy the encoder from the computer that learned it (a downloaded one lies in "
                "~/.cache/huggingface/hub), or learn again with this one.",
                kind="other_encoder",
            )
        return self._centred(self.encoder.vectors(texts))

    def _centred(self, vectors: np.ndarray) -> np.ndarray:
        vectors -= self._mean
        return unit_rows(vectors, copy=False)

    def state(self) -> dict[str, Any]:
        """What `restored` needs."""
        return {"model": self.encoder.model, "edition": self._edition, "mean": self._mean}

    @classmethod
    def restored(cls, state: dict[str, Any]) -> Self:
        """The features whose `state` this is."""
        features = cls(Encoder(state["model"]))
        features._edition, features._mean = state["edition"], state["mean"]
        return features


_KINDS: dict[str, Any] = {
    "words": WordFeatures,
    "characters": CharacterFeatures,
    "vectors": VectorFeatures,
    "passages": PassageFeatures,
}


class TextViews(dict[str, Any]):
    """What makes the ``words`` block, and perhaps ``characters``, ``vectors`` and ``passages``.

    With passages, only those are embedded, and a document's vector is made from theirs.
    """

    @classmethod
    def of_words(
        cls, texts: Sequence[str], characters: bool | None, language: str, passages: bool = False
    ) -> Self:
        """The unfitted views that need no encoder. By default, short texts get characters."""
        views = cls(words=WordFeatures(stem=True, language=language, tokens=UNICODE.name))
        if characters or (characters is None and are_short(texts)):
            views["characters"] = CharacterFeatures()
        if passages:
            views["passages"] = PassageFeatures(language)
        return views

    def fit_transform(self, texts: Sequence[str]) -> dict[str, Any]:
        """Fit the views that need no encoder, and return their blocks."""
        return {name: self.fit_transform_one(name, texts) for name in self}

    def fit_transform_one(self, name: str, texts: Sequence[str]) -> Any:
        """Fit one view, and return its block. That of ``words`` must come first."""
        if name == "passages":  # sentences are split by the rules of the language that it found
            self[name].words.language = self["words"].language
        return self[name].fit_transform(texts)

    def transform(self, texts: Sequence[str]) -> dict[str, Any]:
        """The blocks of further texts."""
        blocks = {name: view.transform(texts) for name, view in self.items() if name != "vectors"}
        if "vectors" not in self:
            return blocks
        return with_vectors(blocks, self["vectors"].transform(to_embed(texts, blocks)))

    def with_encoder(self, encoder: str | Path | None, texts: Sequence[str]) -> Self:
        """These fitted views of words, and unfitted ``vectors`` if the setting names a model."""
        language = self["words"].language
        if not (model := choose_encoder(encoder, language)):
            return self
        view = VectorFeatures(Encoder(model))
        view.encoder.note_misfit(texts, language)
        return type(self)(self, vectors=view)

    def of_passages(self) -> Self:
        """The views that make the matrices of its ``passages`` block."""
        vectors = {"vectors": self["vectors"]} if "vectors" in self else {}
        return type(self)(words=self["passages"].words, **vectors)

    def state(self) -> dict[str, Any]:
        """What `restored` needs."""
        return {name: view.state() for name, view in self.items()}

    @classmethod
    def restored(cls, state: dict[str, Any]) -> Self:
        """The views whose `state` this is."""
        return cls({name: _KINDS[name].restored(own) for name, own in state.items()})


def are_short(texts: Sequence[str]) -> bool:
    """Whether the mean text is no longer than a few sentences."""
    return mean_length(texts) <= _SHORT_TEXT


def to_embed(texts: Sequence[str], blocks: Mapping[str, Any]) -> Sequence[str]:
    """The texts, or their passages if the blocks have any."""
    return PassageTexts(texts, blocks["passages"]) if "passages" in blocks else texts


def with_vectors(blocks: Mapping[str, Any], vectors: np.ndarray) -> dict[str, Any]:
    """The blocks with the vectors of what `to_embed` gave."""
    if "passages" not in blocks:
        return {**blocks, "vectors": vectors}
    passages: Passages = blocks["passages"].with_matrices(vectors=vectors)
    of_documents = unit_rows(passages.summed(vectors), copy=False)
    return {**blocks, "vectors": of_documents, "passages": passages}
