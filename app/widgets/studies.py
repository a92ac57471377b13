"""Which studies there are, and which one is open. That is kept in the page's address."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import streamlit as st

import docsieve as ds
from docsieve.errors import InputError
from docsieve.shipped.replication import about
from docsieve.shipped.studies import FOLDERS, name_of
from docsieve.store.study import FILE_NAME, find_studies

_LONGEST_SHOWN = 80  # characters of a path

_opened_here: dict[Path, None] = {}


def typed_path(typed: str, home: Path = Path()) -> Path:
    """A path as people paste it; Windows copies one with quotation marks."""
    with _refusals(typed):
        return usable((home / Path(typed.strip().strip('"')).expanduser()).resolve())


def usable(path: Path) -> Path:
    """The path, unless the system refuses even to look there."""
    with _refusals(str(path)):
        (path / FILE_NAME).exists()
        path.resolve()
    return path


@contextmanager
def _refusals(path: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RuntimeError) as error:  # the last, for ~ and an unknown name
        reason = str(getattr(error, "strerror", None) or error).rstrip(".")
        shown = path[:_LONGEST_SHOWN] + "…" * (len(path) > _LONGEST_SHOWN)
        cause = f"The path {shown} cannot be used: {reason}."
        raise InputError(cause, "Check it, or give another.", kind="unusable_path") from error


def known(root: Path) -> list[Path]:
    """The studies in or below the root, in the folders opened since, and the shipped ones."""
    if asked := st.query_params.get("study"):
        with suppress(InputError):
            _opened_here[typed_path(asked)] = None
    found = (study for folder in [root, *_opened_here] for study in _within(folder))
    return list(dict.fromkeys([*found, *FOLDERS.values()]))


def _within(folder: Path) -> list[Path]:
    """A folder that is a study hides none of those in it, and one out of reach no others."""
    try:
        return [*find_studies(folder), *(file.parent for file in folder.glob(f"*/{FILE_NAME}"))]
    except OSError:
        return []


def current(first: Path | None) -> Path:
    """The study in the address; else this one, or a shipped one, which then goes there."""
    folder = first or FOLDERS["reuters"]
    if asked := st.query_params.get("study"):
        try:
            folder = next(iter(_within(typed_path(asked))), typed_path(asked))
        except InputError:  # its page says why
            return Path(asked)
    st.query_params["study"] = str(folder)
    return folder


def home() -> Any:
    """The page that leads on to the open study's first."""
    return st.Page(lambda: None, title="docsieve", url_path="home", default=True)


def go_to(folder: Path) -> None:
    """Open a study."""
    st.switch_page(home(), query_params={"study": str(folder)})


def names(folders: Sequence[Path]) -> dict[Path, str]:
    """Each study by its folder's name, or by its whole path where two share a name."""
    own = sorted(folder for folder in folders if not name_of(folder))
    counts = Counter(folder.name for folder in own)
    shipped = {folder: f"{name} (shipped)" for name, folder in FOLDERS.items()}
    return {f: f.name if counts[f.name] == 1 else str(f) for f in own} | shipped


def chooser(folders: Sequence[Path], folder: Path) -> None:
    """A menu of the studies."""
    named = names(list({*folders, folder}))
    st.session_state["study"] = folder
    st.selectbox(
        "Study",
        list(named),
        format_func=named.__getitem__,
        key="study",
        on_change=lambda: st.query_params.update(study=str(st.session_state["study"])),
        label_visibility="collapsed",
    )


def subtitle(results: "ds.Results | ds.TransferResults") -> str:
    """A study in one line, which says so if it is a shipped one."""
    name = name_of(results.folder)
    return f"{results.title()}. {about(name)}" if name else results.title()


def opener() -> None:
    """A field for the folder of a study that lies elsewhere."""

    def open_typed() -> None:
        if typed := st.session_state["folder"].strip():
            st.query_params["study"] = typed
        st.session_state["folder"] = ""

    st.text_input(
        "Open a study's folder",
        key="folder",
        on_change=open_typed,
        placeholder="Open a folder…",
        icon=":material/folder_open:",
        label_visibility="collapsed",
    )
