"""From log odds to the cut-off with the best expected F-omega, and to probabilities."""

import numpy as np
from scipy.special import expit, logit

from docsieve.stats.comparison.metrics import f_omega

_EDGES, _BIN = np.linspace(-12, 12, 481, retstep=True)  # of a histogram of log odds
_BLUR = 0.3  # in log odds, so that the cut-off does not hang on one or two documents
_BELIEVED = 0.85  # of an unlabelled document's log odds: the mode overstates how sure the fit is


def best_cutoff(
    odds: np.ndarray, rows: np.ndarray, relevant: np.ndarray, held_out: np.ndarray, omega: float
) -> float:
    """The log odds above which to retrieve from a pool with these ``odds``.

    Its labelled ``rows`` count with their labels, at the scores that they have when ``held_out``.
    """
    probability, unseen = expit(_BELIEVED * odds), odds.copy()
    probability[rows], unseen[rows] = relevant, held_out
    if len(rows) == len(odds):
        # Nothing else steadies the cut-off, and leaving out one of a few labels reverses its score.
        n_rarer = max(min(relevant.sum(), (~relevant).sum()), 1)
        unseen += (odds - unseen) / n_rarer
    unseen = unseen.clip(_EDGES[0], _EDGES[-1])
    documents = np.histogram(unseen, _EDGES)[0]
    expected = np.histogram(unseen, _EDGES, weights=probability)[0]
    centres = _EDGES[:-1] + _BIN / 2
    retrieved = expit((centres - centres[:, None]) / _BLUR)  # cut-offs by bins
    tp = retrieved @ expected
    scores = f_omega(tp, retrieved @ documents - tp, expected.sum() - tp, omega)
    return float(centres[scores.argmax()])


def tail_shift(margins: np.ndarray, cutoff: float, n_relevant: int) -> float:
    """How far the log odds of clearly irrelevant documents are too high.

    Labels that a learner asks for lie near its cut-off, and say little of how rare relevant
    documents are far below it. The more misses it expects for each find, the more of them are
    owed to its prior alone. So they are scaled by its own expected recall.

    Parameters
    ----------
    margins : the unlabelled documents' log odds, less those of the probability ``cutoff``.
    n_relevant : the number of relevant labels.
    """
    probability, retrieved = expit(margins + logit(cutoff)), margins > 0
    n_found = max(n_relevant + probability[retrieved].sum(), 1)
    return float(np.log1p(probability[~retrieved].sum() / n_found))


def lowered_tail(margins: np.ndarray, shift: float) -> np.ndarray:
    """The margins, lowered by up to ``shift`` below the cut-off. Order and signs are kept."""
    return margins + shift * np.expm1(np.minimum(margins, 0))
