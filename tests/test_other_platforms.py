"""What differs on Windows, on a Mac and in shared folders, as far as it can be tried anywhere."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest

import docsieve as ds
from docsieve.errors import StudyError
from docsieve.features.text.languages import stop_words
from docsieve.store import study


def test_sqlite_is_given_no_host(tmp_path):
    assert study.address(PureWindowsPath(r"C:\My work\s"), "rw") == "file:///C:/My%20work/s?mode=rw"
    assert study.address(PureWindowsPath(r"\\uni\share\s"), "ro") == "file:////uni/share/s?mode=ro"
    file = tmp_path / "50% of #1? ä"
    sqlite3.connect(study.address(PurePosixPath(f"/{file}"), "rwc"), uri=True).close()
    assert file.exists()


def test_a_synced_folders_conflicts_and_locks_are_explained(small, tmp_path, capsys, monkeypatch):
    project = ds.Project.create(tmp_path, small)
    shutil.copy(tmp_path / "study.sqlite", tmp_path / "study (conflicted copy).sqlite")
    for _ in range(2):
        ds.Project.open(tmp_path)
    assert capsys.readouterr().err.count("on two machines at once") == 1
    monkeypatch.setattr(study, "_WAIT_SECONDS", 0)
    with closing(sqlite3.connect(tmp_path / "study.sqlite")) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(StudyError, match="Another program holds it"):
            project.add_labels({"1": True})


def test_windows_leaves_a_keywords_star_alone(tmp_path):
    (tmp_path / "floods").mkdir()
    script = (
        "import os, types, typer.core, docsieve.cli as cli\n"
        "typer.core.os = types.SimpleNamespace(**vars(os) | {'name': 'nt'})\n"
        "cli.app.command('show')(lambda keywords: print(keywords))\n"
        "cli.main()"
    )
    command = [sys.executable, "-c", script, "show", "flood*"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True).strip() == "flood*"


@pytest.mark.r
def test_stop_words_are_quantedas():
    least = dict.fromkeys(["de", "da", "it", "nl", "no", "pt", "sv"], 1.0)
    least |= {"en": 0.99, "es": 0.95, "ru": 0.94, "hu": 0.93, "fr": 0.87}
    script = "for (l in commandArgs(TRUE)) cat(stopwords::stopwords(l), '\\n')"
    lines = subprocess.check_output(["Rscript", "-e", script, *least], encoding="utf-8")
    for language, line in zip(least, lines.splitlines(), strict=True):
        ours, theirs = stop_words(language), set(line.split())
        assert len(ours & theirs) / len(ours | theirs) >= least[language], language
