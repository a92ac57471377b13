"""A second look at the labels that may be wrong."""

from functools import partial
from typing import cast

import streamlit as st

from docsieve.project.labelling.desk import ReviewDesk
from widgets.text import guarded, notice
from workbench.bench import Bench
from workbench.labelling import beside_desk, coder_name, next_document, show_desk
from workbench.subjects import subject_title

_REASONS = {
    None: "All, the most urgent first",
    "codebook": "Given before the meaning changed",
    "disputed": "Disputed",
    "unsure": "Unsure",
    "note": "With a note",
    "doubtful": "Most doubted by the learner",
}


def show(bench: Bench) -> None:
    _desk(subject_title(bench, "Review", "Labels that may be wrong. Your answer here is final."))


@st.fragment
@guarded
def _desk(bench: Bench) -> None:
    desk = cast(ReviewDesk, bench.desk("review", coder_name()))
    view, working = next_document(bench, desk, "Looking for doubtful labels", desk.refill)
    n_left = desk.n_left()
    n_all = sum(n_left.values())
    left, right = st.columns([7, 3], gap="medium")
    with left:
        empty = "No label is left to check."
        if desk.reason and n_all:
            empty = (
                f"No label is left under “{_REASONS[desk.reason]}”. {n_all:,} of other kinds can "
                "be checked: press “Show all”."
            )
        show_desk(bench, desk, view, when_empty=empty, query=bench.query(), working=working)
    with right:
        beside_desk(bench, partial(_choice, desk, n_left))


def _choice(desk: ReviewDesk, n_left: dict[str, int]) -> None:
    st.session_state["reason"] = _REASONS[desk.reason]
    reasons = {words: reason for reason, words in _REASONS.items()}
    st.selectbox(
        "Labels",
        list(reasons),
        key="reason",
        on_change=lambda: setattr(desk, "reason", reasons[st.session_state["reason"]]),
        filter_mode=None,
    )
    if desk.reason:
        st.button("Show all", on_click=setattr, args=[desk, "reason", None])
    counts = (f"{_REASONS[reason].lower()}: {n:,}" for reason, n in n_left.items() if n)
    if total := sum(n_left.values()):
        notice(f"{total:,} left to check ({'; '.join(counts)}).")
    st.caption(
        "The learner is often the one that is wrong. Go by the codebook, and stop once you have "
        "confirmed ten or so in a row."
    )
