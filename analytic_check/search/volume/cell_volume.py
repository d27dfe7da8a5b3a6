"""Halving the cells that leave most of a share in doubt."""

from fractions import Fraction

import numpy as np

from analytic_check import budget
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.covers import cover_json
from analytic_check.elaborate.volume import largest_slopes
from analytic_check.errors import OutOfTime
from analytic_check.kernel import Json
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Interval, brief, round_down, round_up
from analytic_check.search.covers.branching import best_axes
from analytic_check.search.covers.subdivision import Subdivision
from analytic_check.search.covers.tree import grown
from analytic_check.search.regions.patterns import Catalogue
from analytic_check.theories.covers import PRECISIONS, Cells, Relaxation, relaxations
from analytic_check.theories.regions import signs_on_cells
from analytic_check.theories.volume import WHOLE, Sublevel, domain_restrictions, summed

_BATCH = 4096
_MOST_HALVINGS = 900  # so that a cell's share is a float


class CellVolumes(Subdivision):
    """The function is h, or a form that is equal to it. A cell's priority is the share that it leaves in doubt."""

    def __init__(self, problem: Problem, function: Node, box: Box, eps: Fraction) -> None:
        self.function, self.relations, self.box, self.eps = function, problem.relations, box, eps
        self._restrictions = domain_restrictions(function) if function == problem.h else []
        super().__init__(Cells.whole(box))
        self.catalogue, self.reason = Catalogue(function, box), ""
        self.lo, self.hi, self._level, self._checked = Fraction(0), Fraction(1), 0, 1
        self._parts = np.array([[0], [WHOLE]])  # for each node. Halves have their parent's until they are measured.
        self._halved = self.open[:0]  # the nodes whose halves are not yet measured

    def narrow(self, width: Fraction, most_cells: int) -> None:
        """Until the share is known to that width."""
        self._width, self._most_cells = width, most_cells
        self.reason = "halving cells does not tell whether the violation exceeds the threshold"
        try:
            self.run()
        except OutOfTime as error:
            self.reason = f"{error} after {self.tree.size // 2 + 1:,} cells"

    def evidence(self) -> Json:
        leaves = self.tree.is_leaf(np.arange(self.tree.size))
        leaves[self._halved] = True
        codes = self.tree.codes(leaves, np.where(self.precisions < len(PRECISIONS), self.precisions, 0))
        return {"patterns": self.catalogue.evidence, "cover": cover_json(codes, self.box)}

    @property
    def share(self) -> Interval:
        return Interval(self.lo, self.hi)

    def choose(self) -> np.ndarray:
        """The leaves with most doubt, but no more of them than should finish the job."""
        excess = self.hi - self.lo - self._width
        if excess <= 0 or self.tree.size >= 2 * self._most_cells:
            self.reason = f"the search reached its limit of {self._most_cells:,} cells" if excess > 0 else ""
            return self.open[:0]
        lo, hi = brief(self.lo, 6, round_down), brief(self.hi, 6, round_up)
        budget.progress(f"share from {lo} to {hi}, {self.tree.size // 2 + 1:,} cells")
        doubt = self.priorities[self.open]
        worst = np.flatnonzero(doubt >= doubt.max() / 3)
        worst = worst[np.argsort(-doubt[worst], kind="stable")]
        most = _BATCH if not self._level else _BATCH // 64
        return worst[: min(most, int(np.searchsorted(np.cumsum(doubt[worst]), 4 * float(excess))) + 16)]

    def precisions_for(self, nodes: np.ndarray, cells: Cells) -> np.ndarray | None:
        stuck = not self.sides or cells.halvings().max() >= _MOST_HALVINGS
        if stuck or self.tree.size >= 4 * self._checked:
            self._checked = self.tree.size
            if not self._is_noisy(cells[:16]) and stuck:
                return None
        return np.full(len(nodes), self._level)

    def halve(self, nodes: np.ndarray, cells: Cells) -> None:
        halves, self._halved = self.split(nodes, cells, self.axes[nodes]), nodes
        if self.tree.size > self._parts.shape[1]:
            self._parts = np.stack([grown(row, self.tree.size) for row in self._parts])
        self._parts[:, halves] = np.repeat(self._parts[:, nodes], 2, axis=1)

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
        return Sublevel(
            self.function, self.relations, self.eps, self.catalogue.vanishing, largest_slopes, self._restrictions
        )

    def measure(self, nodes: np.ndarray, cells: Cells, precision: int) -> tuple[np.ndarray, np.ndarray]:
        parts, axes, start = [], [], 0
        with AUTO.at(PRECISIONS[precision]) as enclosures:
            for relaxed in relaxations([self.function], enclosures, cells):
                run, start = cells[start : start + relaxed.cells], start + relaxed.cells
                found = self.sublevel().of_run(relaxed, run)
                if not self.eps and self.catalogue.learn(self._flat_patterns(relaxed, found)):
                    found = self.sublevel().of_run(relaxed, run)
                parts.append(found)
                # Branching looks at curvature. Where there is none, or it has had its turn, the longest side is halved.
                loosest, widest = best_axes(relaxed, self.function, run), run.widest_axes()
                rows = np.arange(len(run))
                axes.append(np.where(run.depth[rows, loosest] > run.depth[rows, widest] + 6, widest, loosest))
        (least, most), before = np.hstack(parts), self._parts[:, nodes]
        self.lo += summed(least, cells) - summed(before[0], cells)
        self.hi += summed(most, cells) - summed(before[1], cells)
        self._parts[:, nodes], self._halved = (least, most), nodes[:0]
        return np.ldexp((most - least) / WHOLE, -cells.halvings()), np.concatenate(axes)

    def _flat_patterns(self, relaxed: Relaxation, parts: np.ndarray) -> np.ndarray:
        """Of the cells in doubt at whose centres some element may be zero."""
        form, e = relaxed.forms[self.function], relaxed.e
        reach = 0 if form.remainder is None else e.approximate(form.remainder)
        flat = (np.abs(e.approximate(form.centre)) <= reach + 1e-9).any(axis=1) & (parts[0] < parts[1])
        signs = signs_on_cells(relaxed, self.catalogue.vanishing.switches)[flat]
        return signs[signs.all(axis=1)] if signs.all(axis=1).any() else signs[:4]
