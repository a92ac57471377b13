"""One audit as it bears on one subject: its design, its readings, and what they estimate."""

from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from docsieve.project.state.labels import for_training, tally
from docsieve.project.state.subject import Subject
from docsieve.stats.audit import rereading
from docsieve.stats.audit.design import inclusion_probabilities
from docsieve.stats.audit.intervals import (
    KNOWN,
    Audit,
    Interval,
    count_relevant,
    score_difference,
    score_retrieval,
)

_UNSCORED = dict.fromkeys(("recall", "precision", "f1"), Interval(np.nan, np.nan, np.nan))


class AuditSample:
    """The answers so far, over the documents that there were at the draw.

    Attributes
    ----------
    ids : those documents, in the order of every array here.
    audit : the arrays that `docsieve.stats` takes.
    score : the learner's probabilities at the draw, before other predictions sharpened them.
    is_outdated : whether the codebook's meaning has changed since. It then takes no more answers.
    found : the ids that were drawn and are relevant.
    """

    def __init__(self, subject: Subject, number: int) -> None:
        self.subject, self.number = subject, number
        frame = subject.audits.frame(number)
        own = subject.audits.subject_frame(number, subject.number)
        self._meaning = subject.audits.meanings(subject.number)[number]
        self.is_outdated = self._meaning < subject.codebook.meaning_since
        self.ids, self._standing = pd.Index(frame["doc_id"]), subject.standing_under(self._meaning)
        self._votes = tally(self._standing)
        strata = frame["strata"].to_numpy()
        drawn = self.ids.isin(subject.audits.items(number)["doc_id"])
        known = own["strata"].to_numpy() == KNOWN
        labels = self._votes["label"].reindex(self.ids).to_numpy(float)
        self.audit = Audit(strata, own["chance"].to_numpy(), drawn, labels).with_known(known)
        self.score = own.get("score", own["chance"]).to_numpy()  # format 2 had the one only
        self.inclusion_probability = np.where(known, 1.0, inclusion_probabilities(strata, drawn))
        self.found = self.ids[self.audit.drawn & (labels == 1)]
        self.mostly_open = 2 * (self.audit.open & self.audit.drawn).sum() > self.audit.drawn.sum()

    @cached_property
    def _only_answered_here(self) -> np.ndarray:
        standing = self._standing
        trained = for_training(standing).query("label != 'unsure'")["doc_id"]
        answered = standing.loc[standing["audit"] == self.number, "doc_id"]
        return self.ids.isin(answered) & ~self.ids.isin(trained)

    @cached_property
    def frozen_later(self) -> list[str]:
        """The retrievals that were frozen after the draw."""
        listed = self.subject.retrievals.listed().itertuples()
        return [row.name for row in listed if row.about.get("after_audit", 0) >= self.number]

    @cached_property
    def _taught_under_earlier_meaning(self) -> np.ndarray:
        """Such a label is one more prediction here, and this audit can tell whether it is right."""
        log = self.subject.log.standing([self.subject.number], superseded=True)
        earlier = log.loc[log["meaning"] < self._meaning, "doc_id"]
        since = for_training(self._standing)["doc_id"]
        return self.ids.isin(earlier) & ~self.ids.isin(since)

    def _flags(self, name: str) -> pd.DataFrame:
        frozen = self.subject.retrievals.table(name).set_index("doc_id")
        return frozen[["relevant", "used"]].reindex(self.ids, fill_value=False)

    def is_beyond(self, *names: str) -> bool:
        """Whether one of these retrievals may be for a later meaning than this audit's."""
        return self.is_outdated and bool(set(names) & set(self.frozen_later))

    def scoring(self, *names: str) -> tuple[Audit | None, list[np.ndarray]]:
        """The audit as it may score these retrievals, and what each retrieved.

        A document whose label one of them used is known, and no evidence about the others. If one
        used this audit's own answers, there is no audit to score it with.
        """
        flags = [self._flags(name) for name in names]
        used = np.any([one["used"] for one in flags], axis=0) & ~self._taught_under_earlier_meaning
        retrieved = [one["relevant"].to_numpy(bool) for one in flags]
        if self.is_beyond(*names) or (used & self._only_answered_here).any():
            return None, retrieved
        return self.audit.with_known(used & ~np.isnan(self.audit.labels)), retrieved

    def estimates(self) -> pd.DataFrame:
        """``retrieval``, ``measure``, ``estimate``, ``low`` and ``high``."""
        relevant, rows = count_relevant(self.audit), []
        for name in self.subject.retrievals.names():
            audit, (retrieved,) = self.scoring(name)
            scores = score_retrieval(audit, retrieved) if audit else _UNSCORED
            rows += [(name, k, *v) for k, v in (scores | {"relevant": relevant}).items()]
        return self.table(rows, "retrieval", "measure")

    def differences(self) -> pd.DataFrame:
        """``first`` less ``second``, for each pair of retrievals and each ``measure``."""
        rows = []
        for pair in combinations(self.subject.retrievals.names(), 2):
            audit, retrieved = self.scoring(*pair)
            if audit:
                rows += [(*pair, k, *v) for k, v in score_difference(audit, *retrieved).items()]
        return self.table(rows, "first", "second", "measure")

    def table(self, rows: list[Any], *names: str) -> pd.DataFrame:
        """Rows that end in an `Interval`. Until half is answered, an estimate would be a guess."""
        table = pd.DataFrame(rows, columns=[*names, *Interval._fields])
        return table.assign(estimate=np.nan) if self.mostly_open else table

    def main_retrieval(self) -> np.ndarray:
        """What the learner retrieves, or else the first of the other retrievals."""
        for name in self.subject.retrievals.names():
            return self._flags(name)["relevant"].to_numpy(bool)
        return np.zeros(len(self.ids), bool)

    def missed(self, retrieval: str) -> pd.DataFrame:
        """The relevant documents that were drawn, and that the retrieval lacks."""
        retrieved = self._flags(retrieval)["relevant"]
        return self.subject.documents.show(self.found[~retrieved[self.found].to_numpy(bool)])

    @cached_property
    def readings(self) -> tuple[np.ndarray, np.ndarray]:
        """Each document's numbers of relevant and of irrelevant readings."""
        counts = self._votes[["relevant", "irrelevant"]].reindex(self.ids, fill_value=0)
        return counts["relevant"].to_numpy(int), counts["irrelevant"].to_numpy(int)

    @cached_property
    def due(self) -> np.ndarray:
        """Whether each document is due another reading."""
        # Only those of the draw, so that a further retrieval never reopens a finished audit.
        names = [name for name in self.subject.retrievals.names() if name not in self.frozen_later]
        retrieved = [self._flags(name)["relevant"] for name in names]
        # The same for every subject, so that one random share serves them all.
        lottery = np.random.default_rng([self.subject.settings.seed, self.number])
        due = rereading.due(
            self.audit,
            np.array(retrieved, bool).reshape(-1, len(self.ids)),
            *self.readings,
            lottery.random(len(self.ids)),
        )
        closed = self._votes.index[self._votes["settled"] | self._votes["undecidable"]]
        return due & ~self.ids.isin(closed) & (not self.is_outdated)

    def slips(self) -> dict[str, float]:
        """``n_reread``, ``n_due``, and the probability that one reading is wrong."""
        n_reread = int((self.audit.drawn & (sum(self.readings) > 1)).sum())
        rate = rereading.slip_rate(self.audit, *self.readings)
        return {"n_reread": n_reread, "n_due": int(self.due.sum()), **rate._asdict()}

    def unattested(self) -> int:
        """The number of its documents with a label that came in bulk from an unknown source."""
        doc_ids = self._standing.loc[~self._standing["attested"], "doc_id"]
        return int((self.ids.isin(doc_ids) & self.audit.seen).sum())
