"""Figures of topic rules."""

from collections.abc import Sequence
from itertools import cycle

import plotly.graph_objects as go

from docsieve.reports.canvas import MEASURE_NAMES, STYLES, UNIT_AXIS, panels, with_data
from docsieve.reports.comparison import curves
from docsieve.reports.palette import GREY, colour
from docsieve.workflows.comparison.results import Results


def rules_by_size(results: Results) -> go.Figure:
    """The best rule for each number of topics and each threshold.

    Parameters
    ----------
    results
        A comparison.

    Returns
    -------
    plotly.graph_objects.Figure
        A panel for each measure, with a line for each threshold.
    """
    table = curves.best_rules(results)
    figure = with_data(panels([f"<b>{name}</b>" for name in MEASURE_NAMES.values()]), table)
    for (threshold, rows), (dash, symbol) in zip(table.groupby("threshold"), cycle(STYLES)):
        for column, measure in enumerate(MEASURE_NAMES, 1):
            name = f"share ≥ {threshold:g}"
            line = go.Scatter(
                x=rows["n_topics"].astype(int),
                y=rows[measure],
                text=rows["topics"],
                name=name,
                legendgroup=name,
                showlegend=column == 1,
                mode="lines+markers",
                line={"color": colour("topics"), "dash": dash},
                marker={"symbol": symbol, "size": 9},
                hovertemplate="topics %{text}: %{y:.3f}",
            )
            figure.add_trace(line, 1, column)
    figure.update_xaxes(title="Topics in the model (K)", tickvals=table["n_topics"].unique())
    return figure.update_yaxes(UNIT_AXIS)


def rule_distribution(results: Results, n_topics: int) -> go.Figure:
    """How many of one model's rules reach each F1.

    Parameters
    ----------
    results
        A comparison.
    n_topics
        The model, by its size.

    Returns
    -------
    plotly.graph_objects.Figure
        A histogram.
    """
    counts = curves.rule_counts(results, n_topics)
    figure = with_data(panels(), counts).add_bar(
        x=counts["f1_from"],
        y=counts["n_rules"],
        width=0.01,
        offset=0,
        marker={"color": colour("topics"), "line_width": 0},
        hovertemplate="%{y:,} rules from F1 %{x:.2f}<extra></extra>",
    )
    figure.update_xaxes(UNIT_AXIS, title="F1")
    return figure.update_yaxes(title="Rules (log scale)", type="log", dtick=1)


def rule_thresholds(
    results: Results, n_topics: int, topics: Sequence[int], threshold: float | None = None
) -> go.Figure:
    """One set of topics at every threshold.

    Parameters
    ----------
    results
        A comparison.
    n_topics, topics
        As in `Results.score_rule`.
    threshold
        One to mark.

    Returns
    -------
    plotly.graph_objects.Figure
        A line each for precision, recall and F1.
    """
    table = results.score_rule(n_topics, topics)
    figure = with_data(panels(), table)
    for (measure, name), (dash, _) in zip(MEASURE_NAMES.items(), STYLES, strict=False):
        figure.add_scatter(
            x=table["threshold"],
            y=table[measure],
            name=name,
            mode="lines",
            line={"color": colour("topics"), "dash": dash, "width": 3.5 if measure == "f1" else 2},
            hovertemplate="%{y:.3f}",
        )
    if threshold is not None:
        figure.add_vline(threshold, line={"color": GREY, "width": 1.5})
    figure.update_xaxes(UNIT_AXIS, title="Threshold for the summed share of the topics")
    return figure.update_yaxes(UNIT_AXIS).update_layout(hovermode="x unified")
