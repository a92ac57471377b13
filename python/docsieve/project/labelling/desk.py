"""A coder's desk: one document at a time, for screens that may repeat or delay what they send."""

from collections.abc import Callable, Mapping, Sequence
from threading import Lock
from typing import Any, NamedTuple

import pandas as pd

from docsieve.errors import check_choice
from docsieve.methods.strategies import usual_batch
from docsieve.project.audit.audit import Audit
from docsieve.project.labelling.coding import CHOSEN, Coding
from docsieve.project.labelling.queue import Queue
from docsieve.project.labelling.review import in_a_line, review
from docsieve.project.retrieval.explaining import passages_to_mark
from docsieve.project.state.subject import Subjects

TASKS = ("train", "audit", "settle", "review")

_REVIEW_BATCH = 10  # small, so that each change of mind soon brings up its like


class View(NamedTuple):
    """What is on the desk. ``doc_id`` is None when it is empty."""

    doc_id: str | None
    text: str
    previous: dict[str, str] | None  # the coder's last ``doc_id``, ``label`` and ``note`` here
    votes: str = ""  # in a dispute, who says what
    turn: int = 0  # differs when a document comes straight back to be read again
    passages: Sequence[tuple[int, int]] = ()  # the learner's, the deciding one first; none if blind


class Desk:
    """One coder at one of the `TASKS`. All of that coder's windows share the desk.

    An answer names its document, and comes with a ``ticket`` under which it is stored only once.
    At the audit, rereading follows the first readings, and then no earlier answer is shown.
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
            n_answered = given.groupby("doc_id")["subject"].nunique()
            done = set(n_answered.index[n_answered == len(subjects.chosen)])
            # What has been drawn for an audit since must be answered there, blind.
            done.update(subjects.first.audits.items()["doc_id"])
            batch = self._batch if self._chosen_for in (None, self._basis()) else {}
            doc_id = next((doc_id for doc_id in batch if doc_id not in done), None)
            passages = self._passages.get(doc_id or "", ())
            return View(doc_id, batch.get(doc_id or "", ""), previous, passages=passages)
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
        return View(row["doc_id"], row["text"], previous, votes, turn)

    def _answers_here(self) -> tuple[pd.DataFrame, dict[str, str] | None]:
        """The coder's rows of the log from this task, and the last answer among them."""
        subjects = self._subjects()
        standing, coder = subjects.standing(), subjects.first.log.known_as(self.coder)
        own = standing[standing["coder"] == coder]
        given = own[_task_of(own) == self.task]
        return given, _last_answer(given, subjects.names) if len(given) else None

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

    def answer(self, ticket: str, doc_id: str, label: Any, note: str = "") -> None:
        """Store a label, or labels by subject, unless this ticket has been seen."""
        with self._lock:
            if ticket not in self._tickets:
                self._store({doc_id: label}, note.strip())
                self._tickets.add(ticket)

    def _store(self, answer: dict[str, Any], note: str) -> None:
        kind = "settle" if self.task == "settle" else "label"
        Coding(self._subjects()).add(kind, answer, self.coder, note, "doc_id", "label", None)

    def undo(self, ticket: str, doc_id: str) -> None:
        """Withdraw the coder's answer to this document, and put it back on top."""
        with self._lock:
            if ticket not in self._tickets:
                subjects = self._subjects()
                Coding(subjects).undo(self.coder, doc_id)
                self._tickets.add(ticket)
                self._batch = {doc_id: subjects.first.documents.store.text(doc_id)} | self._batch


class ReviewDesk(Desk):
    """Goes through `Project.review`, or those in it for one ``reason``."""

    def __init__(self, subjects: Callable[[], Subjects], coder: str) -> None:
        super().__init__(subjects, "review", coder)
        self.reason: str | None = None
        self._why: dict[str, str] = {}
        self._last_action = 0  # in the log, when the batch was chosen

    def _basis(self) -> object:
        return super()._basis(), self._subjects().first.codebook.meaning_since, self.reason

    def _store(self, answer: dict[str, Any], note: str) -> None:
        Coding(self._subjects()).correct(answer, self.coder, note, "doc_id", "label", None)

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
        passages = self._passages.get(doc_id, ())
        return View(doc_id, batch[doc_id], previous, self._why.get(doc_id, ""), passages=passages)

    def refill(self) -> None:
        """Take the next labels from the queue."""
        basis, actions = self._basis(), self._subjects().standing()["action"]
        batch = review(self._subjects(), _REVIEW_BATCH, self.reason, wait=False).set_index("doc_id")
        self._why |= {str(doc_id): in_a_line(row) for doc_id, row in batch.iterrows()}
        self._passages |= passages_to_mark(self._subjects(), batch.reset_index(), False)
        self._batch, self._last_action = batch["text"].to_dict(), max(actions, default=0)
        self._chosen_for, self._ran_out = basis, batch.empty
        self.n_refills += 1


def _task_of(standing: pd.DataFrame) -> pd.Series:
    """An answer at the audit has rows for training too, about subjects that it was known for."""
    at_audit = standing["audit"].notna() | (standing["rereading"] > 0)
    at_audit = at_audit.groupby(standing["action"]).transform("any")
    tasks = pd.Series("train", standing.index).mask(at_audit, "audit")
    tasks = tasks.mask(standing["kind"] == "settle", "settle")
    return tasks.mask(standing["shown_by"] == CHOSEN, "review")


def _last_answer(given: pd.DataFrame, names: Mapping[int, str]) -> dict[str, str]:
    """For several subjects, its ``label`` is those that apply, or else ``none`` or ``unsure``."""
    last = given.iloc[-1]
    answer = last[["doc_id", "label", "note"]].to_dict()
    if len(names) > 1:
        rows = given[(given["action"] == last["action"]) & (given["doc_id"] == last["doc_id"])]
        applying = rows.loc[rows["label"] == "relevant", "subject"].map(names)
        otherwise = "unsure" if (rows["label"] == "unsure").any() else "none"
        answer["label"] = ", ".join(applying) or otherwise
    return answer
