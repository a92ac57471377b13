"""Planning an audit. Each plan is a simulation of some seconds, so it waits to be asked for."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from docsieve.project.audit.planning import plan
from docsieve.reports.project.finding_text import plan_table
from widgets.text import guarded, notice, section, table
from workbench.bench import Bench

_HEADINGS = {
    "subject": "Subject",
    "size": "Documents",
    "recall_width": "Recall",
    "precision_width": "Precision",
    "usual_width": "Drawn as usual",
    "planned_width": "Drawn for this contrast",
}


def _widths_table(widths: pd.DataFrame) -> pd.DataFrame:
    of_contrast = widths.filter(["usual_width", "planned_width"])
    in_points = of_contrast.map(lambda width: f"{100 * width:.1f} points")
    return widths.assign(**in_points).filter(_HEADINGS).rename(columns=_HEADINGS)


@guarded
def _on_request(bench: Bench, label: str, work: "partial[pd.DataFrame]", about: str) -> None:
    """A button, then progress, then the table, until the project or the question changes."""
    version = (repr(work.args), repr(work.keywords), bench.version())
    job = bench.job(label)
    if job is None or job.version != version:
        place = st.empty()
        if not place.button(label, icon=":material/calculate:"):
            return
        place.empty()
        job = bench.start(label, "Simulating audits", work, version)
    if not job.wait():
        job.show_progress()
        return
    if not job.succeeded:
        bench.forget(label)
    found = job.result()
    st.caption(about)
    table(plan_table(found) if "method" in found else _widths_table(found))
    if job.notes:
        notice(list(dict.fromkeys(job.notes)))


def show_widths(bench: Bench, size: int, contrast: Mapping[str, Any] | None = None) -> None:
    """The widths to expect of a new audit's scores, or of a contrast after an extension."""
    project, sizes = bench.project, sorted({200, 400, size})
    if contrast is None:
        work, whose = partial(project.audit_widths, sizes), "the learner's intervals"
    else:
        work, whose = partial(project.contrast_widths, contrast, sizes), "the contrast's interval"
    _on_request(bench, "Work out the widths", work, f"The widths to expect for {whose}:")


def show_readings(
    bench: Bench,
    contrast: Mapping[str, Any] | None = None,
    *,
    adjudicator: bool,
    guessed: bool = False,
) -> None:
    """The reading that a difference needs. Without a learner, the share is ``guessed``."""
    section("How many is enough?", "Say how small a difference between two shares you must find.")
    percent: dict[str, Any] = {"min_value": 0.1, "max_value": 99.0, "step": 0.5, "format": "%.1f"}
    with st.container(horizontal=True):
        points = st.number_input("Difference, in points", value=2.0, width=170, **percent)
        seconds = st.number_input("Seconds a reading", 1, value=20, step=5, width=170)
        asked: dict[str, Any] = {
            "difference": points / 100,
            "seconds": seconds,
            "adjudicator": adjudicator,
        }
        if guessed:
            share = st.number_input("Relevant, at a guess (%)", value=4.0, width=170, **percent)
            work = partial(plan, len(bench.project), share / 100, **asked)
        else:
            work = partial(bench.project.plan, contrast=contrast, **asked)
    between = "this contrast's sides" if contrast else "two halves of the corpus"
    about = f"The further reading that finds this difference between {between}, four times in five:"
    _on_request(bench, "Work out the reading", work, about)
