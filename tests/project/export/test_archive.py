import hashlib
import io
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import docsieve as ds
from docsieve import cli
from docsieve.errors import InputError, StudyError
from docsieve.reports.project.finding_text import prevalence_table
from docsieve.reports.tables import estimates_table
from docsieve.store.study import Study

CANARY, SECRET = "zyzzyva", "sk-not-to-be-shared"
ASKED = {"by": "date", "period": "month", "contrast": {"by": "year", "at": date(2020, 1, 1)}}
ASKED["regression"] = "relevant ~ year"
OLD = Path(__file__).parents[2] / "fixtures" / "format-3" / "archives"


@pytest.fixture(scope="module")
def project(small, tmp_path_factory):
    """Two audited subjects and a later one, with a rare word wherever a text can get to."""
    news = small.to_pandas().head(400).drop(columns="label")
    news["text"] += np.resize([f" {CANARY}", ""], len(news))
    news["headline"] = [f"{CANARY} {row}" for row in news.index]
    news["section"] = pd.Categorical(["home"] * len(news), ["home", f"a {CANARY} " * 9])
    news["date"] = [f"2002-0{1 + row % 3}-{10 + row % 19}" for row in news.index]
    subjects = {"floods": {"keywords": "flood*", "examples": [f"a {CANARY}"]}, "sport": "match"}
    answers = news.set_index("doc_id")["topics"].map(lambda one: [one] * (one in subjects))
    folder = tmp_path_factory.mktemp("archived")
    project = ds.Project.create(
        folder, ds.Corpus.from_pandas(news), subjects=subjects, encoder="none"
    )
    project["floods"].revise(examples=f"another {CANARY}", instructions="Storm surges count.")
    project.add_labels(answers[:150].to_dict(), "ab", note=CANARY, answered_by="people")
    project.add_labels({"399": []}, "cd", note=CANARY)
    project.undo("cd")
    project["floods"].add_predictions({"1": True, "2": False}, "model")
    project.add_labels(answers[project.draw_audit(120)["doc_id"]].to_dict(), "ab")
    project.add_labels(
        answers[project.audit().reread_batch(5, coder="cd")["doc_id"]].to_dict(), "cd"
    )
    project.add_subject("votes", "election")
    project["votes"].retrieve("keywords", "learner")
    with Study(folder).transaction() as connection:
        about = {"settings": {"api_key": SECRET, "url": f"http://me:{SECRET}@127.0.0.1"}}
        about["prompt"] = f"An example: {CANARY}"
        connection.execute("UPDATE readers SET about = ?", [json.dumps(about)])
        connection.execute("UPDATE predictions SET about = ?", [json.dumps({"reply": CANARY})])
    return project


@pytest.fixture(scope="module")
def whole(project, tmp_path_factory):
    return project.archive(tmp_path_factory.mktemp("whole") / "whole.zip")


@pytest.fixture(scope="module")
def textless(project, tmp_path_factory):
    path = tmp_path_factory.mktemp("bare") / "bare.zip"
    return project.archive(path, texts=False, columns=["outlet", "coder"], **ASKED)


def members(path):
    with zipfile.ZipFile(path) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def table(path, name):
    return pd.read_csv(io.BytesIO(members(path)[name]), dtype={"doc_id": str})


def everything(path, folder):
    """All of an archive's bytes, with what its study holds in compressed cells."""
    files = members(path)
    found = list(files.values())
    (folder / "study.sqlite").write_bytes(files["study.sqlite"])
    with closing(sqlite3.connect(folder / "study.sqlite")) as connection:
        for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
            rows = connection.execute(f"SELECT * FROM {name}")
            for cell in (cell for row in rows for cell in row if isinstance(cell, bytes)):
                if cell.startswith(b"PAR1"):
                    found.append(pd.read_parquet(io.BytesIO(cell)).to_csv().encode())
                else:
                    found += members(io.BytesIO(cell)).values()
    return b"".join(found)


def repacked(path, target, changes, compression=zipfile.ZIP_DEFLATED, sign=True):
    files = members(path) | changes
    if sign:
        del files["SHA256SUMS"]
        sums = [f"{hashlib.sha256(content).hexdigest()}  {n}\n" for n, content in files.items()]
        files["SHA256SUMS"] = "".join(sums)
    with zipfile.ZipFile(target, "w", compression) as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return target


def test_the_script_gives_the_reports_figures_on_another_processor(project, textless, tmp_path):
    shutil.unpack_archive(textless, folder := tmp_path / "unzipped")
    vector_instructions = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    older = {"NPY_DISABLE_CPU_FEATURES": " ".join(vector_instructions), "MKL_CBWR": "COMPATIBLE"}
    env = os.environ | older | {"OPENBLAS_CORETYPE": "Nehalem"}
    printed = subprocess.check_output([sys.executable, folder / "replicate.py"], text=True, env=env)
    assert "Every figure is as archived" in printed

    def figures(path):
        page = path.read_text("utf-8").partition("<body>")[2].partition("</p>")[2]
        page = re.sub(r"<h2>Codebook.*?<h2>", "", page, flags=re.S)  # which has the examples
        page = re.sub(r"<script.*?</script>", "", page, flags=re.S)  # plots have the last bits too
        return re.sub(r"<details><summary>\d+:.*|<tr><td[^>]*>settings<.*", "", page)

    report = ds.report(project, tmp_path / "report.html", **ASKED)
    assert figures(folder / "recomputed" / "report.html") == figures(report)
    estimates = pd.read_csv(folder / "recomputed" / "estimates.csv")
    shares = pd.read_csv(folder / "recomputed" / "prevalence.csv")
    cells = [*estimates_table(estimates)["Recall"], *prevalence_table(shares)["95% interval"]]
    assert all(f">{cell}<" in figures(report) for cell in cells)
    assert ds.sentence(table(textless, "figures/contrast.csv").head(1)) in figures(report)


def test_an_old_archive_shows_its_figures_beside_todays(tmp_path, capsys):
    path = OLD / "without-texts.zip"
    beside = ds.replicate(path, tmp_path, figures=True)
    then, now = table(path, "figures/estimates.csv"), ds.Project.open(path).estimate()
    for figure in ("estimate", "low", "high"):
        own = beside[(beside["table"] == "estimates") & (beside["figure"] == figure)]
        assert own["archived"].tolist() == pytest.approx(then[figure].tolist())
        assert own["today"].tolist() == pytest.approx(now[figure].tolist())
    assert beside.query("figure == 'model_low'")["today"].isna().all()
    assert beside.query("table in ('labelling', 'retrievals')")["same"].all()
    assert len(pd.read_csv(tmp_path / "beside-archived.csv")) == len(beside)
    said = capsys.readouterr().err
    assert "made by docsieve 0.1.0" in said
    assert f"recall: archived {then['estimate'][0]:.2f} ({then['low'][0]:.2f} to" in said
    assert f"today {now['estimate'][0]:.2f} ({now['low'][0]:.2f} to" in said


def test_no_text_and_no_secret_gets_out(whole, textless, tmp_path):
    with_texts, without = everything(whole, tmp_path), everything(textless, tmp_path)
    assert CANARY.encode() in with_texts
    assert CANARY.encode() not in without
    assert SECRET.encode() not in with_texts + without
    kept = json.loads(members(textless)["manifest.json"])["kept"]
    assert (set(kept["columns"]), kept["named"]) == ({"date", "outlet", "year"}, ["coder"])


def test_the_plain_tables_stand_on_their_own(project, textless):
    files = members(textless)
    for line in files.pop("SHA256SUMS").decode().splitlines():
        checksum, name = line.split("  ")
        assert hashlib.sha256(files.pop(name)).hexdigest() == checksum
        assert "/" not in name or name.encode() in members(textless)["README.md"]
    assert not files
    assert len(table(textless, "data/labels.csv")) == len(project.labels())
    assert table(textless, "data/labels.csv")["rereading"].max() == 1
    assert table(textless, "data/codebook.csv")["instructions"][1] == "Storm surges count."
    assert table(textless, "data/predictions.csv")["relevant"].tolist() == [True, False]
    design = table(textless, "data/audit-design.csv").query("subject == 'floods'")
    weighted = design["audit_label"].astype(float) / design["inclusion_probability"]
    estimates = project["floods"].estimate().set_index("measure")
    low, high = estimates.loc["relevant", ["low", "high"]].iloc[0]
    assert low <= weighted.sum() <= high
    assert (1 / design["inclusion_probability"][weighted.notna()]).sum() == pytest.approx(400)
    reread = table(textless, "data/labels.csv").query("rereading > 0")["doc_id"]
    assert design.set_index("doc_id")["check_probability"][reread].between(0, 1).all()
    frozen = table(textless, "data/retrievals.csv").query("subject == 'sport'")
    frozen = frozen[frozen["retrieval"] == "learner"]
    assert frozen["relevant"].tolist() == project["sport"].frozen()["relevant"].tolist()


def test_an_archive_opens_to_be_read(project, whole, textless, tmp_path):
    opened, bare = ds.Project.open(whole), ds.Project.open(textless)
    pd.testing.assert_frame_equal(opened.to_pandas(), project.to_pandas())
    pd.testing.assert_frame_equal(
        bare.audit().prevalence("outlet"), project.audit().prevalence("outlet")
    )
    assert bare.audit().notes() == project.audit().notes()
    with pytest.raises(StudyError, match="unzip it"):
        opened.add_labels({"1": []})
    for needs_texts in (bare["floods"].search, bare["floods"].next_batch):
        with pytest.raises(StudyError, match="left out of the archive"):
            needs_texts()
    assert list(whole.parent.iterdir()) == [whole]

    shutil.unpack_archive(whole, tmp_path / "again")
    assert len(ds.Project.open(shutil.make_archive(tmp_path / "twice", "zip", tmp_path, "again")))
    assert ds.Project.open(tmp_path / "again").add_labels({"1": []}) == 3


def test_a_changed_figure_or_label_is_found(whole, tmp_path):
    estimates = table(whole, "figures/estimates.csv")
    estimates.loc[0, "low"] += 0.01
    changes = {"figures/estimates.csv": estimates.to_csv(index=False).encode()}
    changes["figures/missed.csv"] = members(whole)["figures/missed.csv"] + b"floods,more\n"
    with pytest.raises(StudyError, match=r"estimates\.csv .* has changed"):
        ds.replicate(repacked(whole, tmp_path / "a.zip", changes, sign=False))
    changes |= {"figures/slips.csv": b"other\n1\n", "figures/invented.csv": b"a\n1\n"}
    checks = ds.replicate(repacked(whole, tmp_path / "b.zip", changes)).set_index("table")
    assert checks.index[~checks["same"]].tolist() == ["estimates", "slips", "missed", "invented"]
    assert checks.loc["estimates", "largest_difference"] == pytest.approx(0.01)
    study = members(whole)["study.sqlite"].replace(b"irrelevant", b"Irrelevant")
    with pytest.raises(StudyError, match="has changed"):
        ds.Project.open(repacked(whole, tmp_path / "c.zip", {"study.sqlite": study}, sign=False))


@pytest.mark.parametrize("name", ["../out.txt", "a/../../out.txt", "..\\out.txt", "C:out.txt"])
def test_a_name_outside_the_archive_is_refused(whole, tmp_path, name):
    (folder := tmp_path / "inner").mkdir()
    with pytest.raises(StudyError, match="outside itself"):
        ds.Project.open(repacked(whole, folder / "a.zip", {name: b"x"}))
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.zip", "inner"]


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE VIEW more AS SELECT 1",
        "CREATE TRIGGER more AFTER INSERT ON labels BEGIN SELECT 1; END",
        "ALTER TABLE corpus ADD COLUMN more AS (1)",
        "PRAGMA user_version = 2",
    ],
)
def test_a_study_with_sql_of_its_own_is_refused(whole, tmp_path, statement):
    (file := tmp_path / "study.sqlite").write_bytes(members(whole)["study.sqlite"])
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute(statement)
    with pytest.raises(StudyError, match="not plain tables"):
        ds.Project.open(repacked(whole, tmp_path / "a.zip", {"study.sqlite": file.read_bytes()}))


def test_what_is_no_archive_or_too_large_is_refused(whole, tmp_path):
    (cut := tmp_path / "cut.zip").write_bytes(whole.read_bytes()[:5000])
    zipfile.ZipFile(empty := tmp_path / "empty.zip", "w").close()
    refused = {
        cut: "Cannot read",
        empty: "not a replication archive",
        repacked(whole, tmp_path / "a.zip", {"study.sqlite": bytes(2**26)}): "times its size",
        repacked(whole, tmp_path / "b.zip", {}, zipfile.ZIP_BZIP2): "usual way",
        repacked(whole, tmp_path / "c.zip", {"study.sqlite": b"words" * 99}): "not plain tables",
    }
    for path, words in refused.items():
        with pytest.raises(StudyError, match=words):
            ds.Project.open(path)
    with pytest.raises(StudyError, match="manifest"):
        ds.replicate(repacked(whole, tmp_path / "d.zip", {"manifest.json": b"[]"}))


def test_a_refused_archive_leaves_nothing(project, tmp_path):
    path = tmp_path / "a.zip"
    refused = {
        r"\.zip": lambda: project.archive(tmp_path / "a.tar"),
        "Cannot write": lambda: project.archive(tmp_path / "missing" / "a.zip"),
        "texts=False": lambda: project.archive(path, columns="year"),
        "whole project": lambda: project["sport"].archive(path),
        "keywords-alone": lambda: project.archive(path, retrieval="other"),
        "outlet": lambda: project.archive(path, by="party"),
    }
    for words, call in refused.items():
        with pytest.raises(InputError, match=words):
            call()
    assert not list(tmp_path.iterdir())


def test_the_shell_writes_and_checks_one_and_runs_no_script(project, tmp_path, monkeypatch, capsys):
    def run(*words):
        monkeypatch.setattr(sys, "argv", ["docsieve", *map(str, words)])
        with pytest.raises(SystemExit, match="0"):
            cli.main()
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    flags = ["--by=outlet", "--first=coast", "--no-texts", "--columns=year"]
    run("archive", project.folder, "a.zip", *flags)
    assert list(table("a.zip", "data/documents.csv")) == ["doc_id", "outlet", "year"]
    repacked("a.zip", "b.zip", {"replicate.py": b"open('ran', 'w')"})
    assert re.search("contrast.*Every figure is as archived", run("replicate", "b.zip"), re.S)
    run("report", "b.zip", "--subject=votes")
    written = sorted(path.name for path in tmp_path.iterdir())
    assert written == ["a-key.csv", "a.zip", "b.zip", "report.html"]
