"""A query in an editor, kept in its author's words wherever those mean the same."""

from collections.abc import Iterable, Sequence

from docsieve.methods.query.keyword_lists import literal, parse, separate_lines
from docsieve.methods.query.stored import usable_query
from docsieve.methods.query.tree import Or, Query, Split, Term, join, show


def on_one_line(keywords: str | Sequence[str]) -> str:
    """Keywords as they were given, on one line. Those that are no query stay there to be mended.

    >>> on_one_line("TS=(flood* NEAR/3 damage)"), on_one_line(["crude oil", "opec"])
    ('TS=(flood* NEAR/3 damage)', 'crude oil, opec')
    """
    lines = keywords.strip().splitlines() if isinstance(keywords, str) else list(keywords)
    listed = ", ".join(separate_lines(lines))
    if (query := usable_query(keywords)) is None:
        return listed
    return _first_meaning([" ".join(map(str.strip, lines)), listed], [query])


def widened(typed: str, word: str) -> str:
    """A query that also finds this word.

    >>> widened("TS=(flood* NEAR/3 damage)", "levee"), widened("oil, opec", "crude")
    ('TS=(flood* NEAR/3 damage) OR levee', 'oil, opec, crude')
    """
    query, term, typed = parse(typed), Term.of(word), typed.strip()
    meanings = [join(Or, [query, term])]
    if isinstance(query, Split):  # a database's rules then hold for the new word too
        meanings.append(Split(join(Or, [query.part, term])))
    texts = [f"{typed} OR {show(term)}", f"{typed}, {literal(word)}"]
    return _first_meaning(texts[::-1] if "," in typed else texts, meanings)


def _first_meaning(texts: Iterable[str], queries: Sequence[Query]) -> str:
    """The first text that is one of these queries, or else the first query written out."""
    return next((text for text in texts if usable_query(text) in queries), show(queries[0]))
