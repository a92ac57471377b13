"""The few steps that R cannot take by calling a public method with plain values."""

from copy import copy
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from docsieve.corpus.corpus import Corpus
from docsieve.errors import InputError
from docsieve.features.text.dfm import Dfm, build_dfm
from docsieve.methods import registry
from docsieve.methods.base import Retriever
from docsieve.methods.topics.own_stm import adopt_stm
from docsieve.methods.topics.rule import TopicRule
from docsieve.project.project import Project
from docsieve.rhost.syntax import RSyntax
from docsieve.store.audits import AuditStore
from docsieve.store.comparison import ComparisonStore
from docsieve.store.study import FILE_NAME, Study


def dfm(cells: np.ndarray, terms: list[str], doc_ids: list[str]) -> Dfm:
    """A quanteda dfm, from a row per cell: its row and column, counted from 0, and its count."""
    rows, columns, counts = cells.T
    if (counts < 0).any() or (counts % 1).any():
        raise InputError(
            "must hold whole counts.", "Give it as it was before any weighting.", argument="dfm"
        )
    places = (rows.astype(np.int32), columns.astype(np.int32))
    matrix = sparse.csr_array((counts.astype(np.int32), places), (len(doc_ids), len(terms)))
    matrix.eliminate_zeros()
    return Dfm(matrix, terms, [doc_id.strip() for doc_id in doc_ids], "quanteda")


def stm(dfm: Dfm, vocabulary: list[str], **parts: np.ndarray) -> Any:
    """`adopt_stm`, on copies of arrays whose memory is R's."""
    return adopt_stm(dfm, vocabulary, **{k: np.array(v, order="C") for k, v in parts.items()})


def method_class(name: str) -> SimpleNamespace:
    """The class as the attribute ``new``, so that R's call of it has its arguments checked."""
    return SimpleNamespace(new=registry.get(name))


def predict(method: Retriever, documents: Any) -> pd.DataFrame:
    """``doc_id``, ``score`` and ``relevant``, as `Project.retrieve` gives them."""
    scores, relevant = method.judge(documents)
    return pd.DataFrame({"doc_id": _ids(documents), "score": scores, "relevant": relevant})


def topic_shares(rule: TopicRule, documents: Corpus | Dfm) -> pd.DataFrame:
    """``doc_id``, ``topic_1``, ``topic_2`` and so on."""
    shares = pd.DataFrame(rule.shares(documents)).rename(columns=lambda k: f"topic_{k + 1}")
    shares.insert(0, "doc_id", _ids(documents))
    return shares


def stm_parts(rule: TopicRule, corpus: Corpus) -> dict[str, Any]:
    """The rule's model and the matrix that it was fitted to, without empty documents and terms."""
    model, dfm = rule.model_, rule.dfm
    doc_ids, theta = (dfm.doc_ids, model.theta_) if dfm else (corpus.ids, rule.shares(corpus))
    if dfm is None:
        dfm = build_dfm(
            corpus.texts,
            min_docs=1,
            language=rule.language_,
            engine=rule.dfm_engine_,
            tokens=rule.tokens_,
        )
    seen = model.beta_.any(axis=0)
    terms = np.array(model.terms_, object)[seen].tolist()
    counts = dfm.match(terms).counts
    filled = counts.sum(axis=1) > 0
    cells = counts[filled].sorted_indices().tocoo()
    matrices = {
        "theta": theta[filled],
        "beta": model.beta_[:, seen].T,
        "mu": model.mu_,
        "sigma": model.sigma_,
    }
    return {
        "cells": pd.DataFrame({"row": cells.row + 1, "term": cells.col + 1, "count": cells.data}),
        "doc_ids": np.array(doc_ids, object)[filled].tolist(),
        "terms": terms,
        "bound": model.bound_,
        "n_iterations": model.n_iter_,
        **{name: pd.DataFrame(matrix).rename(columns=str) for name, matrix in matrices.items()},
    }


def _ids(documents: Corpus | Dfm) -> pd.Series:
    ids = documents.doc_ids if isinstance(documents, Dfm) else documents.ids
    return pd.Series(ids, dtype="string")


def duplicate(method: Retriever) -> Retriever:
    """A copy to change, since R's users expect a call to leave its arguments as they were."""
    return copy(method)


def labels(project: Project) -> pd.DataFrame:
    """`Project.labels`, with a ``label`` that R can hold as logical, beside ``unsure``."""
    table = project.labels()
    unsure = table["label"] == "unsure"
    table["label"] = table["label"].mask(unsure).astype("boolean")
    table.insert(table.columns.get_loc("label") + 1, "unsure", unsure)
    return table


def write_packet(folder: str, names: list[str], batch: pd.DataFrame, path: str, coder: str) -> Path:
    """A packet of a batch, which knows its project only by the folder and the subjects' names."""
    project = Project.open(folder)
    own = project[names[0]] if len(names) == 1 else project
    return own.write_sheet(batch, path, coder=coder)


def next_step(project: Project) -> str:
    """`Project.next_step`, with R's names for the calls."""
    return project.next_step().worded(RSyntax())


def stored_seed(folder: str | Path) -> int | None:
    """The seed of the comparison or transfer study in a folder, if it holds one."""
    if not Path(folder, FILE_NAME).is_file():
        return None
    settings = ComparisonStore(Study(folder)).methods()["settings"]
    return next((own["seed"] for own in settings if "seed" in own), None)


def pending_seed(project: Project, n: Any) -> int | None:
    """The seed of the latest draw, if that was of ``n`` documents and is not yet answered."""
    draws = AuditStore(Study(project.folder)).draws()
    if len(draws) and draws["n"].tolist()[-1] == n and project.counts()["n_unanswered"]:
        return int(draws["seed"].iloc[-1])
    return None


def end_workers() -> None:
    """End joblib's idle processes. They would outlive R by minutes, and hold its output open."""
    from joblib.externals.loky import get_reusable_executor

    get_reusable_executor(reuse=True).shutdown(kill_workers=True)


def absolute(path: str) -> Path:
    """The path from the root, whether or not it exists; R's own function needs it to."""
    return Path(path).absolute()


def study_kind(folder: str | Path) -> str:
    """What a study's folder holds."""
    return Study(folder).kind() or "nothing"
