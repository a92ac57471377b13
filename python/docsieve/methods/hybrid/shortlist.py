"""What a quick learner's margins tell a slow one: which documents need reading, and which not."""

from collections.abc import Callable

import numpy as np

_TIMES_RETRIEVED = 3
_SHORTEST = 100
_FEW = 0.01


def shortlist_floor(margins: np.ndarray) -> float:
    """The least margin on the shortlist, which has three times as many documents as are retrieved.

    It is minus infinity if that is all of them.

    >>> shortlist_floor(np.arange(50.0, -950.0, -1))
    -99.0
    """
    size = max(_TIMES_RETRIEVED * int((margins > 0).sum()), _SHORTEST)
    if size >= len(margins):
        return -np.inf
    return float(np.partition(margins, -size)[-size])


def read_closer(
    quick: np.ndarray, least: int, most: int, closer: Callable[[np.ndarray], np.ndarray]
) -> tuple[np.ndarray, float]:
    """Quick margins, of which those near zero give way to ``closer`` ones; and how near that is.

    The list grows from ``least`` rows until reading closer changes the sign of few in its last
    fifth, or it has ``most``. Rows that tie at its end are left off, since nothing ranks them.

    >>> margins, reach = read_closer(np.arange(1000.0), 40, 1000, lambda rows: rows - 45.0)
    >>> float(margins[50]), reach
    (5.0, 64.0)
    """
    distance, margins = np.abs(quick), quick.copy()
    ranked, size, n_read = np.argsort(distance, kind="stable"), least, 0
    while True:
        reach = float(distance[ranked[size]]) if size < len(quick) else np.inf
        new = ranked[n_read:size][distance[ranked[n_read:size]] < reach]
        margins[new], n_read = closer(new), n_read + len(new)
        last = ranked[size * 4 // 5 : n_read]
        n_changed = ((margins[last] > 0) != (quick[last] > 0)).sum()
        if size >= min(most, len(quick)) or n_changed <= _FEW * len(last):
            return margins, reach
        size = min(size * 5 // 4 + 1, most)


def presumed_irrelevant(margins: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """The unlabelled rows below the shortlist: the ordinary documents that chosen labels lack."""
    return np.setdiff1d(np.flatnonzero(margins < shortlist_floor(margins)), labelled)


def presumed_relevant(margins: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """The unlabelled rows in the surer half of those retrieved."""
    retrieved = np.flatnonzero(margins > 0)
    surer = retrieved[np.argsort(-margins[retrieved], kind="stable")][: len(retrieved) // 2]
    return np.setdiff1d(surer, labelled)
