"""Which terms to try next. Audit answers are never used."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import pandas as pd

from docsieve.features.text.index import Index
from docsieve.features.text.languages import resolve_language, stop_words_in
from docsieve.features.text.tokens import Tokens, is_number, is_punctuation
from docsieve.features.vectors.encoder import choose_encoder
from docsieve.features.vectors.word_vectors import word_vectors
from docsieve.methods.expansion import Neighbours
from docsieve.methods.hybrid.deferred import AT_MOST, spread_over
from docsieve.methods.query import Term, matches
from docsieve.project.retrieval.keyword_help import query_of, record
from docsieve.project.state.subject import Subject

_TRAINING = {"dimensions": 100, "window": 6, "min_count": 5, "glove_epochs": 15}


def suggestions(subject: Subject, keywords: str | Sequence[str] | None, n: int) -> pd.DataFrame:
    """Up to ``n`` terms from missed relevant documents, and ``n`` near the keywords.

    A large corpus's terms come from a sample of it, and their hits are counted in all of it.
    """
    query, documents = query_of(subject, keywords), subject.documents
    labels, found = subject.known(with_audit=False), documents.matches([query])[query]
    read = np.union1d(spread_over(documents.texts, AT_MOST), np.flatnonzero(labels == 1))
    tokens = Tokens.from_texts(documents.texts.take(read))
    index, language = Index(tokens), resolve_language(subject.settings.language, tokens)

    # Words in several missed documents, by how much likelier they are there than anywhere.
    present, missed = tokens.counts() > 0, ((labels == 1) & ~found)[read]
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

    def is_useful(word: str) -> bool:
        is_word = not (word in stops or is_punctuation(word) or is_number(word))
        return is_word and (matches(Term.of(word), index) & ~found[read]).any()

    offered = {"missed documents": from_missed, "vectors": near["neighbour"].unique()}
    chosen = [(w, o) for o, words in offered.items() for w in islice(filter(is_useful, words), n)]
    hits = documents.matches([Term.of(word) for word, _ in chosen])
    rows = [
        {"term": word, "source": origin, **record(hits[Term.of(word)], found, labels)}
        for word, origin in chosen
    ]
    columns = ["term", "source", "hits", "only_hits", "labelled", "relevant", "precision"]
    return pd.DataFrame(rows, columns=columns)
