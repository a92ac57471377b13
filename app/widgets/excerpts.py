"""Documents on the page, exactly as written, with keywords marked."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from docsieve.methods.query import Query
from docsieve.methods.query.highlights import highlight, in_context
from docsieve.project.labelling.packets import DESK_FILES
from widgets.text import guarded

PER_PAGE = 8


def component(name: str, html: str, *after: str) -> Any:
    """Register the script of this name with any that come ``after`` it, and their styles if any,
    on top of ``highlights``."""
    folders = DESK_FILES, Path(__file__).parent

    def joined(suffix: str) -> str:
        parts = ("highlights", name, *after)
        files = (folder / f"{part}.{suffix}" for part in parts for folder in folders)
        return "\n".join(file.read_text("utf-8") for file in files if file.is_file())

    return st.components.v2.component(name, html=html, css=joined("css"), js=joined("js"))


_excerpts = component(
    "excerpts",
    """<section></section>
    <template><article>
      <div class="about"></div><div class="text" dir="auto"></div>
      <div class="about why" dir="auto"></div>
      <div class="actions">
        <button class="more">Read all</button>
        <button class="undo">Undo</button>
        <button value="relevant">Relevant</button>
        <button value="irrelevant">Not relevant</button>
        <button value="unsure">Unsure</button>
      </div>
    </article></template>""",
)


def _short(row: dict[Any, Any], pieces: list[str], query: Query | None) -> list[str]:
    """The deciding ``passage`` if one stands out, and else the text around its keywords."""
    passage = row.get("passage", row["text"])
    return in_context(pieces) if passage == row["text"] else highlight(f"… {passage} …", query)


def excerpts(
    documents: pd.DataFrame,
    query: Query | None,
    key: str,
    on_label: Callable[[str, str], None] | None = None,
    on_undo: Callable[[str, str], None] | None = None,
) -> None:
    """Pages of ``doc_id`` and ``text``, around their keywords, with any ``about`` and ``why``.

    With ``on_label``, each has buttons that show its ``label``, and change it unless ``locked``.
    One that has a mark under ``undo`` gets a button that gives its id and that mark to ``on_undo``.
    """
    n_pages = -(-len(documents) // PER_PAGE)
    container = st.container()
    page = st.pagination(n_pages, key=f"{key}-{n_pages}") if n_pages > 1 else 1
    shown = []
    for row in documents.iloc[(page - 1) * PER_PAGE : page * PER_PAGE].to_dict("records"):
        pieces = highlight(row["text"], query)
        about = " · ".join(filter(None, [f"Document {row['doc_id']}", row.get("about")]))
        shown.append(
            {
                "doc_id": row["doc_id"],
                "about": about,
                "why": row.get("why", ""),
                "short": _short(row, pieces, query),
                "whole": pieces,
                "label": row["label"] if on_label else None,
                "locked": row.get("locked", False),
                "undo": row.get("undo", ""),
            }
        )

    def receive() -> None:
        sent = st.session_state[key].get("labelled") or {}
        if on_undo and "undo" in sent:
            on_undo(sent["doc_id"], sent["undo"])
        elif on_label and "label" in sent:
            on_label(sent["doc_id"], sent["label"])

    with container:
        _excerpts(data=shown, key=key, on_labelled_change=guarded(receive))
