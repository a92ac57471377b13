"""The correlated topic model (Blei and Lafferty 2007), with either engine."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse, stats
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from docsieve.errors import InputError, check_choice
from docsieve.features.text.dfm import Dfm, find_rows
from docsieve.methods.topics.em import Fit, expect, fit_ctm, shares
from docsieve.methods.topics.stm import fit_stm
from docsieve.rbridge.session import resolve_engine

CTM_ENGINES = ("auto", "native", "stm")


class Ctm(BaseEstimator):
    """A correlated topic model, fitted by variational EM from a spectral start.

    Parameters
    ----------
    n_topics
        The number of topics, K.
    engine
        ``native``, ``stm``, or ``auto`` for stm where it is installed.
    max_iterations, tolerance
        EM stops once the bound changes by less than this share of itself.
    random_state
        Passed to stm. The spectral start draws no random numbers in either engine.

    Attributes
    ----------
    theta_
        Documents by topics. An empty document keeps its row, with the prior's shares.
    beta_
        Topics by terms, as probabilities.
    bound_, bound_per_token_
        The final approximate bound, as stm defines it.
    n_iter_, engine_, terms_
        The iterations run, the engine used and the columns of ``beta_``.
    doc_ids_
        The rows of ``theta_``, if a `Dfm` was fitted.

    Examples
    --------
    >>> counts = [[4, 3, 0, 0], [0, 0, 5, 2], [0, 0, 0, 0], [3, 4, 0, 1]]
    >>> Ctm(n_topics=2).fit(counts).theta_.shape
    (4, 2)
    """

    def __init__(
        self,
        n_topics: int = 30,
        *,
        engine: str = "native",
        max_iterations: int = 500,
        tolerance: float = 1e-5,
        random_state: int | None = 0,
    ) -> None:
        self.n_topics = n_topics
        self.engine = engine
        self.max_iterations = max_iterations
        self.tolerance = tolerance
        self.random_state = random_state

    def fit(self, X: Any, y: object = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X
            A `Dfm`, or any matrix or data frame of counts with a row per document.
        y
            Not used.

        Returns
        -------
        Ctm
            Itself.
        """
        check_choice("engine", self.engine, CTM_ENGINES)
        counts = _as_counts(X)
        documents, terms = counts.sum(axis=1) > 0, counts.sum(axis=0) > 0
        n_topics, max_iterations = int(self.n_topics), int(self.max_iterations)
        check_n_topics(n_topics, int(terms.sum()))
        if max_iterations < 1:
            raise InputError(f"must be 1 or more; got {max_iterations}.", argument="max_iterations")
        engine = resolve_engine(self.engine, "stm")
        task = (counts[documents][:, terms], n_topics, max_iterations, float(self.tolerance))
        seed = int(self.random_state or 0)
        fit = fit_stm(*task, seed) if engine == "stm" else fit_ctm(*task)
        return self.adopt(X, fit, engine)

    def adopt(self, X: Any, fit: Fit, engine: str) -> Self:
        """Become the ``fit`` that an engine made of this matrix, less its empty rows and terms."""
        counts = _as_counts(X)
        documents, terms = counts.sum(axis=1) > 0, counts.sum(axis=0) > 0
        self.engine_, self.doc_ids_ = engine, X.doc_ids if isinstance(X, Dfm) else []
        self.mu_, self.sigma_ = fit.mu, fit.sigma
        self.theta_ = np.repeat(shares(fit.mu[None]), len(documents), axis=0)
        self.theta_[documents] = fit.theta
        self.beta_ = np.zeros((len(fit.beta), len(terms)))
        self.beta_[:, terms] = fit.beta
        self.bound_, self.n_iter_ = float(fit.bounds[-1]), len(fit.bounds)
        self.bound_per_token_ = self.bound_ / float(counts.sum())
        names = X.terms if isinstance(X, Dfm) else getattr(X, "columns", range(1, len(terms) + 1))
        self.terms_ = [str(name) for name in names]
        return self

    def shares_of(self, doc_ids: Sequence[str]) -> np.ndarray:
        """The topic shares of documents that it was fitted to.

        Parameters
        ----------
        doc_ids
            Ids of the fitted `Dfm`.

        Returns
        -------
        numpy.ndarray
            Their rows of ``theta_``.
        """
        check_is_fitted(self)
        return self.theta_[find_rows(self.doc_ids_, doc_ids, "The topic model")]

    def transform(self, X: Any) -> np.ndarray:
        """The topic shares of further documents.

        Parameters
        ----------
        X
            As in `fit`. A `Dfm` is matched to the model by its terms.

        Returns
        -------
        numpy.ndarray
            Documents by topics.
        """
        check_is_fitted(self)
        if isinstance(X, Dfm) and X.min_docs > 1 and X.terms != self.terms_:
            raise InputError(
                "This matrix has lost the terms that are rare among its own documents, which "
                "would distort their shares.",
                "Build it with {min_docs=1}.",
            )
        counts = _as_counts(X.match(self.terms_) if isinstance(X, Dfm) else X)
        if counts.shape[1] != len(self.terms_):
            raise InputError(
                f"The model has {len(self.terms_)} terms and the matrix {counts.shape[1]}. "
                "Give the same columns, or a Dfm."
            )
        seen = self.beta_.any(axis=0)
        etas = np.tile(self.mu_, (counts.shape[0], 1))
        # One pass stops within about 0.001 of the optimum, and each further one squares that error.
        # So a saved rule's scores do not depend on the path that the solver takes.
        for _ in range(3):
            expect(counts[:, seen], self.beta_[:, seen], self.mu_, self.sigma_, etas)
        return shares(etas)

    def top_terms(self, n: int = 10, frex_weight: float = 0.5) -> pd.DataFrame:
        """The terms that mark each topic.

        Parameters
        ----------
        n
            How many for each topic.
        frex_weight
            FREX is the harmonic mean of a term's rank by exclusivity to the topic, which has this
            weight, and its rank by probability within the topic.

        Returns
        -------
        pandas.DataFrame
            A row per ``topic`` (from 1) and ``rank``, with its ``probable`` and its ``frex`` term.
        """
        check_is_fitted(self)
        seen = self.beta_.any(axis=0)
        beta, terms = self.beta_[:, seen], np.array(self.terms_, dtype=object)[seen]
        exclusivity = stats.rankdata(beta / beta.sum(axis=0), axis=1)
        frex = 1 / (frex_weight / exclusivity + (1 - frex_weight) / stats.rankdata(beta, axis=1))
        topic, rank = np.indices((len(beta), min(n, len(terms))))
        columns = {"topic": topic.ravel() + 1, "rank": rank.ravel() + 1}
        for name, score in (("probable", beta), ("frex", frex)):
            columns[name] = terms[np.argsort(-score, axis=1, kind="stable")[:, :n]].ravel()
        return pd.DataFrame(columns)


def check_n_topics(n_topics: int, n_terms: int) -> None:
    """Refuse a number of topics that the vocabulary cannot support."""
    if not 2 <= n_topics < n_terms:
        raise InputError(
            f"must be at least 2 and below the number of terms, {n_terms}; got {n_topics}.",
            "Ask for fewer topics, or keep more terms with a lower {min_docs=}.",
            argument="n_topics",
        )


def check_own(dfm: object, topic_model: object) -> None:
    """Refuse a user's matrix or model that cannot be joined to documents by id."""
    if not isinstance(dfm, Dfm | None):
        cause = f"must be a Dfm; got a {type(dfm).__name__}."
        raise InputError(cause, "Make one with {build_dfm()}.", argument="dfm")
    if topic_model is not None and not getattr(topic_model, "doc_ids_", None):
        raise InputError(
            "must be a Ctm that was fitted to a Dfm, which has the ids.", argument="topic_model"
        )


def _as_counts(matrix: Any) -> sparse.csr_array:
    try:
        source = matrix.counts if isinstance(matrix, Dfm) else matrix
        counts = sparse.csr_array(source, dtype=float, copy=True)
    except (TypeError, ValueError):
        counts = None
    if counts is None or counts.ndim != 2 or (counts.data < 0).any() or (counts.data % 1).any():
        raise InputError(
            "A topic model needs a matrix of whole counts.", "Make one with {build_dfm()}."
        )
    counts.sum_duplicates()
    counts.eliminate_zeros()
    return counts
