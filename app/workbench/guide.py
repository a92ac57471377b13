"""What to do next, on every page of a project."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from docsieve.errors import DocsieveError
from widgets.excerpts import component
from widgets.jobs import Job
from widgets.syntax import page_of
from widgets.text import notice
from workbench.bench import Bench

# A desk redraws only itself, and a colleague or the shell redraws nothing.
_pulse = component("pulse", "<span></span>")


def follow_link() -> None:
    """Choose the subject that a link names. It leaves the address, or it would keep that choice."""
    if subject := st.query_params.pop("subject", None):
        st.session_state["subject"] = subject


def show_next_step(bench: Bench, pages: Mapping[str, Any], address: Mapping[str, str]) -> None:
    """The project's next step, with links to its pages. It keeps up with the project."""
    _job(bench).wait()
    _step(bench, pages, address)


def _job(bench: Bench) -> Job:
    """One at a time, however fast labels come. The last result is kept while the next is made."""
    job = bench.job("step")
    if job and job.future.done():
        st.session_state["step"] = bench, job
    if job is None or job.future.done():
        job = bench.start("step", "Reading", bench.project.next_step, bench.version())
    return job


@st.fragment
def _step(bench: Bench, pages: Mapping[str, Any], address: Mapping[str, str]) -> None:
    _pulse(key="pulse", on_beat_change=lambda: None)
    st.caption("Next")
    try:
        _job(bench)
    except FileNotFoundError:  # the folder has been moved, as the page will say
        return
    owner, done = st.session_state.get("step", (None, None))
    if owner is not bench:
        notice("Reading the project…", "next")
        return
    if isinstance(error := done.future.exception(), DocsieveError):
        notice(error.message, "next")
        return
    step = done.future.result()
    notice(step.cause, "next")
    target = {**address, "subject": step.fields["subject"]} if "subject" in step.fields else address
    links = [(step.kind, "Go to", "➡️"), (step.fields.get("also"), "Or to", "↪️")]
    for call, words, icon in links:
        if call:
            name = page_of(call)
            st.page_link(pages[name], label=f"{words} {name}", icon=icon, query_params=dict(target))
