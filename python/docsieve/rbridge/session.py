"""The Python end of the bridge: one worker process, started on first use.

R runs outside this process because embedded R fails on a second thread, can clash with torch's
OpenMP, and takes its host down when it crashes.
"""

import atexit
import os
import pickle
import platform
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from docsieve.errors import MissingDependencyError, RError

# Variables for the worker alone. An R session that hosts this Python names its libraries here.
environment: dict[str, str] = {}
# stm multiplies many tiny matrices; on a busy machine BLAS threads slow it tenfold.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


def _check_installed(path: str) -> None:
    """Look for R where rpy2 will: in R_HOME, on the path, and in the registry of Windows."""
    has_r = bool(os.environ.get("R_HOME") or shutil.which("R", path=path))
    ask_registry = not has_r and platform.system() == "Windows"
    if (has_r or ask_registry) and find_spec("rpy2") is None:
        raise MissingDependencyError(
            'Reaching R needs rpy2. Run pip install "rpy2>=3.6", or use the native engine.'
        )
    if ask_registry:
        from rpy2.situation import r_home_from_registry

        has_r = bool(r_home_from_registry())
    if not has_r:
        raise MissingDependencyError(
            "R was not found. Install it from r-project.org and put it on the PATH (or set "
            "R_HOME), or use the native engine."
        )


def _start_error(reason: str) -> RError:
    if "R_getVar" in reason:  # the first that rpy2 asks for of the functions that came with R 4.5
        return RError(
            "This rpy2 needs R 4.5 or newer, and the R that it found is older. Update R, or run "
            'pip install "rpy2>=3.6" "rpy2-rinterface<3.6.6", or use the native engine.'
        )
    return RError(
        f"rpy2 cannot load R: {reason}\nCheck that R_HOME, if set, names R's folder. After a "
        "change of R, install rpy2 again. Or use the native engine."
    )


class _Worker:
    def __init__(self) -> None:
        # The folder of this Python comes last, for a conda environment that was not activated.
        path = os.pathsep.join([os.environ.get("PATH", ""), str(Path(sys.executable).parent)])
        _check_installed(path)
        self.log = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the worker
        self.process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            env=os.environ | environment | _ONE_THREAD | {"PATH": path},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # Windows would open one
        )

    def exchange(self, request: object, on_output: Callable[[str], object]) -> tuple[str, Any]:
        assert self.process.stdin
        assert self.process.stdout
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            while (reply := pickle.load(self.process.stdout))[0] == "output":
                on_output(reply[1])
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            self.log.seek(0)
            last_words = self.log.read()[-500:].decode(errors="replace").strip()
            raise RError(
                "The R process stopped unexpectedly; it may have run out of memory. Try again, "
                f"or use the native engine.\n{last_words}".strip()
            ) from error
        if reply[0] == "no_start":
            raise _start_error(reply[1])
        return reply

    def stop(self) -> None:
        self.process.kill()
        with suppress(OSError, ValueError):
            self.process.communicate()
        self.log.close()


_lock = threading.RLock()
_worker: _Worker | None = None


def call(
    function: str, on_output: Callable[[str], object] = lambda text: None, **arguments: Any
) -> dict[str, Any]:
    """Run a function of ``bridge.R``. ``on_output`` receives what R prints meanwhile."""
    global _worker
    with _lock:
        if _worker and _worker.process.poll() is not None:
            stop()
        _worker = _worker or _Worker()
        try:
            kind, content = _worker.exchange((function, arguments), on_output)
        except BaseException:
            stop()  # after an interrupt, R would still be busy with the old request
            raise
    if kind == "error":
        raise RError(f"R reported: {content}")
    return content


@atexit.register
def stop() -> None:
    """End the worker. The next call starts another."""
    global _worker
    worker, _worker = _worker, None
    if worker:
        worker.stop()


def require(package: str) -> str:
    """The version of an R package, or an error that says how to install what is missing."""
    version = call("package_version_of", package=package)["version"][0]
    if not version:
        raise MissingDependencyError(
            f'The R package {package} is not installed. Run install.packages("{package}") in R, '
            "or use the native engine."
        )
    return version


def resolve_engine(engine: str, package: str) -> str:
    """Turn ``auto`` into the R package if it can be used, else into ``native``."""
    if engine != "native":
        try:
            require(package)
        except (MissingDependencyError, RError):
            if engine != "auto":
                raise
        else:
            return package
    return "native"
