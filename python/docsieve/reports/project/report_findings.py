"""The findings that a report was asked for, as its figures, tables and sentences."""

from typing import Any

from docsieve.progress import Watcher, watched
from docsieve.project.audit.audit import Audit
from docsieve.project.audit.notes import caveats
from docsieve.project.export.reported import Asked, findings
from docsieve.reports.project.audit_figures import bias_by_group
from docsieve.reports.project.finding_figures import prevalence_by_group
from docsieve.reports.project.finding_text import HOW_TO_READ, prevalence_table, sentence
from docsieve.reports.tables import bias_table

_METHOD = (
    "Shares by {columns} were estimated with a logistic model of the sample's labels on the "
    "classifier's log odds, with a random intercept for each group. Their 95% intervals rest on "
    "the sampling design alone (after Fay and Feuer 1997), and so allow for a classifier that is "
    "blind to one group."
)


def finding_parts(audit: Audit, asked: Asked) -> dict[str, Any]:
    """The parts of the page about one subject's findings."""
    with watched(watcher := Watcher()):
        found = findings(audit, asked)
    contrasted = asked.columns[len(asked.by) :]
    columns = dict.fromkeys([*found.prevalences, *contrasted])
    sentences = [_METHOD.format(columns=" and by ".join(columns))] if columns else []
    shown_above = audit.notes()
    if found.contrast is None:
        sentences += caveats(shown_above, asked.retrieval)
    else:
        sentences.append(sentence(found.contrast))  # which ends in the caveats
    return {
        "sentences": sentences,
        "finding_notes": [note for note in dict.fromkeys(watcher.notes) if note not in shown_above],
        "how_to_read": HOW_TO_READ,
        "prevalences": [
            (column, prevalence_by_group(rows), prevalence_table(rows))
            for column, rows in found.prevalences.items()
        ],
        "biases": [
            (column, bias_by_group(rows), bias_table(rows)) for column, rows in found.biases.items()
        ],
    }
