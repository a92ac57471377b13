"""A team's gold documents, and the packets that have gone out to its coders."""

import json
from collections.abc import Sequence
from typing import Any

import pandas as pd

from docsieve.store.study import Study, now
from docsieve.store.subjects import CODEBOOK_VERSION, MEANING

_STANDS = "action NOT IN (SELECT undoes FROM actions WHERE undoes IS NOT NULL)"


class GoldStore:
    """Known answers, and the coders' answers to the same documents, which are no labels."""

    def __init__(self, study: Study) -> None:
        self.study = study

    def save(self, rows: pd.DataFrame) -> None:
        """Store each ``subject``, ``doc_id``, ``label``, ``reason`` and ``answers`` in place of
        any earlier. An unsure label only takes the earlier away."""
        records = rows.assign(answers=rows["answers"].map(json.dumps)).to_dict("records")
        with self.study.transaction() as connection:
            connection.executemany(
                "DELETE FROM gold WHERE subject = :subject AND doc_id = :doc_id", records
            )
            connection.executemany(
                "INSERT INTO gold "
                f"VALUES (:subject, :doc_id, :label, :reason, :answers, {CODEBOOK_VERSION})",
                [one for one in records if one["label"] != "unsure"],
            )

    def table(self) -> pd.DataFrame:
        """The gold of every subject, with the ``meaning`` of the codebook that it is for."""
        query = f"SELECT *, {MEANING.format(table='gold')} AS meaning FROM gold ORDER BY rowid"
        gold = self.study.select(query)
        return gold.assign(answers=gold["answers"].map(json.loads))

    def readings(self) -> pd.DataFrame:
        """The answers in practice and in spot checks that were not withdrawn, in order."""
        readings = self.study.select(
            "SELECT subject, doc_id, label, note, is_practice, coder, action, time, "
            f"{MEANING.format(table='gold_readings')} AS meaning "
            f"FROM gold_readings JOIN actions USING (action) WHERE {_STANDS} "
            "ORDER BY gold_readings.rowid"
        )
        return readings.astype({"is_practice": bool})


class PacketStore:
    """A packet is known by a random ``token``, and each document in it by its ``place``."""

    def __init__(self, study: Study) -> None:
        self.study = study

    def save(self, packet: dict[str, Any], items: Sequence[dict[str, Any]]) -> None:
        """Store its ``token``, ``coder``, ``task`` and ``number``, and for each of its items the
        ``place``, ``doc_id``, the ``key`` of a sheet's row, and whether it ``is_gold``."""
        with self.study.transaction() as connection:
            stored = connection.execute(
                "INSERT INTO packets VALUES "
                "(NULL, :token, :coder, :task, :number, (SELECT max(audit) FROM audits), :time)",
                packet | {"time": now()},
            )
            connection.executemany(
                "INSERT INTO packet_items VALUES (:packet, :place, :doc_id, :key, :is_gold)",
                [item | {"packet": stored.lastrowid} for item in items],
            )

    def items(self) -> pd.DataFrame:
        """Every packet's items in order. One that has come back has the ``action`` that last
        brought it, when it was ``answered`` by the coder's clock, and in how many ``seconds``."""
        items = self.study.select(
            "SELECT * FROM packets JOIN packet_items USING (packet) LEFT JOIN ("
            "  SELECT packet, place, max(action) AS action, answered, seconds FROM packet_returns"
            f" WHERE {_STANDS} GROUP BY packet, place"
            ") USING (packet, place) ORDER BY packet, place"
        )
        return items.astype({"is_gold": bool, "action": float, "answered": float, "seconds": float})
