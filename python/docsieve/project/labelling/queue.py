"""Which documents a coder gets next: for training, for an audit, and to read again."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from docsieve.project.labelling.follow_ups import open_questions
from docsieve.project.labelling.gold import gold_table, met_as_gold
from docsieve.project.state.labels import first_readings, for_training, in_overlap
from docsieve.project.state.subject import Subjects
from docsieve.stats.labelling.sharing import expected_gain, interleave
from docsieve.store.labels import QUESTIONS


class Queue:
    """One coder's queue, which serves all these subjects."""

    def __init__(self, subjects: Subjects, coder: str) -> None:
        self._subjects, self._log = subjects, subjects.first.log
        self._documents, self._settings = subjects.first.documents, subjects.first.settings
        self._coder = self._log.known_as(coder)

    def for_training(self, n: int, strategy: str | None, wait: bool) -> pd.DataFrame:
        """Second opinions that are due, then what the learners ask for."""
        strategy, ids = strategy or self._settings.strategy, self._documents.ids
        audited = self._subjects.first.audits.drawn()
        unasked = [*audited, *gold_table(self._subjects)["doc_id"]]
        withheld = [*unasked, *self._log.with_others(self._coder)]
        wishes, gains = [], []
        for subject in self._subjects:
            labels = subject.firm_labels(with_audit=False)
            loop = subject.asking_loop(labels, wait=wait)
            taken = ids.isin([*subject.standing()["doc_id"], *withheld])
            wishes.append(loop.next_batch(n, strategy, skip=np.flatnonzero(taken)))
            if self._subjects.several:
                gains.append(expected_gain(loop.scores()[~taken], labels.to_numpy(bool)))
        asked = ids[interleave(wishes, gains or [1.0])]
        standing = self._subjects.standing()
        training = for_training(standing[~standing["doc_id"].isin(unasked)])
        batch = list(dict.fromkeys([*self._second_opinions(training), *asked]))[: int(n)]
        self._log.hand_out(self._coder, batch, strategy)
        return self._documents.show(batch, self._coder)

    def for_audit(self, drawn: pd.Series, unanswered: list[str], n: int | None) -> pd.DataFrame:
        """What an audit still needs from the coder, in the order ``drawn``.

        Of ``n`` documents, those in other coders' batches come only if there are no others.
        """
        second = self._second_opinions(self._subjects.standing())
        due = drawn[drawn.isin([*unanswered, *second])]
        if n is not None:
            free = due[~due.isin(self._log.with_others(self._coder))]
            due = (free if len(free) else due).head(int(n))
            self._log.hand_out(self._coder, due.tolist(), "audit")
        return self._documents.show(due.tolist(), self._coder)

    def for_questions(self, n: int | None) -> pd.DataFrame:
        """The relevant documents with open ``questions``, in their random order."""
        due = open_questions(self._subjects)
        if n is not None:
            free = due[~due.index.isin(self._log.with_others(self._coder))]
            due = (free if len(free) else due).head(int(n))
        batch = self._documents.show(due.index.tolist(), self._coder)
        if len(due):
            self._log.hand_out(self._coder, due.index.tolist(), QUESTIONS)
            batch["questions"] = due.map(", ".join).to_numpy()
        return batch

    def for_rereading(self, due: Sequence[str], n: int | None) -> pd.DataFrame:
        """The due documents, those that this coder read longest ago first, to be forgotten."""
        standing = self._subjects.standing()
        own = standing[standing["coder"].isin([self._coder, ""]) | (not self._coder)]
        last_read = pd.Series(own.index, own["doc_id"]).groupby(level=0).max()
        order = last_read.reindex(due, fill_value=-1).sort_values(kind="stable")
        batch = order.index.tolist()[: n and int(n)]
        shown = self._documents.show(batch, self._coder)
        if batch:
            shown.attrs["rereading"] = self._log.ask_again(self._coder, batch)
        return shown

    def _second_opinions(self, standing: pd.DataFrame) -> list[str]:
        """The documents of the overlap that exactly one coder, another one, has labelled, and that
        this one has not met as gold."""
        readings = first_readings(standing).drop_duplicates(["doc_id", "coder", "kind"])
        once = readings.drop_duplicates("doc_id", keep=False)
        ids = once.loc[(once["coder"] != self._coder) & bool(self._coder), "doc_id"]
        ids = ids[in_overlap(ids, self._settings.overlap, self._settings.seed)]
        if len(ids):
            met = met_as_gold(self._subjects.first)
            ids = ids[~ids.isin(met.loc[met["coder"] == self._coder, "doc_id"])]
        return ids.tolist()
