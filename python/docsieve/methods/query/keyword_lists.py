"""Keywords as users give them: one query, or a list or lines of keywords and queries."""

from collections.abc import Iterable
from itertools import islice

import regex

from docsieve.errors import InputError, listing
from docsieve.methods.query.lexer import (
    COMMAS,
    EARLIER_SEARCHES,
    MAX_KEYWORD,
    OPERATOR_WORD,
    QUOTES,
    as_seen,
    in_context,
    scan,
)
from docsieve.methods.query.parser import Parser, Reading
from docsieve.methods.query.refusals import MAX_KEYWORDS, MAX_QUERY, TOO_LONG, refuse
from docsieve.methods.query.tree import Or, Query, Term, join
from docsieve.methods.query.vendors import CONNECTOR, VENDORS, WILDCARD

_QUERY_SYNTAX = regex.compile(
    rf"^'[^ ]* .*'$|\b(?:AND|OR|NOT)\b|[()（）{COMMAS}{QUOTES}]|^\s*[{{「『].*[}}」』]\s*$"
)
_PLAIN_KEYWORD = regex.compile(r"\p{Ll}{1,100}\*?")
_OPERATORS = {"vendor", "near", "atleast", "tag", "field", "sign", "foreign"}
_CONTINUED = regex.compile(r"^(AND|OR|NOT|and|or)\s|\s(AND|OR|NOT|and|or)$|^(?i:and|or)$|^NOT$")
# A list may hold "not" or "oder", but hardly next to a line in parentheses.
_JOINS_GROUPS = regex.compile(rf"\)\n(?:{OPERATOR_WORD})\s|\s(?:{OPERATOR_WORD})\n\(")
_OPERATOR_IN_PHRASE = regex.compile(r"(?i)(?<!\S)(?:and|or|not)(?!\S)")
_LINE_NUMBER = regex.compile(r"\s*(?|[#S](\d+)[.:]?|(\d+)\.)\s")
_JOINS_LINES = regex.compile(rf"(?i)andnot|(?=.*/|adj\d|near\d)(?:{CONNECTOR})")
_NAMED = regex.compile(rf"(?i)(?:{'|'.join(VENDORS)}):$")


def parse(keywords: str | Iterable[str]) -> Query:
    """Parse a query, or a list whose items are words, globs, phrases or whole queries.

    >>> from docsieve.methods.query import show
    >>> show(parse('Oil! and not ("palm oil" or olive)'))
    'oil* AND NOT ("palm oil" OR olive)'
    >>> show(parse(["crude oil", "opec"])) == show(parse("crude oil, opec"))
    True
    """
    return read(keywords).query


def read(keywords: str | Iterable[str]) -> Reading:
    """`parse`, with notes on how the operators were taken."""
    if isinstance(keywords, str):
        if len(keywords) > MAX_QUERY or len(lines := separate_lines(keywords.split("\n"))) < 2:
            return Parser(keywords).read()
        keywords = lines
    items = list(keywords) if isinstance(keywords, Iterable) else [None]
    if not all(isinstance(item, str) for item in items):
        raise InputError(
            f"takes a query or a list of strings; got {repr(keywords)[:60]}.",
            "A file goes through {read_keywords()}.",
            argument="keywords",
        )
    if len(items) > MAX_KEYWORDS or sum(map(len, items)) > MAX_QUERY:
        refuse(items[0], 0, TOO_LONG)
    filled = [item for item in items if item.strip()]
    _check_not_history(filled)
    readings = [_read_item(item) for item in filled] or [Parser("").read()]
    notes = dict.fromkeys(note for reading in readings for note in reading.notes)
    query = join(Or, [reading.query for reading in readings])
    return Reading(query, [*notes, *_list_notes(filled)])


def _check_not_history(items: list[str]) -> None:
    for item in items[1:]:
        if EARLIER_SEARCHES.fullmatch(item):
            refuse(item, 0, "write one query, with the lines that these numbers stand for")
    numbers = (found[1] if found else "" for found in map(_LINE_NUMBER.match, items))
    if items[1:] and all(number == str(position) for position, number in enumerate(numbers, 1)):
        refuse(items[0], 0, "this is a search history; write one query, without the lines' numbers")


def _list_notes(items: list[str]) -> list[str]:
    """Where a list may have been meant as one query."""
    notes = []
    worded = [item for item in items if _OPERATOR_IN_PHRASE.search(item) and not _is_query(item)]
    if worded:
        notes.append(
            "In a list, and, or and not are operators only in capitals, so these are searched for "
            f"as they stand: {listing(worded, 3)}."
        )
    if sum(item.lstrip().startswith("(") for item in items) > 1:
        notes.append("Lines and items are joined by OR. If each is needed, put AND between them.")
    return notes


def _read_item(item: str) -> Reading:
    if _PLAIN_KEYWORD.fullmatch(item):  # as most of a large dictionary is
        return Reading(Term.of(item), [])
    return Parser(item if _is_query(item) else f'"{item}"').read()


def _is_query(item: str) -> bool:
    """Whether an item of a list has operators. In lower case, and, or and not are words there."""
    if _QUERY_SYNTAX.search(item):
        return True
    return any(
        lexeme.kind in _OPERATORS or lexeme.text.casefold() in ("andnot", "butnot")
        for lexeme in in_context(list(islice(scan(item), MAX_KEYWORD)), listed=True)
    )


def separate_lines(lines: Iterable[str]) -> list[str]:
    """Each line as a keyword, unless the lines are one query that goes on over them."""
    filled = [seen for line in lines if (seen := as_seen(line).strip())]
    whole = " ".join(filled)
    if filled[1:]:
        is_one_query = any(map(_goes_on, filled)) or _JOINS_GROUPS.search("\n".join(filled))
    else:
        is_one_query = " or " in whole  # unlike "oil and gas", this is seldom a phrase
    if not is_one_query:
        return filled
    return [whole if _is_query(whole) else f"({whole})"]


def _goes_on(line: str) -> bool:
    if _CONTINUED.search(line) or line.count("(") != line.count(")") or line.count('"') % 2:
        return True
    first, last = line.split(maxsplit=1)[0], line.rsplit(maxsplit=1)[-1]
    return bool(_JOINS_LINES.fullmatch(first) or _JOINS_LINES.fullmatch(last) or _NAMED.match(line))


def literal(phrase: str) -> str:
    """A list item that stands for this very word, glob or phrase, or "" if it has no token.

    >>> literal("rock AND roll"), literal("oil*"), literal("Yahoo!")
    ('"rock AND roll"', 'oil*', 'yahoo !')
    """
    bare = regex.sub(f"[{QUOTES}]", " ", as_seen(phrase)).strip()
    if not (patterns := Term.of(bare).patterns):
        return ""
    if any(map(WILDCARD.search, bare.split())):
        bare = " ".join(patterns)
    is_history = EARLIER_SEARCHES.fullmatch(bare) or _LINE_NUMBER.match(bare)
    return f'"{bare}"' if _is_query(bare) or is_history else bare
