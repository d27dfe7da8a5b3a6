"""Evidence that a function is defined, or analytic, on a box."""

from contextlib import suppress

import numpy as np

from analytic_check.backends.choice import AUTO, FLOAT_BITS
from analytic_check.elaborate.evidence import Proved
from analytic_check.errors import NotProved
from analytic_check.kernel import Analytic, Defined, Domain, Json, evaluation
from analytic_check.network import build
from analytic_check.network.graph import Node, symbols_in
from analytic_check.numbers import Box
from analytic_check.search import sampling as suspects
from analytic_check.search.covers.cover import by_looseness, find_cover
from analytic_check.search.plain import sample
from analytic_check.theories.analytic import Part, is_used
from analytic_check.theories.covers import cell_test, hazards


def find_regular(h: Node, box: Box, smooth: bool, most_cells: int = 200_000) -> Json | None:
    """Evidence for `Analytic`, or without `smooth` for `Defined`."""
    goal = (Analytic if smooth else Defined)(h, Domain(box))
    with suppress(NotProved):
        return Proved({}, evaluation.by_signs(goal))
    if symbols_in(h) or _crosses(h, hazardous := hazards(h, box, smooth), box):
        return None
    choose = by_looseness(build.concat(node.args[0] for node in hazardous), smooth)
    # One input gives few cells at each depth, so a near miss there is worth following much further.
    bits, halvings = (4096, 1100) if len(box) == 1 else (512, 120)
    cover = find_cover(box, cell_test(goal).passes, smooth, choose, most_cells, bits, halvings)
    return cover and {"cover": cover}


def _crosses(h: Node, hazardous: list[Node], box: Box) -> bool:
    """Whether samples show that a cover must fail."""
    points = suspects.samples_for(h, box, 32)
    for node in hazardous:
        values = sample(node.args[0], points)
        clear = 1e-3 * np.fmax.reduce(abs(values), axis=0) + 1e-6
        crossing = np.flatnonzero((values > clear).any(axis=0) & (values < -clear).any(axis=0))
        if crossing.size and is_used(h, Part(node, int(crossing[0]), FLOAT_BITS, AUTO), box):
            return True
    return False
