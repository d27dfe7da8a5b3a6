"""The signs that Taylor's theorem gives to the derivatives of a function of one input."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from analytic_check.backends.arrays import Array, Enclosures
from analytic_check.backends.precise import Precise
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run
from analytic_check.network.lines import T
from analytic_check.numbers import Interval
from analytic_check.theories.covers.spans import Spans
from analytic_check.theories.taylor import series
from analytic_check.theories.taylor.jets import Jets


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
        self.f, self.balls, self.degree = f, balls, degree
        self.lo, self.hi = (balls.points([[cell[end]] for cell in cells]) for end in (0, 1))
        half = balls.number(Fraction(1, 2))
        middle, radius = (self.lo + self.hi) * half, (self.hi - self.lo) * half
        both = balls.concatenate([middle, balls.hull(self.lo, self.hi)]).reshape(-1, 1)
        found = coefficients(f, both, degree, balls)
        self.centre, self.whole = [c[0::2] for c in found], [c[1::2] for c in found]
        offsets = balls.hull(-radius, radius)
        self.powers = [balls.number(1), offsets, *(balls.power(offsets, Fraction(n)) for n in range(2, degree + 1))]

    def signs(self, order: int) -> np.ndarray:
        """The sign that this derivative has on the whole of each cell, or 0."""
        balls = self.balls
        signs, polynomial = np.zeros(len(self.lo), dtype=np.int8), balls.number(0)
        for k in range(order, self.degree + 1):
            weight = balls.number(math.comb(k, order)) * self.powers[k - order] if order else self.powers[k]
            signs = np.where(signs, signs, balls.signs(polynomial + weight * self.whole[k])[:, 0])
            if signs.all():
                break
            polynomial = polynomial + weight * self.centre[k]
        signs = signs * balls.finite(self.whole[0])[:, 0]
        if order == 0 and isinstance(balls, Precise) and (doubtful := np.flatnonzero(signs == 0)).size:
            # Where f spans many orders of magnitude, plain interval arithmetic beats any polynomial.
            spans = Spans(balls)
            signs[doubtful] = run(self.f, spans, {T: spans.of(self.lo[doubtful], self.hi[doubtful])}).signs()[:, 0]
        return signs
