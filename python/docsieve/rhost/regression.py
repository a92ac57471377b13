"""`Audit.regression` for a formula that R evaluates; ``R/formula.R`` is the other end."""

from typing import Any

import numpy as np
import pandas as pd

from docsieve.corpus.categories import categories
from docsieve.project.audit.answers import Answered
from docsieve.project.audit.audit import Audit
from docsieve.project.audit.groups import column_of, weights_of
from docsieve.project.audit.regression import Evaluated, without_answers
from docsieve.project.audit.sample import AuditSample
from docsieve.project.project import Project


def variables(
    audit: Audit,
    names: list[str],
    alone: list[str],
    question: str | None = None,
    cluster: str | None = None,
    weights: str | None = None,
) -> dict[str, pd.DataFrame]:
    """For the audit's documents: the metadata ``columns`` of these names, with spellings merged as
    in every other finding; and in ``rows``, whether each is ``usable`` by cluster and weight, and
    for a question by the answers in its groups of the columns that stand ``alone``."""
    sample = _sample(audit)
    documents, ids = sample.subject.documents, sample.ids
    columns = {name: _merged(column_of(documents, ids, name, "formula")) for name in names}
    usable = np.ones(len(ids), bool)
    if cluster is not None:
        usable &= categories(column_of(documents, ids, cluster, "cluster")).notna()
    if (given := weights_of(documents, ids, weights)) is not None:
        usable &= given > 0
    table = pd.DataFrame(columns, ids)
    if question is not None:
        usable &= ~without_answers(Answered(sample, question), table.filter(alone))[0]
    return {"columns": table, "rows": pd.DataFrame({"usable": usable})}


def questions(project: Project) -> dict[str, dict[str, Any]]:
    """By name, each question with its ``subject``."""
    return {
        name: {**question._asdict(), "subject": subject.name}
        for subject in project._subjects()
        for name, question in subject.codebook.questions.items()
    }


def _sample(audit: Audit) -> AuditSample:
    (only,) = audit._samples()
    return only


def _merged(values: pd.Series) -> pd.Series:
    """Text stays text, which R sorts by its own rules, and a factor keeps its levels' order."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return pd.Series(categories(values).set_ordered(values.cat.ordered), values.index)
    if pd.api.types.infer_dtype(values) == "string":
        return pd.Series(categories(values), values.index).astype("string")
    return values


def fit(
    audit: Audit,
    variables: pd.DataFrame,
    complete: np.ndarray,
    terms: list[str],
    x: np.ndarray,
    y: np.ndarray,
    outcome: str,
    alone: list[str],
    question: str | None = None,
    model: str | None = None,
    cluster: str | None = None,
    weights: str | None = None,
) -> pd.DataFrame:
    """``x`` and ``y`` have the complete documents' rows if irrelevant, and then if relevant; or
    with each answer to the ``question`` in turn."""
    ids, n_complete = _sample(audit).ids, np.count_nonzero(complete)
    evaluated = Evaluated(
        pd.DataFrame({name: column.array for name, column in variables.items()}, ids),
        np.array(complete, bool).ravel(),
        terms,
        np.array(x, float, order="C").reshape(-1, n_complete, len(terms)),
        np.array(y, float).reshape(-1, n_complete),
        outcome,
        alone,
        question,
    )
    return audit.regression(evaluated, model, cluster=cluster, weights=weights)
