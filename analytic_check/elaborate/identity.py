"""Identities: the only way to the verdict "zero"."""

from collections.abc import Collection
from fractions import Fraction

import numpy as np

from analytic_check.backends.arrays import Array
from analytic_check.backends.choice import Arithmetic
from analytic_check.backends.precise import Precise
from analytic_check.elaborate.zero_test import is_zero
from analytic_check.errors import require
from analytic_check.kernel.algebra import backwards
from analytic_check.kernel.algebra.exact import Exact, row
from analytic_check.kernel.algebra.functions import Algebra, steps_at
from analytic_check.kernel.claims import Context
from analytic_check.kernel.fields import Field
from analytic_check.kernel.memory import remembering
from analytic_check.network import build
from analytic_check.network.graph import Node, rational, symbols_in, walk
from analytic_check.network.interpreter import run, trace
from analytic_check.numbers import Box, Interval, Point
from analytic_check.theories.covers.regularity import require_regular

BITS = 128


def require_identity(
    h: Node, box: Box, free: Collection[Node], evidence: Field, context: Context, analytic: bool = False
) -> None:
    """h is zero wherever it is defined, on the box and for all values of the `free` nodes and of symbolic weights.

    If h vanishes with some nodes cut off and replaced by symbols, it vanishes. With the evidence `near`, h vanishes
    around one point, where balls decide every branch, and the identity theorem extends that to the box.
    `analytic` says that the caller has shown h to be analytic on the box.
    """
    order = walk(h)
    cuts = frozenset(order[place] for place in evidence["cuts"].integers(0, len(order) - 1))
    symbols = symbols_of(h, free)
    if "backwards" in evidence:
        top = frozenset(order[place] for place in evidence["backwards"].integers(0, len(order) - 1))
        require(vanishes_backwards(h, box, cuts | symbols, top, context.arithmetic), "exact algebra does not give zero")
        return
    if "near" not in evidence:
        require(vanishes(h, box, cuts | symbols, False, BITS, context.arithmetic), "exact algebra does not give zero")
        return
    point, bits = evidence["near"].point(len(box)), evidence["bits"].bits(h)
    require(not symbols, "an identity in free weights cannot be shown near one point")
    require(all(side.holds(x) for side, x in zip(box, point, strict=True)), "the point is outside the box")
    if not analytic:
        require_regular(h, box, True, evidence["analytic"], context)
    require(
        vanishes(h, around(point, box, bits), cuts, True, bits, context.arithmetic), "exact algebra does not give zero"
    )


def symbols_of(h: Node, free: Collection[Node]) -> frozenset[Node]:
    """The nodes of h that may take any value."""
    return frozenset([*symbols_in(h), *(node for node in walk(h) if node in free)])


def around(point: Point, box: Box, bits: int) -> Box:
    """A tiny neighbourhood of the point, open in each direction in which the box has any width."""
    radii = (min(side.width, abs(x) or 1) * Fraction(1, 1 << bits) for x, side in zip(point, box, strict=True))
    return tuple(Interval(x - radius, x + radius) for x, radius in zip(point, radii, strict=True))


@remembering(16)
def vanishes(h: Node, box: Box, cuts: frozenset[Node], enclose: bool, bits: int, arithmetic: Arithmetic) -> bool:
    with arithmetic.reals.precision(arithmetic.working_bits(bits)):
        algebra = Algebra(arithmetic.reals, steps_at(bits))
        polynomials = run(h, Exact(algebra), symbols_for(h, box, cuts, enclose, algebra))
        return all(is_zero(algebra, p) for p in polynomials.ravel())


@remembering(4)
def vanishes_backwards(h: Node, box: Box, cuts: frozenset[Node], top: frozenset[Node], arithmetic: Arithmetic) -> bool:
    with arithmetic.reals.precision(arithmetic.working_bits(BITS)):
        algebra = Algebra(arithmetic.reals)
        polynomials = backwards.elements(h, top, algebra, symbols_for(h, box, cuts, False, algebra))
        return all(is_zero(algebra, p) for p in polynomials)


def symbols_for(h: Node, box: Box, cuts: Collection[Node], enclose: bool, algebra: Algebra) -> dict[Node, Array]:
    """Symbols for the input and the cuts. With `enclose`, a cut's symbols are known to lie in its enclosure."""
    balls, x = Precise(algebra.values.reals, smooth=False), build.inputs(len(box))
    ranges = balls.boxes([box])
    given = {
        x: row([algebra.symbol(r) if s.width else algebra.lift(s.lo) for r, s in zip(ranges[0], box, strict=True)])
    }
    # A derivative carries 0 * f to keep the domain of f, and f itself need not be looked at.
    zeros = {node for node in walk(h) if node.op == "mul" and rational(node.args[0]) == 0}
    reached = [node for node in walk(h, stop=zeros.union(cuts)) if node in zeros or node in cuts]
    enclosures = trace([node for node in reached if node not in zeros], balls, {x: ranges}) if enclose else {}
    for node in reached:
        algebra.spend(node.size)
        if node in zeros:
            given[node] = row([algebra.lift(0)] * node.size)
        else:
            given[node] = row([algebra.symbol(ball) for ball in np.ravel(enclosures.get(node, [None] * node.size))])
    return given
