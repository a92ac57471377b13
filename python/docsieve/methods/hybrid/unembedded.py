"""Features whose sentence vectors are made only for the documents that turn out to matter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from docsieve.features.blocks import Blocks, VectorFeatures, are_short, to_embed, with_vectors
from docsieve.features.text.tokens import mean_length

# In characters, of which two cores embed about 70,000 a second.
_QUICK_TO_EMBED = 2_000_000
_LEAST_OF_LONG_TEXTS = 400_000  # words rank them well, so their shortlist can be short
_SAMPLE = 100_000
_LEAD = 400
_FEWEST = 50  # documents


def is_quick_to_embed(texts: Sequence[str]) -> bool:
    """Whether embedding all of these takes about half a minute at most."""
    return len(texts) <= _FEWEST or len(texts) * mean_length(texts) <= _QUICK_TO_EMBED


class VectorSource:
    """A corpus's vectors, each made when it is first asked for.

    A text that is not read by passage is embedded by its lead alone. That is enough to choose what
    to label, since its words are all read, and takes a third of the time for news.

    Attributes
    ----------
    sample : rows spread evenly over the corpus, which stand for it wherever a mean is needed.
    least_listed : the size of the shortest shortlist.
    """

    def __init__(
        self, texts: Sequence[str], blocks: Mapping[str, Any], view: VectorFeatures
    ) -> None:
        # Texts that lie on disk come in one read if they are taken together.
        self._texts: Any = texts if hasattr(texts, "take") else np.array(texts, object)
        self._made: dict[int, np.ndarray] = {}
        self._passages = Blocks({name: b for name, b in blocks.items() if name == "passages"})
        length = mean_length(texts)
        size = min(max(int(_SAMPLE / length), _FEWEST), len(texts))
        self.sample = np.arange(size) * len(texts) // size
        budget = _QUICK_TO_EMBED if are_short(texts) else _LEAST_OF_LONG_TEXTS
        self.least_listed = max(int(budget / length), _FEWEST)
        self._view = view
        self._none = view.fit_transform(self._to_embed(self.sample))[:0]

    def texts(self, rows: np.ndarray) -> list[str]:
        """The texts of these rows."""
        return list(self._texts.take(rows))

    def _to_embed(self, rows: np.ndarray) -> Sequence[str]:
        if self._passages.matrices:
            return to_embed(self.texts(rows), self._passages[rows].matrices)
        return [text[:_LEAD] for text in self.texts(rows)]

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        """Those of these documents, or of their passages, below one another."""
        new = np.array([row for row in rows.tolist() if row not in self._made], int)
        if new.size:
            passages = self._passages.matrices.get("passages")
            counts = passages.counts[new] if passages else np.ones(len(new), int)
            made = np.split(self._view.transform(self._to_embed(new)), counts.cumsum()[:-1])
            self._made.update(zip(new.tolist(), made, strict=True))
        return np.concatenate([self._none, *(self._made[row] for row in rows.tolist())])


@dataclass(frozen=True, eq=False)
class Unembedded(Blocks):
    """Blocks that lack their vectors, of the documents at ``rows`` of a ``source``."""

    rows: np.ndarray
    source: VectorSource

    def __getitem__(self, rows: np.ndarray) -> "Unembedded":
        return replace(self, matrices=super().__getitem__(rows).matrices, rows=self.rows[rows])

    def with_vectors(self) -> dict[str, Any]:
        """The blocks, vectors among them."""
        return with_vectors(self.matrices, self.source.vectors(self.rows))
