"""Telling an earlier export, which a new one may replace, from the files that a project was given.

Most inputs look nothing like an export. But an export may itself be read in: as a corpus, as
labels or as predictions.
"""

import hashlib
from pathlib import Path

from docsieve.corpus.writers import columns_of, holds_figures
from docsieve.project.state.subject import Subject, Subjects
from docsieve.store.project import ProjectStore

_OF_DOCUMENTS = ["text", "relevant", "score", "prediction", "label"]
_OF_LABELS = {"doc_id", "label", "coder", "note", "kind", "audit", "shown_by", "time"}


def note_input(subject: Subject, given: object) -> None:
    """Remember a file of labels or predictions, if it could be taken for an export."""
    if isinstance(given, str | Path) and (file := Path(given).expanduser()).is_file():
        columns = columns_of(file)
        if _holds_documents(columns) or set(columns) >= _OF_LABELS:
            ProjectStore(subject.log.study).add_input(_digest(file))


def is_earlier_export(subjects: Subjects, file: Path) -> bool:
    """Whether docsieve wrote this table, and the project has not read it."""
    store, columns = ProjectStore(subjects.first.log.study), columns_of(file)
    if _holds_documents(columns):
        # A corpus's own predictions are metadata, and an export adds columns beside them.
        predictions = {name for name in columns if name.startswith("prediction")}
        if predictions <= set(store.metadata()):
            return False
    elif not set(columns) >= _OF_LABELS:
        return holds_figures(columns)
    inputs = store.inputs()
    return not inputs or _digest(file) not in inputs


def _holds_documents(columns: list[str]) -> bool:
    """With several subjects, a name ends in its subject's. Long texts take several columns."""
    stems = [name.partition("_")[0] for name in columns[1:]]
    return columns[:1] == ["doc_id"] and list(dict.fromkeys(stems))[:5] == _OF_DOCUMENTS


def _digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
