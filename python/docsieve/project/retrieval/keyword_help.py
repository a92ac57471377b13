"""How each keyword is doing. Audit answers are never used."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from docsieve.errors import InputError
from docsieve.methods.query import Query, Term, parse, searches, show, wanted_terms, with_keywords
from docsieve.methods.query.checking import query_notes
from docsieve.methods.query.stored import project_query
from docsieve.progress import say
from docsieve.project.state.subject import Subject, Subjects


def query_of(subject: Subject, keywords: str | Sequence[str] | None) -> Query:
    """These keywords, or else the subject's own."""
    if keywords is not None:
        return parse(keywords)
    if subject.settings.keywords is None:
        raise InputError("The project has no keywords.", "Give some with {keywords=}.")
    return project_query(subject.settings.keywords)


def record(hits: np.ndarray, others: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    """A term's hits, those that the ``others`` lack, and what their labels say."""
    answers = pd.Series(labels[hits]).dropna()
    return {
        "hits": int(hits.sum()),
        "only_hits": int((hits & ~others).sum()),
        "labelled": len(answers),
        "relevant": int(answers.sum()),
        "precision": answers.mean(),
    }


def search(subjects: Subjects, keywords: str | Sequence[str] | None) -> pd.DataFrame:
    """The query's hits."""
    subject = subjects.only() if keywords is None else subjects.first
    documents, query = subject.documents, query_of(subject, keywords)
    _say_notes(subjects, subject, keywords, _hits(subject, keywords))
    return documents.show(documents.ids[documents.matches(with_keywords(query))[query]])


def keyword_table(subjects: Subjects, keywords: str | Sequence[str] | None) -> pd.DataFrame:
    """A row for each keyword, of this query or of every subject's own."""
    having = [subject for subject in subjects if subject.settings.keywords is not None]

    def rows(subject: Subject) -> pd.DataFrame:
        hits = _hits(subject, keywords)
        _say_notes(subjects, subject, keywords, hits)
        wanted = {term: hits[term] for term in wanted_terms(query_of(subject, keywords))}
        labels, n_terms = subject.known(with_audit=False), sum(wanted.values())
        return pd.DataFrame(
            {"term": show(term), **record(own, n_terms - own > 0, labels)}
            for term, own in wanted.items()
        )

    if keywords is not None or not having:
        return rows(subjects.only())
    return subjects.stacked(lambda one: rows(one) if one in having else None)


def _hits(subject: Subject, keywords: str | Sequence[str] | None) -> dict[Term, np.ndarray]:
    """Each keyword's documents."""
    query = query_of(subject, keywords)
    hits = subject.documents.matches(with_keywords(query))
    return {term: hits[alone] for term, alone in searches(query).items()}


def _say_notes(
    subjects: Subjects,
    subject: Subject,
    keywords: str | Sequence[str] | None,
    hits: Mapping[Term, np.ndarray],
) -> None:
    given = (subject.settings.keywords or "") if keywords is None else keywords
    for note in query_notes(given, hits):
        say(subjects.about(subject, note) if keywords is None else note)
