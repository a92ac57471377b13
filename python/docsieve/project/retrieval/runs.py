"""One run at a time for each reader, across tabs and processes, and stopping any of them.

A run holds a lock, which the system frees if its process dies, and ends once a file lies beside it.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from docsieve.errors import DocsieveError, StudyError
from docsieve.progress import stop_if_asked
from docsieve.project.state.subject import Subject

_PATIENCE = 1.0  # seconds, since `under_way` takes each lock for a moment


def _folder(project: Path) -> Path:
    return project / "cache" / "asking"


@contextmanager
def running(subject: Subject, reader: str) -> Iterator[Callable[[], None]]:
    """Within a block, nobody else works on this reader. It gives a check for a wish to stop."""
    study = subject.predictions.study
    with study.transaction():  # a study that cannot keep answers says so before any is paid for
        name = hashlib.sha256(f"{subject.number} {reader}".encode()).hexdigest()[:16]
    wish = _folder(study.folder) / f"{name}.stop"
    wish.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(wish.with_suffix(".lock"), timeout=_PATIENCE)
    try:
        lock.acquire()
    except Timeout:
        raise StudyError(
            f"{reader} is being asked already, in another window or program.",
            "Wait for that run, or stop it there. Nothing was sent from here.",
            kind="already_asking",
        ) from None

    def check() -> None:
        stop_if_asked()
        if wish.exists():
            raise DocsieveError("Stopped. Finished work is kept.", kind="stopped")

    try:
        wish.unlink(missing_ok=True)
        yield check
    finally:
        lock.release()


def under_way(project: Path) -> list[Path]:
    """The locks of the runs in a project's folder."""
    return [file for file in _folder(project).glob("*.lock") if _is_held(file)]


def _is_held(file: Path) -> bool:
    try:
        with FileLock(file, timeout=0):
            return False
    except Timeout:
        return True
    except OSError:  # nobody runs in a folder that cannot be written to
        return False


def stop(project: Path) -> None:
    """Have every run in a project's folder end, once its calls under way are answered."""
    for file in under_way(project):
        file.with_suffix(".stop").touch()
