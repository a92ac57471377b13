"""The ways in which one date is written. What only the whole column can tell is left to `dates`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

import pandas as pd
import regex

_ZONE = r"(?:\s*(?:GMT|UTC))?(?:\s*(?:Z\b|[+-]\d\d?(?::?\d\d)?\b))?"
_CLOCKS = (
    r"(?:T\d\d(?:[:.]?\d\d){1,2}|\b\d\d?(?::\d\d){1,2})(?:[.,]\d+)?(?:\s*[ap]\.?m\b\.?)?",
    r"\b\d\d?(?:\.\d\d){0,2}\s*(?:[ap]\.?m\b\.?|uhr\b)",
    r"\b\d\d?(?:\.\d\d)?\s?h(?:\s?\d\d)?\b",
    r"\d\d?[時时点시](?:\s*\d\d?[分분秒초])*",
)
_CLOCK = f"(?i)(?:{'|'.join(_CLOCKS)}){_ZONE}"
_DOTTED_CLOCK = rf"(\d\D+\d+\D*\s)\d\d?(?:\.\d\d){{1,2}}(?:\.\d+)?{_ZONE}\D*$"  # only after a date

_PART = regex.compile(r"[0-9]+|[\p{L}\p{M}]+")
_CONNECTIVE = 3  # letters at most, as in "3rd of May" and "3 de mayo del 2002"
_LONGEST = 80  # characters
_LANGUAGES = (
    "en af ar be bg bn bs ca cs cy da de de_AT el es et eu fa fi fil fr ga gl he hi hr hu hy id is "
    "it ka kk lt lv mk ms nb nl pl pt ro ru sk sl sq sr sr_Latn sv sw ta tr uk ur"
)
# Where year, month and day stand, by the shape: Y is four digits, n one or two, M a month's name.
_ORDERS = {"Ynn": "ymd", "YMn": "ymd", "nMY": "dmy", "MnY": "mdy", "Mnn": "mdy"}
_THREE_FIGURES = re.compile(r"\d[./-] ?\d+[./-] ?\d|\d \d\d? \d{4}")
_YEAR = r"(?P<year>\d{4})"
_PARTS_OF_YEARS = [
    (form, re.compile(pattern))
    for form, pattern in [
        ("month", _YEAR + r"(?:-?m|[年년] ?)(?P<number>\d\d?)[月월]?"),
        ("quarter", _YEAR + r"[-/ ]?q(?P<number>\d)"),
        ("quarter", r"q(?P<number>\d)[-/ ]?" + _YEAR),
        ("week", _YEAR + r"-?w(?P<number>\d\d)"),
        ("numbered", _YEAR + r" ?[-/.–] ?(?P<number>\d\d)"),
        ("numbered", r"(?P<number>\d\d?)[-/.]" + _YEAR),
    ]
]


class Written(NamedTuple):
    """A date's ``form``, and its numbers as text.

    The forms are ``day`` (year, month, day), ``figures`` (three numbers in an unknown order), and
    with a year and a number ``month``, ``quarter``, ``week`` and ``numbered`` (2008-09, which may
    be none of these). ``yearless`` has no numbers, and nor has "", which is no date.
    """

    form: str = ""
    a: str = "0"
    b: str = "0"
    c: str = "0"


def without_times(values: pd.Series) -> pd.Series:
    """Text, or NA where blank. A million moments leave only some thousand days to read."""
    texts = values.astype("string[pyarrow]")
    if not pd.api.types.is_numeric_dtype(values):
        texts = texts.str.normalize("NFKC").str.replace(_CLOCK, " ", regex=True)
        texts = texts.str.replace(_DOTTED_CLOCK, r"\1", regex=True)
        texts = texts.str.replace(r"\s+", " ", regex=True).str.strip(" ,'")
    return texts.mask(texts.isin(["", "NA"]))


def written_forms(texts: pd.Series, year_first: bool = False) -> pd.DataFrame:
    """A `Written` for each text. ``year_first`` says that 01-Jan-02 is in 2001."""
    plain = [_plain(text) if len(text) < _LONGEST else "" for text in texts]
    dated = (text for text in plain if re.search(r"\d", text))
    months = _months_among({word for text in dated for word in _PART.findall(text)})
    rows = [_written(text, months, year_first) for text in plain]
    return pd.DataFrame(rows, texts.index, list(Written._fields), dtype=object)


def iso_week(year: int, week: int) -> tuple[date | None, date | None]:
    """Its Monday and its Sunday, if there is such a week."""
    try:
        monday = date.fromisocalendar(year, week, 1)
        return monday, monday + timedelta(days=6)
    except (ValueError, OverflowError):
        return None, None


def _written(text: str, months: dict[str, int], year_first: bool) -> Written:
    for form, pattern in _PARTS_OF_YEARS:
        if found := pattern.fullmatch(text):
            return Written(form, found["year"], found["number"])
    parts = _PART.findall(text)
    if parts[:1] == ["mar"] and any(part in months for part in parts[1:]) and "," in text:
        del parts[0]  # Tuesday, in the Romance languages
    parts = [p for p in parts if p.isdigit() or p in months or len(p) > _CONNECTIVE]
    shape = "".join(_shape(part, months) for part in parts)
    numbers = [str(months.get(part, part)) for part in parts if _shape(part, months) != "w"]
    orders = _ORDERS | {"nMn": "ymd" if year_first else "dmy"}
    if order := orders.get(shape.strip("w")):
        return Written("day", *(numbers[order.index(part)] for part in "ymd"))
    if shape.strip("w") in ("nnY", "nnn") and _THREE_FIGURES.search(text):
        return Written("figures", *numbers)
    if shape in ("YM", "MY"):
        return Written("month", numbers[shape.index("Y")], numbers[shape.index("M")])
    return Written("yearless" if shape.strip("w") in ("nM", "Mn", "nn") else "")


def _shape(part: str, months: dict[str, int]) -> str:
    if part.isdigit():
        return {1: "n", 2: "n", 4: "Y"}.get(len(part), "?")
    return "M" if part in months else "w"


def _plain(text: str) -> str:
    """In lower case, without the accents that typists leave off, and with Western digits."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.casefold()))
    return re.sub(r"\d", lambda digit: str(int(digit[0])), unicodedata.normalize("NFC", bare))


def _months_among(words: Iterable[str]) -> dict[str, int]:
    """The words that name a month. Where languages differ ("listopad" is November in Polish and
    October in Croatian), those that know most of the words must agree."""
    words = {word for word in words if not word.isdigit()}
    languages = _month_names() if words else []
    meanings: dict[str, dict[int, int]] = defaultdict(dict)
    for names in languages:
        known = words & names.keys()
        for word in known:
            meanings[word][names[word]] = max(len(known), meanings[word].get(names[word], 0))
    best = {
        word: [month for month in support if support[month] == max(support.values())]
        for word, support in meanings.items()
    }
    return {word: months[0] for word, months in best.items() if len(months) == 1}


@cache
def _month_names() -> list[dict[str, int]]:
    """For each language, the months by their full and short names, as Unicode's CLDR has them."""
    from babel.dates import get_month_names

    return [
        {
            max(_PART.findall(_plain(name)), key=len): number
            for width in ("wide", "abbreviated")
            for context in ("format", "stand-alone")
            for number, name in get_month_names(width, context, language).items()
        }
        | ({"mrz": 3, "maerz": 3} if language == "de" else {})  # as Windows and typists have it
        for language in _LANGUAGES.split()
    ]
