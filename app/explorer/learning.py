"""The learners, step by step."""

import streamlit as st

from docsieve.reports import figures
from docsieve.reports.comparison import curves
from docsieve.workflows.comparison.reductions import reduction_notes, shared_fold_notes
from docsieve.workflows.comparison.results import Results
from explorer.missing import show_missing
from widgets.charts import chart, choose_measure
from widgets.studies import subtitle
from widgets.text import notice, section, title


def show(results: Results) -> None:
    title("Learning", subtitle(results))
    if results.to_pandas()["fold"].isna().all():
        show_missing(results, "learners", "svm-passive,svm-active,hybrid")
        return
    if unfinished := [n for n in results.notes() if getattr(n, "kind", "") == "unfinished"]:
        notice(unfinished, "warning")
    if reduced := reduction_notes(results.settings(), results.corpus["name"]):
        notice([*reduced, *shared_fold_notes(results.to_pandas())])
    measure = choose_measure()
    left, right = st.columns(2, gap="large")
    with left:
        chart(
            "The learners",
            figures.learning_curves(results, measure),
            f"{_averaged(results)} on documents that the learner never saw.",
        )
    with right:
        if len(curves.gains(results)):
            chart(
                "Active against passive",
                figures.active_gain(results, measure),
                "Above 0, letting the learner choose what to label beats choosing at random.",
            )
        else:
            section(
                "Active against passive", "This needs both, such as svm-active and svm-passive."
            )
    chart("Fold by fold", figures.fold_curves(results, measure))
    left, right = st.columns(2, gap="large")
    with left:
        chart(
            "What gets labelled",
            figures.relevant_share(results),
            "The relevant share of the training set, before any oversampling.",
        )
    with right:
        chart(
            "Instability",
            figures.instability(results),
            "The mean absolute change since the step before. Learners differ in their steps' size.",
        )


def _averaged(results: Results) -> str:
    n_folds = curves.steps(results).groupby("method")["fold"].nunique()
    if n_folds.nunique() > 1:
        return "Each learner's mean over the folds that it has so far, which differ. Scored"
    return f"Means over {n_folds.max()} folds," if n_folds.max() > 1 else "One fold only, scored"
