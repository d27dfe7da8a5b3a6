"""Krawczyk's test solves the kept equations, and the others follow, at that point and near it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from analytic_check.backends.reverse import jacobian
from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.theories.fitting import krawczyk, relations
from analytic_check.theories.fitting.fit import Interpolant
from analytic_check.theories.fitting.krawczyk import Numerics
from analytic_check.theories.fitting.linear_form import LinearForm


@dataclass(frozen=True)
class Fits(Proposition):
    """The point exists, and the Jacobian of its own equations in its columns is invertible there.

    These equations are analytic at the point, and hold at all solutions of its own in some neighbourhood of it.
    """

    point: Interpolant
    equations: frozenset[int]

    def __post_init__(self) -> None:
        require(self.equations <= set(range(self.point.fit.equations)), "there is no such equation")

    @classmethod
    def all_data(cls, point: Interpolant) -> "Fits":
        return cls(point, frozenset(range(point.fit.equations)))


@dataclass(frozen=True)
class Obeys(Proposition):
    """At each row the relation is 0 for the labels, and also, if it is defined, for the network's outputs.

    Those are taken at all solutions of the point's own equations in some neighbourhood of it, if it exists.
    """

    point: Interpolant
    relation: Node


@rule(Fits)
def by_krawczyk(goal: Fits, numerics: Numerics, residual_bits: int) -> tuple[()]:
    point = goal.point
    require(goal.equations <= set(point.equations.tolist()), "Krawczyk's test solves only the kept equations")
    inverse = point.inverse(numerics)
    with numerics.arithmetic.at(residual_bits) as enclosures:
        at_centre = point.fit.residuals(enclosures, point.weights.middle(enclosures))[:, point.equations]
        krawczyk.require_zero(enclosures, inverse, at_centre, float(point.weights.radii.max()))
    return ()


@rule(Fits)
def by_combination(
    goal: Fits, solved: frozenset[int], equations: Sequence[int], coefficients: Sequence[Fraction], numerics: Numerics
) -> list[Proposition]:
    """For all weights, the first equation's residual is a combination of those of solved ones."""
    point, fit, (equation, *others) = goal.point, goal.point.fit, equations
    require(goal.equations - {equation} | set(others) <= solved, "a combination does not imply its equation")
    combined = relations.combined_residuals(fit, equations, coefficients, Fraction(0))
    with numerics.enclosures() as enclosures:
        residual = fit.residuals(enclosures, point.weights.enclosed(enclosures))[:, equation]
        require(enclosures.finite(residual).all(), "the data may reach a kink or a pole")
    return [Fits(point, solved), fit.vanishes(combined, fit.box)]


@rule(Fits)
def by_relations(goal: Fits, solved: frozenset[int], obeyed: Sequence[Node], numerics: Numerics) -> list[Proposition]:
    """The outputs differ from a row's labels by some d, which is 0 in the solved equations.

    By the mean value theorem G d = 0, for a G in the enclosure of the relations' derivatives between the two.
    If each such G has full rank, d = 0.
    """
    point, fit, problem = goal.point, goal.point.fit, goal.point.fit.problem
    open_rows = sorted({equation // problem.network.size for equation in goal.equations - solved})
    if not open_rows:
        return [Fits(point, solved)]
    require(obeyed, "an equation is dropped without a relation that implies it")
    dropped = ~np.isin(np.arange(fit.equations), list(solved)).reshape(len(fit.rows), -1)
    row, count = relations.row_of(problem), len(obeyed)
    with numerics.enclosures() as enclosures:
        reached = fit.on_rows(relations.along(row, problem), enclosures, point.weights.enclosed(enclosures))
        between = enclosures.hull(reached, fit.table(enclosures))[np.array(open_rows)]
        require(enclosures.finite(between).all(), "the data may reach a kink or a pole")
        wanted = np.arange(len(open_rows) * count), np.arange(problem.inputs, row.size)
        values, slopes = jacobian(build.concat(obeyed), enclosures, {row: between}, [row], *wanted)
        require(enclosures.finite(values).all(), "a relation may have a kink or a pole at the labels")
        for place, index in enumerate(open_rows):
            block = slopes[place * count : (place + 1) * count][:, np.flatnonzero(dropped[index])]
            what = f"the relations' derivative in the dropped outputs of row {index + 1}"
            krawczyk.left_inverse(enclosures, block, numerics.invert, what)
    return [Fits(point, solved), *(Obeys(point, relation) for relation in obeyed)]


def _along(goal: Obeys, on_branches: bool, numerics: Numerics) -> Node:
    """Checks the relation on the labels, and gives it at the outputs of the network, or of its branches in use."""
    fit, network = goal.point.fit, None
    on_labels = relations.signs_on_data(goal.relation, fit, numerics.arithmetic)
    require(all(sign == 0 for sign in on_labels), "the labels are not shown to satisfy a relation exactly")
    if on_branches:
        with numerics.enclosures() as enclosures:
            network = relations.on_branches(fit, enclosures, goal.point.weights.enclosed(enclosures))
    return relations.along(goal.relation, fit.problem, network)


@rule(Obeys)
def by_architecture(goal: Obeys, on_branches: bool, numerics: Numerics) -> list[Proposition]:
    """It holds for all weights."""
    return [goal.point.fit.vanishes(_along(goal, on_branches, numerics), goal.point.fit.box)]


@rule(Obeys)
def by_anchors(
    goal: Obeys, on_branches: bool, form_of: Callable[[Node], LinearForm], anchors: Sequence[int], numerics: Numerics
) -> list[Proposition]:
    """It is a linear form, and it is 0 at some fitted rows, on which the features are independent."""
    point, fit, h = goal.point, goal.point.fit, _along(goal, on_branches, numerics)
    linear = form_of(h)
    premises = [Fits(point, fit.in_rows(anchors)), linear.equals(h, fit, fit.box)]
    # Most weights are single points of this box, and a feature that is 0 there need not be 0 beside it.
    require(not linear.idle, "an idle feature says nothing of the interpolants nearby")
    with numerics.enclosures() as enclosures:
        weights = point.weights.enclosed(enclosures)
        linear.inverse(fit, enclosures, numerics.invert, weights, np.array(anchors, dtype=np.int64))
    return premises
