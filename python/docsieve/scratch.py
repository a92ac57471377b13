"""Folders for work in progress, which the next run clears if their process was killed.

They may hold texts. Each has a lock that the system releases when its process ends, however it
ends, so a folder whose lock can be taken is abandoned.
"""

import hashlib
import os
import platform
import secrets
import shutil
import sqlite3
import tempfile
import time
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from docsieve.errors import DocsieveError, InputError

_PREFIX = ".draft-docsieve-"
# A shared drive may keep its locks apart for each machine, so others' folders go by their age.
_OF_THIS_MACHINE = f"{_PREFIX}{hashlib.sha256(platform.node().encode()).hexdigest()[:6]}-"
_LONGEST_WRITE = 24 * 3600  # seconds
_LOCK, _FILES, _ELSEWHERE = "lock", "files", "elsewhere"
_NO_LOCK = (OSError, NotImplementedError)  # it is taken, or the disk has none


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty folder in the system's temporary one, which only this user can read."""
    with ExitStack() as stack:
        with writing_scratch():
            clear_abandoned()
            folder = stack.enter_context(_held(Path(tempfile.gettempdir()), 0o700))
        yield folder


class KeptFolder:
    """A `scratch_folder` at ``path``, which lasts as long as something refers to this object."""

    def __init__(self) -> None:
        stack = ExitStack()
        self.path = stack.enter_context(scratch_folder())
        weakref.finalize(self, stack.close)


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """An empty folder inside ``parent``, so that a file can be moved from it in one step."""
    with ExitStack() as stack:
        with suppress(OSError, InputError):  # leads a run that writes elsewhere to this draft
            note = stack.enter_context(scratch_folder()).with_name(_ELSEWHERE)
            note.write_bytes(os.fsencode(parent.absolute()))
        _clear(parent)
        yield stack.enter_context(_held(parent, 0o777))


@contextmanager
def writing_scratch() -> Iterator[None]:
    """For work that writes only to a `scratch_folder`: say so if it cannot be written to."""
    try:
        yield
    except (OSError, sqlite3.Error, DocsieveError) as error:
        cause = error.__cause__ or error
        code = getattr(cause, "sqlite_errorcode", None)
        is_full = code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)
        if not (is_full or isinstance(error, OSError)):
            raise
        raise InputError(
            f"Cannot write to the folder for temporary files, {tempfile.tempdir or 'of any name'}: "
            f"{getattr(cause, 'strerror', None) or cause}.",
            "Make room there, or name another in the environment variable TMPDIR.",
            kind="temporary_folder_full",
        ) from error


def clear_abandoned() -> None:
    """Delete the scratch and draft folders that killed processes have left."""
    with suppress(OSError):
        _clear(Path(tempfile.gettempdir()))


@contextmanager
def _held(parent: Path, mode: int) -> Iterator[Path]:
    folder = parent / f"{_OF_THIS_MACHINE}{secrets.token_hex(6)}"
    folder.mkdir(mode)
    lock = FileLock(folder / _LOCK, thread_local=False)
    try:
        with suppress(*_NO_LOCK):
            lock.acquire()
        (folder / _FILES).mkdir()  # only from here on does `_clear` try the lock
        yield folder / _FILES
    finally:
        shutil.rmtree(folder / _FILES, ignore_errors=True)
        lock.release()  # Windows deletes no file that is open
        shutil.rmtree(folder, ignore_errors=True)


def _clear(parent: Path) -> None:
    for folder in list(parent.glob(f"{_PREFIX}*")):
        with suppress(*_NO_LOCK):
            if folder.is_symlink() or not _may_be_abandoned(folder):
                continue
            with FileLock(folder / _LOCK, timeout=0):
                shutil.rmtree(folder / _FILES, ignore_errors=True)
            note = folder / _ELSEWHERE
            elsewhere = os.fsdecode(note.read_bytes()) if note.is_file() else None
            shutil.rmtree(folder)
            if elsewhere:
                _clear(Path(elsewhere))


def _may_be_abandoned(folder: Path) -> bool:
    if folder.name.startswith(_OF_THIS_MACHINE) and (folder / _FILES).is_dir():
        return True
    return time.time() - folder.stat().st_mtime > _LONGEST_WRITE
