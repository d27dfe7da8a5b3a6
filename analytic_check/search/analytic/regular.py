"""Evidence that a function is defined, or analytic, on a box."""

from functools import lru_cache

import numpy as np

from analytic_check.elaborate.evidence import Context
from analytic_check.kernel import Analytic, Defined, Domain, Json
from analytic_check.network import build
from analytic_check.network.graph import Node, symbols_in
from analytic_check.numbers import Box
from analytic_check.search import suspects
from analytic_check.search.covers.cover import by_blame, find_cover
from analytic_check.search.plain import sample
from analytic_check.theories.analytic.singularity import is_used
from analytic_check.theories.covers.rules import cell_test, hazards


def find_regular(h: Node, box: Box, smooth: bool, most_cells: int = 200_000) -> Json | None:
    """Evidence for `kernel.regularity.require_regular`."""
    if not hazards(h, box, smooth):
        return {}
    if symbols_in(h):
        return None
    return _search(h, box, smooth).run(most_cells)


def note_singular(h: Node, box: Box, smooth: bool) -> None:
    """Spare later callers a search that must fail."""
    _search(h, box, smooth).hopeless = True


@lru_cache(maxsize=8)
def _search(h: Node, box: Box, smooth: bool) -> "_Search":
    return _Search(h, box, smooth)


class _Search:
    def __init__(self, h: Node, box: Box, smooth: bool) -> None:
        self.h, self.box, self.smooth, self.hazardous = h, box, smooth, hazards(h, box, smooth)
        self.found: Json | None = None
        self.hopeless = False

    def run(self, most_cells: int) -> Json | None:
        self.hopeless = self.hopeless or (not self.found and self._crosses_a_hazard())
        if not (self.found or self.hopeless):
            choose = by_blame(build.concat(node.args[0] for node in self.hazardous), self.smooth)
            # One input gives few cells at each depth, so a near miss there is worth following much further.
            bits, halvings = (4096, 1100) if len(self.box) == 1 else (512, 120)
            test = cell_test((Analytic if self.smooth else Defined)(self.h, Domain(self.box))).passes
            cover = find_cover(self.box, test, self.smooth, choose, most_cells, bits, halvings)
            self.found = cover and {"cover": cover}
        return self.found

    def _crosses_a_hazard(self) -> bool:
        points = suspects.samples(self.box, 32)
        for node in self.hazardous:
            values = sample(node.args[0], points)
            clear = 1e-3 * np.fmax.reduce(abs(values), axis=0) + 1e-6
            crossing = np.flatnonzero((values > clear).any(axis=0) & (values < -clear).any(axis=0))
            if crossing.size and is_used(self.h, node, int(crossing[0]), self.box, 53, Context()):
                return True
        return False
