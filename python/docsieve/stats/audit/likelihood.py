"""The probability of a document's readings, with its true answer summed out.

With the linear predictors of `docsieve.stats.audit.model`, the standard says "relevant" with odds

    (1 + exp(TRUTH)) * (1 + HIDDEN) - 1

and given that, each reading independently is unsure, or else wrong, by a logistic law.
"""

from typing import NamedTuple

import numpy as np

from docsieve.stats.audit.sample import Sample

PREDICTORS = TRUTH, HIDDEN, MISS, FALSE_ALARM, UNSURE_IF_RELEVANT, UNSURE_IF_NOT = range(6)


class Likelihood(NamedTuple):
    """For documents by draws: the ``log`` probability of the readings; its ``gradient`` in each
    predictor; and the probability of being ``relevant``, given the readings."""

    log: np.ndarray
    gradient: np.ndarray
    relevant: np.ndarray


def odds_of_relevance(predictors: np.ndarray) -> np.ndarray:
    """Before any reading."""
    visible, hidden = np.exp(np.minimum(predictors[TRUTH], 30)), predictors[HIDDEN]
    return visible + hidden + visible * hidden


def likelihood(sample: Sample, rows: np.ndarray, predictors: np.ndarray) -> Likelihood:
    """``predictors`` are by documents by draws. The last two are left out if nobody was unsure."""
    yes, no, unsure, ruling = (
        one[rows, None] for one in (sample.yes, sample.no, sample.unsure, sample.ruling)
    )
    events = [  # each with the true answer that it is for, how often it happened, and of how many
        (MISS, 1, no, yes + no),
        (FALSE_ALARM, 0, yes, yes + no),
        (UNSURE_IF_RELEVANT, 1, unsure, yes + no + unsure),
        (UNSURE_IF_NOT, 0, unsure, yes + no + unsure),
    ][: len(predictors) - MISS]
    gradient = np.empty_like(predictors)
    log_given = [np.where(ruling == 1 - answer, -np.inf, 0) for answer in (0, 1)]
    for predictor, answer, times, trials in events:
        total = 1 + np.exp(predictors[predictor])
        log_given[answer] = (
            log_given[answer] + times * predictors[predictor] - trials * np.log(total)
        )
        gradient[predictor] = times - trials + trials / total

    odds = odds_of_relevance(predictors)
    if_relevant = odds * np.exp(log_given[1])
    either = if_relevant + np.exp(log_given[0])
    relevant = if_relevant / either
    for predictor, answer, _, _ in events:
        gradient[predictor] *= relevant if answer else 1 - relevant
    by_log_total = relevant * (1 + odds) / odds - 1  # the gradient in log(1 + odds)
    gradient[HIDDEN] = by_log_total / (1 + predictors[HIDDEN])
    gradient[TRUTH] = by_log_total * (odds - predictors[HIDDEN]) / (1 + odds)
    return Likelihood(np.log(either / (1 + odds)), gradient, relevant)
