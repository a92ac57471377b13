"""The selection for a chosen recall, by a cutoff on the probabilities that an audit froze."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from docsieve.errors import InputError
from docsieve.messages import Message
from docsieve.project.audit.audits import audited
from docsieve.project.audit.notes import latest_samples, with_notes
from docsieve.project.audit.sample import AuditSample, Progress, best_sample
from docsieve.project.retrieval.retrievals import (
    FOR_RECALL,
    LEARNER,
    is_learner,
    learner_is_behind,
    store,
)
from docsieve.project.state.subject import Subjects
from docsieve.stats.audit.recall_curve import Shortfall, cutoff_for_recall, selected

_REASONS = {
    "no_relevant": ("no document is known to be relevant", "Label more, and draw a new audit."),
    "unanswered": ("most of its documents have no answer", "Answer them with {audit_batch()}."),
    "unchecked": (
        "it is unfinished, and so far too uncertain",
        "Go on with {audit_batch()} and {reread_batch()}.",
    ),
    "audit_too_small": (
        "it is too small to tell",
        "Extend it by {more_readings:,} documents or more with {draw_audit()}, or ask for a lower "
        "{recall=}.",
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


def check_for_recall(
    method: Any, options: Mapping[str, Any], *, use_labels: bool, use_audit: bool
) -> None:
    """Refuse the arguments of `Project.retrieve` that do not go with a recall."""
    if not is_learner(method) or options or use_audit or not use_labels:
        raise InputError("sets the learner's cutoff, and takes only a name.", argument="recall")


def retrieve_for_recall(
    subjects: Subjects, name: str | None, recall: float, level: float
) -> pd.DataFrame:
    """Freeze each subject's smallest selection that reaches the recall; none unless all do."""
    for argument, value in (("recall", recall), ("confidence", level)):
        if not (isinstance(value, Real) and 0 < value < 1):
            raise InputError(f"must lie between 0 and 1; got {value!r}.", argument=argument)
    name = name or f"recall-{recall:g}"
    samples = [best_sample(subject) for subject in audited(subjects)]
    cutoffs = [_choose(subjects, sample, recall, level) for sample in samples]
    tables, own_notes = {}, []
    for sample, cutoff in zip(samples, cutoffs, strict=True):
        subject, score, known = sample.subject, sample.sample.score, sample.known_labels
        table = pd.DataFrame(
            {"score": score, "relevant": selected(score, known, cutoff)}, sample.ids
        )
        table["used"] = ~np.isnan(known)
        table = table.reindex(subject.documents.ids, fill_value=False).astype({"score": float})
        table = table.rename_axis("doc_id").reset_index()
        about = {"recall": recall, "confidence": level, "audit": sample.number}
        store(subject, name, FOR_RECALL, table, about | {"cutoff": cutoff, "use_labels": True})
        table, relevant = table.drop(columns="used"), table["relevant"].to_numpy()
        labels = subject.present_labels()
        tables[subject] = table.assign(relevant=subject.documents.overruled(relevant, labels))
        if _learner_has_changed(sample):
            own_notes.append(subjects.about(subject, _AS_AUDITED))
    stacked = subjects.stacked(tables.get)
    return with_notes(stacked, subjects, latest_samples(subjects), own_notes, name)


def _learner_has_changed(sample: AuditSample) -> bool:
    return learner_is_behind(sample.subject) or LEARNER in sample.frozen_later


def _choose(subjects: Subjects, sample: AuditSample, recall: float, level: float) -> float:
    whose = f" for {sample.subject.name}" if subjects.several else ""
    unshown = f"The audit cannot show a recall of {recall:g}{whose}"
    if n_added := int(sample.subject.documents.has_text.sum()) - len(sample.ids):
        raise InputError(
            f"{unshown}: {n_added:,} documents were added after it was drawn.",
            "Extend it to them with {draw_audit()}, and answer that.",
            kind="documents_added",
        )
    found: float | Shortfall = Shortfall("unanswered")
    if not sample.mostly_open:
        found = cutoff_for_recall(sample.draws, sample.known_labels, recall, level)
    if not isinstance(found, Shortfall):
        return float(found)
    is_unchecked = found.reason == "audit_too_small" and sample.progress[0] < Progress.CHECKED
    reason = "unchecked" if is_unchecked else found.reason
    cause, remedy = _REASONS[reason]
    raise InputError(f"{unshown}: {cause}.", remedy, kind=reason, more_readings=found.more_readings)
