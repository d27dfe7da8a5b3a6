"""Looking for points at which a clause is large, by many gradient ascents in one batch. It proves nothing."""

from copy import copy

import numpy as np

from analytic_check import budget
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.branches import layers_of
from analytic_check.errors import require
from analytic_check.network import build
from analytic_check.network.calculus import has_corner, partial
from analytic_check.network.graph import Node, products, walk
from analytic_check.network.interpreter import step
from analytic_check.network.tensor import Tensor
from analytic_check.search.plain import Plain, sample
from analytic_check.theories.substitution import Below

_STEPS = 24
_PRODUCTS_AT_ONCE = 6_000_000
_LARGEST = 2.0**1000  # of an input, so that the width of a side is finite


class Attack:
    """`best` is the largest value of a clause so far, and `point` is where."""

    def __init__(self, goal: Below, enough: float = np.inf) -> None:
        """A climb ends early at a value above `enough`."""
        self.layers, clauses, self.enough = layers_of(goal, AUTO), goal.clauses, enough
        layers, longest = self.layers, max(map(len, clauses))
        self.lo, self.hi = lo, hi = [Tensor(ends).nearest for ends in zip(*goal.domain.bounded_box, strict=True)]
        require(max(-lo.min(), hi.max()) < _LARGEST, "the box is too large for float64")
        self.count = int(np.clip(_PRODUCTS_AT_ONCE // (products(walk(goal.f)) + 1), 8, 128))
        self.cost = 2 * _STEPS * self.count  # of a restart, in passes of one point through the network
        self._table = np.array([[*clause, *clause[:1] * (longest - len(clause))] for clause in clauses])
        self.best, self.point = -np.inf, 0.5 * lo + 0.5 * hi
        self.random, t = np.random.default_rng(0), build.inputs(1)
        self._slopes = {u: partial(Node(u.op, (t,), u.attr), 1, 0) for u in layers.units[1:] if not has_corner(u)}

    def afresh(self, seed: int) -> "Attack":
        other = copy(self)
        other.random = np.random.default_rng(seed)
        return other

    def inside(self, points: np.ndarray) -> np.ndarray:
        return np.clip(np.nan_to_num(points), self.lo, self.hi)

    def glance(self) -> None:
        """A short climb from the best few of some samples, which finds what is easy to find."""
        points = self.starts(2 * self.count)
        heights = self.values(points)
        rows, clauses = np.unravel_index(np.argsort(-heights, axis=None)[: self.count // 2], heights.shape)
        self.ascend(points[rows], clauses, _STEPS // 3)

    def restart(self, points: np.ndarray, clauses: np.ndarray, reach: np.ndarray, open_clauses: np.ndarray) -> None:
        """Climbs from these points, and from the best of new samples for the clauses that are open."""
        count, samples = self.count - len(points), self.starts(8 * self.count)[1:]
        wanted = self.random.choice(open_clauses, len(samples))
        best = np.argsort(-self.values(samples)[np.arange(len(samples)), wanted])[:count]
        reach = np.vstack([reach, (self.hi - self.lo) * np.geomspace(0.05, 1, count)[:, None] ** (len(self.lo) < 50)])
        self.ascend(np.vstack([points, samples[best]]), np.concatenate([clauses, wanted[best]]), _STEPS, reach)

    def polish(self) -> None:
        """Climbs on from the best point, in strides of several lengths."""
        points, enough, self.enough = np.tile(self.point, (4, 1)), self.enough, np.inf
        reach = (self.hi - self.lo) * np.geomspace(1e-4, 0.5, 4)[:, None]
        self.ascend(points, self.values(points).argmax(axis=1), _STEPS, reach)
        self.enough = enough

    def starts(self, count: int) -> np.ndarray:
        """The centre, and then points inside and near faces in turn."""
        cube = self.random.random((count, len(self.lo)))
        cube[0], cube[1::2] = 0.5, np.clip(1.5 * cube[1::2] - 0.25, 0, 1)
        return np.minimum(self.lo + (self.hi - self.lo) * cube, self.hi)

    def _forward(self, points: np.ndarray) -> list[np.ndarray]:
        layers, values, arguments = self.layers, [points], [points]
        for k in range(1, len(layers.arguments)):
            arguments.append(layers.linear_part(k, values, layers.factors) + layers.offsets[k])
            values += [step(Plain(), unit, arguments[-1:]) for unit in layers.units[k : k + 1]]
        return arguments

    def _noted(self, points: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        values = np.nan_to_num(outputs[:, self._table].min(axis=2), nan=-np.inf)
        if (largest := values.max(axis=1)).max() > self.best:
            self.best, self.point = float(largest.max()), points[largest.argmax()].copy()
        return values

    def values(self, points: np.ndarray) -> np.ndarray:
        """Of each clause at each point."""
        with np.errstate(all="ignore"):
            return self._noted(points, self._forward(points)[-1])

    def ascend(self, points: np.ndarray, clauses: np.ndarray, steps: int, reach: np.ndarray | None = None) -> None:
        """Each point climbs on its own clause, in steps that shrink from a quarter of `reach` to a thousandth."""
        layers, rows, trend = self.layers, np.arange(len(points)), np.zeros(points.shape)
        stride, elements = (self.hi - self.lo if reach is None else reach) / 4, self._table[clauses]
        with np.errstate(all="ignore"):
            for shrink in np.geomspace(1, 1 / min(250, 1.3**steps), steps):
                budget.tick()
                arguments = self._forward(points)
                self._noted(points, arguments[-1])
                if self.best > self.enough:
                    return
                adjoint = np.zeros(arguments[-1].shape)
                adjoint[rows, elements[rows, arguments[-1][rows[:, None], elements].argmin(axis=1)]] = 1
                adjoints: dict[int, np.ndarray] = {}
                layers.pull_back(len(layers.units), adjoint, adjoints)
                for k in range(len(layers.units) - 1, 0, -1):
                    layers.pull_back(k, adjoints.pop(k) * self._slope(layers.units[k], arguments[k]), adjoints)
                trend = 0.5 * trend + np.sign(np.nan_to_num(adjoints[0]))
                points = np.clip(points + stride * shrink * np.clip(trend, -1, 1), self.lo, self.hi)
        self.values(points)

    def _slope(self, unit: Node, z: np.ndarray) -> np.ndarray:
        return sample(self._slopes[unit], z.reshape(-1, 1)).reshape(z.shape) if unit in self._slopes else z > 0
