"""How well classifiers hold up in another context."""

import streamlit as st

from docsieve.reports import figures
from docsieve.reports.transfer.tables import MEASURE_NAMES, TEST_NAMES, overview
from docsieve.reports.transfer.verdict import reading
from docsieve.store.study import FIGURES_ONLY
from docsieve.workflows.transfer.results import TransferResults
from widgets.charts import chart, choose_measure, heading
from widgets.excerpts import excerpts
from widgets.studies import subtitle
from widgets.text import guarded, notice, section, table, title


def show(results: TransferResults) -> None:
    title("Transfer", subtitle(results))
    if not (contexts := results.contexts()):
        notice(["No model has finished yet. Reload this page once one has.", *results.notes()[1:]])
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        measure = choose_measure(MEASURE_NAMES)
        context = st.selectbox("New context", contexts, width=280) if contexts[1:] else contexts[0]
    summary, verdict = results.summary(measure), st.empty()
    chart(
        "From one context to the other",
        figures.slopes(results, context, measure),
        "A flatter line loses less. Bars are one standard deviation over seeds.",
    )
    heading("The scores", summary, "MB is a model's size; Fit s its seconds of training.")
    table(overview(results, measure), 520)
    notice(results.notes())
    with verdict:  # last, since its tests take a moment
        notice(reading(results, context, measure), "verdict")
    if contexts[1:]:
        chart("Every new context", figures.slopes(results, None, measure))
    _significance(results, context, measure)
    if results.has_documents:
        _errors(results, context)
    else:
        notice(FIGURES_ONLY)


@st.fragment
@guarded
def _significance(results: TransferResults, context: str, measure: str) -> None:
    if (results.summary(measure)["context"] == context).sum() < 2:
        section("Which differences are real", "This needs two models or more.")
        return
    section("Which differences are real", "The p-values allow for testing every pair (Holm).")
    test = st.selectbox("Test", list(TEST_NAMES), 2, TEST_NAMES.__getitem__, width=380)
    chart("Pair by pair", figures.pairwise(results, context, test, measure))


@st.fragment
@guarded
def _errors(results: TransferResults, context: str) -> None:
    errors = results.errors(context=context)
    heading("Errors in the new context", errors, "The surest errors come first.")
    errors = errors[errors["model"] == st.selectbox("Model", results.models(), width=380)]
    if errors["text"].isna().any():
        notice("This study was stored without its texts. The CSV has the documents' ids.")
        return
    kinds = {"missed": "Missed", "false alarm": "False alarms"}
    for column, (kind, name) in zip(st.columns(2, gap="large"), kinds.items(), strict=True):
        rows = errors[errors["error"] == kind]
        with column:
            st.markdown(f"**{name}: {len(rows):,}**")
            excerpts(rows, None, kind)
