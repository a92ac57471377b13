"""What the figures share: panels, thin lines under their mean, and text that stays text."""

import html
from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from docsieve.errors import InputError

MEASURE_NAMES = {"f1": "F1", "precision": "Precision", "recall": "Recall"}
UNIT_AXIS = {"range": [-0.02, 1.02], "dtick": 0.2}
STYLES = [
    ("solid", "circle"),
    ("dash", "diamond"),
    ("dot", "square"),
    ("dashdot", "triangle-up"),
    ("longdash", "x"),
    ("longdashdot", "star"),
]


def as_text(name: object) -> str:
    """Plotly would read some tags in a name as markup."""
    return html.escape(str(name), quote=False)


def with_data(figure: go.Figure, table: pd.DataFrame) -> go.Figure:
    """The figure, which now carries the table that it was drawn from."""
    figure._table = table
    return figure


def data(figure: go.Figure) -> pd.DataFrame:
    """The table that one of these figures was drawn from. It holds every plotted value.

    Parameters
    ----------
    figure
        As one of these functions returned it.

    Returns
    -------
    pandas.DataFrame
        A row for each point or bar.

    Examples
    --------
    >>> import docsieve as ds
    >>> ds.figures.data(ds.figures.learning_curves(ds.shipped.load("sbic"))).columns.tolist()
    ['method', 'name', 'n_labels', 'statistic', 'f1']
    """
    if not hasattr(figure, "_table"):
        raise InputError("Only a figure as docsieve made it carries its data.")
    return figure._table.reset_index(drop=True)


def panels(titles: Sequence[str] = ("",), *, columns: int = 3, height: int = 340) -> go.Figure:
    """A panel for each title, in rows of ``height`` pixels that share their scale."""
    columns = max(min(columns, len(titles)), 1)
    rows = max(-(-len(titles) // columns), 1)
    figure = make_subplots(
        rows,
        columns,
        shared_yaxes=True,
        subplot_titles=titles,
        horizontal_spacing=0.04,
        vertical_spacing=100 / (height * rows),
    )
    figure.update_annotations(font_size=14)
    figure.update_xaxes(zeroline=False, automargin=True)
    figure.update_yaxes(zeroline=False, automargin=True, showgrid=True)
    return figure.update_layout(
        height=height * rows + 30,
        margin={"t": 34 if any(titles) else 10, "l": 10, "r": 14, "b": 10},
        legend={"orientation": "h", "yref": "container", "yanchor": "bottom", "y": 0},
    )


def thin_lines(
    table: pd.DataFrame, x: str, y: str, each: str, colour: str, **options: Any
) -> go.Scatter:
    """A faint line for ``each`` list or fold, as one trace, since there may be hundreds."""
    lines = table[[each, x, y]].astype(float)
    gaps = lines[[each]].drop_duplicates()
    points = pd.concat([lines, gaps]).sort_values([each, x])
    return go.Scatter(
        x=points[x],
        y=points[y],
        customdata=points[each],
        mode="lines",
        line={"color": colour, "width": 1},
        opacity=0.45 if len(gaps) <= 20 else 0.25,
        hovertemplate=f"{each} %{{customdata}}: %{{y:.3f}}<extra></extra>",
        **{"showlegend": False} | options,
    )


def mean_line(
    means: pd.DataFrame, x: str, y: str, colour: str, dash: str = "solid", **options: Any
) -> go.Scatter:
    """A thick line through a table of means."""
    return go.Scatter(
        x=means[x].astype(float),
        y=means[y].astype(float),
        mode="lines" if len(means) > 1 else "markers",
        line={"color": colour, "width": 3, "dash": dash},
        marker={"size": 10},
        hovertemplate="%{x:,}: %{y:.3f}",
        **options,
    )
