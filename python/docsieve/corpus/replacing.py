"""Writing a file whole or not at all, and never over one that docsieve did not make."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from docsieve.errors import InputError
from docsieve.scratch import draft_folder

CHECKSUMS = "SHA256SUMS"


@contextmanager
def replacing(path: Path, is_earlier: Callable[[Path], bool] | None = None) -> Iterator[Path]:
    """Give a draft to write, which takes the file's place only once it is whole.

    A file that is already there must be empty, or ``is_earlier`` must know it by its content for
    earlier output. Names say nothing: a corpus may have been renamed, or reached through a link.
    """
    target = Path(os.path.realpath(path))  # a link stays a link
    try:
        if target.exists() and not _may_replace(target, is_earlier):
            raise InputError(
                f"{path} exists, and is not earlier output of this kind, so it was left as it is.",
                "Name another file.",
                kind="file_in_the_way",
                path=str(path),
            )
        with draft_folder(target.parent) as folder:
            # A dot keeps it from those who read a whole folder.
            draft = folder / f".draft{path.suffix}"
            yield draft
            with draft.open("r+b") as written:  # Windows flushes only what is open for writing
                os.fsync(written.fileno())
            with suppress(OSError):  # there may be no earlier file, and some disks have no modes
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Check that its folder exists, that "
            "the disk has room, and that no other program has it open."
        ) from error


def _may_replace(file: Path, is_earlier: Callable[[Path], bool] | None) -> bool:
    if not file.is_file() or _is_archived(file):
        return False
    return not file.stat().st_size or (is_earlier is not None and is_earlier(file))


def _is_archived(file: Path) -> bool:
    """Whether it is one of the tables of an unzipped replication archive."""
    checksums = file.parent.parent / CHECKSUMS
    line_end = f"  {file.parent.name}/{file.name}"
    return checksums.is_file() and any(
        line.endswith(line_end)
        for line in checksums.read_text("utf-8", errors="replace").splitlines()
    )
