"""Formulas in a network's weights, as graphs: the residuals on data, their Jacobian, and a step of gradient descent."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from analytic_check import limits
from analytic_check.errors import require
from analytic_check.kernel.claims import Json
from analytic_check.kernel.fields import Field
from analytic_check.kernel.graph_format import graph_json, read_function
from analytic_check.network import build
from analytic_check.network.calculus import derivative
from analytic_check.network.graph import Node, check_size, walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Interval, Point
from analytic_check.theories.fitting.fit import Fit

STEP_SIZE = build.weight("eta", ())


def read_tensors(problem: Problem, field: Field) -> list[Node]:
    names = [name.text(problem.weights) for name in field.items()]
    require(len(set(names)) == len(names), f"{field.path} names a tensor twice")
    return [problem.weights[name] for name in names]


def symbols_of(problem: Problem) -> list[Node]:
    """What a formula may name besides the input, by its place in this list."""
    return [*problem.weights.values(), STEP_SIZE]


def formula_json(problem: Problem, formula: Node) -> list[Json]:
    return graph_json(formula, symbols_of(problem))


def read_formula(problem: Problem, field: Field) -> Node:
    return read_function(field, problem.inputs, symbols_of(problem))


def no_input(problem: Problem) -> Box:
    """A box for identities that do not involve x."""
    return (Interval(Fraction(0), Fraction(0)),) * problem.inputs


def outputs_at(problem: Problem, points: Sequence[Point]) -> Node:
    limits.at_most(len(points) * problem.network.size, limits.EXACT_MATRIX, "the number of rows times outputs")
    limits.at_most(len(points) * len(walk(problem.network)), limits.NODES, "the size of the network on all its data")
    return build.concat(problem.at(build.const(point)) for point in points)


def residuals(fit: Fit) -> Node:
    """F - y, row by row."""
    n = fit.problem.inputs
    labels = build.const([value for row in fit.rows for value in row[n:]])
    return build.sub(outputs_at(fit.problem, [row[:n] for row in fit.rows]), labels)


def slopes(root: Node, tensors: Sequence[Node]) -> Node:
    """The transposed Jacobian: for each weight in turn, the derivative of every element of the root."""
    count = sum(tensor.size for tensor in tensors)
    require(count, "no tensor is learned")
    limits.at_most(count, limits.EXACT_MATRIX, "the number of weights in an exact Jacobian")
    limits.at_most(count * len(walk(root)), limits.NODES, "the size of an exact Jacobian's graph")
    units = ({tensor: build.const(row)} for tensor in tensors for row in np.eye(tensor.size))
    result = build.concat(derivative(root, unit) for unit in units)
    check_size(result)
    return result


def stepped(fit: Fit, step: Node, decay: Mapping[Node, Fraction]) -> dict[Node, Node]:
    """Each tensor after one step on the loss |F - y|^2 / 2 + the sum of decay |tensor|^2 / 2."""
    limits.at_most(fit.size, limits.EXACT_MATRIX, "the number of weights in an exact gradient")
    terms = [(residuals(fit), Fraction(1)), *decay.items()]
    loss = build.add_all(build.mul(rate / 2, build.total(build.power(part, 2))) for part, rate in terms)
    return {tensor: build.sub(tensor, build.mul(step, slopes(loss, [tensor]))) for tensor in fit.tensors}
