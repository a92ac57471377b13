"""Conditions on the metadata: values, ranges and limits, read by each column's own type."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from docsieve.corpus.categories import categories, places_of
from docsieve.corpus.columns import find_column, narrowed
from docsieve.corpus.dates import DATE_ORDERS, holds_dates, read_dates, read_span
from docsieve.errors import InputError, listing

_RANGE = ".."
_LIMIT = re.compile(r"([<>]=?)\s*(.+)")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
# The reader of dates passes over what stands around one, and would take these for the day itself.
_QUALIFIED = re.compile(
    r"(?i)^\W|[^\w.)]$|\b(?:after|before|since|until|till|from|to|by|not|onwards?|later|earlier)\b"
)
_FORMS = "Numbers and dates may also be a range, as in 2001..2005, or a limit, as in >=2001."
_FEW_NUMBERS = 5  # so few are codes, and are picked one by one


class Offer(NamedTuple):
    """What a column can be filtered by: its ``values``, or the first and the last of them."""

    kind: Literal["dates", "numbers", "values"]
    values: list[Any]


def offer(column: pd.Series) -> Offer:
    """How to ask for a condition on this column. Values come with the commonest first."""
    if holds_dates(column):
        with suppress(InputError):  # dates in no clear order can still be picked as written
            dates = read_dates(column)
            return Offer("dates", [dates.first.min().date(), dates.last.max().date()])
    if pd.api.types.is_numeric_dtype(column) and column.nunique() > _FEW_NUMBERS:
        return Offer("numbers", narrowed(column.dropna()).agg(["min", "max"]).tolist())
    counts = categories(column).value_counts().sort_values(ascending=False, kind="stable")
    return Offer("values", counts.index.astype("string").tolist())


def by_metadata(metadata: pd.DataFrame, where: Mapping[str, Any]) -> np.ndarray:
    """The rows that meet the conditions on every column."""
    if not isinstance(where, Mapping):
        raise InputError("must give values by the name of their column.", argument="where")
    chosen = np.ones(len(metadata), bool)
    for name, wanted in where.items():
        column = metadata[find_column(metadata, "The project", "where", name)]
        chosen &= _meeting(column, _listed(wanted))
    return chosen


def as_words(values: Any) -> list[str]:
    """So that 2010 from Python, 2010.0 from R and "2010" from the shell are one value."""
    return narrowed(pd.Series(_listed(values))).astype("string").str.strip().tolist()


def _listed(values: Any) -> list[Any]:
    return list(values) if pd.api.types.is_list_like(values) else [values]


def _meeting(column: pd.Series, values: list[Any]) -> np.ndarray:
    """The rows that have any of the values and ranges, and keep to all of the limits."""
    groups, alternatives, limits = categories(column), [], []
    for words, place in zip(as_words(values), places_of(values, groups, "where"), strict=True):
        if place >= 0:
            alternatives.append(groups.codes == place)
            # A day also stands for its later times, and for its other spellings.
            if not (_DAY.fullmatch(words) and holds_dates(column)):
                continue
        if limit := _LIMIT.fullmatch(words):
            limits.append(_compared(column, {limit[1]: limit[2]}, words))
            continue
        start, to, end = (part.strip() for part in words.partition(_RANGE))
        if not (to or _is_dated(column, [start])):
            raise _unknown(column, words)
        alternatives.append(_compared(column, {">=": start, "<=": end if to else start}, words))
    having = np.any(alternatives, axis=0) if alternatives else np.full(len(column), bool(limits))
    return np.all([having, *limits], axis=0)


def _is_dated(column: pd.Series, bounds: list[str]) -> bool:
    return holds_dates(column) or any(map(_DAY.fullmatch, bounds))


def _compared(column: pd.Series, bounds: dict[str, str], words: str) -> np.ndarray:
    """The rows within these bounds, by their signs. A month or a year counts whole."""
    bounds = {sign: bound for sign, bound in bounds.items() if bound}
    if _is_dated(column, list(bounds.values())):
        dates = read_dates(column)
        first, last = dates.first, dates.last
        spans = {sign: _span(column, bound) for sign, bound in bounds.items()}
    else:
        numbers = pd.to_numeric(list(bounds.values()), errors="coerce")
        if np.isnan(numbers).any() or not pd.api.types.is_numeric_dtype(column):
            raise _unknown(column, words)
        first = last = column
        spans = {sign: (number, number) for sign, number in zip(bounds, numbers, strict=True)}
    chosen = first.notna()
    for sign, (start, end) in spans.items():
        chosen &= {">": first > end, ">=": first >= start, "<": last < start, "<=": last <= end}[
            sign
        ]
    return chosen.fillna(False).to_numpy(bool)


def _span(column: pd.Series, bound: str) -> tuple[pd.Timestamp, pd.Timestamp]:
    """A date's first and last day. One like 01/02/2003 is read as the column's are."""
    if _QUALIFIED.search(bound):
        raise InputError(f'is "{bound}", which is no date.', _FORMS, "no_date", argument="where")
    try:
        return read_span(bound, "where")
    except InputError:
        return read_span(bound, "where", _date_order(column))


def _date_order(column: pd.Series) -> str | None:
    """The one order of day, month and year in which the whole column can be read."""
    distinct, fitting = column.drop_duplicates(), []
    for order in DATE_ORDERS:
        with suppress(InputError):
            read_dates(distinct, order)
            fitting.append(order)
    return fitting[0] if len(fitting) == 1 else None


def _unknown(column: pd.Series, words: str) -> InputError:
    values = listing(categories(column).categories, 20)
    cause = f'"{column.name}" has no value "{words}". It has: {values}.'
    return InputError(cause, _FORMS, kind="unknown_value")
