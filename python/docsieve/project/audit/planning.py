"""Planning: the widths that an audit would give, and the readings that a difference needs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from docsieve.errors import InputError
from docsieve.messages import Message
from docsieve.methods.query.stored import project_query
from docsieve.progress import bar, say
from docsieve.project.audit.audit import audit_numbers
from docsieve.project.audit.drawing import Frame, StoredAudit, check_size
from docsieve.project.audit.groups import FIRST, SECOND, planned_sides
from docsieve.project.retrieval.retrievals import can_learn
from docsieve.project.state.subject import Subject, Subjects
from docsieve.stats.audit import checking, planning
from docsieve.stats.audit.design import Design, design
from docsieve.stats.audit.sample import KNOWN, Sample
from docsieve.stats.audit.terms import Term

_USUAL_LABELS = 300
_SEED = 48_271  # not one with which a user may have made up a column, or the draw would follow it
_FIRST_SIZE, _LARGEST_SIZE = 200, 6400
_MOST_SIMULATED = 50_000  # documents; beyond that, a corpus's size hardly matters
_KEYWORD_RECALL, _KEYWORD_PRECISION = 0.5, 0.6  # taken for a subject that has no learner yet


class _Prospect(NamedTuple):
    """A subject before a draw: its ``sample`` so far, and each document's probability of being
    relevant in ``truth``."""

    sample: Sample
    truth: np.ndarray

    def drawing(self, plan: Design, drawn: np.ndarray) -> Sample:
        known = self.sample.known
        return replace(
            self.sample, strata=np.where(known, KNOWN, plan.strata), drawn=drawn & ~known
        )


class _Outlook:
    """A new audit of these subjects, or more of their latest one. Arrays leave out empty texts."""

    def __init__(self, subjects: Subjects, *, new: bool) -> None:
        numbers, documents = audit_numbers(subjects), subjects.first.documents
        self._stored = StoredAudit(subjects, numbers[-1]) if numbers and not new else None
        n_documents = len(self._stored.drawn) if self._stored else len(documents.ids)
        self._rows = np.flatnonzero(documents.has_text[:n_documents])
        self.ids, self.drawn = documents.ids[self._rows], np.zeros(len(self._rows), bool)
        self.prospects: dict[Subject, _Prospect] = {}
        if self._stored:
            self.drawn = self._stored.drawn[self._rows]
            for one in self._stored.samples:
                sample = one.arrays(len(one.progress))
                is_fitted = one.draws.are_known and len(one.ids) == len(sample)
                truth = one.draws.expected if is_fitted else _truth(one.subject, sample, self._rows)
                self.prospects[one.subject] = _Prospect(sample, truth)
            return
        self._frame = Frame(*(own[:, self._rows] for own in Frame.of(subjects).require_unknown()))
        for subject, labels, unknown, _, probability, tiers in zip(
            subjects, *self._frame, strict=True
        ):
            retrieved = tiers == 2 if can_learn(subject) else _hits(subject)[self._rows]
            retrieved = np.where(unknown, retrieved, labels == 1)
            strata = np.where(unknown, 0, KNOWN)
            sample = Sample.read_once(strata, self.drawn, probability, retrieved, labels)
            self.prospects[subject] = _Prospect(sample, _truth(subject, sample, self._rows))

    def design(self, n: int) -> Design:
        if self._stored:
            return Design(*(column[self._rows] for column in self._stored.plan))
        return self._frame.design(n, np.random.default_rng(_SEED))

    @property
    def n_left(self) -> int:
        return int(((self.design(_FIRST_SIZE).strata != KNOWN) & ~self.drawn).sum())


def _hits(subject: Subject) -> np.ndarray:
    if subject.settings.keywords is None:
        return np.zeros(len(subject.documents.ids), bool)
    query = project_query(subject.settings.keywords)
    return subject.documents.matches([query])[query]


def _truth(subject: Subject, sample: Sample, rows: np.ndarray) -> np.ndarray:
    """The learner's probabilities. Without a learner, those of typical keywords."""
    if can_learn(subject):
        return sample.probability
    hits = _hits(subject)[rows]
    if not hits.any():
        raise InputError(
            f"Nothing is known yet of how many documents are about {subject.name}.",
            "Label some of each kind first, or guess a share for {plan()}.",
            kind="no_learner",
        )
    cause = (
        f"There is no learner yet, so this takes the keywords to have a recall of "
        f"{_KEYWORD_RECALL} and a precision of {_KEYWORD_PRECISION}."
    )
    say(Message(cause, "Plan again after some labelling.", kind="no_learner"))
    n_missed = hits.sum() * _KEYWORD_PRECISION * (1 / _KEYWORD_RECALL - 1)
    return np.where(hits, _KEYWORD_PRECISION, min(n_missed / max((~hits).sum(), 1), 0.5))


def audit_widths(subjects: Subjects, sizes: Iterable[int]) -> pd.DataFrame:
    """As `Project.audit_widths` describes them."""
    outlook = _Outlook(subjects, new=True)
    n_left = outlook.n_left
    plans = {n: outlook.design(n) for n in (min(check_size(size), n_left) for size in sizes)}

    def own(subject: Subject) -> pd.DataFrame:
        prospect, rows = outlook.prospects[subject], []
        for size, plan in bar("Planning the audit", plans.items()):
            widths = planning.score_widths(prospect.drawing(plan, plan.draw(size)), prospect.truth)
            rows.append({"size": size} | {f"{name}_width": one for name, one in widths.items()})
        return pd.DataFrame(rows)

    return subjects.stacked(own)


def contrast_widths(
    subjects: Subjects, contrast: Mapping[str, Any], sizes: Iterable[int], new: bool
) -> pd.DataFrame:
    """As `Project.contrast_widths` describes them."""
    outlook, sizes = _Outlook(subjects, new=new), list(map(check_size, sizes))
    sides = planned_sides(subjects.first.documents, outlook.ids, contrast)
    terms = sides.terms(len(outlook.ids))

    def own(subject: Subject) -> pd.DataFrame | None:
        if subject not in outlook.prospects:
            return None
        widths = _width_of(outlook.prospects[subject], outlook.drawn, sides.codes, terms)
        rows = []
        for size in bar("Planning the contrast", sizes):
            usual = outlook.design(size)
            planned = usual.for_contrast(outlook.drawn, sides.codes == FIRST, sides.codes == SECOND)
            rows.append((size, widths(usual, size), widths(planned, size)))
        return pd.DataFrame(rows, columns=["size", "usual_width", "planned_width"])

    return subjects.stacked(own)


def _width_of(
    prospect: _Prospect, drawn: np.ndarray, sides: np.ndarray, terms: list[Term] | None = None
) -> Callable[[Design, int], float]:
    """From a design and a number of further draws to the contrast's width."""

    def width(plan: Design, n: int) -> float:
        sample = prospect.drawing(plan, plan.draw(n, drawn))
        return planning.contrast_width(sample, prospect.truth, sides, terms)

    return width


def plan(
    n_documents: int,
    share: float,
    difference: float,
    *,
    first_group: float = 0.5,
    seconds: float = 20,
    adjudicator: bool = False,
) -> pd.DataFrame:
    """The reading that it takes to find a difference between two groups, before any label.

    The plan is for a typical learner after 300 labels, and a coder who seldom errs. Once there are
    labels, `Project.plan` goes by your own learner.

    Parameters
    ----------
    n_documents : int
        The size of the corpus.
    share : float
        Your guess at the share of it that is relevant, such as 0.04.
    difference : float
        The smallest difference in that share that matters, such as 0.02 for two points.
    first_group : float
        The share of the documents that is in the first of the two groups.
    seconds : float
        The time that one reading takes.
    adjudicator : bool
        Whether an adjudicator will check the answers, which takes a larger check.

    Returns
    -------
    pandas.DataFrame
        For the ``method`` docsieve and for random coding: the ``labels``, ``audit`` documents and
        ``checks`` with which the 95% interval excludes zero four times in five, and their sum in
        ``readings`` and ``hours``. A note says so if random coding would do as well.

    Examples
    --------
    >>> import docsieve as ds
    >>> ds.plan(n_documents=5000, share=0.04, difference=0.04)["method"].tolist()
    ['docsieve', 'random coding']
    """
    _check_shares(share=share, difference=difference, first_group=first_group)
    if not isinstance(n_documents, Real) or not n_documents >= 2 * _USUAL_LABELS:
        cause = f"must be {2 * _USUAL_LABELS} or more; got {n_documents!r}."
        raise InputError(cause, "Read a smaller corpus whole.", argument="n_documents")
    if difference > (largest := share / min(first_group, 1 - first_group)):
        cause = f"can be {largest:.3g} at most where {share:g} of all documents are relevant."
        raise InputError(cause, "Two percentage points are 0.02.", argument="difference")
    n = min(int(n_documents), _MOST_SIMULATED)
    truth = planning.typical_learner(share, n)
    labelled = np.argsort(np.argsort(np.abs(truth - 0.5))) < _USUAL_LABELS
    labels, nobody = 1.0 * (np.random.default_rng(0).random(n) < truth), np.zeros(n, bool)
    sample = Sample.read_once(np.where(labelled, KNOWN, 0), nobody, truth, truth > 0.5, labels)
    sides = np.where(np.arange(n) < np.clip(first_group * n, 1, n - 1), FIRST, SECOND)
    widths = _width_of(_Prospect(sample, truth), nobody, sides)

    def width(size: int) -> float:
        return widths(
            design(~labelled, truth, 2 * (truth > 0.5), size, np.random.default_rng(0)), size
        )

    n_audit = _size_needed(width, difference, n - _USUAL_LABELS)
    sizes = (first_group * n_documents, (1 - first_group) * n_documents)
    at_random = planning.random_readings(share, difference, sizes, int(n_documents))
    return _table(_USUAL_LABELS, n_audit, at_random, seconds, alone=not adjudicator)


def plan_project(
    subjects: Subjects,
    difference: float,
    contrast: Mapping[str, Any] | None,
    seconds: float,
    adjudicator: bool,
) -> pd.DataFrame:
    """As `Project.plan` describes it."""
    _check_shares(difference=difference)
    outlook = _Outlook(subjects, new=False)
    n, numbers = len(outlook.ids), audit_numbers(subjects)
    adjudicator = adjudicator or bool(numbers and subjects.first.audits.adjudicator(numbers[-1]))
    codes, terms = np.where(np.random.default_rng(1).random(n) < 0.5, FIRST, SECOND), None
    if contrast is not None:
        sides = planned_sides(subjects.first.documents, outlook.ids, contrast)
        codes, terms = sides.codes, sides.terms(n)

    def own(subject: Subject) -> pd.DataFrame | None:
        if subject not in outlook.prospects:
            return None
        prospect = outlook.prospects[subject]
        widths = _width_of(prospect, outlook.drawn, codes, terms)

        def width(size: int) -> float:
            plan = outlook.design(size).for_contrast(outlook.drawn, codes == FIRST, codes == SECOND)
            return widths(plan, size)

        is_enough = outlook.drawn.any() and planning.DETECTABLE * width(0) <= difference
        n_audit = 0 if is_enough else _size_needed(width, difference, outlook.n_left)
        sizes = ((codes == FIRST).sum(), (codes == SECOND).sum())
        share = prospect.truth[np.isin(codes, (FIRST, SECOND))].mean()
        at_random = planning.random_readings(share, difference, sizes, n)
        return _table(0, n_audit, at_random, seconds, alone=not adjudicator)

    return subjects.stacked(own)


def _check_shares(**given: float) -> None:
    for argument, value in given.items():
        if not (isinstance(value, Real) and 0 < value < 1):
            cause = f"must lie between 0 and 1, such as 0.02 for 2%; got {value!r}."
            raise InputError(cause, argument=argument)


def _size_needed(width: Callable[[int], float], difference: float, n_left: int) -> float:
    """Double the audit until it will do, and interpolate. NaN if the largest tried will not."""
    wanted, tried = difference / planning.DETECTABLE, {}
    sizes = _FIRST_SIZE * 2 ** np.arange(np.log2(_LARGEST_SIZE / _FIRST_SIZE) + 1)
    for size in bar("Planning the audit", np.unique(np.minimum(sizes, n_left)).astype(int)):
        tried[size] = max(width(size), 1e-9)
        if tried[size] <= wanted:
            last_sizes, widths = np.log(list(tried.items())[:-3:-1]).T
            return min(
                10 * np.ceil(np.exp(np.interp(np.log(wanted), widths, last_sizes)) / 10), size
            )
    return np.nan


def _table(
    n_labels: int, n_audit: float, at_random: int, seconds: float, *, alone: bool
) -> pd.DataFrame:
    if not (isinstance(seconds, Real) and seconds > 0):
        raise InputError(f"must be above 0; got {seconds!r}.", argument="seconds")
    n_checks = checking.check_size(int(n_audit), 1, alone=alone) if n_audit > 0 else n_audit
    parts = {"labels": [n_labels, 0], "audit": [n_audit, at_random], "checks": [n_checks, 0]}
    table = pd.DataFrame(parts).astype("Int64")
    table["readings"] = table.sum(axis=1, skipna=False)
    table["hours"] = table["readings"].astype(float) * seconds / 3600
    table.insert(0, "method", ["docsieve", "random coding"])
    if np.isnan(n_audit):
        cause = f"An audit of {_LARGEST_SIZE:,} documents would not find so small a difference."
        say(Message(cause, "Plan for a larger {difference=}.", kind="out_of_reach"))
    elif at_random <= table["readings"][0]:
        cause = "For this difference, coding at random would do as well, with no more reading."
        say(Message(cause, kind="random_will_do"))
    return table
