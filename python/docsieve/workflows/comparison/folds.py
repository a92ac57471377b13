"""The folds of a comparison, which are the same for every learner."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from docsieve.corpus.corpus import Corpus
from docsieve.errors import InputError, listing
from docsieve.messages import Message
from docsieve.progress import say
from docsieve.stats.comparison.splits import grouped_parts, split_folds
from docsieve.workflows.comparison.settings import Settings

_REGROUP = "Keep copies in one fold with {group_copies=True}, in a new study."


@dataclass(frozen=True)
class Folds:
    """Each fold's pool and test rows, with each document's set of copies."""

    splits: list[tuple[np.ndarray, np.ndarray]]
    copies: np.ndarray

    @classmethod
    def draw(cls, corpus: Corpus, settings: Settings) -> Self:
        """Split the documents, and say what was kept together and what was not."""
        from docsieve.features.text.copies import copy_groups  # these are slow to import
        from docsieve.workflows import grouping

        values = None if settings.group is None else grouping.group_values(corpus, settings.group)
        relevant, copies = corpus.labels.to_numpy(bool), copy_groups(corpus.texts)
        groups = grouping.kept_together(copies, values, settings.group_copies)
        folds = cls(_split(relevant, groups, settings), copies)
        grouping.say_found(copies, values, settings.group)
        counts = pd.concat(map(folds.counts, range(1, settings.folds + 1)))
        if counts["n_leaked"].any():
            say(Message(_leak(counts), "" if settings.group_copies else _REGROUP, kind="leak"))
        return folds

    def counts(self, fold: int) -> pd.DataFrame:
        """A fold's test documents, those with a copy anywhere, and those with one in training."""
        pool, test = self.splits[fold - 1]
        row = {
            "fold": fold,
            "n_test": len(test),
            "n_with_copy": int((np.bincount(self.copies)[self.copies[test]] > 1).sum()),
            "n_leaked": int(np.isin(self.copies[test], self.copies[pool]).sum()),
        }
        return pd.DataFrame([row])

    def digest(self) -> str:
        """Equal for equal folds, so that a study is never resumed on others."""
        tests = b"|".join(test.astype("<i8").tobytes() for _, test in self.splits)
        return hashlib.sha256(tests).hexdigest()[:12]


def _split(
    relevant: np.ndarray, groups: np.ndarray, settings: Settings
) -> list[tuple[np.ndarray, np.ndarray]]:
    grouped = len(np.unique(groups)) < len(groups)
    for rows, kind in ((relevant, "relevant"), (~relevant, "irrelevant")):
        count = len(np.unique(groups[rows]))
        if count < settings.folds:
            once = ", counting copies and groups once" if count < rows.sum() else ""
            cause = (
                f"Too few {kind} documents for {settings.folds} folds: there are {count}{once}, "
                "and each fold needs one."
            )
            if count > 1:
                raise InputError(cause, "Use {folds={n}}, or label more documents.", n=count)
            raise InputError(
                cause, "Leave the learners out of {methods=}, or label more documents."
            )
    if not grouped:
        return split_folds(relevant, settings.folds, settings.seed)
    parts = grouped_parts(relevant, groups, [1.0] * settings.folds, settings.seed)
    return [(np.flatnonzero(parts != k), np.flatnonzero(parts == k)) for k in range(settings.folds)]


def _leak(counts: pd.DataFrame) -> str:
    return (
        f"{counts['n_leaked'].sum():,} of {counts['n_test'].sum():,} test documents have a copy or "
        "near copy among the training documents, which flatters a learner."
    )


def fold_notes(settings: dict[str, dict[str, Any]], counts: pd.DataFrame) -> Iterator[str]:
    """What the folds did about copies, from the learners' settings and stored `Folds.counts`."""
    methods: dict[str, list[str]] = {}
    for method, own in settings.items():
        if "folds" in own:
            note = _note(own, counts[counts["method"] == method])
            methods.setdefault(note, []).append(method)
    for note, names in methods.items():
        if note:
            yield note if len(methods) == 1 else f"{listing(names, 30)}: {note}"


def _note(settings: dict[str, Any], counts: pd.DataFrame) -> str:
    parts = []
    if group := settings["group"]:
        parts.append(f"Documents with the same {group} share a fold.")
    if not settings["group_copies"]:
        parts.append("The folds take no account of copies.")
    if len(counts) and counts["n_leaked"].any():
        parts.append(_leak(counts))
    elif len(counts) and counts["n_with_copy"].any():
        n = counts["n_with_copy"].sum()
        parts.append(f"{n:,} test documents are copies or near copies; each set is in one fold.")
    elif len(counts):
        parts.append("No test document has a copy or near copy.")
    return " ".join(parts)
