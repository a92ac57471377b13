"""The selection for a chosen recall, by a cutoff on the probabilities that an audit froze."""

from numbers import Real

import pandas as pd

from docsieve.errors import InputError
from docsieve.messages import Message
from docsieve.project.audit.audit import latest_audit
from docsieve.project.audit.notes import latest_samples, with_notes
from docsieve.project.audit.sample import AuditSample
from docsieve.project.retrieval.retrievals import FOR_RECALL, LEARNER, learner_is_behind, store
from docsieve.project.state.subject import Subjects
from docsieve.stats.audit.intervals import KNOWN
from docsieve.stats.audit.recall_curve import Choice, cutoff_for_recall, selection, why_no_cutoff

_REASONS = {
    "no_relevant": ("no document is known to be relevant", "Label more, and draw a new audit."),
    "unanswered": (
        "too many of its documents are unanswered, unsure or disputed",
        "Answer them with {audit_batch()}, or decide them with {settle()}.",
    ),
    "audit_too_small": (
        "it is too small to tell",
        "About {more_readings:,} more readings would give an even chance. Extend it by that many "
        "with {draw_audit()}, or ask for a lower {recall=}.",
    ),
    "out_of_reach": (
        "the learner ranks too many relevant documents low, so it would take over half the corpus",
        "Label more and draw a new audit, or ask for a lower {recall=}.",
    ),
}
_AS_AUDITED = Message(
    "This selection is by the learner as it was when the audit was drawn.",
    "For the learner as it is now, start another audit with {draw_audit()} and {new=True}.",
    kind="learner_as_audited",
)


def retrieve_for_recall(
    subjects: Subjects, name: str | None, recall: float, level: float
) -> pd.DataFrame:
    """Freeze each subject's smallest selection that reaches the recall; none unless all do."""
    for argument, value in (("recall", recall), ("confidence", level)):
        if not (isinstance(value, Real) and 0 < value < 1):
            raise InputError(f"must lie between 0 and 1; got {value!r}.", argument=argument)
    name = name or f"recall-{recall:g}"
    samples = [AuditSample(subject, latest_audit(subject)) for subject in subjects]
    choices = [_choose(subjects, sample, recall, level) for sample in samples]
    tables, own_notes = {}, []
    for sample, choice in zip(samples, choices, strict=True):
        audit, subject = sample.audit, sample.subject
        relevant = selection(audit, sample.score, choice.cutoff)
        table = pd.DataFrame({"doc_id": sample.ids, "score": sample.score, "relevant": relevant})
        about = {"recall": recall, "confidence": level, "audit": sample.number}
        about |= {"cutoff": choice.cutoff, "use_labels": True}
        used = audit.seen & (audit.strata == KNOWN)
        store(subject, name, FOR_RECALL, table.assign(used=used), about)
        labels = subject.present_labels()
        tables[subject] = table.assign(relevant=subject.documents.overruled(relevant, labels))
        if _learner_has_changed(sample):
            own_notes.append(subjects.about(subject, _AS_AUDITED))
    selected = subjects.stacked(tables.get)
    return with_notes(selected, subjects, latest_samples(subjects), own_notes, name)


def _learner_has_changed(sample: AuditSample) -> bool:
    return learner_is_behind(sample.subject) or LEARNER in sample.frozen_later


def _choose(subjects: Subjects, sample: AuditSample, recall: float, level: float) -> Choice:
    whose = f" for {sample.subject.name}" if subjects.several else ""
    unshown = f"The audit cannot show a recall of {recall:g}{whose}"
    if n_added := len(sample.subject.documents.ids) - len(sample.ids):
        raise InputError(
            f"{unshown}: {n_added:,} documents were added after it was drawn.",
            "Draw another with {draw_audit()} and {new=True}.",
            kind="documents_added",
        )
    choice = cutoff_for_recall(sample.audit, sample.score, recall, level)
    if choice is None:
        reason, more_readings = why_no_cutoff(sample.audit, sample.score, recall, level)
        cause, remedy = _REASONS[reason]
        raise InputError(f"{unshown}: {cause}.", remedy, kind=reason, more_readings=more_readings)
    return choice
