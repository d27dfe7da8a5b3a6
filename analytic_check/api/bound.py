"""`ac.bound`."""

from copy import deepcopy
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from analytic_check import budget
from analytic_check.api.enclosure import Enclosure, ends_of
from analytic_check.api.network import problem_of
from analytic_check.api.result import Result, reading, resolved, time_limit
from analytic_check.errors import InputError, OutOfTime, printable
from analytic_check.kernel import Json
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Point, brief, round_up, to_text
from analytic_check.readers.values import read_box, read_number, read_ranges
from analytic_check.search.answer import Answer
from analytic_check.search.bounds.bound import Bounds, BoundSearch
from analytic_check.search.executors import executor_for
from analytic_check.wording.numerals import box_words, point_words


def bound(
    h: Any,
    box: Any,
    gap: Any = "0.01",
    tol: Any = None,
    volume: Any = None,
    timeout: float | None = 60,
    jobs: int = 1,
    scheduler: str | None = None,
) -> "BoundResult":
    """Enclose the largest violation on the box until hi <= (1 + gap) lo, or until it is within `tol` or beyond it.

    `volume` also encloses the share of the box on which the violation is at most that number.

    >>> found = bound("tanh(x) - x", box=(-1, 1)).max_violation
    >>> float(found.lo), found.hi <= found.lo * Fraction("1.01")
    (0.238405, True)
    """
    gap = _not_negative(gap, "the gap")
    tol = None if tol is None else _not_negative(tol, "the tolerance")
    eps = None if volume is None else _not_negative(volume, "the threshold of the volume")
    with time_limit(timeout):
        try:
            with reading():
                problem, sides = _question(resolved(h), box)
        except OutOfTime as stop:
            share = None if eps is None else Answer.failed(stop)
            return BoundResult(None, (), Bounds.unknown(stop), gap, tol, eps, share)
        with executor_for(jobs, scheduler) as executor:
            search = BoundSearch(problem, sides, gap, tol, executor)
            with budget.searching(1 if eps is None else 0.5):
                found = search.resume()
            share = None if eps is None else _measured(problem, sides, eps, gap, found)
            if share and found.was_stopped and not budget.spent() and (further := search.resume()).claims:
                found = further
    return BoundResult(problem, sides, found, gap, tol, eps, share)


def _question(h: Any, box: Any) -> tuple[Problem, Box]:
    # An expression need not mention its last inputs, so the box says how many there are.
    ranges = read_ranges(box)
    problem = problem_of(h, len(ranges))
    sides = read_box(ranges, problem.inputs)
    if missing := [name for name, tensor in problem.weights.items() if not tensor.args]:
        raise InputError(f"the weights {missing[0]!r} have no value: give values with net.with_weights(...)")
    _ = problem.h  # writing out derivatives is part of reading
    return problem, sides


def _not_negative(value: Any, what: str) -> Fraction:
    try:
        number = read_number(value)
    except InputError as error:
        raise InputError(f"{what}: {error}") from None
    if number < 0:
        raise InputError(f"{what} cannot be negative, but it is {brief(number)}")
    return number


def _measured(problem: Problem, box: Box, eps: Fraction, gap: Fraction, found: Bounds) -> Answer:
    from analytic_check.search.volume.volume import measure

    try:
        return measure(problem, box, eps, gap, earlier=found.claims)
    except OutOfTime as error:
        return Answer.failed(error)


@dataclass(frozen=True)
class MaxViolation:
    """The violation at x is at least `lo`, and nowhere more than `hi`, which is None while no bound is proved."""

    lo: Fraction
    hi: Fraction | None
    x: Point


class BoundResult(Result):
    """`within_tol` is None if no tolerance was given, or if the question stayed open."""

    def __init__(
        self,
        problem: Problem | None,
        box: Box,
        found: Bounds,
        gap: Fraction,
        tol: Fraction | None,
        eps: Fraction | None,
        share: Answer | None,
    ) -> None:
        super().__init__([*found.claims, share.claim if share else None])
        self.problem, self.box, self.tol, self.eps, self.cells = problem, box, tol, eps, found.cells
        nothing: Json = {"max_violation": {"lo": "0", "hi": None, "x": []}}
        self._statement, self._share = found.claims[-1].statement if found.claims else nothing, share
        answer = self._statement["max_violation"]
        hi = None if answer["hi"] is None else Fraction(answer["hi"])
        self.max_violation = MaxViolation(Fraction(answer["lo"]), hi, tuple(map(Fraction, answer["x"])))
        self.within_tol: bool | None = self._statement.get("within_tol")
        self.singularity: str | None = self._statement.get("singularity")
        self.reason = found.reason or None
        self._measured: Json = share.claim.statement if share and share.claim else {"volume": {"lo": "0", "hi": "1"}}
        self.volume = Enclosure(*ends_of(self._measured["volume"])) if share else None
        self.tends_to_zero: bool | None = self._measured.get("tends_to_zero")
        self._gap = gap

    @property
    def _is_bounded(self) -> bool:
        if self.tol is not None:
            return self.within_tol is not None
        return "gap" in self._statement or self.singularity is not None

    @property
    def decided(self) -> bool:
        return self._is_bounded and (self.volume is None or self.volume.hi - self.volume.lo <= self._gap)

    def to_json(self) -> Json:
        printed = {"max_violation": self._statement["max_violation"], "singularity": self.singularity}
        if self.tol is not None:
            printed["within_tol"] = self.within_tol
        if self._share:
            printed |= {"volume": self._measured["volume"], "tends_to_zero": self.tends_to_zero}
            printed |= {"rate": self._measured.get("rate"), "volume_reason": self._share.reason or None}
        return deepcopy({**printed, "cells": self.cells, "reason": self.reason})

    def __str__(self) -> str:
        if "box" not in self._statement:
            return f"undecided: {self.reason}"
        answer, found = self._statement["max_violation"], self.max_violation
        lines = [f"largest violation on {box_words(self._statement['box'])}: {self._range()}"]
        if found.lo:
            lines.append(f"  the lower bound is reached at x = {point_words(answer['x'])}")
        if self.tol is not None:
            verdict = {True: "yes", False: "no", None: "undecided"}[self.within_tol]
            lines.append(f"  at most {to_text(self.tol)}: {verdict}")
        if self.reason:
            lines.append(f"  {'undecided: ' * (not self.singularity)}{printable(self.reason)}")
        if self._share and self.volume and self.eps is not None:
            share = self._measured["volume"]
            size = f"exactly {share['lo']}" if self.volume.lo == self.volume.hi else "from {lo} to {hi}".format(**share)
            lines.append(f"share of the box with a violation of at most {to_text(self.eps)}: {size}")
            lines += ["  it tends to 0 with that threshold"] * bool(self.tends_to_zero)
            if rate := self._measured.get("rate"):
                root = f"^(1/{rate['order']})" * (rate["order"] != 1)
                lines.append(f"  for every threshold eps it is at most {rate['constant']} eps{root}")
            lines += [f"  {self._share.reason}"] * bool(self._share.reason)
        return "\n".join(lines + self._about())

    def _range(self) -> str:
        lo, hi = self.max_violation.lo, self.max_violation.hi
        if hi is None:
            return f"at least {to_text(lo)}, with no upper bound shown"
        if lo == hi:
            return f"exactly {to_text(lo)}"
        return f"from {to_text(lo)} to {to_text(hi)}" + (
            f" (gap {brief(100 * (hi / lo - 1), 2, round_up)}%)" if lo else ""
        )
