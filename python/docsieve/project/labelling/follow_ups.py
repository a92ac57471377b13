"""Answers to follow-up questions: which reading each belongs to, and which are still due."""

from typing import Any

import numpy as np
import pandas as pd

from docsieve.errors import InputError, counted, listing
from docsieve.messages import Message
from docsieve.project.state.labels import lottery, tally
from docsieve.project.state.subject import Subject, Subjects

_READING = ["subject", "doc_id", "coder", "kind", "rereading"]


def read_as_relevant(subject: Subject) -> pd.Index:
    """The documents of which questions are asked: the relevant, and those in dispute."""
    votes = tally(subject.standing_under(subject.codebook.meaning_since))
    in_dispute = votes["label"].isna() & (votes["relevant"] > 0) & ~votes["settled"]
    return votes.index[(votes["label"] == 1) | in_dispute]


def answered(subject: Subject, question: str) -> pd.Index:
    """The documents that have an answer to it, under the codebook's present meaning."""
    answers = subject.answers(question)
    return pd.Index(answers.loc[answers["meaning"] == subject.codebook.meaning_since, "doc_id"])


def open_questions(subjects: Subjects) -> pd.Series:
    """By id, the names of the questions that nobody has answered for a relevant document.

    The order is random. So however many are answered in turn, they are a simple random sample of
    those that were open.
    """
    names: dict[str, list[str]] = {}
    for subject in subjects:
        codebook = subject.codebook
        relevant = read_as_relevant(subject) if codebook.questions else pd.Index([])
        for name in codebook.questions:
            for doc_id in relevant[~relevant.isin(answered(subject, name))]:
                names.setdefault(doc_id, []).append(name)
    due = pd.Series(names, dtype=object)
    return due.loc[in_asking_order(subjects.first, due.index)]


def in_asking_order(subject: Subject, doc_ids: pd.Index) -> pd.Index:
    """By the project's seed and their places in the corpus, which an archive keeps."""
    places = map(str, subject.documents.ids.get_indexer(doc_ids))
    return doc_ids[lottery(places, f"questions {subject.settings.seed}").argsort()]


def questions_table(subjects: Subjects) -> pd.DataFrame:
    """Each question in words, with the numbers of relevant documents answered and open."""

    def table_of(subject: Subject) -> pd.DataFrame:
        relevant, rows = read_as_relevant(subject), []
        for name, question in subject.codebook.questions.items():
            n_answered = int(relevant.isin(answered(subject, name)).sum())
            counts = n_answered, len(relevant) - n_answered
            rows.append((name, question.listed, question.description, *counts))
        columns = ["Question", "Answers", "Wording", "Answered", "Open"]
        return pd.DataFrame(rows, columns=columns).astype({"Answered": int, "Open": int})

    return subjects.stacked(table_of).rename(columns={"subject": "Subject"})


def without_new_readings(entries: pd.DataFrame, subjects: Subjects, source: str) -> pd.DataFrame:
    """Take the label off documents that went out for their questions only.

    Their coder was told that they are relevant, so saying so is no reading.
    """
    asked = subjects.first.log.asked_questions()
    if asked.empty:
        return entries
    pairs = set(zip(asked["doc_id"], asked["coder"], strict=True))
    relevant = {one.number: read_as_relevant(one) for one in subjects if one.codebook.questions}
    was_asked = [
        doc_id in relevant.get(subject, ())
        and not pairs.isdisjoint([(doc_id, coder), (doc_id, "")])
        for subject, doc_id, coder in entries[["subject", "doc_id", "coder"]].to_numpy()
    ]
    unasked = (entries["kind"] == "label") & entries["rereading"].isna() & np.array(was_asked, bool)
    denied = unasked & entries["label"].isin(["irrelevant", "unsure"])
    denied &= entries["doc_id"].isin(open_questions(subjects).index)
    if denied.any():
        raise InputError(
            f"Nothing was stored: row {listing(entries['row'][denied])} of {source} went out for "
            "its questions only, and has another label than relevant.",
            'Leave the label out, and answer "cannot tell" if a question does not apply. To '
            "change the label, use {settle()}.",
            kind="label_not_asked",
        )
    return entries.assign(label=entries["label"].mask(unasked & (entries["label"] == "relevant")))


def with_earlier_readings(
    late: pd.DataFrame, labels: pd.DataFrame, subjects: Subjects, source: str
) -> pd.DataFrame:
    """Answers that come without a label, each in its coder's latest reading as relevant.

    Where only others have read the document, it is that coder's first answer.
    """
    if late.empty:
        return late
    earlier = (one.standing_under(one.codebook.meaning_since) for one in subjects)
    readings = pd.concat([*earlier, labels[[*_READING, "label"]]])
    readings = readings[readings["label"] == "relevant"]
    document = ["subject", "doc_id"]
    unread = ~_index(late, document).isin(_index(readings, document))
    if "for_questions" in late:  # it was relevant when the packet went out, whatever it is now
        unread &= ~late["for_questions"].to_numpy(bool)
    unread |= (late["has_key"] & (late["rereading"].fillna(0) > 0)).to_numpy(bool)
    if unread.any():
        raise InputError(
            f"Nothing was stored: row {listing(late['row'][unread].unique())} of {source} answers "
            "a question, but does not say that the document is relevant.",
            "Label it relevant, or take the answer away.",
            kind="answers_without_label",
        )
    whose = [*document, "coder"]
    own = readings.drop_duplicates(whose, keep="last")
    own = own.set_axis(_index(own, whose)).reindex(_index(late, whose)).set_axis(late.index)
    own = own.mask(late["kind"] == "settle")
    return late.assign(
        kind=own["kind"].fillna(late["kind"]),
        rereading=own["rereading"].astype("Int64").fillna(0),
    )


def one_by_one(*entries: pd.DataFrame) -> pd.DataFrame:
    """A row for each of the entries' ``answers``, with its ``question`` and its reading."""
    rows = [
        row | {"question": question, "answer": answer}
        for own in entries
        for row in own[own["answers"].astype(bool)].to_dict("records")
        for question, answer in row["answers"].items()
    ]
    return pd.DataFrame(rows, columns=[*_READING, "codebook", "time", "question", "answer"])


def n_readings(labels: pd.DataFrame, answers: pd.DataFrame) -> int:
    """The number of labels, and of documents whose answers came without one."""
    alone = answers[~_index(answers, _READING).isin(_index(labels, _READING))]
    return len(labels) + len(alone.drop_duplicates(_READING))


def not_yet_here(answers: pd.DataFrame, subjects: Subjects) -> pd.DataFrame:
    """Those of an export's answers that this study neither has, nor has since replaced."""
    if answers.empty:
        return answers
    here, same = _standing_for(answers, subjects), [*_READING, "question", "answer"]
    given = subjects.first.log.answers(list(subjects.names), replaced=True)
    is_newer = (answers["time"] > here["time"].fillna("~")) & (answers["answer"] != here["answer"])
    return answers[is_newer | ~_index(answers, same).isin(_index(given, same))]


def replacements(
    answers: pd.DataFrame, subjects: Subjects, source: str, is_sheet: bool
) -> list[Message]:
    """What there is to say of the answers that these would replace. A sheet without a name may be
    a second person's, and is refused."""
    if answers.empty:
        return []
    here = _standing_for(answers, subjects)["answer"]
    changed = answers[here.notna() & (here != answers["answer"])]
    if is_sheet and len(unnamed := changed[changed["coder"] == ""]):
        raise InputError(
            f"Nothing was stored: {source} names no coder, and answers a question differently from "
            f"before, for {listing(unnamed['doc_id'].unique())}. Who coded it?",
            "Name a second person with {coder=}. To mend your own answers, withdraw the earlier "
            "import with {undo()}.",
            kind="whose_answers",
        )
    if changed.empty:
        return []
    cause = (
        f"Replaced {counted(len(changed), 'earlier answer')} to "
        f"{listing(changed['question'].unique())}, for {listing(changed['doc_id'].unique())}."
    )
    return [Message(cause, kind="replaced_answers", n_answers=len(changed))]


def _standing_for(answers: pd.DataFrame, subjects: Subjects) -> pd.DataFrame:
    """Beside each of these, the standing answer to its question in its reading."""
    one = [*_READING, "question"]
    here = subjects.first.log.answers(list(subjects.names)).drop_duplicates(one, keep="last")
    return here.set_axis(_index(here, one)).reindex(_index(answers, one)).set_axis(answers.index)


def left_open(labels: pd.DataFrame, subjects: Subjects) -> list[Message]:
    """Which of the documents that were just labelled relevant still lack an answer."""
    n_questions = {number: len(own.questions) for number, own in subjects.codebooks().items()}
    n_asked = labels["subject"].map(n_questions)
    lacking = labels[(labels["label"] == "relevant") & (labels["answers"].map(len) < n_asked)]
    due = open_questions(subjects) if len(lacking) else pd.Series(dtype=object)
    if (due := due[due.index.isin(lacking["doc_id"])]).empty:
        return []
    return [
        Message(
            f"No answer to {listing(due.explode().unique())} yet for "
            f"{counted(len(due), 'relevant document')}.",
            "Add a column of that name, or answer after the audit with {audit_batch()}.",
            kind="open_questions",
            n_documents=len(due),
        )
    ]


def beside_labels(standing: pd.DataFrame, subjects: Subjects) -> pd.DataFrame:
    """The labels with a column for each question. An answer whose coder did not read the document
    as relevant has a row of its own, without a label."""
    names = list(subjects.questions)
    if not names:
        return standing
    answers = subjects.first.log.answers(list(subjects.names))
    meanings = standing.groupby(["subject", "doc_id"])["meaning"].max()
    answers = answers[answers["meaning"] == meanings.reindex(_index(answers, _READING[:2])).array]
    own = answers.drop_duplicates(_READING, keep="last")
    is_relevant = standing["label"] == "relevant"
    own = own[~_index(own, _READING).isin(_index(standing[is_relevant], _READING))]
    table = standing
    if len(own):
        own = own.drop(columns=["question", "answer"]).assign(note="")
        table = pd.concat([standing, own], ignore_index=True).sort_values("action", kind="stable")
    takes_answers = (table["label"] == "relevant") | table["label"].isna()
    for name in names:
        given = answers[answers["question"] == name]
        beside = given["answer"].set_axis(_index(given, _READING)).reindex(_index(table, _READING))
        table = table.assign(**{name: beside.set_axis(table.index).where(takes_answers)})
    return table.astype(dict.fromkeys(names, "string")).reset_index(drop=True)


def _index(rows: pd.DataFrame, columns: list[Any]) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(rows[columns].astype(object))
