"""Getting a reader's answers: from a server, after a preview, or from a file."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from docsieve.errors import counted
from docsieve.methods.llm.language_model import LanguageModel
from docsieve.project.project import Project
from docsieve.project.retrieval.asking import USUAL_NUMBER
from docsieve.scratch import scratch_folder
from widgets.text import guarded, notice
from workbench.bench import Bench


def is_asking(bench: Bench) -> bool:
    """Whether a model is being asked now. If so, this shows how far it is, and can stop it."""
    job = bench.job("ask")
    if job is None or job.wait():
        return False
    job.show_progress()
    st.button("Stopping" if job.stopping else "Stop", on_click=job.stop, disabled=job.stopping)
    st.caption("Every answer is kept as it arrives, and asking again goes on from there.")
    return True


def add_answers(bench: Bench) -> None:
    """Both ways, folded away once there is a reader."""
    guarded(_outcome)(bench)
    is_first = bench.project.readers().empty
    with st.expander("Ask a language model", expanded=is_first):
        guarded(_ask)(bench)
    with st.expander("Add answers that were made elsewhere"):
        guarded(_upload)(bench)


def _outcome(bench: Bench) -> None:
    if job := bench.job("ask"):
        notice(f"Answers stored: {job.result()['n_answered']:,}.", "good")
        if notes := [note for note in job.notes if getattr(note, "kind", "") == "no_answer"]:
            notice(notes, "warning")


def _ask(bench: Bench) -> None:
    key = f"request-{bench.project.folder}-{bench.subject}"
    if request := _request(len(bench.project)):
        st.session_state[key] = request
    if not (request := st.session_state.get(key)):
        return
    preview = partial(bench.project.ask, **request, preview=True)
    job = bench.start("preview", "Choosing the documents", preview, (request, bench.version()))
    plan = job.result()
    notice(job.notes)
    st.code(plan["prompt"], None, wrap_lines=True)

    def send() -> None:
        del st.session_state[key]
        bench.forget("ask")
        # A project of its own has its own learner, so that coders need not wait for this one.
        project = Project.open(bench.project.folder)[bench.project.subjects()[0]]
        bench.start("ask", "Asking", partial(project.ask, **request), learns=False)

    label = f"Send {counted(plan['n_documents'], 'document')}"
    st.button(label, on_click=send, type="primary", disabled=not plan["n_documents"])


def _request(n_documents: int) -> dict[str, Any] | None:
    """The arguments of `Project.ask`, when the form has just been sent."""
    with st.form("ask", border=False):
        with st.container(horizontal=True):
            model = st.text_input("Model", placeholder="llama3.2", width=200)
            url = st.text_input("Server", placeholder="http://localhost:11434/v1", width=300)
            key_variable = st.selectbox(
                "Key",
                sorted(name for name in os.environ if name.endswith("_API_KEY")),
                None,
                placeholder="None",
                help="An environment variable whose name ends in `_API_KEY`, set before the start.",
                width=200,
            )
            usual = min(USUAL_NUMBER, n_documents)
            n = st.number_input("Documents", 1, n_documents, usual, 100, width=150)
        with st.expander("The prompt, and further settings", type="compact"):
            prompt = st.text_area("Prompt", LanguageModel.prompt)
            with st.container(horizontal=True):
                name = st.text_input("Name", placeholder="The model's").strip()
                limits: dict[str, Any] = {
                    "examples": st.number_input("Examples", 0, 100, LanguageModel.examples),
                    "context": st.number_input("Context", 512, None, LanguageModel.context, 1024),
                    "concurrency": st.number_input(
                        "Concurrency", 1, 256, LanguageModel.concurrency
                    ),
                    "timeout": st.number_input("Timeout", 1, None, int(LanguageModel.timeout)),
                }
            retry = st.checkbox("Ask again where it refused, or broke the format")
        if not st.form_submit_button("Preview"):
            return None
    reader = LanguageModel(
        model.strip(), url.strip(), key_variable=key_variable, prompt=prompt, **limits
    )
    return {"model": reader, "n": n, "name": name or None, "retry": retry}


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
            return bench.project.add_predictions(file, name or file.stem)

    version = (upload.file_id, name)
    if pressed:
        bench.start("upload", "Storing the answers", add, version, learns=False)
    if (job := bench.job("upload")) and job.version == version:
        notice(f"Answers stored: {job.result():,}.", "good")
        if job.notes:
            notice(job.notes, "warning")
