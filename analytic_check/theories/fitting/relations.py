"""Relations between a network's inputs and outputs.

A relation is a graph g of one element. Its input is a row of data: the inputs x, and then the outputs y.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from analytic_check.backends.arrays import Array, Enclosures
from analytic_check.backends.choice import Arithmetic
from analytic_check.backends.rationals import Rationals
from analytic_check.errors import NotProved, require
from analytic_check.network import build, calculus
from analytic_check.network.calculus import is_piecewise
from analytic_check.network.graph import Node, rewrite, substitute, walk
from analytic_check.network.interpreter import run, trace
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Interval
from analytic_check.theories.fitting.fit import Fit
from analytic_check.theories.violation import FAILING_SIGNS

_SIGN_BITS = 256


def row_of(problem: Problem) -> Node:
    return build.inputs(problem.inputs + problem.network.size)


def of_constraints(problem: Problem) -> list[Node | None]:
    """Each element of h as a relation; None for a constraint that has a derivative, or f at another input."""
    row, y = row_of(problem), build.call(problem.x, problem.network.size)
    parts = {
        problem.x: build.gather([row], range(problem.inputs)),
        y: build.gather([row], range(problem.inputs, row.size)),
    }
    relations: list[Node | None] = []
    for constraint in problem.constraints:
        g = substitute(constraint.residual, parts)
        pointwise = all(node.op not in ("call", "diff") for node in walk(g))
        relations += [build.element(g, i) if pointwise else None for i in range(g.size)]
    return relations


def along(relation: Node, problem: Problem, network: Node | None = None) -> Node:
    """g(x, f(x))."""
    return substitute(relation, {row_of(problem): build.concat([problem.x, network or problem.network])})


def signs_on_data(relation: Node, fit: Fit, arithmetic: Arithmetic) -> list[int | None]:
    """The relation's sign at each row: 0 is exactly zero, and None is unknown."""
    row, rows = row_of(fit.problem), np.arange(len(fit.rows))
    require(relation.size == 1, "a relation has one element")
    others = (node for node in walk(relation) if node.op in ("input", "weight", "call", "diff") and node != row)
    require(not any(others), "a relation is a function of a row alone")
    try:
        exact = run(relation, Rationals(), {row: fit.table(Rationals())})
        return [(value > 0) - (value < 0) for value in exact[rows % len(exact), 0]]
    except NotProved:
        with arithmetic.at(_SIGN_BITS) as enclosures:
            signs = enclosures.signs(run(relation, enclosures, {row: fit.table(enclosures)}))
        return [int(sign) or None for sign in signs[rows % len(signs), 0]]


def rows_against(fit: Fit, element: int, box: Box, arithmetic: Arithmetic) -> list[int]:
    """The rows in the box whose labels certainly break this element of the constraint."""
    relation = of_constraints(fit.problem)[element]
    breaking = FAILING_SIGNS[fit.problem.relations[element]]
    signs = [] if relation is None else signs_on_data(relation, fit, arithmetic)
    return [i for i, sign in enumerate(signs) if sign in breaking and all(map(Interval.holds, box, fit.rows[i]))]


def on_branches(fit: Fit, enclosures: Enclosures, weights: Array) -> Node:
    """The network with each switch replaced by its branch, if it takes one side on all the data for these weights.

    It has the network's values there. A dead unit is such a switch, and so is a clamp that guards a division.
    """
    values = trace([fit.problem.network], enclosures, fit.given(enclosures, weights))

    def settled(node: Node, args: tuple[Node, ...]) -> Node:
        if not is_piecewise(node) or node not in values:
            return node.with_args(args)
        signs = enclosures.signs(values[node.args[0]])
        taken = np.broadcast_to((signs > 0).all(axis=0) + 2 * (signs < 0).all(axis=0), node.size)
        choices = [
            build.broadcast(choice, node.size) for choice in (node.with_args(args), *calculus.branches(node, args))
        ]
        if len(set(taken)) == 1:
            return choices[taken[0]]
        return build.gather(choices, taken * node.size + np.arange(node.size))

    return rewrite(fit.problem.network, settled)


def combined_residuals(
    fit: Fit, equations: Sequence[int], coefficients: Sequence[Fraction], constant: Fraction
) -> Node:
    """The first equation's residual, less the constant and these multiples of the other equations' residuals."""
    require(all(0 <= equation < fit.equations for equation in equations), "there is no such equation")
    problem, terms = fit.problem, [build.const(-constant)]
    for equation, factor in zip(equations, [Fraction(1), *(-c for c in coefficients)], strict=True):
        row, output = divmod(equation, problem.network.size)
        x, y = fit.rows[row][: problem.inputs], fit.rows[row][problem.inputs :]
        terms.append(build.mul(factor, build.sub(build.element(problem.at(build.const(x)), output), y[output])))
    return build.add_all(terms)
