"""Tables to CSV, XLSX, Parquet and Stata, such that a spreadsheet runs no text as a formula."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError
from xlsxwriter.utility import xl_range_abs

from docsieve.corpus.replacing import replacing
from docsieve.corpus.stata import stata_columns, write_stata
from docsieve.errors import InputError

Table: TypeAlias = pd.DataFrame | Iterable[pd.DataFrame]

ENDINGS = (".csv", ".xlsx", ".parquet", ".dta")

_SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))  # Arrow's \s knows only five
_FORMULA = rf"^('*[{_SPACES}]*[=+\-@])"  # guarding the guarded too lets `unguard` undo it
_XLSX_CELL = 32_000  # the format's limit is 32,767
_XLSX_ROWS = 1_048_575
# A table of results or findings has a column of each of these two sets.
_FIGURES = [
    ({"method"}, {"scoring", "engine", "n_topics", "cosine", "coefficient"}),
    ({"model", "first", "train"}, {"context", "engine", "macro_f1", "role"}),
    ({"as_retrieved", "usual_width", "n_answered", "n_first"}, {"estimate", "planned_width"}),
]


def to_csv(table: pd.DataFrame, *, has_header: bool = True, is_part: bool = False) -> str:
    """CSV in which text that a spreadsheet would run as a formula gets an apostrophe before it."""
    table = table.rename(columns=str)
    texts = table.select_dtypes(["object", "string", "category"]).astype("string")
    flags = table.select_dtypes(["bool", "boolean"]).astype("string")
    flags = flags.replace({"True": "TRUE", "False": "FALSE"})  # as R's read.csv() needs them
    guarded = table.assign(**texts.replace(_FORMULA, r"'\1", regex=True), **flags)
    header = guarded.columns.str.replace(_FORMULA, r"'\1", regex=True).tolist()
    # Some versions of Python quote a carriage return only if the lines end in one.
    may_have_return = is_part or any(column.str.contains("\r").any() for _, column in texts.items())
    ending = "\r\n" if may_have_return else "\n"
    return guarded.to_csv(index=False, header=has_header and header, lineterminator=ending)


def unguard(table: pd.DataFrame) -> pd.DataFrame:
    """Take off the apostrophes of `to_csv`, if the table has ``doc_id`` first and lacks none."""
    if list(table.columns[:1]) == ["doc_id"]:
        for place, (_, column) in enumerate(table.items()):
            risky = column.str.match(_FORMULA)
            if risky.any() and column[risky].str.startswith("'").all():
                table.isetitem(place, column.mask(risky, column.str[1:]))
    return table


def rejoin(table: pd.DataFrame) -> pd.DataFrame:
    """Put together the texts that were too long for one cell of XLSX."""
    for name in list(table.columns) if table.columns.is_unique else ():
        part = 2
        while (rest := f"{name}_{part}") in table:
            lengths = table[name][table[rest] != ""].str.len()
            if set(lengths) != {(part - 1) * _XLSX_CELL}:
                break
            table[name] += table.pop(rest)
            part += 1
    return table


def columns_of(file: Path) -> list[str]:
    """The header of a file that `write_table` could have written; none of any other."""
    try:
        if file.suffix.lower() == ".parquet":
            return pq.read_schema(file).names
        if file.suffix.lower() == ".dta":
            return stata_columns(file)
        if file.suffix.lower() == ".xlsx":
            with pd.ExcelFile(file, "calamine") as book:
                is_ours = book.sheet_names == ["docsieve"]
                return list(map(str, pd.read_excel(book, nrows=0))) if is_ours else []
        return list(pd.read_csv(file, nrows=0, encoding="utf-8-sig", compression=None))
    except (ValueError, CalamineError):
        return []


def holds_figures(columns: list[str]) -> bool:
    """Whether this is the header of results or findings, which can always be made again."""
    found = set(columns)
    return "text" not in found and any(found & one and found & other for one, other in _FIGURES)


def check_ending(path: Path, endings: Sequence[str] = ENDINGS) -> str:
    """The file's ending in lower case, which must be one of these."""
    if path.suffix.lower() not in endings:
        choices = f"{', '.join(endings[:-1])} or {endings[-1]}"
        cause = f"Cannot tell how to write {path.name}."
        raise InputError(cause, "End it in {choices}.", "unknown_ending", choices=choices)
    return path.suffix.lower()


def write_table(
    table: Table,
    path: str | Path,
    *,
    for_excel: bool = False,
    is_earlier: Callable[[Path], bool] | None = None,
    choices: Mapping[str, Sequence[str]] | None = None,
) -> Path:
    """Write by the file's ending. ``for_excel`` gives a CSV the mark that Excel needs for UTF-8.

    Unless ``is_earlier`` is given, it goes only over figures, or a table with the same columns.
    In XLSX, the columns with ``choices`` get a drop-down list. A table that comes in parts is
    held whole only for XLSX and Stata.
    """

    def is_alike(file: Path) -> bool:
        columns = columns_of(file)
        return columns == list(map(str, opening[0].columns)) or holds_figures(columns)

    path = Path(path).expanduser()
    suffix = check_ending(path)
    rest = iter([table] if isinstance(table, pd.DataFrame) else table)
    opening = list(islice(rest, 2))
    parts = chain(opening, rest)
    with replacing(path, is_earlier or is_alike) as draft:
        if suffix == ".csv":
            with draft.open(
                "w", encoding="utf-8-sig" if for_excel else "utf-8", newline=""
            ) as file:
                for number, part in enumerate(parts):
                    file.write(to_csv(part, has_header=not number, is_part=len(opening) > 1))
        elif suffix == ".xlsx":
            draft.write_bytes(_to_xlsx(pd.concat(parts), choices or {}))
        elif suffix == ".dta":
            write_stata(pd.concat(parts), draft)
        elif len(opening) == 1:
            opening[0].to_parquet(draft, index=False)
        else:
            _write_parquet(parts, draft)
    return path


def _write_parquet(parts: Iterator[pd.DataFrame], file: Path) -> None:
    first = pa.Table.from_pandas(next(parts), preserve_index=False)
    # Only a column of dates has Python objects, and in the first part it may be empty.
    fields = [f.with_type(pa.date32()) if pa.types.is_null(f.type) else f for f in first.schema]
    schema = pa.schema(fields, first.schema.metadata)
    with pq.ParquetWriter(file, schema) as writer:
        writer.write_table(first.cast(schema))
        for part in parts:
            writer.write_table(pa.Table.from_pandas(part, schema, preserve_index=False))


def _to_xlsx(table: pd.DataFrame, choices: Mapping[str, Sequence[str]]) -> bytes:
    if len(table) > _XLSX_ROWS:
        raise InputError(f"XLSX holds at most {_XLSX_ROWS:,} rows. Write CSV or Parquet instead.")
    columns = {}
    for name, column in table.items():
        columns[name] = column
        if isinstance(column.dtype, pd.DatetimeTZDtype):
            columns[name] = column.astype("string")
        elif pd.api.types.is_integer_dtype(column) and (column.abs() >= 10**15).any():
            columns[name] = column.astype("string")  # a spreadsheet keeps 15 digits
        elif pd.api.types.is_string_dtype(column.dtype):
            texts = column.astype("string")
            for part, start in enumerate(
                range(0, max(map(len, texts.dropna()), default=0), _XLSX_CELL)
            ):
                columns[f"{name}_{part + 1}" if part else name] = texts.str[
                    start : start + _XLSX_CELL
                ]
    buffer = io.BytesIO()
    with pd.ExcelWriter(
        buffer, "xlsxwriter", engine_kwargs={"options": {"in_memory": True}}
    ) as writer:
        sheet = writer.book.add_worksheet("docsieve")
        sheet.add_write_handler(str, _write_text)
        pd.DataFrame(columns).to_excel(
            writer, sheet_name="docsieve", index=False, freeze_panes=(1, 0)
        )
        wrapped = writer.book.add_format({"text_wrap": True, "valign": "top"})
        for place, name in enumerate(columns):
            sheet.set_column(place, place, 100 if name == "text" else 14, wrapped)
        if choices and len(table):
            places = {list(columns).index(name): own for name, own in choices.items()}
            _add_drop_downs(writer.book, sheet, len(table), places)
    return buffer.getvalue()


def _add_drop_downs(book: Any, sheet: Any, n_rows: int, choices: dict[int, Sequence[str]]) -> None:
    """The lists are on a hidden sheet. In the rule itself they could hold no comma, and only 255
    characters."""
    lists = book.add_worksheet("choices")
    lists.add_write_handler(str, _write_text)
    lists.hide()
    for row, (place, own) in enumerate(choices.items()):
        lists.write_row(row, 0, own)
        cells = f"=choices!{xl_range_abs(row, 0, row, len(own) - 1)}"
        sheet.data_validation(1, place, n_rows, place, {"validate": "list", "source": cells})


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> Any:
    """Left to itself, the writer turns some strings into formulas and links."""
    return sheet.write_string(row, column, text, *style) if text else 0
