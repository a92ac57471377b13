"""CSV as spreadsheets, programs and people save it: any usual separator, and stray quotes."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import pandas as pd

from docsieve.corpus.columns import is_usual_name
from docsieve.corpus.files import File
from docsieve.corpus.formats.grid import Row, count_named, find_header, to_table
from docsieve.corpus.writers import unguard
from docsieve.errors import InputError, listing
from docsieve.progress import say

_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\udc00"  # no decoded text holds it, so a line is one cell
_LINE = re.compile(r".*\n|.+")
_OPENING = 1_000_000
_LONGEST_NAME = 40
_FIELD_LIMIT = 2**31 - 1


class _Layout(NamedTuple):
    separator: str
    spaced: bool = False  # whether a space follows each separator
    header_at: int = 0
    header: Row = ()
    fitting: float = 0  # the share of the first rows that have its width
    quoting: Any = csv.QUOTE_MINIMAL
    quote: str = '"'

    def read(self, lines: Iterator[str]) -> Any:
        return csv.reader(
            lines,
            delimiter=self.separator,
            skipinitialspace=self.spaced,
            quoting=self.quoting,
            quotechar=self.quote,
            strict=True,
        )


def read_delimited(file: File) -> pd.DataFrame:
    """Every cell as text. A row that does not fit the header is refused."""
    layout, lines = find_layout(file), _LINE.findall(file.text)
    if layout.quote == "'":
        rows = _single_quoted_rows(lines, layout, file)
    elif _is_unquoted(lines, layout):
        rows, _ = _split(lines, layout._replace(quoting=csv.QUOTE_NONE))
        say(f"{file.name}: quotation marks are kept as text, and each line is a row.")
    else:
        rows = _quoted_rows(lines, layout, file)
    _check_widths(rows, layout, file)
    return unguard(to_table(rows, layout.header_at, file))


def looks_delimited(file: File, alone: bool) -> bool:
    """Whether a ``.txt`` file is a table, by its regular tabs or by the names in its header.

    Only a file that is read ``alone`` may be a table of one column.
    """
    lines = [line for line in file.text[:_OPENING].split("\n")[:-1] if line.strip()][:100]
    tabs = {line.count("\t") for line in lines}
    if len(lines) > 1 and len(tabs) == 1 and tabs != {0} and lines[0][0] != "\t":
        return True
    # A quick look first, since a folder may hold thousands of articles.
    pieces = re.split(f"[{_SEPARATORS}\n]", "\n".join(lines) or file.text[:_OPENING])
    longest = _LONGEST_NAME + max(map(len, map(str, file.columns)), default=0)
    cells = [piece.strip("\"' ") for piece in pieces if len(piece) < longest]
    if not count_named(cells, file.columns) and not any(map(is_usual_name, cells)):
        return False
    layout = find_layout(file)
    named = count_named(layout.header, file.columns) or any(map(is_usual_name, layout.header))
    if len(layout.header) == 1:
        return bool(named) and alone and not layout.header_at
    return bool(named) and layout.fitting > 0.5


def find_layout(file: File) -> _Layout:
    """The separator under which the header has known names and most rows have its width."""
    csv.field_size_limit(_FIELD_LIMIT)
    opening = [m[0] for m in islice(_LINE.finditer(file.text, 0, _OPENING), 300)]

    def attempt(separator: str, quote: str = '"') -> tuple[tuple[float, ...], _Layout]:
        rows, stray = _split(opening, _Layout(separator, quote=quote))
        for number, line in stray.items():
            rows[number - 1] = line.split(separator)
        at = find_header(rows, file.columns)
        header, below = rows[at] if rows else (), [row for row in rows[at + 1 :] if row]
        spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
        if spaced:
            header = [cell.strip().strip('"') for cell in header]
        fitting = sum(len(row) == len(header) > 1 for row in below) / max(len(below), 1)
        known = count_named(header, file.columns), sum(map(is_usual_name, header))
        separator = separator if len(header) > 1 else _NO_SEPARATOR
        layout = _Layout(separator, spaced, at, header, fitting, quote=quote)
        return (*known, fitting, len(header)), layout

    # Texts may start with an apostrophe, so single quotes count only where they alone fit.
    attempts = [attempt(separator) for separator in _SEPARATORS]
    best = max(attempts, key=lambda attempted: attempted[0])
    for separator in _SEPARATORS:
        if best[1].fitting < 1 and any(f"{separator}'" in separator + line for line in opening):
            single = attempt(separator, "'")
            if single[1].fitting == 1 and single[0] > best[0]:
                return single[1]
    return best[1]


def streaming_layout(opening: File) -> _Layout:
    """`find_layout` for reading row by row a file that starts so."""
    layout = find_layout(opening)
    is_unquoted = _is_unquoted(_LINE.findall(opening.text), layout)
    return layout._replace(quoting=csv.QUOTE_NONE) if is_unquoted else layout


def _single_quoted_rows(lines: list[str], layout: _Layout, file: File) -> list[Row]:
    rows, stray = _split(lines, layout)
    if stray:
        raise InputError(
            f"{file.name}, row {min(stray)}: a cell in single quotes is not closed where it ends. "
            "Double the single quotes inside it ('')."
        )
    say(f"{file.name}: its texts are enclosed in single quotes, which are taken off.")
    return rows


def _is_unquoted(lines: list[str], layout: _Layout) -> bool:
    """Whether the file has tabs, and most quotation marks in it enclose no cell."""
    if layout.separator != "\t" or not _each_line_is_a_row(lines, layout):
        return False
    cells = [
        cell for line in lines if '"' in line for cell in line.strip().split("\t") if '"' in cell
    ]
    return 2 * sum(cell[0] == cell[-1] == '"' for cell in cells) < len(cells)


def _quoted_rows(lines: list[str], layout: _Layout, file: File) -> list[Row]:
    rows, stray = _split(lines, layout)
    if stray and '\\"' in file.text:  # as R's write.table and databases escape a quotation mark
        escaped = _split([line.replace('\\"', '""') for line in lines], layout)
        rows, stray = (rows, stray) if escaped[1] else escaped
    if len(rows) < len(lines) and _each_line_is_a_row(lines, layout):
        rows, stray = _split(lines, layout, line_by_line=True)  # two stray marks had paired up
    for number, line in stray.items():
        rows[number - 1] = _mend(line, layout, file, number)
    if mended := [number for number in stray if number > layout.header_at]:
        say(f"{file.name}: stray quotation marks in row {listing(mended, 5)} are kept as text.")
    return rows


def _split(
    lines: list[str], layout: _Layout, line_by_line: bool = False
) -> tuple[list[Row], dict[int, str]]:
    """The rows, and by row number the lines whose quotation marks break the rules of CSV."""
    rows: list[Row] = []
    stray, at, single = {}, 0, len(layout.header) == 1
    while at < len(lines):
        start = at
        parser = layout.read(
            map(lines.__getitem__, range(at, at + 1 if line_by_line else len(lines)))
        )
        try:
            for cells in parser:
                # In a table of one column, "" is an empty text and not an empty row.
                filled = "".join(cells).strip() or (single and lines[at].startswith('"'))
                rows.append(tuple(cells) if filled else ())
                at = start + parser.line_num
        except csv.Error:
            rows.append(())
            stray[len(rows)] = lines[at].removesuffix("\n")
            at += 1
    return rows, stray


def _each_line_is_a_row(lines: list[str], layout: _Layout) -> bool:
    """Whether each line has the header's width and (but for tabs) starts with a number."""
    start = re.compile(r"[^\t]" if layout.separator == "\t" else rf"\d+[{layout.separator}]")
    gaps = len(layout.header) - 1
    rows = (line for line in islice(lines, layout.header_at + 1, None) if line.strip())
    return gaps > 0 and all(
        row.count(layout.separator) == gaps and start.match(row) for row in rows
    )


def _mend(line: str, layout: _Layout, file: File, number: int) -> Row:
    """A line with stray quotation marks, split in a way that fits the header."""
    gap = re.escape(layout.separator)
    cell = re.compile(
        rf"{gap}{' *' * layout.spaced}(?:"
        rf'"((?:[^"]++|"(?=\S)[^"]*+")*?)"(?={gap}|$)'  # quoted, with quotations inside
        rf'|"([^"]*+"[^"{gap}]*+)"(?={gap}|$)'  # quoted, with one mark inside
        rf"|([^{gap}]*))"
    )
    found = cell.findall(layout.separator + line)
    quoted = [(first or second).replace('""', '"') or bare for first, second, bare in found]
    for cells in (quoted, line.split(layout.separator)):
        if len(cells) == len(layout.header) or number <= layout.header_at:
            return tuple(cells)
    raise InputError(
        f"{file.name}, row {number}: a quotation mark is not closed where its cell ends. "
        'Put the cell in quotation marks and double those inside it ("").'
    )


def _check_widths(rows: list[Row], layout: _Layout, file: File) -> None:
    """Refuse rows that an unquoted separator has widened, or an unquoted line break has cut."""
    width, first = len(layout.header), layout.header_at + 1
    odd = {n: row for n, row in enumerate(rows[first:], first + 1) if row and len(row) != width}
    if not odd:
        return
    alike = len({len(row) for row in rows[first:] if row}) == 1
    like_r = alike and file.text.startswith('"')  # write.table leaves its row names unnamed
    for number, row in odd.items():
        single = any(cell.startswith("'") for cell in row)
        if len(row) > width and not (alike and not "".join(row[width:]).strip()):
            raise InputError(
                f"{file.name}, row {number}: {len(row)} cells under {width} column names. Name "
                f"every column, and put texts that hold {layout.separator!r} in quotation marks."
                + (" Single quotes serve only if they do in every row." if single else "")
                + (" From R, write it with row.names = FALSE." if like_r else "")
            )
    named = max(place for place, name in enumerate(layout.header, 1) if name.strip())
    short = {number: row for number, row in odd.items() if len(row) < named}
    for number, row in short.items():
        above = next(rows[place] for place in range(number - 2, -1, -1) if rows[place])
        completes = len(above) + len(row) - 1 == width
        if len(row) == 1 or (completes and not row[0].strip().isdigit()):
            raise InputError(
                f"{file.name}, row {number}: only {len(row)} of {width} cells. If a text goes on "
                "from the row above, put it in quotation marks; else fill up or delete the row."
            )
    if short:
        say(f"{file.name}: row {listing(short, 5)} ends early; its last cells are read as empty.")
