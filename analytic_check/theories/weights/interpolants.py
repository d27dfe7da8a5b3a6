"""The set M of all interpolants: the claims `connected` and `regular`."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import mul

from analytic_check.errors import require
from analytic_check.kernel.claims import meaning_of
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.fields import Field
from analytic_check.network import build
from analytic_check.network.graph import Node, walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import Point
from analytic_check.theories.lemma.conditions import DEFINED, POSITIVE, ZERO, Atom
from analytic_check.theories.weights import words
from analytic_check.theories.weights.space import Space, dot, for_all


@dataclass(frozen=True)
class Connected(Proposition):
    """M is not empty, and a path in M joins any two of its points."""

    space: Space


@meaning_of("connected", words.connected)
def connected(problem: Problem, statement: Field) -> list[Proposition]:
    statement["verdict"].text(("yes",))
    space = Space.read(problem, statement)
    return [space.smooth, Connected(space)]


@rule(Connected)
def by_chart(goal: Connected, chart: Node, faces: Sequence[Point], point: Point) -> list[Proposition]:
    """M is the image of a convex set D under a continuous map: the chart sends D into M, and fixes M, which lies in D.

    D is where each face, a row of coefficients and then a constant, is positive. It holds the point.
    """
    space, (weights, _) = goal.space, goal.space.variables()
    require(chart.size == len(point) == len(weights), "the chart and the point need one value for each weight")
    require(all(len(face) == len(point) + 1 for face in faces), "a face has one number for each weight, and one more")
    require(all(sum(map(mul, face, (*point, Fraction(1)))) > 0 for face in faces), "the point is outside the chart")
    image = space.at(chart, weights)
    # Every other operation is continuous where it is defined.
    require(all(node.op != "where" for node in walk(*image)), "a chart that has cases may not be continuous")
    in_d = [Atom(dot(map(build.const, face), [*weights, build.const(1)]), POSITIVE) for face in faces]
    fixed = (Atom(build.sub(new, old), ZERO) for new, old in zip(image, weights, strict=True) if new != old)
    return [
        for_all(weights, in_d, [*(Atom(value, DEFINED) for value in image), *space.in_m(image)]),
        for_all(weights, space.in_m(weights), [*in_d, *fixed]),
    ]


@meaning_of("regular", words.regular)
def regular(problem: Problem, statement: Field) -> list[Proposition]:
    """At each point of M, a combination of the rows of the Jacobian is zero only if all its factors are."""
    statement["verdict"].text(("yes",))
    space = Space.read(problem, statement)
    weights, factors = space.variables(space.fit.equations)
    dependent = (Atom(entry, ZERO) for entry in space.pulled_back(factors, weights))
    trivial = (Atom(factor, ZERO) for factor in factors)
    return [space.smooth, for_all([*weights, *factors], [*space.in_m(weights), *dependent], trivial)]
