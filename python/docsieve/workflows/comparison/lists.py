"""Keyword lists and their expansion."""

import hashlib
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from docsieve.errors import InputError, check_choice
from docsieve.features.vectors.word_vectors import (
    SOURCES,
    check_vectors,
    require_word2vec,
    vocabulary_encoder,
    word_vectors,
)
from docsieve.methods.expansion import Neighbours
from docsieve.methods.query import Or, Query, any_word, matches, show
from docsieve.progress import bar
from docsieve.stats.comparison.metrics import confusion, f_omega
from docsieve.store.comparison import Outcome
from docsieve.workflows.comparison.results import OWN
from docsieve.workflows.comparison.task import AS_GIVEN, OPTIMISTIC, Task
from docsieve.workflows.units import Plan

_LIST_SETTINGS = ("seed", "dfm_engine", "min_docs", "n_terms", "n_lists", "list_size")
_VECTOR_SETTINGS = ("dimensions", "window", "min_count", "glove_epochs")


def plan_keywords(task: Task) -> Plan:
    """One unit: the user's keywords, and lists drawn from the most predictive terms."""
    settings = task.used(*_LIST_SETTINGS) | {"keywords": task.query and show(task.query)}
    return Plan(settings, {"lists": partial(_keywords, task)})


def plan_expansion(task: Task) -> Plan:
    """A unit for each source of vectors."""
    sources = list(task.settings.sources)
    for source in sources:
        check_choice("sources", source, SOURCES)
    if "word2vec" in sources:
        require_word2vec('Leave it out with {sources="glove"}.')
    if task.vectors is not None and "pretrained" not in sources:
        sources.append("pretrained")
    if "pretrained" in sources:
        check_vectors(task.vectors)
    settings = task.used(*_LIST_SETTINGS, *_VECTOR_SETTINGS, "max_neighbours") | {
        "keywords": task.query and show(task.query),
        "sources": sources,
        "vectors": _name_vectors(task.vectors),
    }
    if "encoder" in sources:
        vocabulary_encoder(task.encoder).check()
        settings |= task.used("encoder")
    return Plan(settings, {source: partial(_expansion, task, source) for source in sources})


def _name_vectors(vectors: Any) -> str | None:
    if vectors is None:
        return None
    if isinstance(vectors, str | Path):
        return Path(vectors).name
    digest = hashlib.sha256(np.ascontiguousarray(vectors.vectors).data).hexdigest()
    return f"KeyedVectors {digest[:12]}"


def _keywords(task: Task) -> Outcome:
    terms = task.predictive_terms.head(task.settings.n_terms)
    scored = [
        (_row(task, query, number, OWN if number is None else "sampled lists"), query)
        for number, query in _starting_lists(task, terms)
    ]
    details = {"predictive_terms": terms.reset_index(name="coefficient")}
    return _outcome(task, scored, task.dfm_engine, details)


def _expansion(task: Task, source: str) -> Outcome:
    vectors = word_vectors(
        source,
        task.index.tokens,
        vectors=task.vectors,
        encoder=task.encoder,
        **task.used("seed", *_VECTOR_SETTINGS),
    )
    terms = task.predictive_terms
    terms = terms[[term in vectors for term in terms.index]].head(task.settings.n_terms)
    if terms.empty:
        raise InputError(
            f"No predictive term has a {source} vector.",
            "Give {vectors=} in the corpus's language, or lower {min_count=}.",
        )
    neighbours = Neighbours(vectors, task.index, task.settings.max_neighbours)
    scored = []
    for number, query in bar("Expanding", _starting_lists(task, terms)):
        variant = f"{OWN} + {source}" if number is None else source
        for m in range(task.settings.max_neighbours + 1):
            expanded = neighbours.expand(query, m)
            row = _row(task, expanded, number, variant)
            row["setting"] = f"M = {m}" if number is None else f"list {number}, M = {m}"
            scored.append((row | {"source": source, "n_neighbours": m}, expanded))
    starts = Or((any_word(terms.index), *([task.query] if task.query else [])))
    details = {"neighbours": neighbours.table(starts).assign(source=source)}
    return _outcome(task, scored, source, details)


def _starting_lists(task: Task, terms: pd.Series) -> list[tuple[int | None, Query]]:
    """The user's query, which has no number, and then the sampled lists from 1."""
    settings = task.settings
    lists = _sample_lists(terms, settings.n_lists, settings.list_size, settings.seed)
    own = [(None, task.query)] if task.query else []
    return [*own, *enumerate(map(any_word, lists), 1)]


def _row(task: Task, query: Query, number: int | None, variant: str) -> dict[str, Any]:
    own = number is None
    return {
        "variant": variant,
        "setting": show(query) if own else f"list {number}",
        "scoring": AS_GIVEN if own else OPTIMISTIC,
        "n_labels": 0 if own else len(task.corpus),
        **confusion(task.relevant, matches(query, task.index)),
        "list": number,
        "query": show(query),
    }


def _outcome(
    task: Task,
    scored: list[tuple[dict[str, Any], Query]],
    engine: str,
    details: dict[str, pd.DataFrame],
) -> Outcome:
    """Add the documents that the best query of each variant retrieves."""
    ranked = sorted(
        (pair for pair in scored if pair[0].get("n_neighbours") != 0),
        key=lambda pair: -f_omega(pair[0]["tp"], pair[0]["fp"], pair[0]["fn"]),
    )
    best = {row["variant"]: (row, query) for row, query in reversed(ranked)}
    retrieved = pd.concat(task.retrieved(row, matches(q, task.index)) for row, q in best.values())
    return Outcome([row for row, _ in scored], engine, details | {"retrieved": retrieved})


def _sample_lists(terms: pd.Series, n_lists: int, size: int, seed: int) -> list[list[str]]:
    """Draw lists without repeats, each term with probability proportional to its coefficient."""
    random = np.random.default_rng(seed)
    size, shares = min(size, len(terms)), terms / terms.sum()
    draws = (random.choice(len(terms), size, replace=False, p=shares) for _ in range(n_lists))
    return [terms.index[np.sort(draw)].tolist() for draw in draws]
