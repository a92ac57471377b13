"""Progress bars and notes: on standard error, or for another thread to show."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from tqdm import tqdm

from docsieve.errors import DocsieveError
from docsieve.messages import harmless, worded


@dataclass
class Watcher:
    """The notes and the bars of work that is `watched`."""

    notes: list[str] = field(default_factory=list)
    bars: list[tqdm] = field(default_factory=list)
    stopping: bool = False

    def latest(self) -> tuple[str, float] | None:
        """What is under way, and the share of it that is done."""
        running = [bar for bar in self.bars if not bar.disable and bar.total]
        return (running[-1].desc, min(running[-1].n / running[-1].total, 1)) if running else None


_shown = ContextVar("docsieve_progress_shown", default=True)
_watcher: ContextVar[Watcher | None] = ContextVar("docsieve_progress_watcher", default=None)


@contextmanager
def watched(watcher: Watcher) -> Iterator[None]:
    """Within a block, bars and notes go to the watcher and are not printed."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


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
    if watcher := _watcher.get():
        watcher.notes.append(message)
    elif _shown.get():
        tqdm.write(harmless(worded(message)), file=sys.stderr)


def stop_if_asked() -> None:
    """End watched work at its watcher's wish, as Ctrl-C would end any other."""
    if (watcher := _watcher.get()) and watcher.stopping:
        raise DocsieveError("Stopped. Finished work is kept.", kind="stopped")


def duration(seconds: float) -> str:
    """A length of time, in round words."""
    for unit, length in (("hour", 3600), ("minute", 60)):
        if seconds >= 1.5 * length:
            return f"{seconds / length:,.0f} {unit}s"
    return f"{seconds:.0f} seconds" if seconds >= 1.5 else "1 second"


class _DelayedBar(tqdm):
    """A note redraws every bar. One that is drawn before its delay is over would never be wiped."""

    def display(self, msg: str | None = None, pos: int | None = None) -> Any:
        return self.format_dict["elapsed"] >= self.delay and super().display(msg, pos)


def bar(
    description: str, items: Iterable[Any] | None = None, total: int | None = None, unit: str = "it"
) -> tqdm:
    """A bar that appears once the work proves slow, and redraws rarely in a log file."""
    if watcher := _watcher.get():
        watcher.bars.append(tqdm(items, description, total, file=io.StringIO(), mininterval=0.3))
        return watcher.bars[-1]
    pause = 1 if sys.stderr.isatty() else 15
    return _DelayedBar(
        items,
        desc=harmless(description),
        total=total,
        unit=unit,
        unit_scale=unit != "it",
        leave=False,
        delay=pause,
        mininterval=pause / 2,
        maxinterval=60,
        disable=not _shown.get(),
    )
