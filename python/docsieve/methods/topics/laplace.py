"""The E-step of the correlated topic model: a Laplace approximation for each document.

A document with counts c has shares ``theta = softmax(eta, 0)`` and ``eta ~ N(mu, Sigma)``. Its
posterior is approximated by a normal at the eta that minimises

    f(eta) = (eta - mu)' Sigma^-1 (eta - mu) / 2 - sum_v c_v log(theta . beta_v),

with the inverse Hessian of f as its covariance. Inner loops run along rows, so that they vectorise.
"""

import numpy as np
from numba import njit

_kernel = njit(nogil=True, fastmath=True, cache=True, error_model="numpy")

_TOLERANCE = 1e-4  # on the Newton decrement, about twice the log density still to gain
_MOST_STEPS = 100
_LONGEST_STEP = 4.0


@_kernel
def infer(
    offsets: np.ndarray,
    terms: np.ndarray,
    counts: np.ndarray,
    beta: np.ndarray,
    mu: np.ndarray,
    precision: np.ndarray,
    etas: np.ndarray,
    ratios: np.ndarray,
) -> tuple[float, np.ndarray]:
    """Move each row of ``etas`` to its document's optimum, by Newton steps from where it is.

    ``beta`` is terms by topics. Writes ``c_v / (theta . beta_v)`` to ``ratios`` for each cell, and
    returns the sum of ``-f - log|Hessian| / 2`` and the lower triangle of the summed covariances.
    """
    n = len(mu)
    theta, pull, expected = np.empty(n + 1), np.empty(n), np.empty(n + 1)
    gradient, step, trial = np.empty(n), np.empty(n), np.empty(n)
    factor, scratch = np.empty((n, n)), np.empty((n, n))
    shares = np.empty((n, np.diff(offsets).max()))
    covariances, bound = np.zeros((n, n)), 0.0

    for d in range(len(etas)):
        cells = slice(offsets[d], offsets[d + 1])
        v, c, ratio, eta = terms[cells], counts[cells], ratios[cells], etas[d]
        length = c.sum()
        value = _evaluate(eta, v, c, beta, mu, precision, theta, pull, expected, ratio)
        stale, last_decrement = True, np.inf
        for _ in range(_MOST_STEPS):
            for k in range(n):
                gradient[k] = pull[k] + theta[k] * (length - expected[k])
            if stale:
                _factor_hessian(
                    v, c, beta, precision, theta, expected, ratio, shares, scratch, factor
                )
            decrement = _solve(factor, gradient, step)
            if decrement < _TOLERANCE:
                break
            # A factor is reused while it keeps converging fast: a new one costs many evaluations.
            stale, last_decrement = not stale and decrement > 0.25 * last_decrement, decrement
            longest = 0.0
            for k in range(n):
                longest = max(longest, abs(step[k]))
            size = min(1.0, _LONGEST_STEP / longest)
            for _ in range(30):
                for k in range(n):
                    trial[k] = eta[k] - size * step[k]
                tried = _evaluate(trial, v, c, beta, mu, precision, theta, pull, expected, ratio)
                if tried <= value - 1e-4 * size * decrement:
                    break
                size /= 2
                stale = True
            value = tried
            for k in range(n):
                eta[k] = trial[k]
        _factor_hessian(v, c, beta, precision, theta, expected, ratio, shares, scratch, factor)
        bound -= value
        for k in range(n):
            bound -= np.log(factor[k, k])
        _add_inverse(factor, scratch, covariances)
    return bound, covariances


@_kernel
def _evaluate(
    eta: np.ndarray,
    v: np.ndarray,
    c: np.ndarray,
    beta: np.ndarray,
    mu: np.ndarray,
    precision: np.ndarray,
    theta: np.ndarray,
    pull: np.ndarray,
    expected: np.ndarray,
    ratio: np.ndarray,
) -> float:
    """Return f, and fill theta, ``Sigma^-1 (eta - mu)`` and ``sum_v ratio_v beta_v``."""
    n = len(eta)
    top = max(eta.max(), 0.0)
    total = theta[n] = np.exp(-top)
    for k in range(n):
        theta[k] = np.exp(eta[k] - top)
        total += theta[k]
    for k in range(n + 1):
        theta[k] /= total
        expected[k] = 0.0
    value = 0.0
    for k in range(n):
        row = 0.0
        for j in range(n):
            row += precision[k, j] * (eta[j] - mu[j])
        pull[k] = row
        value += 0.5 * row * (eta[k] - mu[k])
    for i in range(len(v)):
        term = beta[v[i]]
        probability = 0.0
        for k in range(n + 1):
            probability += theta[k] * term[k]
        value -= c[i] * np.log(probability)
        weight = ratio[i] = c[i] / probability
        for k in range(n + 1):
            expected[k] += weight * term[k]
    return value


@_kernel
def _factor_hessian(
    v: np.ndarray,
    c: np.ndarray,
    beta: np.ndarray,
    precision: np.ndarray,
    theta: np.ndarray,
    expected: np.ndarray,
    ratio: np.ndarray,
    shares: np.ndarray,
    hessian: np.ndarray,
    factor: np.ndarray,
) -> None:
    """Fill ``factor`` with the Cholesky factor of the Hessian of f, or of a convex stand-in.

    With phi_v a term's topic shares, the Hessian is ``Sigma^-1 + N (diag theta - theta theta')``
    less ``sum_v c_v (diag phi_v - phi_v phi_v')``. The first part is positive definite, so
    shrinking the second always ends in a factor.
    """
    n, length = len(precision), c.sum()
    for i in range(len(v)):
        weight = ratio[i] / np.sqrt(c[i])
        for k in range(n):
            shares[k, i] = weight * theta[k] * beta[v[i], k]
    _gram(shares, len(v), hessian)
    for kept in (1.0, 0.9, 0.6, 0.0):
        for k in range(n):
            for j in range(k + 1):
                factor[k, j] = precision[k, j] - length * theta[k] * theta[j] + kept * hessian[k, j]
            factor[k, k] += theta[k] * (length - kept * expected[k])
        if _cholesky(factor):
            return


@_kernel
def _gram(rows: np.ndarray, width: int, out: np.ndarray) -> None:
    """The lower triangle of ``A A'`` for ``A = rows[:, :width]``, in tiles of two by four."""
    last = len(out) - 1
    for k0 in range(0, last + 1, 2):
        k1 = min(k0 + 1, last)
        for j0 in range(0, k1 + 1, 4):
            j1, j2, j3 = min(j0 + 1, last), min(j0 + 2, last), min(j0 + 3, last)
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = 0.0
            for i in range(width):
                x, y = rows[k0, i], rows[k1, i]
                a0, b0 = a0 + x * rows[j0, i], b0 + y * rows[j0, i]
                a1, b1 = a1 + x * rows[j1, i], b1 + y * rows[j1, i]
                a2, b2 = a2 + x * rows[j2, i], b2 + y * rows[j2, i]
                a3, b3 = a3 + x * rows[j3, i], b3 + y * rows[j3, i]
            out[k0, j0], out[k0, j1], out[k0, j2], out[k0, j3] = a0, a1, a2, a3
            out[k1, j0], out[k1, j1], out[k1, j2], out[k1, j3] = b0, b1, b2, b3


@_kernel
def _cholesky(a: np.ndarray) -> bool:
    """Replace the lower triangle by its Cholesky factor; False if it is not positive definite."""
    n = len(a)
    for j in range(n):
        pivot = a[j, j]
        for i in range(j):
            pivot -= a[j, i] * a[j, i]
        if pivot <= 1e-10:
            return False
        a[j, j] = np.sqrt(pivot)
        inverse = 1 / a[j, j]
        for k in range(j + 1, n):
            entry = a[k, j]
            for i in range(j):
                entry -= a[k, i] * a[j, i]
            a[k, j] = entry * inverse
    return True


@_kernel
def _solve(factor: np.ndarray, gradient: np.ndarray, step: np.ndarray) -> float:
    """Solve ``L L' step = gradient`` and return ``gradient . step``."""
    n = len(step)
    decrement = 0.0
    for k in range(n):
        entry = gradient[k]
        for j in range(k):
            entry -= factor[k, j] * step[j]
        step[k] = entry / factor[k, k]
        decrement += step[k] * step[k]
    for k in range(n - 1, -1, -1):
        entry = step[k] = step[k] / factor[k, k]
        for j in range(k):
            step[j] -= entry * factor[k, j]
    return decrement


@_kernel
def _add_inverse(factor: np.ndarray, inverse: np.ndarray, total: np.ndarray) -> None:
    """Add the lower triangle of ``(L L')^-1`` to ``total``, by way of ``inverse = L^-1``."""
    n = len(factor)
    for k in range(n):
        for j in range(k):
            inverse[k, j] = 0.0
        inverse[k, k] = 1.0
        for i in range(k):
            weight = factor[k, i]
            for j in range(i + 1):
                inverse[k, j] -= weight * inverse[i, j]
        scale = 1 / factor[k, k]
        for j in range(k + 1):
            inverse[k, j] *= scale
        for i in range(k + 1):
            weight = inverse[k, i]
            for j in range(i + 1):
                total[i, j] += weight * inverse[k, j]
