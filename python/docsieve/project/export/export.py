"""A project's documents as one table, with predictions, labels and the audit's design."""

from functools import partial
from pathlib import Path

import pandas as pd

from docsieve.corpus.writers import write_table
from docsieve.messages import Message
from docsieve.progress import say
from docsieve.project.audit.sample import AuditSample
from docsieve.project.export.inputs import is_earlier_export
from docsieve.project.retrieval.retrievals import outdated, outdated_note
from docsieve.project.state.subject import Subject, Subjects
from docsieve.stats.audit.intervals import KNOWN


def export_table(
    subjects: Subjects, retrieval: str, relevant_only: bool = False, explain: bool = False
) -> pd.DataFrame:
    """A row per document; ``docs/projects.md`` lists the columns."""
    documents = subjects.first.documents.table().set_index("doc_id")
    columns, relevant = {"text": documents.pop("text")}, pd.Series(False, documents.index)
    # A subject that was added lately has no retrieval, and must not hold up the others.
    frozen = [subject for subject in subjects if retrieval in subject.retrievals.names()]
    for subject in frozen or subjects:
        own = _columns(subject, retrieval)
        if explain:
            from docsieve.project.retrieval.explaining import explain_frozen  # slow to import

            wanted = own["relevant"].fillna(False) | (not relevant_only)
            own |= dict(explain_frozen(subject, retrieval, wanted.to_numpy(bool)).items())
        ending = f"_{subject.name}" if subjects.several else ""
        columns |= {name + ending: column for name, column in own.items()}
        relevant |= own["relevant"].fillna(False)
    metadata = documents.rename(columns={name: f"{name}_original" for name in columns})
    table = pd.concat([pd.DataFrame(columns), metadata], axis=1)
    return (table[relevant] if relevant_only else table).reset_index()


def _columns(subject: Subject, retrieval: str) -> dict[str, pd.Series]:
    ids = subject.documents.ids

    def frozen(name: str) -> pd.DataFrame:
        table = subject.retrievals.table(name).astype({"relevant": "boolean"})
        return table.set_index("doc_id").reindex(ids)

    chosen = frozen(retrieval)
    label = subject.present_labels().astype("boolean").reindex(ids)
    columns = {
        "relevant": label.fillna(chosen["relevant"]),
        "score": chosen["score"],
        "prediction": chosen["relevant"],
        "label": label,
    }
    if numbers := subject.audits.numbers(subject.number):
        columns |= dict(audit_design(AuditSample(subject, numbers[-1])).reindex(ids).items())
    for name in subject.retrievals.names():
        if name != retrieval:
            columns[f"prediction_{name}"] = frozen(name)["relevant"]
    return columns


def audit_design(sample: AuditSample) -> pd.DataFrame:
    """By id: ``audit_label``, ``inclusion_probability`` and ``stratum``."""
    audit = sample.audit
    labels = pd.Series(audit.labels, sample.ids).where(audit.seen)
    strata = pd.Series(audit.strata + 1, sample.ids, "Int64").mask(audit.strata == KNOWN)
    return pd.DataFrame(
        {
            "audit_label": labels.astype("boolean"),
            "inclusion_probability": sample.inclusion_probability,
            "stratum": strata,
        }
    )


def export(
    subjects: Subjects, path: str | Path, retrieval: str, relevant_only: bool, explain: bool = False
) -> Path:
    """Write `export_table`, and say if the retrieval is out of date."""
    table = export_table(subjects, retrieval, relevant_only, explain)
    for subject in subjects:
        if change := outdated(subject).get(retrieval):
            say(subjects.about(subject, outdated_note(retrieval, change)))
        if subject.audits.numbers(subject.number) and not subject.audits_of_this_meaning():
            cause = "The audit's columns are about the codebook's earlier meaning."
            say(subjects.about(subject, Message(cause, kind="earlier_meaning")))
    return write_beside(subjects, table, path)


def write_beside(subjects: Subjects, table: pd.DataFrame, path: str | Path) -> Path:
    """Write a table, over an earlier export if need be, but over none of the project's inputs."""
    return write_table(table, path, is_earlier=partial(is_earlier_export, subjects))
