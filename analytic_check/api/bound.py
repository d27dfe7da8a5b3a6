"""`ac.bound`."""

from copy import deepcopy
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from analytic_check import budget
from analytic_check.api.enclosure import Enclosure, ends_of
from analytic_check.api.network import Network, Residual
from analytic_check.api.result import Result, reading, resolved, time_limit
from analytic_check.api.subjects import problem_of, residual_of
from analytic_check.errors import InputError, OutOfTime, printable
from analytic_check.kernel import Json, Side, are_rational
from analytic_check.network.formula import Formula, comparisons, with_sides
from analytic_check.network.graph import walk
from analytic_check.network.problem import Model, Problem
from analytic_check.numbers import Box, Point, brief, round_up, to_text
from analytic_check.options import option
from analytic_check.readers.constants import read_exact_box, read_exact_ranges
from analytic_check.readers.expressions import inputs_used
from analytic_check.readers.values import comes_from, items_of, read_number
from analytic_check.search.answer import Answer
from analytic_check.search.bounds.bound import BoundSearch
from analytic_check.search.bounds.outcome import Bounds
from analytic_check.search.domains.boxes import window
from analytic_check.search.executors import executor_for
from analytic_check.wording.domains import scope_words
from analytic_check.wording.notation import input_words, with_input_words
from analytic_check.wording.numerals import point_words


def bound(
    h: Any,
    box: Any,
    gap: Any = "0.01",
    tol: Any = None,
    volume: Any = None,
    timeout: float | None = 60,
    jobs: int = 1,
    scheduler: str | None = None,
    *,
    assume: Any = None,
    constraint: Any = None,
    output: Any = None,
    names: Any = None,
    let: Any = None,
    free: Any = None,
    example: Any = None,
) -> "BoundResult":
    """Enclose the largest violation on the box until hi <= (1 + gap) lo, or until it is within `tol` or beyond it.

    `volume` also encloses the share of the box on which the violation is at most that number.
    `assume` is a formula, or a list of them: the domain is the part of the box where all hold.
    With `constraint`, h is a network, and it and the keywords after it are as for `audit`.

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
                h = residual_of(resolved(h), constraint, example, output, names, let, free)
                problem, ends, hypotheses = _question(h, box, assume)
                is_plain = are_rational(*ends) and not hypotheses
                if eps is not None and not is_plain:
                    raise InputError(
                        f"{option('volume')} cannot be combined with exact or infinite ends, or {option('assume')}"
                    )
        except OutOfTime as stop:
            share = None if eps is None else Answer.failed(stop)
            return BoundResult(None, (), Bounds.unknown(stop), gap, tol, eps, share)
        sides, has_logic = window(ends), isinstance(h, Residual) and h._has_logic
        with executor_for(jobs, scheduler):
            if not is_plain:
                from analytic_check.search.domains.bound import ScopeBoundSearch
                from analytic_check.theories.domains import Scope

                found = ScopeBoundSearch(problem, Scope(ends, hypotheses), gap, tol).resume()
                return BoundResult(problem, sides, found, gap, tol, None, None, has_logic)
            search = BoundSearch(problem, sides, gap, tol)
            with budget.searching(1 if eps is None else 0.5):
                found = search.resume()
            share = None if eps is None else _measured(problem, sides, eps, gap, found)
            if share and found.was_stopped and not budget.spent() and (further := search.resume()).claims:
                found = further
    return BoundResult(problem, sides, found, gap, tol, eps, share, has_logic)


def _question(h: Any, box: Any, assume: Any) -> tuple[Problem, tuple[Side, ...], tuple[Formula, ...]]:
    # An expression need not mention its last inputs, so the box says how many there are.
    ranges, assumed = read_exact_ranges(box), [assume] if isinstance(assume, str) else items_of(assume) or []
    texts = [text for text in (h, *assumed) if isinstance(text, str)] if assumed and isinstance(h, str) else []
    problem = problem_of(h, max([len(ranges), *(map(inputs_used, texts) if len(ranges) == 1 else ())]))
    sides = h.network._sides(ranges) if isinstance(h, Residual) else read_exact_box(ranges, problem.inputs)
    hypotheses = _hypotheses(h, problem, assume)
    if missing := [name for name, tensor in problem.weights.items() if not tensor.args]:
        raise InputError(f"the weights {missing[0]!r} have no value: give values with net.with_weights(...)")
    _ = problem.h  # writing out derivatives is part of reading
    for formula in hypotheses:
        with_sides(formula, problem.written_out)
    return problem, sides, hypotheses


def _hypotheses(h: Any, problem: Problem, assume: Any) -> tuple[Formula, ...]:
    if assume is None or items_of(assume) == []:
        return ()
    if isinstance(h, Network | Residual):
        network = h.network if isinstance(h, Residual) else h
    else:
        is_sympy = comes_from(h, "sympy")
        network = (
            Network.from_expressions(h, problem.inputs) if is_sympy else Network(Model(problem.network, problem.inputs))
        )
    hypotheses = network.hypotheses(assume)
    parts = walk(*(comparison.residual for formula in hypotheses for comparison in comparisons(formula)))
    if problem.network != network.model.output and any(node.op == "call" for node in parts):
        raise InputError("a hypothesis can use y only if the constraint does; write both with net.y, or as text")
    return hypotheses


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
        has_logic: bool = False,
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
        self.unbounded: bool = self._statement.get("unbounded", False)
        self.reason = with_input_words(problem, found.reason) or None
        self._measured: Json = share.claim.statement if share and share.claim else {"volume": {"lo": "0", "hi": "1"}}
        self.volume = Enclosure(*ends_of(self._measured["volume"])) if share else None
        self.tends_to_zero: bool | None = self._measured.get("tends_to_zero")
        self._gap, self._has_logic = gap, has_logic

    @property
    def _is_bounded(self) -> bool:
        if self.tol is not None:
            return self.within_tol is not None
        return "gap" in self._statement or self.singularity is not None or self.unbounded

    @property
    def decided(self) -> bool:
        return self._is_bounded and (self.volume is None or self.volume.hi - self.volume.lo <= self._gap)

    def to_json(self) -> Json:
        printed = {"max_violation": self._statement["max_violation"], "singularity": self.singularity}
        printed |= {"unbounded": True} if self.unbounded else {}
        if self.tol is not None:
            printed["within_tol"] = self.within_tol
        if self._share:
            printed |= {"volume": self._measured["volume"], "tends_to_zero": self.tends_to_zero}
            printed |= {"rate": self._measured.get("rate"), "volume_reason": self._share.reason or None}
        return deepcopy({**printed, "cells": self.cells, "reason": self.reason})

    def __str__(self) -> str:
        if "box" not in self._statement or not self.problem:
            return f"undecided: {self.reason}"
        answer, found = self._statement["max_violation"], self.max_violation
        lines = [f"largest violation on {scope_words(self._statement, self.problem)}: {self._range()}"]
        if found.lo:
            lines.append(f"  the lower bound is reached at {input_words(self.problem)} = {point_words(answer['x'])}")
        if self.tol is not None:
            verdict = {True: "yes", False: "no", None: "undecided"}[self.within_tol]
            lines.append(f"  at most {to_text(self.tol)}: {verdict}")
        if self.reason:
            lines.append(f"  {'undecided: ' * (not self.singularity and not self._is_bounded)}{printable(self.reason)}")
        if self._has_logic:
            lines.append("  a violation of 0 allows the equality that a strict relation rules out; `audit` checks that")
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
        if self.unbounded:
            return "it has no finite bound"
        if hi is None:
            return f"at least {to_text(lo)}, with no upper bound shown"
        if lo == hi:
            return f"exactly {to_text(lo)}"
        return f"from {to_text(lo)} to {to_text(hi)}" + (
            f" (gap {brief(100 * (hi / lo - 1), 2, round_up)}%)" if lo else ""
        )
