"""Audits in a study: their frames, draws, drawn documents and checks."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from docsieve.store import upgrading
from docsieve.store.cells import pack, unpack
from docsieve.store.study import Study, now
from docsieve.store.subjects import CODEBOOK_VERSION, MEANING

CHECK_COLUMNS = ["subject", "wave", "last_action", "doc_id", "probability", "probability_alone"]
_VERSION = """
    SELECT action, time FROM actions WHERE action = (SELECT max(action) FROM actions)
    UNION ALL SELECT subject, version FROM codebooks WHERE new_meaning
    UNION ALL SELECT audit, adjudicator FROM audits
    UNION ALL SELECT count(*), NULL FROM draws
    UNION ALL SELECT count(*), total(last_action) FROM checks
    UNION ALL SELECT subject || name, frozen || about FROM retrievals
"""


class Draw(NamedTuple):
    """The start or an extension of an audit.

    Attributes
    ----------
    frame : the design, with a row for every document, and the ``wave`` at which it came in.
    subjects : each subject's ``strata``, ``probability`` and ``score`` for those documents.
    items : ``subject``, ``doc_id`` and ``inclusion_probability`` of all that is drawn so far.
    """

    audit: int
    n: int
    seed: int
    frame: pd.DataFrame
    subjects: Mapping[int, pd.DataFrame]
    items: pd.DataFrame


class AuditStore:
    """Audits are numbered from 1, and are never deleted."""

    def __init__(self, study: Study) -> None:
        self.study = study

    def save(self, draw: Draw, n_earlier_draws: int) -> bool:
        """Store a draw, unless someone else has drawn since it was worked out."""
        frame = pack(draw.frame)
        subjects = [
            {"audit": draw.audit, "subject": subject, "parquet": pack(own)}
            for subject, own in draw.subjects.items()
        ]
        with self.study.transaction() as connection:
            if connection.execute("SELECT count(*) FROM draws").fetchone() != (n_earlier_draws,):
                return False
            connection.execute(
                "INSERT INTO audits (audit, parquet) VALUES (?, ?) "
                "ON CONFLICT DO UPDATE SET parquet = excluded.parquet",
                (draw.audit, frame),
            )
            connection.executemany(
                "INSERT INTO audit_subjects "
                f"VALUES (:audit, :subject, {CODEBOOK_VERSION}, :parquet) "
                "ON CONFLICT DO UPDATE SET parquet = excluded.parquet",
                subjects,
            )
            connection.execute(
                "INSERT INTO draws VALUES (?, ?, ?, ?)", (draw.audit, now(), draw.n, draw.seed)
            )
            connection.executemany(
                "INSERT INTO audit_items "
                "VALUES (:audit, :subject, :doc_id, :inclusion_probability, "
                "(SELECT count(*) FROM draws WHERE audit = :audit)) "
                "ON CONFLICT DO UPDATE SET inclusion_probability = excluded.inclusion_probability",
                draw.items.assign(audit=draw.audit).to_dict("records"),
            )
        return True

    def version(self) -> list[Any]:
        """What changes whenever anything does that an audit's figures follow from."""
        return self.study.rows(_VERSION)

    def name_adjudicator(self, audit: int, coder: str) -> None:
        """Make this coder's answers the audit's standard."""
        with self.study.transaction() as connection:
            connection.execute("UPDATE audits SET adjudicator = ? WHERE audit = ?", (coder, audit))

    def adjudicator(self, audit: int) -> str:
        """The name, or none."""
        return self.study.rows("SELECT adjudicator FROM audits WHERE audit = ?", [audit])[0][0]

    def save_checks(self, audit: int, checks: pd.DataFrame) -> None:
        """Store checks, in place of any for the same subjects and waves."""
        rows = checks.assign(audit=audit).to_dict("records")
        values = ", ".join(f":{name}" for name in CHECK_COLUMNS)
        with self.study.transaction() as connection:
            connection.executemany(
                "DELETE FROM checks WHERE (audit, subject, wave) = (:audit, :subject, :wave)",
                {(row["subject"], row["wave"]): row for row in rows}.values(),
            )
            connection.executemany(f"INSERT INTO checks VALUES (:audit, {values})", rows)

    def checks(self, audit: int, subject: int) -> pd.DataFrame:
        """The documents to read again, in random order.

        Each was drawn from the first readings of a ``wave`` as they stood after the log's
        ``last_action``, with a ``probability``. Those with a ``probability_alone`` make the smaller
        check of a single coder.
        """
        query = "SELECT * FROM checks WHERE audit = ? AND subject = ? ORDER BY rowid"
        return self.study.select(query, [audit, subject]).astype({"probability_alone": float})

    def checked_later(self, audit: int, subject: int) -> pd.Series:
        """By id, the ``last_action`` before a later audit's check first drew the document."""
        query = (
            "SELECT doc_id, min(last_action) AS last_action FROM checks "
            "WHERE audit > ? AND subject = ? GROUP BY doc_id"
        )
        return self.study.select(query, [audit, subject]).set_index("doc_id")["last_action"]

    def draws(self) -> pd.DataFrame:
        """Every draw: its ``audit``, ``time``, size ``n`` and ``seed``."""
        return self.study.select("SELECT * FROM draws ORDER BY rowid")

    def numbers(self, subject: int) -> list[int]:
        """The audits that were drawn for a subject, in order."""
        query = "SELECT audit FROM audit_subjects WHERE subject = ? ORDER BY audit"
        return [audit for (audit,) in self.study.rows(query, [subject])]

    def meanings(self, subject: int) -> dict[int, int]:
        """For each of a subject's audits, the meaning of its codebook at the draw."""
        meaning = MEANING.format(table="audit_subjects")
        query = f"SELECT audit, {meaning} FROM audit_subjects WHERE subject = ? ORDER BY audit"
        return dict(self.study.rows(query, [subject]))

    def frame(self, audit: int) -> pd.DataFrame:
        """Every document that the audit covers, with its stratum and rank in it."""
        query = "SELECT parquet FROM audits WHERE audit = ?"
        return upgrading.audit_frame(unpack(self.study.select(query, [audit]).iat[0, 0]))

    def subject_frame(self, audit: int, subject: int) -> pd.DataFrame:
        """For the frame's documents, one subject's ``strata``, ``probability`` and ``score``."""
        query = "SELECT parquet FROM audit_subjects WHERE audit = ? AND subject = ?"
        return upgrading.subject_frame(unpack(self.study.select(query, [audit, subject]).iat[0, 0]))

    def items(self, audit: int | None = None, subject: int | None = None) -> pd.DataFrame:
        """A row per drawn document and subject that it was not known for, in the order shown."""
        query = (
            "SELECT * FROM audit_items "
            "WHERE audit = ifnull(?, audit) AND subject = ifnull(?, subject) ORDER BY rowid"
        )
        return self.study.select(query, [audit, subject])

    def drawn(self) -> list[str]:
        """The documents that any audit drew, for any subject."""
        return [doc_id for (doc_id,) in self.study.rows("SELECT DISTINCT doc_id FROM audit_items")]
