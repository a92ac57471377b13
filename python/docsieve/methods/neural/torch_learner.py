"""What the learners that train a network in torch share."""

import warnings
from abc import abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from sklearn.base import clone

from docsieve.features.vectors import hub
from docsieve.methods.base import ProbabilisticLearner, one_class_margin
from docsieve.progress import duration, say

if TYPE_CHECKING:
    from docsieve.methods.neural.classifier import Classifier

_TIMED_DOCUMENTS = 32


class TorchLearner(ProbabilisticLearner):
    """Its features are an array with a sequence of tokens for each text."""

    model: str | Path
    batch_size: int
    device: str

    @abstractmethod
    def _untrained(self) -> "Classifier": ...

    @abstractmethod
    def _n_epochs(self) -> int: ...

    def check(self) -> None:
        hub.require_torch(self.title)

    def engine(self) -> str:
        hub.require_torch(self.title)
        return f"{self.model} on {hub.best_device() if self.device == 'auto' else self.device}"

    def _find_device(self) -> None:
        hub.require_torch(type(self).__name__)
        self.device_ = hub.best_device() if self.device == "auto" else self.device

    def _can_train(self, relevant: np.ndarray) -> bool:
        """Forget what was learnt. With labels of one class, that class is all there is to learn."""
        self.classifier_: Classifier | None = None
        self._only_margin = one_class_margin(relevant)
        return not self._only_margin

    def margins(self, features: np.ndarray) -> np.ndarray:
        if self.classifier_ is None:
            return np.full(len(features), self._only_margin)
        return self.classifier_.log_odds(features)

    def n_bytes(self) -> int:
        return hub.n_bytes(self.classifier_.network) if self.classifier_ else 0

    def forecast(self, texts: list[str], n_trained: float, n_scored: int) -> str:
        """In words, how long it takes to train on, and to score, so many texts like these."""
        timed = clone(self)
        rows = np.random.default_rng(0).integers(len(texts), size=_TIMED_DOCUMENTS)
        sample = timed.prepare([texts[row] for row in rows])
        to_train, to_score = timed._untrained().pace(sample, int(self.batch_size))
        seconds = n_trained * timed._n_epochs() * to_train + n_scored * to_score
        return f"about {duration(seconds)} on this machine"


def train_until_two_classes(
    trained: Callable[[int], "Classifier"], inputs: np.ndarray, retries: int, seed: int | None
) -> tuple["Classifier", int, bool]:
    """Train with one seed after another, while a run puts all these inputs in one class.

    Returns the last classifier, the number of runs, and whether the last collapsed too.
    """
    seeds = np.random.default_rng(seed).integers(2**31, size=retries + 1).tolist()
    for attempt, own_seed in enumerate(seeds, 1):
        if attempt > 1:
            say("Fine-tuning collapsed to one class. Trying another seed.")
        classifier = trained(own_seed)
        retrieved = classifier.log_odds(inputs) > 0
        if retrieved.any() and not retrieved.all():
            return classifier, attempt, False
    warnings.warn(
        f"Fine-tuning collapsed to one class with {len(seeds)} seeds. Give it more epochs, more "
        "relevant labels or oversampling.",
        stacklevel=3,
    )
    return classifier, len(seeds), True
