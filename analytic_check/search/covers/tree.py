"""The tree of bisections that a search grows."""

import numpy as np

from analytic_check import limits
from analytic_check.elaborate.covers import code_type, cover_json
from analytic_check.errors import NotProved, require
from analytic_check.kernel import Json
from analytic_check.numbers import Box
from analytic_check.theories.covers.cells import FLOAT_DEPTH, PRECISIONS, Cells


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
            if level >= FLOAT_DEPTH and index.dtype != object and depth[place].max() >= FLOAT_DEPTH:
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
            codes = precisions[nodes].astype(code_type(self.box))
            codes[~passed[nodes]] = len(PRECISIONS) + self._axes[halves // 2]
            levels.append(codes)
            nodes = np.stack([halves, halves + 1], axis=1).ravel()
        return cover_json(np.concatenate(levels), self.box)


def grown(array: np.ndarray, size: int, fill: float = 0) -> np.ndarray:
    """With room for so many entries."""
    if len(array) >= size:
        return array
    return np.concatenate([array, np.full(size + size // 2 - len(array), fill, array.dtype)])
