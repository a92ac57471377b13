"""A subject's frozen retrievals in a study, each with the model behind it."""

import json
import sqlite3
from collections.abc import Mapping
from itertools import count
from typing import Any

import pandas as pd

from docsieve.errors import InputError, listing
from docsieve.store import upgrading
from docsieve.store.arrays import pack_arrays, unpack_arrays
from docsieve.store.cells import from_json, pack, unpack
from docsieve.store.study import Study, now

_NAMED = "WHERE subject = ? AND name = ?"


class RetrievalStore:
    """The retrievals of one subject, by name."""

    def __init__(self, study: Study, subject: int) -> None:
        self.study, self._subject = study, subject

    def freeze(
        self,
        name: str,
        method: str,
        about: Mapping[str, Any],
        table: pd.DataFrame,
        model: dict[str, Any] | None,
        *,
        keep_earlier: bool,
    ) -> str | None:
        """Store a retrieval. Return the name, ``name-N``, under which another one was kept."""
        packed, packed_model, kept = pack(table), model and pack_arrays(model), None
        row = (self._subject, name, method, now(), json.dumps(about), packed, packed_model)
        with self.study.transaction() as connection:
            differs = f"SELECT 1 FROM retrievals {_NAMED} AND parquet != ?"
            if keep_earlier and connection.execute(differs, (*row[:2], packed)).fetchone():
                kept = self._free_name(connection, name)
                connection.execute(f"UPDATE retrievals SET name = ? {_NAMED}", (kept, *row[:2]))
            connection.execute("REPLACE INTO retrievals VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        return kept

    def extend(self, name: str, table: pd.DataFrame) -> None:
        """Put in place of a retrieval's table one that also has the documents added since."""
        counts = {"n_retrieved": int(table["relevant"].sum()), "n_labels": int(table["used"].sum())}
        with self.study.transaction() as connection:
            connection.execute(
                f"UPDATE retrievals SET parquet = ?, about = json_patch(about, ?) {_NAMED}",
                (pack(table), json.dumps(counts), self._subject, name),
            )

    def _free_name(self, connection: sqlite3.Connection, name: str) -> str:
        rows = connection.execute("SELECT name FROM retrievals WHERE subject = ?", [self._subject])
        taken = {other for (other,) in rows}
        return next(f"{name}-{n}" for n in count(1) if f"{name}-{n}" not in taken)

    def listed(self) -> pd.DataFrame:
        """Each ``name`` with its ``method``, when it was ``frozen``, and the facts ``about`` it."""
        frame = self.study.select(
            "SELECT name, method, frozen, about FROM retrievals WHERE subject = ? "
            "ORDER BY name != 'learner', name",
            [self._subject],
        )
        about = map(upgrading.retrieval_about, map(from_json, frame["about"]), frame["method"])
        return frame.assign(about=pd.Series(about, dtype=object))

    def names(self) -> list[str]:
        """The names, the learner's first."""
        return self.listed()["name"].tolist()

    def table(self, name: str) -> pd.DataFrame:
        """``doc_id``, ``score``, ``relevant``, and whether the document's label was ``used``."""
        return unpack(self._cell("parquet", name))

    def model(self, name: str) -> dict[str, Any] | None:
        """The state of the method behind a retrieval, if that was saved."""
        packed = self._cell("model", name)
        return upgrading.model(unpack_arrays(packed)) if packed else None

    def _cell(self, column: str, name: str) -> bytes:
        query = f"SELECT {column} FROM retrievals {_NAMED}"
        stored = self.study.select(query, [self._subject, name])
        if stored.empty:
            names = listing(self.names()) or "none yet"
            raise InputError(
                f'No retrieval is frozen as "{name}". There are: {names}.',
                "Freeze one with {retrieve()}, or name one with {retrieval=}.",
                kind="no_retrieval",
                name=name,
            )
        return stored.iat[0, 0]
