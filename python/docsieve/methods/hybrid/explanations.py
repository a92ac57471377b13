"""Why `Hybrid` scores a text as it does: the deciding passage, and the terms for and against."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from docsieve.features.blocks import Blocks
from docsieve.features.text.languages import stop_words
from docsieve.features.text.passages import Passages, split_passages
from docsieve.features.text.tokens import UNICODE, Tokens, is_punctuation
from docsieve.methods.hybrid.hints import Hints
from docsieve.methods.hybrid.hybrid import Hybrid
from docsieve.methods.query.highlights import first_match

Span = tuple[int, int]

_MOST_FOR, _MOST_AGAINST = 5, 3
_LEAST_WEIGHT = 0.01  # log odds


def explanations(hybrid: Hybrid, texts: Sequence[str], features: Blocks) -> pd.DataFrame:
    """``passage``, ``start``, ``end`` and ``terms`` of texts that have these features."""
    odds = _term_odds(texts, features.matrices, hybrid.views_, hybrid.hints_, hybrid.weights_)
    if model := hybrid.passages_:
        passages = features.matrices["passages"]
        rows = _deciding_rows(passages, model.passage_odds(passages))
        best = [own[0] for own in rows]
        sentences = [text[a:b] for text, (a, b) in zip(texts, passages.spans[best], strict=True)]
        blocks = {name: matrix[best] for name, matrix in passages.matrices.items()}
        views = hybrid.views_.of_passages()
        in_passage = _term_odds(sentences, blocks, views, model.hints, model.weights)
        for total, further in zip(odds, in_passage, strict=True):
            total.update(further)
    spans = deciding_spans(hybrid, texts, features, odds)
    language = hybrid.views_["words"].language
    table = pd.DataFrame(spans, columns=["start", "end"], dtype="int64")
    table.insert(0, "passage", [text[a:b] for text, (a, b) in zip(texts, spans, strict=True)])
    table["terms"] = [_listed(own, language) for own in odds]
    return table.astype({"passage": "string", "terms": "string"})


def deciding_spans(
    hybrid: Hybrid, texts: Sequence[str], features: Blocks, odds: list[Counter] | None = None
) -> list[Span]:
    """Where each text's deciding passage starts and ends: the whole text if none stands out.

    Where texts are read whole, it is the sentence whose terms have the highest ``odds``.
    """
    if model := hybrid.passages_:
        if not model.weights:
            return [(0, len(text)) for text in texts]
        passages = features.matrices["passages"]
        rows = _deciding_rows(passages, model.passage_odds(passages))
        return [(int(passages.spans[min(r), 0]), int(passages.spans[max(r), 1])) for r in rows]
    if odds is None:
        odds = _term_odds(texts, features.matrices, hybrid.views_, hybrid.hints_, hybrid.weights_)
    language = hybrid.views_["words"].language
    return [_weightiest(text, own, language) for text, own in zip(texts, odds, strict=True)]


def _deciding_rows(passages: Passages, odds: np.ndarray) -> list[list[int]]:
    """Each document's likeliest sentence. Unless that outweighs all the others together, it may
    not speak for itself, so the likelier of its neighbours follows."""
    chosen = []
    for first, end in pairwise(passages.bounds):
        best = first + odds[first:end].argmax()
        share = 1 / np.exp(odds[first:end] - odds[best]).sum()
        neighbours = [row for row in (best - 1, best + 1) if first <= row < end]
        chosen.append([best] if share > 0.5 else [best, max(neighbours, key=odds.__getitem__)])
    return chosen


def _weightiest(text: str, odds: Mapping[str, float], language: str) -> Span:
    spans = split_passages(text, language)
    sentences = _distinct_words([text[start:end] for start, end in spans])
    sums = [sum(odds.get(word, 0.0) for word in words) for words in sentences]
    return spans[int(np.argmax(sums))] if any(sums) else (0, len(text))


def _term_odds(
    texts: Sequence[str],
    blocks: Mapping[str, Any],
    views: Mapping[str, Any],
    hints: Hints,
    weights: Mapping[str, np.ndarray],
) -> list[Counter]:
    """For each text, what its words add to its log odds. Sentence vectors belong to no one word."""
    words = list(_distinct_words(texts))
    odds: list[Counter] = [Counter() for _ in texts]
    vocabulary = list(dict.fromkeys(word for own in words for word in own))
    if vocabulary and "words" in weights:
        one_hot = views["words"].transform(vocabulary).tocoo()
        column_of = {vocabulary[w]: c for w, c in zip(one_hot.row, one_hot.col, strict=True)}
        for total, own, cells in zip(odds, words, _rows(blocks["words"]), strict=True):
            parts = cells.data * weights["words"][cells.indices]
            of_stem = dict(zip(cells.indices, parts, strict=True))
            # The forms of a stem are one feature, which goes under the first of them.
            total.update({word: of_stem.pop(column_of.get(word), 0.0) for word in own})
    if vocabulary and "characters" in weights:
        alone = views["characters"].transform(vocabulary)
        of_word = dict(zip(vocabulary, alone @ weights["characters"] / alone.scale, strict=True))
        scales = views["characters"].transform(texts).scale
        for total, own, scale in zip(odds, words, scales, strict=True):
            total.update({word: scale * of_word[word] for word in own})
    if "hints" in weights:
        for total, text, cells in zip(odds, texts, _rows(blocks["hints"]), strict=True):
            for keyword, weight in hints.keyword_odds(cells, weights["hints"]).items():
                # A keyword goes under its first match. Each word of a phrase gets an equal share.
                found = UNICODE(first_match(text, keyword))
                for word in found:
                    total.update({word: weight / len(found)})
    return odds


def _distinct_words(texts: Sequence[str]) -> Iterator[list[str]]:
    """Each text's, in the order in which they first come, without punctuation."""
    tokens = Tokens.from_texts(texts)
    words = np.array(tokens.vocabulary, object)
    is_word = np.array([not is_punctuation(word) for word in words], bool)
    for start, end in pairwise(tokens.offsets):
        codes = pd.unique(tokens.codes[start:end])
        yield words[codes[is_word[codes]]].tolist()


def _rows(matrix: sparse.csr_array) -> Iterator[sparse.csr_array]:
    return (matrix[row : row + 1] for row in range(matrix.shape[0]))


def _listed(odds: Counter, language: str) -> str:
    """The terms for, then those against, each from the weightiest down. No stop words."""
    ranked = [(word, w) for word, w in odds.most_common() if word not in stop_words(language)]
    in_favour = [(word, w) for word, w in ranked if w >= _LEAST_WEIGHT][:_MOST_FOR]
    against = [(word, w) for word, w in ranked[::-1] if w <= -_LEAST_WEIGHT][:_MOST_AGAINST]
    return ", ".join(f"{word} ({weight:+.2f})" for word, weight in in_favour + against)
