"""CSV as spreadsheets and people save it: any usual separator, a title, empty rows."""

import csv
import io
from itertools import islice
from pathlib import Path

import pandas as pd
from bs4 import UnicodeDammit

from docsieve.corpus.corpus import column_key
from docsieve.errors import InputError
from docsieve.progress import say

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 30
_FIELD_LIMIT = 2**31 - 1


def read_delimited(content: str, source: str, columns: list[str]) -> pd.DataFrame:
    """Read every cell as text, indexed by the row number that a spreadsheet would show.

    ``columns`` are names that the header should hold; they tell it from a title above it.
    """
    if "\0" in content[:1000]:
        raise InputError(
            f"{source} is not plain text. Save it as CSV, or name its encoding with encoding=."
        )
    csv.field_size_limit(_FIELD_LIMIT)
    separator, header_row, spaced = _find_header(content, columns)
    rows: dict[int, list[str]] = {}
    number = 0
    try:
        reader = csv.reader(
            io.StringIO(content, newline=None),
            delimiter=separator,
            skipinitialspace=spaced,
            strict=True,
        )
        for number, cells in enumerate(reader, 1):
            if number >= header_row and any(cell.strip() for cell in cells):
                rows[number] = cells
    except csv.Error as error:
        raise InputError(
            f"{source}, row {number + 1}: a quotation mark is not closed where its cell ends. "
            'Put the cell in quotation marks and double those inside it ("").'
        ) from error
    if not rows:
        raise InputError(f"{source} is empty. It needs a header and a row for each text.")
    header = [name.strip() for name in rows.pop(min(rows))]
    width = max(place for place, name in enumerate(header, 1) if name)
    for number, cells in rows.items():
        if any(cell.strip() for cell in cells[width:]):
            raise InputError(
                f"{source}, row {number}: {len(cells)} cells under {width} column names. "
                f"Name every column, and put texts that hold {separator!r} in quotation marks."
            )
    table = [(cells + [""] * width)[:width] for cells in rows.values()]
    names = [name or f"column_{place}" for place, name in enumerate(header[:width], 1)]
    return pd.DataFrame(table, index=list(rows), columns=names, dtype="string")


def decode(path: Path, encoding: str | None) -> str:
    """A file's text: by its BOM, else as UTF-8, else as Windows-1252, unless told."""
    data = path.read_bytes()
    if encoding is None:
        decoded = UnicodeDammit(data or b"\n", user_encodings=["utf-8", "windows-1252"])
        if not (used := decoded.original_encoding or "").startswith("utf"):
            say(
                f"{path.name} is not Unicode, so it is read as {used}. If wrong, name its encoding."
            )
        return decoded.unicode_markup or ""
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"{path.name} cannot be read as {encoding} ({error}). Name another encoding=."
        ) from error


def _find_header(content: str, columns: list[str]) -> tuple[str, int, bool]:
    """The separator and first row that show most of the wanted names, or at least two cells.

    The third value says whether a space follows each separator there.
    """
    wanted = set(map(column_key, columns))
    opening = content[:1_000_000]
    candidates = [((0, False, 0), (",", 1, False))]
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(opening, newline=None), delimiter=separator)
        for number, cells in enumerate(islice(reader, _HEADER_WITHIN_ROWS), 1):
            names = {column_key(cell) for cell in cells} - {""}
            found = len(wanted & names)
            if names:
                spaced = len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])
                candidates.append(((found, len(names) > 1, -number), (separator, number, spaced)))
    return max(candidates, key=lambda candidate: candidate[0])[1]
