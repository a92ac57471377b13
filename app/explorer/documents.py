"""The documents that one method finds and another misses."""

import pandas as pd
import streamlit as st

from docsieve.reports.comparison.contenders import YOURS, contenders
from docsieve.reports.comparison.documents import groups, own_query, retrieved_by
from docsieve.store.study import FIGURES_ONLY
from docsieve.workflows.comparison.results import Results
from widgets.charts import heading
from widgets.excerpts import excerpts
from widgets.studies import subtitle
from widgets.text import as_markdown, notice, title


def show(results: Results) -> None:
    title("Documents", subtitle(results))
    if not results.has_documents:
        notice(FIGURES_ONLY)
        return
    names = contenders(results)["name"].tolist()
    if not names:
        notice("No method has finished yet. Reload this page once one has.")
        return
    with st.container(horizontal=True):
        first = st.selectbox("Compare", names, width=260)
        others = [name for name in names if name != first] or names
        second = st.selectbox(
            "with", others, others.index(YOURS) if YOURS in others else 0, key="with", width=260
        )
    left, right = st.columns(2, gap="large")
    documents, kinds = retrieved_by(results, first, second), groups(first, second)
    classes = [
        (left, True, "Relevant documents", "What a method does not retrieve is a false negative."),
        (right, False, "Irrelevant documents", "What a method retrieves is a false positive."),
    ]
    for column, relevant, name, about in classes:
        own = documents[documents["label"] == relevant]
        with column:
            heading(name, own, about)
            group = _choose_group(own, kinds, relevant)
            shown = own[own["retrieved_by"] == group]
            if shown.empty:
                st.write("There are none.")
            elif shown["text"].isna().all():
                notice("This study was stored without its texts. The CSV has the documents' ids.")
            else:
                excerpts(shown, own_query(results), f"documents-{relevant}-{kinds.index(group)}")
    st.caption(
        f"Of {len(documents):,} documents that both methods judged. A learner judged each document "
        "in the fold that held it out."
    )


def _choose_group(documents: pd.DataFrame, kinds: list[str], relevant: bool) -> str:
    """The user's choice outlasts a change of methods. Before one, a group that has documents."""
    counts = documents["retrieved_by"].value_counts().reindex(kinds, fill_value=0).tolist()
    usual, chosen = int(not relevant), f"group-{relevant}"
    opening = usual if counts[usual] else next((i for i, n in enumerate(counts) if n), usual)
    # The browser knows an option by its words, so other words need another widget.
    key = f"{chosen} {kinds} {counts}"
    place = st.radio(
        "Retrieved by",
        range(len(kinds)),
        st.session_state.get(chosen, opening),
        lambda place: f"{as_markdown(kinds[place])}: **{counts[place]:,}**",
        key,
        on_change=lambda: st.session_state.update({chosen: st.session_state[key]}),
    )
    return kinds[place]
