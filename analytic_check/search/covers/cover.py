"""Searches for a cover of a box by cells that pass a test."""

from collections.abc import Callable, Sequence

import numpy as np

from analytic_check import budget, limits
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.legacy import Test
from analytic_check.kernel import Json
from analytic_check.network.graph import Node
from analytic_check.numbers import Box
from analytic_check.search.covers.branching import best_axes
from analytic_check.search.covers.tree import Tree, grown
from analytic_check.theories.covers.cells import PRECISIONS, Cells
from analytic_check.theories.covers.relaxing import relaxations

Chooser = Callable[[Cells], np.ndarray]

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
    """Evidence for `require_cover`, or None. The test must also take cells that are single points.

    A cell whose centre fails goes on at a higher precision, and ends the search if there is none left.
    `on_failure` gets the cell at which the search gave up.
    """
    tree, passed, precisions = Tree(box), np.zeros(1, bool), np.zeros(1, np.uint8)
    sides = sum(side.lo < side.hi for side in box)
    levels = sum(bits <= most_bits for bits in PRECISIONS)
    # Depth first, so that memory stays small and a false claim is met early.
    stack = [(np.zeros(1, np.int64), Cells.whole(box), 0)]
    while stack:
        budget.tick()
        nodes, cells, level = stack.pop()
        passed[nodes], precisions[nodes] = _passes(test, cells, level, smooth), level
        nodes, cells = nodes[~passed[nodes]], cells[~passed[nodes]]
        if not len(nodes):
            continue
        halvings = int(cells.shares().max())
        too_deep = halvings >= limits.COVER_DEPTH or cells.depth.max() >= most_halvings
        if too_deep or tree.size + 2 * len(nodes) > min(most_cells, limits.CELLS):
            on_failure(cells[:1])
            return None
        if not sides or halvings % (2 * sides) == 0:
            if level + 1 < levels and cells.depth.max() >= _SMALL and _passes(test, cells[:2], level + 1, smooth).any():
                stack.append((nodes, cells, level + 1))
                continue
            noisy = ~_passes(test, cells.centres(), level, smooth) | (not sides)
            if noisy.any():
                witness = cells[noisy][:1].centres()
                enough = next((k for k in range(level + 1, levels) if _passes(test, witness, k, smooth).all()), None)
                if enough is None:
                    on_failure(cells[noisy][:1])
                    return None
                stack.append((nodes[noisy], cells[noisy], enough))
                nodes, cells = nodes[~noisy], cells[~noisy]
        if len(nodes):
            axes = choose(cells)
            halves, parts = tree.split(nodes, axes), cells.halves(axes)
            passed, precisions = grown(passed, tree.size), grown(precisions, tree.size)
            size = 256 if level == 0 else 32
            stack += [(halves[i : i + size], parts[i : i + size], level) for i in range(0, len(halves), size)]
    return tree.to_json(passed, precisions)


def _passes(test: Test, cells: Cells, level: int, smooth: bool) -> np.ndarray:
    with AUTO.at(PRECISIONS[level], smooth) as enclosures:
        return test(enclosures, cells)


def by_blame(root: Node, smooth: bool = False) -> Chooser:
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
