"""A project as a replication archive: the study, its figures, and its data as plain tables."""

import json
import platform
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import jinja2
import pandas as pd

from docsieve.corpus.columns import find_column
from docsieve.corpus.dates import holds_dates
from docsieve.corpus.replacing import replacing
from docsieve.corpus.writers import write_table
from docsieve.errors import InputError, listing
from docsieve.messages import Message
from docsieve.progress import bar, say
from docsieve.project.audit.sample import AuditSample
from docsieve.project.export import export
from docsieve.project.export.reported import Asked, reported_tables
from docsieve.project.labelling.coding import Coding
from docsieve.project.retrieval import readers, retrievals
from docsieve.project.state.subject import Subject, Subjects
from docsieve.project.state.workspace import Workspace
from docsieve.store.archive import is_archive, zip_folder
from docsieve.store.project import ProjectStore
from docsieve.store.redaction import redact_secrets, redact_texts
from docsieve.store.study import now
from docsieve.store.versions import installed_versions

Columns = str | Sequence[str] | None

FORMAT = 1
MANIFEST = "manifest.json"
FIGURES = "figures"

# The libraries that recomputing a figure goes through.
_REQUIRED = ["numpy", "scipy", "pandas", "pyarrow", "dateparser", "scikit-learn"]
# Text in the metadata is a name, such as an outlet's, if it is this short and it recurs.
_LONGEST_NAME = 60
_MOST_WORDS_IN_NAME = 6


def write_archive(
    subjects: Subjects, path: str | Path, asked: Asked, texts: bool, columns: Columns
) -> Path:
    """Write the archive from one copy of the study, so that others can go on labelling."""
    path = Path(path).expanduser()
    if path.suffix.lower() != ".zip":
        raise InputError(f"An archive is a zip file, so end its name in .zip; got {path.name}.")
    if texts and columns is not None:
        cause = "is for an archive without texts."
        raise InputError(cause, "Add {texts=False}.", argument="columns")
    if len(subjects.chosen) < len(subjects.every):
        cause = "An archive holds all of a project's subjects, since they share its audits."
        raise InputError(cause, "Archive the whole project.")
    asked = Asked(*json.loads(json.dumps(asked, default=_plain)))

    def is_earlier(file: Path) -> bool:
        return is_archive(file) and not file.samefile(subjects.first.log.study.folder)

    with (
        replacing(path, is_earlier) as draft,
        TemporaryDirectory(prefix="docsieve-", ignore_cleanup_errors=True) as scratch,
    ):
        draft.touch()  # a wrong path is refused before the work
        folder, steps = Path(scratch, "archive"), bar("Archiving", total=4)
        with steps:
            copy = ProjectStore(subjects.first.log.study.copy_to(Path(scratch, "copy")))
            figures = reported_tables(Workspace(copy).subjects(), asked)
            steps.update()
            redact_secrets(copy.study)
            left_out = [] if texts else _leave_out_texts(copy, asked, columns)
            # Copying again leaves behind the pages that held what was taken out.
            store = ProjectStore(copy.study.copy_to(folder))
            steps.update()
            _write_files(folder, store, figures, asked, left_out)
            steps.update()
            zip_folder(folder, draft)
    return path


def _plain(value: Any) -> Any:
    """A contrast's groups or date as JSON can hold them."""
    return list(value) if pd.api.types.is_list_like(value) else str(value)


def _leave_out_texts(store: ProjectStore, asked: Asked, columns: Columns) -> list[str]:
    """Take the texts out of the store, and return the names of the columns that went with them."""
    metadata = store.metadata().set_index("doc_id")
    if isinstance(columns, str):
        columns = [columns]
    elif columns is None:
        columns = plain_columns(metadata)
    needed = {find_column(metadata, "The project", "by", name) for name in asked.columns}
    needed |= {find_column(metadata, "The project", "columns", name) for name in columns}
    left_out = [name for name in metadata if name not in needed]
    redact_texts(store.study, metadata.drop(columns=left_out).reset_index())
    kept = listing(metadata.columns.drop(left_out), 100) or "none"
    cause = f"Columns kept: {kept}. Left out with the texts: {listing(left_out, 100) or 'none'}."
    say(Message(cause, "Choose others with {columns=}.", "columns_left_out", left_out=left_out))
    return left_out


def plain_columns(metadata: pd.DataFrame) -> list[str]:
    """The columns that hold only numbers, dates, or short names that recur."""
    return [str(name) for name, values in metadata.items() if not _may_be_text(values)]


def _may_be_text(values: pd.Series) -> bool:
    if values.dtype.kind in "biufmM":
        return False
    is_factor = isinstance(values.dtype, pd.CategoricalDtype)
    distinct = pd.Series(values.cat.categories if is_factor else values.unique()).dropna()
    distinct = distinct.astype("string")
    n_words = distinct.str.split().str.len()
    if (distinct.str.len() > _LONGEST_NAME).any():
        return True
    if holds_dates(values):
        return False
    return bool((n_words > _MOST_WORDS_IN_NAME).any()) or 2 * len(distinct) > values.count()


def _write_files(
    folder: Path,
    store: ProjectStore,
    figures: dict[str, pd.DataFrame],
    asked: Asked,
    left_out: list[str],
) -> None:
    subjects = Workspace(store).subjects()
    data = dict(_data(subjects, store))
    for part, tables in {FIGURES: figures, "data": data}.items():
        (folder / part).mkdir()
        for name, table in tables.items():
            write_table(table, folder / part / f"{name}.csv")
    versions = installed_versions(["docsieve", *_REQUIRED])
    manifest = {
        "format": FORMAT,
        "created": now(),
        "subjects": list(subjects.names.values()),
        "n_documents": store.n_documents(),
        "texts": subjects.first.documents.texts.are_stored,
        "columns_left_out": left_out,
        "report": asked._asdict(),
        "python": platform.python_version(),
        "versions": versions,
    }
    templates = files(__package__) / "archive_files"
    readme = jinja2.Template((templates / "README.md.jinja").read_text("utf-8"), trim_blocks=True)
    pins = [f"{name}=={versions[name]}\n" for name in _REQUIRED]
    written = {
        MANIFEST: json.dumps(manifest, indent=2, ensure_ascii=False) + "\n",
        "requirements.txt": "".join(pins),
        "README.md": readme.render(manifest, figures=list(figures), data=list(data)) + "\n",
        "replicate.py": (templates / "replicate.py.txt").read_text("utf-8"),
    }
    for name, content in written.items():
        (folder / name).write_text(content, "utf-8", newline="\n")


def _data(subjects: Subjects, store: ProjectStore) -> Iterator[tuple[str, pd.DataFrame]]:
    """What the study holds, for a reader who has no docsieve."""
    yield "documents", store.metadata()
    yield "labels", Coding(subjects).standing()
    each = {
        "codebook": lambda subject: subject.codebook.history(subject.standing()),
        "retrievals": _frozen,
        "methods": lambda subject: retrievals.listed(subject).astype("string"),
        "predictions": lambda subject: subject.predictions.table(),
        "readers": readers.listed,
        "audit-design": _design,
    }
    for name, table_of in each.items():
        if len(table := subjects.stacked(table_of)):
            yield name, table
    if len(draws := subjects.first.audits.draws()):
        yield "audit-draws", draws


def _frozen(subject: Subject) -> pd.DataFrame:
    names = subject.retrievals.names()
    return _under("retrieval", {name: subject.retrievals.table(name) for name in names})


def _design(subject: Subject) -> pd.DataFrame:
    tables = {}
    for number in subject.audits.numbers(subject.number):
        sample = AuditSample(subject, number)
        design = export.audit_design(sample).rename_axis("doc_id").reset_index()
        tables[number] = design.assign(drawn=sample.audit.drawn, probability=sample.audit.chance)
    return _under("audit", tables)


def _under(heading: str, tables: dict[Any, pd.DataFrame]) -> pd.DataFrame:
    """The tables one below another, with their keys in a first column."""
    return pd.concat(tables, names=[heading]).reset_index(heading) if tables else pd.DataFrame()
