"""What to do next in a project."""

from docsieve.messages import Message
from docsieve.project.audit.audit import Audit, audit_numbers
from docsieve.project.retrieval.retrievals import can_learn
from docsieve.project.state.codebook import meaning_question
from docsieve.project.state.labels import disputed
from docsieve.project.state.subject import Subject, Subjects


def next_step(subjects: Subjects) -> Message:
    """The first thing that any subject waits for. Its ``kind`` is the call that does it."""
    for subject in subjects:
        if step := _before_an_audit(subject):
            return subjects.about(subject, step)
    if not all(subject.audits_of_this_meaning() for subject in subjects):
        return _new_audit(is_first=not audit_numbers(subjects))
    audit = Audit(lambda: subjects, None)
    if audit.counts()["n_unanswered"]:
        return Message("Answer the audit.", "Go on with {audit_batch()}.", kind="audit_batch")
    if audit.n_due():
        adjudicator = audit.standard()["adjudicator"]
        cause = f"A sample of the answers is due a check{adjudicator and f' by {adjudicator}'}."
        return Message(cause, "Go on with {reread_batch()}.", kind="reread_batch")
    remedy = (
        "See what was missed with {estimate()}, get your finding with {prevalence()}, and take the "
        "documents with {export()}."
    )
    if audit.standard()["kind"] != "coder":
        return Message("The audit is finished.", remedy, kind="estimate")
    offer = "A second person can, with {reread_batch()} under their own {coder=}."
    cause = "The audit is finished, but nobody has checked its only coder."
    return Message(cause, f"{offer} {remedy}", kind="estimate")


def _before_an_audit(subject: Subject) -> Message | None:
    standing, codebook = subject.standing(), subject.codebook
    if standing.empty and subject.settings.keywords is None and not codebook.as_text():
        cause = "Give keywords, so that the learner has a start. Without any, it starts at random."
        return Message(cause, "Enter them with {revise()}.", kind="revise")
    if undecided := codebook.undecided(standing):
        return meaning_question(undecided[-1])
    if len(standing) and (standing["meaning"] < codebook.meaning_since).all():
        cause = "Check the labels that the change of meaning most likely affects."
        return Message(cause, "They come first in {review()}.", kind="review")
    if len(disputed(standing)):
        return Message("Coders disagree.", "Decide with {settle()}.", kind="settle")
    if not can_learn(subject) and not subject.audits_of_this_meaning():
        cause = "Label documents. The learner needs some of each kind."
        return Message(cause, "Get them from {next_batch()}.", kind="next_batch")
    return None


def _new_audit(is_first: bool) -> Message:
    if is_first:
        return Message(
            "Once you can stop labelling, review the labels and draw an audit.",
            "Use {next_batch()}, {review()} and {draw_audit()}.",
            kind="draw_audit",
        )
    return Message(
        "No audit covers every subject as its codebook now defines it.",
        "Once the labels are in order, draw one with {draw_audit()} and {new=True}.",
        kind="draw_audit",
    )
