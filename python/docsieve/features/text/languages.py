"""Stop words and stemmers, and a guess at a corpus's language."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

import numpy as np
import Stemmer
import stopwords
import stopwordsiso
from whoosh.lang.stopwords import stoplists

from docsieve.errors import check_choice
from docsieve.features.text.spelling import caseless, fold, normalise
from docsieve.features.text.tokens import QUANTEDA, Tokens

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
# These have stop words and no stemmer.
_UNSTEMMED = (
    *("ar", "bg", "bn", "ca", "cs", "el", "et", "fa", "he", "hi"),
    *("hr", "id", "ko", "lt", "lv", "pl", "sk", "sl", "uk", "vi"),
)
LANGUAGES = ("auto", *SNOWBALL, *_UNSTEMMED, "other")
_LEAST_STOP_WORD_SHARE = 0.08


@cache
def stop_words(language: str) -> frozenset[str]:
    """The stop words that go with a Snowball stemmer, as in quanteda; none for other languages.

    Three packages are needed. whoosh has Snowball's lists but a short English one, stopwords has
    the English one, and stopwordsiso the languages that Snowball lacks. Sphinx has Snowball's too,
    but brings a dozen packages along. A saved topic rule needs these very lists: its terms do not
    show that "other" is dropped while "others" counts as "other".
    """
    if language not in SNOWBALL:
        return frozenset()
    if language in ("en", "tr"):
        words = stopwords.get_stopwords(language)
    else:
        words = stoplists.get(language) or stopwordsiso.stopwords(language)
    return frozenset(fold(word) for word in words if word)


@cache
def _stop_keys(language: str) -> frozenset[str]:
    """The stop words as they are looked up: quanteda's where it has some, else stopwords-iso's."""
    by_iso = language in _UNSTEMMED or language == "tr"  # the other Turkish list has þ for ş
    words = stopwordsiso.stopwords(language) if by_iso else stop_words(language)
    return frozenset(caseless(normalise(word)) for word in words if any(map(str.isalpha, word)))


def stop_words_in(tokens: Tokens, language: str) -> frozenset[str]:
    """The words to leave out of a corpus in this language; none for ``other``."""
    if tokens.tokenizer == QUANTEDA and language in SNOWBALL:
        return stop_words(language)
    keys = _stop_keys(language)
    return frozenset(word for word in tokens.vocabulary if caseless(word) in keys)


def resolve_language(language: str, tokens: Tokens) -> str:
    """Turn ``auto`` into the language whose stop words are most frequent, or ``other``."""
    return language_of_words(language, tokens.keys, tokens.frequencies)


def language_of_words(language: str, keys: Iterable[str], frequencies: np.ndarray) -> str:
    """`resolve_language`, given how often each word occurs."""
    check_choice("language", language, LANGUAGES)
    if language != "auto":
        return language
    frequency: Counter[str] = Counter()
    for key, count in zip(keys, frequencies.tolist(), strict=True):
        frequency[key] += count
    hits = {
        code: sum(frequency[key] for key in _stop_keys(code)) for code in (*SNOWBALL, *_UNSTEMMED)
    }
    best = max(hits, key=hits.__getitem__)
    return best if hits[best] >= _LEAST_STOP_WORD_SHARE * frequencies.sum() else "other"


def stems(words: list[str], language: str) -> list[str]:
    """Each word's stem, or the word itself in a language that has no stemmer."""
    return Stemmer.Stemmer(SNOWBALL[language]).stemWords(words) if language in SNOWBALL else words
