"""The terms of the audit's model: what documents have in common, and how much that may matter."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

GROUP_SD = 0.35  # the median of the prior for a pooled term's sd, in log odds
_MOST_KNOTS, _N_BANDS = 24, 8


class Term(NamedTuple):
    """Document i gets ``basis[codes[i]] @ coefficients``, each of which is normal with this ``sd``.

    Attributes
    ----------
    pooled : whether the answers revise the sd, as for a random effect.
    are_groups : whether each level is a group, which may have a blind spot of its own.
    is_rate : whether a coefficient is instead ``sd`` times a standard normal's fourth power.
    """

    codes: np.ndarray
    basis: sparse.csr_array
    sd: float
    pooled: bool = False
    are_groups: bool = False
    is_rate: bool = False


def columns(values: np.ndarray, sd: float) -> Term:
    """A coefficient for each column of an array of documents by columns, or for a single one."""
    values = values.reshape(len(values), -1).astype(float)
    codes, first = distinct(values.T, len(values))
    return Term(codes, sparse.csr_array(values[first]), sd)


def levels(codes: np.ndarray, sd: float) -> Term:
    """An effect for each level, numbered from 0."""
    return Term(codes, sparse.eye_array(codes.max(initial=0) + 1, format="csr"), sd)


def groups(codes: np.ndarray) -> Term:
    """A random effect, and room for a blind spot, for each group.

    The groups are numbered anew as they first occur, so that their names and order move no draw.
    """
    return levels(pd.factorize(codes)[0], GROUP_SD)._replace(pooled=True, are_groups=True)


def flag(values: np.ndarray) -> Term:
    """What a retrieval says, of which the learner may know nothing."""
    return columns(values, 2.0)


def clusters(codes: np.ndarray) -> Term:
    """A random effect for each cluster, such as a speech or a manifesto."""
    return groups(codes)._replace(are_groups=False)


def trend(values: np.ndarray) -> Term:
    """A slope on a number, taken in a few bands so that documents still share cells."""
    bands = np.ceil(pd.Series(values).rank(pct=True) * _N_BANDS)
    means = pd.Series(values).groupby(bands).transform("mean")
    return slopes(means.fillna(means.mean()).fillna(0).to_numpy()[:, None])


def crossed(codes: np.ndarray) -> Term:
    """A random effect for each combination of several factors' levels."""
    return levels(pd.factorize(codes)[0], GROUP_SD / 2)._replace(pooled=True)


def drift(periods: np.ndarray, n_periods: int) -> Term:
    """A random walk, by which neighbouring periods inform each other. Later codes are no period."""
    n_steps = min(n_periods - 1, _MOST_KNOTS)
    time = np.linspace(0, n_steps, n_periods)
    steps = np.clip(time[:, None] - np.arange(n_steps), 0, 1)
    basis = np.zeros((max(periods.max() + 1, n_periods), n_steps))
    basis[:n_periods] = (steps - steps.mean(axis=0)) / np.sqrt(max(n_steps, 1))
    return Term(periods, sparse.csr_array(basis), GROUP_SD, pooled=True)


def slopes(values: np.ndarray) -> Term:
    """A pooled slope for each column, scaled so that a dummy's is like two groups' difference."""
    centred = values - values.mean(axis=0)
    scale = np.maximum(centred.std(axis=0), np.ptp(centred, axis=0) / 6)
    return columns(centred / np.where(scale > 1e-12, scale, np.inf), GROUP_SD)._replace(pooled=True)


def distinct(keys: Iterable[np.ndarray], n: int) -> tuple[np.ndarray, np.ndarray]:
    """Number the combinations of the keys as they first occur, and give each one's first row.

    >>> distinct([np.array([5, 5, 2, 5]), np.array([1, 0, 0, 1])], 4)
    (array([0, 1, 2, 0]), array([0, 1, 2]))
    """
    codes = np.zeros(n, np.int64)
    for key in keys:
        own, values = pd.factorize(key, use_na_sentinel=False)
        codes = pd.factorize(codes * len(values) + own)[0]
    return codes, np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
