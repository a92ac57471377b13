"""The selection, the labels, the report and the archive, as files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from docsieve.project.export.archive import Kept
from docsieve.project.export.reported import Asked
from docsieve.project.retrieval.explaining import can_explain
from docsieve.reports.project.report import report
from widgets.downloads import download
from widgets.text import guarded, notice, section, title
from workbench.bench import Bench
from workbench.findings import date_controls, last_seen
from workbench.retrievals import show_retrievals

_FORMATS = {".csv": "CSV", ".xlsx": "Excel", ".parquet": "Parquet"}


def show(bench: Bench) -> None:
    project = bench.project
    title("Export", project.describe())
    left, right = st.columns(2, gap="large")
    with left:
        section("Retrievals", "A retrieval is frozen, so that the audit and the export agree.")
        guarded(show_retrievals)(bench)
        names = project.retrievals()["name"].unique()
        retrieval = st.selectbox("The one to export and report on", names) if len(names) else None
        section("Labels", "Every coder's labels and notes.")
        _download(bench, "the labels", "labels.csv", project.export_labels)
    if retrieval is None:
        with right:
            section("Documents and report", "These need a retrieval. Freeze one on the left.")
        return
    with right:
        section("Documents", "With predictions, labels and all your columns.")
        suffix = st.radio(
            "Format", list(_FORMATS), format_func=_FORMATS.__getitem__, horizontal=True
        )
        only = st.toggle("Only the relevant documents")
        explainable = can_explain(project.retrievals(), retrieval)
        why = explainable and st.toggle("With the deciding passage and terms")
        write = partial(project.export, retrieval=retrieval, relevant_only=only, explain=why)
        _download(bench, "the documents", f"documents{suffix}", write)
        section("Report", "One web page with the figures and a paragraph for your methods section.")
        asked = {"retrieval": retrieval, **_findings(bench)}
        _download(bench, "the report", "report.html", partial(report, project, **asked))
        _archive(bench, asked)


def _findings(bench: Bench) -> dict[str, Any]:
    """The report's columns and contrast, which start as those last seen under Findings."""
    project, seen = bench.project, last_seen(bench)
    columns = project.metadata().columns[1:]
    by = st.multiselect(
        "Prevalence and selection bias by",
        columns,
        [name for name in columns if name == seen.get("by")],
        disabled=not project.counts()["n_drawn"],
    )
    if not by:
        return {}
    with st.container(horizontal=True):
        asked = {"by": by, **date_controls("export", seen)}
    if seen.get("contrast") and st.toggle("Add the contrast tested under Findings", True):
        asked["contrast"] = seen["contrast"]
    return asked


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
        used = Asked(asked.get("by", []), asked["retrieval"], None, None, asked.get("contrast"))
        notice(Kept.of(metadata, used, options["columns"]).describe())
    write = partial(bench.project.archive, **asked, **options)
    _download(bench, "the archive", "replication.zip", write)


def _download(bench: Bench, what: str, name: str, write: Callable[[Path], Path]) -> None:
    file_name = f"{bench.project.folder.name}-{name}"
    download(f"Download {what}", file_name, write, beside="Download the key")
