"""A slow learner that reads only the part of a pool that words rank highest."""

from typing import Any

import numpy as np

from docsieve.methods.base import Learner
from docsieve.methods.svm import Svm


class Shortlisted(Learner):
    """The ``learner`` on one pool, of which it scores ``size`` unlabelled documents.

    An SVM on the pool's ``words`` chooses them from the same labels. The rest count as irrelevant.
    """

    def __init__(self, learner: Learner, words: Any, size: int) -> None:
        self.learner, self.words, self.size = learner, words, size

    def learn(self, features: Any, rows: np.ndarray, relevant: np.ndarray) -> None:
        self.learner.learn(features, rows, relevant)
        guide = Svm(C=10.0)
        guide.learn(self.words, rows, relevant)
        ranked = np.argsort(-guide.margins(self.words), kind="stable")
        self._listed = ranked[~np.isin(ranked, rows)][: self.size]

    def margins(self, features: Any) -> np.ndarray:
        margins = np.full(self.words.shape[0], -np.inf)
        if self._listed.size:
            margins[self._listed] = self.learner.margins(features[self._listed])
        return margins
