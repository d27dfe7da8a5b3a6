"""Covers of a box: trees of bisections, which leave no gap whatever their bytes say.

A cover is one code for each node of the tree, level by level. A code below len(PRECISIONS) marks a leaf, and the
precision at which its test passes. A larger one halves the cell along an axis. The codes are compressed by zlib.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

import numpy as np

from analytic_check import budget, limits
from analytic_check.backends.arrays import Array, Enclosures
from analytic_check.backends.choice import Arithmetic
from analytic_check.backends.precise import Precise
from analytic_check.errors import NotProved, require
from analytic_check.kernel.claims import Context, Json
from analytic_check.kernel.fields import Field, binary_json
from analytic_check.network.graph import Node, moving_nodes, walk
from analytic_check.numbers import Box, Interval, brief
from analytic_check.theories.covers.rational_signs import rational_signs
from analytic_check.theories.covers.relaxation import Relaxation
from analytic_check.theories.covers.spans import Span

PRECISIONS = (53, 128, 256, 512, 1024, 2048, 4096, 8192)
BATCH = 1024
_RETRIES = 3  # how often a replay may halve a cell that its own rounding fails
_NODES_PER_BYTE = 64  # so that a small certificate cannot demand much work
_FLOAT_DEPTH = 52
_FLOATS_AT_ONCE, _BALLS_AT_ONCE = 800_000, 60_000  # about how many numbers one relaxation holds


@dataclass(frozen=True)
class Cells:
    """Along each axis, a cell is piece number `index` of the box's 2^`depth` equal pieces. One row for each cell."""

    box: Box
    index: np.ndarray
    depth: np.ndarray
    shrunk: bool = False  # each cell to its centre

    @classmethod
    def whole(cls, box: Box) -> "Cells":
        return cls(box, np.zeros((1, len(box)), np.int64), np.zeros((1, len(box)), np.int64))

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, rows: np.ndarray | slice) -> "Cells":
        return replace(self, index=self.index[rows], depth=self.depth[rows])

    def centres(self) -> "Cells":
        return replace(self, shrunk=True)

    def halves(self, axes: np.ndarray) -> "Cells":
        """The lower and then the upper half of each cell."""
        index = self.index.astype(object) if self.depth.max(initial=0) >= _FLOAT_DEPTH else self.index
        index, depth = np.repeat(index, 2, axis=0), np.repeat(self.depth, 2, axis=0)
        place = np.arange(len(index)), np.repeat(axes, 2)
        index[place] = 2 * index[place] + (place[0] % 2).astype(index.dtype)
        depth[place] += 1
        return Cells(self.box, index, depth)

    def widest_axes(self) -> np.ndarray:
        """For each cell, the side that has been halved least, among those that are not single points."""
        return np.where([side.lo < side.hi for side in self.box], self.depth, limits.COVER_DEPTH + 9).argmin(axis=1)

    def shares(self) -> np.ndarray:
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
        if self.depth.max(initial=0) >= _FLOAT_DEPTH:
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


def relaxations(roots: Sequence[Node], enclosures: Enclosures, cells: Cells) -> Iterator[Relaxation]:
    """Of the cells in order, in runs that suit the processor's cache."""
    order = walk(*roots)
    values = sum(node.size for node in moving_nodes(order)) * (len(cells.box) + 4)
    precise = isinstance(enclosures, Precise)
    run = max(1, (_BALLS_AT_ONCE if precise else _FLOATS_AT_ONCE) // (values + 1))
    for start in range(0, len(cells), run):
        some = cells[start : start + run]
        signs = rational_signs(order, some.boxes()) if precise else {}
        yield Relaxation(roots, enclosures, *some.ends(enclosures), signs)


def enclose(roots: Sequence[Node], enclosures: Enclosures, cells: Cells) -> list[Span]:
    """A tight range of each root: its ends have the shape (cells, size)."""
    runs = [[relaxed.span(root) for root in roots] for relaxed in relaxations(roots, enclosures, cells)]

    def joined(parts: Iterable[Array]) -> Array:
        return enclosures.concatenate([part.swapaxes(0, 1) for part in parts]).swapaxes(0, 1)

    return [
        Span(enclosures, joined(s.lo for s in spans), joined(s.hi for s in spans)) for spans in zip(*runs, strict=True)
    ]


class Tree:
    """Node 0 is the box. The k-th split, counting from 0, makes the nodes 2k + 1 and 2k + 2."""

    def __init__(self, box: Box) -> None:
        self.box, self.size = box, 1
        self._parents, self._axes = np.zeros(0, np.int32), np.zeros(0, np.int32)  # of each split
        self._halves = np.zeros(1, np.int32)  # each node's lower half, or 0

    def split(self, nodes: np.ndarray, axes: np.ndarray) -> np.ndarray:
        """Halve these leaves. Gives the new nodes, in the order of `Cells.halves`."""
        require(((nodes >= 0) & (nodes < self.size)).all(), "a cover halves a cell that it does not have")
        require(not self._halves[nodes].any() and (np.diff(np.sort(nodes)) > 0).all(), "a cell is halved twice")
        require(((axes >= 0) & (axes < len(self.box))).all(), "a cover halves a cell along no axis")
        first, size = self.size, self.size + 2 * len(nodes)
        require(size <= limits.CELLS, f"a cover is limited to {limits.CELLS:,} cells")
        self._parents, self._axes = grown(self._parents, size // 2), grown(self._axes, size // 2)
        self._halves = grown(self._halves, size)
        self._parents[first // 2 : size // 2], self._axes[first // 2 : size // 2] = nodes, axes
        self._halves[nodes], self.size = np.arange(first, size, 2), size
        return np.arange(first, size)

    def lower_halves(self, nodes: np.ndarray) -> np.ndarray:
        """0 for a leaf."""
        return self._halves[nodes]

    def cells(self, nodes: np.ndarray) -> Cells:
        require(((nodes >= 0) & (nodes < self.size)).all(), "there is no such cell")
        inputs = len(self.box)
        index, depth = np.zeros((2, len(nodes) * inputs), np.int64)
        rows, above = np.flatnonzero(nodes) * inputs, nodes[nodes > 0] - 1
        for level in range(limits.COVER_DEPTH + 1):
            if not len(above):
                return Cells(self.box, index.reshape(-1, inputs), depth.reshape(-1, inputs))
            place, upper = rows + self._axes[above >> 1], (above & 1).astype(np.int64)
            if level >= _FLOAT_DEPTH and index.dtype != object and depth[place].max() >= _FLOAT_DEPTH:
                index = index.astype(object)
            index[place] += upper.astype(index.dtype, copy=False) << depth[place].astype(index.dtype, copy=False)
            depth[place] += 1
            above = self._parents[above >> 1] - 1
            if above.min() < 0:
                rows, above = rows[above >= 0], above[above >= 0]
        raise NotProved(f"a cover is limited to {limits.COVER_DEPTH:,} bisections in a row")

    def to_json(self, passed: np.ndarray, precisions: np.ndarray) -> Json:
        """The cover by the largest cells that passed, each with its place in PRECISIONS. They must cover the box."""
        levels: list[np.ndarray] = []
        nodes = np.zeros(1, np.int32)
        while len(nodes):
            halves = self._halves[nodes[~passed[nodes]]]
            require(halves.all() and len(levels) <= limits.COVER_DEPTH, "the cells that passed leave a gap")
            codes = precisions[nodes].astype(_code_type(self.box))
            codes[~passed[nodes]] = len(PRECISIONS) + self._axes[halves // 2]
            levels.append(codes)
            nodes = np.stack([halves, halves + 1], axis=1).ravel()
        codes = np.concatenate(levels)
        content = zlib.compress(codes.tobytes(), 6)
        if len(codes) > _most_nodes(content):
            packer = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
            content = packer.compress(codes.tobytes()) + packer.flush()
        return {"tree": binary_json(content)}


def grown(array: np.ndarray, size: int, fill: float = 0) -> np.ndarray:
    """With room for so many entries."""
    if len(array) >= size:
        return array
    return np.concatenate([array, np.full(size + size // 2 - len(array), fill, array.dtype)])


def _code_type(box: Box) -> np.dtype:
    return np.min_scalar_type(len(PRECISIONS) + len(box)).newbyteorder("<")


def _most_nodes(content: bytes) -> int:
    return min(limits.CELLS, _NODES_PER_BYTE * len(content))


def leaves(box: Box, evidence: Field) -> Iterator[tuple[int, Cells]]:
    """The cells of a cover in batches, each with its precision. They fill the box, and overlap only in faces."""
    content, kind, unpacker = evidence["tree"].binary(), _code_type(box), zlib.decompressobj()
    try:
        raw = unpacker.decompress(content, _most_nodes(content) * kind.itemsize + 1)
    except zlib.error:
        raise NotProved(f"{evidence.path} is not a compressed tree") from None
    whole = unpacker.eof and not unpacker.unused_data and len(raw) % kind.itemsize == 0
    require(whole, f"{evidence.path} is cut short, or holds more cells than its size allows")
    codes, tree, done = np.frombuffer(raw, kind), Tree(box), 0
    for _ in range(limits.COVER_DEPTH + 1):
        level = codes[done : tree.size]
        halved = np.flatnonzero(level >= len(PRECISIONS))
        tree.split(done + halved, level[halved].astype(np.int64) - len(PRECISIONS))
        done += len(level)
        if not len(halved):
            break
    require(done == tree.size == len(codes), f"{evidence.path} is not a whole tree")
    for start in range(0, len(codes), 16 * BATCH):
        window = codes[start : start + 16 * BATCH]
        for code, bits in enumerate(PRECISIONS):
            cells = tree.cells(start + np.flatnonzero(window == code))
            yield from ((bits, cells[first : first + BATCH]) for first in range(0, len(cells), BATCH))
        budget.progress(f"checked {start + len(window):,} of {len(codes):,} cells")


Test = Callable[[Enclosures, Cells], np.ndarray]


def require_cover(box: Box, evidence: Field, test: Test, context: Context, smooth: bool = False) -> None:
    """The box is a union of cells that pass the test, which gives one truth value for each cell."""
    for bits, cells in leaves(box, evidence):
        _require_passed(cells, test, context.arithmetic, bits, smooth, _RETRIES)


def _require_passed(cells: Cells, test: Test, arithmetic: Arithmetic, bits: int, smooth: bool, retries: int) -> None:
    budget.tick()
    with arithmetic.at(bits, smooth) as enclosures:
        passed = test(enclosures, cells)
    require(passed.shape == (len(cells),) and passed.dtype == bool, "a test must give one truth value for each cell")
    failed = cells[~passed]
    if len(failed) and not retries:
        place = ", ".join(brief(side.mid) for side in failed[:1].boxes()[0][:12])
        raise NotProved(f"the claim is not shown on the cover's cell around ({place})")
    for start in range(0, len(failed), 8):
        some = failed[start : start + 8]
        _require_passed(some.halves(some.widest_axes()), test, arithmetic, bits, smooth, retries - 1)
