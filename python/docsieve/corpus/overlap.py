"""Records that stand in several files, because downloads from a database overlap.

An equal text is not enough: newspapers print the same agency report, and respondents give the same
answer. So each kind of record has its own identity, and a row of no known kind is always kept.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from docsieve.corpus.columns import column_key, find_any, is_prose, plain_text

_RESOLVER = r"^(?:https?://(?:dx\.)?doi\.org/|doi: ?)"
_IDS = ("id_str", "id", "data.id", "doc_id", "responseid", "respondent_id")
_POSTED = ("created_at", "created_utc", "data.created_at", "data.created_utc")
_DATES = ("date", "pubdate", "publication_date", "startdate", "start_date")
_SOURCES = ("source", "newspaper", "publication", "outlet", "pubtitle", "chat")
_LONG_ID = 6  # characters; a shorter id may be a row's number in its own file


def find_repeats(table: pd.DataFrame, files: pd.Series, named: Sequence[str]) -> np.ndarray:
    """Which rows are a record that is kept from another file.

    Rows that differ in a column that the user ``named``, such as the label, are both kept.
    """
    table = table.reset_index(drop=True)
    texts = plain_text(table)
    others = [key for key in map(column_key, named) if key not in map(column_key, texts)]
    asked = _joined(table, others)
    dois = _cells(table, "doi").str.replace(_RESOLVER, "", regex=True)
    # Of a paper's records the first with an abstract is kept.
    rows = pd.DataFrame({"file": files.array, "doi": dois, "bare": _cells(table, "abstract") == ""})
    rows = rows.sort_values("bare", kind="stable")
    repeats = pd.Series(False, index=table.index)
    for known, identity in _identities(table, texts or others, dois):
        left = rows[(known & ~repeats).loc[rows.index]]
        first = left.groupby((identity + asked).loc[left.index]).transform("first")
        same_paper = (left["doi"] == first["doi"]) | (left["doi"] == "") | (first["doi"] == "")
        repeats[left.index[(left["file"] != first["file"]) & same_paper]] = True
    return repeats.to_numpy()


def _identities(
    table: pd.DataFrame, text_columns: Sequence[str], dois: pd.Series
) -> Iterator[tuple[pd.Series, pd.Series]]:
    """For each kind of record, which rows are of that kind, and what tells them apart."""
    titles, abstracts = _cells(table, "title"), _cells(table, "abstract")
    if find_any(table, ["abstract"]) and not find_any(table, ["text"]):
        yield (titles != "") & (dois != ""), dois
        # Many papers are called "Editorial".
        issue = _joined(table, ["year", "journal"])
        yield titles != "", titles + "\n" + abstracts.mask(abstracts == "", issue)
    ids, sources, dates = (_cells(table, *names) for names in (_IDS, _SOURCES, _DATES))
    if (is_article := (_cells(table, "date_line") != "") & (sources != "")).any():
        day = dates.str[:10].mask(dates == "", _cells(table, "date_line"))  # as text or a time
        yield is_article, day + _joined(table, ["source", "headline", "text"])
    is_long = ids.str.len() >= _LONG_ID
    if (is_post := is_long & (_cells(table, *_POSTED) != "")).any():  # its counts of likes may grow
        yield is_post, ids + _cells(table, *_POSTED) + _joined(table, text_columns)
    is_placed = ((dates != "") & (is_long | (sources != ""))) | (_cells(table, "url", "link") != "")
    if is_placed.any():
        has_prose = _joined(table, text_columns).map(is_prose).astype(bool)
        yield is_placed & has_prose, _joined(table, list(table.columns))


def _cells(table: pd.DataFrame, *names: str) -> pd.Series:
    """The first of these columns that the table has, in lower case; else empty cells."""
    if (column := find_any(table, names)) is None:
        return pd.Series("", index=table.index, dtype="string")
    return table[column].astype("string").fillna("").str.strip().str.lower()


def _joined(table: pd.DataFrame, names: Sequence[str]) -> pd.Series:
    return _cells(table).str.cat([_cells(table), *(_cells(table, name) for name in names)], "\n")
