"""A replication archive: a zip file, or the folder that it was unzipped to, with checksums.

It may come from a stranger. So no name in it ever becomes a path to write to, nothing in it is
run, and sizes are checked before anything is unpacked.
"""

import hashlib
import re
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, Any

from docsieve.corpus.replacing import CHECKSUMS
from docsieve.errors import StudyError
from docsieve.scratch import writing_scratch

_FIRST_STUDY_FORMAT = 3
_MOST_TO_READ = 64 * 2**20  # bytes of a file that is read into memory
_ALWAYS_UNPACKED = 64 * 2**20
_MOST_EXPANSION = 100  # texts shrink to about a third, and a study without them to a tenth
_CHECKSUM_LINE = re.compile(r"^([0-9a-f]{64})  (.+?)\r?$", re.MULTILINE)
_AGAIN = "Get another copy of it."


def is_zipped(path: Path) -> bool:
    """Whether a path names an archive that is still a zip file."""
    return path.suffix.lower() == ".zip" and path.is_file()


def is_archive(file: Path) -> bool:
    """Whether a zip file is one that `zip_folder` made of a study."""
    try:
        with zipfile.ZipFile(file) as packed:
            return {CHECKSUMS, "study.sqlite"} <= set(packed.namelist())
    except zipfile.BadZipFile:
        return False


def zip_folder(folder: Path, target: Path) -> None:
    """Pack a folder's files, with their checksums as ``sha256sum`` writes them."""
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    lines = []
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as packed:
        for file in files:
            name = file.relative_to(folder).as_posix()
            packed.write(file, name)
            with file.open("rb") as content:
                lines.append(f"{_checksum(content)}  {name}\n")
        listed = zipfile.ZipInfo.from_file(files[0], CHECKSUMS)
        packed.writestr(listed, "".join(lines), zipfile.ZIP_DEFLATED)


class Archive:
    """Reads an archive's files, and refuses any that is not as its checksum says."""

    def __init__(self, path: Path) -> None:
        self.path, self._root = path, PurePosixPath()
        if not path.exists():
            raise StudyError(f"There is no {path}.", "Name a file made by {archive()}.", "no_study")
        self._sizes = self._zipped_sizes() if path.is_file() else None
        if self._sizes is None and not (path / CHECKSUMS).is_file():
            raise self._no_archive()
        listed = self._read(CHECKSUMS).decode(errors="replace")
        self.checksums = {name: checksum for checksum, name in _CHECKSUM_LINE.findall(listed)}
        self._check_names(list(self.checksums))

    def read(self, name: str) -> bytes:
        """A small file's content."""
        self.verify(name)
        return self._read(name)

    def verify(self, name: str) -> None:
        """Refuse a file that has changed since it was archived."""
        with self._open(name) as content:
            if _checksum(content) != self.checksums.get(name):
                cause = f"{name} in {self.path} has changed since it was archived."
                raise StudyError(cause, _AGAIN, "checksum_differs", name=name)

    def unpack_study(self, name: str, folder: Path) -> Path:
        """Copy the SQLite file of this name into a scratch folder."""
        self.verify(name)
        target = folder / name
        with self._open(name) as content, writing_scratch():
            size = self._size(name)
            if size > shutil.disk_usage(folder).free / 2:
                raise StudyError(
                    f"{self.path} needs {size / 2**20:,.0f} MB in the folder for temporary files, "
                    f"{tempfile.gettempdir()}, which is over half of what is free there.",
                    "Make room on that disk.",
                    kind="archive_too_large",
                )
            with target.open("wb") as copy:
                shutil.copyfileobj(content, copy)
        if not _is_plain_data(target):
            raise self._unsafe("its study is not plain tables")
        return target

    def _zipped_sizes(self) -> dict[str, int]:
        with self._reading(), zipfile.ZipFile(self.path) as packed:
            members = packed.infolist()
        self._check_names([member.filename for member in members])
        # Python unpacks the other methods without a limit on memory.
        if {member.compress_type for member in members} - {0, zipfile.ZIP_DEFLATED}:
            raise self._unsafe("it is not compressed in the usual way")
        size = sum(member.file_size for member in members)
        if size > max(_ALWAYS_UNPACKED, _MOST_EXPANSION * self.path.stat().st_size):
            raise StudyError(
                f"{self.path} would unpack to {size / 2**20:,.0f} MB, which is over "
                f"{_MOST_EXPANSION} times its size.",
                "If you trust it, unzip it yourself and name that folder.",
                kind="archive_too_large",
            )
        sizes = {member.filename: member.file_size for member in members}
        # Zipping the unzipped folder again puts everything one level down.
        roots = [path.parent for path in map(PurePosixPath, sizes) if path.name == CHECKSUMS]
        if not roots:
            raise self._no_archive()
        self._root = min(roots, key=lambda root: len(root.parts))
        return sizes

    def _check_names(self, names: list[str]) -> None:
        for name in names:
            path = PureWindowsPath(name)  # which knows both separators, and drives
            if path.anchor or ".." in path.parts:
                raise self._unsafe("it names a file outside itself")

    def _size(self, name: str) -> int:
        if self._sizes is None:
            return (self.path / name).stat().st_size
        return self._sizes[str(self._root / name)]

    def _read(self, name: str) -> bytes:
        with self._open(name) as content:
            if self._size(name) > _MOST_TO_READ:
                raise self._unsafe(f"its {name} is too large")
            return content.read(_MOST_TO_READ)

    @contextmanager
    def _open(self, name: str) -> Iterator[IO[bytes]]:
        with self._reading():
            if self._sizes is not None:
                member = str(self._root / name)
                with zipfile.ZipFile(self.path) as packed, packed.open(member) as content:
                    yield content
                return
            file = (self.path / name).resolve(strict=True)
            if not (file.is_relative_to(self.path.resolve()) and file.is_file()):
                raise self._unsafe("it links to a file outside itself")
            with file.open("rb") as content:
                yield content

    @contextmanager
    def _reading(self) -> Iterator[None]:
        damaged = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, UnicodeDecodeError)
        try:
            yield
        except (*damaged, OSError, RuntimeError) as error:  # the last, if it is encrypted
            raise StudyError(f"Cannot read {self.path}: {error}.", _AGAIN, "damaged") from error

    def _no_archive(self) -> StudyError:
        cause = f"{self.path} is not a replication archive."
        return StudyError(cause, "Name a file made by {archive()}.", "no_study")

    def _unsafe(self, reason: str) -> StudyError:
        cause = f"{self.path} is not as docsieve writes an archive: {reason}."
        return StudyError(cause, "Ask its author for the original.", "unsafe_archive")


def _checksum(content: Any) -> str:
    return hashlib.file_digest(content, "sha256").hexdigest()


def _is_plain_data(file: Path) -> bool:
    """Views, triggers, virtual tables and computed columns would run the sender's SQL, and so
    might the writes that migrate a format from before there were archives."""
    too_old = f"SELECT 1 FROM pragma_user_version WHERE user_version < {_FIRST_STUDY_FORMAT}"
    programs = "SELECT 1 FROM sqlite_master WHERE type NOT IN ('table', 'index') OR rootpage = 0"
    computed = "SELECT 1 FROM sqlite_master AS own, pragma_table_xinfo(own.name) WHERE hidden"
    try:
        with closing(sqlite3.connect(file)) as connection:
            connection.execute("PRAGMA trusted_schema = OFF")
            queries = (too_old, programs, computed)
            return not any(connection.execute(query).fetchone() for query in queries)
    except sqlite3.DatabaseError:
        return False
