"""A topic model that the user fitted with R's stm.

Such a model keeps no ids: its rows are the documents that had any of its terms, in the order of the
matrix that it was fitted to. So it comes with that matrix, and the two are checked to agree.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from docsieve.errors import InputError
from docsieve.features.text.dfm import Dfm
from docsieve.methods.topics.ctm import Ctm
from docsieve.methods.topics.em import Fit, shares

_MOST_MISFITS = 0.03
_REMEDY = "Give {dfm=} the matrix that the model was fitted to, with its rows in the same order."


def adopt_stm(
    dfm: Dfm,
    vocabulary: Sequence[str],
    term_counts: np.ndarray,
    theta: np.ndarray,
    beta: np.ndarray,
    mu: np.ndarray,
    sigma: np.ndarray,
    bounds: np.ndarray,
) -> Ctm:
    """The model as a `Ctm`, with stm's own shares and topic numbers, and a row for every id.

    ``mu`` has one row, or with prevalence covariates one per document. Further documents get the
    mean of those rows as their prior, which is widened by the rows' spread.
    """
    matched = dfm.match(vocabulary)
    counts = matched.counts[matched.counts.sum(axis=1) > 0]
    if counts.shape[0] != len(theta):
        raise InputError(
            f"The model has {len(theta):,} documents, and the matrix has {counts.shape[0]:,} with "
            "any of its terms.",
            _REMEDY,
        )
    if not np.array_equal(counts.sum(axis=0), term_counts):
        raise InputError("has other counts than the model saw.", _REMEDY, argument="dfm")
    # A document's shares are its posterior mode, so they explain its words no worse than its prior.
    prior = np.broadcast_to(shares(mu), theta.shape)
    misfits = _log_likelihoods(counts, theta, beta) < _log_likelihoods(counts, prior, beta) - 1
    if misfits.mean() > _MOST_MISFITS:
        raise InputError(
            f"The model's shares do not fit the words of {misfits.mean():.0%} of the rows of "
            "the matrix, so these have been reordered.",
            _REMEDY,
        )
    mean = mu.mean(axis=0)
    fit = Fit(theta, beta, mean, sigma + (mu - mean).T @ (mu - mean) / len(mu), bounds)
    return Ctm(len(beta), engine="stm").adopt(matched, fit, "stm")


def _log_likelihoods(counts: sparse.csr_array, theta: np.ndarray, beta: np.ndarray) -> np.ndarray:
    cells = counts.tocoo()
    probabilities = sum(theta[cells.row, k] * beta[k, cells.col] for k in range(len(beta)))
    return np.bincount(cells.row, cells.data * np.log(probabilities))
