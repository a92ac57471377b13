"""The forms that draw an audit and extend it. Neither can be taken back."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from docsieve.errors import counted
from docsieve.messages import Message
from widgets.text import guarded, notice, section
from workbench.bench import Bench
from workbench.finding_settings import questions_of
from workbench.planning import show_readings, show_widths
from workbench.retrievals import show_retrievals

FORM = "audit form"  # in the session: the form that stands in place of the Audit page's desk

_LEAST_AUDIT, _USUAL_EXTENSION = 20, 200


def open_form(name: str | None) -> None:
    """Show the form ``new`` or ``extend``, or with None the desk again."""
    st.session_state[FORM] = name


def _draw(bench: Bench, n: int, *, new: bool, **options: Any) -> None:
    project, before = bench.project, bench.project.counts()
    # While answers are open, the library takes the same size and seed for a script run twice.
    seed = before["n_drawn"] if before["n_unanswered"] and not new else 0

    def work() -> str:
        project.draw_audit(n, seed, new=new, **options)
        n_drawn = project.counts()["n_drawn"] - (0 if new else before["n_drawn"])
        return f"Drawn for audit {project.audit().number}: {counted(n_drawn, 'document')}."

    bench.start("draw", "Drawing the documents", work)
    open_form(None)
    st.rerun()


@guarded
def finish_drawing(bench: Bench) -> None:
    """Hold the page while a draw is under way, and then say what it drew."""
    job = bench.job("draw")
    bench.finish("draw")
    if job:
        notice([job.result(), *job.notes], "good")


def _confirmed(label: str, doubts: Sequence[Message], *, cancel: bool) -> bool:
    if doubts:
        notice(doubts, "warning")
    held = bool(doubts) and not st.checkbox("Draw it all the same")
    with st.container(horizontal=True):
        pressed = st.button(label, type="primary", disabled=held)
        if cancel:
            st.button("Cancel", on_click=open_form, args=[None])
    return pressed and not held


def show_new_audit(bench: Bench, present: int | None) -> None:
    """The form for the first audit, or for one after the ``present`` one."""
    project = bench.project
    if present:
        notice(
            f"A new audit scores the learner as it is now, and needs all its own answers. Audit "
            f"{present} then takes no more here. Estimates, Findings and Export keep its figures.",
            "warning",
        )
    left, right = st.columns(2, gap="large")
    with left:
        section(
            "1. What to score",
            "The learner and your query are frozen when you draw, so finish labelling first.",
        )
        show_retrievals(bench)
        section(
            "2. Whose judgement counts",
            "An adjudicator reads a sample of the answers again, blind, and the estimates go by "
            "that judgement. Without one, they go by the coders' majority, or by the only coder. "
            "You can also name one later.",
        )
        adjudicator = st.text_input(
            "Adjudicator", placeholder="Their name, if there is one"
        ).strip()
    with right:
        section("3. How many documents", "More documents give narrower 95% intervals.")
        usual = project.audit_advice()["size"]
        size = st.number_input("Documents to draw", _LEAST_AUDIT, value=usual, step=50)
        doubts = project.audit_advice(size)["doubts"]
        label = "Draw the new audit" if present else "Draw the audit"
        if _confirmed(label, doubts, cancel=bool(present)):
            _draw(bench, size, new=True, adjudicator=adjudicator)
        show_widths(bench, size)
    if not present:
        guessed = any(doubt.kind == "no_learner" for doubt in doubts)
        show_readings(bench, adjudicator=bool(adjudicator), guessed=guessed)


def _choose_question(bench: Bench) -> str | None:
    if not (names := list(questions_of(bench))):
        return None
    about = "For a question, most of the documents are drawn among the likely relevant."
    return st.selectbox("Question", names, None, placeholder="None", help=about, width=220)


def show_extension(bench: Bench, contrast: Mapping[str, Any] | None = None) -> None:
    """The form that adds to the latest audit, perhaps where that narrows a contrast most."""
    project, audit = bench.project, bench.project.audit()
    usual = min(project.audit_advice()["size"], _USUAL_EXTENSION)
    notes = project.audit(audit.number).notes()
    if added := [note for note in notes if note.kind == "documents_added" and note.remedy]:
        notice(f"{added[0].cause} The extension goes to those first, and takes them in.")
        usual = min(usual, max(added[0].fields["n_documents"] // 2, _LEAST_AUDIT))
    left, right = st.columns(2, gap="large")
    with left:
        size = st.number_input("Documents to add", 1, value=usual, step=50, width=220)
        question = None if contrast else _choose_question(bench)
        doubts = project.audit_advice(size + audit.counts()["n_unanswered"])["doubts"]
        doubts = [doubt for doubt in doubts if doubt.kind == "large_audit"]
        if _confirmed(f"Draw more for audit {audit.number}", doubts, cancel=not contrast):
            _draw(bench, size, new=False, contrast=contrast, question=question)
    if contrast:
        with right:
            show_widths(bench, max(size, _LEAST_AUDIT), contrast)
    adjudicator = project.audit(audit.number).standard()["adjudicator"]
    show_readings(bench, contrast, adjudicator=bool(adjudicator))
