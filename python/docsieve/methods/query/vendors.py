"""What the databases' operators mean, where they agree and where they differ."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import regex

from docsieve.errors import counted
from docsieve.features.text.tokens import UNSPACED

Unit = Literal["words", "sentences", "paragraphs"]


@dataclass(frozen=True)
class Link:
    """How near two keywords must be: with few words ``between``, or in one sentence or paragraph.

    ``written`` is a connector that means this in a query that names no database.
    """

    unit: Unit
    between: int = 0
    ordered: bool = False
    negated: bool = False
    written: str = field(default="", compare=False)

    def __str__(self) -> str:
        if self.unit != "words":
            usual = f"{'+' if self.ordered else 'W/'}{self.unit[0].upper()}"
        else:
            usual = f"PRE/{self.between + 1}" if self.ordered else f"NEAR/{self.between}"
        return ("NOT " if self.negated else "") + (self.written or usual)

    def meaning(self) -> str:
        """Where it finds its keywords, in words."""
        if self.unit != "words":
            distance = f"in one {self.unit.removesuffix('s')}"
        elif self.between:
            distance = f"with up to {counted(self.between, 'word')} between"
        else:
            distance = "next to each other"
        return f"{distance}, in {'this' if self.ordered else 'either'} order"


# How tightly each kind of operator binds. A comma is no vendor's, and separates whole queries.
Precedence = Mapping[str, int]
_NEARNESS = {",": 0, "paragraphs": 4, "sentences": 5, "words": 6}
AND_FIRST = _NEARNESS | {"OR": 1, "AND": 2, "NOT": 2}
OR_FIRST = _NEARNESS | {"NOT": 1, "AND": 2, "OR": 7}
_LEFT_TO_RIGHT = _NEARNESS | {"OR": 1, "AND": 1, "NOT": 1}

# A connector's n is either the number of words that may lie between, or the number of steps from
# one word to the other, which is one more.
_BETWEEN, _STEPS = 0, -1
# By spelling, with "n" for the number: whether it keeps the order, and how it counts.
_COUNTED = {
    "w/n": (False, _STEPS),
    "/n": (False, _STEPS),
    "/nn/": (False, _STEPS),
    "nearn": (False, _STEPS),
    "adjn": (False, _STEPS),
    "adj/n": (False, _STEPS),
    "near/n": (False, _BETWEEN),
    "n/n": (False, _BETWEEN),
    "nn": (False, _BETWEEN),
    "around(n)": (False, _BETWEEN),
    "pre/n": (True, _STEPS),
    "onear/n": (True, _STEPS),
    "next/n": (True, _STEPS),
    "+n": (True, _STEPS),
    "p/n": (True, _BETWEEN),
    "wn": (True, _BETWEEN),
}
_UNCOUNTED = {
    **dict.fromkeys(["w/s", "/s", "w/sent", "/sent"], Link("sentences")),
    **dict.fromkeys(["w/p", "/p", "w/para", "/para", "same"], Link("paragraphs")),
    **dict.fromkeys(["+s", "pre/s"], Link("sentences", ordered=True)),
    **dict.fromkeys(["+p", "pre/p"], Link("paragraphs", ordered=True)),
    **dict.fromkeys(["adj", "next"], Link("words", ordered=True)),
    "near": Link("words", 15),
}
CONNECTOR = "|".join(
    [regex.sub(r"n(?=\W*$)", r"\\d{1,9}", regex.escape(spelling)) for spelling in _COUNTED]
    + [regex.escape(spelling) for spelling in _UNCOUNTED]
)
# What a user who names no database should know of a connector.
ELSEWHERE = {
    "w/n": "Scopus allows one word more, and Factiva keeps the order",
    "pre/n": "Scopus and ProQuest allow one word more",
    "near/n": "Nexis allows one word fewer",
    "adjn": "Factiva keeps the order",
    "near": "ProQuest allows 4",
}

_IN_WORD = rf"[[\p{{L}}\p{{M}}]--{UNSPACED}]"
# US$ and Ke$ha have none: the vendors ask for three letters before a $.
WILDCARD = regex.compile(
    rf"(?<={_IN_WORD}\d*)!$"
    rf"|(?<=[{_IN_WORD}?*#]{{3}})\$(?:[1-9]\d?(?!\d)|\$*+(?!\d))"
    rf"|(?<=^{_IN_WORD}[{_IN_WORD}?*#]*)#(?=#*{_IN_WORD})",
    regex.V1,
)
_ANY_WILDCARD = regex.compile(rf"\?|{WILDCARD.pattern}", regex.V1)
ADDRESS = regex.compile(r"://|^www\.", regex.I)


@dataclass(frozen=True)
class Vendor:
    """One database's rules.

    Attributes
    ----------
    precedence : None where its guides or its versions differ, so that parentheses must decide.
    space : what a space between two words stands for.
    whole_text : its tag for all of a record's text.
    connectors, wildcards : those that it reads in a way of its own.
    """

    title: str
    precedence: Precedence | None
    space: Literal["OR", "AND", "phrase"]
    whole_text: str = ""
    connectors: Mapping[str, tuple[bool, int] | Link] = field(default_factory=dict)
    wildcards: Mapping[str, str] = field(default_factory=dict)

    def link(self, connector: str) -> Link:
        """What a connector such as ``w/5`` asks for."""
        meaning = {**_COUNTED, **_UNCOUNTED, **self.connectors}[spelling_of(connector)]
        if isinstance(meaning, Link):
            return meaning
        ordered, offset = meaning
        number = int(regex.search(r"\d+", connector)[0])
        return Link("words", max(number + offset, 0), ordered)

    def glob(self, word: str) -> str:
        """A word with this database's wildcards as those of `features.globs`."""

        def rewritten(found: regex.Match[str]) -> str:
            mark = found[0]
            if mark[1:].isdigit():
                return f"[*{mark[1:]}]"
            is_last = found.end() == len(word)
            usual = {"?": "?", "!": "*", "#": "[*1]", "$": "*" if is_last else "[*1]"}
            return self.wildcards.get(mark[0], usual[mark[0]]) * len(mark)

        if word.isalnum() or ADDRESS.search(word):
            return word
        return _ANY_WILDCARD.sub(rewritten, word)


def spelling_of(connector: str) -> str:
    """A connector in lower case, with "n" for its number."""
    return regex.sub(r"\d+", "n", connector.casefold())


UNNAMED = Vendor("", AND_FIRST, "OR")
VENDORS = {
    "nexis": Vendor("Nexis", OR_FIRST, "phrase", "BODY", {"near/n": (False, _STEPS)}),
    "factiva": Vendor(
        "Factiva",
        AND_FIRST,
        "phrase",
        connectors={"w/n": (True, _STEPS), "adjn": (True, _STEPS), "near": Link("words")},
    ),
    "wos": Vendor("Web of Science", AND_FIRST, "AND", "TS=", wildcards={"$": "[*1]"}),
    "scopus": Vendor(
        "Scopus",
        None,
        "AND",
        "TITLE-ABS-KEY",
        {"w/n": (False, _BETWEEN), "pre/n": (True, _BETWEEN)},
    ),
    "pubmed": Vendor("PubMed", _LEFT_TO_RIGHT, "AND", "[tiab]"),
    "ovid": Vendor("Ovid", None, "phrase", ".ti,ab.", wildcards={"?": "[*1]", "#": "?"}),
    "ebsco": Vendor("EBSCO", AND_FIRST, "phrase", "TX"),
    "proquest": Vendor(
        "ProQuest",
        None,
        "AND",
        "noft",
        {"pre/n": (True, _BETWEEN), "near": Link("words", 4)},
    ),
}
