"""One result of an audit as a file: a table for a paper, or its figures for another program."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from docsieve.corpus.writers import ENDINGS, check_ending, write_table
from docsieve.errors import InputError
from docsieve.reports import tables
from docsieve.reports.project import finding_text
from docsieve.reports.project.finding_text import by_subject, documents_about, in_prose
from docsieve.reports.project.typeset import PaperTable, write_latex, write_word

_TYPESETTERS = {".docx": write_word, ".tex": write_latex}
_CORRECTED = "Estimates are corrected for retrieval errors by a random audit."
_INTERVALS = "In parentheses are 95% intervals."
_NAMING = {
    "Subject",
    "Group",
    "Answer",
    "First",
    "Less second",
    "Term",
    "Retrieval",
    "Difference",
    "Method",
}


class _Kind(NamedTuple):
    """A kind of result, which is known by some of its ``columns``."""

    columns: set[str]
    for_people: Callable[[pd.DataFrame], pd.DataFrame]
    caption: str
    note: str


def _shares(prevalence: pd.DataFrame) -> pd.DataFrame:
    """Without the numbers relevant, with which it would be wider than a page."""
    return finding_text.prevalence_table(prevalence).drop(columns="Relevant")


def _rounded(result: pd.DataFrame) -> pd.DataFrame:
    numbers = result.select_dtypes("floating")
    return result.assign(**numbers.map(lambda value: f"{value:z,.3f}", na_action="ignore"))


_KINDS = [
    _Kind({"n_audited", "n_relevant", "as_retrieved"}, _shares, "Share of {documents}", _CORRECTED),
    _Kind(
        {"answer", "n_answered"},
        finding_text.answers_table,
        "Answers{question} among {documents}",
        f"Answered counts the relevant documents with an answer. {_CORRECTED}",
    ),
    _Kind(
        {"n_first", "question"},
        finding_text.contrast_table,
        "Difference in the {measured}",
        f"Differences between shares are in percentage points. {_CORRECTED}",
    ),
    _Kind(
        {"n_first", "p_value"},
        finding_text.contrast_table,
        "Difference in the share of {documents}",
        f"Differences are in percentage points. {_CORRECTED}",
    ),
    _Kind(
        {"term", "se", "low", "high", "p_value"},
        finding_text.regression_table,
        "A {regression}",
        _CORRECTED,
    ),
    _Kind({"retrieval", "measure"}, tables.estimates_table, "Retrieval of {documents}", _INTERVALS),
    _Kind({"first", "measure"}, tables.differences_table, "Retrieval of {documents}", _INTERVALS),
    _Kind({"group", "measure"}, tables.bias_table, "Selection bias for {documents}", _INTERVALS),
    _Kind({"cutoff", "recall_low"}, tables.curve_table, "Retrieval of {documents}", _INTERVALS),
    _Kind({"checks", "hours"}, finding_text.plan_table, "Reading needed", ""),
    _Kind(set(), _rounded, "Results for {documents}", ""),
]


def write_result(result: pd.DataFrame, path: str | Path, about: str | None = None) -> Path:
    """Write a result as a table for Word or LaTeX, or as data for another program.

    It goes over an earlier result, but over no other file, nor a table that you have edited.

    Parameters
    ----------
    result : pandas.DataFrame
        Such as `Audit.prevalence`, `answers`, `contrast`, `regression` or `estimate` give.
    path : str or Path
        Ending in ``.docx`` or ``.tex``, it is a rounded table with a caption, and a note that
        says whose judgement is the standard and what limits the result. Ending in ``.csv``,
        ``.xlsx``, ``.parquet`` or ``.dta``, it has the full figures, and the ``subject``.
    about : str, optional
        For the caption, the subject in your own words. By default its name.

    Returns
    -------
    pathlib.Path
        The file.

    Examples
    --------
    >>> import docsieve as ds, tempfile
    >>> fit = dict(term="year", estimate=0.12, se=0.05, low=0.02, high=0.22, p_value=0.016)
    >>> path = ds.write_result(pd.DataFrame([fit]), f"{tempfile.mkdtemp()}/table-1.tex")
    >>> "year & 0.120 & 0.050 & 0.020 to 0.220 & 0.016" in path.read_text()
    True
    """
    if not isinstance(result, pd.DataFrame):
        cause = f"must be a table of results; got {type(result).__name__}."
        raise InputError(cause, "Get one from {prevalence()}, say.", argument="result")
    path = Path(path).expanduser()
    ending = check_ending(path, [*_TYPESETTERS, *ENDINGS])
    if ending not in _TYPESETTERS:
        return write_table(finding_text.with_subject(result), path)
    if result.empty:
        raise InputError("This result has no rows, so there is no table to set.")
    _TYPESETTERS[ending](_for_a_paper(result, about), path)
    return path


def _for_a_paper(result: pd.DataFrame, about: str | None) -> PaperTable:
    kind = next(kind for kind in _KINDS if kind.columns <= set(result))
    subjects = about or in_prose(list(by_subject(result)))
    caption = kind.caption.format(
        documents=documents_about(subjects),
        question=f" to “{result.attrs['question']}”" if "question" in result.attrs else "",
        measured=finding_text.measured(result.iloc[0], subjects) if "n_first" in result else "",
        regression=finding_text.kind_of_regression(result, subjects),
    )
    cells = kind.for_people(result)
    counts = cells.select_dtypes("integer").drop(columns=result.columns, errors="ignore")
    cells = cells.assign(**counts.map("{:,}".format))
    note = " ".join([kind.note, *result.attrs.get("caveats", [])])
    return PaperTable(caption, cells, max(len(_NAMING & set(cells)), 1), note)
