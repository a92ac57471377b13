"""The one list of what a result rests on, which `with_notes` gives with every table.

A note with a field ``caveat`` limits what may be claimed, and the field says so for a paper.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
import pandas as pd

from docsieve.errors import counted
from docsieve.messages import Message
from docsieve.methods import registry
from docsieve.progress import say
from docsieve.project.audit.sample import AuditSample
from docsieve.project.labelling.coding import unattested
from docsieve.project.retrieval.retrievals import EXTERNAL, outdated, outdated_note
from docsieve.project.state.codebook import meaning_changed, meaning_question
from docsieve.project.state.subject import Subject, Subjects
from docsieve.stats.audit.intervals import Audit, why_undefined
from docsieve.stats.audit.recall_curve import recall_bound
from docsieve.stats.audit.rereading import recall_sensitivity

_UNDEFINED = {
    "no_relevant": "no document has been found relevant",
    "nothing_retrieved": "it retrieves nothing",
}
_NOT_COVERED = Message(
    "This audit was not drawn for this subject.",
    "Draw one that is, with {draw_audit()} and {new=True}.",
    kind="subject_not_audited",
)
_said: ContextVar[set[str] | None] = ContextVar("docsieve_notes_said", default=None)


def notes(subjects: Subjects, samples: Sequence[AuditSample]) -> list[Message]:
    """What a result on these subjects rests on, given the audit of each one that has any."""
    each = {sample.subject: list(_on_audited(sample)) for sample in samples}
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


def latest_samples(subjects: Subjects) -> list[AuditSample]:
    """The latest audit of each subject that has any."""
    numbers = {subject: subject.audits.numbers(subject.number) for subject in subjects}
    return [AuditSample(subject, own[-1]) for subject, own in numbers.items() if own]


def with_notes(
    table: pd.DataFrame,
    subjects: Subjects,
    samples: Sequence[AuditSample],
    own: Iterable[Message | None] = (),
    retrieval: str | None = None,
) -> pd.DataFrame:
    """Show the `notes` and the result's ``own``, and keep them with its table.

    They are its ``attrs["notes"]``, and their `caveats` its ``attrs["caveats"]``.
    """
    listed = [*notes(subjects, samples), *filter(None, own)]
    said = _said.get()
    for note in listed:
        if said is None or note not in said:
            say(note)
    if said is not None:
        said.update(listed)
    table.attrs = {"notes": listed, "caveats": caveats(listed, retrieval)}
    return table


@contextmanager
def said_once() -> Iterator[None]:
    """Within a block that makes several results, show each note with the first only."""
    token = _said.set(set())
    try:
        yield
    finally:
        _said.reset(token)


def caveats(listed: Iterable[Message], retrieval: str | None = None) -> list[str]:
    """The sentences that a paper needs beside a result, which may be of one retrieval only."""
    return [
        f"{fields['subject']}: {fields['caveat']}" if "subject" in fields else fields["caveat"]
        for fields in (note.fields for note in listed)
        if "caveat" in fields and retrieval in (None, fields.get("retrieval", retrieval))
    ]


def _limiting(note: Message, caveat: str | None = None) -> Message:
    """The note with a ``caveat``, which by default is its cause."""
    return Message(note.cause, note.remedy, note.kind, **note.fields, caveat=caveat or note.cause)


def _on_audited(sample: AuditSample) -> Iterator[Message]:
    for kind in (_on_codebook, _on_answers, _on_retrievals, _on_rereading):
        yield from kind(sample)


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


def _on_answers(sample: AuditSample) -> Iterator[Message]:
    audit = sample.audit
    if n_open := int(audit.open.sum()):
        standing = sample.subject.standing()
        read = sample.ids.isin(standing.loc[standing["audit"] == sample.number, "doc_id"])
        state = "The audit is unfinished. " if (audit.open & audit.drawn & ~read).any() else ""
        share = f"{n_open:,} of the {audit.drawn.sum():,} audit documents"
        yield Message(
            f"{state}Unanswered, unsure or disputed: {share}. The intervals allow for any answer "
            "to them.",
            kind="open_answers",
            n_open=n_open,
            caveat=f"{state}{share} have no firm label; the intervals allow for that.",
        )
    if sample.mostly_open:
        cause = "Until half of them have a firm label, there are only intervals."
        yield Message(cause, kind="mostly_open")
    if n_added := len(sample.subject.documents.ids) - len(sample.ids):
        yield Message(
            f"Added after the audit, and outside its estimates: {counted(n_added, 'document')}.",
            kind="documents_added",
            n_documents=n_added,
            caveat=f"The estimates cover only the {len(sample.ids):,} documents that the corpus "
            "had when the sample was drawn.",
        )


def unscorable(sample: AuditSample, name: str) -> Message:
    """Why `AuditSample.scoring` has no audit for this retrieval."""
    if sample.is_beyond(name):
        cause = f"{name} was frozen later, so this audit of an earlier meaning cannot score it."
        return Message(cause, kind="later_meaning", retrieval=name)
    cause = f"{name} used this audit's answers, so only a new audit can score it."
    return Message(cause, kind="used_audit", retrieval=name)


def _on_retrievals(sample: AuditSample) -> Iterator[Message]:
    subject = sample.subject
    for row in subject.retrievals.listed().itertuples():
        name, about = row.name, row.about
        scoring, (retrieved,) = sample.scoring(name)
        if scoring is None:
            yield unscorable(sample, name)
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
    if sample.number == subject.audits.numbers(subject.number)[-1]:
        yield from _on_outdated(subject)


def _on_outdated(subject: Subject) -> Iterator[Message]:
    names = subject.retrievals.names()
    for name, change in outdated(subject).items():
        if not _is_kept_copy(name, names):
            caveat = f"The {change} have changed since the retrieval was frozen."
            yield _limiting(outdated_note(name, change), caveat)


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


def _on_rereading(sample: AuditSample) -> Iterator[Message]:
    if n_unattested := sample.unattested():
        caveat = "Some labels were imported with no record of who gave them."
        yield _limiting(unattested(n_unattested), caveat)
    slips = sample.slips()
    if slips["n_due"]:
        answers = counted(int(slips["n_due"]), "answer")
        cause = f"Due another reading: {answers}."
        shift = _sensitivity(sample)
        if shift:
            cause += f" Until then, one wrong answer could move recall by {shift:.2f}."
        remedy = "Get them with {reread_batch()}."
        note = Message(cause, remedy, kind="rereading_due", n_due=slips["n_due"], shift=shift)
        yield _limiting(note, f"Another reading is still due for {answers}.")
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
