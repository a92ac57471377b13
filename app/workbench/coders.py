"""The team: its rounds of packets, how each coder does, and the settling of their disputes."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from docsieve.reports.project import team_tables
from widgets.text import guarded, notice, section, table, title
from workbench import rounds
from workbench.bench import Bench
from workbench.labelling import beside_desk, current_desk, show_desk
from workbench.subjects import one_subject


def show(bench: Bench) -> None:
    title("Coders", "Hand out work, see how each coder does, and settle their disagreements.")
    views: dict[str, Callable[[Bench], None]] = {
        "Rounds": rounds.show,
        "Gold": rounds.gold,
        "Accuracy and agreement": _figures,
        "Settle": _settle,
    }
    if "coders-view" not in st.session_state:  # the next step leads here to settle
        st.session_state["coders-view"] = (
            "Settle" if len(bench.project.disagreements()) else "Rounds"
        )
    chosen = st.segmented_control(
        "View", list(views), key="coders-view", required=True, label_visibility="collapsed"
    )
    views[chosen or "Rounds"](bench)


def _figures(bench: Bench) -> None:
    project = one_subject(bench).project
    with st.spinner("Working out the figures…"):
        coders = project.coders()
    _table_or(
        team_tables.accuracy_table(coders),
        "Accuracy",
        "Sensitivity is the share of relevant documents that a coder calls relevant, and "
        "specificity the same for the others. Against the audit's standard, both are for the whole "
        "corpus. Intervals are 95%.",
        "This shows once coders have answered gold documents, or an audit has been checked.",
    )
    _table_or(
        team_tables.drift_table(coders),
        "Drift",
        "On checked audit readings and spot checks. Above zero, a coder has come to err more.",
    )
    section("Agreement")
    none_yet = (
        "Agreement shows once two named coders have labelled the same documents, as in an audit's "
        "check, or in a project that was started with an overlap."
    )
    notice(team_tables.alpha_sentences(project) or none_yet)
    question = None
    if questions := list(project._subjects().questions):
        question = st.selectbox("On", questions, None, placeholder="Relevance", width=260)
    for column, by in zip(st.columns(2, gap="medium"), ("pair", "round"), strict=True):
        with column:
            _table_or(
                team_tables.agreement_table(project.agreement(by, question=question)),
                f"By {by}",
                "On all that they share, where hard documents lower it.",
            )


def _table_or(rows: pd.DataFrame, heading: str, about: str, when_empty: str = "") -> None:
    if len(rows):
        section(heading, about)
        table(rows)
    elif when_empty:
        section(heading, when_empty)


def _settle(bench: Bench) -> None:
    disputes = bench.project.disagreements()
    if "subject" in disputes and len(disputes):
        notice(f"There are disagreements on: {', '.join(disputes['subject'].unique())}.", "warning")
    _desk(one_subject(bench))


@st.fragment
@guarded
def _desk(bench: Bench) -> None:
    desk = current_desk(bench, "settle")
    view = desk.view()
    if view.doc_id is None and view.previous is None:
        notice("There is no disagreement to settle.")
        return

    def progress() -> None:
        st.metric("To settle", len(bench.project.disagreements()))
        st.caption("Your answer here is final.")

    left, right = st.columns([7, 3], gap="medium")
    with left:
        show_desk(bench, desk, view, when_empty="Every disagreement is settled.")
    with right:
        beside_desk(bench, progress)
