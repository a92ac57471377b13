"""A project's report: one HTML file that needs no network."""

from collections.abc import Mapping, Sequence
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
from docsieve.project.audit.notes import notes, said_once
from docsieve.project.export.reported import Asked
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
    by: str | Sequence[str] = (),
    retrieval: str = "learner",
    *,
    period: str | None = None,
    date_order: str | None = None,
    contrast: Mapping[str, Any] | None = None,
) -> Path:
    """Report on a retrieval for each subject, with prevalence and selection bias ``by`` columns.

    Parameters
    ----------
    period, date_order : as in `Audit.prevalence`, for those of the columns that hold dates.
    contrast : the arguments of `Audit.contrast`, such as ``{"by": "date", "at": "2002-03-01"}``.
    """
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is a web page, so end its name in .html; got {path.name}.")
    asked = Asked.of(by, retrieval, period, date_order, contrast)
    return write_report(project, path, asked, project.folder.resolve().name)


def write_report(project: Project, path: Path, asked: Asked, title: str) -> Path:
    """`report`, under a title."""
    retrieval = asked.retrieval
    if asked.columns:
        project.audit()  # refuses a project without one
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
    audit = project.audit_summary()
    estimates = project.estimate() if audit else None
    listed = audit["notes"] if audit else notes(subjects_of(project.folder, project.subjects()), [])
    found = finding_parts(project.audit(), asked) if audit else {"sentences": []}
    paragraph = [methods_paragraph(project, retrieval, estimates), *found["sentences"]]
    parts: dict[str, Any] = {
        **found,
        "audit": audit,
        "notes": listed,
        "paragraph": " ".join(paragraph),
        "codebook": instructions(project),
        "codebook_history": codebook_table(project.codebook()),
        "settings": _pairs({k: v for k, v in project.settings().items() if k not in IN_CODEBOOK}),
        "retrievals": {name: _pairs(row.dropna().to_dict()) for name, row in retrievals.iterrows()},
    }
    if audit and estimates is not None:
        missed = project.missed(retrieval).set_index("doc_id")["text"]
        parts |= {
            "figure": _embed(audit_intervals(estimates), f"intervals{tag}"),
            "estimates": estimates_table(estimates),
            "differences": differences_table(project.differences()),
            "n_missed": len(missed),
            "missed": missed.head(_MOST_MISSES),
            "audits": audits_table(project.audits()),
            "earlier": {
                earlier.number: (estimates_table(earlier.estimate(notes=False)), earlier.notes())
                for earlier in map(project.audit, project.audits()["audit"][:-1])
            },
        }
    if retrievals.loc[retrieval, "method"] == FOR_RECALL:
        parts["curve"] = _embed(recall_curve(project.audit().recall_curve()), f"curve{tag}")
    for name, short in {"prevalences": "share", "biases": "bias"}.items():
        parts[name] = [
            (column, _embed(figure, f"{short}-{place}{tag}"), table)
            for place, (column, figure, table) in enumerate(found.get(name, []))
        ]
    return parts


def _embed(figure: go.Figure, name: str) -> Markup:
    figure.update_layout(template="plotly_white")
    options = {"full_html": False, "include_plotlyjs": False, "config": {"displaylogo": False}}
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
