"""One audit as it bears on one subject: its design, its readings, and the draws that they give."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

import numpy as np
import pandas as pd

from docsieve.errors import InputError
from docsieve.project.audit.readings import Readings, count_answers
from docsieve.project.retrieval.retrievals import LEARNER
from docsieve.project.state.labels import for_training, tally
from docsieve.project.state.subject import Subject
from docsieve.stats.audit import terms
from docsieve.stats.audit.draws import Draws
from docsieve.stats.audit.sample import KNOWN, Sample


class Progress(IntEnum):
    """How far a draw of an audit has come."""

    DRAWN = 0
    ANSWERED = 1
    CHECKED = 2  # each document of its check has been read again once


class AuditSample:
    """The answers so far. Each draw of the audit is a wave, numbered from 1.

    Attributes
    ----------
    waves : by id, the wave of each document that was drawn, or known at the draw.
    n_waves_used : how many the figures rest on. A later one counts once it has come as far as the
        first, so that work under way takes nothing from work that is done.
    ids : the documents with a text that those waves were drawn from, in the order of the arrays.
    is_outdated : whether the codebook's meaning has changed since. It then takes no more answers.
    """

    def __init__(self, subject: Subject, number: int) -> None:
        self.subject, self.number = subject, number
        self._tables: dict[str, pd.DataFrame] = {}  # the retrievals' flags, as they are asked for
        self.meaning = subject.audits.meanings(subject.number)[number]
        self.is_outdated = self.meaning < subject.codebook.meaning_since
        frame, own = (
            subject.audits.frame(number),
            subject.audits.subject_frame(number, subject.number),
        )
        frame = frame.assign(
            strata=frame["strata"].mask(own["strata"] == KNOWN, KNOWN),
            probability=own["probability"],
            score=own["score"],
        )
        has_text = subject.documents.has_text[: len(frame)]
        self.n_in_frame, self._frame = len(frame), frame[has_text].set_index("doc_id")

        items = subject.audits.items(number, subject.number).set_index("doc_id")["wave"]
        items = items[~items.index.isin(frame.loc[~has_text, "doc_id"])]
        self.drawn = items.index
        self.waves = pd.concat([self._frame.loc[self._frame["strata"] == KNOWN, "wave"], items])
        self.readings = Readings(subject, number, self.meaning, self.waves, self.drawn)
        self.standard = self.readings.standard
        self.unanswered = self.drawn[~self.drawn.isin(self.readings.first["doc_id"])]

        n_waves = int((subject.audits.draws()["audit"] == number).sum())
        self.progress = [self._progress(wave) for wave in range(1, n_waves + 1)]
        behind = [one < self.progress[0] for one in self.progress]
        self.n_waves_used = behind.index(True) if any(behind) else n_waves
        self.ids = self._frame.index[self._frame["wave"] <= self.n_waves_used]

    @classmethod
    def of(cls, subject: Subject, number: int) -> "AuditSample":
        """The sample as the study stands now. It is kept, with its draws, until that changes."""
        version = subject.audits.version()
        if subject.kept_audits.get(number, (None,))[0] != version:
            subject.kept_audits[number] = version, cls(subject, number)
        return subject.kept_audits[number][1]

    def _progress(self, wave: int) -> Progress:
        if wave in set(self.waves[self.unanswered]):
            return Progress.DRAWN
        checks = self.readings.checks.dropna(subset="probability_alone")
        reread = checks.loc[checks["wave"] == wave, "doc_id"].isin(self.readings.again["doc_id"])
        is_checked = reread.all() if len(reread) else wave not in set(self.waves)
        return Progress.CHECKED if is_checked else Progress.ANSWERED

    def arrays(self, n_waves: int, *, first_only: bool = False) -> Sample:
        """The first waves as `docsieve.stats` takes them, perhaps without any rereading."""
        frame = self._frame[self._frame["wave"] <= n_waves]
        ids, counted = frame.index, self.waves.index[self.waves <= n_waves]
        first = self.readings.first[self.readings.first["doc_id"].isin(counted)]
        leading, readings = first.drop_duplicates("doc_id"), first
        rulings = pd.Series(dtype=float)
        if not first_only:
            rulings = self.readings.rulings()
            rulings = rulings[rulings.index.isin(counted)]
            readings = pd.concat([first, self.readings.again])
            # A ruling was made from the further readings, so beside it only the first is news.
            is_news = ~readings["doc_id"].isin(rulings.index) | readings.index.isin(leading.index)
            readings = readings[is_news & readings["doc_id"].isin(counted)]
        coders = pd.Series(pd.factorize(leading["coder"])[0], leading["doc_id"])
        return Sample(
            frame["strata"].to_numpy(),
            ids.isin(counted) & (frame["strata"] != KNOWN).to_numpy(),
            frame["probability"].to_numpy(float),
            self._retrieved_at_draw[:, : len(ids)],
            *count_answers(readings, ids),
            rulings.reindex(ids).to_numpy(float),
            coders.reindex(ids, fill_value=0).to_numpy(int),
            pd.factorize(frame["wave"])[0],
            frame["score"].to_numpy(float),
        )

    def first_ids(self, n: int) -> pd.Index:
        """The ids of `arrays` of this length."""
        return self._frame.index[:n]

    @cached_property
    def sample(self) -> Sample:
        """The arrays that the figures rest on."""
        return self.arrays(self.n_waves_used)

    def probability_of(self, ids: pd.Index) -> np.ndarray:
        """The learner's, at the draw."""
        return self._frame["probability"].reindex(ids).to_numpy(float)

    @property
    def found(self) -> np.ndarray:
        """Whether each document was drawn, and is relevant by the answers so far."""
        return self.sample.drawn & (self.sample.answer == 1)

    @property
    def mostly_open(self) -> bool:
        """Whether over half of the drawn documents lack an answer, so that a figure is a guess."""
        sample = self.sample
        firm = (sample.yes + sample.no > 0) | ~np.isnan(sample.ruling)
        return bool(2 * (sample.drawn & ~firm).sum() > sample.drawn.sum())

    def require_answers(self) -> None:
        """Refuse a result that cannot be given as unknown, while the audit is `mostly_open`."""
        if self.mostly_open:
            cause = "Over half of the audit is unanswered or unsure, so this would be a guess."
            raise InputError(cause, "Answer it with {audit_batch()}.", kind="mostly_open")

    @cached_property
    def draws(self) -> Draws:
        """What the standard's answers might be; unknown while the audit is `mostly_open`."""
        return Draws.unknown(self.sample) if self.mostly_open else Draws.of(self.sample)

    @cached_property
    def known_labels(self) -> np.ndarray:
        """The labels that were known at the draw, as 1, 0 or NaN, whatever the check found."""
        first = self.arrays(self.n_waves_used, first_only=True)
        return np.where(first.known, first.answer, np.nan)

    @cached_property
    def _listed(self) -> pd.DataFrame:
        listed = self.subject.retrievals.listed()
        after = [about["after_audit"] for about in listed["about"]]
        return listed.assign(after_audit=pd.Series(after, dtype=int)).set_index("name")

    @property
    def frozen_later(self) -> list[str]:
        """The retrievals that were frozen after the draw."""
        return self._listed.index[self._listed["after_audit"] >= self.number].tolist()

    @cached_property
    def at_draw(self) -> list[str]:
        """The other retrievals: the newest learner's first, or else the newest of all."""
        listed = self._listed.drop(self.frozen_later)
        copies = listed.index.str.extract(r"-(\d+)$", expand=False).astype(float)  # "learner-2"
        listed = listed.assign(is_learner=listed["method"] == LEARNER, order=copies)
        return listed.sort_values(["is_learner", "after_audit", "order"]).index[::-1].tolist()

    @cached_property
    def _retrieved_at_draw(self) -> np.ndarray:
        flags = [self._table(name)["relevant"].to_numpy(bool) for name in self.at_draw]
        main, *others = flags or [np.zeros(len(self._frame), bool)]
        return np.array([main, *sorted(others, key=np.ndarray.tobytes)])  # whatever their names

    def _table(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            frozen = self.subject.retrievals.table(name).set_index("doc_id")[["relevant", "used"]]
            self._tables[name] = frozen.reindex(self._frame.index, fill_value=False)
        return self._tables[name]

    def flags(self, name: str) -> pd.DataFrame:
        """By id, whether a retrieval has the document as ``relevant``, and ``used`` its label."""
        return self._table(name)[: len(self.ids)]

    def retrieved(self, name: str) -> np.ndarray:
        """What a retrieval has. A subject without a learner has what it was audited for."""
        if name == LEARNER and name not in self._listed.index:
            return self.sample.retrieved[0]
        return self.flags(name)["relevant"].to_numpy(bool)

    def is_beyond(self, name: str) -> bool:
        """Whether this retrieval may be for a later meaning than this audit's."""
        return self.is_outdated and name in self.frozen_later

    @cached_property
    def _standing(self) -> pd.DataFrame:
        return self.subject.standing_under(self.meaning)

    @cached_property
    def _is_labelled(self) -> np.ndarray:
        return self.ids.isin(self._standing["doc_id"])

    def _used(self, name: str) -> np.ndarray:
        """The unknown documents whose labels it used. One of an earlier meaning is a prediction."""
        if name == LEARNER and name not in self._listed.index:
            return np.zeros(len(self.ids), bool)
        used = self.flags(name)["used"].to_numpy(bool)
        return used & ~self.sample.known & self._is_labelled

    def can_score(self, name: str) -> bool:
        """Not if the retrieval is for another meaning, or used this audit's own answers."""
        used = self._used(name) & self.sample.drawn & self.sample.read
        if not used.any():
            return not self.is_beyond(name)
        trained = self.ids.isin(for_training(self._standing)["doc_id"])
        earlier = self.subject.log.standing([self.subject.number], superseded=True)
        trained |= self.ids.isin(earlier.loc[earlier["meaning"] < self.meaning, "doc_id"])
        return not (self.is_beyond(name) or (used & ~trained).any())

    def later_labels(self, *names: str) -> np.ndarray:
        """The labels from after the draw that these retrievals used, as 1, 0 or NaN."""
        later = [self._used(name) for name in names if name in self.frozen_later]
        used = np.any(later, axis=0) & ~self.sample.drawn
        if not used.any():
            return np.full(len(used), np.nan)
        labels = tally(self._standing)["label"].reindex(self.ids).to_numpy(float)
        return np.where(used, labels, np.nan)

    def scoring(self, *names: str, by: Sequence[terms.Term] = ()) -> Draws:
        """The draws that score these retrievals, perhaps within the groups of further terms.

        What a retrieval from after the draw says is one more term. A later label that it used is
        known, and is no evidence about other documents.
        """
        draws = self.draws
        if not all(map(self.can_score, names)):
            return Draws.unknown(self.sample)
        if draws.are_known and not np.isnan(later := self.later_labels(*names)).all():
            draws = Draws.of(self.sample.with_known(later))
        new = [flags for flags in map(self.retrieved, names) if not draws.tell_apart(flags)]
        if not (new or by):
            return draws
        return draws.given([*by, *(terms.flag(flags & ~draws.sample.known) for flags in new)])

    def unattested(self) -> int:
        """The number of its documents with a label that came in bulk from an unknown source."""
        doc_ids = self._standing.loc[~self._standing["attested"], "doc_id"]
        return int((self.ids.isin(doc_ids) & self.sample.read).sum())


def best_sample(subject: Subject, latest: int | None = None) -> AuditSample:
    """The subject's latest audit, unless an earlier one of that meaning has come further."""
    meanings = subject.audits.meanings(subject.number)
    best = AuditSample.of(subject, latest or max(meanings))
    for number in sorted((n for n in meanings if n < best.number), reverse=True):
        if best.progress[0] == Progress.CHECKED or meanings[number] != meanings[best.number]:
            break
        if (earlier := AuditSample.of(subject, number)).progress[0] > best.progress[0]:
            best = earlier
    return best
