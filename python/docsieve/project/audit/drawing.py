"""Planning, drawing and extending an audit."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from docsieve.errors import InputError
from docsieve.messages import Message
from docsieve.progress import say
from docsieve.project.audit.audit import Audit, audit_numbers
from docsieve.project.audit.groups import planned_sides
from docsieve.project.audit.sample import AuditSample
from docsieve.project.retrieval.retrievals import FOR_RECALL, LEARNER, can_learn, freeze_for_audit
from docsieve.project.state.labels import disputed
from docsieve.project.state.subject import Subject, Subjects
from docsieve.stats.audit.contrast import least_for_contrast, plan_contrast
from docsieve.stats.audit.design import Design, design, expected_widths, inclusion_probabilities
from docsieve.stats.audit.extension import extend
from docsieve.stats.audit.intervals import KNOWN
from docsieve.stats.audit.sharpening import sharpened
from docsieve.store.audits import Draw

if TYPE_CHECKING:
    from docsieve.methods.loop import LearningLoop

USUAL_SIZE = 400

Contrast = Mapping[str, Any] | None  # the arguments of `Audit.contrast`

_LEAST_SIZE = 20
_IN_THE_LEARNER = (LEARNER, FOR_RECALL, "keywords")  # methods that tell its score nothing new


class Frame(NamedTuple):
    """What is known before an audit, as arrays of subjects by documents.

    Attributes
    ----------
    known : the labels as 1 or 0, else NaN.
    score, chance : the learner's probabilities, as they are and as other predictions sharpen them.
    groups : 2 if the learner retrieves the document, 1 if only another retrieval does, else 0.
    """

    known: np.ndarray
    score: np.ndarray
    chance: np.ndarray
    groups: np.ndarray

    @classmethod
    def of(cls, subjects: Subjects) -> "Frame":
        """The frame as the project stands now."""
        ids = subjects.first.documents.ids
        known = np.array([one.present_labels().astype(float).reindex(ids) for one in subjects])
        if not np.isnan(known).any():
            raise InputError("Every document has a label, so there is nothing to audit.")
        return cls(known, *map(np.array, zip(*map(_predicted, subjects), strict=True)))


def _predicted(subject: Subject) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    ids, loop = subject.documents.ids, subject.loop(subject.firm_labels(with_audit=False))
    readers = subject.predictions.table().set_index("doc_id").groupby("reader")["relevant"]
    others = {name: answers.reindex(ids).to_numpy(float) for name, answers in readers}
    groups, by_others = np.zeros(len(ids), int), np.zeros(len(ids), bool)
    for row in subject.retrievals.listed().itertuples():
        frozen = subject.retrievals.table(row.name).set_index("doc_id")["relevant"]
        retrieved = frozen.reindex(ids).to_numpy(float)
        if row.name == LEARNER:
            groups[retrieved == 1] = 2
        by_others |= retrieved == 1
        if row.method not in _IN_THE_LEARNER:
            others.setdefault(row.name, retrieved)
    if not groups.any() and can_learn(subject):
        groups[loop.margins() > 0] = 2
    chance = _hedged(sharpened(loop.scores(), groups, list(others.values())), loop)
    return loop.scores(), chance, np.maximum(groups, by_others)


def _hedged(chance: np.ndarray, loop: "LearningLoop") -> np.ndarray:
    """The chances, halfway to the learner's scores without its readers.

    A reader that shares its blind spots makes it too sure of them, and the audit must look there.
    """
    from_texts = getattr(loop.learner, "scores_from_texts_", None)
    return chance if from_texts is None else (chance + from_texts) / 2


def check_size(n: float) -> int:
    if n < _LEAST_SIZE or n != int(n):
        raise InputError(
            f"An audit needs a whole number of {_LEAST_SIZE} documents or more; got {n}."
        )
    return int(n)


def widths(subjects: Subjects, sizes: Iterable[int]) -> pd.DataFrame:
    """The intervals' widths to expect, were the learners' probabilities true."""
    frame = Frame.of(subjects)
    n_unknown = int(np.isnan(frame.known).any(axis=0).sum())
    sizes = dict.fromkeys(min(check_size(size), n_unknown) for size in sizes)
    expected = {
        size: expected_widths(frame.known, frame.chance, frame.groups, size) for size in sizes
    }

    def own(subject: Subject) -> pd.DataFrame:
        place = subjects.chosen.index(subject)
        return pd.DataFrame(
            {"size": size} | {f"{measure}_width": each[place] for measure, each in found.items()}
            for size, found in expected.items()
        )

    return subjects.stacked(own)


def advice(subjects: Subjects, n: int | None) -> dict[str, Any]:
    """The ``size`` given or else the usual one, and the ``doubts`` about drawing it now."""
    standing = subjects.standing()
    n_labelled = (standing.groupby("doc_id")["subject"].nunique() == len(subjects.chosen)).sum()
    half = max(int(len(subjects.first.documents.ids) - n_labelled) // 2, _LEAST_SIZE)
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


def draw(subjects: Subjects, n: int, seed: int, new: bool, contrast: Contrast = None) -> int:
    """Start an audit or extend the latest one, and return its number."""
    store = subjects.first.audits
    while True:  # until no one else has drawn in the meantime
        draws, numbers = store.draws(), audit_numbers(subjects)
        random = np.random.default_rng([seed, len(draws)])
        if new or not numbers:
            number = int(draws["audit"].max()) + 1 if len(draws) else 1
            drawn = _start(subjects, number, check_size(n), seed, random, contrast)
        else:
            number = numbers[-1]
            _check_meaning(subjects, number)
            repeated = draws[draws["audit"] == number].iloc[-1][["n", "seed"]].tolist() == [n, seed]
            if repeated and Audit(lambda: subjects, number).counts()["n_unanswered"]:
                return number  # the same call again, as when a script is rerun
            drawn = _extend(subjects, number, n, seed, random, contrast)
        if store.save(drawn, len(draws)):
            return number


def _check_meaning(subjects: Subjects, number: int) -> None:
    if any(sample.is_outdated for sample in Audit(lambda: subjects, number)._samples()):
        raise InputError(
            f"Audit {number} was drawn before the codebook's meaning changed, so it cannot go on.",
            "Start another with {new=True}.",
            kind="earlier_meaning",
        )


def _start(
    subjects: Subjects,
    number: int,
    n: int,
    seed: int,
    random: np.random.Generator,
    contrast: Contrast,
) -> Draw:
    documents = subjects.first.documents
    sides = None if contrast is None else planned_sides(documents, documents.ids, contrast)
    for subject in subjects:
        freeze_for_audit(subject)
    if not any(subject.retrievals.names() for subject in subjects):
        raise InputError("There is nothing to audit yet.", "Label some documents first.")
    known, score, chance, groups = Frame.of(subjects)
    for doubt in advice(subjects, n)["doubts"]:
        say(doubt)
    unknown = np.isnan(known)
    plan = design(unknown, chance, groups, n, random)
    drawn = plan.sample(n)[0]
    if sides is not None:
        plan, drawn = _for_contrast(plan, np.zeros_like(drawn), chance, sides, n)
    frame = pd.DataFrame({"doc_id": documents.ids, **plan._asdict()})
    own, asked = {}, dict(zip(subjects.names, unknown, strict=True))
    for place, subject_number in enumerate(subjects.names):
        strata = np.where(unknown[place], plan.strata, KNOWN)
        own[subject_number] = pd.DataFrame(
            {"strata": strata, "chance": chance[place], "score": score[place]}
        )
    return Draw(number, n, seed, frame, own, _items(frame, drawn, asked, random))


def _extend(
    subjects: Subjects,
    number: int,
    n: int,
    seed: int,
    random: np.random.Generator,
    contrast: Contrast,
) -> Draw:
    if n < 1 or n != int(n):
        raise InputError(f"An audit is extended by a whole number of 1 document or more; got {n}.")
    stored = StoredAudit(subjects, number)
    n_left = int(((stored.plan.strata != KNOWN) & ~stored.drawn).sum())
    if n > n_left:
        say(Message(f"This audit had {n_left:,} documents left to draw.", kind="audit_exhausted"))
    if contrast is None:
        plan, drawn = stored.plan, stored.extended(int(n))
    else:
        sides = planned_sides(subjects.first.documents, stored.ids, contrast)
        plan, drawn = _for_contrast(stored.plan, stored.drawn, stored.chance, sides, int(n))
    frame = pd.DataFrame({"doc_id": stored.ids, **plan._asdict()})
    asked = {sample.subject.number: sample.audit.strata != KNOWN for sample in stored.samples}
    return Draw(number, int(n), seed, frame, {}, _items(frame, drawn, asked, random))


class StoredAudit:
    """An audit's design and draws so far, with a sample for each subject that it covers."""

    def __init__(self, subjects: Subjects, number: int) -> None:
        store = subjects.first.audits
        covered = [subject for subject in subjects.every if number in store.numbers(subject.number)]
        self.samples = [AuditSample(subject, number) for subject in covered]
        self.chance = np.array([sample.audit.chance for sample in self.samples])
        frame = store.frame(number)
        self.ids = pd.Index(frame["doc_id"])
        self.plan = Design(*(frame[name].to_numpy() for name in Design._fields))
        self.drawn = self.ids.isin(store.items(number)["doc_id"])

    def extended(self, n: int) -> np.ndarray:
        """Who is drawn once ``n`` more are, for recall and precision."""
        audits = [sample.audit for sample in self.samples]
        retrieved = [sample.main_retrieval() for sample in self.samples]
        return extend(self.plan, self.drawn, n, audits, retrieved)


def _for_contrast(
    plan: Design, drawn: np.ndarray, chance: np.ndarray, sides: np.ndarray, n: int
) -> tuple[Design, np.ndarray]:
    least = least_for_contrast(plan, drawn, sides)
    if n < least:
        raise InputError(
            f"This contrast needs {least} documents or more, so that every stratum of each side is "
            f"sampled; got {n}.",
            kind="small_audit",
            least=least,
        )
    return plan_contrast(plan, drawn, chance, sides, n)


def _items(
    frame: pd.DataFrame,
    drawn: np.ndarray,
    asked: Mapping[int, np.ndarray],
    random: np.random.Generator,
) -> pd.DataFrame:
    """The drawn documents in random order, each with the subjects that it is ``asked`` about."""
    probability = inclusion_probabilities(frame["strata"].to_numpy(), drawn)
    rows = [
        (subject, frame["doc_id"].iat[row], probability[row])
        for row in random.permutation(np.flatnonzero(drawn))
        for subject in asked
        if asked[subject][row]
    ]
    return pd.DataFrame(rows, columns=["subject", "doc_id", "inclusion_probability"])
