"""A project's subjects in a study, each with its settings and the versions of its codebook."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from docsieve.store.cells import from_json
from docsieve.store.study import Study, now

CODEBOOK_VERSION = "(SELECT max(version) FROM codebooks WHERE subject = :subject)"
# For a row with a subject and a version of its codebook: the first version with that meaning.
MEANING = """(
    SELECT ifnull(max(version), 1) FROM codebooks
    WHERE codebooks.subject = {table}.subject AND version <= codebook AND new_meaning
)"""

StoredVersion = tuple[int, str, dict[str, Any], int | None]  # number, time, entries, new meaning
IN_CODEBOOK = ("description", "examples", "instructions")


class SubjectStore:
    """Other tables know a subject by its number, so that its name can change."""

    def __init__(self, study: Study) -> None:
        self.study = study

    def listed(self) -> pd.DataFrame:
        """``subject``, ``name`` and ``settings``, in the order added."""
        subjects = self.study.select("SELECT * FROM subjects ORDER BY subject")
        return subjects.assign(settings=subjects["settings"].map(from_json))

    def add(self, name: str, settings: Mapping[str, Any]) -> None:
        """Add a subject, of which nothing is labelled yet."""
        with self.study.transaction() as connection:
            insert_subject(connection, name, settings)

    def rename(self, subject: int, name: str) -> None:
        """Give a subject another name."""
        with self.study.transaction() as connection:
            connection.execute("UPDATE subjects SET name = ? WHERE subject = ?", (name, subject))

    def revise(
        self, subject: int, changes: Mapping[str, Any], new_meaning: bool | None = None
    ) -> None:
        """Change some settings. A change to what coders go by starts a version of the codebook,
        and so does any other change that brings a ``new_meaning``."""
        with self.study.transaction() as connection:
            select = "SELECT settings FROM subjects WHERE subject = ?"
            before = from_json(connection.execute(select, [subject]).fetchone()[0])
            after = before | dict(changes)
            update = "UPDATE subjects SET settings = ? WHERE subject = ?"
            connection.execute(update, (json.dumps(after), subject))
            if _codebook(after) != _codebook(before) or (new_meaning and after != before):
                _insert_codebook(connection, subject, after, new_meaning)

    def set_question(self, subject: int, question: Mapping[str, Any]) -> None:
        """Start a version of the codebook with this question, in place of any of its ``name``."""
        with self.study.transaction() as connection:
            entries = _latest_entries(connection, subject)
            questions = {one["name"]: one for one in [*entries.get("questions", []), question]}
            _insert_codebook(connection, subject, entries, False, list(questions.values()))

    def codebooks(self, subjects: Sequence[int]) -> dict[int, list[StoredVersion]]:
        """By subject, the versions from the first on."""
        query = (
            "SELECT subject, version, time, entries, new_meaning FROM codebooks "
            "WHERE subject IN (SELECT value FROM json_each(?)) ORDER BY version"
        )
        versions: dict[int, list[StoredVersion]] = {subject: [] for subject in subjects}
        for subject, version, time, entries, new in self.study.rows(query, [json.dumps(subjects)]):
            versions[subject].append((version, time, from_json(entries), new))
        return versions

    def set_new_meaning(self, subject: int, versions: Sequence[int], new_meaning: bool) -> None:
        """Record whether these versions of the codebook changed what counts as relevant."""
        with self.study.transaction() as connection:
            connection.executemany(
                "UPDATE codebooks SET new_meaning = ? WHERE subject = ? AND version = ?",
                [(new_meaning, subject, version) for version in versions],
            )


def insert_subject(connection: sqlite3.Connection, name: str, settings: Mapping[str, Any]) -> None:
    """Add a subject within the caller's transaction."""
    insert = "INSERT INTO subjects VALUES (NULL, ?, ?) RETURNING subject"
    ((subject,),) = connection.execute(insert, (name, json.dumps(settings))).fetchall()
    _insert_codebook(connection, subject, settings)


def _codebook(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: settings[name] for name in IN_CODEBOOK}


def _latest_entries(connection: sqlite3.Connection, subject: int) -> dict[str, Any]:
    query = "SELECT entries FROM codebooks WHERE subject = ? ORDER BY version DESC LIMIT 1"
    latest = connection.execute(query, [subject]).fetchone()
    return from_json(latest[0]) if latest else {}


def _insert_codebook(
    connection: sqlite3.Connection,
    subject: int,
    settings: Mapping[str, Any],
    new_meaning: bool | None = None,
    questions: Sequence[Mapping[str, Any]] = (),
) -> None:
    """Without ``questions``, those of the version before stay."""
    questions = questions or _latest_entries(connection, subject).get("questions", [])
    entries = _codebook(settings) | ({"questions": questions} if questions else {})
    version = f"ifnull({CODEBOOK_VERSION}, 0) + 1"
    connection.execute(
        f"INSERT INTO codebooks VALUES (:subject, {version}, :time, :entries, :new)",
        {"subject": subject, "time": now(), "entries": json.dumps(entries), "new": new_meaning},
    )
