"""Taylor coefficients of a function of one input, at a ball, in the chosen arithmetic."""

import numpy as np

from analytic_check import limits
from analytic_check.backends.precise import Precise
from analytic_check.backends.reals import Ball, Reals
from analytic_check.network.graph import Node, products, walk
from analytic_check.network.interpreter import run
from analytic_check.theories.taylor.jets import ARGUMENT, Jets


def cost(root: Node, order: int, bits: int) -> int:
    """About how many bit operations one expansion takes."""
    nodes = [node for node in walk(root) if node.args and node.op != "weight"]
    nonlinear = sum(node.size for node in nodes if node.op in ("apply", "power", "mul"))
    return (products(nodes) + nonlinear * min(order + 1, 200)) * (order + 1) * max(bits, 64) * (1 + bits // 2000)


def check_cost(root: Node, order: int, bits: int) -> None:
    limits.at_most(cost(root, order, bits), limits.SERIES_WORK, "the work for a series (size x order x precision)")


def expand(root: Node, at: Ball, order: int, reals: Reals) -> list[list[Ball] | None]:
    """Coefficients 0 to `order` of each element, valid at every point of the ball; None unless shown analytic there."""
    if reals.name == "arb":
        from analytic_check.theories.taylor import arb_series

        elements = arb_series.expand(root, at, order + 1)
    else:
        jets = Jets(Precise(reals, smooth=True), order)
        jet = jets.filled(run(root, jets, {ARGUMENT: jets.variable(np.full((1, 1), at, dtype=object))}))
        elements = [[coefficient[0, i] for coefficient in jet] for i in range(root.size)]
    return [element if element and all(c.is_finite() for c in element) else None for element in elements]
