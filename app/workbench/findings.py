"""Shares and answers by group or period, contrasts, regressions and plausible values."""

from typing import Any

import streamlit as st

from docsieve.project.state.questions import Question
from docsieve.reports import figures
from docsieve.reports.project.finding_text import (
    HOW_TO_READ,
    HOW_TO_READ_ANSWERS,
    answers_table,
    contrast_table,
    prevalence_table,
    regression_table,
    sentence,
)
from widgets.charts import chart, heading
from widgets.text import guarded, notice, section, table, title
from workbench import finding_settings as settings
from workbench.bench import Bench
from workbench.choices import Choices
from workbench.drawing import show_extension
from workbench.results import Results, open_results

_N_SHOWN = 10  # rows of plausible values


def show(bench: Bench) -> None:
    title("Findings", "How common the subject is, by group or over time, corrected by the audit.")
    if not (results := open_results(bench, "findings")):
        return
    results.show_notes()
    kinds = {
        "Shares": _shares,
        **({"Answers": _answers} if settings.questions_of(results.bench) else {}),
        "Regression": _regression,
        "Plausible values": _plausible_values,
    }
    kind = Choices(bench).control(
        "finding",
        st.segmented_control,
        "Finding",
        list(kinds),
        usable=lambda kind: kind if kind in kinds else "Shares",
        required=True,
        label_visibility="collapsed",
    )
    kinds[kind](results)


def _shares(results: Results) -> None:
    bench = results.bench
    Choices(bench).keep("about", None)
    with st.container(horizontal=True):
        groups = settings.choose_groups(bench)
        shared = {
            "weights": settings.choose_weights(bench),
            "interval": settings.choose_interval(bench),
            "retrieval": settings.choose_retrieval(bench),
        }
    shares = results.table("Estimating the shares", results.audit.prevalence, **groups, **shared)
    name = "Share of relevant documents"
    if not groups["by"]:
        heading(name, shares)
        table(prevalence_table(shares))
        st.caption("Choose a column, such as a party or a date. More can be added under Metadata.")
        return
    chart(name, figures.prevalence_by_group(shares), HOW_TO_READ)
    with st.expander("The figures"):
        table(prevalence_table(shares), height=420)
    _contrast(results, groups, shared)


def _answers(results: Results) -> None:
    bench = results.bench
    with st.container(horizontal=True, vertical_alignment="bottom"):
        question = settings.choose_question(bench, "question")
        assert question is not None
        groups = settings.choose_groups(bench)
        shared = {"weights": settings.choose_weights(bench)}
        mean = settings.choose_mean(bench, question)
    Choices(bench).keep("about", question.name)
    asked = {"question": question.name, "mean": mean, **groups, **shared}
    answers = results.table("Estimating the answers", results.audit.answers, **asked)
    how_to_read = "" if mean else HOW_TO_READ_ANSWERS
    chart("What the relevant documents say", figures.answers_by_group(answers), how_to_read)
    with st.expander("The figures"):
        table(answers_table(answers), height=420)
    if groups["by"]:
        _contrast(results, groups, shared, question)


@guarded
def _contrast(
    results: Results,
    groups: dict[str, Any],
    shared: dict[str, Any],
    question: Question | None = None,
) -> None:
    section("Contrast", "Choose it before you look: the largest of many gaps is often chance.")
    with st.container(horizontal=True):
        contrast = settings.choose_contrast(results.bench, groups)
        asked = shared | (settings.choose_answer(results.bench, question) if question else {})
    if not contrast:
        return
    found = results.table("Testing the contrast", results.audit.contrast, **contrast, **asked)
    heading("The difference", found)
    table(contrast_table(found))
    notice(sentence(found), "good")
    if (
        results.can_be_extended
        and not question
        and st.toggle("Plan more documents for this contrast")
    ):
        show_extension(results.bench, contrast)


def _regression(results: Results) -> None:
    bench = results.bench
    with st.container(horizontal=True):
        asked = settings.choose_regression(bench)
        weights = settings.choose_weights(bench)
    columns = ", ".join(settings.columns_of(bench)) or "none yet; add some under Metadata"
    if not asked:
        of_questions = [
            f"A question can take the place of relevant: I({settings.in_formula(name)} == "
            f"{question.answers[0]!r}) is one of its answers."
            for name, question in settings.questions_of(bench).items()
        ]
        notice(
            [
                "Write a formula as in R, with relevant as the outcome or as a predictor. Text "
                "columns are factors, * gives an interaction, and C(year) makes a number a factor.",
                *of_questions[:1],
                f"Columns: {columns}.",
            ]
        )
        return
    fit = results.table(
        "Fitting the regression", results.audit.regression, **asked, weights=weights
    )
    chart("Coefficients", figures.coefficients(fit))
    table(regression_table(fit))
    notice(sentence(fit), "good")


def _plausible_values(results: Results) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        groups = settings.choose_groups(results.bench)
        question = settings.choose_question(results.bench, placeholder="None")
        asked = settings.choose_plausible_values(results.bench, groups, question)
    st.caption(
        "For a model of your own: fit it to each draw, and pool the fits by Rubin's rules. Choose "
        "every column that the model uses, since one that is left out has its effect flattened."
    )
    if not asked:
        return
    values = results.table("Drawing the values", results.audit.plausible_values, **asked)
    about = f"The first of {len(values):,} rows. Export has them for Stata too."
    heading("Plausible values", values, about)
    table(values.head(_N_SHOWN))
