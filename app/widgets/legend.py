"""A legend that several figures share."""

from html import escape

import pandas as pd
import streamlit as st

from docsieve.reports.comparison.contenders import YOURS
from docsieve.reports.palette import colour


def method_key(methods: pd.DataFrame) -> None:
    """One legend of the contenders, for several figures that are too narrow to have their own."""
    entries = []
    for row in methods.to_dict("records"):
        filled, hollow = "◆◇" if row["name"].startswith(YOURS) else "●○"
        mark = hollow if row["scoring"] == "optimistic" else filled
        style = f"color: {colour(row['method'])}"
        entries.append(f'<span><b style="{style}">{mark}</b> {escape(row["name"])}</span>')
    st.html(f'<div class="key">{"".join(entries)}</div>')
