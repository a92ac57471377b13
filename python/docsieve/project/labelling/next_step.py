"""What to do next in a project: the one answer that Python, R, the shell and the app all give.

A step's ``kind`` is the call that does it, and its cause can stand without its remedy. Its fields
may name the ``subject`` that it is for, and a call that is ``also`` open.
"""

import math
from collections.abc import Callable, Iterator

from docsieve.errors import counted, listing
from docsieve.messages import Message
from docsieve.methods.query.stored import usable_query
from docsieve.project.audit.audit import Audit, audit_numbers
from docsieve.project.audit.sample import AuditSample
from docsieve.project.labelling.follow_ups import open_questions
from docsieve.project.labelling.returns import owed
from docsieve.project.labelling.stopping import check_recall_target, signal_without_download
from docsieve.project.retrieval.retrievals import can_learn
from docsieve.project.state.codebook import meaning_question
from docsieve.project.state.labels import disputed
from docsieve.project.state.subject import Subject, Subjects

_READING = ("next_batch", "draw_audit", "audit_batch", "reread_batch")


def next_step(subjects: Subjects, recall_target: float) -> Message:
    """The most urgent thing that any subject waits for."""
    check_recall_target(recall_target)
    return _with_packets(next(filter(None, _steps(subjects, recall_target))), subjects)


def _with_packets(step: Message, subjects: Subjects) -> Message:
    """Packets that are out may do a step's reading. They replace no step: one may never return."""
    if step.kind not in _READING or (out := owed(subjects)).empty:
        return step
    coders = out["coder"].unique().tolist()
    return Message(
        f"{step.cause} Still out in packets: {counted(len(out), 'document')}, with "
        f"{listing(coders)}.",
        step.remedy + " Give the files that come back to {add_labels()}.",
        step.kind,
        **step.fields,
        packets_with=coders,
    )


def _steps(subjects: Subjects, recall_target: float) -> Iterator[Message | None]:
    """In order of urgency, each step or None if it is not due. Only the first is worked out."""
    for step_of in (_keywords, _meaning, _review, _settle):
        yield _for_any(subjects, step_of)
    if numbers := audit_numbers(subjects):
        yield _answer(Audit(lambda: subjects, numbers[-1]))
    if unaudited := [subject for subject in subjects if not subject.audits_of_this_meaning()]:
        yield _label_or_draw(subjects, unaudited, recall_target)
    yield _extend(subjects)
    yield _questions(subjects)
    yield _results(Audit(lambda: subjects, None))


def _for_any(subjects: Subjects, step_of: Callable[[Subject], Message | None]) -> Message | None:
    """The step of the first subject that has one, which says how to choose that subject."""
    for subject in subjects:
        if step := step_of(subject):
            choice = ' Choose the subject with {subject="{subject}"}.' * subjects.several
            named = subjects.about(subject, step)
            return Message(named.cause, named.remedy + choice, named.kind, **named.fields)
    return None


def _keywords(subject: Subject) -> Message | None:
    keywords = subject.settings.keywords
    if keywords and usable_query(keywords) is None:
        cause = "The keywords cannot be used as they are stored."
        return Message(cause, "Change them with {revise()}.", kind="revise")
    if keywords is None and subject.standing().empty and not subject.codebook.as_text():
        cause = "Give keywords, so that the learner has a start. Without any, it starts at random."
        return Message(cause, "Enter them with {revise()}.", kind="revise")
    return None


def _meaning(subject: Subject) -> Message | None:
    undecided = subject.codebook.undecided(subject.standing())
    return meaning_question(undecided[-1]) if undecided else None


def _review(subject: Subject) -> Message | None:
    """Due until the last is reviewed, or the user has gone on to an audit of the new meaning."""
    n_earlier = subject.codebook.n_earlier(subject.standing())
    if not n_earlier or subject.audits_of_this_meaning():
        return None
    return Message(
        f"Review {counted(n_earlier, 'label')} from before the meaning changed, the most likely "
        "affected first. Once ten or so in a row stand, you may draw an audit.",
        "Use {review()}, and then {draw_audit()} with {new=True}.",
        kind="review",
        also="draw_audit",
        n_documents=n_earlier,
    )


def _settle(subject: Subject) -> Message | None:
    if not (n_disputed := len(disputed(subject.standing()))):
        return None
    cause = f"Coders disagree on {counted(n_disputed, 'document')}."
    return Message(cause, "Decide with {settle()}.", kind="settle", n_documents=n_disputed)


def _answer(audit: Audit) -> Message | None:
    """The audit's first readings, and then its check."""
    if n_left := audit.counts()["n_unanswered"]:
        cause = f"Answer the audit: {counted(n_left, 'document')} to go."
        return Message(cause, "Go on with {audit_batch()}.", "audit_batch", n_documents=n_left)
    if not (n_due := audit.n_due()):
        return None
    standard, due = audit.standard(), f"Check the audit: {counted(n_due, 'document')}"
    if coder := standard["adjudicator"]:
        cause = f"{due} for the adjudicator, {coder}, to read."
        remedy = 'Go on with {reread_batch()} and {coder="{coder}"}.'
        return Message(cause, remedy, "reread_batch", n_documents=n_due, coder=coder)
    cause, remedy = f"{due} to read again.", "Go on with {reread_batch()}."
    if standard["kind"] == "coder":
        cause += " A second person, under their own name, would also find what you always miss."
        remedy = "Go on with {reread_batch()} and {coder=}."
    return Message(cause, remedy, "reread_batch", n_documents=n_due)


def _label_or_draw(subjects: Subjects, unaudited: list[Subject], recall_target: float) -> Message:
    """By the stop signal. A batch and an audit serve all subjects, so none needs choosing."""
    is_first = not audit_numbers(subjects)
    draw = Message("", "{draw_audit()}" if is_first else "{draw_audit()} and {new=True}")
    for subject in unaudited:
        signal = signal_without_download(subject, recall_target)
        if signal.stop:
            continue
        cause, remedy, more = signal.message, "Get documents from {next_batch()}.", {}
        if not can_learn(subject):
            cause = "Label documents. The learner needs some of each kind."
        elif not math.isnan(signal.stability):  # on a hard subject it may never say stop
            remedy += " If your time is up, go on with {draw}."
            more = {"also": "draw_audit", "draw": draw}
        return subjects.about(subject, Message(cause, remedy, "next_batch", **more))
    why = "You can stop labelling for every subject." if subjects.several else signal.message
    what = "an audit." if is_first else "a new audit: none covers every subject as now defined."
    return Message(
        f"{why} Draw {what}",
        "Use {draw}, after a look at the doubtful labels with {review()}.",
        kind="draw_audit",
        also="review",
        draw=draw,
    )


def _extend(subjects: Subjects) -> Message | None:
    latest = (AuditSample.of(one, max(one.audits_of_this_meaning())) for one in subjects)
    n_added = len(subjects.first.documents.ids) - max(sample.n_in_frame for sample in latest)
    if not n_added:
        return None
    cause = f"Extend the audit to the {counted(n_added, 'document')} added since it was drawn."
    return Message(cause, "Use {draw_audit()}.", "draw_audit", also="estimate", n_documents=n_added)


def _questions(subjects: Subjects) -> Message | None:
    if (due := open_questions(subjects)).empty:
        return None
    return Message(
        f"Answer {listing(due.explode().unique())} for {counted(len(due), 'relevant document')}. "
        "They come in random order, so you may stop early.",
        "Go on with {audit_batch()}, and see what they say with {answers()}.",
        kind="audit_batch",
        also="answers",
        n_documents=len(due),
    )


def _results(audit: Audit) -> Message:
    remedy = (
        "See what was missed with {estimate()}, get your finding with {prevalence()}, and take the "
        "documents with {export()}."
    )
    if not (standard := audit.standard())["unchecked"]:
        return Message("The audit is finished.", remedy, kind="estimate")
    how = "They use {reread_batch()} and {coder=}. "
    if standard["adjudicator"]:
        how = "Name them with {draw_audit()}, {n=0} and {adjudicator=}. "
    return Message(
        "The audit is finished, but nobody has checked its only coder. A second person can, under "
        "their own name.",
        how + remedy,
        kind="estimate",
        also="reread_batch",
    )
