"""Where a query's keywords, and a learner's passages, stand in a text."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from docsieve.features.text.index import Index
from docsieve.features.text.tokens import UNICODE, Tokens, locate_tokens
from docsieve.methods.query import Query, matches_in, wanted_spans

_MOST_EXCERPTS = 3
_STRETCH = re.compile(r"(?s).{1,50000}\S*")


def highlight(text: str, query: Query | None) -> list[str]:
    """The text in pieces that join up to it, of which every second one is a keyword.

    >>> from docsieve.methods.query import parse
    >>> highlight("Crude oil fell; soil rose.", parse('"crude oil" OR ros*'))
    ['', 'Crude oil', ' fell; soil ', 'rose', '.']
    """
    located = list(locate_tokens(text)) if query else []
    if not (query and located):
        return [text]
    words, starts, ends = zip(*located, strict=True)
    codes, vocabulary = pd.factorize(np.array(words, object))
    index = Index(Tokens(vocabulary.tolist(), codes, np.array([0, len(codes)]), texts=[text]))
    marked = np.zeros(len(text), bool)
    for spans in wanted_spans(query, index):
        for first, last in zip(*spans, strict=True):
            marked[starts[first] : ends[last]] = True
    return _cut(text, marked)


def first_match(text: str, query: Query) -> str:
    """The first keyword as it is written, or nothing. A long text is read only as far as that.

    >>> from docsieve.methods.query import parse
    >>> first_match("Soil fell. " * 9000 + "Crude oil rose.", parse('"crude oil"'))
    'Crude oil'
    """
    for stretch in (found[0] for found in _STRETCH.finditer(text)):
        if matches_in([query], [stretch], UNICODE)[0, 0]:
            return "".join(highlight(stretch, query)[1:2])
    return ""


def around_passages(pieces: list[str], spans: Sequence[tuple[int, int]]) -> list[list[str]]:
    """Highlighted pieces in parts, of which every second one is a passage. Spans may overlap.

    >>> around_passages(["Wheat fell. Crude ", "oil", " rose."], [(12, 27)])
    [['Wheat fell. '], ['Crude ', 'oil', ' rose.'], ['']]
    """
    text = "".join(pieces)
    keyword = np.repeat(np.arange(len(pieces)) % 2 == 1, [len(piece) for piece in pieces])
    in_passage = np.zeros(len(text), bool)
    for start, end in spans:
        in_passage[start:end] = True
    return [_cut(text[start:end], keyword[start:end]) for start, end in _runs(in_passage)]


def _runs(marked: np.ndarray) -> list[tuple[int, int]]:
    """Unmarked and marked stretches in turn. The first and the last are unmarked, perhaps empty."""
    changes = np.flatnonzero(np.diff(marked, prepend=False, append=False))
    return list(pairwise([0, *changes, len(marked)]))


def _cut(text: str, marked: np.ndarray) -> list[str]:
    return [text[start:end] for start, end in _runs(marked)]


def in_context(pieces: list[str], reach: int = 90) -> list[str]:
    """Highlighted pieces cut down to the first keywords, with ``reach`` characters around each.

    >>> in_context(["a long way before ", "oil", " and a long way after"], reach=7)
    ['… before ', 'oil', ' and a …']
    """
    if len(pieces) == 1:
        return [pieces[0] if len(pieces[0]) <= 4 * reach else f"{_head(pieces[0], 3 * reach)} …"]
    first, *between, last = pieces[: 2 * _MOST_EXCERPTS + 1]
    whole = len(last) <= reach and len(pieces) == len(between) + 2
    return [
        first if len(first) <= reach else f"… {_tail(first, reach)}",
        *(p if len(p) <= 2 * reach else f"{_head(p, reach)} … {_tail(p, reach)}" for p in between),
        last if whole else f"{_head(last, reach)} …",
    ]


def _head(text: str, length: int) -> str:
    """The start of a text, without a broken word where the script has spaces."""
    return re.sub(r"\s\S{0,20}$", "", text[: length + 1])


def _tail(text: str, length: int) -> str:
    return _head(text[::-1], length)[::-1]
