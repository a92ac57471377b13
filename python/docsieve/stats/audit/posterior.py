"""Draws of the coefficients of a model whose predictors are sums of terms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from docsieve.stats.audit import hamiltonian
from docsieve.stats.audit.terms import Term
from docsieve.threads import one_blas_thread

_SD_OF_LOG_SD = 0.7  # of a pooled term


def coefficients(
    terms: Sequence[Term],
    matrix: sparse.csr_array,
    likelihood: hamiltonian.Likelihood,
    n_draws: int,
    random: np.random.Generator,
) -> np.ndarray:
    """Coefficients by draws. Those that no row bears on are drawn from their priors.

    ``matrix`` has the terms' columns side by side, and the ``likelihood`` takes its product with
    the coefficients.
    """
    whole = _Scales.of(terms)
    touched = np.bincount(matrix.indices, minlength=matrix.shape[1]) > 0
    scales, matrix = _Scales(*(one[touched] for one in whole)), matrix[:, touched]
    transposed = matrix.T.tocsr()

    def of_parameters(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values = scales.coefficients(parameters)
        log, gradient = likelihood(matrix @ values)
        return log, scales.gradient(parameters, values, transposed @ gradient)

    fitted = np.append(touched, np.ones(whole.pooling.shape[1], bool))
    parameters = random.standard_normal((len(fitted), n_draws))
    with one_blas_thread():
        parameters[fitted] = hamiltonian.sample(of_parameters, int(fitted.sum()), n_draws, random)
    return whole.coefficients(parameters)


class _Scales(NamedTuple):
    """From standard normal parameters to coefficients, with a row for each coefficient.

    The last parameters are the pooled terms' log sds, which ``pooling`` hands to their terms.
    """

    sd: np.ndarray
    is_rate: np.ndarray
    pooling: np.ndarray

    @classmethod
    def of(cls, terms: Sequence[Term]) -> "_Scales":
        sd = np.array([[term.sd] for term in terms])
        is_rate = np.array([term.is_rate for term in terms])
        pooling = _SD_OF_LOG_SD * np.eye(len(terms))[:, [term.pooled for term in terms]]
        widths = [term.basis.shape[1] for term in terms]
        return cls(*(np.repeat(one, widths, axis=0) for one in (sd, is_rate, pooling)))

    def _sds(self, parameters: np.ndarray) -> np.ndarray:
        return self.sd * np.exp(self.pooling @ parameters[len(self.sd) :])

    def coefficients(self, parameters: np.ndarray) -> np.ndarray:
        own = parameters[: len(self.sd)].copy()
        own[self.is_rate] = np.square(np.square(own[self.is_rate]))
        return own * self._sds(parameters)

    def gradient(
        self, parameters: np.ndarray, coefficients: np.ndarray, gradient: np.ndarray
    ) -> np.ndarray:
        """In the parameters, from that in the coefficients."""
        own, z = gradient * self._sds(parameters), parameters[: len(self.sd)][self.is_rate]
        own[self.is_rate] *= 4 * z * np.square(z)
        return np.vstack([own, self.pooling.T @ (gradient * coefficients)])
