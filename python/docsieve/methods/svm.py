"""A linear support vector machine on tf-idf."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import LinearSVC

from docsieve.errors import check_choice
from docsieve.features.text.tfidf import WordFeatures
from docsieve.methods.base import Between, Learner, Space, oversampled, trained_on
from docsieve.stats.comparison.metrics import confusion, f_omega
from docsieve.threads import one_blas_thread

COSTS = (0.1, 1.0, 10.0, 100.0)
_TUNING_FOLDS = 5
_DUAL_PASSES = 1_000_000


class Svm(Learner):
    """A linear SVM on the sublinear tf-idf of stems.

    Parameters
    ----------
    C
        The cost of a margin violation, or several, of which a stratified five-fold search on the
        training labels takes the one with the best F1 (the largest, in a tie).
    loss
        ``squared_hinge`` or ``hinge``.
    tolerance
        How near the solver comes to the optimum.
    oversample
        Multiply the relevant training documents by this, drawing with replacement.
    language
        As in `build_dfm`.
    dfm_engine
        The ``engine`` of `build_dfm`.
    random_state
        The seed of the search, the oversampling and the solver.

    Attributes
    ----------
    C_, coef_, intercept_
        The chosen cost and the hyperplane.

    Examples
    --------
    >>> Svm().fit(["oil rose", "wheat fell"], [1, 0]).predict(["more oil"])
    array([1])
    """

    name = "svm"
    title = "SVM"
    summary = "A word-based classifier"
    colour = "#0072B2"
    passive_colour = "#56B4E9"
    compare_settings: ClassVar = {"C": "svm_costs"}

    def __init__(
        self,
        C: float | Sequence[float] = COSTS,
        *,
        loss: str = "squared_hinge",
        tolerance: float = 1e-4,
        oversample: int = 1,
        language: str = "auto",
        dfm_engine: str = "native",
        random_state: int | None = 0,
    ) -> None:
        self.C = C
        self.loss = loss
        self.tolerance = tolerance
        self.oversample = oversample
        self.language = language
        self.dfm_engine = dfm_engine
        self.random_state = random_state

    def prepare(self, texts: list[str]) -> sparse.csr_array:
        check_choice("loss", self.loss, ("squared_hinge", "hinge"))
        self.words_ = WordFeatures(stem=True, language=self.language, engine=self.dfm_engine)
        return self.words_.fit_transform(texts)

    def learn(self, features: sparse.csr_array, rows: np.ndarray, relevant: np.ndarray) -> None:
        if relevant.all() or not relevant.any():  # one class gives no hyperplane
            self.coef_ = np.zeros(features.shape[1])
            self.intercept_ = 1.0 if relevant.any() else -1.0
            return
        labelled = features[rows]
        seen = np.union1d(labelled.indices, [0])  # other terms' weights stay 0
        labelled = labelled[:, seen]
        with one_blas_thread():
            self.C_ = self._best_cost(labelled, relevant)
            model = self._train(labelled, relevant, self.C_)
        self.coef_, self.intercept_ = np.zeros(features.shape[1]), float(model.intercept_[0])
        self.coef_[seen] = model.coef_[0]

    def margins(self, features: sparse.csr_array) -> np.ndarray:
        return features @ self.coef_ + self.intercept_

    def n_bytes(self) -> int:
        return self.coef_.nbytes

    def training_share(self, relevant: np.ndarray) -> float:
        return float(relevant[oversampled(relevant, self.oversample, self.random_state)].mean())

    def space(self) -> Space:
        return {
            "C": Between(0.01, 100, log=True, first=1.0),
            "loss": ["squared_hinge", "hinge"],
            "tolerance": Between(1e-4, 1e-2, log=True),
        }

    @classmethod
    def phrase(cls, about: Mapping[str, Any]) -> str:
        return f"a linear support vector machine {trained_on(about)}"

    def state(self) -> dict[str, Any]:
        plane = {"coef_": self.coef_, "intercept_": self.intercept_}
        return {"kind": self.saved_as, "words": self.words_.state(), "plane": plane}

    @classmethod
    def restored(cls, state: dict[str, Any]) -> Self:
        svm = cls()
        svm.words_ = WordFeatures.restored(state["words"])
        svm.coef_, svm.intercept_ = state["plane"]["coef_"], state["plane"]["intercept_"]
        return svm

    def _train(self, features: sparse.csr_array, relevant: np.ndarray, cost: float) -> LinearSVC:
        rows = oversampled(relevant, self.oversample, self.random_state)
        # The primal solver converges at every cost and draws no random numbers, but lacks hinge.
        dual = {"dual": True, "max_iter": _DUAL_PASSES} if self.loss == "hinge" else {"dual": False}
        model = LinearSVC(
            C=cost, loss=self.loss, tol=self.tolerance, random_state=self.random_state, **dual
        )
        return model.fit(features[rows], relevant[rows])

    def _best_cost(self, features: sparse.csr_array, relevant: np.ndarray) -> float:
        costs = sorted(np.atleast_1d(self.C).tolist(), reverse=True)
        n_folds = min(_TUNING_FOLDS, relevant.sum(), (~relevant).sum())
        if len(costs) == 1 or n_folds < 2:
            return costs[0]
        folds = StratifiedKFold(n_folds, shuffle=True, random_state=self.random_state)

        def f1(cost: float) -> float:
            retrieved = np.zeros(len(relevant), bool)
            for train, test in folds.split(features, relevant):
                model = self._train(features[train], relevant[train], cost)
                retrieved[test] = model.predict(features[test])
            return float(f_omega(**confusion(relevant, retrieved)))

        return max(costs, key=f1)
