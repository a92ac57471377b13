"""Rows of unit length."""

from typing import Any


def unit_rows(matrix: Any, *, copy: bool = True) -> Any:
    """The dense or sparse matrix with each row divided by its length. Rows of zeros stay."""
    from sklearn.preprocessing import normalize  # slow to import, and stored features need none

    return normalize(matrix, copy=copy) if matrix.size else matrix
