"""Threads for compiled kernels.

Kernels release the GIL and work on fixed slices, so results do not depend on the number of
threads. numba's own thread pool is avoided: some of its back ends abort under a second caller
(Streamlit) and others clash with torch's OpenMP.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import copy_context
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Value = TypeVar("Value")

_MOST_LARGE = 4


def in_threads(
    work: Callable[[Item], Value], items: Iterable[Item], *, large: bool = False
) -> Iterator[Value]:
    """Yield ``work(item)`` in the order of ``items``, computed on every core.

    Of ``large`` items, which take much memory, only a few are worked on at once.
    """
    from joblib import cpu_count  # slow to import

    context = copy_context()  # so that notes go where the caller's do
    with ThreadPoolExecutor(min(cpu_count(), _MOST_LARGE) if large else cpu_count()) as pool:
        yield from pool.map(lambda item: context.copy().run(work, item), items)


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
