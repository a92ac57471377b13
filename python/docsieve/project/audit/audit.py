"""`Audit`: a random sample with its design and every reading, which scores retrievals."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from docsieve.errors import InputError, check_choice, listing
from docsieve.messages import Message
from docsieve.progress import Watcher, say, watched
from docsieve.project.audit import answers, estimates, findings
from docsieve.project.audit import notes as audit_notes
from docsieve.project.audit.bias import selection_bias
from docsieve.project.audit.checks import Checks
from docsieve.project.audit.formula import Formula
from docsieve.project.audit.groups import Breakdown, Sides, column_of, sides_of, weights_of
from docsieve.project.audit.regression import (
    OF_A_FIT,
    Evaluated,
    joined_fits,
    question_in,
    regression_table,
)
from docsieve.project.audit.sample import AuditSample, best_sample
from docsieve.project.labelling.queue import Queue
from docsieve.project.state.subject import Subjects
from docsieve.stats.audit.recall_curve import recall_curve

Columns = str | Sequence[str]


class Audit:
    """One of a project's audits, with its answers as they stand at each call.

    Get one from `Project.audit`. Where the project has several subjects, tables start with a column
    ``subject``. Each result shows the `notes`, and keeps them in its ``attrs["notes"]``. All
    estimates come from the draws of one model, and have 95% intervals ``low`` to ``high``.

    Each method's example starts from the ``audit`` made here, of the ``project`` that the example
    of `Project` makes. Both coders are simulated.

    Examples
    --------
    >>> drawn = project.draw_audit(100, adjudicator="cd")
    >>> _ = project.add_labels(truth[drawn["doc_id"]], coder="ab")
    >>> audit = project.audit()
    >>> _ = project.add_labels(truth[audit.reread_batch(coder="cd")["doc_id"]], coder="cd")
    >>> audit
    <Audit 1: 100 documents, 0 unanswered>
    """

    def __init__(self, subjects: Callable[[], Subjects], number: int | None) -> None:
        numbers = audit_numbers(subjects())
        if not numbers:
            raise InputError("There is no audit yet.", "Draw one with {draw_audit()}.", "no_audit")
        if number is not None and number not in numbers:
            cause = f"There is no audit {number!r}. There are: {listing(numbers)}."
            raise InputError(cause, kind="no_audit", number=number)
        self._subjects, self.number = subjects, int(number or numbers[-1])
        self._is_named = number is not None

    def __repr__(self) -> str:
        counts = self.counts()
        return "<Audit {}: {n_drawn:,} documents, {n_unanswered:,} unanswered>".format(
            self.number, **counts
        )

    def _covered(self) -> Subjects:
        subjects = self._subjects()
        covered = [one for one in subjects if self.number in one.audits.numbers(one.number)]
        return Subjects(covered, subjects.every)

    def _about(self, question: str | None) -> "Audit":
        """This audit for the subject of a question alone."""
        if question is None:
            return self
        subjects = self._subjects()
        own = Subjects([subjects.asking(question)], subjects.every)
        return Audit(lambda: own, self.number if self._is_named else None)

    def _checks(self) -> Checks:
        return Checks(self._subjects(), self.number)

    def _samples(self) -> list[AuditSample]:
        """What results go by. Unless it was asked for by number, an unfinished audit gives way."""
        return [
            AuditSample.of(one, self.number) if self._is_named else best_sample(one, self.number)
            for one in self._covered()
        ]

    def _result(
        self,
        table_of: Callable[[AuditSample], pd.DataFrame],
        *own_notes: Message | None,
        retrieval: str | None = None,
    ) -> pd.DataFrame:
        """Each subject's table, with what it rests on. Every result is made by this."""
        subjects, samples, own = self._subjects(), self._samples(), list(own_notes)
        tables = {sample.subject: table_of(sample) for sample in samples}
        for subject, table in tables.items():
            own += [subjects.about(subject, note) for note in table.attrs.pop("notes", [])]
        return audit_notes.with_notes(
            subjects.stacked(tables.get), subjects, samples, own, retrieval
        )

    # Answering it

    def _drawn(self) -> pd.Series:
        subjects = self._subjects()
        items = subjects.first.audits.items(self.number)
        return items.loc[items["subject"].isin(subjects.names), "doc_id"].drop_duplicates()

    def _unanswered(self) -> list[str]:
        samples = (AuditSample.of(subject, self.number) for subject in self._covered())
        waiting = [doc_id for one in samples if not one.is_outdated for doc_id in one.unanswered]
        drawn = self._drawn()
        return drawn[drawn.isin(waiting)].tolist()

    def counts(self) -> dict[str, int]:
        """Count its documents.

        Returns
        -------
        dict
            ``n_drawn`` and ``n_unanswered``.

        Examples
        --------
        >>> audit.counts()
        {'n_drawn': 100, 'n_unanswered': 0}
        """
        return {"n_drawn": len(self._drawn()), "n_unanswered": len(self._unanswered())}

    def n_due(self) -> int:
        """Count the documents that are due another reading now.

        Returns
        -------
        int
            More may follow from their answers.

        Examples
        --------
        >>> audit.n_due()
        0
        """
        return len(self._checks().due())

    def is_finished(self) -> bool:
        """Whether nothing is left to read.

        Returns
        -------
        bool
            True if every document is answered, and none is due another reading.

        Examples
        --------
        >>> audit.is_finished()
        True
        """
        return not (self._unanswered() or self.n_due())

    def unanswered(self) -> pd.DataFrame:
        """The documents that are still to answer.

        Returns
        -------
        pandas.DataFrame
            ``doc_id`` and ``text``, in random order.

        Examples
        --------
        >>> len(audit.unanswered())
        0
        """
        return self._subjects().first.documents.show(self._unanswered())

    def batch(self, n: int | None = None, *, coder: str = "") -> pd.DataFrame:
        """The documents that are unanswered, or due a second opinion from this coder.

        After the check come the relevant documents with open questions, which need no label.

        Parameters
        ----------
        n
            The most to give. With it, coders get different documents.
        coder
            Who reads.

        Returns
        -------
        pandas.DataFrame
            ``doc_id`` and ``text``, and the names of any open ``questions``.

        Examples
        --------
        >>> len(audit.batch(25, coder="ab"))
        0
        """
        subjects = self._subjects()
        queue = Queue(subjects, coder)
        batch = queue.for_audit(self._drawn(), self._unanswered(), n)
        if len(batch) or not subjects.questions or blind_documents(subjects):
            return batch
        would_check = self._checks().due_from(subjects.first.log.known_as(coder), alone=False)
        return batch if would_check else queue.for_questions(n)

    def reread_batch(
        self, n: int | None = None, *, coder: str = "", alone: bool = False
    ) -> pd.DataFrame:
        """The check: the documents that are due another reading from this coder.

        Once the audit is answered, a random sample is drawn of its first readings and of the
        training labels. Answer it blind through `Project.add_labels`, and ask again until none is
        left, which takes two rounds at most.

        Parameters
        ----------
        n : int, optional
            The most to give.
        coder : str
            Who reads. An adjudicator gets the whole check. Without one, the audit's coders share
            it, and each gets documents that they have not read. A new name joins them.
        alone : bool
            Give the other coders' share too, as when they have left.

        Returns
        -------
        pandas.DataFrame
            ``doc_id`` and ``text``.

        Examples
        --------
        >>> len(audit.reread_batch(coder="cd"))
        0
        """
        subjects, checks = self._subjects(), self._checks()
        due = checks.due_from(subjects.first.log.known_as(coder), alone)
        if due:
            checks.save()
        elif n_due := len(checks.due()):
            say(audit_notes.left_to_others(n_due, subjects.first.audits.adjudicator(self.number)))
        return Queue(subjects, coder).for_rereading(due, n)

    def next_batch(self, n: int = 25, *, coder: str = "", alone: bool = False) -> pd.DataFrame:
        """What is due from a coder, who need not know whether it is the audit or its check.

        Parameters
        ----------
        n, coder, alone
            As in `reread_batch`.

        Returns
        -------
        pandas.DataFrame
            The `batch`, or if that is empty the `reread_batch`.

        Examples
        --------
        >>> len(audit.next_batch(coder="ab"))
        0
        """
        batch = self.batch(n, coder=coder)
        return batch if len(batch) else self.reread_batch(n, coder=coder, alone=alone)

    # What it rests on

    def standard(self) -> dict[str, Any]:
        """Whose judgement counts as true, in the audit that results go by.

        Returns
        -------
        dict
            Its ``kind``, which is ``adjudicator``, ``majority`` or ``coder``; the ``adjudicator``;
            the ``coders`` who have answered; whether it is one person's alone, and so
            ``unchecked``; and all that ``in_words``.

        Examples
        --------
        >>> audit.standard()["in_words"]
        'the judgement of the adjudicator, cd'
        """
        own = self._samples()[0].standard
        names = ("kind", "adjudicator", "coders", "unchecked")
        return {name: getattr(own, name) for name in names} | {"in_words": own.in_words()}

    def slips(self) -> pd.DataFrame:
        """How often the first readings are wrong.

        Returns
        -------
        pandas.DataFrame
            ``n_reread``, ``n_due``, and the share of first readings that the standard would
            reverse, as an ``estimate`` with its interval.

        Examples
        --------
        >>> audit.slips().columns.tolist()
        ['n_reread', 'n_due', 'estimate', 'low', 'high']
        """
        checks = self._checks()

        def table_of(sample: AuditSample) -> pd.DataFrame:
            counts = {
                "n_reread": sample.readings.again["doc_id"].nunique(),
                "n_due": len(checks.due(sample.subject)) * (sample.number == self.number),
            }
            return pd.DataFrame([counts | estimates.wrong_readings(sample).interval()])

        return self._result(table_of)

    def notes(self) -> list[Message]:
        """What every result of this audit rests on.

        Returns
        -------
        list of Message
            Sentences, each with a ``kind``.

        Examples
        --------
        >>> "standard" in [note.kind for note in audit.notes()]
        True
        """
        return audit_notes.notes(self._subjects(), self._samples())

    def summary(self) -> dict[str, Any]:
        """The state of the audit that results go by.

        Returns
        -------
        dict
            Its ``number``; ``n_documents``, of which ``n_unlabelled`` before it, ``n_drawn``,
            ``n_open`` without a firm answer and ``n_due`` another reading; the ids ``found``
            relevant that await no further reading; and its ``notes``.

        Examples
        --------
        >>> audit.summary()["n_unlabelled"]
        500
        """
        samples = self._samples()

        def count(flags: Callable[[Any], np.ndarray]) -> int:
            return len({doc_id for one in samples for doc_id in one.ids[flags(one.sample)]})

        return {
            "number": samples[0].number,
            "n_documents": len(samples[0].ids),
            "n_drawn": count(lambda sample: sample.drawn),
            "n_open": count(lambda sample: sample.drawn & np.isnan(sample.answer)),
            "n_unlabelled": count(lambda sample: ~sample.known),
            "n_due": self.n_due(),
            "found": list(dict.fromkeys(doc_id for one in samples for doc_id in self._found(one))),
            "notes": self.notes(),
        }

    def _found(self, sample: AuditSample) -> pd.Index:
        found = sample.ids[sample.found]
        pending = Checks(self._subjects(), sample.number).pending(sample.subject)
        return found[~found.isin(pending)]

    # The retrievals

    def estimate(self, *, notes: bool = True) -> pd.DataFrame:
        """Each retrieval's recall, precision and F1, and the number of relevant documents.

        Parameters
        ----------
        notes
            Show the audit's `notes` too.

        Returns
        -------
        pandas.DataFrame
            For each ``retrieval`` and ``measure``, the ``estimate``, ``low`` and ``high``. The
            measure ``relevant`` is the number in the corpus.

        Examples
        --------
        >>> audit.estimate()["measure"].unique().tolist()
        ['recall', 'precision', 'f1', 'relevant']
        """
        with nullcontext() if notes else watched(Watcher()):
            return self._result(estimates.estimates)

    def differences(self) -> pd.DataFrame:
        """The retrievals compared in pairs, on the same draws.

        Returns
        -------
        pandas.DataFrame
            For each pair and ``measure``, ``first`` less ``second``, with its interval.

        Examples
        --------
        >>> audit.differences()[["first", "second", "measure"]]
             first          second    measure
        0  learner  keywords-alone     recall
        1  learner  keywords-alone  precision
        2  learner  keywords-alone         f1
        """
        return self._result(estimates.differences)

    def missed(self, retrieval: str = "learner") -> pd.DataFrame:
        """The audit's relevant documents that a retrieval lacks.

        One that may still be read again is left out, so that its check stays blind.

        Parameters
        ----------
        retrieval
            A frozen retrieval's name.

        Returns
        -------
        pandas.DataFrame
            ``doc_id`` and ``text``.

        Examples
        --------
        >>> misses = audit.missed("keywords-alone")
        """

        def table_of(sample: AuditSample) -> pd.DataFrame:
            misses = sample.ids[sample.found & ~sample.retrieved(retrieval)]
            shown = misses[misses.isin(self._found(sample))]
            table = sample.subject.documents.show(shown)
            if n_hidden := len(misses) - len(shown):
                table.attrs["notes"] = [audit_notes.misses_hidden(n_hidden)]
            return table

        return self._result(table_of, retrieval=retrieval)

    def recall_curve(self) -> pd.DataFrame:
        """What the learner would find at each cutoff on its probability.

        Each interval holds for its own row. To choose a row by its recall, use `Project.retrieve`.

        Returns
        -------
        pandas.DataFrame
            For each ``cutoff``: ``n_retrieved``, and ``recall`` and ``precision``, each with
            ``_low`` and ``_high``.

        Examples
        --------
        >>> curve = audit.recall_curve()[["n_retrieved", "recall", "recall_low"]]
        """
        return self._result(lambda sample: recall_curve(sample.draws, sample.known_labels))

    def selection_bias(
        self,
        by: str,
        retrieval: str = "learner",
        *,
        period: str | None = None,
        date_order: str | None = None,
    ) -> pd.DataFrame:
        """Whether a retrieval finds more of some groups than of others.

        Parameters
        ----------
        by
            A metadata column. Of more than 20 values, dates become years, numbers become quartiles,
            and the rarer names become one group.
        retrieval
            A frozen retrieval's name.
        period, date_order
            As in `prevalence`. Past 20 periods it goes by years, and says so.

        Returns
        -------
        pandas.DataFrame
            For each ``group``, the ``measure`` ``recall``, and its ``share`` of the relevant
            documents; for a column of numbers, also their ``mean``. Each is given ``as_retrieved``,
            and corrected as an ``estimate`` with its interval.

        Examples
        --------
        >>> audit.selection_bias("outlet", "keywords-alone")["group"].unique().tolist()
        ['city', 'coast', 'valley']
        """

        asked = by, retrieval, period, date_order
        return self._result(lambda sample: selection_bias(sample, *asked), retrieval=retrieval)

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

        Parameters
        ----------
        by, first, second, at, date_order
            As in `contrast`.

        Returns
        -------
        pandas.DataFrame
            A row per ``retrieval``: a reader's ``n_read`` and ``n_unread``; ``recall``,
            ``precision`` and ``f1``, each with ``_low`` and ``_high``; the finding
            ``as_retrieved``; and the audit's ``estimate`` of it, with its interval.

        Examples
        --------
        >>> audit.side_by_side()["retrieval"].tolist()
        ['learner', 'keywords-alone']
        """
        sides = None if by is None else self._sides(by, first, second, at, date_order)
        return self._result(
            partial(estimates.side_by_side, sides=sides), sides.note if sides else None
        )

    # Findings

    def _ids(self) -> pd.Index:
        """The documents of the results. Any subject's are the first of these."""
        return max((sample.ids for sample in self._samples()), key=len)

    def _breakdown(self, by: Columns | None, period: str | None, order: str | None) -> Breakdown:
        documents, ids = self._subjects().first.documents, self._ids()
        names = [by] if isinstance(by, str) else list(by or [])
        columns = [column_of(documents, ids, name) for name in names]
        return Breakdown.of(columns, len(ids), period, order)

    def _sides(self, by: str, *arguments: Any) -> Sides:
        documents = self._subjects().first.documents
        values = column_of(documents, self._ids(), by)
        try:
            return sides_of(values, *arguments)
        except InputError as error:
            # This raises the same, unless the later documents are what the contrast lacks.
            sides_of(column_of(documents, documents.ids[documents.has_text], by), *arguments)
            raise InputError(
                "This contrast needs documents that were added after the audit, and are outside "
                "its estimates.",
                "Extend it to them with {draw_audit()}, and finish that.",
                kind="documents_added",
            ) from error

    def _weights(self, column: str | None) -> np.ndarray | None:
        documents = self._subjects().first.documents
        return None if column is None else weights_of(documents, self._ids(), column)

    def prevalence(
        self,
        by: Columns | None = None,
        period: str | None = None,
        retrieval: str = "learner",
        *,
        date_order: str | None = None,
        weights: str | None = None,
        interval: str = "model",
    ) -> pd.DataFrame:
        """The share of relevant documents in each group or period, corrected by the audit.

        Parameters
        ----------
        by : str or list of str, optional
            A metadata column, or several. Without any, the whole corpus is one group.
        period : {"day", "week", "month", "quarter", "year"}, optional
            For a column of dates. If none is given, one that suits their range is chosen.
        retrieval : str
            Whose share is given ``as_retrieved``. The estimate is the same for all.
        date_order : {"dmy", "mdy", "ymd"}, optional
            For dates such as 01/02/2003.
        weights : str, optional
            A column of survey weights, by which the shares are weighted.
        interval : {"model", "design"}
            ``"design"`` gives the far wider limits that assume nothing of the learner.

        Returns
        -------
        pandas.DataFrame
            A row per ``group``, which for a period is its first day, and is missing for documents
            without a value; several ``by`` columns also come one by one. Then ``n_documents`` and
            ``n_audited``; the share ``as_retrieved``; the ``estimate`` with its ``se``, ``low`` and
            ``high``; and as numbers of documents, ``n_retrieved``, ``n_relevant``, ``n_low`` and
            ``n_high``. Documents without a text are left out.

        Examples
        --------
        >>> audit.prevalence("outlet")[["group", "n_documents"]]
            group  n_documents
        0    city          218
        1   coast          195
        2  valley          187
        """
        groups = self._breakdown(by, period, date_order)
        asked = groups, retrieval, self._weights(weights), interval
        return self._result(
            lambda sample: findings.prevalence_table(sample, *asked),
            *groups.notes,
            *audit_notes.on_settings(weights, interval),
            retrieval=retrieval,
        )

    def answers(
        self,
        question: str,
        by: Columns | None = None,
        period: str | None = None,
        *,
        mean: bool = False,
        date_order: str | None = None,
        weights: str | None = None,
    ) -> pd.DataFrame:
        """Each answer's share among the relevant documents, those that nobody has read included.

        The intervals allow for missed and wrongly retrieved documents, for how the training labels
        were chosen, and for the coders' errors.

        Parameters
        ----------
        question : str
            One of `Project.add_question`.
        by, period, date_order, weights
            As in `prevalence`.
        mean : bool
            Give an ordered question's mean instead. Its answers count from 1, and "cannot tell"
            is left out.

        Returns
        -------
        pandas.DataFrame
            A row per ``group`` and ``answer``: the ``estimate``, ``se``, ``low`` and ``high``, and
            the group's number of relevant documents with an answer, ``n_answered``. A group with
            none has no estimate, and a period without documents no row. "cannot tell" has a row
            if anyone said it.

        Examples
        --------
        >>> news = ds.datasets.load("synthetic").to_pandas().head(600)
        >>> corpus = ds.Corpus.from_pandas(news.drop(columns="label"))
        >>> project = ds.Project.create("levees", corpus, "flood*", encoder="none")
        >>> project.add_question("levee", ["no", "yes"])
        >>> read = news[news["doc_id"].isin(project.draw_audit(200)["doc_id"])]
        >>> read = read.assign(levee=read["text"].str.contains("levee").where(read["label"]))
        >>> _ = project.add_labels(read[["doc_id", "label", "levee"]], coder="ab")
        >>> project.audit().answers("levee")["answer"].tolist()
        ['no', 'yes']
        """
        own = self._about(question)
        groups = own._breakdown(by, period, date_order)
        asked = question, groups, own._weights(weights), mean
        notes = [*groups.notes, *audit_notes.on_settings(weights)]
        table = own._result(lambda sample: answers.answers_table(sample, *asked), *notes)
        table.attrs["question"] = own._subjects().first.question(question).name
        return table

    def contrast(
        self,
        by: str,
        first: Any = None,
        second: Any = None,
        *,
        at: Any = None,
        retrieval: str = "learner",
        date_order: str | None = None,
        weights: str | None = None,
        interval: str = "model",
        question: str | None = None,
        answer: str | None = None,
    ) -> pd.DataFrame:
        """The share of relevant documents in one group less that in another, corrected.

        Parameters
        ----------
        by : str
            A metadata column.
        first, second : optional
            Values of that column, or lists of them. Without ``second``, the rest.
        at : optional
            A date, to take the time from then on, less the time before.
        retrieval, date_order, weights, interval
            As in `prevalence`.
        question, answer : str, optional
            To compare this answer's share among the relevant documents instead, as in `answers`.
            Without an ``answer``, an ordered question's mean.

        Returns
        -------
        pandas.DataFrame
            One row, which `sentence` puts in words: ``first``, ``second`` and their sizes
            ``n_first`` and ``n_second``; the difference ``as_retrieved``; and its ``estimate``,
            ``se``, ``low``, ``high`` and ``p_value``. ``blind_spot`` is the number of further
            relevant documents on the lower side that would erase it, and ``blind_spot_limit`` the
            most for which the random sample alone leaves room. For a question, the sizes count the
            documents with an answer, and ``question`` and ``answer`` replace the columns on the
            retrieval and the blind spot.

        Examples
        --------
        >>> audit.contrast("outlet", "coast")[["n_first", "n_second"]]
           n_first  n_second
        0      195       405
        """
        own = self._about(question)
        sides, given = own._sides(by, first, second, at, date_order), own._weights(weights)
        notes = [sides.note, *audit_notes.on_settings(weights, interval)]
        if question is not None:
            check_choice("interval", interval, ["model"])
            table_of = partial(answers.contrast_table, question=question, answer=answer)
            return own._result(partial(table_of, sides=sides, weights=given), *notes)
        if answer is not None:
            raise InputError("needs a question.", "Name it with {question=}.", argument="answer")
        asked = sides, retrieval, given, interval
        return self._result(
            lambda sample: findings.contrast_table(sample, *asked), *notes, retrieval=retrieval
        )

    def regression(
        self,
        formula: str | Evaluated,
        model: str | None = None,
        *,
        cluster: str | None = None,
        weights: str | None = None,
        date_order: str | None = None,
    ) -> pd.DataFrame:
        """A regression on all the documents, in which ``relevant`` is the standard's answer.

        Its standard errors allow both for the documents being a sample, as ``glm``'s do, and for
        most of them being unread.

        Parameters
        ----------
        formula : str
            Such as ``"relevant ~ year * post + party"`` or ``"likes ~ relevant + C(outlet)"``, of
            ``relevant`` and the metadata. Text columns are factors, and dates count in years.
            In ``I()``, the signs ``^``, ``&``, ``|`` and ``%in%`` mean what they do in R.
            With a question in place of ``relevant``, as in ``"I(stance == 'hostile') ~ party"``,
            it is a regression on the relevant documents, less those of which coders cannot tell.
        model : {"logit", "linear"}, optional
            By default a logit for an outcome of 0 or 1, and else linear.
        cluster : str, optional
            A column whose groups are not independent within, for clustered standard errors.
        weights, date_order
            As in `prevalence`.

        Returns
        -------
        pandas.DataFrame
            For each ``term``, its ``estimate``, ``se``, ``low``, ``high`` and ``p_value``. The
            covariance matrix is in ``attrs["covariance"]``, each term's degrees of freedom in
            ``attrs["degrees"]``, the model in ``attrs["model"]`` and its ``attrs["outcome"]``.

        Examples
        --------
        >>> audit.regression("relevant ~ year")["term"].tolist()
        ['Intercept', 'year']
        """
        parsed = formula if isinstance(formula, Evaluated) else Formula.parse(formula)
        question, fits = question_in(parsed, self._subjects()), []

        def table_of(sample: AuditSample) -> pd.DataFrame:
            table = regression_table(sample, parsed, question, model, cluster, weights, date_order)
            fits.append({name: table.attrs.pop(name) for name in OF_A_FIT})
            return table

        table = self._about(question)._result(table_of, *audit_notes.on_settings(weights))
        table.attrs |= joined_fits(fits, parsed.outcome, question)
        return table

    def plausible_values(
        self,
        n: int = 20,
        by: Columns | None = None,
        period: str | None = None,
        *,
        date_order: str | None = None,
        documents: bool = False,
        question: str | None = None,
    ) -> pd.DataFrame:
        """Draws of what is relevant, for a model of your own. Fit it to each, and pool the fits
        by Rubin's rules. A model of the ``estimate`` column would flatten an effect.

        Parameters
        ----------
        n : int
            The number of draws.
        by : str or list of str, optional
            Every column that your model groups or predicts by. One that is left out here has its
            effect pulled towards zero.
        period, date_order
            As in `prevalence`.
        documents : bool
            Give a row for each document, and not for each group. So it is without ``by``.
        question : str, optional
            Draw the relevant documents' answers to this question too.

        Returns
        -------
        pandas.DataFrame
            For each ``draw`` and group, the ``by`` columns, ``n_documents``, ``n_relevant`` and
            ``share``; or for each ``draw`` and ``doc_id``, whether it is ``relevant``. With a
            question, a document has its ``answer``, and a group has a row for each ``answer``, with
            its number ``n`` and its ``share`` of ``n_relevant``.

        Examples
        --------
        >>> audit.plausible_values(20, by="outlet").shape
        (60, 5)
        """
        own = self._about(question)
        groups = own._breakdown(by, period, date_order)
        asked = groups, n, documents or not by

        def table_of(sample: AuditSample) -> pd.DataFrame:
            if question is None:
                return findings.plausible_values(sample, *asked)
            return answers.plausible_values(sample, *asked, question)

        return own._result(table_of, *groups.notes)


def audit_numbers(subjects: Subjects) -> list[int]:
    """The audits that were drawn for any of these subjects, in order."""
    return sorted({n for subject in subjects for n in subject.audits.numbers(subject.number)})


def blind_documents(subjects: Subjects) -> list[str]:
    """The documents of the project's unfinished audit, whose scores a coder must not see."""
    every = Subjects(subjects.every, subjects.every)
    if not audit_numbers(every) or (audit := Audit(lambda: every, None)).is_finished():
        return []
    return list(dict.fromkeys([*audit._drawn(), *audit._checks().due()]))
