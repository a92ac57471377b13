"""Reading predictions that were made elsewhere."""

from typing import Any

import numpy as np
import pandas as pd

from docsieve.corpus.columns import find_column, find_optional_column
from docsieve.corpus.labels import parse_answers
from docsieve.errors import InputError, listing
from docsieve.progress import say
from docsieve.project.export.inputs import note_input
from docsieve.project.labelling.matching import as_table, matched_ids, say_unread
from docsieve.project.state.subject import Subject

_NO_SCORE = ["", "na", "n/a", "#n/a", "nan", "null", "."]


def read_predictions(subject: Subject, predictions: Any) -> pd.DataFrame:
    """``doc_id``, ``relevant``, ``score``, and the ``answers`` to questions by their names.

    A row that is empty or unsure is left out.
    """
    table, source = as_table(predictions, ["doc_id", "relevant"])
    note_input(subject, predictions)
    id = _column(table, source, "doc_id", ".id", "id")
    column = _column(table, source, "relevant", "label")
    answers = parse_answers(table[column], source)
    if len(unsure := table.index[answers == "unsure"]):
        say(f"Row {listing(unsure)} of {source} is unsure, and so gives no prediction.")
    table = table[answers.isin(["relevant", "irrelevant"])]
    relevant = answers[table.index] == "relevant"
    ids = matched_ids(table, source, id, subject.documents)
    if ids.duplicated().any():
        rows = listing(ids.index[ids.duplicated(keep=False)])
        raise InputError(f"Rows {rows} of {source} repeat ids.", "Give each document one row.")
    score = find_optional_column(table, "score")
    scores = relevant if score is None else _numbers(table[score], source)
    questions, used = subject.codebook.questions, [id, column, score]
    follow_up = pd.DataFrame(index=table.index)
    for name, question in questions.items():
        if (heading := find_optional_column(table, name)) not in [None, *used]:
            follow_up[name] = question.parse(table[heading], source)
            used.append(heading)
    say_unread(table, source, used, "Scores go in a column score.")
    read = pd.DataFrame({"doc_id": ids, "relevant": relevant, "score": scores})
    read["answers"] = [
        {name: answer for name, answer in zip(follow_up, row, strict=True) if pd.notna(answer)}
        for row in follow_up.to_numpy()
    ]
    return read.astype({"relevant": bool, "score": float})


def _column(table: pd.DataFrame, source: str, *names: str) -> Any:
    """The column with the first of these names that the table has."""
    present = (name for name in names if find_optional_column(table, name) is not None)
    return find_column(table, source, None, next(present, names[0]))


def _numbers(scores: pd.Series, source: str) -> pd.Series:
    if pd.api.types.is_numeric_dtype(scores) and not np.isinf(scores.astype(float)).any():
        return scores
    written = scores.astype("string").fillna("").str.normalize("NFKC").str.strip().str.lower()
    plain = written.str.removesuffix("%").str.replace(",", ".").str.replace("−", "-")
    numbers = pd.to_numeric(plain.str.strip(), errors="coerce").astype(float)
    if len(unreadable := scores[~np.isfinite(numbers) & ~written.isin(_NO_SCORE)]):
        rows = listing(f'{row} ("{score}")' for row, score in unreadable.items())
        raise InputError(
            f"Nothing was stored: {source} has scores that are not numbers, in row {rows}.",
            "Write numbers, or leave those cells empty.",
            kind="unreadable_scores",
        )
    return numbers.mask(written.str.endswith("%"), numbers / 100)


def read_complete(subject: Subject, predictions: Any) -> tuple[np.ndarray, np.ndarray]:
    """Every document's score and prediction."""
    ids = subject.documents.ids
    read = read_predictions(subject, predictions).set_index("doc_id")
    if len(read) < len(ids):
        raise InputError(
            f"No prediction is given for the ids {listing(ids[~ids.isin(read.index)])}.",
            "Give one for every document, or store these with {add_predictions()}.",
            kind="incomplete_predictions",
        )
    return read["score"][ids].to_numpy(), read["relevant"][ids].to_numpy()
