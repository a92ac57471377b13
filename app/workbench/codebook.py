"""The codebook: edit it, say what kind of change that was, and see its versions."""

from functools import partial
from typing import Any

import streamlit as st

from docsieve.project.state.codebook import meaning_question
from docsieve.reports.tables import codebook_table
from widgets.text import notice, section, table
from workbench.bench import Bench
from workbench.questions import show_questions
from workbench.subjects import subject_title

_PARTS = {"description": "Definition", "examples": "Examples", "instructions": "Rules"}


def show(bench: Bench) -> None:
    about = "What counts as relevant. Coders see it beside every document."
    bench = subject_title(bench, "Codebook", about)
    subject = bench.project._subjects().only()
    if undecided := subject.codebook.undecided(subject.standing()):
        _ask_meaning(bench, meaning_question(undecided[-1]).cause)
    history = bench.project.codebook()
    _editor(bench, subject.number, history.iloc[-1][list(_PARTS)].to_dict())
    show_questions(bench)
    section("Versions", "Each label records the version that it was given under.")
    table(codebook_table(history))
    if subject.codebook.last_change.version > 1 and not undecided:
        with st.expander("Was the last change of another kind?"):
            _answers(bench)


def _ask_meaning(bench: Bench, question: str) -> None:
    consequence = (
        "If the meaning has changed, Review offers the labels most likely affected, and any audit "
        "so far must be replaced by a new one."
    )
    notice([question, consequence], "warning")
    _answers(bench)


def _answers(bench: Bench) -> None:
    revise = bench.project.revise
    with st.container(horizontal=True):
        st.button("Only the wording changed", on_click=partial(revise, new_meaning=False))
        st.button("The meaning changed", on_click=partial(revise, new_meaning=True))


class _Draft:
    """What is typed in this window, and the text that each part was begun from.

    A part that was not touched follows the stored codebook. One that was stays until it is saved
    or discarded, whatever page is visited and whatever a colleague saves.
    """

    def __init__(self, prefix: str, latest: dict[str, str]) -> None:
        self.latest, self.keys = latest, {part: f"{prefix}-{part}" for part in latest}
        self.begun_from: dict[str, str] = st.session_state.setdefault(prefix, {})
        for part, key in self.keys.items():
            if st.session_state.get(key) in (None, self.begun_from.get(part), latest[part]):
                self._reset(part)

    def _reset(self, part: str) -> None:
        if self.begun_from.get(part) != self.latest[part] or self.typed(part) != self.latest[part]:
            st.session_state[self.keys[part]] = self.begun_from[part] = self.latest[part]

    def typed(self, part: str) -> str | None:
        return st.session_state.get(self.keys[part])

    def changes(self) -> dict[str, Any]:
        return {
            part: self.typed(part) for part in self.keys if self.typed(part) != self.latest[part]
        }

    def overtaken(self) -> list[str]:
        """The changed parts of which someone else has saved another text meanwhile."""
        return [part for part in self.changes() if self.begun_from[part] != self.latest[part]]

    def discard(self) -> None:
        for part in self.keys:
            self._reset(part)


def _editor(bench: Bench, subject: int, latest: dict[str, str]) -> None:
    draft = _Draft(f"codebook-{bench.project.folder}-{subject}", latest)
    left, right = st.columns(2, gap="medium")
    for part, column, label, height, placeholder in [
        ("description", left, "Definition", 100, "News about crude oil"),
        ("examples", left, "Examples of relevant texts, one on each line", 140, None),
        ("instructions", right, "Rules", 256, "Cooking oils do not count."),
    ]:
        key = draft.keys[part]
        column.text_area(
            label, height=height, placeholder=placeholder, key=key, persist_state="session"
        )
    changes, overtaken = draft.changes(), draft.overtaken()
    with st.container(horizontal=True, vertical_alignment="center"):
        saved = st.button("Save as a new version", type="primary") and not overtaken
        if overtaken:
            # Its key holds what was shown, so a still newer version is not saved over unseen.
            shown = hash(tuple(latest.values()))
            saved = st.button("Save mine in its place", key=f"overrule-{shown}")
        if changes:
            st.button("Discard my changes", on_click=draft.discard, type="tertiary")
            st.caption("Not saved yet.")
    if overtaken:
        theirs = [f"{_PARTS[part]}:\n{latest[part]}" for part in overtaken]
        cause = (
            "Your text is not saved, since someone else has changed this meanwhile. It now reads:"
        )
        notice([cause, *theirs], "warning")
    if saved and changes:
        if "examples" in changes:
            changes["examples"] = [
                line for line in changes["examples"].splitlines() if line.strip()
            ]
        bench.project.revise(**changes)
        draft.begun_from |= {part: draft.typed(part) or "" for part in changes}
        st.rerun()
    elif saved:
        notice("Nothing was changed.")
