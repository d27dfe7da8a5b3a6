"""When all the interpolants around a point satisfy the constraint. Distances are in the maximum norm."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from analytic_check.backends.arrays import Enclosures
from analytic_check.errors import NotProved, require
from analytic_check.kernel import signs
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.propositions import Domain
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box
from analytic_check.theories.audit.margin import HasMargin
from analytic_check.theories.covers import Cells, CellTest
from analytic_check.theories.fitting import relations
from analytic_check.theories.fitting.fit import Interpolant, hull
from analytic_check.theories.fitting.krawczyk import Numerics
from analytic_check.theories.fitting.linear_form import LinearForm
from analytic_check.theories.violation import slacks


@dataclass(frozen=True)
class Learned(Proposition):
    """All weights within `radius` of the point's box that fit the data have h defined, and satisfy it, on the box."""

    point: Interpolant
    box: Box
    radius: Fraction


@dataclass(frozen=True)
class NearlyZero(Proposition):
    """Likewise, this element of h is defined, and at most `bound` in size."""

    point: Interpolant
    box: Box
    radius: Fraction
    element: int
    bound: Fraction

    def __post_init__(self) -> None:
        require(0 <= self.element < self.point.fit.problem.h.size, "h has no such element")
        require(self.bound >= 0, "the violation may be larger")

    @property
    def h(self) -> Node:
        return build.element(self.point.fit.problem.h, self.element)


@dataclass(frozen=True)
class DefinedNear(CellTest):
    """For all weights within `radius` of the point's box, h and the features are defined, and the idle ones are 0."""

    point: Interpolant
    domain: Domain
    radius: Fraction
    h: Node
    linear: LinearForm | None

    @property
    def _root(self) -> Node:
        return build.concat([self.linear.features, self.h]) if self.linear else self.h

    @property
    def follows_from_signs(self) -> bool:
        idle = self.linear and self.linear.idle
        return not idle and not (self.point.fit.possible_signs(self._root, False) & signs.TROUBLE).any()

    def passes(self, enclosures: Enclosures, cells: Cells) -> np.ndarray:
        fit, weights = self.point.fit, self.point.weights.enclosed(enclosures, self.radius)
        values = run(self._root, enclosures, {fit.problem.x: cells.balls(enclosures), **fit.split(weights)})
        idle = self.linear is None or self.linear.are_idle(enclosures, values)
        return np.broadcast_to(enclosures.finite(values).all(axis=1) & idle, len(cells))


@rule(DefinedNear)
def by_signs(goal: DefinedNear) -> tuple[()]:
    require(goal.follows_from_signs, "h may be undefined on the box")
    return ()


def equalities(point: Interpolant, box: Box, radius: Fraction, bound: Fraction) -> list[Proposition]:
    pairs = enumerate(point.fit.problem.relations)
    return [NearlyZero(point, box, radius, element, bound) for element, relation in pairs if relation == "="]


@rule(Learned)
def by_elements(goal: Learned) -> list[Proposition]:
    """The equalities are 0, and the inequalities hold for all weights that near, whether or not they fit."""
    premises = equalities(goal.point, goal.box, goal.radius, Fraction(0))
    if set(goal.point.fit.problem.relations) != {"="}:
        problem, reach = inequalities_at(goal.point, goal.radius)
        g = slacks(problem.h, problem.relations)
        assert g is not None
        premises.append(HasMargin(g, Domain(goal.box), frozenset(goal.point.fit.learned), reach))
    return premises


@rule(Learned)
def from_larger_radius(goal: Learned, radius: Fraction) -> list[Proposition]:
    require(radius >= goal.radius, "no earlier claim has it learned within the radius")
    return [replace(goal, radius=radius)]


@rule(NearlyZero)
def by_identity(goal: NearlyZero) -> list[Proposition]:
    """It is 0 for all weights, and is defined."""
    defined = DefinedNear(goal.point, Domain(goal.box), goal.radius, goal.h, None)
    return [goal.point.fit.vanishes(goal.h, goal.box), defined]


@rule(NearlyZero)
def by_features(goal: NearlyZero, linear: LinearForm, numerics: Numerics) -> list[Proposition]:
    """It is a linear form on the box and the data, where the labels give its values, and is defined."""
    point, fit = goal.point, goal.point.fit
    equal = linear.equals(goal.h, fit, hull(goal.box, fit.box))
    bound = violation_bound(point, goal.box, goal.radius, goal.element, linear, numerics)
    require(bound <= goal.bound, "the violation may be larger" if goal.bound else "the labels are inexact")
    return [equal, DefinedNear(point, Domain(goal.box), goal.radius, goal.h, linear)]


def violation_bound(
    point: Interpolant, box: Box, radius: Fraction, element: int, linear: LinearForm, numerics: Numerics
) -> float:
    """At least |z . a| on the box, if its values on the data are those of this element of h on the labels."""
    fit = point.fit
    if (relation := relations.of_constraints(fit.problem)[element]) is None:
        raise NotProved("the data say nothing of a derivative, or of f at another input")
    with numerics.enclosures(smooth=False) as enclosures:
        weights = point.weights.enclosed(enclosures, radius)
        if all(sign == 0 for sign in relations.signs_on_data(relation, fit, numerics.arithmetic)):
            linear.inverse(fit, enclosures, numerics.invert, weights, np.arange(len(fit.rows)))
            return 0.0
        on_data = run(relation, enclosures, {relations.row_of(fit.problem): fit.table(enclosures)})
        return linear.bound(fit, enclosures, numerics.invert, weights, box, on_data)


def inequalities_at(point: Interpolant, radius: Fraction) -> tuple[Problem, Fraction]:
    """The inequalities with the centre's weights, and a radius about those that covers `radius` about the point."""
    fit, weights = point.fit, point.weights
    centre: dict[Node, np.ndarray] = fit.split(weights.centre[None])
    moved = fit.problem.with_weights({tensor.attr[0]: build.const(values) for tensor, values in centre.items()})
    inequalities = tuple(constraint for constraint in moved.constraints if constraint.relation != "=")
    slack = Fraction(np.abs(weights.correction).max()) + Fraction(weights.radii.max())
    return Problem(moved.network, moved.inputs, inequalities), radius + slack
