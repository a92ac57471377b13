"""Copy the studies in data-raw/out into the package, less all that is about single documents.

python data-raw/ship.py [NAME ...]

A study that is not there stays as it was shipped, so BERT's runs can be replaced by themselves.
"""

import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd

import docsieve as ds
from docsieve.shipped.studies import FOLDERS, TRANSFER
from docsieve.stats.comparison.metrics import F1_MEASURES
from docsieve.store.cells import pack
from docsieve.store.study import FILE_NAME

OUT = Path(__file__).parent / "out"
STRIP = [
    "DELETE FROM documents",
    "DELETE FROM details WHERE name IN ('retrieved', 'predictions', 'folds')",
    "DELETE FROM details WHERE name GLOB 'topic_shares_*'",
    # An expanded query is long, and follows from its list and the neighbours.
    "UPDATE scores SET own_columns = json_remove(own_columns, '$.query') "
    "WHERE json_extract(own_columns, '$.n_neighbours') > 0",
]
# From the attached study of study1_bert.py. Its runs and units get numbers after the others.
ADD_BERT = """
    PRAGMA foreign_keys = ON;
    BEGIN;
    DELETE FROM main.methods WHERE method GLOB 'bert-*';
    DELETE FROM main.runs WHERE run NOT IN (SELECT run FROM main.units);
    CREATE TEMP TABLE last AS SELECT max(run) AS r, max(unit) AS u FROM main.units;
    INSERT INTO main.runs SELECT run + r, started, versions FROM bert.runs, last;
    INSERT INTO main.methods SELECT * FROM bert.methods;
    INSERT INTO main.units
        SELECT unit + u, method, name, run + r, engine, seconds FROM bert.units, last;
    INSERT INTO main.scores
        SELECT unit + u, variant, setting, scoring, fold, n_labels, tp, fp, fn, own_columns
        FROM bert.scores, last;
    INSERT INTO main.details
        SELECT unit + u, name, parquet FROM bert.details, last WHERE name = 'copies';
    COMMIT;
    VACUUM;
"""


def worked_out(whole: ds.Results | ds.TransferResults) -> dict[str, pd.DataFrame]:
    """The tables that results would compute from the documents."""
    if isinstance(whole, ds.Results):
        sizes = whole.details("topic_models")["n_topics"]
        return {"topics": pd.concat(whole.topics(k).assign(n_topics=k) for k in sizes)}
    tests = (whole.significance(measure).assign(measure=measure) for measure in F1_MEASURES)
    return {"significance": pd.concat(tests), "test_sets": whole.test_sets()}


def finished(folder: Path) -> ds.Results | ds.TransferResults:
    whole = (ds.TransferResults if folder.name == TRANSFER else ds.Results).open(folder)
    if unfinished := [note for note in whole.notes() if note.startswith("Unfinished")]:
        sys.exit(f"{folder}: {unfinished[0]}")
    return whole


def add_bert(name: str) -> None:
    bert = finished(OUT / "bert" / name)
    assert bert.corpus == ds.shipped.load(name).corpus
    with closing(sqlite3.connect(FOLDERS[name] / FILE_NAME, isolation_level=None)) as connection:
        connection.execute("ATTACH ? AS bert", [str(bert.folder / FILE_NAME)])
        connection.executescript(ADD_BERT)


def ship(name: str) -> None:
    whole = finished(OUT / name)
    FOLDERS[name].mkdir(exist_ok=True)
    file = shutil.copyfile(whole.folder / FILE_NAME, FOLDERS[name] / FILE_NAME)
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        for statement in STRIP:
            connection.execute(statement)
        if isinstance(whole, ds.TransferResults):
            connection.execute("UPDATE splits SET parquet = ?", [pack(whole.splits().head(0))])
        for key, table in worked_out(whole).items():
            add = "INSERT INTO details SELECT min(unit), ?, ? FROM units"
            connection.execute(add, [key, pack(table)])
        connection.execute("VACUUM")
    shipped = ds.shipped.load(name)
    pd.testing.assert_frame_equal(shipped.summary(), whole.summary())
    for key, table in worked_out(shipped).items():
        assert table.to_csv(index=False) == worked_out(whole)[key].to_csv(index=False), key


if __name__ == "__main__":
    for study in sys.argv[1:] or FOLDERS:
        if (OUT / study).is_dir():
            ship(study)
        if (OUT / "bert" / study).is_dir():
            add_bert(study)
        megabytes = (FOLDERS[study] / FILE_NAME).stat().st_size / 1e6
        print(ds.shipped.load(study), f"{megabytes:.2f} MB\n", sep="\n")
