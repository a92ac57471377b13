"""Figures of keyword lists and their expansion."""

import textwrap
from itertools import product

import pandas as pd
import plotly.graph_objects as go

from docsieve.reports.canvas import (
    MEASURE_NAMES,
    UNIT_AXIS,
    as_text,
    mean_line,
    panels,
    thin_lines,
    with_data,
)
from docsieve.reports.comparison import curves
from docsieve.reports.comparison.contenders import YOURS
from docsieve.reports.comparison.overview_figures import equal_f1
from docsieve.reports.palette import GREY, colour
from docsieve.workflows.comparison.results import MEASURES, OWN, Results

_MEAN = "#B36B00"  # the colour of expansion, darker, to stand out from its own thin lines


def keyword_lists(results: Results) -> go.Figure:
    """Each sampled list's precision against its recall, and the user's own.

    Parameters
    ----------
    results
        A comparison.

    Returns
    -------
    plotly.graph_objects.Figure
        A point for each list.
    """
    table, figure = curves.lists(results), panels(height=440)
    for own, rows in table.groupby(table["list"].isna()):
        figure.add_scatter(
            x=rows["recall"],
            y=rows["precision"],
            name=YOURS if own else "A sampled list",
            mode="markers",
            marker={"color": GREY, "line_width": 0 if own else 1.5}
            | ({"symbol": "diamond", "size": 16} if own else {"symbol": "circle-open", "size": 8}),
            cliponaxis=False,
            hovertext=["<br>".join(map(as_text, textwrap.wrap(q, 50)[:5])) for q in rows["query"]],
            hoverinfo="text",
        )
    return equal_f1(with_data(figure, table))


def predictive_terms(results: Results, n: int = 20) -> go.Figure:
    """The terms that best predict the labels.

    Parameters
    ----------
    results
        A comparison.
    n
        How many.

    Returns
    -------
    plotly.graph_objects.Figure
        A bar for each term's coefficient.
    """
    terms = results.details("predictive_terms").head(n)
    figure = with_data(panels(height=440), terms).add_bar(
        x=terms["coefficient"],
        y=terms["term"].map(as_text),
        orientation="h",
        marker_color=colour("keywords"),
        hovertemplate="%{y}: %{x:.2f}<extra></extra>",
    )
    figure.update_yaxes(type="category", autorange="reversed", showgrid=False, dtick=1)
    return figure.update_xaxes(title="Coefficient in a logistic regression", showgrid=True)


def expansion_lines(results: Results) -> go.Figure:
    """A line per list as terms are added, and their mean, for each source and measure.

    Parameters
    ----------
    results
        A comparison.

    Returns
    -------
    plotly.graph_objects.Figure
        A panel for each source and measure.
    """
    scores = curves.expansions(results)
    sampled, own = scores[scores["list"].notna()], scores[scores["list"].isna()]
    table = curves.with_means(sampled, ["source", "n_neighbours"], "list", MEASURES)
    table = pd.concat([table, own.assign(statistic=OWN)], ignore_index=True)
    cells = list(product(table["source"].unique(), MEASURE_NAMES))
    figure = panels([f"<b>{MEASURE_NAMES[m]}</b>, {source}" for source, m in cells], height=300)
    for position, (source, measure) in enumerate(cells):
        rows = table[table["source"] == source]
        single, means, own = (rows[rows["statistic"] == kind] for kind in ("list", "mean", OWN))
        axes = ("n_neighbours", measure)
        traces = [
            thin_lines(single, *axes, "list", colour("expansion"), name="A list"),
            mean_line(means, *axes, _MEAN, name="Mean of the lists"),
            mean_line(own, *axes, GREY, "dash", name=YOURS),
        ]
        for trace in traces[: 3 if len(own) else 2]:
            trace.update(legendgroup=trace.name, showlegend=position == 0)
            figure.add_trace(trace, position // 3 + 1, position % 3 + 1)
    with_data(figure, table).update_xaxes(dtick=1).update_yaxes(UNIT_AXIS)
    return figure.update_xaxes(title="Terms added per keyword (M)", row=len(cells) // 3)
