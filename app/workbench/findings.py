"""Prevalence by group or period, and contrasts."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from docsieve.corpus.dates import DATE_ORDERS, PERIODS
from docsieve.reports import figures
from docsieve.reports.project.finding_text import (
    HOW_TO_READ,
    group_names,
    prevalence_table,
    sentence,
)
from widgets import jobs
from widgets.charts import chart, heading
from widgets.text import guarded, notice, section, table, title
from workbench.bench import Bench
from workbench.subjects import one_subject

_WIDTHS = {"size": "Further documents", "usual_width": "As usual", "planned_width": "As planned"}
_OPTIONAL: dict[str, Any] = {"placeholder": "Automatic", "width": 135}


def show(bench: Bench) -> None:
    title("Findings", "How common the subject is, by group or over time, corrected by the audit.")
    controls = st.container(horizontal=True)
    with controls:
        bench = one_subject(bench)
    project = bench.project
    bench.finish("draw for a contrast")
    counts, columns = project.counts(), project.metadata().columns[1:]
    if not counts["n_drawn"]:
        notice("There is no audit yet. Label first, then draw one under Audit.")
        return
    if columns.empty:
        notice("This needs a column beside the text, such as an outlet, a party or a date.")
        return
    if counts["n_unanswered"]:
        waiting = f"Still to answer under Audit: {counts['n_unanswered']:,} documents."
        notice(f"{waiting} Looking now could sway your answers.", "warning")
        if not st.toggle("Show the findings anyway"):
            return
    with controls:
        by = st.selectbox("By column", columns, None, width=185)
        dates = date_controls(by, {})
        retrieval = st.selectbox("Retrieval", project.retrievals()["name"], width=165)
    if by is None:
        st.caption("Choose a column. Dates give a trend.")
        return

    asked = {"by": by, "retrieval": retrieval, "date_order": dates["date_order"]}
    job = _start(bench, "Estimating the shares", project.audit().prevalence, **asked | dates)
    shares = job.result()
    last_seen(bench).update(by=by, contrast=None, **dates)
    if job.notes:
        notice(job.notes, "warning" if shares.attrs["caveats"] else "")
    chart("Share of relevant documents", figures.prevalence_by_group(shares), HOW_TO_READ)
    with st.expander("The figures"):
        table(prevalence_table(shares), height=420)
    guarded(_contrast)(bench, shares, asked)


def date_controls(key: Any, chosen: dict[str, Any]) -> dict[str, Any]:
    """Menus for ``period`` and ``date_order``, which start at any that are ``chosen``."""
    menus = {"period": ("Period", list(PERIODS)), "date_order": ("Date order", list(DATE_ORDERS))}
    values = {}
    for name, (label, options) in menus.items():
        index = options.index(chosen[name]) if chosen.get(name) else None
        values[name] = st.selectbox(label, options, index, key=f"{name}-{key}", **_OPTIONAL)
    return values


def last_seen(bench: Bench) -> dict[str, Any]:
    """The column, period, date order and contrast that this page last showed of a project."""
    return st.session_state.setdefault(f"findings-{bench.project.folder}", {})


def _start(bench: Bench, description: str, call: Callable[..., Any], **arguments: Any) -> jobs.Job:
    version = (repr(arguments), bench.version())
    return bench.start(description, description, partial(call, **arguments), version, learns=False)


def _contrast(bench: Bench, shares: pd.DataFrame, asked: dict[str, Any]) -> None:
    section("Contrast", "Choose it before you look: the largest of many gaps is often chance.")
    with st.container(horizontal=True):
        sides = _sides(shares, asked["by"])
    if not sides:
        return
    audit = bench.project.audit()
    found = _start(bench, "Testing the contrast", audit.contrast, **asked, **sides).result()
    heading("The difference", found)
    notice(sentence(found), "verdict")
    contrast = {"by": asked["by"], "date_order": asked["date_order"], **sides}
    last_seen(bench)["contrast"] = contrast
    if st.toggle("Plan more documents for this contrast"):
        _plan(bench, contrast)


def _sides(shares: pd.DataFrame, by: str) -> dict[str, Any]:
    placed = shares.dropna(subset="group")
    if pd.api.types.infer_dtype(placed["group"]) == "date":
        at = st.text_input(
            "From this date on", placeholder=str(placed["group"].iloc[-1]), width=220
        )
        return {"at": at} if at.strip() else {}
    names = group_names(placed).tolist()
    first = st.multiselect("First", names, key=f"first-{by}", width=320)
    second = st.multiselect(
        "Second", names, key=f"second-{by}", placeholder="All others", width=320
    )
    return {"first": first, "second": second or None} if first else {}


def _plan(bench: Bench, contrast: dict[str, Any]) -> None:
    project = bench.project
    size = st.number_input("Documents to add", 20, value=200, step=50, width=220)
    sizes = sorted({200, 400, size})
    planning = _start(bench, "Planning", project.contrast_widths, contrast=contrast, sizes=sizes)
    widths = planning.result().set_index("size").map(lambda width: f"{100 * width:.1f} points")
    st.caption("The widths to expect for the contrast's interval:")
    table(widths.reset_index().rename(columns=_WIDTHS))
    work = partial(project.draw_audit, size, project.settings()["seed"], contrast=contrast)
    if st.button("Extend the audit as planned"):
        bench.start("draw for a contrast", "Drawing the documents", work)
        st.rerun()
