"""A query as a tree, and as the text that stands for it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import regex

from docsieve.features.text.globs import UP_TO
from docsieve.features.text.spelling import fold
from docsieve.features.text.tokens import UNICODE
from docsieve.methods.query.lexer import EARLIER_SEARCHES, is_one_word
from docsieve.methods.query.vendors import ADDRESS, WILDCARD, Link

_NEEDS_NO_QUOTES = regex.compile(rf"[\w#@*?](?:[\w*?'.-]|{UP_TO})*")


@dataclass(frozen=True)
class Term:
    """A word or glob, or several that must follow one another.

    They are kept whole, and each index splits them as it split its documents.
    """

    patterns: tuple[str, ...]

    @classmethod
    def of(cls, text: str) -> Self:
        """The term for this very text, in which only the wildcards of globs have a meaning."""
        words = [part for word in fold(text).split() for part in _without_vendors_wildcards(word)]
        return cls(tuple(word for word in words if UNICODE(word)))

    @property
    def plain(self) -> str:
        """Its words without truncation, for a model of language to read."""
        return regex.sub(UP_TO, "", " ".join(self.patterns)).strip("*")


def _without_vendors_wildcards(word: str) -> list[str]:
    """A word such as "yahoo!" in two, which finds the same tokens and reads as no truncation."""
    if word.isalnum() or ADDRESS.search(word) or not (found := WILDCARD.search(word)):
        return [word]
    return [word[: found.start()], *_without_vendors_wildcards(word[found.start() :])]


@dataclass(frozen=True)
class Near:
    """Keywords in a chain, each linked to the next. A negated link stands in a chain of two."""

    parts: tuple["Query", ...]
    links: tuple[Link, ...]


@dataclass(frozen=True)
class AtLeast:
    """Documents in which its part occurs this many times or more."""

    times: int
    part: "Query"


@dataclass(frozen=True)
class Split:
    """Its part, with words split at hyphens and apostrophes, as the databases index them."""

    part: "Query"


@dataclass(frozen=True)
class Not:
    """Documents that its part does not match."""

    part: "Query"


@dataclass(frozen=True)
class And:
    """Documents that every part matches."""

    parts: tuple["Query", ...]


@dataclass(frozen=True)
class Or:
    """Documents that any part matches."""

    parts: tuple["Query", ...]


Query = Term | Near | AtLeast | Split | Not | And | Or


def join(kind: type[And] | type[Or], parts: Iterable[Query]) -> Query:
    """The parts under one operator, with no repeats and no needless nesting."""
    flat = [inner for part in parts for inner in (part.parts if isinstance(part, kind) else [part])]
    distinct = tuple(dict.fromkeys(flat))
    return distinct[0] if len(distinct) == 1 else kind(distinct)


def any_word(words: Iterable[str]) -> Or:
    """A query for any of these words, taken as they are and never as operators."""
    return Or(tuple(Term.of(word) for word in words))


def branches(query: Query) -> list[tuple[Query, bool]]:
    """The queries directly below, each with whether it counts against a document."""
    if isinstance(query, Term):
        return []
    if isinstance(query, Not | AtLeast | Split):
        return [(query.part, isinstance(query, Not))]
    if isinstance(query, Near):
        return list(zip(query.parts, [False, *(link.negated for link in query.links)], strict=True))
    return [(part, False) for part in query.parts]


def depth(query: Query) -> int:
    """The number of operators above its deepest term."""
    if isinstance(query, Term):
        return 0
    return 1 + max(depth(part) for part, _ in branches(query))


def has_place(query: Query) -> bool:
    """Whether it occurs at positions in a text, and is not merely true or false of the whole."""
    if isinstance(query, Or):
        return all(map(has_place, query.parts))
    return isinstance(query, Term | Near)


def terms(query: Query, negated: bool = False) -> Iterator[tuple[Term, bool]]:
    """Each term, with whether it counts against a document."""
    if isinstance(query, Term):
        yield query, negated
    for part, against in branches(query):
        yield from terms(part, negated != against)


def wanted_terms(query: Query) -> Iterator[Term]:
    """The terms that count for a document, leaving out those that exclude one."""
    return (term for term, negated in terms(query) if not negated)


def searches(query: Query) -> dict[Term, Query]:
    """Each term, with the query that finds it alone as it is found here."""
    if isinstance(query, Term):
        return {query: query}
    if isinstance(query, Split):
        return {term: Split(term) for term, _ in terms(query)}
    return {term: alone for part, _ in branches(query) for term, alone in searches(part).items()}


def replace_wanted(query: Query, change: Callable[[Term], Query], negated: bool = False) -> Query:
    """The same query with each of its `wanted_terms` changed."""
    if isinstance(query, Term):
        return query if negated else change(query)
    parts = [replace_wanted(part, change, negated != against) for part, against in branches(query)]
    if isinstance(query, Not | Split):
        return type(query)(parts[0])
    if isinstance(query, AtLeast):
        return AtLeast(query.times, parts[0])
    if isinstance(query, Near):
        return Near(tuple(parts), query.links)
    return join(type(query), parts)


def show(query: Query) -> str:
    """A query as text that parses to the same query, and leaves nothing to precedence."""
    text = _written(query)
    return regex.sub(r"s?\d+", r'"\g<0>"', text) if EARLIER_SEARCHES.fullmatch(text) else text


def _written(query: Query) -> str:
    if isinstance(query, Term):
        text = " ".join(query.patterns)
        return text if _NEEDS_NO_QUOTES.fullmatch(text) and is_one_word(text) else f'"{text}"'

    def inner(part: Query) -> str:
        return f"({_written(part)})" if isinstance(part, And | Or | Near) else _written(part)

    if isinstance(query, Not):
        return f"NOT {inner(query.part)}"
    if isinstance(query, AtLeast):
        return f"ATLEAST{query.times}({_written(query.part)})"
    if isinstance(query, Split):
        return f"SPLIT({_written(query.part)})"
    if isinstance(query, Near):
        first, *others = map(inner, query.parts)
        steps = (f"{link} {part}" for link, part in zip(query.links, others, strict=True))
        return " ".join([first, *steps])
    return (" AND " if isinstance(query, And) else " OR ").join(map(inner, query.parts))


def with_keywords(query: Query) -> list[Query]:
    """The query, and all that is searched for to say how its keywords are doing."""
    return [query, *wanted_terms(query), *searches(query).values()]
