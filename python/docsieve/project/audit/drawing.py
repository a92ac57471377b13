"""Drawing and extending an audit."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from docsieve.errors import InputError, counted
from docsieve.messages import Message
from docsieve.progress import say
from docsieve.project.audit.audit import audit_numbers
from docsieve.project.audit.groups import FIRST, SECOND, planned_sides
from docsieve.project.audit.sample import AuditSample
from docsieve.project.labelling.coding import Coding
from docsieve.project.labelling.gold import gold_met
from docsieve.project.retrieval.retrievals import (
    FOR_RECALL,
    LEARNER,
    can_learn,
    extend_for_audit,
    freeze_for_audit,
)
from docsieve.project.state.labels import disputed
from docsieve.project.state.subject import Subject, Subjects
from docsieve.stats.audit.design import Design, design
from docsieve.stats.audit.sample import KNOWN, inclusion_probabilities
from docsieve.stats.audit.sharpening import sharpened
from docsieve.store.audits import Draw

if TYPE_CHECKING:
    from docsieve.methods.loop import LearningLoop

USUAL_SIZE = 400

Contrast = Mapping[str, Any] | None  # the arguments of `Audit.contrast`

_LEAST_SIZE = 20
_IN_THE_LEARNER = (LEARNER, FOR_RECALL, "keywords")  # methods that tell its score nothing new
_ALREADY_DRAWN = Message(
    "Nothing more was drawn, since the last draw had this size and seed, and is not yet answered.",
    "To draw more now, give another {seed=}.",
    kind="already_drawn",
)


class Frame(NamedTuple):
    """What is known before an audit, as arrays of subjects by documents.

    Attributes
    ----------
    labels : 1 or 0, else NaN.
    unknown : whether a document could be drawn, having a text and no label.
    score, probability : the learner's, as it is and as other predictions sharpen it. A training
        document's ``probability`` leaves its own label out.
    tiers : 2 if the learner retrieves the document, 1 if only another retrieval does, else 0.
    """

    labels: np.ndarray
    unknown: np.ndarray
    score: np.ndarray
    probability: np.ndarray
    tiers: np.ndarray

    @classmethod
    def of(cls, subjects: Subjects) -> "Frame":
        """The frame as the project stands now."""
        documents = subjects.first.documents
        labels = [one.present_labels().astype(float).reindex(documents.ids) for one in subjects]
        predicted = map(np.array, zip(*map(_predicted, subjects), strict=True))
        return cls(np.array(labels), np.isnan(labels) & documents.has_text, *predicted)

    def require_unknown(self) -> "Frame":
        """Itself, if there is anything to draw."""
        if not self.unknown.any():
            raise InputError("Every document has a label, so there is nothing to audit.")
        return self

    def design(self, n: int, random: np.random.Generator) -> Design:
        """The design for a sample of about ``n``."""
        return design(self.unknown, self.probability, self.tiers, n, random)


def _predicted(subject: Subject) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    ids, loop = subject.documents.ids, subject.loop(subject.firm_labels(with_audit=False))
    readers = subject.predictions.table().set_index("doc_id").groupby("reader")["relevant"]
    others = {name: answers.reindex(ids).to_numpy(float) for name, answers in readers}
    tiers, by_others = np.zeros(len(ids), int), np.zeros(len(ids), bool)
    for row in subject.retrievals.listed().itertuples():
        frozen = subject.retrievals.table(row.name).set_index("doc_id")["relevant"]
        retrieved = frozen.reindex(ids).to_numpy(float)
        if row.name == LEARNER:
            tiers[retrieved == 1] = 2
        by_others |= retrieved == 1
        if row.method not in _IN_THE_LEARNER:
            others.setdefault(row.name, retrieved)
    if not tiers.any() and can_learn(subject):
        tiers[loop.margins() > 0] = 2
    probability = _hedged(sharpened(loop.scores(), tiers, list(others.values())), loop).copy()
    if can_learn(subject):
        probability[sorted(loop.labels)] = loop.learner.held_out_
    return loop.scores(), probability, np.maximum(tiers, by_others)


def _hedged(probability: np.ndarray, loop: "LearningLoop") -> np.ndarray:
    """The probabilities, halfway to the learner's scores without its readers.

    A reader that shares its blind spots makes it too sure of them, and the audit must look there.
    """
    from_texts = getattr(loop.learner, "scores_from_texts_", None)
    return probability if from_texts is None else (probability + from_texts) / 2


def check_size(n: float) -> int:
    if n < _LEAST_SIZE or n != int(n):
        raise InputError(
            f"An audit needs a whole number of {_LEAST_SIZE} documents or more; got {n}."
        )
    return int(n)


def advice(subjects: Subjects, n: int | None) -> dict[str, Any]:
    """The ``size`` given or else the usual one, and the ``doubts`` about drawing it now."""
    standing = subjects.standing()
    n_labelled = (standing.groupby("doc_id")["subject"].nunique() == len(subjects.chosen)).sum()
    half = max(int(subjects.first.documents.has_text.sum() - n_labelled) // 2, _LEAST_SIZE)
    size, doubts = n or min(USUAL_SIZE, half), []
    for subject in subjects:
        own = []
        if not can_learn(subject) and LEARNER not in subject.retrievals.names():
            cause = "There is no learner to score yet. An audit tells more after the labelling."
            own.append(Message(cause, kind="no_learner"))
        if n_disputed := len(disputed(subject.standing())):
            cause = f"Coders disagree on {n_disputed:,} documents, which may be drawn too."
            own.append(Message(cause, "Settle them first with {settle()}.", kind="disputed"))
        doubts += [subjects.about(subject, doubt) for doubt in own]
    if size > half:
        cause = "This takes most of the unlabelled documents, and none can go back to training."
        doubts.append(Message(cause, kind="large_audit"))
    return {"size": size, "doubts": doubts}


class _Order(NamedTuple):
    """What a draw is asked to be."""

    number: int
    n: int
    seed: int
    contrast: Contrast
    question: str | None
    random: np.random.Generator


def draw(
    subjects: Subjects,
    n: int,
    seed: int,
    new: bool,
    contrast: Contrast,
    adjudicator: str | None,
    question: str | None,
) -> int:
    """Start an audit or extend the latest one, and return its number."""
    store = subjects.first.audits
    adjudicator = subjects.first.log.known_as(adjudicator or "")
    if question is not None:
        subjects.asking(question)  # refuses before anything freezes
    drawn: Draw | None
    while True:  # until no one else has drawn in the meantime
        draws, numbers = store.draws(), audit_numbers(subjects)
        random = np.random.default_rng([seed, len(draws)])
        if new or not numbers:
            number = int(draws["audit"].max()) + 1 if len(draws) else 1
            drawn = _start(
                subjects, _Order(number, check_size(n), seed, contrast, question, random)
            )
        else:
            number, stored = numbers[-1], StoredAudit(subjects, numbers[-1])
            stored.check_open(adjudicator)
            last = draws[draws["audit"] == number].iloc[-1][["n", "seed"]].tolist()
            is_rerun = last == [n, seed] and any(len(one.unanswered) for one in stored.samples)
            only_names = n == 0 and adjudicator
            order = _Order(number, n, seed, contrast, question, random)
            drawn = None if is_rerun or only_names else stored.extend(order)
            if is_rerun:
                say(_ALREADY_DRAWN)
        if drawn is None or store.save(drawn, len(draws)):
            if adjudicator:
                store.name_adjudicator(number, adjudicator)
            _answer_from_gold(subjects, number)
            return number


def _answer_from_gold(subjects: Subjects, number: int) -> None:
    """No one could read blind a document that coders have met as gold. The gold was set before the
    draw, so it stands as the first answer, which the check may draw like any other."""
    for subject in subjects.every:
        if number not in subject.audits_of_this_meaning() or (gold := gold_met(subject)).empty:
            continue
        gold = gold[gold["doc_id"].isin(AuditSample.of(subject, number).unanswered)]
        if len(gold):
            coding = Coding(Subjects([subject], subjects.every))
            coding.add("settle", gold, "", "From the gold.", "doc_id", "label", "people")
            cause = (
                f"The gold answers for {counted(len(gold), 'drawn document')}, which coders have "
                "met in practice or in a spot check."
            )
            note = Message(cause, kind="answered_from_gold", n_documents=len(gold))
            say(subjects.about(subject, note))


def _start(subjects: Subjects, order: _Order) -> Draw:
    documents = subjects.first.documents
    if order.contrast is not None:
        planned_sides(documents, documents.ids, order.contrast)  # refuses before anything freezes
    for subject in subjects:
        freeze_for_audit(subject)
    if not any(subject.retrievals.names() for subject in subjects):
        raise InputError("There is nothing to audit yet.", "Label some documents first.")
    frame = Frame.of(subjects).require_unknown()
    for doubt in advice(subjects, order.n)["doubts"]:
        say(doubt)
    plan, nobody = frame.design(order.n, order.random), np.zeros(len(documents.ids), bool)
    plan = _for_finding(plan, nobody, subjects, order, _own(subjects, frame, plan))
    waves = np.ones(len(nobody), int)
    return _as_draw(subjects, order, plan, plan.draw(order.n), waves, _own(subjects, frame, plan))


class StoredAudit:
    """An audit's design and draws so far, with a sample for each subject that it covers."""

    def __init__(self, subjects: Subjects, number: int) -> None:
        store, self.number = subjects.first.audits, number
        covered = [subject for subject in subjects.every if number in store.numbers(subject.number)]
        self.subjects = Subjects(covered, subjects.every)
        self.samples = [AuditSample.of(subject, number) for subject in covered]
        self._frame = frame = store.frame(number)
        self.plan = Design(*(frame[name].to_numpy() for name in Design._fields))
        self.drawn = frame["doc_id"].isin(store.items(number)["doc_id"]).to_numpy()

    def check_open(self, adjudicator: str) -> None:
        """Refuse to go on after a change of meaning, or under another adjudicator."""
        if any(sample.is_outdated for sample in self.samples):
            raise InputError(
                f"Audit {self.number} was drawn before the codebook's meaning changed, so it "
                "cannot go on.",
                "Start another with {new=True}.",
                kind="earlier_meaning",
            )
        standard = self.samples[0].standard
        present = "" if standard.unchecked else standard.adjudicator
        has_ruled = present and any(len(one.readings.by_adjudicator()) for one in self.samples)
        if has_ruled and adjudicator.casefold() not in ("", present.casefold()):
            raise InputError(
                f"{present} has begun to rule in audit {self.number}, and stays its adjudicator.",
                "Leave out {adjudicator=}, or start another audit with {new=True}.",
                kind="other_adjudicator",
            )

    def extend(self, order: _Order) -> Draw | None:
        """Documents that were added since come first, in strata of their own."""
        if order.n < 1 or order.n != int(order.n):
            raise InputError(
                f"An audit is extended by a whole number of 1 document or more; got {order.n}."
            )
        store, n, n_before = self.subjects.first.audits, int(order.n), len(self.drawn)
        plan, drawn, waves = self.plan, self.drawn, self._frame["wave"].to_numpy()
        own = {number: store.subject_frame(self.number, number) for number in self.subjects.names}
        n_added = len(self.subjects.first.documents.ids) - n_before
        if n_added:
            for sample in self.samples:
                extend_for_audit(sample.subject, sample.at_draw)
            frame = Frame(*(values[:, n_before:] for values in Frame.of(self.subjects)))
            later = frame.design(n, order.random)
            _check_enough(later.n_owed(np.zeros(n_added, bool)), n, "The added documents need")
            plan, drawn = plan.joined(later), np.append(drawn, later.draw(n))
            waves = np.append(waves, np.full(n_added, len(self.samples[0].progress) + 1))
            added = _own(self.subjects, frame, later)
            own = {key: pd.concat([own[key], added[key]], ignore_index=True) for key in own}
            say(_pooled(n_added))
        n_wanted = n - int(drawn[n_before:].sum())
        if n_wanted:
            plan = _for_finding(plan, drawn, self.subjects, order._replace(n=n_wanted), own)
            drawn = plan.draw(n_wanted, drawn)
        if (n_drawn := int(drawn.sum() - self.drawn.sum())) < n:
            cause = f"This audit had {counted(n_drawn, 'document')} left to draw."
            say(Message(cause, kind="audit_exhausted"))
        is_empty = not (n_drawn or n_added)
        return None if is_empty else _as_draw(self.subjects, order, plan, drawn, waves, own)


def _pooled(n_added: int) -> Message:
    return Message(
        f"The audit takes in the {counted(n_added, 'document')} added since it was drawn. The "
        "learner and the keywords, as they are now, say which of those are retrieved.",
        kind="audit_pooled",
    )


def _for_finding(
    plan: Design,
    drawn: np.ndarray,
    subjects: Subjects,
    order: _Order,
    own: Mapping[int, pd.DataFrame],
) -> Design:
    if order.question is not None:
        frame = own[subjects.asking(order.question).number]
        plan = plan.for_question((frame["probability"] * (frame["strata"] != KNOWN)).to_numpy())
    if order.contrast is None:
        return plan
    documents = subjects.first.documents
    sides = planned_sides(documents, documents.ids, order.contrast).codes
    plan = plan.for_contrast(drawn, sides == FIRST, sides == SECOND)
    _check_enough(plan.n_owed(drawn), order.n, "This contrast needs")
    return plan


def _check_enough(least: int, n: int, who_needs: str) -> None:
    if n < least:
        cause = f"{who_needs} {least} documents or more, so that every stratum is sampled; got {n}."
        raise InputError(cause, kind="small_audit", least=least)


def _own(subjects: Subjects, frame: Frame, plan: Design) -> dict[int, pd.DataFrame]:
    strata = np.where(frame.unknown, plan.strata, KNOWN)
    return {
        number: pd.DataFrame(
            {
                "strata": strata[row],
                "probability": frame.probability[row],
                "score": frame.score[row],
            }
        )
        for row, number in enumerate(subjects.names)
    }


def _as_draw(
    subjects: Subjects,
    order: _Order,
    plan: Design,
    drawn: np.ndarray,
    waves: np.ndarray,
    own: Mapping[int, pd.DataFrame],
) -> Draw:
    """The drawn documents go in random order, each with the subjects that it is unknown for."""
    ids, probability = subjects.first.documents.ids, inclusion_probabilities(plan.strata, drawn)
    asked = {subject: (table["strata"] != KNOWN).to_numpy() for subject, table in own.items()}
    rows = [
        (subject, ids[row], probability[row])
        for row in order.random.permutation(np.flatnonzero(drawn))
        for subject in asked
        if asked[subject][row]
    ]
    items = pd.DataFrame(rows, columns=["subject", "doc_id", "inclusion_probability"])
    frame = pd.DataFrame({"doc_id": ids, **plan._asdict(), "wave": waves})
    return Draw(order.number, int(order.n), order.seed, frame, own, items)
