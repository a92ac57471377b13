"""What an extension on sight of the answers, and hard cases, do to an audit's intervals.

python benchmarks/audit_designs.py [--audits 300] [NAME ...]

Extensions go from 300 to 600.

Hard cases: "rare" drops relevant documents until they are 0.2%, or five are left. "copies" repeats
each document a Zipf number of times, up to 100; its copies share its label only if they are read.
"blind spot" makes the 30 documents that the learner finds least likely relevant.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from audited import Subject, judged, parser, show, simulate, train

from docsieve.stats.audit.extension import extend
from docsieve.stats.audit.intervals import Audit, score_retrieval


def figures(name: str, subject: Subject, audit: Audit) -> dict[str, float]:
    scores = score_retrieval(audit, subject.learner)
    recall = judged(scores["recall"], subject.recall)
    return {
        f"{name}: coverage": recall["coverage"],
        f"{name}: width": recall["width"],
        f"{name}: error": recall["error"],
        f"{name}: precision's width": scores["precision"].high - scores["precision"].low,
    }


def extensions(subject: Subject, random: np.random.Generator) -> dict[str, float]:
    plan = subject.design(random, 300)
    first = subject.audit(plan, 300)
    drawn = extend(plan, first.drawn, 300, [first], [subject.learner])
    planned = figures("as planned", subject, subject.audit(plan, 600))
    return planned | figures("on sight", subject, replace(first, drawn=drawn))


def resampled(subject: Subject, times: np.ndarray) -> Subject:
    """Each document so many times. Only its first copy keeps a label that was given."""
    copied = Subject(*(values.repeat(times) for values in vars(subject).values()))
    first = np.diff(np.arange(len(times)).repeat(times), prepend=-1) > 0
    return replace(copied, known=np.where(first, copied.known, np.nan))


def hard_cases(subject: Subject, random: np.random.Generator) -> dict[str, float]:
    size, kept = len(subject.truth), ~subject.truth
    n_rare = max(round(0.002 * size), 5)
    kept[random.choice(np.flatnonzero(subject.truth), n_rare, replace=False)] = True
    truth = subject.truth.copy()
    truth[np.argsort(np.where(np.isnan(subject.known), subject.chance, 1))[:30]] = True
    cases = {
        "rare": resampled(subject, 1 * kept),
        "copies": resampled(subject, np.minimum(random.zipf(2.0, size), 100)),
        "blind spot": replace(subject, truth=truth),
    }
    found = {}
    for name, case in cases.items():
        found |= figures(name, case, case.audit(case.design(random)))
    return found


if __name__ == "__main__":
    asked = parser(__doc__, 300).parse_args()
    subjects = {name: train(name, asked.cache) for name in asked.names}
    for trial in (extensions, hard_cases):
        rows = {name: simulate(partial(trial, one), asked.audits) for name, one in subjects.items()}
        show(trial.__name__, rows)
