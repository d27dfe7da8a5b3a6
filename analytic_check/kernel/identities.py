"""Identities: the only ways to the proposition `Zero`."""

from collections.abc import Collection
from fractions import Fraction

from analytic_check.backends.reals import Reals
from analytic_check.errors import require
from analytic_check.kernel.algebra import backwards
from analytic_check.kernel.algebra.congruence import shared_symbols
from analytic_check.kernel.algebra.exact import Exact, Simplify, symbols_for
from analytic_check.kernel.algebra.functions import Algebra
from analytic_check.kernel.algebra.vanishing import vanishing
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.propositions import Analytic, Domain, Zero
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run
from analytic_check.numbers import Box, Interval, Point


@rule(Zero)
def by_normal_form(
    goal: Zero, cuts: Collection[Node], enclose: bool, reals: Reals, steps: int, simplify: Simplify
) -> list[Proposition]:
    """If f vanishes with symbols in place of the cuts, it vanishes. With `enclose`, they lie in the cuts' balls."""
    exact = Exact(Algebra(reals, steps), simplify)
    polynomials = run(goal.f, exact, symbols_for(goal.f, goal.domain.box, cuts, enclose, exact.algebra))
    return vanishing([*exact.subtracted, *polynomials.ravel()])


@rule(Zero)
def by_regrouping(
    goal: Zero, cuts: Collection[Node], top: Collection[Node], reals: Reals, steps: int, simplify: Simplify
) -> list[Proposition]:
    """Likewise, with the nodes of `top` multiplied out from the output down."""
    exact = backwards.Naming(Algebra(reals, steps), simplify)
    given = symbols_for(goal.f, goal.domain.box, cuts, False, exact.algebra)
    polynomials = list(backwards.elements(goal.f, top, exact, given))
    return vanishing([*exact.subtracted, *polynomials])


@rule(Zero)
def by_congruence(
    goal: Zero, cuts: Collection[Node], reals: Reals, steps: int, simplify: Simplify
) -> list[Proposition]:
    """Likewise, with one symbol for elements of the cuts that differ only in the order of sums, products and maxima."""
    exact = Exact(Algebra(reals, steps), simplify)
    polynomials = run(goal.f, exact, shared_symbols(goal.f, goal.domain.box, cuts, exact.algebra))
    return vanishing([*exact.subtracted, *polynomials.ravel()])


@rule(Zero)
def by_continuation(goal: Zero, point: Point, bits: int) -> list[Proposition]:
    """The identity theorem: a function that is analytic on a box and zero around one of its points is zero on it."""
    box = goal.domain.box
    require(goal.domain.whole_box.covers(Domain.at(point)), "the point is outside the box")
    return [Zero(goal.f, Domain(around(point, box, bits))), Analytic(goal.f, goal.domain.whole_box)]


def around(point: Point, box: Box, bits: int) -> Box:
    """A tiny neighbourhood of the point, open in each direction in which the box has any width."""
    radii = (min(side.width, abs(x) or 1) * Fraction(1, 1 << bits) for x, side in zip(point, box, strict=True))
    return tuple(Interval(x - radius, x + radius) for x, radius in zip(point, radii, strict=True))
