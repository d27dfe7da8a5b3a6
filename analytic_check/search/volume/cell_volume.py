"""Halving the cells that leave most of a share in doubt."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from analytic_check import budget
from analytic_check.backends.choice import AUTO
from analytic_check.errors import OutOfTime
from analytic_check.kernel import Json
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Interval, brief, round_down, round_up
from analytic_check.search.covers.branching import best_axes
from analytic_check.search.covers.tree import Tree, grown
from analytic_check.search.regions.patterns import Catalogue
from analytic_check.theories.covers.cells import PRECISIONS, Cells
from analytic_check.theories.covers.relaxation import Relaxation
from analytic_check.theories.covers.relaxing import relaxations
from analytic_check.theories.regions.patterns import signs_on_cells
from analytic_check.theories.volume.shares import WHOLE, Sublevel, fatal_operations, summed

_BATCH = 4096
_MOST_HALVINGS = 900  # so that a cell's share is a float


@dataclass(frozen=True)
class _Measured:
    parts: np.ndarray
    axes: np.ndarray


class CellSurvey:
    """The function is h, or a form that is equal to it."""

    def __init__(self, problem: Problem, function: Node, box: Box, eps: Fraction) -> None:
        self.function, self.relations, self.box, self.eps = function, problem.relations, box, eps
        self._fatal = fatal_operations(function) if function == problem.h else []
        self.tree, self.catalogue, self.reason = Tree(box), Catalogue(function, box), ""
        self.lo, self.hi, self._level = Fraction(0), Fraction(1), 0
        # For each node. Only a leaf has any doubt, which is a share of the box.
        self._parts, self._doubt = np.array([[0], [WHOLE]]), np.ones(1)
        self._axes, self._levels = Cells.whole(box).widest_axes(), np.zeros(1, np.uint8)

    def run(self, width: Fraction, most_cells: int) -> None:
        """Until the share is known to that width."""
        try:
            self.reason = self._refine(width, most_cells)
        except OutOfTime as error:
            self.reason = f"{error} after {self.tree.size // 2 + 1:,} cells"

    def evidence(self) -> Json:
        leaves = self.tree.lower_halves(np.arange(self.tree.size)) == 0
        return {"patterns": self.catalogue.evidence, "cover": self.tree.to_json(leaves, self._levels)}

    @property
    def share(self) -> Interval:
        return Interval(self.lo, self.hi)

    def _refine(self, width: Fraction, most_cells: int) -> str:
        self._remeasure(np.zeros(1, np.int64))
        sides, checked = sum(side.width > 0 for side in self.box), 1
        while self.hi - self.lo > width:
            lo, hi = brief(self.lo, 6, round_down), brief(self.hi, 6, round_up)
            budget.progress(f"share from {lo} to {hi}, {self.tree.size // 2 + 1:,} cells")
            if self.tree.size >= 2 * most_cells:
                return f"the search reached its limit of {most_cells:,} cells"
            nodes = self._worst(float(self.hi - self.lo - width))
            cells = self.tree.cells(nodes)
            stuck = not sides or cells.shares().max() >= _MOST_HALVINGS
            if stuck or self.tree.size >= 4 * checked:
                checked = self.tree.size
                if self._is_noisy(cells[:16]):
                    self._remeasure(nodes)
                    continue
            if stuck:
                return "halving cells does not tell whether the violation exceeds the threshold"
            self._halve(nodes, cells)
        return ""

    def _worst(self, excess: float) -> np.ndarray:
        """The leaves with most doubt, but no more of them than should finish the job."""
        doubt = self._doubt[: self.tree.size]
        nodes = np.flatnonzero(doubt >= doubt.max() / 3)
        nodes = nodes[np.argsort(-doubt[nodes], kind="stable")]
        most = _BATCH if not self._level else _BATCH // 64
        return nodes[: min(most, int(np.searchsorted(np.cumsum(doubt[nodes]), 4 * excess)) + 16)]

    def _is_noisy(self, cells: Cells) -> bool:
        """If even single points are in doubt, and more bits would settle that, go on with those bits."""
        # Not the centres, which are round numbers and may lie exactly on the boundary.
        offsets = np.random.default_rng(0).integers(0, 1 << 16, cells.index.shape)
        index = cells.index.astype(object) * (1 << 16) + offsets
        points = Cells(self.box, index, cells.depth + 16).centres()

        def settled(level: int) -> float:
            with AUTO.at(PRECISIONS[level]) as enclosures:
                least, most = self.sublevel().on(enclosures, points)
            return float(np.mean(least == most))

        if settled(self._level) < 0.5:
            for level in range(self._level + 1, len(PRECISIONS) - 2):
                if settled(level) >= 0.5:
                    self._level = level
                    return True
        return False

    def sublevel(self) -> Sublevel:
        return Sublevel(self.function, self.relations, self.eps, self.catalogue.vanishing, self._fatal)

    def _measure(self, cells: Cells) -> _Measured:
        parts, axes, start = [], [], 0
        with AUTO.at(PRECISIONS[self._level]) as enclosures:
            for relaxed in relaxations([self.function], enclosures, cells):
                run, start = cells[start : start + relaxed.cells], start + relaxed.cells
                found = self.sublevel().of_run(relaxed, run)
                if not self.eps and self.catalogue.learn(self._flat_patterns(relaxed, found)):
                    found = self.sublevel().of_run(relaxed, run)
                parts.append(found)
                # Blame is for curvature. Where there is none, or it has had its turn, the longest side is halved.
                blamed, widest = best_axes(relaxed, self.function, run), run.widest_axes()
                rows = np.arange(len(run))
                axes.append(np.where(run.depth[rows, blamed] > run.depth[rows, widest] + 6, widest, blamed))
        return _Measured(np.hstack(parts), np.concatenate(axes))

    def _flat_patterns(self, relaxed: Relaxation, parts: np.ndarray) -> np.ndarray:
        """Of the cells in doubt at whose centres some element may be zero."""
        form, e = relaxed.forms[self.function], relaxed.e
        reach = 0 if form.remainder is None else e.approximate(form.remainder)
        flat = (np.abs(e.approximate(form.centre)) <= reach + 1e-9).any(axis=1) & (parts[0] < parts[1])
        signs = signs_on_cells(relaxed, self.catalogue.vanishing.switches)[flat]
        return signs[signs.all(axis=1)] if signs.all(axis=1).any() else signs[:4]

    def _remeasure(self, nodes: np.ndarray) -> None:
        cells = self.tree.cells(nodes)
        found = self._measure(cells)
        self._count(self._parts[:, nodes], cells, -1)
        self._record(nodes, cells, found)

    def _halve(self, nodes: np.ndarray, cells: Cells) -> None:
        halves = cells.halves(self._axes[nodes])
        found = self._measure(halves)
        self._count(self._parts[:, nodes], cells, -1)
        self._doubt[nodes] = 0
        self._record(self.tree.split(nodes, self._axes[nodes]), halves, found)

    def _count(self, parts: np.ndarray, cells: Cells, sign: int) -> None:
        self.lo, self.hi = self.lo + sign * summed(parts[0], cells), self.hi + sign * summed(parts[1], cells)

    def _record(self, nodes: np.ndarray, cells: Cells, found: _Measured) -> None:
        size = self.tree.size
        if size > len(self._doubt):
            self._parts = np.stack([grown(row, size) for row in self._parts])
            self._doubt, self._axes, self._levels = (grown(a, size) for a in (self._doubt, self._axes, self._levels))
        self._parts[:, nodes], self._axes[nodes], self._levels[nodes] = found.parts, found.axes, self._level
        self._doubt[nodes] = np.ldexp((found.parts[1] - found.parts[0]) / WHOLE, -cells.shares())
        self._count(found.parts, cells, 1)
