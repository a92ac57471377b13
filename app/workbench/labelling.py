"""The labelling desk, which training, the audit and the settling of disputes share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import streamlit as st

from docsieve.errors import DocsieveError
from docsieve.messages import worded
from docsieve.methods.query import Query
from docsieve.methods.query.highlights import around_passages, highlight
from docsieve.project.labelling.desk import Desk, View
from docsieve.project.labelling.packets import DESK_FILES
from docsieve.reports.tables import instructions
from widgets import excerpts
from widgets.jobs import Job
from widgets.syntax import AppSyntax
from widgets.text import notice
from workbench.bench import Bench, open_bench

LABELS: dict[str, bool | str] = {"relevant": True, "irrelevant": False, "unsure": "unsure"}
_COOKIE = "docsieve-coder"
_NO_NAME = (
    "First type your name or initials under “Your name”, and press Enter. Your labels are stored "
    "under it, and this browser will remember it."
)

_desk = excerpts.component("desk", (DESK_FILES / "desk.html").read_text("utf-8"), "desk-in-app")


def coder_name() -> str:
    """The name in the page's address, or else the one last used in this browser."""
    known = st.session_state.get("known-coder") or unquote(st.context.cookies.get(_COOKIE, ""))
    st.session_state["known-coder"] = name = st.query_params.get("coder", known).strip()
    return name


def current_desk(bench: Bench, task: str) -> Desk:
    """The desk of the coder who has this browser."""
    return bench.desk(task, coder_name())


def next_document(
    bench: Bench, desk: Desk, description: str, refill: Callable[[], None]
) -> tuple[View, Job | None]:
    """The document to show, or the job that is looking for one."""
    view = desk.view()
    if view.doc_id is not None or desk.exhausted or not desk.coder:
        return view, None
    job = bench.start((desk, "refill"), description, refill, desk.n_refills)
    if not job.wait():
        return view, job
    if error := job.future.exception():
        bench.forget((desk, "refill"))
        raise error
    return desk.view(), None


def _receive(key: str) -> None:
    """Store what the browser sent, at the desk that it was sent from."""
    sent = st.session_state.get(key, {}).get("sent")  # none, if it crossed a change of page
    if not sent or "ticket" not in sent:
        return
    problem = ""
    try:
        folder, subject, task, coder = sent["desk"]
        desk = open_bench(Path(folder)).of(subject).desk(task, coder)
        if sent.get("undo"):
            desk.undo(sent["ticket"], sent["doc_id"])
        else:
            labels = {subject: LABELS[label] for subject, label in sent["labels"].items()}
            desk.answer(sent["ticket"], sent["doc_id"], labels, sent["note"], sent["answers"])
    except DocsieveError as error:
        problem = f"That was not saved. {worded(error.message, AppSyntax())}"
    st.session_state["received"] = {"received": sent["ticket"], "problem": problem}


def show_desk(
    bench: Bench,
    desk: Desk,
    view: View,
    *,
    when_empty: str,
    query: Query | None = None,
    working: Job | None = None,
    expecting: bool = False,
) -> None:
    """The buttons and the document. The page redraws itself while ``working`` or ``expecting``."""
    if not desk.coder:  # two people without names would overwrite each other
        view, when_empty = View(None, "", None), _NO_NAME
    words, share = working.progress() if working else (when_empty, None)
    empty = view.doc_id is None
    pieces = [words] if empty else highlight(view.text, query)
    marked = "Underlined: what counts most with the learner" if view.passages else ""
    about = [f"Document {view.doc_id}", view.votes, marked]
    data: dict[str, Any] = {
        "desk": [str(bench.project.folder), bench.subject, desk.task, desk.coder],
        "subjects": bench.project.subjects(),
        "cookie": _COOKIE,
        "doc_id": view.doc_id,
        **view.form.for_desk(),
        "parts": around_passages(pieces, view.passages),
        "deciding": view.text[slice(*view.passages[0])] if view.passages else None,
        "about": "" if empty else " · ".join(filter(None, about)),
        "previous": view.previous,
        "turn": view.turn,
        "working": working is not None,
        "share": share,
        "expecting": expecting,
        **st.session_state.get("received", {"received": "", "problem": ""}),
    }
    key = f"desk-{desk.task}"
    _desk(data=data, key=key, on_sent_change=partial(_receive, key))


def beside_desk(bench: Bench, show_progress: Callable[[], None]) -> None:
    """The coder's name, the codebook and the progress."""
    name_field()
    empty = "The codebook is empty. Write it under Codebook, and it shows here."
    notice(instructions(bench.project) or empty, "codebook")
    show_progress()


def name_field() -> None:
    """Where a coder gives their name."""
    st.session_state["coder"] = coder_name()
    st.text_input("Your name", key="coder", placeholder="Or your initials", on_change=_rename)
    if st.session_state.pop("renamed", False):
        st.rerun()  # the whole page, since the links in the menu carry the name


def _rename() -> None:
    st.query_params["coder"] = st.session_state["coder"].strip()
    st.session_state["renamed"] = True
