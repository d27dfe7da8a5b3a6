"""The exact rank of a Jacobian in the learned weights, at the stored weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analytic_check.backends.choice import Arithmetic
from analytic_check.caching import cached_property
from analytic_check.errors import require
from analytic_check.kernel.claims import meaning_of
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.fields import Field
from analytic_check.kernel.propositions import Domain, Zero
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import trace
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box
from analytic_check.theories.fitting.fit import Fit
from analytic_check.theories.weights import words
from analytic_check.theories.weights.formulas import no_input, outputs_at, read_tensors, residuals, slopes, stepped


@dataclass(frozen=True)
class Map:
    """A function of the weights, and what must be analytic for its graph to be that function."""

    value: Node
    tensors: tuple[Node, ...]
    source: Node

    @property
    def shape(self) -> tuple[int, int]:
        return self.value.size, sum(tensor.size for tensor in self.tensors)

    @cached_property
    def jacobian(self) -> Node:
        rows, columns = self.shape
        return build.gather([slopes(self.value, self.tensors)], np.arange(rows * columns).reshape(columns, rows).T)


def read_map(problem: Problem, statement: Field) -> Map:
    of = statement["of"].text(("outputs", "fit", "step"))
    if of == "outputs":
        points = [item.point(problem.inputs) for item in statement["inputs"].items()]
        require(points, "there are no inputs")
        outputs = outputs_at(problem, points)
        return Map(outputs, tuple(read_tensors(problem, statement["learned"])), outputs)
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


@dataclass(frozen=True)
class HasRank(Proposition):
    """At the stored weights, and on the box, the map's source is analytic and its Jacobian has this rank."""

    function: Map
    box: Box
    rank: int


@meaning_of("rank", words.rank)
def rank(problem: Problem, statement: Field) -> list[Proposition]:
    function, box = read_map(problem, statement), no_input(problem)
    rows, columns = function.shape
    statement["rows"].integer(rows, rows)
    statement["columns"].integer(columns, columns)
    stated = statement["rank"].integer(0, min(rows, columns))
    statement["verdict"].text(("full" if stated == rows else "deficient",))
    fits = [Zero(function.value, Domain(box))] if statement["of"].text() == "fit" else []
    return [HasRank(function, box, stated), *fits]


def elimination(function: Map, places: Sequence[tuple[int, int]]) -> tuple[list[Node], Node]:
    """The pivots at these places in turn, and what is left of the Jacobian."""
    pivots, rest = [], function.jacobian
    for row, column in places:
        pivot, rest = eliminated(rest, function.shape, row, column)
        pivots.append(pivot)
    return pivots, rest


@rule(HasRank)
def by_elimination(
    goal: HasRank, places: Sequence[tuple[int, int]], bits: int, arithmetic: Arithmetic
) -> list[Proposition]:
    """Each step of Gaussian elimination on a pivot that is not zero lowers the rank by one, and zero is left."""
    function = goal.function
    require(len(places) == goal.rank, "each unit of rank needs one pivot")
    pivots, rest = elimination(function, places)
    with arithmetic.at(bits, smooth=True) as balls:
        values = trace([function.source, function.jacobian, *pivots], balls, {})
        analytic = all(balls.finite(values[node]).all() for node in (function.source, function.jacobian))
        require(analytic, "the stored weights may put the network on a kink or a pole")
        require(all(balls.signs(values[pivot]).all() for pivot in pivots), "a pivot may be zero")
    return [Zero(rest, Domain(goal.box))] if goal.rank < min(function.shape) else []
