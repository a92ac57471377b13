"""A second look at the labels that may be wrong."""

from functools import partial
from typing import cast

import streamlit as st

from docsieve.project.labelling.desk import ReviewDesk
from widgets.text import guarded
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
    left, right = st.columns([7, 3], gap="medium")
    with left:
        empty = "No such label is left to check."
        show_desk(bench, desk, view, when_empty=empty, query=bench.query(), working=working)
    with right:
        beside_desk(bench, partial(_choice, desk))


def _choice(desk: ReviewDesk) -> None:
    st.session_state["reason"] = _REASONS[desk.reason]
    reasons = {words: reason for reason, words in _REASONS.items()}
    st.selectbox(
        "Labels",
        list(reasons),
        key="reason",
        on_change=lambda: setattr(desk, "reason", reasons[st.session_state["reason"]]),
        filter_mode=None,
    )
    st.caption(
        "The learner is often the one that is wrong. Go by the codebook, and stop once you have "
        "confirmed ten or so in a row."
    )
