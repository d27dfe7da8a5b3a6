"""Gradient descent from anywhere near a certified interpolant converges to an interpolant, whose verdict is known.

On the ball of radius rho about the interpolant, let |J| <= s and |I - eta J1 J2^T| <= q < 1, where J1 and J2 range
over an enclosure of the Jacobian. A step multiplies the residual by such a matrix, since J1 may be the mean of J along
it. From a start within delta the residual is at most s delta, so the whole path is at most eta s^2 delta / (1 - q)
long. If that and delta together are at most rho, the run never leaves the ball, and converges. Norms are Euclidean.
"""

from fractions import Fraction

import numpy as np

from analytic_check import budget, limits
from analytic_check.backends.arrays import Array, Enclosures
from analytic_check.elaborate.evidence import Context
from analytic_check.errors import require
from analytic_check.kernel.fields import Field
from analytic_check.network.interpreter import run
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Interval
from analytic_check.theories.fitting.fit import Interpolant, interpolant_of


def check(problem: Problem, statement: Field, evidence: Field, context: Context) -> None:
    claims = [claim for claim in context.earlier if claim.kind == "interpolant"]
    require(len(claims) == 1, "one earlier claim must certify an interpolant")
    point, box = interpolant_of(problem, claims[0].statement, claims[0].evidence), statement["box"].box(problem.inputs)
    eta, rho, delta = (statement[key].number() for key in ("step", "radius", "start"))
    s, q = evidence["jacobian_norm"].number(), evidence["contraction"].number()
    require(min(eta, delta, s, q) > 0 and q < 1, "the step, the start and both norms must be positive, with q < 1")
    require(delta * (1 + eta * s * s / (1 - q)) <= rho, "the run is not shown to stay within the radius")
    learned = statement["verdict"].text(("learned", "violated")) == "learned"
    bits = evidence["bits"].bits(problem.network, problem.h, times=point.fit.equations**2)
    with context.arithmetic.at(bits, smooth=True) as enclosures:
        transposed, factor = step_matrices(point, eta, rho, enclosures)
        require(has_norm_below(enclosures, transposed, s), "the Jacobian's norm may be larger")
        require(has_norm_below(enclosures, factor, q), "a step is not shown to shrink the residual that much")
        if not learned:
            _require_violated(point, box, rho, evidence["witness"], enclosures)
    require(not learned or _learned_within(box, context) >= rho, "no earlier claim has it learned within the radius")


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


def _require_violated(point: Interpolant, box: Box, rho: Fraction, witness: Field, enclosures: Enclosures) -> None:
    problem = point.fit.problem
    x0 = witness.point(problem.inputs)
    require(all(map(Interval.holds, box, x0)), "the witness is outside the box")
    given = {problem.x: enclosures.points([x0]), **point.fit.split(point.weights.enclosed(enclosures, rho))}
    signs = enclosures.signs(run(problem.h, enclosures, given))[0]
    breaking = {"=": (-1, 1), ">=": (-1,), "<=": (1,)}
    broken = (sign in breaking[relation] for sign, relation in zip(signs, problem.relations, strict=True))
    require(any(broken), "the constraint may hold at the witness for some weights within the radius")


def _learned_within(box: Box, context: Context) -> Fraction:
    """The radius in which, by an earlier claim, every interpolant satisfies the constraint on this box."""
    stated = (Field(claim.statement, "statement") for claim in context.earlier if claim.kind == "learnability")
    about = (s for s in stated if s["verdict"].text() == "learned" and s["box"].box(len(box)) == box)
    return max((statement["radius"].number() for statement in about), default=Fraction(0))
