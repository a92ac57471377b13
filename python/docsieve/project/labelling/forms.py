"""What a coder is asked about one document, at the desk or in the shell."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from docsieve.project.audit.sample import AuditSample
from docsieve.project.labelling.follow_ups import answered
from docsieve.project.state.labels import in_overlap
from docsieve.project.state.questions import Question
from docsieve.project.state.subject import Subject, Subjects


class Form(NamedTuple):
    """The ``subjects`` that need a label, and each subject's ``questions``.

    A subject's questions are asked if it is called relevant, or if it needs no label.
    """

    subjects: Sequence[str] = ()
    questions: Mapping[str, Sequence[Question]] = {}

    def to_ask(self, labels: Mapping[str, Any]) -> list[Question]:
        """The questions that follow these labels by subject."""
        asked = (own for name, own in self.questions.items() if labels.get(name, True) is True)
        return [question for own in asked for question in own]

    def for_desk(self) -> dict[str, Any]:
        """The ``open`` subjects and the ``questions``, as the desk's script takes them."""
        questions = [
            {
                "subject": subject,
                "name": one.name,
                "description": one.description,
                "choices": list(one.keys.items()),
            }
            for subject, own in self.questions.items()
            for one in own
        ]
        return {"open": list(self.subjects), "questions": questions}


def first_form(subjects: Subjects, coder: str, doc_id: str) -> Form:
    """For a first reading: the subjects that are open, so that no earlier label is overwritten."""
    names = open_subjects(subjects, coder, [doc_id])[doc_id] or list(subjects.names.values())
    questions = _questions(subjects)
    return Form(names, {name: questions[name] for name in names})


def _questions(subjects: Subjects) -> dict[str, Sequence[Question]]:
    names = subjects.names
    return {names[number]: one.latest.questions for number, one in subjects.codebooks().items()}


def form_of(subjects: Subjects, coder: str, batch: pd.DataFrame, row: pd.Series) -> Form:
    """For a row of any batch. A final label is followed only by questions that lack an answer."""
    if "questions" in row:
        asked = row["questions"].split(", ")
        own = _questions(subjects)
        return Form([], {name: [q for q in own[name] if q.name in asked] for name in own})
    chosen = [subjects.named(row["subject"])] if "subject" in row else list(subjects)
    is_final = "reason" in row or "relevant" in row
    if not is_final and "rereading" not in batch.attrs:
        return first_form(subjects, coder, row["doc_id"])
    questions = {
        one.name: [
            question
            for question in one.codebook.latest.questions
            if not (is_final and row["doc_id"] in answered(one, question.name))
        ]
        for one in chosen
    }
    return Form(list(questions), questions)


def forms_of(subjects: Subjects, coder: str, batch: pd.DataFrame, task: str) -> list[Form]:
    """For every row of a packet. A gold document is asked in full, as a rereading is."""
    if task in ("questions", "final"):
        return [form_of(subjects, coder, batch, row) for _, row in batch.iterrows()]
    questions = _questions(subjects)
    is_first = ~batch["is_gold"] & (task != "check")
    still_open = open_subjects(subjects, coder, batch["doc_id"][is_first].tolist())
    asked = (still_open.get(doc_id) or list(questions) for doc_id in batch["doc_id"])
    return [Form(names, {name: questions[name] for name in names}) for names in asked]


def open_subjects(subjects: Subjects, coder: str, doc_ids: Sequence[str]) -> dict[str, list[str]]:
    """By id, the subjects for which it lacks a label, a second opinion or an audit's answer."""
    ids, settings = pd.Series(doc_ids, dtype="string"), subjects.first.settings
    coder = subjects.first.log.known_as(coder)
    is_shared = in_overlap(ids, settings.overlap, settings.seed) & bool(coder)
    standing = subjects.standing()
    standing = standing[standing["doc_id"].isin(ids)]
    own = standing[standing["coder"] == coder]
    by_anyone, by_coder = (
        set(zip(rows["subject"], rows["doc_id"], strict=True)) for rows in (standing, own)
    )
    at_audit = _open_at_audit(subjects) if ids.isin(subjects.first.audits.drawn()).any() else set()

    def is_open(subject: Subject, doc_id: str, is_shared: bool) -> bool:
        cell = subject.number, doc_id
        return cell not in (by_coder if is_shared else by_anyone) or cell in at_audit

    return {
        doc_id: [subject.name for subject in subjects if is_open(subject, doc_id, shared)]
        for doc_id, shared in zip(doc_ids, is_shared, strict=True)
    }


def _open_at_audit(subjects: Subjects) -> set[tuple[int, str]]:
    """The subjects and documents that their latest audit has no answer for."""
    return {
        (subject.number, doc_id)
        for subject in subjects
        for latest in subject.audits_of_this_meaning()[-1:]
        for doc_id in AuditSample.of(subject, latest).unanswered
    }


def filled_in(doc_id: str, label: Any, answers: Mapping[str, str]) -> pd.DataFrame:
    """A form as `Project.add_labels` takes it. The ``label`` may be labels by subject, or none."""
    labelled = {} if label in (None, {}) else {"label": label}
    return pd.DataFrame([{"doc_id": doc_id, **labelled, **answers}], dtype=object)
