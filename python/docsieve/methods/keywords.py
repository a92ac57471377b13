"""Retrieval by a keyword query."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags

from docsieve.features.text.tokens import TOKENIZERS, UNICODE, Tokenizer
from docsieve.methods.base import Retriever
from docsieve.methods.query import Query, matches_in, parse, show
from docsieve.methods.runs import Pool, Run


class Keywords(Retriever):
    """Retrieve the texts that match a query. It needs no fitting.

    Parameters
    ----------
    keywords
        A query with AND, OR, NOT, parentheses, "phrases", wildcards and distances, as written for
        Nexis, Web of Science and the like; or a list, which means OR. Matching ignores case and
        takes whole tokens. `check_query` shows how a query is understood.

    Examples
    --------
    >>> Keywords('oil* AND NOT "palm oil"').predict(["Oilfields", "Palm oil", "Turmoil"])
    array([ True, False, False])
    """

    name, saved_as = "keywords", "query"
    title = "Keyword lists"
    summary = "Lists drawn from the terms that best predict the labels"
    colour = "#8c8c8c"
    transfers = False
    _tokenizer = UNICODE

    def __init__(self, keywords: str | Sequence[str]) -> None:
        self.keywords = keywords

    def _fit(self, texts: list[str], relevant: np.ndarray | None) -> None:
        parse(self.keywords)

    def _decide(self, texts: list[str]) -> np.ndarray:
        return query_margins(parse(self.keywords), texts, self._tokenizer)

    def run(self, pool: Pool, rows: np.ndarray, relevant: np.ndarray) -> Run:
        if type(self) is not Keywords:  # a subclass may score in a way of its own
            return super().run(pool, rows, relevant)
        [found] = pool.matches([parse(self.keywords)]).values()
        return Run(self, np.where(found, 1.0, -1.0), found.copy(), False)

    def about(self) -> dict[str, Any]:
        return super().about() | {"query": show(parse(self.keywords))}

    @classmethod
    def phrase(cls, about: Mapping[str, Any]) -> str:
        return f"the query {about['query']}"

    def state(self) -> dict[str, Any]:
        query = show(parse(self.keywords))
        return {"kind": self.saved_as, "query": query, "tokens": self._tokenizer.name}

    @classmethod
    def restored(cls, state: dict[str, Any]) -> Self:
        keywords = cls(state["query"])
        keywords._tokenizer = TOKENIZERS[state["tokens"]]
        return keywords

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


def query_margins(query: Query, texts: Sequence[str], tokenizer: Tokenizer = UNICODE) -> np.ndarray:
    """1 for each text that matches and -1 for the others."""
    [found] = matches_in([query], texts, tokenizer)
    return np.where(found, 1.0, -1.0)
