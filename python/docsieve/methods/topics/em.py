"""Variational EM for the correlated topic model, with stm's bound and stopping rule."""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse, special

from docsieve.compiled import kernel
from docsieve.methods.topics.laplace import Model, Posteriors, infer
from docsieve.methods.topics.spectral import spectral_topics
from docsieve.progress import bar
from docsieve.threads import in_threads, one_blas_thread

_DOCUMENTS_PER_SLICE = 256
_START_VARIANCE = 20.0
_MOMENTUM = 0.95
_LONGEST_DRIFT = 0.5  # beyond this, a document has jumped to another mode
_LEAST_PROBABILITY = 1e-100
# EM's steps are too short. Near an optimum, any stride under 2 still converges.
_STRIDE = 1.9


class Fit(NamedTuple):
    """Topic shares by document, term probabilities by topic, the prior, and each step's bound."""

    theta: np.ndarray
    beta: np.ndarray
    mu: np.ndarray
    sigma: np.ndarray
    bounds: np.ndarray


def fit_ctm(counts: sparse.csr_array, n_topics: int, max_iterations: int, tolerance: float) -> Fit:
    """Fit until a plain step would change the bound by less than ``tolerance`` of itself."""
    with one_blas_thread(), bar(f"CTM, K = {n_topics}") as progress:
        beta = spectral_topics(counts, n_topics)
        mu, sigma = np.zeros(n_topics - 1), _START_VARIANCE * np.eye(n_topics - 1)
        etas = np.zeros((counts.shape[0], n_topics - 1))
        drift = np.zeros_like(etas)
        bounds: list[float] = []
        stride = 1.0
        while True:
            # An optimum drifts steadily. Where it is headed, one Newton step is often enough.
            before, etas = etas, etas + _MOMENTUM * drift
            bound, covariances, weights = expect(counts, beta, mu, sigma, etas)
            drift = etas - before
            drift[np.abs(drift).max(axis=1) > _LONGEST_DRIFT] = 0
            gain = bound - bounds[-1] if bounds else np.inf
            converged = bool(bounds) and abs(gain) / stride < tolerance * abs(bounds[-1])
            bounds.append(bound)
            progress.update()
            if converged or len(bounds) == max_iterations:
                break  # before an M-step, so that the shares are those that the model gives
            stride = _STRIDE if gain > 0 and len(bounds) > 2 else 1  # a plain step after a loss
            beta = _next_topics(beta, weights, stride)
            mu, sigma = _next_prior(mu, sigma, etas, covariances, stride)
    return Fit(shares(etas), beta, mu, sigma, np.array(bounds))


def _next_topics(beta: np.ndarray, weights: np.ndarray, stride: float) -> np.ndarray:
    """The M-step for the topics, ``stride`` times as long on the log scale."""
    best = _as_distributions(beta * weights)
    return _as_distributions(best * np.clip(best / beta, 0.5, 2) ** (stride - 1))


def _as_distributions(rows: np.ndarray) -> np.ndarray:
    rows = np.maximum(rows, _LEAST_PROBABILITY)
    return rows / rows.sum(axis=1, keepdims=True)


def _next_prior(
    mu: np.ndarray, sigma: np.ndarray, etas: np.ndarray, covariances: np.ndarray, stride: float
) -> tuple[np.ndarray, np.ndarray]:
    """The M-step for the prior, ``stride`` times as long on a path of positive definite sigmas."""
    centred = etas - etas.mean(axis=0)
    best = (covariances + centred.T @ centred) / len(etas)
    growth, directions = linalg.eigh(best, sigma)
    root = sigma @ directions * growth ** (stride / 2)
    return mu + stride * (etas.mean(axis=0) - mu), root @ root.T


def expect(
    counts: sparse.csr_array, beta: np.ndarray, mu: np.ndarray, sigma: np.ndarray, etas: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """Update ``etas`` in place. Return the bound, the summed covariances, and weights.

    ``beta * weights`` is the expected count of each term in each topic.
    """
    model = Model.of(beta, mu, sigma)

    def work(start: int) -> tuple[sparse.csr_array, Posteriors]:
        rows = slice(start, start + _DOCUMENTS_PER_SLICE)
        part = counts[rows]
        # One type of index, or the kernels would be compiled for each.
        part.indptr, part.indices = part.indptr.astype(np.int32), part.indices.astype(np.int32)
        return part, infer(part, model, etas[rows])

    bound = -0.5 * len(etas) * np.linalg.slogdet(sigma)[1]
    covariances, weights = np.zeros_like(sigma), np.zeros_like(model.beta)
    # Slices are added in their order, while the threads work on later ones.
    for part, found in in_threads(work, range(0, len(etas), _DOCUMENTS_PER_SLICE)):
        bound += found.bound
        covariances += found.covariances
        _add_weights(part.indptr, part.indices, found.ratios, found.theta, weights)
    return bound, covariances, weights[:, : len(beta)].T


@kernel
def _add_weights(
    offsets: np.ndarray, terms: np.ndarray, ratios: np.ndarray, theta: np.ndarray, total: np.ndarray
) -> None:
    """``total += R' theta`` for a sparse R, without the temporary that SciPy would make."""
    for d in range(len(theta)):
        for cell in range(offsets[d], offsets[d + 1]):
            ratio, row = ratios[cell], total[terms[cell]]
            for k in range(len(row)):
                row[k] += ratio * theta[d, k]


def shares(etas: np.ndarray) -> np.ndarray:
    """Topic shares from their log ratios to the last topic."""
    return special.softmax(np.pad(etas, ((0, 0), (0, 1))), axis=1)
