"""From a path, folder, glob or archive to the files in it, and from their bytes to text."""

import bz2
import glob
import gzip
import io
import lzma
import math
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import Any, TypeAlias

import charset_normalizer

from docsieve.errors import DocsieveError, InputError, listing
from docsieve.messages import Message
from docsieve.progress import bar

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Paths: TypeAlias = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

MAX_UNPACKED = 8 * 10**9
MAX_RATIO = 100  # real text packs 3 to 20 times
ANY_RATIO_UP_TO = 2 * 10**8

_LONG_WINDOW = {zstd.DecompressionParameter.window_log_max: 31}  # as Reddit's dumps need
OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": partial(zstd.open, options=_LONG_WINDOW),
}
ARCHIVES = (".zip", *OPENERS)
_HIDDEN = (".", "~$", "__MACOSX", "_SUCCESS", "Thumbs.db", "desktop.ini")
DAMAGED_ARCHIVE = (
    *(OSError, EOFError, RuntimeError),
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, zstd.ZstdError),
)
_USUAL_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


@dataclass
class File:
    """A file's name and content, and how the user wants it read.

    ``columns`` are names that its header should hold; they tell the header from a title.
    """

    name: str
    data: bytes
    encoding: str | None = None
    columns: Sequence[str] = ()
    sheet: str | int | None = None
    paragraphs: list[str] | None = None  # kept by `formats.paragraphs`

    @property
    def suffix(self) -> str:
        """The ending, in lower case."""
        return PurePosixPath(self.name).suffix.lower()

    @cached_property
    def codec(self) -> str:
        """The encoding that was named, or else the first of the usual ones that fits every byte."""
        if self.encoding:
            return self.encoding
        # Judged by one character and with no threshold, no text is refused for how it looks.
        match = charset_normalizer.from_bytes(
            self.data,
            cp_isolation=_USUAL_ENCODINGS,
            steps=1,
            chunk_size=1,
            threshold=math.inf,
            preemptive_behaviour=False,
        ).best()
        if match is None:
            raise InputError(
                f"{self.name} is not text in UTF-8, UTF-16 or Windows-1252.",
                "Name its encoding with {encoding=}. If it should be UTF-8, {encoding='utf-8'} "
                "shows which line to mend.",
                kind="encoding",
            )
        return match.encoding

    @cached_property
    def text(self) -> str:
        """The content as text. Lines end in ``\\n``."""
        try:
            text = self.data.decode(self.codec).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            cause = str(error)
            if isinstance(error, UnicodeDecodeError):
                line = self.data.count(b"\n", 0, error.start) + 1
                cause = f"line {line:,} has the byte {error.object[error.start]:#x}"
            raise InputError(
                f"{self.name} cannot be read as {self.codec}: {cause}.",
                "Mend the file, or name its encoding with {encoding=}.",
                kind="encoding",
            ) from error
        if text.count("\0", 0, 1000) > 5:
            raise InputError(
                f"{self.name} is not plain text.",
                "Give it the ending of its real format, or name its encoding, such as utf-16-le, "
                "with {encoding=}.",
                kind="encoding",
            )
        return text.replace("\r\n", "\n").replace("\r", "\n")

    @contextmanager
    def read_as(self, kind: str, *errors: type[Exception]) -> Iterator[io.BytesIO]:
        """The content for a library, whose ``errors`` mean that the file is not of its kind."""
        try:
            yield io.BytesIO(self.data)
        except (DocsieveError, MemoryError):
            raise
        except errors as error:
            raise InputError(
                f"{self.name} is not readable {kind} ({str(error)[:200] or type(error).__name__}). "
                "It may be damaged, cut short, locked by a password or of another format. "
                "Save it again."
            ) from error


def file_names(names: Iterable[str], most: int = 3) -> str:
    """The first few names for a message, each of them whole."""
    return listing(names, most, longest=1000)


def encoding_note(files: Sequence[File]) -> Message | None:
    """For files that are not Unicode: some words as they are read, by which to judge the rest."""
    decoded = (file for file in files if "text" in vars(file) and not file.encoding)
    if not (guessed := [file for file in decoded if file.codec == "cp1252"]):
        return None
    lines = (line for line in guessed[0].text.split("\n") if not line.isascii())
    sample = re.search(r"[^<>]{0,20}[^\0-\x7f][^<>]{0,40}", next(lines, ""))
    return Message(
        f"{file_names(file.name for file in guessed)} {'is' if len(guessed) == 1 else 'are'} not "
        f'UTF-8. Read as Windows-1252, it has "{sample[0].strip() if sample else ""}".',
        "If that looks wrong, name the encoding with {encoding=}, such as cp1250 (Central "
        "European), cp1251 (Cyrillic), cp1254 (Turkish), cp1256 (Arabic) or gb18030 (Chinese).",
        kind="encoding",
    )


def find_files(path: Paths, wanted: Sequence[str]) -> tuple[list[File], list[str]]:
    """The unpacked files with a ``wanted`` ending, by name, and the names of the others."""
    files, others = [], []
    for name, found in bar("Reading files", on_disk(path).items()):
        if found.suffix.lower() not in (*wanted, *ARCHIVES):
            others.append(name)
            continue
        for file in _unpack(load(found, name), (*wanted, *OPENERS)):
            if file.suffix in wanted:
                files.append(file)
            else:
                others.append(file.name)
    return files, others


def load(path: Path, name: str) -> File:
    """One file, as it is on the disk."""
    try:
        return File(os.fsencode(name).decode(errors="replace"), path.read_bytes())
    except FileNotFoundError as error:
        raise _no_file(path) from error
    except OSError as error:
        raise InputError(
            f"Cannot open {path}: {error.strerror}. Check that you may read it, and that no "
            "other program has it open."
        ) from error


def as_paths(path: Paths) -> list[Path]:
    """One path or several as a list."""
    given = list(path) if isinstance(path, list | tuple) else [path]
    if not given or not all(isinstance(item, str | os.PathLike) and item for item in given):
        raise InputError(
            f"Expected the path of a file or folder; got {str(path)[:40]!r}.",
            "A data frame goes to {Corpus.from_pandas()}.",
        )
    return [Path(item).expanduser() for item in given]  # type: ignore[arg-type]


def decompress(file: File, suffix: str, allowed: int | None = None) -> bytes:
    """The content of a gzip, bzip2 or xz stream, refused as soon as it passes the limit."""
    allowed = _allowance(file) if allowed is None else allowed
    unpacked = io.BytesIO()
    with file.read_as(suffix[1:], *DAMAGED_ARCHIVE) as data, OPENERS[suffix](data) as stream:
        while unpacked.write(stream.read(2**24)):
            _check_size(file, unpacked.tell(), allowed)
    return unpacked.getvalue()


def check_zip(file: File) -> int:
    """Refuse a zip, XLSX or DOCX file that unpacks to too much, and say how much more may come."""
    with file.read_as(file.suffix[1:].upper(), *DAMAGED_ARCHIVE) as data:
        size = sum(member.file_size for member in zipfile.ZipFile(data).infolist())
    _check_size(file, size, _allowance(file))
    return _allowance(file) - size


def check_unpacked(path: Path, size: int) -> None:
    """Refuse a file that is read in parts, once it has given too much for its size on disk."""
    allowed = max(ANY_RATIO_UP_TO, MAX_RATIO * path.stat().st_size)
    _check_size(File(path.name, b""), size, allowed)


def _allowance(file: File) -> int:
    return min(MAX_UNPACKED, max(ANY_RATIO_UP_TO, MAX_RATIO * len(file.data)))


def _check_size(file: File, size: int, allowed: int) -> None:
    if size > allowed:
        raise InputError(
            f"{file.name} unpacks to more than {allowed / 1e6:,.0f} MB, the limit for an archive "
            "of its size. If you trust it, unpack it yourself, or save it as plain CSV."
        )


def on_disk(path: Paths) -> dict[str, Path]:
    """Files by their path below the folder that they share."""
    found: list[Path] = []
    roots: list[Path] = []
    for given in as_paths(path):
        pattern = str(given)
        exists = os.path.lexists(pattern)
        matches = [pattern] if exists else glob.glob(pattern, recursive=True)  # noqa: PTH207
        if not matches:
            raise _no_file(given)
        for match in sorted(Path(os.path.normpath(Path(m).absolute())) for m in matches):
            if match.is_dir():
                roots.append(match)
                below = [p for p in match.rglob("*") if not _hidden(p.relative_to(match).parts)]
                found += sorted(p for p in below if not p.is_dir())
            elif exists or not _hidden([match.name]):
                roots.append(match.parent)
                found.append(match)
    root = Path(os.path.commonpath(roots or [Path()]))
    return {file.relative_to(root).as_posix(): file for file in found}


def _hidden(parts: Sequence[str]) -> bool:
    return any(part.startswith(_HIDDEN) and part not in (".", "..") for part in parts)


def _unpack(file: File, wanted: Sequence[str]) -> Iterator[File]:
    if file.suffix != ".zip":
        yield _plain(file)
        return
    allowed = check_zip(file)
    with file.read_as("ZIP", *DAMAGED_ARCHIVE) as data, zipfile.ZipFile(data) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            if member.is_dir() or _hidden(member.filename.split("/")):
                continue
            inner = File(f"{file.name}/{member.filename}", b"")
            if inner.suffix in wanted:
                with archive.open(member) as stream:
                    inner.data = stream.read(member.file_size)  # whatever its header claimed
            plain = _plain(inner, allowed)
            allowed -= len(plain.data) - len(inner.data)
            yield plain


def _plain(file: File, allowed: int | None = None) -> File:
    if file.suffix not in OPENERS:
        return file
    return File(unpacked_name(file.name), decompress(file, file.suffix, allowed))


def unpacked_name(name: str) -> str:
    """The name of what a compressed file holds. Reddit's dumps of JSON Lines do not say.

    >>> unpacked_name("news.csv.gz"), unpacked_name("RS_2020-01.zst")
    ('news.csv', 'RS_2020-01.jsonl')
    """
    stem, _, suffix = name.rpartition(".")
    is_bare = suffix.lower() == "zst" and not PurePosixPath(stem).suffix
    return f"{stem}.jsonl" if is_bare else stem


def _no_file(path: object) -> InputError:
    remedy = "Check the name and the folder."
    return InputError(f"There is no file {path}.", remedy, kind="no_file", path=str(path))
