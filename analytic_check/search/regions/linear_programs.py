"""Linear programs over a polytope. HiGHS proposes a vertex, and exact pivots finish, so no region is too thin."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from analytic_check import budget
from analytic_check.numbers import Interval, Point, to_text
from analytic_check.theories.regions import Multipliers, Polytope, Row

HIGHS_FROM = 10  # with fewer inputs, all the exact pivots together cost less than one call of HiGHS


@dataclass(frozen=True)
class Optimum:
    """Without a point, the multipliers show that the polytope's closure is empty."""

    point: Point | None
    multipliers: Multipliers


class Program:
    """Over the closure of a polytope. Its rows are the planes, and then the lower and upper face of each side."""

    def __init__(self, polytope: Polytope) -> None:
        from flint import fmpq_mat

        self.polytope, self.size, self._matrix = polytope, len(polytope.box), fmpq_mat
        self.rows = list(polytope.half_spaces)
        for (lo, hi), axis in zip(polytope.box, np.eye(self.size, dtype=object), strict=True):
            self.rows += [(-lo.numerator, *(axis * lo.denominator)), (hi.numerator, *(axis * -hi.denominator))]
        self._all = fmpq_mat(self.rows)

    def maximise(self, objective: Row) -> Optimum:
        """The dual simplex method. A basis is a vertex's rows, whose multipliers cancel the objective's slope."""
        half_spaces, n, slope = len(self.polytope.half_spaces), self.size, self._matrix([[-c for c in objective[1:]]])
        basis = self._proposed(objective, slope) or [half_spaces + 2 * j + (objective[j + 1] > 0) for j in range(n)]
        while True:
            budget.tick()
            inverse = self._matrix([self.rows[i][1:] for i in basis]).inv()
            vertex = (inverse * self._matrix([[-self.rows[i][0]] for i in basis])).entries()
            slacks = (self._all * self._matrix(n + 1, 1, [1, *vertex])).entries()
            weights = (slope * inverse).entries()
            # Taking the first row here, and the first of equal ratios below, rules out cycles.
            broken = next((i for i, slack in enumerate(slacks) if slack < 0), None)
            if broken is None:
                return Optimum(tuple(map(_fraction, vertex)), self._of_half_spaces(basis, weights))
            parts = (self._matrix([self.rows[broken][1:]]) * inverse).entries()
            ratios = [(weights[k] / parts[k], basis[k], k) for k in range(n) if parts[k] > 0]
            if not ratios:
                return Optimum(None, self._of_half_spaces([*basis, broken], [-part for part in parts] + [1]))
            basis[min(ratios)[2]] = broken

    def _of_half_spaces(self, rows: Sequence[int], weights: Sequence[Any]) -> Multipliers:
        pairs = sorted(zip(rows, weights, strict=True))
        return {row: _fraction(weight) for row, weight in pairs if weight and row < len(self.polytope.half_spaces)}

    def _proposed(self, objective: Row, slope: Any) -> list[int] | None:
        """The rows at HiGHS's optimum, if they are a basis with no negative multiplier in exact arithmetic."""
        if self.size < HIGHS_FROM or len(self.polytope.half_spaces) < 2:
            return None
        from scipy.optimize import linprog

        rows, cost = np.array([_floats(row) for row in self.rows]), _floats((0, *objective[1:]))[1:]
        found = linprog(-np.array(cost), A_ub=-rows[:, 1:], b_ub=rows[:, 0], bounds=(None, None), method="highs-ds")
        if not found.success:
            return None
        basis = np.lexsort((found.ineqlin.residual, found.ineqlin.marginals))[: self.size].tolist()
        corner = self._matrix([self.rows[i][1:] for i in basis])
        return basis if corner.det() and min((slope * corner.inv()).entries()) >= 0 else None


def _fraction(value: Any) -> Fraction:
    return Fraction(int(value.numerator), int(value.denominator))


def _floats(row: Row) -> list[float]:
    size = max(map(abs, row)) or 1
    return [entry / size for entry in row]


def value_at(row: Row, point: Point) -> Fraction:
    return sum((entry * u for entry, u in zip(row[1:], point, strict=True)), start=Fraction(row[0]))


def inner_point(polytope: Polytope) -> Optimum:
    """A point of the polytope, off all its planes if it has room; or multipliers that show it to be empty."""
    for kept_off in ((True,) * len(polytope.half_spaces), polytope.strict):
        margins = [
            max(map(abs, half_space)) * off for half_space, off in zip(polytope.half_spaces, kept_off, strict=True)
        ]
        half_spaces = tuple(
            (*half_space, -margin) for half_space, margin in zip(polytope.half_spaces, margins, strict=True)
        )
        lifted = Polytope((*polytope.box, Interval(Fraction(0), Fraction(1))), half_spaces, polytope.strict)
        found = Program(lifted).maximise((0,) * (len(polytope.box) + 1) + (1,))
        if found.point and found.point[-1] > 0:
            return Optimum(found.point[:-1], {})
    return Optimum(None, found.multipliers)


def shortened(multipliers: Multipliers, suffice: Callable[[Multipliers], bool]) -> Multipliers:
    """Rounded, unless a bound is touched so closely that only the exact ones do."""
    for digits in (4, 14):
        if suffice(short := {place: _rounded(weight, digits) for place, weight in multipliers.items()}):
            return short
    return multipliers


def _rounded(value: Fraction, digits: int) -> Fraction:
    places = digits - (value.numerator.bit_length() - value.denominator.bit_length()) * 30_103 // 100_000
    up, down = 10 ** max(places, 0), 10 ** max(-places, 0)
    return Fraction(value.numerator * up // (value.denominator * down) * down, up)


def multipliers_json(multipliers: Multipliers) -> list[list[int | str]]:
    return [[place, to_text(weight)] for place, weight in multipliers.items()]
