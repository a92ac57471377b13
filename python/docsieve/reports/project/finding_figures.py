"""The figure of prevalence by period or by group."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from docsieve.reports.canvas import as_text, panels, with_data
from docsieve.reports.palette import GREY
from docsieve.reports.project.finding_text import group_names

_ESTIMATE, _RETRIEVED, _CONTRADICTED = "#0072B2", "#E69F00", "#D55E00"
_BANDS = {
    "95%, needs no model": ("low", "high", "rgba(0, 114, 178, 0.13)"),
    "95%, by the model": ("model_low", "model_high", "rgba(0, 114, 178, 0.33)"),
}


def prevalence_by_group(prevalence: pd.DataFrame) -> go.Figure:
    """`Audit.prevalence`: a trend for dates and numbers, else a row per group; a panel a subject.

    A small group's interval may reach 100%, so the axis may end before the widest ones do,
    which are then marked.
    """
    several = "subject" in prevalence
    parts = dict(list(prevalence.groupby("subject", sort=False))) if several else {"": prevalence}
    trend = is_trend(prevalence)
    height = 360 if trend else 110 + 30 * len(prevalence) // len(parts)
    figure = panels([as_text(name) for name in parts], columns=1, height=height)
    update_shares, update_groups = figure.update_xaxes, figure.update_yaxes
    if trend:
        update_shares, update_groups = update_groups, update_shares
    for row, table in enumerate(parts.values(), 1):
        placed = table[table["group"].notna()] if trend else table
        end = axis_end(placed)
        for trace in _traces(placed, trend, end):
            named = any(other.name == trace.name for other in figure.data)
            figure.add_trace(trace.update(legendgroup=trace.name, showlegend=not named), row, 1)
        update_shares(range=[-0.02 * end, end], row=row)
    update_shares(title="Share of documents", tickformat=".1~%", showgrid=True)
    if not trend:
        update_groups(type="category", autorange="reversed", showgrid=False)
    elif n_unplaced := table.loc[table["group"].isna(), "n_documents"].sum():
        update_groups(title=f"Not shown: {n_unplaced:,} documents that have no place here", row=row)
    figure.update_layout(barmode="overlay", bargap=0.04 if trend else 0.45)
    return with_data(figure, prevalence)


def is_trend(prevalence: pd.DataFrame) -> bool:
    """Whether the groups lie along a line."""
    groups = prevalence["group"].dropna().tolist()
    return len(set(groups)) > 1 and all(type(group) in (date, int, float) for group in groups)


def axis_end(prevalence: pd.DataFrame) -> float:
    """A share that leaves room for every estimate, and for half of the intervals or more."""
    marks = prevalence[["as_retrieved", "estimate", "model_high"]].max().max()
    highs = prevalence["high"]
    usual = max(marks, highs.median())
    return 1.05 * max(marks, min(highs.max(), 1.5 * usual), 0.001)


def _traces(table: pd.DataFrame, trend: bool, end: float) -> Iterator[Any]:
    groups = table["group"] if trend else group_names(table).map(as_text)
    along, across = ("x", "y") if trend else ("y", "x")

    def at(shares: pd.Series) -> dict[str, Any]:
        return {along: groups[shares.index].tolist(), across: shares.tolist()}

    for name, (low, high, fill) in _BANDS.items():
        yield go.Bar(
            **at(table[high] - table[low]),
            base=table[low].tolist(),
            orientation="v" if trend else "h",
            name=name,
            marker={"color": fill, "line_width": 0},
            customdata=table[[low, high, "n_documents"]].to_numpy().tolist(),
            hovertemplate="%{customdata[0]:.1%} to %{customdata[1]:.1%} of %{customdata[2]:,}",
        )
    shared = {
        "mode": "lines+markers" if trend else "markers",
        "hovertemplate": f"%{{{along}}}: %{{{across}:.1%}}",
    }
    size = 8 if len(table) <= 60 else 4
    yield go.Scatter(
        **at(table["as_retrieved"]),
        name="as retrieved",
        line={"color": _RETRIEVED, "dash": "dot", "width": 2},
        marker={"symbol": "diamond-open", "size": size + 2, "line_width": 1.5},
        **shared,
    )
    yield go.Scatter(
        **at(table["estimate"]), name="estimate", line_color=_ESTIMATE, marker_size=size, **shared
    )
    if (cut := table["high"] > end).any():
        yield go.Scatter(
            **at(table.loc[cut, "high"].clip(upper=0.98 * end)),
            name="band goes on",
            marker={"color": GREY, "symbol": "triangle-up" if trend else "triangle-right"},
            mode="markers",
            hoverinfo="skip",
        )
    if table["contradicted"].any():
        yield go.Scatter(
            **at(table.loc[table["contradicted"], "estimate"]),
            name="audit contradicts the model",
            marker={"color": _CONTRADICTED, "symbol": "circle-open", "size": 17, "line_width": 2},
            **shared | {"mode": "markers"},
        )
