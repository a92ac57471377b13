"""A metadata column as groups to report on, or as the two sides of a contrast."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from docsieve.corpus.categories import categories, places_of
from docsieve.corpus.columns import find_column
from docsieve.corpus.dates import holds_dates, read_dates, read_day
from docsieve.errors import InputError, counted, listing
from docsieve.messages import Message
from docsieve.project.state.documents import Documents
from docsieve.stats.audit.contrast import FIRST, NEITHER, SECOND

_OF_A_CONTRAST = {"by", "first", "second", "at", "date_order"}


class Groups(NamedTuple):
    """The groups' ``names``, and each document's place among them. The last name is None if some
    documents have no value, and the ``note`` then says why. If ``are_periods``, the others are
    consecutive periods, each named by its first day."""

    names: pd.Series
    codes: np.ndarray
    note: Message | None
    are_periods: bool = False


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
    are_periods = bool(period or date_order or holds_dates(values))
    if are_periods:
        dates = read_dates(values, date_order)
        groups = dates.periods(period or dates.usual_period())
        note = dates.note(groups.notna())
    else:
        groups = categories(values)
        note = _without_value(values.name, groups)
    names = pd.Series([*groups.categories, *[None] * bool(note)], dtype=object).convert_dtypes()
    codes = np.where(groups.isna(), len(names) - 1, groups.codes.astype(int))
    return Groups(names, codes, note, are_periods)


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
    groups = categories(values)
    names = groups.categories.astype("string").tolist()

    def chosen(argument: str, given: Any) -> list[str]:
        wanted = list(given) if pd.api.types.is_list_like(given) else [given]
        places = places_of(wanted, groups, argument)
        if -1 in places:
            raise InputError(
                f'is "{wanted[places.index(-1)]}", which "{values.name}" does not have. It has: '
                f"{listing(names, 30)}.",
                kind="unknown_group",
                argument=argument,
            )
        return [names[place] for place in dict.fromkeys(places)]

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
