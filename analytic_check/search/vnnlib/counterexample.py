"""From a point in floats to a certified counterexample, which should survive a run in float32."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analytic_check import budget
from analytic_check.backends.choice import AUTO, FLOAT_BITS
from analytic_check.elaborate.claims import certify
from analytic_check.errors import NotProved, OutOfTime
from analytic_check.kernel import Claim, Json, Nonnegative, point_json
from analytic_check.network.interpreter import run
from analytic_check.network.linear_property import Case, Inequality
from analytic_check.network.problem import Problem
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Box, Interval, Point
from analytic_check.readers.vnnlib import cases_json
from analytic_check.search.inequalities.inequality import Search
from analytic_check.search.plain import Plain
from analytic_check.search.points import clipped
from analytic_check.theories.vnnlib import meaning

_SAFETY = 4  # another order of summation can give so many times our own float32 error


class Counterexample(NamedTuple):
    claim: Claim
    survives_float32: bool


def counterexample(problem: Problem, cases: Sequence[Case], place: int, point: np.ndarray) -> Counterexample | None:
    """At the nearest float32 input; or else at the point itself, or at a simple one, as a tie needs."""
    box, clauses = cases[place]
    point = np.nan_to_num(point)
    exact = tuple(map(Fraction, point.tolist()))
    for x in (
        lambda: _in_float32(point, box),
        lambda: clipped(tuple(value.limit_denominator(10**6) for value in exact), box),
        lambda: clipped(exact, box),
    ):
        values = _values(problem, at := x(), Plain(), np.float64)
        margins = [min((_excess(each, values) for each in clause), default=np.inf) for clause in clauses]
        clause = int(np.nan_to_num(margins, nan=-np.inf).argmax())
        is_near = margins[clause] > -1e-12 * (1 + np.abs(values).max())
        if is_near and (claim := _certified(problem, cases, {"case": place, "clause": clause}, at)):
            rounded = _values(problem, at, _Single(), np.float32)
            return Counterexample(claim, all(_survives(each, values, rounded) for each in clauses[clause]))
    return None


def _in_float32(point: np.ndarray, box: Box) -> Point:
    """A side that holds no float32 gets its nearest end."""

    def coordinate(value: np.float32, side: Interval) -> Fraction:
        if side.lo < side.hi and np.isfinite(value):
            if side.holds(exact := Fraction(float(value))):
                return exact
            value = np.nextafter(value, np.float32(np.inf if exact < side.lo else -np.inf))
            return min(max(Fraction(float(value)), side.lo), side.hi)
        return side.lo

    with np.errstate(all="ignore"):
        return tuple(map(coordinate, point.astype(np.float32), box))


class _Single(Plain):
    def const(self, tensor: Tensor) -> np.ndarray:
        return tensor.nearest.astype(np.float32)[None]


def _values(problem: Problem, x: Point, arithmetic: Plain, kind: type) -> np.ndarray:
    """The inputs, and then the outputs."""
    with np.errstate(all="ignore"):
        exact = Tensor(x).nearest[None]
        return np.hstack([exact, run(problem.network, arithmetic, {problem.x: exact.astype(kind)})])[0]


def _excess(inequality: Inequality, values: np.ndarray) -> float:
    factors = Tensor([inequality.bound, *(factor for _, factor in inequality.terms)]).nearest
    with np.errstate(all="ignore"):
        return float(factors[1:] @ values[[place for place, _ in inequality.terms]] - factors[0])


def _survives(inequality: Inequality, values: np.ndarray, rounded: np.ndarray) -> bool:
    spread = Inequality(tuple((place, abs(factor)) for place, factor in inequality.terms), Fraction(0), False)
    room = _excess(inequality, values) - _SAFETY * _excess(spread, np.abs(values - rounded))
    return room > 0 if inequality.is_strict else room >= 0


def _certified(problem: Problem, cases: Sequence[Case], met: Json, x: Point) -> Claim | None:
    written = cases_json(cases)
    for bits, digits in ((FLOAT_BITS, 9), (256, 30)):
        with AUTO.at(bits) as balls:
            ends = balls.ends(run(problem.network, balls, {problem.x: balls.points([x])}))
        if None in ends:
            continue
        y = [_stated(each, digits).to_json() for each in ends if each]
        statement = {"verdict": "sat", "cases": written, "counterexample": {**met, "x": point_json(x), "y": y}}
        with suppress(NotProved):
            ties = [goal for goal in meaning(problem, statement).premises if isinstance(goal, Nonnegative)]
            if not ties or bits > FLOAT_BITS:
                return certify(problem, "vnnlib", statement, {"bits": bits, "ties": list(map(_tie, ties))})
    return None


def _stated(value: Interval, digits: int) -> Interval:
    """Wide enough to hold another arithmetic's enclosure well inside."""
    room = 2 * value.width + Fraction(1, 10 ** (3 * digits))
    return Interval(value.lo - room, value.hi + room).padded(digits)


def _tie(goal: Nonnegative) -> Json:
    with suppress(OutOfTime), budget.searching(0.2):
        if proof := Search().prove(goal.f, goal.domain.box):
            return proof
    raise NotProved("the point is not shown to meet the inequality")
