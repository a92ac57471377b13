"""The label log. Nothing in it is changed or deleted: an undo is a further entry."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from docsieve.errors import InputError
from docsieve.store.study import Study, now
from docsieve.store.subjects import MEANING

_INSERT = """
    INSERT INTO labels VALUES (
        :action, :doc_id, :label, :note,
        (SELECT max(audit) FROM audit_items WHERE doc_id = :doc_id AND subject = :subject),
        ifnull(
            :shown_by,
            (SELECT strategy FROM handed_out WHERE doc_id = :doc_id AND coder IN (:coder, ''))
        ),
        :subject, :codebook, :rereading
    )
"""
_STANDING = f"""
    SELECT
        subject, doc_id, label, coder, note, kind, audit, shown_by, time,
        rereading, codebook, {MEANING.format(table="labels")} AS meaning, attested, action,
        rereading > 0 AND coder != '' AND coder COLLATE NOCASE IN (SELECT adjudicator FROM audits)
            AS is_ruling
    FROM labels JOIN actions USING (action)
    WHERE action NOT IN (SELECT undoes FROM actions WHERE undoes IS NOT NULL)
        AND subject IN (SELECT value FROM json_each(:subjects))
    ORDER BY labels.rowid
"""
_HISTORY = f"""
    SELECT
        doc_id, label, coder, kind, audit, rereading, action, undone,
        {MEANING.format(table="labels")} AS meaning
    FROM labels JOIN actions USING (action)
    LEFT JOIN (SELECT undoes AS action, action AS undone FROM actions) USING (action)
    WHERE subject = ?
    ORDER BY labels.rowid
"""
# All that the standing labels follow from, given that no action is ever changed.
_VERSION = """
    SELECT * FROM (SELECT action, time FROM actions ORDER BY action DESC LIMIT 1)
    UNION ALL SELECT subject, version FROM codebooks WHERE new_meaning
    UNION ALL SELECT audit, adjudicator FROM audits
"""
_IS_PAST = """
    SELECT 1 FROM labels WHERE action = ?1 AND rereading > 0 AND action < (
        SELECT max(action) FROM actions WHERE coder = ?2 AND kind != 'undo'
        AND action NOT IN (SELECT undoes FROM actions WHERE undoes IS NOT NULL)
    )
"""


class LabelLog:
    """Labels are ``relevant``, ``irrelevant`` or ``unsure``, given in actions of one or more."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self._read: dict[str, tuple[list[Any], pd.DataFrame]] = {}  # by subjects, with its version

    def known_as(self, coder: str) -> str:
        """The name as it was first typed, so that another letter case makes no second coder."""
        tables = ("actions", "handed_out", "rereadings")
        each = [f"SELECT coder FROM {table}" for table in tables]
        names = self.study.select(" UNION ".join([*each, "SELECT adjudicator FROM audits"]))
        typed = coder.strip()
        return next((name for name in names["coder"] if name.casefold() == typed.casefold()), typed)

    def append(self, entries: pd.DataFrame, *, attested: bool) -> None:
        """Commit all the rows or none. Each coder's rows of a kind make one action.

        Parameters
        ----------
        entries : ``subject``, ``doc_id``, ``label``, ``note``, ``coder``, ``codebook``,
            ``rereading``, ``shown_by`` (None for the batch's strategy), and the ``kind``, which is
            ``label`` or ``settle``.
        attested : whether it is known that people gave these answers.
        """
        with self.study.transaction() as connection:
            insert = "INSERT INTO actions VALUES (NULL, ?, ?, ?, NULL, ?)"
            whose = list(zip(entries["kind"], entries["coder"], strict=True))
            actions = {
                pair: connection.execute(insert, (*pair, now(), attested)).lastrowid
                for pair in dict.fromkeys(whose)
            }
            rows = entries.assign(action=[actions[pair] for pair in whose])
            connection.executemany(_INSERT, rows.to_dict("records"))

    def given(self, subjects: Sequence[int], doc_ids: Iterable[str]) -> pd.DataFrame:
        """Every label for these documents that was not withdrawn, the replaced ones too."""
        query = _STANDING.replace(
            "ORDER BY", "AND doc_id IN (SELECT value FROM json_each(:ids)) ORDER BY"
        )
        named = {"subjects": json.dumps(subjects), "ids": json.dumps(list(doc_ids))}
        return self.study.select(query, named)

    def history(self, subject: int) -> pd.DataFrame:
        """Every label ever given, in order, with the action by which it was ``undone``, if any."""
        log = self.study.select(_HISTORY, [subject])
        return log.astype(dict.fromkeys(["audit", "undone", "action"], float))

    def undo(self, subjects: Sequence[int], coder: str, doc_id: str | None = None) -> list[str]:
        """Withdraw the coder's latest standing action on these subjects; return its documents.

        With ``doc_id``, it is the latest on that document, and must be on no other.
        """
        with self.study.transaction() as connection:
            (action,) = connection.execute(
                f"SELECT max(action) FROM ({_STANDING}) "
                "WHERE coder = :coder AND doc_id = ifnull(:doc_id, doc_id)",
                {"subjects": json.dumps(subjects), "coder": coder, "doc_id": doc_id},
            ).fetchone()
            rows = connection.execute("SELECT doc_id FROM labels WHERE action = ?", (action,))
            undone = list(dict.fromkeys(row[0] for row in rows))
            if doc_id is not None and len(undone) > 1:
                raise InputError(
                    f"The label of {doc_id} came in with {len(undone) - 1:,} others, so it was not "
                    "withdrawn.",
                    "Label that document again, or undo the whole import.",
                )
            if doc_id is not None and connection.execute(_IS_PAST, (action, coder)).fetchone():
                raise InputError(
                    f"The answer for {doc_id} belongs to an audit's check, where only the latest "
                    "can be withdrawn.",
                    "To change the document's label, and no estimate, use {settle()}.",
                    kind="audited_document",
                )
            if undone:
                insert = "INSERT INTO actions VALUES (NULL, 'undo', ?, ?, ?, 1)"
                connection.execute(insert, (coder, now(), action))
            return undone

    def standing(self, subjects: Sequence[int], *, superseded: bool = False) -> pd.DataFrame:
        """Each coder's latest label from each reading, and the latest settlement, in order.

        A label's ``meaning`` is the version of the codebook that last changed what is relevant.
        Once a document has a label of a later meaning, its earlier ones are ``superseded``.
        A label that was given again has the ``first_place`` and ``first_shown_by`` of the first.
        """
        log = self._latest_readings(json.dumps(subjects))
        if not superseded:
            log = log[log["is_current"]]
        return log.drop(columns="is_current").reset_index(drop=True)

    def _latest_readings(self, subjects: str) -> pd.DataFrame:
        """A long log is read again only once it has changed."""
        version = self.study.select(_VERSION).to_numpy().tolist()
        if subjects not in self._read or self._read[subjects][0] != version:
            log = self.study.select(_STANDING, {"subjects": subjects})
            log = log.astype(
                {"doc_id": "string", "audit": "Int64", "attested": bool, "is_ruling": bool}
            )
            whose = log["coder"].mask(log["kind"] == "settle", "")
            reading = ["subject", "doc_id", "meaning", "kind", "whose", "rereading"]
            readings = log.assign(whose=whose).groupby(reading, sort=False, dropna=False)
            log["first_place"] = readings.ngroup()
            log["first_shown_by"] = readings["shown_by"].transform("first")
            log = log.drop_duplicates("first_place", keep="last")
            latest = log.groupby(["subject", "doc_id"])["meaning"].transform("max")
            self._read[subjects] = version, log.assign(is_current=log["meaning"] == latest)
        return self._read[subjects][1]

    def hand_out(self, coder: str, doc_ids: Sequence[str], strategy: str) -> None:
        """Note a coder's current batch, in place of their last for training, or for an audit."""
        with self.study.transaction() as connection:
            replaced = "DELETE FROM handed_out WHERE coder = ? AND (strategy = 'audit') = ?"
            connection.execute(replaced, (coder, strategy == "audit"))
            rows = ((doc_id, coder, strategy) for doc_id in doc_ids)
            connection.executemany("INSERT OR REPLACE INTO handed_out VALUES (?, ?, ?)", rows)

    def with_others(self, coder: str) -> list[str]:
        """The documents in other named coders' current batches."""
        query = "SELECT doc_id FROM handed_out WHERE coder NOT IN (?, '')"
        return self.study.select(query, (coder,))["doc_id"].tolist()

    def handed_out(self) -> list[str]:
        """The documents in anyone's current batch."""
        return self.study.select("SELECT doc_id FROM handed_out")["doc_id"].tolist()

    def ask_again(self, coder: str, doc_ids: Sequence[str]) -> int:
        """Note that the coder's next answers to these make a new rereading; return its number."""
        with self.study.transaction() as connection:
            (number,) = connection.execute(  # an import may have brought rereadings of its own
                "SELECT 1 + ifnull(max(rereading), 0) FROM "
                "(SELECT rereading FROM rereadings UNION SELECT max(rereading) FROM labels)"
            ).fetchone()
            rows = ((doc_id, coder, number) for doc_id in doc_ids)
            connection.executemany("REPLACE INTO rereadings VALUES (?, ?, ?)", rows)
            return int(number)

    def open_rereadings(self) -> pd.DataFrame:
        """``doc_id``, ``coder`` and ``rereading`` of those asked and not answered, in order."""
        return self.study.select(
            "SELECT * FROM rereadings WHERE (doc_id, rereading) NOT IN ("
            "  SELECT doc_id, rereading FROM labels WHERE rereading > 0"
            "  AND action NOT IN (SELECT undoes FROM actions WHERE undoes IS NOT NULL)"
            ") ORDER BY rereading"
        )

    def asked_again(self, coder: str) -> pd.Series:
        """By id, the latest rereading asked of this coder. No name stands for any name."""
        query = (
            "SELECT doc_id, max(rereading) AS rereading FROM rereadings "
            "WHERE coder IN (:coder, '') OR :coder = '' GROUP BY doc_id"
        )
        return self.study.select(query, {"coder": coder}).set_index("doc_id")["rereading"]
