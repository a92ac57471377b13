"""Which terms to try next. Audit answers are never used."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import pandas as pd

from docsieve.features.text.languages import resolve_language, stop_words_in
from docsieve.features.text.tokens import is_number, is_punctuation
from docsieve.features.vectors.encoder import choose_encoder
from docsieve.features.vectors.word_vectors import word_vectors
from docsieve.methods.expansion import Neighbours
from docsieve.methods.query import Term, matches
from docsieve.project.retrieval.keyword_help import query_of, record
from docsieve.project.state.subject import Subject

_TRAINING = {"dimensions": 100, "window": 6, "min_count": 5, "glove_epochs": 15}


def suggestions(subject: Subject, keywords: str | Sequence[str] | None, n: int) -> pd.DataFrame:
    """Up to ``n`` terms from missed relevant documents, and ``n`` near the keywords."""
    query, index = query_of(subject, keywords), subject.documents.index
    labels, tokens = subject.known(with_audit=False), index.tokens
    found, language = matches(query, index), resolve_language(subject.settings.language, tokens)

    # Words in several missed documents, by how much likelier they are there than anywhere.
    present, missed = tokens.counts() > 0, (labels == 1) & ~found
    among_missed = present[missed].sum(axis=0)
    lift = among_missed / max(missed.sum(), 1) / present.mean(axis=0)
    merit = np.where(among_missed > 1, among_missed * np.log(np.maximum(lift, 1)), 0)
    from_missed = [tokens.vocabulary[code] for code in np.argsort(-merit)[: (merit > 0).sum()]]

    encoder = choose_encoder(subject.settings.encoder, language)
    source = "encoder" if encoder else "glove"
    vectors = word_vectors(
        source, tokens, vectors=None, encoder=encoder, seed=subject.settings.seed, **_TRAINING
    )
    near = Neighbours(vectors, index, 3 * n).table(query).sort_values("cosine", ascending=False)

    stops = stop_words_in(tokens, language)
    rows: list[dict[str, object]] = []
    for origin, words in (
        ("missed documents", from_missed),
        ("vectors", near["neighbour"].unique()),
    ):
        useful = (
            {
                "term": word,
                "source": origin,
                **record(matches(Term.of(word), index), found, labels),
            }
            for word in words
            if not (word in stops or is_punctuation(word) or is_number(word))
        )
        rows += islice((row for row in useful if row["only_hits"]), n)
    columns = ["term", "source", "hits", "only_hits", "labelled", "relevant", "precision"]
    return pd.DataFrame(rows, columns=columns)
