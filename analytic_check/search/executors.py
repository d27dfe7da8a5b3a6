"""Where tasks run: in this process, in a pool of processes, or on a Dask cluster.

Whatever comes back is a proposal, which the caller must check. A task whose worker fails is run here instead.
"""

import logging
import math
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import Context
from functools import cache
from numbers import Integral
from typing import Any, TypeVar

from analytic_check import budget, host, limits
from analytic_check.errors import InputError

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

CONNECT_SECONDS = 5.0
_POLL_SECONDS = 0.1
_ROLL_CALL_SECONDS = 1.0


class Executor:
    """Without `submit`, it runs every task in this process. So it does once `has_workers` says no."""

    def __init__(
        self,
        workers: int = 1,
        submit: Callable[..., Any] | None = None,
        has_workers: Callable[[], bool] = lambda: True,
        preload: Callable[[Any], None] = lambda function: None,
    ) -> None:
        self.workers, self._submit, self._has_workers = workers, submit, has_workers
        self.preload = preload  # starts the workers on importing a function that will soon be mapped

    @property
    def is_local(self) -> bool:
        return self._submit is None

    def map(self, function: Callable[[Task], Outcome], tasks: Iterable[Task]) -> Iterator[Outcome]:
        """The outcomes in order. The function must be importable by name. Raises OutOfTime at the deadline."""
        tasks = list(tasks)
        futures = [self._started(function, task) for task in tasks]
        for task, future in zip(tasks, futures, strict=True):
            budget.tick()
            returned = self._awaited(future) if future is not None else None
            yield returned[0] if returned else function(task)

    def _started(self, function: Callable[[Task], Outcome], task: Task) -> Any:
        try:
            return self._submit(_in_worker, function, task, budget.remaining()) if self._submit else None
        except Exception:
            self._submit = None  # the pool or the cluster is gone
            return None

    def _awaited(self, future: Any) -> tuple[Any] | None:
        """The outcome in a tuple, or None if it will not come."""
        patience, roll_call = _POLL_SECONDS, time.monotonic() + _ROLL_CALL_SECONDS
        while self._submit or future.done():
            was_done = future.done()
            try:
                return (future.result(timeout=max(min(patience, budget.remaining()), 0.001)),)
            except TimeoutError:
                # Dask fetches a finished result within the timeout, and starts afresh at each call.
                patience *= 4 if was_done else 1
            except Exception:
                return None
            budget.tick()
            if patience > 4 * CONNECT_SECONDS:
                return None
            if time.monotonic() > roll_call:
                self._submit = self._submit if self._has_workers() else None
                roll_call = time.monotonic() + _ROLL_CALL_SECONDS
        return None


def _in_worker(function: Callable[[Task], Outcome], task: Task, seconds: float) -> Outcome:
    def run() -> Outcome:
        with budget.within(None if math.isinf(seconds) else seconds):
            return function(task)

    # Arb's precision belongs to the whole process, so a worker's threads must take turns.
    with _ONE_AT_A_TIME:
        return Context().run(run)


_ONE_AT_A_TIME = threading.Lock()


def _prepare_process(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A parent that is killed cannot stop its workers."""
    while os.getppid() == parent:
        time.sleep(_POLL_SECONDS)
    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))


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
    """Unlike multiprocessing, loky neither copies a process that has threads nor runs the user's script again."""
    from loky import ProcessPoolExecutor

    one_thread = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    with host.cleaning_up_before_termination():
        pool = ProcessPoolExecutor(jobs, initializer=_prepare_process, initargs=(os.getpid(),), env=one_thread)

        def submit(*call: Any) -> Any:
            with _interrupts_blocked():
                return pool.submit(*call)

        @cache
        def preload(function: Callable[..., Any]) -> None:
            with suppress(Exception):  # `map` deals with a broken pool
                for _ in range(jobs):
                    submit(id, function)

        try:
            yield Executor(jobs, submit, preload=preload)
        finally:
            pool.shutdown(kill_workers=True)


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """Where there are signal masks, a worker inherits this one, so Ctrl-C cannot reach it while it is importing."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # starting it later would clear the mask
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    if not isinstance(address, str) or not address.strip():
        raise InputError(f"a scheduler's address is text such as tcp://127.0.0.1:8786, not {address!r}")
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: install it with pip install distributed") from None
    with _quiet_dask():
        try:
            client = Client(address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            raise InputError(f"no Dask scheduler answers at {address!r} ({str(error)[:120]})") from None
        with closing(client):
            try:
                client.wait_for_workers(1, timeout=CONNECT_SECONDS)
            except OSError:
                raise InputError(f"the Dask scheduler at {address!r} has no workers") from None

            def has_workers() -> bool:
                try:
                    return bool(client.nthreads(callback_timeout=min(CONNECT_SECONDS, max(budget.remaining(), 0.001))))
                except Exception:
                    return False

            yield Executor(len(client.nthreads()), lambda *call: client.submit(*call, pure=False), has_workers)


@contextmanager
def _quiet_dask() -> Iterator[None]:
    """Failures are handled here, and the library never prints. The last thread to leave restores the first level."""
    log = logging.getLogger("distributed")
    with host.SETTINGS:
        _log_levels.append(log.level)
        log.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        with host.SETTINGS:
            log.setLevel(_log_levels.pop())


_log_levels: list[int] = []
