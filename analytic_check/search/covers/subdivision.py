"""The loop of every search that bisects a box: choose leaves, halve them or raise their precision, and measure."""

from abc import ABC, abstractmethod

import numpy as np

from analytic_check import budget, limits
from analytic_check.search.covers.tree import Tree, grown
from analytic_check.theories.covers import Cells

_UNMEASURED = 255


class Subdivision(ABC):
    """A search gives the priority (`measure`) and the stopping test (`choose`). It may be interrupted and resumed."""

    def __init__(self, roots: Cells) -> None:
        count = len(roots)
        self.tree, self.box = Tree(roots), roots.box
        self.sides = sum(side.lo < side.hi for side in self.box)
        self.open = np.arange(count, dtype=np.int32)  # the leaves that may still be chosen, oldest first
        # For each node. A precision is a place in PRECISIONS.
        self.priorities, self.axes = np.full(count, np.inf), np.zeros(count, np.int32)
        self.precisions, self._wanted = np.full(count, _UNMEASURED, np.uint8), np.zeros(count, np.uint8)
        self._newest = roots  # the cells of the last nodes of the tree, which saves walking up from them

    @abstractmethod
    def measure(self, nodes: np.ndarray, cells: Cells, precision: int) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's priority, and the axis along which to halve it."""

    @abstractmethod
    def choose(self) -> np.ndarray:
        """Places in `open` of the leaves to refine next, or none to stop. It may first drop leaves from `open`."""

    def precisions_for(self, nodes: np.ndarray, cells: Cells) -> np.ndarray | None:
        """For the chosen leaves, or None to stop. One that gets a new precision is measured again, and not halved."""
        return self.precisions[nodes]

    def halve(self, nodes: np.ndarray, cells: Cells) -> None:
        self.split(nodes, cells, self.axes[nodes])

    def run(self) -> None:
        while self.advance():
            pass

    def advance(self) -> bool:
        """One round. False if the search has stopped, or has met cells that cannot be halved."""
        budget.tick()
        self.update(self.open)
        if not len(places := self.choose()):
            return False
        nodes = self.open[places]
        cells = self.cells(nodes)
        if (precisions := self.precisions_for(nodes, cells)) is None:
            return False
        self._wanted[nodes], kept = precisions, precisions == self.precisions[nodes]
        if kept.any():
            if not self.can_halve(cells := cells[kept]):
                return False
            self.halve(nodes[kept], cells)
        self.update(self.open)
        return True

    def can_halve(self, cells: Cells) -> bool:
        has_room = self.tree.size + 2 * len(cells) <= limits.CELLS
        return bool(self.sides and has_room and cells.halvings().max() < limits.COVER_DEPTH)

    def cells(self, nodes: np.ndarray) -> Cells:
        rows = nodes - (self.tree.size - len(self._newest))
        return self._newest[rows] if (rows >= 0).all() else self.tree.cells(nodes)

    def split(self, nodes: np.ndarray, cells: Cells, axes: np.ndarray) -> np.ndarray:
        """Open the halves of these leaves in their place, and give them. They are not yet measured."""
        self._newest, halves = cells.halves(axes), self.tree.split(nodes, axes)
        size = self.tree.size
        self.priorities, self.precisions = (
            grown(self.priorities, size, np.inf),
            grown(self.precisions, size, _UNMEASURED),
        )
        self.axes, self._wanted = grown(self.axes, size), grown(self._wanted, size)
        self._wanted[halves] = np.repeat(self._wanted[nodes], 2)
        self.open = np.concatenate([self.open[self.tree.is_leaf(self.open)], halves], dtype=np.int32)
        return halves

    def update(self, nodes: np.ndarray) -> None:
        """Measure those that are new, or have a new precision."""
        nodes = nodes[self.precisions[nodes] != self._wanted[nodes]]
        for precision in np.flatnonzero(np.bincount(self._wanted[nodes])).tolist():
            group = nodes[self._wanted[nodes] == precision]
            self.priorities[group], self.axes[group] = self.measure(group, self.cells(group), precision)
            self.precisions[group] = precision
