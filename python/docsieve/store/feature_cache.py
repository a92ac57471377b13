"""Features in the folder ``cache`` beside a study, mapped from disk. It may be deleted at will."""

import hashlib
import shutil
from collections.abc import Callable
from contextlib import suppress
from math import prod
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from docsieve import __version__
from docsieve.progress import say
from docsieve.scratch import draft_folder
from docsieve.sealing import is_intact, seal
from docsieve.store.arrays import OUTLINE, put_together, take_apart

_SEAL = "checksums.json"


class FeatureCache:
    """One entry of each kind, which is replaced when what it was made from changes."""

    def __init__(self, study_folder: Path) -> None:
        self.folder = study_folder / "cache"
        self._checked: set[Path] = set()
        self._unwritten: dict[str, tuple[Path, Any]] = {}  # by kind

    def _entry(self, kind: str, made_from: object) -> Path:
        digest = hashlib.sha256(repr((__version__, made_from)).encode()).hexdigest()
        return self.folder / f"{kind}-{digest[:16]}"

    def has(self, kind: str, made_from: object) -> bool:
        """Whether `get` would find the entry."""
        return is_intact(self._entry(kind, made_from) / _SEAL)

    def get(self, kind: str, made_from: object, make: Callable[[], Any]) -> Any:
        """The entry's data, which is made and stored first if it is missing or damaged."""
        entry = self._entry(kind, made_from)
        if kind in self._unwritten and self._unwritten[kind][0] == entry:
            return self._unwritten[kind][1]
        with suppress(OSError, ValueError, EOFError):
            if is_intact(entry / _SEAL):
                return self._mapped(entry)
        tree = make()
        try:
            for outdated in self.folder.glob(f"{kind}-{'[0-9a-f]' * 16}"):
                shutil.rmtree(outdated, ignore_errors=True)
            self._store(entry, tree)
            # Windows deletes no file that a process has mapped, so a damaged entry may remain.
            if is_intact(entry / _SEAL):
                return self._mapped(entry)
        except OSError as error:
            if not self._unwritten:
                say(
                    f"Cannot write to {self.folder} ({error.strerror}), so features stay in memory."
                )
        self._unwritten[kind] = entry, tree
        return tree

    def empty(self, shape: tuple[int, int], dtype: type) -> np.ndarray:
        """An array to fill that may be larger than memory. Its file goes when it does."""
        with suppress(OSError):
            self.folder.mkdir(exist_ok=True)
            # Filling a mapped file on a full disk would end the process, not raise an error.
            if shutil.disk_usage(self.folder).free > 2 * prod(shape) * np.dtype(dtype).itemsize:
                with TemporaryFile(prefix=".draft-", dir=self.folder) as file:
                    return np.asarray(np.memmap(file, dtype, "w+", shape=shape))
        return np.empty(shape, dtype)

    def _store(self, entry: Path, tree: Any) -> None:
        outline, arrays = take_apart(tree)
        self.folder.mkdir(exist_ok=True)
        with draft_folder(self.folder) as scratch:
            (draft := scratch / entry.name).mkdir()
            (draft / OUTLINE).write_text(outline, "utf-8")
            for name, array in arrays.items():
                np.save(draft / name, array, allow_pickle=False)
            seal(draft / _SEAL, list(draft.iterdir()))
            if not entry.exists():  # another process may have been quicker
                draft.rename(entry)

    def _mapped(self, entry: Path) -> Any:
        def load(name: str) -> np.ndarray:
            return np.asarray(np.load(entry / Path(name).name, mmap_mode="c", allow_pickle=False))

        tree = put_together((entry / OUTLINE).read_bytes(), load, entry in self._checked)
        self._checked.add(entry)
        return tree
