"""Rational boxes around and inside a box with exact or infinite ends."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from analytic_check.kernel import Claim, End, Field, Side, read_constant, read_ends
from analytic_check.network.graph import Node
from analytic_check.numbers import INFINITY, Box, Interval
from analytic_check.readers.constants import enclosure_of

_DIGITS = 20
_RADII = (4, 64, 10**4, 10**9)


def around(end: End, digits: int = _DIGITS) -> Interval:
    """A constant lies strictly inside this range, and any other end is the range."""
    if not isinstance(end, Node):
        return Interval(end, end)
    value, unit = enclosure_of(end, 4 * digits + 200), Fraction(1, 10**digits)
    return Interval(-unit, unit) if value.holds(Fraction(0)) and value.width < unit else value.padded(digits)


def outer_box(sides: Sequence[Side]) -> Box:
    return tuple(Interval(around(lo).lo, around(hi).hi) for lo, hi in sides)


def is_bounded(sides: Sequence[Side]) -> bool:
    return not any(isinstance(end, float) for side in sides for end in side)


def window(sides: Sequence[Side], radius: int = _RADII[0]) -> Box:
    """A bounded box inside, unless a side is too short to hold one. An infinite end is cut this far out."""
    box = []
    for first, last in sides:
        lo, hi = around(first).hi, around(last).lo
        start = min(hi, Fraction(0)) - radius if lo == -INFINITY else lo
        end = max(lo, Fraction(0)) + radius if hi == INFINITY else hi
        box.append(Interval(min(start, end), max(start, end)))
    return tuple(box)


def windows(sides: Sequence[Side]) -> Iterator[Box]:
    yield from dict.fromkeys(window(sides, radius) for radius in _RADII)


def range_to_draw(claim: Claim) -> Interval:
    """For a claim on zeros: a bounded range that holds all that it lists."""
    if "range" in claim.evidence:
        return Field(claim.evidence["range"], "range").range()
    statement = Field(claim.statement, "statement")
    far = max(map(abs, statement["singularity"].enclosure())) if "singularity" in statement else 0
    lo, hi = statement["on"].items(2)
    return window([read_ends(lo, hi, read_constant)], math.ceil(2 * far) + _RADII[0])[0]
