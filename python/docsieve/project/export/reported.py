"""The numbers in a project's report, which an archive stores and `replicate` recomputes."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from docsieve.corpus.columns import find_column
from docsieve.corpus.dates import holds_dates
from docsieve.errors import InputError
from docsieve.messages import Message
from docsieve.progress import Watcher, say, watched
from docsieve.project.audit.audit import Audit, audit_numbers
from docsieve.project.audit.formula import Formula
from docsieve.project.audit.groups import checked_contrast
from docsieve.project.audit.notes import latest_samples
from docsieve.project.audit.regression import RELEVANT
from docsieve.project.labelling.agreement import agreement, of_all_shared
from docsieve.project.labelling.coding import Coding
from docsieve.project.retrieval.retrievals import FOR_RECALL
from docsieve.project.state.subject import Subjects

By = str | Sequence[str | Sequence[str]] | None

_OF_A_REGRESSION = {"formula", "model", "cluster"}
# Such a column still has its selection bias, so the report goes on without its prevalence.
_NOT_GROUPS = {"ambiguous_dates", "too_many_periods"}
# Such a retrieval still has its prevalence, and the notes say why it has no selection bias.
_UNSCORABLE = {"later_meaning", "used_audit"}


class Asked(NamedTuple):
    """The arguments of `report` that say what it is about."""

    by: Sequence[str | list[str]] = ()
    retrieval: str = "learner"
    period: str | None = None
    date_order: str | None = None
    contrast: Mapping[str, Any] | None = None
    weights: str | None = None
    interval: str = "model"
    regression: str | Mapping[str, Any] | None = None
    audit: int | None = None

    @classmethod
    def of(cls, by: By = (), *others: Any, **named: Any) -> "Asked":
        """From arguments in which ``by`` may be one name."""
        listed = [by] if isinstance(by, str) else by or []
        return cls([own if isinstance(own, str) else list(own) for own in listed], *others, **named)

    @property
    def breakdowns(self) -> list[list[str]]:
        """The columns of each table of shares."""
        return [[own] if isinstance(own, str) else own for own in self.by]

    @property
    def grouped(self) -> list[str]:
        """Each column of those tables once."""
        return list(dict.fromkeys(name for own in self.breakdowns for name in own))

    @property
    def fitted(self) -> dict[str, Any]:
        """The arguments of `Audit.regression`, if one is asked for."""
        if self.regression is None:
            return {}
        given = self.regression
        arguments = dict(given) if isinstance(given, Mapping) else {"formula": given}
        if not isinstance(arguments.get("formula"), str) or set(arguments) - _OF_A_REGRESSION:
            cause = f"takes a formula as text, or formula, model and cluster; got {given!r:.200}."
            raise InputError(cause, argument="regression")
        return arguments

    @property
    def contrasted(self) -> dict[str, Any]:
        """The arguments of `Audit.contrast`, if one is asked for."""
        if self.contrast is None:
            return {}
        if not isinstance(self.contrast, Mapping):
            return checked_contrast(self.contrast)  # refuses it
        given = dict(self.contrast)
        of_a_question = {name: given.pop(name, None) for name in ("question", "answer")}
        return checked_contrast(given) | of_a_question

    def columns(self, questions: Collection[str] = ()) -> list[str]:
        """The metadata that it needs, in a project with these questions."""
        used = [*self.grouped, self.weights, self.contrasted.get("by")]
        if fitted := self.fitted:
            variables = set(Formula.parse(fitted["formula"]).variables) - {RELEVANT, *questions}
            used += [*sorted(variables), fitted.get("cluster")]
        return [name for name in used if name is not None]

    @property
    def needs_audit(self) -> bool:
        """Whether it asks for more than the retrievals."""
        return bool(self.columns() or self.fitted or self.audit is not None)

    def of_subject(self, alone: Subjects) -> "Asked":
        """Without a contrast or a regression that is about another subject's question."""
        every, own = Subjects(alone.every, alone.every), self
        question = self.contrasted.get("question")
        if question is not None and every.asking(question).number != alone.first.number:
            own = own._replace(contrast=None)
        others = set(every.questions) - set(alone.questions)
        if self.fitted and others & set(Formula.parse(self.fitted["formula"]).variables):
            own = own._replace(regression=None)
        return own


class Findings(NamedTuple):
    """`Audit.prevalence` by its title, `Audit.selection_bias` by column, `Audit.answers` by
    question and title, and the others."""

    prevalences: dict[str, pd.DataFrame]
    answers: dict[tuple[str, str], pd.DataFrame]
    biases: dict[str, pd.DataFrame]
    contrast: pd.DataFrame | None
    regression: pd.DataFrame | None


def in_title(columns: Sequence[str]) -> str:
    """The columns of one table of shares, to follow "by"."""
    return " × ".join(columns) or "nothing"


def findings(alone: Subjects, asked: Asked) -> Findings:
    """What was asked of one subject's audit. Each question's answers come overall too."""
    audit, asked = Audit(lambda: alone, asked.audit), asked.of_subject(alone)
    prevalences, answers, biases, contrast, regression = {}, {}, {}, None, None
    metadata = alone.first.documents.store.metadata()
    dates, weights = date_arguments(metadata, asked), asked.weights
    shares: dict[str, Any] = {"retrieval": asked.retrieval, "weights": weights}
    shares["interval"] = asked.interval
    for column in asked.grouped:
        with _unless(_UNSCORABLE, quietly=True):
            biases[column] = audit.selection_bias(column, asked.retrieval, **dates[column])
    overall: list[list[str]] = [] if [] in asked.breakdowns else [[]]
    for columns in [*overall, *asked.breakdowns]:
        own = {key: value for name in columns for key, value in dates[name].items()}
        with _unless(_NOT_GROUPS):
            if columns in asked.breakdowns:
                table_of = partial(audit.prevalence, columns, **shares)
                prevalences[in_title(columns)] = _by_dates(table_of, own)
            for name in alone.questions:
                with _unless({"no_answers", "mostly_open"}):
                    table_of = partial(audit.answers, name, columns, weights=weights)
                    answers[name, in_title(columns)] = _by_dates(table_of, own)
    if arguments := asked.contrasted:
        arguments["date_order"] = arguments.get("date_order") or asked.date_order
        interval = "model" if arguments["question"] else asked.interval
        contrast = audit.contrast(**arguments, **shares | {"interval": interval})
    if fitted := asked.fitted:
        with _unless({"mostly_open"}):
            regression = audit.regression(**fitted, weights=weights, date_order=asked.date_order)
    return Findings(prevalences, answers, biases, contrast, regression)


def date_arguments(metadata: pd.DataFrame, asked: Asked) -> dict[str, dict[str, Any]]:
    """By column, its ``period`` and ``date_order``. They are for those that hold dates, and only
    if none does for the others, such as a column of years."""
    given = {"period": asked.period, "date_order": asked.date_order}
    found = {name: find_column(metadata, "The project", "by", name) for name in asked.grouped}
    dated = [name for name, own in found.items() if holds_dates(metadata[own])]
    return {name: given if name in (dated or found) else {} for name in found}


@contextmanager
def _unless(kinds: set[str], *, quietly: bool = False) -> Iterator[None]:
    """Go on without a result that is refused for one of these reasons."""
    try:
        yield
    except InputError as error:
        if error.message.kind not in kinds:
            raise
        if not quietly:
            say(error.message)


def _by_dates(table_of: Callable[..., pd.DataFrame], dates: dict[str, Any]) -> pd.DataFrame:
    with _unless({"no_dates", "rough_dates"}, quietly=True):
        return table_of(**dates)
    return table_of()


def reported_tables(subjects: Subjects, asked: Asked) -> dict[str, pd.DataFrame]:
    """Every table of figures by its name, with the subjects one below another."""
    if asked.needs_audit:
        Audit(lambda: subjects, asked.audit)  # refuses a project without an audit
    frozen = [subject for subject in subjects if subject.retrievals.names()]
    if frozen and not any(asked.retrieval in subject.retrievals.names() for subject in frozen):
        frozen[0].retrievals.table(asked.retrieval)  # refuses its name
    parts = defaultdict(list)
    for subject in subjects:
        with watched(watcher := Watcher()):
            for name, table in _tables(Subjects([subject], subjects.every), asked):
                parts[name].append(_headed(table, subject=subject.name))
        for note in dict.fromkeys(watcher.notes):
            say(subjects.about(subject, note) if isinstance(note, Message) else note)
    return {name: pd.concat(own, ignore_index=True) for name, own in parts.items()}


def _tables(alone: Subjects, asked: Asked) -> Iterator[tuple[str, pd.DataFrame]]:
    subject, coding = alone.first, Coding(alone)
    yield "labelling", pd.DataFrame([coding.counts()])
    yield "agreement", pd.DataFrame([of_all_shared(subject)])
    for question in [None, *alone.questions]:
        if (figure := agreement(alone, question=question))["n_documents"]:
            yield "reliability", pd.DataFrame([{"question": question, **figure}])
    methods = subject.retrievals.listed().set_index("name")["method"]
    for name in methods.index:
        frozen = subject.retrievals.table(name)
        sizes = {"n_documents": len(frozen), "n_retrieved": frozen["relevant"].sum()}
        yield (
            "retrievals",
            pd.DataFrame([{"name": name, **sizes, "n_labels": frozen["used"].sum()}]),
        )

    audits = [Audit(lambda: alone, number) for number in audit_numbers(alone)]
    for audit in audits:
        counts = {name: value for name, value in audit.summary().items() if name.startswith("n_")}
        yield "audits", pd.DataFrame([{"audit": audit.number, **counts, **audit.counts()}])
        yield "estimates", _headed(audit.estimate(notes=False), audit=audit.number)
    if not latest_samples(alone, asked.audit):
        return
    latest = Audit(lambda: alone, asked.audit)
    standard = latest.standard()
    yield "standard", pd.DataFrame([{name: standard[name] for name in ("kind", "in_words")}])
    yield "differences", latest.differences()
    yield "slips", latest.slips()
    if asked.retrieval not in methods:
        return
    yield "missed", latest.missed(asked.retrieval)[["doc_id"]]
    if methods[asked.retrieval] == FOR_RECALL:
        yield "recall-curve", latest.recall_curve()
    found = findings(alone, asked)
    for title, table in found.prevalences.items():
        figures = table.loc[:, "n_documents":]  # the group names each of several columns' values
        yield "prevalence", _headed(figures, by=title, group=table["group"].astype("string"))
    for (question, title), table in found.answers.items():
        figures, group = table.loc[:, "answer":], table["group"].astype("string")
        yield "answers", _headed(figures, question=question, by=title, group=group)
    for column, table in found.biases.items():
        yield "selection-bias", _headed(table.astype({"group": "string"}), by=column)
    if found.contrast is not None:
        yield "contrast", found.contrast
    if found.regression is not None:
        yield "regression", found.regression


def _headed(table: pd.DataFrame, **columns: Any) -> pd.DataFrame:
    return table.assign(**columns)[[*columns, *table.columns]]
