"""A network's fit to data, as equations in its learned weights.

The weights are the learned tensors laid end to end. Equation i k + j says that output j of k fits row i.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np

from analytic_check import limits
from analytic_check.backends.arrays import Array, ArrayInterpreter, Enclosures
from analytic_check.backends.choice import Arithmetic
from analytic_check.backends.reverse import jacobian
from analytic_check.errors import require
from analytic_check.kernel import signs
from analytic_check.kernel.claims import Json
from analytic_check.kernel.fields import Field, point_json
from analytic_check.kernel.propositions import Domain, Zero
from analytic_check.network import build
from analytic_check.network.graph import Node, moving_nodes, walk, weights_of, without_values
from analytic_check.network.interpreter import run
from analytic_check.network.problem import Problem
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Box, Interval, Point
from analytic_check.theories.fitting import krawczyk


@dataclass(frozen=True)
class Fit:
    problem: Problem
    learned: tuple[str, ...]
    rows: tuple[Point, ...]  # the inputs and then the outputs

    def __post_init__(self) -> None:
        names = set(self.learned)
        require(len(names) == len(self.learned) and names <= set(self.problem.weights), "the learned names are wrong")
        require(self.rows, "there are no data")
        width = self.problem.inputs + self.problem.network.size
        whole = type(self.rows) is tuple and all(type(row) is tuple and len(row) == width for row in self.rows)
        require(whole, "each row is a tuple of the inputs and the outputs")

    def __hash__(self) -> int:
        return hash((self.problem, self.learned, len(self.rows)))  # the rows are slow to hash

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
    def tensors(self) -> tuple[Node, ...]:
        return tuple(self.problem.weights[name] for name in self.learned)

    def vanishes(self, h: Node, box: Box) -> Zero:
        """That h is 0 on the box for all values of the learned tensors."""
        return Zero(with_symbols(h, self.problem, self.learned), Domain(box))

    def in_rows(self, rows: Collection[int]) -> frozenset[int]:
        """The equations of these rows."""
        outputs = self.problem.network.size
        return frozenset(row * outputs + output for row in rows for output in range(outputs))

    @property
    def size(self) -> int:
        return sum(tensor.size for tensor in self.tensors)

    @property
    def equations(self) -> int:
        return len(self.rows) * self.problem.network.size

    @cached_property
    def box(self) -> Box:
        """The range of the inputs."""
        # Rounding keeps order, so an exact extreme is among the rows that are extreme as floats.
        columns = self._table.nearest.reshape(len(self.rows), -1).T[: self.problem.inputs]
        ends = (np.flatnonzero((column == column.min()) | (column == column.max())) for column in columns)
        sides = ([self.rows[row][j] for row in rows.tolist()] for j, rows in enumerate(ends))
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


def _freeze(owner: object, kind: type, *names: str) -> None:
    """Replaces the arrays by copies that nobody can change. Their bytes are what is compared."""
    contents = tuple(np.asarray(getattr(owner, name), kind).tobytes() for name in names)
    vars(owner).update(zip(names, (np.frombuffer(content, kind) for content in contents), strict=True), _bytes=contents)


@dataclass(frozen=True)
class Weights:
    """A box of weights: those within `radii` of centre + correction. The sum is exact, so it holds 106 bits."""

    centre: np.ndarray = field(compare=False)
    correction: np.ndarray = field(compare=False)
    radii: np.ndarray = field(compare=False)
    _bytes: tuple[bytes, ...] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        _freeze(self, np.float64, "centre", "correction", "radii")

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Weights, (self.centre, self.correction, self.radii)

    def middle(self, enclosures: Enclosures) -> Array:
        centre = enclosures.floats(self.centre[None])
        return centre + enclosures.floats(self.correction[None]) if self.correction.any() else centre

    def enclosed(self, enclosures: Enclosures, margin: Fraction = Fraction(0)) -> Array:
        """Of shape (1, size). It also holds all weights within `margin` of the box."""
        reach = enclosures.floats(self.radii[None])
        reach = reach + enclosures.number(margin) if margin else reach
        return self.middle(enclosures) + enclosures.hull(-reach, reach)


@dataclass(frozen=True)
class Interpolant:
    """The one point of `weights` at which `equations` hold, once `Fits` is proved. The box is a cube in `columns`."""

    fit: Fit
    weights: Weights
    equations: np.ndarray = field(compare=False)
    columns: np.ndarray = field(compare=False)
    _bytes: tuple[bytes, ...] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        _freeze(self, np.int64, "equations", "columns")
        fit, box = self.fit, self.weights
        for chosen, count in (self.equations, fit.equations), (self.columns, fit.size):
            distinct = {index for index in chosen.tolist() if 0 <= index < count}
            require(0 < len(distinct) == len(chosen) == len(self.columns), "each equation needs its own column")
        parts = box.centre, box.correction, box.radii
        require(all(len(part) == fit.size and np.isfinite(part).all() for part in parts), "a weight has no number")
        cube = np.zeros(fit.size)
        cube[self.columns] = box.radii.max()
        require(np.array_equal(box.radii, cube) and cube.max() > 0, "the box of weights is not a cube in the columns")

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Interpolant, (self.fit, self.weights, self.equations, self.columns)

    def inverse(self, numerics: krawczyk.Numerics) -> krawczyk.LeftInverse:
        with numerics.enclosures() as enclosures:
            matrix = self.fit.jacobian(enclosures, self.weights.enclosed(enclosures), self.equations, self.columns)
            return krawczyk.left_inverse(enclosures, matrix, numerics.invert, "the Jacobian")

    def at(self, x: Point, box: Box, enclosures: Enclosures, margin: Fraction = Fraction(0)) -> dict[Node, Array]:
        """What a graph needs to run at a witness in the box, for all weights within `margin` of this point."""
        problem = self.fit.problem
        require(len(x) == problem.inputs and Domain(box).covers(Domain.at(x)), "the witness is outside the box")
        return {problem.x: enclosures.points([x]), **self.fit.split(self.weights.enclosed(enclosures, margin))}

    def distance(self, arithmetic: Arithmetic) -> float:
        """At least its distance from the stored weights."""
        with arithmetic.at(53) as enclosures:
            gap = self.weights.enclosed(enclosures) - self.fit.stored(enclosures)
            return krawczyk.norm(enclosures, gap.reshape(-1, 1))


def with_symbols(root: Node, problem: Problem, learned: Collection[str]) -> Node:
    """The root for all values of the learned tensors. The other tensors keep theirs."""
    weights_of(problem.network, root)  # a namesake of a learned tensor would share its symbol, and not its value
    return without_values(root, learned)


def hull(*boxes: Sequence[Interval]) -> Box:
    return tuple(Interval(min(s.lo for s in sides), max(s.hi for s in sides)) for sides in zip(*boxes, strict=True))
