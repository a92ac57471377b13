"""The documents' columns, and a table that adds to them or corrects them."""

import streamlit as st

from docsieve.corpus.columns import find_optional_column
from docsieve.progress import Watcher, watched
from widgets.text import guarded, notice, section, title
from workbench.bench import Bench
from workbench.source import choose_table


def show(bench: Bench) -> None:
    title("Metadata", bench.project.describe())
    section("Add or correct columns", "Labels, retrievals and audits stay as they are.")
    guarded(_set)(bench)
    section("The first documents")
    st.dataframe(bench.project.metadata().head(50).astype("string"), hide_index=True)


def _set(bench: Bench) -> None:
    source = choose_table("A table with the ids of some or all documents, and their new values.")
    if source is None:
        return
    columns = list(source.table.columns)
    own = find_optional_column(source.table, "doc_id") or find_optional_column(source.table, "id")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        id = st.selectbox("Id", columns, columns.index(own) if own else None, width=240)
        asked = st.button("Store these columns", type="primary", disabled=id is None)
    with watched(watcher := Watcher(list(source.notes))):
        if asked and id is not None:
            bench.project.set_metadata(source.table, id=id)
    if watcher.notes:
        notice(watcher.notes, "good" if asked else "warning")
