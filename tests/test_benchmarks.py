"""Every benchmark script runs, at the size that ``--toy`` gives it. They share this process."""

import os
import runpy
import sys
from pathlib import Path
from unittest.mock import patch

import pytest

ROOT = Path(__file__).parents[1]
NEED_TORCH = {"learning.finetuned", "speed.learner"}
SCRIPTS = [
    f"{file.parent.name}.{file.stem}"
    for file in sorted(ROOT.glob("benchmarks/*/*.py"))
    if "__main__" in file.read_text("utf-8")
]


@pytest.mark.parametrize(
    "script", [pytest.param(s, marks=[pytest.mark.torch] * (s in NEED_TORCH)) for s in SCRIPTS]
)
def test_a_script_prints_its_figures(script, tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(ROOT)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [script, "--toy"])
    with patch.dict(os.environ):
        os.environ.pop("DOCSIEVE_DATA", None)
        runpy.run_module(f"benchmarks.{script}", run_name="__main__", alter_sys=True)
    assert any(map(str.isdigit, capsys.readouterr().out))


def test_work_is_measured_in_a_fresh_process(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    with patch.object(sys, "argv", ["script", "--toy"]):  # the size that modules keep
        from benchmarks.speed.measuring import measure

    run = measure(os.getpid)
    assert run.value != os.getpid()
    assert run.megabytes > 1
