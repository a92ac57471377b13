"""Each method of a comparison at its best: how good it is, and what it costs.

A marker is open where the score is optimistic, and filled where it is not.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from docsieve.errors import counted
from docsieve.reports.canvas import UNIT_AXIS, as_text, panels, with_data
from docsieve.reports.comparison.contenders import YOURS, contenders, contenders_by_study, f1_curves
from docsieve.reports.comparison.replication import published_marks, with_published
from docsieve.reports.palette import GREY, colour
from docsieve.workflows.comparison.results import Results

_TIME_TICKS = {"1 s": 1, "10 s": 10, "1 min": 60, "10 min": 600, "1 h": 3600, "10 h": 36_000}


def ranking(results: Results) -> go.Figure:
    """Every method's F1, with a bar from the worst to the best of its lists, rules or folds.

    Shipped results get a cross for each published figure on their corpus.

    Parameters
    ----------
    results
        A comparison.

    Returns
    -------
    plotly.graph_objects.Figure
        A row for each method.
    """
    table = with_published(results)
    figure = with_data(panels(height=60 + 46 * len(table)), table)
    for position, row in table.iterrows():
        figure.add_scatter(
            x=[row["f1_min"], row["f1_max"]],
            y=[position, position],
            mode="lines",
            line={"color": colour(row["method"]), "width": 7},
            opacity=0.35,
            hoverinfo="skip",
        )
        figure.add_trace(_point(row, row["f1"], position))
        figure.add_annotation(
            x=1,
            xref="paper",
            y=position,
            text=f"<b>{row['f1']:.2f}</b>",
            xanchor="left",
            xshift=4,
            showarrow=False,
        )
    if len(theirs := table.get("published", pd.Series()).dropna()):
        figure.add_trace(published_marks(theirs, theirs.index.to_series()))
    names = [
        _tick(row.name, row.scoring + f", {counted(row.n_scored, 'fold')} only" * row.fewer_folds)
        for row in table.itertuples()
    ]
    figure.update_yaxes(
        tickvals=table.index, ticktext=names, tickfont_size=14, range=[len(table) - 0.5, -0.5]
    )
    figure.update_xaxes(UNIT_AXIS, title="F1", showgrid=True, range=[-0.02, 1.03])
    return figure.update_yaxes(showgrid=False).update_layout(showlegend=False, margin_r=44)


def _tick(name: str, remark: str = "") -> str:
    """A method's name, with its model and a remark in smaller letters below it."""
    title, bracket, model = name.partition(" (")
    small = " ".join(filter(None, [bracket.strip() + model, remark]))
    return (
        f"{as_text(title)}<br><span style='font-size:11px'>{as_text(small)}</span>"
        if small
        else as_text(title)
    )


def f1_by_labels(results: Results) -> go.Figure:
    """F1 against the labels that it took; for a learner, at every step.

    Parameters
    ----------
    results
        A comparison.

    Returns
    -------
    plotly.graph_objects.Figure
        A point for each method.
    """

    def stretch(n_labels: Any) -> Any:
        return np.arcsinh(np.asarray(n_labels, float) / 20)  # like a logarithm, but it has a 0

    table = f1_curves(results)
    figure = _against(contenders(results), lambda row: stretch(row["n_labels"]).item(), "f1")
    for (name, method), steps in table.groupby(["name", "method"]):
        if len(steps) > 1:
            figure.add_scatter(
                x=stretch(steps["n_labels"]),
                y=steps["f1"],
                customdata=steps["n_labels"],
                mode="lines",
                line={"color": colour(method), "width": 2},
                legendgroup=name,
                showlegend=False,
                hovertemplate="%{customdata:,} labels: %{y:.3f}<extra></extra>",
            )
    ticks = [0, *(10**power for power in range(2, 8))]
    figure.update_xaxes(
        title="Labels spent", tickvals=stretch(ticks), ticktext=[f"{n:,}" for n in ticks]
    )
    return with_data(figure, table).update_yaxes(title="F1")


def f1_by_time(results: Results) -> go.Figure:
    """F1 against the computing time of one use.

    Parameters
    ----------
    results
        A comparison.

    Returns
    -------
    plotly.graph_objects.Figure
        A point for each method.
    """
    table = contenders(results)
    figure = _against(table, lambda row: row["seconds"], "f1")
    ends = np.log10([min([*table["seconds"], 1]) / 1.5, max([*table["seconds"], 10]) * 1.5])
    figure.update_xaxes(
        title="Computing time",
        type="log",
        range=ends,
        tickvals=list(_TIME_TICKS.values()),
        ticktext=list(_TIME_TICKS),
    )
    return figure.update_yaxes(title="F1")


def precision_recall(results: Results) -> go.Figure:
    """Precision against recall, over curves of equal F1.

    Parameters
    ----------
    results
        A comparison.

    Returns
    -------
    plotly.graph_objects.Figure
        A point for each method.
    """
    figure = _against(contenders(results), lambda row: row["recall"], "precision")
    return equal_f1(figure)


def equal_f1(figure: go.Figure) -> go.Figure:
    """Make the figure's axes recall and precision, with curves of equal F1."""
    for f1 in (0.2, 0.4, 0.6, 0.8):
        recall = np.linspace(f1 / (2 - f1), 1, 80)
        figure.add_scatter(
            x=recall,
            y=f1 * recall / (2 * recall - f1),
            mode="lines",
            line={"color": GREY, "width": 1, "dash": "dot"},
            opacity=0.6,
            hoverinfo="skip",
            showlegend=False,
            zorder=-1,
        )
        label = {"text": f"F1 {f1}", "font": {"color": GREY, "size": 11}, "showarrow": False}
        figure.add_annotation(label, x=f1, y=f1, xanchor="right", yanchor="top")
    figure.update_xaxes(UNIT_AXIS, title="Recall", range=[-0.02, 1.06])
    return figure.update_yaxes(UNIT_AXIS, title="Precision", showgrid=False, range=[-0.02, 1.05])


def across_studies(studies: Mapping[str, Results]) -> go.Figure:
    """A panel of F1 for each named study, with the methods in the same rows.

    A star marks a learner that was scored on fewer folds than another in its study. One that has
    it throughout cannot be ranked, and comes last.

    Parameters
    ----------
    studies
        Comparisons, by the name to show.

    Returns
    -------
    plotly.graph_objects.Figure
        The methods, ordered by their mean gap to the best.
    """
    table = contenders_by_study(studies)
    # By the gap to each study's best, or a method would rise by missing a hard study.
    gaps = table.groupby("study")["f1"].transform("max") - table["f1"]
    ranks = table.assign(gap=gaps).groupby("name").agg({"fewer_folds": "all", "gap": "mean"})
    order = ranks.sort_values(["fewer_folds", "gap"]).index
    titles = [as_text(name) for name in studies]
    figure = with_data(panels(titles, columns=len(titles), height=90 + 40 * len(order)), table)
    for _, row in table.iterrows():
        point = _point(row, row["f1"], order.get_loc(row["name"]))
        text = f" {row['f1']:.2f}{'*' if row['fewer_folds'] else ''}"
        point.update(mode="markers+text", text=[text], textposition="middle right")
        figure.add_trace(point, 1, list(studies).index(row["study"]) + 1)
    figure.update_xaxes(UNIT_AXIS, title="F1", showgrid=True, range=[-0.02, 1.15])
    figure.update_yaxes(
        tickvals=list(range(len(order))),
        ticktext=order.map(_tick),
        range=[len(order) - 0.5, -0.5],
    )
    return figure.update_yaxes(showgrid=False).update_layout(showlegend=False, margin_r=40)


def _against(table: pd.DataFrame, x: Callable[[pd.Series], float], y: str) -> go.Figure:
    figure = with_data(panels(height=410), table)
    for _, row in table.iterrows():
        figure.add_trace(_point(row, x(row), row[y]))
    return figure.update_yaxes(UNIT_AXIS, range=[-0.02, 1.05]).update_layout(legend_tracegroupgap=0)


def _point(row: pd.Series, x: float, y: float) -> go.Scatter:
    shape = "diamond" if row["name"].startswith(YOURS) else "circle"
    optimistic = row["scoring"] == "optimistic"
    return go.Scatter(
        x=[x],
        y=[y],
        name=as_text(row["name"]),
        legendgroup=row["name"],
        mode="markers",
        marker={
            "color": colour(row["method"]),
            "symbol": f"{shape}-open" if optimistic else shape,
            "size": 13 if optimistic else 15,
            "line_width": 2.5 if optimistic else 0,
        },
        cliponaxis=False,
        hovertext=[
            f"F1 {row['f1']:.3f}, {row['scoring']}<br>precision {row['precision']:.3f}, recall "
            f"{row['recall']:.3f}<br>{as_text(row['setting'][:60])}"
        ],
        hoverinfo="text+name",
    )
