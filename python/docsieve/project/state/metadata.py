"""Adding to a project's metadata, and correcting it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from docsieve.corpus.columns import (
    column_key,
    find_column,
    find_optional_column,
    is_text_name,
    narrowed,
)
from docsieve.corpus.corpus import Corpus
from docsieve.corpus.reading import read_table
from docsieve.errors import InputError, counted, listing
from docsieve.messages import Message
from docsieve.progress import say
from docsieve.project.labelling.matching import check_ids
from docsieve.project.state.documents import Documents
from docsieve.project.state.settings import check_metadata_names


def set_metadata(
    documents: Documents, given: pd.DataFrame | str | Path, id: str, questions: Iterable[str]
) -> None:
    """Store the table's cells, all or none, and say what has changed."""
    if isinstance(given, str | Path):
        table, source = read_table(given, [id]), Path(given).name
    elif isinstance(given, pd.DataFrame):
        table, source = given.reset_index() if given.index.name == id else given, "the input"
        table = table.set_axis(range(1, len(table) + 1))
    else:
        raise InputError(f"Expected a data frame or a file; got a {type(given).__name__}.")
    before = documents.store.metadata().set_index("doc_id")
    rows = _read_like_a_corpus(table, source, id, before)
    if len(unknown := rows.index.difference(documents.ids, sort=False)):
        raise InputError(
            f"Nothing was stored: {source} has ids that the project lacks: {listing(unknown)}.",
            "Mend those rows, or name the column of ids with {id=}.",
            kind="unknown_ids",
        )
    _check_texts(documents, rows.pop("text"), source)
    # Other prose, such as the sentence before, may rightly be another document's text.
    texts = table.loc[:, [is_text_name(name) for name in table]]
    check_ids(texts, source, id, pd.Series(rows.index, table.index), documents)
    if rows.columns.empty:
        raise InputError(f"{source} has no column to store.", "Put the metadata beside the ids.")
    check_metadata_names(rows.columns, questions)
    for name in rows.columns.intersection(before.columns):
        if not before.index.isin(rows.index).all():
            rows[name] = _like(before[name], rows[name])
    documents.store.set_metadata(rows)
    after = documents.store.metadata().set_index("doc_id").loc[rows.index]
    changes = [_change(before.get(name), after[name]) for name in rows]
    say(Message(" ".join(changes), kind="metadata_set"))


def _read_like_a_corpus(
    table: pd.DataFrame, source: str, id: str, stored: pd.DataFrame
) -> pd.DataFrame:
    """By id, the ``text`` or an empty one, and the metadata under the project's own spelling."""

    def holds_words(name: Any) -> bool:
        return pd.api.types.is_string_dtype(stored[name].dropna())

    id, text = find_column(table, source, "id", id), find_optional_column(table, "text")
    spelt = {column_key(name): name for name in stored} | {name: name for name in stored}
    names = {name: spelt.get(name, spelt.get(column_key(name), name)) for name in table}
    # Among words, 3.10 stays as it is written.
    words = [] if len(table) == len(stored) else list(filter(holds_words, stored))
    untyped = [name for name in table.attrs.get("untyped", ()) if names.get(name) not in words]
    table = table.assign(text="") if text is None else table.copy()
    table.attrs["untyped"] = untyped
    rows = Corpus.from_pandas(table, text or "text", id, name=source).to_pandas()
    rows = rows.drop(columns="label").set_index("doc_id")
    rows.columns = pd.Index([str(names.get(name, name)) for name in rows])
    if rows.columns.has_duplicates:
        twice = listing(rows.columns[rows.columns.duplicated()])
        raise InputError(f"{source} has several columns for {twice}.", "Rename all but one.")
    return rows


def _check_texts(documents: Documents, texts: pd.Series, source: str) -> None:
    """A text that is not the document's own shows that the ids have slipped."""
    texts = texts[texts != ""]
    stored = documents.show(texts.index.tolist())["text"]
    pairs = zip(texts.index, texts, stored, strict=True)
    if other := [doc_id for doc_id, given, own in pairs if given.split() != own.split()]:
        raise InputError(
            f"Nothing was stored: {source} has other texts than the project for the ids "
            f"{listing(other)}.",
            "Check that its ids are the project's. Texts cannot change, so leave that column out.",
            kind="other_texts",
        )


def _like(stored: pd.Series, given: pd.Series) -> pd.Series:
    """Values that are to stand among the stored ones, in their type."""
    if pd.api.types.is_string_dtype(given):
        given = given.mask(given == "")
    if given.isna().all():
        return stored.iloc[:0].reindex(given.index)
    if stored.dtype.kind == "M" and given.dtype.kind != "M":
        try:
            given = pd.to_datetime(given.astype("string"), format="ISO8601")
        except ValueError as error:
            cause = f'Nothing was stored: "{stored.name}" holds dates.'
            raise InputError(cause, "Write the new ones as in 2021-12-31.") from error
    if isinstance(stored.dtype, pd.DatetimeTZDtype) and given.dt.tz is None:
        return given.dt.tz_localize(stored.dt.tz)
    if stored.dtype == "category":
        return given.astype("category")
    return narrowed(given) if pd.api.types.is_string_dtype(stored.dtype) else given


def _change(before: pd.Series | None, after: pd.Series) -> str:
    new = _as_written(after)
    if before is None:
        return f'"{after.name}" is added, for {counted((new != "").sum(), "document")}.'
    changed = _as_written(before.reindex(after.index)) != new
    n_emptied = (changed & (new == "")).sum()
    emptied = f", of which {n_emptied:,} to an empty value" if n_emptied else ""
    return f'"{after.name}" is changed for {counted(changed.sum(), "document")}{emptied}.'


def _as_written(values: pd.Series) -> pd.Series:
    return narrowed(values).astype("string").fillna("")
