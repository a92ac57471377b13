"""Features whose costly blocks are made only for the documents that turn out to matter.

Those are the sentence vectors and, in a large corpus of long texts, the passages too.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from docsieve.features.blocks import Blocks, TextViews, are_short, to_embed, with_vectors
from docsieve.features.text.tokens import mean_length

# In characters, of which two cores embed about 70,000 a second.
AT_MOST = 30_000_000  # are embedded for one selection
BETWEEN_BATCHES = 1_000_000
_QUICK_TO_EMBED = 2_000_000
_LEAST_OF_LONG_TEXTS = 400_000  # words rank them well, so their shortlist can be short
_SAMPLE = 100_000
_LEAD = 400
_FEWEST = 50  # documents
_TIMES_AS_MANY = {"passages": 10, "vectors": 1}  # can be afforded of each block


def is_quick_to_embed(texts: Sequence[str]) -> bool:
    """Whether embedding all of these takes about half a minute at most."""
    return len(texts) <= _FEWEST or len(texts) * mean_length(texts) <= _QUICK_TO_EMBED


def is_large(texts: Sequence[str]) -> bool:
    """Whether there is too much of these to read every sentence."""
    return len(texts) * mean_length(texts) > AT_MOST


def spread_over(texts: Sequence[str], n_characters: int = _QUICK_TO_EMBED) -> np.ndarray:
    """Rows at even steps, whose texts have about so many characters."""
    size = min(max(int(n_characters / max(mean_length(texts), 1)), _FEWEST), len(texts))
    return np.arange(size) * len(texts) // size


class Source:
    """A corpus's ``blocks``, and the ``lacking`` ones of its ``views``, made when asked for.

    A text that is not read by passage is embedded by its lead alone. That is enough to choose what
    to label, since its words are all read, and takes a third of the time for news.

    Attributes
    ----------
    sample : rows spread evenly over the corpus, which stand for it wherever a mean is needed.
    """

    def __init__(self, texts: Sequence[str], views: TextViews, blocks: Mapping[str, Any]) -> None:
        self.all_texts, self.views, self.blocks = texts, views, dict(blocks)
        # Texts that lie on disk come in one read if they are taken together.
        self._texts: Any = texts if hasattr(texts, "take") else np.array(texts, object)
        self.lacking = [name for name in _TIMES_AS_MANY if name in views and name not in blocks]
        self.length, self.sample = max(mean_length(texts), 1), spread_over(texts, _SAMPLE)
        self._least = _QUICK_TO_EMBED if are_short(texts) else _LEAST_OF_LONG_TEXTS
        self._leads: dict[int, np.ndarray] = {}
        if "vectors" in self.lacking:
            sample = self._to_embed(self.sample, self.with_passages(self.sample))
            self._none = views["vectors"].fit_transform(sample)[:0]

    def texts(self, rows: np.ndarray) -> list[str]:
        """The texts of these rows."""
        return list(self._texts.take(rows))

    def limits(self, block: str, budget: int) -> tuple[int, int]:
        """The fewest and the most documents on the shortlist for a block."""
        sizes = (_TIMES_AS_MANY[block] * n / self.length for n in (self._least, budget))
        least, most = (max(int(size), _FEWEST) for size in sizes)
        return least, most

    def with_passages(self, rows: np.ndarray) -> dict[str, Any]:
        """The blocks of these rows, and their passages if the texts are read by passage."""
        blocks = dict(Blocks(self.blocks)[rows].matrices)
        if "passages" in self.lacking:
            blocks["passages"] = self.views["passages"].transform(self.texts(rows))
        return blocks

    def with_vectors(self, rows: np.ndarray, blocks: Mapping[str, Any]) -> dict[str, Any]:
        """These rows' ``blocks`` and their vectors. Those of passages are too many to keep."""
        view = self.views["vectors"]
        if "passages" in blocks:
            texts = self._to_embed(rows, blocks)
            return with_vectors(blocks, view.transform(texts) if len(rows) else self._none)
        if new := [row for row in rows.tolist() if row not in self._leads]:
            made = view.transform(self._to_embed(np.array(new), blocks))
            self._leads.update(zip(new, made, strict=True))
        vectors = np.array([self._leads[row] for row in rows.tolist()], np.float32)
        return with_vectors(blocks, vectors if len(rows) else self._none)

    def _to_embed(self, rows: np.ndarray, blocks: Mapping[str, Any]) -> Sequence[str]:
        if "passages" in blocks:
            return to_embed(self.texts(rows), blocks)
        return [text[:_LEAD] for text in self.texts(rows)]


@dataclass(frozen=True, eq=False)
class Deferred(Blocks):
    """The cheap blocks of a ``source``'s ``rows``. A fit embeds up to ``budget`` characters."""

    rows: np.ndarray
    source: Source
    budget: int

    def __getitem__(self, rows: np.ndarray) -> "Deferred":
        return replace(self, matrices=super().__getitem__(rows).matrices, rows=self.rows[rows])
