"""Files larger than memory, as a stream of small tables."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, TypeVar

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from docsieve.corpus.corpus import ByColumn
from docsieve.corpus.files import (
    DAMAGED_ARCHIVE,
    OPENERS,
    File,
    Paths,
    encoding_note,
    on_disk,
    unpacked_name,
)
from docsieve.corpus.formats.delimited import streaming_layout
from docsieve.corpus.formats.grid import read_header
from docsieve.corpus.formats.json_records import read_json
from docsieve.corpus.formats.parquet import to_frame
from docsieve.corpus.reading import files_of_records, pass_over, read_table, tidied
from docsieve.corpus.writers import unguard
from docsieve.errors import InputError, listing
from docsieve.progress import bar, say

Item = TypeVar("Item")

# Stored partitions are numbered by these, so a change needs a new `workflows.apply.RECIPE`.
READ_WHOLE_UP_TO = 2**25  # bytes on disk
MOST_ROWS = 50_000
MOST_BYTES = 2**24


def list_files(source: Paths, encoding: str | None = None) -> dict[str, Paths]:
    """The files to take one by one, by name; or all of ``source``, if it is no set of tables."""
    files = on_disk(source)
    if len(files) == 1:
        return dict(files) if _stream(*files.values()) else dict.fromkeys(files, source)
    others = {name: path for name, path in files.items() if not _stream(path)}
    exports = files_of_records(others, encoding)
    tables: dict[str, Paths] = {
        name: path for name, path in files.items() if name not in others or name in exports
    }
    if tables:
        pass_over([name for name in files if name not in tables])
    return tables or {listing(files, 1): source}


def stream_tables(
    path: Paths, columns: Sequence[str], encoding: str | None
) -> Iterator[pd.DataFrame]:
    """One of `list_files`, in order and in parts. ``columns`` tell a header from a title."""
    if isinstance(path, Path) and is_streamed(path) and (stream := _stream(path)):
        for part in stream(path, columns, encoding):
            yield tidied(part, File(path.name, b"", columns=columns))
        return
    table = read_table(path, columns, encoding)
    size = max(int(table.memory_usage(deep=True).sum()), 1)
    step = max(min(MOST_ROWS, len(table) * MOST_BYTES // size), 1)
    yield from (table.iloc[start : start + step] for start in range(0, len(table), step))


def is_streamed(path: Path) -> bool:
    """Whether this is a file that is large, and of a kind that can be read in parts."""
    return path.is_file() and bool(_stream(path)) and path.stat().st_size > READ_WHOLE_UP_TO


def _stream(path: Path) -> Callable[..., Iterator[pd.DataFrame]] | None:
    packed = path.suffix.lower() in OPENERS
    suffix = (Path(unpacked_name(path.name)) if packed else path).suffix.lower()
    if suffix in (".csv", ".tsv", ".tab"):
        return _delimited
    if suffix in (".jsonl", ".ndjson"):
        return _json_lines
    return _parquet if suffix in (".parquet", ".pq") and not packed else None


def _parts(items: Iterable[Item], size: Callable[[Item], tuple[int, int]]) -> Iterator[list[Item]]:
    """Items in lists that just reach `MOST_ROWS` or `MOST_BYTES`, given each one's of both."""
    part: list[Item] = []
    n_rows = n_bytes = 0
    for item in items:
        part.append(item)
        rows, length = size(item)
        n_rows, n_bytes = n_rows + rows, n_bytes + length
        if n_rows >= MOST_ROWS or n_bytes >= MOST_BYTES:
            yield part
            part, n_rows, n_bytes = [], 0, 0
    if part:
        yield part


def _parquet(path: Path, *_: object) -> Iterator[pd.DataFrame]:
    with File(path.name, b"").read_as("Parquet", pa.ArrowException, OSError):
        file = pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False)
        batches = file.iter_batches(min(MOST_ROWS, 1000), use_threads=False)
        for part in _parts(batches, lambda batch: (batch.num_rows, batch.nbytes)):
            yield to_frame(pa.Table.from_batches(part))


@contextmanager
def _bytes(path: Path) -> Iterator[BinaryIO]:
    opener = OPENERS.get(path.suffix.lower(), open)
    with File(path.name, b"").read_as("text", *DAMAGED_ARCHIVE), opener(path, "rb") as stream:
        yield stream


def _excerpt(path: Path) -> File:
    """The first block that is more than ASCII, which alone can show the file's encoding."""
    with _bytes(path) as stream:
        blocks = bar(f"Looking at {path.name}", iter(partial(stream.read, 2**20), b""))
        block = bytearray(next((block for block in blocks if not block.isascii()), b""))
        # No character is cut in two after a pair of ASCII bytes.
        while not block[-2:].isascii() and (pair := stream.read(2)):
            block += pair
    return File(path.name, bytes(block))


@contextmanager
def _lines(path: Path, encoding: str | None) -> Iterator[Iterator[str]]:
    if not encoding:
        excerpt = _excerpt(path)
        encoding = excerpt.codec
        if excerpt.text and (note := encoding_note([excerpt])):
            say(note)
    with _bytes(path) as stream:
        try:
            lines = io.TextIOWrapper(stream, encoding)
            yield chain([lines.readline().removeprefix("\ufeff")], lines)
        except (UnicodeError, LookupError) as error:
            cause = str(error)
            if isinstance(error, UnicodeDecodeError):  # its position is within a buffer
                before = error.object[: error.start].decode(error.encoding, "ignore")
                line = before.rpartition("\n")[2]
                cause = f'the byte {error.object[error.start]:#x} after "{line[-40:]}"'
            raise InputError(
                f"{path.name} cannot be read as {encoding} ({cause}).",
                "Mend the file, or name its encoding with {encoding=}.",
                kind="encoding",
            ) from error


def _json_lines(path: Path, columns: Sequence[str], encoding: str | None) -> Iterator[pd.DataFrame]:
    with _lines(path, encoding) as lines:
        first = 1
        for part in _parts(lines, lambda line: (1, len(line))):
            if (text := "".join(part)).strip():
                name = f"{path.name} (counting its line {first:,} as 1)"
                yield read_json(File(name, text.encode(), "utf-8", columns))
            first += len(part)


def _delimited(path: Path, columns: Sequence[str], encoding: str | None) -> Iterator[pd.DataFrame]:
    with _lines(path, encoding) as lines:
        opening = next(_parts(lines, lambda line: (1, len(line))))
        file = File(path.name, "".join(opening).encode(), "utf-8", columns)
        layout = streaming_layout(file)
        parser = layout.read(chain(opening, lines))

        def numbered() -> Iterator[tuple[int, list[str]]]:
            for number, row in islice(enumerate(parser, 1), layout.header_at, None):
                # In a table of one column, "" is an empty text and not an empty row.
                if any(map(str.strip, row)) or (row == [""] and len(layout.header) == 1):
                    if len(row) != len(layout.header):
                        raise csv.Error(f"{len(row)} cells under {len(layout.header)} column names")
                    yield number, row

        try:
            filled = numbered()
            top = list(islice(filled, 100))
            given, n_header_rows = read_header([row for _, row in top] or [()], file)
            names = [name or f"column_{number}" for number, name in enumerate(given, 1)]
            unnamed = [name for name, own in zip(names, given, strict=True) if not own]
            headers = [row for _, row in top[:n_header_rows] if len(row) > 1]
            body = (one for one in chain(top[n_header_rows:], filled) if one[1] not in headers)
            for part in _parts(body, lambda one: (1, sum(map(len, one[1])))):
                numbers, rows = zip(*part, strict=True)
                table = unguard(pd.DataFrame(list(rows), list(numbers), names, dtype="string"))
                table.attrs = {"untyped": ByColumn.fromkeys(names), "unnamed": unnamed}
                yield table
        except csv.Error as error:
            raise InputError(
                f"{path.name}, line {parser.line_num:,}: {error}. In a file this large, a text "
                "with a separator, a line break or a quotation mark must be quoted, and its own "
                'quotation marks doubled ("").',
                kind="irregular",
            ) from error
