"""Copies and near copies of a text: retweets, reprints, and the same story with a new lead.

Two texts are near copies if they share most of their pairs of neighbouring words. MinHash proposes
the few pairs of texts that are worth comparing, so the work grows in step with the corpus.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from docsieve.features.scaling import unit_rows
from docsieve.features.text.tokens import Tokens, is_punctuation

_NEAR = 0.6  # the cosine of two texts' sets of word pairs
_BANDS = 32  # of two hashes each; together they propose 99.8% of the pairs at that cosine
_BOILERPLATE_SHARE, _FEWEST_FOR_BOILERPLATE = 0.1, 50
_LONGEST_CHAIN = 50  # texts
_PAIRS_AT_ONCE = 20_000


def copy_groups(texts: Sequence[str]) -> np.ndarray:
    """A number for each text, which its copies and near copies share.

    Case, punctuation, links and @names do not count. A blank text is a copy of nothing.

    >>> copy_groups(["Oil rose again today", "Wheat fell", "RT @ab: oil rose again today!"])
    array([0, 1, 0])
    """
    tokens = Tokens.from_texts(texts)
    tokens = tokens.only([code for code, word in enumerate(tokens.vocabulary) if _counts(word)])
    words = np.split(tokens.codes, tokens.offsets[1:-1])
    keys = [
        codes.tobytes() or text.strip() or row
        for row, (codes, text) in enumerate(zip(words, texts, strict=True))
    ]
    wording = pd.factorize(np.array(keys, object))[0]
    firsts = np.unique(wording, return_index=True)[1]
    shingles = _without_boilerplate(_word_pairs(tokens)[firsts])
    return pd.factorize(_clusters(shingles)[wording])[0]


def _counts(token: str) -> bool:
    """Whether a copy keeps this token."""
    return not (is_punctuation(token) or token.startswith(("@", "www.")) or "://" in token)


def _word_pairs(tokens: Tokens) -> sparse.csr_array:
    """Texts by the pairs of neighbouring words that they have."""
    text_of = np.repeat(np.arange(len(tokens), dtype=np.int32), np.diff(tokens.offsets))
    within = text_of[:-1] == text_of[1:]
    pairs = tokens.codes[:-1].astype(np.int64) * len(tokens.vocabulary) + tokens.codes[1:]
    columns, distinct = pd.factorize(pairs[within])
    cells = np.ones(len(columns), bool), (text_of[1:][within], columns)
    return sparse.csr_array(cells, shape=(len(tokens), len(distinct) + 1))


def _without_boilerplate(shingles: sparse.csr_array) -> sparse.csr_array:
    """Rows of unit length. A footer that many texts carry does not make them copies."""
    n_texts = np.bincount(shingles.indices, minlength=shingles.shape[1])
    most = max(_BOILERPLATE_SHARE * shingles.shape[0], _FEWEST_FOR_BOILERPLATE)
    return sparse.csr_array(unit_rows(shingles[:, n_texts <= most].astype(np.float32)))


def _clusters(shingles: sparse.csr_array) -> np.ndarray:
    """Near copies, and theirs in turn. A long chain, whose ends are unlike, is cut."""
    n = shingles.shape[0]
    first, second = _candidates(shingles)
    near = np.zeros(len(first), bool)
    for start in range(0, len(first), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        near[part] = (shingles[first[part]] * shingles[second[part]]).sum(axis=1) >= _NEAR
    links = sparse.coo_array((near[near], (first[near], second[near])), shape=(n, n))
    clusters = connected_components(links, directed=False)[1]
    for chain in np.flatnonzero(np.bincount(clusters) > _LONGEST_CHAIN):
        rows = np.flatnonzero(clusters == chain)
        clusters[rows] = n + rows[_leaders(shingles[rows])]
    return clusters


def _candidates(shingles: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of rows that agree in a band: each with the first such row, and with the previous."""
    n, width = shingles.shape
    rows = np.flatnonzero(np.diff(shingles.indptr))
    random, pairs = np.random.default_rng(0), []

    def least_hash() -> np.ndarray:
        hashes = random.integers(2**31, size=width, dtype=np.int32)[shingles.indices]
        return np.minimum.reduceat(hashes, shingles.indptr[rows]).astype(np.int64)

    for _ in range(_BANDS):
        bands = least_hash() << 31 | least_hash()
        order = np.argsort(bands, kind="stable")
        bands, ranked = bands[order], rows[order]
        later = np.flatnonzero(bands[1:] == bands[:-1]) + 1
        for earlier in (later - 1, np.searchsorted(bands, bands[later])):
            pairs.append(ranked[earlier] * n + ranked[later])
    return np.divmod(np.unique(np.concatenate(pairs)), n)


def _leaders(shingles: sparse.csr_array) -> np.ndarray:
    """For each row, a row that it is near. The most typical rows lead first."""
    shingles = shingles[:, np.unique(shingles.indices)]
    by_pair = shingles.T.tocsr()
    leaders = np.full(shingles.shape[0], -1)
    for row in np.argsort(-(shingles @ shingles.sum(axis=0)), kind="stable"):
        if leaders[row] < 0:
            cosines = shingles[row : row + 1] @ by_pair
            near = cosines.indices[cosines.data >= _NEAR]
            leaders[near[leaders[near] < 0]] = row
    return leaders
