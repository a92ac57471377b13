"""Every figure carries the table that it shows, and the app downloads no other."""

import io
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import docsieve as ds
from docsieve.corpus.writers import to_csv
from docsieve.errors import InputError

ROOT = Path(__file__).parents[2]
FIGURES = [name for name in ds.figures.__all__ if name != "data"]
DODGED = {"side_by_side"}  # its dots are moved apart along x


@pytest.fixture(scope="module")
def arguments(study, tmp_path_factory):
    """What to draw each figure from, where that is not a comparison."""
    stored = ROOT / "tests" / "fixtures" / "format-3" / "project"
    project = ds.Project.open(shutil.copytree(stored, tmp_path_factory.mktemp("own") / "project"))
    audit, reviews = project[project.subjects()[0]].audit(), ds.shipped.load("mr-cr")
    answers = {
        "answer": ["no", "yes"],
        "estimate": [0.3, 0.7],
        "low": [0.2, 0.6],
        "high": [0.4, 0.8],
    }
    return {
        "answers_by_group": [pd.DataFrame({"group": "all", **answers, "n_answered": 80})],
        "across_studies": [{"own": study, "sbic": ds.shipped.load("sbic")}],
        "audit_intervals": [audit.estimate()],
        "beside_published": [],
        "bias_by_group": [audit.selection_bias("outlet")],
        "coefficients": [audit.regression("relevant ~ outlet")],
        "pairwise": [reviews],
        "prevalence_by_group": [audit.prevalence("outlet")],
        "readers_side_by_side": [audit.side_by_side()],
        "recall_curve": [audit.recall_curve()],
        "rule_distribution": [study, 8],
        "rule_thresholds": [study, 8, [1, 2]],
        "slopes": [reviews],
    }


def points(figure, trace, skipped):
    """A row per point, with the coordinates that are values and not places in a list."""
    columns = []
    for axis in {"x", "y"} - skipped:
        layout = figure.layout[f"{axis}axis{(trace[f'{axis}axis'] or axis)[1:]}"]
        values = pd.to_numeric(pd.Series(trace[axis], dtype=object), errors="coerce").to_numpy(
            float
        )
        if layout.ticktext is not None and layout.type != "log":
            continue
        if trace.type == "bar" and trace.base is not None and not np.isnan(values).all():
            columns.append(np.array(trace.base))
            values = values + trace.base
        if (bars := trace[f"error_{axis}"]).arrayminus is not None:
            columns += [values + bars.array, values - bars.arrayminus]
        elif bars.array is not None:
            columns.append(np.array(bars.array, float))
        columns.append(values)
    return np.column_stack(columns)


def missing_from(table, figure, skipped=frozenset()):
    """The points and the level lines whose values no one row of the table has."""
    numbers = table.select_dtypes("number").to_numpy(float)
    drawn = [t for t in figure.data if t.type != "heatmap" and t.zorder != -1]  # -1 is a guide
    wanted = [point for trace in drawn for point in points(figure, trace, skipped)]
    wanted += [np.array([s.y0]) for s in figure.layout.shapes if s.y0 == s.y1 != 0]
    wanted = [point[~np.isnan(point)] for point in wanted]
    return [
        point
        for point in wanted
        if not np.isclose(numbers[:, :, None], point, atol=1e-6).any(axis=1).all(axis=1).any()
    ]


def downloaded(figure):
    return pd.read_csv(io.StringIO(to_csv(ds.figures.data(figure))))


@pytest.mark.parametrize("name", FIGURES)
def test_the_download_holds_every_plotted_value(name, arguments, study):
    figure = getattr(ds.figures, name)(*arguments.get(name, [study]))
    table = downloaded(figure)
    if name == "pairwise":
        labels = " ".join(label.text for label in figure.layout.annotations).replace("−", "-")
        shown = {abs(float(size)) for size in re.findall(r"[+-]\d+\.\d", labels)}
        assert shown == set(table["difference"].abs().round(1))
        return
    skipped = {"x"} if name in DODGED else set()
    assert not missing_from(table, figure, skipped)
    altered = table.assign(**table.select_dtypes("number").add(0.0123))
    assert missing_from(altered, figure, skipped)


@pytest.mark.parametrize("name", ["learning_curves", "fold_curves", "active_gain", "side_by_side"])
def test_the_download_follows_the_measure_and_names_the_model(name):
    figure = getattr(ds.figures, name)(ds.shipped.load("reuters"), "recall")
    table = downloaded(figure)
    assert not missing_from(table, figure, {"x"} if name in DODGED else set())
    (shown,) = set(table["name"][table["method"] == "bert-active"])
    assert ds.shipped.load("reuters").models()["bert-active"].split("/")[-1] in shown


def test_the_app_draws_only_through_the_widget_that_downloads_that_table():
    drawing = re.compile(r"plotly_chart|st\.(pyplot|\w+_chart)|go\.Figure\(")
    files = [
        file for file in (ROOT / "app").rglob("*.py") if drawing.search(file.read_text("utf-8"))
    ]
    assert [file.name for file in files] == ["charts.py"]
    with pytest.raises(InputError, match="carries its data"):
        ds.figures.data(go.Figure())
