"""A study that is missing, empty, damaged or too new."""

import streamlit as st

from docsieve.errors import DocsieveError
from widgets.text import notice, title


def show(error: DocsieveError) -> None:
    title("This study cannot be opened")
    notice(error.message, "error")
    st.write("Choose another study on the left, or start a new project.")
