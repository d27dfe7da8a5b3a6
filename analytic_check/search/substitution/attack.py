"""Looking for points at which a clause is large, by many gradient ascents in one batch. It proves nothing."""

import numpy as np

from analytic_check import budget
from analytic_check.network import build
from analytic_check.network.calculus import has_corner, partial
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import step
from analytic_check.search.plain import Plain, sample
from analytic_check.theories.substitution import Clauses, Layers


class Attack:
    """`best` is the largest value of a clause so far, and `point` is where."""

    def __init__(self, layers: Layers, clauses: Clauses, lo: np.ndarray, hi: np.ndarray) -> None:
        self.layers, self.lo, self.hi = layers, lo, hi
        longest = max(map(len, clauses))
        self._table = np.array([[*clause, *clause[:1] * (longest - len(clause))] for clause in clauses])
        self.best, self.point = -np.inf, 0.5 * lo + 0.5 * hi
        self.random, t = np.random.default_rng(0), build.inputs(1)
        self._slopes = {u: partial(Node(u.op, (t,), u.attr), 1, 0) for u in layers.units[1:] if not has_corner(u)}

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

    def ascend(
        self, points: np.ndarray, clauses: np.ndarray, steps: int, reach: np.ndarray | None = None, enough: float = np.inf
    ) -> None:
        """Each point climbs on its own clause, in steps that shrink from a quarter of `reach` to a thousandth."""
        layers, rows, trend = self.layers, np.arange(len(points)), np.zeros(points.shape)
        stride, elements = (self.hi - self.lo if reach is None else reach) / 4, self._table[clauses]
        with np.errstate(all="ignore"):
            for shrink in np.geomspace(1, 1 / min(250, 1.3**steps), steps):
                budget.tick()
                arguments = self._forward(points)
                self._noted(points, arguments[-1])
                if self.best > enough:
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
