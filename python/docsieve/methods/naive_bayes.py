"""Multinomial naive Bayes on word counts."""

import numpy as np
from scipy import sparse
from sklearn.naive_bayes import MultinomialNB

from docsieve.features.text.tfidf import WordCounts
from docsieve.methods.base import (
    Between,
    ProbabilisticLearner,
    Space,
    one_class_margin,
    oversampled,
)


class NaiveBayes(ProbabilisticLearner):
    """Multinomial naive Bayes on the counts of stems.

    Parameters
    ----------
    alpha
        The count added to every stem in each class.
    fit_prior
        Whether the classes' shares of the labels are their prior, rather than a half each.
    oversample
        Multiply the relevant training documents by this, drawing with replacement.
    language
        As in `build_dfm`.
    random_state
        The seed of the oversampling.

    Attributes
    ----------
    coef_, intercept_
        The log odds that each use of a stem adds, and those of the prior.

    Examples
    --------
    >>> NaiveBayes().fit(["oil rose", "wheat fell"], [1, 0]).predict(["more oil"])
    array([1])
    """

    variants = ("nb",)
    title, summary, colour = "naive Bayes", "A word-based classifier", "#E69F00"

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        fit_prior: bool = True,
        oversample: int = 1,
        language: str = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.alpha = alpha
        self.fit_prior = fit_prior
        self.oversample = oversample
        self.language = language
        self.random_state = random_state

    def prepare(self, texts: list[str]) -> sparse.csr_array:
        self.words_ = WordCounts(stem=True, language=self.language)
        return self.words_.fit_transform(texts)

    def learn(self, features: sparse.csr_array, rows: np.ndarray, relevant: np.ndarray) -> None:
        self.coef_, self.intercept_ = np.zeros(features.shape[1]), one_class_margin(relevant)
        if self.intercept_:
            return
        drawn = oversampled(relevant, self.oversample, self.random_state)
        counts = features[rows[drawn]]
        # A stem that no labelled text has would count for whichever class has fewer words.
        seen = np.unique(counts.indices) if counts.nnz else np.arange(1)
        model = MultinomialNB(alpha=self.alpha, fit_prior=self.fit_prior)
        model.fit(counts[:, seen], relevant[drawn])
        self.coef_[seen] = np.diff(model.feature_log_prob_, axis=0)[0]
        self.intercept_ = float(np.diff(model.class_log_prior_)[0])

    def margins(self, features: sparse.csr_array) -> np.ndarray:
        return features @ self.coef_ + self.intercept_

    def n_bytes(self) -> int:
        return self.coef_.nbytes

    def space(self) -> Space:
        return {"alpha": Between(0.01, 10, log=True), "fit_prior": [True, False]}
