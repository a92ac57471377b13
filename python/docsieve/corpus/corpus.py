"""The corpus: documents with ids, optional labels and metadata."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd

from docsieve.corpus.labels import parse_labels
from docsieve.errors import InputError, listing

_OWN_COLUMNS = ("doc_id", "text", "label")


class Corpus:
    """Documents with ids, optional labels and metadata.

    Make one with `Corpus.from_pandas`, `read_corpus` or `datasets.load`.

    Examples
    --------
    >>> frame = pd.DataFrame({"body": ["Oil rose.", "Wheat fell."], "topic": ["oil", "grain"]})
    >>> Corpus.from_pandas(frame, text="body", label="topic", positive="oil")
    <Corpus data: 2 documents, 1 relevant>
    """

    def __init__(self, frame: pd.DataFrame, name: str) -> None:
        self._frame = frame.reset_index(drop=True)
        self.name = name

    @classmethod
    def from_pandas(
        cls,
        frame: pd.DataFrame,
        text: str = "text",
        id: str | None = None,
        label: str | None = None,
        positive: object = None,
        *,
        name: str = "data",
    ) -> Self:
        """Make a corpus from a data frame, keeping every row.

        Parameters
        ----------
        text : the column of texts. A missing text becomes an empty one.
        id : the column of unique ids; by default ``doc_id`` if there is one, else 1, 2, 3, ...
        label : the column of labels. A missing label stays missing.
        positive : the label value that means relevant, unless labels are 1/0, yes/no or the like.
        name : what to call the corpus in messages and results.
        """
        rows = range(1, len(frame) + 1)
        return cls(standardise(frame.set_axis(rows), name, text, id, label, positive), name)

    def __len__(self) -> int:
        return len(self._frame)

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {self.describe()}>"

    def describe(self) -> str:
        """Count documents, labels and empty texts in one line."""
        labels = self._frame["label"]
        parts = [f"{len(self):,} documents"]
        if labels.notna().any():
            parts.append(f"{labels.sum():,} relevant")
        if unlabelled := labels.isna().sum():
            parts.append(f"{unlabelled:,} unlabelled")
        if empty := (self._frame["text"].str.strip() == "").sum():
            parts.append(f"{empty:,} empty")
        return ", ".join(parts)

    @property
    def ids(self) -> list[str]:
        """The documents' ids, in order."""
        return self._frame["doc_id"].tolist()

    @property
    def texts(self) -> list[str]:
        """The documents' texts, in order."""
        return self._frame["text"].tolist()

    @property
    def labels(self) -> pd.Series:
        """Nullable booleans, in order: relevant, not relevant or missing."""
        return self._frame["label"].copy()

    def labelled(self) -> Self:
        """The documents that have a label."""
        return type(self)(self._frame[self._frame["label"].notna()], self.name)

    def fingerprint(self) -> str:
        """A SHA-256 digest of ids, texts and labels, in order."""
        digest = hashlib.sha256()
        labels = self._frame["label"].astype("Int8").fillna(-1).tolist()
        for document in zip(self.ids, self.texts, labels, strict=True):
            digest.update(json.dumps(document).encode())
        return digest.hexdigest()

    def to_pandas(self) -> pd.DataFrame:
        """A copy with ``doc_id``, ``text``, ``label`` and then the metadata."""
        return self._frame.copy()


def check_corpus(corpus: object) -> None:
    """Refuse what is no corpus, or one with nothing to read."""
    if not isinstance(corpus, Corpus):
        raise InputError(
            f"Expected a Corpus; got a {type(corpus).__name__}. Make one with read_corpus(), "
            "Corpus.from_pandas() or datasets.load()."
        )
    if not any(map(str.strip, corpus.texts)):
        raise InputError(f"Every text of {corpus.name} is empty. Name the right column with text=.")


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


def column_key(name: object) -> str:
    """A column's name with case, spacing and accent composition evened out."""
    return re.sub(r"[\s_]+", "_", unicodedata.normalize("NFC", str(name)).strip().casefold())


def standardise(
    frame: pd.DataFrame, source: str, text: str, id: str | None, label: str | None, positive: object
) -> pd.DataFrame:
    """Put ``doc_id``, ``text`` and ``label`` first. The index of ``frame`` names rows in errors."""
    text_column = find_column(frame, source, "text", text)
    if frame.empty:
        raise InputError(f"{source} has no documents. It needs a row for each text.")
    if positive is not None and label is None:
        raise InputError("positive= names a label value, so name its column with label= too.")
    if id is None:
        id = find_optional_column(frame, "doc_id")
    own = pd.DataFrame({"text": frame[text_column].astype("string").fillna("")})
    used = [text_column]
    if id is None:
        own["doc_id"] = pd.array(np.arange(1, len(frame) + 1).astype(str), dtype="string")
    else:
        used.append(find_column(frame, source, "id", id))
        own["doc_id"] = _ids(frame[used[-1]], f'Column "{id}" of {source}')
    if label is None:
        own["label"] = pd.Series(pd.NA, index=frame.index, dtype="boolean")
    else:
        column = find_column(frame, source, "label", label)
        own["label"] = parse_labels(frame[column], positive, where=f'Column "{label}" of {source}')
        if positive is None:
            used.append(column)
    metadata = frame.drop(columns=used).rename(columns={c: f"{c}_original" for c in _OWN_COLUMNS})
    return pd.concat([own[list(_OWN_COLUMNS)], metadata], axis=1)


def find_column(frame: pd.DataFrame, source: str, argument: str | None, name: str) -> Any:
    """The one column of this name, in any case. ``argument`` is what a user would name it with."""
    matches = [column for column in frame.columns if column == name] or [
        column for column in frame.columns if column_key(column) == column_key(name)
    ]
    if not matches:
        remedy = f" Name one with {argument}=." if argument else ""
        raise InputError(
            f'{source} has no column "{name}". Its columns are: {listing(frame.columns, 30)}.'
            + remedy
        )
    if len(matches) > 1:
        raise InputError(
            f'{source} has {len(matches)} columns called "{name}". Rename all but one.'
        )
    return matches[0]


def find_optional_column(frame: pd.DataFrame, name: str) -> Any:
    """The first column of this name, in any case, or None."""
    return next((column for column in frame.columns if column_key(column) == name), None)


def _ids(values: pd.Series, where: str) -> pd.Series:
    if pd.api.types.is_float_dtype(values):
        if (values.abs() > 2**53).any():
            raise InputError(
                f"{where} holds long ids as floating-point numbers, which lose digits. "
                "Read that column as text."
            )
        values = values.convert_dtypes()
    ids = values.astype("string").fillna("").str.strip()
    remedy = "Give each document its own id, or choose another column with id=."
    if (blank := ids == "").any():
        raise InputError(f"{where} is empty in row {listing(ids.index[blank])}. {remedy}")
    if (repeated := ids.duplicated()).any():
        first = ids[repeated].iloc[0]
        rows = listing(ids.index[ids == first])
        raise InputError(f'{where} repeats the id "{first}" in rows {rows}. {remedy}')
    return ids
