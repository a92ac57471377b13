"""A regression that has the standard's answer as its outcome, or among its predictors.

The user's model is fitted to the whole corpus as each draw fills it in, and the fits are pooled by
Rubin's (1987) rules. So a standard error has two parts: that which any regression on these
documents has, and that from not having read them all.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy
from scipy import sparse
from scipy.special import expit

from docsieve.threads import one_blas_thread

# A yes-or-no outcome gets this many made-up cases of either kind for each coefficient, spread by
# leverage. Firth's correction has a half. It keeps a separated group's interval finite, and wide.
_MADE_UP = 0.1


class Cases(NamedTuple):
    """The distinct rows of the user's data.

    Attributes
    ----------
    x, y : the design matrix and the outcome for each answer that a row's documents may have:
        irrelevant and relevant, or those of a question.
    weights : each row's survey weight.
    clusters : each row's cluster, numbered from 0; None if documents are independent.
    """

    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    clusters: np.ndarray | None


class Fit(NamedTuple):
    """Coefficients, their covariance, and each one's degrees of freedom."""

    coefficients: np.ndarray
    covariance: np.ndarray
    degrees: np.ndarray

    def summary(self) -> dict[str, np.ndarray]:
        """``estimate``, ``se``, the 95% interval ``low`` to ``high``, and the ``p_value``."""
        estimate, se = self.coefficients, np.sqrt(np.diag(self.covariance))
        reach = scipy.stats.t.ppf(0.975, self.degrees) * se
        p_value = 2 * scipy.stats.t.sf(np.abs(estimate) / np.maximum(se, 1e-300), self.degrees)
        interval = {"low": estimate - reach, "high": estimate + reach}
        return {"estimate": estimate, "se": se, **interval, "p_value": p_value}


def regress(cases: Cases, counts: np.ndarray, model: str) -> Fit:
    """Fit a ``logit`` or ``linear`` model.

    ``counts`` has the numbers of documents by answers by rows: first as estimated, then by draws.
    """
    with one_blas_thread():
        each = counts.reshape(-1, counts.shape[2]).T
        (estimates, _), *drawn = map(_fitter(cases, each[0], model == "logit"), each)
    coefficients, covariances = map(np.array, zip(*drawn, strict=True))
    between = (1 + 1 / len(drawn)) * np.atleast_2d(np.cov(coefficients.T))
    covariance = covariances.mean(axis=0) + between
    missing = np.diag(between) / np.maximum(np.diag(covariance), 1e-300)
    n_independent = each[0].sum() if cases.clusters is None else cases.clusters.max() + 1
    degrees = 1 / (missing**2 / (len(drawn) - 1) + (1 - missing) ** 2 / max(n_independent - 1, 1))
    return Fit(estimates, covariance, degrees)


def _fitter(
    cases: Cases, expected: np.ndarray, is_logit: bool
) -> Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]:
    """From the numbers of documents to coefficients and their sandwich covariance."""
    from sklearn.linear_model import LogisticRegression  # slow to import

    y, weights = (
        np.concatenate(cases.y),
        np.tile(cases.weights / cases.weights.mean(), len(cases.y)),
    )
    x, usual = np.concatenate(cases.x), expected * weights
    # In orthonormal columns, a predictor such as the year troubles no solver.
    back = np.linalg.inv(np.linalg.qr(x * np.sqrt(usual)[:, None], mode="r"))
    x = x @ back
    is_binary = np.isin(y, (0, 1)).all()
    made_up = _MADE_UP * is_binary * usual * (x**2).sum(axis=1)
    # Where ``relevant`` is the outcome, the other half of the rows has the opposite cases already.
    opposites = len(cases.x) == 2 and np.array_equal(*cases.x) and (cases.y.sum(axis=0) == 1).all()
    logit_x, logit_y = (x, y) if opposites else (np.vstack([x, x]), np.append(y, 1 - y))
    logit = LogisticRegression(
        C=1e12, fit_intercept=False, solver="newton-cholesky", warm_start=True, tol=1e-7
    )
    by_cluster = (
        None if cases.clusters is None else _indicators(np.tile(cases.clusters, len(cases.y)))
    )

    def fit(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mass = counts * weights
        if is_logit:
            opposed = np.roll(made_up, len(cases.weights))
            padded = mass + made_up + opposed if opposites else np.append(mass + made_up, made_up)
            coefficients = logit.fit(logit_x, logit_y, padded).coef_[0]
            logit.coef_ = logit.coef_ + 0.01  # an equal draw's line search fails from the optimum
            fitted = expit(x @ coefficients)
            bread = np.linalg.pinv((x.T * ((mass + 2 * made_up) * fitted * (1 - fitted))) @ x)
        else:
            bread = np.linalg.pinv((x.T * mass) @ x)
            coefficients = bread @ (x.T @ (mass * y))
            fitted = x @ coefficients
        meat = (x.T * (made_up * (fitted**2 + (1 - fitted) ** 2))) @ x
        if by_cluster is None:
            meat += (x.T * (mass * weights * (y - fitted) ** 2)) @ x
        else:
            sums = by_cluster @ (x * (mass * (y - fitted))[:, None])
            meat += sums.T @ sums * len(sums) / max(len(sums) - 1, 1)
        return back @ coefficients, back @ bread @ meat @ bread @ back.T

    return fit


def _indicators(codes: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))
