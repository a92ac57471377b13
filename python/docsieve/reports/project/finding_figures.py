"""The figure of prevalence by period or by group."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from docsieve.reports.canvas import as_text, panels, with_data
from docsieve.reports.palette import GREY
from docsieve.reports.project.finding_text import group_names

_ESTIMATE, _RETRIEVED = "#1E88D2", "#E69F00"
_BAND = "rgba(110, 170, 215, 0.42)"  # a middle tone, which shows on white and on black
_MOST_PANELS = 24


def prevalence_by_group(prevalence: pd.DataFrame) -> go.Figure:
    """`Audit.prevalence`: a trend for dates and numbers, else a row per group; a panel a subject.

    Of several columns, one of dates or numbers gives the trend, and the others its panels. A small
    group's interval may reach 100%, so the axis may end before the widest ones do, which are then
    marked.

    Parameters
    ----------
    prevalence
        As from `Audit.prevalence`.

    Returns
    -------
    plotly.graph_objects.Figure
        Each share with its 95% interval.
    """
    parts = _parts(prevalence)
    trend = is_trend(pd.concat(parts.values()))
    height = (360 if len(parts) < 3 else 240) if trend else 110 + 30 * len(prevalence) // len(parts)
    figure = panels([as_text(name) for name in parts], columns=1, height=height)
    update_shares, update_groups = figure.update_xaxes, figure.update_yaxes
    if trend:
        update_shares, update_groups = update_groups, update_shares
    for row, table in enumerate(parts.values(), 1):
        placed = table[table["group"].notna()] if trend else table
        # One subject's panels share a scale, so that they can be compared.
        end = axis_end(placed if "subject" in table or len(parts) == 1 else prevalence)
        for trace in _traces(placed, trend, end):
            named = any(other.name == trace.name for other in figure.data)
            figure.add_trace(trace.update(legendgroup=trace.name, showlegend=not named), row, 1)
        update_shares(range=[-0.02 * end, end], row=row)
        if n_unplaced := table["n_documents"].sum() - placed["n_documents"].sum():
            title = f"Not shown: {n_unplaced:,} documents that have no place here"
            update_groups(title=title, row=row)
    update_shares(title="Share of documents", tickformat=".1~%", showgrid=True)
    if trend:
        update_groups(matches="x")
    else:
        update_groups(type="category", autorange="reversed", showgrid=False)
    figure.update_layout(barmode="overlay", bargap=0.04 if trend else 0.45)
    return with_data(figure, prevalence)


def _parts(prevalence: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each panel's rows, by its title."""

    def split(table: pd.DataFrame, columns: list[str]) -> dict[str, pd.DataFrame]:
        names = table[columns].astype("string").fillna("(missing)").to_numpy().tolist()
        return dict(list(table.groupby(pd.Series(map(", ".join, names), table.index), sort=False)))

    subject = ["subject"] * (prevalence.columns[0] == "subject")
    crossed = prevalence.loc[:, "group":"n_documents"].columns[1:-1].tolist()
    for name in reversed(crossed):
        along = prevalence.assign(group=prevalence[name])
        parts = split(along, [*subject, *(other for other in crossed if other != name)])
        if is_trend(along) and len(parts) <= _MOST_PANELS:
            return parts
    return split(prevalence, subject)


def is_trend(prevalence: pd.DataFrame) -> bool:
    """Whether the groups lie along a line."""
    groups = prevalence["group"].dropna().tolist()
    return len(set(groups)) > 1 and all(type(group) in (date, int, float) for group in groups)


def axis_end(prevalence: pd.DataFrame) -> float:
    """A share that leaves room for every estimate, and for half of the intervals or more."""
    marks = prevalence[["as_retrieved", "estimate"]].max().max()
    highs = prevalence["high"].fillna(0)
    usual = max(highs.median(), marks)
    return 1.05 * max(0.001, marks, min(highs.max(), 2 * usual))


def _traces(table: pd.DataFrame, trend: bool, end: float) -> Iterator[Any]:
    groups = table["group"] if trend else group_names(table).map(as_text)
    along, across = ("x", "y") if trend else ("y", "x")

    def at(shares: pd.Series) -> dict[str, Any]:
        return {along: groups[shares.index].tolist(), across: shares.tolist()}

    yield go.Bar(
        **at(table["high"] - table["low"]),
        base=table["low"].tolist(),
        orientation="v" if trend else "h",
        name="95% interval",
        marker={"color": _BAND, "line_width": 0},
        customdata=table[["low", "high", "n_documents"]].to_numpy().tolist(),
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
