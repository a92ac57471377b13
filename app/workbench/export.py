"""The selection, the labels, the findings, the report and the archive, as files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

import docsieve as ds
from docsieve.project.export.archive import Kept
from docsieve.project.export.reported import Asked
from docsieve.project.retrieval.explaining import can_explain
from widgets.downloads import download
from widgets.text import guarded, notice, section, title
from workbench import finding_settings as settings
from workbench.bench import Bench
from workbench.choices import Choices
from workbench.results import choose_audit
from workbench.retrievals import show_retrievals

_FOR_DATA = {".csv": "CSV", ".xlsx": "Excel", ".parquet": "Parquet", ".dta": "Stata"}
_FOR_TABLES = {".docx": "Word", ".tex": "LaTeX", ".csv": "CSV", ".xlsx": "Excel", ".dta": "Stata"}


def show(bench: Bench) -> None:
    project = bench.project
    title("Export", project.describe())
    left, right = st.columns(2, gap="large")
    with left:
        section("Retrievals", "A retrieval is frozen, so that the audit and the export agree.")
        show_retrievals(bench)
        retrieval = None
        if len(project.retrievals()):
            retrieval = settings.choose_retrieval(bench, "The one to export and report on")
    with right:
        _data(bench, retrieval)
    if retrieval is None:
        section("Documents and report", "These need a retrieval. Freeze one above.")
    else:
        _results(bench, retrieval)


def _choose_format(bench: Bench, name: str, formats: dict[str, str]) -> str:
    return Choices(bench).control(
        name,
        st.radio,
        name,
        list(formats),
        usable=lambda suffix: suffix or next(iter(formats)),
        format_func=formats.get,
        horizontal=True,
    )


def _data(bench: Bench, retrieval: str | None) -> None:
    project = bench.project
    section(
        "Documents and labels",
        "The documents come with predictions, labels and all your columns. The labels are every "
        "coder's, with their notes.",
    )
    suffix = _choose_format(bench, "Format", _FOR_DATA)
    if retrieval is not None:
        only = st.toggle("Only the relevant documents")
        explainable = can_explain(project.retrievals(), retrieval)
        why = explainable and st.toggle("With the deciding passage and terms")
        write = partial(project.export, retrieval=retrieval, relevant_only=only, explain=why)
        _download(bench, "the documents", f"documents{suffix}", write)
    _download(bench, "the labels", f"labels{suffix}", project.export_labels)


@guarded
def _results(bench: Bench, retrieval: str) -> None:
    asked: dict[str, Any] = {"retrieval": retrieval}
    if len(audits := bench.project.audits()):
        asked |= _findings(bench, audits, retrieval)
    left, right = st.columns(2, gap="large")
    with left:
        section("Report", "One web page with the figures and a paragraph for your methods section.")
        _download(bench, "the report", "report.html", partial(ds.report, bench.project, **asked))
    with right:
        _archive(bench, asked)


def _findings(bench: Bench, audits: pd.DataFrame, retrieval: str) -> dict[str, Any]:
    """The controls of Findings and a file for each of its tables. Gives the report's arguments."""
    section(
        "Findings", "As you left them under Findings. The report and the archive have them too."
    )
    with st.container(horizontal=True):
        number = choose_audit(bench, audits)
        groups = settings.choose_groups(bench)
        weights, interval = settings.choose_weights(bench), settings.choose_interval(bench)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        question = settings.choose_question(bench, placeholder="None")
        mean = question is not None and settings.choose_mean(bench, question)
        contrast = settings.choose_contrast(bench, groups) if groups["by"] else None
        if contrast and question:
            contrast |= settings.choose_answer(bench, question)
    with st.container(horizontal=True):
        fitted = settings.choose_regression(bench)

    audit = bench.project.audit(number)
    shared: dict[str, Any] = {"weights": weights, "interval": interval}
    tables: dict[str, Callable[[], pd.DataFrame]] = {
        "estimates": audit.estimate,
        "shares": partial(audit.prevalence, **groups, **shared, retrieval=retrieval),
    }
    if question:
        tables["answers"] = partial(
            audit.answers, question.name, **groups, mean=mean, weights=weights
        )
    if contrast:
        own = {"weights": weights} if question else shared
        tables["contrast"] = partial(audit.contrast, **contrast, **own, retrieval=retrieval)
    if fitted:
        tables["regression"] = partial(audit.regression, **fitted, weights=weights)
    suffix = _choose_format(bench, "Tables for", _FOR_TABLES)
    if suffix in _FOR_DATA:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            values = settings.choose_plausible_values(bench, groups, question)
        if values:
            tables["plausible values"] = partial(audit.plausible_values, **values)
    _tables(bench, tables, suffix)

    by, regression = groups["by"], dict(fitted or {})
    date_order = regression.pop("date_order", None)
    return shared | {
        "audit": number,
        "by": [by] if by[1:] else by,  # several columns make one table
        "period": groups["period"],
        "date_order": groups["date_order"] or date_order,
        "contrast": contrast,
        "regression": regression or None,
    }


def _tables(bench: Bench, tables: dict[str, Callable[[], pd.DataFrame]], suffix: str) -> None:
    def write(name: str, path: Path) -> Path:
        return ds.write_result(tables[name](), path)

    with st.container(horizontal=True):
        for name in tables:
            with st.container(width=250):
                file_name = name.replace(" ", "-") + suffix
                _download(bench, f"the {name}", file_name, partial(write, name))


def _archive(bench: Bench, asked: dict[str, Any]) -> None:
    section("Replication archive", "The project, the report's figures and a script for them.")
    texts = not st.toggle("Leave out the texts")
    options: dict[str, Any] = {"texts": texts}
    if not texts:
        metadata = bench.project.metadata()
        options["columns"] = st.multiselect(
            "Also keep",
            Kept.choices(metadata),
            help="Columns that the report does not use. `doc_id` keeps the ids, and `coder` the "
            "coders' names.",
        )
        questions = settings.questions_of(bench)
        notice(Kept.of(metadata, Asked.of(**asked), options["columns"], questions).describe())
    write = partial(bench.project.archive, **asked, **options)
    _download(bench, "the archive", "replication.zip", write)


def _download(bench: Bench, what: str, name: str, write: Callable[[Path], Path]) -> None:
    file_name = f"{bench.project.folder.name}-{name}"
    download(f"Download {what}", file_name, write, beside="Download the key")
