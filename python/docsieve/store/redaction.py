"""Taking secrets, and perhaps the texts, out of a copy of a project that is to be passed on.

A copy without texts keeps only what is named here. A test fails for a table or a column that the
schema has and this module lacks, and either is dropped.
"""

import hashlib
import json
import re
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing
from pathlib import Path, PureWindowsPath
from typing import Any

import pandas as pd

from docsieve.store.cells import pack, unpack
from docsieve.store.study import Study
from docsieve.store.texts import IS_EMPTY

DOC_ID, CODER = "doc_id", "coder"
# In any table, Parquet cell or JSON object, what a column of this name identifies.
_IDENTIFIES = {"doc_id": DOC_ID, "coder": CODER, "adjudicator": CODER}

# By table, the other columns that stay. Of a `parquet` column, the numbers do.
_KEPT = {
    "corpus": "n_documents n_relevant",
    "documents": "position label",
    "project": "created",
    "metadata": "first_position parquet",
    "subjects": "subject name",
    "codebooks": "subject version time new_meaning",
    "actions": "action kind time undoes attested",
    "labels": "action label audit shown_by subject codebook rereading",
    "answers": "action subject question answer audit codebook rereading",
    "gold": "subject label answers codebook",
    "gold_readings": "action subject label codebook is_practice",
    "packets": "packet task number audit time",
    "packet_items": "packet place is_gold",
    "packet_returns": "action packet place answered seconds",
    "handed_out": "strategy",
    "rereadings": "rereading",
    "retrievals": "subject name method frozen parquet",
    "readers": "reader subject name",
    "predictions": "reader relevant score answers codebook time",
    "predicted_answers": "subject inputs parquet",
    "audits": "audit parquet",
    "audit_subjects": "audit subject codebook parquet",
    "audit_items": "audit subject inclusion_probability wave",
    "checks": "audit subject wave last_action probability probability_alone",
    "draws": "audit time n seed",
}
_BLANKED: dict[str, dict[str, str | None]] = {
    "corpus": {"name": "corpus", "fingerprint": ""},  # a digest would confirm a guess at the texts
    "documents": {"text": None},  # but an empty one stays so, as shares leave it out
    "labels": {"note": ""},
    "gold": {"reason": ""},
    "gold_readings": {"note": ""},
    "packets": {"token": ""},
    "packet_items": {"key": ""},  # it holds a digest of the id
    "retrievals": {"model": None},  # a model holds the corpus's vocabulary
    "predictions": {"about": "{}"},  # a language model's reply may quote the text
}
_EMPTIED = ("runs", "methods", "units", "scores", "details", "splits")  # other kinds of study's
_JSON_CELLS = {
    "project": "settings",
    "subjects": "settings",
    "codebooks": "entries",
    "retrievals": "about",
    "readers": "about",
}
# In those cells numbers stay, and words only under these keys.
_KEPT_WORDS = {
    *("keywords", "query", "description", "instructions", "strategy", "language", "passages"),
    *("inherited", "versions", "reader", "readers", "used", "decision", "questions"),
}
_DIGESTS = ("inputs", "sought")
_MODEL_NAMES = ("encoder", "model")  # unless they are paths
_NO_WORDS = re.compile(r"None|True|False|auto|-?\d+(\.\d+)?(e[+-]?\d+)?")
_SECRET = re.compile(r"(^|_)(url|key|apikey|token|secret|password|credentials?|headers)$", re.I)

Numbers = Mapping[str, Mapping[str, str]]  # for `DOC_ID` and `CODER`, what each one becomes


def without_secrets(settings: dict[str, Any]) -> dict[str, Any]:
    """Less the settings that name a server or give access to one."""
    return {key: value for key, value in settings.items() if not _SECRET.search(key)}


def redact_secrets(study: Study) -> None:
    """Drop such settings, as a user's method may have."""

    def public(cell: str) -> str:
        return json.dumps(json.loads(cell, object_hook=without_secrets))

    with study.transaction() as connection:
        for table, column in _JSON_CELLS.items():
            _rewrite(connection, table, column, public)


def redact_texts(study: Study, metadata: pd.DataFrame, named: Collection[str]) -> pd.DataFrame:
    """Keep this metadata and no text. Ids and coders become numbers, unless they are ``named``.

    Returns the key: the ``column``, the ``number``, and the ``original`` that it stands for.
    """
    # Not the study's own connection, which would check foreign keys for each id that changes.
    with closing(sqlite3.connect(study.file)) as connection, connection:
        _drop_unnamed(connection)
        numbers = {kind: own for kind, own in _numbers(connection).items() if kind not in named}
        for table, blanks in _BLANKED.items():
            for column, blank in blanks.items():
                filled = f"WHERE NOT {IS_EMPTY}" if column == "text" else ""
                connection.execute(f"UPDATE {table} SET {column} = ? {filled}", [blank])
        connection.execute("DELETE FROM metadata")
        for table, column in _columns(connection):
            if _IDENTIFIES.get(column) in numbers:
                _renumber(connection, table, column, numbers[_IDENTIFIES[column]])
            elif column == "parquet":
                _rewrite(connection, table, column, lambda cell: _numbers_only(cell, numbers))
        settings = _Settings(numbers)
        for table, column in _JSON_CELLS.items():
            _rewrite(connection, table, column, lambda c: json.dumps(settings.kept(json.loads(c))))
        metadata = _renumbered(metadata, [DOC_ID], numbers)
        connection.execute("INSERT INTO metadata VALUES (0, ?)", [pack(metadata)])
    rows = [(kind, new, old) for kind, own in numbers.items() for old, new in own.items()]
    return pd.DataFrame(rows, columns=["column", "number", "original"])


def unnamed_columns(connection: sqlite3.Connection) -> Iterator[tuple[str, str]]:
    """The tables and columns of which this module does not say what becomes of them."""
    for table, column in _columns(connection):
        own = [*_KEPT.get(table, "").split(), *_BLANKED.get(table, ()), _JSON_CELLS.get(table)]
        if table not in _EMPTIED and not (table in _KEPT and column in [*own, *_IDENTIFIES]):
            yield table, column


def _columns(connection: sqlite3.Connection) -> list[tuple[str, str]]:
    return connection.execute(
        "SELECT own.name, info.name FROM sqlite_master AS own, pragma_table_info(own.name) AS info "
        "WHERE own.type = 'table' AND own.name NOT GLOB 'sqlite_*'"
    ).fetchall()


def _drop_unnamed(connection: sqlite3.Connection) -> None:
    for table, column in unnamed_columns(connection):
        quoted_table, quoted = ('"' + name.replace('"', '""') + '"' for name in (table, column))
        if table in _KEPT:
            connection.execute(f"ALTER TABLE {quoted_table} DROP COLUMN {quoted}")
        else:
            connection.execute(f"DROP TABLE IF EXISTS {quoted_table}")
    for table in _EMPTIED:
        connection.execute(f"DELETE FROM {table}")


def _numbers(connection: sqlite3.Connection) -> Numbers:
    """Documents in the corpus's order, which seeded draws follow. Coders in an order that only
    the corpus's owner can work out. A coder without a name stays so."""
    ids = [row[0] for row in connection.execute("SELECT doc_id FROM documents ORDER BY position")]
    (secret,) = connection.execute("SELECT fingerprint FROM corpus").fetchone()
    names = {
        name
        for table, column in _columns(connection)
        if _IDENTIFIES.get(column) == CODER
        for (name,) in connection.execute(f"SELECT {column} FROM {table} WHERE {column} != ''")
    }
    coders = sorted(names, key=lambda name: hashlib.sha256(f"{secret} {name}".encode()).digest())
    return {
        kind: {original: str(number) for number, original in enumerate(originals, 1)}
        for kind, originals in {DOC_ID: ids, CODER: coders}.items()
    }


def _renumber(
    connection: sqlite3.Connection, table: str, column: str, numbers: Mapping[str, str]
) -> None:
    """By way of bytes, or a new number could clash with an old id that is yet to change."""
    connection.create_function("number", 1, numbers.get)
    update = f"UPDATE {table} SET {column} = CAST({{}} AS {{}}) WHERE {column} != ''"
    connection.execute(update.format(f"number({column})", "BLOB"))
    connection.execute(update.format(column, "TEXT"))


def _numbers_only(cell: bytes, numbers: Numbers) -> bytes:
    table = unpack(cell)
    names = [name for name in table if name in _IDENTIFIES]
    kept = [name for name in table if name in names or table[name].dtype.kind in "biuf"]
    return pack(_renumbered(table[kept], names, numbers))


def _renumbered(table: pd.DataFrame, columns: list[Any], numbers: Numbers) -> pd.DataFrame:
    table = table.copy()
    table.attrs = {}  # which Parquet would store
    for name in columns:
        if (own := numbers.get(_IDENTIFIES[name])) is not None:
            table[name] = table[name].astype("string").map({"": "", **own}).astype("string")
    return table


class _Settings:
    """Equal values get equal stand-ins, so a retrieval is still seen to be up to date, or not."""

    def __init__(self, numbers: Numbers) -> None:
        self._numbers = numbers
        self._stand_ins: dict[str, str] = {}

    def kept(self, own: dict[str, Any]) -> dict[str, Any]:
        """An object's entries, at any depth, with stand-ins for the words that are not named."""
        return {key: self._value(key, value) for key, value in own.items() if key not in _DIGESTS}

    def _value(self, key: str, value: Any) -> Any:
        if key in ("failures", "begun"):
            return {self._number(DOC_ID, doc_id): kind for doc_id, kind in value.items()}
        if key == "example_labels":
            return [(self._number(DOC_ID, doc_id), label) for doc_id, label in value]
        if key in _IDENTIFIES:
            return self._number(_IDENTIFIES[key], value)
        if key in _KEPT_WORDS or (key in _MODEL_NAMES and _is_model_name(value)):
            return value
        if isinstance(value, dict):
            return self.kept(value)
        if key == "topics" and isinstance(value, list):  # their numbers
            return value
        if _NO_WORDS.fullmatch(str(value)):
            return value
        return self._stand_ins.setdefault(str(value), f"(left out: set {len(self._stand_ins) + 1})")

    def _number(self, kind: str, original: str) -> str:
        return self._numbers[kind].get(original, "") if kind in self._numbers else original


def _is_model_name(value: Any) -> bool:
    """Whether it is like ``name`` or ``owner/name``, and no place on this machine."""
    is_name = isinstance(value, str) and re.fullmatch(r"\w[\w.:-]*(/[\w.:-]+)?", value)
    return bool(is_name) and not (PureWindowsPath(value).anchor or Path(value).exists())


def _rewrite(
    connection: sqlite3.Connection, table: str, column: str, change: Callable[[Any], Any]
) -> None:
    cells = f"SELECT rowid, {column} FROM {table} WHERE {column} IS NOT NULL"
    for row, cell in connection.execute(cells).fetchall():
        connection.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (change(cell), row))
