"""The violation at single points."""

from collections.abc import Sequence
from fractions import Fraction

from analytic_check.backends.arrays import Enclosures
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run
from analytic_check.numbers import Interval, Point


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
