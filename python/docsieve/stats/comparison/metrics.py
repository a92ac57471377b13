"""Precision, recall and F-measures."""

import numpy as np
from numpy.typing import ArrayLike


def confusion(relevant: np.ndarray, retrieved: np.ndarray) -> dict[str, int]:
    """True positives, false positives and false negatives of two boolean arrays."""
    tp = int(np.count_nonzero(relevant & retrieved))
    return {"tp": tp, "fp": int(retrieved.sum()) - tp, "fn": int(relevant.sum()) - tp}


def f_omega(tp: ArrayLike, fp: ArrayLike, fn: ArrayLike, omega: float = 1.0) -> np.ndarray:
    """The F-measure that counts recall ``omega`` times as much as precision; 0 if undefined."""
    gain = (1 + omega**2) * np.asarray(tp, float)
    whole = gain + omega**2 * np.asarray(fn, float) + np.asarray(fp, float)
    return gain / np.where(whole > 0, whole, 1)


def measures(tp: ArrayLike, fp: ArrayLike, fn: ArrayLike) -> dict[str, np.ndarray]:
    """Precision, recall and F1. Precision and F1 are missing where nothing is retrieved.

    >>> {name: float(value) for name, value in measures(6, 2, 6).items()}
    {'precision': 0.75, 'recall': 0.5, 'f1': 0.6}
    """
    tp, fp, fn = (np.asarray(count, float) for count in (tp, fp, fn))
    with np.errstate(invalid="ignore"):
        return {
            "precision": tp / (tp + fp),
            "recall": tp / (tp + fn),
            "f1": np.where(tp + fp > 0, f_omega(tp, fp, fn), np.nan),
        }


def macro_f1(tp: ArrayLike, fp: ArrayLike, fn: ArrayLike, tn: ArrayLike) -> np.ndarray:
    """The mean of both classes' F1."""
    return (f_omega(tp, fp, fn) + f_omega(tn, fn, fp)) / 2


def positive_f1(tp: ArrayLike, fp: ArrayLike, fn: ArrayLike, tn: ArrayLike) -> np.ndarray:
    """The relevant class's F1, which takes no account of ``tn``."""
    return f_omega(tp, fp, fn)


F1_MEASURES = {"macro_f1": macro_f1, "positive_f1": positive_f1}


def all_counts(relevant: np.ndarray, retrieved: np.ndarray) -> dict[str, int]:
    """The `confusion`, and the true negatives."""
    counts = confusion(relevant, retrieved)
    return counts | {"tn": len(relevant) - sum(counts.values())}


def score(measure: str, relevant: np.ndarray, retrieved: np.ndarray) -> float:
    """One of the `F1_MEASURES` of two boolean arrays."""
    return float(F1_MEASURES[measure](**all_counts(relevant, retrieved)))


def drop(same: ArrayLike, other: ArrayLike) -> np.ndarray:
    """The percentage of a score that is lost in another context; missing if there was none.

    >>> float(drop(0.5, 0.375))
    25.0
    """
    same = np.asarray(same, float)
    return 100 * (same - np.asarray(other, float)) / np.where(same > 0, same, np.nan)
