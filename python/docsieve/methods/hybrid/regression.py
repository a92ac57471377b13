"""Bayesian logistic regression on blocks of features, each with a prior variance of its own.

The log odds are ``f = offset + sum_b X_b w_b`` with ``w_b ~ N(0, v_b I)``. With few labels it is
solved over documents, with the kernel ``K = sum_b v_b X_b X_b'``, by Laplace's approximation
(Rasmussen and Williams 2006, section 3.4). That gives in closed form each document's score had
its own label been left out.
"""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse
from scipy.linalg import blas, lapack
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit
from sklearn.model_selection import KFold
from sklearn.utils.extmath import safe_sparse_dot

_VARIANCE = 6.0  # of the log odds that one view gives; a wider prior would fit coders' slips
_MOST_IN_KERNEL = 2000  # labels; work over documents grows with the cube of their number
_TOLERANCE = 1e-5


class Fit(NamedTuple):
    """Each block's weights, and the labelled documents' held-out log odds."""

    weights: dict[str, np.ndarray]
    held_out: np.ndarray


def view_variances(blocks: Collection[str]) -> dict[str, float]:
    """The prior variance of each view's weights. Where words stand alone, they get two shares.

    >>> view_variances(["words", "vectors", "hints"])
    {'words': 12.0, 'vectors': 6.0}
    """
    views = {name: _VARIANCE for name in ("words", "characters", "vectors") if name in blocks}
    return views if "characters" in views else views | {"words": 2 * _VARIANCE}


def prior_variances(blocks: Collection[str]) -> dict[str, float]:
    """Those of all the blocks. One that is no view has weights in log odds, of variance 1."""
    return dict.fromkeys(blocks, 1.0) | view_variances(blocks)


def fit_blocks(
    blocks: Mapping[str, Any],
    variances: Mapping[str, float],
    offset: np.ndarray,
    relevant: np.ndarray,
    seed: int | None,
) -> Fit:
    """Fit the labelled documents."""
    if len(relevant) > _MOST_IN_KERNEL:
        return _over_features(blocks, variances, offset, relevant, seed)
    kernel: Any = sum(variances[name] * _gram(block) for name, block in blocks.items())
    dual = _mode(kernel, offset, relevant)
    odds = offset + kernel @ dual
    held_out = odds - dual * _variances_left_out(kernel, odds)
    weights = {name: variances[name] * (block.T @ dual) for name, block in blocks.items()}
    return Fit(weights, held_out)


def weighted(blocks: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> Any:
    """What the blocks add to the log odds. One that is missing counts as that of a mean text."""
    parts = [blocks[n] @ w.astype(blocks[n].dtype) for n, w in weights.items() if n in blocks]
    return np.sum(parts, axis=0, dtype=float)


def _gram(block: Any) -> np.ndarray:
    if not sparse.issparse(block):
        return (block @ block.T).astype(float)
    # A sparse product is slow on the columns that many rows share, so those go through BLAS.
    common = np.bincount(block.indices, minlength=block.shape[1]) > block.shape[0] / 20
    rare = block[:, ~common]
    return _gram(block[:, common].toarray()) + safe_sparse_dot(rare, rare.T, dense_output=True)


def _curvature(odds: np.ndarray) -> np.ndarray:
    return np.maximum(expit(odds) * expit(-odds), 1e-6)


def _mode(kernel: np.ndarray, offset: np.ndarray, relevant: np.ndarray) -> np.ndarray:
    """The ``dual`` of the mode ``f = offset + K dual``, by Newton's steps."""

    def times_kernel(vector: np.ndarray) -> np.ndarray:
        return blas.dsymv(1.0, kernel.T, vector)

    def loss(dual: np.ndarray) -> float:
        shift = times_kernel(dual)
        odds = offset + shift
        return dual @ shift / 2 + np.logaddexp(0, np.where(relevant, -odds, odds)).sum()

    def newton_step(dual: np.ndarray) -> np.ndarray:
        # Most eigenvalues of B are near 1, so conjugate gradients beat a factorisation.
        odds = offset + times_kernel(dual)
        root, residual = np.sqrt(_curvature(odds)), relevant - expit(odds) - dual
        b = LinearOperator(kernel.shape, lambda v: v + root * times_kernel(root * v), dtype=float)
        return residual - root * cg(b, root * times_kernel(residual), rtol=_TOLERANCE)[0]

    dual = np.zeros(len(relevant))
    value, gain = loss(dual), np.inf
    while gain > 0.01:
        step = newton_step(dual)
        while (tried := loss(dual + step)) > value + 1e-9:
            step /= 2
        dual, value, gain = dual + step, tried, value - tried
    return dual


def _variances_left_out(kernel: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """The variance of each document's log odds, given all the other labels."""
    noise = 1 / _curvature(odds)
    # The transpose of a symmetric matrix is itself, in the order that LAPACK need not copy.
    factor = lapack.dpotrf((kernel + np.diag(noise)).T, lower=True, overwrite_a=True)[0]
    inverse = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
    return 1 / np.einsum("ij,ij->j", inverse, inverse) - noise


def _over_features(
    blocks: Mapping[str, Any],
    variances: Mapping[str, float],
    offset: np.ndarray,
    relevant: np.ndarray,
    seed: int | None,
) -> Fit:
    """The same model by L-BFGS, with held-out scores from five folds."""
    scales = np.concatenate([np.full(b.shape[1], variances[n] ** 0.5) for n, b in blocks.items()])
    joined = sparse.hstack([sparse.csr_array(block) for block in blocks.values()], format="csr")
    used = np.unique(joined.indices)  # the other weights stay 0
    joined = (joined @ sparse.diags_array(scales))[:, used]

    def solve(rows: np.ndarray, start: np.ndarray) -> np.ndarray:
        features, labels = joined[rows], relevant[rows]

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            odds = offset[rows] + features @ weights
            value = weights @ weights / 2 + np.logaddexp(0, np.where(labels, -odds, odds)).sum()
            return value, weights + features.T @ (expit(odds) - labels)

        return optimize.minimize(loss, start, jac=True, method="L-BFGS-B", tol=_TOLERANCE).x

    held_out, by_fold = offset.astype(float), []
    for train, test in KFold(5, shuffle=True, random_state=seed).split(joined):
        by_fold.append(solve(train, np.zeros(len(used))))
        held_out[test] += joined[test] @ by_fold[-1]
    scaled = np.zeros(len(scales))
    scaled[used] = solve(np.arange(len(relevant)), np.mean(by_fold, axis=0))
    ends = np.cumsum([block.shape[1] for block in blocks.values()])
    weights = np.split(scales * scaled, ends[:-1])
    return Fit(dict(zip(blocks, weights, strict=True)), held_out)
