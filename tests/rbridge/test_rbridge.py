import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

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
