"""Bayesian logistic regression on blocks of features, each with a prior variance of its own.

The log odds are ``f = offset + sum_b X_b w_b`` with ``w_b ~ N(0, v_b I)``. With few labels it is
solved over documents, with the kernel ``K = sum_b v_b X_b X_b'``, by Laplace's approximation
(Rasmussen and Williams 2006, section 3.4). That gives in closed form both what each block adds to
the evidence and each document's score had its own label been left out.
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

# Work over documents grows with the cube of their number. Past this many, a sample sets the mix
# and the regression is solved over features.
_MOST_IN_KERNEL = 2000
_SAMPLE = 1000
_STEP_ERROR = 1e-5
_PRIOR_WEIGHT = 2.0  # how many well-determined directions the prior variances count for


class Mixture(NamedTuple):
    """Each block's weights and variance, and the labelled documents' held-out log odds."""

    weights: dict[str, np.ndarray]
    variances: dict[str, float]
    held_out: np.ndarray


def fit_mixture(
    blocks: Mapping[str, Any],
    variances: Mapping[str, float],
    mixed: Collection[str],
    offset: np.ndarray,
    relevant: np.ndarray,
    seed: int | None,
) -> Mixture:
    """Fit the labelled documents. The ``mixed`` blocks share their summed variance by evidence."""
    many = len(relevant) > _MOST_IN_KERNEL
    sample = np.arange(len(relevant))
    if many:
        sample = np.random.default_rng(seed).permutation(sample)[:_SAMPLE]
    grams = {name: _gram(block[sample]) for name, block in blocks.items()}
    task = (offset[sample], relevant[sample])
    variances = dict(variances)
    kernel = _kernel(grams, variances)
    dual = _mode(kernel, *task, np.zeros(len(sample)))
    precision = _precision(kernel, task[0] + kernel @ dual)

    # MacKay's update: a block's squared weights over the number of directions that it determines.
    supported = {
        name: (variances[name] ** 2 * (dual @ grams[name] @ dual) + _PRIOR_WEIGHT * variances[name])
        / (variances[name] * _trace(precision, grams[name]) + _PRIOR_WEIGHT)
        for name in mixed
    }
    # The sum stays fixed: with a rare class, Laplace's evidence favours too little variance.
    total = sum(variances[name] for name in mixed)
    variances |= {name: float(total * v / sum(supported.values())) for name, v in supported.items()}
    if many:
        return _over_features(blocks, variances, offset, relevant, seed)

    kernel = _kernel(grams, variances)
    dual = _mode(kernel, *task, dual)
    odds = offset + kernel @ dual
    held_out = odds - dual * _variances_left_out(kernel, odds)
    weights = {name: variances[name] * (block.T @ dual) for name, block in blocks.items()}
    return Mixture(weights, variances, held_out)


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


def _kernel(grams: Mapping[str, np.ndarray], variances: Mapping[str, float]) -> Any:
    return sum(variances[name] * gram for name, gram in grams.items())


def _curvature(odds: np.ndarray) -> np.ndarray:
    return np.maximum(expit(odds) * expit(-odds), 1e-6)


def _mode(
    kernel: np.ndarray, offset: np.ndarray, relevant: np.ndarray, dual: np.ndarray
) -> np.ndarray:
    """The mode as ``f = offset + K dual``, by Newton's steps from this ``dual``."""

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
        return residual - root * cg(b, root * times_kernel(residual), rtol=_STEP_ERROR)[0]

    value, gain = loss(dual), np.inf
    while gain > 0.01:
        step = newton_step(dual)
        while (tried := loss(dual + step)) > value + 1e-9:
            step /= 2
        dual, value, gain = dual + step, tried, value - tried
    return dual


def _factor(kernel: np.ndarray, odds: np.ndarray, dtype: type) -> np.ndarray:
    """The lower Cholesky factor of ``K + W^-1``, for the curvature W at these odds."""
    noisy: np.ndarray = kernel.astype(dtype)
    noisy[np.diag_indices_from(noisy)] += 1 / _curvature(odds)
    # The transpose of a symmetric matrix is itself, in the order that LAPACK need not copy.
    return lapack.get_lapack_funcs("potrf", [noisy])(noisy.T, lower=True, overwrite_a=True)[0]


def _precision(kernel: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """A triangle of ``(K + W^-1)^-1``. It only sets the mix, for which single precision will do."""
    return lapack.spotri(_factor(kernel, odds, np.float32), lower=True, overwrite_c=True)[0].T


def _trace(triangle: np.ndarray, gram: np.ndarray) -> float:
    """That of the product of two symmetric matrices, given a triangle of one."""
    return 2 * np.vdot(triangle, gram) - np.diag(triangle) @ np.diag(gram)


def _variances_left_out(kernel: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """The variance of each document's log odds, given all the other labels."""
    inverse = lapack.dtrtri(_factor(kernel, odds, float), lower=True, overwrite_c=True)[0]
    return 1 / np.einsum("ij,ij->j", inverse, inverse) - 1 / _curvature(odds)


def _over_features(
    blocks: Mapping[str, Any],
    variances: dict[str, float],
    offset: np.ndarray,
    relevant: np.ndarray,
    seed: int | None,
) -> Mixture:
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

        return optimize.minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-5).x

    held_out, by_fold = offset.astype(float), []
    for train, test in KFold(5, shuffle=True, random_state=seed).split(joined):
        by_fold.append(solve(train, np.zeros(len(used))))
        held_out[test] += joined[test] @ by_fold[-1]
    scaled = np.zeros(len(scales))
    scaled[used] = solve(np.arange(len(relevant)), np.mean(by_fold, axis=0))
    ends = np.cumsum([block.shape[1] for block in blocks.values()])
    weights = np.split(scales * scaled, ends[:-1])
    return Mixture(dict(zip(blocks, weights, strict=True)), variances, held_out)
