"""A metadata column as groups to report on, or as the two sides of a contrast."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from docsieve.corpus.categories import categories, places_of
from docsieve.corpus.columns import find_column
from docsieve.corpus.dates import holds_dates, read_dates, read_day
from docsieve.errors import InputError, counted, listing
from docsieve.messages import Message
from docsieve.project.state.documents import Documents
from docsieve.stats.audit import terms

FIRST, SECOND, NEITHER = range(3)

_MOST_POOLED = 20  # groups, beyond which their own effects cannot add up to a side's
_OF_A_CONTRAST = {"by", "first", "second", "at", "date_order"}


class Groups(NamedTuple):
    """The groups' ``names``, and each document's place among them. The last name is None if some
    documents have no value, and the ``note`` then says why. If ``are_periods``, the others are
    consecutive periods, each named by its first day."""

    names: pd.Series
    codes: np.ndarray
    note: Message | None
    are_periods: bool = False

    def terms(self, n: int) -> list[terms.Term]:
        """The model's, for the first ``n`` documents. Periods and numbers lie along a line."""
        own, n_named = [terms.groups(self.codes[:n])], self.names.count()
        in_order = self.are_periods or pd.api.types.is_any_real_numeric_dtype(self.names)
        return [*own, terms.drift(self.codes[:n], n_named)] if in_order and n_named > 2 else own


class Breakdown(NamedTuple):
    """The documents by several columns at once, by one, or by none.

    Attributes
    ----------
    names : a row for each group, with its value in each of the ``columns``.
    """

    columns: dict[str, Groups]
    names: pd.DataFrame
    codes: np.ndarray

    @classmethod
    def of(
        cls, columns: Sequence[pd.Series], n: int, period: str | None, date_order: str | None
    ) -> "Breakdown":
        """Of several columns, the ``period`` is for those that hold dates, or else the last."""
        if not columns:
            return cls({}, pd.DataFrame(index=[0]), np.zeros(n, int))
        dated = [len(columns) > 1 and holds_dates(values) for values in columns]
        dated[-1] |= not any(dated)
        each = {
            str(values.name): groups_of(values, *((period, date_order) if own else (None, None)))
            for values, own in zip(columns, dated, strict=True)
        }
        if len(each) == 1:  # a period without documents keeps its row
            ((name, only),) = each.items()
            return cls(each, only.names.to_frame(name), only.codes)
        found, codes = np.unique([own.codes for own in each.values()], return_inverse=True, axis=1)
        names = {name: each[name].names[at].array for name, at in zip(each, found, strict=True)}
        return cls(each, pd.DataFrame(names), codes.ravel())

    @property
    def has_documents(self) -> np.ndarray:
        """For each group; a period may be a gap."""
        return np.bincount(self.codes, minlength=len(self.names)) > 0

    @property
    def notes(self) -> list[Message | None]:
        return [own.note for own in self.columns.values()]

    def terms(self, n: int) -> list[terms.Term]:
        """The model's, for the first ``n`` documents."""
        own = [term for groups in self.columns.values() for term in groups.terms(n)]
        return [*own, terms.crossed(self.codes[:n])] if len(self.columns) > 1 else own

    def beside(self, table: pd.DataFrame, *, named: bool = False) -> pd.DataFrame:
        """A row per group, after its ``group``. Several columns, or ``named`` ones, come too."""
        taken = ["subject", "draw", "group", *table]
        names = self.names.rename(columns={name: f"{name}_original" for name in taken})
        if named:
            return pd.concat([names, table], axis=1)
        if len(self.columns) == 1:
            return pd.concat([names.set_axis(["group"], axis=1), table], axis=1)
        words = names.astype("string").fillna("(missing)").to_numpy().tolist()
        group = pd.Series([", ".join(own) or "all" for own in words], name="group", dtype="string")
        return pd.concat([group, names, table], axis=1)


class Sides(NamedTuple):
    """Each document's part in a contrast, `FIRST`, `SECOND` or `NEITHER`, and the sides' names.
    The sides are made of ``groups``, unless they are the times before and after a date."""

    codes: np.ndarray
    first: str
    second: str
    note: Message | None
    groups: Groups | None = None

    def terms(self, n: int) -> list[terms.Term]:
        """The model's. They are the groups' own, so that a contrast agrees with their shares."""
        sides = terms.groups(self.codes[:n])
        if self.groups is None:
            return [sides]
        n_groups = len(np.unique(self.groups.codes[self.codes != NEITHER]))
        return self.groups.terms(n) + [sides] * (n_groups > _MOST_POOLED)

    def difference(self, values: np.ndarray, weights: np.ndarray | None = None) -> float:
        """The mean on the first side less that on the second, for the first documents."""
        codes = self.codes[: len(values)]
        totals = np.bincount(codes, values if weights is None else values * weights, 3)
        with np.errstate(invalid="ignore"):
            means = totals / np.bincount(codes, weights, 3)
        return float(means[FIRST] - means[SECOND])


def column_of(documents: Documents, ids: pd.Index, by: str, argument: str = "by") -> pd.Series:
    """These documents' values in a metadata column."""
    metadata = documents.store.metadata().set_index("doc_id")
    return metadata[find_column(metadata, "The project", argument, by)].loc[ids]


def weights_of(documents: Documents, ids: pd.Index, column: str | None) -> np.ndarray | None:
    """These documents' survey weights, if a column is named."""
    if column is None:
        return None
    values = column_of(documents, ids, column, "weights")
    if not pd.api.types.is_numeric_dtype(values):  # as a spreadsheet saves 0.5 in German
        values = values.astype("string").str.replace(",", ".")
    weights = pd.to_numeric(values, errors="coerce").to_numpy(float, na_value=np.nan)
    if len(unusable := ids[~(np.isfinite(weights) & (weights >= 0))]):
        raise InputError(
            f'"{values.name}" has no weight of 0 or more for {counted(len(unusable), "document")}: '
            f"{listing(unusable)}.",
            "Give them one with {set_metadata()}. A weight of 0 leaves a document out.",
            kind="bad_weights",
        )
    return weights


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
    return _as_groups(groups, note, are_periods)


def _as_groups(groups: pd.Categorical, note: Message | None, are_periods: bool = False) -> Groups:
    names = [*groups.categories, *[None] * bool(groups.isna().any())]
    names = pd.Series(names, dtype=object).convert_dtypes()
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


def planned_sides(documents: Documents, ids: pd.Index, contrast: Mapping[str, Any]) -> Sides:
    """The sides of a contrast that is given as the arguments of `Audit.contrast`."""
    arguments = checked_contrast(contrast)
    return sides_of(column_of(documents, ids, arguments.pop("by")), **arguments)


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
    sides = [_in_prose(ours), others]
    if set(names) <= {"True", "False"}:
        sides = [f"{values.name} = {side.lower()}" for side in sides]
    return Sides(
        codes, sides[0], sides[1], _without_value(values.name, groups), _as_groups(groups, None)
    )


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
