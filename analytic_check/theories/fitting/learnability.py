"""Whether fitting the data makes the constraint hold. It builds on the claims before it."""

from fractions import Fraction

import numpy as np

from analytic_check.backends.arrays import Enclosures
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import Test, require_cover, require_identity
from analytic_check.errors import NotProved, require
from analytic_check.kernel import signs
from analytic_check.kernel.fields import Field
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Interval
from analytic_check.theories.audit.holding import require_margin
from analytic_check.theories.covers.cells import Cells
from analytic_check.theories.fitting import krawczyk, relations
from analytic_check.theories.fitting.fit import Fit, Interpolant, hull, interpolant_of
from analytic_check.theories.fitting.forcing import LinearForm, require_linear
from analytic_check.theories.fitting.reverse import jacobian


def check(problem: Problem, statement: Field, evidence: Field, context: Context) -> None:
    box, learned = statement["box"].box(problem.inputs), [name.text() for name in statement["learned"].items()]
    verdict = statement["verdict"].text(("enforced", "unlearnable", "learned"))
    if verdict == "enforced":
        require(not evidence.entries(), "an enforced constraint takes no evidence")
        require(relations.enforced_on(learned, context.earlier) == box, "no earlier claim shows an inductive bias")
        return
    claims = [claim for claim in context.earlier if claim.kind == "interpolant"]
    require(len(claims) == 1, "one earlier claim must certify an interpolant")
    point = interpolant_of(problem, claims[0].statement, claims[0].evidence)
    require(list(point.fit.learned) == learned, "the interpolant is about other tensors")
    if verdict == "learned":
        radius = statement["radius"].number()
        require(radius > 0, "the radius must be positive")
        require(largest_violation(point, box, radius, evidence["equalities"], context) == 0, "the labels are inexact")
        if set(problem.relations) != {"="}:
            _require_inequalities(point, box, radius, evidence["inequalities"], context)
        return
    require_unlearnable(point, box, evidence["witness"], context)
    require(statement["within_pattern"].flag() or is_analytic_throughout(point.fit), "there may be a kink or a pole")
    if not statement["violation_bound"].is_null():
        bound = largest_violation(point, box, Fraction(0), evidence["equalities"], context)
        require(bound <= statement["violation_bound"].number(), "the violation may be larger")


def is_analytic_throughout(fit: Fit) -> bool:
    """Whether no input and no learned weights bring the network or h to a kink, a pole or a branch point."""
    return not (fit.possible_signs(build.concat([fit.problem.network, fit.problem.h]), True) & signs.TROUBLE).any()


def require_unlearnable(point: Interpolant, box: Box, witness: Field, context: Context) -> None:
    """psi = h(x0) is analytic at the interpolant, and not identically zero on the manifold of interpolants there.

    So its zeros are null in each connected part of that manifold which holds the point and on which it is analytic.
    """
    fit, problem = point.fit, point.fit.problem
    element, x0 = witness["element"].integer(0, problem.h.size - 1), witness["x"].point(problem.inputs)
    require(problem.relations[element] == "=", "an inequality can hold on an open set, and fail beside it")
    require(all(map(Interval.holds, box, x0)), "the witness is outside the box")
    bits = witness["bits"].bits(problem.h, problem.network, times=fit.equations + len(point.columns) ** 2)
    with context.arithmetic.at(bits, smooth=True) as enclosures:
        weights = point.weights.enclosed(enclosures)
        given = {problem.x: enclosures.points([x0]), **fit.split(weights)}
        if witness["column"].is_null():
            require(enclosures.signs(run(problem.h, enclosures, given))[0, element], "h may vanish at the witness")
            return
        # psi is not constant on the manifold if its gradient is independent of those of the equations.
        columns = np.append(point.columns, witness["column"].integer(0, fit.size - 1))
        psi, gradient = jacobian(problem.h, enclosures, given, fit.tensors, np.array([element]), columns)
        require(enclosures.finite(psi).all(), "h may have a kink or a pole at the witness")
        rest = fit.jacobian(enclosures, weights, point.equations, columns)
        stacked = enclosures.concatenate([rest.reshape(1, -1), gradient]).reshape(len(columns), -1)
        krawczyk.left_inverse(enclosures, stacked, "the Jacobian with the gradient of h")


def largest_violation(point: Interpolant, box: Box, radius: Fraction, evidence: Field, context: Context) -> float:
    """Every interpolant within `radius` of this one has each equality's |h| defined, and at most this, on the box."""
    fit, problem = point.fit, point.fit.problem
    equalities = [i for i, relation in enumerate(problem.relations) if relation == "="]
    pointwise, largest = relations.of_constraints(problem), 0.0
    for index, entry in zip(equalities, evidence.items(len(equalities)), strict=True):
        h, relation = build.element(problem.h, index), pointwise[index]
        with context.arithmetic.at(entry["bits"].bits(h, times=len(fit.rows))) as enclosures:
            weights = point.weights.enclosed(enclosures, radius)
            linear = None
            if "form" not in entry:
                require_identity(h, box, fit.tensors, entry["identity"], context)
            elif relation is None:
                raise NotProved("the data say nothing of a derivative, or of f at another input")
            else:
                linear = require_linear(h, fit, hull(box, fit.box), entry, context)
                if all(sign == 0 for sign in relations.signs_on_data(relation, fit, context.arithmetic)):
                    linear.inverse(fit, enclosures, weights, np.arange(len(fit.rows)))
                else:
                    on_data = run(relation, enclosures, {relations.row_of(problem): fit.table(enclosures)})
                    largest = max(largest, linear.bound(fit, enclosures, weights, box, on_data))
        if test := cell_test(point, radius, h, linear):
            require_cover(box, entry["cover"], test, context)
    return largest


def cell_test(point: Interpolant, radius: Fraction, h: Node, linear: LinearForm | None) -> Test | None:
    """That h and the features are defined on a cell, and the idle ones 0. None if signs alone show as much."""
    fit, root = point.fit, build.concat([linear.features, h]) if linear else h
    if not (linear and linear.idle) and not (fit.possible_signs(root, False) & signs.TROUBLE).any():
        return None

    def test(enclosures: Enclosures, cells: Cells) -> np.ndarray:
        given = {fit.problem.x: cells.balls(enclosures), **fit.split(point.weights.enclosed(enclosures, radius))}
        values = run(root, enclosures, given)
        passed = enclosures.finite(values).all(axis=1) & (linear is None or linear.are_idle(enclosures, values))
        return np.broadcast_to(passed, len(cells))

    return test


def inequalities_at(point: Interpolant, radius: Fraction) -> tuple[Problem, Fraction]:
    """The inequalities with the centre's weights, and a radius about those that covers `radius` about the point."""
    fit, weights = point.fit, point.weights
    centre: dict[Node, np.ndarray] = fit.split(weights.centre[None])
    moved = fit.problem.with_weights({tensor.attr[0]: build.const(values) for tensor, values in centre.items()})
    inequalities = tuple(constraint for constraint in moved.constraints if constraint.relation != "=")
    slack = Fraction(np.abs(weights.correction).max()) + Fraction(weights.radii.max())
    return Problem(moved.network, moved.inputs, inequalities), radius + slack


def _require_inequalities(point: Interpolant, box: Box, radius: Fraction, evidence: Field, context: Context) -> None:
    problem, reach = inequalities_at(point, radius)
    require_margin(problem, box, reach, list(point.fit.learned), evidence, Context(context.arithmetic))
