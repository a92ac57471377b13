"""The audit: draw it, answer it blind, and check a sample of the answers."""

from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from docsieve.errors import counted
from docsieve.project.audit.audit import Audit
from docsieve.project.labelling.desk import Desk, View
from widgets.text import guarded, notice, section, title
from workbench.bench import Bench
from workbench.drawing import FORM, finish_drawing, open_form, show_extension, show_new_audit
from workbench.labelling import beside_desk, current_desk, show_desk

_NEEDS_A_DRAW = {
    "earlier_meaning": "For the present one, start a new audit.",
    "subject_not_audited": "A new audit would be.",
    "documents_added": "Extend this audit to take them in.",
}
_EMPTY = {
    "too early": "You are the adjudicator. Your check begins once the coders have answered.",
    "just read": "One document is left, and you have only just read it. Take a break first, so "
    "that you judge it afresh.",
    "adjudicator's": "The audit is answered. The check is for the adjudicator.",
    "others'": "You have done your part. What is due another reading waits for another coder.",
    "done": "The audit is done. See what it says under Estimates.",
}


def show(bench: Bench) -> None:
    with (top := st.container(horizontal=True, vertical_alignment="center")):
        title("Audit", "A random sample, judged blind, tells what is missed.")
    with st.container():  # the desk keeps its place, and so its state, when a notice goes
        finish_drawing(bench)
    if not bench.project.counts()["n_drawn"]:
        show_new_audit(bench, None)
        return
    audit, form = bench.project.audit(), st.session_state.get(FORM)
    if form == "new":
        show_new_audit(bench, audit.number)
    elif form == "extend":
        section(
            f"Extend audit {audit.number}",
            "More documents give narrower intervals. The present figures stand until the new "
            "documents are answered and checked.",
        )
        show_extension(bench)
    else:
        _under_way(bench, bench.project.audit(audit.number), top)


def _under_way(bench: Bench, audit: Audit, top: DeltaGenerator) -> None:
    needs = [note for note in audit.notes() if note.kind in _NEEDS_A_DRAW and note.remedy]
    is_outdated = any(note.kind == "earlier_meaning" for note in needs)
    with st.container():
        if needs:
            notice([f"{note.cause} {_NEEDS_A_DRAW[note.kind]}" for note in needs], "warning")
    if not is_outdated:
        top.button("Extend this audit", on_click=open_form, args=["extend"])
    top.button("Start a new audit", on_click=open_form, args=["new"])
    if not is_outdated or not audit.is_finished():
        _desk(bench, _stage(audit))


def _stage(audit: Audit) -> str:
    if audit.counts()["n_unanswered"]:
        return "answering"
    return "checking" if audit.n_due() else "finished"


@st.fragment
@guarded
def _desk(bench: Bench, stage: str) -> None:
    audit, desk = bench.project.audit(), current_desk(bench, "audit")
    if _stage(audit) != stage:
        st.rerun()  # the whole page, for the menu's next step
    standard = bench.project.audit(audit.number).standard()
    view, why_empty = _view(desk, stage, standard["adjudicator"])
    left, right = st.columns([7, 3], gap="medium")
    with left:
        show_desk(bench, desk, view, when_empty=_EMPTY.get(why_empty, ""))
    with right:
        beside_desk(bench, partial(_progress, audit, stage))
        _way_on(desk, view, why_empty, standard["adjudicator"])
        guarded(_standard)(bench, standard, stage)


def _view(desk: Desk, stage: str, adjudicator: str) -> tuple[View, str]:
    """What is on the desk, and if that is nothing, a key of `_EMPTY`."""
    is_adjudicator = adjudicator and adjudicator.casefold() == desk.coder.casefold()
    if stage == "answering" and is_adjudicator and not st.session_state.get("codes too"):
        return View(None, "", None), "too early"
    view = desk.view()
    if view.doc_id is None:
        waits_for = "adjudicator's" if adjudicator else "others'"
        return view, "done" if stage == "finished" else waits_for
    is_back = view.previous and view.previous["doc_id"] == view.doc_id
    if is_back and st.session_state.get("read at once") != (view.doc_id, view.turn):
        return view._replace(doc_id=None), "just read"
    return view, ""


def _way_on(desk: Desk, view: View, why_empty: str, adjudicator: str) -> None:
    if why_empty == "too early" and st.button("Answer as a coder too"):
        st.session_state["codes too"] = True
    elif why_empty == "just read" and view.previous and st.button("Read it now"):
        st.session_state["read at once"] = (view.previous["doc_id"], view.turn)
    elif why_empty == "adjudicator's" and st.button("I am the adjudicator"):
        st.query_params["coder"] = adjudicator
    elif why_empty == "others'" and st.button("Read them myself"):
        desk.alone = True
    else:
        return
    st.rerun()


def _progress(audit: Audit, stage: str) -> None:
    counts = audit.counts()
    answered = counts["n_drawn"] - counts["n_unanswered"]
    st.progress(answered / counts["n_drawn"], f"{answered:,} of {counts['n_drawn']:,} answered")
    if stage == "answering":
        st.caption("The order is random, and nothing shows what any method predicts.")
    elif stage == "checking":
        notice(
            f"Due another reading: {counted(audit.n_due(), 'document')}. They are a random sample "
            "of the answers and the training labels. Judge each afresh."
        )


def _standard(bench: Bench, standard: dict[str, Any], stage: str) -> None:
    """Whose judgement counts, and the means to make it another person's."""
    words = [f"The standard is {standard['in_words']}."]
    is_unchecked = standard["unchecked"] and stage != "answering"
    if is_unchecked:
        can_join = standard["coders"] and not standard["adjudicator"]
        words.append("Nobody else has checked this coder. A second person can, as adjudicator")
        words[-1] += ", or as a coder who gives their name above." if can_join else "."
    notice(words, "warning" if is_unchecked else "")
    label = "Change the adjudicator" if standard["adjudicator"] else "Name an adjudicator"
    with st.expander(label, expanded=is_unchecked and stage == "finished"):
        with st.form("adjudicator", clear_on_submit=True, border=False):
            name = st.text_input("Adjudicator", placeholder="Their name").strip()
            st.caption("They get the check, and the estimates then go by their judgement.")
            is_named = st.form_submit_button("Make them the adjudicator")
        if is_named and name:
            bench.project.draw_audit(0, adjudicator=name)
            st.rerun()
