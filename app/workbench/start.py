"""Starting a project."""

import re
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import streamlit as st

from docsieve.corpus.corpus import Corpus
from docsieve.errors import InputError
from docsieve.project.project import Project
from docsieve.shipped.studies import name_of
from docsieve.store.study import FILE_NAME, find_studies
from widgets import jobs, studies
from widgets.text import section, title
from workbench.source import choose_corpus

_SOURCES = {"people": "People", "model": "A model"}
_PASSAGES = {"auto": "If texts are long", True: "Always", False: "Never"}
_ENCODERS = {
    "auto": "Words and meaning (downloads a model once, and catches up while you label)",
    "none": "Words alone (less computing; needs more labels)",
}


def show(root: Path) -> None:
    title("New project", "Find the documents about a subject, and learn how many you missed.")
    section("1. Your documents")
    if (corpus := choose_corpus()) is None:
        return
    answered_by = None
    if corpus.labels.notna().any():
        question = "Who gave the earlier labels? Only people's answers count as the truth."
        answered_by = st.radio(
            question, list(_SOURCES), None, _SOURCES.__getitem__, horizontal=True
        )
    section("2. What you are looking for")
    sought = _several_subjects() if st.toggle("Several subjects") else _one_subject()
    instructions = st.text_area(
        "Instructions for the coders", placeholder="What counts as relevant?"
    )
    section("3. Start")
    home = Path.cwd() if name_of(root) else root.parent if (root / FILE_NAME).exists() else root
    folder = st.text_input("The project's folder", str(_free_folder(home, corpus.name)))
    encoder = st.radio("The learner reads", list(_ENCODERS), format_func=_ENCODERS.__getitem__)
    passages = st.radio(
        "It scores each sentence", list(_PASSAGES), format_func=_PASSAGES.get, horizontal=True
    )
    overlap = st.slider("Share that a second coder labels too", 0, 100, 0, 5, "%d%%", width=420)
    if st.button("Start the project", type="primary"):
        settings = {
            **sought,
            "import_labels": bool(corpus.labels.notna().any()),
            "answered_by": answered_by,
            "instructions": instructions,
            "encoder": encoder,
            "passages": passages,
            "overlap": overlap / 100,
        }
        _create(_own_folder(folder, home), corpus, settings)


def _one_subject() -> dict[str, Any]:
    keywords = st.text_area(
        "Keywords", placeholder="oil, opec, crude prices, refiner* – or one on each line", height=70
    )
    description = st.text_input("Or a description, or both", placeholder="News about crude oil")
    return {"keywords": keywords.strip() or None, "description": description.strip() or None}


def _several_subjects() -> dict[str, Any]:
    typed = st.text_area(
        "A subject on each line, with its keywords after a colon",
        placeholder="oil: crude, opec\ngrain: wheat, corn",
    )
    lines = [line.partition(":") for line in typed.splitlines() if line.strip()]
    subjects = {name.strip(): keywords.strip() or None for name, _, keywords in lines}
    if len(subjects) < len(lines):
        raise InputError("Two lines name the same subject.", "Join their keywords on one line.")
    return {"subjects": subjects}


def _free_folder(home: Path, file_name: str) -> Path:
    stem = re.sub(r"[\W_]+", "-", file_name.partition(".")[0]).strip("-") or "my"
    folders = (home / f"{stem}-project{f'-{n}' if n > 1 else ''}" for n in count(1))
    return next(folder for folder in folders if not folder.exists())


def _own_folder(typed: str, home: Path) -> Path:
    """A folder for this project alone. A bare name is one beside the other projects."""
    folder = studies.typed_path(typed, home)
    if (folder / FILE_NAME).exists() and folder != home:
        raise InputError(f"{folder} already holds a study. Name another folder.")
    if folder in (home, *home.parents, Path.cwd()) or find_studies(folder):
        example = _free_folder(folder, "my")
        raise InputError(f"The project needs a folder of its own, such as {example}.")
    return folder


def _create(folder: Path, corpus: Corpus, settings: dict[str, Any]) -> None:
    hints = [settings.get(name) for name in ("keywords", "description", "subjects")]
    if not (any(hints) or corpus.labels.any()):
        raise InputError("Give keywords or a description, so that the learner has a start.")
    if settings["import_labels"] and not settings["answered_by"]:
        raise InputError("Say who gave the earlier labels.")

    work = partial(Project.create, folder, corpus, **settings)
    job = jobs.start((folder, "create"), "Storing the documents", work, version=object())
    if job.wait():
        jobs.forget((folder, "create"))
        job.result()  # an error is shown here, where the form is still filled in
    studies.go_to(folder)
