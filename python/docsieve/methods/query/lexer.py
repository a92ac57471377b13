"""A query's text as lexemes. What looks like any database's operator is never left as a word."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import regex

from docsieve.features.text.globs import UP_TO
from docsieve.methods.query.fields import EBSCO_FIELD, FIELD_BEFORE, OVID_FIELD
from docsieve.methods.query.vendors import ADDRESS, CONNECTOR, VENDORS

MAX_KEYWORD = 1000  # characters

QUOTES = '"“”„«»＂'
COMMAS = ",;，；、،؛､"

# Full-width forms have their plain meaning. Each becomes one character, so positions hold.
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {0xFF62: "「", 0xFF63: "」"}
_NARROW |= {ord("–"): "-", ord("−"): "-"}  # what a word processor makes of a minus
_ASTERISKS = str.maketrans("∗⁎✱", "***")
# Marks of direction and zero-width spaces. Joiners are not among them, since they spell words.
_UNSEEN = r"[\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
_EDGE = rf"[\s(){COMMAS}{QUOTES}]|\b(?:AND|OR|NOT)\b"
_UNSEEN_AT_EDGE = regex.compile(rf"(?<=^|{_EDGE}){_UNSEEN}++|{_UNSEEN}++(*SKIP)(?=$|{_EDGE})")
_BRACKETS = r"\[\]{}「」『』"
_END = rf"(?![^\s(){COMMAS}{QUOTES}{_BRACKETS}])"
_NEAR_N = r"(?i:/n\d{1,9}/)"  # Factiva's needs no spaces around it
_KINDS = {
    "vendor": rf"(?i:{'|'.join(VENDORS)}):(?<=^\s*\w+:)",
    "phrase": rf"[{QUOTES}][^{QUOTES}]*+[{QUOTES}]"
    + "".join(rf"|\{a}[^\{a}\{b}{QUOTES}]*+\{b}" for a, b in ("{}", "「」", "『』")),
    "slop": rf"(?<=[{QUOTES}])~\d{{1,9}}{_END}",
    "open": r"\(",
    "close": r"\)",
    "comma": f"[{COMMAS}]",
    "tag": rf"(?!{UP_TO})\[[A-Za-z][^\[\]]{{0,40}}\]|{OVID_FIELD}",
    "near": rf"(?i:(?:not\s+(?=\w*/))?(?!n95)(?:{CONNECTOR}))(?:{_END}|(?<=[/)]))",
    "atleast": rf"(?i:atl(?:east)?/?\d{{1,9}}){_END}",
    "split": r"SPLIT(?=\()",
    "NOT": rf"(?i:(?:and|but)\s*not|not){_END}",
    "AND": rf"(?i:and){_END}",
    "OR": rf"(?i:or){_END}",
    "field": rf"{FIELD_BEFORE}|(?:{EBSCO_FIELD}){_END}",
    "sign": rf"(?<![^\s({COMMAS}])[-+](?=[\p{{L}}(#@{QUOTES}{{「『])",
    "word": rf"(?:{UP_TO}|\d[,;]\d|(?!{OVID_FIELD}|{_NEAR_N})[^\s(){COMMAS}{QUOTES}{_BRACKETS}])"
    rf"{{1,{MAX_KEYWORD + 1}}}+",
    "stray": r"\S",
}
_LEXEME = regex.compile(
    "|".join([r"\s++(*SKIP)(*FAIL)", *(f"(?P<{kind}>{form})" for kind, form in _KINDS.items())])
)
# AND, OR and NOT in other languages. With a capital first letter, as the Oder has, they are words.
_TRANSLATED = {
    "AND": "und et ve oraz och и و Y",
    "OR": "oder ou veya oppure lub eller или أو او O",
    "NOT": "nicht sauf değil DEĞİL",
}
_TRANSLATIONS = {
    spelling: operator
    for operator, words in _TRANSLATED.items()
    for word in words.split()
    for spelling in (word, word.upper())
}
OPERATOR_WORD = rf"(?i:and|or|not)|{'|'.join(_TRANSLATIONS)}"
# These may well be meant as words.
_PLAIN_WORDS = {"near", "same", "next", "Near", "Same", "Next", *_TRANSLATIONS}
_PLAIN_WORDS -= {"UND", "ODER", "NICHT", "SAUF", "ET", "OU", "VEYA"}
_EARLIER = r"[#S]?\d{1,2}"
# A line of a search history, such as "(1 or 2) and 3", perhaps after its own number.
EARLIER_SEARCHES = regex.compile(
    rf"(?i)\s*+(?:[#S]?\d+\.?\s+)?[\s(]*+{_EARLIER}"
    rf"(?:(?:[\s)]++(?:and|or|not))++[\s(]++{_EARLIER})++[\s)]*+"
)
_ENDS_OPERAND = {"word", "phrase", "close", "tag", "slop"}
_STARTS_OPERAND = {"word", "phrase", "open", "field", "atleast", "sign", "split"}

_QUOTE_IT = "or put it in quotation marks to search for it"
_WRITE_A_DISTANCE = "write a distance as in W/5, or W/S for a sentence and W/P for a paragraph"
# Operators of other databases, each with what to write. These also occur in plain phrases and in
# dictionaries, so they do not turn an item of a list into a query.
_MAY_BE_TEXT = {
    r"&": f"write AND, {_QUOTE_IT}",
    r"\||\w{2,}\|\w.*": f"write OR for |, {_QUOTE_IT}",
    r"(?i:and/or)": f"write OR, {_QUOTE_IT}",
    r"%|!\p{L}.*|[-!]": f"write NOT to exclude a keyword, {_QUOTE_IT}",
    r"\+": f"write AND, {_QUOTE_IT}",
    r"['‘].*": 'a phrase takes double quotation marks, as in "crude oil"',
    r"#\d{1,2}": f"write out the earlier search that this stands for, {_QUOTE_IT}",
    r"\p{L}{2,}:": f"leave out a field's name, write * for any ending, {_QUOTE_IT}",
    r"\w*[<>]=?\d*": "a query searches only the text; leave this out, and select by metadata",
    r"\*?\p{L}[\w-]*/": "a subject heading is not in the text; write its words as a phrase",
    r"/": f"write a distance without spaces, as in W/5, {_QUOTE_IT}",
}
_NEVER_TEXT = {
    **{word: f"write {operator}, {_QUOTE_IT}" for word, operator in _TRANSLATIONS.items()},
    r"&&|LNK": f"write AND, {_QUOTE_IT}",
    r"\|\|": f"write OR, {_QUOTE_IT}",
    r"XOR": "write (a OR b) NOT (a AND b)",
    r"WITHIN|PRE|AROUND|ONEAR|(?i:/seg|/n)": _WRITE_A_DISTANCE,
    r"(?i:(?:w|n|near|pre|adj|next|onear)/(?:n|x|seg|doc|\d.*)?)": _WRITE_A_DISTANCE,
    r"(?i:(?:and|or)/\d.*)": "write out the earlier searches that this stands for",
    r"(?i:.*/freq=.*|atleast)": "write the least number of mentions as in ATLEAST3(flood)",
    r"(?i:.*/f\d+/)": "the whole text is searched; leave out the /F and its number",
    r".*[\w*]~[\d.]*|~[\d.]*": 'write spellings with OR or wildcards, a distance as "a b"~3',
    r"(?:.*[\w*])?\^[\d.]+": "keywords have no weights; leave out the ^ and its number",
}
_FOREIGN = [
    (regex.compile(form), kind, advice)
    for kind, forms in (("foreign", _NEVER_TEXT), ("stray", _MAY_BE_TEXT))
    for form, advice in forms.items()
]
_ANY_FOREIGN = regex.compile("|".join(_MAY_BE_TEXT | _NEVER_TEXT))


class Lexeme(NamedTuple):
    """A piece of a query. Those of the kinds ``foreign`` and ``stray`` have a ``problem``."""

    kind: str
    text: str
    start: int
    problem: str = ""


def narrow(text: str) -> str:
    """A text with plain characters for its full-width ones."""
    return text.translate(_NARROW)


def as_seen(text: str) -> str:
    """A pasted text as it looks, with each character in its place."""
    if text.isascii():
        return text
    return _UNSEEN_AT_EDGE.sub(lambda marks: " " * len(marks[0]), text.translate(_ASTERISKS))


def scan(text: str) -> Iterator[Lexeme]:
    """Each lexeme by its looks alone. Keywords stay as typed."""
    text = as_seen(text)
    for found in _LEXEME.finditer(narrow(text)):
        kind, start = found.lastgroup, found.start()
        if kind == "word" and _ANY_FOREIGN.fullmatch(found[0]) and not ADDRESS.search(found[0]):
            kind, advice = next(rest for form, *rest in _FOREIGN if form.fullmatch(found[0]))
            yield Lexeme(kind, found[0], start, advice)
        elif kind == "stray":
            yield Lexeme(kind, found[0], start, _stray(found[0]))
        else:
            typed = text[start : found.end()] if kind in ("word", "phrase") else found[0]
            yield Lexeme(kind, typed, start)


def _stray(mark: str) -> str:
    if mark in f"{QUOTES}{{「『":
        return "this quotation mark is never closed"
    return f"group keywords with round parentheses; leave this out, {_QUOTE_IT}"


def in_context(lexemes: list[Lexeme], *, listed: bool) -> list[Lexeme]:
    """The same, but an operator that is spelled like a word is one where nothing is joined by it.

    So ``masks OR N5`` finds a word. In a list, where spaces make phrases, so does ``N5 masks``.
    """
    settled: list[Lexeme] = []
    for lexeme, following in pairwise([*lexemes, Lexeme("end", "", 0)]):
        if _is_spelled_like_a_word(lexeme):
            before = bool(settled) and settled[-1].kind in _ENDS_OPERAND
            after = following.kind in _STARTS_OPERAND or _is_spelled_like_a_word(following)
            if lexeme.kind == "field":
                is_word = not after or (listed and following.kind == "word")
            elif lexeme.kind == "atleast":
                is_word = not (before or after)
            elif lexeme.text in _PLAIN_WORDS:
                is_word = listed or not (before and after)
            elif following.kind == "open":
                is_word = False
            else:
                is_word = not (before and after) if listed else not (before or after)
            if is_word:
                lexeme = Lexeme("word", lexeme.text, lexeme.start)
        settled.append(lexeme)
    return settled


def _is_spelled_like_a_word(lexeme: Lexeme) -> bool:
    if lexeme.kind == "field":
        return regex.fullmatch(EBSCO_FIELD, lexeme.text) is not None
    could_be = lexeme.kind in ("near", "atleast", "NOT", "foreign")
    return could_be and lexeme.text.isalnum() and lexeme.text.upper() != "NOT"


def is_one_word(text: str) -> bool:
    """Whether a text is a keyword wherever it stands, with no quotation marks."""
    return [lexeme.kind for lexeme in scan(text)] == ["word"]
