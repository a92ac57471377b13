"""What the audit says."""

from functools import partial

import pandas as pd
import streamlit as st

from docsieve.progress import Watcher, watched
from docsieve.project.audit.audit import Audit
from docsieve.reports import figures
from docsieve.reports.tables import audits_table, bias_table, differences_table, estimates_table
from docsieve.reports.verdict import audit_reading
from widgets.charts import chart, heading
from widgets.excerpts import excerpts
from widgets.text import guarded, notice, section, table, title
from workbench.bench import Bench
from workbench.subjects import one_subject


def show(bench: Bench) -> None:
    title("Estimates", "What the audit says, with 95% intervals.")
    with st.container(horizontal=True):
        bench = one_subject(bench)
        audits = bench.project.audits()
        numbers = audits["audit"].tolist()[::-1]
        number = st.selectbox("Audit", numbers, width=120) if len(numbers) > 1 else None
    if audits.empty:
        notice("There is no audit yet. Label first, then draw one under Audit.")
        return
    audit = bench.project.audit(number)
    counts = audit.counts()
    if counts["n_unanswered"]:
        notice(
            f"{counts['n_unanswered']:,} of the audit's {counts['n_drawn']:,} documents are "
            "unanswered. Looking now could sway your remaining answers.",
            "warning",
        )
        if not st.toggle("Show the estimates anyway"):
            return

    def read() -> tuple[pd.DataFrame, pd.DataFrame]:
        return audit.estimate(), audit.differences()

    version = (audit.number, bench.version())
    reading = bench.start("read", "Reading the audit", read, version, learns=False)
    estimates, differences = reading.result()
    notice([*audit_reading(estimates), *estimates.attrs["notes"]], "verdict")
    if len(bench.project.disagreements()):
        notice("Some documents are disputed. Settle them under Coders.", "warning")
    chart("Methods side by side", figures.audit_intervals(estimates))
    table(estimates_table(estimates))
    if len(differences):
        heading("Differences", differences, "An interval that leaves out 0 is a clear difference.")
        table(differences_table(differences))
    if len(audits) > 1:
        heading("All audits", audits)
        table(audits_table(audits))
    guarded(_for_a_recall)(bench, audit, audit.number == numbers[0])
    _one_retrieval(bench, audit)


def _for_a_recall(bench: Bench, audit: Audit, is_latest: bool) -> None:
    version = (audit.number, bench.version())
    drawing = bench.start("curve", "Trying each cutoff", audit.recall_curve, version, learns=False)
    curve = drawing.result()
    about = "A lower cutoff on the learner's probability finds more, and brings in more noise."
    chart("Recall at each size of selection", figures.recall_curve(curve), about)
    if not is_latest:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        recall = st.number_input("Recall", 0.05, 0.99, 0.9, 0.05, width=160)
        work = partial(bench.project.retrieve, recall=recall)
        if st.button("Freeze the smallest selection that reaches it"):
            bench.start("recall", "Choosing the cutoff", work)
            st.rerun()
    bench.finish("recall")


@st.fragment
@guarded
def _one_retrieval(bench: Bench, audit: Audit) -> None:
    project = bench.project
    section("Selection bias", "Does a retrieval miss some kinds of document more than others?")
    with st.container(horizontal=True):
        retrieval = st.selectbox("Retrieval", project.retrievals()["name"], width=260)
        columns = project.metadata().columns[1:]
        column = st.selectbox("By column", columns, None, width=260, disabled=columns.empty)
    if columns.empty:
        st.caption("This needs a column beside the text, such as an outlet, a party or a date.")
    with watched(watcher := Watcher()):
        missed = audit.missed(retrieval)
        bias = None if column is None else audit.selection_bias(column, retrieval)
    shown_above = missed.attrs["notes"]
    if further := [note for note in watcher.notes if note not in shown_above]:
        notice(further)
    if bias is not None:
        chart("Recall and share by group", figures.bias_by_group(bias))
        table(bias_table(bias))
    heading("Relevant documents that it missed", missed, f"The audit found {len(missed):,}.")
    excerpts(missed, bench.query(), "missed")
