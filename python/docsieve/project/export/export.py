"""A project's documents as one table, with predictions, labels and the audit's design."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from docsieve.corpus.writers import Table, write_table
from docsieve.features.text.tokens import in_blocks
from docsieve.messages import Message
from docsieve.progress import bar
from docsieve.project.audit.checks import Checks
from docsieve.project.audit.notes import latest_samples, with_notes
from docsieve.project.audit.sample import AuditSample, Progress
from docsieve.project.export.answer_columns import answer_columns
from docsieve.project.export.inputs import is_earlier_export
from docsieve.project.state.subject import Subject, Subjects
from docsieve.stats.audit.sample import inclusion_probabilities


def export_table(
    subjects: Subjects, retrieval: str, relevant_only: bool = False, explain: bool = False
) -> pd.DataFrame:
    """A row per document; ``docs/projects.md`` lists the columns."""
    return _with_texts(subjects, _without_texts(subjects, retrieval, relevant_only, explain))


def _with_texts(subjects: Subjects, rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(text=subjects.first.documents.stored_texts(rows["doc_id"]))


def _without_texts(
    subjects: Subjects, retrieval: str, relevant_only: bool, explain: bool
) -> pd.DataFrame:
    ids = subjects.first.documents.ids
    documents = subjects.first.documents.store.metadata().head(len(ids)).set_index("doc_id")
    columns, relevant = {"text": pd.Series(pd.NA, ids, "string")}, pd.Series(False, ids)
    unfrozen = [subject for subject in subjects if retrieval not in subject.retrievals.names()]
    if len(unfrozen) == len(subjects.chosen):
        subjects.first.retrievals.table(retrieval)  # refuses its name
    samples = {sample.subject: sample for sample in latest_samples(subjects)}
    for subject in subjects:
        sample = samples.get(subject)
        own = _columns(subject, retrieval, sample)
        if sample and not _is_checked(subjects, sample):
            own["check_probability"] *= np.nan
        if explain and subject not in unfrozen:
            from docsieve.project.retrieval.explaining import explain_frozen  # slow to import

            wanted = own["relevant"].fillna(False) | (not relevant_only)
            own |= dict(explain_frozen(subject, retrieval, wanted.to_numpy(bool)).items())
        ending = f"_{subject.name}" if subjects.several else ""
        columns |= {name + ending: column for name, column in own.items()}
        answers = answer_columns(subject, own["relevant"])
        columns |= {name + "_answer" * (name in columns): one for name, one in answers.items()}
        relevant |= own["relevant"].fillna(False)
    metadata = documents.rename(columns={name: f"{name}_original" for name in columns})
    table = pd.concat([pd.DataFrame(columns), metadata], axis=1)
    table = (table[relevant] if relevant_only else table).reset_index()
    own_notes = [subjects.about(subject, _not_frozen(retrieval)) for subject in unfrozen]
    return with_notes(table, subjects, list(samples.values()), own_notes, retrieval)


def _is_checked(subjects: Subjects, sample: AuditSample) -> bool:
    """Until then, some of the check's documents have only their first reading."""
    due = sample.waves[Checks(subjects, sample.number).due(sample.subject)]
    is_reread = min(sample.progress[: sample.n_waves_used]) == Progress.CHECKED
    return is_reread and not (due <= sample.n_waves_used).any()


def _not_frozen(retrieval: str) -> Message:
    return Message(
        f"Nothing is frozen as {retrieval}, so only the labels say what is relevant.",
        "Freeze it with {retrieve()}.",
        kind="not_frozen",
        retrieval=retrieval,
    )


def _columns(subject: Subject, retrieval: str, sample: AuditSample | None) -> dict[str, pd.Series]:
    ids, names = subject.documents.ids, subject.retrievals.names()

    def frozen(name: str) -> pd.DataFrame:
        table = subject.retrievals.table(name).astype({"relevant": "boolean"})
        return table.set_index("doc_id").reindex(ids)

    nothing = pd.DataFrame({"score": np.nan, "relevant": pd.Series(pd.NA, ids, "boolean")})
    chosen = frozen(retrieval) if retrieval in names else nothing
    label = subject.present_labels().astype("boolean").reindex(ids)
    columns = {
        "relevant": label.fillna(chosen["relevant"]),
        "score": chosen["score"],
        "prediction": chosen["relevant"],
        "label": label,
    }
    if sample:
        columns |= dict(audit_design(sample).reindex(ids).items())
    for name in names:
        if name != retrieval:
            columns[f"prediction_{name}"] = frozen(name)["relevant"]
    return columns


def audit_design(sample: AuditSample) -> pd.DataFrame:
    """By id: ``audit_label``, ``inclusion_probability``, ``stratum`` and ``check_probability``."""
    arrays, checks = sample.sample, sample.readings.checks.set_index("doc_id")
    checks = checks[checks["wave"] <= sample.n_waves_used]
    checked = checks["probability_alone" if sample.standard.kind == "coder" else "probability"]
    columns = {
        "audit_label": pd.array(arrays.answer, "boolean"),
        "inclusion_probability": inclusion_probabilities(arrays.strata, arrays.drawn),
        "stratum": pd.Series(arrays.strata + 1, sample.ids, "Int64").mask(arrays.known),
        "check_probability": checked.reindex(sample.ids).astype(float),
    }
    return pd.DataFrame(columns, sample.ids)


def export(
    subjects: Subjects, path: str | Path, retrieval: str, relevant_only: bool, explain: bool = False
) -> Path:
    """Write `export_table`, with only some of the texts in memory at a time."""
    table = _without_texts(subjects, retrieval, relevant_only, explain)
    blocks = bar("Exporting", in_blocks(subjects.first.documents.texts))
    parts = (_with_texts(subjects, table.iloc[rows]) for rows in blocks if rows.start <= len(table))
    return write_beside(subjects, parts, path)


def write_beside(subjects: Subjects, table: Table, path: str | Path) -> Path:
    """Write a table, over an earlier export if need be, but over none of the project's inputs."""
    return write_table(table, path, is_earlier=partial(is_earlier_export, subjects))
