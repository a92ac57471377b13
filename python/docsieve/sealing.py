"""Checksums of cached files, since a file that is cut short or garbled may still be readable."""

import json
import zlib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path


def seal(record: Path, files: Iterable[Path]) -> None:
    """Note the files' checksums in ``record``, whose folder they lie in or below."""
    sums = {file.relative_to(record.parent).as_posix(): _checksum(file) for file in files}
    record.write_text(json.dumps(sums), "utf-8")


def is_intact(record: Path) -> bool:
    """Whether the files were sealed, and still are as they were."""
    try:
        sums = dict(json.loads(record.read_bytes()))
        return all(_checksum(record.parent / name) == sums[name] for name in sums)
    except (OSError, ValueError, TypeError):
        return False


def _checksum(file: Path) -> int:
    status = file.stat()
    return _read_checksum(file.absolute(), status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=2**14)
def _read_checksum(file: Path, size: int, changed: int) -> int:
    """A process reads a file again only if its size or time has changed."""
    checksum = 0
    with file.open("rb") as content:
        while size > 0 and (block := content.read(2**20)):
            checksum, size = zlib.crc32(block, checksum), size - len(block)
    return checksum
