"""Which entries of the label log an audit goes by, and whose judgement counts as true.

Only the design chooses what is read again. So once a check has begun, the first readings that it
was drawn from stay as they were, and a rereading counts as it was first given. Later corrections,
and settlements from the audit's first answer on, change a document's label and no estimate.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from docsieve.errors import counted
from docsieve.project.state.subject import Subject
from docsieve.stats.audit.checking import LARGEST_PANEL, SMALLEST_MAJORITY, majority

ANSWERS = ["relevant", "irrelevant", "unsure"]


class Standard(NamedTuple):
    """An ``adjudicator``'s answers, else the ``coders``' majority, else the only coder's.

    A coder without a name is "". ``rules_on_self``: the adjudicator gave all the first answers.
    """

    adjudicator: str
    coders: tuple[str, ...]
    rules_on_self: bool = False

    @property
    def kind(self) -> str:
        """``adjudicator``, ``majority`` or ``coder``."""
        if self.adjudicator:
            return "adjudicator"
        return "majority" if len(self.coders) > 1 else "coder"

    @property
    def unchecked(self) -> bool:
        """Whether it is one person's work throughout."""
        return self.kind == "coder" or self.rules_on_self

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
            return f"the judgement of the adjudicator{_named(self.adjudicator)}"
        if len(self.coders) > LARGEST_PANEL:
            return f"the majority of up to {LARGEST_PANEL} of the {len(self.coders)} coders"
        if len(self.coders) >= SMALLEST_MAJORITY:
            return f"the majority of {counted(len(self.coders), 'coder')}"
        if len(self.coders) > 1:
            return "the answer that two coders agree on, with a third reading where they differ"
        return f"the considered answer of the only coder{_named(''.join(self.coders))}"


def _named(coder: str) -> str:
    """To follow a role. An archive without texts has numbers for names."""
    return f" (coder {coder})" if coder.isdigit() else coder and f", {coder}"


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
    passed_on : the documents of later audits' checks, which are not read again for this one.
    n_changed : the documents whose answers have been changed or settled to no effect here.
    """

    def __init__(
        self, subject: Subject, number: int, meaning: int, waves: pd.Series, drawn: pd.Index
    ) -> None:
        log = subject.log.history(subject.number)
        log = log[(log["meaning"] == meaning) & log["doc_id"].isin(waves.index)]
        log = log[~log["doc_id"].isin(drawn) | (log["audit"] >= number)]
        rereadings = log[(log["rereading"] > 0) & (log["kind"] == "label")]
        passed_on = subject.audits.checked_later(number, subject.number)
        is_later = rereadings["action"] > rereadings["doc_id"].map(passed_on).astype(float)
        given = rereadings[rereadings["undone"].isna() & ~is_later]
        self.again, self.passed_on = _as_first_given(given), passed_on.index
        self.checks = _begun(subject.audits.checks(number, subject.number), self.again)

        others = log.drop(rereadings.index)
        frozen_at = self.checks.groupby("wave")["last_action"].first()
        until = others["doc_id"].map(waves).map(frozen_at).fillna(np.inf)
        stood = others[(others["action"] <= until) & ~(others["undone"] <= until)]
        self.first = first_readings(stood[~is_picked(stood, waves, drawn)], drawn)
        self.last_action = int(others[["action", "undone"]].max().fillna(0).max())

        changed = others[(others["action"] > until) | (others["undone"] > until)]
        replaced = given.drop_duplicates(["doc_id", "rereading", "label"])
        replaced = replaced[~replaced.index.isin(self.again.index)]
        settled = stood[stood["kind"] == "settle"].drop_duplicates("doc_id", keep="last")
        settled = settled[~settled.index.isin(self.first.index)]
        self.n_changed = len({*changed["doc_id"], *replaced["doc_id"], *settled["doc_id"]})

        asked_at = self.again["doc_id"].map(self.checks.set_index("doc_id")["last_action"])
        own = self.again["doc_id"].isin(drawn) | (self.again["action"] > asked_at.astype(float))
        in_audit = pd.concat([self.first[self.first["doc_id"].isin(drawn)], self.again[own]])
        team = _team(in_audit)
        adjudicator = subject.audits.adjudicator(number)
        is_answer = (in_audit["kind"] == "label") & (in_audit["rereading"] == 0)
        answered_by = set(in_audit.loc[is_answer, "coder"].str.casefold())
        rules_on_self = bool(adjudicator) and answered_by == {adjudicator.casefold()}
        self.standard = Standard(adjudicator, tuple(team["coder"]), rules_on_self)
        self._newest_joined = max(team["action"], default=0)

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


def _as_first_given(rereadings: pd.DataFrame) -> pd.DataFrame:
    """One answer for each coder who was asked. No name stands for any name."""
    once = rereadings.drop_duplicates(["doc_id", "coder", "rereading"])
    asked, is_unnamed = ["doc_id", "rereading"], once["coder"] == ""
    began_unnamed = is_unnamed.groupby([once[name] for name in asked]).transform("first")
    return once[~(once.duplicated(asked) & (is_unnamed | began_unnamed))]


def _team(readings: pd.DataFrame) -> pd.DataFrame:
    """Each coder's earliest. Readings without a name may be any coder's, unless they are both
    first readings and rereadings: then someone has worked without one throughout."""
    is_unnamed = readings["coder"] == ""
    is_someone = (readings.loc[is_unnamed, "rereading"] > 0).nunique() == 2
    return readings[~is_unnamed | is_someone].sort_index().drop_duplicates("coder")


def is_picked(stood: pd.DataFrame, waves: pd.Series, drawn: pd.Index) -> pd.Series:
    """Whether a row settles a training label after its wave's first answer, and so perhaps on
    sight of a result."""
    wave, is_drawn = stood["doc_id"].map(waves), stood["doc_id"].isin(drawn)
    opened = stood["action"].where(is_drawn).groupby(wave).transform("min")
    return (stood["kind"] == "settle") & ~is_drawn & (stood["action"] > opened)


def _begun(checks: pd.DataFrame, again: pd.DataFrame) -> pd.DataFrame:
    latest = again.groupby("doc_id")["action"].max().reindex(checks["doc_id"]).to_numpy(float)
    return checks[checks["wave"].isin(checks["wave"][latest > checks["last_action"].to_numpy()])]


def first_readings(stood: pd.DataFrame, drawn: pd.Index) -> pd.DataFrame:
    """Each coder's last word. A training label that was settled is that settlement alone; a drawn
    document's settlement was not blind, and counts only where there is nothing else."""
    is_settlement = stood["kind"] == "settle"
    preferred = is_settlement != stood["doc_id"].isin(drawn)
    kept = preferred | ~preferred.groupby(stood["doc_id"]).transform("any")
    whose = stood["coder"].mask(is_settlement, "")
    return stood[kept & ~stood.assign(coder=whose).duplicated(["doc_id", "kind", "coder"], "last")]
