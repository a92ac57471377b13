"""A project in a study: its settings and documents."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

import pandas as pd

from docsieve.corpus.corpus import Corpus, each_text, without_texts
from docsieve.errors import InputError, StudyError, listing
from docsieve.progress import bar
from docsieve.store.cells import from_json, pack, unpack
from docsieve.store.study import Study, now
from docsieve.store.subjects import insert_subject

_METADATA = "SELECT parquet FROM metadata ORDER BY first_position"


class ProjectStore:
    """Reads and writes the project's own tables."""

    def __init__(self, study: Study) -> None:
        self.study = study

    def create(
        self, corpus: Corpus, settings: Mapping[str, Any], subjects: Mapping[str, Mapping[str, Any]]
    ) -> None:
        """Start a project in an empty study, with its own settings and each subject's."""
        with self.study.transaction() as connection:
            if connection.execute("SELECT * FROM corpus").fetchone():
                raise StudyError(
                    f"{self.study.folder} already holds work.",
                    "Open it with {Project.open()}, or name another folder.",
                    kind="folder_taken",
                )
            described = (corpus.name, corpus.fingerprint(), 0)
            connection.execute("INSERT INTO corpus VALUES (?, ?, ?, NULL)", described)
            stored = json.dumps({**settings, "sought": _sought(next(iter(subjects.values())))})
            connection.execute("INSERT INTO project VALUES (?, ?)", (now(), stored))
            for name, own in subjects.items():
                insert_subject(connection, name, own)
            self._append(connection, corpus)

    def settings(self) -> dict[str, Any]:
        """The settings that all subjects share."""
        stored = self.study.select("SELECT settings FROM project")
        if stored.empty:
            raise StudyError(
                f"{self.study.folder} holds no project.", "Start one with {Project.create()}."
            )
        settings = from_json(stored["settings"][0])
        return {name: value for name, value in settings.items() if name not in ("inputs", "sought")}

    def origin(self) -> tuple[str, str]:
        """Four hex digits each for the subject and the corpus that the project was started with.

        A script that starts it anew gets the same.
        """
        query = "SELECT settings, fingerprint FROM project, corpus"
        settings, fingerprint = self.study.select(query).iloc[0]
        return _short_digest(from_json(settings).get("sought", "")), _short_digest(fingerprint)

    def inputs(self) -> list[str]:
        """The digests that `add_input` was given."""
        stored = self.study.select("SELECT settings FROM project")
        return from_json(stored["settings"][0]).get("inputs", [])

    def add_input(self, digest: str) -> None:
        """Remember a file that was read in, so that no export goes over it."""
        with self.study.transaction() as connection:
            (stored,) = connection.execute("SELECT settings FROM project").fetchone()
            settings = from_json(stored)
            settings["inputs"] = sorted({*settings.get("inputs", []), digest})
            connection.execute("UPDATE project SET settings = ?", (json.dumps(settings),))

    def identity(self) -> tuple[str, str]:
        """What tells this project from a later one in the same folder."""
        return tuple(self.study.select("SELECT created, fingerprint FROM project, corpus").iloc[0])

    def revise(self, changes: Mapping[str, Any]) -> None:
        """Change some settings."""
        with self.study.transaction() as connection:
            (stored,) = connection.execute("SELECT settings FROM project").fetchone()
            revised = json.dumps(from_json(stored) | dict(changes))
            connection.execute("UPDATE project SET settings = ?", (revised,))

    def add_documents(self, corpus: Corpus) -> None:
        """Append documents whose ids are new."""
        with self.study.transaction() as connection:
            taken = {doc_id for (doc_id,) in connection.execute("SELECT doc_id FROM documents")}
            if repeated := [doc_id for doc_id in corpus.ids if doc_id in taken]:
                raise InputError(
                    f"The project already has the ids {listing(repeated)}, so nothing was added.",
                    "If these are other documents, give them ids of their own, and name that "
                    "column with {id=}.",
                    kind="repeated_ids",
                    doc_ids=repeated,
                )
            self._append(connection, corpus)

    def _append(self, connection: sqlite3.Connection, corpus: Corpus) -> None:
        (first,) = connection.execute("SELECT n_documents FROM corpus").fetchone()
        texts = bar("Storing the documents", each_text(corpus), len(corpus), " texts")
        rows = zip(range(first, first + len(corpus)), corpus.ids, texts, strict=True)
        connection.executemany("INSERT INTO documents VALUES (?, ?, ?, NULL)", rows)
        metadata = without_texts(corpus).drop(columns="label").rename(columns=str)
        connection.execute(
            "INSERT INTO metadata VALUES (?, ?)", (first, pack(_one_type_each(metadata)))
        )
        connection.execute("UPDATE corpus SET n_documents = ?", (first + len(corpus),))

    def n_documents(self) -> int:
        """How many documents there are now; another process may have added some."""
        return int(self.study.select("SELECT n_documents FROM corpus").iat[0, 0])

    def ids(self) -> pd.Series:
        """The documents' ids, in order."""
        ids = self.study.select("SELECT doc_id FROM documents ORDER BY position")
        return ids["doc_id"].astype("string")

    def text(self, doc_id: str) -> str:
        """One document's text."""
        return self.study.select("SELECT text FROM documents WHERE doc_id = ?", [doc_id]).iat[0, 0]

    def metadata(self) -> pd.DataFrame:
        """``doc_id`` and the metadata."""
        return _joined(self.study.select(_METADATA)["parquet"])

    def set_metadata(self, rows: pd.DataFrame) -> None:
        """Add these columns, or replace their values, for the documents in the index."""
        with self.study.transaction() as connection:
            metadata = _joined(part for (part,) in connection.execute(_METADATA))
            others = metadata[~metadata["doc_id"].isin(rows.index)]
            for name in rows.columns:
                parts = [rows[[name]].reset_index()]
                if name in metadata and len(others):
                    parts.insert(0, others[["doc_id", name]])
                column = _stacked(parts).set_index("doc_id")[name]
                if len(column) < len(metadata) and column.dtype.kind in "biu":
                    column = column.convert_dtypes()  # so that gaps make no 2010.0 of 2010
                metadata[name] = column.reindex(metadata["doc_id"]).array
            connection.execute("DELETE FROM metadata")
            packed = pack(_one_type_each(metadata))
            connection.execute("INSERT INTO metadata VALUES (0, ?)", [packed])

    def documents(self) -> pd.DataFrame:
        """``doc_id``, ``text`` and the metadata."""
        return self.study.documents()[["doc_id", "text"]].merge(self.metadata(), on="doc_id")


def _joined(cells: Iterable[bytes]) -> pd.DataFrame:
    return _one_type_each(_stacked(list(map(unpack, cells))))


def _stacked(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """One part below another. Categories take on new levels.

    Times in several zones end as text, since in any one zone some would fall on another day.
    """
    stacked = pd.concat(parts, ignore_index=True)
    for name, column in stacked.items():
        own = [part[name] for part in parts if name in part]
        if column.dtype == own[0].dtype:
            continue
        if all(values.dtype == "category" for values in own):
            levels = pd.Index([level for values in own for level in values.cat.categories])
            if levels.dtype != "object":
                stacked[name] = pd.Categorical(column, levels.unique(), own[0].cat.ordered)
    return stacked


def _only_dates(column: pd.Series) -> bool:
    return set(map(type, column.dropna())) == {date}  # a time passes for an instance of date


def _one_type_each(frame: pd.DataFrame) -> pd.DataFrame:
    """Parquet needs one type in a column, so a column of mixed values becomes text."""
    frame = frame.infer_objects()
    objects = frame.columns[frame.dtypes == "object"]
    mixed = [name for name in objects if not _only_dates(frame[name])]
    return frame.astype(dict.fromkeys(mixed, "string"))


def _sought(subject: Mapping[str, Any]) -> str:
    """A digest of the words in a subject's keywords and definition, in whatever form and order."""
    written = f"{subject.get('keywords') or ''} {subject.get('description') or ''}"
    return _short_digest(" ".join(sorted(set(re.findall(r"\w+", written.casefold())))))


def _short_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:4]
