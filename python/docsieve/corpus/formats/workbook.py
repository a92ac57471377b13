"""Excel and OpenDocument workbooks, through calamine."""

import re
import zipfile

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from docsieve.corpus.columns import is_text_name
from docsieve.corpus.files import File, check_zip
from docsieve.corpus.formats.grid import Row, count_named, find_header, to_table
from docsieve.corpus.writers import rejoin
from docsieve.errors import InputError, listing
from docsieve.progress import say

MAX_CELLS = 10**9

_EXTENT = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def read_workbook(file: File) -> pd.DataFrame:
    """The sheet asked for, else the first visible one that has most of the wanted columns."""
    if file.data.startswith(b"PK"):
        check_zip(file)
        _check_extent(file)
    with file.read_as(file.suffix[1:].upper(), CalamineError) as data:
        book = CalamineWorkbook.from_filelike(data)
        sheets = {name: _rows(book, name) for name in _sheet_names(book, file)}
    sheets = {name: rows for name, rows in sheets.items() if any(rows)} or {"": [()]}
    header_at = {name: find_header(rows, file.columns) for name, rows in sheets.items()}

    def promise(name: str) -> tuple[int, bool]:
        header = sheets[name][header_at[name]]
        return count_named(header, file.columns), any(map(is_text_name, header))

    name = max(sheets, key=promise)
    if others := [other for other in sheets if other != name]:
        say(f'{file.name}: reading the sheet "{name}", and not {listing(others)}.')
    return rejoin(to_table(sheets[name], header_at[name], file))


def _check_extent(file: File) -> None:
    """calamine makes room for every cell up to the last, and ends the process if it cannot."""
    with file.read_as("XLSX", Exception) as data, zipfile.ZipFile(data) as archive:
        sheets = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
        extents = [_EXTENT.search(archive.open(name).read(4096)) for name in sheets]
    for column, row in (extent.groups() for extent in extents if extent):
        width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(column)))
        if width * int(row) > MAX_CELLS:
            raise InputError(
                f"{file.name} reaches to cell {(column + row).decode()}, past the limit of "
                f"{MAX_CELLS:,} cells in a sheet. Copy the table to a new workbook."
            )


def _sheet_names(book: CalamineWorkbook, file: File) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if file.sheet is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    names = [sheet.name for sheet in sheets]
    known = {str(number): name for number, name in enumerate(names, 1)}
    known |= {name.casefold(): name for name in names}
    if (name := known.get(_as_text(file.sheet).casefold())) is None:
        raise InputError(
            f'{file.name} has no sheet "{file.sheet}". Its sheets are: {listing(names)}.',
            "Name one with {sheet=}.",
            kind="no_sheet",
            sheets=list(names),
        )
    return [name]


def _rows(book: CalamineWorkbook, name: str) -> list[Row]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    cells = sheet.to_python(skip_empty_area=False)
    rows = (tuple(map(_as_text, row)) for row in cells)
    return [row if "".join(row).strip() else () for row in rows]


def _as_text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | float):
        return f"{cell:.15g}"  # all that a spreadsheet keeps; a longer id shows as 1.2e+18
    return str(cell)
