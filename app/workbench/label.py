"""Labelling what the learner asks for."""

from functools import partial

import streamlit as st

from docsieve.project.labelling.desk import Desk
from widgets.jobs import Job
from widgets.text import guarded, notice, title
from workbench.bench import Bench
from workbench.labelling import beside_desk, current_desk, next_document, show_desk

_TO_FIND_THE_ENCODER = 2  # seconds, after which it is taken to be there or on its way
_NOTHING_LEFT = (
    "There is nothing left to label. Any unlabelled documents are in another coder's batch, or "
    "under Audit."
)
_ORDERS = {
    "uncertainty": "What teaches the learner most",
    "most-likely": "Most likely relevant first",
    "random": "At random",
}


def show(bench: Bench) -> None:
    several = len(bench.project.subjects()) > 1
    question = "Which subjects is it about?" if several else "Is this document relevant?"
    title("Label", f"{question} The learner picks the next ones from your answers.")
    _desk(bench)


def _refill(desk: Desk, embedding: Job) -> None:
    embedding.wait(_TO_FIND_THE_ENCODER)
    desk.wait = not (embedding.future.done() and embedding.future.exception())
    desk.refill()


@st.fragment
@guarded
def _desk(bench: Bench) -> None:
    desk = current_desk(bench, "train")
    embedding = bench.embedding()
    # The first batch takes longest, since it makes the word features.
    description = "Choosing the next documents" if desk.n_refills else "Reading the corpus, once"
    view, working = next_document(bench, desk, description, partial(_refill, desk, embedding))
    signal = None if working else _judge(bench, desk)
    left, right = st.columns([7, 3], gap="medium")
    with left:
        show_desk(
            bench,
            desk,
            view,
            when_empty=_NOTHING_LEFT,
            query=bench.query(),
            working=working,
            expecting=signal is not None and not signal.future.done(),
        )
    with right:
        beside_desk(bench, partial(_progress, bench, desk, signal))
        _encoder(bench, embedding)


def _judge(bench: Bench, desk: Desk) -> Job:
    """Anew at each change, as the next step is, but one at a time however fast labels come."""
    job = bench.job((desk, "stop"))
    if job and job.succeeded:
        st.session_state["stop signal"] = desk, job.future.result()
    if job is None or job.future.done():
        judge = partial(bench.project.stop_signal, wait=desk.wait)
        job = bench.start((desk, "stop"), "Judging", judge, bench.version())
    return job


def _encoder(bench: Bench, embedding: Job) -> None:
    if not embedding.future.done():
        words, share = embedding.progress()
        st.progress(share or 0.0, words)
        st.caption("Labelling need not wait for this. The final selection does.")
    elif error := embedding.future.exception():
        notice(["The learner goes by words alone for now.", str(error)], "warning")
        st.button("Try again", on_click=bench.forget, args=["embed"])
        st.button("Keep to words alone", on_click=partial(bench.project.revise, encoder="none"))


def _progress(bench: Bench, desk: Desk, signal: Job | None) -> None:
    counts = bench.project.counts()
    with st.container(horizontal=True):
        st.metric("Labelled", f"{counts['n_labelled']:,}")
        st.metric("Relevant", f"{counts['n_relevant']:,}")
        st.metric("Unsure", f"{counts['n_open']:,}", help="Or disputed between coders")
    whose, judged = st.session_state.get("stop signal", (None, None))  # kept until the next is made
    if signal and signal.succeeded:
        whose, judged = desk, signal.future.result()
    if whose is desk:
        notice(judged.message, "good" if judged.stop else "")
    else:
        notice("Judging whether you can stop…")
    st.session_state["order"] = desk.strategy
    st.selectbox(
        "Order",
        list(_ORDERS),
        format_func=_ORDERS.__getitem__,
        key="order",
        on_change=lambda: desk.reorder(st.session_state["order"]),
        filter_mode=None,
    )
