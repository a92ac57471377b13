"""`Audit`: a random sample with its design and every reading, which scores retrievals."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from docsieve.errors import InputError, listing
from docsieve.messages import Message
from docsieve.progress import Watcher, watched
from docsieve.project.audit import findings
from docsieve.project.audit import notes as audit_notes
from docsieve.project.audit.bias import selection_bias
from docsieve.project.audit.groups import column_of, groups_of, sides_of
from docsieve.project.audit.sample import AuditSample
from docsieve.project.audit.side_by_side import side_by_side
from docsieve.project.labelling.queue import Queue
from docsieve.project.state.labels import tally
from docsieve.project.state.subject import Subject, Subjects
from docsieve.stats.audit.intervals import KNOWN
from docsieve.stats.audit.recall_curve import recall_curve


class Audit:
    """One of a project's audits, with its answers as they stand at each call.

    Get one from `Project.audit`. Where the project has several subjects, tables start with a
    column ``subject``. Each result shows the `notes`, and keeps them in its ``attrs["notes"]``.

    Examples
    --------
    >>> import docsieve as ds, tempfile
    >>> news = ds.datasets.load("synthetic")
    >>> truth = news.labels.set_axis(news.ids)
    >>> project = ds.Project.create(tempfile.mkdtemp(), news, "flood*", encoder="none")
    >>> _ = project.add_labels(truth[project.draw_audit(100)["doc_id"]], coder="ab")
    >>> audit = project.audit()
    >>> while len(batch := audit.reread_batch(coder="cd")):
    ...     _ = project.add_labels(truth[batch["doc_id"]], coder="cd")
    >>> audit.estimate()["measure"].tolist()
    ['recall', 'precision', 'f1', 'relevant']
    >>> audit.prevalence("year", "year", "keywords-alone")["group"][0]
    datetime.date(2015, 1, 1)
    >>> audit.contrast("year", at=2020, retrieval="keywords-alone")["second"][0]
    'before 2020-01-01'
    """

    def __init__(self, subjects: Callable[[], Subjects], number: int | None) -> None:
        numbers = audit_numbers(subjects())
        if not numbers:
            raise InputError("There is no audit yet.", "Draw one with {draw_audit()}.", "no_audit")
        if number is not None and number not in numbers:
            cause = f"There is no audit {number!r}. There are: {listing(numbers)}."
            raise InputError(cause, kind="no_audit", number=number)
        self._subjects, self.number = subjects, int(number or numbers[-1])

    def __repr__(self) -> str:
        counts = self.counts()
        return "<Audit {}: {n_drawn:,} documents, {n_unanswered:,} unanswered>".format(
            self.number, **counts
        )

    def _covered(self) -> Subjects:
        subjects = self._subjects()
        covered = [one for one in subjects if self.number in one.audits.numbers(one.number)]
        return Subjects(covered, subjects.every)

    def _samples(self) -> list[AuditSample]:
        return [AuditSample(subject, self.number) for subject in self._covered()]

    def _result(
        self,
        table_of: Callable[[AuditSample], pd.DataFrame],
        *own_notes: Message | None,
        retrieval: str | None = None,
    ) -> pd.DataFrame:
        """Each subject's table, with what it rests on. Every result is made by this."""
        subjects, samples = self._subjects(), self._samples()
        table = subjects.stacked({sample.subject: table_of(sample) for sample in samples}.get)
        own = [*own_notes, findings.contradiction(table)]
        return audit_notes.with_notes(table, subjects, samples, own, retrieval)

    def _items(self) -> pd.DataFrame:
        subjects = self._subjects()
        items = subjects.first.audits.items(self.number)
        return items[items["subject"].isin(subjects.names)]

    def _unanswered(self) -> list[str]:
        """The documents that lack a label for some subject, or have only an earlier "unsure"."""
        items = self._items()
        waiting = pd.Series(False, items.index)
        for subject in self._covered():
            if self.number not in subject.audits_of_this_meaning():
                continue
            standing = subject.standing_under(subject.codebook.meaning_since)
            firm = tally(standing)["label"].dropna().index
            answered = [*firm, *standing.loc[standing["audit"].notna(), "doc_id"]]
            waiting |= (items["subject"] == subject.number) & ~items["doc_id"].isin(answered)
        return items.loc[waiting, "doc_id"].unique().tolist()

    def counts(self) -> dict[str, int]:
        """``n_drawn`` and ``n_unanswered``."""
        n_drawn = self._items()["doc_id"].nunique()
        return {"n_drawn": n_drawn, "n_unanswered": len(self._unanswered())}

    def _due(self) -> set[str]:
        return {doc_id for sample in self._samples() for doc_id in sample.ids[sample.due]}

    def n_due(self) -> int:
        """The number of documents that are due another reading now. More may follow from those."""
        return len(self._due())

    def is_finished(self) -> bool:
        """Whether every document is answered, and none is due another reading."""
        return not (self._unanswered() or self._due())

    def unanswered(self) -> pd.DataFrame:
        """The documents that are still to answer, in random order: ``doc_id`` and ``text``."""
        return self._subjects().first.documents.show(self._unanswered())

    def batch(self, n: int | None = None, *, coder: str = "") -> pd.DataFrame:
        """The documents that are unanswered, or due a second opinion from this coder.

        With ``n``, named coders get different ones.
        """
        drawn = self._items()["doc_id"].drop_duplicates()
        return Queue(self._subjects(), coder).for_audit(drawn, self._unanswered(), n)

    def reread_batch(
        self, n: int | None = None, *, coder: str = "", alone: bool = False
    ) -> pd.DataFrame:
        """The documents that are due another reading: ``doc_id`` and ``text``.

        They are the answers that carry much weight, mixed with a random share of the rest. Answer
        them through `Project.add_labels`, and ask again until none is left. Each answer counts as
        a further reading, and the majority decides.

        Parameters
        ----------
        n : the most to give.
        coder : who reads. A document that this coder has read is left to any other coder of this
            audit who has not.
        alone : give those documents too, as when the other coders have left.
        """
        return Queue(self._subjects(), coder).for_rereading(self.number, self._due(), n, alone)

    def next_batch(self, n: int = 25, *, coder: str = "", alone: bool = False) -> pd.DataFrame:
        """`batch`, and then `reread_batch`, for a coder who need not know which it is."""
        batch = self.batch(n, coder=coder)
        return batch if len(batch) else self.reread_batch(n, coder=coder, alone=alone)

    def slips(self) -> pd.DataFrame:
        """``n_reread``, ``n_due``, and the probability that one reading is wrong, as an
        ``estimate`` with a 95% interval ``low`` to ``high``."""
        return self._result(lambda sample: pd.DataFrame([sample.slips()]))

    def notes(self) -> list[Message]:
        """What every result of this audit rests on. Each note has a ``kind``."""
        return audit_notes.notes(self._subjects(), self._samples())

    def summary(self) -> dict[str, Any]:
        """Its ``number``, counts of documents, the relevant ``found`` ids, and its ``notes``."""
        samples = self._samples()

        def in_any(flags: Callable[[Any], np.ndarray]) -> np.ndarray:
            return np.any([flags(sample.audit) for sample in samples], axis=0)

        found = in_any(lambda audit: audit.drawn & (audit.labels == 1))
        return {
            "number": self.number,
            "n_documents": len(found),
            "n_drawn": int(in_any(lambda audit: audit.drawn).sum()),
            "n_open": int(in_any(lambda audit: audit.open & audit.drawn).sum()),
            "n_unlabelled": int(in_any(lambda audit: audit.strata != KNOWN).sum()),
            "n_due": self.n_due(),
            "found": samples[0].ids[found].tolist(),
            "notes": self.notes(),
        }

    def estimate(self, *, notes: bool = True) -> pd.DataFrame:
        """Each retrieval's ``recall``, ``precision`` and ``f1``, and the number ``relevant`` in the
        corpus: ``retrieval``, ``measure``, ``estimate``, and a 95% interval ``low`` to ``high``.

        It shows the audit's ``notes`` too, unless they are turned off.
        """
        with nullcontext() if notes else watched(Watcher()):
            return self._result(AuditSample.estimates)

    def differences(self) -> pd.DataFrame:
        """Paired differences, ``first`` less ``second``, with 95% intervals."""
        return self._result(AuditSample.differences)

    def missed(self, retrieval: str = "learner") -> pd.DataFrame:
        """The audit's relevant documents that a retrieval lacks: ``doc_id`` and ``text``."""
        return self._result(lambda sample: sample.missed(retrieval), retrieval=retrieval)

    def selection_bias(
        self,
        by: str,
        retrieval: str = "learner",
        *,
        period: str | None = None,
        date_order: str | None = None,
    ) -> pd.DataFrame:
        """For each ``group`` of a column: its ``recall``, and its ``share`` of the relevant
        documents ``as_retrieved`` and corrected; for a numeric column, also the ``mean``.

        Dates are grouped by year, or by a ``period`` as in `prevalence` if there are 20 at most.
        """

        def table_of(sample: AuditSample) -> pd.DataFrame:
            if sample.scoring(retrieval)[0] is None:
                why = audit_notes.unscorable(sample, retrieval)
                remedy = "Draw a new audit with {draw_audit()} and {new=True}."
                raise InputError(why.cause, remedy, why.kind, **why.fields)
            return selection_bias(sample, by, retrieval, period, date_order)

        return self._result(table_of, retrieval=retrieval)

    def prevalence(
        self,
        by: str,
        period: str | None = None,
        retrieval: str = "learner",
        *,
        date_order: str | None = None,
    ) -> pd.DataFrame:
        """The share of relevant documents in each group or period, corrected by the audit.

        Parameters
        ----------
        by : a metadata column.
        period : ``day``, ``week``, ``month``, ``quarter`` or ``year``. For a column of dates, one
            that suits their range is chosen if none is given.
        date_order : ``dmy``, ``mdy`` or ``ymd``, for dates such as 01/02/2003.

        Returns
        -------
        A row per ``group``, which for a period is its first day, and is missing for the documents
        without a value. ``n_documents``, ``n_audited``; the share ``as_retrieved``; the
        ``estimate``; 95% intervals by the design alone (``low``, ``high``) and by the model
        (``model_low``, ``model_high``); whether the model is ``contradicted``; and as numbers of
        documents, ``n_retrieved``, ``n_relevant``, ``n_low`` and ``n_high``.
        """
        groups = groups_of(self._column(by), period, date_order)
        table_of = partial(findings.prevalence_table, groups=groups, retrieval=retrieval)
        return self._result(table_of, groups.note, retrieval=retrieval)

    def contrast(
        self,
        by: str,
        first: Any = None,
        second: Any = None,
        *,
        at: Any = None,
        retrieval: str = "learner",
        date_order: str | None = None,
    ) -> pd.DataFrame:
        """The share of relevant documents in one group less that in another, corrected.

        Parameters
        ----------
        first, second : values of the column ``by``, or lists of them. Without ``second``, the rest.
        at : a date, to take the time from then on, less the time before.

        Returns
        -------
        A row with ``first``, ``second``, their sizes ``n_first`` and ``n_second``, and the
        difference in the columns that `prevalence` has for a share. `sentence` puts it in words.
        """
        sides = sides_of(self._column(by), first, second, at, date_order)
        table_of = partial(findings.contrast_table, sides=sides, retrieval=retrieval)
        return self._result(table_of, sides.note, retrieval=retrieval)

    def side_by_side(
        self,
        by: str | None = None,
        first: Any = None,
        second: Any = None,
        *,
        at: Any = None,
        date_order: str | None = None,
    ) -> pd.DataFrame:
        """Every retrieval and reader on this audit, each with the finding that it would give.

        The finding is a `contrast`, or without ``by`` the relevant share of the corpus. Where a
        reader has not read, the frozen learner decides, or else the first other retrieval.

        Returns
        -------
        A row per ``retrieval``: a reader's ``n_read`` and ``n_unread``; ``recall``, ``precision``
        and ``f1``, each with ``_low`` and ``_high``; and the finding ``as_retrieved``, and
        corrected as an ``estimate`` with a 95% interval ``low`` to ``high``.
        """
        sides = None if by is None else sides_of(self._column(by), first, second, at, date_order)
        return self._result(partial(side_by_side, sides=sides), sides.note if sides else None)

    def _column(self, name: str) -> pd.Series:
        subject = self._subjects().first
        return column_of(subject.documents, subject.audits.frame(self.number)["doc_id"], name)

    def recall_curve(self) -> pd.DataFrame:
        """For each ``cutoff`` on the learner's probability: ``n_retrieved``, and ``recall`` and
        ``precision``, each with ``_low`` and ``_high``.

        Each interval holds for its own row. To choose a row by its recall, use `Project.retrieve`.
        """
        return self._result(_recall_curve)


def _recall_curve(sample: AuditSample) -> pd.DataFrame:
    curve = recall_curve(sample.audit, sample.score)
    return curve.assign(recall=np.nan, precision=np.nan) if sample.mostly_open else curve


def audit_numbers(subjects: Subjects) -> list[int]:
    """The audits that were drawn for any of these subjects, in order."""
    return sorted({n for subject in subjects for n in subject.audits.numbers(subject.number)})


def blind_documents(subjects: Subjects) -> list[str]:
    """The documents of the project's unfinished audit, whose scores a coder must not see."""
    every = Subjects(subjects.every, subjects.every)
    if not audit_numbers(every) or (audit := Audit(lambda: every, None)).is_finished():
        return []
    return every.first.audits.items(audit.number)["doc_id"].unique().tolist()


def latest_audit(subject: Subject) -> int:
    """The number of the latest audit that was drawn for a subject."""
    return Audit(lambda: Subjects([subject], [subject]), None).number


def list_audits(subjects: Subjects) -> pd.DataFrame:
    """A row per audit."""
    started, rows = subjects.first.audits.draws().groupby("audit")["time"].first(), []
    for number in audit_numbers(subjects):
        audit = Audit(lambda: subjects, number)
        names = ", ".join(audit._covered().names.values())
        earlier = any(number not in one.audits_of_this_meaning() for one in audit._covered())
        state = (*audit.counts().values(), audit.is_finished(), earlier)
        rows.append((number, started[number], *state, names))
    columns = [
        "audit",
        "drawn",
        "n_drawn",
        "n_unanswered",
        "finished",
        "earlier_meaning",
        "subjects",
    ]
    table = pd.DataFrame(rows, columns=columns)
    return table if subjects.several else table.drop(columns="subjects")
