"""The numbers in a project's report, which an archive stores and `replicate` recomputes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from docsieve.errors import InputError
from docsieve.messages import Message
from docsieve.progress import Watcher, say, watched
from docsieve.project.audit.audit import Audit, audit_numbers
from docsieve.project.audit.groups import checked_contrast
from docsieve.project.labelling.coding import Coding
from docsieve.project.retrieval.retrievals import FOR_RECALL
from docsieve.project.state.subject import Subjects

# Such a column still has its selection bias, so the report goes on without its prevalence.
_NOT_GROUPS = {"ambiguous_dates", "too_many_periods"}
# Such a retrieval still has its prevalence, and the notes say why it has no selection bias.
_UNSCORABLE = {"later_meaning", "used_audit"}


class Asked(NamedTuple):
    """The arguments of `report` that say what it is about."""

    by: list[str]
    retrieval: str
    period: str | None
    date_order: str | None
    contrast: Mapping[str, Any] | None

    @classmethod
    def of(cls, by: str | Sequence[str], *others: Any) -> "Asked":
        """From arguments in which ``by`` may be one name."""
        return cls([by] if isinstance(by, str) else list(by), *others)

    @property
    def columns(self) -> list[str]:
        """The metadata that it needs."""
        contrasted = [] if self.contrast is None else [checked_contrast(self.contrast)["by"]]
        return [*self.by, *contrasted]


class Findings(NamedTuple):
    """`Audit.prevalence` and `Audit.selection_bias` by column, and `Audit.contrast`."""

    prevalences: dict[str, pd.DataFrame]
    biases: dict[str, pd.DataFrame]
    contrast: pd.DataFrame | None


def findings(audit: Audit, asked: Asked) -> Findings:
    """What was asked of an audit."""
    prevalences, biases, contrast = {}, {}, None
    for column in asked.by:
        try:
            biases[column] = audit.selection_bias(
                column, asked.retrieval, period=asked.period, date_order=asked.date_order
            )
        except InputError as error:
            if error.message.kind not in _UNSCORABLE:
                raise
        try:
            prevalences[column] = _prevalence(audit, column, asked)
        except InputError as error:
            if error.message.kind not in _NOT_GROUPS:
                raise
            say(error.message)
    if asked.contrast is not None:
        arguments = checked_contrast(asked.contrast)
        arguments["date_order"] = arguments.get("date_order") or asked.date_order
        contrast = audit.contrast(**arguments, retrieval=asked.retrieval)
    return Findings(prevalences, biases, contrast)


def _prevalence(audit: Audit, column: str, asked: Asked) -> pd.DataFrame:
    try:
        return audit.prevalence(column, asked.period, asked.retrieval, date_order=asked.date_order)
    except InputError as error:
        if error.message.kind not in ("no_dates", "rough_dates"):
            raise
    return audit.prevalence(column, retrieval=asked.retrieval)


def reported_tables(subjects: Subjects, asked: Asked) -> dict[str, pd.DataFrame]:
    """Every table of figures by its name, with the subjects one below another."""
    if asked.columns:
        Audit(lambda: subjects, None)  # refuses a project without an audit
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
    yield "agreement", pd.DataFrame([coding.agreement()])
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
    if not audits:
        return
    latest = Audit(lambda: alone, None)
    yield "differences", latest.differences()
    yield "slips", latest.slips()
    if asked.retrieval not in methods:
        return
    yield "missed", latest.missed(asked.retrieval)[["doc_id"]]
    if methods[asked.retrieval] == FOR_RECALL:
        yield "recall-curve", latest.recall_curve()
    found = findings(latest, asked)
    for name, tables in {"prevalence": found.prevalences, "selection-bias": found.biases}.items():
        for column, table in tables.items():
            yield name, _headed(table.astype({"group": "string"}), by=column)
    if found.contrast is not None:
        yield "contrast", found.contrast


def _headed(table: pd.DataFrame, **columns: Any) -> pd.DataFrame:
    return table.assign(**columns)[[*columns, *table.columns]]
