"""Topic models and their rules."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from docsieve.reports import figures
from docsieve.reports.canvas import MEASURE_NAMES
from docsieve.reports.comparison import curves
from docsieve.store.study import FIGURES_ONLY
from docsieve.workflows.comparison.results import Results
from explorer.missing import show_missing
from widgets.charts import chart, heading
from widgets.studies import subtitle
from widgets.text import guarded, notice, section, table, title

_HEADINGS = {
    "topic": "Topic",
    "relevant": "Share of relevant",
    "irrelevant": "Share of others",
    "probable": "Top terms",
    "frex": "FREX terms",
}


def show(results: Results) -> None:
    title("Topic rules", subtitle(results))
    if "topic_terms" not in results.detail_names():
        show_missing(results, "topic rules", "topics")
        return
    chart(
        "The best rules",
        figures.rules_by_size(results),
        "A rule retrieves the documents in which a few topics together reach a threshold. Each "
        "point is the best of all rules by F1, picked with all the labels, so it is optimistic.",
    )
    _one_model(results)


@st.fragment
@guarded
def _one_model(results: Results) -> None:
    rules = curves.best_rules(results).sort_values("f1", ascending=False, kind="stable")
    sizes = sorted(rules["n_topics"].unique().tolist())
    if results.has_documents:
        section("Try a rule", "It starts as the model's best.")
    size, *beside = st.columns([1, 4, 2], gap="medium")
    n_topics = size.selectbox("Topics (K)", sizes, sizes.index(rules["n_topics"].iloc[0]))
    best, topics = rules[rules["n_topics"] == n_topics].iloc[0], results.topics(n_topics)
    if results.has_documents:
        _own_rule(results, best, topics, *beside)
    else:
        rule = "The best rule is topics {topics} at {threshold:g}, with an F1 of {f1:.3f}."
        notice([rule.format(**best), FIGURES_ONLY])
        _all_rules(results, n_topics)
    heading(
        "The topics",
        topics,
        "Those most present in relevant documents come first. FREX terms are both frequent in a "
        "topic and exclusive to it.",
    )
    ordered = topics.sort_values("relevant", ascending=False)
    table(ordered[list(_HEADINGS)].rename(columns=_HEADINGS), 560)


def _own_rule(
    results: Results,
    best: pd.Series,
    topics: pd.DataFrame,
    picked: DeltaGenerator,
    cut: DeltaGenerator,
) -> None:
    names = {
        row.topic: f"{row.topic}: {', '.join(row.frex.split(', ')[:3])}"
        for row in topics.itertuples()
    }
    chosen = picked.multiselect(
        "Relevant topics",
        list(names),
        [int(topic) for topic in best["topics"].split("+")],
        format_func=names.__getitem__,
        wrap=True,
    )
    threshold = cut.slider("Threshold", 0.01, 1.0, max(float(best["threshold"]), 0.01), 0.01)
    if not chosen:
        return
    n_topics = len(topics)
    score = results.score_rule(n_topics, chosen, [threshold]).fillna(0).iloc[0]
    *cells, last = st.columns(4)
    for cell, (measure, name) in zip(cells, MEASURE_NAMES.items(), strict=True):
        cell.metric(name, f"{score[measure]:.3f}", border=True)
    last.metric("Retrieved", f"{score['tp'] + score['fp']:,.0f}", border=True)
    left, right = st.columns(2, gap="large")
    with left:
        chart(
            "Your topics at every threshold",
            figures.rule_thresholds(results, n_topics, chosen, threshold),
        )
    with right:
        _all_rules(results, n_topics)


def _all_rules(results: Results, n_topics: int) -> None:
    chart("All the rules of this model", figures.rule_distribution(results, n_topics))
