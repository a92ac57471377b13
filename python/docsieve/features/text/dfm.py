"""Document-feature matrices, built natively or by quanteda."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from docsieve.corpus.corpus import Corpus, as_texts
from docsieve.errors import InputError, check_choice, listing
from docsieve.features.text.languages import SNOWBALL, resolve_language, stems, stop_words_in
from docsieve.features.text.tokens import (
    QUANTEDA,
    TOKENIZERS,
    UNICODE,
    Tokens,
    is_number,
    is_punctuation,
)
from docsieve.rbridge import session

DFM_ENGINES = ("auto", "native", "quanteda")


@dataclass(frozen=True, eq=False)
class Dfm:
    """Counts of terms by document, with the engine and language that built them.

    Parameters
    ----------
    counts
        A sparse matrix of documents by terms.
    terms, doc_ids
        The names of its columns and of its rows.
    engine, language, min_docs
        As in `build_dfm`.

    Examples
    --------
    >>> dfm = build_dfm(["Oil rose.", "Oil fell."], min_docs=1)
    >>> dfm.match(["oil", "gas"]).counts.toarray().tolist()
    [[1, 0], [1, 0]]
    """

    counts: sparse.csr_array
    terms: list[str]
    doc_ids: list[str]
    engine: str = "native"
    language: str = "other"
    min_docs: int = 1

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of documents and of terms."""
        return self.counts.shape

    def __repr__(self) -> str:
        return f"<Dfm: {self.shape[0]:,} documents, {self.shape[1]:,} terms, {self.engine}>"

    def match(self, terms: Sequence[str]) -> "Dfm":
        """The same documents with other columns.

        Parameters
        ----------
        terms
            The columns to have. An unseen term counts zero.

        Returns
        -------
        Dfm
            A new matrix.
        """
        counts = regroup(self.counts, _places(self.terms, terms), len(terms))
        return replace(self, counts=counts, terms=list(terms))

    def select(self, doc_ids: Sequence[str]) -> "Dfm":
        """Some of the documents.

        Parameters
        ----------
        doc_ids
            The rows to have, in this order.

        Returns
        -------
        Dfm
            A new matrix.
        """
        rows = find_rows(self.doc_ids, doc_ids, "dfm=")
        return replace(self, counts=self.counts[rows], doc_ids=list(doc_ids))


def find_rows(known: Sequence[str], doc_ids: Sequence[str], source: str) -> np.ndarray:
    """Where each id stands among the ``known`` ids of ``source``, which must have them all."""
    index, wanted = pd.Index(known, dtype=object), pd.Index(doc_ids, dtype=object)
    if index.has_duplicates:
        repeated = listing(index[index.duplicated()].unique())
        raise InputError(f"{source} repeats the ids {repeated}. Give each document its own id.")
    rows = index.get_indexer(wanted)
    if (rows < 0).any():
        raise InputError(
            f"{source} lacks {(rows < 0).sum():,} of the {len(rows):,} documents: "
            f"{listing(wanted[rows < 0], 5)}. Its ids are: {listing(known, 5)}. "
            "Build it from these documents, with the same ids."
        )
    return rows


def build_dfm(
    documents: Corpus | Iterable[str],
    *,
    stem: bool = True,
    remove_stop_words: bool = True,
    remove_numbers: bool = True,
    min_docs: int = 5,
    language: str = "auto",
    engine: str = "native",
    tokens: str = UNICODE.name,
) -> Dfm:
    """Count lower-case terms, without punctuation. Every document gets a row.

    Parameters
    ----------
    documents
        A corpus, or texts.
    stem, remove_stop_words, remove_numbers
        Whether to take each of these steps.
    min_docs
        Keep the terms that occur in at least this many documents.
    language
        A code such as ``en`` or ``de``, for stop words and stems; ``other`` for neither.
    engine
        ``native``, ``quanteda``, or ``auto`` for quanteda where it is installed.
    tokens
        How the native engine splits texts. ``unicode`` also splits at dashes and after elisions
        such as "l'", and evens out ligatures and the like; ``quanteda`` does not.

    Returns
    -------
    Dfm
        The counts, with their terms and the documents' ids.

    Examples
    --------
    >>> build_dfm(["The rigs are drilling.", "A rig, 2 rigs."], min_docs=1).terms
    ['drill', 'rig']
    """
    dfm = count_terms(
        as_texts(documents),
        stem=stem,
        remove_stop_words=remove_stop_words,
        remove_numbers=remove_numbers,
        min_docs=min_docs,
        language=language,
        engine=engine,
        tokens=tokens,
    )
    ids = documents.ids if isinstance(documents, Corpus) else _numbers(dfm.shape[0])
    return replace(dfm, doc_ids=ids)


def _numbers(n: int) -> list[str]:
    return [str(number) for number in range(1, n + 1)]


def count_terms(
    texts: Sequence[str],
    *,
    stem: bool,
    remove_stop_words: bool,
    remove_numbers: bool,
    min_docs: int,
    language: str,
    engine: str,
    tokens: str,
) -> Dfm:
    """`build_dfm` without ids, for texts that are known to be strings and may lie on disk."""
    check_choice("engine", engine, DFM_ENGINES)
    check_choice("tokens", tokens, TOKENIZERS)
    engine = session.resolve_engine(engine, "quanteda")
    split = Tokens.from_texts(texts, QUANTEDA if engine == "quanteda" else TOKENIZERS[tokens])
    language = resolve_language(language, split)
    stops = stop_words_in(split, language) if remove_stop_words else frozenset()

    if engine == "quanteda":
        numbered = _numbers(len(texts))
        answer = session.call(
            "count_features",
            texts=list(texts),
            ids=numbered,
            stop_words=sorted(stops),
            stem_language=SNOWBALL.get(language, "") if stem else "",
            remove_numbers=bool(remove_numbers),
            min_docs=int(min_docs),
        )
        rows = pd.Index(numbered).get_indexer(answer["ids"])[answer["rows"] - 1]
        cells = (answer["counts"].astype(np.int32), (rows, answer["columns"] - 1))
        counts = sparse.csr_array(cells, shape=(len(texts), len(answer["terms"])))
        return Dfm(counts, answer["terms"], [], engine, language, min_docs).match(
            sorted(answer["terms"])
        )

    names = term_names(split.vocabulary, language, stem, remove_numbers, stops)
    terms = sorted({name for name in names if name})
    counts = count_columns(split, _places(names, terms), len(terms))
    if min_docs > 1:
        frequent = np.flatnonzero(np.bincount(counts.indices, minlength=len(terms)) >= min_docs)
        counts, terms = counts[:, frequent], [terms[i] for i in frequent]
    return Dfm(counts, terms, [], engine, language, min_docs)


def term_names(
    words: list[str], language: str, stem: bool, remove_numbers: bool, stops: Container[str] = ()
) -> list[str | None]:
    """For each word, the term that it counts as, if any."""
    return [
        None if word in stops or is_punctuation(word) or (remove_numbers and is_number(word)) else s
        for word, s in zip(words, stems(words, language) if stem else words, strict=True)
    ]


def count_columns(tokens: Tokens, columns: np.ndarray, n_columns: int) -> sparse.csr_array:
    """Documents by terms, given each word's column, or -1."""
    return sparse.vstack([regroup(part, columns, n_columns) for part in tokens.uses()], "csr")


def _places(names: Sequence[str | None], terms: Sequence[str]) -> np.ndarray:
    return pd.Index(terms, dtype=object).get_indexer(pd.Index(names, dtype=object))


def regroup(counts: sparse.csr_array, target: np.ndarray, n_columns: int) -> sparse.csr_array:
    """Sum each column into its ``target``, or drop it if that is -1."""
    source = np.flatnonzero(target >= 0).astype(np.int32)  # or the product would have 64-bit ones
    cells = (np.ones(len(source), np.int32), (source, target[source].astype(np.int32)))
    grouped = counts @ sparse.csr_array(cells, shape=(len(target), n_columns))
    grouped.sort_indices()
    # liblinear takes 32-bit indices only.
    grouped.indices, grouped.indptr = (
        a.astype(np.int32, copy=False) for a in (grouped.indices, grouped.indptr)
    )
    return grouped
