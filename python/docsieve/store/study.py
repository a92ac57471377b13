"""A study: one folder with one SQLite file, and the corpus that it is about."""

import os
import shutil
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import cache
from pathlib import Path, PurePath
from tempfile import gettempdir
from typing import Any, Literal
from urllib.parse import quote

import pandas as pd

from docsieve.corpus.corpus import Corpus
from docsieve.errors import StudyError
from docsieve.messages import Message
from docsieve.progress import say
from docsieve.scratch import KeptFolder
from docsieve.store.archive import Archive, is_zipped
from docsieve.store.schema import APPLICATION_ID, FORMAT_VERSION, migrate

Kind = Literal["comparison", "project", "transfer"]

FILE_NAME = "study.sqlite"
DAMAGED = "The file is damaged: restore a copy, or start again in another folder."
FIGURES_ONLY = Message(
    "This study holds figures and terms only.",
    "To see single documents or to score further rules, run the study on the data set yourself, "
    "with {compare()} or {transfer()}.",
)
_WAIT_SECONDS = 60
_CHECKED_WHOLE = 32 * 2**20  # bytes; of a larger study, opening checks only the label log's pages
_TORN = (
    "A study that is copied or synced while it is being written is whole only with its "
    "study.sqlite-journal. Open the original once, close it and copy its folder again, or restore "
    "an earlier copy."
)
_REMEDIES = {
    sqlite3.SQLITE_NOTADB: DAMAGED,
    sqlite3.SQLITE_CORRUPT: f"The file is damaged. {_TORN}",
    sqlite3.SQLITE_BUSY: "Another program holds it, such as one that syncs the folder or browses "
    "databases. Close that and try again; stored work is kept.",
}
_USUAL_REMEDY = (
    "Check that the disk has room and the folder is writable; stored work is kept. A network drive "
    "may lack the locks that a study needs: if so, move the study to this machine's own disk."
)


def now() -> str:
    """The time, as a study records it."""
    return datetime.now(UTC).isoformat(timespec="seconds")


def address(file: PurePath, mode: str) -> str:
    """A file's URI for SQLite, which refuses the host that `as_uri` makes of a Windows share."""
    path = file.as_posix()
    rooted = path if path.startswith("/") else f"/{path}"
    return f"file://{quote(os.fsencode(rooted), safe='/:')}?mode={mode}"


def _conflict(copy: Path) -> Message:
    cause = (
        f"{copy.name} lies beside the study. A synced folder leaves such a file when a study is "
        "changed on two machines at once, and the labels given on one may be in that file alone."
    )
    remedy = (
        "Move it to a new folder as study.sqlite, export its labels, and give them to "
        "{add_labels()} here. Work on one machine at a time, or hand out sheets. If it is a backup "
        "of your own, keep it in another folder."
    )
    return Message(cause, remedy, "conflicted_copy")


@cache
def _say_once(folder: Path, note: Message) -> None:
    say(note)


@contextmanager
def _copying(study: Path, folder: Path) -> Iterator[None]:
    """Blame a failure to write a temporary copy on the folder that was to hold it."""
    unwritable = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        if isinstance(error, sqlite3.Error) and error.sqlite_errorcode & 0xFF not in unwritable:
            raise
        raise StudyError(
            f"Cannot write a temporary copy of {study} in {folder}: {error}.",
            "The study is unharmed. Make room there, or name another temporary folder in the "
            "environment variable TMPDIR.",
            kind="temporary_folder",
        ) from error


def _find(folder: Path, file: Path) -> Path:
    """The study's file, or a copy of the one in an archive."""
    remedy = "Name a folder made by {compare()}, {transfer()} or {Project.create()}."
    try:
        is_archive, is_there = is_zipped(folder), file.is_file()
    except OSError as error:
        cause = f"Cannot look for a study in {folder}: {error.strerror}."
        raise StudyError(cause, remedy, kind="no_study") from error
    if not (is_archive or is_there):
        raise StudyError(f"There is no study in {folder}.", remedy, kind="no_study")
    return _unpacked_copy(folder) if is_archive else file


class Study:
    """Opens a study's file for each operation, so it is safe across threads and processes.

    ``folder`` may be a zipped replication archive, which is read from a temporary copy.
    """

    def __init__(self, folder: str | Path, *, create: bool = False) -> None:
        folder = Path(folder).expanduser()
        self.folder = folder.parent if folder.name == FILE_NAME else folder
        self.file, self._is_archive = self.folder / FILE_NAME, False
        if create:
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
                self.file.touch()
            except OSError as error:
                raise StudyError(
                    f"Cannot keep a study in {folder}: {error.strerror}. Name another folder."
                ) from error
        else:
            self.file = _find(folder, self.file)
        self._address = address(self.file.resolve(), "rw")
        self._check_format()
        for note in self.conflicts():
            _say_once(self.folder, note)
        self._is_archive = is_zipped(folder)

    def conflicts(self) -> list[Message]:
        """A note on each rival copy that a synced folder has left beside the study.

        The services all add to the name's stem, but not all say "conflict": OneDrive adds the
        computer's name, and iCloud and Google Drive a number.
        """
        return [_conflict(copy) for copy in sorted(self.file.parent.glob("study?*.sqlite"))]

    def _check_whole(self, connection: sqlite3.Connection) -> None:
        """Refuse a half-written file. Within a read, so that no writer is at work on it."""
        ((n_pages, page_size),) = connection.execute(
            "SELECT * FROM pragma_page_count, pragma_page_size"
        ).fetchall()
        size = self.file.stat().st_size
        scopes = [""] if size <= _CHECKED_WHOLE else ["(actions)", "(labels)"]
        connection.execute("PRAGMA ignore_check_constraints = ON")  # they may be a stranger's SQL
        checks = (f"PRAGMA quick_check{scope}" for scope in scopes)
        # A large write reaches the file before its commit records the new number of pages.
        is_cut_short = size > n_pages * page_size
        if is_cut_short or any(connection.execute(one).fetchall() != [("ok",)] for one in checks):
            raise StudyError(f"{self.file} is damaged, or only half written.", _TORN, "damaged")

    def _check_format(self) -> None:
        with self._connect() as connection:
            connection.execute("BEGIN")
            application, version, n_tables = connection.execute(
                "SELECT *, (SELECT count(*) FROM sqlite_master) "
                "FROM pragma_application_id, pragma_user_version"
            ).fetchone()
            if application == APPLICATION_ID and version <= FORMAT_VERSION:
                self._check_whole(connection)
        if n_tables and application != APPLICATION_ID:
            raise StudyError(f"{self.file} is not a docsieve study. Name another folder.")
        if version > FORMAT_VERSION:
            raise StudyError(
                f"{self.folder} was written by a newer docsieve (format {version}; this one reads "
                f"up to {FORMAT_VERSION}). Upgrade docsieve to open it."
            )
        if version == FORMAT_VERSION:
            return
        if version and not all(os.access(path, os.W_OK) for path in (self.folder, self.file)):
            self._address = address(_migrated_copy(self.file), "ro")
            return
        with self.transaction() as connection:
            migrate(connection)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            connection = sqlite3.connect(
                self._address, timeout=_WAIT_SECONDS, isolation_level=None, uri=True
            )
            with closing(connection):
                connection.execute("PRAGMA foreign_keys = ON")
                connection.execute("PRAGMA synchronous = EXTRA")  # a commit survives a power cut
                connection.execute("PRAGMA fullfsync = ON")  # without it, not on a Mac
                connection.execute("PRAGMA trusted_schema = OFF")
                connection.execute("PRAGMA temp_store = MEMORY")  # sorts need no temporary folder
                yield connection
        except sqlite3.DatabaseError as error:
            remedy = _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, _USUAL_REMEDY)
            raise StudyError(f"Cannot use {self.file}: {error}. {remedy}") from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """A connection whose writes are all committed on leaving the block, or none."""
        if self._is_archive:
            cause = f"{self.folder} is an archive, which can be read but not changed."
            raise StudyError(cause, "To work on it, unzip it and open that folder.", "archived")
        with self._connect() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def copy_to(self, folder: Path) -> "Study":
        """The study as it is at this moment, in a new folder, with no trace of deleted rows."""
        with self._connect() as connection, _copying(self.folder, folder):
            folder.mkdir()
            connection.execute("VACUUM INTO ?", [str(folder / FILE_NAME)])
        return Study(folder)

    def select(
        self, query: str, parameters: Sequence[Any] | Mapping[str, Any] = ()
    ) -> pd.DataFrame:
        """The rows of a query."""
        with self._connect() as connection:
            cursor = connection.execute(query, parameters)
            return pd.DataFrame(cursor.fetchall(), columns=[c[0] for c in cursor.description])

    def rows(self, query: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        """`select` without the cost of a table."""
        with self._connect() as connection:
            return connection.execute(query, parameters).fetchall()

    def kind(self) -> Kind | None:
        """What the study holds, unless it is still empty."""
        marks: dict[str, Kind] = {
            "project": "project",
            "splits": "transfer",
            "corpus": "comparison",
        }
        with self._connect() as connection:
            for table, kind in marks.items():
                if connection.execute(f"SELECT 1 FROM {table}").fetchone():
                    return kind
        return None

    def corpus(self) -> dict[str, Any] | None:
        """The corpus's name, fingerprint and counts, once the study has one."""
        return next(iter(self.select("SELECT * FROM corpus").to_dict("records")), None)

    def has_documents(self) -> bool:
        """False for a study that holds figures only, as those shipped with docsieve do."""
        return not self.select("SELECT 1 FROM documents LIMIT 1").empty

    def documents(self, *, texts: bool = True) -> pd.DataFrame:
        """``doc_id``, ``text`` (missing unless texts were kept and are asked for) and ``label``."""
        text = "text" if texts else "NULL AS text"
        frame = self.select(f"SELECT doc_id, {text}, label FROM documents ORDER BY position")
        if frame.empty:
            raise StudyError(FIGURES_ONLY)
        return frame.astype({"doc_id": "string", "text": "string", "label": "boolean"})

    def adopt(self, corpus: Corpus, *, keep_texts: bool, replace: bool) -> None:
        """Make this the corpus of a comparison. Replacing another one deletes its results."""
        with self.adopting(corpus, "comparison", keep_texts=keep_texts, replace=replace):
            pass

    @contextmanager
    def adopting(
        self, corpus: Corpus, kind: Kind, *, keep_texts: bool, replace: bool
    ) -> Iterator[sqlite3.Connection]:
        """`adopt` for any kind of study, in a transaction that the block can add to."""
        if (held := self.kind()) not in (None, kind):
            what = "transfer study" if held == "transfer" else held
            raise StudyError(f"{self.folder} holds a {what}.", "Name another folder with {out=}.")
        fingerprint, stored = corpus.fingerprint(), self.corpus()
        if stored and not self.has_documents():
            raise StudyError(
                f"{self.folder} holds shipped results.", "Name another folder with {out=}."
            )
        same = stored is not None and stored["fingerprint"] == fingerprint
        if stored and not same and not replace:
            raise StudyError(
                f"{self.folder} holds results for other documents or labels ({stored['name']}, "
                f"{stored['n_documents']:,} documents).",
                "Name another folder with {out=}, or replace them with {overwrite=True}.",
            )
        texts = corpus.texts if keep_texts else [None] * len(corpus)
        labels = [None if pd.isna(label) else bool(label) for label in corpus.labels]
        with self.transaction() as connection:
            connection.execute("PRAGMA secure_delete = ON")  # dropped texts must really go
            for table in ["corpus", "documents"] + ([] if same else ["methods"]):
                connection.execute(f"DELETE FROM {table}")
            connection.execute(
                "INSERT INTO corpus VALUES (?, ?, ?, ?)",
                (corpus.name, fingerprint, len(corpus), labels.count(True)),
            )
            connection.executemany(
                "INSERT INTO documents VALUES (?, ?, ?, ?)",
                zip(range(len(corpus)), corpus.ids, texts, labels, strict=True),
            )
            yield connection


_copies: dict[tuple[Path, int], KeptFolder] = {}


def _migrated_copy(file: Path) -> Path:
    """A read-only study in the current format, for as long as this process runs."""
    key = file.resolve(), file.stat().st_mtime_ns
    if key not in _copies:
        with _copying(file.parent, Path(gettempdir())):
            scratch = KeptFolder()
            copy = shutil.copyfile(file, scratch.path / FILE_NAME)
            with closing(sqlite3.connect(copy)) as connection, connection:
                migrate(connection)
        _copies[key] = scratch
    return (_copies[key].path / FILE_NAME).resolve()


def _unpacked_copy(archive: Path) -> Path:
    """An archive's study, for as long as this process runs."""
    key = archive.resolve(), archive.stat().st_mtime_ns
    if key not in _copies:
        scratch = KeptFolder()
        Archive(archive).unpack_study(FILE_NAME, scratch.path)
        _copies.setdefault(key, scratch)
    return _copies[key].path / FILE_NAME


def find_studies(folder: Path) -> list[Path]:
    """The folder if it is a study, else the studies up to two levels below it, newest first."""
    if folder.name == FILE_NAME or (folder / FILE_NAME).is_file() or is_zipped(folder):
        return [folder]
    files = [*folder.glob(f"*/{FILE_NAME}"), *folder.glob(f"*/*/{FILE_NAME}")]
    return [file.parent for file in sorted(files, key=lambda file: -file.stat().st_mtime)]
