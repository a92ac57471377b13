"""Vectors on disk, by model and text. The files may be deleted at any time."""

import hashlib
import re
import sqlite3
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from typing import Any, TypeVar

import numpy as np

from docsieve.corpus.downloads import cache_folder
from docsieve.errors import DocsieveError
from docsieve.progress import say

Value = TypeVar("Value")

_TABLE = "CREATE TABLE IF NOT EXISTS vectors (text PRIMARY KEY, vector, checksum)"
_UNAVAILABLE = {
    *(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL),
    *(sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_NOMEM),
}


class VectorCache:
    """One SQLite file per model. It holds digests of the texts, never the texts."""

    def __init__(self, name: str, version: str, dtype: str = "<f4") -> None:
        self._dtype = dtype
        label = re.sub(r"\W+", "-", name)[-40:].strip("-")
        key = _digest(repr((name, version, _TABLE))).hex()[:12]
        self.file = cache_folder("vectors") / f"{label}-{key}.sqlite"

    def _use(self, work: Callable[[sqlite3.Connection], Value]) -> Value:
        """Work in one transaction. A damaged file is started afresh."""
        try:
            return self._transact(work)
        except (sqlite3.DatabaseError, UnicodeError) as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _UNAVAILABLE:
                say(f"The vector cache {self.file} is damaged, so its vectors are made again.")
                with suppress(OSError, sqlite3.DatabaseError):
                    self.file.unlink(missing_ok=True)
                    return self._transact(work)
            raise DocsieveError(
                f"Cannot use the vector cache {self.file}: {error}. Delete that file, free some "
                "disk space, or set DOCSIEVE_CACHE to another folder."
            ) from error

    def _transact(self, work: Callable[[sqlite3.Connection], Value]) -> Value:
        self.file.parent.mkdir(parents=True, exist_ok=True)  # it may be deleted during a run
        with closing(sqlite3.connect(self.file, timeout=60)) as connection, connection:
            connection.execute(_TABLE)
            connection.execute("BEGIN")  # or else each look-up locks and unlocks the file
            return work(connection)

    def get(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        """The vectors of those texts that have an undamaged one."""
        rows = zip(texts, self._look_up("SELECT vector, checksum FROM vectors", texts), strict=True)
        return {
            text: np.frombuffer(row[0], self._dtype) for text, row in rows if row and _agree(*row)
        }

    def missing(self, texts: Sequence[str]) -> list[str]:
        """The texts that have no vector."""
        rows = self._look_up("SELECT 1 FROM vectors", texts)
        return [text for text, row in zip(texts, rows, strict=True) if not row]

    def _look_up(self, select: str, texts: Sequence[str]) -> list[Any]:
        def work(connection: sqlite3.Connection) -> list[Any]:
            query = f"{select} WHERE text = ?"
            return [connection.execute(query, [_digest(text)]).fetchone() for text in texts]

        return self._use(work)

    def put(self, vectors: Mapping[str, np.ndarray]) -> None:
        """Store vectors."""
        packed = {text: vector.astype(self._dtype).tobytes() for text, vector in vectors.items()}
        rows = [(_digest(text), vector, zlib.crc32(vector)) for text, vector in packed.items()]
        insert = "INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)"
        self._use(lambda connection: connection.executemany(insert, rows))


def _agree(vector: object, checksum: object) -> bool:
    return isinstance(vector, bytes) and checksum == zlib.crc32(vector)


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]
