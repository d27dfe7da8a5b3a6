"""A deadline that long loops check, so that a timeout or Ctrl-C stops them between two sound states."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from analytic_check.errors import OutOfTime

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)
_interrupts: ContextVar[list[float] | None] = ContextVar("interrupts", default=None)
_searching: ContextVar[bool] = ContextVar("searching", default=False)
_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)

TIME_IS_UP = "the time limit was reached"

# After Ctrl-C searches stop at once, and what they found gets this long to be checked.
_GRACE_SECONDS = 5.0


def remaining() -> float:
    deadline = _deadline.get()
    if interrupts := _interrupts.get():
        deadline = min(deadline, interrupts[0] + (0 if _searching.get() else _GRACE_SECONDS))
    return deadline - time.monotonic()


def tick() -> None:
    if remaining() <= 0:
        raise OutOfTime("interrupted" if _interrupts.get() else TIME_IS_UP)


@contextmanager
def _setting(variable: ContextVar, value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@contextmanager
def within(seconds: float | None) -> Iterator[None]:
    """Stop after so many seconds, or sooner if an outer limit says so."""
    deadline = math.inf if seconds is None else time.monotonic() + seconds
    with _setting(_deadline, min(deadline, _deadline.get())):
        yield


@contextmanager
def searching(share: float) -> Iterator[None]:
    """Give a search a share of the time left, which leaves the rest for checking what it finds."""
    with within(max(remaining(), 0) * share), _setting(_searching, True):
        yield


@contextmanager
def catching_interrupt() -> Iterator[None]:
    """Make the first Ctrl-C act as a timeout. A second one raises KeyboardInterrupt as usual."""
    main_thread = threading.current_thread() is threading.main_thread()
    if not main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    interrupts: list[float] = []

    def note(*_: object) -> None:
        interrupts.append(time.monotonic())
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, note)
    try:
        with _setting(_interrupts, interrupts):
            yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


@contextmanager
def reporting_to(listener: Callable[[str], None]) -> Iterator[None]:
    with _setting(_listener, listener):
        yield


def progress(message: str) -> None:
    """Tell whoever listens how long work is going. Nobody does unless the command line is running."""
    if listener := _listener.get():
        listener(message)
