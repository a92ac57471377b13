"""A figure with its data to download."""

import re
from collections.abc import Callable, Mapping
from typing import TypeAlias

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from docsieve.corpus.writers import to_csv
from docsieve.project.state.settings import FIRST_SUBJECT
from docsieve.reports import canvas
from docsieve.reports.canvas import MEASURE_NAMES
from docsieve.reports.project.finding_text import with_subject

Data: TypeAlias = pd.DataFrame | Callable[[], pd.DataFrame]


def _file_stem(name: str, data: Data) -> str:
    subject = "" if callable(data) else data.attrs.get("subject", "")
    words = name if subject == FIRST_SUBJECT else f"{subject} {name}"
    return re.sub(r"\W+", "-", words.lower()).strip("-")


def heading(name: str, data: Data, about: str = "") -> None:
    """A heading, with a button that downloads what lies under it. A result names its subject."""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.subheader(name, anchor=False)
        st.download_button(
            "CSV",
            lambda: to_csv(with_subject(data() if callable(data) else data)).encode("utf-8-sig"),
            f"{_file_stem(name, data)}.csv",
            "text/csv",
            key=f"csv-{name}",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
    if about:
        st.caption(about)


def chart(name: str, figure: go.Figure, about: str = "") -> None:
    """A figure under a `heading` that downloads the table it was drawn from, and how to read it."""
    options = {
        "displaylogo": False,
        "showSendToCloud": False,
        "modeBarButtons": [["toImage", "resetScale2d"]],
        "toImageButtonOptions": {"format": "svg", "filename": name},
    }
    with st.container(gap=None):
        heading(name, canvas.data(figure))
        st.plotly_chart(figure, key=f"plot-{name}", config=options)
        if about:
            st.caption(about)


def unseen_chart() -> None:
    """An empty, hidden figure, for which the browser loads Plotly."""
    st.container(key="unseen").plotly_chart({"data": [{"type": "scatter"}]})


def choose_measure(names: Mapping[str, str] = MEASURE_NAMES) -> str:
    """A button for each measure."""
    return st.segmented_control(
        "Measure",
        list(names),
        format_func=names.__getitem__,
        default=next(iter(names)),
        required=True,
        label_visibility="collapsed",
    )
