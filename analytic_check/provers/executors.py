"""Where tasks run: in this process, in a pool of processes, or on a Dask cluster.

Whatever comes back is a proposal, which the caller must check. A task whose worker fails is run here instead.
"""

import logging
import math
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from contextvars import Context
from numbers import Integral
from typing import Any, TypeVar

from analytic_check import budget, limits
from analytic_check.errors import InputError

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

CONNECT_SECONDS = 5.0
_POLL_SECONDS = 0.1


class Executor:
    """Without `submit`, it runs every task in this process."""

    def __init__(self, workers: int = 1, submit: Callable[..., Any] | None = None) -> None:
        self.workers, self._submit = workers, submit

    @property
    def is_local(self) -> bool:
        return self._submit is None

    def map(self, function: Callable[[Task], Outcome], tasks: Iterable[Task]) -> Iterator[Outcome]:
        """The outcomes in order. The function must be importable by name. Raises OutOfTime at the deadline."""
        tasks = list(tasks)
        futures = [self._started(function, task) for task in tasks]
        try:
            for task, future in zip(tasks, futures, strict=True):
                budget.tick()
                returned = _awaited(future) if future is not None else None
                yield returned[0] if returned else function(task)
        finally:
            for future in futures:
                if future is not None and not future.done():
                    future.cancel()

    def _started(self, function: Callable[[Task], Outcome], task: Task) -> Any:
        try:
            return self._submit(_in_worker, function, task, budget.remaining()) if self._submit else None
        except Exception:
            self._submit = None  # the pool or the cluster is gone
            return None


def _awaited(future: Any) -> tuple[Any] | None:
    while True:
        try:
            return (future.result(timeout=_POLL_SECONDS),)
        except TimeoutError:
            if future.done() and future.exception() is not None:
                return None
        except Exception:
            return None
        budget.tick()


def _in_worker(function: Callable[[Task], Outcome], task: Task, seconds: float) -> Outcome:
    def run() -> Outcome:
        with budget.within(None if math.isinf(seconds) else seconds):
            return function(task)

    # Arb's precision belongs to the whole process, so a worker's threads must take turns.
    with _ONE_AT_A_TIME:
        return Context().run(run)


_ONE_AT_A_TIME = threading.Lock()


def _prepare_process() -> None:
    from threadpoolctl import threadpool_limits

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    threadpool_limits(1)


@contextmanager
def executor_for(jobs: int = 1, scheduler: str | None = None) -> Iterator[Executor]:
    """What --jobs and --scheduler ask for. With a scheduler, the cluster decides the number of workers."""
    if isinstance(jobs, bool) or not isinstance(jobs, Integral) or not 1 <= int(jobs) <= limits.JOBS:
        raise InputError(f"the number of jobs is a whole number from 1 to {limits.JOBS}, not {jobs!r}")
    if scheduler is None and jobs == 1:
        yield Executor()
    else:
        with _pool(int(jobs)) if scheduler is None else _cluster(scheduler) as executor:
            yield executor


@contextmanager
def _pool(jobs: int) -> Iterator[Executor]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    # Forking starts at once and does not run the user's script again, but it is only safe without other threads.
    method = "fork" if sys.platform == "linux" and threading.active_count() == 1 else "spawn"
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context(method), _prepare_process)
    try:
        yield Executor(jobs, pool.submit)
    finally:
        for process in list((pool._processes or {}).values()):
            process.terminate()
        pool.shutdown(cancel_futures=True)


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    if not isinstance(address, str) or not address.strip():
        raise InputError(f"a scheduler's address is text such as tcp://127.0.0.1:8786, not {address!r}")
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: install it with pip install 'analytic-check[dask]'") from None
    log = logging.getLogger("distributed")
    level = log.level
    log.setLevel(logging.CRITICAL)  # failures are handled here, and the library never prints
    try:
        try:
            client = Client(address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            raise InputError(f"no Dask scheduler answers at {address!r} ({str(error)[:120]})") from None
        with closing(client):
            try:
                client.wait_for_workers(1, timeout=CONNECT_SECONDS)
            except OSError:
                raise InputError(f"the Dask scheduler at {address!r} has no workers") from None
            yield Executor(len(client.nthreads()), lambda *call: client.submit(*call, pure=False))
    finally:
        log.setLevel(level)
