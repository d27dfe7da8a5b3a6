"""Rules that run the graph once on the whole box, in signs or in balls."""

import numpy as np

from analytic_check.backends.choice import Arithmetic
from analytic_check.errors import require
from analytic_check.kernel import signs
from analytic_check.kernel.facts import rule
from analytic_check.kernel.propositions import Analytic, Defined, Encloses, StrictSign
from analytic_check.network import build
from analytic_check.network.calculus import is_analytic_everywhere
from analytic_check.network.graph import Node, symbols_in
from analytic_check.network.interpreter import run, trace
from analytic_check.numbers import Box


def signs_on(f: Node, box: Box, smooth: bool) -> dict[Node, np.ndarray]:
    """The flags of `signs` for every node, on the box and for all weights without a value."""
    given = {node: np.full(node.size, signs.ANY, np.uint8) for node in symbols_in(f)}
    possible = np.array([[side.lo < 0, side.lo <= 0 <= side.hi, side.hi > 0] for side in box])
    # To be analytic is to be so on a neighbourhood, where an input that the box pins to 0 has any sign.
    possible[~possible[:, 0] & ~possible[:, 2]] |= smooth
    return trace([f], signs.Signs(smooth), {**given, build.inputs(len(box)): signs.flags(*possible.T)})


@rule(Defined, Analytic)
def by_signs(goal: Defined | Analytic) -> tuple[()]:
    """The signs of its arguments keep each operation away from its singularities."""
    smooth = isinstance(goal, Analytic)
    if not is_analytic_everywhere(goal.f):
        trouble = signs_on(goal.f, goal.domain.box, smooth)[goal.f] & signs.TROUBLE
        require(not trouble.any(), f"h is not shown to be {'analytic' if smooth else 'defined'}")
    return ()


@rule(Defined, Analytic, StrictSign, Encloses)
def by_balls(goal: Defined | Analytic | StrictSign | Encloses, bits: int, arithmetic: Arithmetic) -> tuple[()]:
    """A finite ball holds every value of its element on the box, and shows that there is one."""
    box = goal.domain.bounded_box
    with arithmetic.at(bits, smooth=isinstance(goal, Analytic)) as balls:
        value = run(goal.f, balls, {build.inputs(len(box)): balls.boxes([box])})
        require(balls.finite(value).all(), "h may have a singularity there")
        if isinstance(goal, StrictSign):
            require(np.isin(balls.signs(value), goal.signs).all(), "h is not shown to have that sign")
        if isinstance(goal, Encloses):
            inside = (ends and goal.range.covers(ends) for ends in balls.ends(value))
            require(all(inside), "h is not shown to lie in its enclosure")
    return ()
