"""Why a subject's learner scores documents as it does."""

from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
import pandas as pd

from docsieve.corpus.corpus import as_names, ids_as_text
from docsieve.errors import InputError, counted, listing
from docsieve.features.blocks import Blocks
from docsieve.messages import Message
from docsieve.methods.hybrid.explanations import Span, deciding_spans, explanations
from docsieve.methods.hybrid.hybrid import Hybrid
from docsieve.progress import bar, say
from docsieve.project.audit.audit import blind_documents
from docsieve.project.retrieval.retrievals import LEARNER
from docsieve.project.state.subject import Subject, Subjects

_AT_ONCE = 500
_COLUMNS = {"passage": "string", "start": "Int64", "end": "Int64", "terms": "string"}
_AT_A_GLANCE = 400  # characters; a shorter text needs no passage marked
_WORTH_A_LOOK = 0.25  # the score from which a further subject's passage is marked too


def explain(subjects: Subjects, doc_ids: Any, wait: bool) -> pd.DataFrame:
    """A row for each of these documents, in this order, and for each subject."""
    ids, rows = subjects.first.documents.ids, _rows(subjects, doc_ids)
    _warn_of_audit(subjects, ids[rows])

    def table_of(subject: Subject) -> pd.DataFrame:
        loop = subject.loop(subject.firm_labels(with_audit=False), wait=wait)
        hybrid = cast(Hybrid, loop.learner)
        table = _explained(
            subject, hybrid, rows, lambda part, _: hybrid.completed(loop.features_of(part))
        )
        table.insert(0, "score", loop.scores()[rows])
        return table.reset_index()

    return subjects.stacked(table_of)


def can_explain(listed: pd.DataFrame, retrieval: str) -> bool:
    """Whether this one of `Project.retrievals` is the learner's."""
    return listed.loc[listed["name"] == retrieval, "method"].isin([LEARNER, Hybrid.name]).all()


def explain_frozen(subject: Subject, retrieval: str, wanted: np.ndarray) -> pd.DataFrame:
    """By id, the reasons of the learner behind a retrieval; missing but for the ``wanted`` rows."""
    state = subject.retrievals.model(retrieval)
    if state is None or state["kind"] != Hybrid.saved_as:
        raise InputError(
            f'Only the learner gives passages and terms, and "{retrieval}" has no saved learner.',
            "Leave out {explain=True}, or name another {retrieval=}.",
            kind="not_explainable",
        )
    hybrid, ids = Hybrid.restored(state), subject.documents.ids
    if "vectors" in hybrid.views_:
        hybrid.views_["vectors"].encoder.cache = True  # these texts have been embedded before
    rows = np.flatnonzero(wanted & ids.isin(subject.retrievals.table(retrieval)["doc_id"]))
    return _explained(subject, hybrid, rows, lambda _, texts: hybrid.features(texts)).reindex(ids)


def passages_to_mark(subjects: Subjects, batch: pd.DataFrame, wait: bool) -> dict[str, list[Span]]:
    """By id, the deciding passage of the likeliest subject, then those of other likely ones."""
    batch = batch[batch["text"].str.len() > _AT_A_GLANCE]
    if batch.empty:
        return {}
    rows = subjects.first.documents.ids.get_indexer(batch["doc_id"])
    texts, scores, spans = batch["text"].tolist(), [], []
    for subject in subjects:
        loop = subject.asking_loop(subject.firm_labels(with_audit=False), wait=wait)
        hybrid = cast(Hybrid, loop.learner)
        scores.append(loop.scores()[rows])
        spans.append(deciding_spans(hybrid, texts, hybrid.completed(loop.features_of(rows))))
    marked = {}
    for place, (doc_id, own) in enumerate(zip(batch["doc_id"], np.transpose(scores), strict=True)):
        first, *others = np.argsort(-own, kind="stable")
        likely = [first, *(subject for subject in others if own[subject] >= _WORTH_A_LOOK)]
        chosen = [spans[subject][place] for subject in likely]
        marked[doc_id] = [span for span in chosen if span != (0, len(texts[place]))]
    return marked


def _explained(
    subject: Subject,
    hybrid: Hybrid,
    rows: np.ndarray,
    features_of: Callable[[np.ndarray, list[str]], Blocks],
) -> pd.DataFrame:
    tables = [pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS)]
    for start in bar("Explaining", range(0, len(rows), _AT_ONCE)):
        part = rows[start : start + _AT_ONCE]
        texts = subject.documents.texts.take(part)
        tables.append(explanations(hybrid, texts, features_of(part, texts)).astype(_COLUMNS))
    ids = subject.documents.ids[rows].astype("string").rename("doc_id")
    return pd.concat(tables).set_axis(ids)


def _rows(subjects: Subjects, doc_ids: Any) -> np.ndarray:
    if isinstance(doc_ids, pd.DataFrame) and "doc_id" in doc_ids:  # such as a batch
        doc_ids = doc_ids["doc_id"]
    ids = ids_as_text(pd.Series(as_names(doc_ids)), "The list of ids", placed=False).fillna("")
    rows = subjects.first.documents.ids.get_indexer(ids)
    if (rows < 0).any():
        raise InputError(
            f"The project has no document {listing(ids[rows < 0])}.",
            "Its first ids are {ids}.",
            kind="unknown_ids",
            ids=listing(subjects.first.documents.ids[:3]),
        )
    return rows


def _warn_of_audit(subjects: Subjects, doc_ids: Sequence[str]) -> None:
    if drawn := set(doc_ids) & set(blind_documents(subjects)):
        cause = f"The unfinished audit has drawn {counted(len(drawn), 'document')} of these."
        say(Message(cause, "Its coders must not see this table.", kind="audit_shown"))
