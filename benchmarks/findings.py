"""The error and coverage of prevalence by group, and how often a contrast finds what is not there.

python benchmarks/findings.py [--audits 200] [--cache FOLDER] [NAME ...]

A project gets 300 labels and freezes its learner and its bare keyword query. Audits of 400 are then
drawn with the project's design, and answered with the true labels. A blind spot gives 60% of one
group's unlabelled relevant documents the scores of irrelevant ones. Needs DOCSIEVE_DATA.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from audited import SIZE, SOCIAL, load, parser, show, train
from scipy.stats import chi2_contingency

from docsieve.corpus.dates import read_dates
from docsieve.stats.audit.contrast import FIRST, SECOND, contrast, plan_contrast
from docsieve.stats.audit.design import design
from docsieve.stats.audit.intervals import Audit
from docsieve.stats.audit.prevalence import Finding, Prevalence
from docsieve.stats.audit.selection_bias import corrected_labels

BLIND = 0.6
COLUMNS = {
    **{f"reuters:{topic}": ["month", "week"] for topic in ("crude", "grain", "ship")},
    "manifestos:Immigration": ["party"],
    SOCIAL: ["party", "year"],
    **{f"police:{event}": ["day"] for event in ("KILL", "ARREST", "FORCE")},
}


class Trained(NamedTuple):
    """What an audit is drawn from. ``retrieved_by`` is 2 for the learner, 1 for keywords alone."""

    truth: np.ndarray
    unknown: np.ndarray
    chance: np.ndarray
    retrieved_by: np.ndarray

    @property
    def retrieved(self) -> np.ndarray:
        return self.retrieved_by == 2

    def blind_to(self, member: np.ndarray, random: np.random.Generator) -> "Trained":
        exposed = np.flatnonzero(member & self.truth & self.unknown)
        hidden = random.choice(exposed, round(BLIND * len(exposed)), replace=False)
        source = np.arange(len(member))
        source[hidden] = random.choice(np.flatnonzero(self.unknown & ~self.truth), len(hidden))
        return self._replace(chance=self.chance[source], retrieved_by=self.retrieved_by[source])

    def audit(self, random: np.random.Generator, sides: np.ndarray | None = None) -> Audit:
        plan = design(self.unknown, self.chance, self.retrieved_by, SIZE, random)
        drawn = plan.sample(SIZE)[0]
        if sides is not None:
            plan, drawn = plan_contrast(plan, np.zeros_like(drawn), self.chance, sides, SIZE)
        return Audit(plan.strata, self.chance, drawn, self.truth.astype(float))


def prepared(name: str, cache: Path | None) -> Trained:
    subject = train(name, cache)
    return Trained(subject.truth, np.isnan(subject.known), subject.chance, subject.groups)


def by_group(trained: Trained, groups: np.ndarray, n_audits: int) -> dict[str, float]:
    """Errors are those of the groups' shares, with each group counted once."""
    random, sizes = np.random.default_rng(0), np.bincount(groups)
    counts = np.bincount(groups, trained.truth)
    largest = np.argsort(-np.bincount(groups, trained.truth & trained.unknown))[:3]

    def read(trained: Trained, chosen: Iterable[int]) -> Iterator[tuple[float, ...]]:
        audit, retrieved = trained.audit(random), trained.retrieved
        prevalence = Prevalence(audit, retrieved, groups, len(sizes))
        by_design = np.bincount(groups, corrected_labels(audit, retrieved))
        raw = np.bincount(groups, retrieved)
        for group in chosen:
            *found, flagged = prevalence.draws(group).finding()
            found = np.array([*found, by_design[group], raw[group]])
            yield *(found - counts[group]) / sizes[group], flagged

    usual, blind = [], []
    for group in np.resize(largest, n_audits):
        usual += read(trained, range(len(sizes)))
        blind += read(trained.blind_to(groups == group, random), [group])
    columns = [*Finding._fields[:-1], "design", "raw", "flagged"]
    usual, blind = pd.DataFrame(usual, columns=columns), pd.DataFrame(blind, columns=columns)
    rmse = (usual[["estimate", "design", "raw"]] ** 2).mean() ** 0.5
    figures = {
        "groups": len(sizes),
        "rmse/design": rmse["estimate"] / rmse["design"],
        "rmse/raw": rmse["estimate"] / rmse["raw"],
        "width": usual.eval("high - low").mean(),
        "model width": usual.eval("model_high - model_low").mean(),
    }
    for prefix, errors in {"": usual, "blind: ": blind}.items():
        figures[f"{prefix}covers"] = errors.eval("low <= 0 <= high").mean()
        figures[f"{prefix}model covers"] = errors.eval("model_low <= 0 <= model_high").mean()
        figures[f"{prefix}flagged"] = errors["flagged"].mean()
    return figures


def halves(truth: np.ndarray, ratio: float, random: np.random.Generator) -> np.ndarray:
    """Two random halves, of which the first has ``ratio`` times the second's relevant documents."""
    n_relevant = round(truth.sum() * ratio / (1 + ratio))
    sides = np.full(len(truth), SECOND)
    for rows, n in ((truth, n_relevant), (~truth, len(truth) // 2 - n_relevant)):
        sides[random.choice(np.flatnonzero(rows), n, replace=False)] = FIRST
    return sides


def contrasts(
    trained: Trained, n_audits: int, ratio: float, blind: bool, planned: bool
) -> dict[str, float]:
    """How often each interval excludes zero, and a chi-squared test of the raw counts rejects."""
    random, rows = np.random.default_rng(0), []
    for _ in range(n_audits):
        sides = halves(trained.truth, ratio, random)
        own = trained.blind_to(sides == FIRST, random) if blind else trained
        found = contrast(own.audit(random, sides if planned else None), own.retrieved, sides)
        counts = np.bincount(2 * sides + own.retrieved, minlength=4).reshape(2, 2)
        rows.append((*found, chi2_contingency(counts, correction=False).pvalue < 0.05))
    table = pd.DataFrame(rows, columns=[*Finding._fields, "raw"])
    return {
        "excludes 0": table.eval("low > 0 or high < 0").mean(),
        "model": table.eval("model_low > 0 or model_high < 0").mean(),
        "raw count": table["raw"].mean(),
        "width": table.eval("high - low").mean(),
    }


CONTRASTS = {
    "no difference": (1, False, False),
    "no difference, blind spot": (1, True, False),
    "no difference, blind spot, planned": (1, True, True),
    "twice as common": (2, False, False),
    "twice as common, planned": (2, False, True),
}


if __name__ == "__main__":
    asked = parser(__doc__, 200, COLUMNS).parse_args()
    tasks = {name: prepared(name, asked.cache) for name in asked.names}
    shares = {}
    for name, trained in tasks.items():
        metadata = load(name).to_pandas()
        for by in COLUMNS[name]:
            values = metadata[by] if by in metadata else read_dates(metadata["date"]).periods(by)
            shares[f"{name} by {by}"] = by_group(trained, pd.factorize(values)[0], asked.audits)
    show("Prevalence by group", shares)
    for case, settings in CONTRASTS.items():
        rows = {name: contrasts(one, asked.audits, *settings) for name, one in tasks.items()}
        show(f"Contrast: {case}", rows)
