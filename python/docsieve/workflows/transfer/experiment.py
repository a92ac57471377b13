"""One model on one split: trials on the development documents, then a test for each seed."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from docsieve.features.text.languages import resolve_language
from docsieve.features.text.tokens import Tokens
from docsieve.methods.base import Learner
from docsieve.stats.comparison.metrics import all_counts, score
from docsieve.store.comparison import Outcome
from docsieve.store.transfer import TransferStore
from docsieve.workflows.choosing import seeded
from docsieve.workflows.transfer.contexts import SAME, Design
from docsieve.workflows.transfer.models import Model
from docsieve.workflows.transfer.search import suggest
from docsieve.workflows.transfer.settings import TransferSettings

Tried = list[tuple[dict[str, Any], float]]


class Part(NamedTuple):
    """Some documents: their rows in the design's corpus, their texts and their labels."""

    rows: np.ndarray
    texts: list[str]
    relevant: np.ndarray


@dataclass(frozen=True)
class Split:
    """What trains, what develops, and what tests in each context."""

    name: str
    train: Part
    development: Part
    tests: dict[str, Part]

    @classmethod
    def all_of(cls, design: Design) -> list["Split"]:
        """The splits of a design."""
        texts, relevant = np.array(design.corpus.texts, object), design.corpus.labels.to_numpy(bool)

        def part(documents: pd.DataFrame) -> Part:
            rows = documents["row"].to_numpy()
            return Part(rows, texts[rows].tolist(), relevant[rows])

        splits = []
        for name, documents in design.splits.groupby("train", sort=False):
            roles = dict(iter(documents.groupby("role")))
            tests = {key: part(test) for key, test in roles["test"].groupby("context", sort=False)}
            tests = {SAME: tests[SAME]} | tests
            splits.append(cls(name, part(roles["train"]), part(roles["development"]), tests))
        return splits

    def language(self, asked: str) -> str:
        """The language that a setting stands for, going by the training texts alone."""
        return resolve_language(asked, Tokens.from_texts(self.train.texts))


class _Trainer:
    """A learner with its features. All choices are made here, where there is no test context."""

    def __init__(self, learner: Learner, train: Part, development: Part) -> None:
        self.learner = clone(learner)
        self._train = self.learner.prepare(train.texts), train.relevant
        self._development = self.learner.features(development.texts), development.relevant

    def fit(self, settings: dict[str, Any], seed: int) -> None:
        seeded(self.learner.set_params(**settings), seed)
        self.learner.develop(*self._train, self._development)

    def development_score(self) -> float:
        features, relevant = self._development
        return score("macro_f1", relevant, self.learner.margins(features) > 0)


@dataclass
class Experiment:
    """The units of a model on a split. They share features, which the last of them lets go."""

    name: str
    model: Model
    split: Split
    settings: TransferSettings

    def trials(self) -> dict[str, Callable[[Tried], Outcome]]:
        """The search, in order, unless there is no choice to make."""
        tuned = self.model.space and self.settings.trials > 1
        numbers = range(1, self.settings.trials + 1) if tuned else ()
        return {f"{self.split.name}, trial {n}": partial(self._trial, n) for n in numbers}

    def tests(self) -> dict[str, Callable[[Tried], Outcome]]:
        """A unit for each seed, which come after the search."""
        return {f"{self.split.name}, seed {s}": partial(self._test, s) for s in self._seeds}

    def tried(self, store: TransferStore) -> tuple[Tried]:
        """What each unit takes: the stored trials' settings and development scores."""
        trials = store.details("trials", self.name, f"{self.split.name}, trial ")
        return ([(json.loads(trial.settings), trial.macro_f1) for trial in trials.itertuples()],)

    def forecast(self, n_units: int) -> str:
        """How long so many units of a slow model take."""
        learner, split = self.model.learner, self.split
        n_scored = (getattr(learner, "epochs", None) or 1) * len(split.development.rows)
        n_scored += sum(len(test.rows) for test in split.tests.values())
        n_trained = len(split.train.rows)
        return learner.forecast(split.train.texts, n_units * n_trained, n_units * n_scored)

    @property
    def _seeds(self) -> range:
        return range(self.settings.seed, self.settings.seed + self.settings.seeds)

    @cached_property
    def _trainer(self) -> _Trainer:
        return _Trainer(self.model.learner, self.split.train, self.split.development)

    @cached_property
    def _test_features(self) -> dict[str, Any]:
        learner = self._trainer.learner
        return {context: learner.features(test.texts) for context, test in self.split.tests.items()}

    def _usual(self) -> dict[str, Any]:
        own, space = self.model.learner.get_params(), self.model.space
        firsts = {name: getattr(values, "first", None) for name, values in space.items()}
        return {name: own[name] if first is None else first for name, first in firsts.items()}

    def _trial(self, number: int, tried: Tried) -> Outcome:
        seed, tried = self.settings.seed, tried[: number - 1]
        settings = suggest(self.model.space, tried, seed) if tried else self._usual()
        self._trainer.fit(settings, seed)
        row = {
            "train": self.split.name,
            "trial": number,
            "macro_f1": self._trainer.development_score(),
            "settings": json.dumps(settings),
        }
        return Outcome([], self.model.engine, {"trials": pd.DataFrame([row])})

    def _test(self, seed: int, tried: Tried) -> Outcome:
        settings, _ = max(tried or [(self._usual(), 0)], key=lambda trial: trial[1])
        trainer, start = self._trainer, time.perf_counter()
        trainer.fit(settings, seed)
        learner, run = trainer.learner, {"train": self.split.name, "seed": seed}
        shared = run | {
            "variant": "learner",
            "setting": json.dumps(settings),
            "scoring": "held out",
            "n_labels": len(self.split.train.rows),
            "train_seconds": time.perf_counter() - start,
            "megabytes": learner.n_bytes() / 1e6,
        }
        scores, predictions = [], []
        for context, test in self.split.tests.items():
            margins = learner.margins(self._test_features[context])
            scores.append(shared | {"context": context} | all_counts(test.relevant, margins > 0))
            predictions.append(pd.DataFrame(run | {"row": test.rows, "score": margins}))
        details = {"predictions": pd.concat(predictions)}
        if history := getattr(learner, "history_", None):
            epochs = [run | {"epoch": n} | row for n, row in enumerate(history, 1)]
            details["epochs"] = pd.DataFrame(epochs)
        if seed == self._seeds[-1]:
            del self._trainer, self._test_features
        return Outcome(scores, self.model.engine, details)
