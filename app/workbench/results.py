"""What the pages of results share: whose they are, of which audit, and what they rest on."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from docsieve.messages import Message
from widgets.jobs import Job
from widgets.text import notice
from workbench.bench import Bench
from workbench.choices import Choices
from workbench.drawing import finish_drawing
from workbench.subjects import one_subject


def choose_subject(bench: Bench) -> Bench:
    """A menu if there are several subjects, and the chosen one's bench."""
    names, choices = bench.project.subjects(), Choices(bench)
    if "subject" not in st.session_state and choices.get("subject") in names:
        st.session_state["subject"] = choices.get("subject")
    chosen = one_subject(bench)
    choices.keep("subject", chosen.project.subjects()[0])
    return chosen


def choose_audit(bench: Bench, audits: pd.DataFrame) -> int | None:
    """A menu if there are several audits. None leaves it to the project."""
    if len(audits) < 2:
        return None
    names = {0: "The latest finished" if audits["finished"].any() else "The furthest on"}
    for row in audits[::-1].itertuples():
        state = ", earlier meaning" * row.earlier_meaning or ", unfinished" * (not row.finished)
        names[row.audit] = f"Audit {row.audit} of {row.drawn[:10]}{state}"
    if audits["earlier_meaning"].any():
        names[0] = "The present one"
    menu = f"audit of {len(audits)}"  # a new audit puts the menu back
    return Choices(bench).one(menu, "Audit", names, format_func=names.get, width=290) or None


class Results:
    """One subject's results from one audit. Each is worked out once, in a job."""

    def __init__(self, bench: Bench, number: int | None) -> None:
        self.bench, self.audit = bench, bench.project.audit(number)
        self._number = number
        self.notes: list[Message] = self._job("Reading the audit", self.audit.notes).result()

    def _job(self, description: str, call: Callable[..., Any], **arguments: Any) -> Job:
        version = (self._number, repr(arguments), self.bench.version())
        work = partial(call, **arguments)
        return self.bench.start(description, description, work, version, learns=False)

    def table(self, description: str, call: Callable[..., Any], **arguments: Any) -> pd.DataFrame:
        """A call's table, after any notes of its own. Until it is ready, the page ends here."""
        job = self._job(description, call, **arguments)
        table = job.result()
        own = [note for note in dict.fromkeys(job.notes) if note not in self.notes]
        # A contrast's sentence tells of its blind spot.
        if own := [note for note in own if getattr(note, "kind", "") != "blind_spot"]:
            notice(own)
        return table

    def has(self, *kinds: str) -> bool:
        """Whether there is a note of one of these kinds."""
        return any(note.kind in kinds for note in self.notes)

    @property
    def is_present(self) -> bool:
        """Whether this is the audit that the project goes by, and not one picked from before."""
        return not self._number or self._number == self.bench.project.audit().summary()["number"]

    @property
    def can_be_extended(self) -> bool:
        """Whether these are the figures of the latest audit, which alone takes more documents."""
        is_latest = self.audit.number == self.bench.project.audit().number
        return is_latest and not self.has("newer_audit", "earlier_meaning")

    def show_notes(self) -> None:
        """The standard, and then whatever else the figures rest on."""
        notes = sorted(self.notes, key=lambda note: note.kind != "standard")
        is_limited = sum("caveat" in note.fields for note in notes) > 1  # the standard is one
        notice(notes, "warning" if is_limited else "")


def open_results(bench: Bench, what: str) -> Results | None:
    """Menus for the subject and the audit, unless there is nothing to show of them yet."""
    with st.container(horizontal=True):
        bench = choose_subject(bench)
        audits = bench.project.audits()
        number = choose_audit(bench, audits)
    with st.container():
        finish_drawing(bench)
    if audits.empty:
        notice("There is no audit yet. Label first, then draw one under Audit.")
        return None
    results = Results(bench, number)
    if results.has("open_answers") and not results.has("earlier_meaning"):
        unfinished = [note for note in results.notes if note.kind == "open_answers"]
        notice([*unfinished, "Looking now could sway your remaining answers."], "warning")
        if not st.toggle(f"Show the {what} anyway"):
            return None
    return results
