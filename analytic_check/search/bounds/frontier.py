"""Branch and bound: halve the cells with the highest ceilings, and let the kernel measure the halves."""

import math
from fractions import Fraction

import numpy as np

from analytic_check import limits
from analytic_check.backends.choice import AUTO
from analytic_check.network import build
from analytic_check.network.interpreter import run
from analytic_check.numbers import Box, Point
from analytic_check.search.bounds.scouts import scouted
from analytic_check.search.covers.branching import best_axes
from analytic_check.search.covers.tree import grown
from analytic_check.search.executors import Executor
from analytic_check.theories.bounds.ceiling import Survey, Violation
from analytic_check.theories.covers.cells import PRECISIONS, Cells
from analytic_check.theories.covers.relaxation import Relaxation
from analytic_check.theories.covers.spans import Span
from analytic_check.theories.violation import forbidden_signs

_SPREAD_FROM = 2000  # with fewer open cells, workers cost more time than they save
_PROBES = 256
_BLIND_PRECISION = 2  # while no violation is known, no precision would resolve the limit
_ARB_COST = 20
_SMALL = 12  # halvings of one side
_HEADROOM = 256  # a relaxation's rounding errors are up to about so many times those of one evaluation


class Frontier:
    """Limits and ceilings here are readings of the violation's gauge."""

    def __init__(self, violation: Violation, box: Box) -> None:
        self.violation, self.box, self.survey = violation, box, Survey(violation, box)
        self.tree = self.survey.tree
        self.open = np.zeros(1, np.int32)  # the leaves that have not been shown to be under the limit
        self.rounds = self.effort = 0  # effort counts the cells measured, and those in Arb many times over
        self._unfinished: tuple[np.ndarray, np.ndarray, int] | None = None
        self._settled = -math.inf  # the highest ceiling among the other leaves
        self._sides = sum(side.lo < side.hi for side in box)
        self._axes, self._precisions = np.zeros(1, np.int32), np.zeros(1, np.uint8)
        self._halvings = np.zeros(1, np.int16)
        self._measure(self.open)

    def top(self) -> float:
        """The highest ceiling of any leaf."""
        return max(self._settled, self.survey.ceilings(self.open).max(initial=-math.inf))

    def best_ceiling(self) -> float:
        """The least that some cover by measured cells gives. A cell's halves can be worse off than it is."""
        levels = [np.zeros(1, np.int32)]
        while len(halves := (lower := self.tree.lower_halves(levels[-1]))[lower > 0]):
            levels.append(np.stack([halves, halves + 1], axis=1).ravel())
        below = np.zeros(0)
        for nodes in reversed(levels):
            own, halved = self.survey.ceilings(nodes), self.tree.lower_halves(nodes) > 0
            own[halved] = np.minimum(own[halved], below.reshape(-1, 2).max(axis=1, initial=-math.inf))
            below = own
        return float(below[0])

    def advance(self, limit: float, floor: float, executor: Executor) -> list[Point] | None:
        """One round. Gives points that seem to beat the floor, or None if no more can be done towards the limit."""
        if self._unfinished:
            self._finish_round(*self._unfinished)
        ceilings = self.survey.ceilings(self.open)
        self._settled = max(self._settled, ceilings[ceilings <= limit].max(initial=-math.inf))
        self.open, ceilings = self.open[ceilings > limit], ceilings[ceilings > limit]
        if not len(self.open) or self.tree.size + 2 * len(self.open) > limits.SEARCHED_CELLS:
            return None
        self.rounds += 1
        in_floats = not self._precisions[self.open[ceilings.argmax()]]
        count = min(max(len(self.open) // 4, 128), 4096) if in_floats else 16
        order = np.argpartition(-ceilings, min(count, len(ceilings)) - 1)
        chosen, rest = self.open[order[:count]], self.open[order[count:]]
        probed = chosen[np.argsort(-ceilings[order[:count]], kind="stable")]
        noisy, points = self._probe(probed, limit, floor)
        self._precisions[noisy] += 1
        chosen = np.setdiff1d(chosen, noisy, assume_unique=True)
        if len(chosen) and (not self._sides or self._halvings[chosen].max() >= limits.COVER_DEPTH):
            return None
        self._unfinished = rest, noisy, self.tree.size
        halves = self._split(chosen, self._axes[chosen])
        if in_floats and not executor.is_local and len(self.open) >= _SPREAD_FROM:
            halves = self._spread(halves, limit, executor)
        else:
            self._measure(halves)
        self._measure(noisy)
        self.open = np.concatenate([rest, noisy, halves], dtype=np.int32)
        self._unfinished = None
        return points

    def _finish_round(self, rest: np.ndarray, noisy: np.ndarray, first_new: int) -> None:
        """Measure the leaves that a round had made when the time ran out."""
        new = np.arange(first_new, self.tree.size)
        leaves = np.concatenate([noisy, new[self.tree.lower_halves(new) == 0]], dtype=np.int32)
        self._measure(leaves)
        self.open, self._unfinished = np.concatenate([rest, leaves], dtype=np.int32), None

    def _split(self, nodes: np.ndarray, axes: np.ndarray) -> np.ndarray:
        halves = self.tree.split(nodes, axes)
        self._axes, self._precisions, self._halvings = (
            grown(array, self.tree.size) for array in (self._axes, self._precisions, self._halvings)
        )
        self._precisions[halves] = np.repeat(self._precisions[nodes], 2)
        self._halvings[halves] = np.repeat(self._halvings[nodes], 2) + 1
        return halves

    def _measure(self, nodes: np.ndarray) -> None:
        def choose_axes(run: np.ndarray, cells: Cells, relaxed: Relaxation, ceilings: np.ndarray) -> None:
            self._axes[run] = best_axes(relaxed, self.violation.function, cells, ceilings.argmax(axis=1))

        for precision in np.flatnonzero(np.bincount(self._precisions[nodes])).tolist():
            group = nodes[self._precisions[nodes] == precision]
            self.effort += len(group) * (_ARB_COST if precision else 1)
            self.survey.measure(group, precision, choose_axes)

    def _spread(self, nodes: np.ndarray, limit: float, executor: Executor) -> np.ndarray:
        """Workers propose how to halve these cells further, and only the leaves are measured here."""
        leaves = []
        for level, proposal in scouted(self.violation, self.tree, nodes, limit, executor):
            found = []
            for axes in proposal:
                halved = (axes >= 0) & (self._halvings[level] < limits.COVER_DEPTH)
                if (halved != (axes >= 0)).any() or self.tree.size + 2 * len(level) > limits.SEARCHED_CELLS:
                    break
                found.append(level[~halved])
                level = self._split(level[halved], axes[halved])
            leaves.append(np.concatenate([*found, level]))
            self._measure(leaves[-1])
        return np.concatenate(leaves)

    def _probe(self, nodes: np.ndarray, limit: float, floor: float) -> tuple[np.ndarray, list[Point]]:
        """By the centres of the highest cells: which need more precision, and whether one beats the floor."""
        noisy, points = [], []
        for precision in np.flatnonzero(np.bincount(self._precisions[nodes])).tolist():
            group = nodes[self._precisions[nodes] == precision]
            centres = self.tree.cells(group[:_PROBES]).centres()
            least, most = self._at(centres, precision)
            with np.errstate(all="ignore"):
                room = np.maximum(limit - most, max(limit - floor, abs(limit) * 1e-25))
                blurred = ~((most - least) * _HEADROOM <= room)
            if not limit and precision >= _BLIND_PRECISION:
                blurred &= np.isinf(most)
            if precision + 1 < len(PRECISIONS):
                blurred |= self._passes_at(group[:1], precision + 1, limit)
                noisy.append(group if blurred.all() else group[:_PROBES][blurred])
            if least.max() > floor + abs(limit - floor) / 16:
                points += [tuple(side.lo for side in box) for box in centres[np.array([least.argmax()])].boxes()]
        return np.concatenate([nodes[:0], *noisy]), points

    def _passes_at(self, node: np.ndarray, precision: int, limit: float) -> bool:
        """Rounding can fail a small cell at its edge alone, as at the end of a root's domain. Look now and then."""
        if self.rounds % 8 or (cell := self.tree.cells(node)).depth.max() < _SMALL:
            return False
        with AUTO.at(PRECISIONS[precision]) as enclosures:
            return bool(self.violation.on(enclosures, cell)[0] <= limit)

    def _at(self, points: Cells, precision: int) -> tuple[np.ndarray, np.ndarray]:
        """Bounds on the largest excess in a forbidden direction."""
        function, gauge = self.violation.function, self.violation.gauge
        negative, positive = forbidden_signs(self.violation.relations)
        with AUTO.at(PRECISIONS[precision]) as enclosures:
            values = run(function, enclosures, {build.inputs(len(self.box)): points.balls(enclosures)})
            span = Span(enclosures, values, values)
            ends = zip(gauge.readings(-span), gauge.readings(span), strict=True)
            least, most = (np.hstack([down[:, negative], up[:, positive]]).max(axis=1) for down, up in ends)
        return np.broadcast_to(least, len(points)), np.broadcast_to(most, len(points))

    def bound(self, reading: float) -> Fraction | None:
        return None if reading == math.inf else max(self.violation.gauge.bound(reading), Fraction(0))
