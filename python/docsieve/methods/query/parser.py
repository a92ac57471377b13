"""From one query's lexemes to its tree, by the rules of the database that it was written for."""

from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple, NoReturn

import regex

from docsieve.errors import QueryError
from docsieve.features.text.rulers import MOST_BETWEEN
from docsieve.methods.query import vendors
from docsieve.methods.query.fields import Field, field_of
from docsieve.methods.query.lexer import EARLIER_SEARCHES, Lexeme, as_seen, in_context
from docsieve.methods.query.precedence import Operator, combined
from docsieve.methods.query.refusals import (
    MAX_NESTING,
    TOO_DEEP,
    refuse,
    scan_within_limits,
    within_limit,
)
from docsieve.methods.query.tree import (
    And,
    AtLeast,
    Near,
    Not,
    Or,
    Query,
    Split,
    Term,
    join,
    show,
)
from docsieve.methods.query.vendors import AND_FIRST, OR_FIRST, Link

_PUBMED_DISTANCE = regex.compile(r":~(\d{1,9})(?=\]$)")
# Nexis, Westlaw and Scopus, whose marks these are, read OR before AND and before connectors.
_OF_OR_FIRST = regex.compile(r"(?i)(?:not\s+)?(?:w/|pre/|onear/|/(?!n)|\+).+")
_LONGEST_REWRITE = 200
_KEYWORDS = ("word", "phrase")


class Reading(NamedTuple):
    """A query, with notes on how its operators were taken."""

    query: Query
    notes: list[str]


class Parser:
    """Reads each pair of parentheses as a row of operands, which precedence then groups."""

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.notes: dict[str, None] = {}
        scanned = scan_within_limits(text)
        listed = any(lexeme.kind == "comma" for lexeme in scanned)
        lexemes = in_context(scanned, listed=listed)
        for lexeme in lexemes:
            if lexeme.problem:
                self._fail(lexeme, lexeme.problem)
        self.vendor = self._vendor(lexemes)
        self._check_row(lexemes, listed=listed)
        self.precedence = self.vendor.precedence
        if not self.vendor.title and any(map(_is_of_or_first, lexemes)):
            self.precedence = None
        self.lexemes = _with_phrases(lexemes, everywhere=listed or self.vendor.space == "phrase")
        self.lexemes.append(Lexeme("end", "", len(text)))

    def _vendor(self, lexemes: list[Lexeme]) -> vendors.Vendor:
        """The database that the query names at its start, or else whose field tags it has."""
        if lexemes and lexemes[0].kind == "vendor":
            name = lexemes.pop(0).text.casefold().removesuffix(":")
        else:
            tags = (self._field(lexeme) for lexeme in lexemes if lexeme.kind in ("field", "tag"))
            name = next((field.vendor for field in tags if field.vendor), "")
        if not name:
            return vendors.UNNAMED
        self._note(f"It is read by the rules of {vendors.VENDORS[name].title}.")
        self._note("SPLIT means that, as there, hyphens and apostrophes separate words.")
        return vendors.VENDORS[name]

    def _check_row(self, lexemes: list[Lexeme], *, listed: bool) -> None:
        """Refuse what would pass for keywords, but for the lexemes around it."""
        if lexemes and EARLIER_SEARCHES.fullmatch(as_seen(self.text), lexemes[0].start):
            self._fail(
                lexemes[0],
                "write out the earlier searches that these stand for, or put each in quotation "
                "marks to search for it",
            )
        for left, right in pairwise(lexemes):
            touch = left.start + len(left.text) == right.start
            if self.vendor.title and touch and (left.kind, right.kind) == ("word", "open"):
                self._check_field(left._replace(kind="field"))
            if listed or left.kind not in (*_KEYWORDS, "close") or right.kind not in _KEYWORDS:
                continue
            for lexeme in (left, right):
                if not lexeme.text.strip("*＊"):
                    self._fail(lexeme, 'a * alone finds everything; write flood* or "flash flood*"')

    @property
    def next(self) -> Lexeme:
        return self.lexemes[self.at]

    def _take(self, *kinds: str) -> bool:
        taken = self.next.kind in kinds
        self.at += taken
        return taken

    def read(self) -> Reading:
        """The whole query."""
        query = self._group(0)
        if self.next.kind != "end":
            self._fail(self.next, "this parenthesis was never opened")
        return Reading(Split(query) if self.vendor.title else query, list(self.notes))

    def _group(self, nesting: int) -> Query:
        """All up to a closing parenthesis. Operands with + or - are conditions on the rest."""
        first, before = self.next, None
        operands: list[Query] = []
        operators: list[Operator] = []
        conditions: list[Query] = []
        while True:
            if self.next.kind == "sign":
                conditions.append(self._condition(before, nesting))
            else:
                operators += [before] if before and operands else []
                operands.append(self._operand(nesting))
            if (before := self._operator()) is None:
                break
        if not operands and all(isinstance(condition, Not) for condition in conditions):
            self._fail(first, "a minus needs a keyword to exclude from; add one, or write NOT")
        self._check_gaps(operands, operators, bool(conditions) or first.kind == "NOT")
        space = self.vendor.space
        operators = [o._replace(kind=space) if o.kind == "gap" else o for o in operators]
        rest = [self._by_precedence(operands, operators)] if operands else []
        query = join(And, rest + conditions) if conditions else rest[0]
        return within_limit(self.text, query, first)

    def _condition(self, before: Operator | None, nesting: int) -> Query:
        sign = self.next
        self.at += 1
        operand = self._operand(nesting + 1)
        joined_before = before and before.kind not in ("AND", ",", "gap")
        if joined_before or self.next.kind in ("OR", "near", "NOT"):
            self._fail(sign, "write AND for a plus and NOT for a minus, with parentheses")
        if sign.text == "+" and self.next.kind in ("word", "phrase", "open"):
            self._fail(self.next, "put a plus before this if it is needed too, or leave it out")
        return Not(operand) if sign.text == "-" else operand

    def _operator(self) -> Operator | None:
        """What joins the last operand to the next; None if there is no next."""
        lexeme = self.next
        listed = self._take("comma")
        if self.next.kind in ("close", "end"):
            return None
        if listed:
            self._take("OR")
            return Operator(",", lexeme)
        if self._take("near"):
            link = self._link(lexeme)
            return Operator(link.unit, lexeme, link)
        return Operator(lexeme.kind if self._take("AND", "OR", "NOT") else "gap", lexeme)

    def _check_gaps(
        self, operands: list[Query], operators: list[Operator], restricts: bool
    ) -> None:
        """A space is the database's own operator. Else it is OR, if no other reading is likely."""
        restricts |= any(operator.kind not in ("OR", ",", "gap") for operator in operators)
        gaps = [at for at, operator in enumerate(operators) if operator.kind == "gap"]
        if not gaps or self.vendor.space == "AND":
            return
        if self.vendor.space == "phrase" or restricts:
            advice = "put AND or OR before this, or quotation marks around a phrase"
            self._fail(operators[gaps[0]].lexeme, advice)
        sides = operands[gaps[0] : gaps[0] + 2]
        left, right = (show(one) if isinstance(one, Term) else f"({show(one)})" for one in sides)
        note = f"A space means OR, so {left} and {right} each find documents alone. "
        note += f"For both, write {left} AND {right}."
        if all(isinstance(side, Term) for side in sides):
            phrase = f"{left} {right}".replace('"', "")
            note += f' For a phrase, write "{phrase}".'
        self._note(note)

    def _by_precedence(self, operands: list[Query], operators: list[Operator]) -> Query:
        if len({operator.kind for operator in operators}) < 2:  # there is one reading
            return combined(self.text, operands, operators, AND_FIRST)
        query = combined(self.text, operands, operators, self.precedence or AND_FIRST)
        if self.precedence and self.vendor.title:
            return query
        try:
            or_first = combined(self.text, operands, operators, OR_FIRST)
        except QueryError:
            return query
        has_or = any(operator.kind == "OR" for operator in operators)
        if or_first != query and (self.precedence or not has_or):
            self._note("The parentheses show which operators come first. Nexis has another order.")
        elif or_first != query:
            changes = (b for a, b in pairwise(operators) if a.kind != b.kind)
            self._fail(next(changes).lexeme, _two_readings(or_first, query, self.vendor))
        return query

    def _operand(self, nesting: int) -> Query:
        lexeme = self.next
        if nesting > MAX_NESTING:
            self._fail(lexeme, TOO_DEEP)
        while self._take("field"):
            self._check_field(lexeme)
            lexeme = self.next
        if lexeme.text.upper() == "NOT" and self._take("NOT"):
            return Not(self._operand(nesting + 1))
        if self._take("atleast"):
            return self._at_least(lexeme, self._operand(nesting + 1))
        if self._take("split"):
            return Split(self._operand(nesting + 1))
        if self._take("open"):
            query = self._group(nesting + 1)
            if not self._take("close"):
                self._fail(lexeme, "this parenthesis is never closed")
        else:
            query = self._term()
        return self._with_suffixes(query)

    def _term(self) -> Term:
        lexeme = self.next
        if self._take("word", "phrase"):
            words = _unquoted(lexeme).split()
            globs = [self.vendor.glob(word) for word in words]
            term = Term.of(" ".join(globs))
            truncated = set(words) - set(globs)
            if not self.vendor.title and any(word.endswith("$") for word in truncated):
                self._note("A final $ stands for any ending; in Web of Science, for one letter.")
            if term.patterns:
                return term
        if lexeme.kind == "near":
            self._fail(lexeme, "this needs a keyword on each side, or quotation marks to be one")
        self._fail(lexeme, "a keyword is missing here")

    def _at_least(self, lexeme: Lexeme, part: Query) -> Query:
        times = int(regex.search(r"\d+", lexeme.text)[0])
        counted = part.parts if isinstance(part, Or) else [part]
        if times < 1 or not all(isinstance(one, Term) for one in counted):
            self._fail(lexeme, "write a number from 1 and keywords, as in ATLEAST3(flood OR storm)")
        return AtLeast(times, part)

    def _with_suffixes(self, query: Query) -> Query:
        """The operand as a field tag or a distance after it leaves it."""
        while self._take("slop", "tag"):
            suffix = self.lexemes[self.at - 1]
            if suffix.kind == "tag":
                self._check_field(suffix)
            if suffix.kind == "slop" or _PUBMED_DISTANCE.search(suffix.text):
                query = self._loosened(query, suffix)
        return query

    def _loosened(self, phrase: Query, suffix: Lexeme) -> Near:
        """A phrase of two words that may stand apart, in either order."""
        connector = "NEAR/" + regex.search(r"\d+", suffix.text)[0]
        words = [Term((word,)) for word in phrase.patterns] if isinstance(phrase, Term) else []
        if len(words) != 2:
            example = f" {connector} ".join(map(show, words) if words[1:] else "ab")
            self._fail(suffix, f"this distance goes with a phrase of two words; write {example}")
        return Near(tuple(words), (self._link(suffix._replace(text=connector), vendors.UNNAMED),))

    def _link(self, lexeme: Lexeme, vendor: vendors.Vendor | None = None) -> Link:
        *negation, connector = lexeme.text.split()
        link = (vendor or self.vendor).link(connector)
        if link.between > MOST_BETWEEN:
            self._fail(lexeme, f"a distance is at most {MOST_BETWEEN} words; write W/P or AND")
        elsewhere = vendors.ELSEWHERE.get(vendors.spelling_of(connector))
        remark = f" ({elsewhere})" if elsewhere and not (vendor or self.vendor.title) else ""
        self._note(f"{connector.upper()} finds keywords {link.meaning()}{remark}.")
        written = connector.upper() if link == vendors.UNNAMED.link(connector) else ""
        return replace(link, negated=bool(negation), written=written)

    def _field(self, lexeme: Lexeme) -> Field:
        tag = _PUBMED_DISTANCE.sub("", lexeme.text)
        before_group = lexeme.kind == "field" and tag[-1] not in "=:" and not field_of(tag).vendor
        return field_of(f"{tag}(" if before_group else tag)

    def _check_field(self, lexeme: Lexeme) -> None:
        covers, tag = self._field(lexeme).covers, lexeme.text
        instead = f"write {self.vendor.whole_text}" if self.vendor.whole_text else "leave it out"
        if covers == "part":
            problem = f"{tag} is for part of a record, and a document here is one text; {instead}"
            self._fail(lexeme, f"{problem} to search all of it")
        if covers == "other":
            self._fail(
                lexeme,
                f"{tag} is not a field of the text; {instead} to search the text for its words, or "
                "leave out the whole condition and select by metadata",
            )
        self._note(f"{_PUBMED_DISTANCE.sub('', tag)} searches the whole text.")

    def _note(self, note: str) -> None:
        self.notes[note] = None

    def _fail(self, lexeme: Lexeme, problem: str) -> NoReturn:
        refuse(self.text, lexeme.start, problem)


def _unquoted(lexeme: Lexeme) -> str:
    """A word or phrase without its marks, of which ProQuest may have two pairs."""
    if lexeme.kind == "word":
        return lexeme.text
    return regex.sub(r"^\{(\w.*)\}$", r"\1", lexeme.text[1:-1])


def _is_of_or_first(lexeme: Lexeme) -> bool:
    if lexeme.kind == "near":
        return _OF_OR_FIRST.fullmatch(lexeme.text) is not None
    return lexeme.kind == "word" and lexeme.text.endswith("!")


def _with_phrases(lexemes: list[Lexeme], *, everywhere: bool) -> list[Lexeme]:
    """Words in a row as one phrase, if they all are or if a tag of PubMed's follows."""
    runs = [list(run) for _, run in groupby(lexemes, lambda lexeme: lexeme.kind == "word")]
    joined: list[Lexeme] = []
    for run, following in zip(runs, [*runs[1:], None], strict=False):
        tagged = following is not None and following[0].kind == "tag"
        if run[0].kind == "word" and (everywhere or tagged):
            joined.append(run[0]._replace(text=" ".join(lexeme.text for lexeme in run)))
        else:
            joined += run
    return joined


def _two_readings(or_first: Query, and_first: Query, vendor: vendors.Vendor) -> str:
    readings = f"{show(or_first)}, or else {show(and_first)}"
    write = f"write {readings}" if len(readings) <= _LONGEST_REWRITE else "add parentheses"
    if vendor.title:
        return f"which operator comes first in {vendor.title} is not certain; {write}"
    return (
        f"databases differ in which operator comes first; {write}; or name the database at the "
        "start, as in nexis: or factiva:"
    )
