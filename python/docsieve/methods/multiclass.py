"""The predictor of a follow-up question: a multinomial logit on features that a project has."""

import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from docsieve.threads import one_blas_thread

_VIEWS = ("words", "vectors")
_VARIANCE = 8.0  # of each coefficient's prior, in log odds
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
    fit = partial(_fit, n_answers=n_answers, n_readers=len(readers))
    with one_blas_thread():
        slopes, intercepts = fit(x, answers[rows])
        each = np.split(slopes, np.cumsum([view.shape[1] for view in views])[:-1])
        log_odds = intercepts + sum(view @ own for view, own in zip(views, each, strict=True))
        folds = np.argsort(np.argsort(answers[rows], kind="stable")) % _N_FOLDS
        for held_out in (folds == fold for fold in np.unique(folds)):
            slopes, intercepts = fit(x[~held_out], answers[rows][~held_out])
            log_odds[rows[held_out]] = x[held_out] @ slopes + intercepts
    return softmax(log_odds, axis=1)


def _fit(
    x: sparse.csr_array, answers: np.ndarray, n_answers: int, n_readers: int
) -> tuple[np.ndarray, np.ndarray]:
    """Slopes by answers, and intercepts. With two answers, the first one's are zero.

    The readers have the last columns. Each is taken to have been right once for each answer, so
    that it counts even where no training label has an answer.
    """
    slopes, intercepts = np.zeros((x.shape[1], n_answers), np.float32), np.zeros(n_answers)
    n_right = n_readers * n_answers
    x = sparse.vstack(
        [x, sparse.eye_array(x.shape[1], format="csr")[x.shape[1] - n_right :]], "csr"
    )
    answers = np.append(answers, np.tile(np.arange(n_answers), n_readers))
    if len(used := np.unique(x.indices)):
        padded = sparse.vstack([x[:, used], sparse.csr_array((n_answers, len(used)))])
        weights = np.append(np.ones(len(answers)), np.full(n_answers, _MADE_UP))
        logit = LogisticRegression(C=_VARIANCE, max_iter=1000)
        with warnings.catch_warnings():  # many answers with few cases each are no mistake here
            warnings.filterwarnings("ignore", "The number of unique classes")
            logit.fit(padded, np.append(answers, np.arange(n_answers)), weights)
        n_fitted = len(logit.coef_)
        slopes[used, -n_fitted:], intercepts[-n_fitted:] = logit.coef_.T, logit.intercept_
    return slopes, intercepts
