"""Every list, rule and fold of a comparison in one figure."""

from collections.abc import Iterator
from itertools import cycle
from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from docsieve.errors import check_choice
from docsieve.reports.canvas import MEASURE_NAMES, STYLES, as_text, with_data
from docsieve.reports.comparison.contenders import named
from docsieve.reports.palette import GREY, colour
from docsieve.workflows.comparison.results import MEASURES, OWN, Results


class _Series(NamedTuple):
    """Single scores, and the line that sums them up. Both have ``x`` and the measures."""

    name: str
    method: str
    dots: pd.DataFrame
    line: pd.DataFrame


def _means(name: str, method: str, dots: pd.DataFrame) -> _Series:
    return _Series(name, method, dots, dots.groupby("x", as_index=False)[MEASURES].mean())


def _lists(scores: pd.DataFrame) -> Iterator[_Series]:
    if "list" not in scores:
        return
    sampled = scores[scores["list"].notna()]
    for (method, variant), group in sampled.groupby(["method", "variant"], sort=False):
        expanded = method == "expansion"
        yield _means(variant, method, group.assign(x=group["n_neighbours"] if expanded else 0))
    for variant, group in scores[scores["variant"].str.startswith(f"{OWN} +")].groupby("variant"):
        yield _means(variant, "expansion", group.assign(x=group["n_neighbours"]))


def _rules(scores: pd.DataFrame) -> Iterator[_Series]:
    if "threshold" not in scores:
        return
    for threshold, group in scores.groupby("threshold"):
        dots = group.assign(x=group["n_topics"])
        yield _Series(
            f"share ≥ {threshold:g}", "topics", dots, dots.loc[dots.groupby("x")["f1"].idxmax()]
        )


def _learners(scores: pd.DataFrame) -> Iterator[_Series]:
    for method, group in scores[scores["fold"].notna()].groupby("method", sort=False):
        dots = group.assign(x=group["n_labels"], setting="fold " + group["fold"].astype(str))
        yield _means(group["name"].iloc[0], method, dots)


_PANELS = [
    ("Keyword lists and expansion", "optimistic; mean of lists", "Terms added per keyword", _lists),
    ("Topic rules", "optimistic; best rule by F1", "Topics in the model", _rules),
    ("Learning", "held out; mean of folds", "Labels", _learners),
]


_COLUMNS = ["method", "name", "statistic", "setting", "x_is", "x", *MEASURES]


def _table(panels: list[tuple[str, str, str, list[_Series]]], given: pd.DataFrame) -> pd.DataFrame:
    """Every dot, every point of a line, and the scores of the methods that use no labels."""
    parts = []
    for _, _, axis, series in panels:
        for one in series:
            own = {"method": one.method, "name": one.name, "x_is": axis.lower()}
            summed = "best" if one.method == "topics" else "mean"
            parts.append(one.line.assign(**own, statistic=summed).reindex(columns=_COLUMNS))
            parts.append(one.dots.assign(**own, statistic="single")[_COLUMNS])
    parts.append(given.assign(statistic="as given").reindex(columns=_COLUMNS))
    return pd.concat(parts, ignore_index=True)


def side_by_side(results: Results, measure: str = "f1") -> go.Figure:
    """Every method on one scale: a dot for each list, rule or fold, and a line through them.

    Parameters
    ----------
    results
        A comparison.
    measure
        ``f1``, ``precision`` or ``recall``.

    Returns
    -------
    plotly.graph_objects.Figure
        A panel for each family of methods.
    """
    check_choice("measure", measure, MEASURE_NAMES)
    scores = named(results, results.to_pandas().fillna(dict.fromkeys(MEASURES, 0.0)))
    panels = [
        (title, how, axis, found)
        for title, how, axis, find in _PANELS
        if (found := list(find(scores)))
    ]
    figure = make_subplots(
        cols=max(len(panels), 1),
        shared_yaxes=True,
        horizontal_spacing=0.03,
        subplot_titles=[f"<b>{title}</b><br><sub>{how}</sub>" for title, how, *_ in panels],
    )
    for column, (_, _, axis, series) in enumerate(panels, 1):
        _draw_panel(figure, column, axis, series, measure)
    given = scores[(scores["scoring"] == "as given") & (scores["method"] != "expansion")]
    given = given.assign(name=given["name"].mask(given["variant"] == OWN, OWN))
    dashes = cycle(["dot", "dash", "dashdot"])
    for method, name, score in given[["method", "name", measure]].itertuples(index=False):
        line = {"color": colour(method), "dash": next(dashes), "width": 1.5}
        label = f"{as_text(name)}: {score:.2f}"
        figure.add_scatter(x=[None], y=[None], mode="lines", name=label, line=line, row=1, col=1)
        figure.add_hline(score, line=line)
    with_data(figure, _table(panels, given)).update_yaxes(
        range=[-0.02, 1.02], dtick=0.2, showgrid=True
    )
    figure.update_layout(
        yaxis_title=MEASURE_NAMES[measure], height=560, margin={"t": 60, "l": 60, "r": 10, "b": 130}
    )
    return figure


def _draw_panel(
    figure: go.Figure, column: int, axis: str, series: list[_Series], measure: str
) -> None:
    legend = "legend" if column == 1 else f"legend{column}"
    styles = {one.method: cycle(STYLES) for one in series}
    ticks = sorted({x for one in series for x in one.line["x"]})
    gap = min(*np.diff(ticks), np.ptp(ticks) / 8) if len(ticks) > 1 else 1.0
    for position, one in enumerate(series):
        dash, symbol = next(styles[one.method])
        dodge = 0.5 * gap * (position - (len(series) - 1) / 2) / len(series)
        shared = {"name": as_text(one.name), "legendgroup": one.name, "legend": legend, "row": 1}
        marker = {"color": colour(one.method), "symbol": symbol}
        figure.add_scatter(
            x=one.dots["x"].astype(float) + dodge,
            y=one.dots[measure],
            text=one.dots["setting"].map(as_text),
            mode="markers",
            marker=marker | {"size": 4, "opacity": 0.25},
            hovertemplate="%{text}: %{y:.3f}",
            showlegend=False,
            col=column,
            **shared,
        )
        figure.add_scatter(
            x=one.line["x"].astype(float),
            y=one.line[measure],
            mode="lines+markers",
            line={"color": colour(one.method), "dash": dash, "width": 2.5},
            marker=marker | {"size": 13 if len(one.line) == 1 else 7 if len(one.line) < 12 else 4},
            hovertemplate="%{x}: %{y:.3f}",
            col=column,
            **shared,
        )
    figure.update_xaxes(title=axis, tickvals=ticks if len(ticks) < 12 else None, col=column)
    left = figure.get_subplot(1, column).xaxis.domain[0]
    figure.layout[legend] = {
        "x": left,
        "y": -0.17,
        "yanchor": "top",
        "tracegroupgap": 0,
        "font": {"color": GREY, "size": 13},
    }
