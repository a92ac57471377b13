"""The documents that one method finds and another misses."""

from functools import partial

import pandas as pd
import streamlit as st

from docsieve.reports.comparison.contenders import YOURS, contenders
from docsieve.reports.comparison.documents import GROUPS, own_query, retrieved_by
from docsieve.store.study import FIGURES_ONLY
from docsieve.workflows.comparison.results import Results
from widgets.charts import heading
from widgets.excerpts import excerpts
from widgets.studies import subtitle
from widgets.text import notice, title


def show(results: Results) -> None:
    title("Documents", subtitle(results))
    if not results.has_documents:
        notice(FIGURES_ONLY)
        return
    methods = contenders(results).set_index("name")
    if methods.empty:
        notice("No method has finished yet. Reload this page once one has.")
        return
    names = methods.index.tolist()
    with st.container(horizontal=True):
        first = st.selectbox("Compare", names, width=260)
        others = [name for name in names if name != first] or names
        second = st.selectbox(
            "with", others, others.index(YOURS) if YOURS in others else 0, width=260
        )
    words = dict(zip(GROUPS, [f"Only {first}", f"Only {second}", "Both", "Neither"], strict=True))
    left, right = st.columns(2, gap="large")
    documents = retrieved_by(
        results, *(tuple(methods.loc[name, ["method", "variant"]]) for name in (first, second))
    )
    classes = [
        (left, True, "Relevant documents", "What a method does not retrieve is a false negative."),
        (right, False, "Irrelevant documents", "What a method retrieves is a false positive."),
    ]
    for column, relevant, name, about in classes:
        own = documents[documents["label"] == relevant]
        counts = own["retrieved_by"].value_counts()
        opening = GROUPS[0 if relevant else 1]
        if len(own) and not counts.get(opening, 0):
            opening = next(group for group in GROUPS if counts.get(group, 0))
        with column:
            heading(name, own, about)
            group = st.radio(
                "Retrieved by",
                GROUPS,
                GROUPS.index(opening),
                partial(_counted, words, counts),
                key=f"group-{relevant}",
            )
            shown = own[own["retrieved_by"] == group]
            if shown.empty:
                st.write("There are none.")
            elif shown["text"].isna().all():
                notice("This study was stored without its texts. The CSV has the documents' ids.")
            else:
                excerpts(shown, own_query(results), f"documents-{relevant}")
    st.caption(
        f"Of {len(documents):,} documents that both methods judged. A learner judged each document "
        "in the fold that held it out."
    )


def _counted(words: dict[str, str], counts: pd.Series, group: str) -> str:
    return f"{words[group]}: **{counts.get(group, 0):,}**"
