"""The lower bound on the largest violation: the best point so far, and what the kernel will accept of it."""

from collections.abc import Sequence
from fractions import Fraction

from analytic_check.backends.choice import AUTO
from analytic_check.errors import NotProved
from analytic_check.kernel import Field
from analytic_check.network.calculus import has_corner, needs_no_negative
from analytic_check.network.graph import Node, products, walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Interval, Point, has_text, round_down
from analytic_check.search.points import simplest
from analytic_check.theories.bounds import at_points
from analytic_check.theories.covers import PRECISIONS


class LowerBound:
    def __init__(self, problem: Problem, box: Box, digits: int, tol: Fraction | None) -> None:
        self.problem, self.digits, self.tol = problem, digits, tol
        self.lo, self.x, self.bits = Fraction(0), tuple(map(simplest, box)), PRECISIONS[0]
        order = walk(problem.h)
        self._ladder = [bits for bits in PRECISIONS if _is_allowed(bits, problem.h)]
        self._is_cheap = products(order) < 5000
        self._is_rational = not any(
            not has_corner(node) if node.op == "apply" else needs_no_negative(node) for node in order
        )

    def offer(self, points: Sequence[Point], promising: bool = False) -> None:
        """Unless it is `promising`, a large network is not pursued far below float64's noise."""
        for bits in self._ladder if promising or self._is_cheap else self._ladder[:3]:
            if not (points := [point for point in points if all(map(has_text, point))]):
                return
            with AUTO.at(bits) as enclosures:
                values = at_points(self.problem.h, self.problem.relations, enclosures, points)
            for point, value in zip(points, values, strict=True):
                if value is not None and (lo := self._stated(value)) > self.lo and has_text(lo):
                    self.lo, self.x, self.bits = lo, point, bits
            points = [point for point, value in zip(points, values, strict=True) if not self._is_settled(value)]

    def target(self, gap: Fraction) -> Fraction:
        """An upper bound that would end the search."""
        return self.tol if self.tol is not None else round_down((1 + gap) * self.lo, self.digits + 1)

    def exceeds_tol(self) -> bool:
        return self.tol is not None and self.lo > self.tol

    def _is_settled(self, value: Interval | None) -> bool:
        if value is None or (self.tol is not None and self.lo <= self.tol < value.hi and value.width):
            return False
        return value.hi <= self.lo or value.width * 10**self.digits <= value.lo

    def _stated(self, value: Interval) -> Fraction:
        """Short, and with room for another arithmetic's rounding unless there is none."""
        if not value.width and self._is_rational and round_down(value.lo, self.digits) == value.lo:
            return value.lo
        lo = round_down(value.lo * (1 - Fraction(1, 10 ** (self.digits + 2))), self.digits)
        if self.tol is not None and lo <= self.tol < value.lo:
            return self.tol + round_down((value.lo - self.tol) / 2, 1)
        return lo


def _is_allowed(bits: int, h: Node) -> bool:
    """The kernel refuses a precision that is too costly for a graph of this size."""
    try:
        Field(bits, "bits").bits(h)
    except NotProved:
        return False
    return True
