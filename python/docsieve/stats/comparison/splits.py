"""Random splits that keep the classes' shares."""

from collections.abc import Sequence

import numpy as np
import scipy


def split_folds(relevant: np.ndarray, folds: int, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each fold's pool and test rows, without groups. Stored results rely on a seed's folds."""
    from sklearn.model_selection import StratifiedKFold  # slow to import

    return list(StratifiedKFold(folds, shuffle=True, random_state=seed).split(relevant, relevant))


def stratified_parts(relevant: np.ndarray, shares: Sequence[float], seed: int | None) -> np.ndarray:
    """Each document's part: 1, 2, ... for the ``shares``, and 0 for the rest.

    Each share gets at least one document of each class.

    >>> np.bincount(stratified_parts(np.arange(100) < 40, [0.1, 0.15], seed=0))
    array([75, 10, 15])
    """
    random, parts = np.random.default_rng(seed), np.zeros(len(relevant), int)
    for rows in (np.flatnonzero(relevant), np.flatnonzero(~relevant)):
        ends = np.cumsum([max(1, round(share * len(rows))) for share in shares], dtype=int)
        for part, drawn in enumerate(np.split(random.permutation(rows), ends)[:-1], 1):
            parts[drawn] = part
    return parts


def grouped_parts(
    relevant: np.ndarray, groups: np.ndarray, shares: Sequence[float], seed: int
) -> np.ndarray:
    """Each document's part, from 0, with every group whole and each class near these ``shares``.

    The largest groups go first, each to the part that it leaves least full. Those with a relevant
    document go before the others, and an empty part before any other, so that all get some.

    >>> grouped_parts(np.array([1, 0, 1, 0], bool), np.array([0, 0, 1, 1]), [0.5, 0.5], seed=0)
    array([0, 0, 1, 1])
    """
    groups = np.unique(groups, return_inverse=True)[1]
    counts = np.column_stack([np.bincount(groups, relevant), np.bincount(groups, ~relevant)])
    order = np.random.default_rng(seed).permutation(len(counts))
    order = order[np.lexsort((-counts[order, 1], -counts[order, 0]))]
    held, part_of = np.zeros((len(shares), 2)), np.zeros(len(counts), int)
    for group in order:
        kind = 0 if counts[group, 0] else 1
        fullness = (held[:, kind] + counts[group, kind]) / np.asarray(shares)
        part_of[group] = np.lexsort((fullness, held[:, kind] > 0))[0]
        held[part_of[group]] += counts[group]
    return part_of[groups]


def joined_groups(groups: np.ndarray, others: np.ndarray, largest: float) -> np.ndarray:
    """``groups``, merged where they share one of the ``others``, up to ``largest`` documents.

    Without the limit, a few stock phrases would link every author to every other.

    >>> joined_groups(np.array([0, 0, 1, 2]), np.array([7, 8, 8, 9]), largest=3)
    array([0, 0, 0, 2])
    """
    sets, sizes = (
        scipy.cluster.hierarchy.DisjointSet(np.unique(groups).tolist()),
        np.bincount(groups),
    )
    _, firsts, other_of = np.unique(others, return_index=True, return_inverse=True)
    for pair in zip(groups[firsts[other_of]].tolist(), groups.tolist(), strict=True):
        one, another = sets[pair[0]], sets[pair[1]]
        size = sizes[one] + sizes[another]
        if one != another and size <= largest:
            sets.merge(one, another)
            sizes[sets[one]] = size
    return np.array([sets[group] for group in groups.tolist()])
