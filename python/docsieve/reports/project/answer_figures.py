"""The figure of a follow-up question's answers by group or period."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import qualitative, sample_colorscale, unlabel_rgb
from plotly.subplots import make_subplots

from docsieve.project.state.questions import CANNOT_TELL, MEAN
from docsieve.reports.canvas import as_text, with_data
from docsieve.reports.palette import GREY
from docsieve.reports.project.finding_figures import is_trend
from docsieve.reports.project.finding_text import group_names

# Both can be told apart with any colour vision, as far as the first seven answers go.
_LOW_TO_HIGH = ["rgb(213, 94, 0)", "rgb(221, 190, 105)", "rgb(30, 136, 210)"]
_UNORDERED = [
    *("#1E88D2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#C9BE2E"),
    *qualitative.Dark24[6:],
]


def answers_by_group(answers: pd.DataFrame) -> go.Figure:
    """`Audit.answers`: the shares stacked, and beside them each with its interval.

    Dates and numbers run along the bottom. A mean has only its interval.

    Parameters
    ----------
    answers
        As from `Audit.answers`.

    Returns
    -------
    plotly.graph_objects.Figure
        Each estimate with its 95% interval.
    """
    trend, names = is_trend(answers), answers["answer"].unique().tolist()
    shown = answers[answers["group"].notna()] if trend else answers
    counted = group_names(shown).map(as_text) + shown["n_answered"].map(" (n = {:,})".format)
    shown = shown.assign(place=shown["group"] if trend else counted)
    is_mean = names == [MEAN]
    grid = (2 - is_mean, 1) if trend else (1, 2 - is_mean)
    figure = make_subplots(
        *grid,
        shared_xaxes=trend,
        shared_yaxes=not trend,
        horizontal_spacing=0.06,
        vertical_spacing=0.06,
    )
    is_ordered = getattr(answers["answer"].dtype, "ordered", False)
    for name, colour in zip(names, answer_colours(names, is_ordered), strict=True):
        bars, points = _traces(shown[shown["answer"] == name], name, colour, trend)
        if not is_mean:
            figure.add_trace(bars, 1, 1)
        figure.add_trace(points, *grid)
    for place in shown.loc[shown["estimate"].isna(), "place"].unique():
        figure.add_annotation(_no_answers(place, trend))

    update_values, update_groups = figure.update_xaxes, figure.update_yaxes
    if trend:
        update_values, update_groups = update_groups, update_values
    update_values(showgrid=True, zeroline=False, automargin=True)
    update_groups(showgrid=False, ticklabelstandoff=6, zeroline=False, automargin=True)
    if is_mean:
        ends = [shown["low"].min() - 0.1, shown["high"].max() + 0.1]
        update_values(title="Mean answer, with 95% interval", range=ends)
    else:
        update_values(title="Share of relevant documents", tickformat=".0%", range=[0, 1])
        update_values(title="With 95% intervals", range=[-0.02, 1.02], row=grid[0], col=grid[1])
    if not trend:
        places = shown["place"].unique().tolist()
        update_groups(type="category", categoryarray=places, range=[len(places) - 0.5, -0.5])
    elif len(shown) < len(answers):
        update_groups(title="Not shown: documents that have no place here", row=grid[0])
    rows_height = shown["place"].nunique() * max(36, 14 * len(names))
    figure.update_layout(
        barmode="stack",
        bargap=0.1 if trend else 0.3,
        scattermode="group",
        scattergap=0.45,
        height=(280 * grid[0] + 80 if trend else 120 + rows_height) + 20 * (len(names) // 5),
        margin={"t": 10, "l": 10, "r": 24, "b": 10},
        legend={"orientation": "h", "yref": "container", "y": 0, "traceorder": "normal"},
        legend_yanchor="bottom",
    )
    return with_data(figure, answers)


def answer_colours(answers: Sequence[str], ordered: bool) -> list[str]:
    """A colour for each answer. "cannot tell" is grey."""
    named = [answer for answer in answers if answer != CANNOT_TELL]
    colours = np.resize(_UNORDERED, len(named)).tolist()
    if ordered and len(named) > 1:
        along = map(unlabel_rgb, sample_colorscale(_LOW_TO_HIGH, len(named)))
        colours = ["#{:02X}{:02X}{:02X}".format(*map(round, own)) for own in along]
    return [dict(zip(named, colours, strict=True)).get(answer, GREY) for answer in answers]


def _traces(rows: pd.DataFrame, name: str, colour: str, trend: bool) -> tuple[go.Bar, go.Scatter]:
    along, across = ("x", "y") if trend else ("y", "x")
    form = ".2f" if name == MEAN else ".1%"
    shared: dict[str, Any] = {
        along: rows["place"].tolist(),
        across: rows["estimate"].tolist(),
        "orientation": "v" if trend else "h",
        "name": as_text(name),
        "legendgroup": name,
        "marker_color": colour,
        "customdata": rows[["low", "high"]].to_numpy().tolist(),
        "hovertemplate": f"%{{{along}}}: %{{{across}:{form}}} "
        f"(%{{customdata[0]:{form}}} to %{{customdata[1]:{form}}})",
    }
    interval = {
        "array": (rows["high"] - rows["estimate"]).tolist(),
        "arrayminus": (rows["estimate"] - rows["low"]).tolist(),
        "color": colour,
        "width": 0,
    }
    points = go.Scatter(
        **shared,
        **{f"error_{across}": interval},
        mode="markers",
        marker_size=8 if len(rows) <= 30 else 5,
        offsetgroup=name,
        showlegend=False,
    )
    return go.Bar(**shared, alignmentgroup="stacks", offsetgroup="stack"), points


def _no_answers(place: Any, trend: bool) -> dict[str, Any]:
    along, across = ("x", "y") if trend else ("y", "x")
    where = {along: place, across: 0.5, f"{across}ref": f"{across} domain"}
    return {"text": "no answers", "textangle": -90 * trend, "showarrow": False, **where}
