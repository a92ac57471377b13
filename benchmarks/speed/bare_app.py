"""The peer in ``app_speed.py``: the least that a Streamlit page can do."""

import plotly.graph_objects as go
import streamlit as st


def figure() -> None:
    st.plotly_chart(go.Figure(go.Scatter(y=[1, 3, 2])))


def counter() -> None:
    st.session_state["n"] = st.session_state.get("n", 0) + st.button("Next")
    st.text(f"Document {st.session_state['n']}")


st.navigation([st.Page(counter), st.Page(figure)]).run()
