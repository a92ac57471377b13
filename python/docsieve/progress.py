"""Progress bars and notes on standard error."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from tqdm import tqdm

_shown = ContextVar("docsieve_progress_shown", default=True)


@contextmanager
def shown(on: bool) -> Iterator[None]:
    """Turn bars and notes on or off within a block."""
    token = _shown.set(on)
    try:
        yield
    finally:
        _shown.reset(token)


def say(message: str) -> None:
    """Print a note without disturbing a running bar."""
    if _shown.get():
        tqdm.write(message, file=sys.stderr)


def bar(
    description: str, items: Iterable[Any] | None = None, total: int | None = None, unit: str = "it"
) -> tqdm:
    """A bar that appears once the work proves slow, and redraws rarely in a log file."""
    pause = 1 if sys.stderr.isatty() else 15
    return tqdm(
        items,
        desc=description,
        total=total,
        unit=unit,
        unit_scale=unit != "it",
        leave=False,
        delay=pause,
        mininterval=pause / 2,
        maxinterval=60,
        disable=not _shown.get(),
    )
