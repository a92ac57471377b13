"""The query editor."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from docsieve.methods.query import Or, Term, parse, separate_lines
from docsieve.methods.query import show as written
from docsieve.progress import Watcher, watched
from widgets.excerpts import excerpts
from widgets.text import guarded, notice, section, table, title
from workbench.bench import Bench
from workbench.subjects import subject_editor

_SYNTAX = (
    'Separate keywords with commas or `OR`. `oil*` matches any ending, `"crude oil"` a phrase; '
    "combine with `AND`, `NOT`, `W/5` (within five words) and parentheses. Or paste a search from "
    "Nexis, Factiva, Web of Science, Scopus, PubMed, Ovid, EBSCO or ProQuest."
)
_HEADINGS = {
    "term": "Keyword",
    "hits": "Hits",
    "only_hits": "Only this one",
    "labelled": "Labelled",
    "relevant": "Relevant",
}


def show(bench: Bench) -> None:
    title("Query", "Keywords give the learner its start, and are highlighted while you label.")
    _editor(subject_editor(bench))


@st.fragment
@guarded
def _editor(bench: Bench) -> None:
    project, saved, key = bench.project, bench.query(), f"query-{id(bench)}"
    st.session_state.setdefault(key, written(saved) if saved else _refused(bench))
    field, action = st.columns([5, 1], vertical_alignment="bottom")
    typed = field.text_input("Keywords", key=key, live=True, persist_state="session")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(_SYNTAX)
        with st.popover("Paste a list", type="tertiary", icon=":material/list:"):
            st.text_area("A keyword or phrase on each line", key="list", width=320)
            st.button("Use this list", on_click=_use_list, args=[key])
    if not typed.strip():
        return
    query = parse(typed)
    action.button(
        "Saved" if query == saved else "Save the query",
        on_click=project.revise,
        args=[typed],
        disabled=query == saved,
        type="primary",
        width="stretch",
    )
    with st.spinner("Indexing the corpus…"), watched(watcher := Watcher()):
        found, keywords = project.search(typed), project.keyword_table(typed)
    _understood(watcher.notes)
    n_documents = len(project)
    left, right = st.columns([2, 3], gap="large")
    with right:
        section("Matches in context")
        excerpts(found, query, "matches")
    with left:
        section(f"Matches: {len(found):,} of {n_documents:,} ({len(found) / n_documents:.1%})")
        table(keywords.filter(_HEADINGS).rename(columns=_HEADINGS), 380)
        _suggestions(bench, typed, key)


def _refused(bench: Bench) -> str:
    """Stored keywords that are no query, on one line to be mended; "" if there are none."""
    keywords = bench.project.settings()["keywords"] or ""
    return ", ".join(
        separate_lines(keywords.split("\n") if isinstance(keywords, str) else keywords)
    )


def _understood(notes: list[Any]) -> None:
    """How the query is read, and apart from that, the keywords that find nothing."""
    distinct = list(dict.fromkeys(notes))
    notice([note for note in distinct if note.kind != "unmatched_keywords"])
    for note in distinct:
        if note.kind == "unmatched_keywords":
            notice(note, "warning")


def _suggestions(bench: Bench, typed: str, key: str) -> None:
    section("Suggested terms", "Words near your keywords, and from relevant documents they miss.")
    if st.button("Suggest terms"):
        bench.forget("suggest")
        work = partial(bench.project.suggest_terms, typed)
        bench.start("suggest", "Looking for terms", work, learns=False)
    if not (job := bench.job("suggest")):
        return
    if not job.wait():
        job.show_progress()
        return
    terms: pd.DataFrame = job.future.result().drop_duplicates("term")
    if terms.empty:
        st.write("No term would add a document.")
    for row in terms.itertuples():
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            st.button("Add", f"add-{row.Index}", on_click=_add, args=[key, row.term])
            st.text(f"{row.term}: {row.only_hits:,} more documents")


def _use_list(key: str) -> None:
    st.session_state[key] = ", ".join(separate_lines(st.session_state["list"].splitlines()))


def _add(key: str, word: str) -> None:
    widened = written(Or((parse(st.session_state[key]), Term.of(word))))
    st.session_state[key] = written(parse(widened))
