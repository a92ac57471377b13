"""Retweets, reprints and boilerplate: a label for one says almost all about the others."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import safe_sparse_dot

_NEAR = 0.6  # the cosine of two texts' tf-idf; a few words changed in a sentence stay above it
_AT_ONCE = 200
DEEPEST = 5000  # of the ranked rows; further down, a label teaches little anyway


def first_distinct(
    words: sparse.csr_array, ranked: np.ndarray, labelled: list[int], n: int
) -> np.ndarray:
    """The first ``n`` ranked rows that are no near copy of a labelled row, or of one another.

    ``words`` has rows of unit length. If there are too few such rows, the first others follow.
    """
    chosen: list[int] = []
    for start in range(0, min(len(ranked), DEEPEST), _AT_ONCE):
        rows = ranked[start : start + _AT_ONCE]
        rows = rows[~_near(words, rows, [*labelled, *chosen]).any(axis=1)]
        near, free = _near(words, rows, rows), np.ones(len(rows), bool)
        for rank, row in enumerate(rows):
            if free[rank]:
                chosen.append(row)
                free &= ~near[rank]
        if len(chosen) >= n:
            break
    return np.array([*chosen, *ranked[~np.isin(ranked, chosen)][:n]][:n], int)


def _near(words: sparse.csr_array, rows: np.ndarray, others: np.ndarray | list[int]) -> np.ndarray:
    return safe_sparse_dot(words[rows], words[others].T, dense_output=True) >= _NEAR
