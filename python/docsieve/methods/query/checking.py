"""Telling the user how a query was understood, and which of its keywords find nothing."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from docsieve.corpus.corpus import Corpus, as_texts
from docsieve.errors import listing
from docsieve.features.text.index import Index
from docsieve.features.text.tokens import Tokens
from docsieve.messages import Message
from docsieve.methods.query.keyword_lists import read
from docsieve.methods.query.matching import matches
from docsieve.methods.query.tree import Query, Term, searches, show

_LONGEST_SHOWN = 2000  # characters; a dictionary would fill the screen


def check_query(
    keywords: str | Sequence[str], documents: Corpus | Iterable[str] | None = None
) -> dict[str, Any]:
    """Show how a query is understood, before relying on it.

    Parameters
    ----------
    keywords
        A query or a list, as in `Keywords`.
    documents
        A corpus or texts in which to look for each keyword.

    Returns
    -------
    dict
        The ``query`` as it is understood, with every parenthesis; ``notes`` on what its operators
        mean; and the ``unmatched`` keywords, which none of the documents has.

    Examples
    --------
    >>> checked = check_query("TS=(flood* NEAR/3 damge)", ["Floods did some damage."])
    >>> checked["query"], checked["unmatched"]
    ('SPLIT(flood* NEAR/3 damge)', ['damge'])
    """
    query, notes = read(keywords)
    unmatched = []
    if documents is not None:
        index = Index(Tokens.from_texts(as_texts(documents)))
        unmatched = _unmatched(term_matches(query, index))
    return {"query": show(query), "notes": notes, "unmatched": unmatched}


def term_matches(query: Query, index: Index) -> dict[Term, np.ndarray]:
    """For each of the query's keywords, which documents hold it."""
    return {term: matches(alone, index) for term, alone in searches(query).items()}


def _unmatched(hits: Mapping[Term, np.ndarray]) -> list[str]:
    """The keywords that no document holds, which are often slips of the pen."""
    return [show(term) for term, found in hits.items() if not found.any()]


def query_notes(keywords: str | Sequence[str], hits: Mapping[Term, np.ndarray]) -> list[Message]:
    """`check_query` as notes, given the `term_matches`."""
    query, notes = read(keywords)
    shown = show(query)
    cut = shown if len(shown) <= _LONGEST_SHOWN else f"{shown[:_LONGEST_SHOWN]} …"
    messages = [Message(f"The query is read as: {cut}", kind="query_read", query=shown)]
    messages += [Message(note, kind="query_operator") for note in notes]
    if unmatched := _unmatched(hits):
        cause = f"No document has these keywords: {listing(unmatched)}"
        messages.append(Message(cause, kind="unmatched_keywords", keywords=unmatched))
    return messages
