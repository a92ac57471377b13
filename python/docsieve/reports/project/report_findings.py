"""The findings that a report was asked for, as its figures, tables and sentences."""

from typing import Any

from docsieve.progress import Watcher, watched
from docsieve.project.export.reported import Asked, findings, in_title
from docsieve.project.project import Project
from docsieve.reports.project.answer_figures import answers_by_group
from docsieve.reports.project.audit_figures import bias_by_group, coefficients
from docsieve.reports.project.finding_figures import prevalence_by_group
from docsieve.reports.project.finding_text import (
    HOW_TO_READ,
    HOW_TO_READ_ANSWERS,
    answers_table,
    contrast_table,
    prevalence_table,
    regression_table,
    sentence,
)
from docsieve.reports.tables import bias_table


def finding_parts(project: Project, asked: Asked) -> dict[str, Any]:
    """The parts of the page about one subject's findings."""
    audit = project.audit(asked.audit)
    with watched(watcher := Watcher()):
        found = findings(project._subjects(), asked)
    shown_above = audit.notes()
    notes = [note for note in dict.fromkeys(watcher.notes) if note not in shown_above]
    parts = {
        "finding_notes": [note for note in notes if getattr(note, "kind", "") != "blind_spot"],
        "how_to_read": HOW_TO_READ,
        "prevalences": [
            (title, prevalence_by_group(rows), prevalence_table(rows))
            for title, rows in found.prevalences.items()
        ],
        "how_to_read_answers": HOW_TO_READ_ANSWERS,
        "answers": [
            (
                f"“{name}”" + f" by {by}" * (by != in_title([])),
                answers_by_group(rows),
                answers_table(rows),
            )
            for (name, by), rows in found.answers.items()
        ],
        "biases": [
            (column, bias_by_group(rows), bias_table(rows)) for column, rows in found.biases.items()
        ],
    }
    if found.contrast is not None:
        parts["contrast"] = sentence(found.contrast), contrast_table(found.contrast)
    if (fit := found.regression) is not None:
        parts["regressions"] = [(sentence(fit), coefficients(fit), regression_table(fit))]
    return parts
