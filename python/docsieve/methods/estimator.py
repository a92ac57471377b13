"""A user's own scikit-learn classifier, as a learner."""

from typing import Any, Self

import numpy as np
from scipy.special import logit
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from docsieve.errors import InputError
from docsieve.methods.base import Learner, Retriever, Space, one_class_margin

_TINY = 1e-12


class Estimator(Learner):
    """Any scikit-learn classifier. Every job wraps one in this for you.

    Parameters
    ----------
    estimator
        A pipeline that takes texts, or a classifier, which gets the tf-idf of stems.
    takes_texts
        By default, whether it has a step that scikit-learn tags as reading texts.
    random_state
        Goes to each of its steps that has none.

    Examples
    --------
    >>> from sklearn.linear_model import RidgeClassifier
    >>> Estimator(RidgeClassifier()).fit(["oil rose", "wheat fell"], [1, 0]).predict(["more oil"])
    array([1])
    """

    def __init__(
        self, estimator: Any, *, takes_texts: bool | None = None, random_state: int | None = 0
    ) -> None:
        self.estimator = estimator
        self.takes_texts = takes_texts
        self.random_state = random_state

    @property
    def name(self) -> str:  # type: ignore[override]
        """After the classifier itself, which in a pipeline comes last."""
        last = self.estimator[-1] if isinstance(self.estimator, Pipeline) else self.estimator
        return type(last).__name__.lower()

    def check(self) -> None:
        if not is_classifier(self.estimator):
            raise InputError(f"{self.name} is no classifier.", "Give one that predicts a class.")
        if isinstance(self.estimator, Retriever):
            self.estimator.check()

    def space(self) -> Space:
        inner = self.estimator.space() if isinstance(self.estimator, Retriever) else {}
        return {f"estimator__{name}": values for name, values in inner.items()}

    def as_fitted(self) -> Self:
        """Score by the estimator as the user fitted it, if it was not fitted here."""
        if not hasattr(self, "classes_") and hasattr(self.estimator, "classes_"):
            if not self._reads_texts() or self.estimator.classes_.tolist() != [0, 1]:
                raise InputError(
                    f"This {self.name} was not fitted to texts with labels of True/False or 1/0.",
                    "Fit a pipeline that starts with a vectoriser to such labels.",
                )
            self.model_, self.classes_ = self.estimator, np.array([False, True])
        return self

    def _reads_texts(self) -> bool:
        if self.takes_texts is not None:
            return self.takes_texts
        parts = [self.estimator, *self.estimator.get_params().values()]
        inputs = [get_tags(part).input_tags for part in parts if isinstance(part, BaseEstimator)]
        return any(tags.string and not tags.two_d_array for tags in inputs)

    def prepare(self, texts: list[str]) -> Any:
        self.check()
        return self.features(texts) if self._reads_texts() else super().prepare(texts)

    def features(self, texts: list[str]) -> Any:
        return np.array(texts, object) if self._reads_texts() else super().features(texts)

    def learn(self, features: Any, rows: np.ndarray, relevant: np.ndarray) -> None:
        self.model_, self._only_margin = None, one_class_margin(relevant)
        if self._only_margin:
            return
        model = clone(self.estimator)
        for key, value in model.get_params().items():
            if key.endswith("random_state") and value is None:
                model.set_params(**{key: self.random_state})
        try:
            self.model_ = model.fit(features[rows], relevant.astype(int))
        except (TypeError, ValueError) as error:
            given = "texts" if self._reads_texts() else "a sparse tf-idf matrix"
            cause = f"{self.name} could not learn from {len(rows):,} labels and {given}: {error}"
            raise InputError(cause, kind="estimator_failed") from error

    def margins(self, features: Any) -> np.ndarray:
        model = self.model_
        if model is None:
            return np.full(features.shape[0], self._only_margin)
        retrieved = model.predict(features) == 1
        if hasattr(model, "decision_function"):
            margins = model.decision_function(features)
        elif hasattr(model, "predict_proba"):
            margins = logit(
                model.predict_proba(features)[:, 1].astype(float).clip(_TINY, 1 - _TINY)
            )
        else:
            margins = np.where(retrieved, 1.0, -1.0)
        # The estimator's own predictions hold, even where it has a threshold of its own.
        return np.where(retrieved, np.maximum(margins, _TINY), np.minimum(margins, 0))
