"""A corpus from uploaded files or a path: its preview, its columns, and what the reader says."""

from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID, uuid4

import pandas as pd
import streamlit as st

from docsieve.corpus.columns import find_optional_column, plain_text
from docsieve.corpus.corpus import Corpus, ids_as_text
from docsieve.corpus.loading import read_for_corpus
from docsieve.corpus.reading import SUFFIXES, read_table
from docsieve.errors import InputError, counted
from docsieve.progress import Watcher, watched
from docsieve.scratch import scratch_folder
from widgets import studies
from widgets.text import notice

_CORPORA = (
    "Tables; downloads from Nexis, Factiva, ProQuest, Web of Science, Scopus and PubMed; "
    "tweets, Reddit and Telegram; PDF, Word and HTML articles; or a ZIP file of these."
)


class _Source(NamedTuple):
    name: str
    table: pd.DataFrame
    notes: list[str]
    reading: UUID  # tells this reading of the files from any other


class _Columns(NamedTuple):
    text: list[str]
    id: str | None
    label: str | None
    positive: Any


class _How(NamedTuple):
    is_corpus: bool
    encoding: str | None
    sheet: str | None


def choose_corpus() -> Corpus | None:
    """Lay out the choice, and give the corpus once it is made."""
    if not (source := choose_table(_CORPORA, is_corpus=True)):
        return None
    columns = _choose_columns(source.table)
    if not columns.text:
        notice("Choose the column that holds the text.")
        return None
    corpus, description, notes = _corpus(source.reading, columns, source)
    if notes:
        notice(notes, "warning")
    notice(description, "good")
    return corpus


def choose_table(about: str, is_corpus: bool = False) -> _Source | None:
    """Lay out the choice of files, and give their table once it is read."""
    if source := _source(about, is_corpus):
        st.dataframe(source.table.head(50).astype("string"), height=215)
    return source


def _source(about: str, is_corpus: bool) -> _Source | None:
    left, right = st.columns(2, gap="large")
    uploads = left.file_uploader(
        "Upload one or more files, which stay on this machine", accept_multiple_files=True
    )
    typed = right.text_input(
        "Or give a path on this machine",
        placeholder="A file, a folder, or a pattern such as news/*.csv",
    )
    right.caption(
        about,
        help="The endings: " + ", ".join(f"`{suffix}`" for suffix in SUFFIXES),
    )
    with right.popover("Sheet and encoding", type="tertiary"):
        sheet = st.text_input("Sheet of a workbook").strip() or None
        encoding = (
            st.text_input("Encoding, if letters look wrong", placeholder="cp1251").strip() or None
        )
    how = _How(is_corpus, encoding, sheet)
    if uploads:
        return _read_uploads([upload.file_id for upload in uploads], how, uploads)
    if typed.strip():
        path = studies.typed_path(typed)
        changed = path.stat().st_mtime_ns if path.exists() else 0
        return _read_path(path, how, changed)
    return None


@st.cache_resource(show_spinner="Reading…", max_entries=1)
def _read_uploads(file_ids: list[str], how: _How, _uploads: list[Any]) -> _Source:
    with scratch_folder() as temporary:
        folder = temporary / counted(len(_uploads), "file")
        folder.mkdir()
        for number, upload in enumerate(_uploads, 1):
            path = folder / Path(upload.name).name
            if path.exists():  # a database gives every batch the same name
                path = path.with_name(f"{number} {path.name}")
            path.write_bytes(upload.getbuffer())
        return _read(folder if len(_uploads) > 1 else path, how)


@st.cache_resource(show_spinner="Reading…", max_entries=1, ttl=600)
def _read_path(path: Path, how: _How, changed: int) -> _Source:
    return _read(path, how)


def _read(path: Path, how: _How) -> _Source:
    read = read_for_corpus if how.is_corpus else read_table
    with watched(watcher := Watcher()):
        table = read(path, encoding=how.encoding, sheet=how.sheet)
    return _Source(path.name, table, watcher.notes, uuid4())


def _choose_columns(table: pd.DataFrame) -> _Columns:
    columns = list(table.columns)
    named = [find_optional_column(table, name) for name in ("doc_id", "id")]
    own_id = next((name for name in named if name and _tells_apart(table[name])), None)
    cells = st.columns([3, 2, 2, 2])
    text = cells[0].multiselect("Text (several are joined)", columns, plain_text(table))
    id = cells[1].selectbox(
        "Id", [None, *columns], columns.index(own_id) + 1 if own_id else 0, _or("Row numbers")
    )
    label = cells[2].selectbox("Earlier labels", [None, *columns], format_func=_or("None"))
    values = [] if label is None else table[label].dropna().unique()[:200].tolist()
    positive = cells[3].selectbox(
        "Value that means relevant",
        [None, *values],
        format_func=_or("yes, 1 or true"),
        disabled=not values,
    )
    return _Columns(text, id, label, positive)


@st.cache_resource(show_spinner="Checking…", max_entries=1, ttl=600)
def _corpus(reading: UUID, columns: _Columns, _source: _Source) -> tuple[Corpus, str, list[str]]:
    """The corpus, its description and the notes on it, which take a pass over every text."""
    table, as_ids = _source.table, find_optional_column(_source.table, "doc_id")
    if columns.id is None and as_ids not in (None, columns.label, *columns.text):
        table = table.rename(columns={as_ids: f"{as_ids}_original"})  # or it would give the ids
    with watched(watcher := Watcher(list(_source.notes))):
        corpus = Corpus.from_pandas(table, *columns, name=_source.name)
    return corpus, corpus.describe(), watcher.notes


def _tells_apart(column: pd.Series) -> bool:
    """Whether it can give the ids. Two files often count from 1 each, or one has none."""
    try:
        ids = ids_as_text(column, "").fillna("")
    except InputError:
        return False
    return bool(ids.is_unique and (ids != "").all())


def _or(words: str) -> Any:
    return lambda value: words if value is None else str(value)
