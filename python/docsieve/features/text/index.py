"""A positional index: where a word, a glob or a phrase occurs."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from docsieve.features.text.globs import as_regex, is_glob, split_pattern
from docsieve.features.text.rulers import Rulers
from docsieve.features.text.tokens import Tokens, word_parts

_LAST_CHARACTER = "\U0010ffff"


class Spans(NamedTuple):
    """Each occurrence's first and last token, as positions among all the tokens."""

    first: np.ndarray
    last: np.ndarray

    @property
    def are_tokens(self) -> bool:
        """Whether each is known to be one token, so that one array serves for both ends."""
        return self.first is self.last

    def take(self, chosen: np.ndarray) -> Self:
        """These occurrences."""
        first = self.first[chosen]
        return type(self)(first, first if self.are_tokens else self.last[chosen])

    @classmethod
    def merged(cls, several: Sequence["Spans"]) -> Self:
        """The occurrences of all of these, in the order of their first tokens."""
        first = np.concatenate([spans.first for spans in several])
        if all(spans.are_tokens for spans in several):
            first.sort(kind="stable")
            return cls(first, first)
        last = np.concatenate([spans.last for spans in several])
        return cls(first, last).take(first.argsort(kind="stable"))


class Index:
    """Built once from a tokenised corpus; each look-up then reads only its own occurrences."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens, self.rulers = tokens, Rulers(tokens)
        self._code_of = {word: code for code, word in enumerate(tokens.vocabulary)}
        self._respelled: dict[str, list[int]] = {}  # the words that differ from their key
        for code, (word, key) in enumerate(zip(tokens.vocabulary, tokens.keys, strict=True)):
            if word != key:
                self._respelled.setdefault(key, []).append(code)
        self._positions = _by_code(tokens)
        self._starts = np.concatenate([[0], tokens.frequencies.cumsum()])
        self.document_at = np.repeat(
            np.arange(len(tokens), dtype=np.int32), np.diff(tokens.offsets)
        )

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def parts(self) -> "PartsIndex":
        """The same documents with their words split at hyphens and apostrophes."""
        return PartsIndex(self.tokens)

    @cached_property
    def _in_order(self) -> list[str]:
        return sorted({*self.tokens.keys})

    @cached_property
    def _spellings(self) -> list[pa.Array]:
        """Globs are tried on both, since ``?`` may stand for a ß, whose key has two letters."""
        lists = [self.tokens.keys] + ([self.tokens.vocabulary] if self._respelled else [])
        return [pa.array(words, pa.large_string()) for words in lists]

    def split(self, words: Sequence[str]) -> list[str]:
        """Words and globs as they were typed, split as the documents were."""
        return [piece for word in words for piece in split_pattern(word, self.tokens.tokenizer)]

    def codes(self, pattern: str) -> list[int]:
        """The vocabulary's words that match one folded word or glob."""
        key = self.tokens.tokenizer.key(pattern)
        if not is_glob(key):
            return self._with_key(key)
        if key.endswith("*") and not is_glob(stem := key[:-1]):  # needs no scan
            start, end = (bisect_left(self._in_order, s) for s in (stem, stem + _LAST_CHARACTER))
            return sorted(code for k in self._in_order[start:end] for code in self._with_key(k))
        found: set[int] = set()
        for words in self._spellings:
            matching = pc.match_substring_regex(words, as_regex(key))
            found.update(pc.indices_nonzero(matching).to_pylist())
        return sorted(found)

    def _with_key(self, key: str) -> list[int]:
        own = [self._code_of[key]] if key in self._code_of else []
        return own + self._respelled.get(key, [])

    def spans(self, words: Sequence[str], *, in_order: bool = False) -> Spans:
        """Where the words or globs stand one directly after another."""
        patterns = self.split(words)
        if not patterns or not (first := self.codes(patterns[0])):
            return Spans(np.zeros(0, int), np.zeros(0, int))
        runs = [self._positions[self._starts[code] : self._starts[code + 1]] for code in first]
        at = np.concatenate(runs) if runs[1:] else runs[0]
        for pattern in patterns[1:]:
            at = at[at + 1 < self.tokens.offsets[self.document_at[at] + 1]] + 1
            at = at[np.isin(self.tokens.codes[at], self.codes(pattern))]
        if in_order and runs[1:]:
            at.sort(kind="stable")
        return Spans(at - (len(patterns) - 1) if patterns[1:] else at, at)

    def documents(self, spans: Spans) -> np.ndarray:
        """For each document, whether it holds any of these occurrences."""
        found = np.zeros(len(self), bool)
        found[self.document_at[spans.last]] = True
        return found


def _by_code(tokens: Tokens) -> np.ndarray:
    """The tokens' positions in the order of their codes. Transposing is a counting sort."""
    n_tokens = len(tokens.codes)
    cells = (np.ones(n_tokens, bool), tokens.codes, np.arange(n_tokens + 1, dtype=np.int32))
    return sparse.csr_array(cells, (n_tokens, len(tokens.vocabulary))).tocsc().indices


class PartsIndex(Index):
    """An index of `word_parts`, in which "flood-prone" is the phrase "flood prone"."""

    def __init__(self, whole: Tokens) -> None:
        tokens, self._word_starts = whole.in_parts()
        self._whole_tokenizer = whole.tokenizer
        super().__init__(tokens)

    def split(self, words: Sequence[str]) -> list[str]:
        pieces = (piece for word in words for piece in split_pattern(word, self._whole_tokenizer))
        return [part for piece in pieces for part in word_parts(piece)]

    def in_whole_words(self, spans: Spans) -> Spans:
        """These occurrences as positions among the tokens that were split."""
        return Spans(*(self._word_starts.searchsorted(ends, "right") - 1 for ends in spans))
