"""Looking through a subject's documents, by query, metadata, score, label and coder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from docsieve.errors import InputError, check_choice
from docsieve.messages import Message
from docsieve.methods.query import parse
from docsieve.methods.query.stored import usable_query
from docsieve.progress import say
from docsieve.project.audit.audit import blind_documents
from docsieve.project.retrieval.conditions import as_words, by_metadata
from docsieve.project.retrieval.retrievals import can_learn
from docsieve.project.state.labels import in_words, tally
from docsieve.project.state.subject import Subject, Subjects

LABELS = ("relevant", "irrelevant", "unsure", "none")
# Whether the learner and the keywords retrieve a document; None where either will do.
FOUND_BY = {
    "learner": (True, None),
    "keywords": (None, True),
    "learner-only": (True, False),
    "keywords-only": (False, True),
    "both": (True, True),
    "neither": (False, False),
}


@dataclass(frozen=True)
class Filters:
    """The arguments of `Project.browse` that choose documents."""

    query: str | Sequence[str] | None = None
    where: Mapping[str, Any] | None = None
    min_score: float | None = None
    max_score: float | None = None
    label: str | None = None
    coder: str | None = None
    found_by: str | None = None
    doc_ids: Sequence[str] | None = None


def browse(subjects: Subjects, filters: Filters, *, texts: bool, wait: bool) -> pd.DataFrame:
    """The documents that pass every filter, the most likely relevant first."""
    subject = subjects.only()
    metadata = subject.documents.store.metadata().set_index("doc_id").loc[subject.documents.ids]
    table = _facts(subject, wait)
    chosen = _by_facts(table, filters) & by_metadata(metadata, filters.where or {})
    if filters.query is not None:
        query = parse(filters.query)
        chosen &= subject.documents.matches([query])[query]
    if filters.coder is not None:
        standing = subject.standing()
        own = standing["coder"] == subject.log.known_as(filters.coder)
        chosen &= table.index.isin(standing.loc[own, "doc_id"])
    if blind := blind_documents(subjects):
        chosen &= ~table.index.isin(blind)
        cause = f"The {len(blind):,} documents of the audit are left out until it is finished."
        say(Message(cause, kind="audit_hidden", n_documents=len(blind)))

    clashes = {name: f"{name}_original" for name in ["text", *table]}
    table = table.join(metadata.rename(columns=clashes))[chosen]
    table = table.sort_values("score", ascending=False, kind="stable").reset_index()
    if texts:
        table.insert(1, "text", subject.documents.show(table["doc_id"])["text"])
    return table


def _facts(subject: Subject, wait: bool) -> pd.DataFrame:
    """What the learner, the keywords and the coders say of every document."""
    documents, standing = subject.documents, subject.standing()
    table = pd.DataFrame(index=documents.ids.rename("doc_id"))
    table["score"], table["learner"], table["keywords"] = np.nan, pd.NA, pd.NA
    if can_learn(subject):
        loop = subject.loop(subject.firm_labels(with_audit=False), wait=wait)
        table["score"], table["learner"] = loop.scores(), loop.margins() > 0
    if query := usable_query(subject.settings.keywords):
        table["keywords"] = documents.matches([query])[query]
    table["label"] = in_words(tally(standing)["label"])
    table["labelled_by"] = standing.groupby("doc_id")["coder"].last()
    table["audited"] = table.index.isin(subject.audited())
    return table.astype({"learner": "boolean", "keywords": "boolean", "labelled_by": "string"})


def _by_facts(table: pd.DataFrame, filters: Filters) -> np.ndarray:
    chosen = pd.Series(True, table.index)
    if filters.min_score is not None or filters.max_score is not None:
        bounds = (_score("min_score", filters.min_score), _score("max_score", filters.max_score))
        _require(table, "learner")
        chosen &= table["score"].between(bounds[0] or 0, 1 if bounds[1] is None else bounds[1])
    if filters.label is not None:
        check_choice("label", filters.label, LABELS)
        chosen &= table["label"].fillna("none") == filters.label
    if filters.found_by is not None:
        check_choice("found_by", filters.found_by, FOUND_BY)
        for method, found in zip(("learner", "keywords"), FOUND_BY[filters.found_by], strict=True):
            if found is not None:
                _require(table, method)
                chosen &= table[method] == found
    if filters.doc_ids is not None:
        chosen &= table.index.isin(as_words(filters.doc_ids))
    return chosen.to_numpy(bool, copy=True)


def _score(argument: str, value: float | None) -> float | None:
    if value is not None and not 0 <= value <= 1:
        raise InputError(f"must lie between 0 and 1; got {value}.", argument=argument)
    return value


def _require(table: pd.DataFrame, method: str) -> None:
    if table[method].notna().any():
        return
    if method == "keywords":
        raise InputError("The project has no keywords.", "Give some with {revise()}.")
    raise InputError(
        "The learner has no scores until there are both relevant and irrelevant labels.",
        "Label some documents from {next_batch()}.",
    )
