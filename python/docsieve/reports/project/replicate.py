"""Recomputing the figures of a replication archive."""

from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ValidationError

from docsieve import __version__
from docsieve.corpus.writers import write_table
from docsieve.errors import InputError, StudyError, listing
from docsieve.messages import Message
from docsieve.progress import say
from docsieve.project.export.archive import FIGURES, FORMAT, MANIFEST
from docsieve.project.export.reported import Asked, reported_tables
from docsieve.project.project import Project
from docsieve.project.state.workspace import Workspace
from docsieve.reports.project.beside_archived import beside_archived, by_table, changed_estimates
from docsieve.reports.project.report import write_report
from docsieve.scratch import scratch_folder
from docsieve.store.archive import Archive
from docsieve.store.project import ProjectStore
from docsieve.store.study import FILE_NAME, Study
from docsieve.store.versions import installed_versions

_FIRST_OF_THIS_MODEL = 2  # the format from which archives have figures by today's estimator


class _Manifest(BaseModel):
    format: int
    report: Asked
    versions: dict[str, str]


def replicate(
    archive: str | Path, out: str | Path | None = None, *, figures: bool = False
) -> pd.DataFrame:
    """Verify an archive's checksums, and recompute its figures. Nothing in it is run.

    If they differ, as for an archive from an earlier estimator, a note names the version that made
    them, and shows the archived estimates beside today's.

    Parameters
    ----------
    archive : str or Path
        A file made by `Project.archive`, or the folder that it was unzipped to.
    out : str or Path, optional
        A folder for the recomputed tables, the report, and ``beside-archived.csv``.
    figures : bool
        Give a row for each figure, and not for each table.

    Returns
    -------
    pandas.DataFrame
        For each ``table``: its ``n_figures``, their ``largest_difference`` from the archived ones,
        and whether all are the ``same``, to six digits. Or for each ``table``, ``row`` and
        ``figure``: its value as ``archived`` and ``today``, and whether it is the ``same``.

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
        stored = [name for name in source.checksums if name.startswith(f"{FIGURES}/")]
        archived = {Path(name).stem: source.read(name) for name in stored}
        # An earlier format cannot be blamed for lacking one of today's tables.
        due = {n: own for n, own in tables.items() if n in archived or manifest.format == FORMAT}
        beside = beside_archived(archived, due)
        if out is not None:
            title, written = source.path.resolve().stem, tables | {"beside-archived": beside}
            _write(Path(out).expanduser(), written, Project(store), manifest.report, title)
    if not beside["same"].all():
        say(_on_differences(manifest, beside))
    return beside if figures else by_table(beside, list(dict.fromkeys([*due, *archived])))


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


def _on_differences(manifest: _Manifest, beside: pd.DataFrame) -> Message:
    archived = manifest.versions
    here, made_by = installed_versions(archived), archived.get("docsieve", "(unknown)")
    others = [f"{name} {number}" for name, number in archived.items() if here.get(name) != number]
    cause = f"The archived figures were made by docsieve {made_by}, and today's by {__version__}."
    if manifest.format < _FIRST_OF_THIS_MODEL:
        cause += " That version had another estimator, so the estimates are expected to differ."
    elif others:
        cause += f" The archive has other versions than are here: {listing(others)}."
    remedy = "See every figure with {figures=True}."
    if others:
        remedy += " To get the archived ones exactly, install what the archive's README.md names."
    cause = "\n  ".join([cause, *changed_estimates(beside)])
    return Message(f"{cause}\n", remedy, "other_versions", made_by=made_by)
