"""Browse's filters. Each fits its column's type, and stays set while the user is on other pages."""

from typing import Any

import pandas as pd
import streamlit as st

from docsieve.progress import Watcher, watched
from docsieve.project.retrieval.conditions import Offer, offer
from widgets.text import as_markdown
from workbench.bench import Bench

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
_MOST_OFFERED = 2000  # values in a menu; a rarer one can be typed


def choose_filters(bench: Bench) -> dict[str, Any]:
    """Lay out the filters, and give them as arguments of `Project.browse`."""
    project = bench.project
    coders = sorted(set(project.labels()["coder"]) - {""})
    query = st.text_input("Search", placeholder="Keywords, or a query", **_kept(bench, "search"))
    found_by = st.selectbox("Found by", list(_FOUND_BY), filter_mode=None, **_kept(bench, "found"))
    label = st.selectbox("Labelled", list(_LABELLED), filter_mode=None, **_kept(bench, "label"))
    coder = None
    if coders:
        coder = st.selectbox("By coder", coders, None, placeholder="Anyone", **_kept(bench, "by"))
    low, high = st.slider(
        "The learner's score", 0.0, 1.0, (0.0, 1.0), 0.05, **_kept(bench, "score")
    )
    metadata = project.metadata().iloc[:, 1:]
    columns = st.multiselect(
        "Columns to filter by", list(metadata), wrap=True, **_kept(bench, "columns")
    )
    where = {column: _condition(bench, metadata[column]) for column in columns}
    filters = {
        "query": query.strip() or None,
        "found_by": _FOUND_BY[found_by],
        "label": _LABELLED[label],
        "coder": coder,
        "min_score": low or None,
        "max_score": high if high < 1 else None,
        "where": {column: wanted for column, wanted in where.items() if wanted},
    }
    if any(filters.values()):
        st.button("Clear the filters", on_click=_clear, icon=":material/filter_alt_off:")
    return filters


def _kept(bench: Bench, name: str) -> dict[str, Any]:
    """The arguments with which a widget keeps its value, for this project."""
    n_cleared = st.session_state.get("n_cleared", 0)
    return {"key": f"filter {n_cleared} {bench.project.folder} {name}", "persist_state": "session"}


def _clear() -> None:
    st.session_state["n_cleared"] = st.session_state.get("n_cleared", 0) + 1


def _condition(bench: Bench, column: pd.Series) -> list[str]:
    (kind, values), name = _offer(column), as_markdown(str(column.name))
    if kind == "values":
        return st.multiselect(
            name,
            values[:_MOST_OFFERED],
            placeholder="Any",
            wrap=True,
            accept_new_options=len(values) > _MOST_OFFERED,
            **_kept(bench, f"values {column.name}"),
        )
    limits = []
    for (sign, words), end in zip([(">=", "from"), ("<=", "up to")], values, strict=True):
        label, kept = f"{name} {words}", _kept(bench, f"{sign} {column.name} {values}")
        if kind == "dates":
            # It opens at the column's own end, and a date left there keeps undated documents too.
            day = st.date_input(label, end, *values, format="YYYY-MM-DD", **kept)
            limit = None if day == end else day
        else:
            step, hint = 1 if isinstance(end, int) else 0.1, f"{end:.10g}"
            limit = st.number_input(label, value=None, step=step, placeholder=hint, **kept)
        if limit is not None:
            limits.append(f"{sign}{limit}")
    return limits


@st.cache_data(show_spinner=False, max_entries=32)
def _offer(column: pd.Series) -> Offer:
    with watched(Watcher()):  # the search says what there is to say of a column
        return offer(column)
