"""Cells of a box, and covers: trees of bisections, which leave no gap whatever their codes say.

A cover is one code for each node of the tree, level by level. A code below len(PRECISIONS) marks a leaf, and the
precision at which its test passes. A larger one halves the cell along an axis.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

import numpy as np

from analytic_check import budget, limits
from analytic_check.backends.arrays import Array, Enclosures
from analytic_check.errors import require
from analytic_check.numbers import Box, Interval

PRECISIONS = (53, 128, 256, 512, 1024, 2048, 4096, 8192)
BATCH = 1024
FLOAT_DEPTH = 52


@dataclass(frozen=True, eq=False)
class Cells:
    """Along each axis, a cell is piece number `index` of the box's 2^`depth` equal pieces. One row for each cell."""

    box: Box
    index: np.ndarray
    depth: np.ndarray
    shrunk: bool = False  # each cell to its centre

    def __post_init__(self) -> None:
        self.index.flags.writeable = self.depth.flags.writeable = False

    @classmethod
    def joined(cls, parts: Sequence["Cells"]) -> "Cells":
        """Of one box."""
        return cls(parts[0].box, np.vstack([part.index for part in parts]), np.vstack([part.depth for part in parts]))

    @classmethod
    def whole(cls, box: Box) -> "Cells":
        return cls(box, np.zeros((1, len(box)), np.int64), np.zeros((1, len(box)), np.int64))

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, rows: np.ndarray | slice) -> "Cells":
        return replace(self, index=self.index[rows], depth=self.depth[rows])

    def copy(self) -> "Cells":
        """The whole cells, in arrays that nobody else holds."""
        index, depth = self.index.astype(self._integers()), self.depth.astype(np.int64)
        require(index.shape == depth.shape == (len(index), len(self.box)), "a cell has one side for each axis")
        require(((depth >= 0) & (index >> depth == 0)).all(), "there is no such cell")
        return Cells(self.box, index, depth)

    def names(self) -> np.ndarray:
        """A string for each cell, which no other cell of the box has: 2^depth + index on each axis, low bytes first.

        numpy pads a string with zero bytes, so a cell's name does not depend on the cells beside it.
        """
        numbers = self.index + (1 << self.depth.astype(self._integers()))
        digits = np.hstack([(numbers >> shift & 255).astype(np.uint8) for shift in range(0, self.depth.max() + 1, 8)])
        return np.frombuffer(digits.tobytes(), f"S{digits.shape[1]}")

    def _integers(self) -> np.dtype:
        return np.dtype(object if self.depth.max(initial=0) >= FLOAT_DEPTH else np.int64)

    def centres(self) -> "Cells":
        return replace(self, shrunk=True)

    def halves(self, axes: np.ndarray) -> "Cells":
        """The lower and then the upper half of each cell."""
        require(((axes >= 0) & (axes < len(self.box))).all(), "a cover halves a cell along no axis")
        index, depth = np.repeat(self.index.astype(self._integers()), 2, axis=0), np.repeat(self.depth, 2, axis=0)
        place = np.arange(len(index)), np.repeat(axes, 2)
        index[place] = 2 * index[place] + (place[0] % 2).astype(index.dtype)
        depth[place] += 1
        return Cells(self.box, index, depth)

    def widest_axes(self) -> np.ndarray:
        """For each cell, the side that has been halved least, among those that are not single points."""
        return np.where([side.lo < side.hi for side in self.box], self.depth, limits.COVER_DEPTH + 9).argmin(axis=1)

    def halvings(self) -> np.ndarray:
        """Each cell is 2 to minus this power of the box's volume."""
        return self.depth.sum(axis=1)

    def boxes(self) -> list[Box]:
        def piece(side: Interval, index: int, depth: int) -> Interval:
            whole = Interval(*(side.lo + side.width * Fraction(k, 1 << depth) for k in (index, index + 1)))
            return Interval(whole.mid, whole.mid) if self.shrunk else whole

        rows = zip(self.index.tolist(), self.depth.tolist(), strict=True)
        return [tuple(map(piece, self.box, index, depth)) for index, depth in rows]

    def ends(self, e: Enclosures) -> tuple[Array, Array]:
        """Exact numbers at or outside the cells' ends."""
        if self.depth.max(initial=0) >= FLOAT_DEPTH:
            boxes = self.boxes()
            lows, highs = (e.points([[side[end] for side in box] for box in boxes]) for end in (0, 1))
            return e.lower(lows), e.upper(highs)
        index, pieces = self.index.astype(np.float64), (1 << self.depth).astype(np.float64)
        first, last = ((index + step) / pieces for step in ((0.5, 0.5) if self.shrunk else (0, 1)))
        if self.depth.max(initial=0) < _exact_depth(self.box):
            start, width = np.array([[side.lo, side.width] for side in self.box], dtype=np.float64).T
            return e.floats(start + width * first), e.floats(start + width * last)
        lo, hi = (e.points([[side[end] for side in self.box]]) for end in (0, 1))
        lows, highs = lo + (hi - lo) * e.floats(first), lo + (hi - lo) * e.floats(last)
        return e.lower(e.select(first == 0, lo, lows)), e.upper(e.select(last == 1, hi, highs))

    def balls(self, e: Enclosures) -> Array:
        return e.hull(*self.ends(e))


@lru_cache(maxsize=16)
def _exact_depth(box: Box) -> int:
    """Below this depth, float64 computes the ends and centres of cells without rounding."""
    ends = [end for side in box for end in side]
    unit = max(end.denominator for end in ends)
    if any(end.denominator.bit_count() > 1 for end in ends) or unit > 1 << 500:
        return 0
    return 51 - int(max(map(abs, ends)) * unit).bit_length()


def leaves(roots: Cells, codes: np.ndarray) -> Iterator[tuple[int, Cells]]:
    """The leaves of a cover, in batches of one precision. They fill the roots, and overlap only in faces."""
    codes = np.array(codes)
    is_halved = codes >= len(PRECISIONS)
    require(len(codes) == len(roots) + 2 * is_halved.sum() and codes.min() >= 0, "a cover is not a whole tree")
    lower_halves = len(roots) + 2 * (np.cumsum(is_halved) - 1)
    stack, seen = [(np.arange(len(roots)), roots)], 0
    waiting: dict[int, list[Cells]] = defaultdict(list)
    while stack:
        budget.tick()
        nodes, cells = stack.pop()
        inner, seen = is_halved[nodes], seen + len(nodes)
        for code in np.unique(codes[nodes[~inner]]).tolist():
            waiting[code].append(cells[codes[nodes] == code])
            if sum(map(len, waiting[code])) >= BATCH:
                yield PRECISIONS[code], Cells.joined(waiting.pop(code))
                budget.progress(f"checked {seen:,} of {len(codes):,} cells")
        halves = cells[inner].halves(codes[nodes[inner]].astype(np.int64) - len(PRECISIONS))
        require(
            (halves.halvings() <= limits.COVER_DEPTH).all(),
            f"a cover is limited to {limits.COVER_DEPTH:,} bisections in a row",
        )
        below = (lower_halves[nodes[inner], None] + [0, 1]).ravel()
        stack += [(below[i : i + BATCH], halves[i : i + BATCH]) for i in range(0, len(below), BATCH)]
    require(seen == len(codes), "a cover is not a whole tree")
    yield from ((PRECISIONS[code], Cells.joined(parts)) for code, parts in waiting.items())
