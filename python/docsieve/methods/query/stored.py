"""Queries that studies hold, which may date from when the language had fewer operators."""

from collections.abc import Mapping, Sequence
from typing import Any

import regex

from docsieve.errors import QueryError
from docsieve.features.text.tokens import TOKENIZERS, UNNAMED, Tokenizer
from docsieve.methods.query.keyword_lists import parse
from docsieve.methods.query.tree import Query

_BARE_KEYWORD = regex.compile(r'"[^"]*"(*SKIP)(*FAIL)|(?:AND|OR|NOT)\b(*SKIP)(*FAIL)|[^\s()"]+')


def saved_query(state: Mapping[str, Any]) -> tuple[str | None, Tokenizer]:
    """A saved model's ``query``, and the tokenizer with which it was fitted.

    A model that names no tokenizer knew only AND, OR and NOT, so all else in it is a keyword.
    """
    query = state["query"]
    if query and "tokens" not in state:
        query = _BARE_KEYWORD.sub(r'"\g<0>"', query)
    return query, TOKENIZERS[state.get("tokens", UNNAMED)]


def project_query(keywords: str | Sequence[str]) -> Query:
    """A project's own keywords as a query, or an error that says how to revise them."""
    try:
        return parse(keywords)
    except QueryError as error:
        cause = f"The project's keywords cannot be used as they are stored. {error}\n"
        remedy = "Change them with {revise()}; labels and frozen retrievals stay."
        raise QueryError(cause, error.position, remedy) from None


def usable_query(keywords: str | Sequence[str] | None) -> Query | None:
    """Stored keywords as a query, for work that can do without those that are refused."""
    try:
        return parse(keywords) if keywords else None
    except QueryError:
        return None
