"""The question for which weights h is identically zero, and the branches that answer it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from analytic_check import limits
from analytic_check.caching import cached_property
from analytic_check.errors import InputError, require
from analytic_check.kernel.claims import Json
from analytic_check.kernel.fields import Field, point_json
from analytic_check.kernel.graph_format import graph_json, read_function
from analytic_check.network import build
from analytic_check.network.graph import Node, substitute, symbols_in
from analytic_check.network.names import element_names
from analytic_check.network.problem import Problem
from analytic_check.numbers import REALS, Box, Interval, Point
from analytic_check.theories.lemma.conditions import ZERO, All, Atom

Branch = tuple[tuple[Node, Node], ...]  # the two sides of each equation


@dataclass(frozen=True)
class Question:
    """Each element of a tensor without a value becomes a weight of its own, such as W1_0_0."""

    problem: Problem
    on: Interval | None = None  # the range of the one input; otherwise all inputs count
    rows: tuple[Point, ...] = ()  # of data: the inputs, and then the outputs

    def __post_init__(self) -> None:
        count = sum(tensor.size for tensor in symbols_in(self.problem.network))
        limits.at_most(count, limits.SYMBOLIC_WEIGHTS, "the number of weights without a value")
        limits.at_most(len(self.rows) * self.problem.network.size, limits.SYMBOLIC_WEIGHTS, "the number of data values")
        if len(set(self.weights)) != count or not count:
            raise InputError("two weights have one name" if count else "every weight has a value")
        require(self.on is None or (self.problem.inputs == 1 and self.on.width > 0), "the range is not one of x")

    @classmethod
    def read(cls, problem: Problem, statement: Field) -> "Question":
        rows = tuple(row.point(problem.inputs + problem.network.size) for row in statement["data"].items())
        return cls(problem, None if statement["on"].is_null() else statement["on"].range(), rows)

    def to_json(self) -> Json:
        return {"on": self.on and self.on.to_pair(), "data": list(map(point_json, self.rows))}

    @cached_property
    def _elements(self) -> dict[Node, list[Node]]:
        tensors = sorted(symbols_in(self.problem.network), key=lambda tensor: tensor.attr[0])
        return {tensor: [build.weight(name, ()) for name in element_names(*tensor.attr)] for tensor in tensors}

    def _by_elements(self, f: Node) -> Node:
        return substitute(f, {tensor: build.concat(parts) for tensor, parts in self._elements.items()})

    @cached_property
    def weights(self) -> tuple[Node, ...]:
        return tuple(weight for parts in self._elements.values() for weight in parts)

    @cached_property
    def h(self) -> Node:
        return self._by_elements(self.problem.h)

    @property
    def box(self) -> Box:
        return (self.on or REALS,) * self.problem.inputs

    @cached_property
    def fits(self) -> tuple[Atom, ...]:
        """The interpolation equations."""
        n = self.problem.inputs
        errors = (build.sub(self.problem.at(build.const(row[:n])), build.const(row[n:])) for row in self.rows)
        return tuple(atom for error in errors for atom in _all_zero(self._by_elements(error)))

    @cached_property
    def wanted(self) -> All:
        """At one input, h is 0, and the network fits the data."""
        return All((*_all_zero(self.h), *self.fits))


def _all_zero(f: Node) -> list[Atom]:
    return [Atom(build.element(f, i), ZERO) for i in range(f.size)]


def condition_of(branch: Branch) -> All:
    return All(tuple(Atom(build.sub(left, right), ZERO) for left, right in branch))


def read_branches(field: Field, shared: Sequence[Node]) -> tuple[Branch, ...]:
    def sides(equation: Field) -> tuple[Node, Node]:
        return read_function(equation["left"], 0, shared), read_function(equation["right"], 0, shared)

    return tuple(tuple(map(sides, branch.items())) for branch in field.items())


def branches_json(branches: Iterable[Branch], shared: Sequence[Node]) -> list[list[Json]]:
    return [[{"left": graph_json(a, shared), "right": graph_json(b, shared)} for a, b in branch] for branch in branches]
