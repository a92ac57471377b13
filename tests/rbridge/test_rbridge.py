import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

import docsieve as ds
from docsieve.errors import MissingDependencyError, RError
from docsieve.rbridge import session


class Fatal:
    def __reduce__(self):
        return os._exit, (1,)  # ends the worker as it reads the request


def count(text="oil oil"):
    return ds.build_dfm([text], min_docs=1, engine="quanteda").counts.sum()


@pytest.mark.r
def test_r_stays_out_of_this_process_and_serves_any_thread():
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(count, ["oil", "oil oil", "oil\0oil oil"])) == [1, 2, 3]
    assert "rpy2.rinterface" not in sys.modules


@pytest.mark.r
def test_an_r_error_and_a_crash_are_exceptions():
    with pytest.raises(RError, match="texts"):
        session.call("count_features")
    with pytest.raises(RError, match="stopped unexpectedly"):
        session.call("count_features", texts=Fatal())
    assert count() == 2


@pytest.mark.r
def test_a_worker_that_died_while_idle_is_replaced():
    count()
    session._worker.process.kill()
    session._worker.process.wait()
    assert count() == 2


@pytest.mark.r
def test_an_interrupt_at_an_idle_prompt_spares_the_next_call():
    count()
    worker = session._worker.process
    worker.send_signal(signal.SIGINT)
    assert count() == 2
    assert worker.poll() is None


@pytest.mark.r
def test_a_missing_package_says_how_to_install_it():
    with pytest.raises(MissingDependencyError, match=r'install.packages\("absent"\)'):
        session.require("absent")


def test_without_r(monkeypatch, tmp_path):
    session.stop()
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("R_HOME", raising=False)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    assert ds.build_dfm(["oil"], engine="auto").engine == "native"
    with pytest.raises(MissingDependencyError, match=r"R was not found. Install it"):
        count()


def with_rpy2(monkeypatch, folder, **modules):
    """Stands in for what rpy2 does on a machine that the tests cannot have."""
    session.stop()
    (folder / "rpy2").mkdir()
    for name, source in {"__init__": "", **modules}.items():
        (folder / "rpy2" / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder))


@pytest.mark.parametrize(
    ("reason", "remedy"),
    [
        ("symbol 'R_getVar' not found in library 'libR.so'", r"R 4\.5 .*rinterface<3\.6\.6"),
        ("cannot load library 'libR.so'", "cannot load library 'libR.so'\nCheck that R_HOME"),
    ],
)
def test_an_r_that_rpy2_cannot_load_is_not_blamed_on_memory(reason, remedy, monkeypatch, tmp_path):
    with_rpy2(monkeypatch, tmp_path, rinterface=f"raise OSError({reason!r})")
    monkeypatch.setenv("R_HOME", str(tmp_path))
    with pytest.raises(RError, match=remedy):
        session.call("count_features", texts=["oil " * 100_000])
    assert session.resolve_engine("auto", "quanteda") == "native"


def test_windows_finds_r_in_its_registry(monkeypatch, tmp_path):
    registry = SimpleNamespace(r_home_from_registry=lambda: r"C:\Program Files\R\R-4.5.1")
    with_rpy2(monkeypatch, tmp_path, rinterface="raise OSError('it was tried')")
    monkeypatch.setitem(sys.modules, "rpy2.situation", registry)
    monkeypatch.setattr("platform.system", lambda: "Windows")
    monkeypatch.setattr("shutil.which", lambda name, path: None)
    monkeypatch.delenv("R_HOME", raising=False)
    with pytest.raises(RError, match="it was tried"):
        session.require("base")
    registry.r_home_from_registry = lambda: None
    with pytest.raises(MissingDependencyError, match="R was not found"):
        session.require("base")
