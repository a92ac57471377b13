"""Evening out the ways in which one word may be encoded or spelled."""

import unicodedata

import regex

# Invisible marks would make equal-looking words differ, and so would two kinds of apostrophe.
_EVEN_OUT = str.maketrans("‘’", "''", "\u00ad\u200e\u200f\u2060\ufe0e\ufe0f\ufeff")
# NFKC would turn a footnote's number, a fraction or ™ into the end of the word before it.
_TO_NORMALISE = regex.compile(
    r"[^\p{Decomposition_Type=Super}\p{Decomposition_Type=Fraction}\p{Sk}\p{So}…ℹ‼⁉]+"
)
_OPTIONAL_MARKS = regex.compile(
    r"[\u0640\u064b-\u065f\u0670]"  # Arabic vowel marks, and the stroke that stretches a word
    r"|[[\u0591-\u05c7]&&\p{Mn}]"  # Hebrew points
    r"|(?<=i)\u0307",  # what lower case leaves of a Turkish İ
    regex.V1,
)
_HYPHEN = regex.compile(r"\u2010|(?<=\p{L})[\u2012\u2013](?=\d)")  # a dash as in COVID-19
# Capitals do not tell the two Turkish i apart, and Greek ones drop the accent. Writers of Russian
# and Arabic often leave off the other marks.
_SAME_LETTERS = str.maketrans("ıάέήίόύώёأإآ", "iαεηιουωеااا")


def fold(text: str) -> str:
    """A text in lower case, with composed accents and no invisible marks."""
    return unicodedata.normalize("NFC", text.translate(_EVEN_OUT).lower())


def normalise(text: str) -> str:
    """`fold`, with Unicode's compatibility forms (NFKC) and without optional vowel marks.

    >>> normalise("ﬂood İklim CO₂ Roundup™")
    'flood iklim co2 roundup™'
    """
    if text.isascii():
        return text.lower()
    plain = _TO_NORMALISE.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    return _HYPHEN.sub("-", _OPTIONAL_MARKS.sub("", fold(plain))).replace("ʼ", "'")


def caseless(word: str) -> str:
    """The key under which a normalised word is looked up. It is not fit to be shown.

    >>> caseless("straße"), caseless("σεισμός")
    ('strasse', 'σεισμοσ')
    """
    return word if word.isascii() else word.casefold().translate(_SAME_LETTERS)
