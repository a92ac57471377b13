"""What the audit says of the retrievals."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from docsieve.errors import counted
from docsieve.reports import figures
from docsieve.reports.tables import audits_table, bias_table, differences_table, estimates_table
from docsieve.reports.verdict import audit_reading
from widgets.charts import chart, heading
from widgets.excerpts import excerpts
from widgets.text import guarded, notice, section, table, title
from workbench.bench import Bench
from workbench.choices import Choices
from workbench.finding_settings import choose_dates, choose_retrieval, columns_of
from workbench.results import Results, open_results


def show(bench: Bench) -> None:
    title("Estimates", "What the audit says, with 95% intervals.")
    if not (results := open_results(bench, "estimates")):
        return
    audit, project = results.audit, results.bench.project
    estimates = results.table("Estimating", audit.estimate)
    if len(estimates):
        notice([*audit_reading(estimates), *_slips(results)], "verdict")
    results.show_notes()
    if estimates.empty:
        notice("This subject has no retrieval to score. Freeze one under Export.")
        return
    chart("Methods side by side", figures.audit_intervals(estimates))
    table(estimates_table(estimates))
    if len(differences := results.table("Comparing the retrievals", audit.differences)):
        about = "An interval that leaves out 0 is a clear difference."
        heading("Differences", differences, about)
        table(differences_table(differences))
    if len(audits := project.audits()) > 1:
        heading("All audits", audits)
        table(audits_table(audits))
    guarded(_for_a_recall)(results)
    section("Selection bias", "Does a retrieval miss some kinds of document more than others?")
    controls = st.container(horizontal=True)
    with controls:
        retrieval = choose_retrieval(results.bench, name="retrieval under Estimates")
    guarded(_bias)(results, retrieval, controls)
    _misses(results, retrieval)


def _slips(results: Results) -> list[str]:
    slips = results.table("Counting the slips", results.audit.slips).iloc[0]
    if not slips["n_reread"] or slips.isna().any():
        return []
    return [
        f"The check of {counted(int(slips['n_reread']), 'document')} put slips at "
        f"{slips['estimate']:.1%} of first readings ({slips['low']:.1%} to {slips['high']:.1%}). "
        "The figures allow for them."
    ]


def _for_a_recall(results: Results) -> None:
    bench, curve = results.bench, results.table("Trying each cutoff", results.audit.recall_curve)
    about = "A lower cutoff on the learner's probability finds more, and brings in more noise."
    figure = figures.recall_curve(curve)
    chart("Recall at each size of selection", figure, about)
    if not results.is_present:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        recall = st.number_input("Recall", 0.05, 0.99, 0.9, 0.05, width=160)
        work = partial(bench.project.retrieve, recall=recall)
        if st.button("Freeze the smallest selection that reaches it"):
            bench.start("recall", "Choosing the cutoff", work)
            st.rerun()
    job = bench.job("recall")
    bench.finish("recall")
    if job:
        size = counted(int(job.result()["relevant"].sum()), "document")
        notice(f"A selection of {size} is frozen. Take it under Export.", "good")


def _bias(results: Results, retrieval: str, controls: DeltaGenerator) -> None:
    bench = results.bench
    if not (columns := columns_of(bench)):
        st.caption("This needs a column such as an outlet or a date. Add one under Metadata.")
        return
    with controls:
        by = Choices(bench).one("bias by", "By column", columns, placeholder="None", width=200)
        dates = choose_dates(bench, [by] if by else [], "bias")
    if by is None:
        return
    call = results.audit.selection_bias
    bias = results.table("Estimating the bias", call, by=by, retrieval=retrieval, **dates)
    chart("Recall and share by group", figures.bias_by_group(bias))
    table(bias_table(bias))


def _misses(results: Results, retrieval: str) -> None:
    name = "Relevant documents that it missed"
    if not results.bench.project.audit().is_finished():
        section(name, "They show once the latest audit is answered and checked, which is blind.")
        return
    missed = results.table("Listing the misses", results.audit.missed, retrieval=retrieval)
    heading(name, missed, f"The audit found {len(missed):,}.")
    excerpts(missed, results.bench.query(), "missed")
