"""A project as a replication archive: the study, its figures, and its data as plain tables."""

import json
import platform
from collections.abc import Collection, Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import pandas as pd

from docsieve.corpus.columns import find_column
from docsieve.corpus.corpus import as_names
from docsieve.corpus.replacing import replacing
from docsieve.corpus.writers import columns_of, to_csv, write_table
from docsieve.errors import InputError, listing
from docsieve.messages import Message
from docsieve.progress import bar, say
from docsieve.project.audit.answer_readings import AnswerReadings
from docsieve.project.audit.sample import AuditSample
from docsieve.project.export import export
from docsieve.project.export.answer_columns import for_export
from docsieve.project.export.reported import Asked, reported_tables
from docsieve.project.labelling.coding import Coding
from docsieve.project.retrieval import readers, retrievals
from docsieve.project.retrieval.predicted_answers import Predictor
from docsieve.project.state.subject import Subject, Subjects
from docsieve.project.state.workspace import Workspace
from docsieve.scratch import scratch_folder, writing_scratch
from docsieve.store.archive import is_archive, zip_folder
from docsieve.store.project import ProjectStore
from docsieve.store.redaction import CODER, DOC_ID, redact_secrets, redact_texts
from docsieve.store.study import now
from docsieve.store.versions import installed_versions

Columns = str | Sequence[str] | None

FORMAT = 2
MANIFEST = "manifest.json"
FIGURES = "figures"

# The libraries that recomputing a figure goes through.
_REQUIRED = ["numpy", "scipy", "pandas", "pyarrow", "babel", "scikit-learn", "formulaic"]


class Kept(NamedTuple):
    """What an archive without texts holds: these metadata ``columns``, and those of ``doc_id``
    and ``coder`` that are ``named`` and so do not become numbers."""

    columns: list[str]
    named: list[str]

    @classmethod
    def of(
        cls, metadata: pd.DataFrame, asked: Asked, columns: Columns, questions: Collection[str]
    ) -> "Kept":
        """What the findings use and what the user has named."""
        own = metadata.drop(columns=DOC_ID)
        offered = pd.DataFrame(columns=cls.choices(metadata))
        used = [find_column(own, "The project", "by", name) for name in asked.columns(questions)]
        named = [find_column(offered, "The project", "columns", name) for name in as_names(columns)]
        kept = [name for name in own.columns if name in [*used, *named]]
        return cls(kept, [name for name in (DOC_ID, CODER) if name in named])

    @staticmethod
    def choices(metadata: pd.DataFrame) -> list[str]:
        """All that can be named."""
        return list(dict.fromkeys([*metadata.columns, CODER]))

    def describe(self) -> str:
        """What a reader of the archive gets to see."""
        ids = "are kept" if DOC_ID in self.named else "are numbers, in the corpus's order"
        coders = "are kept" if CODER in self.named else "are numbers"
        return (
            f"Columns kept: {', '.join(self.columns) or 'none'}. Ids {ids}. Coders' names "
            f"{coders}. It also holds the labels with their times, the scores, the audits' design, "
            "the keywords, the codebook's definition and rules, any follow-up questions with their "
            "given and predicted answers, and the names of subjects, "
            "retrievals, readers and models."
        )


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

    kept, key = None, pd.DataFrame()
    with replacing(path, is_earlier) as draft, scratch_folder() as scratch:
        with bar("Archiving", total=3) as steps:
            with writing_scratch():
                copy = ProjectStore(subjects.first.log.study.copy_to(scratch / "copy"))
                redact_secrets(copy.study)
                _carry_predicted_answers(copy, subjects)
                if not texts:
                    kept, key = _leave_out_texts(copy, asked, columns, subjects.questions)
                # Copying again leaves behind the pages that held what was taken out.
                store = ProjectStore(copy.study.copy_to(scratch / "archive"))
                steps.update()
                _write_files(store, asked, kept)
                steps.update()
            zip_folder(store.study.folder, draft)
            steps.update()
        if len(key):
            _write_key(key, path.with_name(f"{path.stem}-key.csv"))
    return path


def _plain(value: Any) -> Any:
    """A contrast's groups or date as JSON can hold them."""
    return list(value) if pd.api.types.is_list_like(value) else str(value)


def _carry_predicted_answers(copy: ProjectStore, originals: Subjects) -> None:
    for subject, original in zip(Workspace(copy).subjects(), originals, strict=False):
        for question in subject.codebook.questions.values():
            for_export(subject, question).carry(original)
            for number in subject.audits.numbers(subject.number):
                training = AnswerReadings(AuditSample.of(subject, number), question).for_training
                Predictor(subject, question, training).carry(original)


def _leave_out_texts(
    store: ProjectStore, asked: Asked, columns: Columns, questions: Collection[str]
) -> tuple[Kept, pd.DataFrame]:
    """Take out of the store all that is not named, and give the key to its numbers."""
    metadata = store.metadata()
    kept = Kept.of(metadata, asked, columns, questions)
    key = redact_texts(store.study, metadata[[DOC_ID, *kept.columns]], kept.named)
    left_out = list(metadata.columns.drop([DOC_ID, *kept.columns]))
    cause = f"{kept.describe()} Left out with the texts: {listing(left_out, 100) or 'no column'}."
    remedy = "To keep more, name a column, doc_id or coder with {columns=}."
    say(Message(cause, remedy, "columns_left_out", left_out=left_out))
    return kept, key


def _write_key(key: pd.DataFrame, path: Path) -> None:
    write_table(key, path, for_excel=True, is_earlier=lambda file: columns_of(file) == list(key))
    cause = f"{path.name}, beside the archive, says what each number stands for."
    say(Message(cause, "Keep it, and do not pass it on with the archive.", "archive_key"))


def _write_files(store: ProjectStore, asked: Asked, kept: Kept | None) -> None:
    """All of them come from the store as it is passed on, so none can say more than it does."""
    folder, subjects = store.study.folder, Workspace(store).subjects()
    figures = reported_tables(subjects, asked)
    data = dict(_data(subjects, store))
    for part, tables in {FIGURES: figures, "data": data}.items():
        (folder / part).mkdir()
        for name, table in tables.items():
            (folder / part / f"{name}.csv").write_text(to_csv(table), "utf-8", newline="")
    versions = installed_versions(["docsieve", *_REQUIRED])
    manifest = {
        "format": FORMAT,
        "created": now(),
        "subjects": list(subjects.names.values()),
        "n_documents": store.n_documents(),
        "texts": subjects.first.documents.texts.are_stored,
        "kept": kept and kept._asdict(),
        "report": asked._asdict(),
        "python": platform.python_version(),
        "versions": versions,
    }
    templates = files(__package__) / "archive_files"
    readme = jinja2.Template((templates / "README.md.jinja").read_text("utf-8"), trim_blocks=True)
    pins = [f"{name}=={versions[name]}\n" for name in _REQUIRED]
    listed = {"figures": list(figures), "data": list(data), "holds": kept and kept.describe()}
    written = {
        MANIFEST: json.dumps(manifest, indent=2, ensure_ascii=False) + "\n",
        "requirements.txt": "".join(pins),
        "README.md": readme.render(manifest, **listed) + "\n",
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
        sample = AuditSample.of(subject, number)
        design = export.audit_design(sample).rename_axis("doc_id").reset_index()
        tables[number] = design.assign(
            drawn=sample.sample.drawn, probability=sample.sample.probability
        )
    return _under("audit", tables)


def _under(heading: str, tables: dict[Any, pd.DataFrame]) -> pd.DataFrame:
    """The tables one below another, with their keys in a first column."""
    return pd.concat(tables, names=[heading]).reset_index(heading) if tables else pd.DataFrame()
