"""Figures of a transfer study."""

from itertools import permutations
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from docsieve.errors import check_choice
from docsieve.reports.canvas import as_text, panels, with_data
from docsieve.reports.palette import colour
from docsieve.reports.transfer.tables import LEVEL, MEASURE_NAMES, TEST_NAMES, p_value

if TYPE_CHECKING:  # its statistics are slow to import, and every page of the app has figures
    from docsieve.workflows.transfer.results import TransferResults

_COLUMNS = 3
_LABELS_THAT_FIT = 21
# Pale under dark text, so that they read on a light page and on a dark one.
_VERDICTS = {
    "Row is better": "#9CC9E6",
    "No clear difference": "#E4E4E4",
    "Row is worse": "#F3CF80",
}


def slopes(
    results: "TransferResults", context: str | None = None, measure: str = "macro_f1"
) -> go.Figure:
    """A line per model from its score in the training context to that in a new one.

    Parameters
    ----------
    results
        A transfer study.
    context
        A new context. By default each has a panel.
    measure
        As in `TransferResults.summary`.

    Returns
    -------
    plotly.graph_objects.Figure
        Its bars are one standard deviation over seeds.
    """
    summary = results.summary(measure)
    if context is not None:
        check_choice("context", context, results.contexts())
        summary = summary[summary["context"] == context]
    groups = [rows for _, rows in summary.groupby("context", sort=False)]
    alone = len(groups) == 1
    figure = panels([""] * len(groups), columns=_COLUMNS, height=440 if alone else 280)
    scores = summary[["same", "other"]].to_numpy(float)
    low, high = (scores.min() - 0.04, scores.max() + 0.04) if len(scores) else (0, 1)
    for position, rows in enumerate(groups):
        panel = {"row": position // _COLUMNS + 1, "col": position % _COLUMNS + 1}
        for _, row in rows.iterrows():
            figure.add_trace(_slope(row, in_legend=not alone and position == 0), **panel)
        train, new = map(as_text, rows[["train", "context"]].iloc[0])
        figure.update_xaxes(
            tickvals=[0, 1],
            ticktext=[f"Same<br>{train}", f"New<br><b>{new}</b>"],
            range=[-0.3, 1.12 if alone else 1.3],
            showgrid=False,
            **panel,
        )
    if alone:
        _name_lines(figure, summary, low, high)
    with_data(figure, summary).update_yaxes(range=[low, high], tickformat=".2f")
    return figure.update_yaxes(title=MEASURE_NAMES[measure], col=1)


def _slope(row: pd.Series, in_legend: bool) -> go.Scatter:
    model = row["model"]
    return go.Scatter(
        x=[0, 1],
        y=row[["same", "other"]],
        error_y={"array": row[["same_sd", "other_sd"]], "thickness": 1, "width": 4},
        name=model,
        legendgroup=model,
        showlegend=in_legend,
        mode="lines+markers",
        line={"color": colour(model), "width": 2.5, "dash": "dash" if "frozen" in model else None},
        marker={"size": 10, "symbol": "diamond" if "bilstm" in model else "circle"},
        hovertemplate="%{y:.3f}",
    )


def _name_lines(figure: go.Figure, rows: pd.DataFrame, low: float, high: float) -> None:
    """Label each line's end, moving the labels apart as little as keeps them legible."""
    from scipy.optimize import isotonic_regression

    rows = rows.sort_values("other")
    gaps = np.arange(len(rows)) * (high - low) / _LABELS_THAT_FIT
    heights = isotonic_regression(rows["other"] - gaps).x.clip(low, high - gaps[-1]) + gaps
    for row, height in zip(rows.itertuples(), heights, strict=True):
        change = "" if np.isnan(row.drop) else f" ({-row.drop:+z.0f}%)".replace("-", "−")
        mark = "◆" if "bilstm" in row.model else "●"
        figure.add_annotation(
            text=f'<span style="color:{colour(row.model)}">{mark}</span> '
            f"{row.other:.2f}{change} {as_text(row.model)}",
            x=1,
            xref="paper",
            xanchor="left",
            y=height,
            showarrow=False,
        )
    figure.update_layout(margin_r=120 + 7 * int(rows["model"].str.len().max()))


def pairwise(
    results: "TransferResults",
    context: str | None = None,
    test: str = "drop",
    measure: str = "macro_f1",
) -> go.Figure:
    """Each row's model less each column's, with Holm's p-value.

    Parameters
    ----------
    results
        A transfer study.
    context
        A new context; by default the first.
    test
        As in `TransferResults.significance`.
    measure
        As in `TransferResults.summary`.

    Returns
    -------
    plotly.graph_objects.Figure
        A grid of models by models.
    """
    tests = results.significance(measure, context or next(iter(results.contexts()), None), test)
    models = list(dict.fromkeys([*tests["first"], *tests["second"]]))
    pairs = tests.set_index(["first", "second"])
    verdicts = np.full((len(models), len(models)), np.nan)
    figure = with_data(go.Figure(), tests)
    for (i, row), (j, column) in permutations(enumerate(models), 2):
        found = pairs.loc[(row, column) if i < j else (column, row)]
        difference = found["difference"] * (1 if i < j else -1)
        worse = difference > 0 if test == "drop" else difference < 0
        clear = found["p_holm"] < LEVEL
        verdicts[i, j] = 1 if not clear else 2 if worse else 0
        size = f"{difference:+z.{1 if test == 'drop' else 3}f}".replace("-", "−")
        size = "–" if np.isnan(difference) else f"<b>{size}</b>" if clear else size
        label = f"{size}<br>p {as_text(p_value(found['p_holm']))}"
        figure.add_annotation(
            x=j, y=i, text=label, showarrow=False, font={"size": 12, "color": "#222222"}
        )
    figure.add_heatmap(
        z=verdicts,
        zmin=0,
        zmax=2,
        colorscale=list(_VERDICTS.values()),
        showscale=False,
        xgap=3,
        ygap=3,
        hoverinfo="skip",
    )
    for name, fill in _VERDICTS.items():
        marker = {"color": fill, "size": 16, "symbol": "square"}
        figure.add_scatter(x=[None], y=[None], mode="markers", marker=marker, name=name)
    axis = {"tickvals": np.arange(len(models)), "showgrid": False, "zeroline": False}
    names = [as_text(model) for model in models]
    return figure.update_layout(
        xaxis=axis
        | {
            "ticktext": [name.replace("-", "<br>") for name in names],
            "side": "top",
            "tickangle": 0,
            "automargin": True,
            "title": f"{TEST_NAMES[test]}: row less column, with Holm's p",
        },
        yaxis=axis | {"ticktext": names, "autorange": "reversed", "automargin": True},
        plot_bgcolor="rgba(0, 0, 0, 0)",
        height=140 + 52 * max(len(models), 2),
        margin={"t": 10, "l": 10, "r": 10, "b": 10},
        legend={"orientation": "h", "yref": "container", "yanchor": "bottom", "y": 0},
    )
