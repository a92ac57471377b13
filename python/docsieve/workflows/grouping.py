"""The documents that must fall on the same side of a split: copies, and those of one group."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from docsieve.corpus.categories import categories
from docsieve.corpus.columns import find_column
from docsieve.corpus.corpus import Corpus
from docsieve.errors import StudyError, counted
from docsieve.progress import say
from docsieve.stats.comparison.splits import joined_groups
from docsieve.store.comparison import ComparisonStore
from docsieve.store.study import Study

GROUP_SETTINGS = ("group_copies", "group")
_LARGEST_JOINED = 0.1  # of the documents


def group_values(corpus: Corpus, column: str, argument: str = "group") -> pd.Series:
    """Each document's group in the column as text, which is empty where it has none."""
    frame = corpus.to_pandas()
    values = frame[find_column(frame, corpus.name, argument, column)]
    return pd.Series(categories(values), values.index).astype("string").fillna("")


def kept_together(copies: np.ndarray, values: pd.Series | None, group_copies: bool) -> np.ndarray:
    """A number for each document, shared by those with the same value and, if asked, by copies."""
    alone = np.arange(len(copies))
    if values is None:
        return copies if group_copies else alone
    named = np.where(values == "", len(copies) + alone, pd.factorize(values)[0])
    if not group_copies:
        return named
    blank = (values == "").to_numpy()  # these have only their copies to keep to
    named[blank] = len(copies) + copies[blank]
    return joined_groups(named, copies, _LARGEST_JOINED * len(copies))


def n_with_copy(copies: np.ndarray) -> int:
    """How many documents have a copy among the others."""
    return int((np.bincount(copies)[copies] > 1).sum())


def say_found(copies: np.ndarray, values: pd.Series | None, column: str | None) -> None:
    """Say how many copies and groups there are."""
    if n := n_with_copy(copies):
        n_sets = counted(int((np.bincount(copies) > 1).sum()), "set")
        say(f"{n:,} of {len(copies):,} documents are copies or near copies, in {n_sets}.")
    if values is not None:
        n_groups = counted(values[values != ""].nunique(), "group")
        say(f"Documents with the same {column} stay together: {n_groups}.")


def grouping(out: str | Path | None, marker: str, group: str | None) -> dict[str, Any]:
    """The settings that keep documents together: the stored study's, unless a ``group`` is named.

    The methods that split the documents are those with the setting ``marker``.
    """
    asked = {} if group is None else {"group": group}
    if out is None:
        return asked
    try:
        methods = ComparisonStore(Study(out)).methods()
    except StudyError:  # there is none yet; or it is unfit, which shows when it is opened for work
        return asked
    for settings in methods.loc[methods["n_finished"] > 0, "settings"]:
        if marker in settings:
            return {name: settings[name] for name in GROUP_SETTINGS} | asked
    return asked
