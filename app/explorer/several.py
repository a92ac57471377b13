"""Several comparisons side by side."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from docsieve.errors import DocsieveError
from docsieve.reports import figures
from docsieve.reports.comparison.contenders import contenders, contenders_by_study
from docsieve.store.study import Study
from docsieve.workflows.comparison.results import Results
from widgets import studies
from widgets.charts import chart
from widgets.text import notice, title

_MOST = 6


def show(folders: Sequence[Path]) -> None:
    title("Studies side by side", "Does a method hold up on other corpora and subjects?")
    found, problems = {}, list[str]()
    for folder, name in studies.names(folders).items():
        with _leaving_out(name, problems):
            is_comparison = Study(folder).kind() == "comparison"
            if is_comparison and len((results := Results.open(folder)).provenance()):
                found[name] = results
    own = [name for name, results in found.items() if results.has_documents]
    first = (own if own[1:] else list(found))[:4]
    notes = {}
    for name in st.multiselect("Studies", list(found), first, max_selections=_MOST):
        with _leaving_out(name, problems):
            contenders(found[name])  # which reads all that the figure needs
            notes[name] = [f"{name} – {found[name].title()}", *found[name].notes()[1:]]
    if chosen := {name: found[name] for name in notes}:
        key = "● Held out, or as given. ○ Optimistic: picked with all the labels."
        if contenders_by_study(chosen)["fewer_folds"].any():
            key += " A star: scored on fewer folds than the other learners."
        chart("Every method at its best", figures.across_studies(chosen), key)
    if problems:
        notice(problems, "warning")
    for paragraphs in notes.values():
        notice(paragraphs)


@contextmanager
def _leaving_out(name: str, problems: list[str]) -> Iterator[None]:
    """A study that cannot be read costs the page only that study."""
    try:
        yield
    except DocsieveError as error:
        problems.append(f"{name} is left out. {error}")
