"""From files to a table. `formats` has a parser for each kind of file."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from docsieve.corpus.columns import column_key, distinct_names
from docsieve.corpus.corpus import ByColumn
from docsieve.corpus.files import (
    ARCHIVES,
    File,
    Paths,
    as_paths,
    encoding_note,
    file_names,
    find_files,
)
from docsieve.corpus.formats.bibtex import read_bibtex
from docsieve.corpus.formats.delimited import looks_delimited, read_delimited
from docsieve.corpus.formats.exports import Parser, export_parser, is_one_article
from docsieve.corpus.formats.json_records import read_json
from docsieve.corpus.formats.labelled import read_labelled
from docsieve.corpus.formats.paragraphs import PAGES
from docsieve.corpus.formats.parquet import read_parquet
from docsieve.corpus.formats.plain import read_documents, read_lines
from docsieve.corpus.formats.pubmed import read_pubmed
from docsieve.corpus.formats.rds import read_rds
from docsieve.corpus.formats.references import with_reference_columns
from docsieve.corpus.formats.ris import read_ris
from docsieve.corpus.formats.social import with_post_texts
from docsieve.corpus.formats.web_of_science import TABS_MARK, read_tabs
from docsieve.corpus.formats.workbook import read_workbook
from docsieve.corpus.overlap import find_repeats
from docsieve.errors import InputError, counted, listing
from docsieve.progress import bar, say

_PARSERS: dict[str, Parser] = {
    **dict.fromkeys([".csv", ".tsv", ".tab"], read_delimited),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], read_workbook),
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], read_json),
    **dict.fromkeys([".dta", ".sav", ".zsav"], read_labelled),
    ".rds": read_rds,
    **dict.fromkeys([".ris", ".ciw", ".isi"], read_ris),
    ".nbib": read_pubmed,
    ".bib": read_bibtex,
}
# Each of these is one document, unless its content shows it to be a database's export.
_DOCUMENTS = (".txt", *PAGES, ".docx", ".rtf", ".pdf")
SUFFIXES = (*_PARSERS, *_DOCUMENTS, *ARCHIVES)

_ONE_ROW = re.compile(r"\S+\t.*\n?(?:\S+\t.*)?")
# What comes with a corpus and is no part of it. Nexis adds a list to its zip files.
_ABOUT = re.compile(r"(^|/)(read_?me|licen[cs]e)\.(txt|html|pdf|docx)$|_doclist\.\w+$", re.I)


def read_table(
    path: Paths,
    columns: Sequence[str] = (),
    encoding: str | None = None,
    *,
    sheet: str | int | None = None,
) -> pd.DataFrame:
    """The files' table, for `Corpus.from_pandas`. ``columns`` tell a header from a title above it.

    The index, ``row``, says where each row came from. ``attrs`` may list the ``untyped`` columns,
    whose numbers are still text, the ``codes`` behind value labels, and for a column the first
    file ``lacking`` it.
    """
    files = _corpus_files(path)
    for file in files:
        file.encoding, file.columns, file.sheet = encoding, columns, sheet
    if len(files) == 1 and not any(given.is_dir() for given in as_paths(path)):
        table = _read_alone(files[0])
    else:
        table = _read_together(files, name_of(path))
    if note := encoding_note(files):
        say(note)
    return composed(table).rename_axis("row")


def files_of_records(paths: dict[str, Path], encoding: str | None) -> set[str]:
    """The names of those that `read_table` takes for tables or exports, or archives of them."""
    wanted = [suffix for suffix in (*_PARSERS, *_DOCUMENTS) if suffix != ".pdf"]
    names, all_single = set(), True
    for name, path in bar("Looking at files", paths.items()):
        for file in find_files(path, wanted)[0]:
            file.encoding = encoding
            if not _ABOUT.search(file.name) and _record_parser(file):
                names.add(name)
                all_single = all_single and is_one_article(file)
    return set() if all_single else names


def tidied(table: pd.DataFrame, file: File) -> pd.DataFrame:
    """A file's table, mended where its columns show that it holds references or posts."""
    table.attrs = {k: ByColumn(v) if isinstance(v, dict) else v for k, v in table.attrs.items()}
    return with_post_texts(with_reference_columns(table, file), file)


def name_of(path: Paths) -> str:
    """What a corpus from these files is called."""
    first, *more = as_paths(path)
    name = first.name if first.name not in ("", "..") else first.resolve().name
    return f"{name} and {len(more)} more" if more else name


def _corpus_files(path: Paths) -> list[File]:
    found, others = find_files(path, [*_PARSERS, *_DOCUMENTS])
    # A browser saves a page's frames and pictures in a folder beside it.
    saved = {file.name.rpartition(".")[0] + "_files" for file in found if file.suffix in PAGES}
    extras = {
        file.name
        for file in found
        if _ABOUT.search(file.name) or file.name.rpartition("/")[0] in saved
    }
    files = [file for file in found if file.name not in extras] or found
    if not files:
        what = f"Cannot read {file_names(others)}" if others else f"{name_of(path)} holds no files"
        raise InputError(f"{what}. The endings that can be read are: {' '.join(SUFFIXES)}")
    pass_over(others + sorted(extras) if len(files) < len(found) else others)
    return files


def pass_over(names: list[str]) -> None:
    """Say which files are not read."""
    if names:
        say(f"Passed over {counted(len(names), 'file')} of another kind: {file_names(names, 5)}.")


def _record_parser(file: File) -> Parser | None:
    if file.suffix in (".tsv", ".tab") and TABS_MARK.search(file.text, 0, 10_000):
        return read_tabs
    return _PARSERS.get(file.suffix) or export_parser(file)


def _read_alone(file: File) -> pd.DataFrame:
    read = _record_parser(file)
    if not read and file.suffix == ".txt":
        read = read_delimited if looks_delimited(file, alone=True) else read_lines
    if read:
        return tidied(read(file), file)
    if not file.data.strip():
        raise InputError(f"{file.name} is empty. Download or save it again.")
    table = read_documents([file])
    say(f"{file.name} is no export of a known database, so it is one document.")
    return table


def _read_together(files: list[File], source: str) -> pd.DataFrame:
    """Tables and exports one below another, or else a document for each file."""
    parsers = {file.name: _record_parser(file) for file in bar("Looking at files", files)}
    texts = [file for file in files if file.suffix == ".txt" and not parsers[file.name]]
    shown = {file.name for file in texts if looks_delimited(file, alone=False)}
    # A table of one row does not show on its own that it is one.
    delimited = [f.name for f in texts if f.name in shown or (shown and _ONE_ROW.fullmatch(f.text))]
    has_records = any(parsers[file.name] and not is_one_article(file) for file in files)
    if not has_records and not 0 < len(delimited) == len(texts):
        if delimited:
            say(f"Each text file is one document, though {file_names(delimited)} may be a table.")
        return read_documents(files)
    parsers |= dict.fromkeys(delimited, read_delimited)
    if len(delimited) < len(texts):
        tables = file_names(name for name in parsers if parsers[name])
        prose = file_names(file.name for file in texts if not parsers[file.name])
        raise InputError(
            f"{source} holds both text files and tables or exports: {prose} beside {tables}. "
            "Move one kind out of it, or give only the files that you want."
        )
    pass_over([name for name in parsers if not parsers[name]])
    parts = {
        file.name: tidied(read(file), file)
        for file in bar("Reading tables", files)
        if (read := parsers[file.name])
    }
    return _stack(parts, files[0].columns)


def _stack(tables: dict[str, pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    """Several files' tables as one, with columns matched in any case, and each row's ``file``."""
    spelled: dict[str, str] = {}
    codes: dict[str, object] = {}
    parts, untyped = {}, set()
    for source, table in tables.items():
        names = {name: spelled.setdefault(column_key(name), name) for name in table.columns}
        untyped |= {names[name] for name in table.attrs.get("untyped", ()) if name in names}
        codes |= {names[name]: known for name, known in table.attrs.get("codes", {}).items()}
        part = table.set_axis(distinct_names(names[name] for name in table.columns), axis=1)
        parts[source] = part.set_axis(table.index.astype(str) + f" of {source}")
    parts = {source: part for source, part in parts.items() if len(part)} or parts
    stacked, as_text = concatenated(list(parts.values()))
    lacking = {c: s for s, part in reversed(parts.items()) for c in stacked if c not in part}
    column = distinct_names([*stacked.columns, "file"])[-1]
    sources = pd.Series(list(parts), dtype="string").repeat(list(map(len, parts.values())))
    repeats = find_repeats(stacked, sources, columns) if len(parts) > 1 else None
    stacked[column] = sources.array
    if repeats is not None and repeats.any():
        say(
            f"Of {counted(len(stacked), 'record')} in {len(parts):,} files, {repeats.sum():,} also "
            f"stood in another file: row {listing(stacked.index[repeats], 3, longest=200)}. "
            "Each record is read once."
        )
        stacked = stacked[~repeats].copy()
    stacked.attrs = {
        "untyped": ByColumn.fromkeys([*untyped, *as_text]),
        "codes": ByColumn(codes),
        "lacking": ByColumn(lacking),
    }
    return stacked


def concatenated(parts: Sequence[pd.DataFrame]) -> tuple[pd.DataFrame, list[str]]:
    """The parts one below another, and the columns that became text since their types differ.

    Whole numbers that meet floats would become floats, and long ids would lose digits.
    """
    types = Counter(name for name, _ in {t for part in parts for t in part.dtypes.items()})
    as_text = [name for name, count in types.items() if count > 1]
    for part in parts:
        for name in part.columns.intersection(as_text):
            part[name] = part[name].astype("string")
    return pd.concat(parts), as_text


def composed(table: pd.DataFrame) -> pd.DataFrame:
    """Accents in one spelling. macOS and some PDF tools write a letter and its accent apart."""
    for place, (_, column) in enumerate(table.items()):
        if isinstance(column.dtype, pd.StringDtype):
            unsure = column.str.contains("[^\x00-\u02ff]", na=False).to_numpy(bool)
            if unsure.any():
                composed = column.copy()
                composed[unsure] = column[unsure].map(partial(unicodedata.normalize, "NFC")).array
                table.isetitem(place, composed)
    return table
