"""How often a selection for a chosen recall is given, and how often it truly has that recall.

python benchmarks/chosen_recall.py [--audits 300] [--extended 20] [NAME ...]

"best" is the precision of the smallest selection on the same scores that truly has the recall. Of
the first audits, those that are called too small are extended by the readings that they ask for.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from audited import Subject, parser, show, simulate, train

from docsieve.stats.audit.extension import extend
from docsieve.stats.audit.recall_curve import cutoff_for_recall, selection, why_no_cutoff


def best_precision(subject: Subject, target: float) -> float:
    overruled = np.where(np.isnan(subject.known), subject.chance, 3 * subject.known - 1)
    found = np.cumsum(subject.truth[np.argsort(-overruled)])
    last = np.argmax(found >= target * found[-1])
    return found[max(last, int(np.nansum(subject.known)) - 1)] / max(
        last + 1, np.nansum(subject.known)
    )


def trial(subject: Subject, target: float, random: np.random.Generator) -> dict[str, float]:
    audit = subject.audit(subject.design(random))
    choice = cutoff_for_recall(audit, subject.chance, target)
    if choice is None:
        return {"given": False}
    chosen = selection(audit, subject.chance, choice.cutoff)
    recall, precision = chosen[subject.truth].mean(), subject.truth[chosen].mean()
    return {"given": True, "reached": recall >= target, "recall": recall, "precision": precision}


def extended(subject: Subject, target: float, random: np.random.Generator) -> dict[str, float]:
    plan = subject.design(random)
    first = subject.audit(plan)
    if cutoff_for_recall(first, subject.chance, target):
        return {}
    more = why_no_cutoff(first, subject.chance, target).more_readings
    if more is None:
        return {"too small": False}
    audit = replace(first, drawn=extend(plan, first.drawn, more, [first], [subject.learner]))
    choice = cutoff_for_recall(audit, subject.chance, target)
    figures = {"too small": True, "more": more, "then given": choice is not None}
    if choice is not None:
        chosen = selection(audit, subject.chance, choice.cutoff)
        figures["then reached"] = chosen[subject.truth].mean() >= target
    return figures


if __name__ == "__main__":
    options = parser(__doc__, 300)
    options.add_argument("--extended", type=int, default=20)
    asked = options.parse_args()
    subjects = {name: train(name, asked.cache) for name in asked.names}
    for target in (0.8, 0.9):
        rows = {}
        for name, subject in subjects.items():
            first = simulate(partial(trial, subject, target), asked.audits)
            first["best"] = best_precision(subject, target)
            later = simulate(partial(extended, subject, target), asked.extended)
            rows[name] = pd.concat([first, later])
        show(f"Target: {target}", rows)
        table = pd.DataFrame(rows).T
        reached = (table["given"] * table["reached"]).sum() / table["given"].sum()
        print(f"Reached by {reached:.3f} of all the selections given")
