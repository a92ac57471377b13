"""Work spread over a Dask cluster, when there is one, and otherwise done on this machine."""

import asyncio
import hashlib
import logging
import pickle
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import partial
from importlib.util import find_spec
from itertools import chain, islice
from typing import Any, TypeVar

from docsieve import __version__
from docsieve.errors import ClusterError, MissingDependencyError
from docsieve.progress import say, shown

Item = TypeVar("Item")
Value = TypeVar("Value")

_CONNECT_SECONDS = 10
_LOOK_SECONDS = 5  # between looks for workers, while no task finishes
_END: Any = object()
_RESUME = "What has finished is kept, and running this again resumes the rest."
_LOST = f"The connection to the Dask scheduler was lost. {_RESUME}"

_client: ContextVar[Any] = ContextVar("docsieve_dask_client", default=None)
_loaded = threading.local()  # learners are fitted in place, so threads must not share one


@contextmanager
def on_cluster(scheduler: str | None) -> Iterator[None]:
    """Within the block, `spread` uses the Dask scheduler at this address, if one is given."""
    if scheduler is None:
        yield
        return
    if not find_spec("distributed"):
        raise MissingDependencyError(
            "needs Dask.",
            'In a clone of docsieve, run: pip install ".[dask]"',
            argument="scheduler",
        )
    from distributed import Client

    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except TypeError as error:  # how Dask says that it has no TLS context
        if not str(scheduler).startswith("tls://"):
            raise
        raise ClusterError(
            f"The Dask scheduler at {scheduler} needs a certificate and a key, and none is set.",
            "Name their files in the environment variables DASK_DISTRIBUTED__COMM__TLS__CA_FILE, "
            "DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT and "
            "DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY.",
        ) from error
    except (OSError, ValueError) as error:
        raise ClusterError(
            f"No Dask scheduler answers at {scheduler}.",
            "Give {scheduler=} what `dask scheduler` printed, such as tcp://127.0.0.1:8786.",
        ) from error
    token = _client.set(client)
    logs = [logging.getLogger(name) for name in ("distributed.client", "tornado.application")]
    for log in logs:
        log.addFilter(_is_news)
    try:
        _await_threads(client)
        _check_workers(client)
        yield
    finally:
        _client.reset(token)
        client.close()
        for log in logs:
            log.removeFilter(_is_news)


def _is_news(record: logging.LogRecord) -> bool:
    """Dask logs a long traceback when it gives up on a scheduler, which a `ClusterError` says."""
    error = record.exc_info[1] if record.exc_info else None
    return not isinstance(error, asyncio.CancelledError | OSError)


def _await_threads(client: Any) -> int:
    """How many threads the workers have, once there is a worker."""
    try:
        while not (threads := sum(client.nthreads().values())):
            say(f"Waiting for a worker to join {client.scheduler.address}.")
            client.wait_for_workers(1)
    except OSError as error:
        raise ClusterError(_LOST) from error
    return threads


def _check_workers(client: Any) -> None:
    def version() -> str | None:  # local, so that a worker needs no docsieve to run it
        import importlib.util

        return __import__("docsieve").__version__ if importlib.util.find_spec("docsieve") else None

    for worker, found in client.run(version).items():
        if found != __version__:
            raise ClusterError(
                f"The worker {worker} has docsieve {found or 'not installed'}, and this is "
                f"{__version__}. Start the workers from the same environment."
            )


def is_clustered() -> bool:
    """Whether `spread` would send its work away."""
    return _client.get() is not None


def spread(
    work: Callable[[Item], Value], items: Iterable[Item], processes: int = 1
) -> Iterator[Value]:
    """Yield ``work(item)`` for each item as it finishes, taking items only a few ahead.

    Without a cluster the work is done here, or by this many further ``processes``. A process
    unpickles ``work`` once, so whatever that caches serves its later items too.
    """
    items = iter(items)
    first = list(islice(items, 2))
    items = chain(first, items)
    if not first or (not is_clustered() and (processes == 1 or len(first) == 1)):
        yield from map(work, items)
        return
    import cloudpickle

    packed = cloudpickle.dumps(work)
    key = hashlib.sha256(packed).hexdigest()
    if is_clustered():
        yield from _on_dask(_client.get(), key, packed, items)
    else:
        from joblib import Parallel, delayed

        # joblib takes further items in a thread of its own, where progress must be as it is here.
        items = iter(partial(copy_context().run, next, items, _END), _END)
        run = Parallel(processes, return_as="generator_unordered", batch_size=1)
        yield from run(delayed(_do)(key, packed, item) for item in items)


def _do(key: str, packed: bytes, item: Any) -> Any:
    if getattr(_loaded, "key", None) != key:
        _loaded.work, _loaded.key = pickle.loads(packed), key
    with shown(False):
        return _loaded.work(item)


def _on_dask(client: Any, key: str, packed: bytes, items: Iterator[Any]) -> Iterator[Any]:
    from distributed import KilledWorker
    from distributed.comm import CommClosedError

    executor, running = client.get_executor(pure=False), set[Future[Any]]()
    try:
        with warnings.catch_warnings():
            # Inputs go in tasks and are not scattered, so that Dask can remake a dead worker's.
            warnings.filterwarnings("ignore", "Sending large graph")
            shared = client.submit(bytes, packed, key=f"docsieve-{key}")
            while True:
                room = 2 * _await_threads(client) - len(running)
                fresh = islice(items, max(room, 0))
                running |= {executor.submit(_do, key, shared, item) for item in fresh}
                if not running:
                    return
                finished, running = wait(running, _LOOK_SECONDS, FIRST_COMPLETED)
                yield from (future.result() for future in finished)
    except KilledWorker as error:
        raise ClusterError(
            f"Several workers died on the same task, perhaps for want of memory. {_RESUME}"
        ) from error
    except (CancelledError, CommClosedError) as error:
        raise ClusterError(_LOST) from error
