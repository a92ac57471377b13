"""The E-step of the correlated topic model: a Laplace approximation for each document.

A document with counts c has shares ``theta = softmax(eta, 0)`` and ``eta ~ N(mu, Sigma)``. Its
posterior is approximated by a normal at the eta that minimises

    f(eta) = (eta - mu)' Sigma^-1 (eta - mu) / 2 - sum_v c_v log(theta . beta_v),

with the inverse Hessian of f as its covariance. Topics are padded as `tiles` needs them: beta with
zeros, and Sigma with an identity matrix, which changes neither a step nor a determinant.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from docsieve.compiled import kernel
from docsieve.methods.topics.tiles import add_inverse, cholesky, dot, gram, padded, solve

_TOLERANCE = 1e-3  # on the Newton decrement, about twice the log density still to gain
_MOST_STEPS = 100
_SHORT_STEP, _LONGEST_STEP = 0.25, 4.0


class Model(NamedTuple):
    """The parameters as the kernels read them. ``beta`` is terms by topics."""

    beta: np.ndarray
    mu: np.ndarray
    precision: np.ndarray

    @classmethod
    def of(cls, beta: np.ndarray, mu: np.ndarray, sigma: np.ndarray) -> Self:
        """From topics by terms, and the prior's mean and covariance."""
        size = padded(len(beta))
        by_term, precision = np.zeros((beta.shape[1], size)), np.eye(size)
        by_term[:, : len(beta)], precision[: len(mu), : len(mu)] = beta.T, np.linalg.inv(sigma)
        return cls(by_term, np.array(mu, float), precision)


class Posteriors(NamedTuple):
    """What some documents give the M-step."""

    bound: float  # the sum of -f - log|Hessian| / 2
    covariances: np.ndarray  # their sum
    theta: np.ndarray  # documents by padded topics
    ratios: np.ndarray  # c_v / (theta . beta_v), for each non-zero cell


class _Document(NamedTuple):
    """Views of one document's slices in the arrays of `infer`."""

    terms: np.ndarray
    counts: np.ndarray
    length: float
    eta: np.ndarray
    theta: np.ndarray
    ratios: np.ndarray


class _Workspace(NamedTuple):
    """Room for one document at a time, since a kernel cannot allocate."""

    free: np.ndarray  # theta without the last topic, which has no eta
    deviation: np.ndarray  # eta - mu
    expected: np.ndarray  # sum_v ratio_v beta_v
    gradient: np.ndarray
    step: np.ndarray
    factor: np.ndarray
    scratch: np.ndarray
    shares: np.ndarray  # sqrt(c_v) phi_v, a row for each term


def infer(counts: sparse.csr_array, model: Model, etas: np.ndarray) -> Posteriors:
    """Move each row of ``etas`` to its document's optimum, by Newton steps from where it is."""
    n, size, longest = len(model.mu), len(model.precision), np.diff(counts.indptr).max()
    shapes = [(size,)] * 5 + [(size, size), (size, size), (longest, size)]
    work = _Workspace(*map(np.zeros, shapes))
    cells = counts.indptr, counts.indices, counts.data
    theta, ratios, total = np.zeros((len(etas), size)), np.zeros(counts.nnz), np.zeros((size, size))
    bound = _infer(*cells, model, work, etas, theta, ratios, total)
    upper = np.triu(total[:n, :n])
    return Posteriors(bound, upper + np.triu(upper, 1).T, theta, ratios)


@kernel
def _infer(
    offsets: np.ndarray,
    terms: np.ndarray,
    counts: np.ndarray,
    model: Model,
    work: _Workspace,
    etas: np.ndarray,
    theta: np.ndarray,
    ratios: np.ndarray,
    covariances: np.ndarray,
) -> float:
    bound = 0.0
    for d in range(len(etas)):
        cells = slice(offsets[d], offsets[d + 1])
        c = counts[cells]
        document = _Document(terms[cells], c, c.sum(), etas[d], theta[d], ratios[cells])
        bound -= _minimise(document, model, work)
        for k in range(len(model.mu)):
            bound -= np.log(work.factor[k, k])
        add_inverse(work.factor, work.scratch, covariances)
    return bound


@kernel
def _minimise(document: _Document, model: Model, work: _Workspace) -> float:
    """Move eta to the minimum of f. Return f there, and leave its Hessian factored."""
    eta, step = document.eta, work.step
    value, refactor, last_decrement = _evaluate(document, model, work), True, np.inf
    for _ in range(_MOST_STEPS):
        if refactor:
            _factor_hessian(document, model, work)
        for k in range(len(step)):
            step[k] = work.gradient[k]
        solve(work.factor, step)
        decrement, longest = dot(step, work.gradient), 0.0
        for k in range(len(eta)):
            longest = max(longest, abs(step[k]))
        if decrement < _TOLERANCE and longest < _SHORT_STEP:
            # So short a step is taken on trust: f is quadratic there, and the Hessian constant.
            for k in range(len(eta)):
                eta[k] -= step[k]
            if not refactor:
                _factor_hessian(document, model, work)
            return value - decrement / 2
        # A factor is reused while it keeps converging fast: a new one costs many evaluations.
        refactor, last_decrement = not refactor and decrement > 0.25 * last_decrement, decrement
        size, taken = min(1.0, _LONGEST_STEP / longest), 0.0
        for _ in range(30):
            for k in range(len(eta)):
                eta[k] -= (size - taken) * step[k]
            tried = _evaluate(document, model, work)
            if tried <= value - 1e-4 * size * decrement:
                break
            size, taken, refactor = size / 2, size, True
        value = tried
    _factor_hessian(document, model, work)
    return value


@kernel
def _evaluate(document: _Document, model: Model, work: _Workspace) -> float:
    """Return f at eta, and fill in theta, the ratios, ``expected`` and the gradient."""
    terms, counts, length, eta, theta, ratios = document
    n, expected = len(eta), work.expected
    top = 0.0
    for k in range(n):
        top = max(top, eta[k])
        work.deviation[k] = eta[k] - model.mu[k]
    total = theta[n] = np.exp(-top)
    for k in range(n):
        theta[k] = np.exp(eta[k] - top)
        total += theta[k]
    for k in range(len(theta)):
        theta[k] /= total
        expected[k] = 0.0
    value = 0.0
    for i in range(len(terms)):
        term = model.beta[terms[i]]
        probability = dot(theta, term)
        value -= counts[i] * np.log(probability)
        ratio = ratios[i] = counts[i] / probability
        for k in range(len(term)):
            expected[k] += ratio * term[k]
    for k in range(n):
        pull = dot(model.precision[k], work.deviation)
        value += 0.5 * pull * work.deviation[k]
        work.gradient[k] = pull + theta[k] * (length - expected[k])
    return value


@kernel
def _factor_hessian(document: _Document, model: Model, work: _Workspace) -> None:
    """Factor the Hessian of f where it was last evaluated, or else a convex stand-in.

    With phi_v a term's topic shares, the Hessian is ``Sigma^-1 + N (diag theta - theta theta')``
    less ``sum_v c_v (diag phi_v - phi_v phi_v')``. The first part is positive definite, so
    shrinking the second always ends in a factor.
    """
    terms, counts, length, _, _, ratios = document
    theta, factor, products = work.free, work.factor, work.scratch
    for k in range(len(model.mu)):
        theta[k] = document.theta[k]
    for i in range(len(terms)):
        weight, term = ratios[i] / np.sqrt(counts[i]), model.beta[terms[i]]
        for k in range(len(term)):
            work.shares[i, k] = weight * theta[k] * term[k]
    gram(work.shares, len(terms), products)
    for kept in (1.0, 0.9, 0.6, 0.0):
        for k in range(len(theta)):
            weight = length * theta[k]
            for j in range(len(theta)):
                factor[k, j] = model.precision[k, j] - weight * theta[j] + kept * products[k, j]
            factor[k, k] += theta[k] * (length - kept * work.expected[k])
        if cholesky(factor):
            return
