"""The check of an audit: which first readings are read again, and by whom."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from docsieve.project.audit.readings import Standard, count_answers
from docsieve.project.audit.sample import AuditSample, Progress
from docsieve.project.labelling.gold import met_as_gold
from docsieve.project.state.subject import Subject, Subjects
from docsieve.stats.audit.checking import check_size, draw_check, importance, readings_due
from docsieve.store.audits import CHECK_COLUMNS


class Checks:
    """The checks of an audit's waves. One is planned as soon as its wave is answered.

    Attributes
    ----------
    samples : for each of the project's subjects that the audit covers, since they share a check.
    """

    def __init__(self, subjects: Subjects, number: int) -> None:
        self._subjects, self._number = subjects, number
        self._samples = _samples(subjects, number)

    @cached_property
    def _planned(self) -> pd.DataFrame:
        """The checks of waves whose own has not begun. The subjects' are drawn together."""
        if not any(map(_waves_to_plan, self._samples.values())):
            return _joined([])
        return _plan(_samples(self._subjects.every, self._number).values(), self._number)

    def _open_samples(self) -> list[AuditSample]:
        return [sample for sample in self._samples.values() if not sample.is_outdated]

    def save(self) -> None:
        """Store the planned checks, before any of their documents is handed out."""
        if len(self._planned):
            self._subjects.first.audits.save_checks(self._number, self._planned)

    def drawn(self, subject: Subject, standard: Standard | None = None) -> pd.Series:
        """By id, in random order, the probability with which each document to check was drawn."""
        sample = self._samples[subject]
        planned = self._planned[self._planned["subject"] == subject.number]
        checks = _joined([sample.readings.checks, planned]).set_index("doc_id")
        is_alone = (standard or sample.standard).kind == "coder"
        return checks["probability_alone" if is_alone else "probability"].dropna().astype(float)

    def _readings_due(self, sample: AuditSample, standard: Standard) -> pd.Series:
        ids = self.drawn(sample.subject, standard).index
        readings, due = sample.readings, pd.Series(0, ids)
        if standard.adjudicator:
            due[~ids.isin(readings.by_adjudicator().index)] = 1
        else:
            votes, waves = readings.votes(standard), sample.waves[ids].to_numpy()
            for own in (ids[waves == wave] for wave in np.unique(waves)):  # each has its decoys
                counts = count_answers(votes, own)
                due[own] = readings_due(*counts, sample.probability_of(own), standard.panel)
            # First readings may agree already, and a check has not begun until one is reread.
            due[~ids.isin(readings.again["doc_id"]) & (due == 0)] = 1
        return due[(due > 0) & ~ids.isin(readings.passed_on)]

    def due(self, subject: Subject | None = None) -> list[str]:
        """The documents that are due a reading from anyone, for any subject or for this one."""
        samples = [one for one in self._open_samples() if subject in (None, one.subject)]
        each = (self._readings_due(one, one.standard).index for one in samples)
        return list(dict.fromkeys(doc_id for ids in each for doc_id in ids))

    def due_from(self, coder: str, alone: bool) -> list[str]:
        """Those that are this coder's to read; with ``alone``, the other coders' too."""
        due: list[str] = []
        for sample in self._open_samples():
            standard = sample.standard.joined_by(coder)
            wanted = self._readings_due(sample, standard)
            if standard.adjudicator:
                is_theirs = coder.casefold() == standard.adjudicator.casefold()
                due += wanted.index.tolist() if is_theirs else []
            elif alone or not coder:
                due += wanted.index.tolist()
            else:
                order = self.drawn(sample.subject, standard).index
                read = pd.concat([sample.readings.votes(standard), met_as_gold(sample.subject)])
                due += _share_of(coder, wanted, order, read, standard)
        return list(dict.fromkeys(due))

    def pending(self, subject: Subject) -> pd.Index:
        """A subject's documents that may yet be read again, and so must stay out of sight.

        That is a whole wave until its check begins, as a changed answer would change the check.
        """
        sample = self._samples[subject]
        if sample.is_outdated:
            return pd.Index([])
        unchecked = sample.waves.index[~sample.waves.isin(sample.readings.checks["wave"])]
        return unchecked.union(self._readings_due(sample, sample.standard).index)


def _share_of(
    coder: str, wanted: pd.Series, order: pd.Index, read: pd.DataFrame, standard: Standard
) -> list[str]:
    """A document goes to those who have not read it, as gold or otherwise, in turn by its place.
    Once all have, it is for whoever has read it least."""
    coders = standard.coders
    counts = (read.loc[read["coder"] == one, "doc_id"].value_counts() for one in coders)
    n_read = np.column_stack([own.reindex(wanted.index, fill_value=0) for own in counts])
    turns = (order.get_indexer(wanted.index)[:, None] + np.arange(len(coders))) % len(coders)
    keys = np.where(n_read == 0, turns, n_read * len(coders))
    n_before = (keys < keys[:, [coders.index(coder)]]).sum(axis=1)
    return wanted.index[n_before < wanted.to_numpy()].tolist()


def _samples(subjects: Iterable[Subject], number: int) -> dict[Subject, AuditSample]:
    covered = (one for one in subjects if number in one.audits.numbers(one.number))
    return {subject: AuditSample.of(subject, number) for subject in covered}


def _waves_to_plan(sample: AuditSample) -> list[int]:
    """Those that are answered and whose check has not begun."""
    begun = set(sample.readings.checks["wave"])
    answered = (wave for wave, own in enumerate(sample.progress, 1) if own == Progress.ANSWERED)
    return [wave for wave in answered if wave not in begun and not sample.is_outdated]


def _plan(samples: Iterable[AuditSample], number: int) -> pd.DataFrame:
    ready: dict[int, list[AuditSample]] = {}
    for sample in samples:
        for wave in _waves_to_plan(sample):
            ready.setdefault(wave, []).append(sample)
    return _joined([_plan_wave(own, number, wave) for wave, own in sorted(ready.items())])


def _plan_wave(samples: Sequence[AuditSample], number: int, wave: int) -> pd.DataFrame:
    arrays = [sample.arrays(wave, first_only=True) for sample in samples]
    ids = samples[0].first_ids(len(arrays[0]))
    rows = [ids.isin(sample.waves.index[sample.waves == wave]) for sample in samples]
    n_drawn = np.any([own & one.drawn for own, one in zip(rows, arrays, strict=True)], 0).sum()
    random = np.random.default_rng([samples[0].subject.settings.seed, number, wave])
    lottery, worth = random.random(len(ids)), importance(arrays, rows)
    full, alone = (
        draw_check(worth, check_size(int(n_drawn), len(samples), alone=alone), lottery)
        for alone in (False, True)
    )
    drawn = pd.DataFrame({"doc_id": ids, "wave": wave, "probability_alone": alone})
    drawn["probability"] = np.fmax(full, alone)
    drawn = drawn.iloc[random.permutation(len(ids))].dropna(subset="probability")
    return _joined(
        [
            drawn[own[drawn.index]].assign(
                subject=sample.subject.number, last_action=sample.readings.last_action
            )
            for sample, own in zip(samples, rows, strict=True)
        ]
    )


def _joined(checks: Sequence[pd.DataFrame]) -> pd.DataFrame:
    filled = [one[CHECK_COLUMNS] for one in checks if len(one)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame(columns=CHECK_COLUMNS)
