"""A coder's desk: one document at a time, for screens that may repeat or delay what they send."""

from collections.abc import Callable, Mapping, Sequence
from threading import Lock
from typing import Any, NamedTuple

import pandas as pd

from docsieve.errors import check_choice
from docsieve.methods.strategies import usual_batch
from docsieve.project.audit.audit import Audit
from docsieve.project.labelling.coding import CHOSEN, Coding
from docsieve.project.labelling.follow_ups import open_questions
from docsieve.project.labelling.forms import Form, filled_in, first_form, form_of, open_subjects
from docsieve.project.labelling.gold import gold_table
from docsieve.project.labelling.queue import Queue
from docsieve.project.labelling.review import in_a_line, n_to_review, review
from docsieve.project.retrieval.explaining import passages_to_mark
from docsieve.project.state.subject import Subjects

TASKS = ("train", "audit", "settle", "review")

_REVIEW_BATCH = 10  # small, so that each change of mind soon brings up its like


class View(NamedTuple):
    """What is on the desk. ``doc_id`` is None when it is empty."""

    doc_id: str | None
    text: str
    previous: dict[str, str] | None  # the coder's last ``doc_id``, ``label`` and ``note`` here
    form: Form = Form()
    votes: str = ""  # in a dispute, who says what
    turn: int = 0  # differs when a document comes straight back to be read again
    passages: Sequence[tuple[int, int]] = ()  # the learner's, the deciding one first; none if blind


class Desk:
    """One coder at one of the `TASKS`. All of that coder's windows share the desk.

    An answer names its document, and comes with a ``ticket`` under which it is stored only once.
    At the audit, rereading follows the first readings, and then no earlier answer is shown.
    Last come the relevant documents whose questions are open.
    """

    def __init__(self, subjects: Callable[[], Subjects], task: str, coder: str) -> None:
        check_choice("task", task, TASKS)
        self._subjects, self.task, self.coder = subjects, task, coder.strip()
        self.strategy: str = subjects().first.settings.strategy
        self.alone = False  # as in `Audit.reread_batch`
        self.wait = True  # as in `Project.next_batch`
        self.n_refills = 0
        self._batch: dict[str, str] = {}
        self._passages: dict[str, list[tuple[int, int]]] = {}
        self._chosen_for: object = None
        self._ran_out = False
        self._tickets: set[str] = set()
        self._lock = Lock()

    def _basis(self) -> object:
        """What a batch is chosen for. Once that changes, the rest of the batch is out of date."""
        subjects = self._subjects()
        return len(subjects.first.documents.ids), [s.learner_settings() for s in subjects]

    @property
    def exhausted(self) -> bool:
        """Whether the last `refill` found nothing, and the project has not changed since."""
        return self._ran_out and self._chosen_for == self._basis()

    def view(self) -> View:
        """The document to answer now. For training there is none until `refill` has run."""
        subjects = self._subjects()
        given, previous = self._answers_here()
        if self.task == "train":
            # What has been drawn for an audit since must be answered there, blind.
            taken = {*subjects.first.audits.drawn(), *gold_table(subjects)["doc_id"]}
            batch = self._batch if self._chosen_for in (None, self._basis()) else {}
            left = open_subjects(subjects, self.coder, [one for one in batch if one not in taken])
            if (doc_id := next(filter(left.get, left), None)) is None:
                return View(None, "", previous)
            form, passages = (
                first_form(subjects, self.coder, doc_id),
                self._passages.get(doc_id, ()),
            )
            return View(doc_id, batch[doc_id], previous, form, passages=passages)
        if self.task == "audit":
            due = Audit(self._subjects, None).next_batch(1, coder=self.coder, alone=self.alone)
            if previous and (due.empty or "rereading" in due.attrs):
                previous |= {"label": "", "note": ""}  # any answer may be checked, blind
        else:
            due = Coding(subjects).disagreements()
        if due.empty:
            return View(None, "", previous)
        row = due.iloc[0]
        votes = "Relevant: {relevant}. Not relevant: {irrelevant}."
        turn = int((given["doc_id"] == row["doc_id"]).sum())
        votes = votes.format(**row) if "relevant" in row else ""
        if "questions" in row:
            votes = f"Read as relevant before. Left to ask: {len(open_questions(subjects)):,}"
        form = form_of(subjects, self.coder, due, row)
        return View(row["doc_id"], row["text"], previous, form, votes, turn)

    def _answers_here(self) -> tuple[pd.DataFrame, dict[str, str] | None]:
        """``doc_id`` and ``action`` of what the coder gave at this task, and the last in words."""
        subjects = self._subjects()
        log, standing = subjects.first.log, subjects.standing()
        coder = log.known_as(self.coder)
        own = standing[standing["coder"] == coder]
        labels = own[_task_of(own) == self.task]
        answers = log.answers(list(subjects.names))
        answers = answers[answers["coder"] == coder]
        late = answers[~answers["has_label"] & (self.task == "audit")]
        given = pd.concat(rows[["doc_id", "action"]] for rows in (labels, late))
        if given.empty:
            return given, None
        doc_id, action = given.sort_values("action", kind="stable").iloc[-1]
        last_labels, last_answers = (
            one[(one["action"] == action) & (one["doc_id"] == doc_id)] for one in (labels, answers)
        )
        return given, {"doc_id": doc_id, **_in_words(last_labels, last_answers, subjects.names)}

    def refill(self) -> None:
        """Have the learner choose the next batch for training."""
        basis = self._basis()
        queue = Queue(self._subjects(), self.coder)
        batch = queue.for_training(usual_batch(self.strategy), self.strategy, self.wait)
        self._passages |= passages_to_mark(self._subjects(), batch, self.wait)
        self._batch = dict(zip(batch["doc_id"], batch["text"], strict=True))
        self._chosen_for, self._ran_out = basis, batch.empty
        self.n_refills += 1

    def reorder(self, strategy: str) -> None:
        """Put back the rest of the batch, so that the next is chosen by this strategy."""
        self.strategy, self._batch = strategy, {}

    def answer(
        self,
        ticket: str,
        doc_id: str,
        label: Any,
        note: str = "",
        answers: Mapping[str, str] | None = None,
    ) -> None:
        """Store a label, or labels by subject, and the ``answers`` to questions by name, unless
        this ticket has been seen."""
        with self._lock:
            if ticket not in self._tickets:
                self._store(filled_in(doc_id, label, answers or {}), note.strip())
                self._tickets.add(ticket)

    def _store(self, answer: pd.DataFrame, note: str) -> None:
        kind = "settle" if self.task == "settle" else "label"
        Coding(self._subjects()).add(kind, answer, self.coder, note, "doc_id", "label", None)

    def undo(self, ticket: str, doc_id: str) -> None:
        """Withdraw the coder's answer to this document at this task, and put it back on top."""
        with self._lock:
            if ticket not in self._tickets:
                subjects, (given, _) = self._subjects(), self._answers_here()
                Coding(subjects).undo(self.coder, doc_id, among=given["action"])
                self._tickets.add(ticket)
                self._batch = {doc_id: subjects.first.documents.store.text(doc_id)} | self._batch


class ReviewDesk(Desk):
    """Goes through `Project.review`, or those in it for one ``reason``.

    A label that the coder is unsure of here stays in the queue, and comes after all others.
    """

    def __init__(self, subjects: Callable[[], Subjects], coder: str) -> None:
        super().__init__(subjects, "review", coder)
        self.reason: str | None = None
        self._rows: dict[str, pd.Series] = {}
        self._put_off: list[str] = []
        self._last_action = 0  # in the log, when the batch was chosen

    def _basis(self) -> object:
        return super()._basis(), self._subjects().first.codebook.meaning_since, self.reason

    def _store(self, answer: pd.DataFrame, note: str) -> None:
        Coding(self._subjects()).correct(answer, self.coder, note, "doc_id", "label", None)
        self._put_off.append(answer["doc_id"].iloc[0])

    def n_left(self) -> dict[str, int]:
        """For each reason, the number of labels in the queue."""
        return n_to_review(self._subjects().only())

    def _labelled_since(self) -> pd.Series:
        standing = self._subjects().standing()
        return standing.loc[standing["action"] > self._last_action, "doc_id"]

    @property
    def exhausted(self) -> bool:
        return super().exhausted and self._labelled_since().empty

    def view(self) -> View:
        """The label to check now, with the reason. One that anyone has answered since is left."""
        _, previous = self._answers_here()
        batch = self._batch if self._chosen_for in (None, self._basis()) else {}
        done = set(self._labelled_since())
        doc_id = next((doc_id for doc_id in batch if doc_id not in done), None)
        if doc_id is None:
            return View(None, "", previous)
        row = self._rows.get(doc_id, pd.Series({"doc_id": doc_id, "reason": ""}))
        form = form_of(self._subjects(), self.coder, pd.DataFrame(), row)
        why, turn = row["reason"] and in_a_line(row), self._put_off.count(doc_id)
        return View(
            doc_id, batch[doc_id], previous, form, why, turn, self._passages.get(doc_id, ())
        )

    def refill(self) -> None:
        """Take the next labels from the queue."""
        basis, actions = self._basis(), self._subjects().standing()["action"]
        batch = review(self._subjects(), _REVIEW_BATCH, self.reason, False, last=self._put_off)
        self._rows |= {row["doc_id"]: row for _, row in batch.iterrows()}
        self._passages |= passages_to_mark(self._subjects(), batch, False)
        self._batch = dict(zip(batch["doc_id"], batch["text"], strict=True))
        self._last_action = max(actions, default=0)
        self._chosen_for, self._ran_out = basis, batch.empty
        self.n_refills += 1


def _task_of(standing: pd.DataFrame) -> pd.Series:
    """An answer at the audit has rows for training too, about subjects that it was known for."""
    at_audit = standing["audit"].notna() | (standing["rereading"] > 0)
    at_audit = at_audit.groupby(standing["action"]).transform("any")
    tasks = pd.Series("train", standing.index).mask(at_audit, "audit")
    tasks = tasks.mask(standing["kind"] == "settle", "settle")
    return tasks.mask(standing["shown_by"] == CHOSEN, "review")


def _in_words(
    labels: pd.DataFrame, answers: pd.DataFrame, names: Mapping[int, str]
) -> dict[str, str]:
    """One document's ``label``, with its answers, and ``note``. For several subjects, the label
    names those that apply."""
    words = labels["label"].replace("irrelevant", "not relevant").tolist()
    if len(names) > 1 and words:
        applying = labels.loc[labels["label"] == "relevant", "subject"].map(names).tolist()
        unsure = ["unsure of the rest" if applying else "unsure"] * ("unsure" in words)
        words = [*applying, *unsure] or ["none"]
    return {
        "label": ", ".join([*words, *answers["answer"]]),
        "note": max(labels["note"], default=""),
    }
