"""Hunting for a violation too thin to sample and too flat around to climb to. It proves nothing.

An enclosure sees a needle from afar, so a beam follows the cells with the highest ceilings down to it.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from analytic_check import budget
from analytic_check.backends.choice import AUTO, FLOAT_BITS
from analytic_check.network.graph import Node
from analytic_check.numbers import Box, Point
from analytic_check.search.climb import Climber
from analytic_check.search.covers.branching import best_axes
from analytic_check.theories.bounds.ceiling import Violation
from analytic_check.theories.covers.cells import Cells
from analytic_check.theories.covers.relaxing import relaxations

_BEAMS = (256, 2048)
_HALVINGS = 45  # of a side, on average
_LOST = 1000  # a beam this far under a cell that it dropped has gone the wrong way
_WORK = 2_000_000_000  # cells times multiplications, for one beam


def needle_points(h: Node, relations: Sequence[str], box: Box) -> Iterator[list[Point]]:
    """Points that may violate the constraints far more than their surroundings do, from ever wider beams."""
    violation, climber = Violation(h, relations), Climber(h, relations, box)
    rounds = _HALVINGS * sum(side.lo < side.hi for side in box)
    for beam in _BEAMS:
        if not rounds or beam * rounds * climber.cost > _WORK:
            return
        points, is_peak = _followed(violation, climber, beam, rounds)
        yield points
        if is_peak:
            return


def _followed(violation: Violation, climber: Climber, beam: int, rounds: int) -> tuple[list[Point], bool]:
    """Where the beam ends, and whether that is about as high as any cell that it dropped could be."""
    cells = Cells.whole(climber.box)
    best, height, dropped = cells, -np.inf, -np.inf
    for _ in range(rounds):
        budget.tick()
        ceilings, axes = _measured(violation, cells)
        order = np.argsort(-ceilings, kind="stable")
        dropped = max(dropped, ceilings[order[beam:]].max(initial=-np.inf))
        cells, axes, top = cells[order[:beam]], axes[order[:beam]], ceilings.max()
        with AUTO.at(FLOAT_BITS) as floats:
            heights = climber.heights_at(floats.approximate(cells.centres().balls(floats)))
        if heights.max() > height:
            best, height = cells[np.array([heights.argmax()])], heights.max()
        if top <= max(height, 0) * 1.25 or top < dropped / _LOST:
            break
        cells = cells.halves(axes)
    points = [tuple(side.mid for side in cell.boxes()[0]) for cell in (best, cells[:1])]
    return points, bool(dropped / _LOST <= max(height, 0))


def _measured(violation: Violation, cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's ceiling, and the side to halve."""
    ceilings, axes, start = [], [], 0
    with AUTO.at(FLOAT_BITS) as floats:
        for relaxed in relaxations([violation.function], floats, cells):
            found, run = violation.ceilings(relaxed), cells[start : start + relaxed.cells]
            ceilings.append(found.max(axis=1))
            axes.append(best_axes(relaxed, violation.function, run, found.argmax(axis=1)))
            start += relaxed.cells
    return np.concatenate(ceilings), np.concatenate(axes)
