"""A function of one input, and what Taylor's theorem and exact algebra say about it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction

import numpy as np

from analytic_check.backends.arrays import Array, Enclosures
from analytic_check.backends.choice import Arithmetic
from analytic_check.backends.precise import Precise
from analytic_check.elaborate.identity import steps_at
from analytic_check.elaborate.zero_test import Simplifier, prove_zero
from analytic_check.kernel import Vanishes
from analytic_check.kernel.algebra.exact import Exact, row
from analytic_check.kernel.algebra.functions import Algebra
from analytic_check.kernel.memory import remembering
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


@remembering(64)
def _proved_signs(f: Node, degree: int | None, bits: int, arithmetic: Arithmetic) -> dict[tuple, int]:
    """What has been shown with these settings, so that checking a search's result does not repeat its work."""
    return {}


def _key(*numbers: Fraction) -> tuple:
    return tuple([number.as_integer_ratio() for number in numbers])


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


@contextmanager
def modelled(
    f: Node, cells: Sequence[Interval], degree: int, bits: int, arithmetic: Arithmetic, orders: Sequence[int]
) -> Iterator[tuple[TaylorModels, list[np.ndarray]]]:
    """The models, and the signs of these derivatives on each cell."""
    with arithmetic.at(bits, smooth=True) as balls:
        models, proved = TaylorModels(f, cells, degree, balls), _proved_signs(f, degree, bits, arithmetic)
        signs, keys = [models.signs(order) for order in orders], [_key(*cell) for cell in cells]
        for order, found in zip(orders, signs, strict=True):
            proved.update(((order, key), sign) for key, sign in zip(keys, found.tolist(), strict=True) if sign)
        yield models, signs


def may_vanish_on(
    f: Node, order: int, cells: Sequence[Interval], degree: int, bits: int, arithmetic: Arithmetic
) -> list[Interval]:
    """The cells on which that derivative is not shown to keep one sign."""
    proved = _proved_signs(f, degree, bits, arithmetic)
    if not (cells := [cell for cell in cells if (order, _key(*cell)) not in proved]):
        return []
    with modelled(f, cells, degree, bits, arithmetic, [order]) as (_, (signs,)):
        return [cells[i] for i in np.flatnonzero(signs == 0)]


def signs_at(f: Node, points: Sequence[Fraction], bits: int, arithmetic: Arithmetic, retry: bool = True) -> list[int]:
    """Certain signs, or 0. Rounding differs between arithmetics, so a doubt gets one more try with more bits."""
    proved, keys = _proved_signs(f, None, bits, arithmetic), list(map(_key, points))
    for precision in (bits, 2 * bits)[: 1 + retry]:
        if doubtful := {key: [point] for key, point in zip(keys, points, strict=True) if key not in proved}:
            with arithmetic.at(precision) as balls:
                signs = balls.signs(run(f, balls, {T: balls.points(list(doubtful.values()))}))[:, 0]
            pairs = zip(doubtful, np.broadcast_to(signs, len(doubtful)).tolist(), strict=True)
            proved.update((key, sign) for key, sign in pairs if sign)
    return [proved.get(key, 0) for key in keys]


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
        algebra = Algebra(reals, steps_at(bits), abbreviate=False)
        jets = Jets(Exact(algebra, Simplifier()), max(wanted, default=0))
        given = {T: jets.variable(row([algebra.symbol(reals.between(*near))]))}
        (exact, *_), (general, *slopes) = run(constant, jets, {}), run(pinned, jets, given)
        given[pinned], relation = [exact, *slopes], general[0, 0] - exact[0, 0]
        jet = jets.filled(run(f, jets, given))
        return all(prove_zero(Vanishes(jet[k][0, 0] - value, relation)) for k, value in wanted.items())
