"""Plotly figures, for the app and for notebooks."""
