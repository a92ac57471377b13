"""Variational EM for the correlated topic model, with stm's bound and stopping rule."""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from docsieve.methods.topics.laplace import infer
from docsieve.methods.topics.spectral import spectral_topics
from docsieve.progress import bar
from docsieve.threads import in_threads, one_blas_thread

_DOCUMENTS_PER_SLICE = 256
_START_VARIANCE = 20.0
_LEAST_PROBABILITY = 1e-100


class Fit(NamedTuple):
    """Topic shares by document, term probabilities by topic, the prior, and each step's bound."""

    theta: np.ndarray
    beta: np.ndarray
    mu: np.ndarray
    sigma: np.ndarray
    bounds: np.ndarray


def fit_ctm(counts: sparse.csr_array, n_topics: int, max_iterations: int, tolerance: float) -> Fit:
    """Fit until the bound changes by less than ``tolerance`` of itself."""
    with one_blas_thread(), bar(f"CTM, K = {n_topics}") as progress:
        beta = spectral_topics(counts, n_topics)
        mu, sigma = np.zeros(n_topics - 1), _START_VARIANCE * np.eye(n_topics - 1)
        etas = np.zeros((counts.shape[0], n_topics - 1))
        bounds: list[float] = []
        for _ in range(max_iterations):
            bound, covariances, ratios = expect(counts, beta, mu, sigma, etas)
            theta = shares(etas)
            beta = np.maximum(beta * (ratios.T @ theta).T, _LEAST_PROBABILITY)
            beta /= beta.sum(axis=1, keepdims=True)
            mu = etas.mean(axis=0)
            sigma = (covariances + (etas - mu).T @ (etas - mu)) / len(etas)
            bounds.append(bound)
            progress.update()
            if len(bounds) > 1 and abs(bound - bounds[-2]) < tolerance * abs(bounds[-2]):
                break
    return Fit(theta, beta, mu, sigma, np.array(bounds))


def expect(
    counts: sparse.csr_array, beta: np.ndarray, mu: np.ndarray, sigma: np.ndarray, etas: np.ndarray
) -> tuple[float, np.ndarray, sparse.csr_array]:
    """Update ``etas`` in place; return the bound, the summed covariances and `infer`'s ratios."""
    offsets, terms = counts.indptr.astype(np.int64), counts.indices.astype(np.int32, copy=False)
    by_term, precision = np.ascontiguousarray(beta.T), np.linalg.inv(sigma)
    ratios = counts.copy()

    def work(start: int) -> tuple[float, np.ndarray]:
        end = start + _DOCUMENTS_PER_SLICE
        part = offsets[start : end + 1]
        return infer(part, terms, counts.data, by_term, mu, precision, etas[start:end], ratios.data)

    bound, lower = -0.5 * len(etas) * np.linalg.slogdet(sigma)[1], np.zeros_like(sigma)
    for part_bound, part_lower in in_threads(work, range(0, len(etas), _DOCUMENTS_PER_SLICE)):
        bound += part_bound
        lower += part_lower
    return bound, lower + np.tril(lower, -1).T, ratios


def shares(etas: np.ndarray) -> np.ndarray:
    """Topic shares from their log ratios to the last topic."""
    return special.softmax(np.pad(etas, ((0, 0), (0, 1))), axis=1)
