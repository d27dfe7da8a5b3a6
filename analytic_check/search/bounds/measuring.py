"""Upper bounds on cells, and the side of each to halve, from one relaxation."""

import numpy as np

from analytic_check.backends.arrays import Enclosures
from analytic_check.network.graph import Node
from analytic_check.search.covers.branching import best_axes
from analytic_check.theories.bounds import Violation
from analytic_check.theories.covers import Cells, Relaxation


class Branching:
    """An observer of the relaxations of these cells."""

    def __init__(self, function: Node, cells: Cells) -> None:
        self._function, self._cells, self.axes = function, cells, np.zeros(0, np.int64)

    def __call__(self, relaxed: Relaxation, bounds: np.ndarray) -> None:
        run = self._cells[len(self.axes) : len(self.axes) + relaxed.cells]
        self.axes = np.concatenate([self.axes, best_axes(relaxed, self._function, run, bounds.argmax(axis=1))])


def bounds_and_axes(violation: Violation, enclosures: Enclosures, cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    branching = Branching(violation.function, cells)
    return violation.on(enclosures, cells, branching), branching.axes
