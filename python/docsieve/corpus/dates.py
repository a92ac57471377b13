"""Dates as people have them, and the periods that they fall in.

A date is the calendar day as written: its time of day and its zone are set aside. A bare year or
month is a span of days, which belongs to a period only if it lies wholly inside it. One rule
reads a whole column; where two would, or none, the error names the cause.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from docsieve.corpus.date_forms import iso_week, without_times, written_forms
from docsieve.errors import InputError, check_choice, counted, listing
from docsieve.messages import Message
from docsieve.progress import say

PERIODS = {"day": "D", "week": "W-SUN", "month": "M", "quarter": "Q", "year": "Y"}
DATE_ORDERS = ("dmy", "mdy", "ymd")

_MOST_PERIODS = 20_000
_READABLE_PERIODS = 40  # as many points as a trend can show with their intervals
_SAMPLE = 1000  # different values, by which a column is known to hold dates
_EXCEL_DAYS = (10_000, 60_000)  # 1927 to 2064
_ONLY_EXCEL = 30_000  # 1982. Counted as Stata, SAS and R count, it is 2042 or later
_UNIX_SECONDS = (3e8, 4e9)  # 1979 to 2096
_YEARS = (1000, 2200)
_CENTURY_FROM = 1930  # where two-digit years start, as in Excel
_LONGEST_SESSION = 6  # years


@dataclass(frozen=True, eq=False)
class Dates:
    """Each row's ``first`` and ``last`` possible day, or NaT; and the ``unreadable`` values."""

    first: pd.Series
    last: pd.Series
    unreadable: pd.Series

    def periods(self, period: str) -> pd.Categorical:
        """Each row's period, by its first day. The categories leave no period out.

        >>> read_dates(pd.Series(["3. März 2002", "01-Jan-02"])).periods("month").codes.tolist()
        [2, 0]
        """
        check_choice("period", period, PERIODS)
        first, last = (days.dt.to_period(PERIODS[period]) for days in (self.first, self.last))
        own = first.where(first == last)
        if own.isna().all():
            raise InputError(
                f'The dates in "{self.first.name}" are too rough to give the {period}.',
                "Choose a longer one, such as {period='year'}.",
                kind="rough_dates",
            )
        every = pd.period_range(own.min(), own.max())
        if len(every) > _MOST_PERIODS:
            raise InputError(
                f'The dates in "{self.first.name}" run from {self.first.min().date()} to '
                f"{self.last.max().date()}, which makes {counted(len(every), period)}.",
                "Check the dates, or choose a longer period with {period=}.",
                kind="too_many_periods",
            )
        starts = every.asfreq("D", "start")
        days = pd.Index([day.to_timestamp().date() for day in starts], dtype=object)
        return pd.Categorical.from_codes(every.get_indexer(own), days)

    def usual_period(self) -> str:
        """The shortest period that most dates can tell, and that gives few enough groups."""
        for period, code in PERIODS.items():
            first, last = (days.dropna().dt.to_period(code) for days in (self.first, self.last))
            n_periods = first.max().ordinal - first.min().ordinal + 1
            if n_periods <= _READABLE_PERIODS and (first == last).mean() > 0.5:
                return period
        return "year"

    def note(self, placed: np.ndarray) -> Message | None:
        """Why the rows that are not ``placed`` have no period, if there are any."""
        n_unreadable = len(self.unreadable)
        n_missing = int(self.first.isna().sum()) - n_unreadable
        n_rough = int((~placed).sum()) - n_unreadable - n_missing
        examples = _examples(self.unreadable)
        reasons = {
            f"{n_missing:,} without a date": n_missing,
            f"{n_unreadable:,} whose date cannot be read ({examples})": n_unreadable,
            f"{n_rough:,} with only a year or a month": n_rough,
        }
        if placed.all():
            return None
        return Message(
            f'{counted(int((~placed).sum()), "document")} cannot be placed by "{self.first.name}": '
            + "; ".join(reason for reason, number in reasons.items() if number)
            + ".",
            kind="undated",
            n_missing=n_missing,
            n_unreadable=n_unreadable,
            n_rough=n_rough,
        )


def read_dates(values: pd.Series, date_order: str | None = None) -> Dates:
    """Read a column of dates, times, years, Excel's day numbers or Unix times.

    ``date_order`` says how to read ``01/02/2003``. It is needed only if the column does not show.
    """
    if date_order is not None:
        check_choice("date_order", date_order, DATE_ORDERS)
    values = values.reset_index(drop=True)
    if pd.api.types.is_datetime64_any_dtype(values):
        days = values.dt.tz_localize(None).dt.normalize().astype("datetime64[s]")
        dates = Dates(days, days, values.iloc[:0])
    else:
        texts = without_times(values)
        codes, distinct = pd.factorize(texts)
        spans = _spans(pd.Series(distinct, name=values.name), date_order).reindex(codes)
        first, last = (spans[end].set_axis(values.index).rename(values.name) for end in spans)
        dates = Dates(first, last, values[texts.notna() & first.isna()])
    # Among counts or sums, some will look like years.
    is_stray = pd.api.types.is_numeric_dtype(values) and len(dates.unreadable) > dates.first.count()
    if is_stray or dates.first.isna().all():
        raise _no_dates(values.name, f"It has {_examples(dates.unreadable) or 'nothing'}.")
    return dates


def read_day(value: Any, argument: str, date_order: str | None = None) -> pd.Timestamp:
    """One date's first day. ``argument`` is what the user gave it as."""
    return read_span(value, argument, date_order)[0]


def read_span(
    value: Any, argument: str, date_order: str | None = None
) -> tuple[pd.Timestamp, pd.Timestamp]:
    """One date's first and last day."""
    try:
        dates = read_dates(pd.Series([value], name=argument), date_order)
    except InputError as error:
        raise InputError(
            f'is "{value}", which is no clear date.',
            "Write it as 2002-03-31.",
            kind="no_date",
            argument=argument,
        ) from error
    return dates.first[0], dates.last[0]


def holds_dates(values: pd.Series) -> bool:
    """Whether most values are dates. Plain numbers and weeks are not taken for any unless asked."""
    if pd.api.types.is_datetime64_any_dtype(values):
        return bool(values.notna().any())
    if pd.api.types.is_numeric_dtype(values):
        return False
    counts = without_times(values).value_counts(sort=False)
    counts = counts.iloc[:: len(counts) // _SAMPLE + 1]
    texts = pd.Series(counts.index)
    written = written_forms(texts.mask(pd.to_numeric(texts, errors="coerce").notna(), ""))
    is_date = written["form"].isin(["day", "month", "quarter"])
    is_date |= written.index.isin(_readings(written).index)
    is_date |= (written["form"] == "numbered") & _are_months(written, are_meant=False)
    return bool(counts[is_date.to_numpy()].sum() > counts.sum() / 2)


def _examples(values: pd.Series) -> str:
    return listing((f'"{value}"' for value in values.unique()), 3)


def _no_dates(
    column: Any, cause: str, remedy: str = "A date looks like 2002-03-31, 31 March 2002 or 2002."
) -> InputError:
    return InputError(f'"{column}" holds no dates. {cause}', remedy, kind="no_dates")


def _ambiguous(column: Any, cause: str, remedy: str) -> InputError:
    return InputError(f'The dates in "{column}" {cause}', remedy, kind="ambiguous_dates")


def _spans(texts: pd.Series, date_order: str | None) -> pd.DataFrame:
    """The ``first`` and ``last`` day of each different text."""
    numbers = pd.to_numeric(texts, errors="coerce").astype(float).dropna()
    numbers = numbers[~texts.str.fullmatch(r"\d\d\.\d{4}|\d{4}\.\d\d").astype(bool)]
    written = written_forms(texts.drop(numbers.index), year_first=date_order == "ymd")
    forms = written["form"]
    if (forms == "yearless").sum() > len(texts) / 2:
        cause = f"{_examples(texts[forms.index[forms == 'yearless']])} have no clear year."
        raise _no_dates(texts.name, cause, "Write them with the year in full, as in 2002-03-31.")
    if _are_months(written, are_meant=date_order == "ymd" or len(texts) == 1):
        written["form"] = forms.replace("numbered", "month")
    elif (forms == "numbered").sum() > len(texts) / 2:
        raise _no_dates(
            texts.name,
            f"{_examples(texts[forms.index[forms == 'numbered']])} may be sessions or weeks.",
            "Leave out {period=} to have each as a group. If all are months, give "
            "{date_order='ymd'}.",
        )
    plain = _in_order(written[forms == "day"], "ymd")
    figures = _from_figures(_readings(written), texts, date_order)
    _check_unswapped(plain[texts[plain.index].str.match(r"\d{4}-").astype(bool)], figures, texts)
    days = pd.concat([plain, figures])
    _check_century(days[~texts[days.index].str.contains(r"\d{4}").astype(bool)].dropna(), texts)
    parts = [_from_numbers(numbers, texts.name), _span(days, days), _from_parts_of_years(written)]
    return pd.concat(parts).reindex(texts.index)


def _span(first: pd.Series, last: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({"first": first, "last": last}).astype("datetime64[s]")


def _days(year: Any, month: Any, day: Any) -> pd.Series:
    """NaT where the calendar has no such day."""
    parts = pd.DataFrame({"year": year, "month": month, "day": day})
    possible = parts["year"].between(*_YEARS) & (parts["month"] <= 12) & (parts["day"] <= 31)
    return pd.to_datetime(parts[possible], errors="coerce").reindex(parts.index)


def _months(year: pd.Series, first: Any, last: Any) -> pd.DataFrame:
    return _span(_days(year, first, 1), _days(year, last, 1) + pd.offsets.MonthEnd()).dropna()


def _from_numbers(numbers: pd.Series, column: Any) -> pd.DataFrame:
    """Years, 200203, 20020331 with or without a time, Excel's days and Unix times."""
    whole = numbers[numbers % 1 == 0]
    years = whole[whole.between(*_YEARS)]
    six = whole[whole.between(1e5, 1e6 - 1)]
    months = _months(six // 100, six % 100, six % 100)
    if len(months) < len(six):  # 020331 may be a day, in any order
        months = months.iloc[:0]

    eight = whole[whole.between(1e7, 1e8)]
    for clock in (1e2, 1e4, 1e6):
        stamps = whole[(whole // clock).between(19e6, 21e6)] // clock
        if _from_eight_digits(stamps).notna().mean() > 0.5:  # else they are Unix times
            eight = pd.concat([eight, stamps])

    excel = numbers[numbers.between(*_EXCEL_DAYS)] // 1
    if len(excel) > len(numbers) / 2 and excel.max() < _ONLY_EXCEL:
        raise _no_dates(
            column,
            f"{excel.iloc[0]:.0f} may count days as Excel, Stata or R does, which are years apart.",
            "Format the column as dates there, and save it again.",
        )
    seconds = pd.concat([numbers.drop(eight.index) / 1000**power for power in range(4)])
    days = [
        _from_eight_digits(eight),
        pd.to_datetime(excel, unit="D", origin="1899-12-30"),
        pd.to_datetime(seconds[seconds.between(*_UNIX_SECONDS)] // 86_400, unit="D"),
    ]
    return pd.concat([_months(years, 1, 12), months, *(_span(day, day) for day in days)])


def _from_eight_digits(numbers: pd.Series) -> pd.Series:
    return _days(numbers // 10_000, numbers // 100 % 100, numbers % 100)


def _years_and_numbers(written: pd.DataFrame, form: str) -> tuple[pd.Series, pd.Series]:
    own = written[written["form"] == form]
    return own["a"].astype(int), own["b"].astype(int)


def _are_months(written: pd.DataFrame, are_meant: bool) -> bool:
    """Whether the likes of 2008-09 are months: all can be, and they ``are_meant`` as such or
    cannot be spans of years."""
    year, number = _years_and_numbers(written, "numbered")
    may_be_sessions = year.is_unique and ((number - year) % 100).between(1, _LONGEST_SESSION).all()
    among_days = (written["form"] == "day").any()
    is_settled = are_meant or among_days or not may_be_sessions
    return bool(number.between(1, 12).all() and is_settled)


def _from_parts_of_years(written: pd.DataFrame) -> pd.DataFrame:
    year, month = _years_and_numbers(written, "month")
    months = _months(year, month, month)
    year, quarter = _years_and_numbers(written, "quarter")
    quarters = _months(year, 3 * quarter - 2, 3 * quarter)
    year, week = _years_and_numbers(written, "week")
    weeks = pd.DataFrame(map(iso_week, year, week), year.index, ["first", "last"])
    return pd.concat([months, quarters, _span(weeks["first"], weeks["last"])])


def _in_order(written: pd.DataFrame, order: str) -> pd.Series:
    year, month, day = (written["abc"[order.index(part)]] for part in "ymd")
    number = year.astype(float).where(year.map(len).isin([2, 4]))
    in_full = number.where(number >= 100, _CENTURY_FROM + (number - _CENTURY_FROM) % 100)
    return _days(in_full, month.astype(float), day.astype(float))


def _readings(written: pd.DataFrame) -> pd.DataFrame:
    """The days that three figures give in each order, where they give any."""
    figures = written[written["form"] == "figures"]
    readings = pd.DataFrame({order: _in_order(figures, order) for order in DATE_ORDERS})
    return readings.dropna(how="all")


def _from_figures(readings: pd.DataFrame, texts: pd.Series, date_order: str | None) -> pd.Series:
    """The days in the one order that holds for the whole column."""
    fitting = readings.dropna(axis="columns")
    if readings.empty or date_order in fitting or (date_order and fitting.empty):
        return readings[date_order or "dmy"]
    if date_order:
        raise _ambiguous(
            texts.name,
            f"are not in the order {date_order}: {texts[readings[date_order].isna().idxmax()]} is "
            f"no such date, and all of them fit {' or '.join(fitting)}.",
            "Change {date_order=}, or leave it out.",
        )
    if fitting.empty:
        raise _ambiguous(
            texts.name,
            "are written in more than one order, as in "
            f"{listing(texts[readings.isna().idxmax()[:2].unique()])}.",
            "Mend them, or say which order holds with {date_order='dmy'} or {date_order='mdy'}.",
        )
    differing = fitting[fitting.nunique(axis="columns") > 1]
    if len(differing):
        days = [f"{day.day} {day:%B %Y} ({order})" for order, day in differing.iloc[0].items()]
        raise _ambiguous(
            texts.name,
            f"are ambiguous: {texts[differing.index[0]]} may be {' or '.join(days)}.",
            "Say which, as in {date_order='dmy'}.",
        )
    return fitting.iloc[:, 0]


def _check_unswapped(cells: pd.Series, left: pd.Series, texts: pd.Series) -> None:
    """A spreadsheet set to the other order swaps day and month where it can, and leaves the rest
    as text. So no date that it converted is past the 12th, and all that it left are."""
    cells, left = cells.dropna(), left.dropna()
    swapped = cells[cells.dt.day != cells.dt.month]
    if len(swapped) and len(left) and cells.dt.day.max() <= 12 < left.dt.day.min():
        raise _ambiguous(
            texts.name,
            "look half converted by a spreadsheet, which swaps day and month: those past the 12th "
            f"are text, such as {texts[left.index[0]]}, and all others are date cells, such as "
            f"{texts[swapped.index[0]]}.",
            "Read the original file, or import that column into the spreadsheet as text.",
        )


def _check_century(days: pd.Series, texts: pd.Series) -> None:
    """Say how two-digit years were read. Those on both sides of the century's start are refused."""
    if days.empty:
        return
    first, last = days.min().year, days.max().year
    if last - first >= 90:
        raise _ambiguous(
            texts.name,
            f"have two-digit years that do not tell the century, such as {texts[days.idxmin()]} "
            f"and {texts[days.idxmax()]}.",
            "Write the years in full.",
        )
    years = f"{first} to {last}" if first < last else first
    say(Message(f'The two-digit years in "{texts.name}" are read as {years}.', kind="century"))
