"""The choices of backward substitution that need no evidence, since a search and its replay make them alike."""

import numpy as np

from analytic_check import limits
from analytic_check.backends.arrays import Array
from analytic_check.network.calculus import has_corner
from analytic_check.network.graph import Node
from analytic_check.theories.substitution import Clauses, Layers, Polygon

# Symmetric networks give exact ties, which rounding would break one way in a search and another in its replay.
_TIE = 1 + 2.0**-20 / 3
_STABLE = 2.0**-30


class Defaults:
    """For one batch of cells. Only those marked `substituted` bound their hidden layers by more than intervals."""

    def __init__(self, layers: Layers, substituted: np.ndarray) -> None:
        self.layers, self.substituted = layers, substituted
        self.polygons: dict[int, Polygon] = {}
        self.lines = np.zeros((2, len(substituted), layers.columns[-1].stop))  # the slopes under, and over

    def units(self, k: int, lo: np.ndarray, hi: np.ndarray) -> np.ndarray:
        if k == 1 and is_one_map(self.layers.affine_nodes[k]):
            return np.zeros(lo.shape, bool)
        is_bent = np.minimum(-lo, hi) > _STABLE * (hi - lo) if has_corner(self.layers.units[k]) else lo < hi
        return (is_bent | np.isinf(hi - lo)) & self.substituted[:, None]

    def slopes(self, k: int, around: Polygon) -> np.ndarray:
        self.polygons[k], lines = around, self.lines[:, :, self.layers.columns[k]]
        if has_corner(self.layers.units[k]):
            lo, _, hi = around.z
            lines[0] = hi > -_TIE * lo
            lines[1] = around.above[2] / (around.above[2] - np.minimum(lo, 0) + 1e-300)
        else:
            lines[0], lines[1] = (
                _highest_at_middle(around.z, around.below),
                -_highest_at_middle(around.z, -around.above),
            )
        return lines

    def observe(self, k: int, cells: np.ndarray, units: np.ndarray, adjoints: dict[int, Array]) -> None:
        pass


def is_one_map(nodes: list[Node]) -> bool:
    """Whether interval arithmetic gives the exact range of these affine operations, as it does for a dense layer."""
    sums = sum(node.op == "matmul" or (node.op == "add" and set(node.args) <= set(nodes)) for node in nodes)
    return sums <= 1


def _highest_at_middle(z: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """The slope of the line under these points that leaves the least area."""
    half = len(z) // 2
    left, right = (slice(half), None), (None, slice(half, None))
    slopes = (heights[right] - heights[left]) / (z[right] - z[left] + 1e-300)
    at_middle = heights[left] + slopes * ((z[0] + z[-1]) / 2 - z[left])
    slopes, lowest = slopes.reshape(-1, *z.shape[1:]), at_middle.reshape(-1, *z.shape[1:]).argmin(axis=0)
    return np.where(z[-1] - z[0] > 1e-12 * np.abs(z[0]), np.take_along_axis(slopes, lowest[None], 0)[0], 0)


def cuts(layers: Layers, lo: np.ndarray, hi: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Where to cut each cell along its column: at a kink, or else in the middle."""
    starts, rows = [part.start for part in layers.columns], np.arange(len(columns))
    kinked = np.array([*map(has_corner, layers.units), False])[np.searchsorted(starts, columns, "right") - 1]
    return np.where(kinked | (columns < 0), 0, np.nan_to_num(0.5 * lo[rows, columns] + 0.5 * hi[rows, columns]))


def batch_size(layers: Layers, clauses: Clauses) -> int:
    room = limits.PASS_VALUES // (max(map(len, clauses)) * layers.width)
    return max(1, min(room, int(np.clip(200_000 // layers.columns[-1].stop, 8, 256))))
