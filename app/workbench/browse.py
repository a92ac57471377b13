"""Searching and filtering the corpus, reading it, and correcting labels."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from docsieve.methods.query import parse
from widgets.excerpts import PER_PAGE, excerpts
from widgets.jobs import Job
from widgets.text import guarded, notice
from workbench.bench import Bench
from workbench.labelling import LABELS, coder_name, name_field
from workbench.subjects import subject_title

_FOUND_BY = {
    "Any": None,
    "The learner": "learner",
    "The keywords": "keywords",
    "The learner, not the keywords": "learner-only",
    "The keywords, not the learner": "keywords-only",
    "Both": "both",
    "Neither": "neither",
}
_LABELLED = {
    "Any": None,
    "Relevant": "relevant",
    "Not relevant": "irrelevant",
    "Unsure or disputed": "unsure",
    "Not labelled": "none",
}


def show(bench: Bench) -> None:
    about = "Read any document. Labels given here never count as a random sample."
    bench = subject_title(bench, "Browse", about)
    left, right = st.columns([3, 7], gap="medium")
    with left:
        filters = _filters(bench)
        name_field()
    with right:
        guarded(_results)(bench, filters)


def _filters(bench: Bench) -> dict[str, Any]:
    project = bench.project
    query = st.text_input("Search", key="search", placeholder="Keywords, or a query")
    found_by = st.selectbox("Found by", list(_FOUND_BY), key="found-by", filter_mode=None)
    label = st.selectbox("Labelled", list(_LABELLED), key="labelled", filter_mode=None)
    coders = sorted(set(project.labels()["coder"]) - {""})
    coder = st.selectbox("By coder", coders, None, placeholder="Anyone") if coders else None
    low, high = st.slider("The learner's score", 0.0, 1.0, (0.0, 1.0), 0.05)
    where = {}
    for column in st.multiselect("Columns to filter by", project.metadata().columns[1:]):
        hint = "A value, or a range as in 2001..2005"
        where[column] = st.text_input(f"`{column.replace('`', '')}`", placeholder=hint).strip()
    return {
        "query": query.strip() or None,
        "found_by": _FOUND_BY[found_by],
        "label": _LABELLED[label],
        "coder": coder,
        "min_score": low or None,
        "max_score": high if high < 1 else None,
        "where": {column: value for column, value in where.items() if value},
    }


def _listing(bench: Bench, filters: dict[str, Any]) -> Job:
    """This window's search. It stays as it is while labels are corrected, so nothing jumps."""
    version, job = (id(bench), repr(filters)), st.session_state.get("listing")
    if job is None or job.version != version:
        work = partial(bench.project.browse, **filters, texts=False, wait=False)
        job = st.session_state["listing"] = Job("Searching", partial(bench.in_turn, work), version)
    return job


def _results(bench: Bench, filters: dict[str, Any]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        count = st.empty()
        if st.button("Search again", type="tertiary", icon=":material/refresh:"):
            st.session_state.pop("listing", None)
    listing = _listing(bench, filters)
    ids = listing.result()["doc_id"]
    count.markdown(f"**{len(ids):,} of {len(bench.project):,} documents**, the most likely first")
    if listing.notes:
        notice(listing.notes)
    n_pages, place = -(-len(ids) // PER_PAGE), st.container()
    page = st.pagination(n_pages, key=f"pages-{id(listing)}") if n_pages > 1 else 1
    with place:
        _page(bench, ids.iloc[(page - 1) * PER_PAGE : page * PER_PAGE].tolist(), filters["query"])


@st.fragment
@guarded
def _page(bench: Bench, ids: list[str], search: str | None) -> None:
    def correct(doc_id: str, label: str) -> None:
        bench.project.correct({doc_id: LABELS[label]}, coder_name())

    rows = bench.in_turn(partial(bench.project.browse, doc_ids=ids, wait=False))
    rows = rows.sort_values("doc_id", key=lambda shown: shown.map(ids.index))
    documents = rows[["doc_id", "text"]].assign(
        about=[_about(row) for _, row in rows.iterrows()],
        label=rows["label"].fillna(""),
        locked=rows["audited"],
    )
    if rows["score"].notna().any():
        reasons = bench.in_turn(partial(bench.project.explain, rows["doc_id"], wait=False))
        documents["why"] = reasons["terms"].to_numpy()
        if search is None:  # or else the search's own matches are shown
            documents["passage"] = reasons["passage"].to_numpy()
    excerpts(documents, parse(search) if search else bench.query(), "browsed", on_label=correct)


def _about(row: pd.Series) -> str:
    metadata = row.iloc[row.index.get_loc("audited") + 1 :].dropna().head(3)
    parts = [f"{value!s:.40}" for value in metadata]
    if pd.notna(row["score"]):
        parts.append(f"score {row['score']:.2f}")
    if pd.notna(row["labelled_by"]) and row["labelled_by"]:
        parts.append(f"labelled by {row['labelled_by']}")
    if row["audited"]:
        parts.append("an audit's answer")
    return " · ".join(parts)
