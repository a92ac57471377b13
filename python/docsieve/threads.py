"""Threads for compiled kernels.

Kernels release the GIL and work on fixed slices, so results do not depend on the number of
threads. numba's own thread pool is avoided: some of its back ends abort under a second caller
(Streamlit) and others clash with torch's OpenMP.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import cpu_count

Item = TypeVar("Item")
Value = TypeVar("Value")


def in_threads(work: Callable[[Item], Value], items: Iterable[Item]) -> Iterator[Value]:
    """Yield ``work(item)`` in the order of ``items``, computed on every core."""
    with ThreadPoolExecutor(cpu_count()) as pool:
        yield from pool.map(work, items)
