"""Long texts as passages: sentences, with fragments joined and endless ones cut."""

import re
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from sentencex import get_sentence_boundaries

from docsieve.errors import InputError
from docsieve.features.text.tfidf import WordFeatures
from docsieve.features.text.tokens import UNICODE
from docsieve.progress import bar

RECIPE = 1  # part of the feature cache's key: raise it whenever a text would be split otherwise

_SHORTEST, _LONGEST = 20, 600  # characters
_USUAL_LENGTH = 150
_MANY_PASSAGES = 8  # in the mean text; with fewer, reading it whole does as well and costs less
_SAMPLE, _SAMPLED_LENGTH = 1000, 20_000  # texts, and characters of each
_PASSAGES_PER_READ = 10_000
_SPACE, _VISIBLE = re.compile(r"\s"), re.compile(r"\S")


def split_passages(text: str, language: str) -> list[tuple[int, int]]:
    """Where each passage starts and ends. Every text has at least one, even an empty text.

    >>> split_passages("Dr. Rao spoke for an hour. Then the police fired. Two died.", "en")
    [(0, 26), (27, 59)]
    """
    sentences: list[tuple[int, int]] = []
    for sentence in get_sentence_boundaries(language, text):
        written = sentence["text"]
        start = sentence["start_index"] + len(written) - len(written.lstrip())
        end = sentence["start_index"] + len(written.rstrip())
        if start >= end:
            continue
        if sentences and sentences[-1][1] - sentences[-1][0] < _SHORTEST:
            start = sentences.pop()[0]
        sentences.append((start, end))
    if len(sentences) > 1 and sentences[-1][1] - sentences[-1][0] < _SHORTEST:
        sentences[-2:] = [(sentences[-2][0], sentences[-1][1])]
    return [part for span in sentences for part in _cut(text, *span)] or [(0, 0)]


def _cut(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A transcript may have no full stops. Its parts end at a space, where the script has any."""
    while end - start > _LONGEST:
        aim = start + _LONGEST // 2
        space = _SPACE.search(text, aim, start + _LONGEST)
        part_end = space.start() if space else aim
        yield start, start + len(text[start:part_end].rstrip())
        start = next(_VISIBLE.finditer(text, part_end)).start()
    yield start, end


def check_passages(setting: Any) -> None:
    """Refuse a value of ``passages`` that is none of its three."""
    if not (isinstance(setting, bool | np.bool_) or setting == "auto"):
        remedy = "Use {passages=True}, {passages=False}, or leave it out."
        raise InputError(f"cannot be {setting!r}.", remedy, argument="passages")


def reads_by_passage(setting: bool | str, texts: Sequence[str]) -> bool:
    """What the setting ``passages`` means for these texts: ``auto`` goes by a sample of them."""
    check_passages(setting)
    if setting != "auto":
        return bool(setting)
    sample = texts[:: -(-len(texts) // _SAMPLE) or 1]
    n_passages = sum(len(split_passages(text[:_SAMPLED_LENGTH], "en")) for text in sample)
    return n_passages > _MANY_PASSAGES * len(sample)


@dataclass(frozen=True, eq=False)
class Passages:
    """Documents' passages, with features. Indexing by rows gives those of these documents.

    Document ``d`` has the rows from ``bounds[d]`` up to ``bounds[d + 1]`` of each matrix, and of
    ``spans``, which holds where each passage starts and ends in its text.
    """

    bounds: np.ndarray
    spans: np.ndarray
    matrices: Mapping[str, Any]

    def __getitem__(self, documents: np.ndarray) -> Self:
        firsts, counts = self.bounds[:-1][documents], self.counts[documents]
        bounds = np.concatenate([[0], counts.cumsum()])
        rows = np.repeat(firsts - bounds[:-1], counts) + np.arange(bounds[-1])
        matrices = {name: matrix[rows] for name, matrix in self.matrices.items()}
        return type(self)(bounds, self.spans[rows], matrices)

    @property
    def counts(self) -> np.ndarray:
        """Each document's number of passages."""
        return np.diff(self.bounds)

    def with_matrices(self, **matrices: Any) -> Self:
        """The same passages with further features."""
        return replace(self, matrices={**self.matrices, **matrices})

    def summed(self, matrix: Any, weights: np.ndarray | None = None) -> Any:
        """For each document, the sum of its passages' rows, each times its weight."""
        n = len(self.spans)
        weights = np.ones(n) if weights is None else weights
        cells = (weights.astype(matrix.dtype), np.arange(n), self.bounds)
        return sparse.csr_array(cells, shape=(len(self.bounds) - 1, n)) @ matrix


class PassageTexts(Sequence[str]):
    """The passages' texts, which are cut from their documents only when they are asked for."""

    def __init__(self, texts: Sequence[str], passages: Passages) -> None:
        self._texts, self._bounds, self._spans = texts, passages.bounds, passages.spans

    def __len__(self) -> int:
        return len(self._spans)

    def __getitem__(self, rows: Any) -> Any:
        chosen = range(len(self))[rows]
        if isinstance(chosen, int):
            return self[chosen : chosen + 1][0]
        if not chosen:
            return []
        documents = np.searchsorted(self._bounds, chosen, "right") - 1
        first = documents.min()
        texts = self._texts[first : documents.max() + 1]
        spans = zip(documents - first, self._spans[rows].tolist(), strict=True)
        return [texts[document][start:end] for document, (start, end) in spans]

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), _PASSAGES_PER_READ):
            yield from self[start : start + _PASSAGES_PER_READ]


class PassageFeatures:
    """Each passage's words and length."""

    def __init__(self, language: str) -> None:
        self.words = WordFeatures(stem=True, language=language, tokens=UNICODE.name)

    def fit_transform(self, texts: Sequence[str]) -> Passages:
        """Learn the terms and their weights."""
        passages = self._split(texts)
        return passages.with_matrices(words=self.words.fit_transform(PassageTexts(texts, passages)))

    def fit_sample(self, of_corpus: WordFeatures, sample: Sequence[str]) -> None:
        """Take a whole corpus's terms, and learn their weights from a sample of its texts."""
        self.words = copy(of_corpus)
        counts = self.words.counts(PassageTexts(sample, self._split(sample)))
        n_passages, n_terms = counts.shape
        self.words.fit_weights(np.bincount(counts.indices, minlength=n_terms), n_passages)

    def transform(self, texts: Sequence[str]) -> Passages:
        """The passages of further texts."""
        passages = self._split(texts)
        return passages.with_matrices(words=self.words.transform(PassageTexts(texts, passages)))

    def _split(self, texts: Sequence[str]) -> Passages:
        each = [
            np.array(split_passages(text, self.words.language), np.int32)
            for text in bar("Finding sentences", texts, unit=" texts")
        ]
        spans = np.concatenate([np.zeros((0, 2), np.int32), *each])
        # Features of unit length hide that a long sentence has more room to be relevant.
        length = np.log(np.diff(spans).clip(_SHORTEST) / _USUAL_LENGTH, dtype=np.float32)
        return Passages(np.cumsum([0, *map(len, each)]), spans, {"length": length})

    def state(self) -> dict[str, Any]:
        """What `restored` needs."""
        return {"words": self.words.state()}

    @classmethod
    def restored(cls, state: dict[str, Any]) -> Self:
        """The features whose `state` this is."""
        features = cls("other")
        features.words = WordFeatures.restored(state["words"])
        return features
