"""A function of one input, and what Taylor's theorem and exact algebra say about it."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction

import numpy as np

from analytic_check.arithmetic import series
from analytic_check.arithmetic.algebra.exact import Exact, row
from analytic_check.arithmetic.algebra.functions import Algebra
from analytic_check.arithmetic.algebra.zero_test import is_zero
from analytic_check.arithmetic.arrays import Array, Enclosures
from analytic_check.arithmetic.choice import Arithmetic
from analytic_check.arithmetic.interpreter import run
from analytic_check.arithmetic.jets import Jets
from analytic_check.arithmetic.precise import Precise
from analytic_check.arithmetic.spans import Spans
from analytic_check.network.graph import Node
from analytic_check.network.lines import T
from analytic_check.numbers import Interval


def coefficients(f: Node, at: Array, order: int, balls: Enclosures) -> list[Array]:
    """Taylor coefficients at a column of balls. Where one is not finite, f may not be analytic."""
    if isinstance(balls, Precise) and balls.reals.name == "arb":
        rows = [series.expand(f, ball, order, balls.reals)[0] or [balls.reals.nan] * (order + 1) for ball in at[:, 0]]
        table = np.array(rows, dtype=object)
        return [table[:, k : k + 1] for k in range(order + 1)]
    jets = Jets(balls, order)
    jet = jets.filled(run(f, jets, {T: jets.variable(at)}))
    # Zero for every ball, but not finite where the value is not.
    zeros = (at + jet[0]) * balls.number(0)
    return [c + zeros for c in jet]


class TaylorModels:
    """On each cell: the Taylor polynomial at the midpoint, and coefficients over the whole cell for its remainder."""

    def __init__(self, f: Node, cells: Sequence[Interval], degree: int, balls: Enclosures) -> None:
        self.f, self.cells, self.balls, self.degree = f, cells, balls, degree
        self.centre = coefficients(f, balls.points([[cell.mid] for cell in cells]), max(degree - 1, 0), balls)
        self.whole = coefficients(f, balls.boxes([(cell,) for cell in cells]), degree, balls)
        offsets = balls.boxes([(Interval(-cell.width / 2, cell.width / 2),) for cell in cells])
        self.powers = [balls.power(offsets, Fraction(n)) for n in range(degree + 1)]

    def signs(self, order: int) -> np.ndarray:
        """The sign that this derivative has on the whole of each cell, or 0."""
        signs, polynomial = np.zeros(self.whole[0].shape[0], dtype=np.int8), self.balls.number(0)
        for k in range(order, self.degree + 1):
            weight = self.balls.number(math.comb(k, order)) * self.powers[k - order]
            signs = np.where(signs, signs, self.balls.signs(polynomial + weight * self.whole[k])[:, 0])
            if signs.all() or k == self.degree:
                break
            polynomial = polynomial + weight * self.centre[k]
        signs = signs * self.balls.finite(self.whole[0])[:, 0]
        if order == 0 and (doubtful := np.flatnonzero(signs == 0)).size:
            # Where f spans many orders of magnitude, plain interval arithmetic beats any polynomial.
            spans, ends = Spans(self.balls), ([[self.cells[i][end]] for i in doubtful] for end in (0, 1))
            signs[doubtful] = run(self.f, spans, {T: spans.of(*map(self.balls.points, ends))}).signs()[:, 0]
        return signs


def signs_at(f: Node, points: Sequence[Fraction], bits: int, arithmetic: Arithmetic) -> list[int]:
    """Certain signs, or 0. Rounding differs between arithmetics, so a doubt gets one more try with more bits."""
    signs = np.zeros(len(points), dtype=np.int8)
    for precision in (bits, 2 * bits):
        if (doubtful := np.flatnonzero(signs == 0)).size:
            with arithmetic.at(precision) as balls:
                signs[doubtful] = balls.signs(run(f, balls, {T: balls.points([[points[i]] for i in doubtful])}))[:, 0]
    return signs.tolist()


def has_exact_coefficients(
    f: Node,
    pin: tuple[Node, Node],
    near: Interval,
    values: Iterable[tuple[int, Fraction]],
    bits: int,
    arithmetic: Arithmetic,
) -> bool:
    """Whether f's Taylor coefficients have these exact values, by order, at a point where f is analytic.

    The point lies in `near`, and there the function pin[0] equals the constant pin[1].
    """
    wanted, (pinned, constant), reals = dict(values), pin, arithmetic.reals
    with reals.precision(arithmetic.working_bits(bits)):
        algebra = Algebra(reals, abbreviate=False)
        jets = Jets(Exact(algebra), max(wanted, default=0))
        given = {T: jets.variable(row([algebra.symbol(reals.between(*near))]))}
        given[pinned] = run(constant, jets, {})[:1] + run(pinned, jets, given)[1:]
        jet = jets.filled(run(f, jets, given))
        return all(is_zero(algebra, jet[k][0, 0] - value) for k, value in wanted.items())
