"""Finding a table's columns: by the name that a user gave, or by what they hold."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import pandas as pd
import regex

from docsieve.errors import InputError, listing

MOST_EXACT = 2**53  # above it, floats skip whole numbers

_TEXT_NAMES = {
    *("text", "texts", "full_text", "fulltext", "body", "content", "contents", "abstract"),
    *("article", "comment", "document", "message", "paragraph", "post", "review", "selftext"),
    *("sentence", "speech", "tweet", "inhalt", "volltext", "texte", "texto", "tekst", "testo"),
}
TITLE_NAMES = ("title", "article_title", "document_title", "item_title", "primary_title", "ti")
_BELOW_TITLES = ("abstract", "ab", "selftext")
_OTHER_NAMES = {"id", "doc_id", "label", "title", "headline", "date"}
# A run of letters after a space, or two characters of a script that is written without spaces.
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{2}|(?<!\S)\p{P}?\p{L}")
# No leading zero and at most 15 digits: what survives being held as a number. R and Python write
# small and round numbers as 1e-04 and 1e+05. Without a sign, 1e3 is a code.
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE](-[0-9]+|\+0[0-9]))?")
_NAME_OF_CODES = re.compile(
    r"(code|category|class|group|topic|theme|section|chapter|paragraph|article|clause|item"
    r"|question|version|(?<![a-z])(id|cat|icd))[\d_]*$"
)
_YEAR_AND_MONTH = re.compile(r"(19|20)\d\d\.(0[1-9]|1[0-2])")
_PROSE_WORDS = 3
_SAMPLE = 500  # rows
_OPENING = 2000  # characters


def column_key(name: object) -> str:
    """A column's name with case, spacing and accent composition evened out."""
    composed = unicodedata.normalize("NFC", str(name)).replace("\ufeff", "")
    return re.sub(r"[\s_]+", "_", composed.strip().casefold())


def is_text_name(name: object) -> bool:
    """Whether a column of this name, or a nested field that ends in it, often holds the text."""
    return column_key(name).rpartition(".")[2] in _TEXT_NAMES


def is_usual_name(name: object) -> bool:
    """Whether corpora often have a column of this name."""
    return (key := column_key(name)) in _TEXT_NAMES or key in _OTHER_NAMES


def find_column(frame: pd.DataFrame, source: str, argument: str | None, name: Any) -> Any:
    """The one column of this name, in any case. ``argument`` is what a user would name it with."""
    matches = [column for column in frame.columns if column == name] or [
        column for column in frame.columns if column_key(column) == column_key(name)
    ]
    if not matches:
        raise InputError(
            f'{source} has no column "{name}". Its columns are: {listing(frame.columns, 30)}.',
            f"Name one with {{{argument}=}}." if argument else "",
            kind="no_column",
            column=name,
            columns=list(frame.columns),
        )
    if len(matches) > 1:
        raise InputError(
            f'{source} has {len(matches)} columns called "{name}". Rename all but one.'
        )
    return matches[0]


def find_optional_column(frame: pd.DataFrame, name: str) -> Any:
    """The column of this name, else the first in another case, or None."""
    if name in frame.columns:
        return name
    return next((column for column in frame.columns if column_key(column) == name), None)


def find_any(frame: pd.DataFrame, names: Iterable[str]) -> Any:
    """The column with the first of these names that the table has, or None."""
    return next(filter(None, (find_optional_column(frame, name) for name in names)), None)


def distinct_names(names: Iterable[Any]) -> list[Any]:
    """The names, with ``_2``, ``_3`` and so on added to those that repeat."""
    taken: dict[Any, None] = {}
    for name in names:
        free, number = name, 1
        while free in taken:
            number += 1
            free = f"{name}_{number}"
        taken[free] = None
    return list(taken)


def narrowed(values: pd.Series) -> pd.Series:
    """Nullable types, with 2010.0 as 2010. Floats too long to be exact stay floats.

    >>> narrowed(pd.Series([2010.0, None])).tolist()
    [2010, <NA>]
    """
    if not pd.api.types.is_float_dtype(values):
        return values.convert_dtypes()
    floats = values.astype(float)
    return (
        floats.astype("Float64") if (floats.abs() > MOST_EXACT).any() else floats.convert_dtypes()
    )


def typed(column: pd.Series) -> pd.Series:
    """Text as numbers, unless some would lose how they are written: 007, 1e3, or `are_codes`.

    >>> typed(pd.Series(["3.25", "3.10", "NA"], dtype="string", name="weight")).tolist()
    [3.25, 3.1, <NA>]
    """
    if not isinstance(column.dtype, pd.StringDtype):
        return column
    written = {cell.strip() for cell in column.dropna().unique().tolist()} - {"", "NA"}
    is_plain = written and all(map(_PLAIN_NUMBER.fullmatch, written))
    if not is_plain or are_codes(written, column.name):
        return column
    cells = column.str.strip()
    return pd.to_numeric(cells.where(cells.isin(written)))


def has_decimal_commas(column: pd.Series) -> bool:
    """Whether it is text of numbers, with a comma that cannot stand for thousands.

    >>> [has_decimal_commas(pd.Series(own)) for own in (["0,5", "2"], ["1,500", "2"], ["1,5", "x"])]
    [True, False, False]
    """
    written = column.dropna().astype("string").str.strip()
    written = written[~written.isin(["", "NA"])]
    may_be_whole = written.str.fullmatch(r"-?(\d+|[1-9]\d{0,2},\d{3})")
    return bool(written.str.fullmatch(r"-?\d+(,\d+)?").all() and not may_be_whole.all())


def are_codes(numbers: Iterable[str], column: object) -> bool:
    """Whether a last zero means something.

    If it fills all to one length, as in weights and prices, only the column's name can tell, or
    that all are months.

    >>> are_codes(["3.1", "3.10"], "x"), are_codes(["1.0", "1.25"], "x")
    (True, False)
    >>> are_codes(["3.10", "3.25"], "CAP code"), are_codes(["3.10", "3.25"], "topic_share")
    (True, False)
    >>> are_codes(["2021.09", "2021.10"], "x"), are_codes(["2021.10", "2021.50"], "x")
    (True, False)
    """
    numbers = set(numbers)
    decimals = {number.partition(".")[2] for number in numbers}
    decimals = set(filter(str.isdigit, decimals))
    has_zero = any(len(digits) > 1 and digits.endswith("0") for digits in decimals)
    is_filled = len(set(map(len, decimals))) == 1
    are_months = all(map(_YEAR_AND_MONTH.fullmatch, numbers))
    is_named = bool(_NAME_OF_CODES.search(column_key(column)))
    return has_zero and (not is_filled or are_months or is_named)


def text_candidates(table: pd.DataFrame) -> list[Any]:
    """The columns that hold prose or are named like texts, the wordiest first."""
    words = _mean_words(table)
    return _likely(words) or list(words)


def plain_text(table: pd.DataFrame) -> list[Any]:
    """The column that plainly is the text, or title and abstract; none where there is doubt.

    >>> plain_text(pd.DataFrame({"who": ["Ada Li"], "said": ["Oil prices rose again."]}))
    ['said']
    """
    if (text := find_optional_column(table, "text")) is not None:
        return [text]
    likely = _likely(_mean_words(table)) if table.shape[1] > 1 else list(table.columns)
    below = find_any(table, _BELOW_TITLES)
    if None not in (pair := [find_any(table, TITLE_NAMES), below]):
        wordiest = next(iter(likely), pair[0])
        return pair if wordiest in pair or not is_text_name(wordiest) else []
    if len(likely) == 1:
        # A name that reads like a sentence may be the first document of a file without a header.
        return [] if is_prose(str(likely[0])) else likely
    named = [name for name in likely if is_text_name(name)]
    return named if named == likely[:1] else []


def is_prose(cell: str) -> bool:
    """Whether a cell has more words than names and codes tend to have."""
    return len(_WORD.findall(cell[:_OPENING])) > _PROSE_WORDS


def _likely(words: dict[Any, float]) -> list[Any]:
    return [name for name in words if words[name] >= _PROSE_WORDS or is_text_name(name)]


def _mean_words(table: pd.DataFrame) -> dict[Any, float]:
    """Words per filled cell in a sample of the rows, for the columns that have any; most first."""
    means = {}
    for name, column in table.iloc[:: len(table) // _SAMPLE + 1].items():
        cells = [
            cell[:_OPENING] for cell in column.tolist() if isinstance(cell, str) and cell.strip()
        ]
        words = sum(len(_WORD.findall(cell)) for cell in cells if not cell.startswith(('["', "[{")))
        if words:
            means[name] = words / len(cells)
    return dict(sorted(means.items(), key=lambda item: -item[1]))
