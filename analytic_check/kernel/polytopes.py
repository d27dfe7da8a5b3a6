"""Polytopes in exact arithmetic: bounds from multipliers, and volumes."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property

import numpy as np

from analytic_check import budget, limits
from analytic_check.errors import require
from analytic_check.kernel.fields import Field
from analytic_check.numbers import Box, Interval

Row = tuple[int, ...]  # the function row[0] + row[1:] . u
Multipliers = Mapping[int, Fraction]  # by the place of the wall; none is negative


@dataclass(frozen=True)
class Polytope:
    """The points of the box at which each wall is at least 0, and above 0 if it is strict."""

    box: Box
    walls: tuple[Row, ...] = ()
    strict: tuple[bool, ...] = ()

    def sides_of(self, row: Row) -> tuple["Polytope", "Polytope"]:
        """Where the function is above 0, and the rest."""
        above = Polytope(self.box, (*self.walls, _reduced(row)), (*self.strict, True))
        return above, Polytope(self.box, (*self.walls, _reduced(negated(row))), (*self.strict, False))

    def cut(self, axis: int, at: Fraction) -> tuple["Polytope", "Polytope"]:
        """The lower part and the upper part. Each forgets the walls that no longer reach it."""
        lo, hi = self.box[axis]
        require(lo <= at <= hi, "a cut misses its region")
        lower, upper = (
            (*self.box[:axis], side, *self.box[axis + 1 :]) for side in (Interval(lo, at), Interval(at, hi))
        )
        return self._within(lower), self._within(upper)

    def _within(self, box: Box) -> "Polytope":
        whole = Polytope(box)
        kept = np.flatnonzero(whole.peaks(-np.array(self.walls, dtype=object).T) >= 0) if self.walls else ()
        return Polytope(box, tuple(self.walls[i] for i in kept), tuple(self.strict[i] for i in kept))

    @cached_property
    def _ends(self) -> tuple[np.ndarray, np.ndarray, int]:
        unit = math.lcm(*(end.denominator for side in self.box for end in side))
        lo, hi = np.array([[int(end * unit) for end in side] for side in self.box], dtype=object).T
        return lo[:, None], hi[:, None], unit

    def peaks(self, columns: np.ndarray) -> np.ndarray:
        """Each column's greatest value on the box, times a positive number."""
        lo, hi, unit = self._ends
        return columns[0] * unit + (columns[1:] * np.where(columns[1:] > 0, hi, lo)).sum(axis=0)

    def ceiling(self, row: Row, multipliers: Multipliers) -> Fraction:
        """A bound on the function in the polytope, where adding multiples of the walls can only raise it."""
        scale = math.lcm(*(weight.denominator for weight in multipliers.values()))
        total = np.array(row, dtype=object) * scale
        for place, weight in multipliers.items():
            total += np.array(self.walls[place], dtype=object) * (weight.numerator * (scale // weight.denominator))
        return Fraction(self.peaks(total[:, None])[0], scale * self._ends[2])

    def is_below(self, row: Row, multipliers: Multipliers, strictly: bool) -> bool:
        """The function is at most 0 in the polytope, or below 0."""
        ceiling = self.ceiling(row, multipliers)
        raised = any(weight > 0 and self.strict[place] for place, weight in multipliers.items())
        return ceiling < 0 or (ceiling == 0 and (raised or not strictly))

    def is_empty(self, multipliers: Multipliers) -> bool:
        return self.is_below((0,) * (len(self.box) + 1), multipliers, strictly=True)

    def read_multipliers(self, field: Field) -> Multipliers:
        pairs = (item.items(2) for item in field.items())
        multipliers = {place.integer(0, len(self.walls) - 1): weight.number() for place, weight in pairs}
        require(all(weight >= 0 for weight in multipliers.values()), f"{field.path} has a negative multiplier")
        return multipliers

    def volume(self) -> Interval:
        """Exact, unless that takes too much work. Then it is all that the box tells."""
        if not set(self.walls).isdisjoint(negated(wall) for wall in self.walls if any(wall[1:])):
            return Interval(Fraction(0), Fraction(0))
        used = [j for j in range(len(self.box)) if any(wall[j + 1] for wall in self.walls)]
        # In the coordinates of a unit cube, whose faces through the origin add nothing to Lasserre's sum.
        lo, hi, unit = self._ends
        rows = [
            (wall[0] * unit + np.dot(wall[1:], lo[:, 0]), *(wall[j + 1] * (hi[j, 0] - lo[j, 0]) for j in used))
            for wall in self.walls
        ]
        for axis in np.eye(len(used), dtype=int).tolist():
            rows += [(0, *axis), (1, *negated(axis))]
        whole = math.prod((side.width for side in self.box), start=Fraction(1))
        try:
            share = _lasserre(rows, len(used))
        except _TooMuchWork:
            return Interval(Fraction(0), whole)
        return Interval(share * whole, share * whole)


def negated(row: Iterable[int]) -> Row:
    return tuple(-entry for entry in row)


def _reduced(row: Row) -> Row:
    divisor = math.gcd(*row) or 1
    return tuple(entry // divisor for entry in row)


class _TooMuchWork(Exception):
    pass


def _lasserre(rows: list[Row], dimension: int) -> Fraction:
    """A bounded polytope is a signed sum of cones from the origin over its faces, each listed once."""
    work = 0

    def of_rows(rows: list[Row], dimension: int) -> Fraction:
        if any(row[0] < 0 and not any(row[1:]) for row in rows):
            return Fraction(0)
        walls = [row for row in rows if any(row[1:])]
        if dimension == 1:
            lo = max(Fraction(-offset, slope) for offset, slope in walls if slope > 0)
            return max(min(Fraction(-offset, slope) for offset, slope in walls if slope < 0) - lo, Fraction(0))
        return of_walls(frozenset(map(_reduced, walls)), dimension) if dimension else Fraction(1)

    @cache
    def of_walls(walls: frozenset[Row], dimension: int) -> Fraction:
        nonlocal work
        budget.tick()
        work += len(walls) ** 2 * dimension
        if work > limits.POLYTOPE_WORK or dimension > limits.NESTING // 2:
            raise _TooMuchWork
        total = Fraction(0)
        for face in (wall for wall in walls if wall[0]):
            # The face's equation removes one coordinate, which projects the face.
            j = next(j for j in range(1, dimension + 1) if face[j])
            size, sign, others = abs(face[j]), 1 if face[j] > 0 else -1, [k for k in range(dimension + 1) if k != j]
            projected = [tuple(wall[k] * size - face[k] * wall[j] * sign for k in others) for wall in walls]
            total += Fraction(face[0], size) * of_rows(projected, dimension - 1)
        return total / dimension

    return of_rows(rows, dimension)
