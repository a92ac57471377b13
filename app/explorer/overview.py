"""Which method to use, and what it costs."""

from html import escape

import streamlit as st

from docsieve.reports import figures
from docsieve.reports.comparison.choice import Choice, choice
from docsieve.reports.comparison.replication import with_published
from docsieve.reports.tables import overview
from docsieve.reports.verdict import reading
from docsieve.workflows.comparison.results import Results
from widgets.charts import chart, choose_measure, heading
from widgets.legend import method_key
from widgets.studies import subtitle
from widgets.text import notice, table, title

_PUBLISHED = "  \n✕ **Published** by Wankmüller (2022). *Replication* says where our work differs."


def show(results: Results) -> None:
    title("Which method to use", subtitle(results))
    _, *protocol = results.notes()
    methods = with_published(results)
    if methods.empty:
        notice(["No method has finished yet. Reload this page once one has.", *protocol])
        return
    if unfinished := [note for note in protocol if getattr(note, "kind", "") == "unfinished"]:
        notice(unfinished, "warning")
    verdict, *more = reading(results)
    notice(verdict, "verdict")
    if chosen := choice(results):
        _tiles(chosen)
    left, right = st.columns([3, 2], gap="large")
    with left:
        chart(
            "Every method at its best",
            figures.ranking(results),
            "F1 is 1 if a method finds every relevant document and nothing else. A bar runs from "
            "the worst to the best list, rule or fold.  \n"
            "● **Held out** or **as given**: what to expect on new documents.  \n"
            "○ **Optimistic**: picked with all the labels, and scored on the same documents."
            + (_PUBLISHED if "published" in methods else ""),
        )
    if more:
        with right:
            notice(more)
    costs = {
        "Cost in labels": figures.f1_by_labels,
        "Cost in time": figures.f1_by_time,
        "Precision and recall": figures.precision_recall,
    }
    for column, (name, draw) in zip(st.columns(3, gap="medium"), costs.items(), strict=True):
        with column:
            chart(name, draw(results).update_layout(showlegend=False, height=340))
    method_key(methods)
    st.caption(
        "Recall is the share of the relevant documents that a method finds; precision is the share "
        "of its finds that are relevant. Time is for one use, on the machine that ran the study."
    )
    heading("The scores", results.summary(), "M: terms added per keyword. K: topics in the model.")
    table(overview(results))
    _every_score(results)
    notice(protocol)
    with st.expander("What the methods are"):
        table(methods[["name", "method", "about"]].set_axis(["Method", "In code", ""], axis=1))
    _provenance(results)


@st.fragment
def _provenance(results: Results) -> None:
    """Filled only once it is opened, since its grid is slow to load."""
    expander = st.expander("Settings and provenance", on_change="rerun")
    if expander.open:
        expander.dataframe(results.provenance(), hide_index=True)
        expander.json(results.settings(), expanded=1)


def _tiles(chosen: Choice) -> None:
    tiles = "".join(
        f"<div><span>{escape(label)}</span><b>{escape(value)}</b><span>{escape(more)}</span></div>"
        for label, value, more in chosen.in_brief()
    )
    st.html(f'<div class="tiles">{tiles}</div>')


@st.fragment
def _every_score(results: Results) -> None:
    chart("Every list, rule and fold", figures.side_by_side(results, choose_measure()))
