"""The query editor."""

from functools import partial
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from docsieve.errors import counted
from docsieve.methods.query import Query, Term, parse
from docsieve.methods.query import show as written
from docsieve.methods.query.editing import on_one_line, widened
from docsieve.methods.query.stored import usable_query
from docsieve.methods.query.tree import Split
from docsieve.progress import Watcher, watched
from widgets.excerpts import excerpts
from widgets.jobs import Job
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


class _Suggested(NamedTuple):
    job: Job
    field: str  # its key
    texts: list[str]  # the query that was asked about, and then as each added term left it


def show(bench: Bench) -> None:
    title("Query", "Keywords give the learner its start, and are highlighted while you label.")
    _editor(subject_editor(bench))


@st.fragment
@guarded
def _editor(bench: Bench) -> None:
    project, key = bench.project, f"query-{id(bench)}"
    _follow_stored(bench, key)
    field, action = st.columns([4, 1], vertical_alignment="bottom")
    typed = field.text_input("Keywords", key=key, live=True, persist_state="session")
    is_saved = bench.query() is not None and usable_query(typed) == bench.query()
    # Never disabled: the page may not have heard of the last keys yet.
    action.button(
        "Saved" if is_saved else "Save the query",
        "save",
        on_click=guarded(_save),
        args=[bench, key],
        type="secondary" if is_saved else "primary",
        width="stretch",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(_SYNTAX)
        with st.popover("Paste a list", type="tertiary", icon=":material/list:"):
            st.text_area("A keyword or phrase on each line", key="list", width=320)
            st.button("Use this list", on_click=_use_list, args=[key])
    if not typed.strip():
        return
    query = parse(typed)
    with st.spinner("Indexing the corpus…"), watched(watcher := Watcher()):
        found, keywords = project.search(typed), project.keyword_table(typed)
    _understood(query, watcher.notes)
    n_documents = len(project)
    left, right = st.columns([4, 3], gap="medium")
    with right:
        section("Matches in context")
        excerpts(found, query, "matches")
    with left:
        section(f"Matches: {len(found):,} of {n_documents:,} ({len(found) / n_documents:.1%})")
        table(keywords.filter(_HEADINGS).rename(columns=_HEADINGS), 380)
        _suggestions(bench, typed, key, found)


def _follow_stored(bench: Bench, key: str) -> None:
    """Put the stored keywords into the field, unless the user has typed others there."""
    stored = on_one_line(bench.project.settings()["keywords"] or "")
    typed, before = st.session_state.get(key), st.session_state.get(f"{key}-stored")
    if typed is None or typed == before != stored:
        st.session_state[key] = stored
    st.session_state[f"{key}-stored"] = stored


def _save(bench: Bench, key: str) -> None:
    """Store what the field holds now. If that is no query, the page says why."""
    if usable_query(typed := st.session_state[key].strip()):
        bench.project.revise(typed)


def _understood(query: Query, notes: list[Any]) -> None:
    """How the query is read, and apart from that, the keywords that find nothing."""
    distinct = list(dict.fromkeys(notes))
    is_pasted = isinstance(query, Split)
    with st.expander("How this database's search is read") if is_pasted else st.container():
        notice([note for note in distinct if note.kind != "unmatched_keywords"])
    for note in distinct:
        if note.kind == "unmatched_keywords":
            notice(note, "warning")


def _suggestions(bench: Bench, typed: str, key: str, found: pd.DataFrame) -> None:
    """They last while the query is the one that they are for, or is widened by them."""
    section("Suggested terms", "Words near your keywords, and from relevant documents they miss.")
    if st.button("Suggest terms"):
        job = Job("Looking for terms", partial(bench.project.suggest_terms, typed), typed)
        st.session_state["suggested"] = _Suggested(job, key, [typed])
    job, field, texts = st.session_state.get("suggested", (None, "", [""]))
    if (field, texts[-1]) != (key, typed):
        return
    if not job.wait():
        job.show_progress()
        return
    terms = job.future.result().drop_duplicates("term").set_index("term")["only_hits"]
    if texts[1:]:
        terms[:] = [_n_more(bench, term, found) for term in terms.index]
    if not terms.any():
        st.write("No term would add a document.")
    for term, n_more in terms[terms > 0].items():
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            st.button("Add", f"add-{term}", on_click=_add, args=[key, term])
            st.text(f"{term}: {counted(n_more, 'more document')}")


def _n_more(bench: Bench, word: str, found: pd.DataFrame) -> int:
    with watched(Watcher()):
        hits = bench.project.search(written(Term.of(word)))
    return int((~hits["doc_id"].isin(found["doc_id"])).sum())


def _use_list(key: str) -> None:
    st.session_state[key] = on_one_line(st.session_state["list"].splitlines())


def _add(key: str, word: str) -> None:
    if usable_query(st.session_state[key]):
        st.session_state[key] = widened(st.session_state[key], word)
        st.session_state["suggested"].texts.append(st.session_state[key])
