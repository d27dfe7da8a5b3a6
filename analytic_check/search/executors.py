"""What `jobs` and `scheduler` ask for: a pool of processes, or a Dask cluster."""

import logging
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from functools import cache
from numbers import Integral
from typing import Any

from analytic_check import budget, host, limits
from analytic_check.elaborate.workers import Executor, using
from analytic_check.errors import InputError

CONNECT_SECONDS = 5.0
_POLL_SECONDS = 0.1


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
    """The workers for all that runs inside. With a scheduler, the cluster decides the number of workers."""
    if isinstance(jobs, bool) or not isinstance(jobs, Integral) or not 1 <= int(jobs) <= limits.JOBS:
        raise InputError(f"the number of jobs is a whole number from 1 to {limits.JOBS}, not {jobs!r}")
    workers = (
        _cluster(scheduler) if scheduler is not None else _pool(int(jobs)) if jobs > 1 else nullcontext(Executor())
    )
    with workers as executor, using(executor):
        yield executor


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _pool(jobs: int) -> Iterator[Executor]:
    """Unlike multiprocessing, loky neither copies a process that has threads nor runs the user's script again."""
    jobs = min(jobs, _cores())  # more would only take turns
    one_thread = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")

    @cache
    def pool() -> Any:
        from loky import ProcessPoolExecutor

        started = ProcessPoolExecutor(jobs, initializer=_prepare_process, initargs=(os.getpid(),), env=one_thread)
        stack.callback(started.shutdown, kill_workers=True)
        return started

    def submit(*call: Any) -> Any:
        with _interrupts_blocked():
            return pool().submit(*call)

    with host.cleaning_up_before_termination(), ExitStack() as stack:
        yield Executor(jobs, submit)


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
