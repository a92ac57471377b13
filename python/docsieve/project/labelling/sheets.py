"""The sheet that a batch goes out on, and the keys by which its rows are known on their return.

The key ``k0123456789abp0123cdefv2.1r3`` has a digest of the document's id, the project's origin,
each subject's version of the codebook, and the rereading that the row was asked in, which is 0 for
a first reading.
"""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from docsieve.corpus.columns import find_optional_column
from docsieve.corpus.corpus import as_names
from docsieve.corpus.writers import write_table
from docsieve.errors import InputError
from docsieve.project.state.settings import NONE
from docsieve.project.state.subject import Subjects

_KEY = (
    r"^(?P<document>k[0-9a-f]{12})(?:p(?P<sought>[0-9a-f]{4})(?P<corpus>[0-9a-f]{4}))?"
    r"(?:v(?P<versions>[\d.]+))?(?:r(?P<rereading>\d+))?$"
)


def document_key(doc_id: str) -> str:
    """A stand-in for an id that survives a spreadsheet, which would turn 007 into 7."""
    return "k" + hashlib.sha256(doc_id.encode()).hexdigest()[:12]


def sheet_keys(doc_ids: pd.Series | pd.Index) -> pd.Series | pd.Index:
    """The `document_key` of each."""
    return doc_ids.map(document_key)


def row_keys(
    batch: pd.DataFrame, coder: str, stamp: str, awaited: pd.DataFrame | None
) -> pd.Series:
    """The whole key of each row. One that is asked only its questions is no reading."""
    keys = sheet_keys(batch["doc_id"]) + stamp
    if awaited is None or "questions" in batch:
        return keys
    if asked_of := (batch.attrs.get("coder") or coder).strip().casefold():
        awaited = awaited.loc[[name.casefold() in (asked_of, "") for name in awaited["coder"]]]
    numbers = dict(zip(awaited["doc_id"], awaited["rereading"], strict=True))
    rereading = batch.attrs.get("rereading")
    return keys + [f"r{rereading or int(numbers.get(i, 0))}" for i in batch["doc_id"]]


def is_packet(path: str | Path) -> bool:
    """Whether the name is that of a web page."""
    return Path(path).suffix.lower() in (".html", ".htm")


def check_new(path: str | Path) -> None:
    """Refuse to write over a file that may hold someone's labels."""
    if Path(path).expanduser().exists():
        raise InputError(
            f"{path} exists, and may hold labels.", "Name a new file, or delete it first."
        )


def read_keys(table: pd.DataFrame) -> pd.DataFrame:
    """The parts of each row's key, as `_KEY` names them, missing where no key gives them."""
    column = find_optional_column(table, "key")
    keys = pd.Series("", table.index) if column is None else table[column]
    return keys.astype("string").str.strip().str.lower().str.extract(_KEY)


def layout(subjects: Subjects) -> dict[str, Any]:
    """What `write_sheet` must know of a project. One with a single subject does not name it."""
    origin = "".join(subjects.first.documents.store.origin())
    versions = ".".join(str(subject.codebook.version) for subject in subjects.every)
    return {
        "subjects": list(subjects.names.values()) if len(subjects.every) > 1 else [],
        "stamp": f"p{origin}v{versions}",
        "awaited": subjects.first.log.open_rereadings(),
        "questions": {name: question.choices for name, question in subjects.questions.items()},
    }


def write_sheet(
    batch: pd.DataFrame,
    path: str | Path,
    coder: str,
    subjects: Any = (),
    stamp: str = "",
    awaited: pd.DataFrame | None = None,
    questions: Mapping[str, Sequence[str]] | None = None,
) -> Path:
    """Write a coding sheet, never over a file that may hold someone's labels.

    Several ``subjects`` get a column each, unless each row is about one, as a disagreement is.
    So do the ``questions``, with a list of their answers. A batch that is asked only its open
    questions has nothing else to fill in.
    """
    check_new(path)
    sheet, to_fill = batch[["doc_id", "text"]].copy(), ["label"]
    names, questions = as_names(subjects), questions or {}
    if only_questions := "questions" in batch and bool(questions):
        sheet["questions"] = batch["questions"]
        asked = set(batch["questions"].str.split(", ").explode())
        questions = {name: choices for name, choices in questions.items() if name in asked}
    elif len(names) == 1:
        sheet["subject"] = names[0]
    elif names and "subject" in batch:
        sheet["subject"] = batch["subject"]
    elif names:
        to_fill = [*names, NONE]
    sheet[[*questions] if only_questions else [*to_fill, *questions, "note"]] = ""
    sheet["coder"] = coder or batch.attrs.get("coder", "")
    sheet["key"] = row_keys(batch, coder, stamp, awaited)
    return write_table(sheet, path, for_excel=True, choices=questions)
