"""How far apart two tokens are, in words, sentences or paragraphs."""

from functools import cached_property

import numpy as np
import regex

from docsieve.features.text.tokens import Tokens, is_punctuation

MOST_BETWEEN = 500  # words; Factiva's limit, and the highest of any vendor's

_TEXTS_PER_BLOCK = 10_000

# An empty line, an indented one, or a line that ends with its sentence. Other line breaks may be
# those of wrapped text.
_PARAGRAPH_BREAK = regex.compile(
    r"""\n(?:\r?\n|[ \t\u3000])|\u2029|\n(?<=\p{Sentence_Terminal}["'”’»」)]?[ \r]{0,3}\n)"""
)
_SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}")
_ABBREVIATION = regex.compile(
    r"\p{Cased}|(?:\p{L}{1,2}\.)+\p{L}|mrs?|ms|dr|prof|st|mt|sen|rep|gov|gen|jr|sr|inc|corp|ltd|co"
    r"|vs|al|fig|approx|jan|feb|aug|sept?|oct|nov|dec|bzw|ca|nr|mio|mrd|mme|sra"
)
# German and its neighbours write a day with a full stop, as in "3. März".
_MONTH = regex.compile(
    r"januar|jänner|februar|märz|marts|mars|april|ma[ij]|juni|juli|august|september|oktober"
    r"|november|de[csz]ember|jahrhunderts?"
)


class Rulers:
    """Each ruler gives every token a number that never falls, and is made on first use."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens

    @cached_property
    def words(self) -> np.ndarray:
        """Words so far, without punctuation. No distance reaches from one document to the next."""
        tokens = self._tokens
        is_word = np.array([not is_punctuation(word) for word in tokens.vocabulary], np.int16)
        steps = np.append(is_word[tokens.codes], np.int16(0))
        steps[tokens.offsets] += MOST_BETWEEN + 2
        fits = len(steps) + (len(tokens) + 2) * (MOST_BETWEEN + 2) < 2**31
        return steps.cumsum(dtype=np.int32 if fits else np.int64)

    @cached_property
    def sentences(self) -> np.ndarray:
        """Sentences so far. A full stop in a date, or after a common abbreviation, ends none."""
        words, codes = self._tokens.vocabulary, self._tokens.codes
        ends = np.array([bool(_SENTENCE_END.fullmatch(word)) for word in words], bool)
        short = np.array([bool(_ABBREVIATION.fullmatch(word)) for word in words], bool)
        is_full_stop = np.array([word == "." for word in words], bool)
        at = np.flatnonzero(ends[codes])
        is_day = np.array([len(word) < 3 and word.isdecimal() for word in words], bool)
        is_month = np.array([bool(_MONTH.fullmatch(word)) for word in words], bool)
        in_date = is_day[codes[at - 1]] & is_month[codes.take(at + 1, mode="clip")]
        at = at[~(is_full_stop[codes[at]] & (short[codes[at - 1]] | in_date))]
        return self._counted(np.concatenate([at + 1, self._paragraph_starts]))

    @cached_property
    def paragraphs(self) -> np.ndarray:
        """Paragraphs so far."""
        return self._counted(self._paragraph_starts)

    @cached_property
    def _paragraph_starts(self) -> np.ndarray:
        """Tokens hold no line breaks, so the texts that have paragraphs are split again."""
        tokens, starts = self._tokens, [self._tokens.offsets]
        for first in range(0, len(tokens.texts), _TEXTS_PER_BLOCK):
            paragraphs, documents = [], []
            for row, text in enumerate(tokens.texts[first : first + _TEXTS_PER_BLOCK], first):
                before_last = _PARAGRAPH_BREAK.split(text)[:-1]
                paragraphs += before_last
                documents += [row] * len(before_last)
            offsets = Tokens.from_texts(paragraphs, tokens.tokenizer).offsets
            in_document = offsets[1:] - offsets[np.searchsorted(documents, documents)]
            starts.append(tokens.offsets[np.array(documents, int)] + in_document)
        return np.concatenate(starts)

    def _counted(self, starts: np.ndarray) -> np.ndarray:
        steps = np.zeros(len(self._tokens.codes) + 1, bool)
        steps[starts] = True
        return steps.cumsum(dtype=np.int32)
