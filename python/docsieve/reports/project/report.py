"""A project's report: one HTML file that needs no network."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from docsieve import __version__
from docsieve.corpus.replacing import replacing
from docsieve.errors import InputError
from docsieve.project.audit.notes import latest_samples, notes, said_once
from docsieve.project.export.reported import Asked, By
from docsieve.project.project import Project
from docsieve.project.retrieval.retrievals import FOR_RECALL
from docsieve.project.state.workspace import subjects_of
from docsieve.reports.project.audit_figures import audit_intervals, recall_curve
from docsieve.reports.project.methods_paragraph import methods_paragraph
from docsieve.reports.project.report_findings import finding_parts
from docsieve.reports.tables import (
    audits_table,
    codebook_table,
    differences_table,
    estimates_table,
    instructions,
)
from docsieve.store.subjects import IN_CODEBOOK

_MOST_MISSES = 20


def report(
    project: Project,
    path: str | Path,
    by: By = (),
    retrieval: str = "learner",
    *,
    period: str | None = None,
    date_order: str | None = None,
    contrast: Mapping[str, Any] | None = None,
    weights: str | None = None,
    interval: str = "model",
    regression: str | Mapping[str, Any] | None = None,
    audit: int | None = None,
) -> Path:
    """Write one web page with a methods paragraph, and each subject's estimates and findings.

    Parameters
    ----------
    project
        Or one of its subjects, as in ``project["oil"]``.
    path : str or Path
        An .html file.
    by : str or list, optional
        Columns, for each of which it has the prevalence and the selection bias. A list within
        the list is one table by several columns, as in ``["outlet", ["party", "year"]]``.
        Each follow-up question's answers are shown overall, and by these too.
    retrieval : str
        The frozen retrieval to report on.
    period, date_order : str, optional
        As in `Audit.prevalence`, for those of the columns that hold dates. If none does, they are
        for a column of numbers, such as years.
    contrast : dict, optional
        The arguments of `Audit.contrast`, such as ``{"by": "date", "at": "2002-03-01"}``.
    weights, interval : str, optional
        As in `Audit.prevalence`, for the shares and the contrast. The regression is weighted too.
    regression : str or dict, optional
        A formula for `Audit.regression`, or a dict with its ``formula``, ``model`` and ``cluster``.
    audit : int, optional
        An earlier audit's number, to report on that one.

    Returns
    -------
    pathlib.Path
        The file.

    Examples
    --------
    >>> ds.report(project, "report.html").name
    'report.html'
    """
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is a web page, so end its name in .html; got {path.name}.")
    asked = Asked.of(
        by, retrieval, period, date_order, contrast, weights, interval, regression, audit
    )
    return write_report(project, path, asked, project.folder.resolve().name)


def write_report(project: Project, path: Path, asked: Asked, title: str) -> Path:
    """`report`, under a title."""
    retrieval = asked.retrieval
    if asked.needs_audit:
        project.audit(asked.audit)  # refuses a project without one
    subjects = {name: project[name] for name in project.subjects()}
    frozen = [name for name, own in subjects.items() if retrieval in set(own.retrievals()["name"])]
    # If no subject has the retrieval, the first one's section refuses its name.
    sections = {
        name: _section(subjects[name], asked, f"-{place}" if place else "")
        for place, name in enumerate(frozen or subjects)
    }
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    page = templates.get_template("report.html").render(
        title=title,
        subtitle=f"{project.describe()}. Written by docsieve {__version__} on {date.today()}.",
        retrieval=retrieval,
        paragraph=methods_paragraph({name: subjects[name] for name in sections}, asked),
        several=len(subjects) > 1,
        sections=sections,
        left_out=[name for name in subjects if name not in sections],
        plotly=Markup(get_plotlyjs()) if any(one["audit"] for one in sections.values()) else "",
    )
    with replacing(path, _is_report) as draft:
        draft.write_text(page, "utf-8")
    return path


def _is_report(file: Path) -> bool:
    with file.open("rb") as page:
        return b": retrieval report</title>" in page.read(2000)


@said_once()
def _section(project: Project, asked: Asked, tag: str) -> dict[str, Any]:
    """The parts about one subject. ``tag`` keeps its figures' ids apart from the others'."""
    retrieval = asked.retrieval
    project.frozen(retrieval)  # refuses a name that is not frozen
    retrievals = project.retrievals().set_index("name")
    alone = subjects_of(project.folder, project.subjects())
    chosen = project.audit(asked.audit) if latest_samples(alone, asked.audit) else None
    audit = chosen.summary() if chosen else None
    listed = audit["notes"] if audit else notes(alone, [])
    found = finding_parts(project, asked) if audit else {}
    parts: dict[str, Any] = {
        **found,
        "audit": audit,
        "notes": listed,
        "codebook": instructions(project),
        "codebook_history": codebook_table(project.codebook()),
        "settings": _pairs({k: v for k, v in project.settings().items() if k not in IN_CODEBOOK}),
        "retrievals": {name: _pairs(row.dropna().to_dict()) for name, row in retrievals.iterrows()},
    }
    if audit and chosen:
        estimates = chosen.estimate()
        missed = chosen.missed(retrieval).set_index("doc_id")["text"]
        parts |= {
            "figure": _embed(audit_intervals(estimates), f"intervals{tag}"),
            "estimates": estimates_table(estimates),
            "differences": differences_table(chosen.differences()),
            "n_missed": len(missed),
            "missed": missed.head(_MOST_MISSES),
            "audits": audits_table(project.audits()),
            "others": {
                other.number: (estimates_table(other.estimate(notes=False)), other.notes())
                for other in map(project.audit, project.audits()["audit"])
                if other.number != audit["number"]
            },
        }
    if chosen and retrievals.loc[retrieval, "method"] == FOR_RECALL:
        parts["curve"] = _embed(recall_curve(chosen.recall_curve()), f"curve{tag}")
    figures = {"prevalences": "share", "answers": "answer", "biases": "bias", "regressions": "fit"}
    for name, short in figures.items():
        parts[name] = [
            (column, _embed(figure, f"{short}-{place}{tag}"), table)
            for place, (column, figure, table) in enumerate(found.get(name, []))
        ]
    return parts


def _embed(figure: go.Figure, name: str) -> Markup:
    figure.update_layout(template="plotly_white")
    config = {"displaylogo": False, "showSendToCloud": False}
    options = {"full_html": False, "include_plotlyjs": False, "config": config}
    return Markup(figure.to_html(div_id=name, **options))


def _pairs(values: dict[str, Any]) -> pd.DataFrame:
    def words(value: Any) -> str:
        if isinstance(value, dict):
            return ", ".join(f"{key} {item}" for key, item in value.items() if item != "None")
        if isinstance(value, float):
            return f"{value:.3g}"
        return ", ".join(map(str, value)) if isinstance(value, list) else str(value)

    rows = [(name, words(value)) for name, value in values.items() if value not in (None, "")]
    return pd.DataFrame(rows, columns=["Name", "Value"])
