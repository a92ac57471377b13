import hashlib
import io
import json
import re
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from chat_server import completion, serving
from packing import saved

import docsieve as ds
from docsieve.errors import InputError
from docsieve.progress import Watcher, watched
from docsieve.project.export.archive import _carry_predicted_answers
from docsieve.store.project import ProjectStore
from docsieve.store.redaction import unnamed_columns
from docsieve.store.study import Study

N = 120
COLUMNS = ["email", "phone", "born", "answer", "region", "party"]


def marked(place):
    return f"zq{place}zq"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Each place that a user's words can reach has its own marker."""
    random = np.random.default_rng(0)
    truth = random.random(N) < 0.3
    frame = pd.DataFrame({name: [f"{marked(name)}{n % 2}" for n in range(N)] for name in COLUMNS})
    frame["phone"], frame["born"] = 7_700_900_123, pd.Timestamp("1931-07-19")
    frame["region"] = frame["region"].astype("category")
    frame[marked("heading")] = 1
    frame["q1"] = np.where(truth, f"flood {marked('text')}", f"match {marked('text')}")
    # Some ids are numbers that other documents are about to get.
    ids = [str(N - n) if n % 3 == 0 else f"{marked('id')}{n}" for n in random.permutation(N)]
    corpus = ds.Corpus.from_pandas(
        frame.assign(doc_id=ids), ["q1", "answer"], name=marked("corpus")
    )
    folder = tmp_path_factory.mktemp(marked("folder"))
    project = ds.Project.create(folder, corpus, "flood", examples=marked("example"), encoder="none")
    project.add_question("harm", ["slight", "grave"])
    answers = pd.Series(truth, ids)
    harm = pd.Series(random.choice(["slight", "grave"], N), ids).where(answers)

    def read(doc_ids):
        return (
            pd.DataFrame({"label": answers, "harm": harm}).loc[doc_ids].reset_index(names="doc_id")
        )

    first, second = marked("coder") + "a", marked("coder") + "b"
    project.add_labels(read(ids[:30]), first, note=marked("note"), answered_by="people")
    project.add_labels(answers[:9].to_dict(), second, note=marked("note"))
    project.settle(answers[:1].to_dict(), "1", note=marked("note"))
    project.add_labels(answers[31:32].to_dict(), marked("coder") + "c", note=marked("undone"))
    project.undo(marked("coder") + "c")
    project.add_predictions(answers[:40].to_dict(), "model")
    with serving() as server:
        reply = {"relevant": True, "harm": "grave", "why": marked("reply")}
        server.fault = lambda text, body: completion(json.dumps(reply))
        prompt, options = marked("prompt") + " {codebook}", {"user": marked("option")}
        model = ds.LanguageModel("asked", server.url, prompt=prompt, examples=2, options=options)
        project.ask(model, 5)
    project.set_gold(read(ids[-6:]).assign(reason=marked("reason")))
    practice = project.practice_batch(2, coder=second)
    project.add_labels(read(practice["doc_id"]), second, note=marked("practice"))
    packet = tmp_path_factory.mktemp("packets") / "f.html"
    project.write_sheet(read(ids[40:44])[["doc_id"]], packet, coder=marked("coder") + "f")
    project.add_labels(saved(packet, lambda text: "flood" in text, 3))
    project.retrieve("keywords", "narrow", keywords="levee")
    judge = marked("coder") + "d"
    project.add_labels(read(project.draw_audit(40, adjudicator=judge)["doc_id"]), first)
    project.add_labels(read(project.audit().reread_batch(coder=judge)["doc_id"][3:]), judge)
    project.draw_audit(5)
    project.audit_batch(3, coder=marked("coder") + "e")
    # As in an unzipped archive, so that no answer has to be predicted with the encoder below.
    _carry_predicted_answers(ProjectStore(Study(folder)), project._subjects())
    project.revise(encoder=f"/home/{marked('path')}/model")
    named = [doc_id for doc_id in ids if "zq" in doc_id]
    about = {
        "model": f"C:\\Users\\{marked('path')}",
        "prompt": marked("prompt"),
        "digest": marked("digest"),
        "example_labels": [[named[0], True]],
        "failures": {named[1]: "refused"},
        "unforeseen": {"deep": [marked("setting")]},
    }
    with Study(folder).transaction() as connection:
        connection.execute("UPDATE readers SET about = ? WHERE name = 'model'", [json.dumps(about)])
        connection.execute("UPDATE predictions SET about = ?", [json.dumps([marked("reply")])])
        inputs = "UPDATE project SET settings = json_set(settings, '$.inputs', json_array(?))"
        connection.execute(inputs, [marked("input")])
        connection.execute(f"CREATE TABLE mine AS SELECT '{marked('table')}' AS words")
        connection.execute(f"ALTER TABLE corpus ADD COLUMN mine DEFAULT '{marked('column')}'")
    return project


def contents(path):
    """The zip's bytes, each file's, and each Parquet cell's values and schema."""
    with zipfile.ZipFile(path) as packed:
        files = {name: packed.read(name) for name in packed.namelist()}
    found = [path.read_bytes(), *files.values()]
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.deserialize(files["study.sqlite"])
        assert connection.execute("PRAGMA freelist_count").fetchone() == (0,)
        assert not connection.execute("PRAGMA foreign_key_check").fetchall()
        for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
            rows = connection.execute(f"SELECT * FROM {name}")
            for cell in (cell for row in rows for cell in row if isinstance(cell, bytes)):
                table = pq.read_table(io.BytesIO(cell))
                found.append(f"{table.schema.metadata} {table.to_pandas().to_csv()}".encode())
    return b"\n".join(found).decode("latin-1")


def empty_tables(study):
    tables = study.select("SELECT name FROM sqlite_master WHERE type = 'table'")["name"]
    return {name for name in tables if study.select(f"SELECT 1 FROM {name}").empty}


@pytest.mark.parametrize("seed", range(4))
def test_no_marker_gets_out_that_was_not_asked_for(project, tmp_path, seed):
    places = {name: name for name in ("email", "answer", "region", "coder")} | {"doc_id": "id"}
    columns = np.random.default_rng(seed).choice(list(places), seed, replace=False).tolist()
    path = project.archive(tmp_path / "a.zip", "party", texts=False, columns=columns)
    assert empty_tables(Study(path)) == {"runs", "methods", "units", "scores", "details", "splits"}
    found = contents(path)
    assert set(re.findall(r"zq([a-z]+?)zq", found)) == {"party", *map(places.get, columns)}
    ids = project.metadata()["doc_id"]
    digests = [hashlib.sha256(doc_id.encode()).hexdigest()[:12] for doc_id in ids]
    study = Study(project.folder)
    keys = study.select("SELECT token FROM packets UNION SELECT key FROM packet_items")["token"]
    others = ["7700900123", "1931-07-19", study.corpus()["fingerprint"], *digests, *keys]
    assert not [value for value in others if value in found]


def test_the_key_leads_back_and_the_figures_are_the_projects(project, tmp_path):
    with watched(watcher := Watcher()):
        path = project.archive(tmp_path / "a.zip", "party", "narrow", texts=False)
    assert ds.replicate(path)["same"].all()
    assert "a-key.csv" in " ".join(watcher.notes)
    for told in (" ".join(watcher.notes), zipfile.Path(path, "README.md").read_text("utf-8")):
        assert "Columns kept: party. Ids are numbers" in told

    key = pd.read_csv(tmp_path / "a-key.csv", dtype=str).set_index(["column", "number"])["original"]
    bare = ds.Project.open(path)
    for column in ("doc_id", "coder"):
        originals = key[column].to_dict() | {"": ""}  # a coder without a name stays so
        assert bare.labels()[column].map(originals).tolist() == project.labels()[column].tolist()
    assert key["coder"].tolist() != sorted(key["coder"])
    assert key["doc_id"].tolist() != sorted(key["doc_id"])
    missed = bare.missed("narrow")["doc_id"].map(key["doc_id"])
    assert missed.tolist() == project.missed("narrow")["doc_id"].tolist() != []
    pd.testing.assert_frame_equal(bare.estimate(), project.estimate())
    pd.testing.assert_frame_equal(
        bare.audit().prevalence("party"), project.audit().prevalence("party")
    )
    judge = bare.audit().standard()["adjudicator"]
    name, number = f", {key['coder'][judge]}", f" (coder {judge})"
    named = [note.replace(name, number) for note in project.audit().notes()]
    assert bare.audit().notes() == named


def test_a_file_where_the_key_would_go_is_left_alone(project, tmp_path):
    (own := tmp_path / "a-key.csv").write_text("my,own\n1,2\n")
    with pytest.raises(InputError, match="left as it is"):
        project.archive(tmp_path / "a.zip", texts=False)
    assert list(tmp_path.iterdir()) == [own]


def test_every_table_and_column_of_the_schema_is_decided_on(tmp_path):
    with Study(tmp_path, create=True).transaction() as connection:
        assert not list(unnamed_columns(connection)), "Name these in store/redaction.py."
        connection.execute("ALTER TABLE labels ADD COLUMN reason")
        connection.execute("CREATE TABLE unforeseen (doc_id)")
        assert set(unnamed_columns(connection)) == {("labels", "reason"), ("unforeseen", "doc_id")}
