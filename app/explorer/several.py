"""Several comparisons side by side."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import streamlit as st

from docsieve.errors import StudyError
from docsieve.reports import figures
from docsieve.reports.comparison.contenders import contenders_by_study
from docsieve.workflows.comparison.results import Results
from widgets import studies
from widgets.charts import chart
from widgets.text import notice, title

_MOST = 6


def show(folders: Sequence[Path]) -> None:
    title("Studies side by side", "Does a method hold up on other corpora and subjects?")
    found = {}
    for folder, name in studies.names(folders).items():
        with suppress(StudyError):  # no comparison; its own page says why
            if len((results := Results.open(folder)).provenance()):
                found[name] = results
    own = [name for name, results in found.items() if results.has_documents]
    first = (own if own[1:] else list(found))[:4]
    names = st.multiselect("Studies", list(found), first, max_selections=_MOST)
    if chosen := {name: found[name] for name in names}:
        table = contenders_by_study(chosen)
        key = "● Held out, or as given. ○ Optimistic: picked with all the labels."
        if table["fewer_folds"].any():
            key += " A star: scored on fewer folds than the other learners."
        chart("Every method at its best", figures.across_studies(chosen), key)
        for name, results in chosen.items():
            notice([f"{name} – {results.title()}", *results.notes()[1:]])
