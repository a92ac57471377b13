"""Which documents a query retrieves, and where in them."""

from collections.abc import Iterator, Sequence

import numpy as np

from docsieve.features.text.index import Index, Spans
from docsieve.features.text.tokens import Tokenizer, Tokens, in_blocks
from docsieve.methods.query.tree import And, AtLeast, Near, Not, Query, Split, Term, branches
from docsieve.methods.query.vendors import Link


def matches_in(queries: Sequence[Query], texts: Sequence[str], tokenizer: Tokenizer) -> np.ndarray:
    """A row of `matches` for each query, without ever holding an index of all the texts."""
    found = np.zeros((len(queries), len(texts)), bool)
    for rows in in_blocks(texts):
        index = Index(Tokens.from_texts(texts[rows], tokenizer))
        found[:, rows] = [matches(query, index) for query in queries]
    return found


def matches(query: Query, index: Index) -> np.ndarray:
    """For each document, whether the query retrieves it."""
    if isinstance(query, Term):
        return index.documents(index.spans(query.patterns))
    if isinstance(query, Near):
        return index.documents(_one_end(query, index))
    if isinstance(query, AtLeast):
        starts = np.unique(occurrences(query.part, index).first)
        return np.bincount(index.document_at[starts], minlength=len(index)) >= query.times
    if isinstance(query, Split):
        return matches(query.part, index.parts)
    if isinstance(query, Not):
        return ~matches(query.part, index)
    every = isinstance(query, And)
    found = np.full(len(index), every)
    for part in query.parts:
        found = found & matches(part, index) if every else found | matches(part, index)
    return found


def wanted_spans(query: Query, index: Index, negated: bool = False) -> Iterator[Spans]:
    """Where the `wanted_terms` occur; those with a distance, only where it holds."""
    if isinstance(query, Term | Near):
        yield from () if negated else [occurrences(query, index)]
        return
    if isinstance(query, Split):
        yield from map(index.parts.in_whole_words, wanted_spans(query.part, index.parts, negated))
        return
    for part, against in branches(query):
        yield from wanted_spans(part, index, negated != against)


def occurrences(query: Query, index: Index) -> Spans:
    """Where a query that `has_place` occurs, in order. A chain occurs where its keywords do."""
    if isinstance(query, Term):
        return index.spans(query.patterns, in_order=True)
    parts = [occurrences(part, index) for part, _ in branches(query)]
    if not isinstance(query, Near):
        return Spans.merged(parts)
    if query.links[0].negated:
        own, others = parts
        return own.take(~_has_partner(own, others, query.links[0], index, on_right=True))
    # One pass keeps what a chain leads up to, and a pass back what it also goes on from.
    parts = _narrowed(parts, query.links, index, backwards=False)
    return Spans.merged(_narrowed(parts[::-1], query.links[::-1], index, backwards=True))


def _one_end(chain: Near, index: Index) -> Spans:
    """The occurrences of one of a chain's ends, which are enough to tell its documents."""
    if chain.links[0].negated:
        return occurrences(chain, index)
    parts = [occurrences(part, index) for part in chain.parts]
    if len(parts[0].first) < len(parts[-1].first):  # the rarer end is the quicker to look up
        return _narrowed(parts[::-1], chain.links[::-1], index, backwards=True)[-1]
    return _narrowed(parts, chain.links, index, backwards=False)[-1]


def _narrowed(
    parts: Sequence[Spans], links: Sequence[Link], index: Index, *, backwards: bool
) -> list[Spans]:
    """Each part's occurrences that are linked to one that was kept of the part before."""
    kept = [parts[0]]
    for part, link in zip(parts[1:], links, strict=True):
        kept.append(part.take(_has_partner(part, kept[-1], link, index, on_right=backwards)))
    return kept


def _has_partner(
    own: Spans, others: Spans, link: Link, index: Index, *, on_right: bool
) -> np.ndarray:
    """For each occurrence, whether another is near enough without overlapping it.

    ``on_right`` says that the others stand to the right of the connector.
    """
    found = np.zeros(len(own.first), bool)
    if not (len(own.first) and len(others.first)):
        return found
    ruler = getattr(index.rulers, link.unit)
    reach = link.between + 1 if link.unit == "words" else 0
    n_begun = others.first.searchsorted(own.last, "right")
    if on_right or not link.ordered:
        after = others.first.take(n_begun, mode="clip")
        found |= (after > own.last) & (ruler[after] - ruler[own.last] <= reach)
    if not on_right or not link.ordered:
        before = _last_end_before(own, others, n_begun)
        found |= (before < own.first) & (ruler[own.first] - ruler[before] <= reach)
    return found


def _last_end_before(own: Spans, others: Spans, n_begun: np.ndarray) -> np.ndarray:
    """Where the last of the others ends before each occurrence, or some later place if none does.

    ``n_begun`` counts those that begin no later than it ends, which for tokens saves a search.
    """
    if own.are_tokens and others.are_tokens:
        ends = others.last.take(n_begun - 1, mode="clip")
        if not (ends == own.first).any():  # no token is on both sides
            return ends
    ends = np.sort(others.last, kind="stable")
    return ends.take(ends.searchsorted(own.first) - 1, mode="clip")
