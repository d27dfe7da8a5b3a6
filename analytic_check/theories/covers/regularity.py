"""Showing that a function is defined, or analytic, on a box."""

from functools import lru_cache

import numpy as np

from analytic_check.backends.arrays import Enclosures
from analytic_check.errors import require
from analytic_check.kernel import signs
from analytic_check.kernel.claims import Context
from analytic_check.kernel.fields import Field
from analytic_check.network import build
from analytic_check.network.graph import Node, symbols_in, walk
from analytic_check.network.interpreter import step, trace
from analytic_check.numbers import Box
from analytic_check.theories.covers.cells import Cells, Test, enclose, require_cover


def require_regular(h: Node, box: Box, smooth: bool, evidence: Field, context: Context) -> None:
    """h is defined on the box and, if `smooth`, analytic there. For weights without a value, that holds for all."""
    if "cover" in evidence:
        require_cover(box, evidence["cover"], is_regular(h, hazards(h, box, smooth)), context, smooth)
    else:
        require(not hazards(h, box, smooth), f"h is not shown to be {'analytic' if smooth else 'defined'}")


@lru_cache(maxsize=4)
def signs_on(h: Node, box: Box, smooth: bool) -> dict[Node, np.ndarray]:
    given = {node: np.full(node.size, signs.ANY, np.uint8) for node in symbols_in(h)}
    possible = np.array([[side.lo < 0, side.lo <= 0 <= side.hi, side.hi > 0] for side in box])
    # To be analytic is to be so on a neighbourhood, where an input that the box pins to 0 has any sign.
    possible[~possible[:, 0] & ~possible[:, 2]] |= smooth
    return trace([h], signs.Signs(smooth), {**given, build.inputs(len(box)): signs.flags(*possible.T)})


def hazards(h: Node, box: Box, smooth: bool) -> list[Node]:
    """The operations that signs alone do not keep away from their singularities, innermost first."""
    values, interpreter = signs_on(h, box, smooth), signs.Signs(smooth)
    if not (values[h] & signs.TROUBLE).any():
        return []
    return [
        node
        for node in values
        if node.op in ("apply", "power", "where")
        and (step(interpreter, node, [values[arg] & signs.ANY for arg in node.args]) & signs.TROUBLE).any()
    ]


def is_regular(h: Node, hazardous: list[Node]) -> Test:
    """All hazards stay clear, or h itself does, which ignores those in branches that are not taken."""

    def all_finite(roots: list[Node], enclosures: Enclosures, cells: Cells) -> np.ndarray:
        return np.all([span.finite().all(axis=1) for span in enclose(roots, enclosures, cells)], axis=0)

    def test(enclosures: Enclosures, cells: Cells) -> np.ndarray:
        passed = all_finite(hazardous or [h], enclosures, cells)
        if not passed.all() and any(node.op in ("where", "gather") for node in walk(h)):
            passed[~passed] = all_finite([h], enclosures, cells[~passed])
        return passed

    return test
