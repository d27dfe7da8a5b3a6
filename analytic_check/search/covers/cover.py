"""Searches for a cover of a box by cells that pass a test."""

from collections.abc import Callable, Sequence

import numpy as np

from analytic_check.backends.arrays import Enclosures
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.covers import cover_json
from analytic_check.kernel import Json
from analytic_check.network.graph import Node
from analytic_check.numbers import Box
from analytic_check.search.covers.branching import best_axes
from analytic_check.search.covers.subdivision import Subdivision
from analytic_check.theories.covers import PRECISIONS, Cells, relaxations

Test = Callable[[Enclosures, Cells], np.ndarray]
Chooser = Callable[[Cells], np.ndarray]

_PASSED = -1  # as a priority. That of a cell that fails is its number of halvings.
_SMALL = 16  # after so many halvings of one side, rounding may be what fails a cell


def find_cover(
    box: Box,
    test: Test,
    smooth: bool = False,
    choose: Chooser = Cells.widest_axes,
    most_cells: int = 2_000_000,
    most_bits: int = 1024,
    most_halvings: int = 1100,
    on_failure: Callable[[Cells], None] = lambda cell: None,
) -> Json | None:
    """Evidence for `elaborate.covers.covered`, or None. The test must also take cells that are single points.

    A cell whose centre fails goes on at a higher precision, and ends the search if there is none left.
    `on_failure` gets the cell at which the search gave up.
    """
    search = _DepthFirst(box, test, smooth, choose, most_cells, most_bits, most_halvings)
    search.run()
    if len(search.open):
        on_failure(search.stuck)
        return None
    return cover_json(search.tree.codes(search.priorities == _PASSED, search.precisions), box)


class _DepthFirst(Subdivision):
    """The newest cells that fail come first, so that few are open and a false claim is met early."""

    def __init__(
        self, box: Box, test: Test, smooth: bool, choose: Chooser, most_cells: int, most_bits: int, most_halvings: int
    ) -> None:
        super().__init__(Cells.whole(box))
        self._test, self._smooth, self._choose_axes = test, smooth, choose
        self._most_cells, self._most_halvings = most_cells, most_halvings
        self._levels = sum(bits <= most_bits for bits in PRECISIONS)
        self.stuck = self.tree.roots

    def _passes(self, cells: Cells, precision: int) -> np.ndarray:
        with AUTO.at(PRECISIONS[precision], self._smooth) as enclosures:
            return self._test(enclosures, cells)

    def measure(self, nodes: np.ndarray, cells: Cells, precision: int) -> tuple[np.ndarray, np.ndarray]:
        return np.where(self._passes(cells, precision), _PASSED, cells.halvings()), self.axes[nodes]

    def choose(self) -> np.ndarray:
        self.open = self.open[self.priorities[self.open] != _PASSED]
        if not len(self.open):
            return self.open
        depths, precisions = self.priorities[self.open], self.precisions[self.open]
        alike = np.flatnonzero((depths == depths[-1]) & (precisions == precisions[-1]))
        return alike[-(16 if precisions[-1] else 128) :]

    def precisions_for(self, nodes: np.ndarray, cells: Cells) -> np.ndarray | None:
        precisions, self.stuck = self.precisions[nodes], cells[:1]
        level, halvings, depth = int(precisions[0]), self.priorities[nodes[0]], cells.depth.max()
        if depth >= self._most_halvings or self.tree.size + 2 * len(nodes) > self._most_cells:
            return None
        if self.sides and halvings % (2 * self.sides):
            return precisions
        if level + 1 < self._levels and depth >= _SMALL and self._passes(cells[:2], level + 1).any():
            return precisions + 1
        if (noisy := ~self._passes(cells.centres(), level) | (not self.sides)).any():
            self.stuck = cells[noisy][:1]
            enough = (k for k in range(level + 1, self._levels) if self._passes(self.stuck.centres(), k).all())
            if (higher := next(enough, None)) is None:
                return None
            precisions[noisy] = higher
        return precisions

    def halve(self, nodes: np.ndarray, cells: Cells) -> None:
        """Choosing an axis costs a relaxation, so it is left until a cell has failed."""
        self.split(nodes, cells, self._choose_axes(cells))


def by_looseness(root: Node, smooth: bool = False) -> Chooser:
    """Halves the side that most loosens the root's range. It pays where only some of the inputs matter."""

    def choose(cells: Cells) -> np.ndarray:
        if len(cells.box) == 1:
            return cells.widest_axes()
        axes: list[Sequence[int] | np.ndarray] = []
        with AUTO.at(PRECISIONS[0], smooth) as enclosures:
            for relaxed in relaxations([root], enclosures, cells):
                relaxed.span(root)
                done = sum(map(len, axes))
                axes.append(best_axes(relaxed, root, cells[done : done + relaxed.cells]))
        return np.concatenate(axes)

    return choose
