"""Packets for coders on their own computers, and the gold that trains and checks them."""

from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from docsieve.errors import DocsieveError, counted
from docsieve.progress import Watcher, say, watched
from docsieve.project.labelling.gold import gold_table
from docsieve.project.project import Project
from docsieve.reports.project.team_tables import work_table
from docsieve.scratch import scratch_folder
from docsieve.store.team import GoldStore, PacketStore
from widgets.text import notice, section, table
from workbench.bench import Bench

_SHOWN = 200  # characters of a gold document


def show(bench: Bench) -> None:
    """Hand a round out and take it back."""
    left, right = st.columns(2, gap="large")
    with right:
        section(
            "Take back", "The files that the coders saved. The same file twice changes nothing."
        )
        _take_back(bench)
    with left:
        _hand_out(bench)
    if len(work := work_table(bench.project.coders())):
        section("Who still owes what")
        table(work)


def _take_back(bench: Bench) -> None:
    """Files leave the field once they are read, or every later round would bring them again."""
    turn = st.session_state.setdefault("returned-turn", 0)
    with st.container(key="returned"):
        files = st.file_uploader("Answers", "json", True, key=f"returned-{turn}")

    def add(path: Path) -> str:
        n_labels = bench.project.add_labels(path)
        return f"{counted(n_labels, 'label')} stored" if n_labels else "read"

    if files and st.button(f"Store {counted(len(files), 'file')}", type="primary"):
        st.session_state.pop("packets", None)  # that round is over
        st.session_state["returned-turn"] += 1
        st.session_state["returned-outcomes"] = bench, [_store(file, add) for file in files]
        st.rerun()
    owner, outcomes = st.session_state.get("returned-outcomes", (None, []))
    if owner is bench:
        for outcome in outcomes:
            notice(*outcome)


def _hand_out(bench: Bench) -> None:
    section(
        "Hand out",
        "A packet for each coder, with their share of the audit, of its check, or else of "
        "training. It opens in any browser, offline.",
    )
    project = bench.project
    study = project._subjects().first.log.study
    # As they were when the page opened, or a new name among them would empty the field.
    known = st.session_state.get("known-team") if "team" in st.session_state else None
    if known is None:
        known = st.session_state["known-team"] = list(PacketStore(study).items()["coder"].unique())
    team = st.multiselect(
        "The team",
        known,
        known,
        key="team",
        accept_new_options=True,
        placeholder="Type each name, and press Enter",
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        n = st.number_input("Documents", 1, value=None, placeholder="Their share", width=160)
        no_gold = gold_table(project._subjects()).empty
        practice = st.checkbox("A practice round", disabled=no_gold)

    if no_gold:
        st.caption("For practice and spot checks, add known answers under Gold.")
    elif practice:
        st.caption("Each will practise on gold documents, and see the answer after each.")
    forget = partial(st.session_state.pop, "returned-outcomes", None)
    if st.button("Write the packets", disabled=not team, type="primary", on_click=forget):
        st.session_state.pop("packets", None)
        with st.spinner("Writing…", show_time=True), watched(watcher := Watcher()):
            packed = bench.in_turn(lambda: _zipped(project, team, n, practice))
        st.session_state["packets"] = bench, packed, watcher.notes
    owner, packed, notes = st.session_state.get("packets", (None, b"", []))
    if owner is bench:
        notice(notes)
        if packed:
            st.download_button(
                "Download the packets",
                packed,
                "packets.zip",
                on_click="ignore",
                icon=":material/download:",
            )


def _zipped(project: Project, team: list[str], n: int | None, practice: bool) -> bytes:
    """A round's packets in one file, which is empty if nothing is due."""
    with scratch_folder() as folder, ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as packed:
        packets = project.hand_out(folder, team, n, practice=practice)
        for row in packets.itertuples():
            packed.write(row.file, name := Path(row.file).name)
            say(f"Send {name} to {row.coder}: {counted(row.n_documents, 'document')}.")
    return content.getvalue() if len(packets) else b""


def gold(bench: Bench) -> None:
    """Add gold documents, and list them."""
    section(
        "Gold documents",
        "Their answers are known. Coders practise on half of them, with the reason shown after "
        "each answer, and the rest are hidden in later packets. Give a table with the columns "
        "doc_id, label and reason, and one for each follow-up question. Browse shows the ids.",
    )
    file = st.file_uploader("A table of known answers", ["csv", "xlsx"], key="gold")
    if st.button("Add to the gold", disabled=file is None, type="primary") and file:
        add = bench.project.set_gold
        notice(*_store(file, lambda path: f"now {counted(add(path), 'gold document')}"))
    subjects = bench.project._subjects()
    if len(known := gold_table(subjects)):
        texts = subjects.first.documents.show(known["doc_id"].tolist())["text"].str[:_SHOWN]
        said = zip(known["label"], known["answers"], strict=True)
        rows = known[["subject", "doc_id", "label", "reason"]].assign(
            subject=known["subject"].map(subjects.names),
            label=[", ".join([label, *answers.values()]) for label, answers in said],
            text=texts.to_numpy(),
        )
        rows = rows.set_axis(["Subject", "Document", "Label", "Reason", "Text begins"], axis=1)
        table(rows if subjects.several else rows.drop(columns="Subject"), 420)
    elif len(GoldStore(subjects.first.log.study).table()):
        notice(
            "The codebook's meaning has changed, which ended the earlier gold. Check its answers "
            "against the new meaning, and add the table again.",
            "warning",
        )


def _store(file: UploadedFile, store: Callable[[Path], str]) -> tuple[list[str], str]:
    """What became of one file, and the kind of notice for it. A refusal holds up no other file."""
    try:
        with scratch_folder() as folder, watched(watcher := Watcher()):
            (path := folder / Path(file.name).name).write_bytes(file.getvalue())
            outcome = store(path)
    except DocsieveError as error:
        if error.kind == "no_column":  # this page has no field to name another in
            return [f"{error.message.cause} Rename a column in the file."], "error"
        return [error.message], "error"
    return [f"{file.name}: {outcome}.", *watcher.notes], ""
