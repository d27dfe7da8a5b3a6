"""The tree of bisections that a search grows."""

from collections.abc import Iterator

import numpy as np

from analytic_check.elaborate.covers import code_type
from analytic_check.errors import require
from analytic_check.theories.covers import FLOAT_DEPTH, PRECISIONS, Cells


class Tree:
    """The roots are the first nodes. Each split adds two more: the lower half, and then the upper."""

    def __init__(self, roots: Cells) -> None:
        self.roots, self.size = roots, len(roots)
        self._parents, self._axes = np.zeros(0, np.int32), np.zeros(0, np.int32)  # of each split
        self._halves = np.zeros(self.size, np.int32)  # each node's lower half, or 0

    def split(self, nodes: np.ndarray, axes: np.ndarray) -> np.ndarray:
        """Halve these leaves. Gives the new nodes, in the order of `Cells.halves`."""
        first, size = self.size, self.size + 2 * len(nodes)
        splits = slice((first - len(self.roots)) // 2, (size - len(self.roots)) // 2)
        self._parents, self._axes = grown(self._parents, splits.stop), grown(self._axes, splits.stop)
        self._halves = grown(self._halves, size)
        self._parents[splits], self._axes[splits] = nodes, axes
        self._halves[nodes], self.size = np.arange(first, size, 2), size
        return np.arange(first, size)

    def is_leaf(self, nodes: np.ndarray) -> np.ndarray:
        return self._halves[nodes] == 0

    def cells(self, nodes: np.ndarray) -> Cells:
        count, inputs = self.roots.index.shape
        index, depth = np.zeros((2, len(nodes) * inputs), np.int64)
        origins, rows, above, level = np.zeros(len(nodes), np.int64), np.arange(len(nodes)), nodes - count, 0
        while len(above):
            if above.min() < 0:
                origins[rows[above < 0]] = above[above < 0] + count
                rows, above = rows[above >= 0], above[above >= 0]
            place = rows * inputs + self._axes[above >> 1]
            if (level := level + 1) > FLOAT_DEPTH and index.dtype != object and depth.max() >= FLOAT_DEPTH:
                index = index.astype(object)
            index[place] += (above & 1).astype(index.dtype) << depth[place].astype(index.dtype, copy=False)
            depth[place] += 1
            above = self._parents[above >> 1] - count
        roots, index, depth = self.roots[origins], index.reshape(-1, inputs), depth.reshape(-1, inputs)
        kind = object if (roots.depth + depth).max(initial=0) >= FLOAT_DEPTH else np.int64
        return Cells(roots.box, (roots.index.astype(kind) << depth) + index.astype(kind), roots.depth + depth)

    def levels(self, stops: np.ndarray | None = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """From the roots down to the leaves or the nodes marked in `stops`: the nodes, and which of them go on."""
        nodes = np.arange(len(self.roots), dtype=np.int32)
        while len(nodes):
            halved = ~self.is_leaf(nodes) & (True if stops is None else ~stops[nodes])
            yield nodes, halved
            lower = self._halves[nodes[halved]]
            nodes = np.stack([lower, lower + 1], axis=1).ravel()

    def codes(self, passed: np.ndarray, precisions: np.ndarray) -> np.ndarray:
        """The cover by the largest cells that passed, each with its place in PRECISIONS. They must fill the roots."""
        levels = []
        for nodes, halved in self.levels(passed):
            require((halved | passed[nodes]).all(), "the cells that passed leave a gap")
            levels.append(precisions[nodes].astype(code_type(self.roots.box)))
            levels[-1][halved] = len(PRECISIONS) + self._axes[(self._halves[nodes[halved]] - len(self.roots)) // 2]
        return np.concatenate(levels)


def grown(array: np.ndarray, size: int, fill: float = 0) -> np.ndarray:
    """With room for so many entries."""
    if len(array) >= size:
        return array
    return np.concatenate([array, np.full(size + size // 2 - len(array), fill, array.dtype)])
