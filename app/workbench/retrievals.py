"""Freezing the retrievals that an audit scores and an export holds."""

from functools import partial

import streamlit as st

from docsieve.methods import registry
from widgets.text import guarded, notice, table
from workbench.bench import Bench

_HEADINGS = {
    "subject": "Subject",
    "name": "Retrieval",
    "n_retrieved": "Documents",
    "n_labels": "Labels used",
}


def _freeze(bench: Bench, method: str, use_labels: bool = True) -> None:
    work = partial(bench.project.retrieve, method, use_labels=use_labels)
    bench.start("freeze", "Retrieving", work)


def show_retrievals(bench: Bench) -> None:
    """The frozen retrievals, and buttons that freeze the learner or another method."""
    guarded(bench.finish)("freeze")
    frozen = bench.project.retrievals()
    if len(frozen):
        table(frozen.filter(_HEADINGS).convert_dtypes().rename(columns=_HEADINGS))
    if "decision" in frozen:
        notice(
            [f"{row.name}: {row.decision}" for row in frozen.dropna(subset="decision").itertuples()]
        )
    behind = bench.project.learner_is_behind()
    if behind and "learner" in set(frozen["name"]):
        notice("The learner has changed since its retrieval was frozen.", "warning")
    elif not behind and "learner" not in set(frozen["name"]):
        notice(
            "The learner needs both relevant and irrelevant labels. Go on under Label.", "warning"
        )
    with st.container(horizontal=True):
        st.button(
            "Retrieve with the learner",
            on_click=_freeze,
            args=[bench, "learner"],
            disabled=not behind,
        )
        st.button(
            "Fine-tune as a final step",
            on_click=_freeze,
            args=[bench, "finetuned"],
            help="Takes minutes. A small language model is used only if your labels show a gain.",
        )
        with st.popover("Add another method"):
            _other_methods(bench)


def _other_methods(bench: Bench) -> None:
    method = st.selectbox("Method", registry.names(), width=320)
    st.caption(registry.get(method).summary)
    use_labels = st.toggle(
        "Let labels overrule it", value=True, help="Turn this off to score a query on its own."
    )
    st.button("Retrieve with it", on_click=_freeze, args=[bench, method, use_labels])
