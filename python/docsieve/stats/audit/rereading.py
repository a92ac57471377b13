"""Which of an audit's answers to read again, and how often the coders slip.

``relevant`` and ``irrelevant`` count each document's readings so far, whoever asked for them. A
document's label is their majority, and open on a tie. Rereading cures slips, which do not repeat.
It cannot cure an error that every reading makes.
"""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit, softmax

from docsieve.stats.audit.design import inclusion_probabilities
from docsieve.stats.audit.intervals import KNOWN, Audit, Interval, estimate_recall

_ASSUMED_SLIPS = 0.05  # the rule is built for coders no worse than this
_TOLERANCE = 0.1  # over the number drawn: the error that one answer may be expected to cause
_MOST_READINGS = 7
_RANDOM_SHARE = 0.06  # is read twice whatever its answer
_FURTHER_SHARE = 0.25  # of those again, and so on, so that no round holds only surprises
_N_SLIPS, _N_SHARES = 200, 40  # points at which the likelihood is taken


def majority(relevant: np.ndarray, irrelevant: np.ndarray) -> np.ndarray:
    """Each document's label as 1 or 0, or NaN if its readings are tied or it has none."""
    return np.where(relevant == irrelevant, np.nan, relevant > irrelevant)


def due(
    audit: Audit,
    retrieved: np.ndarray,
    relevant: np.ndarray,
    irrelevant: np.ndarray,
    lottery: np.ndarray,
) -> np.ndarray:
    """Whether each document is due another reading.

    One is due if its readings are tied, if its label is both weighty and doubtful, or by lot. That
    depends on no other document's readings, so they may be done in any order.

    Parameters
    ----------
    retrieved : whether the retrieval has each document, or an array of retrievals by documents.
    lottery : a uniform random number for each document, the same at every call.

    Examples
    --------
    >>> strata, drawn = np.repeat([0, 1], [20, 980]), np.arange(1000) < 120
    >>> relevant = 1 * ((strata == 0) | (np.arange(1000) == 77))
    >>> audit = Audit(strata, np.where(strata == 0, 0.9, 0.001), drawn, 1.0 * relevant)
    >>> np.flatnonzero(due(audit, strata == 0, relevant, drawn - relevant, np.ones(1000)))
    array([77])
    """
    readings = relevant + irrelevant
    answered = audit.drawn & (audit.strata != KNOWN) & (readings > 0)
    error = _expected_error(audit, np.atleast_2d(retrieved).any(axis=0), relevant - irrelevant)
    doubtful = (error * audit.drawn.sum() > _TOLERANCE) & (readings < _MOST_READINGS)
    by_lot = lottery < _RANDOM_SHARE * _FURTHER_SHARE ** (readings - 1.0)
    return answered & (doubtful | by_lot | (relevant == irrelevant))


def _expected_error(audit: Audit, retrieved: np.ndarray, lead: np.ndarray) -> np.ndarray:
    """The probability that a label is wrong, times its effect on precision or on recall."""
    known = audit.strata == KNOWN
    n_found = max((audit.labels[known] == 1).sum() + audit.chance[retrieved & ~known].sum(), 1)
    # A learner that knows nothing yet expects misses everywhere, which would leave all in doubt.
    expected = audit.chance[~retrieved & ~known].sum()
    n_missed = min(expected, n_found)
    prior = np.where(retrieved, audit.chance, audit.chance * n_found / max(expected, n_found))
    log_odds = logit(np.clip(prior, 1e-6, 0.99)) + lead * logit(1 - _ASSUMED_SLIPS)
    wrong = expit(-np.sign(lead) * log_odds)
    probability = inclusion_probabilities(audit.strata, audit.drawn)
    slope = np.where(retrieved, 1 / n_found, n_found / (n_found + n_missed) ** 2)
    return wrong * slope / np.where(audit.drawn, probability, np.inf)


def slip_rate(audit: Audit, relevant: np.ndarray, irrelevant: np.ndarray) -> Interval:
    """The probability that one reading is wrong; NaN until a document has been read twice.

    Counting reversals among the reread answers would overstate it, as surprises are reread most.
    This is from the likelihood of all the readings, in which each document's true label is
    unknown. A likelihood is the same whichever readings were asked for on sight of earlier ones.
    """
    answered = audit.drawn & (audit.strata != KNOWN) & (relevant + irrelevant > 0)
    if not (answered & (relevant + irrelevant > 1)).any():
        return Interval(np.nan, np.nan, np.nan)
    # Even steps in the angle are Jeffreys' prior, for the slips and for a stratum's relevant share.
    slips = np.sin(np.linspace(0, np.pi / 4, _N_SLIPS))[:, None] ** 2
    shares = np.sin((np.arange(_N_SHARES) + 0.5) / _N_SHARES * np.pi / 2) ** 2
    log_posterior = np.zeros(_N_SLIPS)
    for stratum in np.unique(audit.strata[answered]):
        rows = answered & (audit.strata == stratum)
        tallies = np.column_stack([relevant[rows], irrelevant[rows]])
        log_likelihood = np.zeros((_N_SLIPS, _N_SHARES))
        for (yes, no), count in zip(*np.unique(tallies, axis=0, return_counts=True), strict=True):
            if_relevant, if_not = (1 - slips) ** yes * slips**no, slips**yes * (1 - slips) ** no
            likelihood = shares * if_relevant + (1 - shares) * if_not
            log_likelihood += count * np.log(np.maximum(likelihood, 1e-300))
        log_posterior += np.logaddexp.reduce(log_likelihood, axis=1)
    cumulative = np.cumsum(softmax(log_posterior))
    estimate = float(slips[log_posterior.argmax(), 0])
    low, high = slips[np.searchsorted(cumulative, [0.025, 0.975]), 0].tolist()
    return Interval(estimate, min(low, estimate), max(high, estimate))


def recall_sensitivity(audit: Audit, retrieved: np.ndarray, unconfirmed: np.ndarray) -> float:
    """The most that recall's estimate moves, up or down, if one ``unconfirmed`` label is wrong.

    It is 0 if there is no such label, and NaN if recall has no estimate.
    """
    rows = np.flatnonzero(unconfirmed & audit.seen & (audit.strata != KNOWN))
    # Labels that agree in stratum, side and answer move the estimate alike.
    kinds = 4 * audit.strata[rows] + 2 * retrieved[rows] + audit.labels[rows]
    recalls = [estimate_recall(audit, retrieved)]
    for row in rows[np.unique(kinds, return_index=True)[1]]:
        labels = audit.labels.copy()
        labels[row] = 1 - labels[row]
        recalls.append(estimate_recall(replace(audit, labels=labels), retrieved))
    return float(np.fmax.reduce(np.abs(np.array(recalls) - recalls[0])))
