"""A subject's readers in a study: machines, whose answers are predictions and never labels."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import pandas as pd

from docsieve.store.cells import from_json, pack, unpack
from docsieve.store.study import Study, now

_NAMED = "WHERE subject = ? AND name = ?"
_OWN = "FROM predictions JOIN readers USING (reader) WHERE subject = :subject"
# A removed reader leaves a row with the version after its removal, so that no version comes twice.
_REMOVED = "json_extract(readers.about, '$.removed')"
_VERSION = (
    f"(SELECT max(predictions.rowid) {_OWN}) "
    f"+ (SELECT ifnull(max({_REMOVED}), 0) FROM readers WHERE subject = :subject)"
)


class Prediction(NamedTuple):
    """What a reader says of one document, with its ``answers`` to questions by their names."""

    doc_id: str
    relevant: bool
    score: float
    answers: Mapping[str, str]


class PredictionStore:
    """The predictions for one subject, by reader. Each reader may cover only some documents."""

    def __init__(self, study: Study, subject: int) -> None:
        self.study, self._subject = study, subject

    def readers(self) -> dict[str, dict[str, Any]]:
        """The facts about each reader by its name, in the order added."""
        query = f"SELECT name, about FROM readers WHERE subject = ? AND {_REMOVED} IS NULL"
        rows = self.study.select(f"{query} ORDER BY reader", [self._subject])
        return {name: from_json(about) for name, about in rows.itertuples(index=False)}

    def add(
        self,
        name: str,
        about: Mapping[str, Any],
        codebook: int,
        predictions: Iterable[Prediction] = (),
        counts: Mapping[str, int] | None = None,
    ) -> None:
        """Store predictions, in place of that reader's earlier ones for their documents.

        ``about`` is merged into the facts about the reader, and a value of None deletes one.
        ``counts`` are added to the facts of their names.
        """
        with self.study.transaction() as connection:
            insert = "INSERT OR IGNORE INTO readers VALUES (NULL, ?, ?, '{}')"
            connection.execute(insert, (self._subject, name))
            ((reader,),) = connection.execute(
                f"UPDATE readers SET about = json_patch(about, ?) {_NAMED} RETURNING reader",
                (json.dumps(about), self._subject, name),
            ).fetchall()
            connection.executemany(
                "UPDATE readers SET about = "
                "json_set(about, :fact, ifnull(json_extract(about, :fact), 0) + :more) "
                "WHERE reader = :reader",
                [
                    {"fact": f"$.{k}", "more": n, "reader": reader}
                    for k, n in (counts or {}).items()
                ],
            )
            time = now()
            connection.executemany(
                "REPLACE INTO predictions "
                "(reader, doc_id, relevant, score, answers, codebook, time) "
                "VALUES (?, ?, ?, ?, ?, ?, ?)",
                (
                    (reader, *one[:3], json.dumps(one.answers), codebook, time)
                    for one in predictions
                ),
            )

    def remove(self, name: str, retrievals: Iterable[str] = ()) -> None:
        """Delete a reader with its predictions, and with these retrievals."""
        named = {"subject": self._subject, "name": name}
        with self.study.transaction() as connection:
            connection.execute("PRAGMA secure_delete = ON")  # its prompt may quote documents
            removed = connection.execute(
                "UPDATE readers SET name = ' removed ' || reader, "
                f"about = json_object('removed', ifnull({_VERSION}, 0) + 1) "
                "WHERE subject = :subject AND name = :name RETURNING reader",
                named,
            ).fetchall()
            connection.executemany("DELETE FROM predictions WHERE reader = ?", removed)
            rows = [(self._subject, retrieval) for retrieval in retrievals]
            connection.executemany(f"DELETE FROM retrievals {_NAMED}", rows)

    def discard_if_unused(self, name: str) -> None:
        """Delete a reader that has had no call and has no prediction."""
        with self.study.transaction() as connection:
            connection.execute(
                f"DELETE FROM readers {_NAMED} AND NOT ifnull(json_extract(about, '$.n_calls'), 0) "
                "AND ifnull(json_extract(about, '$.failures'), '{}') = '{}' "
                "AND reader NOT IN (SELECT reader FROM predictions)",
                (self._subject, name),
            )

    def table(self) -> pd.DataFrame:
        """``reader``, ``doc_id``, ``relevant``, ``score`` and the version of the ``codebook``."""
        table = self.study.select(
            f"SELECT name AS reader, doc_id, relevant, score, codebook {_OWN} "
            "ORDER BY readers.reader",
            {"subject": self._subject},
        )
        return table.astype({"doc_id": "string", "relevant": bool, "score": float, "codebook": int})

    def answers(self, question: str) -> pd.DataFrame:
        """``reader``, ``doc_id`` and ``answer``, where a reader has answered this question."""
        table = self.study.select(
            "SELECT name AS reader, doc_id, said.value AS answer "
            "FROM predictions JOIN readers USING (reader), json_each(answers) AS said "
            "WHERE subject = ? AND said.key = ? ORDER BY readers.reader, doc_id",
            [self._subject, question],
        )
        return table.astype("string")

    def carry(self, inputs: str, probabilities: pd.DataFrame) -> None:
        """Keep a question's predicted answers, under a digest of what they were learned from."""
        with self.study.transaction() as connection:
            row = (self._subject, inputs, pack(probabilities))
            connection.execute("REPLACE INTO predicted_answers VALUES (?, ?, ?)", row)

    def carried(self, inputs: str) -> pd.DataFrame | None:
        """What `carry` kept, if anything."""
        query = "SELECT parquet FROM predicted_answers WHERE subject = ? AND inputs = ?"
        cells = self.study.select(query, [self._subject, inputs])["parquet"]
        return unpack(cells[0]) if len(cells) else None

    def version(self) -> int:
        """A number that grows whenever an answer is stored, replaced or removed; 0 without any."""
        query = f"SELECT ifnull({_VERSION}, 0)"
        return int(self.study.select(query, {"subject": self._subject}).iat[0, 0])
