"""Plotly figures of a project's audit."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from docsieve.reports.canvas import UNIT_AXIS, as_text, panels, with_data
from docsieve.reports.palette import GREY, colour
from docsieve.reports.project.finding_text import without_intercept
from docsieve.reports.project.reader_tables import named_with_learner

_MEASURES = {"recall": "Recall", "precision": "Precision", "f1": "F1"}
_CURVE_COLOURS = {"recall": "#0072B2", "precision": "#E69F00"}


def audit_intervals(estimates: pd.DataFrame) -> go.Figure:
    """`Project.estimate` as a panel per measure.

    Parameters
    ----------
    estimates
        As from `Audit.estimate`.

    Returns
    -------
    plotly.graph_objects.Figure
        Each estimate with its 95% interval.
    """
    table, estimates = estimates, _named_by_subject(estimates, "retrieval")
    figure = _panels(list(_MEASURES.values()), estimates["retrieval"].nunique())
    for column, measure in enumerate(_MEASURES, 1):
        rows = estimates[estimates["measure"] == measure]
        figure.add_trace(_intervals(rows, "retrieval", showlegend=False), 1, column)
    return with_data(figure, table).update_xaxes(range=[-0.02, 1.02])


def bias_by_group(bias: pd.DataFrame) -> go.Figure:
    """`Project.selection_bias`: recall by group, beside the shares as retrieved and corrected.

    Parameters
    ----------
    bias
        As from `Audit.selection_bias`.

    Returns
    -------
    plotly.graph_objects.Figure
        Each estimate with its 95% interval.
    """
    table, bias = bias, _named_by_subject(bias, "group")
    recall, share = (bias[bias["measure"] == measure] for measure in ("recall", "share"))
    figure = _panels(["Recall", "Share of the relevant documents"], len(share))
    figure.add_trace(_intervals(recall, "group", showlegend=False), 1, 1)
    figure.add_trace(_intervals(share, "group", name="corrected"), 1, 2)
    figure.add_trace(_as_retrieved(share, "group"), 1, 2).update_xaxes(range=[-0.02, 1.02], col=1)
    return with_data(figure, table).update_layout(legend={"yanchor": "middle", "y": 0.5})


def readers_side_by_side(rows: pd.DataFrame, *, is_contrast: bool = False) -> go.Figure:
    """`Audit.side_by_side`: each one's F1, beside its finding as retrieved and corrected.

    Parameters
    ----------
    rows
        As from `Audit.side_by_side`.
    is_contrast
        Whether its finding is a contrast, and not the share of the corpus.

    Returns
    -------
    plotly.graph_objects.Figure
        A row for each retrieval and reader.
    """
    table, rows = rows, _named_by_subject(named_with_learner(rows), "retrieval")
    figure = _panels(["F1", "Difference in shares" if is_contrast else "Relevant share"], len(rows))
    f1 = rows.assign(estimate=rows["f1"], low=rows["f1_low"], high=rows["f1_high"])
    figure.add_trace(_intervals(f1, "retrieval", showlegend=False), 1, 1)
    figure.add_trace(_intervals(rows, "retrieval", name="corrected"), 1, 2)
    figure.add_trace(_as_retrieved(rows, "retrieval"), 1, 2)
    figure.update_xaxes(range=[-0.02, 1.02], col=1)
    figure.update_xaxes(tickformat=".1~%", rangemode="tozero", zeroline=True, col=2)
    return with_data(figure, table).update_layout(legend={"yanchor": "middle", "y": 0.5})


def coefficients(regression: pd.DataFrame) -> go.Figure:
    """`Audit.regression`: each coefficient but the intercept, with its 95% interval.

    Parameters
    ----------
    regression
        As from `Audit.regression`.

    Returns
    -------
    plotly.graph_objects.Figure
        Each term with its 95% interval.
    """
    rows = _named_by_subject(without_intercept(regression), "term")
    unit = ", in log odds" * (regression.attrs.get("model") == "logit")
    figure = _panels([f"Coefficient{unit}"], len(rows))
    figure.add_trace(_intervals(rows, "term", showlegend=False))
    figure.add_vline(0, line={"color": GREY, "dash": "dot"})
    return with_data(figure, regression).update_xaxes(rangemode="tozero", zeroline=False)


def _as_retrieved(rows: pd.DataFrame, names: str) -> go.Scatter:
    return go.Scatter(
        x=rows["as_retrieved"],
        y=rows[names].map(as_text),
        name="as retrieved",
        mode="markers",
        marker={"color": GREY, "symbol": "diamond-open", "size": 12, "line_width": 2},
    )


def recall_curve(curve: pd.DataFrame) -> go.Figure:
    """`Audit.recall_curve`: recall and precision by the number retrieved, with 95% bands.

    Parameters
    ----------
    curve
        As from `Audit.recall_curve`.

    Returns
    -------
    plotly.graph_objects.Figure
        The curve with its 95% intervals.
    """
    subjects = (
        dict(iter(curve.groupby("subject", sort=False))) if "subject" in curve else {"": curve}
    )
    figure = panels([as_text(name) for name in subjects], columns=2)
    for place, rows in enumerate(subjects.values()):
        for measure in _CURVE_COLOURS:
            traces = _band(rows, measure, showlegend=not place)
            figure.add_traces(traces, place // 2 + 1, place % 2 + 1)
    figure.update_xaxes(type="log", title="Documents retrieved", dtick="D2", tickformat=",")
    return with_data(figure, curve).update_yaxes(**UNIT_AXIS).update_layout(hovermode="x unified")


def _band(rows: pd.DataFrame, measure: str, showlegend: bool) -> list[go.Scatter]:
    shared = {"legendgroup": measure, "mode": "lines"}
    sizes, shade = rows["n_retrieved"], _CURVE_COLOURS[measure]
    band = go.Scatter(
        x=[*sizes, *sizes[::-1]],
        y=[*rows[f"{measure}_high"], *rows[f"{measure}_low"][::-1]],
        fill="toself",
        fillcolor=shade,
        opacity=0.35,
        line_width=0,
        hoverinfo="skip",
        showlegend=False,
        **shared,
    )
    line = go.Scatter(
        x=sizes,
        y=rows[measure],
        name=_MEASURES[measure],
        line={"color": shade, "width": 3},
        hovertemplate="%{y:.2f}",
        showlegend=showlegend,
        **shared,
    )
    return [band, line]


def _named_by_subject(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    if "subject" not in rows:
        return rows
    return rows.assign(**{column: rows["subject"] + ": " + rows[column].astype(str)})


def _panels(titles: list[str], n_rows: int) -> go.Figure:
    figure = make_subplots(cols=len(titles), shared_yaxes=True, subplot_titles=titles)
    figure.update_yaxes(type="category", range=[n_rows - 0.5, -0.5], automargin=True)
    return figure.update_layout(
        height=110 + 34 * n_rows, margin={"t": 40, "b": 30, "l": 10, "r": 10}
    )


def _intervals(rows: pd.DataFrame, names: str, **options: object) -> go.Scatter:
    estimate = rows["estimate"]
    return go.Scatter(
        x=estimate,
        y=rows[names].map(as_text),
        error_x={"array": rows["high"] - estimate, "arrayminus": estimate - rows["low"]},
        mode="markers",
        marker={"color": colour("svm-active"), "size": 9},
        hovertemplate="%{y}: %{x:.3f}<extra></extra>",
        **options,
    )
