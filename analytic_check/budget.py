"""A deadline that long loops check, so that a timeout or Ctrl-C stops them between two sound states."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import TypeVar

from analytic_check.errors import Disturbed, Interrupted, OutOfTime

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)
_interrupts: ContextVar[list[float] | None] = ContextVar("interrupts", default=None)
_searching: ContextVar[bool] = ContextVar("searching", default=False)
_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)
_on_tick: ContextVar[Callable[[], None] | None] = ContextVar("on_tick", default=None)
_stops: ContextVar[tuple[list[OutOfTime], ...]] = ContextVar("stops", default=())
_unshared: ContextVar[bool] = ContextVar("unshared", default=False)

T = TypeVar("T")

# After Ctrl-C searches stop at once, and what they found gets this long to be checked.
_GRACE_SECONDS = 5.0
_TRIES_IF_DISTURBED = 5


def remaining() -> float:
    deadline = _deadline.get()
    if interrupts := _interrupts.get():
        deadline = min(deadline, interrupts[0] + (0 if _searching.get() else _GRACE_SECONDS))
    return deadline - time.monotonic()


def tick() -> None:
    if hook := _on_tick.get():
        hook()
    if remaining() <= 0:
        raise noted(Interrupted() if _interrupts.get() else OutOfTime())


def spent() -> OutOfTime | None:
    """Why no further search can start, if none can."""
    return Interrupted() if _interrupts.get() else OutOfTime() if remaining() <= 0 else None


def noted(stop: OutOfTime) -> OutOfTime:
    """Tell those who are `watching` of a stop that is about to be raised."""
    for stops in _stops.get():
        stops[:] = [stop]
    return stop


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
def at_least(seconds: float) -> Iterator[None]:
    """Allow so many seconds, whatever the limit."""
    with _setting(_deadline, max(_deadline.get(), time.monotonic() + seconds)):
        yield


@contextmanager
def extended(seconds: float) -> Iterator[None]:
    """Allow at least so many seconds, after Ctrl-C too, to state what has been found."""
    with within(remaining()), at_least(seconds), _setting(_interrupts, None):
        yield


@contextmanager
def portion(share: float) -> Iterator[None]:
    """Give a stage a share of the time left, which leaves the rest for later stages."""
    with within(None if _unshared.get() else max(remaining(), 0) * share):
        yield


@contextmanager
def searching(share: float) -> Iterator[None]:
    """Give a search a share of the time left, which leaves the rest for checking what it finds."""
    with portion(share), _setting(_searching, True):
        yield


@contextmanager
def unshared() -> Iterator[None]:
    """For a second try, once every stage has had its share: each may now take all the time left."""
    with _setting(_unshared, True):
        yield


@contextmanager
def watching() -> Iterator[list[OutOfTime]]:
    """The list holds the latest stop of any stage inside, even if that stage caught it."""
    stops: list[OutOfTime] = []
    with _setting(_stops, (*_stops.get(), stops)):
        yield stops


@contextmanager
def on_tick(hook: Callable[[], None]) -> Iterator[None]:
    with _setting(_on_tick, hook):
        yield


def undisturbed(work: Callable[[], T]) -> T:
    """Do the work, and again if the host changes the arithmetic's settings under it."""
    for _ in range(_TRIES_IF_DISTURBED - 1):
        with suppress(Disturbed):
            return work()
    return work()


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
