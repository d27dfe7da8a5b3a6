"""Polytopes in exact arithmetic: bounds from multipliers."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from analytic_check.errors import require
from analytic_check.numbers import Box, Interval

Row = tuple[int, ...]  # the function row[0] + row[1:] . u
Multipliers = Mapping[int, Fraction]  # by the place of the half-space


@dataclass(frozen=True)
class Polytope:
    """The points of the box at which the row of each half-space is at least 0, and above 0 if it is strict."""

    box: Box
    half_spaces: tuple[Row, ...] = ()
    strict: tuple[bool, ...] = ()

    def sides_of(self, row: Row) -> tuple["Polytope", "Polytope"]:
        """Where the function is above 0, and the rest."""
        above = Polytope(self.box, (*self.half_spaces, reduced(row)), (*self.strict, True))
        return above, Polytope(self.box, (*self.half_spaces, reduced(negated(row))), (*self.strict, False))

    def cut(self, axis: int, at: Fraction) -> tuple["Polytope", "Polytope"]:
        """The lower part and the upper part. Each forgets the half-spaces that hold all of its box."""
        require(0 <= axis < len(self.box), "a cut is along no axis")
        lo, hi = self.box[axis]
        require(lo <= at <= hi, "a cut misses its region")
        lower, upper = (
            (*self.box[:axis], side, *self.box[axis + 1 :]) for side in (Interval(lo, at), Interval(at, hi))
        )
        return self._within(lower), self._within(upper)

    def _within(self, box: Box) -> "Polytope":
        whole = Polytope(box)
        kept = (
            np.flatnonzero(whole.maxima(-np.array(self.half_spaces, dtype=object).T) >= 0) if self.half_spaces else ()
        )
        return Polytope(box, tuple(self.half_spaces[i] for i in kept), tuple(self.strict[i] for i in kept))

    @cached_property
    def ends(self) -> tuple[np.ndarray, np.ndarray, int]:
        """The box's lower and upper ends as columns of integers, and their common denominator."""
        unit = math.lcm(*(end.denominator for side in self.box for end in side))
        ends = [[end.numerator * (unit // end.denominator) for end in side] for side in self.box]
        lo, hi = np.array(ends, dtype=object).T
        return lo[:, None], hi[:, None], unit

    def maxima(self, columns: np.ndarray) -> np.ndarray:
        """Each column's greatest value on the box, times a positive number."""
        lo, hi, unit = self.ends
        return columns[0] * unit + (columns[1:] * np.where(columns[1:] > 0, hi, lo)).sum(axis=0)

    def upper_bound(self, row: Row, multipliers: Multipliers) -> Fraction:
        """A bound on the function in the polytope, where adding multiples of its rows can only raise it."""
        scale = math.lcm(*(weight.denominator for weight in multipliers.values()))
        total, (lo, hi, unit) = [entry * scale for entry in row], self.ends
        for place, weight in multipliers.items():
            require(0 <= place < len(self.half_spaces), "a multiplier belongs to no half-space")
            require(weight.numerator >= 0, "a step has a negative multiplier")
            factor = weight.numerator * (scale // weight.denominator)
            total = [entry + factor * other for entry, other in zip(total, self.half_spaces[place], strict=True)]
        maximum = sum(slope * (hi if slope > 0 else lo)[j, 0] for j, slope in enumerate(total[1:]))
        return Fraction(total[0] * unit + maximum, scale * unit)

    def is_below(self, row: Row, multipliers: Multipliers, strictly: bool) -> bool:
        """The function is at most 0 in the polytope, or below 0."""
        upper_bound = self.upper_bound(row, multipliers)
        raised = any(weight > 0 and self.strict[place] for place, weight in multipliers.items())
        return upper_bound < 0 or (upper_bound == 0 and (raised or not strictly))

    def is_empty(self, multipliers: Multipliers) -> bool:
        return self.is_below((0,) * (len(self.box) + 1), multipliers, strictly=True)


def negated(row: Iterable[int]) -> Row:
    return tuple(-entry for entry in row)


def reduced(row: Row) -> Row:
    divisor = math.gcd(*row) or 1
    return tuple(entry // divisor for entry in row)
