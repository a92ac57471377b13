"""From what coders hand in, in any form, to a label per document and subject."""

import hashlib
import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from docsieve.corpus.columns import column_key, find_column, find_optional_column, narrowed
from docsieve.corpus.corpus import Corpus
from docsieve.corpus.labels import ANSWER_WORDS, parse_answers
from docsieve.corpus.reading import read_table
from docsieve.errors import InputError, listing
from docsieve.project.export.inputs import note_input
from docsieve.project.state.settings import NONE
from docsieve.project.state.subject import Subject, Subjects

Answers: TypeAlias = Mapping[Any, Any] | pd.Series | pd.DataFrame | Corpus | str | Path

_TICKS = r"(?i)^\s*[x✓✔☑✗×]\ufe0f?\s*$"
_SEVERAL = (Mapping, list, tuple, set, frozenset, np.ndarray)


def sheet_keys(doc_ids: pd.Series | pd.Index) -> pd.Series | pd.Index:
    """A stand-in for each id that survives a spreadsheet, which would turn 007 into 7."""
    return doc_ids.map(lambda doc_id: "k" + hashlib.sha256(doc_id.encode()).hexdigest()[:12])


def codebook_stamp(subjects: Subjects) -> str:
    """An ending for a sheet's keys, with each subject's version of the codebook, as in ``v2.1``."""
    return "v" + ".".join(str(subject.codebook.version) for subject in subjects.every)


def _stamped_versions(table: pd.DataFrame, subject: Subject) -> pd.Series:
    """For each row, the version that its sheet went out under, or else the latest."""
    latest = subject.codebook.version
    if (key := find_optional_column(table, "key")) is None:
        return pd.Series(latest, table.index)
    stamps = table[key].astype("string").str.extract(r"^k\w{12}v([\d.]+)$")[0]
    versions = pd.to_numeric(stamps.str.split(".").str[subject.number - 1], errors="coerce")
    return versions.fillna(latest).clip(1, latest).astype(int)


def as_table(answers: Answers, columns: list[str]) -> tuple[pd.DataFrame, str]:
    """Any form of values by document as a table, indexed by its rows' numbers, and its name."""
    if isinstance(answers, str | Path):
        return read_table(answers, columns), Path(answers).name
    if isinstance(answers, Corpus):
        answers = answers.to_pandas()[["doc_id", "label"]].set_axis(columns, axis=1)
    elif isinstance(answers, Mapping | pd.Series):
        answers = pd.DataFrame(list(answers.items()), columns=columns, dtype=object)
    elif not isinstance(answers, pd.DataFrame):
        raise InputError(
            f"Expected a dict by id, a data frame or a file; got a {type(answers).__name__}."
        )
    return answers.set_axis(range(1, len(answers) + 1)), "the input"


def known_ids(table: pd.DataFrame, source: str, id: str, doc_ids: pd.Index) -> pd.Series:
    """The table's ids, every one of which the project must have."""
    ids = narrowed(table[find_column(table, source, "id", id)]).astype("string").str.strip()
    if (key := find_optional_column(table, "key")) is not None:
        by_key = dict(zip(sheet_keys(doc_ids), doc_ids, strict=True))
        unstamped = table[key].astype("string").str.replace(r"v[\d.]+$", "", regex=True)
        ids = unstamped.map(by_key).astype("string").fillna(ids)
    if len(unknown := ids[doc_ids.get_indexer(ids) < 0]):
        rows = listing(f'{row} ("{doc_id}")' for row, doc_id in unknown.fillna("").items())
        raise InputError(
            f"Nothing was stored: {source} has ids that the project lacks, in row {rows}.",
            "Mend those rows and try again.",
            kind="unknown_ids",
        )
    return ids


def read_entries(
    answers: Answers, subjects: Subjects, id: str, label: str, note: str
) -> pd.DataFrame:
    """``subject``, ``doc_id``, ``label``, ``note``, ``coder``, ``kind`` and ``codebook`` of
    each answer."""
    table, source = as_table(answers, [id, label])
    note_input(subjects.first, answers)
    rows = pd.DataFrame({"doc_id": known_ids(table, source, id, subjects.first.documents.ids)})
    for name, default in (("note", note), ("coder", ""), ("kind", "")):
        column = find_optional_column(table, name)
        given = "" if column is None else table[column].astype("string").fillna("").str.strip()
        rows[name] = pd.Series(given, rows.index, "string").replace("", default)
    by_subject = _by_subject(table, source, subjects, label)
    versions = {subject.number: _stamped_versions(table, subject) for subject in subjects}
    entries = pd.concat(
        rows.assign(subject=number, label=labels, codebook=versions[number])
        for number, labels in by_subject.items()
    )
    entries = entries.assign(row=entries.index).set_axis(table.index.get_indexer(entries.index))
    entries = entries.dropna(subset="label").sort_index(kind="stable").reset_index(drop=True)
    reading = ["subject", "doc_id", entries["coder"].str.casefold(), "kind"]
    contradicts = entries.groupby(reading)["label"].transform("nunique") > 1
    if contradicts.any():
        raise InputError(
            f"Nothing was stored: rows {listing(entries['row'][contradicts].unique())} of {source} "
            "give a document more than one label.",
            "Keep one row for each document and coder.",
        )
    return entries.drop(columns="row")


def _by_subject(table: pd.DataFrame, source: str, subjects: Subjects, label: str) -> pd.DataFrame:
    """The table's rows by the subjects' numbers, with the answers that the rows give."""
    own_columns = {s.number: find_optional_column(table, column_key(s.name)) for s in subjects}
    own_columns = {number: column for number, column in own_columns.items() if column is not None}
    has_labels = find_optional_column(table, column_key(label)) is not None
    if own_columns and (subjects.several or not has_labels):
        _check_spelling(table, source, subjects, own_columns)
        return _from_columns(table, source, own_columns)
    if subjects.several and not has_labels:
        raise InputError(
            f"{source} has no column for any subject ({listing(subjects.names.values(), 30)}), and "
            f'no column "{label}". Its columns are: {listing(table.columns, 30)}.',
            "Head a column with each subject's name, or name a column of subjects with {label=}.",
        )
    cells = table[find_column(table, source, "label", label)]
    named = find_optional_column(table, "subject") if len(subjects.every) > 1 else None
    if named is not None:
        labels = parse_answers(cells, source)
        numbers = table[named][labels.notna()].map(lambda name: subjects.named(name).number)
        numbers = numbers.reindex(table.index)
        return pd.DataFrame({number: labels.where(numbers == number) for number in subjects.names})
    if not subjects.several and not any(isinstance(cell, _SEVERAL) for cell in cells):
        return parse_answers(cells, source).to_frame(subjects.first.number)
    ticked = [_ticked(cell, subjects) for cell in cells]
    answers = pd.DataFrame(ticked, table.index, list(subjects.names), dtype=object)
    return pd.DataFrame({number: parse_answers(own, source) for number, own in answers.items()})


def _check_spelling(
    table: pd.DataFrame, source: str, subjects: Subjects, own_columns: dict[int, Any]
) -> None:
    """Refuse a column that is nearly named after a subject which has none."""
    every = {column_key(subject.name) for subject in subjects.every}
    spare = {column_key(name): name for name in table if column_key(name) not in every}
    for subject in subjects:
        near = get_close_matches(column_key(subject.name), spare, 1, cutoff=0.8)
        if near and subject.number not in own_columns:
            raise InputError(
                f'Nothing was stored: {source} has a column "{spare[near[0]]}", and the subject is '
                f'called "{subject.name}".',
                "Rename the column, or leave it out.",
                kind="unknown_subject",
            )


def _from_columns(table: pd.DataFrame, source: str, columns: dict[int, Any]) -> pd.DataFrame:
    """An empty cell is no answer; but on a sheet with the column ``none``, any mark shows that
    the row was read, and its empty cells mean no."""

    def marks(column: Any) -> pd.Series:
        cells = table[column].astype("string").str.replace(re.compile(_TICKS), "yes", regex=True)
        return parse_answers(cells, source).astype(object)

    answers = pd.DataFrame({number: marks(column) for number, column in columns.items()})
    if (none_column := find_optional_column(table, NONE)) is None:
        return answers
    none = marks(none_column)
    both = (none == "relevant") & (answers == "relevant").any(axis=1)
    if both.any():
        raise InputError(
            f"Nothing was stored: in row {listing(table.index[both])} of {source}, both a subject "
            "and none are ticked.",
            "Take one of the marks away.",
        )
    unticked = pd.Series(None, table.index, object)
    unticked[answers.notna().any(axis=1) | (none == "relevant")] = "irrelevant"
    unticked[none == "unsure"] = "unsure"
    return answers.where(answers.notna(), unticked, axis=0)


def _ticked(cell: Any, subjects: Subjects) -> dict[int, Any]:
    """By subject number, what one value says: a list of those that apply, answers by name, or
    one word for all."""
    if isinstance(cell, Mapping):
        return {subjects.named(name).number: answer for name, answer in cell.items()}
    if not isinstance(cell, _SEVERAL):
        word = "" if pd.isna(cell) else str(cell).strip().lower()
        if not word:
            return {}
        if ANSWER_WORDS.get(word) == "relevant":
            subjects.only()  # a bare yes does not say which subject applies
        if word in ANSWER_WORDS:
            return dict.fromkeys(subjects.names, word)
        cell = [] if word == NONE else filter(str.strip, re.split("[,;]", str(cell)))
    applying = {subjects.named(name).number for name in cell}
    return {number: number in applying for number in subjects.names}
