"""The audit: plan it, draw it, and answer it blind."""

from functools import partial

import streamlit as st

from docsieve.project.labelling.desk import Desk
from widgets.text import guarded, notice, section, table, title
from workbench.bench import Bench
from workbench.labelling import beside_desk, current_desk, show_desk
from workbench.retrievals import show_retrievals

_WIDTHS = {
    "subject": "Subject",
    "size": "Documents",
    "recall_width": "Recall",
    "precision_width": "Precision",
}
_FOR_OTHERS = "You have done your part. What is due another reading waits for another coder."


def show(bench: Bench) -> None:
    title("Audit", "A random sample, judged blind, tells how much each retrieval misses.")
    bench.finish("draw")
    if bench.project.counts()["n_drawn"]:
        _desk(bench)
    else:
        _plan(bench)


def _draw(bench: Bench, new: bool) -> None:
    draw = partial(bench.project.draw_audit, st.session_state["size"], new=new)
    bench.start("draw", "Drawing the audit", draw)


def _plan(bench: Bench) -> None:
    project = bench.project
    left, right = st.columns(2, gap="large")
    with left:
        section(
            "1. What to score",
            "The learner and your query are frozen when you draw, so finish labelling first.",
        )
        show_retrievals(bench)
    with right:
        section("2. How many documents", "More documents give narrower 95% intervals.")
        usual = project.audit_advice()["size"]
        size = st.number_input("Documents to draw", 20, value=usual, step=50, key="size")
        if doubts := project.audit_advice(size)["doubts"]:
            notice(doubts, "warning")
        held = bool(doubts) and not st.checkbox("Draw it all the same")
        st.button(
            "Draw the audit", on_click=_draw, args=[bench, True], type="primary", disabled=held
        )
        sizes = sorted({200, 400, 800, size})
        version = (size, bench.version())
        widths = bench.start("widths", "Planning", partial(project.audit_widths, sizes), version)
        st.caption("The widths to expect for the learner's intervals:")
        table(widths.result().filter(_WIDTHS).rename(columns=_WIDTHS))


@st.fragment
@guarded
def _desk(bench: Bench) -> None:
    desk = current_desk(bench, "audit")
    left, right = st.columns([7, 3], gap="medium")
    with left:
        view, finished = desk.view(), "The audit is done. See what it says under Estimates."
        waiting = view.doc_id is None and not bench.project.audit().is_finished()
        show_desk(bench, desk, view, when_empty=_FOR_OTHERS if waiting else finished)
    with right:
        beside_desk(bench, partial(_progress, bench, desk, waiting))


def _progress(bench: Bench, desk: Desk, waiting: bool) -> None:
    counts = bench.project.counts()
    answered = counts["n_drawn"] - counts["n_unanswered"]
    st.progress(answered / counts["n_drawn"], f"{answered:,} of {counts['n_drawn']:,} answered")
    if counts["n_unanswered"]:
        st.caption("The order is random, and nothing shows what any method predicts.")
    elif n_due := bench.project.audit().n_due():
        notice(
            f"Due another reading: {n_due:,}. Some answers carry much weight, and others are "
            "picked at random. Judge each afresh."
        )
    if waiting and st.button("Read them myself"):
        desk.alone = True
        st.rerun()
    with st.popover("Draw more, or start again", type="tertiary", icon=":material/add:"):
        st.number_input("Documents", 20, value=200, step=50, key="size")
        extend = st.button("Extend this audit, for narrower intervals")
        new = st.button("Start a new audit, of the learner as it is now")
    if extend or new:
        _draw(bench, new)
        st.rerun()
