"""Plain floats that pose as enclosures, to foresee cheaply what the real ones will give. No verdict rests on them."""

from fractions import Fraction

import numpy as np

from analytic_check.backends.arrays import Enclosures
from analytic_check.backends.float64 import Float64
from analytic_check.network.calculus import is_wave
from analytic_check.network.graph import Node, moving_nodes, walk
from analytic_check.numbers import Interval
from analytic_check.search.plain import Plain


def can_estimate(root: Node) -> bool:
    """A wave's range and a product of two moving matrices are found on a ball, which one float cannot stand for."""
    moving = moving_nodes(walk(root))
    return not any(is_wave(node) or (node.op == "matmul" and moving.issuperset(node.args)) for node in moving)


class Estimates(Plain, Enclosures):
    smooth = False

    def floats(self, values: np.ndarray) -> np.ndarray:
        return values

    def lower(self, a: np.ndarray) -> np.ndarray:
        return a

    upper = middle = approximate = lower

    def hull(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return (a + b) / 2

    def finite(self, a: np.ndarray) -> np.ndarray:
        return np.isfinite(a)

    def signs(self, a: np.ndarray) -> np.ndarray:
        return (a > 0).astype(np.int8) - (a < 0)

    def bounds(self, a: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return Float64(False).bounds(Float64(False).floats(a))

    def ends(self, a: np.ndarray) -> list[Interval | None]:
        return [Interval(Fraction(x), Fraction(x)) if np.isfinite(x) else None for x in a.ravel().tolist()]

    def magnitude(self, a: np.ndarray) -> np.ndarray:
        return np.abs(a)

    def larger(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.maximum(a, b)

    def select(self, mask: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.where(mask, a, b)

    def nonnegative(self, a: np.ndarray) -> np.ndarray:
        return a >= 0
