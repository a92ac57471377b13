"""Figures of the learners, step by step. Scores are on the held-out folds."""

import pandas as pd
import plotly.graph_objects as go

from docsieve.errors import check_choice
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
from docsieve.reports.comparison.contenders import named
from docsieve.reports.palette import GREY, colour
from docsieve.workflows.comparison.results import Results

_STEP = ["method", "name", "n_labels"]


def learning_curves(results: Results, measure: str = "f1") -> go.Figure:
    """Every learner's mean over the folds.

    Parameters
    ----------
    results
        A comparison.
    measure
        ``f1``, ``precision`` or ``recall``.

    Returns
    -------
    plotly.graph_objects.Figure
        The measure against the number of labels.
    """
    check_choice("measure", measure, MEASURE_NAMES)
    figure = _lines(_step_means(results, measure), measure)
    return figure.update_yaxes(UNIT_AXIS, title=MEASURE_NAMES[measure])


def fold_curves(results: Results, measure: str = "f1") -> go.Figure:
    """A panel per learner, with a line per fold under their mean.

    Parameters
    ----------
    results
        A comparison.
    measure
        ``f1``, ``precision`` or ``recall``.

    Returns
    -------
    plotly.graph_objects.Figure
        The measure against the number of labels.
    """
    check_choice("measure", measure, MEASURE_NAMES)
    table = curves.with_means(_with_folds(results, curves.steps(results)), _STEP, "fold", [measure])
    learners = list(table.groupby("name", sort=False))
    parts = (as_text(name).partition(" (") for name, _ in learners)
    titles = [f"<b>{name}</b>" + (rest and f"<br><sup>({rest}</sup>") for name, _, rest in parts]
    figure = with_data(panels(titles), table).update_layout(margin_t=44)
    for position, (_, rows) in enumerate(learners):
        figure.add_traces(_folds_and_mean(rows, measure), position // 3 + 1, position % 3 + 1)
    figure.update_xaxes(title="Labels", rangemode="tozero").update_yaxes(UNIT_AXIS)
    return figure.update_yaxes(title=MEASURE_NAMES[measure], col=1).update_layout(showlegend=False)


def active_gain(results: Results, measure: str = "f1") -> go.Figure:
    """What active learning adds to passive learning with as many labels, fold by fold.

    Parameters
    ----------
    results
        A comparison.
    measure
        ``f1``, ``precision`` or ``recall``.

    Returns
    -------
    plotly.graph_objects.Figure
        The gain against the number of labels.
    """
    check_choice("measure", measure, MEASURE_NAMES)
    gains, column = curves.gains(results), f"{measure}_gain"
    gains = gains.assign(method=gains["learner"] + "-active", **{column: gains[measure]})
    table = curves.with_means(_with_folds(results, gains), _STEP, "fold", [column])
    figure = with_data(panels(), table)
    for _, rows in table.groupby("method"):
        figure.add_traces(_folds_and_mean(rows, column))
    figure.add_hline(0, line={"color": GREY, "width": 1.5}).update_xaxes(title="Labels")
    return figure.update_yaxes(title=f"{MEASURE_NAMES[measure]}, active less passive")


def relevant_share(results: Results) -> go.Figure:
    """The share of relevant documents among those labelled, beside their share of the corpus.

    Parameters
    ----------
    results
        A comparison.

    Returns
    -------
    plotly.graph_objects.Figure
        A line for each learner, against the number of labels.
    """
    in_corpus = results.corpus["n_relevant"] / results.corpus["n_documents"]
    table = _step_means(results, "relevant_share").assign(corpus_share=in_corpus)
    figure = _lines(table, "relevant_share").add_hline(
        in_corpus,
        line={"color": GREY, "dash": "dot", "width": 1.5},
        annotation={"text": "in the corpus", "font_color": GREY},
        annotation_position="top left",
    )
    return figure.update_yaxes(title="Relevant share", tickformat=".0%", rangemode="tozero")


def instability(results: Results) -> go.Figure:
    """How far a fold's F1 moves from one step to the next, on average.

    Parameters
    ----------
    results
        A comparison.

    Returns
    -------
    plotly.graph_objects.Figure
        A line for each learner, against the number of labels.
    """
    figure = _lines(_step_means(results, "change").dropna(subset="change"), "change")
    return figure.update_yaxes(title="Change in F1 per step", rangemode="tozero")


def _with_folds(results: Results, table: pd.DataFrame) -> pd.DataFrame:
    """The table with each learner's ``name``, which says so if it has only some of the folds."""
    table, settings = named(results, table), results.settings()
    for method, n_scored in table.groupby("method")["fold"].nunique().items():
        if n_scored < (n_folds := settings[method].get("folds", 0)):
            table.loc[table["method"] == method, "name"] += f", {n_scored} of {n_folds} folds"
    return table


def _step_means(results: Results, column: str) -> pd.DataFrame:
    return curves.means(_with_folds(results, curves.steps(results)), _STEP, [column])


def _lines(means: pd.DataFrame, column: str) -> go.Figure:
    figure = with_data(panels(), means)
    for _, rows in means.groupby("method", sort=False):
        figure.add_trace(_mean(rows, column))
    return figure.update_xaxes(title="Labels", rangemode="tozero")


def _mean(means: pd.DataFrame, column: str) -> go.Scatter:
    method, name = means[["method", "name"]].iloc[0]
    dash = "dash" if method.endswith("-passive") else "solid"
    line = mean_line(means, "n_labels", column, colour(method), dash, name=as_text(name))
    return line.update(legendgroup=method, showlegend=True)


def _folds_and_mean(rows: pd.DataFrame, column: str) -> list[go.Scatter]:
    method, is_mean = rows["method"].iloc[0], rows["statistic"] == "mean"
    folds = thin_lines(rows[~is_mean], "n_labels", column, "fold", colour(method))
    return [folds.update(legendgroup=method), _mean(rows[is_mean], column)]
