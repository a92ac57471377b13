"""Retrieval by a rule over a topic model."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from docsieve.corpus.corpus import as_texts
from docsieve.errors import InputError
from docsieve.features.dfm import build_dfm
from docsieve.methods.base import Documents, Retriever
from docsieve.methods.topics.ctm import Ctm
from docsieve.methods.topics.search import rule_shares, score_rules

THRESHOLDS = (0.1, 0.3, 0.5, 0.7)
_USUAL_THRESHOLD = 0.3


class TopicRule(Retriever):
    """Retrieve the texts whose shares of some topics add up to a threshold.

    Fit without labels, read `top_terms` and `pick` the topics; or fit with labels and no
    ``topics``, and the rule with the best F1 on those labels is searched for.

    Parameters
    ----------
    topics : the relevant topics, counted from 1.
    threshold : the least summed share. By default it is searched with the topics, or else 0.3.
    n_topics, max_iterations, random_state : as in `Ctm`; ``ctm_engine`` is its ``engine``.
    max_rule_size : the most topics in a searched rule.
    min_docs, language : as in `build_dfm`; ``dfm_engine`` is its ``engine``.

    Attributes
    ----------
    topics_, threshold_ : the rule.
    model_ : the fitted `Ctm`.
    """

    def __init__(
        self,
        topics: Sequence[int] | None = None,
        threshold: float | None = None,
        *,
        n_topics: int = 30,
        max_rule_size: int = 3,
        max_iterations: int = 500,
        min_docs: int = 5,
        language: str = "auto",
        dfm_engine: str = "native",
        ctm_engine: str = "native",
        random_state: int | None = 0,
    ) -> None:
        self.topics = topics
        self.threshold = threshold
        self.n_topics = n_topics
        self.max_rule_size = max_rule_size
        self.max_iterations = max_iterations
        self.min_docs = min_docs
        self.language = language
        self.dfm_engine = dfm_engine
        self.ctm_engine = ctm_engine
        self.random_state = random_state

    def _fit(self, texts: list[str], relevant: np.ndarray | None) -> None:
        self.topics_: list[int] = []
        if self.topics is not None:
            self.pick(self.topics, self.threshold)
        dfm = build_dfm(
            texts, min_docs=self.min_docs, language=self.language, engine=self.dfm_engine
        )
        self.language_, self.dfm_engine_ = dfm.language, dfm.engine
        self.model_ = Ctm(
            self.n_topics,
            engine=self.ctm_engine,
            max_iterations=self.max_iterations,
            random_state=self.random_state,
        ).fit(dfm)
        if self.topics is None and relevant is not None:
            self.search(texts, relevant)

    def search(self, X: Documents, y: ArrayLike) -> Self:
        """Pick the rule with the best F1 on these labelled texts, with the model as it is."""
        theta, relevant = self._shares(as_texts(X)), np.asarray(y, bool)
        thresholds = THRESHOLDS if self.threshold is None else [self.threshold]
        sizes = range(1, min(self.max_rule_size, self.n_topics) + 1)
        rules = pd.concat(score_rules(theta, relevant, n, thresholds).best(1) for n in sizes)
        best = rules.iloc[rules["f1"].argmax()]
        return self.pick(best["topics"], best["threshold"])

    def pick(self, topics: int | Sequence[int], threshold: float | None = None) -> Self:
        """Set the rule without fitting the topic model again."""
        chosen = np.atleast_1d(topics).tolist()
        if not chosen or not set(chosen) <= set(range(1, int(self.n_topics) + 1)):
            raise InputError(f"topics= must be numbers from 1 to {self.n_topics}; got {topics!r}.")
        threshold = _USUAL_THRESHOLD if threshold is None else float(threshold)
        if not 0 < threshold <= 1:
            raise InputError(f"threshold= must be above 0 and at most 1; got {threshold}.")
        self.topics_, self.threshold_ = sorted(map(int, set(chosen))), threshold
        return self

    def top_terms(self, n: int = 10) -> pd.DataFrame:
        """Each topic's most probable and FREX terms, as in `Ctm.top_terms`."""
        check_is_fitted(self, "model_")
        return self.model_.top_terms(n)

    def _decide(self, texts: list[str]) -> np.ndarray:
        check_is_fitted(self, "model_")
        if not self.topics_:
            raise InputError("No topics are chosen yet. Read top_terms(), then call pick().")
        total = rule_shares(self._shares(texts), self.topics_)
        return total - np.nextafter(self.threshold_, 0)  # reaching the threshold is enough

    def _shares(self, texts: list[str]) -> np.ndarray:
        check_is_fitted(self, "model_")
        dfm = build_dfm(texts, min_docs=1, language=self.language_, engine=self.dfm_engine_)
        return self.model_.transform(dfm)
