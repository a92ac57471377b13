"""Query expansion: each keyword is joined by its nearest terms in a vector space."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from docsieve.errors import InputError, check_choice
from docsieve.features.text.globs import is_glob
from docsieve.features.text.index import Index
from docsieve.features.text.languages import resolve_language
from docsieve.features.text.tokens import UNICODE, Tokens
from docsieve.features.vectors.encoder import choose_encoder
from docsieve.methods.base import Retriever
from docsieve.methods.keywords import query_margins
from docsieve.methods.query import Or, Query, Term, parse, replace_wanted, show, wanted_terms

if TYPE_CHECKING:
    from gensim.models import KeyedVectors


class Neighbours:
    """The terms nearest to keywords by cosine, looked up once each."""

    def __init__(self, vectors: "KeyedVectors", index: Index, most: int) -> None:
        self._vectors, self._index, self._most = vectors, index, most
        self._found: dict[Term, list[tuple[str, float]]] = {}

    def of(self, term: Term) -> list[tuple[str, float]]:
        """Words and similarities. A phrase or glob stands at the mean of the words it covers."""
        if term not in self._found:
            patterns = self._index.split(term.patterns)
            covered = [word for pattern in patterns for word in self._words(pattern)]
            known = [word for word in covered if word in self._vectors]
            nearest = self._vectors.most_similar(known, topn=self._most) if known else []
            self._found[term] = [(word, cosine) for word, cosine in nearest if not is_glob(word)]
        return self._found[term]

    def _words(self, pattern: str) -> list[str]:
        spellings = [self._index.tokens.vocabulary[code] for code in self._index.codes(pattern)]
        return spellings or [pattern]  # pretrained vectors may have a word that the corpus lacks

    def expand(self, query: Query, n_neighbours: int) -> Query:
        """Widen each keyword to itself OR its neighbours. Excluded keywords stay as they are."""

        def widen(term: Term) -> Query:
            added = [Term.of(word) for word, _ in self.of(term)[:n_neighbours]]
            return Or((term, *added)) if added else term

        return replace_wanted(query, widen)

    def table(self, query: Query) -> pd.DataFrame:
        """A row per keyword and neighbour: ``keyword``, ``rank``, ``neighbour``, ``cosine``."""
        rows = [
            (show(term), rank, word, cosine)
            for term in dict.fromkeys(wanted_terms(query))
            for rank, (word, cosine) in enumerate(self.of(term), 1)
        ]
        return pd.DataFrame(rows, columns=["keyword", "rank", "neighbour", "cosine"])


class ExpandedKeywords(Retriever):
    """Retrieve by a query whose keywords are each joined by their nearest terms.

    Parameters
    ----------
    keywords
        As in `Keywords`. A keyword without a vector is kept, unexpanded.
    n_neighbours
        How many terms join each keyword.
    source
        ``glove`` or ``word2vec``, trained on the texts given to `fit`; or ``encoder``, which embeds
        their vocabulary with the ``encoder`` model, chosen as in `Hybrid`.
    vectors
        Pretrained vectors to use instead: a GloVe, word2vec or fastText file, a gensim-data name,
        or ``KeyedVectors``.
    encoder
        For the source ``encoder``, as in `Hybrid`.
    dimensions, window, min_count, glove_epochs
        How vectors are trained.
    random_state
        The seed with which vectors are trained.

    Attributes
    ----------
    query_
        The expanded query, as text that `Keywords` accepts.
    neighbours_
        A data frame of each keyword's neighbours.
    vectors_
        The ``KeyedVectors`` used; without gensim, a stand-in with ``most_similar``.

    Examples
    --------
    >>> ExpandedKeywords(["oil", "crude"]).fit(ds.datasets.load("reuters")).query_  # doctest: +SKIP
    """

    name, saved_as = "expansion", "query"
    title = "Expanded lists"
    summary = "Keyword lists with similar words added"
    colour = "#E69F00"
    transfers = False
    ignored_defaults = ("encoder",)

    def __init__(
        self,
        keywords: str | Sequence[str],
        n_neighbours: int = 3,
        *,
        source: str = "glove",
        vectors: "str | Path | KeyedVectors | None" = None,
        encoder: str | Path = "auto",
        dimensions: int = 300,
        window: int = 6,
        min_count: int = 5,
        glove_epochs: int = 30,
        random_state: int = 0,
    ) -> None:
        self.keywords = keywords
        self.n_neighbours = n_neighbours
        self.source = source
        self.vectors = vectors
        self.encoder = encoder
        self.dimensions = dimensions
        self.window = window
        self.min_count = min_count
        self.glove_epochs = glove_epochs
        self.random_state = random_state

    def _fit(self, texts: list[str], relevant: np.ndarray | None) -> None:
        from docsieve.features.vectors.word_vectors import SOURCES, word_vectors

        query = parse(self.keywords)
        check_choice("source", self.source, SOURCES)
        if self.n_neighbours < 0:
            raise InputError(
                f"must be 0 or more; got {self.n_neighbours}.", argument="n_neighbours"
            )
        index = Index(Tokens.from_texts(texts))
        self.vectors_ = word_vectors(
            self.source if self.vectors is None else "pretrained",
            index.tokens,
            vectors=self.vectors,
            encoder=choose_encoder(self.encoder, resolve_language("auto", index.tokens)),
            dimensions=self.dimensions,
            window=self.window,
            min_count=self.min_count,
            glove_epochs=self.glove_epochs,
            seed=self.random_state,
        )
        neighbours = Neighbours(self.vectors_, index, self.n_neighbours)
        self._expanded = neighbours.expand(query, self.n_neighbours)
        self.query_ = show(self._expanded)
        self.neighbours_ = neighbours.table(query)

    def _decide(self, texts: list[str]) -> np.ndarray:
        return query_margins(self._expanded, texts)

    @classmethod
    def phrase(cls, about: Mapping[str, Any]) -> str:
        return f"a query expanded with word vectors, {about['query']}"

    def state(self) -> dict[str, Any] | None:
        if self.saved_as != "query":  # a subclass, which its query may not stand for
            return None
        return {"kind": self.saved_as, "query": self.query_, "tokens": UNICODE.name}
