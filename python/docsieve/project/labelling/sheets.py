"""The sheet that a batch goes out on."""

from pathlib import Path
from typing import Any

import pandas as pd

from docsieve.corpus.corpus import as_names
from docsieve.corpus.writers import write_table
from docsieve.errors import InputError
from docsieve.project.labelling.answers import codebook_stamp, sheet_keys
from docsieve.project.state.settings import NONE
from docsieve.project.state.subject import Subjects


def layout(subjects: Subjects) -> dict[str, Any]:
    """What `write_sheet` must know of a project. One with a single subject does not name it."""
    names = list(subjects.names.values()) if len(subjects.every) > 1 else []
    return {"subjects": names, "stamp": codebook_stamp(subjects)}


def write_sheet(
    batch: pd.DataFrame, path: str | Path, coder: str, subjects: Any = (), stamp: str = ""
) -> Path:
    """Write a coding sheet, never over a file that may hold someone's labels.

    Several ``subjects`` get a column each, unless each row is about one, as a disagreement is.
    """
    if Path(path).expanduser().exists():
        raise InputError(
            f"{path} exists, and may hold labels.", "Name a new file, or delete it first."
        )
    sheet, to_fill = batch[["doc_id", "text"]].copy(), ["label"]
    names = as_names(subjects)
    if len(names) == 1:
        sheet["subject"] = names[0]
    elif names and "subject" in batch:
        sheet["subject"] = batch["subject"]
    elif names:
        to_fill = [*names, NONE]
    sheet[[*to_fill, "note"]] = ""
    sheet["coder"] = coder or batch.attrs.get("coder", "")
    sheet["key"] = sheet_keys(sheet["doc_id"]) + stamp
    return write_table(sheet, path, for_excel=True)
