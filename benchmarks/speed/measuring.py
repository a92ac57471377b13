"""Wall time, CPU time and peak memory of a piece of work in a fresh process. Not for Windows."""

import multiprocessing
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

from benchmarks.tasks import sized

_laps: list[tuple[float, float]] = []


class Measurement(NamedTuple):
    """What the work returned, its seconds, and the peak resident memory of its largest process."""

    value: Any
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:.2f} s, {self.cpu:.2f} s of CPU, {self.megabytes:,.0f} MB"


def measure(work: Callable[..., Any], *arguments: Any) -> Measurement:
    """Call a top-level function in a fresh process. The subprocesses that it waits for count too.

    The times are those of its `timed` blocks if it has any. The memory is that of the whole call.
    A toy run saves the time of starting processes, and calls it in this one.
    """
    return sized(_in_fresh_process, _call)(work, arguments)


def has_r_package(name: str) -> bool:
    """Whether a peer is installed. If it is not, say that it is left out."""
    command = ["Rscript", "-e", f"find.package('{name}')"]
    if shutil.which("Rscript") and subprocess.run(command, capture_output=True).returncode == 0:
        return True
    print(f"R's {name} is not installed, and is left out.")
    return False


def _in_fresh_process(work: Callable[..., Any], arguments: tuple[Any, ...]) -> Measurement:
    # On Linux a spawned process inherits its parent's peak; one forked from a bare server does not.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([])
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(_call, work, arguments).result()


@contextmanager
def timed() -> Iterator[None]:
    """Mark the part of the work that counts, so as to leave out imports and loading."""
    wall, cpu = time.perf_counter(), _cpu_seconds()
    yield
    _laps.append((time.perf_counter() - wall, _cpu_seconds() - cpu))


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _call(work: Callable[..., Any], arguments: tuple[Any, ...]) -> Measurement:
    _laps.clear()
    with timed():
        value = work(*arguments)
    wall, cpu = map(sum, zip(*(_laps[:-1] or _laps), strict=True))
    processes = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    peak = max(resource.getrusage(who).ru_maxrss for who in processes)
    return Measurement(value, wall, cpu, peak * (1 if sys.platform == "darwin" else 1024) / 1e6)
