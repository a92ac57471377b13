"""From log odds to probabilities, and to the cut-off with the best expected F-omega."""

import numpy as np
from scipy import optimize
from scipy.special import expit, logit

from docsieve.stats.comparison.metrics import f_omega

_BIN = 0.05
_SMOOTHING = 0.3
_RANGE = 12.0
_TAIL_SHIFT, _LARGEST_SHIFT = 0.75, 2.5  # in log odds
_LABELS_TO_TRUST = 10  # with this many in the rarer class, held-out scores get half the say
_FLATTEST, _SLOPE_NOISE = 0.5, 0.05
_FEW_MISSES = 0.1  # for each find


def calibrate(
    held_out: np.ndarray, relevant: np.ndarray, least_slope: float = 1.0
) -> tuple[float, float]:
    """The slope and intercept that fit held-out log odds to their labels (Platt scaling).

    A prior holds them near 1 and 0, and the slope has a floor: leaving a label out pushes its
    score the wrong way, which with few labels would flatten or reverse the ranking.
    """

    def loss(line: np.ndarray) -> float:
        odds = line[0] * held_out + line[1]
        prior = 8 * (line[0] - 1) ** 2 + 2 * line[1] ** 2
        return prior + np.logaddexp(0, np.where(relevant, -odds, odds)).sum()

    bounds = [(least_slope, None), (None, None)]
    slope, intercept = optimize.minimize(loss, [1.0, 0.0], bounds=bounds).x
    return float(slope), float(intercept)


def credence(held_out: np.ndarray, relevant: np.ndarray) -> float:
    """The factor, at most 1, by which the labels say that a learner's log odds should shrink.

    Where it is below 1, more relevant documents have low scores than the learner believes.
    """
    return min(calibrate(held_out, relevant, _FLATTEST)[0] + _SLOPE_NOISE, 1.0)


def held_out_cutoff(
    odds: np.ndarray,
    rows: np.ndarray,
    relevant: np.ndarray,
    held_out: np.ndarray,
    omega: float,
    shrinkage: float,
) -> float:
    """The cut-off for a pool whose labelled ``rows`` are scored as if they were unlabelled.

    The others' probabilities are those of their log odds times ``shrinkage``.
    """
    rarer = min(relevant.sum(), (~relevant).sum())
    trust = rarer / (rarer + _LABELS_TO_TRUST)
    believed, shrunk, unseen = expit(odds), expit(shrinkage * odds), odds.copy()
    believed[rows] = shrunk[rows] = relevant
    unseen[rows] = held_out
    by_odds = calibrated_cutoff(odds, believed, omega)
    return (1 - trust) * by_odds + trust * best_cutoff(unseen, shrunk, omega)


def best_cutoff(odds: np.ndarray, probability: np.ndarray, omega: float) -> float:
    """The log odds above which to retrieve, given each document's probability of being relevant.

    The edge is blurred, so that the cut-off does not hang on one or two documents.
    """
    edges = np.arange(-_RANGE, _RANGE + _BIN, _BIN)
    clipped = np.clip(odds, edges[0], edges[-1])
    documents = np.histogram(clipped, edges)[0]
    relevant = np.histogram(clipped, edges, weights=probability)[0]
    centres = edges[:-1] + _BIN / 2
    retrieved = expit((centres - centres[:, None]) / _SMOOTHING)  # cut-offs by bins
    tp = retrieved @ relevant
    return float(
        centres[f_omega(tp, retrieved @ documents - tp, probability.sum() - tp, omega).argmax()]
    )


def calibrated_cutoff(odds: np.ndarray, probability: np.ndarray, omega: float) -> float:
    """The cut-off if the odds are true: a probability of the best F-omega over 1 + omega^2."""
    tp = np.cumsum(probability[np.argsort(-odds)])
    best = f_omega(tp, np.arange(1, len(tp) + 1) - tp, tp[-1] - tp, omega).max()
    return float(logit(max(best, 1e-3) / (1 + omega**2)))


def tail_shift(margins: np.ndarray, cutoff: float, n_relevant: int) -> float:
    """How far the log odds of clearly irrelevant documents are too high.

    Labels that a learner asks for lie near its cut-off, and say little of how rare relevant
    documents are far below it. The more misses it expects for each find, the more of them are
    owed to its prior alone. The rule is one for all corpora, and gives 0 if all is labelled.

    Parameters
    ----------
    margins : the unlabelled documents' log odds, less those of the probability ``cutoff``.
    n_relevant : the number of relevant labels.
    """
    probability, retrieved = expit(margins + logit(cutoff)), margins > 0
    misses_per_find = probability[~retrieved].sum() / max(
        n_relevant + probability[retrieved].sum(), 1
    )
    return float(min(_TAIL_SHIFT * np.log1p(misses_per_find / _FEW_MISSES), _LARGEST_SHIFT))


def lowered_tail(margins: np.ndarray, shift: float) -> np.ndarray:
    """The margins, lowered by up to ``shift`` below the cut-off. Order and signs are kept."""
    return margins + shift * np.expm1(np.minimum(margins, 0))
