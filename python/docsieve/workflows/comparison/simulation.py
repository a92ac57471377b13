"""Passive and active learning, simulated with the true labels and scored on held-out folds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from docsieve.methods.base import Learner
from docsieve.methods.hybrid.reader_hints import with_readers
from docsieve.methods.loop import LearningLoop
from docsieve.methods.svm import Svm
from docsieve.progress import bar
from docsieve.stats.comparison.metrics import confusion
from docsieve.store.comparison import Outcome
from docsieve.workflows.comparison.shortlisted import Shortlisted
from docsieve.workflows.comparison.task import HELD_OUT, Task
from docsieve.workflows.grouping import GROUP_SETTINGS
from docsieve.workflows.units import Plan


@dataclass
class Simulation:
    """A learner, how it asks for labels, and the numbers of labels at which it is scored."""

    task: Task
    learner: Learner
    engine: str
    strategy: str
    first_strategy: str
    first_labels: int
    batch_size: int
    shortlist: int | None = None

    def plan(self, settings: Mapping[str, Any]) -> Plan:
        """A unit for each fold."""
        folds = range(1, len(self.splits) + 1)[: self.task.settings.folds_scored]
        units: dict[str, Callable[[], Outcome]] = {
            f"fold {fold}": partial(self.run, fold) for fold in folds
        }
        used = self.task.used("seed", "folds", "folds_scored", "max_labels", *GROUP_SETTINGS)
        used |= {"fold_digest": self.task.folds.digest(), **settings}
        return Plan(used, units, prepare=lambda: self.features)

    @property
    def splits(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each fold's pool and test rows."""
        return self.task.folds.splits

    @cached_property
    def steps(self) -> Sequence[int]:
        """They stop where the smallest pool runs out, so that folds can be averaged."""
        distinct = (len({self.task.texts[row] for row in pool}) for pool, _ in self.splits)
        last = min(self.task.settings.max_labels, *distinct)
        return [*range(self.first_labels, last, self.batch_size), last]

    @cached_property
    def features(self) -> Any:
        """Made once from all the texts, and from none of the labels."""
        return self.learner.prepare_pool(self.task.texts)

    @cached_property
    def _words(self) -> Any:
        return Svm(language=self.task.language).prepare(self.task.texts)

    def run(self, fold: int, *readers: pd.DataFrame) -> Outcome:
        """Label a fold's pool step by step. The learner sees only the labels that it asks for."""
        task, learner = self.task, self.learner
        pool, test = self.splits[fold - 1]
        answers = [one[["relevant", "score"]].astype(float).reindex(task.ids) for one in readers]
        features = with_readers(self.features, answers)
        pool_features = features[pool]
        asker, asker_features = learner.asker(pool_features)
        asks_itself = asker is learner
        if self.shortlist and asks_itself:
            asker = Shortlisted(learner, self._words[pool], self.shortlist)
        loop = LearningLoop(
            asker,
            [task.texts[row] for row in pool],
            self.strategy,
            seed=task.settings.seed * len(self.splits) + fold,
            features=asker_features,
        )
        truth, test_features = task.relevant[pool], features[test]
        unlabelled = np.ones(len(pool), bool)
        rows: list[dict[str, Any]] = []
        for n_labels in bar("Labelling", self.steps):
            strategy = self.strategy if loop.labels else self.first_strategy
            batch = loop.next_batch(n_labels - len(loop.labels), strategy)
            loop.teach(batch, truth[batch])
            unlabelled[batch] = False
            if asks_itself:
                margins = loop.margins()
            elif n_labels == self.steps[-1]:
                learner.learn(pool_features, np.flatnonzero(~unlabelled), truth[~unlabelled])
                margins = learner.margins(pool_features)
            else:
                continue
            in_pool = confusion(truth[unlabelled], margins[unlabelled] > 0)
            retrieved = learner.margins(test_features) > 0
            rows.append(
                {
                    "variant": "learner",
                    "setting": f"{n_labels:,} labels",
                    "scoring": HELD_OUT,
                    "fold": fold,
                    "n_labels": n_labels,
                    **confusion(task.relevant[test], retrieved),
                    "n_relevant_labels": int(truth[~unlabelled].sum()),
                    "training_share": learner.training_share(truth[~unlabelled]),
                    **{f"pool_{name}": count for name, count in in_pool.items()},
                }
            )
        details = {
            "retrieved": task.retrieved(rows[-1], test[retrieved]),
            "folds": pd.DataFrame({"fold": fold, "doc_id": pd.array(task.ids[test], "string")}),
            "copies": task.folds.counts(fold),
        }
        return Outcome(rows, self.engine, details)
