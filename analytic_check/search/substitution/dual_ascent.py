"""Optimising the slopes and the multipliers that bound one clause on each cell, by Adam on the dual bound."""

from dataclasses import dataclass

import numpy as np

from analytic_check import budget
from analytic_check.elaborate.slopes import Defaults
from analytic_check.network.calculus import has_corner
from analytic_check.search.substitution.linear_program import optimum
from analytic_check.theories.substitution import WEIGHT_UNIT

_RATE = 0.5


@dataclass
class Dual:
    """For each cell, the best choices so far and what they give."""

    choices: np.ndarray  # the weights, the slopes under and over, and the duals, end to end
    bound: np.ndarray
    adjoints: np.ndarray  # of the inputs and the units, in the columns of the arguments
    points: np.ndarray  # the inputs at which the bounds are reached


class DualAscent:
    """`sides` is 1 where a cut has lowered an argument's upper end, and -1 where it has raised the lower."""

    def __init__(
        self, guide: Defaults, rows: np.ndarray, lo: np.ndarray, hi: np.ndarray, members: np.ndarray, sides: np.ndarray
    ) -> None:
        self.layers, self.members, self.sides = guide.layers, members, sides
        self.lo, self.hi, self.lines = lo[rows], hi[rows], guide.lines[:, rows]
        self.kinked = np.zeros(lo.shape[1], bool)
        self.polygons = {}
        for k, around in guide.polygons.items():
            if has_corner(self.layers.units[k]):
                self.kinked[self.layers.columns[k]] = True
            else:
                self.polygons[k] = [part[:, rows] for part in around]
        self.heights = -np.minimum(self.lo, 0) * self.lines[1]  # of each chord over its kink
        self.cut_ends = np.where(sides > 0, self.hi, np.where(sides < 0, self.lo, 0))
        size, width = members.shape[1], lo.shape[1]
        is_free = np.zeros((len(rows), size + 3 * width), bool)
        weights, under, over, duals = self.parts(is_free)
        for k in self.polygons:
            over[:, self.layers.columns[k]] = True
        under[:] = over | (self.kinked & (self.lo < 0) & (self.hi > 0))
        weights[:], duals[:] = members, sides != 0
        self.free = np.flatnonzero(is_free)
        self.owners, self.places = np.divmod(self.free, is_free.shape[1])

    def parts(self, flat: np.ndarray) -> list[np.ndarray]:
        size, width = self.members.shape[1], self.lo.shape[1]
        return [flat[:, :size], *(flat[:, size + i * width : size + (i + 1) * width] for i in range(3))]

    def start(self, earlier: np.ndarray) -> np.ndarray:
        """Equal weights and the default lines, with the choices of each cell's parent where those are not NaN."""
        flat = np.hstack([self.members / self.members.sum(axis=1, keepdims=True), *self.lines, np.zeros(self.lo.shape)])
        self.defaults = np.where(self.places < self.members.shape[1], 0, flat.ravel()[self.free])
        inherited = earlier.ravel()[self.free]
        flat.ravel()[self.free] = np.where(np.isnan(inherited), flat.ravel()[self.free], inherited)
        return flat

    def run(self, flat: np.ndarray, steps: int, level: float) -> Dual:
        size, width = self.members.shape[1], self.lo.shape[1]
        best = Dual(flat.copy(), np.full(len(flat), np.inf), np.zeros(self.lo.shape), np.zeros(0))
        kind, column = np.divmod(self.places - size, width)
        is_weight, is_dual = kind < 0, kind == 2
        side = self.sides[self.owners, column]
        is_kink = self.kinked[column] & (kind == 0)
        least = np.where(is_kink | (is_dual & (side > 0)), 0, -np.inf)
        most = np.where(is_kink, 1, np.where(is_dual & (side < 0), 0, np.inf))
        x, (mean, square) = flat.ravel()[self.free], np.zeros((2, len(self.free)))
        x[is_weight] = np.log(x[is_weight] + 0.02)
        kept, scale = x.copy(), np.ones(len(x))
        for count in range(1, steps + 2):
            budget.tick()
            self._write(flat, x, is_weight)
            bound, adjoints, intercepts = self._backward(flat)
            better = bound < best.bound
            best.bound[better], best.adjoints[better] = bound[better], adjoints[better]
            np.copyto(kept, x, where=better[self.owners])
            if count > steps or (best.bound <= level).all():
                break
            if count == 1:
                scale = self._scales(adjoints, kind, column)
            gradient = np.nan_to_num(self._forward(flat, adjoints, intercepts).ravel()[self.free])
            mean, square = 0.6 * mean + 0.4 * gradient, 0.9 * square + 0.1 * gradient * gradient
            change = mean / (1 - 0.6**count) / (np.sqrt(square / (1 - 0.9**count)) + 1e-30)
            x = np.clip(x + _RATE * 0.2 ** (count / steps) * scale * change, least, most)
        # Few digits, so that the evidence is short.
        fraction, exponent = np.frexp(kept)
        self._write(best.choices, np.ldexp(np.round(fraction * 2**15), exponent - 15), is_weight)
        best.points = self.corner(best.adjoints)
        self._solve_linear(best, level)
        weights = self.parts(best.choices)[0]
        weights[:] = np.floor(weights / WEIGHT_UNIT) * WEIGHT_UNIT
        weights[np.arange(len(flat)), (weights + self.members).argmax(axis=1)] += 1 - weights.sum(axis=1)
        return best

    def _solve_linear(self, best: Dual, level: float) -> None:
        """For the open cells on which no unit is left to cut."""
        is_bent = (self.kinked & (self.lo < 0) & (self.hi > 0)).any(axis=1) | bool(self.polygons)
        rows = np.flatnonzero(~is_bent & self.sides.any(axis=1) & (best.bound > level)).tolist()
        weights, _, _, duals = self.parts(best.choices)
        for row in rows:
            budget.tick()
            cell = (part[row] for part in (self.lo, self.hi, self.members, self.sides, self.cut_ends))
            if found := optimum(self.layers, *cell):
                weights[row], duals[row], best.points[row] = found
        if rows:
            best.bound[rows] = self._backward(best.choices)[0][rows]

    def _write(self, flat: np.ndarray, x: np.ndarray, is_weight: np.ndarray) -> None:
        """The weights are the softmax of their variables."""
        flat.ravel()[self.free] = x
        flat.ravel()[self.free[is_weight]] = np.exp(np.clip(x[is_weight], -50, 50))
        weights = self.parts(flat)[0]
        weights /= weights.sum(axis=1, keepdims=True)

    def _scales(self, adjoints: np.ndarray, kind: np.ndarray, column: np.ndarray) -> np.ndarray:
        """A natural step for each variable."""
        typical, turn = np.zeros(self.lo.shape), np.ones(self.lo.shape)
        for k, part in enumerate(self.layers.columns[1:-1], 1):
            typical[:, part] = np.sqrt(np.square(adjoints[:, part]).mean(axis=1, keepdims=True))
            if k in self.polygons:
                z, below, _ = self.polygons[k]
                turn[:, part] = 0.3 * np.ptp(np.diff(below, axis=0) / (np.diff(z, axis=0) + 1e-300), axis=0)
        places = self.owners, column
        return np.nan_to_num(np.where(kind < 0, 3, np.where(kind == 2, typical[places], turn[places])))

    def _backward(self, flat: np.ndarray) -> tuple[np.ndarray, np.ndarray, dict[int, tuple[np.ndarray, ...]]]:
        """The upper bound, the adjoints, and for each layer the slope, the intercept and the touch of its lines."""
        layers, (weights, under, over, duals) = self.layers, self.parts(flat)
        totals: dict[int, np.ndarray] = {}
        root, adjoints, lines = len(layers.units), np.zeros(self.lo.shape), dict[int, tuple[np.ndarray, ...]]()
        layers.pull_back(root, -weights, totals)
        total = -weights @ layers.offsets[root][0] - np.einsum("ij,ij->i", duals, self.cut_ends)
        for k in range(root - 1, 0, -1):
            part, adjoint = layers.columns[k], totals.pop(k)
            adjoints[:, part], is_over = adjoint, adjoint < 0
            slope = np.where(is_over, over[:, part], under[:, part])
            if k in self.polygons:
                z, below, above = self.polygons[k]
                heights = np.where(is_over, above, below) - slope * z
                touch = (heights * np.where(is_over, -1, 1)).argmin(axis=0)[None]
                lines[k] = slope, np.take_along_axis(heights, touch, 0)[0], np.take_along_axis(z, touch, 0)[0]
            else:
                lines[k] = slope, self.heights[:, part] * is_over, np.zeros(1)
            weight = adjoint * slope + duals[:, part]
            total += np.einsum("ij,ij->i", adjoint, lines[k][1]) + weight @ layers.offsets[k][0]
            layers.pull_back(k, weight, totals)
        adjoints[:, layers.columns[0]] = totals[0]
        return -(total + np.einsum("ij,ij->i", totals[0], self.corner(adjoints))), adjoints, lines

    def corner(self, adjoints: np.ndarray) -> np.ndarray:
        """The input at which the bound is reached."""
        part = self.layers.columns[0]
        return np.where(adjoints[:, part] > 0, self.lo[:, part], self.hi[:, part])

    def _forward(self, flat: np.ndarray, adjoints: np.ndarray, lines: dict[int, tuple[np.ndarray, ...]]) -> np.ndarray:
        """The direction in which the bound falls, from the values of the network with lines in place of its units."""
        layers, gradient, values = self.layers, np.zeros(flat.shape), [self.corner(adjoints)]
        weights, under, over, duals = self.parts(gradient)
        for k in range(1, len(layers.units)):
            part, (slope, intercept, touch) = layers.columns[k], lines[k]
            z = layers.linear_part(k, values, layers.factors) + layers.offsets[k]
            values.append(slope * z + intercept)
            duals[:, part] = z - self.cut_ends[:, part]
            under[:, part] = np.maximum(adjoints[:, part], 0) * (z - touch)
            if k in self.polygons:
                over[:, part] = np.minimum(adjoints[:, part], 0) * (z - touch)
        outputs = layers.linear_part(len(values), values, layers.factors) + layers.offsets[-1]
        mixture = self.parts(flat)[0]
        weights[:] = mixture * ((mixture * outputs).sum(axis=1, keepdims=True) - outputs)
        return gradient
