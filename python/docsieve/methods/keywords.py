"""Retrieval by a keyword query."""

from collections.abc import Sequence

import numpy as np
from sklearn.utils import Tags

from docsieve.features.index import Index
from docsieve.features.tokens import Tokens
from docsieve.methods.base import Retriever
from docsieve.methods.query import Query, matches, parse


class Keywords(Retriever):
    """Retrieve the texts that match a query. It needs no fitting.

    Parameters
    ----------
    keywords : a query with AND, OR, NOT, parentheses, "phrases" and globs (``*`` and ``?``), or a
        list, which means OR. Matching ignores case and takes whole tokens.

    Examples
    --------
    >>> Keywords('oil* AND NOT "palm oil"').predict(["Oilfields", "Palm oil", "Turmoil"])
    array([ True, False, False])
    """

    def __init__(self, keywords: str | Sequence[str]) -> None:
        self.keywords = keywords

    def _fit(self, texts: list[str], relevant: np.ndarray | None) -> None:
        parse(self.keywords)

    def _decide(self, texts: list[str]) -> np.ndarray:
        return query_margins(parse(self.keywords), texts)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


def query_margins(query: Query, texts: list[str]) -> np.ndarray:
    """1 for each text that matches and -1 for the others."""
    return np.where(matches(query, Index(Tokens.from_texts(texts))), 1.0, -1.0)
