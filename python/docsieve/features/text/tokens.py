"""Texts as lower-case tokens, split at Unicode's word boundaries.

Scripts written without spaces are split into characters, so that a phrase of them is a substring.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from scipy import sparse

from docsieve.features.text.spelling import caseless, fold, normalise
from docsieve.progress import bar

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}\u30fc]"
UNSPACED_SCRIPT = regex.compile(UNSPACED)
_LETTER = rf"[[\p{{L}}\p{{Nl}}\p{{M}}]--{UNSPACED}--\p{{Extended_Pictographic}}]"
_ALPHANUMERIC = rf"[{_LETTER}\p{{Nd}}]"
_WORD_PART = rf"[{_ALPHANUMERIC}\p{{Pc}}\u200c]++"
# French, Italian and Catalan words that lose their vowel before the next: l'eau, dell'acqua.
_ELIDED = (
    r"(?:[cdjlmnst]|(?:jus|lors|puis|quoi|quel)?qu|(?:a|da|de|ne|su|co|que)ll|(?:da|de|ne|su|a)gl"
    rf"|(?:ness|ciasc)?un|quest|anch|tutt|senz)(?='(?!s\b){_LETTER})"
)
_WITHIN_WORD = regex.compile(r"(?<=[\w*?\]])[-'](?=[\w*?\[])")  # in a glob too
_PUNCTUATION = regex.compile(r"\p{P}+")
_NUMBER = regex.compile(r"\p{N}+(?:[.,]+\p{N}+)*")
_DOCUMENTS_PER_BLOCK = 50_000
_CHARACTERS_PER_BLOCK = 8_000_000
_TOKENS_PER_BLOCK = 2_000_000
_RUNS_REMEMBERED = 150_000
_LENGTHS_SAMPLED = 1000


def _token_pattern(hyphen: str, *short_words: str) -> Any:
    joiners = [
        rf"(?<={_LETTER})[.'·](?={_LETTER})",  # u.s, it's
        r"(?<=\d)[.,;'](?=\d)",  # 1,000.5
        rf"(?<={_ALPHANUMERIC}){hyphen}(?={_ALPHANUMERIC})",  # covid-19
    ]
    kinds = [
        r"[-+a-z0-9_.]{1,64}+@[-a-z0-9]+(?:\.[-a-z0-9]+)*\.[a-z]+",
        r"(?:[a-z]{2,20}://|www\.)[-+a-z0-9@#:.%~=_&/?]*[-+a-z0-9#=_/]",
        rf"@{_WORD_PART}",
        rf"#{_WORD_PART}(?:#(?!{_ALPHANUMERIC}))?",
        r"[0-9#*]\u20e3",  # keycap emoji
        *short_words,
        rf"{_WORD_PART}(?:(?:{'|'.join(joiners)}){_WORD_PART})*+",
        UNSPACED,
        r"(?![\p{Cc}\p{Cf}\p{Z}])\X",  # punctuation, symbols and whole emoji
    ]
    return regex.compile("|".join(kinds), regex.V1)


def word_parts(word: str) -> list[str]:
    """A token or glob, split at its hyphens and apostrophes.

    >>> word_parts("covid-19's"), word_parts("-")
    (['covid', '19', 's'], ['-'])
    """
    return _WITHIN_WORD.split(word)


@dataclass(frozen=True, eq=False)
class Tokenizer:
    """A way to split texts. Saved models name theirs, so a released one must never change.

    Texts are evened out by ``fold`` and split by ``pattern``. Words are looked up by ``key``.
    With ``in_parts``, the tokens' `word_parts` are given.
    """

    name: str
    fold: Callable[[str], str]
    pattern: Any
    key: Callable[[str], str]
    in_parts: bool = False

    def __call__(self, text: str) -> list[str]:
        """Split one text, keeping punctuation, since it interrupts a phrase.

        >>> UNICODE("OPEC's 1,000.5 #oil-rigs, covid-19")
        ["opec's", '1,000.5', '#oil', '-', 'rigs', ',', 'covid-19']
        >>> UNICODE("l'eau—enﬁn"), QUANTEDA("l'eau—enﬁn")
        (['l', "'", 'eau', '—', 'enfin'], ["l'eau—enﬁn"])
        """
        tokens = self.pattern.findall(self.fold(text))
        if self.in_parts:
            return [part for token in tokens for part in word_parts(token)]
        return tokens


UNICODE = Tokenizer("unicode", normalise, _token_pattern("-", _ELIDED), caseless)
QUANTEDA = Tokenizer("quanteda", fold, _token_pattern(r"\p{Pd}"), str)
TOKENIZERS = {tokenizer.name: tokenizer for tokenizer in (UNICODE, QUANTEDA)}


def locate_tokens(text: str) -> Iterator[tuple[str, int, int]]:
    """Each token with its start and end in the text as written.

    Where folding changes the length of a run between spaces, its tokens all span the whole run.

    >>> list(locate_tokens("Crude, up"))
    [('crude', 0, 5), (',', 5, 6), ('up', 7, 9)]
    """

    @cache
    def split(run: str) -> tuple[int, list[Any]]:
        folded = UNICODE.fold(run)
        return len(folded), list(UNICODE.pattern.finditer(folded))

    for run in regex.finditer(r"\S+", text):
        (start, end), (length, tokens) = run.span(), split(run[0])
        for token in tokens:
            exact = start + token.start(), start + token.end()
            yield token[0], *(exact if length == end - start else (start, end))


def is_punctuation(token: str) -> bool:
    """Whether a token is punctuation. Symbols and emoji are not."""
    return _PUNCTUATION.fullmatch(token) is not None


def is_number(token: str) -> bool:
    """Whether a token is digits, perhaps with separators."""
    return _NUMBER.fullmatch(token) is not None


@lru_cache(maxsize=_RUNS_REMEMBERED)
def _split_run(tokenizer: Tokenizer, run: str) -> tuple[str, ...]:
    return tuple(tokenizer(run))


def _split_runs(tokenizer: Tokenizer, runs: pa.Array) -> pa.Array:
    """Each run's tokens. Most runs are ASCII letters alone, which need no pattern."""
    is_plain = pc.ascii_is_alpha(runs).to_numpy(zero_copy_only=False)
    words = pc.ascii_lower(runs.filter(is_plain))
    plain = pa.LargeListArray.from_arrays(np.arange(len(words) + 1), words)
    others = [_split_run(tokenizer, run) for run in runs.filter(~is_plain).to_pylist()]
    places = np.argsort(np.argsort(~is_plain, kind="stable"))
    return pa.concat_arrays([plain, pa.array(others, plain.type)]).take(places)


def mean_length(texts: Sequence[str]) -> float:
    """The characters in the mean text, going by a sample that is spread evenly over them."""
    sample = texts[:: len(texts) // _LENGTHS_SAMPLED + 1]
    return sum(map(len, sample)) / max(len(sample), 1)


def in_blocks(texts: Sequence[str]) -> list[slice]:
    """Runs of texts that are small enough to work on at once."""
    fitting = int(_CHARACTERS_PER_BLOCK / max(mean_length(texts), 1))
    size = min(max(fitting, 1), _DOCUMENTS_PER_BLOCK)
    return [slice(start, start + size) for start in range(0, len(texts), size)]


@dataclass(frozen=True, eq=False)
class Tokens:
    """A tokenised corpus. Document ``d`` is ``codes[offsets[d]:offsets[d + 1]]``.

    Codes are positions in ``vocabulary``. The ``texts`` are kept for their line breaks.
    """

    vocabulary: list[str]
    codes: np.ndarray
    offsets: np.ndarray
    tokenizer: Tokenizer = UNICODE
    texts: Sequence[str] = ()

    @classmethod
    def from_texts(cls, texts: Sequence[str], tokenizer: Tokenizer = UNICODE) -> Self:
        """Tokenise many texts. A run between spaces is split once, however often it comes."""
        known: dict[str, int] = {}
        codes, lengths = [np.zeros(0, np.int32)], [np.zeros(1, np.int64)]
        for rows in bar("Reading words", in_blocks(texts)):
            block = pa.array(texts[rows], pa.large_string())
            runs = pc.ascii_split_whitespace(block)  # the pattern knows the other spaces
            encoded = runs.flatten().dictionary_encode()
            split = _split_runs(tokenizer, encoded.dictionary)
            words = split.flatten().dictionary_encode()
            own = [known.setdefault(word, len(known)) for word in words.dictionary.to_pylist()]
            coded = pa.array(own, pa.int32()).take(words.indices)
            per_run = pa.LargeListArray.from_arrays(split.offsets, coded).take(encoded.indices)
            codes.append(per_run.flatten().to_numpy())
            lengths.append(np.diff(per_run.offsets.to_numpy()[runs.offsets.to_numpy()]))
        offsets = np.concatenate(lengths).cumsum()
        return cls(list(known), np.concatenate(codes), offsets, tokenizer, texts)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def frequencies(self) -> np.ndarray:
        """How often each word of the vocabulary occurs."""
        blocks = np.array_split(self.codes, len(self.codes) // _TOKENS_PER_BLOCK + 1)
        return np.sum([np.bincount(b, minlength=len(self.vocabulary)) for b in blocks], axis=0)

    @cached_property
    def keys(self) -> list[str]:
        """The vocabulary as it is looked up. Several words may share a key."""
        return [self.tokenizer.key(word) for word in self.vocabulary]

    def counts(self) -> sparse.csr_array:
        """Documents by vocabulary."""

        def summed(part: sparse.csr_array) -> sparse.csr_array:
            part.sum_duplicates()
            return part

        return sparse.vstack(list(map(summed, self.uses())), "csr")

    def uses(self) -> Iterator[sparse.csr_array]:
        """`counts` in blocks of rows, with a cell for each use of a word."""
        n_blocks = len(self.codes) // _TOKENS_PER_BLOCK + 1
        for start, end in pairwise(np.linspace(0, len(self), n_blocks + 1).astype(int)):
            offsets = self.offsets[start : end + 1]
            codes = self.codes[offsets[0] : offsets[-1]]
            cells = (np.ones(len(codes), np.int32), codes, (offsets - offsets[0]).astype(np.int32))
            yield sparse.csr_array(cells, shape=(end - start, len(self.vocabulary)), copy=True)

    def in_parts(self) -> tuple["Tokens", np.ndarray]:
        """The same documents as `word_parts`, and where each token's parts start among those."""
        known: dict[str, int] = {}
        coded = [
            [known.setdefault(part, len(known)) for part in word_parts(word)]
            for word in self.vocabulary
        ]
        per_token = pa.array(coded, pa.large_list(pa.int32())).take(self.codes)
        codes, starts = per_token.flatten().to_numpy(), per_token.offsets.to_numpy()
        tokenizer = replace(self.tokenizer, in_parts=True)
        return Tokens(list(known), codes, starts[self.offsets], tokenizer, self.texts), starts

    def frequent_words(self, min_count: int) -> "Tokens":
        """The same documents without punctuation and rare words, most frequent word first."""
        order = np.argsort(-self.frequencies, kind="stable")
        order = order[self.frequencies[order] >= min_count]
        return self.only([code for code in order if not is_punctuation(self.vocabulary[code])])

    def only(self, kept: Sequence[int]) -> "Tokens":
        """The same documents with only the words of these codes, which take this order."""
        recode = np.full(len(self.vocabulary), -1, np.int32)
        recode[list(kept)] = np.arange(len(kept))
        codes = recode[self.codes]
        offsets = np.concatenate([[0], np.cumsum(codes >= 0)])[self.offsets]
        words = [self.vocabulary[code] for code in kept]
        return Tokens(words, codes[codes >= 0], offsets, self.tokenizer)
