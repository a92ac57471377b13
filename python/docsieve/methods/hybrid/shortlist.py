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


def widened_floor(
    quick: np.ndarray, least: int, most: int, is_likely: Callable[[np.ndarray], np.ndarray]
) -> float:
    """The quick score above which rows are listed: as low as a slow learner still finds some.

    The list grows from ``least`` rows until ``is_likely`` holds for few of its last fifth, or it
    has ``most``. Rows that tie with the floor are not listed, since quick scores cannot rank them.

    >>> widened_floor(np.arange(1000.0), 40, 1000, lambda rows: rows >= 950)
    922.0
    """
    ranked, size = np.argsort(-quick, kind="stable"), least
    while size < len(quick):
        floor, last = float(quick[ranked[size]]), ranked[size * 4 // 5 : size]
        if size >= most or is_likely(last[quick[last] > floor]).sum() <= _FEW * len(last):
            return floor
        size = min(size * 5 // 4, most)
    return -np.inf


def presumed_irrelevant(margins: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """The unlabelled rows below the shortlist: the ordinary documents that chosen labels lack."""
    return np.setdiff1d(np.flatnonzero(margins < shortlist_floor(margins)), labelled)


def presumed_relevant(margins: np.ndarray, labelled: np.ndarray) -> np.ndarray:
    """The unlabelled rows in the surer half of those retrieved."""
    retrieved = np.flatnonzero(margins > 0)
    surer = retrieved[np.argsort(-margins[retrieved], kind="stable")][: len(retrieved) // 2]
    return np.setdiff1d(surer, labelled)
