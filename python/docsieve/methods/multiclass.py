"""The predictor of a follow-up question: a multinomial logit on features that a project has."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from docsieve.threads import one_blas_thread

_VIEWS = ("words", "characters", "vectors")
_VARIANCE = 4.0  # of each coefficient's prior, in log odds
_N_FOLDS = 5
_MADE_UP = 0.01  # the weight of a featureless case of each answer, so that none is impossible


def predicted_answers(
    blocks: Mapping[str, Any], readers: Sequence[np.ndarray], answers: np.ndarray, n_answers: int
) -> np.ndarray:
    """Documents by answers: the probabilities, which for an answered document leave its own out.

    ``answers`` and each of the ``readers`` number each document's answer from 0, or have -1.

    Examples
    --------
    >>> words = np.repeat(np.eye(2), 10, axis=0)
    >>> answers = np.repeat([0, -1, 1, -1], 5)
    >>> predicted_answers({"words": words}, [], answers, 2)[[9, 19]].argmax(axis=1)
    array([0, 1])
    """
    views = [blocks[name] for name in _VIEWS if name in blocks]
    views += [1.0 * (own[:, None] == np.arange(n_answers)) for own in readers]
    rows = np.flatnonzero(answers >= 0)
    x = sparse.hstack([sparse.csr_array(view[rows]) for view in views], format="csr")
    # The coefficients lie in the span of these few rows, so the fit is made in a basis of it.
    lengths, axes = np.linalg.eigh((x @ x.T).toarray().astype(float))
    to_basis = axes[:, lengths > 1e-8] / np.sqrt(lengths[lengths > 1e-8])
    inside = axes[:, lengths > 1e-8] * np.sqrt(lengths[lengths > 1e-8])
    with one_blas_thread():
        slopes, intercepts = _fit(inside, answers[rows], n_answers)
        ends = np.cumsum([view.shape[1] for view in views])
        each = np.split((x.T @ (to_basis @ slopes)).astype(np.float32), ends[:-1])
        log_odds = intercepts + sum(view @ own for view, own in zip(views, each, strict=True))
        folds = np.argsort(np.argsort(answers[rows], kind="stable")) % _N_FOLDS
        for held_out in (folds == fold for fold in np.unique(folds)):
            slopes, intercepts = _fit(inside[~held_out], answers[rows][~held_out], n_answers)
            log_odds[rows[held_out]] = inside[held_out] @ slopes + intercepts
    return softmax(log_odds, axis=1)


def _fit(x: np.ndarray, answers: np.ndarray, n_answers: int) -> tuple[np.ndarray, np.ndarray]:
    """Slopes by answers, and intercepts."""
    if not x.size:
        return np.zeros((x.shape[1], n_answers)), np.zeros(n_answers)
    padded = np.vstack([x, np.zeros((n_answers, x.shape[1]))])
    weights = np.append(np.ones(len(x)), np.full(n_answers, _MADE_UP))
    logit = LogisticRegression(C=_VARIANCE, max_iter=1000)
    logit.fit(padded, np.append(answers, np.arange(n_answers)), weights)
    n_baseline = n_answers - len(logit.coef_)  # two answers get one set of coefficients
    return np.pad(logit.coef_.T, [(0, 0), (n_baseline, 0)]), np.pad(logit.intercept_, (n_baseline, 0))
