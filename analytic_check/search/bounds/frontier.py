"""Branch and bound: halve the cells with the highest upper bounds, and keep the facts that measuring them gives."""

import math
import time
from fractions import Fraction
from functools import partial

import numpy as np

from analytic_check import budget, limits
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate import workers
from analytic_check.elaborate.covers import cover_json
from analytic_check.elaborate.evidence import Proved
from analytic_check.kernel import Domain, Fact, Nonnegative
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run
from analytic_check.numbers import Box, Point
from analytic_check.search.bounds.measuring import is_about, measured_part
from analytic_check.search.covers.subdivision import Subdivision
from analytic_check.theories.bounds import Bounded, Violation, by_cell_bounds, by_no_shortfall
from analytic_check.theories.covers import PRECISIONS, Cells, Span
from analytic_check.theories.violation import forbidden_signs

_PART_SECONDS = 0.04  # a shorter part is not worth sending to a worker
_ROUND = 4096  # the most cells to halve at once, for each worker
_SECONDS_TO_JOIN = 3e-6  # for each cell of a cover
_PROBES = 256
_BLIND_PRECISION = 2  # while no violation is known, no precision would resolve the limit
_ARB_COST = 20
_SMALL = 12  # halvings of one side
_HEADROOM = 256  # a relaxation's rounding errors are up to about so many times those of one evaluation


class Frontier(Subdivision):
    """A cell's priority is its upper bound. All bounds here are readings on the violation's scale."""

    def __init__(self, violation: Violation, box: Box) -> None:
        super().__init__(Cells.whole(box))
        self.violation, self._executor = violation, workers.current()
        self._seconds = [math.inf] * len(PRECISIONS)  # the least that one cell has taken
        self.rounds = self.effort = 0  # effort counts the cells measured, and those in Arb many times over
        self._facts: list[Fact] = []
        self._settled = -math.inf  # the highest bound among the leaves that are no longer open
        self._limit = self._lower = -math.inf
        self._points: list[Point] = []
        self.update(self.open)

    def top(self) -> float:
        """The highest bound of any leaf."""
        return max(self._settled, self.priorities[self.open].max(initial=-math.inf))

    def best_bound(self) -> float:
        """The least that some cover by measured cells gives. A cell's halves can be worse off than it is."""
        below = np.zeros(0)
        for nodes, halved in reversed(list(self.tree.levels())):
            own = self.priorities[nodes]
            own[halved] = np.minimum(own[halved], below.reshape(-1, 2).max(axis=1, initial=-math.inf))
            below = own
        return float(below[0])

    def cover(self, hi: Fraction) -> Proved:
        """Raises NotProved unless the cells whose bounds are at most hi fill the box."""
        codes = self.tree.codes(self.priorities <= self.violation.scale.reading(hi), self.precisions)
        goal = Bounded(self.violation, Domain(self.box), hi)
        step = by_cell_bounds(goal, codes, [fact.conclusion for fact in self._facts])
        return Proved(cover_json(codes, self.box), step.given(*self._facts))

    def towards(self, limit: float, lower: float) -> list[Point] | None:
        """One round. Gives points that seem to beat the lower bound, or None if no more can be done."""
        self._limit, self._lower, self._points = limit, lower, []
        # Many workers measure more cells than this process can put together in the usual share of the time.
        reserve = self.tree.size * _SECONDS_TO_JOIN * (self._executor.workers > 2)
        with budget.within(budget.remaining() - reserve):
            return self._points if self.advance() or not len(self.open) else None

    def measure(self, nodes: np.ndarray, cells: Cells, precision: int) -> tuple[np.ndarray, np.ndarray]:
        self.effort += len(cells) * (_ARB_COST if precision else 1)
        count = self._executor.workers
        if count > 1:
            worth = len(cells) * self._seconds[precision] / _PART_SECONDS
            count = 1 if not 2 <= worth < math.inf else min(2 * count if worth >= 8 * count else count, int(worth))
        parts = [cells[rows] for rows in np.array_split(np.arange(len(cells)), min(count, len(cells)))]
        work, start = partial(measured_part, self.violation, PRECISIONS[precision]), time.monotonic()
        facts, axes = zip(*self._executor.spread(work, parts, partial(is_about, self.violation)), strict=True)
        seconds = (time.monotonic() - start) * min(len(parts), self._executor.workers) / len(cells)
        self._seconds[precision] = min(self._seconds[precision], seconds)
        self._facts += facts
        return np.concatenate([fact.conclusion.readings for fact in facts]), np.concatenate(axes)

    def choose(self) -> np.ndarray:
        bounds = self.priorities[self.open]
        self._settled = max(self._settled, bounds[bounds <= self._limit].max(initial=-math.inf))
        self.open, bounds = self.open[bounds > self._limit], bounds[bounds > self._limit]
        if not len(self.open) or self.tree.size + 2 * len(self.open) > limits.SEARCHED_CELLS:
            return self.open[:0]
        self.rounds += 1
        # A round that the deadline cuts short is lost, so the last ones are small.
        affordable = budget.remaining() / (6 * self._seconds[0] + 1e-9) if self._seconds[0] < math.inf else _ROUND
        most = int(min(_ROUND, max(affordable, 8))) * self._executor.workers
        count = 16 if self.precisions[self.open[bounds.argmax()]] else min(max(len(self.open) // 4, 128), most)
        highest = np.argpartition(-bounds, min(count, len(bounds)) - 1)[:count]
        return highest[np.argsort(-bounds[highest], kind="stable")]

    def precisions_for(self, nodes: np.ndarray, cells: Cells) -> np.ndarray:
        """By the centres of the highest cells, which also show whether one of them beats the lower bound."""
        limit, lower, precisions = self._limit, self._lower, self.precisions[nodes]
        for precision in np.unique(precisions).tolist():
            rows = np.flatnonzero(self.precisions[nodes] == precision)
            centres = cells[rows[:_PROBES]].centres()
            least, most = self._at(centres, precision)
            with np.errstate(all="ignore"):
                room = np.maximum(limit - most, max(limit - lower, abs(limit) * 1e-25))
                blurred = ~((most - least) * _HEADROOM <= room)
            if not limit and precision >= _BLIND_PRECISION:
                blurred &= np.isinf(most)
            if precision + 1 < len(PRECISIONS):
                blurred |= self._passes_at(cells[rows[:1]], precision + 1)
                precisions[rows if blurred.all() else rows[:_PROBES][blurred]] += 1
            if least.max() > lower + abs(limit - lower) / 16:
                self._points += [tuple(side.lo for side in box) for box in centres[np.array([least.argmax()])].boxes()]
        return precisions

    def _passes_at(self, cell: Cells, precision: int) -> bool:
        """Rounding can fail a small cell at its edge alone, as at the end of a root's domain. Look now and then."""
        if self.rounds % 8 or cell.depth.max() < _SMALL:
            return False
        with AUTO.at(PRECISIONS[precision]) as enclosures:
            return bool(self.violation.on(enclosures, cell)[0] <= self._limit)

    def _at(self, points: Cells, precision: int) -> tuple[np.ndarray, np.ndarray]:
        """Bounds on the largest excess in a forbidden direction."""
        function, scale = self.violation.function, self.violation.scale
        negative, positive = forbidden_signs(self.violation.relations)
        with AUTO.at(PRECISIONS[precision]) as enclosures:
            values = run(function, enclosures, {build.inputs(len(self.box)): points.balls(enclosures)})
            span = Span(enclosures, values, values)
            ends = zip(scale.readings(-span), scale.readings(span), strict=True)
            least, most = (np.hstack([down[:, negative], up[:, positive]]).max(axis=1) for down, up in ends)
        return np.broadcast_to(least, len(points)), np.broadcast_to(most, len(points))

    def bound(self, reading: float) -> Fraction | None:
        return None if reading == math.inf else max(self.violation.scale.bound(reading), Fraction(0))


def positive_cover(g: Node, box: Box, most_cells: int) -> Proved | None:
    """A proof that g >= 0, if float64 suffices. Each cell is relaxed once, which matters for a large graph."""
    step = by_no_shortfall(Nonnegative(g, Domain(box)))
    frontier = Frontier(step.premises[0].violation, box)
    while frontier.top() > 0:
        # A point comes back where g seems negative, and the effort exceeds the cells once Arb is needed.
        if frontier.towards(0.0, 0.0) != [] or frontier.effort > min(frontier.tree.size, most_cells):
            return None
    cover = frontier.cover(Fraction(0))
    return Proved({"by": "cover", "cover": dict(cover)}, step.given(cover.fact))
