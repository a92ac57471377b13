"""From a file to a corpus."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from docsieve.corpus.corpus import Corpus, standardise
from docsieve.corpus.delimited import decode, read_delimited
from docsieve.errors import InputError

_DELIMITED = (".csv", ".tsv", ".txt")
_PARQUET = (".parquet", ".pq")
# No leading zero and at most 15 digits: what survives being held as a number.
_PLAIN_NUMBER = r"(-?(0|[1-9]\d{0,14})(\.\d+)?)?"


def read_corpus(
    path: str | Path,
    text: str = "text",
    id: str | None = None,
    label: str | None = None,
    positive: object = None,
    *,
    encoding: str | None = None,
) -> Corpus:
    """Read a CSV, TSV, XLSX or Parquet file with a row per document.

    ``text``, ``id``, ``label`` and ``positive`` are as in `Corpus.from_pandas`. ``encoding``
    overrules the usual reading of a text file as UTF-8, UTF-16 or Windows-1252.
    """
    path = Path(path)
    cells = read_table(path, [name for name in (text, id, label) if name], encoding)
    frame = standardise(cells, path.name, text, id, label, positive)
    if path.suffix.lower() not in _PARQUET:
        frame = pd.concat([frame.iloc[:, :3], frame.iloc[:, 3:].apply(_as_numbers)], axis=1)
    return Corpus(frame, path.name)


def read_table(path: str | Path, columns: list[str], encoding: str | None = None) -> pd.DataFrame:
    """A file's table, indexed by row number. ``columns`` tell its header from a title above it."""
    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the name and the folder.")
    if suffix in _PARQUET:
        return _read_parquet(path)
    if suffix not in (*_DELIMITED, ".xlsx"):
        raise InputError(f"{path.name} is not CSV, TSV, XLSX or Parquet. Save it as one of them.")
    content = _sheet_as_csv(path) if suffix == ".xlsx" else decode(path, encoding)
    return read_delimited(content, path.name, columns)


def _sheet_as_csv(path: Path) -> str:
    try:
        cells = pd.read_excel(path, header=None, dtype=str, na_filter=False, engine="calamine")
    except CalamineError as error:
        raise InputError(f"{path.name} is not readable XLSX ({error}). Save it again.") from error
    return cells.to_csv(index=False, header=False)


def _read_parquet(path: Path) -> pd.DataFrame:
    try:
        frame = pd.read_parquet(path, dtype_backend="numpy_nullable")
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"{path.name} is not readable Parquet ({error}). Save it again."
        ) from error
    frame = frame.reset_index(drop=not any(frame.index.names))
    return frame.set_axis(range(1, len(frame) + 1))


def _as_numbers(column: pd.Series) -> pd.Series:
    if column.str.fullmatch(_PLAIN_NUMBER).all():
        return pd.to_numeric(column.mask(column == ""))
    return column
