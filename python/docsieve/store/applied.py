"""The output of `apply`: a folder of Parquet parts, each whole or absent, and a note of the job."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from docsieve.corpus.replacing import replacing
from docsieve.errors import StudyError
from docsieve.messages import Message
from docsieve.store.cells import from_json

# Arrow, pandas and Spark pass over files that start with an underscore.
_JOB, _FINISHED = "_docsieve.json", "_SUCCESS"
_COUNTS = b"docsieve.counts"
_ORIGINS = {
    "retrieval": "another retrieval",
    "files": "other files, or from these before they changed",
    "recipe": "a version of docsieve that cuts files into other parts",
}


class Output:
    """Starts a job in a folder, or takes up the same one again."""

    def __init__(self, folder: str | Path, job: Mapping[str, Any], overwrite: bool) -> None:
        self.folder = Path(folder).expanduser()
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StudyError(
                f"Cannot make the folder {folder}: {error.strerror}.", "Name another with {out=}."
            ) from error
        note, asked = self.folder / _JOB, json.loads(json.dumps(job))
        if not note.exists():
            if any(not path.name.startswith(".") for path in self.folder.iterdir()):
                raise StudyError(f"{folder} holds other files.", "Name a new folder with {out=}.")
        elif (stored := from_json(note.read_text("utf-8"))) != asked:
            parts = list(self.folder.glob(f"part-{'[0-9]' * 6}.parquet"))
            other = [name for name in asked if stored.get(name) != asked[name]]
            if parts and other and not overwrite:
                argument = other[0]
                origin = _ORIGINS.get(argument, f"a run that differed in {{{argument}=}}")
                raise StudyError(
                    Message(f"{folder} holds output from", origin + "."),
                    "Name another folder with {out=}, or replace it with {overwrite=True}.",
                    kind="other_results",
                )
            for part in parts:
                part.unlink()
        (self.folder / _FINISHED).unlink(missing_ok=True)
        with replacing(note, self._is_own) as draft:
            draft.write_text(json.dumps(asked, indent=1), "utf-8")

    def _is_own(self, file: Path) -> bool:
        """The folder was empty or had a job's note. But a link in it may lead anywhere."""
        return file.parent.samefile(self.folder)

    def _part(self, number: int) -> Path:
        return self.folder / f"part-{number:06}.parquet"

    def counts(self, number: int) -> list[int] | None:
        """How many documents a part is about, and how many are relevant; None if it is missing."""
        try:
            return json.loads(pq.read_schema(self._part(number)).metadata[_COUNTS])
        except (OSError, pa.ArrowException):  # a part that a power cut has emptied is made again
            return None

    def write(self, number: int, rows: pd.DataFrame, counts: list[int]) -> None:
        """Store a part."""
        table = pa.Table.from_pandas(rows, preserve_index=False)
        table = table.replace_schema_metadata(table.schema.metadata | {_COUNTS: json.dumps(counts)})
        with replacing(self._part(number), self._is_own) as draft:
            pq.write_table(table, draft)

    def finish(self) -> None:
        """Mark the folder as complete."""
        (self.folder / _FINISHED).touch()
