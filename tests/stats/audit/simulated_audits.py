"""Made-up corpora, and audits of them by simulated coders."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from docsieve.stats.audit.checking import check_size, draw_check, importance
from docsieve.stats.audit.design import design
from docsieve.stats.audit.sample import Sample


def corpus(size, mean=-6, spread=3, error=1.0, seed=0):
    """The truth, and the probabilities of a learner whose log odds have this ``error``."""
    random = np.random.default_rng(seed)
    odds = random.normal(mean, spread, size)
    return random.random(size) < expit(odds), expit(odds + random.normal(0, error, size))


def first_readings(answers, probability, n, random, n_known=0):
    """An audit of ``n`` for a retrieval of what is likelier than 0.4."""
    retrieved = probability > 0.4
    plan = design(np.arange(len(answers)) >= n_known, probability, 2 * retrieved, n, random)
    return Sample.read_once(plan.strata, plan.draw(n), probability, retrieved, 1.0 * answers)


def adjudicated(sample, truth, random, n=None):
    """After a check by an adjudicator who answers as the truth."""
    n = n or check_size(sample.drawn.sum(), 1, alone=False)
    drawn = draw_check(importance([sample], [sample.read]), n, random.random(len(sample)))
    return replace(sample, ruling=np.where(np.isnan(drawn), np.nan, truth))


def flawless(truth, probability, n, random, n_known=0):
    """An audit in which the standard itself has given every answer."""
    sample = first_readings(truth, probability, n, random, n_known)
    return replace(sample, ruling=np.where(sample.read, truth, np.nan))


def covers(figure, value):
    ends = figure.interval()
    return ends["low"] - 1e-9 <= value <= ends["high"] + 1e-9


def width(figure):
    ends = figure.interval()
    return ends["high"] - ends["low"]
