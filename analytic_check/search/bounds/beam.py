"""Beam search for a violation too thin to sample and too flat around to climb to. It proves nothing.

An enclosure sees a narrow peak from afar, so the beam follows the cells with the highest upper bounds down to it.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from analytic_check.backends.choice import AUTO, FLOAT_BITS
from analytic_check.network.graph import Node
from analytic_check.numbers import Box, Point
from analytic_check.search.bounds.measuring import bounds_and_axes
from analytic_check.search.climb import Climber
from analytic_check.search.covers.subdivision import Subdivision
from analytic_check.theories.bounds import Violation
from analytic_check.theories.covers import Cells

_BEAMS = (256, 2048)
_HALVINGS = 45  # of a side, on average
_LOST = 1000  # a beam this far under a cell that it dropped has gone the wrong way
_WORK = 2_000_000_000  # cells times multiplications, for one beam


def narrow_peaks(h: Node, relations: Sequence[str], box: Box) -> Iterator[list[Point]]:
    """Points that may violate the constraints far more than their surroundings do, from ever wider beams."""
    violation, climber = Violation(h, tuple(relations)), Climber(h, relations, box)
    rounds = _HALVINGS * sum(side.lo < side.hi for side in box)
    for width in _BEAMS:
        if not rounds or width * rounds * climber.cost > _WORK:
            return
        beam = _Beam(violation, climber, width, rounds)
        beam.run()
        yield [tuple(side.mid for side in cell.boxes()[0]) for cell in (beam.best, beam.cells(beam.open[:1]))]
        if beam.dropped / _LOST <= max(beam.height, 0):
            return


class _Beam(Subdivision):
    def __init__(self, violation: Violation, climber: Climber, width: int, rounds: int) -> None:
        super().__init__(Cells.whole(climber.box))
        self._violation, self._climber, self._width, self._rounds = violation, climber, width, rounds
        self.best, self.height = self.tree.roots, -np.inf  # the cell with the highest centre so far
        self.dropped = -np.inf  # the highest bound of a cell that did not fit in the beam

    def measure(self, nodes: np.ndarray, cells: Cells, precision: int) -> tuple[np.ndarray, np.ndarray]:
        with AUTO.at(FLOAT_BITS) as floats:
            return bounds_and_axes(self._violation, floats, cells)

    def choose(self) -> np.ndarray:
        ranked = self.open[np.argsort(-self.priorities[self.open], kind="stable")]
        self.dropped = self.priorities[ranked[self._width :]].max(initial=self.dropped)
        self.open, self._rounds = ranked[: self._width], self._rounds - 1
        cells, top = self.cells(self.open), self.priorities[self.open].max()
        with AUTO.at(FLOAT_BITS) as floats:
            heights = self._climber.heights_at(floats.approximate(cells.centres().balls(floats)))
        if heights.max() > self.height:
            self.best, self.height = cells[np.array([heights.argmax()])], heights.max()
        has_ended = self._rounds < 0 or top <= max(self.height, 0) * 1.25 or top < self.dropped / _LOST
        return np.arange(0 if has_ended else len(self.open))
