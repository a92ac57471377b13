"""Readers and retrievals on one audit, each with the finding that it would have given."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from docsieve.project.audit.findings import contrast_table
from docsieve.project.audit.groups import Sides
from docsieve.project.audit.sample import AuditSample
from docsieve.stats.audit.intervals import count_relevant, score_retrieval

_MEASURES = ("recall", "precision", "f1")
_FINDING = ["as_retrieved", "estimate", "low", "high"]


class _WithReaders(AuditSample):
    """A sample that scores readers as they stand now, beside the frozen retrievals."""

    @cached_property
    def answers(self) -> dict[str, pd.Series]:
        """By reader, 1, 0 or NaN for each document; but not the readers that follow an audit."""
        answers = self.subject.reader_answers()
        return {name: own["relevant"].reindex(self.ids) for name, own in answers.items()}

    def _flags(self, name: str) -> pd.DataFrame:
        if name not in self.answers:
            return super()._flags(name)
        answers, about = self.answers[name], self.subject.predictions.readers()[name]
        relevant, used = answers == 1, self.ids.isin(list(dict(about.get("example_labels", []))))
        if answers.isna().any():
            others = super()._flags(self.subject.retrievals.names()[0])
            relevant = relevant.mask(answers.isna(), others["relevant"])
            used = used | others["used"]
        return pd.DataFrame({"relevant": relevant, "used": used})


def side_by_side(sample: AuditSample, sides: Sides | None) -> pd.DataFrame:
    """A row per retrieval and reader, as `Audit.side_by_side` describes it."""
    sample, rows = _WithReaders(sample.subject, sample.number), []
    frozen = sample.subject.retrievals.names()
    for name in dict.fromkeys([*frozen, *sample.answers] if frozen else []):
        row = {"retrieval": name}
        if (answers := sample.answers.get(name)) is not None:
            row |= {"n_read": answers.count(), "n_unread": answers.isna().sum()}
        finding = _share(sample, name) if sides is None else _contrast(sample, name, sides)
        rows.append(row | _scores(sample, name) | finding)
    scores = [f"{measure}{end}" for measure in _MEASURES for end in ("", "_low", "_high")]
    table = pd.DataFrame(rows, columns=["retrieval", "n_read", "n_unread", *scores, *_FINDING])
    if sample.mostly_open:
        table[[*_MEASURES, "estimate"]] = np.nan
    return table.astype({"n_read": "Int64", "n_unread": "Int64"})


def _scores(sample: AuditSample, name: str) -> dict[str, float]:
    audit, (retrieved,) = sample.scoring(name)
    row: dict[str, float] = {}
    for measure, found in (score_retrieval(audit, retrieved) if audit else {}).items():
        row |= {measure: found.estimate, f"{measure}_low": found.low, f"{measure}_high": found.high}
    return row


def _share(sample: AuditSample, name: str) -> dict[str, Any]:
    (retrieved,) = sample.scoring(name)[1]
    counts = [retrieved.sum(), *count_relevant(sample.audit)]
    return dict(zip(_FINDING, np.divide(counts, len(retrieved)), strict=True))


def _contrast(sample: AuditSample, name: str, sides: Sides) -> dict[str, Any]:
    return contrast_table(sample, sides, name).loc[0, _FINDING].to_dict()
