"""Words that may come from a user. Streamlit's own elements would read them as Markdown."""

import re
from collections.abc import Callable, Sequence
from functools import wraps
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from docsieve.errors import DocsieveError, QueryError
from docsieve.messages import worded, worded_in
from widgets.syntax import AppSyntax, syntax_for


def as_markdown(text: str) -> str:
    """For a widget's label, which Streamlit reads as Markdown: the text as it is."""
    # It finds links and emoji even among escaped characters, but not across a word joiner.
    plain = re.sub(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=@)", "\u2060", " ".join(text.split()))
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", plain)


def title(heading: str, subtitle: str = "") -> None:
    """A page's heading."""
    st.html(f'<h1 class="title">{escape(heading)}</h1><p class="subtitle">{escape(subtitle)}</p>')


def section(heading: str, about: str = "") -> None:
    """A heading of the app's own, and how to read what follows."""
    st.subheader(heading, anchor=False)
    if about:
        st.caption(about)


def notice(paragraphs: str | Sequence[str], kind: str = "") -> None:
    """A box; ``kind`` is a class in ``page.css``."""
    parts = [paragraphs] if isinstance(paragraphs, str) else paragraphs
    body = "".join(f"<p>{escape(worded(part, syntax_for(part)))}</p>" for part in parts)
    role = "alert" if kind in ("error", "query") else "note"
    st.html(f'<div class="notice {kind}" role="{role}">{body}</div>')


def guarded(show: Callable[..., None]) -> Callable[..., None]:
    """The same layout, which ends in a notice if it meets an error that the user can mend."""

    @wraps(show)
    def shown(*arguments: Any) -> None:
        try:
            with worded_in(AppSyntax()):
                show(*arguments)
        except DocsieveError as error:
            notice(error.message, "query" if isinstance(error, QueryError) else "error")

    return shown


def table(rows: pd.DataFrame, height: int | None = None) -> None:
    """A table that wraps its text, and scrolls past ``height`` pixels."""

    def cell(value: object) -> str:
        if pd.isna(value):
            return "–"
        if isinstance(value, float):
            return f"{value:z.3f}"
        return f"{value:,}" if type(value) is int else escape(str(value))

    kinds = ["number" if pd.api.types.is_numeric_dtype(kind) else "" for kind in rows.dtypes]

    def line(tag: str, values: Sequence[object]) -> str:
        cells = zip(kinds, map(cell, values), strict=True)
        return "<tr>" + "".join(f'<{tag} class="{k}">{text}</{tag}>' for k, text in cells) + "</tr>"

    body = "".join(line("td", row) for row in rows.astype(object).to_numpy())
    limit = f"max-height: {height}px" if height else ""
    st.html(
        f'<div class="scrolls" style="{limit}"><table class="plain">'
        f"{line('th', rows.columns)}{body}</table></div>"
    )
