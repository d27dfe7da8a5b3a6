"""A network's fit to data, as equations in its learned weights.

The weights are the learned tensors laid end to end. Equation i k + j says that output j of k fits row i.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from analytic_check import limits
from analytic_check.backends.arrays import Array, ArrayInterpreter, Enclosures
from analytic_check.backends.choice import Arithmetic
from analytic_check.errors import require
from analytic_check.kernel import signs
from analytic_check.kernel.claims import Json
from analytic_check.kernel.fields import Field, point_json
from analytic_check.network import build
from analytic_check.network.graph import Node, moving_nodes, walk, weights_of, without_values
from analytic_check.network.interpreter import run
from analytic_check.network.problem import Problem
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Box, Interval, Point
from analytic_check.theories.fitting import krawczyk
from analytic_check.theories.fitting.reverse import jacobian


@dataclass(frozen=True)
class Fit:
    problem: Problem
    learned: tuple[str, ...]
    rows: tuple[Point, ...]  # the inputs and then the outputs

    def __post_init__(self) -> None:
        names = set(self.learned)
        require(len(names) == len(self.learned) and names <= set(self.problem.weights), "the learned names are wrong")
        require(self.rows, "there are no data")

    @classmethod
    def read(cls, problem: Problem, statement: Field) -> "Fit":
        rows = (row.point(problem.inputs + problem.network.size) for row in statement["data"].items())
        return cls(problem, tuple(name.text() for name in statement["learned"].items()), tuple(rows))

    def to_json(self) -> Json:
        return {"learned": list(self.learned), "data": [point_json(row) for row in self.rows]}

    def check_size(self) -> None:
        moving = moving_nodes(walk(self.problem.network))
        limits.at_most(self.equations, limits.EQUATIONS, "the number of equations (rows times outputs)")
        values = len(self.rows) * sum(node.size for node in moving)
        limits.at_most(values, limits.ELEMENTS, "the number of values that the network computes on the data")

    @cached_property
    def tensors(self) -> list[Node]:
        return [self.problem.weights[name] for name in self.learned]

    @property
    def size(self) -> int:
        return sum(tensor.size for tensor in self.tensors)

    @property
    def equations(self) -> int:
        return len(self.rows) * self.problem.network.size

    @cached_property
    def box(self) -> Box:
        """The range of the inputs."""
        sides = list(zip(*self.rows, strict=True))[: self.problem.inputs]
        return tuple(Interval(min(side), max(side)) for side in sides)

    @cached_property
    def _table(self) -> Tensor:
        return Tensor([value for row in self.rows for value in row])

    def table(self, interpreter: ArrayInterpreter) -> Array:
        return interpreter.const(self._table).reshape(len(self.rows), -1)

    def labels(self, interpreter: ArrayInterpreter) -> Array:
        return self.table(interpreter)[:, self.problem.inputs :]

    def stored(self, interpreter: ArrayInterpreter) -> Array:
        return run(build.concat(self.tensors), interpreter, {})

    def split(self, weights: Array) -> dict[Node, Array]:
        ends = np.cumsum([tensor.size for tensor in self.tensors]).tolist()
        return {tensor: weights[:, end - tensor.size : end] for tensor, end in zip(self.tensors, ends, strict=True)}

    def given(self, interpreter: ArrayInterpreter, weights: Array) -> dict[Node, Array]:
        """What a graph needs to run on every row, with these weights of shape (1, size)."""
        return {self.problem.x: self.table(interpreter)[:, : self.problem.inputs], **self.split(weights)}

    def on_rows(self, root: Node, interpreter: ArrayInterpreter, weights: Array) -> Array:
        values = run(root, interpreter, self.given(interpreter, weights))
        return values[np.arange(len(self.rows)) % values.shape[0]]

    def possible_signs(self, root: Node, smooth: bool) -> np.ndarray:
        """The flags of `arithmetic.signs` for each element, over all inputs and all learned weights."""
        free = {node: np.full(node.size, signs.ANY, dtype=np.uint8) for node in (self.problem.x, *self.tensors)}
        return run(root, signs.Signs(smooth), free)

    def residuals(self, interpreter: ArrayInterpreter, weights: Array) -> Array:
        """Of all equations, in the shape (1, equations)."""
        return (self.on_rows(self.problem.network, interpreter, weights) - self.labels(interpreter)).reshape(1, -1)

    def jacobian(
        self,
        enclosures: Enclosures,
        weights: Array,
        equations: np.ndarray | None = None,
        columns: np.ndarray | None = None,
    ) -> Array:
        """Holds the derivatives of these equations in these weights (by default all), where they are analytic."""
        equations = np.arange(self.equations) if equations is None else equations
        columns = np.arange(self.size) if columns is None else columns
        given = self.given(enclosures, weights)
        values, matrix = jacobian(self.problem.network, enclosures, given, self.tensors, equations, columns)
        require(enclosures.smooth and enclosures.finite(values).all(), "the data may reach a kink or a pole")
        return matrix


@dataclass(frozen=True, eq=False)
class Weights:
    """A box of weights: those within `radii` of centre + correction. The sum is exact, so it holds 106 bits."""

    centre: np.ndarray
    correction: np.ndarray
    radii: np.ndarray

    def middle(self, enclosures: Enclosures) -> Array:
        centre = enclosures.floats(self.centre[None])
        return centre + enclosures.floats(self.correction[None]) if self.correction.any() else centre

    def enclosed(self, enclosures: Enclosures, margin: Fraction = Fraction(0)) -> Array:
        """Of shape (1, size). It also holds all weights within `margin` of the box."""
        reach = enclosures.floats(self.radii[None])
        reach = reach + enclosures.number(margin) if margin else reach
        return self.middle(enclosures) + enclosures.hull(-reach, reach)


@dataclass(frozen=True, eq=False)
class Interpolant:
    """The one point of `weights` at which `equations` hold. Only `columns` vary in that box."""

    fit: Fit
    weights: Weights
    equations: np.ndarray
    columns: np.ndarray

    @classmethod
    def read(cls, fit: Fit, evidence: Field) -> "Interpolant":
        """What the evidence proposes. It is shown to exist by `require_exists`, or by a claim with this evidence."""
        fit.check_size()
        equations = np.setdiff1d(np.arange(fit.equations), evidence["dropped"].integers(0, fit.equations - 1))
        columns = np.array(evidence["columns"].integers(0, fit.size - 1), dtype=np.int64)
        require(0 < len(equations) == len(columns) == len(np.unique(columns)), "each equation needs its own column")
        correction, radii = np.zeros((2, fit.size))
        if not evidence["correction"].is_null():
            correction[columns] = _floats(evidence["correction"], len(columns))
        radii[columns] = 2.0 ** evidence["log2_radius"].integer(-300, 10)
        return cls(fit, Weights(_floats(evidence["centre"], fit.size), correction, radii), equations, columns)

    def inverse(self, arithmetic: Arithmetic, bits: int) -> krawczyk.LeftInverse:
        with arithmetic.at(bits, smooth=True) as enclosures:
            matrix = self.fit.jacobian(enclosures, self.weights.enclosed(enclosures), self.equations, self.columns)
            return krawczyk.left_inverse(enclosures, matrix, "the Jacobian")

    def require_exists(self, arithmetic: Arithmetic, jacobian_bits: int, residual_bits: int) -> None:
        inverse = self.inverse(arithmetic, jacobian_bits)
        with arithmetic.at(residual_bits) as enclosures:
            at_centre = self.fit.residuals(enclosures, self.weights.middle(enclosures))[:, self.equations]
            krawczyk.require_zero(enclosures, inverse, at_centre, float(self.weights.radii.max()))

    def distance(self, arithmetic: Arithmetic) -> float:
        """At least its distance from the stored weights."""
        with arithmetic.at(53) as enclosures:
            gap = self.weights.enclosed(enclosures) - self.fit.stored(enclosures)
            return krawczyk.norm(enclosures, gap.reshape(-1, 1))


def interpolant_of(problem: Problem, statement: Json, evidence: Json) -> Interpolant:
    """The enclosed interpolant of an accepted `interpolant` claim."""
    require(statement["verdict"] == "yes", "no interpolant has been certified")
    return Interpolant.read(Fit.read(problem, Field(statement, "statement")), Field(evidence, "evidence"))


def with_symbols(root: Node, problem: Problem, learned: Collection[str]) -> Node:
    """The root for all values of the learned tensors. The other tensors keep theirs."""
    weights_of(problem.network, root)  # a namesake of a learned tensor would share its symbol, and not its value
    return without_values(root, learned)


def hull(*boxes: Sequence[Interval]) -> Box:
    return tuple(Interval(min(s.lo for s in sides), max(s.hi for s in sides)) for sides in zip(*boxes, strict=True))


def _floats(field: Field, size: int) -> np.ndarray:
    tensor = field.tensor()
    require(tensor.is_float and tensor.size == size, f"{field.path} must hold {size} float64 numbers")
    return tensor.nearest
