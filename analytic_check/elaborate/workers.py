"""Spreading the parts of a job over workers, which run the kernel and send back its facts.

Like the time limit, the workers belong to the context. A part whose worker fails, or is late, is done here instead.
"""

import math
import pickle
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import Context, ContextVar
from functools import partial
from typing import Any, TypeVar

from analytic_check import budget, host
from analytic_check.kernel import received, sent
from analytic_check.network.graph import Node

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

WORTH_SECONDS = 0.6  # of work done or foreseen, before workers are started
_POLL_SECONDS = 0.1
_ROLL_CALL_SECONDS = 1.0
_FETCH_SECONDS = 20.0
_LATE_SECONDS, _LATE_FACTOR = 3.0, 8  # a part is late after so long, plus so many times the slowest so far


class Executor:
    """Without `submit`, it runs every task in this process. So it does once `has_workers` says no."""

    def __init__(
        self, workers: int = 1, submit: Callable[..., Any] | None = None, has_workers: Callable[[], bool] = lambda: True
    ) -> None:
        self._workers, self._submit, self._has_workers = workers, submit, has_workers
        self._greetings: list[Any] = []  # once one is done, a worker has started and has imported what it needs
        self._spent = self._slowest = 0.0

    @property
    def workers(self) -> int:
        """How many parts can run at once."""
        return self._workers if self._submit else 1

    def map(self, function: Callable[[Task], Outcome], tasks: Iterable[Task]) -> Iterator[Outcome]:
        """The outcomes in order. The function must be importable by name. Raises OutOfTime at the deadline."""
        tasks = list(tasks)
        futures = [self._started(function, task) for task in tasks]
        for task, future in zip(tasks, futures, strict=True):
            budget.tick()
            returned = self._awaited(future, math.inf)
            yield returned[0] if returned else function(task)

    def spread(
        self,
        function: Callable[[Task], Outcome],
        parts: Sequence[Task],
        fits: Callable[[Task, Outcome], bool] = lambda part, outcome: True,
    ) -> Iterator[Outcome]:
        """Like `map`, for outcomes that hold facts. This process does the parts for as long as that is faster.

        It also does again each part whose outcome does not fit it.
        """
        away: dict[int, tuple[Any, set[Node]]] = {}
        try:
            for place, part in enumerate(parts):
                budget.tick()
                left, start = len(parts) - place - 1, time.monotonic()
                if left and not away and any(greeting.done() for greeting in self._greetings):
                    away = {k: self._sent(function, parts[k]) for k in range(place, len(parts))}
                returned = self._received(*away[place], partial(fits, part)) if away else None
                outcome = returned[0] if returned else function(part)
                seconds = time.monotonic() - start
                self._spent, self._slowest = self._spent + seconds, max(self._slowest, seconds)
                if self.workers > 1 and not self._greetings and self._spent + left * seconds >= WORTH_SECONDS:
                    self._greetings = list(filter(None, (self._started(id, function) for _ in range(self.workers))))
                if len(parts) > 4 * self.workers:
                    budget.progress(f"checked {place + 1} of {len(parts)} parts")
                yield outcome
        finally:
            for future, _ in away.values():
                with suppress(Exception):
                    if not future.done():
                        future.cancel()

    def _sent(self, function: Callable[[Task], Outcome], part: Task) -> tuple[Any, set[Node]]:
        try:
            content, graphs = sent((function, part))
            return self._started(_answered, pickle.dumps((content, graphs))), graphs
        except (pickle.PicklingError, AttributeError, TypeError, RecursionError):
            return None, set()

    def _received(self, future: Any, graphs: Collection[Node], fits: Callable[[Any], bool]) -> tuple[Any] | None:
        # Once one part has been late, nothing more is sent or waited for until a worker has answered again.
        is_alive = any(greeting.done() for greeting in self._greetings)
        returned = self._awaited(future, (_LATE_SECONDS + _LATE_FACTOR * self._slowest) * is_alive)
        if not returned:
            self._greetings = [] if is_alive and future and not future.done() else self._greetings
            return None
        with suppress(Exception):
            content, others = pickle.loads(returned[0])
            outcome = received(content, [*graphs, *others])
            return (outcome,) if fits(outcome) else None
        return None

    def _started(self, function: Callable[[Task], Outcome], task: Task) -> Any:
        try:
            return self._submit(_in_worker, function, task, budget.remaining()) if self._submit else None
        except Exception:
            self._submit = None  # the pool or the cluster is gone
            return None

    def _awaited(self, future: Any, seconds: float) -> tuple[Any] | None:
        """The outcome in a tuple, or None if it will not come in so many seconds."""
        patience, roll_call, late = _POLL_SECONDS, time.monotonic() + _ROLL_CALL_SECONDS, time.monotonic() + seconds
        while future is not None and (future.done() or (self._submit and time.monotonic() < late)):
            was_done = future.done()
            try:
                return (future.result(timeout=max(min(patience, budget.remaining()), 0.001)),)
            except TimeoutError:
                # Dask fetches a finished result within the timeout, and starts afresh at each call.
                patience *= 4 if was_done else 1
            except Exception:
                return None
            budget.tick()
            if patience > _FETCH_SECONDS:
                return None
            if time.monotonic() > roll_call:
                self._submit = self._submit if self._has_workers() else None
                roll_call = time.monotonic() + _ROLL_CALL_SECONDS
        return None


_current: ContextVar[Executor | None] = ContextVar("executor", default=None)


def current() -> Executor:
    return _current.get() or Executor()


@contextmanager
def using(executor: Executor) -> Iterator[Executor]:
    token = _current.set(executor)
    try:
        yield executor
    finally:
        _current.reset(token)


def _answered(message: bytes) -> bytes:
    content, held = pickle.loads(message)
    function, part = received(content, held)
    content, graphs = sent(function(part))
    return pickle.dumps((content, graphs - held))


def _in_worker(function: Callable[[Task], Outcome], task: Task, seconds: float) -> Outcome:
    def run() -> Outcome:
        with budget.within(None if math.isinf(seconds) else seconds):
            return function(task)

    host.keep_freed_memory()
    # Arb's precision belongs to the whole process, so a worker's threads must take turns.
    with _ONE_AT_A_TIME:
        return Context().run(run)


_ONE_AT_A_TIME = threading.Lock()
