"""The study file's tables, as steps from an empty file to the current format.

A released step is never edited: a change to the format is a new step at the end.
"""

import sqlite3

APPLICATION_ID = int.from_bytes(b"dsve")

_STEPS = [
    [
        """CREATE TABLE corpus (
            name TEXT NOT NULL,
            fingerprint TEXT NOT NULL,
            n_documents INTEGER NOT NULL,
            n_relevant INTEGER
        )""",
        """CREATE TABLE documents (
            position INTEGER PRIMARY KEY,
            doc_id TEXT NOT NULL UNIQUE,
            text TEXT,
            label INTEGER
        )""",
        """CREATE TABLE runs (
            run INTEGER PRIMARY KEY,
            started TEXT NOT NULL,
            versions TEXT NOT NULL
        )""",
        """CREATE TABLE methods (
            method TEXT PRIMARY KEY,
            position INTEGER NOT NULL,
            protocol TEXT NOT NULL,
            settings TEXT NOT NULL,
            n_units INTEGER NOT NULL
        )""",
        """CREATE TABLE units (
            unit INTEGER PRIMARY KEY,
            method TEXT NOT NULL REFERENCES methods ON DELETE CASCADE,
            name TEXT NOT NULL,
            run INTEGER NOT NULL REFERENCES runs,
            engine TEXT NOT NULL,
            seconds REAL NOT NULL,
            UNIQUE (method, name)
        )""",
        """CREATE TABLE scores (
            unit INTEGER NOT NULL REFERENCES units ON DELETE CASCADE,
            variant TEXT NOT NULL,
            setting TEXT NOT NULL,
            scoring TEXT NOT NULL,
            fold INTEGER,
            n_labels INTEGER NOT NULL,
            tp INTEGER NOT NULL,
            fp INTEGER NOT NULL,
            fn INTEGER NOT NULL,
            own_columns TEXT NOT NULL
        )""",
        """CREATE TABLE details (
            unit INTEGER NOT NULL REFERENCES units ON DELETE CASCADE,
            name TEXT NOT NULL,
            parquet BLOB NOT NULL,
            PRIMARY KEY (unit, name)
        )""",
        "CREATE TABLE project (created TEXT NOT NULL, settings TEXT NOT NULL)",
        "CREATE TABLE metadata (first_position INTEGER PRIMARY KEY, parquet BLOB NOT NULL)",
        """CREATE TABLE actions (
            action INTEGER PRIMARY KEY,
            kind TEXT NOT NULL CHECK (kind IN ('label', 'settle', 'undo')),
            coder TEXT NOT NULL,
            time TEXT NOT NULL,
            undoes INTEGER REFERENCES actions
        )""",
        """CREATE TABLE labels (
            action INTEGER NOT NULL REFERENCES actions,
            doc_id TEXT NOT NULL REFERENCES documents (doc_id),
            label TEXT NOT NULL CHECK (label IN ('relevant', 'irrelevant', 'unsure')),
            note TEXT NOT NULL,
            audit INTEGER REFERENCES audits,
            shown_by TEXT
        )""",
        """CREATE TABLE handed_out (
            doc_id TEXT NOT NULL,
            coder TEXT NOT NULL,
            strategy TEXT NOT NULL,
            PRIMARY KEY (doc_id, coder)
        )""",
        """CREATE TABLE retrievals (
            name TEXT PRIMARY KEY,
            method TEXT NOT NULL,
            frozen TEXT NOT NULL,
            about TEXT NOT NULL,
            parquet BLOB NOT NULL
        )""",
        "CREATE TABLE audits (audit INTEGER PRIMARY KEY, parquet BLOB NOT NULL)",
        """CREATE TABLE draws (
            audit INTEGER NOT NULL REFERENCES audits,
            time TEXT NOT NULL,
            n INTEGER NOT NULL,
            seed INTEGER NOT NULL
        )""",
        """CREATE TABLE audit_items (
            audit INTEGER NOT NULL REFERENCES audits,
            doc_id TEXT NOT NULL REFERENCES documents (doc_id),
            inclusion_probability REAL NOT NULL,
            UNIQUE (doc_id, audit)
        )""",
    ],
    [
        "CREATE TABLE splits (parquet BLOB NOT NULL)",
        """CREATE TABLE models (
            name TEXT PRIMARY KEY REFERENCES retrievals ON UPDATE CASCADE ON DELETE CASCADE,
            arrays BLOB NOT NULL
        )""",
    ],
    [
        """CREATE TABLE subjects (
            subject INTEGER PRIMARY KEY,
            name TEXT NOT NULL UNIQUE,
            settings TEXT NOT NULL
        )""",
        """INSERT INTO subjects SELECT 1, 'main', json_remove(
            settings, '$.strategy', '$.overlap', '$.encoder', '$.language', '$.seed'
        ) FROM project""",
        """UPDATE project SET settings = json_remove(
            settings, '$.keywords', '$.description', '$.examples', '$.instructions', '$.omega'
        )""",
        """CREATE TABLE codebooks (
            subject INTEGER NOT NULL REFERENCES subjects,
            version INTEGER NOT NULL,
            time TEXT NOT NULL,
            entries TEXT NOT NULL,
            new_meaning INTEGER,
            PRIMARY KEY (subject, version)
        )""",
        """INSERT INTO codebooks
            SELECT 1, 1, created, json_remove(subjects.settings, '$.keywords', '$.omega'), NULL
            FROM subjects, project""",
        "ALTER TABLE actions ADD COLUMN attested INTEGER NOT NULL DEFAULT 1",
        "ALTER TABLE labels ADD COLUMN subject INTEGER NOT NULL DEFAULT 1",
        "ALTER TABLE labels ADD COLUMN codebook INTEGER NOT NULL DEFAULT 1",
        "ALTER TABLE labels ADD COLUMN rereading INTEGER NOT NULL DEFAULT 0",
        """CREATE TABLE rereadings (
            doc_id TEXT NOT NULL,
            coder TEXT NOT NULL,
            rereading INTEGER NOT NULL,
            PRIMARY KEY (doc_id, coder)
        )""",
        """CREATE TABLE subject_retrievals (
            subject INTEGER NOT NULL REFERENCES subjects,
            name TEXT NOT NULL,
            method TEXT NOT NULL,
            frozen TEXT NOT NULL,
            about TEXT NOT NULL,
            parquet BLOB NOT NULL,
            model BLOB,
            PRIMARY KEY (subject, name)
        )""",
        """INSERT INTO subject_retrievals SELECT 1, name, method, frozen, about, parquet, arrays
            FROM retrievals LEFT JOIN models USING (name)""",
        "DROP TABLE models",
        "DROP TABLE retrievals",
        "ALTER TABLE subject_retrievals RENAME TO retrievals",
        """CREATE TABLE audit_subjects (
            audit INTEGER NOT NULL REFERENCES audits,
            subject INTEGER NOT NULL REFERENCES subjects,
            codebook INTEGER NOT NULL,
            parquet BLOB NOT NULL,
            PRIMARY KEY (audit, subject)
        )""",
        "INSERT INTO audit_subjects SELECT audit, 1, 1, parquet FROM audits",
        """CREATE TABLE subject_items (
            audit INTEGER NOT NULL REFERENCES audits,
            subject INTEGER NOT NULL REFERENCES subjects,
            doc_id TEXT NOT NULL REFERENCES documents (doc_id),
            inclusion_probability REAL NOT NULL,
            UNIQUE (doc_id, subject, audit)
        )""",
        """INSERT INTO subject_items
            SELECT audit, 1, doc_id, inclusion_probability FROM audit_items ORDER BY rowid""",
        "DROP TABLE audit_items",
        "ALTER TABLE subject_items RENAME TO audit_items",
        """CREATE TABLE readers (
            reader INTEGER PRIMARY KEY,
            subject INTEGER NOT NULL REFERENCES subjects,
            name TEXT NOT NULL,
            about TEXT NOT NULL,
            UNIQUE (subject, name)
        )""",
        """CREATE TABLE predictions (
            reader INTEGER NOT NULL REFERENCES readers,
            doc_id TEXT NOT NULL REFERENCES documents (doc_id),
            relevant INTEGER NOT NULL,
            score REAL,
            codebook INTEGER NOT NULL,
            time TEXT NOT NULL,
            about TEXT NOT NULL DEFAULT '{}',
            PRIMARY KEY (reader, doc_id)
        )""",
    ],
    [
        "ALTER TABLE audits ADD COLUMN adjudicator TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE audit_items ADD COLUMN wave INTEGER NOT NULL DEFAULT 1",
        """CREATE TABLE checks (
            audit INTEGER NOT NULL REFERENCES audits,
            subject INTEGER NOT NULL REFERENCES subjects,
            wave INTEGER NOT NULL,
            last_action INTEGER NOT NULL,
            doc_id TEXT NOT NULL REFERENCES documents (doc_id),
            probability REAL NOT NULL,
            probability_alone REAL,
            UNIQUE (audit, subject, doc_id)
        )""",
        """CREATE TABLE answers (
            action INTEGER NOT NULL REFERENCES actions,
            subject INTEGER NOT NULL REFERENCES subjects,
            doc_id TEXT NOT NULL REFERENCES documents (doc_id),
            question TEXT NOT NULL,
            answer TEXT NOT NULL,
            audit INTEGER REFERENCES audits,
            codebook INTEGER NOT NULL,
            rereading INTEGER NOT NULL
        )""",
        """CREATE TABLE gold (
            subject INTEGER NOT NULL REFERENCES subjects,
            doc_id TEXT NOT NULL REFERENCES documents (doc_id),
            label TEXT NOT NULL CHECK (label IN ('relevant', 'irrelevant')),
            reason TEXT NOT NULL,
            answers TEXT NOT NULL,
            codebook INTEGER NOT NULL,
            PRIMARY KEY (subject, doc_id)
        )""",
        """CREATE TABLE gold_readings (
            action INTEGER NOT NULL REFERENCES actions,
            subject INTEGER NOT NULL REFERENCES subjects,
            doc_id TEXT NOT NULL REFERENCES documents (doc_id),
            label TEXT NOT NULL,
            note TEXT NOT NULL,
            codebook INTEGER NOT NULL,
            is_practice INTEGER NOT NULL
        )""",
        """CREATE TABLE packets (
            packet INTEGER PRIMARY KEY,
            token TEXT NOT NULL,
            coder TEXT NOT NULL,
            task TEXT NOT NULL,
            number INTEGER NOT NULL,
            audit INTEGER REFERENCES audits,
            time TEXT NOT NULL
        )""",
        """CREATE TABLE packet_items (
            packet INTEGER NOT NULL REFERENCES packets,
            place INTEGER NOT NULL,
            doc_id TEXT NOT NULL REFERENCES documents (doc_id),
            key TEXT NOT NULL,
            is_gold INTEGER NOT NULL,
            PRIMARY KEY (packet, place)
        )""",
        """CREATE TABLE packet_returns (
            action INTEGER NOT NULL REFERENCES actions,
            packet INTEGER NOT NULL REFERENCES packets,
            place INTEGER NOT NULL,
            answered REAL NOT NULL,
            seconds REAL NOT NULL
        )""",
        """CREATE TABLE predicted_answers (
            subject INTEGER NOT NULL REFERENCES subjects,
            inputs TEXT NOT NULL,
            parquet BLOB NOT NULL,
            UNIQUE (subject, inputs)
        )""",
        "ALTER TABLE predictions ADD COLUMN answers TEXT NOT NULL DEFAULT '{}'",
        """CREATE INDEX empty_documents ON documents (position)
            WHERE trim(text, char(9, 10, 13, 32, 160)) = ''
        """,
    ],
]

FORMAT_VERSION = len(_STEPS)


def migrate(connection: sqlite3.Connection) -> None:
    """Bring the file up to `FORMAT_VERSION`, within the caller's transaction."""
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    for step in _STEPS[version:]:
        for statement in step:
            connection.execute(statement)
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
