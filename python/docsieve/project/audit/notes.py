"""What a reader of an audit's estimates must know."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from docsieve.errors import counted
from docsieve.messages import Message
from docsieve.methods import registry
from docsieve.project.audit.sample import AuditSample
from docsieve.project.labelling.coding import unattested
from docsieve.project.retrieval.retrievals import EXTERNAL, outdated, outdated_note
from docsieve.project.state.codebook import meaning_question
from docsieve.stats.audit.intervals import Audit, why_undefined
from docsieve.stats.audit.recall_curve import recall_bound
from docsieve.stats.audit.rereading import recall_sensitivity

_UNDEFINED = {
    "no_relevant": "no document has been found relevant",
    "nothing_retrieved": "it retrieves nothing",
}


def notes(sample: AuditSample) -> list[Message]:
    """The notes on one subject."""
    kinds = (_on_codebook, _on_answers, _on_retrievals, _on_rereading)
    return [note for kind in kinds for note in kind(sample)]


def _on_codebook(sample: AuditSample) -> Iterator[Message]:
    codebook = sample.subject.codebook
    if sample.is_outdated:
        yield Message(
            f"This audit was answered before version {codebook.meaning_since} of the codebook "
            "changed the meaning. Its figures are about the earlier meaning.",
            "For the present one, draw another with {draw_audit()} and {new=True}.",
            kind="earlier_meaning",
        )
    elif undecided := codebook.undecided(sample.subject.standing()):
        yield meaning_question(undecided[-1])


def _on_answers(sample: AuditSample) -> Iterator[Message]:
    audit = sample.audit
    if n_open := int(audit.open.sum()):
        yield Message(
            f"Unanswered, unsure or disputed: {n_open:,} of the {audit.drawn.sum():,} audit "
            "documents. The intervals allow for any answer to them.",
            kind="open_answers",
            n_open=n_open,
        )
    if sample.mostly_open:
        cause = "Until half of them have a firm label, there are only intervals."
        yield Message(cause, kind="mostly_open")
    if n_added := len(sample.subject.documents.ids) - len(sample.ids):
        cause = f"Added after the audit, and outside its estimates: {counted(n_added, 'document')}."
        yield Message(cause, kind="documents_added", n_documents=n_added)


def _on_retrievals(sample: AuditSample) -> Iterator[Message]:
    subject = sample.subject
    is_latest = sample.number == subject.audits.numbers(subject.number)[-1]
    changes = outdated(subject) if is_latest else {}
    for row in subject.retrievals.listed().itertuples():
        name, about = row.name, row.about
        scoring, (retrieved,) = sample.scoring(name)
        if sample.is_beyond(name):
            cause = f"{name} was frozen later, so this audit of an earlier meaning cannot score it."
            yield Message(cause, kind="later_meaning", retrieval=name)
        elif scoring is None:
            cause = f"{name} used this audit's answers, so only a new audit can score it."
            yield Message(cause, kind="used_audit", retrieval=name)
        elif (scoring.strata != sample.audit.strata).any():
            cause = (
                f"{name} used labels given after the audit was drawn. Its recall is likely to be "
                "understated until there is a new audit."
            )
            yield Message(cause, kind="used_later_labels", retrieval=name)
        for measure, reason in why_undefined(scoring, retrieved).items() if scoring else ():
            cause = f"{name} has no {measure}, since {_UNDEFINED[reason]}."
            yield Message(cause, kind=reason, retrieval=name, measure=measure)
        if about.get("audit") == sample.number:
            yield _on_chosen_recall(sample.audit, retrieved, name, about)
        elif scoring and name in sample.frozen_later:
            yield _on_frozen_later(sample, name)
        if about["n_labels"] and not _learns(row.method):
            cause = (
                f"{name} is scored with the help of {about['n_labels']:,} labels, which overrule "
                "its predictions."
            )
            yield Message(cause, kind="helped_by_labels", retrieval=name)
        if name in changes and not _is_kept_copy(name, subject.retrievals.names()):
            yield outdated_note(name, changes[name])


def _on_chosen_recall(
    audit: Audit, retrieved: np.ndarray, name: str, about: Mapping[str, Any]
) -> Message:
    claim = f"a recall of at least {about['recall']:g} with {about['confidence']:.0%} confidence"
    if recall_bound(audit, retrieved, about["confidence"]) >= about["recall"]:
        cause = f"The cutoff of {name} was chosen on this audit, which flatters its estimate."
        return Message(f"{cause} What holds is {claim}.", kind="chosen_on_audit", retrieval=name)
    return Message(
        f"The audit's answers have changed since {name} was chosen, and no longer show {claim}.",
        "Finish the audit, and choose again with {retrieve()} and {recall=}.",
        kind="recall_not_shown",
        retrieval=name,
    )


def _on_frozen_later(sample: AuditSample, name: str) -> Message:
    cause = (
        f"{name} was frozen after this audit was drawn. If the audit's misses guided it, its "
        "recall is overstated."
    )
    earlier = [
        other
        for other in sample.subject.retrievals.names()
        if _is_kept_copy(other, [name]) and other not in sample.frozen_later
    ]
    if earlier:
        latest = max(earlier, key=lambda other: int(other.rpartition("-")[2]))
        cause += f" The one that this audit was drawn for is now {latest}."
    return Message(cause, kind="frozen_later", retrieval=name)


def _learns(method: str) -> bool:
    if method in registry.names():
        return registry.get(method).learns
    return method != EXTERNAL


def _is_kept_copy(name: str, names: list[str]) -> bool:
    stem, _, number = name.rpartition("-")
    return number.isdigit() and stem in names


def _on_rereading(sample: AuditSample) -> Iterator[Message]:
    if n_unattested := sample.unattested():
        yield unattested(n_unattested)
    slips = sample.slips()
    if slips["n_due"]:
        cause = f"Due another reading: {counted(int(slips['n_due']), 'answer')}."
        shift = _sensitivity(sample)
        if shift:
            cause += f" Until then, one wrong answer could move recall by {shift:.2f}."
        remedy = "Get them with {reread_batch()}."
        yield Message(cause, remedy, kind="rereading_due", n_due=slips["n_due"], shift=shift)
    elif slips["n_reread"]:
        cause = (
            "The audit's readings, with {n_reread:,} documents reread, put slips at {estimate:.1%} "
            "({low:.1%} to {high:.1%}). Rereading cannot cure an error that every reading repeats."
        ).format(**slips)
        yield Message(cause, kind="slips", rate=slips["estimate"])


def _sensitivity(sample: AuditSample) -> float:
    """The most that one wrong answer among those due moves any retrieval's recall."""
    shifts = [0.0]
    for name in [] if sample.mostly_open else sample.subject.retrievals.names():
        audit, (retrieved,) = sample.scoring(name)
        if audit:
            shifts.append(recall_sensitivity(audit, retrieved, sample.due))
    return float(np.nanmax(shifts))
