"""A button for a file that is written once it is asked for."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from time import sleep
from typing import Any, NamedTuple

import streamlit as st

from docsieve.errors import DocsieveError
from docsieve.progress import Watcher, watched
from docsieve.scratch import scratch_folder
from widgets.text import notice

_ICON, _MIME = ":material/download:", "application/octet-stream"


class _Written(NamedTuple):
    content: bytes
    notes: list[str]
    beside: dict[str, bytes]  # further files, by name


@st.fragment
def download(label: str, file_name: str, write: Callable[[Path], Any], beside: str = "") -> None:
    """Streamlit writes the file in a thread that cannot draw, so the page waits for word from it.

    ``beside`` labels the button for a second file that ``write`` may leave.
    """
    pending: dict[str, Future[_Written]] = st.session_state.setdefault("downloads", {})

    def content() -> bytes:
        outcome: Future[_Written] = Future()
        try:
            with watched(watcher := Watcher()), scratch_folder() as folder:
                write(folder / file_name)
                files = {file.name: file.read_bytes() for file in folder.iterdir()}
            asked = files.pop(file_name)
            outcome.set_result(_Written(asked, watcher.notes, files))
            return asked
        except Exception as error:
            outcome.set_exception(error)
            raise
        finally:
            pending[label] = outcome

    if st.download_button(label, content, file_name, _MIME, key=label, icon=_ICON):
        with st.spinner("Writing…", show_time=True):
            place = st.empty()
            while label not in pending:
                sleep(0.2)
                place.empty()  # lets Streamlit end this run, should the user go on
    if outcome := pending.pop(label, None):
        _show(outcome, file_name, beside)


def _show(outcome: Future[_Written], file_name: str, beside: str) -> None:
    if error := outcome.exception():
        notice(error.message if isinstance(error, DocsieveError) else repr(error), "error")
        return
    asked, notes, files = outcome.result()
    # Streamlit drops a file that no button holds after two runs, maybe before the browser has it.
    st.download_button("Save it again", asked, file_name, _MIME, on_click="ignore", type="tertiary")
    if notes:
        notice(notes)
    for name, content in files.items():
        st.download_button(beside, content, name, on_click="ignore", type="primary", icon=_ICON)
