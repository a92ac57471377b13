"""What the exports of bibliographic databases share: their columns and dates."""

import re
from collections.abc import Iterable

import pandas as pd

from docsieve.corpus.columns import TITLE_NAMES, find_any, find_optional_column
from docsieve.corpus.corpus import ByColumn
from docsieve.corpus.files import File
from docsieve.corpus.formats.news import month_number
from docsieve.errors import InputError
from docsieve.progress import say

NO_ABSTRACT = re.compile(r"^(?:\[No abstract available\]|(?:None|Not) available\.)$")

_COLUMNS = ("title", "abstract", "authors", "year", "journal", "date")
# What a spreadsheet from Web of Science, Scopus, ProQuest or Zotero calls them.
_IN_TABLES = {
    "title": TITLE_NAMES,
    "abstract": ("abstract_note", "ab"),
    "year": ("publication_year", "py"),
    "journal": ("source_title", "publication_title", "pubtitle", "so"),
}
_TOTAL = re.compile(r"(?i)(?:grand )?(?:totals?|sum|summe|gesamt|totaal|toplam)\b")
_DATE = re.compile(r"(?:(\d{4})[-/ ]*)?([^\W\d]+|\d\d?\b)?(?:[-/ .]+(\d\d?)\b)?")


def reference_date(year: str, date: str) -> str:
    """As much of a date as is known, from a year and a date that may leave it out.

    >>> [reference_date("2020", date) for date in ("DEC 16", "2020 Nov-Dec", "2020///", "FAL")]
    ['2020-12-16', '2020-11', '2020', '2020']
    """
    found = _DATE.match(date)
    own_year, name, day = found.groups("") if found else ("", "", "")
    month = int(name) if name.isdecimal() else month_number(name)
    if not (year := own_year or year) or not month or month > 12:
        return year
    return f"{year}-{month:02}" + (f"-{int(day):02}" if day and int(day) else "")


def reference_table(
    references: list[dict[str, str]], file: File, lines: Iterable[int] | None = None
) -> pd.DataFrame:
    """A row per reference, indexed by the line on which it starts, if known."""
    if not references:
        raise InputError(f"{file.name} holds no references. Export them again, as RIS.")
    for reference in references:
        date = reference.get("date", "")
        year = re.search(r"\d{4}", f"{reference.get('year', '')} {date}")
        reference["year"] = year[0] if year else reference.get("year", "")  # such as "in press"
        reference["date"] = reference_date(year[0], date) if year else ""
    index = list(lines or range(1, len(references) + 1))
    table = pd.DataFrame(references, index=index, dtype="string")
    table = table.reindex(columns=list(dict.fromkeys([*_COLUMNS, *table.columns])))
    table = table.astype("string").fillna("")
    table.attrs["untyped"] = ByColumn.fromkeys(table.columns.drop("date"))
    return table


def with_reference_columns(table: pd.DataFrame, file: File) -> pd.DataFrame:
    """A table of references with ``title``, ``abstract``, ``year``, ``journal`` and ``date`` added.

    What stands in for a missing abstract is taken out. Any other table is left as it is.
    """
    found = {name: find_any(table, (name, *others)) for name, others in _IN_TABLES.items()}
    if not found["title"] or not found["abstract"] or not table.columns.is_unique:
        return table
    if _ends_in_totals(table, [found["title"], found["abstract"]]):
        say(f"{file.name}: passed over its last row, which holds totals.")
        table = table.iloc[:-1].copy()
    abstracts = table[found["abstract"]]
    if isinstance(abstracts.dtype, pd.StringDtype):
        table[found["abstract"]] = abstracts.str.replace(NO_ABSTRACT.pattern, "", regex=True)
    for name, column in found.items():
        if column and find_optional_column(table, name) is None:
            table[name] = table[column]
            if column in table.attrs.get("untyped", ()):
                table.attrs["untyped"] = ByColumn.fromkeys([*table.attrs["untyped"], name])
    if found["year"] and find_optional_column(table, "date") is None:
        years = table[found["year"]].astype("string").str.extract(r"(\d{4})")[0].fillna("")
        within = find_any(table, ("publication_date", "pd"))
        dates = table[within].astype("string").fillna("") if within else [""] * len(table)
        dates = list(map(_month_and_day, dates))
        table["date"] = pd.array(list(map(reference_date, years, dates)), dtype="string")
    return table


def _month_and_day(cell: str) -> str:
    """A date that a spreadsheet may have rewritten, or "" if it is in numbers of unknown order.

    >>> [_month_and_day(cell) for cell in ("DEC 5", "05-Dec", "2020-12-05", "5/12/2020")]
    ['DEC 5', 'Dec 05', '2020-12-05', '']
    """
    month_first = re.sub(r"^(\d\d?)[-. ]+([^\W\d]+).*", r"\2 \1", cell)
    return "" if re.match(r"\d\d?\b", month_first) else month_first


def _ends_in_totals(table: pd.DataFrame, text_columns: list[str]) -> bool:
    if len(table) < 2:
        return False
    last = table.iloc[-1].dropna().astype(str).str.strip()
    has_text = any(last.get(name) for name in text_columns)
    return not has_text and any(map(_TOTAL.match, last))
