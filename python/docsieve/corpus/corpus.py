"""The corpus: documents with ids, optional labels and metadata."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import compress
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from docsieve.corpus.columns import (
    MOST_EXACT,
    column_key,
    distinct_names,
    find_column,
    find_optional_column,
    narrowed,
    plain_text,
    text_candidates,
    typed,
)
from docsieve.corpus.labels import parse_labels
from docsieve.corpus.spool import Spool
from docsieve.errors import InputError, counted, listing
from docsieve.progress import say

Names: TypeAlias = str | Sequence[str]
TextParts: TypeAlias = Callable[[], Iterator[pd.Series]]

MAX_CHARACTERS = 10_000_000

_AT_ONCE = 10_000  # texts
_OWN_COLUMNS = ("doc_id", "text", "label")
_ROUNDED = r"[0-9]([.,][0-9]+)?[eE]\+[0-9]+"


class ByColumn(dict[Any, Any]):
    """Facts about columns in a table's ``attrs``, which pandas would copy for each column taken."""

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Corpus:
    """Documents with ids, optional labels and metadata.

    Get one from `Corpus.from_pandas`, `read_corpus` or `datasets.load`.

    Examples
    --------
    >>> frame = pd.DataFrame({"body": ["Oil rose.", "Wheat fell."], "topic": ["oil", "grain"]})
    >>> Corpus.from_pandas(frame, text="body", label="topic", positive="oil")
    <Corpus data: 2 documents, 0 empty, 0 duplicates, 1 relevant>
    """

    def __init__(self, frame: pd.DataFrame, name: str, on_disk: TextParts | None = None) -> None:
        self._frame, self._on_disk = frame.reset_index(drop=True), on_disk
        self.name = name

    @classmethod
    def from_pandas(
        cls,
        frame: pd.DataFrame,
        text: Names | None = None,
        id: str | None = None,
        label: str | None = None,
        positive: object = None,
        *,
        name: str = "data",
    ) -> Self:
        """Make a corpus from a data frame, keeping every row.

        Parameters
        ----------
        frame
            A row for each document. Its other columns become the metadata.
        text
            The column of texts, or several to join; by default the one that plainly is the text. A
            missing text becomes an empty one.
        id
            The column of unique ids; by default ``doc_id`` if there is one, else 1, 2, 3, ...
        label
            The column of labels. A missing label stays missing.
        positive
            The label value that means relevant, unless labels are 1/0, yes/no or the like.
        name
            What to call the corpus in messages and results.

        Returns
        -------
        Corpus
            The documents, in the rows' order.
        """
        if not isinstance(frame, pd.DataFrame):
            raise InputError(
                f"Expected a data frame; got a {type(frame).__name__}.",
                "A file goes to {read_corpus()}.",
            )
        # A table from `read_table` knows its rows' places in the file.
        is_placed = frame.index.name == "row" and frame.index.is_unique
        frame = frame.set_axis(frame.index if is_placed else range(1, len(frame) + 1))
        frame, on_disk = _standardise(frame, name, text, id, label, positive)
        return cls(frame, name, on_disk)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.to_pandas(), self.name)  # another machine has no scratch file

    def _text_parts(self) -> Iterator[pd.Series]:
        if self._on_disk:
            return self._on_disk()
        texts = self._frame["text"]
        return (texts.iloc[start : start + _AT_ONCE] for start in range(0, len(self), _AT_ONCE))

    @cached_property
    def _digests(self) -> np.ndarray:
        """A number for each text that is not empty, which equal ones share."""
        return np.fromiter(map(hash, filter(None, map(str.strip, each_text(self)))), np.int64)

    def __len__(self) -> int:
        return len(self._frame)

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {self.describe()}>"

    def describe(self) -> str:
        """Count documents, empty texts, texts that repeat an earlier one, and labels.

        Returns
        -------
        str
            The counts in one line.
        """
        labels = self._frame["label"]
        parts = [
            counted(len(self), "document"),
            f"{len(self) - len(self._digests):,} empty",
            counted(pd.Index(self._digests).duplicated().sum(), "duplicate"),
            f"{labels.sum():,} relevant" if labels.notna().any() else "no labels",
        ]
        if 0 < (unlabelled := labels.isna().sum()) < len(self):
            parts.append(f"{unlabelled:,} unlabelled")
        return ", ".join(parts)

    @property
    def ids(self) -> list[str]:
        """The documents' ids, in order."""
        return self._frame["doc_id"].tolist()

    @property
    def texts(self) -> list[str]:
        """The documents' texts, in order."""
        return list(each_text(self))

    @property
    def labels(self) -> pd.Series:
        """Nullable booleans, in order: relevant, not relevant or missing."""
        return self._frame["label"].copy()

    def labelled(self) -> Self:
        """Leave out the documents without a label.

        Returns
        -------
        Corpus
            A new corpus, in the same order.
        """
        has_label = self._frame["label"].notna()
        texts = pd.array(list(compress(each_text(self), has_label)), "string")
        return type(self)(self._frame[has_label].assign(text=texts), self.name)

    def fingerprint(self) -> str:
        """What tells this corpus from any other.

        Returns
        -------
        str
            A SHA-256 digest of ids, texts and labels, in order.
        """
        digest = hashlib.sha256()
        labels = self._frame["label"].astype("Int8").fillna(-1).tolist()
        for document in zip(self.ids, each_text(self), labels, strict=True):
            digest.update(json.dumps(document).encode())
        return digest.hexdigest()

    def to_pandas(self) -> pd.DataFrame:
        """The documents as a table.

        Returns
        -------
        pandas.DataFrame
            A copy with ``doc_id``, ``text``, ``label`` and then the metadata.
        """
        if self._on_disk:
            return self._frame.assign(text=pd.concat(self._on_disk()).array)
        return self._frame.copy()


def each_text(corpus: Corpus) -> Iterator[str]:
    """The texts in order, of which only a few are in memory at once."""
    return (text for part in corpus._text_parts() for text in part.tolist())


def without_texts(corpus: Corpus) -> pd.DataFrame:
    """``doc_id``, ``label`` and the metadata."""
    return corpus._frame.drop(columns="text")


def check_corpus(corpus: object) -> None:
    """Refuse what is no corpus, or one with nothing to read."""
    if not isinstance(corpus, Corpus):
        raise InputError(
            f"Expected a Corpus; got a {type(corpus).__name__}.",
            "Make one with {read_corpus()}, {Corpus.from_pandas()} or {datasets.load()}.",
        )
    if not any(map(str.strip, each_text(corpus))):
        raise InputError(
            f"Every text of {corpus.name} is empty.", "Name the right column with {text=}."
        )


def as_texts(documents: Corpus | Iterable[Any]) -> list[str]:
    """The texts of a corpus or of a sequence of strings. A missing text is an empty one."""
    if isinstance(documents, Corpus):
        return documents.texts
    if getattr(documents, "shape", ())[1:] == (1,):
        documents = np.asarray(documents, dtype=object)[:, 0]
    if isinstance(documents, str) or getattr(documents, "ndim", 1) != 1:
        raise InputError(
            f"Expected a list or column of texts; got a {type(documents).__name__}. "
            "Put a single text in a list, and pick the text column of a table."
        )
    return pd.Series(list(documents), dtype="string").fillna("").tolist()


def as_names(names: Names | None) -> list[Any]:
    """No column name, one or several, as a list."""
    if names is None:
        return []
    return list(names) if pd.api.types.is_list_like(names) else [names]


def _standardise(
    frame: pd.DataFrame,
    source: str,
    text: Names | None,
    id: str | None,
    label: str | None,
    positive: object,
) -> tuple[pd.DataFrame, TextParts | None]:
    """Put ``doc_id``, ``text`` and ``label`` first. The index of ``frame`` names rows in errors.

    If the table has a `Spool` that holds its texts, they stay there, and are given in parts.
    """
    notes, frame.attrs = frame.attrs, {}
    if frame.empty:
        raise InputError(f"{source} has no documents. It needs a row for each text.")
    if positive is not None and label is None:
        raise InputError(
            "names a label value,", "so name its column with {label=} too.", argument="positive"
        )
    texts = text_columns(frame, source, text, taken=[id, label])
    for column in texts:
        if file := notes.get("lacking", {}).get(column):
            raise InputError(
                f'{file} has no column "{column}", which the other files have. '
                "Rename its column, or leave the file out."
            )
    own = pd.DataFrame({"text": _joined(frame[texts], source)})
    used, on_disk = list(texts) if len(texts) == 1 else [], None
    if spool := notes.get("spool"):
        spool.restore(frame, but=texts)
        if long := [name for name in texts if name in spool.columns]:
            on_disk = partial(_spooled, spool, frame[texts], source)
            if not used:
                say(f"{source}: {listing(long)} is part of the text, and is not kept beside it.")
            used = long
    if id is None:
        id = find_optional_column(frame, "doc_id")
    if id is None:
        own["doc_id"] = pd.array(np.arange(1, len(frame) + 1).astype(str), dtype="string")
    else:
        used.append(find_column(frame, source, "id", id))
        own["doc_id"] = _ids(frame[used[-1]], f'Column "{id}" of {source}')
    if label is None:
        own["label"] = pd.Series(pd.NA, index=frame.index, dtype="boolean")
    else:
        column = find_column(frame, source, "label", label)
        where, codes = f'Column "{label}" of {source}', notes.get("codes", {}).get(column)
        own["label"] = parse_labels(frame[column], positive, where=where, codes=codes)
        if positive is None:
            used.append(column)
    metadata = frame.drop(columns=used)
    untyped = notes.get("untyped", ())
    kept = (typed(cells) if name in untyped else cells for name, cells in metadata.items())
    names = [f"{name}_original" if name in _OWN_COLUMNS else name for name in metadata.columns]
    columns = dict(zip(distinct_names(names), kept, strict=True))
    return pd.DataFrame({name: own[name] for name in _OWN_COLUMNS} | columns), on_disk


def _spooled(spool: Spool, columns: pd.DataFrame, source: str) -> Iterator[pd.Series]:
    return (_joined(part, source) for part in spool.restored(columns))


def text_columns(
    frame: pd.DataFrame, source: str, text: Names | None, taken: list[str | None]
) -> list[Any]:
    if not (names := as_names(text)):
        keys = {column_key(name) for name in taken if name is not None}
        free = frame.loc[:, [column_key(column) not in keys for column in frame.columns]]
        if not (names := plain_text(free)):
            candidates = listing(text_candidates(free)) or "none"
            raise InputError(
                f"Which column of {source} is the text? The candidates are: {candidates}. Its "
                f"columns are: {listing(frame.columns, 30)}.",
                "Name one or several with {text=}, or add a header if there is none.",
                kind="which_text",
                columns=list(frame.columns),
            )
        if names != ["text"]:
            quoted = " and ".join(f'"{name}"' for name in names)
            say(f"{source}: taking {quoted} as the text.")
    elif len(names) == 1 and find_optional_column(frame, column_key(names[0])) is None:
        names = [name.strip() for name in str(names[0]).split(",")]
    return list(dict.fromkeys(find_column(frame, source, "text", name) for name in names))


def _joined(columns: pd.DataFrame, source: str) -> pd.Series:
    """Each row's cells as one text, with an empty line between those that are not empty."""
    try:
        text, *others = (column.astype("string").fillna("") for _, column in columns.items())
    except UnicodeError as error:
        raise InputError(
            f"{source} has a text that is not valid Unicode ({error}). Decode its texts again."
        ) from error
    for other in others:
        text = (text + "\n\n" + other).where((text != "") & (other != ""), text + other)
    if len(long := text.index[text.str.len() > MAX_CHARACTERS]):
        raise InputError(
            f"{source}, row {_rows(long)}: a text has more than {MAX_CHARACTERS:,} characters, "
            "the limit for a document. Split it into several."
        )
    return text


def _rows(index: pd.Index) -> str:
    return listing(index, longest=200)  # among several files, a row's place holds a path


def ids_as_text(values: pd.Series, where: str, placed: bool = True) -> pd.Series:
    """Refuses ids that have lost digits. If they are ``placed``, their index names their rows."""
    if pd.api.types.is_float_dtype(values) and (values.abs() > MOST_EXACT).any():
        raise InputError(
            f"{where} holds long ids as floating-point numbers, which lose digits. "
            "Import that column as text from the original source."
        )
    ids = narrowed(values).astype("string").str.strip()
    if len(rounded := ids[ids.str.fullmatch(_ROUNDED, na=False)]):
        row = f" in row {rounded.index[0]}" if placed else ""
        raise InputError(
            f'{where} has "{rounded.iloc[0]}"{row}: a spreadsheet has made long ids lose digits. '
            "Import that column as text from the original file."
        )
    return ids


def _ids(values: pd.Series, where: str) -> pd.Series:
    ids = ids_as_text(values, where).fillna("")
    remedy = "Give each document its own id, or choose another column with {id=}."
    if (blank := ids == "").any():
        raise InputError(f"{where} is empty in row {_rows(ids.index[blank])}.", remedy, "empty_id")
    if (repeated := ids.duplicated()).any():
        first = ids[repeated].iloc[0]
        rows = _rows(ids.index[ids == first])
        raise InputError(
            f'{where} repeats the id "{first}" in rows {rows}.',
            remedy,
            kind="repeated_id",
            doc_id=first,
        )
    return ids
