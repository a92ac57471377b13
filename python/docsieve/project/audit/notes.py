"""The one list of what a result rests on, which `with_notes` gives with every table.

A note with a field ``caveat`` limits what may be claimed, and the field says so for a paper.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from docsieve.errors import counted
from docsieve.messages import Message
from docsieve.methods import registry
from docsieve.progress import say
from docsieve.project.audit.checks import Checks
from docsieve.project.audit.sample import AuditSample, Progress, best_sample
from docsieve.project.labelling.coding import unattested
from docsieve.project.retrieval.retrievals import EXTERNAL, outdated, outdated_note
from docsieve.project.state.codebook import meaning_changed, meaning_question
from docsieve.project.state.subject import Subject, Subjects
from docsieve.stats.audit.measures import scores
from docsieve.stats.audit.recall_curve import lower_bound

_NOT_COVERED = Message(
    "This audit was not drawn for this subject.",
    "Draw one that is, with {draw_audit()} and {new=True}.",
    kind="subject_not_audited",
)


@dataclass
class _Block:
    """The notes that have been shown, and those that have been worked out for each audit."""

    said: set[str] = field(default_factory=set)
    on_audits: dict[AuditSample, list[Message]] = field(default_factory=dict)


_block: ContextVar[_Block | None] = ContextVar("docsieve_notes_block", default=None)


def notes(subjects: Subjects, samples: Sequence[AuditSample]) -> list[Message]:
    """What a result on these subjects rests on, given the audit of each one that has any."""
    known = (_block.get() or _Block()).on_audits
    new = [sample for sample in samples if sample not in known]
    checks = {number: Checks(subjects, number) for number in {one.number for one in new}}
    known |= {sample: list(_on_audited(sample, checks[sample.number])) for sample in new}
    each = {sample.subject: known[sample] for sample in samples}
    on_all_audited = next(iter(each.values()), [])
    shared = [note for note in on_all_audited if all(note in own for own in each.values())]
    listed = [*shared]
    for subject in subjects:
        if subject in each:
            own = [note for note in each[subject] if note not in shared]
        else:
            own = [*([_NOT_COVERED] if samples else []), *_on_unaudited(subject)]
        listed += [subjects.about(subject, note) for note in own]
    return [*listed, *subjects.first.log.study.conflicts()]


def latest_samples(subjects: Subjects, number: int | None = None) -> list[AuditSample]:
    """The audit that results go by, or the one of this number, for each subject that has it."""
    if number is not None:
        covered = (one for one in subjects if number in one.audits.numbers(one.number))
        return [AuditSample.of(one, number) for one in covered]
    return [best_sample(one) for one in subjects if one.audits.numbers(one.number)]


def with_notes(
    table: pd.DataFrame,
    subjects: Subjects,
    samples: Sequence[AuditSample],
    own: Iterable[Message | None] = (),
    retrieval: str | None = None,
) -> pd.DataFrame:
    """Show the `notes` and the result's ``own``, and keep them with its table.

    They are its ``attrs["notes"]``, and their `caveats` its ``attrs["caveats"]``. A table about
    one subject has no column for it, and so has its name in ``attrs["subject"]``.
    """
    listed = [*notes(subjects, samples), *filter(None, own)]
    said = (_block.get() or _Block()).said
    for note in listed:
        if note not in said:
            say(note)
    said.update(listed)
    table.attrs = {"notes": listed, "caveats": caveats(listed, retrieval)}
    if not subjects.several:
        table.attrs["subject"] = subjects.first.name
    return table


@contextmanager
def said_once() -> Iterator[None]:
    """Within a block that makes several results, work out and show each note once."""
    token = _block.set(_Block())
    try:
        yield
    finally:
        _block.reset(token)


def caveats(listed: Iterable[Message], retrieval: str | None = None) -> list[str]:
    """The sentences that a paper needs beside a result, which may be of one retrieval only."""
    return [
        f"{fields['subject']}: {fields['caveat']}" if "subject" in fields else fields["caveat"]
        for fields in (note.fields for note in listed)
        if "caveat" in fields and retrieval in (None, fields.get("retrieval", retrieval))
    ]


def on_settings(weights: str | None, interval: str = "model") -> Iterator[Message]:
    """What a finding was asked for that its table does not show."""
    if weights is not None:
        yield _limiting(Message(f'The figures are weighted by "{weights}".', kind="weighted"))
    if interval == "design":
        cause = "The intervals rest on the sampling design alone."
        yield _limiting(Message(cause, kind="design_interval"))


def misses_hidden(n_documents: int) -> Message:
    """Why `Audit.missed` leaves some out."""
    cause = f"Not listed, so that the check stays blind: {counted(n_documents, 'document')}."
    remedy = "Finish the audit with {audit_batch()} and {reread_batch()}."
    return Message(cause, remedy, kind="misses_hidden", n_documents=n_documents)


def left_to_others(n_documents: int, adjudicator: str) -> Message:
    """Why a coder gets none of the check."""
    due = f"The {n_documents:,} documents that are due another reading"
    if adjudicator:
        cause = f"{due} are for the adjudicator, {adjudicator}."
        return Message(cause, "Ask for them under that {coder=}.", kind="left_to_others")
    remedy = "If no one else can read them, ask with {alone=True}."
    return Message(f"{due} are other coders' to read.", remedy, kind="left_to_others")


def _limiting(note: Message, caveat: str | None = None) -> Message:
    """The note with a ``caveat``, which by default is its cause."""
    return Message(note.cause, note.remedy, note.kind, **note.fields, caveat=caveat or note.cause)


def _if_open(sample: AuditSample, remedy: str) -> str:
    """An audit of an earlier meaning takes no more answers, so nothing is offered for it."""
    return "" if sample.is_outdated else remedy


def _on_audited(sample: AuditSample, checks: Checks) -> Iterator[Message]:
    for kind in (_on_codebook, _on_scope, _on_answers, _on_retrievals):
        yield from kind(sample)
    yield from _on_check(sample, checks)
    yield _on_standard(sample)


def _on_unaudited(subject: Subject) -> Iterator[Message]:
    if n_earlier := subject.codebook.n_earlier(subject.standing()):
        yield meaning_changed(n_earlier)
    yield from _on_open_question(subject)
    yield from _on_outdated(subject)


def _on_codebook(sample: AuditSample) -> Iterator[Message]:
    if not sample.is_outdated:
        yield from _on_open_question(sample.subject)
        return
    version = sample.subject.codebook.meaning_since
    cause = (
        f"This audit was answered before version {version} of the codebook changed the meaning. "
        "Its figures are about the earlier meaning."
    )
    remedy = "For the present one, draw another with {draw_audit()} and {new=True}."
    yield _limiting(Message(cause, remedy, kind="earlier_meaning"))


def _on_open_question(subject: Subject) -> Iterator[Message]:
    if undecided := subject.codebook.undecided(subject.standing()):
        caveat = "The codebook was revised after some labels, and its meaning may have changed."
        yield _limiting(meaning_question(undecided[-1]), caveat)


def _on_scope(sample: AuditSample) -> Iterator[Message]:
    """Which documents, and which of the work done, the figures are about."""
    subject, documents = sample.subject, sample.subject.documents
    latest = subject.audits.numbers(subject.number)[-1]
    if sample.number < latest and best_sample(subject).number == sample.number:
        cause = f"Audit {latest} is unfinished, so these figures are audit {sample.number}'s."
        yield Message(cause, "Finish it with {audit_batch()} and {reread_batch()}.", "newer_audit")
    if sample.n_waves_used < len(sample.progress):
        cause = "The audit's extension is unfinished, and these figures leave it out."
        remedy = _if_open(sample, "Go on with {audit_batch()} and {reread_batch()}.")
        yield Message(cause, remedy, "open_extension")
    if n_added := int(documents.has_text.sum()) - len(sample.ids):
        remedy = _if_open(sample, "Extend it to them with {draw_audit()}.")
        yield Message(
            f"Added after the audit, and outside its estimates: {counted(n_added, 'document')}.",
            remedy * (len(documents.ids) > sample.n_in_frame),
            kind="documents_added",
            n_documents=n_added,
            caveat=f"The estimates cover only the {len(sample.ids):,} documents that the corpus "
            "had when the sample was drawn.",
        )
    if n_empty := int((~documents.has_text).sum()):
        cause = f"Without a text, and left out of every figure: {counted(n_empty, 'document')}."
        yield _limiting(Message(cause, kind="empty_texts", n_documents=n_empty))


def _on_answers(sample: AuditSample) -> Iterator[Message]:
    arrays = sample.sample
    if n_open := int((arrays.drawn & ~arrays.read).sum()):
        cause = (
            f"The audit is unfinished: {n_open:,} of its {arrays.drawn.sum():,} documents have no "
            "answer."
        )
        remedy = _if_open(sample, "Go on with {audit_batch()}.")
        yield _limiting(Message(cause, remedy, "open_answers", n_open=n_open))
    if sample.mostly_open:
        yield Message("There are no figures until half have a firm answer.", kind="mostly_open")
    if n_withdrawn := int((arrays.known & ~arrays.read).sum()):
        cause = (
            f"Training labels were withdrawn after the draw, for {counted(n_withdrawn, 'document')}"
            ". The estimates take their answers as unknown."
        )
        yield Message(cause, kind="labels_withdrawn", n_documents=n_withdrawn)
    if n_unattested := sample.unattested():
        caveat = "Some labels were imported with no record of who gave them."
        yield _limiting(unattested(n_unattested), caveat)
    if n_changed := sample.readings.n_changed:
        cause = (
            f"Settled since the audit began, or changed since its check did: "
            f"{counted(n_changed, 'document')}. That changes their labels and no estimate, as only "
            "the design chooses what is read again."
        )
        yield Message(cause, kind="changed_after_check", n_documents=n_changed)


def unscorable(sample: AuditSample, name: str) -> Message:
    """Why the audit cannot score this retrieval."""
    if sample.is_beyond(name):
        cause = f"{name} was frozen later, so this audit of an earlier meaning cannot score it."
        return Message(cause, kind="later_meaning", retrieval=name)
    cause = f"{name} used this audit's answers, so only a new audit can score it."
    return Message(cause, kind="used_audit", retrieval=name)


def _on_retrievals(sample: AuditSample) -> Iterator[Message]:
    subject = sample.subject
    for row in subject.retrievals.listed().itertuples():
        name, about = row.name, row.about
        can_score = sample.can_score(name)
        if not can_score:
            yield unscorable(sample, name)
        elif not np.isnan(sample.later_labels(name)).all():
            cause = (
                f"{name} used labels given after the audit was drawn. Its recall is likely to be "
                "understated until there is a new audit."
            )
            yield Message(cause, kind="used_later_labels", retrieval=name)
        if can_score:
            yield from _on_undefined(sample, name)
        if about.get("audit") == sample.number:
            yield _on_chosen_recall(sample, name, about)
        elif can_score and name in sample.frozen_later:
            yield _on_frozen_later(sample, name)
        if about["n_labels"] and not _learns(row.method):
            cause = (
                f"{name} is scored with the help of {about['n_labels']:,} labels, which overrule "
                "its predictions."
            )
            yield Message(cause, kind="helped_by_labels", retrieval=name)
    if sample.number == subject.audits.numbers(subject.number)[-1]:
        yield from _on_outdated(subject)


def _on_undefined(sample: AuditSample, name: str) -> Iterator[Message]:
    if not (sample.sample.answer == 1).any():
        cause = f"{name} has no recall, since no document has been found relevant."
        yield Message(cause, kind="no_relevant", retrieval=name, measure="recall")
    if not sample.retrieved(name).any():
        cause = f"{name} has no precision, since it retrieves nothing."
        yield Message(cause, kind="nothing_retrieved", retrieval=name, measure="precision")


def _on_outdated(subject: Subject) -> Iterator[Message]:
    names = subject.retrievals.names()
    for name, change in outdated(subject).items():
        if not _is_kept_copy(name, names):
            caveat = f"The {change} have changed since the retrieval was frozen."
            yield _limiting(outdated_note(name, change), caveat)


def _on_chosen_recall(sample: AuditSample, name: str, about: Mapping[str, Any]) -> Message:
    claim = f"a recall of at least {about['recall']:g} with {about['confidence']:.0%} confidence"
    recall = scores(sample.scoring(name), sample.retrieved(name))["recall"]
    if lower_bound(recall, about["confidence"]) >= about["recall"]:
        cause = f"The cutoff of {name} was chosen on this audit, which flatters its estimate."
        return Message(f"{cause} What holds is {claim}.", kind="chosen_on_audit", retrieval=name)
    return Message(
        f"The audit's answers have changed since {name} was chosen, and no longer show {claim}.",
        "Finish the audit, and choose again with {retrieve()} and {recall=}.",
        kind="recall_not_shown",
        retrieval=name,
        caveat="The audit's answers have changed since the cutoff was chosen, and no longer show "
        "that recall.",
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


def _on_check(sample: AuditSample, checks: Checks) -> Iterator[Message]:
    if sample.progress[0] == Progress.DRAWN:
        return
    n_due = len(checks.due(sample.subject))
    remedy = _if_open(sample, "Get them with {reread_batch()}.")
    if sample.readings.checks.empty:
        cause = (
            "No random sample of the answers and the training labels has been checked, so the "
            "intervals allow for errors that may not be there."
        )
        due = f" Due another reading: {counted(n_due, 'document')}." * bool(n_due)
        yield _limiting(Message(cause + due, remedy, "rereading_due", n_due=n_due), cause)
    elif n_due:
        cause = f"The check is unfinished: another reading is due for {counted(n_due, 'document')}."
        yield _limiting(Message(cause, remedy, kind="rereading_due", n_due=n_due))


def _on_standard(sample: AuditSample) -> Message:
    standard = sample.standard
    cause = f"The standard for what is relevant is {standard.in_words()}."
    if not standard.unchecked:
        return _limiting(Message(cause, kind="standard", standard=standard.kind))
    cause += " Nobody else checked this coder."
    remedy = "A second person can, with {reread_batch()} under their own {coder=}."
    if standard.adjudicator:
        remedy = "Name a second person with {draw_audit()}, {n=0} and {adjudicator=}."
    return _limiting(Message(cause, _if_open(sample, remedy), "standard", standard=standard.kind))
