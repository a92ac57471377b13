"""Words with wildcards: ``*`` for any characters, ``?`` for one, and ``[*3]`` for up to three."""

import re

from docsieve.features.text.tokens import QUANTEDA, UNSPACED_SCRIPT, Tokenizer

UP_TO = r"\[\*[1-9]\d?\]"

_WILDCARD = re.compile(rf"({UP_TO}|[*?])")
_ONE_TOKEN = re.compile(r"[a-z]+\*?")


def is_glob(pattern: str) -> bool:
    """Whether a pattern has a wildcard."""
    return "*" in pattern or "?" in pattern


def as_regex(glob: str) -> str:
    """A regular expression for the whole words that a glob matches.

    >>> as_regex("u.s?[*2]*")
    '^u\\\\.s..{0,2}.*$'
    """
    pieces = _WILDCARD.split(glob)
    pieces[::2] = [re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", letters) for letters in pieces[::2]]
    pieces[1::2] = [{"*": ".*", "?": "."}.get(w) or f".{{0,{w[2:-1]}}}" for w in pieces[1::2]]
    return f"^{''.join(pieces)}$"


def split_pattern(word: str, tokenizer: Tokenizer) -> list[str]:
    """A word or glob, split as a document that holds it would be.

    >>> from docsieve.features.text.tokens import UNICODE
    >>> split_pattern("HIV/AIDS*", UNICODE), split_pattern("1,0??", UNICODE)
    (['hiv', '/', 'aids*'], ['1,0??'])
    """
    folded = tokenizer.fold(word)
    if _ONE_TOKEN.fullmatch(folded):  # as most keywords are
        return [folded]
    if not is_glob(folded):
        return tokenizer(folded)
    if tokenizer == QUANTEDA:  # its dictionaries hold a glob to one token
        return tokenizer(folded.strip("*")) if UNSPACED_SCRIPT.search(folded) else [folded]
    # A wildcard may stand for letters or for digits, and some marks join only one kind.
    pieces = min((_split_as(folded, stand_in, tokenizer) for stand_in in "x0"), key=len)
    # Beside a mark or a substring, an end that may be anything need not be there at all.
    while len(pieces) > 1 and _may_be_empty(pieces[-1]):
        pieces.pop()
    while len(pieces) > 1 and _may_be_empty(pieces[0]):
        pieces.pop(0)
    return pieces


def _split_as(glob: str, stand_in: str, tokenizer: Tokenizer) -> list[str]:
    example = _WILDCARD.sub(lambda wildcard: stand_in * len(wildcard[0]), glob)
    return [glob[slice(*token.span())] for token in tokenizer.pattern.finditer(example)]


def _may_be_empty(pattern: str) -> bool:
    return not _WILDCARD.sub("", pattern) and "?" not in pattern
