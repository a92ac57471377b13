import errno
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager

import pandas as pd
import pytest

import docsieve as ds
from docsieve.corpus.writers import write_table
from docsieve.errors import InputError
from docsieve.store.study import Study
from docsieve.workflows.units import study_in

WRITER = """
import pathlib, sys
from docsieve.corpus.replacing import replacing
from docsieve.scratch import scratch_folder

with replacing(pathlib.Path(sys.argv[1])) as draft, scratch_folder() as folder:
    draft.write_text("words")
    (folder / "copy").write_text("words")
    print(flush=True)
    sys.stdin.read()
"""


@pytest.mark.parametrize("next_run", ["elsewhere", "after a restart"])
def test_drafts_stay_while_their_writer_lives_and_go_after(tmp_path, monkeypatch, next_run):
    def drafts():
        return [f for f in tmp_path.rglob("*") if f.is_file() and f.read_bytes() == b"words"]

    for name in ("temp", "out", "other"):
        (tmp_path / name).mkdir()
    temp, table = str(tmp_path / "temp"), pd.DataFrame({"a": [1]})
    monkeypatch.setattr(tempfile, "tempdir", temp)
    command = [sys.executable, "-c", WRITER, tmp_path / "out" / "a.csv"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": temp}, **pipes) as writer:
        writer.stdout.readline()
        write_table(table, tmp_path / "out" / "b.csv")
        assert len(drafts()) == 2
        writer.kill()
        writer.wait()
    assert len(drafts()) == 2
    if next_run == "after a restart":
        for note in tmp_path.glob("temp/*/elsewhere"):
            note.unlink()
    write_table(table, tmp_path / ("other" if next_run == "elsewhere" else "out") / "b.csv")
    assert not drafts()
    assert not list(tmp_path.rglob(".draft*"))


def test_a_full_temporary_folder_is_named(tmp_path, monkeypatch):
    corpus = ds.Corpus.from_pandas(pd.DataFrame({"text": ["Oil rose."] * 50}))
    project = ds.Project.create(tmp_path / "study", corpus, "oil", encoder="none")
    transaction = Study.transaction

    @contextmanager
    def without_room(study):
        with transaction(study) as connection:
            connection.execute("PRAGMA max_page_count = 1")
            connection.execute("CREATE TABLE more (words)")
            yield connection

    monkeypatch.setattr(Study, "transaction", without_room)
    with pytest.raises(InputError, match=r"folder for temporary files.*full") as refused:
        project.archive(tmp_path / "a.zip")
    assert "study.sqlite" not in str(refused.value)
    assert not (tmp_path / "a.zip").exists()


def test_the_next_run_clears_a_killed_comparisons_temporary_study(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    script = "import os, docsieve.workflows.units as u; kept = u.study_in(None); os._exit(0)"
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"TMPDIR": str(tmp_path)})
    (abandoned,) = tmp_path.rglob("study.sqlite")
    study, kept = study_in(None)
    assert study.file.exists()
    assert not abandoned.exists()
    del kept
    assert not list(tmp_path.iterdir())


def test_an_archive_is_not_blamed_for_a_full_temporary_folder(tmp_path, monkeypatch):
    corpus = ds.Corpus.from_pandas(pd.DataFrame({"text": ["Oil rose."] * 5}))
    ds.Project.create(tmp_path / "study", corpus, "oil", encoder="none").archive(tmp_path / "a.zip")

    def without_room(source, target):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("shutil.copyfileobj", without_room)
    with pytest.raises(InputError, match=r"folder for temporary files.*No space"):
        Study(tmp_path / "a.zip")
