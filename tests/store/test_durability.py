"""No acknowledged label is lost. The scripts fork, so that each child starts in milliseconds."""

import subprocess
import sys

import pytest

import docsieve as ds

PRELUDE = """
import os, random, resource, signal, sys, time, traceback
import docsieve as ds
project = ds.Project.open(sys.argv[1])

def fork_a_coder(coder, n_batches, before=lambda batch: None):
    if pid := os.fork():
        return pid
    try:
        for batch in range(n_batches):
            before(batch)
            ids = [str(2 * batch + 1), str(2 * batch + 2)]
            project.add_labels(dict.fromkeys(ids, True), coder)
            os.write(1, "".join(f"{coder} {doc_id}\\n" for doc_id in ids).encode())
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)
"""


@pytest.fixture
def project(tmp_path, small):
    return ds.Project.create(tmp_path, small)


def run(project, script):
    command = [sys.executable, "-c", PRELUDE + script, project.folder]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    return done


def stored(project):
    labels = ds.Project.open(project.folder).labels()
    return set(labels["coder"] + " " + labels["doc_id"])


def test_killed_at_random_moments_200_times(project):
    """Each wait starts as the coder starts to write, so that a slow machine gets that far too."""
    script = """
from docsieve.store.study import Study
transaction = Study.transaction

def announce_the_write(batch):
    if batch == doomed:
        Study.transaction = lambda study: os.write(telling, b"!") and transaction(study)

random.seed(0)
for round in range(200):
    (listening, telling), doomed = os.pipe(), int(round % 4 == 0)
    pid = fork_a_coder(f"coder{round}", 400, announce_the_write)
    os.close(telling)
    assert os.read(listening, 1)
    time.sleep(10 ** random.uniform(-4, -1.5))
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    os.close(listening)
    ds.Project.open(sys.argv[1])
"""
    acknowledged = set(run(project, script).stdout.splitlines())
    assert len(acknowledged) >= 100
    assert acknowledged <= stored(project)
    assert (project.labels().groupby("coder").size() % 2 == 0).all()


def test_four_processes_at_once(project):
    script = "for pid in [fork_a_coder(coder, 50) for coder in 'abcd']: os.waitpid(pid, 0)"
    assert set(run(project, script).stdout.splitlines()) == stored(project)
    assert len(project.labels()) == 400


def test_a_disk_with_no_room_gives_a_clear_error(project):
    project.add_labels({"1": True}, "ab")
    script = """
room = os.path.getsize(project.folder / "study.sqlite")
resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
try:
    project.add_labels({"2": True}, note="long " * 100_000)
except ds.errors.StudyError as error:
    print(error)
"""
    assert "Check that the disk has room" in run(project, script).stdout
    assert stored(project) == {"ab 1"}
