"""Lower bounds: the violation at single points."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from analytic_check.backends.arrays import Enclosures
from analytic_check.backends.choice import Arithmetic
from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run
from analytic_check.numbers import Interval, Point


@dataclass(frozen=True)
class Reaches(Proposition):
    """f is defined at x, and its violation of the relations there is at least lo."""

    f: Node
    x: Point
    relations: tuple[str, ...]
    lo: Fraction


@rule(Reaches)
def by_value(goal: Reaches, bits: int, arithmetic: Arithmetic) -> tuple[()]:
    """An enclosure of the violation at x starts at lo or above."""
    with arithmetic.at(bits) as enclosures:
        (there,) = at_points(goal.f, goal.relations, enclosures, [goal.x])
    require(there is not None and there.lo >= goal.lo, "the violation at x is not shown to reach lo")
    return ()


def at_points(h: Node, relations: Sequence[str], e: Enclosures, points: Sequence[Point]) -> list[Interval | None]:
    """An enclosure of the violation at each point, or None where h is not shown to be defined."""
    values = e.ends(run(h, e, {build.inputs(len(points[0])): e.points(points)}))
    rows = [_of_row(values[start : start + h.size], relations) for start in range(0, len(values), h.size)]
    return rows * (len(points) // len(rows))  # a constant has one row


def _of_row(row: Sequence[Interval | None], relations: Sequence[str]) -> Interval | None:
    parts = [Interval(Fraction(0), Fraction(0))]
    for value, relation in zip(row, relations, strict=True):
        if value is None:
            return None
        parts += [value] * (relation != ">=") + [Interval(-value.hi, -value.lo)] * (relation != "<=")
    return Interval(max(part.lo for part in parts), max(part.hi for part in parts))
