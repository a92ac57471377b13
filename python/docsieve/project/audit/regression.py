"""`Audit.regression`: from a formula and the metadata to a table of coefficients."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from docsieve.corpus.categories import categories
from docsieve.corpus.columns import has_decimal_commas
from docsieve.corpus.dates import holds_dates, read_dates
from docsieve.errors import InputError, check_choice, counted, listing
from docsieve.messages import Message
from docsieve.project.audit.answers import Answered
from docsieve.project.audit.formula import Formula
from docsieve.project.audit.groups import column_of, weights_of
from docsieve.project.audit.sample import AuditSample
from docsieve.project.state.questions import Question
from docsieve.project.state.subject import Subjects
from docsieve.stats.audit import terms
from docsieve.stats.audit.draws import N_DRAWS
from docsieve.stats.audit.measures import totals
from docsieve.stats.audit.regression import Cases, regress

OF_A_FIT = ("covariance", "degrees", "model", "n")  # the `attrs` of one subject's table

RELEVANT = "relevant"

_N_FITS, _N_FITS_IF_LARGE = 100, 20
_FEW_ROWS, _MANY_ROWS = 1000, 20_000  # distinct ones


class Evaluated(NamedTuple):
    """A formula that R has evaluated by its own rules.

    Attributes
    ----------
    variables : by id, the metadata that it uses, as numbers and factors.
    complete : for each of those documents, whether the formula has a value.
    names : the terms.
    x, y : for the complete ones, the design matrix and the outcome if irrelevant, and if relevant;
        or with each of the named answers to the ``question``.
    outcome, alone : as in `Formula`.
    """

    variables: pd.DataFrame
    complete: np.ndarray
    names: list[str]
    x: np.ndarray
    y: np.ndarray
    outcome: str
    alone: Sequence[str] = ()
    question: str | None = None


def question_in(formula: Formula | Evaluated, subjects: Subjects) -> str | None:
    """The question that a formula is about, in place of ``relevant``."""
    if isinstance(formula, Evaluated):
        return formula.question
    named = [name for name in [RELEVANT, *subjects.questions] if name in formula.variables]
    if len(named) != 1:
        either = '"relevant" or else one question' if subjects.questions else '"relevant"'
        raise InputError(f'must use {either}, as in "relevant ~ party".', argument="formula")
    return None if named == [RELEVANT] else named[0]


def joined_fits(
    fits: Sequence[dict[str, Any]], outcome: str, question: str | None
) -> dict[str, Any]:
    """The ``attrs`` of several subjects' tables as those of one. Their fits are independent."""
    covariance = scipy.linalg.block_diag(*(fit["covariance"] for fit in fits)).tolist()
    degrees = [one for fit in fits for one in fit["degrees"]]
    joined = fits[0] | {"covariance": covariance, "degrees": degrees, "outcome": outcome}
    return joined | ({"question": question} if question else {})


def regression_table(
    sample: AuditSample,
    formula: Formula | Evaluated,
    question: str | None,
    model: str | None,
    cluster: str | None,
    weights: str | None,
    date_order: str | None,
) -> pd.DataFrame:
    """A row per term, as `Audit.regression` describes it."""
    check_choice("model", model or "logit", ("logit", "linear"))
    documents, ids = sample.subject.documents, sample.ids
    notes: list[Message] = []
    if isinstance(formula, Evaluated):
        variables, has_values = formula.variables, formula.complete
    else:
        variables = _variables(
            sample, set(formula.variables) - {question or RELEVANT}, date_order, notes
        )
        has_values = variables.notna().all(axis=1).to_numpy()
    sample.require_answers()
    answered = None if question is None else Answered(sample, question)
    if isinstance(formula, Formula):
        _check_compared(formula, variables, answered.question if answered else None)
    clusters = np.zeros(len(ids), int)
    if cluster is not None:
        clusters = categories(column_of(documents, ids, cluster, "cluster")).codes.astype(int)
    given = weights_of(documents, ids, weights)
    weight = np.ones(len(ids)) if given is None else given
    complete = (clusters >= 0) & (weight > 0)
    bare, unanswered = np.zeros(len(ids), bool), list[str]()
    if answered:
        bare, unanswered = without_answers(answered, variables.filter(formula.alone))
    complete &= has_values & ~bare
    if n_lacking := int((~complete & ~bare).sum()):
        cause = f"Left out, for want of a value or a weight: {counted(n_lacking, 'document')}."
        notes.append(Message(cause, kind="incomplete", n_missing=n_lacking))
    if isinstance(formula, Evaluated):
        kept = complete[has_values]
        names, x, y = formula.names, formula.x[:, kept], formula.y[:, kept]
    else:
        asked = answered.question if answered else None
        names, x, y = _matrices(formula, variables[complete], asked)
    _check_matrices(names, x, y)
    if answered:
        _check_answered(names, x[answered.with_named_answer[complete].T])
        notes += answered.notes(unanswered)
        if (y == y[:, :1]).all():
            notes.append(answered.coding("the outcome", y[:, 0]))
    is_binary = np.isin(y, (0, 1)).all()
    if model == "logit" and not is_binary:
        raise InputError("A logit needs an outcome of 0 or 1.", 'Use {model="linear"}.')
    model = model or ("logit" if is_binary else "linear")

    keys = [*(variables[name].array for name in variables), clusters, weight]
    codes, first = terms.distinct([key[complete] for key in keys], int(complete.sum()))
    rows = np.full(len(ids), -1)
    rows[complete] = codes
    own_terms = _terms(variables, x, y, complete)
    own_terms += [] if cluster is None else [terms.clusters(clusters + 1)]
    own_terms += [] if given is None else [terms.trend(given)]
    n_fits = _N_FITS if len(first) <= _MANY_ROWS else _N_FITS_IF_LARGE
    if answered:
        each = answered.draws(own_terms, [rows])[: len(x)]
        counts = np.array([totals(own, rows, len(first))[:, : n_fits + 1] for own in each])
    else:
        n_draws = N_DRAWS if len(first) <= _FEW_ROWS else _N_FITS
        draws = sample.draws.given(own_terms, [rows], n_draws)
        relevant = totals(draws, rows, len(first))[:, : n_fits + 1]
        counts = np.array([np.bincount(codes)[:, None] - relevant, relevant])
    by_cluster = None if cluster is None else pd.factorize(clusters[complete][first])[0]
    if by_cluster is not None:
        _check_clusters(by_cluster, x[:, first])
        cause = f'Standard errors are clustered by "{cluster}" ({by_cluster.max() + 1:,} clusters).'
        notes.append(Message(cause, kind="clustered", caveat=cause))
    cases = Cases(x[:, first], y[:, first], weight[complete][first], by_cluster)
    fit, n = regress(cases, counts, model), round(counts[:, :, 0].sum())
    table = pd.DataFrame({"term": names, **fit.summary()})
    table.attrs = {"notes": notes, "covariance": fit.covariance, "model": model, "n": n}
    table.attrs["degrees"] = fit.degrees.tolist()
    return table


def without_answers(answered: Answered, alone: pd.DataFrame) -> tuple[np.ndarray, list[str]]:
    """The documents and the names of those factors' groups in which nobody has answered. Such a
    group's coefficient would rest on nothing."""
    has_answer = answered.with_named_answer.any(axis=1)
    bare, names = np.zeros(len(alone), bool), list[str]()
    for _, values in alone.items():
        if values.dtype.kind not in "iufM" and not holds_dates(values):
            own = values.notna() & ~values.isin(values[has_answer])
            bare, names = bare | own.to_numpy(bool), [*names, *map(str, values[own].unique())]
    return bare, names


def _variables(
    sample: AuditSample, names: set[str], date_order: str | None, notes: list[Message]
) -> pd.DataFrame:
    """By id, the metadata that the formula uses."""
    variables = pd.DataFrame(index=sample.ids)
    for name in sorted(names):
        values = column_of(sample.subject.documents, sample.ids, name, "formula")
        variables[name] = _variable(values, date_order, notes)
    return variables


def _variable(values: pd.Series, date_order: str | None, notes: list[Message]) -> pd.Series:
    """Numbers and flags stay. Dates become years with a fraction, and all else a factor."""
    if pd.api.types.is_numeric_dtype(values):
        return values
    if has_decimal_commas(values):
        cause = f'"{values.name}" holds numbers with a decimal comma.'
        notes.append(Message(cause, "For codes, wrap it in the formula's C.", "decimal_comma"))
        return pd.to_numeric(values.astype("string").str.replace(",", "."), errors="coerce")
    if not holds_dates(values):
        return pd.Series(categories(values), values.index)
    days = read_dates(values, date_order).first.set_axis(values.index)
    cause = f'"{values.name}" holds dates, which count in years: 1 July 2001 is 2001.5.'
    notes.append(Message(cause, kind="dates_as_years"))
    return days.dt.year + (days.dt.dayofyear - 1) / (365 + days.dt.is_leap_year)


def _matrices(
    formula: Formula, variables: pd.DataFrame, question: Question | None
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The terms' names, and ``x`` and ``y`` with all documents irrelevant and with all relevant,
    or with each of a question's answers. As an outcome, an ordered one counts from 1."""
    if variables.index.empty:
        raise InputError("No document has a value for every variable of the formula.")
    for name, values in variables.items():
        is_factor = _is_factor(values)
        plain = values.cat.remove_unused_categories() if is_factor else np.array(values.tolist())
        variables = variables.assign(**{str(name): plain})
    unknown = question.name if question else RELEVANT
    answers: Any = np.arange(2.0)
    if question:
        answers = pd.Categorical(question.answers, question.answers, question.ordered)
    stacked = pd.concat([variables] * len(answers), ignore_index=True)
    outcome, design = formula.matrices(stacked.assign(**{unknown: answers.repeat(len(variables))}))
    x = design.to_numpy(float).reshape(len(answers), len(variables), -1)
    y = outcome.to_numpy(float).reshape(len(answers), len(variables), -1)
    if y.shape[2] <= 2:
        return list(map(str, design.columns)), x, y[:, :, -1]
    if not (question and question.ordered and np.array_equal(y[:, 0], np.eye(len(answers)))):
        example = f" One answer is I({unknown} == {answers[0]!r})." if question else ""
        raise InputError(f"The outcome must be one column, of numbers or of two values.{example}")
    return list(map(str, design.columns)), x, y.argmax(axis=2) + 1.0


def _check_compared(formula: Formula, variables: pd.DataFrame, question: Question | None) -> None:
    """A misspelt value would match no document, and the fit would be of another model."""
    levels = {name: list(own.cat.categories) for name, own in variables.items() if _is_factor(own)}
    levels |= {question.name: list(question.answers)} if question else {}
    for name, value in formula.compared:
        if name in levels and value not in levels[name]:
            raise InputError(
                f'looks for {value!r}, which "{name}" does not have. It has: '
                f"{listing(map(repr, levels[name]), 30)}.",
                kind="unknown_group",
                argument="formula",
            )


def _is_factor(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype)


def _check_clusters(clusters: np.ndarray, x: np.ndarray) -> None:
    """A model that gives each cluster its own mean, and no more, leaves no variation to go by."""
    leading = np.unique(clusters, return_index=True)[1]
    is_saturated = len(leading) == x.shape[2] and (x == x[:1, leading[clusters]]).all()
    if len(leading) < 2 or is_saturated:
        cause = "needs two clusters or more, and more than the groups that the formula compares."
        raise InputError(cause, "Name a finer column, or none.", argument="cluster")


def _check_matrices(names: list[str], x: np.ndarray, y: np.ndarray) -> None:
    if not (np.isfinite(x).all() and np.isfinite(y).all()):
        raise InputError("The formula gives a value that is not finite, such as the log of 0.")
    if np.ptp(y) == 0:
        raise InputError(
            f"The outcome is {y.flat[0]:g} for every document, so there is nothing to explain.",
            "Check the spelling of any value on the left of the formula.",
            kind="constant_outcome",
        )
    if aliased := _aliased(names, np.concatenate(x)):
        raise InputError(
            f"These terms follow from the others, and cannot be estimated: {listing(aliased)}.",
            "Take a variable out of the formula, or merge its rare values.",
            kind="collinear",
        )


def _check_answered(names: list[str], x: np.ndarray) -> None:
    if aliased := _aliased(names, x):
        raise InputError(
            f"No relevant document has an answer that bears on these terms: {listing(aliased)}.",
            "Merge rare values, or draw more documents with {draw_audit()} and {question=}.",
            kind="nothing_to_go_on",
        )


def _aliased(names: list[str], x: np.ndarray) -> list[str]:
    """The terms that follow from those before them."""
    lengths = np.maximum(np.linalg.norm(x, axis=0), 1e-300)
    own_parts = np.zeros(len(names))
    found = np.abs(np.diag(scipy.linalg.qr(x / lengths, mode="r")[0])) if len(x) else np.zeros(0)
    own_parts[: len(found)] = found
    return [name for name, part in zip(names, own_parts, strict=True) if part < 1e-9]


def _terms(
    variables: pd.DataFrame, x: np.ndarray, y: np.ndarray, complete: np.ndarray
) -> list[terms.Term]:
    """The model of the answers must know all that the user's does, or it would flatten an effect.

    Each factor is a set of groups, as in `Audit.prevalence`. The other columns get slopes; where
    ``relevant`` is a predictor, so does the outcome, with whatever ``relevant`` interacts with.
    """
    factors = [
        pd.factorize(values, use_na_sentinel=False)[0]
        for _, values in variables.items()
        if not pd.api.types.is_numeric_dtype(values) or values.nunique() <= 2
    ]
    own = [codes[complete] for codes in factors] or [np.zeros(complete.sum(), int)]

    def is_new(column: np.ndarray) -> bool:
        within = (np.bincount(c, column) / np.maximum(np.bincount(c), 1) for c in own)
        return not any(np.allclose(means[c], column) for means, c in zip(within, own, strict=True))

    columns = list(filter(is_new, [*x[0].T, *(np.hstack(x[1:] - x[0]).T * y[0])]))
    found = list(map(terms.groups, factors))
    if columns:
        values = np.tile(np.mean(columns, axis=1), (len(complete), 1))
        values[complete] = np.transpose(columns)
        found.append(terms.slopes(values))
    return found
