"""Readers: what each has said, how they fare on the audit, and where coders disagree."""

from functools import partial
from typing import Any

import streamlit as st

from docsieve.errors import counted, listing
from docsieve.reports import figures
from docsieve.reports.project.reader_tables import readers_table, side_by_side_table
from widgets.charts import chart, heading
from widgets.excerpts import excerpts
from widgets.text import guarded, notice, section, table, title
from workbench.asking import add_answers, forget_outcome, is_asking
from workbench.bench import Bench
from workbench.subjects import one_subject

_MOST_GROUPS = 200  # in a menu


def show(bench: Bench) -> None:
    title("Readers", "A language model's answers help the learner, and the audit scores them.")
    bench = one_subject(bench)
    if is_asking(bench):
        return
    add_answers(bench)
    readers = bench.project.readers()
    if readers.empty:
        return
    heading("Answers so far", bench.project.predictions, "They are predictions, and never labels.")
    table(readers_table(readers))
    guarded(_side_by_side)(bench)
    section("One reader")
    if st.session_state.get("reader") not in set(readers["reader"]):
        st.session_state["reader"] = readers["reader"].iloc[-1]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Reader", readers["reader"], key="reader", width=260, persist_state="session"
        )
        work = partial(bench.project.retrieve_by_reader, name)
        about = "The learner decides where this reader has given no answer."
        if st.button("Freeze it as a retrieval", help=about):
            bench.start("freeze a reader", "Retrieving", work)
        with st.popover("Remove", icon=":material/delete:", key=f"remove {name}"):
            st.caption("Its answers are deleted for good. To have them again, you would pay again.")
            if st.button("Remove this reader", key=f"remove {name} for good"):
                bench.project.remove_reader(name)
                forget_outcome(bench)
                st.rerun()
    guarded(bench.finish)("freeze a reader")
    _frozen(bench, name)
    for prompt in readers.loc[readers["reader"] == name, "prompt"].dropna():
        st.expander("Its prompt").code(prompt, None, wrap_lines=True)
    _disagreements(bench, name)


def _frozen(bench: Bench, reader: str) -> None:
    frozen = bench.project.retrievals()
    if "reader" not in frozen or not (names := list(frozen["name"][frozen["reader"] == reader])):
        return
    notice(f"It is frozen as {listing(names)}, for the Estimates, Findings and Export pages.")


def _side_by_side(bench: Bench) -> None:
    counts = bench.project.counts()
    section("Side by side", "Does your finding depend on the prompt or the model?")
    if not counts["n_drawn"] or counts["n_unanswered"]:
        notice("This shows once an audit is drawn and answered, under Audit.")
        return
    contrast = _contrast(bench)
    work = partial(bench.project.audit().side_by_side, **contrast)
    version = (repr(contrast), bench.version())
    job = bench.start("side by side", "Scoring each reader", work, version, learns=False)
    rows = job.result()
    if job.notes:
        notice(job.notes, "warning")
    figure = figures.readers_side_by_side(rows, is_contrast=bool(contrast))
    about = "With 95% intervals. The learner decides where a reader has given no answer."
    chart("The finding under each", figure, about)
    table(side_by_side_table(rows, is_contrast=bool(contrast)))


def _contrast(bench: Bench) -> dict[str, Any]:
    """The arguments of a contrast, once one is chosen."""
    metadata = bench.project.metadata()
    with st.container(horizontal=True):
        by = st.selectbox("By column", metadata.columns[1:], None, width=180)
        if by is None:
            return {}
        groups = sorted(metadata[by].dropna().astype(str).unique())[:_MOST_GROUPS]
        first = st.multiselect("First", groups, width=220)
        second = st.multiselect("Second", groups, placeholder="All others", width=220)
        at = st.text_input("Or from this date on", width=180).strip()
    if first:
        return {"by": by, "first": first, "second": second or None}
    return {"by": by, "at": at} if at else {}


def _disagreements(bench: Bench, name: str) -> None:
    found = bench.project.reader_disagreements(name)
    about = (
        f"On {counted(len(found), 'document')}. Either side may be wrong, or the codebook unclear."
    )
    heading("Where it contradicts the coders", found, about)
    words = {
        True: "Coders: relevant. Reader: not.",
        False: "Coders: not relevant. Reader: relevant.",
    }
    excerpts(found.assign(about=found["label"].map(words)), bench.query(), "contradicted")
