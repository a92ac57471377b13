"""A comparison in a study: each method's settings, and its units of work as they finish."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd

from docsieve.store import upgrading
from docsieve.store.cells import from_json, pack, unpack
from docsieve.store.study import Study, now

SCORE_COLUMNS = ["variant", "setting", "scoring", "fold", "n_labels", "tp", "fp", "fn"]


@dataclass(frozen=True)
class Outcome:
    """What a unit of work gives: rows with `SCORE_COLUMNS` and their own, and named tables."""

    scores: list[dict[str, Any]]
    engine: str
    details: Mapping[str, pd.DataFrame] = field(default_factory=dict)


class ComparisonStore:
    """Reads and writes the comparison's tables."""

    def __init__(self, study: Study) -> None:
        self.study = study

    def start_run(self, versions: Mapping[str, str]) -> int:
        """Record when work began and with which software; return the run's number."""
        with self.study.transaction() as connection:
            insert = "INSERT INTO runs VALUES (NULL, ?, ?) RETURNING run"
            return connection.execute(insert, (now(), json.dumps(versions))).fetchall()[0][0]

    def plan(
        self, method: str, position: int, protocol: str, settings: Mapping[str, Any], n_units: int
    ) -> None:
        """Announce a method. One that the study has already can only gain units."""
        written = json.dumps(settings, sort_keys=True)
        with self.study.transaction() as connection:
            connection.execute(
                "INSERT INTO methods VALUES (?, ?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET n_units = max(n_units, excluded.n_units)",
                (method, position, protocol, written, n_units),
            )

    def discard(self, method: str) -> None:
        """Delete a method with all its results."""
        with self.study.transaction() as connection:
            connection.execute("DELETE FROM methods WHERE method = ?", (method,))

    def save(self, method: str, name: str, run: int, seconds: float, outcome: Outcome) -> None:
        """Store a finished unit whole, unless another process has stored it meanwhile."""
        scores = [
            [row.get(column) for column in SCORE_COLUMNS]
            + [json.dumps({k: v for k, v in row.items() if k not in SCORE_COLUMNS})]
            for row in outcome.scores
        ]
        details = [(key, pack(table)) for key, table in outcome.details.items()]
        with self.study.transaction() as connection:
            inserted = connection.execute(
                "INSERT OR IGNORE INTO units VALUES (NULL, ?, ?, ?, ?, ?) RETURNING unit",
                (method, name, run, outcome.engine, seconds),
            ).fetchall()
            for (unit,) in inserted:
                connection.executemany(
                    "INSERT INTO scores VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    ([unit, *row] for row in scores),
                )
                connection.executemany(
                    "INSERT INTO details VALUES (?, ?, ?)", ((unit, *row) for row in details)
                )

    def methods(self) -> pd.DataFrame:
        """Each method's ``protocol``, ``settings``, ``n_units`` and ``n_finished``."""
        frame = self.study.select(
            "SELECT method, protocol, settings, n_units, count(unit) AS n_finished "
            "FROM methods LEFT JOIN units USING (method) GROUP BY method ORDER BY position"
        )
        upgraded = partial(upgrading.method_settings, kind=self.study.kind())
        settings = frame["settings"].map(from_json).map(upgraded)
        return frame.assign(settings=settings).set_index("method")

    def units(self) -> pd.DataFrame:
        """Each finished unit, with its engine, its time and its run's start and versions."""
        frame = self.study.select(
            "SELECT method, name AS unit, engine, seconds, started, versions FROM units "
            "JOIN runs USING (run) JOIN methods USING (method) ORDER BY position, units.unit"
        )
        return frame.assign(versions=frame["versions"].map(from_json))

    def scores(self) -> pd.DataFrame:
        """``method``, the `SCORE_COLUMNS`, and then each setting's own columns."""
        frame = self.study.select(
            f"SELECT method, {', '.join(SCORE_COLUMNS)}, own_columns FROM scores "
            "JOIN units USING (unit) JOIN methods USING (method) ORDER BY position, scores.rowid"
        )
        rows = [from_json(columns) for columns in frame.pop("own_columns")]
        own = pd.DataFrame(rows)
        whole = {name for row in rows for name, value in row.items() if type(value) is int}
        return pd.concat([frame, own], axis=1).astype(dict.fromkeys(["fold", *whole], "Int64"))

    def detail_names(self) -> list[str]:
        """The names of the stored tables."""
        return self.study.select("SELECT DISTINCT name FROM details ORDER BY name")["name"].tolist()

    def details(self, name: str, method: str | None = None, prefix: str = "") -> pd.DataFrame:
        """One named table, joined over the units that have it and whose names start so."""
        parts = self.study.select(
            "SELECT method, parquet FROM details JOIN units USING (unit) "
            "JOIN methods USING (method) WHERE details.name = ? AND method = coalesce(?, method) "
            "AND substr(units.name, 1, ?) = ? ORDER BY position, unit",
            (name, method, len(prefix), prefix),
        )
        if parts.empty:
            return parts[["method"]]
        tables = [unpack(blob) for blob in parts["parquet"]]
        joined = pd.concat(tables, keys=parts["method"], names=["method", None])
        return joined.reset_index("method").reset_index(drop=True)
