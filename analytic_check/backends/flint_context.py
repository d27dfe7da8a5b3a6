"""python-flint has one precision and one series length for the whole process, so our threads take turns to set them.

A turn passes to a waiting thread at `budget.tick()`, so that no call waits for the whole of another. Between turns
the host's settings are in place.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import flint

from analytic_check import budget
from analytic_check.errors import Disturbed

_TURN_SECONDS = 0.01
_POLL_SECONDS = 0.001

_Settings = tuple[int, int]  # ctx.prec and ctx.cap


class _FlintContext:
    def __init__(self, ctx: Any) -> None:
        self._ctx = ctx
        self._owner: int | None = None
        self._host = self._ours = (ctx.prec, ctx.cap)
        self._lock, self._queue = threading.Lock(), threading.Lock()
        self._wanted_since = 0.0
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forget_other_threads)

    @contextmanager
    def using(self, bits: int | None = None, length: int | None = None) -> Iterator[None]:
        """Raises Disturbed if the host is seen to have changed a setting meanwhile."""
        if self._owner == threading.get_ident():
            outer = self._ours
            self._install((bits or outer[0], length or outer[1]))
            try:
                yield
            finally:
                if self._owner == threading.get_ident():
                    self._install(outer)
            return
        self._acquire(behind_others=False)
        try:
            self._install((bits or self._ours[0], length or self._ours[1]))
            with budget.on_tick(self._pass_turn):
                yield
        finally:
            if self._owner == threading.get_ident():
                self._release()

    def _install(self, settings: _Settings) -> None:
        ctx, expected = self._ctx, self._ours
        prec, cap = found = ctx.prec, ctx.cap
        if found != expected:
            # These are the host's new settings, and it gets them back.
            self._host = (self._host[0] if prec == expected[0] else prec, self._host[1] if cap == expected[1] else cap)
        ctx.prec, ctx.cap = self._ours = settings
        if found != expected:
            raise budget.noted(Disturbed())

    def _acquire(self, behind_others: bool) -> None:
        if behind_others or not self._lock.acquire(blocking=False):
            with self._queue:
                self._wanted_since = time.monotonic()
                # A blocking wait would take the lock at every release, and cost a switch of threads each time.
                while not self._lock.acquire(blocking=False):
                    time.sleep(_POLL_SECONDS)
        self._owner = threading.get_ident()
        self._host = self._ours = (self._ctx.prec, self._ctx.cap)

    def _release(self) -> None:
        try:
            self._install(self._ours)
        finally:
            self._ctx.prec, self._ctx.cap = self._host
            self._owner = None
            self._lock.release()

    def _pass_turn(self) -> None:
        is_due = self._queue.locked() and time.monotonic() > self._wanted_since + _TURN_SECONDS
        if is_due and self._owner == threading.get_ident():
            settings = self._ours
            try:
                self._release()
            finally:
                self._acquire(behind_others=True)
                self._install(settings)

    def _forget_other_threads(self) -> None:
        self._queue = threading.Lock()
        if self._owner != threading.get_ident():
            self._owner, self._lock = None, threading.Lock()


using = _FlintContext(flint.ctx).using


def whole(series: Any, length: int) -> Any:
    """Arb cuts each result at a global length, which any thread can change, and reads zeros past the cut.

    A series records its cut and hands it on, so check that record before reading a coefficient or a length.
    """
    if series.prec < length:
        raise budget.noted(Disturbed())
    return series
