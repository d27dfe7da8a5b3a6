"""Bounds by backward substitution: from the last layer down, each unit is replaced by a line under or over it.

Everything here is about the points of each cell, which are those at which every argument lies from `lo` to `hi`.
"""

from collections.abc import Callable, Mapping
from typing import Protocol

import numpy as np

from analytic_check import budget, limits
from analytic_check.backends.arrays import Array
from analytic_check.theories.substitution.layers import TINY, Layers
from analytic_check.theories.substitution.polygons import Polygon, polygon, value_range

Lines = tuple[Array, Array, Array, Array]  # the slope and the intercept of a line under each unit, and of one over it

_AT_ONCE = 24_000  # adjoints of one layer that suit the processor's cache
_HUGE = 2.0**300  # a size past this could overflow, or magnify an underflow


class Guide(Protocol):
    """The choices in tightening some cells. It is shown only copies, and what is no longer needed."""

    def units(self, k: int, lo: np.ndarray, hi: np.ndarray) -> np.ndarray:
        """Which arguments of layer k to bound by substitution, as a mask."""

    def slopes(self, k: int, around: Polygon) -> np.ndarray:
        """Of the lines under the units of layer k, and of those over them."""

    def observe(self, k: int, cells: np.ndarray, units: np.ndarray, adjoints: dict[int, Array]) -> None:
        """For each of these bounds, the adjoints of the earlier layers."""


class Substitution:
    def __init__(self, layers: Layers, lo: np.ndarray, hi: np.ndarray, guide: Guide) -> None:
        """Tightens the bounds in place, layer by layer up to the root."""
        self.layers, self.r, self.lo, self.hi = layers, layers.arrays, lo, hi
        self._zero = self.r.floats(np.zeros((1, 1)))
        self._chunk = max(64, _AT_ONCE // max(z.size for z in layers.arguments))
        self._chunk = min(self._chunk, limits.PASS_VALUES // layers.width)
        self.polygons: dict[int, Polygon] = {}
        self.lines: dict[int, Lines] = {}
        # For each layer: the ranges of its values, their sizes, and the rounding error of its argument.
        self._centres: list[Array] = []
        self._radii: list[Array] = []
        self._sizes: list[np.ndarray] = []
        self._errors: list[np.ndarray] = [np.zeros(1)]
        self._add_values(*self.ends(0), np.abs(self.ends(0)).max(axis=0))
        for k in range(1, len(layers.units)):
            self._by_intervals(k)
            cells, units = np.nonzero(guide.units(k, *map(np.copy, self.ends(k))))
            for sign in (1, -1) * bool(len(cells)):
                self.tighten(k, cells, units, sign, guide.observe)
            around = self.polygons[k] = polygon(layers.units[k], layers.e, *self.ends(k))
            size = np.maximum(-around.below, around.above).max(axis=0)
            self._add_values(*value_range(layers.units[k], layers.e, around), size)
            self.lines[k] = self.lines_with(k, slice(None), *guide.slopes(k, Polygon(*map(np.copy, around))))
        self._by_intervals(len(layers.units))

    def ends(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        return self.lo[:, self.layers.columns[k]], self.hi[:, self.layers.columns[k]]

    def _add_values(self, lo: np.ndarray, hi: np.ndarray, size: np.ndarray) -> None:
        centre = self.r.floats(0.5 * lo + 0.5 * hi)
        self._centres.append(centre)
        self._radii.append(self.r.larger(self.r.floats(hi) - centre, centre - self.r.floats(lo)))
        self._sizes.append(_size(size))

    def _by_intervals(self, k: int) -> None:
        layers, r = self.layers, self.r
        error = np.zeros((len(self.lo), layers.arguments[k].size))
        if layers.growth:
            error = layers.growth * _size(
                layers.linear_part(k, self._sizes, layers.sizes, _size) + layers.offset_sizes[k]
            )
        self._errors.append(error)
        centre = layers.linear_part(k, self._centres, layers.factors) + layers.offsets[k]
        radius = layers.linear_part(k, self._radii, layers.sizes) + r.floats(error)
        lo, hi = self.ends(k)
        np.maximum(lo, r.bounds(centre - radius)[0], out=lo)
        np.minimum(hi, r.bounds(centre + radius)[1], out=hi)

    def lines_with(self, k: int, cells: np.ndarray | slice, under: np.ndarray, over: np.ndarray) -> Lines:
        """Lines with these slopes in the linear part of layer k, moved apart by the rounding errors of a pass."""
        r, (z, below, above), offset = self.r, (part[:, cells] for part in self.polygons[k]), self.layers.offsets[k]
        moved, lines = r.floats(z) - offset, []
        for slope, heights, side in ((under, below, 0), (over, above, 1)):
            slope = np.array(np.broadcast_to(slope, z.shape[1:]), np.float64)
            intercepts = r.bounds(r.floats(heights) - r.floats(slope) * moved)[side]
            slack = self.layers.growth * self._sizes[k][cells] + np.abs(slope) * self._errors[k][cells]
            lines += [r.floats(slope), r.floats(intercepts.max(0) + slack if side else intercepts.min(0) - slack)]
        return lines[0], lines[1], lines[2], lines[3]

    def tighten(self, k: int, cells: np.ndarray, units: np.ndarray, sign: int, observe: Callable[..., None]) -> None:
        """The lower end of one argument in each of these cells, or with the sign -1 the upper end."""
        r, (lo, hi) = self.r, self.ends(k)
        for start in range(0, len(cells), self._chunk):
            some, chosen = cells[start : start + self._chunk], units[start : start + self._chunk]
            seed = np.zeros((len(some), lo.shape[1]))
            seed[np.arange(len(some)), chosen] = sign
            offset = self.layers.offsets[k][0, chosen]
            constant = (offset if sign > 0 else -offset) - r.floats(self._errors[k][some, chosen])
            least, adjoints = self._least(some, {k: r.floats(seed)}, constant, self.lines, some)
            if sign > 0:
                lo[some, chosen] = np.maximum(lo[some, chosen], least)
            else:
                hi[some, chosen] = np.minimum(hi[some, chosen], -least)
            observe(k, some.copy(), chosen.copy(), adjoints)

    def least(
        self, cells: np.ndarray, seeds: Mapping[int, np.ndarray], lines: Mapping[int, Lines] | None = None
    ) -> tuple[np.ndarray, dict[int, Array]]:
        """For each row, a lower bound m on the sum of seed . z over the layers, and the layers' adjoints.

        With a the adjoint of the input, the sum is at least m + a . x - (the least a . x on the cell).
        The seeds of the layers below the root count from the end of each range at which they are greatest.
        """
        r, root = self.r, len(self.layers.units)
        constant = r.floats(np.zeros(len(cells)))
        for k, seed in seeds.items():
            lo, hi = (end[cells] for end in self.ends(k))
            end = np.where(seed > 0, hi, np.where(seed < 0, lo, 0)) if k < root else np.zeros(seed.shape)
            constant = constant + r.inner(r.floats(seed), self.layers.offsets[k] - r.floats(end))
            constant = constant - r.inner(r.floats(np.abs(seed)), r.floats(2 * self._errors[k][cells]))
        lifted = {k: r.floats(seed) for k, seed in seeds.items()}
        return self._least(cells, lifted, constant, lines or self.lines, slice(None) if lines else cells)

    def _least(
        self, cells: np.ndarray, seeds: dict[int, Array], total: Array, lines: Mapping[int, Lines], rows: Array
    ) -> tuple[np.ndarray, dict[int, Array]]:
        """A positive adjoint takes the line under its unit, and a negative one the line over it."""
        r, adjoints = self.r, dict[int, Array]()
        budget.tick()
        for k in range(max(seeds), 0, -1):
            weight = seeds.get(k)
            if k in adjoints:
                under, under_at_zero, over, over_at_zero = (part[rows] for part in lines[k])
                positive = r.larger(adjoints[k], self._zero)
                negative = adjoints[k] - positive
                total = total + r.inner(positive, under_at_zero) + r.inner(negative, over_at_zero)
                positive *= under
                negative *= over
                positive += negative
                weight = positive if weight is None else weight + positive
            if weight is not None:
                self.layers.pull_back(k, weight, adjoints)
        (lo, hi), slack = (end[cells] for end in self.ends(0)), self.layers.growth * self._sizes[0][cells]
        positive = r.larger(adjoints[0], self._zero)
        total = total + r.inner(positive, r.floats(lo - slack)) + r.inner(adjoints[0] - positive, r.floats(hi + slack))
        return r.bounds(total - r.floats(np.full(1, TINY)))[0], adjoints


def _size(bounds: np.ndarray) -> np.ndarray:
    """Kept well inside the range of floats."""
    return bounds + TINY if bounds.max() < _HUGE else np.where(bounds < _HUGE, bounds + TINY, np.nan)
