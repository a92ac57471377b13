"""Getting a reader's answers: from a server, after a preview, or from a file."""

import os
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import streamlit as st

from docsieve.errors import counted
from docsieve.methods.llm.language_model import LanguageModel
from docsieve.project.project import Project
from docsieve.project.retrieval import runs
from docsieve.project.retrieval.asking import USUAL_NUMBER
from docsieve.scratch import scratch_folder
from widgets import jobs
from widgets.text import guarded, notice
from workbench.bench import Bench

_KEPT: dict[str, Any] = {"persist_state": "session"}  # while a run or another page hides the form


def _key(bench: Bench, *parts: str) -> str:
    """A name that every tab has for this subject."""
    return repr((str(bench.project.folder.resolve()), bench.project.subjects()[0], *parts))


def is_asking(bench: Bench) -> bool:
    """Whether a model is being asked now. If so, this shows how far it is, and can stop it."""
    job, folder = jobs.find(_key(bench)), bench.project.folder
    if job is None or job.wait():
        if runs.under_way(folder):
            notice("A model is being asked for this project, by another program or subject.")
            st.button("Stop it", on_click=runs.stop, args=[folder])
        return False
    job.show_progress()
    st.button("Stopping" if job.stopping else "Stop", on_click=job.stop, disabled=job.stopping)
    st.caption("Every answer is kept as it arrives, and you can resume from there.")
    return True


def add_answers(bench: Bench) -> None:
    """Any unfinished request, then both ways, folded away once there is a reader."""
    guarded(_outcome)(bench)
    readers = bench.project.readers()
    for reader in readers[readers["n_left"] > 0].itertuples():
        guarded(_resume)(bench, reader.reader, reader.n_left)
    with st.expander("Ask a language model", expanded=readers.empty):
        guarded(_ask)(bench)
    with st.expander("Add answers that were made elsewhere"):
        guarded(_upload)(bench)


def forget_outcome(bench: Bench) -> None:
    """No longer say how the last run ended."""
    if (job := jobs.find(_key(bench))) and job.future.done():
        jobs.forget(_key(bench))
        st.session_state.pop(_key(bench, "previewed"), None)


def _outcome(bench: Bench) -> None:
    if job := jobs.find(_key(bench)):
        for kind, style in (("usage", ""), ("no_answer", "warning")):
            if notes := [note for note in job.notes if getattr(note, "kind", "") == kind]:
                notice(notes, style)
        notice(f"Answers stored: {job.result()['n_answered']:,}.", "good")


def _start(bench: Bench, work: Callable[[Project], Any], click: Hashable) -> None:
    """Start a run, unless one is under way or this click has started one."""
    # A project of its own has its own learner, so that coders need not wait for this one.
    project = Project.open(bench.project.folder)[bench.project.subjects()[0]]
    jobs.start(_key(bench), "Asking", partial(work, project), click, alone=True)
    st.rerun()


def _server(key: str) -> dict[str, Any]:
    url = st.text_input(
        "Server", placeholder="http://localhost:11434/v1", width=300, key=f"{key} url", **_KEPT
    )
    key_variable = st.selectbox(
        "Key",
        sorted(name for name in os.environ if name.endswith("_API_KEY")),
        None,
        placeholder="None",
        help="An environment variable whose name ends in `_API_KEY`, set before the start.",
        width=200,
        key=f"{key} key_variable",
        **_KEPT,
    )
    return {"url": url.strip(), "key_variable": key_variable}


def _resume(bench: Bench, reader: str, n_left: int) -> None:
    key = _key(bench, "resume", reader)
    for name, value in st.session_state.pop(f"{key} sent to", {}).items():
        st.session_state[f"{key} {name}"] = value
    with st.container(border=True, key=f"resume {key}"):
        notice(
            f"{reader} has {counted(n_left, 'document')} left. Its prompt and settings are kept."
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            server = _server(key)
            if st.button("Resume", key=key, type="primary"):
                _start(bench, lambda project: project.resume_reader(reader, **server), uuid4())


def _ask(bench: Bench) -> None:
    """Send is read in the same pass as the form, and works only if the form is as previewed."""
    key = _key(bench, "previewed")
    settings, work = _form(_key(bench, "form"), len(bench.project))
    if st.button("Preview"):
        st.session_state[key] = (settings, work), uuid4()
    previewed, click = st.session_state.get(key, (None, None))
    if previewed is None or ((job := jobs.find(_key(bench))) and job.version == click):
        return
    if previewed != (settings, work):
        st.caption("The form has changed. Preview it again.")
        st.button("Send", disabled=True)
        return
    request: dict[str, Any] = work | {"model": LanguageModel(**settings)}
    preview = partial(bench.project.ask, **request, preview=True)
    job = bench.start(("preview", click), "Choosing the documents", preview, bench.version())
    plan = job.result()
    notice(job.notes)
    st.code(plan["prompt"], None, wrap_lines=True)
    label = f"Send {counted(plan['n_documents'], 'document')}"
    if st.button(label, type="primary", disabled=not plan["n_documents"]):
        server = {name: settings[name] for name in ("url", "key_variable")}
        st.session_state[f"{_key(bench, 'resume', plan['reader'])} sent to"] = server
        _start(bench, lambda project: project.ask(**request), click)


def _form(key: str, n_documents: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """The arguments of `LanguageModel`, and the others of `Project.ask`, as the page shows them."""

    def kept(name: str) -> dict[str, Any]:
        return {"key": f"{key} {name}", **_KEPT}

    def limit(label: str, least: int, most: int | None = None, step: int = 1) -> dict[str, int]:
        name = label.lower().replace(" ", "_")
        usual = int(getattr(LanguageModel, name))
        return {name: st.number_input(label, least, most, usual, step, **kept(name))}

    with st.container(horizontal=True):
        model = st.text_input("Model", placeholder="llama3.2", width=200, **kept("model"))
        settings = {"model": model.strip(), **_server(key)}
        usual = min(USUAL_NUMBER, n_documents)
        n = st.number_input("Documents", 1, n_documents, usual, 100, width=150, **kept("n"))
    with st.expander("The prompt, and further settings", type="compact"):
        settings["prompt"] = st.text_area("Prompt", LanguageModel.prompt, **kept("prompt"))
        with st.container(horizontal=True):
            name = st.text_input("Name", placeholder="The model's", **kept("name")).strip()
            settings |= limit("Examples", 0, 100) | limit("Context", 512, step=1024)
            settings |= limit("Max tokens", 16, step=1024)
            settings |= limit("Concurrency", 1, 256) | limit("Timeout", 1)
        again = "Ask again where it refused, broke the format or reached the cap."
        retry = st.checkbox("Retry", help=again, **kept("retry"))
    return settings, {"n": n, "name": name or None, "retry": retry}


def _upload(bench: Bench) -> None:
    upload = st.file_uploader("A table with doc_id, relevant and perhaps score")
    name = st.text_input("Whose they are", placeholder="The file's name", width=260).strip()
    pressed = st.button("Add the answers", disabled=upload is None)
    if upload is None:
        return

    def add() -> int:
        with scratch_folder() as folder:
            file = folder / Path(upload.name).name
            file.write_bytes(upload.getbuffer())
            return bench.project.add_predictions(file, name or None)

    version = (upload.file_id, name)
    if pressed:
        bench.forget("upload")
        bench.start("upload", "Storing the answers", add, version, learns=False)
    if (job := bench.job("upload")) and job.version == version:
        notice(f"Answers stored: {job.result():,}.", "good")
        if job.notes:
            notice(job.notes, "warning")
