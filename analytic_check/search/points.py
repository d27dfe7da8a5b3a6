"""Points worth trying."""

import math
import random
from fractions import Fraction
from functools import lru_cache

from analytic_check.numbers import Box, Interval, Point, last_place


@lru_cache(maxsize=4)
def generic_point(box: Box, seed: int) -> Point:
    """A point with few digits that is unlikely to be special."""
    generator = random.Random(seed)
    return tuple(_short(side, Fraction(generator.randrange(1001, 9000), 10007)) for side in box)


def _short(side: Interval, share: Fraction) -> Fraction:
    if not side.width:
        return side.lo
    unit = last_place(side.width, 5)
    return round((side.lo + share * side.width) / unit) * unit


def clipped(point: Point, box: Box) -> Point:
    return tuple(min(max(x, side.lo), side.hi) for x, side in zip(point, box, strict=True))


def simplest(within: Interval) -> Fraction:
    """The rational with the least denominator in the range."""
    lo, hi = within
    if lo <= 0 <= hi:
        return Fraction(0)
    if hi < 0:
        return -simplest(Interval(-hi, -lo))
    terms = []
    while math.ceil(lo) > hi:
        terms.append(math.floor(lo))
        lo, hi = 1 / (hi - terms[-1]), 1 / (lo - terms[-1])
    value = Fraction(math.ceil(lo))
    for term in reversed(terms):
        value = term + 1 / value
    return value


def decimal_around(value: Fraction, digits: int) -> Interval:
    """A short range that is narrow to so many digits, with the value well inside."""
    return Interval(value, value).padded(digits + 2)
