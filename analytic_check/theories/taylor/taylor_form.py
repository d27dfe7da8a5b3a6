"""Ranges of a function of one input from its Taylor polynomial, for cancellations of higher order than two."""

from fractions import Fraction

from analytic_check.backends.arrays import Array
from analytic_check.backends.precise import Precise
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run
from analytic_check.theories.taylor.jets import ARGUMENT, Jets

ORDER = 10


def taylor_range(root: Node, enclosures: Precise, lo: Array, hi: Array) -> Array:
    """Balls that hold the root's values on each cell, and are finite only where it is analytic."""
    e = Precise(enclosures.reals, smooth=True)
    cell, centre, jets = e.hull(lo, hi), e.middle((lo + hi) * e.number(Fraction(1, 2))), Jets(e, ORDER)
    at_centre, on_cell = (jets.filled(run(root, jets, {ARGUMENT: jets.variable(at)})) for at in (centre, cell))
    total = on_cell[ORDER]  # Lagrange's remainder
    for coefficient in reversed(at_centre[:ORDER]):
        total = total * (cell - centre) + coefficient
    return e.select(e.finite(on_cell[0]), total, e.reals.nan)
