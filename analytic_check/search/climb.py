"""A quick, seeded search for the points where a constraint is violated most. It proves nothing."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from analytic_check import budget
from analytic_check.backends.choice import AUTO, FLOAT_BITS
from analytic_check.backends.reverse import jacobian
from analytic_check.network import build
from analytic_check.network.graph import Node, products, walk
from analytic_check.network.problem import Problem
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Box, Point, last_place
from analytic_check.search.plain import Plain, sample
from analytic_check.search.points import clipped
from analytic_check.theories.bounds import at_points
from analytic_check.theories.violation import forbidden_signs

_STRIDES = np.array([4, 1, 1 / 4, 1 / 16, 1 / 128])
_ROUNDS = 40


def worst_points(problem: Problem, box: Box, count: int) -> list[Point]:
    """Up to so many points of the box, worst first. Where an inequality holds, those nearest to failing."""
    climber = Climber(problem.h, problem.relations, box)
    points = climber.peaks(count)
    with AUTO.at(FLOAT_BITS) as floats:
        (best,) = at_points(problem.h, problem.relations, floats, points[:1])
    if best is not None and best.width * 100 <= best.lo + (best.hi == 0):
        return points
    # Floats saw only their own rounding, or overflowed. Rank a spread of points by Arb's values instead.
    spread = climber.exact(climber.samples(max(2, min(24, 300_000 // climber.cost))))
    points = list(dict.fromkeys([*points[: len(spread)], *spread, *points]))
    for bits in (256, 2048) if climber.cost < 20_000 else (256,):
        with AUTO.at(bits) as balls:
            found = at_points(problem.h, problem.relations, balls, points[: 2 * len(spread)])
        sizes = {point: value.lo for point, value in zip(points, found, strict=False) if value is not None}
        if any(sizes.values()):
            return sorted(points, key=lambda point: -sizes.get(point, 0))[:count]
    return points[:count]


class Climber:
    """It works in the unit cube, which stands for the box."""

    def __init__(self, h: Node, relations: Sequence[str], box: Box) -> None:
        self.h, self.box, self.cost = h, box, products(walk(h))
        self._negative, self._positive = forbidden_signs(relations)
        self._start = Tensor([side.lo for side in box]).nearest
        self._width = Tensor([side.width for side in box]).nearest

    def samples(self, count: int) -> np.ndarray:
        """A third each in corners, near faces and anywhere."""
        inside = np.random.default_rng(0).random((count, len(self.box)))
        inside[::3] = np.round(inside[::3])
        inside[1::3] = np.clip(2 * inside[1::3] - 0.5, 0, 1)
        return inside

    def peaks(self, count: int) -> list[Point]:
        """The best of many samples, after climbing, and the points nearest to 0, 1 and -1."""
        inputs = len(self.box)
        special = [clipped((Fraction(value),) * inputs, self.box) for value in (0, 1, -1)]
        shares = self.samples(max(24, min(200 * inputs**2, 8000, 200_000_000 // self.cost)))
        starts = max(count, min(4 * inputs + 4, 48, 5_000_000 // self.cost), 2)
        shares = self.ascend(shares[np.argsort(-self.heights(shares), kind="stable")[:starts]])
        points = list(dict.fromkeys([*special, *self.exact(shares)]))
        places = Tensor([value for point in points for value in point]).nearest.reshape(len(points), -1)
        return [points[i] for i in np.argsort(-self._margins(places).max(axis=1), kind="stable")[:count]]

    def exact(self, shares: np.ndarray) -> list[Point]:
        """The points of the box, written with few digits."""
        units = [last_place(side.width, 7) if side.width else Fraction(1) for side in self.box]

        def coordinate(axis: int, share: float) -> Fraction:
            side, unit = self.box[axis], units[axis]
            value = side.lo + side.width * Fraction(share)
            return value if share in (0, 1) else min(max(round(value / unit) * unit, side.lo), side.hi)

        return [tuple(coordinate(*entry) for entry in enumerate(row)) for row in shares.tolist()]

    def _places(self, shares: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return self._start + self._width * shares

    def _margins(self, places: np.ndarray) -> np.ndarray:
        """-h and then h, where that sign is forbidden. They are -inf elsewhere, and where h has no value."""
        values = sample(self.h, places)
        usable = np.concatenate([self._negative, self._positive]) & np.isfinite(values).all(axis=1, keepdims=True)
        return np.where(usable, np.hstack([-values, values]), -np.inf)

    def heights(self, shares: np.ndarray) -> np.ndarray:
        return self.heights_at(self._places(shares))

    def heights_at(self, places: np.ndarray) -> np.ndarray:
        return self._margins(places).max(axis=1)

    def ascend(self, shares: np.ndarray) -> np.ndarray:
        """Gradient ascent within the cube, trying several strides at once."""
        rows, heights, strides = np.arange(len(shares)), self.heights(shares), np.full(len(shares), 0.1)
        for _ in range(_ROUNDS):
            budget.tick()
            lengths = strides[:, None] * _STRIDES
            trials = np.clip(shares[:, None] + lengths[..., None] * self._uphill(shares)[:, None], 0, 1)
            reached = self.heights(trials.reshape(-1, shares.shape[1])).reshape(len(shares), -1)
            best = reached.argmax(axis=1)
            before, better = heights, reached[rows, best] > heights
            shares = np.where(better[:, None], trials[rows, best], shares)
            heights, strides = np.maximum(heights, reached[rows, best]), np.minimum(lengths[rows, best], 1)
            strides[~better] /= 128
            with np.errstate(all="ignore"):
                # Stop when no climber would gain much on the best, even at thirty times its last pace.
                if not (heights + 30 * (heights - before) > heights.max() + 3e-4 * abs(heights.max())).any():
                    break
        return shares

    def _uphill(self, shares: np.ndarray) -> np.ndarray:
        x, places, size = build.inputs(len(self.box)), self._places(shares), self.h.size
        worst = self._margins(places).argmax(axis=1)
        with np.errstate(all="ignore"):
            rows = np.arange(len(shares)) * size + worst % size
            slopes = jacobian(self.h, Plain(), {x: places}, [x], rows, np.arange(x.size))[1] * self._width
            slopes = np.where((worst < size)[:, None], -slopes, slopes)
            slopes[~np.isfinite(slopes) | ((shares == 0) & (slopes < 0)) | ((shares == 1) & (slopes > 0))] = 0
            return slopes / (np.abs(slopes).max(axis=1, keepdims=True) + 1e-300)
