"""Witnesses: one point at which a constraint fails."""

from analytic_check.elaborate.evidence import Context
from analytic_check.errors import require
from analytic_check.network import build
from analytic_check.network.interpreter import run
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Interval, Point
from analytic_check.theories.violation import FAILING_SIGNS


def violation(problem: Problem, box: Box, point: Point, index: int, bits: int, context: Context) -> Interval | None:
    """The point is in the box and violates that element's constraint. Gives h there, if it can be written down."""
    require(all(side.holds(x) for side, x in zip(box, point, strict=True)), "the witness lies outside the box")
    with context.arithmetic.at(bits) as balls:
        value = run(build.element(problem.h, index), balls, {problem.x: balls.points([point])})
        require(
            balls.signs(value)[0, 0] in FAILING_SIGNS[problem.relations[index]], "the witness is not shown to violate"
        )
        return balls.ends(value)[0]
