"""A sparse matrix that may be larger than memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from docsieve.threads import in_threads


@dataclass(frozen=True, eq=False)
class Chunked:
    """Chunk ``c`` has the rows from ``bounds[c]`` up to ``bounds[c + 1]``.

    ``load`` maps a chunk from disk, and it is let go as soon as it has been used.
    """

    load: Callable[[int], sparse.csr_array]
    bounds: Sequence[int]
    n_columns: int

    dtype = np.dtype(np.float32)

    @property
    def shape(self) -> tuple[int, int]:
        return self.bounds[-1], self.n_columns

    def __getitem__(self, rows: np.ndarray) -> sparse.csr_array:
        rows = np.asarray(rows, int)
        chunk_of = np.searchsorted(self.bounds, rows, "right") - 1
        parts = [
            self.load(chunk)[rows[chunk_of == chunk] - self.bounds[chunk]]
            for chunk in np.unique(chunk_of).tolist() or [0]
        ]
        places = np.argsort(np.argsort(chunk_of, kind="stable"))
        return sparse.vstack(parts, "csr")[places]

    def __matmul__(self, weights: np.ndarray) -> np.ndarray:
        chunks = range(len(self.bounds) - 1)
        return np.concatenate(
            list(in_threads(lambda c: self.load(c) @ weights, chunks, large=True))
        )
