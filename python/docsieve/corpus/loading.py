"""From files to a corpus. A large file is read in parts, and its long texts stay on disk."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import pandas as pd

from docsieve.corpus.corpus import ByColumn, Corpus, Names, as_names
from docsieve.corpus.files import Paths, as_paths, check_unpacked
from docsieve.corpus.reading import composed, concatenated, name_of, read_table
from docsieve.corpus.spool import Spool
from docsieve.corpus.streams import is_streamed, stream_tables
from docsieve.errors import InputError
from docsieve.progress import bar, say


def read_corpus(
    path: Paths,
    text: Names | None = None,
    id: str | None = None,
    label: str | None = None,
    positive: object = None,
    *,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> Corpus:
    """Read documents from files, and say in one line what was read.

    Parameters
    ----------
    path
        A file, archive, folder or glob, or a list of them. ``docs/input.md`` has the formats.
    text, id, label, positive
        As in `Corpus.from_pandas`.
    encoding
        Overrules the usual reading of text as UTF-8, UTF-16 or Windows-1252.
    sheet
        A workbook's sheet, by name or by number from 1.

    Returns
    -------
    Corpus
        The documents of all the files, with their other columns as metadata.

    Examples
    --------
    >>> _ = Path("news.csv").write_text("id,body\\na,Oil rose.\\nb,Wheat fell.")
    >>> len(read_corpus("news.csv", text="body", id="id"))
    2
    """
    columns = [name for name in (*as_names(text), id, label) if name]
    table = read_for_corpus(path, columns, encoding, sheet=sheet)
    corpus = Corpus.from_pandas(table, text, id, label, positive, name=name_of(path))
    say(f"Read {corpus.name}: {corpus.describe()}.")
    return corpus


def read_for_corpus(
    path: Paths,
    columns: Sequence[str] = (),
    encoding: str | None = None,
    *,
    sheet: str | int | None = None,
) -> pd.DataFrame:
    """`read_table`, but long cells may be cut short, and be whole in the ``spool`` of ``attrs``."""
    file, *others = as_paths(path)
    if not others and is_streamed(file):
        try:
            return _in_parts(file, columns, encoding)
        except InputError as error:
            if error.kind != "irregular":
                raise
            say(f"{file.name} breaks the rules of CSV, so it must be read into memory whole.")
    return read_table(path, columns, encoding, sheet=sheet)


def _in_parts(file: Path, columns: Sequence[str], encoding: str | None) -> pd.DataFrame:
    tables = _checked(file, stream_tables(file, columns, encoding))
    if (first := next(tables, None)) is None:
        return pd.DataFrame()
    spool = Spool(first)
    parts = list(spool.fill(chain([first], tables)))
    untyped = [name for part in parts for name in part.attrs.get("untyped", ())]
    table, as_text = concatenated(parts)
    if not table.index.is_unique:
        table.index = pd.RangeIndex(1, len(table) + 1)
    blank = [name for name in first.attrs.get("unnamed", ()) if not table[name].str.strip().any()]
    table.attrs = {"untyped": ByColumn.fromkeys([*untyped, *as_text]), "spool": spool}
    return table.drop(columns=blank).rename_axis("row")


def _checked(file: Path, tables: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    n_bytes = 0
    with bar(f"Reading {file.name}", unit=" rows") as progress:
        for table in tables:
            n_bytes += int(table.memory_usage(index=False).sum())
            check_unpacked(file, n_bytes)
            yield composed(table)
            progress.update(len(table))
