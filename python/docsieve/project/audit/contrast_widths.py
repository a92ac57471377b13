"""The width to expect of a contrast's interval, before any document is drawn for it."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from docsieve.progress import bar
from docsieve.project.audit.audit import audit_numbers
from docsieve.project.audit.drawing import Frame, StoredAudit, check_size
from docsieve.project.audit.groups import planned_sides
from docsieve.project.state.subject import Subject, Subjects
from docsieve.stats.audit.contrast import expected_width, plan_contrast
from docsieve.stats.audit.design import design
from docsieve.stats.audit.intervals import Audit


def contrast_widths(
    subjects: Subjects, contrast: Mapping[str, Any], sizes: Iterable[int], new: bool
) -> pd.DataFrame:
    """For each ``size`` of draw, the ``usual_width``, and the ``planned_width`` if it is drawn for
    the contrast. Both take the learner's probabilities as true."""
    documents, numbers = subjects.first.documents, audit_numbers(subjects)
    stored = StoredAudit(subjects, numbers[-1]) if numbers and not new else None
    sides = planned_sides(documents, stored.ids if stored else documents.ids, contrast)
    if stored:
        so_far = {sample.subject: sample.audit for sample in stored.samples}
    else:
        frame = Frame.of(subjects)
        so_far = dict(zip(subjects, map(_undrawn, frame.known, frame.chance), strict=True))

    designs = {}
    for size in map(check_size, sizes):
        if stored:
            plan, earlier, usual = stored.plan, stored.drawn, stored.extended(size)
        else:
            random = np.random.default_rng(0)
            plan = design(np.isnan(frame.known), frame.chance, frame.groups, size, random)
            earlier, usual = np.zeros(len(sides), bool), plan.sample(size)[0]
        chance = np.array([audit.chance for audit in so_far.values()])
        split, planned = plan_contrast(plan, earlier, chance, sides, size)
        designs[size] = [(plan.strata, usual), (split.strata, planned)]

    def own(subject: Subject) -> pd.DataFrame | None:
        if subject not in so_far:
            return None
        rows = [
            (
                size,
                *(expected_width(so_far[subject], strata, drawn, sides) for strata, drawn in pair),
            )
            for size, pair in bar("Planning the contrast", designs.items())
        ]
        return pd.DataFrame(rows, columns=["size", "usual_width", "planned_width"])

    return subjects.stacked(own)


def _undrawn(known: np.ndarray, chance: np.ndarray) -> Audit:
    n = len(known)
    return Audit(np.zeros(n, int), chance, np.zeros(n, bool), known).with_known(~np.isnan(known))
