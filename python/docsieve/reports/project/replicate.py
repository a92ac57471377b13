"""Recomputing the figures of a replication archive."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, ValidationError

from docsieve.corpus.writers import to_csv, write_table
from docsieve.errors import InputError, StudyError, listing
from docsieve.messages import Message
from docsieve.progress import say
from docsieve.project.export.archive import FIGURES, FORMAT, MANIFEST
from docsieve.project.export.reported import Asked, reported_tables
from docsieve.project.project import Project
from docsieve.project.state.workspace import Workspace
from docsieve.reports.project.report import write_report
from docsieve.scratch import scratch_folder
from docsieve.store.archive import Archive
from docsieve.store.project import ProjectStore
from docsieve.store.study import FILE_NAME, Study
from docsieve.store.versions import installed_versions

_TOLERANCE = 1e-6  # for rounding, which differs between processors


class _Manifest(BaseModel):
    format: int
    report: Asked
    versions: dict[str, str]


def replicate(archive: str | Path, out: str | Path | None = None) -> pd.DataFrame:
    """Verify an archive's checksums, and recompute its figures. Nothing in it is run.

    Parameters
    ----------
    archive : a file made by `Project.archive`, or the folder that it was unzipped to.
    out : a folder for the recomputed tables and the report.

    Returns
    -------
    For each ``table``: its ``n_figures``, their ``largest_difference`` from the archived ones, and
    whether all are the ``same``.

    Examples
    --------
    >>> import docsieve as ds, tempfile
    >>> news, folder = ds.datasets.load("synthetic"), tempfile.mkdtemp()
    >>> project = ds.Project.create(folder, news, "flood*", encoder="none")
    >>> _ = project.retrieve("keywords")
    >>> path = project.archive(f"{folder}/replication.zip", retrieval="keywords")
    >>> ds.replicate(path)["same"].tolist()
    [True, True, True]
    """
    source = Archive(Path(archive).expanduser())
    for name in source.checksums:
        source.verify(name)
    manifest = _manifest(source)
    with scratch_folder() as scratch:
        store = ProjectStore(Study(source.unpack_study(FILE_NAME, scratch)))
        tables = reported_tables(Workspace(store).subjects(), manifest.report)
        if out is not None:
            title = source.path.resolve().stem
            _write(Path(out).expanduser(), tables, Project(store), manifest.report, title)

    archived = [Path(name).stem for name in source.checksums if name.startswith(f"{FIGURES}/")]
    rows = []
    for name in dict.fromkeys([*tables, *archived]):
        row = {"n_figures": 0, "largest_difference": np.nan}
        if name in tables and name in archived:
            row = _compare(source.read(f"{FIGURES}/{name}.csv"), to_csv(tables[name]).encode())
        rows.append({"table": name, **row, "same": row["largest_difference"] <= _TOLERANCE})
    checks = pd.DataFrame(rows)
    if not checks["same"].all():
        _say_other_versions(manifest.versions)
    return checks


def _manifest(source: Archive) -> _Manifest:
    remedy = "If a newer docsieve wrote it, upgrade docsieve."
    try:
        manifest = _Manifest.model_validate_json(source.read(MANIFEST))
    except ValidationError as error:
        raise StudyError(f"Cannot read {MANIFEST} in {source.path}.", remedy, "damaged") from error
    if manifest.format > FORMAT:
        raise StudyError(f"{source.path} is in archive format {manifest.format}.", remedy)
    return manifest


def _write(
    out: Path, tables: dict[str, pd.DataFrame], project: Project, asked: Asked, title: str
) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = f"Cannot make the folder {out}: {error.strerror}."
        raise InputError(cause, "Name another with {out=}.") from error
    for name, table in tables.items():
        write_table(table, out / f"{name}.csv")
    if "retrievals" in tables:
        write_report(project, out / "report.html", asked, title)


def _compare(archived: bytes, recomputed: bytes) -> dict[str, Any]:
    """The difference is NaN if the tables differ in their shape, names or gaps."""
    ours = pd.read_csv(io.BytesIO(recomputed))
    numbers = ours.select_dtypes("number").columns
    found = {"n_figures": int(ours[numbers].count().sum()), "largest_difference": np.nan}
    try:
        theirs = pd.read_csv(io.BytesIO(archived))
        differences = (ours[numbers] - theirs[numbers]).abs().fillna(0).to_numpy(float)
    except (KeyError, TypeError, ValueError):
        return found
    same_names = ours.drop(columns=numbers).equals(theirs.drop(columns=numbers))
    if same_names and ours.isna().equals(theirs.isna()):
        found["largest_difference"] = differences.max(initial=0)
    return found


def _say_other_versions(archived: dict[str, str]) -> None:
    here = installed_versions(archived)
    others = [f"{name} {number}" for name, number in archived.items() if here.get(name) != number]
    if others:
        cause = f"The archive was written with other versions than are here: {listing(others)}."
        say(Message(cause, "Its README.md says how to install them.", "other_versions"))
