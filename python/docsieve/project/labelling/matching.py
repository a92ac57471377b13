"""Which document each row of labels or predictions is about. Its key, id and text must agree."""

import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from docsieve.corpus.columns import (
    column_key,
    find_column,
    find_optional_column,
    is_prose,
    narrowed,
    text_candidates,
)
from docsieve.corpus.corpus import Corpus
from docsieve.corpus.reading import read_table
from docsieve.corpus.writers import unguard
from docsieve.errors import InputError, listing
from docsieve.messages import Message
from docsieve.progress import say
from docsieve.project.labelling.sheets import read_keys, sheet_keys
from docsieve.project.state.documents import Documents

_SHOWN_DIGITS = 1e-2  # a narrow cell shows a long number as 1.23E+18, and is saved so
_FAILED_FORMULA = re.compile(r"#[\w/]+[?!]|Err:\d+")
_UNSEEN = re.compile(r"_x00[01][0-9A-F]_|[\s\x00-\x1f]+")
# What is left of a text that has been through a Western code page.
_WESTERN = set(bytes(range(256)).decode("cp1252", "replace") + bytes(range(256)).decode("latin-1"))


def as_table(answers: object, columns: list[str]) -> tuple[pd.DataFrame, str]:
    """Any form of values by document as a table, indexed by its rows' numbers, and its name."""
    if isinstance(answers, str | Path):
        table = read_table(answers, columns)
        is_csv = Path(answers).suffix.lower() == ".csv"
        if is_csv and list(table.columns[:2]) == ["subject", "doc_id"]:  # an export of several
            table = unguard(table[["doc_id", *table.columns.drop("doc_id")]])
        return table, Path(answers).name
    if isinstance(answers, Corpus):
        table = answers.to_pandas()[["doc_id", "label", "text"]]
        table = table.set_axis([*columns, "text"], axis=1)
    elif isinstance(answers, Mapping | pd.Series):
        table = pd.DataFrame(list(answers.items()), columns=columns, dtype=object)
    elif isinstance(answers, pd.DataFrame):
        table = answers
    else:
        raise InputError(
            f"Expected a dict by id, a data frame or a file; got a {type(answers).__name__}."
        )
    return table.set_axis(range(1, len(table) + 1)), "the input"


def cells(table: pd.DataFrame, column: Any) -> pd.Series:
    """A column as trimmed text, which is empty if the column is None."""
    if column is None:
        return pd.Series("", table.index, "string")
    return narrowed(table[column]).astype("string").fillna("").str.strip()


def say_unread(table: pd.DataFrame, source: str, read: list[Any], remedy: str) -> None:
    """Name the columns that hold something, and neither identify a document nor were ``read``."""
    others = table.loc[:, ~table.columns.isin(read)]
    unread = [
        name
        for name, column in others.items()
        if not re.fullmatch(r"key|text(_\d+)?", column_key(name))
        and column.astype("string").str.strip().fillna("").ne("").any()
    ]
    if unread:
        cause = f"These columns of {source} were not stored: {listing(unread, 30)}."
        say(Message(cause, remedy, "unread_columns", columns=list(map(str, unread))))


def matched_ids(table: pd.DataFrame, source: str, id: Any, documents: Documents) -> pd.Series:
    """Each row's ``doc_id``. A row that names no document, or two, refuses the table."""
    written = cells(table, find_column(table, source, "id", id))
    ids, keys = written, read_keys(table)["document"].dropna()
    if len(keys):
        keyed = keys.map(dict(zip(sheet_keys(documents.ids), documents.ids, strict=True)))
        ids = keyed.astype("string").reindex(table.index).fillna(written)
    if len(unknown := ids[documents.ids.get_indexer(ids) < 0]):
        rows = listing(f'{row} ("{doc_id}")' for row, doc_id in unknown.items())
        raise InputError(
            f"Nothing was stored: {source} has ids that the project lacks, in row {rows}.",
            "Mend those rows and try again.",
            kind="unknown_ids",
        )
    if len(keys):
        foreign = keyed.isna().reindex(table.index, fill_value=False)
        _refuse(
            foreign | _names_another(written, ids, documents.ids),
            f'"key" and "{id}" of {source} name different documents',
            "Some columns may have been sorted without the others. If each label is beside its "
            "text, delete the column key. If not, go back to an unsorted copy.",
        )
    if not len(keys):
        check_ids(table, source, id, ids, documents)
    else:
        _check_origin(table, source, documents, _check_texts(table, source, ids, documents))
    return ids


def check_ids(
    table: pd.DataFrame, source: str, id: Any, ids: pd.Series, documents: Documents
) -> None:
    """Refuse ``ids`` that have no keys, if the table shows that they are not the project's."""
    if not _check_texts(table, source, ids, documents):
        _check_own_ids(ids, source, id, documents)


def _refuse(wrong: pd.Series, cause: str, remedy: str) -> None:
    if wrong.any():
        rows = listing(wrong.index[wrong])
        raise InputError(f"Nothing was stored: {cause}, in row {rows}.", remedy, "other_documents")


def _check_origin(table: pd.DataFrame, source: str, documents: Documents, has_texts: bool) -> None:
    """Refuse a sheet about another subject; or from another corpus, unless its texts agree."""
    keys, (sought, corpus) = read_keys(table), documents.store.origin()
    _refuse(
        keys["sought"].fillna(sought) != sought,
        f"{source} is from a project that was started with other keywords or another definition",
        "Import it there. If its answers are about this subject too, delete the column key.",
    )
    if not has_texts:
        _refuse(
            keys["corpus"].fillna(corpus) != corpus,
            f"{source} is from a project with another corpus, and has no texts to check its ids by",
            "Import it there, or use a copy that still has the column text.",
        )


def _names_another(written: pd.Series, keyed: pd.Series, known: pd.Index) -> pd.Series:
    """Whether an id is another document's, and not what a spreadsheet made of the key's."""

    def numbers(ids: pd.Series) -> pd.Series:
        return pd.to_numeric(ids.str.replace(",", "."), errors="coerce").astype(float)

    differs = (written != keyed).astype(bool)
    if not differs.any():
        return differs
    number, rounded = numbers(written), written.str.contains(r"(?i)e\+").to_numpy(bool)
    same = np.isclose(number, numbers(keyed), np.where(rounded, _SHOWN_DIGITS, 1e-14), 0)
    is_known = written.isin(known) | number.isin(numbers(known.to_series()).dropna())
    return differs & ~same & is_known


def _check_texts(table: pd.DataFrame, source: str, ids: pd.Series, documents: Documents) -> bool:
    """Refuse texts that are not their documents'. False if there are none to go by.

    A column that is not called ``text`` counts if it mostly holds the project's texts.
    """
    named = find_optional_column(table, "text")
    prose = (name for name in text_candidates(table) if column_key(name) not in ("note", "reason"))
    column = next(prose, None) if named is None else named
    if column is None or not documents.texts.are_stored:
        return False
    written = cells(table, column)
    given = written.map(_evened)
    given = given[given != ""]
    own = documents.texts.take(documents.ids.get_indexer(ids[given.index]))
    if named is None and any(map(is_prose, own)) and not any(map(is_prose, written)):
        return False  # ids or labels, for which the whole corpus need not be searched
    own = pd.Series(map(_evened, own), given.index, object)
    differs = (given != own).astype(bool)
    if differs.any():
        found = set(given[differs]).intersection(map(_evened, documents.texts))
        misplaced = differs & given.isin(found)
        if named is None and (differs & ~misplaced).mean() > 0.5:
            return False
        unlike = [not _is_copy(*pair) for pair in zip(given, own, strict=True)]
        _refuse(
            misplaced | np.array(unlike),
            f"the texts in {source} differ from those that its ids have in this project",
            "It may be from another project, have ids of its own, or be sorted in part. Give each "
            f'row its doc_id from {{export()}}. If texts were only edited, delete "{column}".',
        )
    return len(given) > 0


def _evened(text: str) -> str:
    """Without what any saving may change: line ends, spaces and the guard before a formula."""
    return _UNSEEN.sub("", unicodedata.normalize("NFC", text)).lstrip("'")


def _is_copy(given: str, own: str) -> bool:
    """Whether a cell may be this text: cut, joined to a title, or saved in a poor encoding."""
    if given == own or _FAILED_FORMULA.fullmatch(given):
        return True
    copy, original = (re.sub(r"[\W_]+", "", text.casefold()) for text in (given, own))
    if copy in original or (original and original in copy):
        return True
    if re.fullmatch(r"[\d\W]+", own):  # a spreadsheet shows it as a number or a date
        return len(given) < 30
    if own.isascii() or not set(given) <= _WESTERN:
        return False
    # The other letters are lost, garbled, or spelled with the nearest plain one.
    copy, original = (re.sub(r"[^A-Za-z0-9]+", "", text) for text in (given, own))
    letters = iter(copy)
    return len(copy) <= 1.25 * len(original) and all(letter in letters for letter in original)


def _check_own_ids(ids: pd.Series, source: str, id: Any, documents: Documents) -> None:
    """Refuse ids that may as well be from the corpus's own column of that name."""
    if column_key(id) == "doc_id":
        return
    metadata = documents.store.metadata().head(len(documents.ids))
    if (column := find_optional_column(metadata, column_key(id).lstrip("."))) is not None:
        own = cells(metadata, column).set_axis(documents.ids)
        if ids.isin(own).all():
            _refuse(
                ids != own[ids].to_numpy(),
                f'"{id}" of {source} names one document as a doc_id, and another as the '
                f'corpus\'s own "{column}"',
                "Give each row its doc_id from {export()}, in a column called doc_id.",
            )
