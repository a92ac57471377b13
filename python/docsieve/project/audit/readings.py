"""Which entries of the label log an audit goes by, and whose judgement counts as true.

Only the design chooses what is read again. So once a check has begun, the first readings that it
was drawn from stay as they were, and a rereading counts as it was first given. Later corrections
and settlements change a document's label, and no estimate.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from docsieve.errors import counted
from docsieve.project.state.subject import Subject
from docsieve.stats.audit.checking import LARGEST_PANEL, SMALLEST_MAJORITY, majority

ANSWERS = ["relevant", "irrelevant", "unsure"]


class Standard(NamedTuple):
    """An ``adjudicator``'s answers, else the ``coders``' majority, else the only coder's."""

    adjudicator: str
    coders: tuple[str, ...]

    @property
    def kind(self) -> str:
        """``adjudicator``, ``majority`` or ``coder``."""
        if self.adjudicator:
            return "adjudicator"
        return "majority" if len(self.coders) > 1 else "coder"

    @property
    def panel(self) -> int:
        """The number of coders who may vote on a document."""
        return min(len(self.coders), LARGEST_PANEL)

    def joined_by(self, coder: str) -> "Standard":
        """With one more coder, if this one is named and new."""
        return self._replace(coders=tuple(dict.fromkeys([*self.coders, *filter(None, [coder])])))

    def in_words(self) -> str:
        """Whose judgement it is, to follow "the standard is"."""
        if self.adjudicator:
            return f"the judgement of the adjudicator, {self.adjudicator}"
        if len(self.coders) > LARGEST_PANEL:
            return f"the majority of up to {LARGEST_PANEL} of the {len(self.coders)} coders"
        if len(self.coders) >= SMALLEST_MAJORITY:
            return f"the majority of {counted(len(self.coders), 'coder')}"
        if len(self.coders) > 1:
            return "the majority of two coders' readings"
        return "the considered answer of the only coder" + "".join(
            f", {one}" for one in self.coders
        )


class Readings:
    """One subject's readings in one audit.

    Parameters
    ----------
    waves : by id, the draw from which each known or drawn document belongs to the audit.
    drawn : the ids that were drawn, whose answers from before the draw do not count.

    Attributes
    ----------
    first, again : the first readings and the rereadings, in order, as rows of the log.
    checks : the subject's checks that have begun. One that nobody has answered is planned anew.
    n_changed : the documents whose answers have been changed or settled to no effect here.
    """

    def __init__(
        self, subject: Subject, number: int, meaning: int, waves: pd.Series, drawn: pd.Index
    ) -> None:
        log = subject.log.history(subject.number)
        log = log[(log["meaning"] == meaning) & log["doc_id"].isin(waves.index)]
        log = log[~log["doc_id"].isin(drawn) | (log["audit"] >= number)]
        rereadings = log[(log["rereading"] > 0) & (log["kind"] == "label")]
        given = rereadings[rereadings["undone"].isna()]
        self.again = given.drop_duplicates(["doc_id", "coder", "rereading"])
        self.checks = _begun(subject.audits.checks(number, subject.number), self.again)

        others = log.drop(rereadings.index)
        frozen_at = self.checks.groupby("wave")["last_action"].first()
        until = others["doc_id"].map(waves).map(frozen_at).fillna(np.inf)
        stood = others[(others["action"] <= until) & ~(others["undone"] <= until)]
        self.first = _first_readings(stood, drawn)
        self.last_action = int(others[["action", "undone"]].max().fillna(0).max())

        changed = others[(others["action"] > until) | (others["undone"] > until)]
        replaced = given.drop_duplicates(["doc_id", "coder", "rereading", "label"])
        replaced = replaced[~replaced.index.isin(self.again.index)]
        self.n_changed = len({*changed["doc_id"], *replaced["doc_id"]})

        own = self.again["doc_id"].isin([*drawn, *self.checks["doc_id"]])
        in_audit = pd.concat([self.first[self.first["doc_id"].isin(drawn)], self.again[own]])
        named = in_audit[in_audit["coder"] != ""].sort_index().drop_duplicates("coder")
        self.standard = Standard(subject.audits.adjudicator(number), tuple(named["coder"]))
        self._newest_joined = max(named["action"], default=0)

    def votes(self, standard: Standard) -> pd.DataFrame:
        """The readings that count towards a majority. A coder's further ones for a document do
        only if the team was already as it is, so that a newcomer has a say on each."""
        readings = pd.concat([self.first, self.again])
        joined = self._newest_joined if standard == self.standard else np.inf
        return readings[~readings.duplicated(["doc_id", "coder"]) | (readings["action"] >= joined)]

    def by_adjudicator(self) -> pd.Series:
        """By id, the adjudicator's answer in words."""
        own = self.again[self.again["coder"].str.casefold() == self.standard.adjudicator.casefold()]
        return own.drop_duplicates("doc_id").set_index("doc_id")["label"]

    def rulings(self) -> pd.Series:
        """By id, the standard's answer as 1 or 0, where it has given one."""
        if self.standard.adjudicator:
            return self.by_adjudicator().map({"relevant": 1.0, "irrelevant": 0.0}).dropna()
        reread = pd.Index(self.again["doc_id"].unique())
        decided = majority(*count_answers(self.votes(self.standard), reread), self.standard.panel)
        return pd.Series(decided, reread).dropna()


def count_answers(
    readings: pd.DataFrame, ids: pd.Index
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each of the `ANSWERS`, how many of these readings gave it for each document."""
    rows = ids.get_indexer(readings["doc_id"])
    given = ((readings["label"] == answer).to_numpy() & (rows >= 0) for answer in ANSWERS)
    yes, no, unsure = (np.bincount(rows[own], minlength=len(ids)) for own in given)
    return yes, no, unsure


def _begun(checks: pd.DataFrame, again: pd.DataFrame) -> pd.DataFrame:
    latest = again.groupby("doc_id")["action"].max().reindex(checks["doc_id"]).to_numpy(float)
    return checks[checks["wave"].isin(checks["wave"][latest > checks["last_action"].to_numpy()])]


def _first_readings(stood: pd.DataFrame, drawn: pd.Index) -> pd.DataFrame:
    """Each coder's last word. A training label that was settled is that settlement alone; a drawn
    document's settlement was not blind, and counts only where there is nothing else."""
    is_settlement = stood["kind"] == "settle"
    preferred = is_settlement != stood["doc_id"].isin(drawn)
    kept = preferred | ~preferred.groupby(stood["doc_id"]).transform("any")
    whose = stood["coder"].mask(is_settlement, "")
    return stood[kept & ~stood.assign(coder=whose).duplicated(["doc_id", "kind", "coder"], "last")]
