"""Nested plain data with arrays in it, as JSON and NumPy's array format. Nothing is pickled."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from docsieve.errors import StudyError
from docsieve.store.study import DAMAGED

OUTLINE = "outline.json"


def take_apart(tree: Any) -> tuple[str, dict[str, np.ndarray]]:
    """The data as JSON in which arrays stand by a file's name, and the arrays by those names."""
    arrays: dict[str, np.ndarray] = {}

    def stand_in(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if sparse.issparse(value):
            return {"$csr": [value.data, value.indices, value.indptr], "shape": value.shape}
        arrays[name := f"{len(arrays)}.npy"] = value
        return {"$array": name}

    return json.dumps(tree, default=stand_in), arrays


def put_together(
    outline: str | bytes, load: Callable[[str], np.ndarray], is_checked: bool = False
) -> Any:
    """The reverse of `take_apart`. SciPy's products do not check their indices, so this does."""

    def replaced(node: dict[str, Any]) -> Any:
        if "$csr" in node:
            matrix = sparse.csr_array(tuple(node["$csr"]), tuple(node["shape"]))
            matrix.check_format(full_check=not is_checked)
            return matrix
        return load(node["$array"]) if "$array" in node else node

    return json.loads(outline, object_hook=replaced)


def pack_arrays(tree: Any) -> bytes:
    """The data as a zip file. The same data gives the same bytes."""
    outline, arrays = take_apart(tree)
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo(OUTLINE), outline, zipfile.ZIP_DEFLATED, 1)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(name), "w") as file:
                np.save(file, array, allow_pickle=False)
    return packed.getvalue()


def unpack_arrays(packed: bytes) -> Any:
    """The data that `pack_arrays` was given."""
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            return put_together(
                archive.read(OUTLINE), lambda name: np.load(archive.open(name), allow_pickle=False)
            )
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError) as error:
        raise StudyError("Cannot read a saved retrieval.", DAMAGED, "damaged") from error
