"""Upper bounds on cells, and the side of each to halve, from one relaxation."""

import numpy as np

from analytic_check.backends.arrays import Enclosures
from analytic_check.backends.choice import AUTO
from analytic_check.kernel import Fact
from analytic_check.network.graph import Node
from analytic_check.search.covers.branching import best_axes
from analytic_check.theories.bounds import Violation, measured
from analytic_check.theories.covers import Cells, Relaxation


class Branching:
    """An observer of the relaxations of these cells."""

    def __init__(self, function: Node, cells: Cells) -> None:
        self._function, self._cells, self.axes = function, cells, np.zeros(0, np.int64)

    def __call__(self, relaxed: Relaxation, bounds: np.ndarray) -> None:
        run = self._cells[len(self.axes) : len(self.axes) + relaxed.cells]
        self.axes = np.concatenate([self.axes, best_axes(relaxed, self._function, run, bounds.argmax(axis=1))])


def measured_part(violation: Violation, bits: int, cells: Cells) -> tuple[Fact, np.ndarray]:
    """The kernel's `CellBounds`, and the axes."""
    branching = Branching(violation.function, cells)
    return measured(violation, cells, bits, AUTO, branching), branching.axes


def is_about(violation: Violation, cells: Cells, outcome: tuple[Fact, np.ndarray]) -> bool:
    """Whether a worker measured what it was given. The kernel would refuse anything else, but only at the end."""
    fact, axes = outcome
    known = fact.conclusion
    is_same = (known.violation, known.box, known.names) == (violation, cells.box, cells.names().tobytes())
    has_axes = axes.dtype.kind == "i" and axes.shape == (len(cells),) and 0 <= axes.min() <= axes.max() < len(cells.box)
    return type(fact) is Fact and not fact.premises and is_same and bool(has_axes)


def bounds_and_axes(violation: Violation, enclosures: Enclosures, cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    branching = Branching(violation.function, cells)
    return violation.on(enclosures, cells, branching), branching.axes
