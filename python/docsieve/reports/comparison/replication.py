"""The shipped results beside the published ones, as a figure and as tables for people."""

import pandas as pd
import plotly.graph_objects as go

from docsieve.reports.canvas import UNIT_AXIS, panels, with_data
from docsieve.reports.comparison.contenders import contenders
from docsieve.reports.palette import GREY, colour
from docsieve.shipped import replication
from docsieve.shipped.replication import CORPORA, FIGURES
from docsieve.shipped.studies import name_of
from docsieve.workflows.comparison.results import OWN, Results

_PANELS = {
    "reuters": "<b>Reuters</b><br>the same articles",
    "sbic": "<b>SBIC</b><br>we have a fifth of it",
    "germeval": "<b>German tweets</b><br>not comparable",
}


def with_published(results: Results) -> pd.DataFrame:
    """The `contenders`; for shipped results on a corpus of the study, with its ``published`` F1."""
    table, corpus = contenders(results), name_of(results.folder)
    if corpus not in ("reuters", "sbic"):
        return table
    theirs = replication.published().set_index(["corpus", "method"]).loc[corpus, "published"]
    return table.assign(published=table["method"].map(theirs).mask(table["variant"] == OWN))


def published_marks(f1: pd.Series, positions: pd.Series, between: str = " ") -> go.Scatter:
    """Crosses that say what they are, just below these rows of a figure of F1."""
    return go.Scatter(
        x=f1,
        y=positions + 0.3,
        text=[f"published{between}{score:.3f}" for score in f1],
        mode="markers+text",
        textposition=["middle left" if score > 0.4 else "middle right" for score in f1],
        textfont={"size": 11},
        cliponaxis=False,
        marker={"symbol": "x", "size": 10, "color": GREY},
        hovertemplate="published: %{x:.3f}<extra></extra>",
    )


def _row_names(table: pd.DataFrame, separator: str) -> dict[str, str]:
    """Each method's name, with the model that we ran in place of the study's."""
    models = table.dropna(subset="model").groupby("method")["model"].first()
    return FIGURES | {
        method: f"{FIGURES[method]}{separator}(ours: {model.rpartition('/')[2]}, reduced)"
        for method, model in models.items()
    }


def beside_published() -> go.Figure:
    """A panel for each corpus of the study, with each method's F1 as shipped and as published.

    Returns
    -------
    plotly.graph_objects.Figure
        The table of `shipped.beside_published`, drawn.
    """
    table = replication.beside_published()
    figure = with_data(panels(list(_PANELS.values()), height=520), table)
    table = table.assign(position=table["method"].map(list(FIGURES).index))
    for column, corpus in enumerate(_PANELS, 1):
        rows = table[table["corpus"] == corpus]
        ours, theirs = rows.dropna(subset="f1"), rows.dropna(subset="published")
        marks = ["circle-open" if s == "optimistic" else "circle" for s in ours["scoring"]]
        colours = ours["method"].map(colour)
        figure.add_scatter(
            x=ours["f1"],
            y=ours["position"],
            text=[f" {score:.2f}" for score in ours["f1"]],
            mode="markers+text",
            textposition="middle right",
            cliponaxis=False,
            marker={"color": colours, "symbol": marks, "size": 13, "line_color": colours},
            marker_line_width=2,
            hovertemplate="docsieve: %{x:.3f}<extra></extra>",
            row=1,
            col=column,
        )
        crosses = published_marks(theirs["published"], theirs["position"] + 0.08, "<br>")
        figure.add_trace(crosses, 1, column)
    figure.update_xaxes(UNIT_AXIS, title="F1", showgrid=True, range=[-0.02, 1.1])
    figure.update_yaxes(
        tickvals=list(range(len(FIGURES))),
        ticktext=list(_row_names(table, "<br>").values()),
        range=[len(FIGURES) - 0.5, -0.5],
        showgrid=False,
    )
    return figure.update_layout(showlegend=False, margin={"t": 50, "r": 30})


def figures_table() -> pd.DataFrame:
    """A row per method, and for each corpus the shipped F1 with the published one after it."""
    table = replication.beside_published()
    cells = table["f1"].map("{:.3f}".format, "ignore").fillna("not run")
    cells += table["published"].map(" (published {:.3f})".format, "ignore").fillna("")
    wide = table.assign(cell=cells).pivot(index="method", columns="corpus", values="cell")
    wide = wide.fillna("not run")
    wide = wide.loc[list(FIGURES), list(CORPORA)].rename(columns=CORPORA)
    wide = wide.rename(index=_row_names(table, " "))
    return wide.reset_index(names="F1")


def findings_table() -> pd.DataFrame:
    """A row per finding of the study, with the change that each corpus shows."""
    names = {
        "recall": "Expansion raises recall",
        "precision": "Expansion lowers precision",
        "f1": "Expansion mostly lowers F1",
        "active_gain": "Active learning beats passive",
    }
    changes = replication.findings().set_index("corpus").T.loc[list(names)]
    changes = changes.map("{:+.3f}".format).rename(index=names, columns=CORPORA)
    return changes.reset_index(names="Our test of a published finding")
