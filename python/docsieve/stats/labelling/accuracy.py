"""How often one coder gives the true answer."""

import numpy as np
import scipy

from docsieve.stats.audit.draws import Draws

Interval = tuple[float, float, float]  # an estimate, and the ends of its 95% interval
UNKNOWN: Interval = (np.nan, np.nan, np.nan)

_ENDS = np.array([0.025, 0.975])


def share(n_right: int, n: int) -> Interval:
    """With Jeffreys's interval."""
    if not n:
        return UNKNOWN
    return _around(n_right / n, scipy.stats.beta.ppf(_ENDS, n_right + 0.5, n - n_right + 0.5))


def change(before: np.ndarray, after: np.ndarray) -> Interval:
    """The share of true flags ``after`` less that ``before``, with Newcombe's interval."""
    if not (len(before) and len(after)):
        return UNKNOWN
    (old, old_low, old_high), (new, new_low, new_high) = (
        share(int(flags.sum()), len(flags)) for flags in (before, after)
    )
    down, up = np.hypot(new - new_low, old_high - old), np.hypot(new_high - new, old - old_low)
    return new - old, float(new - old - down), float(new - old + up)


def against_standard(draws: Draws, rows: np.ndarray, said: np.ndarray) -> tuple[Interval, Interval]:
    """The sensitivity and specificity that a coder would have on the whole corpus.

    The documents that they read stand for the corpus by the audit's design, and the standard's
    answers for those come from the audit's draws. In each draw, a weighted share gets Jeffreys's
    posterior at Kish's effective sample size.

    Parameters
    ----------
    rows : the documents to which the coder gave a firm first reading.
    said : whether each of those readings was "relevant".
    """
    sample = draws.sample
    weights, known = 1 / sample.inclusion_probability[rows], sample.known[rows]
    for own, everyone in ((known, sample.known), (~known, sample.drawn)):
        weights[own] *= (everyone & sample.read).sum() / max(own.sum(), 1)  # coders share the work
    relevant = draws.counts[draws.cells[rows]]
    expected = draws.expected[rows]
    return (
        _weighted_share(weights, said, expected, relevant),
        _weighted_share(weights, ~said, 1 - expected, 1 - relevant),
    )


def _weighted_share(
    weights: np.ndarray, is_right: np.ndarray, expected: np.ndarray, counted: np.ndarray
) -> Interval:
    """Among the documents that are ``counted`` in each draw."""
    if expected.sum() < 1:
        return UNKNOWN
    total, squares = np.maximum(weights @ counted, 1e-9), np.maximum(weights**2 @ counted, 1e-9)
    shares, size = np.minimum((weights * is_right) @ counted / total, 1), total**2 / squares
    posterior = np.random.default_rng(0).beta(shares * size + 0.5, (1 - shares) * size + 0.5)
    estimate = (weights * is_right) @ expected / (weights @ expected)
    return _around(float(estimate), np.quantile(posterior, _ENDS))


def _around(estimate: float, ends: np.ndarray) -> Interval:
    return estimate, min(float(ends[0]), estimate), max(float(ends[1]), estimate)
