"""A project's tokens and its matrix of words, made and kept in chunks.

Memory holds a few chunks at a time, and each is stored as it is finished, so a stopped run resumes.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial, reduce
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from docsieve.features.chunked import Chunked
from docsieve.features.text.dfm import count_columns
from docsieve.features.text.index import Index
from docsieve.features.text.tfidf import WordFeatures, weigh
from docsieve.features.text.tokens import UNICODE, Tokens, in_blocks
from docsieve.methods.query import Query, matches
from docsieve.progress import bar, shown
from docsieve.store.feature_cache import FeatureCache
from docsieve.store.texts import StoredTexts
from docsieve.threads import in_threads

Value = TypeVar("Value")

_INDEXES_KEPT = 4  # a corpus of so few chunks is searched in memory
_PER_MATRIX = 8  # chunks of tokens, since taking any rows from the matrix maps all its chunks


class TokenChunks:
    """The texts' tokens. ``identity`` tells these texts from any others."""

    def __init__(self, cache: FeatureCache, texts: StoredTexts, identity: object) -> None:
        self._cache, self._texts, self._identity = cache, texts, identity
        self._indexes: dict[int, Index] = {}

    @cached_property
    def _rows(self) -> list[range]:
        return [range(len(self._texts))[rows] for rows in in_blocks(self._texts)]

    def _stored(self, chunk: int) -> dict[str, Any]:
        def make() -> dict[str, Any]:
            texts = self._texts[rows.start : rows.stop]
            with shown(False):
                tokens = Tokens.from_texts(texts, UNICODE)
            return {
                "vocabulary": tokens.vocabulary,
                "codes": tokens.codes.astype(np.min_scalar_type(len(tokens.vocabulary))),
                "offsets": tokens.offsets,
                "digests": pd.util.hash_array(np.array(texts, object), categorize=False),
            }

        rows = self._rows[chunk]
        return self._cache.get(f"tokens-{chunk}", (self._identity, UNICODE.name, rows), make)

    def _tokens(self, chunk: int) -> Tokens:
        stored, texts = self._stored(chunk), self._texts.part(self._rows[chunk])
        codes = stored["codes"].astype(np.int32)
        return Tokens(stored["vocabulary"], codes, stored["offsets"], UNICODE, texts)

    def _each(self, step: str, work: Callable[[int], Value]) -> Iterator[Value]:
        chunks = range(len(self._rows))
        yield from bar(step, in_threads(work, chunks, large=True), len(chunks))

    @cached_property
    def digests(self) -> np.ndarray:
        """A number for each text, which equal texts share."""

        def make() -> np.ndarray:
            parts = self._each("Indexing", lambda chunk: self._stored(chunk)["digests"].copy())
            return np.concatenate(list(parts))

        return self._cache.get("digests", (self._identity, len(self._texts)), make)

    def matches(self, queries: Sequence[Query]) -> sparse.csr_array:
        """A row for each query, which marks the documents that it retrieves."""

        def search(chunk: int) -> sparse.csr_array:
            index = self._indexes.get(chunk) or Index(self._tokens(chunk))
            if len(self._rows) <= _INDEXES_KEPT:
                self._indexes[chunk] = index
            return sparse.csr_array(np.array([matches(query, index) for query in queries]))

        return sparse.hstack(list(self._each("Searching the documents", search)), "csr")

    def words(self, view: WordFeatures) -> tuple[WordFeatures, sparse.csr_array | Chunked]:
        """The view as fitted to the texts, and their matrix: what its ``fit_transform`` gives."""
        made_from = self._identity, self._rows, view.language, UNICODE.name
        stored = self._cache.get("words", made_from, partial(self._fit, view))
        columns = np.split(stored["columns"], stored["ends"][:-1])
        view = WordFeatures.restored(stored["view"])
        firsts = range(0, len(self._rows), _PER_MATRIX)

        def weighed(number: int) -> sparse.csr_array:
            chunks = range(len(self._rows))[firsts[number] :][:_PER_MATRIX]
            counts = (count_columns(self._tokens(c), columns[c], len(view.terms)) for c in chunks)
            return sparse.vstack([weigh(part, view.idf) for part in counts], "csr")

        def load(number: int) -> sparse.csr_array:
            return self._cache.get(f"matrix-{number}", made_from, partial(weighed, number))

        if len(firsts) == 1:
            return view, load(0)
        sizes = in_threads(lambda number: load(number).shape[0], range(len(firsts)), large=True)
        bounds = np.cumsum([0, *bar("Weighing words", sizes, len(firsts))]).tolist()
        return view, Chunked(load, bounds, len(view.terms))

    def _fit(self, view: WordFeatures) -> dict[str, Any]:
        """The view's state, and for each chunk's words their ``columns``, one after another."""

        def vocabulary(chunk: int) -> tuple[pa.Array, np.ndarray]:
            tokens = self._tokens(chunk)
            return pa.array(tokens.vocabulary, pa.large_string()), tokens.frequencies

        words, frequencies = zip(*self._each("Indexing", vocabulary), strict=True)
        ends = np.cumsum([len(own) for own in words])
        merged = pa.concat_arrays(words).dictionary_encode()
        codes = merged.indices.to_numpy()
        in_all = np.bincount(codes, np.concatenate(frequencies))
        columns = view.fit_terms(merged.dictionary.to_pylist(), in_all)[codes]
        of_chunk = np.split(columns, ends[:-1])

        def n_with_term(chunk: int) -> np.ndarray:
            counts = count_columns(self._tokens(chunk), of_chunk[chunk], len(view.terms))
            return np.bincount(counts.indices, minlength=len(view.terms))

        in_corpus = reduce(np.add, self._each("Counting words", n_with_term))
        view.fit_weights(in_corpus, len(self._texts))
        return {"view": view.state(), "columns": columns, "ends": ends}
