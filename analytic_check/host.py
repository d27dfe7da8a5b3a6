"""Borrowing what belongs to the whole process, signal handlers and other libraries' settings, and giving it back."""

import gc
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache

# Held while warnings filters or matplotlib's settings are changed. Their own context managers put back what they
# found, which in overlapping threads is another thread's change.
SETTINGS = threading.RLock()

_TERMINATING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@cache
def keep_freed_memory() -> None:
    """Only for a process that works for us. By default, and more so under Dask, glibc gives freed arrays back to the
    system at once, and getting them again can take as long as the arithmetic on them."""
    if sys.platform == "linux":
        import ctypes

        with suppress(OSError, AttributeError):
            for setting, megabytes in ((-1, 128), (-3, 32)):  # M_TRIM_THRESHOLD and M_MMAP_THRESHOLD
                ctypes.CDLL(None).mallopt(setting, megabytes << 20)


@contextmanager
def handling(numbers: Iterable[int], handler: Callable[[int], None]) -> Iterator[None]:
    """Handle these signals for a while, unless they are ignored. Only the main thread can."""
    with ExitStack() as restore:
        for number in numbers if threading.current_thread() is threading.main_thread() else ():
            if (earlier := signal.getsignal(number)) not in (None, signal.SIG_IGN):
                restore.callback(signal.signal, number, earlier)
                signal.signal(number, lambda received, _frame: handler(received))
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl-C and SIGTERM take effect once this short piece of work is done."""
    received: list[int] = []
    try:
        with handling([signal.SIGINT, *_TERMINATING], received.append):
            yield
    finally:
        for number in received:
            signal.raise_signal(number)


@contextmanager
def cleaning_up_before_termination() -> Iterator[None]:
    """A signal that would end the process at once unwinds this block first."""
    received: list[int] = []

    def unwind(number: int) -> None:
        received.append(number)
        raise SystemExit(128 + number)

    try:
        with handling([number for number in _TERMINATING if signal.getsignal(number) is signal.SIG_DFL], unwind):
            yield
    finally:
        for number in received:
            # No exit handler will run, so threads that were told to stop get a moment to let go of what they hold.
            time.sleep(0.2)
            gc.collect()
            signal.raise_signal(number)
