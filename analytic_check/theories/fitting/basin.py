"""Gradient descent from anywhere near an interpolant converges to one whose verdict is known. Norms are Euclidean."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from analytic_check import budget, limits
from analytic_check.backends.arrays import Array, Enclosures
from analytic_check.errors import require
from analytic_check.kernel.claims import Claim, meaning_of
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.fields import Field
from analytic_check.network.interpreter import run
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Point
from analytic_check.theories.fitting import words
from analytic_check.theories.fitting.existence import Fits
from analytic_check.theories.fitting.fit import Interpolant
from analytic_check.theories.fitting.interpolant import interpolant_of
from analytic_check.theories.fitting.krawczyk import Numerics
from analytic_check.theories.fitting.learned import Learned
from analytic_check.theories.violation import FAILING_SIGNS


@dataclass(frozen=True)
class Converges(Proposition):
    """From within `start` of the point, descent with this step stays within `radius`, and ends at an interpolant."""

    point: Interpolant
    step: Fraction
    radius: Fraction
    start: Fraction


@dataclass(frozen=True)
class Violated(Proposition):
    """All weights within `radius` of the point's box violate the constraint somewhere on the box."""

    point: Interpolant
    box: Box
    radius: Fraction


@meaning_of("basin", words.basin)
def basin(problem: Problem, statement: Field, *earlier: Claim) -> list[Proposition]:
    point, box = interpolant_of(*earlier), statement["box"].box(problem.inputs)
    step, radius, start = (statement[key].number() for key in ("step", "radius", "start"))
    outcome = Learned if statement["verdict"].text(("learned", "violated")) == "learned" else Violated
    return [Converges(point, step, radius, start), outcome(point, box, radius)]


@rule(Converges)
def by_contraction(goal: Converges, s: Fraction, q: Fraction, numerics: Numerics) -> list[Proposition]:
    """On the ball of radius rho, let |J| <= s and |I - eta J1 J2^T| <= q < 1, for J1 and J2 in an enclosure of J.

    A step multiplies the residual by such a matrix, since J1 may be the mean of J along it. From a start within delta
    the residual is at most s delta, so the whole path is at most eta s^2 delta / (1 - q) long. If that and delta
    together are at most rho, the run never leaves the ball, and converges.
    """
    eta, rho, delta = goal.step, goal.radius, goal.start
    require(min(eta, delta, s, q) > 0 and q < 1, "the step, the start and both norms must be positive, with q < 1")
    require(delta * (1 + eta * s * s / (1 - q)) <= rho, "the run is not shown to stay within the radius")
    with numerics.enclosures() as enclosures:
        transposed, factor = step_matrices(goal.point, eta, rho, enclosures)
        require(has_norm_below(enclosures, transposed, s), "the Jacobian's norm may be larger")
        require(has_norm_below(enclosures, factor, q), "a step is not shown to shrink the residual that much")
    return [Fits.all_data(goal.point)]


@rule(Violated)
def by_witness(goal: Violated, x: Point, numerics: Numerics) -> tuple[()]:
    problem = goal.point.fit.problem
    with numerics.enclosures() as enclosures:
        found = enclosures.signs(run(problem.h, enclosures, goal.point.at(x, goal.box, enclosures, goal.radius)))[0]
    broken = (sign in FAILING_SIGNS[relation] for sign, relation in zip(found, problem.relations, strict=True))
    require(any(broken), "the constraint may hold at the witness for some weights within the radius")
    return ()


def step_matrices(point: Interpolant, eta: Fraction, rho: Fraction, enclosures: Enclosures) -> tuple[Array, Array]:
    """Enclosures of J^T and of I - eta J1 J2^T on the ball."""
    count = point.fit.equations
    limits.at_most(count, limits.EXACT_MATRIX, "the number of equations in a basin")
    jacobian = point.fit.jacobian(enclosures, point.weights.enclosed(enclosures, rho))
    gram = enclosures.dot(jacobian, jacobian.swapaxes(0, 1))
    return jacobian.swapaxes(0, 1), enclosures.floats(np.eye(count)) - enclosures.number(eta) * gram


def has_norm_below(enclosures: Enclosures, a: Array, bound: Fraction) -> bool:
    """|A| < bound for each A of the enclosure: bound^2 I - A^T A has only positive pivots, so it is definite."""
    identity = enclosures.floats(np.eye(a.shape[1]))
    rest = enclosures.number(bound * bound) * identity - enclosures.dot(a.swapaxes(0, 1), a)
    for _ in range(a.shape[1] - 1):
        budget.tick()
        if enclosures.signs(rest[:1, :1])[0, 0] != 1:
            return False
        rest = rest[1:, 1:] - rest[1:, :1] * enclosures.power(rest[:1, :1], Fraction(-1)) * rest[:1, 1:]
    return bool(enclosures.signs(rest)[0, 0] == 1)
