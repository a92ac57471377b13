"""Which answers to a follow-up question an audit goes by.

As with labels, only the design chooses what is read. Once a check has begun, the answers from
before it stay as they were, and a rereading's counts as it was first given. A document that had
none takes its first later one, once those before it in the random order have theirs.
"""

import numpy as np
import pandas as pd

from docsieve.project.audit.readings import first_readings, is_picked
from docsieve.project.audit.sample import AuditSample
from docsieve.project.labelling.follow_ups import in_asking_order, read_as_relevant
from docsieve.project.state.questions import Question

_READING = ["doc_id", "coder", "rereading"]


class AnswerReadings:
    """One question's answers in one audit.

    Attributes
    ----------
    counted : those that count, as rows of the log, a document's rereadings last.
    n_waiting : the documents that were answered out of turn.
    n_changed : the others whose answers have been changed or added to, to no effect here.
    """

    def __init__(self, sample: AuditSample, question: Question) -> None:
        self._sample, subject, again = sample, sample.subject, sample.readings.again
        log = subject.log.answer_history(subject.number, question.name)
        log = log[log["meaning"] == sample.meaning]
        log = log[log["doc_id"].isin(sample.ids[sample.sample.read])]
        standing = log[log["undone"].isna()]
        timely = pd.concat([self._first(log), standing[_among(standing, again, "action")]])

        later = standing[~self._stood(standing) | self._is_picked(standing)]
        later = later[~later["doc_id"].isin(timely["doc_id"])].drop_duplicates("doc_id")
        later = later[later["doc_id"].isin(self._asked_of())]
        is_waiting = later["doc_id"].isin(self._out_of_turn(pd.concat([timely, later])["doc_id"]))
        counted = pd.concat([timely, later[~is_waiting], self._late_rulings(standing)])
        self.counted = counted.drop_duplicates(_READING).sort_values("rereading", kind="stable")

        waiting = later[is_waiting & ~later["doc_id"].isin(counted["doc_id"])]
        unused = standing[~self._stood(standing) & ~_among(standing, counted, "answer")]
        changed = {*unused["doc_id"], *counted["doc_id"][counted["undone"].notna()]}
        self.n_waiting, self.n_changed = len(waiting), len(changed - set(waiting["doc_id"]))

    @property
    def for_training(self) -> pd.Series:
        """By id, the first answers of the documents that no audit had drawn."""
        items = self._sample.subject.audits.items()
        drawn = items.loc[items["audit"] <= self._sample.number, "doc_id"]
        first = self.counted[(self.counted["rereading"] == 0) & ~self.counted["doc_id"].isin(drawn)]
        return first.drop_duplicates("doc_id").set_index("doc_id")["answer"]

    def _stood(self, log: pd.DataFrame) -> pd.Series:
        """Whether a row is no rereading, and stood when its document's check began."""
        waves, readings = self._sample.waves, self._sample.readings
        wave, action = readings.again["doc_id"].map(waves), readings.again["action"]
        planned_at = wave.map(readings.checks.groupby("wave")["last_action"].first()).astype(float)
        began = action.where(action > planned_at).groupby(wave).min()
        until = log["doc_id"].map(waves).map(began).astype(float).fillna(np.inf)
        return (log["rereading"] == 0) & (log["action"] < until) & ~(log["undone"] < until)

    def _is_picked(self, log: pd.DataFrame) -> pd.Series:
        return is_picked(log, self._sample.waves, self._sample.drawn)

    def _first(self, log: pd.DataFrame) -> pd.DataFrame:
        """Each coder's last word before the check, unless that was to deny the relevance."""
        subject, whose = self._sample.subject, ["doc_id", "coder", "kind"]
        labels = subject.log.history(subject.number)
        labels = labels[(labels["label"] != "relevant") & labels["doc_id"].isin(log["doc_id"])]
        labels = labels[labels["meaning"] == self._sample.meaning]
        denied = labels[self._stood(labels)].groupby(whose)["action"].max()
        denied_at = denied.reindex(pd.MultiIndex.from_frame(log[whose])).to_numpy(float)
        stood = log[self._stood(log) & ~(denied_at > log["action"])]
        return first_readings(stood[~self._is_picked(stood)], self._sample.drawn)

    def _asked_of(self) -> pd.Index:
        """The documents that are relevant or in dispute by the audit's own readings."""
        arrays = self._sample.sample
        return self._sample.ids[(arrays.answer == 1) | (np.isnan(arrays.answer) & (arrays.yes > 0))]

    def _out_of_turn(self, answered: pd.Series) -> pd.Index:
        """Those after one that is still open. Each draw, and the training labels, go on their own:
        the model tells them apart."""
        sample = self._sample
        due = in_asking_order(sample.subject, self._asked_of())
        is_open = pd.Series(~due.isin(answered) & due.isin(read_as_relevant(sample.subject)))
        kinds = [sample.waves[due].to_numpy(), due.isin(sample.drawn)]
        return due[is_open.groupby(kinds).cummax().to_numpy(bool)]

    def _late_rulings(self, standing: pd.DataFrame) -> pd.DataFrame:
        """An adjudicator may answer after the check, but then for all of it."""
        adjudicator, again = (
            self._sample.standard.adjudicator.casefold(),
            self._sample.readings.again,
        )
        ruled = again[
            (again["coder"].str.casefold() == adjudicator) & (again["label"] == "relevant")
        ]
        own = standing[_among(standing, ruled)]
        return own if adjudicator and ruled["doc_id"].isin(own["doc_id"]).all() else own[:0]


def _among(rows: pd.DataFrame, others: pd.DataFrame, *alike: str) -> np.ndarray:
    """Whether each row is of the same reading as one of the others, and ``alike`` in these."""
    ours, theirs = (pd.MultiIndex.from_frame(own[[*_READING, *alike]]) for own in (rows, others))
    return ours.isin(theirs)
