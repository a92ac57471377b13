"""A metadata column as groups to report on, or as the two sides of a contrast."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from docsieve.corpus.columns import find_column, narrowed
from docsieve.corpus.dates import holds_dates, read_dates, read_day
from docsieve.errors import InputError, counted, listing
from docsieve.messages import Message
from docsieve.project.state.documents import Documents
from docsieve.stats.audit.contrast import FIRST, NEITHER, SECOND

_MOST_NAMES = 1000
_OF_A_CONTRAST = {"by", "first", "second", "at", "date_order"}


class Groups(NamedTuple):
    """The groups' ``names``, and each document's place among them. The last name is None if some
    documents have no value, and the ``note`` then says why."""

    names: pd.Series
    codes: np.ndarray
    note: Message | None


class Sides(NamedTuple):
    """Each document's part in a contrast, as `contrast` takes it, and the sides' names."""

    codes: np.ndarray
    first: str
    second: str
    note: Message | None


def column_of(documents: Documents, ids: pd.Index, by: str) -> pd.Series:
    """These documents' values in a metadata column."""
    metadata = documents.store.metadata().set_index("doc_id")
    return metadata[find_column(metadata, "The project", "by", by)].loc[ids]


def groups_of(values: pd.Series, period: str | None, date_order: str | None) -> Groups:
    """Periods if one is named or the column holds dates; else each value is a group."""
    if period or date_order or holds_dates(values):
        dates = read_dates(values, date_order)
        groups = dates.periods(period or dates.usual_period())
        note = dates.note(groups.notna())
    else:
        groups = _categories(values)
        note = _without_value(values.name, groups)
        if len(groups.categories) > _MOST_NAMES:
            raise InputError(
                f'"{values.name}" has {len(groups.categories):,} different values, which are too '
                "many to be groups.",
                "If they are dates, choose a period, as in {period='month'}.",
                kind="too_many_groups",
            )
    names = pd.Series([*groups.categories, *[None] * bool(note)], dtype=object).convert_dtypes()
    return Groups(names, np.where(groups.isna(), len(names) - 1, groups.codes.astype(int)), note)


def sides_of(
    values: pd.Series,
    first: Any = None,
    second: Any = None,
    at: Any = None,
    date_order: str | None = None,
) -> Sides:
    """Two groups or lists of groups; or one and all the rest; or from a day on and before it."""
    if (at is None) == (first is None) or (at is not None and second is not None):
        raise InputError(
            "A contrast is of two groups, or of the times from a date on and before it.",
            "Give either {first=} and {second=}, or {at=}.",
            kind="no_contrast",
        )
    if at is None:
        return _two_groups(values, first, second)
    dates, day = read_dates(values, date_order), read_day(at, "at", date_order)
    later, earlier = (dates.first >= day).to_numpy(), (dates.last < day).to_numpy()
    if not (later.any() and earlier.any()):
        raise InputError(
            f"needs documents both before {day.date()} and from then on. The dates run from "
            f"{dates.first.min().date()} to {dates.last.max().date()}.",
            kind="empty_side",
            argument="at",
        )
    codes = np.select([later, earlier], [FIRST, SECOND], NEITHER)
    return Sides(
        codes, f"from {day.date()} on", f"before {day.date()}", dates.note(later | earlier)
    )


def planned_sides(documents: Documents, ids: pd.Index, contrast: Mapping[str, Any]) -> np.ndarray:
    """The sides' codes for a contrast that is given as the arguments of `Audit.contrast`."""
    arguments = checked_contrast(contrast)
    return sides_of(column_of(documents, ids, arguments.pop("by")), **arguments).codes


def checked_contrast(contrast: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of a contrast's arguments, whose names must be known."""
    if not isinstance(contrast, Mapping) or "by" not in contrast or set(contrast) - _OF_A_CONTRAST:
        raise InputError(
            f"takes by and some of first, second, at and date_order; got {contrast!r:.200}.",
            kind="no_contrast",
            argument="contrast",
        )
    return dict(contrast)


def _two_groups(values: pd.Series, first: Any, second: Any) -> Sides:
    groups = _categories(values)
    names = _as_text(groups.categories)

    def chosen(argument: str, given: Any) -> list[str]:
        wanted = _as_text(given if pd.api.types.is_list_like(given) else [given])
        if unknown := [name for name in wanted if name not in names]:
            raise InputError(
                f'is "{unknown[0]}", which "{values.name}" does not have. It has: '
                f"{listing(names, 30)}.",
                kind="unknown_group",
                argument=argument,
            )
        return wanted

    ours = chosen("first", first)
    rest = [name for name in names if name not in ours]
    theirs = rest if second is None else chosen("second", second)
    if not ours or not theirs or set(ours) & set(theirs):
        raise InputError(
            "A contrast needs two sides with no group in common.",
            "Name different ones with {first=} and {second=}.",
            kind="empty_side",
        )
    members = [np.isin(groups.codes, pd.Index(names).get_indexer(own)) for own in (ours, theirs)]
    codes = np.select(members, [FIRST, SECOND], NEITHER)
    others = "all others" if second is None and len(rest) > 1 else _in_prose(theirs)
    return Sides(codes, _in_prose(ours), others, _without_value(values.name, groups))


def _categories(values: pd.Series) -> pd.Categorical:
    """The values in order. A factor keeps its own, and blank text is missing."""
    if not isinstance(values.dtype, pd.CategoricalDtype):
        values = narrowed(values)
    blank = values.astype("string").str.strip().eq("").fillna(False).astype(bool)
    return pd.Categorical(values.mask(blank)).remove_unused_categories()


def _as_text(values: Any) -> list[str]:
    """So that 2010 from Python, 2010.0 from R and "2010" from the shell are one group."""
    return narrowed(pd.Series(list(values))).astype("string").tolist()


def _in_prose(names: list[str]) -> str:
    """Names as a sentence lists them.

    >>> _in_prose(["Con", "Lab", "LD"]), _in_prose(["Con"])
    ('Con, Lab and LD', 'Con')
    """
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _without_value(column: Any, groups: pd.Categorical) -> Message | None:
    n_missing = int(groups.isna().sum())
    cause = f'Without a value for "{column}": {counted(n_missing, "document")}.'
    return Message(cause, kind="ungrouped", n_missing=n_missing) if n_missing else None
