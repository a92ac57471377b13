"""A logistic model of an audit's answers, with a random intercept for each group.

    logit P(relevant) = a + b * (the learner's log odds) + c * retrieved + u[group]

with u ~ Normal(0, tau^2). The sample is drawn by such predictors, so the fit takes no weights.
The posterior is Laplace's approximation at each of a few values of tau, weighted by their evidence.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit, logit, softmax

from docsieve.stats.audit.intervals import KNOWN, Audit

DRAWS = 1000
_PRIOR_MEAN = np.array([0.0, 1.0, 0.0])  # the learner as it is
_PRIOR_SD = np.array([3.0, 1.5, 2.0])
_TAUS = np.array([0.1, 0.3, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0])
_TAU_PRIOR = np.gradient(_TAUS) * np.exp(-_TAUS / 0.5)  # exponential, with a mean of 0.5
_BIN = 0.5  # unread documents whose log odds are this close are predicted together
_MOST_STEPS = 100


class _Fit(NamedTuple):
    """The mode for one tau, and the normal approximation around it."""

    fixed: np.ndarray
    covariance: np.ndarray
    effects: np.ndarray
    effect_sd: np.ndarray  # given the fixed effects
    effect_slopes: np.ndarray  # on the fixed effects
    log_evidence: np.ndarray


class PooledModel:
    """The fitted model. ``groups`` numbers each document's group from 0."""

    def __init__(
        self, audit: Audit, retrieved: np.ndarray, groups: np.ndarray, n_groups: int
    ) -> None:
        log_odds = logit(np.clip(audit.chance, 1e-6, 1 - 1e-6))
        predictors = np.column_stack([np.ones(len(groups)), log_odds, retrieved])
        answered = audit.seen & (audit.strata != KNOWN)
        self._answers = predictors[answered], audit.labels[answered], groups[answered]
        fits = [_fit(*self._answers, n_groups, tau) for tau in _TAUS]
        self._fits = _Fit(*map(np.array, zip(*fits, strict=True)))  # each with a row for each tau
        self._weights = softmax(self._fits.log_evidence + np.log(_TAU_PRIOR))
        self._found = np.bincount(groups[audit.seen], audit.labels[audit.seen], n_groups)

        unseen = ~audit.seen
        bins = np.round(log_odds / _BIN).astype(int) * 2 + retrieved
        keys = groups * (np.ptp(bins) + 1) + bins - bins.min()
        _, first, cell = np.unique(keys[unseen], return_index=True, return_inverse=True)
        self._sizes, self._groups = np.bincount(cell), groups[unseen][first]
        self._cells = predictors[unseen][first]
        self._cells[:, 1] = np.bincount(cell, log_odds[unseen]) / self._sizes

        random = np.random.default_rng(0)
        self._chosen = random.choice(len(_TAUS), DRAWS, p=self._weights)
        roots = np.linalg.cholesky(self._fits.covariance)[self._chosen]
        self._shifts = np.einsum("dij,dj->di", roots, random.standard_normal(roots.shape[:2]))

    def expected(self) -> np.ndarray:
        """Each group's number relevant: those seen, and the probabilities of the others."""
        log_odds = self._fits.fixed @ self._cells.T + self._fits.effects[:, self._groups]
        unseen = self._sizes * (self._weights @ expit(log_odds))
        return self._found + np.bincount(self._groups, unseen, len(self._found))

    def draw(self, group: int, random: np.random.Generator) -> np.ndarray:
        """Draws of a group's number relevant. All groups share the draws of a, b, c and tau."""
        fits, chosen = self._fits, self._chosen
        shift = (fits.effect_slopes[chosen, group] * self._shifts).sum(axis=1)
        effect = random.normal(fits.effects[chosen, group] + shift, fits.effect_sd[chosen, group])
        own = slice(*np.searchsorted(self._groups, [group, group + 1]))
        rates = expit((fits.fixed[chosen] + self._shifts) @ self._cells[own].T + effect[:, None])
        return self._found[group] + random.binomial(self._sizes[own], rates).sum(axis=1)

    def check(self, group: int, random: np.random.Generator) -> float:
        """How often a typical group (u = 0) would get answers as surprising as this one's.

        Surprise is the sum of the absolute Pearson residuals, in which one relevant document
        among the very unlikely counts for more than several among the doubtful.
        """
        predictors, labels, groups = self._answers
        log_odds = predictors[groups == group] @ (self._weights @ self._fits.fixed)
        simulated = random.random((DRAWS, len(log_odds))) < expit(log_odds)
        surprise = -2 * np.sinh(log_odds / 2)  # of a relevant answer, less that of the other
        return float(np.mean(simulated @ surprise >= labels[groups == group] @ surprise - 1e-9))


def _fit(
    predictors: np.ndarray, labels: np.ndarray, groups: np.ndarray, n_groups: int, tau: float
) -> _Fit:
    """Newton's method. The group effects are independent given the rest, so they are solved out."""

    def log_posterior(fixed: np.ndarray, effects: np.ndarray) -> float:
        log_odds = predictors @ fixed + effects[groups]
        penalty = np.sum(((fixed - _PRIOR_MEAN) / _PRIOR_SD) ** 2) + np.sum((effects / tau) ** 2)
        return float(log_expit((2 * labels - 1) * log_odds).sum() - penalty / 2)

    def by_group(values: np.ndarray) -> np.ndarray:
        return np.bincount(groups, values, n_groups)

    fixed, effects = _PRIOR_MEAN, np.zeros(n_groups)
    for _ in range(_MOST_STEPS):
        fitted = expit(predictors @ fixed + effects[groups])
        variance = fitted * (1 - fitted)
        precision = by_group(variance) + tau**-2
        cross = np.column_stack([by_group(variance * column) for column in predictors.T])
        slopes = -cross / precision[:, None]
        information = (predictors.T * variance) @ predictors + np.diag(_PRIOR_SD**-2)
        covariance = np.linalg.inv(information + cross.T @ slopes)

        effect_score = by_group(labels - fitted) - effects / tau**2
        score = predictors.T @ (labels - fitted) - (fixed - _PRIOR_MEAN) / _PRIOR_SD**2
        step = covariance @ (score + slopes.T @ effect_score)
        effect_step = effect_score / precision + slopes @ step
        reached = log_posterior(fixed, effects)
        if score @ step + effect_score @ effect_step < 1e-6:
            break
        while log_posterior(fixed + step, effects + effect_step) < reached:
            step, effect_step = step / 2, effect_step / 2
        fixed, effects = fixed + step, effects + effect_step
    log_volume = np.linalg.slogdet(covariance)[1] - np.log(precision * tau**2).sum()
    return _Fit(fixed, covariance, effects, precision**-0.5, slopes, reached + log_volume / 2)
