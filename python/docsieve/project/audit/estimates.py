"""What an audit says of the retrievals, and of the coders' errors."""

from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from docsieve.project.audit.findings import contrast_table
from docsieve.project.audit.groups import Sides
from docsieve.project.audit.sample import AuditSample
from docsieve.stats.audit.measures import UNKNOWN, Figure, number_relevant, scores, shares

INTERVAL = ["estimate", "low", "high"]


def _scores(sample: AuditSample, name: str) -> dict[str, Figure]:
    return scores(sample.scoring(name), sample.retrieved(name))


def estimates(sample: AuditSample) -> pd.DataFrame:
    """``retrieval``, ``measure``, ``estimate``, ``low`` and ``high``."""
    relevant = {"relevant": number_relevant(sample.draws)}
    rows = [
        {"retrieval": name, "measure": measure, **figure.interval()}
        for name in sample.subject.retrievals.names()
        for measure, figure in (_scores(sample, name) | relevant).items()
    ]
    return pd.DataFrame(rows, columns=["retrieval", "measure", *INTERVAL])


def differences(sample: AuditSample) -> pd.DataFrame:
    """``first`` less ``second``, for each pair of retrievals and each ``measure``."""
    names = filter(sample.can_score, sample.subject.retrievals.names())
    each, rows = {name: _scores(sample, name) for name in names}, []
    for first, second in combinations(each, 2):
        both = sample.scoring(first, second)
        paired = [scores(both, sample.retrieved(name)) for name in (first, second)]
        for measure, own in each[first].items():
            estimate = own.estimate - each[second][measure].estimate
            figure = Figure(estimate, (paired[0][measure] - paired[1][measure]).draws)
            rows.append({"first": first, "second": second, "measure": measure, **figure.interval()})
    return pd.DataFrame(rows, columns=["first", "second", "measure", *INTERVAL])


def wrong_readings(sample: AuditSample) -> Figure:
    """The share of the firm first readings that the standard would reverse."""
    first = sample.arrays(sample.n_waves_used, first_only=True)
    if sample.readings.again.empty or not (n_firm := (first.yes + first.no).sum()):
        return UNKNOWN
    balance = (first.no - first.yes).astype(float)
    wrong = first.yes.sum() + sample.draws.sums(np.where(first.read, 0, -1), 1, balance)[0]
    return Figure(float(first.yes.sum() + balance @ sample.draws.expected) / n_firm, wrong / n_firm)


class _WithReaders(AuditSample):
    """A sample that scores readers as they stand now, beside the frozen retrievals."""

    @cached_property
    def answers(self) -> dict[str, pd.Series]:
        """By reader, 1, 0 or NaN for each document; but not the readers that follow an audit."""
        answers = self.subject.reader_answers()
        return {name: own["relevant"].reindex(self.ids) for name, own in answers.items()}

    def flags(self, name: str) -> pd.DataFrame:
        if name not in self.answers:
            return super().flags(name)
        answers, about = self.answers[name], self.subject.predictions.readers()[name]
        relevant, used = answers == 1, self.ids.isin(list(dict(about.get("example_labels", []))))
        if answers.isna().any():
            others = super().flags(self.subject.retrievals.names()[0])
            relevant = relevant.mask(answers.isna(), others["relevant"])
            used = used | others["used"]
        return pd.DataFrame({"relevant": relevant, "used": used})


def side_by_side(sample: AuditSample, sides: Sides | None) -> pd.DataFrame:
    """A row per retrieval and reader, as `Audit.side_by_side` describes it."""
    sample, rows = _WithReaders(sample.subject, sample.number), []
    if sides is None:
        corrected = shares(sample.draws, np.zeros(len(sample.ids), int), 1)[0].interval()
    else:
        corrected = contrast_table(sample, sides).loc[0, INTERVAL].to_dict()
    frozen = sample.subject.retrievals.names()
    for name in dict.fromkeys([*frozen, *sample.answers] if frozen else []):
        row: dict[str, Any] = {"retrieval": name}
        retrieved = sample.retrieved(name)
        if (answers := sample.answers.get(name)) is not None:
            row |= {"n_read": answers.count(), "n_unread": answers.isna().sum()}
        for measure, figure in _scores(sample, name).items():
            row |= dict(zip(_with_ends(measure), figure.interval().values(), strict=True))
        as_retrieved = retrieved.mean() if sides is None else sides.difference(retrieved)
        rows.append(row | {"as_retrieved": as_retrieved, **corrected})
    scored = [name for measure in ("recall", "precision", "f1") for name in _with_ends(measure)]
    columns = ["retrieval", "n_read", "n_unread", *scored, "as_retrieved", *INTERVAL]
    return pd.DataFrame(rows, columns=columns).astype({"n_read": "Int64", "n_unread": "Int64"})


def _with_ends(measure: str) -> list[str]:
    return [measure, f"{measure}_low", f"{measure}_high"]
