"""The label log. Nothing in it is changed or deleted: an undo is a further entry."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from docsieve.errors import InputError
from docsieve.store.study import Study, now
from docsieve.store.subjects import MEANING

QUESTIONS = "questions"  # in place of a strategy: handed out for its open questions only

_AUDIT = "(SELECT max(audit) FROM audit_items WHERE doc_id = :doc_id AND subject = :subject)"
_INSERT = f"""
    INSERT INTO labels VALUES (
        :action, :doc_id, :label, :note, {_AUDIT},
        ifnull(:shown_by, (
            SELECT strategy FROM handed_out
            WHERE doc_id = :doc_id AND coder IN (:coder, '') AND strategy != '{QUESTIONS}'
        )),
        :subject, :codebook, :rereading
    )
"""
_INSERT_ANSWER = f"""
    INSERT INTO answers
    VALUES (:action, :subject, :doc_id, :question, :answer, {_AUDIT}, :codebook, :rereading)
"""
_INSERT_GOLD = """
    INSERT INTO gold_readings
    VALUES (:action, :subject, :doc_id, :label, :note, :codebook, :is_practice)
"""
_INSERT_RECEIPT = """
    INSERT INTO packet_returns VALUES (:action, :packet, :place, :answered, :seconds)
"""
_OF_GOLD = """
    SELECT * FROM gold_readings JOIN actions USING (action)
    WHERE action NOT IN (SELECT undoes FROM actions WHERE undoes IS NOT NULL)
        AND subject IN (SELECT value FROM json_each(:subjects))
"""
_ANSWERS = f"""
    SELECT
        subject, doc_id, question, answer, coder, kind, rereading, audit, action, time, codebook,
        {MEANING.format(table="answers")} AS meaning,
        action IN (SELECT action FROM labels) AS has_label
    FROM answers JOIN actions USING (action)
    WHERE action NOT IN (SELECT undoes FROM actions WHERE undoes IS NOT NULL)
        AND subject IN (SELECT value FROM json_each(:subjects))
    ORDER BY answers.rowid
"""
READING = ["subject", "doc_id", "meaning", "kind", "whose", "rereading"]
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
_ANSWER_HISTORY = f"""
    SELECT
        doc_id, answer, coder, kind, rereading, action, undone,
        {MEANING.format(table="answers")} AS meaning
    FROM answers JOIN actions USING (action)
    LEFT JOIN (SELECT undoes AS action, action AS undone FROM actions) USING (action)
    WHERE subject = ? AND question = ?
    ORDER BY answers.rowid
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
        self._read: tuple[object, pd.DataFrame, dict[Any, pd.DataFrame]] = None, pd.DataFrame(), {}

    def known_as(self, coder: str) -> str:
        """The name as it was first typed, so that another letter case makes no second coder."""
        tables = ("actions", "handed_out", "rereadings", "packets")
        each = [f"SELECT coder FROM {table}" for table in tables]
        names = self.study.rows(" UNION ".join([*each, "SELECT adjudicator FROM audits"]))
        typed = coder.strip()
        return next((name for (name,) in names if name.casefold() == typed.casefold()), typed)

    def append(
        self,
        entries: pd.DataFrame,
        answers: pd.DataFrame,
        gold: pd.DataFrame,
        receipts: pd.DataFrame,
        *,
        attested: bool,
    ) -> None:
        """Commit all the rows or none. Each coder's rows of a kind make one action.

        Parameters
        ----------
        entries : ``subject``, ``doc_id``, ``label``, ``note``, ``coder``, ``codebook``,
            ``rereading``, ``shown_by`` (None for the batch's strategy), and the ``kind``, which is
            ``label`` or ``settle``.
        answers : a ``question`` and its ``answer``, in place of the label, note and strategy.
        gold : entries for gold documents, with ``is_practice``.
        receipts : for answers from a packet, ``packet``, ``place``, ``answered`` and ``seconds``.
        attested : whether it is known that people gave these answers.
        """
        with self.study.transaction() as connection:
            insert = "INSERT INTO actions VALUES (NULL, ?, ?, ?, NULL, ?)"
            actions: dict[tuple[str, str], int | None] = {}
            statements = _INSERT, _INSERT_ANSWER, _INSERT_GOLD, _INSERT_RECEIPT
            for statement, rows in zip(statements, (entries, answers, gold, receipts), strict=True):
                whose = list(zip(rows["kind"], rows["coder"], strict=True))
                for pair in dict.fromkeys(whose):
                    if pair not in actions:
                        actions[pair] = connection.execute(
                            insert, (*pair, now(), attested)
                        ).lastrowid
                rows = rows.assign(action=[actions[pair] for pair in whose])
                connection.executemany(statement, rows.to_dict("records"))

    def answers(self, subjects: Sequence[int], *, replaced: bool = False) -> pd.DataFrame:
        """The answers to questions that were not withdrawn, in order, and whether the action that
        brought each ``has_label``.

        One is ``replaced`` by a later answer in the same reading, or by a later label in it that
        is not relevant.
        """
        answers = self.study.select(_ANSWERS, {"subjects": json.dumps(subjects)})
        answers = answers.astype(
            {"doc_id": "string", "answer": "string", "audit": "Int64", "has_label": bool}
        )
        if replaced or answers.empty:
            return answers
        labels = with_whose(self.given(subjects, answers["doc_id"].unique()))
        denied = labels[labels["label"] != "relevant"].groupby(READING)["action"].max()
        answers = with_whose(answers).drop_duplicates([*READING, "question"], keep="last")
        denied_at = denied.reindex(pd.MultiIndex.from_frame(answers[READING])).to_numpy(float)
        return (
            answers[~(denied_at > answers["action"])].drop(columns="whose").reset_index(drop=True)
        )

    def given(self, subjects: Sequence[int], doc_ids: Iterable[str]) -> pd.DataFrame:
        """Every label for these documents that was not withdrawn, the replaced ones too."""
        query = _STANDING.replace(
            "ORDER BY", "AND doc_id IN (SELECT value FROM json_each(:ids)) ORDER BY"
        )
        named = {"subjects": json.dumps(subjects), "ids": json.dumps(list(doc_ids))}
        return self.study.select(query, named)

    def were_ever_given(self, subjects: Sequence[int], doc_ids: Iterable[str]) -> bool:
        """Whether any of these documents has had a label, even one that was withdrawn."""
        query = (
            "SELECT 1 FROM labels WHERE subject IN (SELECT value FROM json_each(?)) "
            "AND doc_id IN (SELECT value FROM json_each(?)) LIMIT 1"
        )
        return bool(self.study.rows(query, [json.dumps(subjects), json.dumps(list(doc_ids))]))

    def history(self, subject: int) -> pd.DataFrame:
        """Every label ever given, in order, with the action by which it was ``undone``, if any."""
        log = self.study.select(_HISTORY, [subject])
        return log.astype(dict.fromkeys(["audit", "undone", "action"], float))

    def answer_history(self, subject: int, question: str) -> pd.DataFrame:
        """Every answer ever given to a question, as `history` has the labels."""
        log = self.study.select(_ANSWER_HISTORY, [subject, question])
        return log.astype(dict.fromkeys(["undone", "action"], float) | {"rereading": int})

    def undo(
        self,
        subjects: Sequence[int],
        coder: str,
        doc_id: str | None = None,
        among: Iterable[int] | None = None,
    ) -> list[str]:
        """Withdraw the coder's latest standing action on these subjects; return its documents.

        With ``doc_id``, it is the latest on that document, and must be on no other. With ``among``,
        it is the latest of those actions.
        """
        with self.study.transaction() as connection:
            logs = _STANDING, _ANSWERS, _OF_GOLD
            own = (f"SELECT action, coder, doc_id FROM ({one})" for one in logs)
            named = {"subjects": json.dumps(subjects), "coder": coder, "doc_id": doc_id}
            (action,) = connection.execute(
                f"SELECT max(action) FROM ({' UNION ALL '.join(own)}) "
                "WHERE coder = :coder AND doc_id = ifnull(:doc_id, doc_id) "
                "AND (:among IS NULL OR action IN (SELECT value FROM json_each(:among)))",
                named | {"among": None if among is None else json.dumps(list(map(int, among)))},
            ).fetchone()
            rows = connection.execute(
                "SELECT doc_id FROM labels WHERE action = :action "
                "UNION ALL SELECT doc_id FROM answers WHERE action = :action "
                "UNION ALL SELECT doc_id FROM gold_readings WHERE action = :action",
                {"action": action},
            )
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
        version = self.version()
        if self._read[0] != version:  # a long log is read once for all subjects, until it changes
            self._read = version, self._latest_readings(), {}
        (_, log, parts), asked = self._read, (*subjects, superseded)
        if asked not in parts:
            own = log[log["subject"].isin(subjects) & (log["is_current"] | superseded)]
            parts[asked] = own.drop(columns="is_current").reset_index(drop=True)
        return parts[asked].copy(deep=False)

    def version(self) -> list[Any]:
        """What changes whenever the `standing` labels may."""
        return self.study.rows(_VERSION)

    def _latest_readings(self) -> pd.DataFrame:
        every = [subject for (subject,) in self.study.rows("SELECT subject FROM subjects")]
        log = self.study.select(_STANDING, {"subjects": json.dumps(every)})
        log = log.astype(
            {"doc_id": "string", "audit": "Int64", "attested": bool, "is_ruling": bool}
        )
        readings = with_whose(log).groupby(READING, sort=False, dropna=False)
        log["first_place"] = readings.ngroup()
        log["first_shown_by"] = readings["shown_by"].transform("first")
        log = log.drop_duplicates("first_place", keep="last")
        latest = log.groupby(["subject", "doc_id"])["meaning"].transform("max")
        return log.assign(is_current=log["meaning"] == latest)

    def hand_out(self, coder: str, doc_ids: Sequence[str], strategy: str) -> None:
        """Note a coder's current batch, in place of their last for training, or for an audit."""
        with self.study.transaction() as connection:
            replaced = "DELETE FROM handed_out WHERE coder = ? AND (strategy IN (?, ?)) = ?"
            at_audit = ("audit", QUESTIONS)
            connection.execute(replaced, (coder, *at_audit, strategy in at_audit))
            rows = ((doc_id, coder, strategy) for doc_id in doc_ids)
            connection.executemany("INSERT OR REPLACE INTO handed_out VALUES (?, ?, ?)", rows)

    def with_others(self, coder: str) -> list[str]:
        """The documents in other coders' current batches.

        A batch without a name may have been a mere look. So it holds back none of the most likely
        documents, which the stop signal's recall test takes to have been read.
        """
        query = (
            "SELECT doc_id FROM handed_out "
            "WHERE coder != ? AND (coder, strategy) != ('', 'most-likely')"
        )
        return self.study.select(query, (coder,))["doc_id"].tolist()

    def handed_out(self) -> list[str]:
        """The documents in anyone's current batch."""
        return self.study.select("SELECT doc_id FROM handed_out")["doc_id"].tolist()

    def asked_questions(self) -> pd.DataFrame:
        """``doc_id`` and ``coder`` of the documents that are out for their questions only."""
        query = "SELECT doc_id, coder FROM handed_out WHERE strategy = ?"
        return self.study.select(query, [QUESTIONS])

    def ask_again(self, coder: str, doc_ids: Sequence[str]) -> int:
        """Note that the coder's next answers to these make a new rereading; return its number."""
        with self.study.transaction() as connection:
            (number,) = connection.execute(  # an import may have brought rereadings of its own
                "SELECT 1 + ifnull(max(rereading), 0) FROM "
                "(SELECT rereading FROM rereadings UNION SELECT max(rereading) FROM labels)"
            ).fetchone()
            rows = ((doc_id, coder, number) for doc_id in doc_ids)
            connection.executemany("REPLACE INTO rereadings VALUES (?, ?, ?)", rows)
            asked = "DELETE FROM handed_out WHERE doc_id = ? AND strategy = ?"
            connection.executemany(asked, ((doc_id, QUESTIONS) for doc_id in doc_ids))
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


def with_whose(rows: pd.DataFrame) -> pd.DataFrame:
    """A document has one settlement, whoever gave it."""
    return rows.assign(whose=rows["coder"].mask(rows["kind"] == "settle", ""))
