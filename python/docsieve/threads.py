"""Threads for compiled kernels.

Kernels release the GIL and work on fixed slices, so results do not depend on the number of
threads. numba's own thread pool is avoided: some of its back ends abort under a second caller
(Streamlit) and others clash with torch's OpenMP.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Value = TypeVar("Value")


def in_threads(work: Callable[[Item], Value], items: Iterable[Item]) -> Iterator[Value]:
    """Yield ``work(item)`` in the order of ``items``, computed on every core."""
    from joblib import cpu_count  # slow to import

    with ThreadPoolExecutor(cpu_count()) as pool:
        yield from pool.map(work, items)


def one_blas_thread() -> AbstractContextManager[object]:
    """Within the block, BLAS keeps to one thread.

    Its threads spin while they wait, which slows many small products tenfold on a busy machine,
    and their number changes the last digits.
    """
    return _libraries().limit(limits=1, user_api="blas")


@cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401 - SciPy loads a BLAS of its own

    return ThreadpoolController()
