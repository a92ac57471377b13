import shlex
import sys

import pytest
import typer

from docsieve import doctor
from docsieve.cli.doctor import doctor as command
from docsieve.rbridge import session


@pytest.mark.r
def test_a_whole_set_up_needs_no_mending():
    findings = {finding.part: finding for finding in doctor.examine()}
    assert all(findings[part].ok for part in ("Python packages", "rpy2", "R", "quanteda"))
    assert findings["quanteda"].found == session.require("quanteda")
    assert doctor.install_line() == ""


def test_missing_and_old_packages_get_one_line(monkeypatch, capsys):
    wanted = ["numpy>=999", "pandas>=2", "absent>=1", "elsewhere; python_version < '3'"]
    monkeypatch.setattr(doctor, "_requirements", lambda extra: ["absent"] if extra else wanted)
    assert shlex.split(doctor.install_line()) == [
        sys.executable,
        *("-m", "pip", "install", "numpy>=999", "absent>=1"),
    ]
    with pytest.raises(typer.Exit) as ended:
        command()
    assert ended.value.exit_code == 1
    assert "does not fit, no absent" in capsys.readouterr().out


def test_an_optional_part_may_be_missing(monkeypatch, capsys):
    monkeypatch.setattr(doctor, "_requirements", lambda extra: ["absent"] if extra else ["numpy"])
    command()
    assert "MISSING  torch: no absent\n         Only needed for BERT" in capsys.readouterr().out
