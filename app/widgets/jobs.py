"""Long work, in threads of the server's own, so that it outlives a page reload."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from threading import Lock, Thread
from time import monotonic
from typing import Any

import streamlit as st

from docsieve.progress import Watcher, watched

_PATIENCE = 1.0  # seconds that a page waits before it shows progress instead

_jobs: dict[Hashable, "Job"] = {}
_lock = Lock()


class Job:
    """Work under way or done. ``version`` tells whether its result is still the one wanted."""

    def __init__(self, description: str, work: Callable[[], Any], version: Hashable) -> None:
        self.description, self.version = description, version
        self.future: Future[Any] = Future()
        self._watcher, self._started = Watcher(), monotonic()
        # A daemon, unlike an executor's thread, does not keep Ctrl-C from ending the server.
        Thread(target=self._run, args=[work], daemon=True).start()

    def _run(self, work: Callable[[], Any]) -> None:
        try:
            with watched(self._watcher):
                self.future.set_result(work())
        except Exception as error:
            self.future.set_exception(error)

    @property
    def succeeded(self) -> bool:
        """Whether it has ended without an error."""
        return self.future.done() and self.future.exception() is None

    @property
    def notes(self) -> list[str]:
        """What the work has said so far."""
        return self._watcher.notes

    @property
    def stopping(self) -> bool:
        """Whether it has been asked to end."""
        return self._watcher.stopping

    def stop(self) -> None:
        """Ask it to end. Only work that calls `stop_if_asked` does."""
        self._watcher.stopping = True

    def wait(self, seconds: float = _PATIENCE) -> bool:
        """Wait until it has run this long; whether it has ended."""
        return bool(wait([self.future], max(self._started + seconds - monotonic(), 0)).done)

    def progress(self) -> tuple[str, float | None]:
        """What to tell the user, and the share done of the current step, if that is known."""
        step, share = self._watcher.latest() or ("", None)
        detail = f" {step}: {share:.0%}." if step else ""
        return f"{self.description}…{detail} {monotonic() - self._started:.0f} s so far.", share

    def result(self) -> Any:
        """The result. Until there is one, the page ends here, with a progress bar."""
        if not self.wait():
            self.show_progress()
            st.stop()
        return self.future.result()

    def show_progress(self) -> None:
        """A bar that redraws the page when the work is done."""

        @st.fragment(run_every=0.5)
        def poll() -> None:
            if self.future.done():
                st.rerun()
            words, share = self.progress()
            st.progress(share or 0.0, words)
            st.caption("This goes on if you leave or reload the page.")

        poll()


def find(key: Hashable) -> Job | None:
    """The latest job under this key."""
    return _jobs.get(key)


def forget(key: Hashable) -> None:
    """Let the same work be started again."""
    _jobs.pop(key, None)


def start(
    key: Hashable,
    description: str,
    work: Callable[[], Any],
    version: Hashable = 0,
    *,
    alone: bool = False,
) -> Job:
    """The job under this key, which is started unless that version of it has been.

    Work that must run ``alone`` is not started while any version is under way.
    """
    with _lock:
        job = _jobs.get(key)
        if job is None or (job.version != version and (job.future.done() or not alone)):
            job = _jobs[key] = Job(description, work, version)
        return job
