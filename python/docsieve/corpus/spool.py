"""A large file's long texts, kept in a scratch file and not in memory."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import pandas as pd
import pyarrow as pa

from docsieve.scratch import KeptFolder, writing_scratch

_LONG = 500  # characters in a column's mean cell
_OPENING = 200  # of each such cell stay in the table, to show it and to tell that it is prose


class Spool:
    """The long ``columns`` of a table that comes in parts, going by its ``first`` part."""

    def __init__(self, first: pd.DataFrame) -> None:
        texts = first.loc[:, ~first.columns.duplicated(keep=False)].select_dtypes("string")
        self.columns = [
            n for n, cells in texts.items() if cells.str.len().sum() > _LONG * len(cells)
        ]
        self._folder = KeptFolder()
        self._file = str(self._folder.path / "texts.arrow")

    def __deepcopy__(self, memo: object) -> Self:
        return self  # pandas copies a table's attrs at every step

    def fill(self, parts: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        """Keep each part's long columns, and give it with only their openings."""
        schema = pa.schema([(str(n), pa.large_string()) for n in range(len(self.columns))])
        with pa.OSFile(self._file, "wb") as file, pa.ipc.new_stream(file, schema) as writer:
            for part in parts:
                missing = pd.Series(pd.NA, part.index, "string")
                long = [part.get(name, missing).astype("string") for name in self.columns]
                if long and len(part):
                    with writing_scratch():
                        writer.write(pa.table([pa.array(c) for c in long], schema).combine_chunks())
                for name, cells in zip(self.columns, long, strict=True):
                    part[name] = pd.array([cell[:_OPENING] for cell in cells.fillna("")], "string")
                yield part

    def restored(self, table: pd.DataFrame) -> Iterator[pd.DataFrame]:
        """Some columns of the table that was filled in, with their whole cells, in parts."""
        start = 0
        with pa.OSFile(self._file) as file:
            for batch in pa.ipc.open_stream(file):
                part = table.iloc[start : (start := start + len(batch))].copy()
                for name, cells in zip(self.columns, batch.columns, strict=True):
                    if name in part:
                        part[name] = pd.array(cells, "string")
                yield part

    def restore(self, table: pd.DataFrame, but: Sequence[Any]) -> None:
        """Put the whole cells back into the table, ``but`` for these columns'."""
        for name in self.columns:
            if name not in but:
                table[name] = pd.concat(self.restored(table[[name]]))[name]
