"""The exact rank of a Jacobian in the learned weights, at the stored weights.

Each step of Gaussian elimination on a pivot that is not zero lowers the rank by one. Balls show that the pivots are
not zero, and exact algebra shows that what remains is.
"""

from dataclasses import dataclass

import numpy as np

from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import require_identity
from analytic_check.errors import require
from analytic_check.kernel.fields import Field
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import trace
from analytic_check.network.problem import Problem
from analytic_check.theories.fitting.fit import Fit
from analytic_check.theories.weights.formulas import no_input, outputs_at, read_tensors, residuals, slopes, stepped


@dataclass(frozen=True)
class Map:
    """A function of the weights, and what must be analytic for its graph to be that function."""

    value: Node
    tensors: list[Node]
    source: Node

    @property
    def shape(self) -> tuple[int, int]:
        return self.value.size, sum(tensor.size for tensor in self.tensors)

    def jacobian(self) -> Node:
        rows, columns = self.shape
        return build.gather([slopes(self.value, self.tensors)], np.arange(rows * columns).reshape(columns, rows).T)


def read_map(problem: Problem, statement: Field) -> Map:
    of = statement["of"].text(("outputs", "fit", "step"))
    if of == "outputs":
        points = [item.point(problem.inputs) for item in statement["inputs"].items()]
        require(points, "there are no inputs")
        outputs = outputs_at(problem, points)
        return Map(outputs, read_tensors(problem, statement["learned"]), outputs)
    fit = Fit.read(problem, statement)
    require(fit.tensors, "no tensor is learned")
    value = source = residuals(fit)
    if of == "step":
        value = build.concat(stepped(fit, build.const(statement["step"].number()), {}).values())
    return Map(value, fit.tensors, source)


def eliminated(matrix: Node, shape: tuple[int, int], row: int, column: int) -> tuple[Node, Node]:
    """The pivot, and the matrix after the step, in which the pivot's row and column are zero."""
    places = np.arange(matrix.size).reshape(shape)
    pivot = build.element(matrix, places[row, column])
    scaled = build.div(build.gather([matrix], places[:, column]), pivot)
    return pivot, build.sub(matrix, build.matmul(scaled, build.gather([matrix], places[row]), (shape[0], 1, shape[1])))


def check(problem: Problem, statement: Field, evidence: Field, context: Context) -> None:
    function = read_map(problem, statement)
    rows, columns = function.shape
    statement["rows"].integer(rows, rows)
    statement["columns"].integer(columns, columns)
    rank = statement["rank"].integer(0, min(rows, columns))
    statement["verdict"].text(("full" if rank == rows else "deficient",))

    rest = jacobian = function.jacobian()
    pivots = []
    for entry in evidence["pivots"].items(rank):
        row, column = entry.items(2)
        pivot, rest = eliminated(rest, function.shape, row.integer(0, rows - 1), column.integer(0, columns - 1))
        pivots.append(pivot)
    with context.arithmetic.at(evidence["bits"].bits(function.source, jacobian, *pivots), smooth=True) as balls:
        values = trace([function.source, jacobian, *pivots], balls, {})
        analytic = all(balls.finite(values[node]).all() for node in (function.source, jacobian))
        require(analytic, "the stored weights may put the network on a kink or a pole")
        require(all(balls.signs(values[pivot]).all() for pivot in pivots), "a pivot may be zero")
    if rank < min(rows, columns):
        require_identity(rest, no_input(problem), (), evidence["rest"], context)
    if statement["of"].text() == "fit":
        require_identity(function.value, no_input(problem), (), evidence["fit"], context)
