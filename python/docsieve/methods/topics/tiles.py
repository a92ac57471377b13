"""Cholesky factors and inverses of small matrices, built from one product that stays in registers.

At the size of a topic model, LAPACK's calls and the loops that numba vectorises spend more time
starting and ending than multiplying. Matrices here are C-ordered float64, padded to a multiple of
`WIDTH` columns. A symmetric one is held in its upper triangle; what lies below is undefined.
"""

import numpy as np

from docsieve.compiled import kernel, tile_product, unordered_kernel

HEIGHT, WIDTH = 4, 8

_tile, _row = tile_product(HEIGHT, WIDTH), tile_product(1, WIDTH)


def padded(size: int) -> int:
    """The next multiple of `WIDTH`."""
    return -(-size // WIDTH) * WIDTH


@kernel
def gram(a: np.ndarray, n_rows: int, out: np.ndarray) -> None:
    """Set ``out`` to ``A'A``, where A is the first rows of ``a``."""
    for row in range(0, len(out), HEIGHT):
        for column in range(row - row % WIDTH, len(out), WIDTH):
            _tile(out, 0.0, 1.0, a, a, 0, n_rows, row, column)


@kernel
def cholesky(a: np.ndarray) -> bool:
    """Replace A by the upper triangular U with ``U'U = A``; False unless A is positive definite."""
    for row in range(0, len(a), HEIGHT):
        columns = range(row - row % WIDTH, len(a), WIDTH)
        for column in columns:
            _tile(a, 1.0, -1.0, a, a, 0, row, row, column)
        for k in range(row, row + HEIGHT):
            pivot = a[k, k]
            for i in range(row, k):
                pivot -= a[i, k] * a[i, k]
            if pivot <= 1e-10:
                return False
            scale = 1 / np.sqrt(pivot)
            for column in columns:
                _row(a, scale, -scale, a, a, row, k, k, column)
    return True


@kernel
def solve(factor: np.ndarray, x: np.ndarray) -> None:
    """Replace x by ``(U'U)^-1 x``."""
    for k in range(len(x)):
        found = x[k] = x[k] / factor[k, k]
        rest, weights = x[k + 1 :], factor[k, k + 1 :]
        for j in range(len(rest)):
            rest[j] -= found * weights[j]
    for k in range(len(x) - 1, -1, -1):
        x[k] = (x[k] - dot(x[k + 1 :], factor[k, k + 1 :])) / factor[k, k]


@kernel
def add_inverse(factor: np.ndarray, lower: np.ndarray, total: np.ndarray) -> None:
    """Add ``(U'U)^-1 = L'L`` to ``total``, by way of ``lower``, which becomes ``L = U'^-1``."""
    n = len(factor)
    lower[:] = 0.0
    for row in range(0, n, HEIGHT):
        for column in range(0, row, WIDTH):
            _tile(lower, 0.0, -1.0, factor, lower, column, row, row, column)
        for k in range(row, row + HEIGHT):
            lower[k, k], scale = 1.0, 1 / factor[k, k]
            for column in range(0, k + 1, WIDTH):
                _row(lower, scale, -scale, factor, lower, row, k, k, column)
    for row in range(0, n, HEIGHT):
        for column in range(row - row % WIDTH, n, WIDTH):
            _tile(total, 1.0, 1.0, lower, lower, max(row, column), n, row, column)


@unordered_kernel
def dot(a: np.ndarray, b: np.ndarray) -> float:
    """The inner product, without a call to BLAS."""
    total = 0.0
    for k in range(len(a)):
        total += a[k] * b[k]
    return total
