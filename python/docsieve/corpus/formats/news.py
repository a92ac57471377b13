"""What the exports of news databases share: their columns, dates and labelled fields."""

import re
from collections.abc import Iterable

import pandas as pd

from docsieve.corpus.columns import column_key
from docsieve.corpus.files import File
from docsieve.errors import InputError, counted
from docsieve.progress import say

COPYRIGHT = re.compile(r"copyright|©|\(c\)|all rights reserved", re.I)

_COLUMNS = ("text", "headline", "source", "date", "date_line")
# How a month starts in the languages that the databases offer.
_MONTHS = (
    "jan|jän|ene|gen|янв", "feb|fév|fev|фев", "mar|mär|maa|mrt|мар", "apr|avr|abr|апр",
    "may|mai|mei|mag|мая|май", "jun|juin|giu|июн", "jul|juil|lug|июл", "aug|aoû|ago|авг",
    "sep|set|сен", "oct|okt|ott|out|окт", "nov|ноя", "dec|dez|déc|dic|дек",
)  # fmt: skip
_MONTH = [re.compile(rf"(?:{names})[^\W\d]{{0,7}}", re.I) for names in _MONTHS]
_IN_WORDS = re.compile(
    rf"\b(?:(\d\d?)(?:\.|er)? (?:de )?)?((?:{'|'.join(_MONTHS)})[^\W\d]{{0,7}})\.? "
    r"(?:(\d\d?)(?:[-/]\d\d?)?,? |de )?(\d{4})\b",
    re.I,
)
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/年] ?(\d\d?) ?[-/月] ?(\d\d?)")


def month_number(name: str) -> int | None:
    """From 1 to 12, for a month's name or its abbreviation."""
    return next((number for number, month in enumerate(_MONTH, 1) if month.fullmatch(name)), None)


def find_date(line: str) -> str:
    """The first date in a line that may also name a weekday or an edition, or nothing.

    >>> find_date("Montag 4. März 2019, Ausgabe Nord")
    '2019-3-4'
    >>> find_date("March 2019")
    '2019-3'
    """
    line = " ".join(line.split())
    if found := _IN_WORDS.search(line):
        month, day = f"{found[4]}-{month_number(found[2])}", found[1] or found[3]
        return f"{month}-{day}" if day else month
    found = _YEAR_FIRST.search(line)
    return "-".join(found.groups()) if found else ""


def as_columns(fields: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Fields under names such as ``load_date``. The values of one that repeats are joined."""
    values: dict[str, list[str]] = {}
    for label, value in fields:
        values.setdefault(column_key(re.sub(r"\W+", " ", label)), []).append(value)
    return {name: "; ".join(filter(None, parts)) for name, parts in values.items()}


def article_table(articles: list[dict[str, str]], file: File) -> pd.DataFrame:
    """A row per article, with the ``date`` that its ``date_line`` gives."""
    if not articles:
        raise InputError(f"{file.name} holds no whole article. Download it again, with full text.")
    table = pd.DataFrame(articles, index=range(1, len(articles) + 1), dtype="string")
    table = table.reindex(columns=list(dict.fromkeys([*_COLUMNS, *table.columns])))
    table = table.astype("string").fillna("")
    dates = table["date_line"].map(find_date)
    table["date"] = pd.to_datetime(dates, format="%Y-%m-%d", errors="coerce")
    months = pd.to_datetime(dates, format="%Y-%m", errors="coerce")
    if months.notna().any():  # only as text can a magazine's date lack a day
        days = table["date"].dt.strftime("%Y-%m-%d")
        table["date"] = days.fillna(months.dt.strftime("%Y-%m")).astype("string")
    if undated := int(table["date"].isna().sum()):
        say(f"{file.name}: no date was found for {counted(undated, 'article')}.")
    return table
