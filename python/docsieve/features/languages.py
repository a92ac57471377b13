"""Snowball stop words and stemmers, and a guess at a corpus's language."""

from functools import cache

from stop_words import get_stop_words

from docsieve.errors import check_choice
from docsieve.features.tokens import Tokens, fold

SNOWBALL = {
    "en": "english",
    "de": "german",
    "da": "danish",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
    "tr": "turkish",
}
LANGUAGES = ("auto", *SNOWBALL, "other")
_LEAST_STOP_WORD_SHARE = 0.08


@cache
def stop_words(language: str) -> frozenset[str]:
    """The stop words of a language; none for ``other``."""
    if language not in SNOWBALL:
        return frozenset()
    return frozenset(map(fold, get_stop_words(SNOWBALL[language])))


def resolve_language(language: str, tokens: Tokens) -> str:
    """Turn ``auto`` into the language whose stop words are most frequent, or ``other``."""
    check_choice("language", language, LANGUAGES)
    if language != "auto":
        return language
    frequency = dict(zip(tokens.vocabulary, tokens.frequencies.tolist(), strict=True))
    hits = {code: sum(frequency.get(word, 0) for word in stop_words(code)) for code in SNOWBALL}
    best = max(hits, key=hits.__getitem__)
    return best if hits[best] >= _LEAST_STOP_WORD_SHARE * len(tokens.codes) else "other"
