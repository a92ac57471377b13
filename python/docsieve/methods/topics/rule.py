"""Retrieval by a rule over a topic model."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from docsieve.corpus.corpus import Corpus, as_texts
from docsieve.errors import InputError
from docsieve.features.text.dfm import Dfm, build_dfm
from docsieve.features.text.tokens import UNICODE
from docsieve.methods.base import (
    CHECK_LABELS,
    Documents,
    Pool,
    Retriever,
    Run,
    require_both_classes,
)
from docsieve.methods.topics.ctm import Ctm, check_own
from docsieve.methods.topics.search import rule_shares, score_rules

THRESHOLDS = (0.1, 0.3, 0.5, 0.7)
_USUAL_THRESHOLD = 0.3
_SAVED_MODEL = ("beta_", "mu_", "sigma_", "terms_")
_SAVED_RULE = ("topics_", "threshold_", "language_", "dfm_engine_")


class TopicRule(Retriever):
    """Retrieve the texts whose shares of some topics add up to a threshold.

    Fit without labels, read `top_terms` and `pick` the topics; or fit with labels and no
    ``topics``, and the rule with the best F1 on those labels is searched for.

    Parameters
    ----------
    topics
        The relevant topics, counted from 1.
    threshold
        The least summed share. By default it is searched with the topics, or else 0.3.
    n_topics, max_iterations, random_state
        As in `Ctm`.
    max_rule_size
        The most topics in a searched rule.
    min_docs, language
        As in `build_dfm`.
    dfm_engine, ctm_engine
        The ``engine`` of `build_dfm`, and that of `Ctm`.
    dfm, topic_model
        Your own `Dfm` to fit the model to, or your own fitted `Ctm`. Documents must then come as a
        `Corpus`, and get their shares by id. Further ones come as a `Dfm`.

    Attributes
    ----------
    topics_, threshold_
        The rule.
    model_
        The fitted `Ctm`.

    Examples
    --------
    >>> rule = TopicRule(n_topics=8).fit(ds.datasets.load("synthetic"))  # doctest: +SKIP
    >>> rule.pick([3], 0.4).predict(["The river swamped the homes."])  # doctest: +SKIP
    """

    name = "topics"
    title = "Topic rules"
    summary = "Documents with enough of a few topics of a topic model"
    colour = "#CC79A7"
    learns = True  # unless the topics are picked by hand
    transfers = False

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
        dfm: Dfm | None = None,
        topic_model: Ctm | None = None,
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
        self.dfm = dfm
        self.topic_model = topic_model
        self.random_state = random_state

    def __sklearn_clone__(self) -> Self:
        return type(self)(**self.get_params(deep=False))  # a given model stays fitted

    @property
    def _by_id(self) -> bool:
        return self.dfm is not None or self.topic_model is not None

    def fit(self, X: Documents, y: ArrayLike | None = None) -> Self:
        """Fit the topic model, unless one is given, and with labels and no ``topics`` the rule.

        Parameters
        ----------
        X
            Texts, or a `Corpus`.
        y
            For each, whether it is relevant.

        Returns
        -------
        TopicRule
            Itself.
        """
        check_own(self.dfm, self.topic_model)
        documents = X if isinstance(X, Corpus) else as_texts(X)
        if self.topic_model is not None:
            self.topic_model.shares_of(_ids(documents))
        elif self.dfm is not None:
            self.dfm.select(_ids(documents))  # a missing document shows before the long fit
        super().fit(documents, y)
        if self.topics is None and y is not None:
            self.search(documents, y)
        return self

    def _fit(self, texts: list[str], relevant: np.ndarray | None) -> None:
        self.topics_: list[int] = []
        if self.topics is not None:
            self.pick(self.topics, self.threshold)
        if self.topic_model is not None:
            self.model_ = self.topic_model
            return
        dfm = self.dfm or build_dfm(
            texts, min_docs=self.min_docs, language=self.language, engine=self.dfm_engine
        )
        self.language_, self.dfm_engine_ = dfm.language, dfm.engine
        self.tokens_ = UNICODE.name
        self.model_ = Ctm(
            self.n_topics,
            engine=self.ctm_engine,
            max_iterations=self.max_iterations,
            random_state=self.random_state,
        ).fit(dfm)

    def search(self, X: Documents, y: ArrayLike) -> Self:
        """Pick the rule with the best F1 on labelled texts, with the model as it is.

        Parameters
        ----------
        X, y
            As in `fit`.

        Returns
        -------
        TopicRule
            Itself.
        """
        theta, relevant = self.shares(X), np.asarray(y, bool)
        thresholds = THRESHOLDS if self.threshold is None else [self.threshold]
        sizes = range(1, min(self.max_rule_size, theta.shape[1]) + 1)
        rules = pd.concat(score_rules(theta, relevant, n, thresholds).best(1) for n in sizes)
        best = rules.iloc[rules["f1"].argmax()]
        return self.pick(best["topics"], best["threshold"])

    def pick(self, topics: int | Sequence[int], threshold: float | None = None) -> Self:
        """Set the rule without fitting the topic model again.

        Parameters
        ----------
        topics
            The relevant topics, counted from 1.
        threshold
            Their least summed share; by default 0.3.

        Returns
        -------
        TopicRule
            Itself.
        """
        chosen, n_topics = np.atleast_1d(topics).tolist(), int((self.topic_model or self).n_topics)
        if not chosen or not set(chosen) <= set(range(1, n_topics + 1)):
            raise InputError(
                f"must be numbers from 1 to {n_topics}; got {topics!r}.", argument="topics"
            )
        threshold = _USUAL_THRESHOLD if threshold is None else float(threshold)
        if not 0 < threshold <= 1:
            raise InputError(
                f"must be above 0 and at most 1; got {threshold}.", argument="threshold"
            )
        self.topics_, self.threshold_ = sorted(map(int, set(chosen))), threshold
        return self

    def top_terms(self, n: int = 10) -> pd.DataFrame:
        """`Ctm.top_terms` of the fitted model."""
        check_is_fitted(self, "model_")
        return self.model_.top_terms(n)

    def shares(self, X: Documents | Dfm) -> np.ndarray:
        """Each document's topic shares.

        Parameters
        ----------
        X
            Texts, a `Corpus` or a `Dfm`.

        Returns
        -------
        numpy.ndarray
            Documents by topics.
        """
        check_is_fitted(self, "model_")
        if isinstance(X, Dfm):
            return self.model_.transform(X)
        if self._by_id:
            return self.model_.shares_of(_ids(X))
        dfm = build_dfm(
            as_texts(X),
            min_docs=1,
            language=self.language_,
            engine=self.dfm_engine_,
            tokens=self.tokens_,
        )
        return self.model_.transform(dfm)

    def decision_function(self, X: Documents | Dfm) -> np.ndarray:
        """Score documents by the rule.

        Parameters
        ----------
        X
            As in `shares`.

        Returns
        -------
        numpy.ndarray
            For each, its summed share of the rule's topics, less the threshold.
        """
        if isinstance(X, Dfm) or self._by_id:
            return self._decide(X)
        return super().decision_function(X)

    def _decide(self, texts: Documents | Dfm) -> np.ndarray:
        check_is_fitted(self, "model_")
        if not self.topics_:
            raise InputError("No topics are chosen yet.", "Read {top_terms()}, then call {pick()}.")
        total = rule_shares(self.shares(texts), self.topics_)
        return total - np.nextafter(self.threshold_, 0)  # reaching the threshold is enough

    def fit_labelled(self, corpus: Corpus) -> Self:
        labelled = corpus.labelled()
        if self.topics is not None or not len(labelled):
            return self.fit(corpus)
        relevant = labelled.labels.to_numpy(bool)
        require_both_classes(relevant, CHECK_LABELS)
        return self.fit(corpus).search(labelled, relevant)

    def run(self, pool: Pool, rows: np.ndarray, relevant: np.ndarray) -> Run:
        corpus = pool.corpus()
        rule = self if hasattr(self, "classes_") else clone(self).fit(corpus)
        searches = not rule.topics_
        if searches:
            require_both_classes(relevant)
            rule.search(Corpus(corpus.to_pandas().iloc[rows], corpus.name), relevant)
        scores, retrieved = rule.judge(corpus)
        return Run(rule, scores, retrieved, searches)

    def about(self) -> dict[str, Any]:
        about = super().about()
        about["settings"]["n_topics"] = str(self.model_.n_topics)
        return about

    @classmethod
    def phrase(cls, about: Mapping[str, Any]) -> str:
        return (
            f"a correlated topic model with {about['settings']['n_topics']} topics (a summed share "
            f"of at least {about['threshold']:g} in topics {', '.join(map(str, about['topics']))})"
        )

    def state(self) -> dict[str, Any] | None:
        if self._by_id:  # the user's own matrix cannot be made for further texts
            return None
        model = {name: getattr(self.model_, name) for name in _SAVED_MODEL}
        rule = {name: getattr(self, name) for name in _SAVED_RULE}
        return {"kind": self.saved_as, "model": model, "rule": rule, "tokens": self.tokens_}

    @classmethod
    def restored(cls, state: dict[str, Any]) -> Self:
        rule, model = cls(), Ctm()
        model.__dict__.update({name: state["model"][name] for name in _SAVED_MODEL})
        rule.__dict__.update({name: state["rule"][name] for name in _SAVED_RULE}, model_=model)
        rule.tokens_ = state["tokens"]
        return rule


def _ids(documents: Documents) -> list[str]:
    if not isinstance(documents, Corpus):
        raise InputError(
            "Your own matrix or model is joined to documents by id, which bare texts lack. "
            "Give a Corpus, or a Dfm of further documents."
        )
    return documents.ids
