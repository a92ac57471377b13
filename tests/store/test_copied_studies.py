"""Studies as synced folders and hasty copies leave them."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import docsieve as ds
from docsieve.errors import StudyError
from docsieve.store import study
from docsieve.store.study import Study


@pytest.fixture
def folder(small, tmp_path):
    return ds.Project.create(tmp_path / "project", small, encoder="none").folder


def test_each_services_conflict_is_noticed_and_nothing_else(folder, capsys):
    conflicts = {
        "OneDrive": "study-DESKTOP-4F2K.sqlite",
        "iCloud": "study 2.sqlite",
        "Dropbox": "study (Ana's conflicted copy 2026-03-01).sqlite",
        "Dropbox in German": "study (In Konflikt stehende Kopie von Ana 2026-03-01).sqlite",
        "Google Drive": "study (1).sqlite",
        "Nextcloud": "study (conflicted copy 2026-03-01 093612).sqlite",
        "Syncthing": "study.sync-conflict-20260301-093612-D4LGQYW.sqlite",
    }
    for name in [*conflicts.values(), "._study.sqlite", "study.sqlite-journal", "study 2.csv"]:
        (folder / name).touch()
    Study(folder)
    named = [line.split(" lies beside")[0] for line in capsys.readouterr().err.splitlines()]
    assert sorted(named) == sorted(conflicts.values())


@pytest.mark.parametrize("checked_whole", [0, study._CHECKED_WHOLE])
def test_a_study_copied_during_a_write_needs_its_journal(
    folder, tmp_path, monkeypatch, checked_whole
):
    monkeypatch.setattr(study, "_CHECKED_WHOLE", checked_whole)
    before = Study(folder).documents()
    with closing(sqlite3.connect(folder / "study.sqlite")) as writer:
        writer.execute("PRAGMA cache_size = 1")  # so that half-done work reaches the file
        writer.execute("UPDATE documents SET text = text || text")
        whole = shutil.copytree(folder, tmp_path / "whole")
    torn = shutil.copytree(whole, tmp_path / "torn", ignore=shutil.ignore_patterns("*-journal"))
    with pytest.raises(StudyError, match=r"study\.sqlite-journal") as refused:
        ds.Project.open(torn)
    assert "disk" not in str(refused.value).replace(str(torn), "")
    assert Study(whole).documents().equals(before)


def test_damage_that_leaves_the_size_alone_is_noticed(folder):
    with (folder / "study.sqlite").open("r+b") as file:
        file.seek(file.seek(0, 2) // 8192 * 4096)
        file.write(bytes(4096))
    with pytest.raises(StudyError, match="damaged"):
        Study(folder)


def test_no_room_for_a_copy_is_not_blamed_on_the_study(folder, tmp_path):
    script = (
        "import pathlib, resource, sys\n"
        "from docsieve.store.study import Study\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))\n"
        "Study(sys.argv[1]).copy_to(pathlib.Path(sys.argv[2]))"
    )
    command = [sys.executable, "-c", script, folder, tmp_path / "copy"]
    error = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()[-1]
    assert f"Cannot write a temporary copy of {folder} in {tmp_path / 'copy'}" in error
    assert "TMPDIR" in error
