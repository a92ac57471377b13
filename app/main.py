"""The explorer: all methods of a stored comparison side by side. Layout only."""

import sys
from pathlib import Path

import streamlit as st

from docsieve.corpus.writers import to_csv
from docsieve.errors import DocsieveError
from docsieve.reports.figures import MEASURE_NAMES, side_by_side
from docsieve.reports.tables import overview
from docsieve.store.study import find_studies
from docsieve.workflows.comparison.results import Results


def show_comparison(results: Results) -> None:
    """The figure, the table and where they came from."""
    st.text(results.title())
    scores = results.to_pandas()
    if scores.empty:
        st.info("No method has finished yet. Reload this page once one has.")
    else:
        measure = st.segmented_control(
            "Measure",
            list(MEASURE_NAMES),
            format_func=MEASURE_NAMES.__getitem__,
            default="f1",
            label_visibility="collapsed",
        )
        st.plotly_chart(side_by_side(results, measure or "f1"), config={"displaylogo": False})
        three_places = st.column_config.NumberColumn(format="%.3f")
        st.dataframe(
            overview(results),
            hide_index=True,
            height="content",
            column_config=dict.fromkeys(MEASURE_NAMES.values(), three_places),
        )
        st.download_button("Download all scores (CSV)", to_csv(scores), "scores.csv", "text/csv")
    for note in results.notes():
        st.text(note)
    with st.expander("Settings and provenance"):
        st.dataframe(results.provenance(), hide_index=True)
        st.json(results.settings(), expanded=1)


st.set_page_config(page_title="docsieve", layout="wide")
st.header("All methods side by side", anchor=False)
studies = find_studies(Path(sys.argv[1] if len(sys.argv) > 1 else "."))
if not studies:
    st.info(
        "There is no study in this folder. Make one with `docsieve demo` or `docsieve compare`."
    )
    st.stop()
try:
    show_comparison(Results.open(st.selectbox("Study", studies) if studies[1:] else studies[0]))
except DocsieveError as error:
    st.error("This study cannot be opened.")
    st.text(str(error))
