"""Keyword lists from a good start: the terms that best predict the labels."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from docsieve.features.text.dfm import Dfm


def predictive_terms(dfm: Dfm, relevant: np.ndarray) -> pd.Series:
    """The positive coefficients of a ridge logistic regression on term presence, largest first."""
    model = LogisticRegression(max_iter=1000).fit((dfm.counts > 0).astype(float), relevant)
    coefficients = pd.Series(model.coef_[0], index=pd.Index(dfm.terms, name="term"))
    return coefficients[coefficients > 0].sort_values(ascending=False, kind="stable")


def sample_lists(terms: pd.Series, n_lists: int, size: int, seed: int) -> list[list[str]]:
    """Draw lists without repeats, each term with probability proportional to its coefficient."""
    random = np.random.default_rng(seed)
    size, chances = min(size, len(terms)), terms / terms.sum()
    draws = (random.choice(len(terms), size, replace=False, p=chances) for _ in range(n_lists))
    return [terms.index[np.sort(draw)].tolist() for draw in draws]
