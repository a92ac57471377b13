"""Searching and filtering the corpus, reading it, and correcting labels."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from docsieve.methods.query import parse
from docsieve.project.labelling.coding import CHOSEN
from widgets.excerpts import PER_PAGE, excerpts
from widgets.jobs import Job
from widgets.text import guarded, notice
from workbench.bench import Bench
from workbench.filters import choose_filters
from workbench.labelling import LABELS, coder_name, name_field
from workbench.subjects import subject_title

_COLUMNS_SHOWN = 3  # of the metadata, unless more are filtered by


def show(bench: Bench) -> None:
    about = "Read any document. A label given here is final, and never counts as a random sample."
    bench = subject_title(bench, "Browse", about)
    left, right = st.columns([3, 7], gap="medium")
    with left:
        filters = choose_filters(bench)
        name_field()
    with right:
        guarded(_results)(bench, filters)


def _listing(bench: Bench, filters: dict[str, Any]) -> Job:
    """This window's search. It stays as it is while labels are corrected, so nothing jumps."""
    version, job = (id(bench), repr(filters)), st.session_state.get("listing")
    if job is None or job.version != version:
        work = partial(bench.project.browse, **filters, texts=False, wait=False)
        job = st.session_state["listing"] = Job("Searching", partial(bench.in_turn, work), version)
    return job


def _results(bench: Bench, filters: dict[str, Any]) -> None:
    has_just_arrived = "again" not in st.session_state  # a widget's state goes with its page
    with st.container(horizontal=True, vertical_alignment="center"):
        count = st.empty()
        again = st.button("Search again", "again", type="tertiary", icon=":material/refresh:")
    if again or has_just_arrived:
        st.session_state.pop("listing", None)
    listing = _listing(bench, filters)
    ids = listing.result()["doc_id"]
    count.markdown(f"**{len(ids):,} of {len(bench.project):,} documents**, the most likely first")
    if listing.notes:
        notice(list(dict.fromkeys(listing.notes)))
    n_pages, place = -(-len(ids) // PER_PAGE), st.container()
    page = st.pagination(n_pages, key=f"pages-{id(listing)}") if n_pages > 1 else 1
    with place:
        _page(bench, ids.iloc[(page - 1) * PER_PAGE : page * PER_PAGE].tolist(), filters)


@st.fragment
@guarded
def _page(bench: Bench, ids: list[str], filters: dict[str, Any]) -> None:
    search = filters["query"]
    rows = bench.in_turn(partial(bench.project.browse, doc_ids=ids, wait=False))
    rows = rows.sort_values("doc_id", key=lambda shown: shown.map(ids.index))
    documents = rows[["doc_id", "text"]].assign(
        about=[_about(row, list(filters["where"])) for _, row in rows.iterrows()],
        label=rows["label"].fillna(""),
        locked=rows["audited"],
        undo=rows["doc_id"].map(_own_corrections(bench)["mark"]).fillna(""),
    )
    if rows["score"].notna().any():
        reasons = bench.in_turn(partial(bench.project.explain, rows["doc_id"], wait=False))
        documents["why"] = reasons["terms"].to_numpy()
        if search is None:  # or else the search's own matches are shown
            documents["passage"] = reasons["passage"].to_numpy()
    query = parse(search) if search else bench.query()
    excerpts(documents, query, "browsed", partial(_correct, bench), partial(_undo, bench))


def _own_corrections(bench: Bench) -> pd.DataFrame:
    """By id, the last labels that are this coder's corrections, each with a ``mark`` of its own."""
    last = bench.project.labels().drop_duplicates("doc_id", keep="last").set_index("doc_id")
    own = last[(last["shown_by"] == CHOSEN) & (last["coder"].str.lower() == coder_name().lower())]
    return own.assign(mark=[f"{row.time} {row.label}" for row in own.itertuples()])


def _correct(bench: Bench, doc_id: str, label: str) -> None:
    if (
        _own_corrections(bench)["label"].get(doc_id) != LABELS[label]
    ):  # or Undo would take two clicks
        bench.project.correct({doc_id: LABELS[label]}, coder_name())


def _undo(bench: Bench, doc_id: str, mark: str) -> None:
    """Withdraw the label that the page showed, and after a double click no further one."""
    if _own_corrections(bench)["mark"].get(doc_id) == mark:
        bench.project.undo(coder_name(), doc_id=doc_id)


def _about(row: pd.Series, filtered: list[str]) -> str:
    metadata = row.iloc[row.index.get_loc("audited") + 1 :].dropna()
    first = [name for name in filtered if name in metadata]
    names = list(dict.fromkeys([*first, *metadata.index]))[: max(_COLUMNS_SHOWN, len(first))]
    parts = [f"{name}: {metadata[name]!s:.40}" for name in names]
    if pd.notna(row["score"]):
        parts.append(f"score {row['score']:.2f}")
    if pd.notna(row["labelled_by"]) and row["labelled_by"]:
        parts.append(f"labelled by {row['labelled_by']}")
    if row["audited"]:
        parts.append("an audit's answer")
    return " · ".join(parts)
