"""From what coders hand in, in any form, to a label per document and subject."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np
import pandas as pd

from docsieve.corpus.columns import column_key, find_column, find_optional_column
from docsieve.corpus.corpus import Corpus
from docsieve.corpus.labels import ANSWER_WORDS, parse_answers
from docsieve.errors import InputError, listing
from docsieve.messages import Message
from docsieve.progress import say
from docsieve.project.export.inputs import note_input
from docsieve.project.labelling.matching import as_table, cells, matched_ids, say_unread
from docsieve.project.labelling.sheets import read_keys
from docsieve.project.state.questions import CANNOT_TELL, PREDICTED, Question
from docsieve.project.state.settings import NONE
from docsieve.project.state.subject import Subjects

Answers: TypeAlias = Mapping[Any, Any] | pd.Series | pd.DataFrame | Corpus | str | Path

_TICKS = r"(?i)^\s*[x✓✔☑✗×]\ufe0f?\s*$"
_SEVERAL = (Mapping, list, tuple, set, frozenset, np.ndarray)
# Who answered, as docsieve and other labelling tools call that column.
_CODER = [
    name + ending
    for name in ("coder", "annotator", "_annotator", "rater", "labeller", "labeler")
    for ending in ("", "_name", "_id")
] + ["worker_id", "workerid"]
_OF_EXPORT = ("kind", "audit", "shown_by", "time")


class Submission(NamedTuple):
    """What was handed in.

    Attributes
    ----------
    entries : ``subject``, ``doc_id``, ``label``, ``note``, ``coder``, ``kind``, ``codebook``,
        ``shown_by``, ``time``, ``row`` and ``has_key`` of each answer, any ``rereading`` that it
        names, and its ``answers`` to questions by name. One with only those has no label.
    is_sheet : whether it is a file or has a sheet's keys, and so may be anyone's.
    is_export : whether it is rows of a label log.
    """

    entries: pd.DataFrame
    source: str
    is_sheet: bool
    is_export: bool


def read_submission(
    answers: Answers,
    subjects: Subjects,
    kind: str,
    coder: str,
    note: str,
    id: str,
    label: str,
    notes: str = "note",
) -> Submission:
    """Read answers. ``kind``, ``coder`` and ``note`` are for the rows that give none, and ``notes``
    is the column of notes."""
    table, source = as_table(answers, [id, label])
    note_input(subjects.first, answers)
    keys = read_keys(table)
    is_log = all(name in table for name in _OF_EXPORT)
    is_export = is_log and kind == "label"
    own = {name: find_optional_column(table, name) for name in ("kind", "rereading")}
    own["note"] = find_optional_column(table, notes)
    named = [find_optional_column(table, name) for name in _CODER]
    table = _without_na(table, [own["note"], "shown_by"])
    if not (is_log or subjects.first.log.known_as("na") == "NA"):  # it may be someone's initials
        table = _without_na(table, named)
    own["coder"] = next((name for name in named if cells(table, name).ne("").any()), None)
    own |= {name: name if is_export else None for name in ("shown_by", "time")}
    rows = pd.DataFrame({name: cells(table, column) for name, column in own.items()})
    rows["doc_id"] = matched_ids(table, source, id, subjects.first.documents)

    questions = subjects.questions
    asked = {name: find_optional_column(table, column_key(name)) for name in questions}
    asked = {name: column for name, column in asked.items() if column is not None}
    others = table.drop(columns=list(asked.values()))
    may_label = [label, *subjects.names.values(), NONE]
    if asked and all(find_optional_column(table, column_key(one)) is None for one in may_label):
        by_subject, answer_columns = pd.DataFrame(index=table.index), list[Any]()
    else:
        by_subject, answer_columns = _by_subject(others, source, subjects, label, is_log)
    by_subject = by_subject.reindex(columns=list(subjects.names)).astype(object)
    replies = np.full(by_subject.shape, None, object)
    codebooks = subjects.codebooks()
    for place, (number, codebook) in enumerate(codebooks.items()):
        if its := [one for one in codebook.latest.questions if one.name in asked]:
            replies[:, place] = _to_questions(table, source, its, asked, by_subject[number])
    if len(only_noted := rows.index[(rows["note"] != "") & by_subject.isna().all(axis=1)]):
        cause = (
            f"Row {listing(only_noted)} of {source} has a note but no label, so it is not stored."
        )
        say(Message(cause, "To keep the note, give the label unsure.", "unread_notes"))
    rows["note"], rows["coder"] = rows["note"].replace("", note), rows["coder"].replace("", coder)
    rows["kind"] = rows["kind"].where(rows["kind"] == "settle", kind)
    rows["rereading"] = _rereadings(rows, keys, table.attrs.get("rereading"))
    rows["has_key"] = keys["document"].notna()
    given = row, place = np.nonzero(by_subject.notna().to_numpy() | replies.astype(bool))
    entries = rows.iloc[row].assign(
        subject=np.array(list(codebooks))[place],
        label=pd.array(by_subject.to_numpy()[given], object),
        answers=[own or {} for own in replies[given]],
    )
    entries = entries.assign(row=entries.index).reset_index(drop=True)
    written = _written_versions(table.iloc[row], keys.iloc[row], entries["subject"], is_export)
    entries["codebook"] = _versions(written, entries["subject"], subjects, source, is_export)
    entries = _one_per_reading(entries, source)
    _check_all_named(entries[entries["has_key"]], source)

    read = [find_column(table, source, "id", id), *own.values(), *answer_columns]
    read += [*asked.values(), "questions"] if questions else []
    read += [*_OF_EXPORT, "codebook"] if is_log else []
    say_unread(table, source, read, f"Remarks go in a column {notes}, and names in a column coder.")
    is_sheet = isinstance(answers, str | Path) or bool(rows["has_key"].any())
    if is_sheet and entries.empty:
        say(Message(f"{source} has no answers.", "Fill it in and save it first.", "no_answers"))
    return Submission(entries, source, is_sheet, is_export)


def _without_na(table: pd.DataFrame, columns: list[Any]) -> pd.DataFrame:
    """R reads an empty column as missing values, and writes them back as NA."""
    table = table.copy()
    for column in table.columns.intersection(columns):
        table[column] = cells(table, column).replace("NA", "")
    return table


def _check_all_named(entries: pd.DataFrame, source: str) -> None:
    """A name that was typed in the first row alone would make two coders of one."""
    is_unnamed = entries["coder"] == ""
    if is_unnamed.any() and not is_unnamed.all():
        raise InputError(
            f"Nothing was stored: {source} names {listing(entries['coder'][~is_unnamed].unique())} "
            f"as coder, but nobody in row {listing(entries['row'][is_unnamed].unique())}.",
            "Fill in the column, or say who answered those rows with {coder=}.",
            kind="whose_answers",
        )


def _to_questions(
    table: pd.DataFrame,
    source: str,
    questions: list[Question],
    columns: dict[str, Any],
    labels: pd.Series,
) -> pd.Series:
    """For each row, its answers to one subject's questions, by name."""
    parsed = {one.name: one.parse(table[columns[one.name]], source) for one in questions}
    answers = pd.DataFrame(parsed, table.index)
    for name in parsed:  # in an export of the documents, some are a machine's
        marks = cells(table, find_optional_column(table, column_key(name + PREDICTED)))
        answers[name] = answers[name].mask(marks.str.lower().isin(["true", "1", "1.0", "yes"]))
    is_firm = answers.fillna(CANNOT_TELL).ne(CANNOT_TELL).any(axis=1)
    if len(denied := table.index[is_firm & (labels == "irrelevant")]):
        raise InputError(
            f"Nothing was stored: row {listing(denied)} of {source} answers a question about a "
            "document that it calls not relevant.",
            "Mend the label, or take the answer away.",
            kind="answers_without_label",
        )
    if len(unsure := table.index[is_firm & (labels == "unsure")]):
        cause = f"Row {listing(unsure)} of {source} is unsure, so only its label is stored."
        say(Message(cause, "Questions are asked of relevant documents.", "answers_without_label"))
    by_row: dict[Any, dict[str, str]] = {row: {} for row in table.index}
    for name, own in answers[labels.isna() | (labels == "relevant")].items():
        for row, answer in own.dropna().items():
            by_row[row][str(name)] = answer
    return pd.Series(list(by_row.values()), table.index, object)


def _rereadings(rows: pd.DataFrame, keys: pd.DataFrame, of_batch: int | None) -> pd.Series:
    """By an export's column, a sheet's key or the batch itself. A settlement is no rereading."""
    written = rows["rereading"].where(rows["rereading"].str.fullmatch(r"\d{1,9}"))
    numbers = written.fillna(keys["rereading"]).astype("Int64")
    return (numbers.fillna(of_batch) if of_batch else numbers).mask(rows["kind"] == "settle", 0)


def _written_versions(
    table: pd.DataFrame, keys: pd.DataFrame, numbers: pd.Series, is_export: bool
) -> pd.Series:
    """The version of its subject's codebook that each row names, if any. A key has them all."""
    if is_export and "codebook" in table:
        written = table["codebook"].tolist()
    else:
        stamps = zip(keys["versions"].fillna(""), numbers, strict=True)
        written = ["".join(stamp.split(".")[number - 1 : number]) for stamp, number in stamps]
    return pd.to_numeric(pd.Series(written, dtype=object), errors="coerce").astype(float)


def _versions(
    written: pd.Series, numbers: pd.Series, subjects: Subjects, source: str, is_export: bool
) -> pd.Series:
    """For each entry, the version of the codebook that it was answered under; else the latest."""
    latest_of = {number: codebook.version for number, codebook in subjects.codebooks().items()}
    usual = numbers.map(latest_of)
    for number, later in written[written > usual].groupby(numbers).max().items():
        latest = latest_of[cast(int, number)]
        whose = f" for {subjects.names[cast(int, number)]}" * subjects.several
        cause = (
            f"{source} has answers{whose} under version {later:.0f} of the codebook, and this "
            f"project's is at version {latest}."
        )
        # Storing several versions as one would undo a change of meaning between them.
        is_labelled = (subjects.standing()["subject"] == number).any()
        if is_export and (is_labelled or written[numbers == number].nunique() > 1):
            raise InputError(
                f"Nothing was stored: {cause}",
                "Make the same changes here with {revise()}. If only the wording changed, you "
                "may delete the column codebook instead.",
                kind="later_codebook",
            )
        say(Message(f"{cause} They are stored under version {latest}.", kind="later_codebook"))
    return written.fillna(usual).clip(1, usual).astype(int)


def _one_per_reading(entries: pd.DataFrame, source: str) -> pd.DataFrame:
    """Refuse rows that contradict each other, and take those that repeat each other as one."""
    reading = ["subject", "doc_id", entries["coder"].str.casefold(), "kind", "rereading"]
    readings = entries.groupby([*reading, entries["label"].isna()], dropna=False)
    contradicts = readings["label"].transform("nunique") > 1
    if contradicts.any():
        raise InputError(
            f"Nothing was stored: rows {listing(entries['row'][contradicts].unique())} of {source} "
            "give a document more than one label.",
            "Keep one row for each document and coder, with the names in a column coder.",
        )
    if (repeats := readings.cumcount() > 0).any():
        entries = entries.assign(answers=_joined_answers(entries, readings.ngroup(), source))
        rows = listing(entries["row"][repeats].unique())
        cause = f"Row {rows} of {source} repeats an earlier row's answer, which counts once."
        say(Message(cause, "If several people answered, name them in a column coder.", "repeats"))
        notes = readings["note"].transform(lambda own: "; ".join(own[own != ""].unique()))
        entries = entries.assign(note=notes)[~repeats]
    return entries


def _joined_answers(entries: pd.DataFrame, readings: pd.Series, source: str) -> pd.Series:
    """For each entry, the answers to questions from all the rows of its reading."""
    joined: dict[int, dict[str, str]] = {}
    for reading, answers in zip(readings, entries["answers"], strict=True):
        earlier = joined.setdefault(reading, {})
        if any(earlier.setdefault(name, answer) != answer for name, answer in answers.items()):
            raise InputError(
                f"Nothing was stored: rows {listing(entries['row'][readings == reading])} of "
                f"{source} give a document more than one answer to a question.",
                "Keep one row for each document and coder, with the names in a column coder.",
            )
    return readings.map(joined)


def _by_subject(
    table: pd.DataFrame, source: str, subjects: Subjects, label: str, is_log: bool
) -> tuple[pd.DataFrame, list[Any]]:
    """The rows' answers by the subjects' numbers, and the columns that gave them."""
    own_columns = {s.number: find_optional_column(table, column_key(s.name)) for s in subjects}
    own_columns = {number: column for number, column in own_columns.items() if column is not None}
    has_labels = find_optional_column(table, column_key(label)) is not None
    if own_columns and not is_log and (subjects.several or not has_labels):
        _check_spelling(table, source, subjects, own_columns)
        columns = [*own_columns.values(), find_optional_column(table, NONE)]
        return _from_columns(table, source, own_columns), columns
    if subjects.several and not has_labels:
        raise InputError(
            f"{source} has no column for any subject ({listing(subjects.names.values(), 30)}), and "
            f'no column "{label}". Its columns are: {listing(table.columns, 30)}.',
            "Head a column with each subject's name, or name a column of subjects with {label=}.",
        )
    column = find_column(table, source, "label", label)
    named = find_optional_column(table, "subject") if is_log or len(subjects.every) > 1 else None
    if named is not None and (len(subjects.every) > 1 or table[named].nunique() > 1):
        labels = parse_answers(table[column], source)
        numbers = table[named][labels.notna()].map(lambda name: subjects.named(name).number)
        numbers = numbers.reindex(table.index)
        answers = {number: labels.where(numbers == number) for number in subjects.names}
        return pd.DataFrame(answers), [column, named]
    # A sheet from when the project had one subject answers no other.
    stamps = read_keys(table)["versions"].dropna()
    for_one = not subjects.several or (len(stamps) and stamps.str.isdigit().all())
    if for_one and not any(isinstance(cell, _SEVERAL) for cell in table[column]):
        return parse_answers(table[column], source).to_frame(subjects.first.number), [column]
    ticked = [_ticked(cell, subjects) for cell in table[column]]
    ticks = pd.DataFrame(ticked, table.index, list(subjects.names), dtype=object)
    words = parse_answers(ticks.stack().droplevel(-1), source).to_numpy(object)
    return pd.DataFrame(words.reshape(ticks.shape), ticks.index, ticks.columns), [column]


def _check_spelling(
    table: pd.DataFrame, source: str, subjects: Subjects, own_columns: dict[int, Any]
) -> None:
    """Refuse a column that seems meant for a subject which has none: one with nearly its name,
    or one of marks on a sheet, which may have been out while the subject was renamed."""
    taken = {NONE, "note", *_CODER, *(column_key(subject.name) for subject in subjects.every)}
    spare = {column_key(name): name for name in table if column_key(name) not in taken}
    marked = []
    if find_optional_column(table, NONE) is not None:
        marked = [
            key
            for key, name in spare.items()
            if key not in ("doc_id", "text", "key")
            and _tick_as_yes(cells(table, name)).str.lower().isin(["", *ANSWER_WORDS]).all()
        ]
    for subject in subjects:
        near = get_close_matches(column_key(subject.name), spare, 1, cutoff=0.8) or marked
        if near and subject.number not in own_columns:
            raise InputError(
                f'Nothing was stored: {source} has a column "{spare[near[0]]}", and none for the '
                f'subject "{subject.name}".',
                "Head each column with its subject's present name, or leave it out.",
                kind="unknown_subject",
            )


def _tick_as_yes(marks: pd.Series) -> pd.Series:
    return marks.astype("string").str.replace(re.compile(_TICKS), "yes", regex=True)


def _from_columns(table: pd.DataFrame, source: str, columns: dict[int, Any]) -> pd.DataFrame:
    """An empty cell is no answer; but on a sheet with the column ``none``, any mark shows that
    the row was read, and its empty cells mean no."""

    def marks(column: Any) -> pd.Series:
        return parse_answers(_tick_as_yes(table[column]), source).astype(object)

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
