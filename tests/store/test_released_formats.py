"""Studies stored in each released format still open, whole. The fixtures are never rewritten."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from chat_server import serving
from packing import content

import docsieve as ds
from docsieve.progress import Watcher, watched
from docsieve.project.export.archive import FORMAT
from docsieve.store.schema import FORMAT_VERSION
from docsieve.store.study import Study

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def stored(request, tmp_path):
    return shutil.copytree(FIXTURES / request.param, tmp_path / "copy")


def in_each_format(kind, formats="*"):
    names = sorted(folder.parent.name for folder in FIXTURES.glob(f"format-{formats}/{kind}"))
    return pytest.mark.parametrize("stored", names, indirect=True)


def test_each_format_has_a_study():
    formats = {file.parents[1].name for file in FIXTURES.glob("format-*/*/study.sqlite")}
    assert formats == {f"format-{version + 1}" for version in range(FORMAT_VERSION)}


@in_each_format("project")
def test_a_project_gets_the_tables_of_a_new_one(stored, tmp_path):
    query = "SELECT name, sql FROM sqlite_master ORDER BY name"
    new = Study(tmp_path / "new", create=True)
    pd.testing.assert_frame_equal(Study(stored / "project").select(query), new.select(query))


def test_the_docs_describe_every_table_and_column(tmp_path):
    page = (FIXTURES.parents[1] / "docs" / "study-format.md").read_text("utf-8")
    assert f"format version, {FORMAT_VERSION}." in page
    assert f"archive format {FORMAT}" in page
    columns = Study(tmp_path, create=True).select(
        "SELECT own.name, info.name FROM sqlite_master AS own, pragma_table_info(own.name) AS info"
    )
    for table, column in columns.to_numpy():
        assert re.search(rf"^\| `{table}` \|.*`{column}`", page, re.M), (table, column)


def assert_as_recorded(found, path):
    recorded = pd.read_parquet(path)
    pd.testing.assert_frame_equal(found[recorded.columns].astype(recorded.dtypes), recorded)


@in_each_format("comparison")
def test_a_comparison(stored):
    assert Study(stored / "comparison").kind() == "comparison"
    results = ds.Results.open(stored / "comparison")
    assert_as_recorded(results.to_pandas(), stored / "scores.parquet")
    assert all(len(results.details(name)) for name in results.detail_names())
    corpus = ds.Corpus.from_pandas(results.documents(), label="label")
    assert corpus.fingerprint() == results.corpus["fingerprint"]


@in_each_format("project")
def test_a_project(stored):
    assert Study(stored / "project").kind() == "project"
    project = ds.Project.open(stored / "project")
    assert_as_recorded(project.to_pandas(), stored / "export.parquet")
    assert_as_recorded(project.labels().astype({"label": str}), stored / "labels.parquet")
    assert project.estimate()["estimate"].notna().all()
    assert len(project.draw_audit(5, seed=1)) == 5
    n_stored = project.add_labels(dict.fromkeys(project.next_batch(3)["doc_id"], False))
    assert n_stored == 3 * len(project.subjects())


@in_each_format("applied.parquet")
def test_saved_retrievals_give_the_scores_that_they_gave(stored):
    for name, recorded in pd.read_parquet(stored / "applied.parquet").groupby("retrieval"):
        recorded[["text"]].to_parquet(stored / "new.parquet")
        ds.apply(stored / "project", stored / "new.parquet", stored / name, retrieval=name)
        scores = pd.read_parquet(stored / name)["score"].tolist()
        assert scores == pytest.approx(recorded["score"].tolist(), abs=1e-5)


@in_each_format("transfer")
def test_a_transfer_study(stored):
    assert Study(stored / "transfer").kind() == "transfer"
    results = ds.TransferResults.open(stored / "transfer")
    assert_as_recorded(results.summary(), stored / "summary.parquet")
    assert_as_recorded(results.errors(), stored / "errors.parquet")
    assert results.significance()["p_value"].between(0, 1).all()
    assert len(results.trials()) == 4


@in_each_format("comparison")
def test_a_read_only_study_is_read_as_it_is(stored, monkeypatch):
    monkeypatch.setattr("os.access", lambda path, mode: False)  # permissions do not bind root
    file = stored / "comparison" / "study.sqlite"
    before = file.read_bytes()
    assert_as_recorded(ds.Results.open(file).to_pandas(), stored / "scores.parquet")
    assert file.read_bytes() == before


@in_each_format("project")
def test_a_read_only_project_opens_whole_and_takes_no_label(stored, monkeypatch):
    monkeypatch.setattr("os.access", lambda path, mode: False)
    file = stored / "project" / "study.sqlite"
    before, project = file.read_bytes(), ds.Project.open(file)
    assert_as_recorded(project.to_pandas(), stored / "export.parquet")
    assert file.read_bytes() == before
    if stored_version(file) < FORMAT_VERSION:
        with pytest.raises(ds.errors.StudyError, match="readonly"):
            project.add_labels({project.labels()["doc_id"][0]: False})


def stored_version(file):
    with closing(sqlite3.connect(file)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


KILL_AT_EACH_STATEMENT = """
import itertools, os, shutil, signal, sqlite3, sys
from docsieve.store.study import Study

connect = sqlite3.connect
for last in itertools.count():
    folder = shutil.copytree(sys.argv[1], f"{sys.argv[1]}-{last}")
    if not (pid := os.fork()):
        statements = itertools.count()

        def dying(*arguments, **options):
            connection = connect(*arguments, **options)
            connection.execute("PRAGMA cache_size = 1")  # so that half-done work reaches the file
            connection.set_trace_callback(
                lambda _: next(statements) == last and os.kill(os.getpid(), signal.SIGKILL)
            )
            return connection

        sqlite3.connect = dying
        Study(folder)
        os._exit(0)
    if os.waitpid(pid, 0)[1] == 0:
        break
"""


@pytest.mark.parametrize("stored", ["format-2"], indirect=True)
def test_a_kill_at_any_point_of_the_migration_leaves_a_study_that_opens(stored):
    subprocess.run([sys.executable, "-c", KILL_AT_EACH_STATEMENT, stored / "project"], check=True)
    killed = list(stored.glob("project-*"))
    assert len(killed) > 25
    assert any((folder / "study.sqlite-journal").exists() for folder in killed)
    for folder in killed:
        assert stored_version(folder / "study.sqlite") in (2, FORMAT_VERSION)
        assert_as_recorded(ds.Project.open(folder).to_pandas(), stored / "export.parquet")


FIGURES = {
    "estimate": lambda project: project.estimate(),
    "differences": lambda project: project.differences(),
    "bias_by_outlet": lambda project: project.selection_bias("outlet"),
    "bias_by_year": lambda project: project.selection_bias("year"),
    "agreement": lambda project: pd.DataFrame(project.agreement(), range(len(project.subjects()))),
    "counts": lambda project: pd.DataFrame([project.counts()]),
    "answers": lambda project: project["floods"].audit().answers("damage", by="outlet"),
    "coders": lambda project: project.coders(),
    "readers": lambda project: project.readers(),
}


def assert_near(found, recorded):
    """The estimates are today's model's, and lie near those of the release's estimator."""
    given = recorded["estimate"].notna()
    assert found["estimate"][given].notna().all()
    is_near = recorded["estimate"].between(found["low"] - 0.01, found["high"] + 0.01)
    assert is_near[given].mean() >= 0.9


@in_each_format("figures")
def test_a_project_gives_the_figures_that_it_gave(stored):
    project = ds.Project.open(stored / "project")
    for file in sorted((stored / "figures").iterdir()):
        found, recorded = FIGURES[file.stem](project), pd.read_parquet(file)
        exact = recorded.drop(columns=["estimate", "low", "high"], errors="ignore")
        own = found[exact.columns].astype(exact.dtypes)
        pd.testing.assert_frame_equal(own, exact, obj=file.stem)
        if "estimate" in recorded:
            assert_near(found, recorded)


@in_each_format("packet-answers.json")
def test_a_teams_work_goes_on_where_it_stood(stored):
    project = ds.Project.open(stored / "project")
    assert project.audit().is_finished()
    assert project.audit().standard()["adjudicator"] == "zo"
    before = len(project.labels())
    project.add_labels(stored / "packet-answers.json")  # of six documents, two had come back
    assert len(project.labels()) == before + 4 * len(project.subjects())
    assert project.coders()["n_owed"].sum() == 0
    practice = project.hand_out(stored, "cy", practice=True)["file"][0]
    reasons = {one["gold"][0]["reason"] for one in content(practice)["documents"]}
    assert reasons == {"By the definition."}
    with serving() as server:
        assert project["floods"].resume_reader("simulated", server.url)["n_documents"] == 0


@in_each_format("project", "[123]")
def test_an_audit_keeps_every_reading_and_offers_the_check_that_it_never_had(stored):
    project = ds.Project.open(stored / "project")
    audit, labels = project.audit(), project.labels()
    reread = labels.loc[labels["rereading"] > 0, "doc_id"]
    assert audit.slips()["n_reread"].max() == reread.nunique()
    table = project.estimate()
    assert "the training labels has been checked" in " ".join(table.attrs["caveats"])
    assert "reread_batch" in next(n for n in table.attrs["notes"] if n.kind == "rereading_due")
    assert not audit.is_finished()

    answers = labels[labels["label"] != "unsure"].drop_duplicates(
        labels.columns.intersection(["subject", "doc_id"]).tolist()
    )
    answers = answers[answers.columns.intersection(["subject", "doc_id", "label"])]
    project.draw_audit(0, adjudicator="zo")
    batch = audit.reread_batch(coder="zo")["doc_id"]
    assert batch.isin(labels.loc[labels["audit"].isna(), "doc_id"]).any()
    project.add_labels(answers[answers["doc_id"].isin(batch)], "zo")
    assert audit.is_finished()
    assert "rereading_due" not in [note.kind for note in audit.notes()]
    pd.testing.assert_frame_equal(project.labels()[: len(labels)], labels)


def archives_in(formats):
    files = sorted(FIXTURES.glob(f"format-{formats}/archives/*.zip"))
    names = [f"{file.parents[1].name}-{file.stem}" for file in files]
    return pytest.mark.parametrize("archive", files, ids=names)


@archives_in("*")
def test_an_archive_opens_whole(archive):
    project = ds.Project.open(archive)
    with zipfile.ZipFile(archive) as packed:
        labels, documents, retrievals = (
            pd.read_csv(packed.open(f"data/{name}.csv"), dtype={"doc_id": str, "coder": str})
            for name in ("labels", "documents", "retrievals")
        )
    labels["label"] = labels["label"] == "relevant"
    columns = ["doc_id", "label", "coder"]
    assert project.labels()[columns].to_numpy().tolist() == labels[columns].to_numpy().tolist()
    exported = project.to_pandas()
    assert exported[documents.columns].to_numpy().tolist() == documents.to_numpy().tolist()
    assert exported["text"].notna().all() == (archive.stem == "with-texts")
    retrievals["subject"] = retrievals.get("subject", "main")
    for (subject, name), frozen in retrievals.groupby(["subject", "retrieval"]):
        assert project[subject].frozen(name)["relevant"].tolist() == frozen["relevant"].tolist()
    n_reread = {"format-3": [11], "format-4": [68, 68]}[archive.parents[1].name]
    assert project.audit().slips()["n_reread"].tolist() == n_reread


@archives_in("*")
def test_an_archive_replicates_all_that_needs_no_estimator(archive):
    same = ds.replicate(archive).set_index("table")["same"]
    assert {"estimates", "slips", "prevalence", "contrast"} <= set(same.index)
    assert same[["labelling", "agreement", "retrievals"]].all()


@archives_in("4")
def test_an_archive_without_texts_gives_a_questions_answers(archive):
    found = FIGURES["answers"](ds.Project.open(archive))
    assert_near(found, pd.read_parquet(archive.parents[1] / "figures" / "answers.parquet"))


@archives_in("3")
def test_an_archives_figures_stand_beside_todays(archive):
    with watched(watcher := Watcher()):
        table = ds.replicate(archive, figures=True)
    same = table.groupby("table")["same"].all()
    assert same[["labelling", "agreement", "retrievals"]].all()
    assert not same[["estimates", "prevalence", "contrast"]].any()
    with zipfile.ZipFile(archive) as packed:
        archived = pd.read_csv(packed.open("figures/estimates.csv"))["estimate"]
        version = json.loads(packed.read("manifest.json"))["versions"]["docsieve"]
    own = table.query("table == 'estimates' and figure == 'estimate'")
    assert own["archived"].tolist() == pytest.approx(archived.tolist())
    assert own["today"].notna().all()
    assert f"made by docsieve {version}" in watcher.notes[-1]
