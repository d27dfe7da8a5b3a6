"""The claim whether fitting the data makes the constraint hold. It builds on the claims before it."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from analytic_check.backends.reverse import jacobian
from analytic_check.errors import require
from analytic_check.kernel.claims import Claim, meaning_of
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.fields import Field
from analytic_check.kernel.propositions import Analytic, Domain
from analytic_check.network import build
from analytic_check.network.interpreter import run
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Interval, Point
from analytic_check.theories.fitting import krawczyk, words
from analytic_check.theories.fitting.existence import Fits
from analytic_check.theories.fitting.fit import Fit, Interpolant, with_symbols
from analytic_check.theories.fitting.interpolant import interpolant_of
from analytic_check.theories.fitting.krawczyk import Numerics
from analytic_check.theories.fitting.learned import Learned, equalities
from analytic_check.theories.violation import Holds


@meaning_of("learnability", words.learnability)
def learnability(problem: Problem, statement: Field, *earlier: Claim) -> list[Proposition]:
    box = statement["box"].box(problem.inputs)
    learned = tuple(name.text(problem.weights) for name in statement["learned"].items())
    verdict = statement["verdict"].text(("enforced", "unlearnable", "learned"))
    if verdict == "enforced":
        return [Holds(with_symbols(problem.h, problem, learned), Domain(box), problem.relations)]
    point = interpolant_of(*earlier)
    require(point.fit.learned == learned, "the interpolant is about other tensors")
    if verdict == "learned":
        radius = statement["radius"].number()
        require(radius > 0, "the radius must be positive")
        return [Learned(point, box, radius)]
    meaning: list[Proposition] = [Unlearnable(point, box)]
    if not statement["within_pattern"].flag():
        meaning.append(analytic_throughout(point.fit))
    if not statement["violation_bound"].is_null():
        meaning += equalities(point, box, Fraction(0), statement["violation_bound"].number())
    return meaning


def analytic_throughout(fit: Fit) -> Analytic:
    """That no input and no learned weights bring the network or h to a kink, a pole or a branch point."""
    problem, line = fit.problem, Interval(-math.inf, math.inf)  # type: ignore[arg-type]
    both = build.concat([problem.network, problem.h])
    return Analytic(with_symbols(both, problem, fit.learned), Domain((line,) * problem.inputs))


@dataclass(frozen=True)
class Unlearnable(Proposition):
    """For an equality and an x of the box, psi = h(x) is analytic at the point, and not 0 on all interpolants near it.

    So its zeros are null in each connected part of their manifold which holds the point and on which it is analytic.
    """

    point: Interpolant
    box: Box


@rule(Unlearnable)
def by_witness(goal: Unlearnable, element: int, x: Point, column: int | None, numerics: Numerics) -> list[Proposition]:
    """psi is not 0 at the point; or, with one more column, its gradient is independent of those of the equations."""
    point, fit, problem = goal.point, goal.point.fit, goal.point.fit.problem
    require(0 <= element < problem.h.size and 0 <= (column or 0) < fit.size, "there is no such element or column")
    require(problem.relations[element] == "=", "an inequality can hold on an open set, and fail beside it")
    with numerics.enclosures() as enclosures:
        given = point.at(x, goal.box, enclosures)
        if column is None:
            require(enclosures.signs(run(problem.h, enclosures, given))[0, element], "h may vanish at the witness")
        else:
            columns = np.append(point.columns, column)
            psi, gradient = jacobian(problem.h, enclosures, given, fit.tensors, np.array([element]), columns)
            require(enclosures.finite(psi).all(), "h may have a kink or a pole at the witness")
            rest = fit.jacobian(enclosures, point.weights.enclosed(enclosures), point.equations, columns)
            stacked = enclosures.concatenate([rest.reshape(1, -1), gradient]).reshape(len(columns), -1)
            krawczyk.left_inverse(enclosures, stacked, numerics.invert, "the Jacobian with the gradient of h")
    return [Fits.all_data(point)]
