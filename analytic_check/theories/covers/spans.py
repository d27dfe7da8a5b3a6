"""Interval arithmetic on ends, over any enclosures. Unlike a ball, a span can end exactly at 0, as a square does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

import numpy as np

from analytic_check.backends.arrays import Array, Enclosures
from analytic_check.network.interpreter import Shape
from analytic_check.network.primitives import PRIMITIVES
from analytic_check.network.tensor import Tensor


@dataclass(frozen=True)
class Span:
    """Each value is at least some number in the ball `lo`, and at most some number in the ball `hi`.

    Only where both are finite does it say anything, and then also that the value is defined (or analytic).
    """

    enclosures: Enclosures
    lo: Array
    hi: Array

    def finite(self) -> np.ndarray:
        return self.enclosures.finite(self.lo) & self.enclosures.finite(self.hi)

    def signs(self) -> np.ndarray:
        """1 or -1 where that is certain, and otherwise 0."""
        signs = self.enclosures.signs
        return ((signs(self.lo) > 0).astype(np.int8) - (signs(self.hi) < 0)) * self.finite()

    def at_least(self, number: Fraction | int) -> np.ndarray:
        above = self.lo - self.enclosures.number(number) if number else self.lo
        return self.enclosures.nonnegative(above) & self.enclosures.finite(self.hi)

    def at_most(self, number: Fraction | int) -> np.ndarray:
        return (-self).at_least(-number)

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """float64 ends, rounded outwards; -inf and inf where the span is not finite."""
        known, bounds = self.finite(), self.enclosures.bounds
        return np.where(known, bounds(self.lo)[0], -np.inf), np.where(known, bounds(self.hi)[1], np.inf)

    def ball(self) -> Array:
        return self.lo if self.lo is self.hi else self.enclosures.hull(self.lo, self.hi)

    def __neg__(self) -> "Span":
        return Span(self.enclosures, -self.hi, -self.lo)

    def exact(self) -> "Span":
        """With exact numbers for ends."""
        return Span(self.enclosures, self.enclosures.lower(self.lo), self.enclosures.upper(self.hi))

    def meet(self, lo: Array | None, hi: Array | None) -> "Span":
        """Narrowed by further bounds, where those are finite. The ends are exact."""
        own, e = self.exact(), self.enclosures
        new_lo = own.lo if lo is None else _raised(e, own.lo, e.lower(lo))
        return Span(e, new_lo, own.hi if hi is None else -_raised(e, -own.hi, -e.upper(hi)))


def _raised(e: Enclosures, bound: Array, other: Array) -> Array:
    return e.select(e.nonnegative(other - bound), other, bound)


class Spans:
    """An interpreter whose values are spans. A span whose two ends are one object is that ball."""

    def __init__(self, enclosures: Enclosures) -> None:
        self.enclosures = enclosures
        self._zero = enclosures.floats(np.zeros((1, 1)))

    def of(self, lo: Array, hi: Array | None = None) -> Span:
        return Span(self.enclosures, lo, lo if hi is None else hi)

    def const(self, tensor: Tensor) -> Span:
        return self.of(self.enclosures.const(tensor))

    def pi(self) -> Span:
        return self.of(self.enclosures.pi())

    def gather(self, parts: Sequence[Span], indices: np.ndarray) -> Span:
        gather = self.enclosures.gather
        return self.of(gather([part.lo for part in parts], indices), gather([part.hi for part in parts], indices))

    def add(self, a: Span, b: Span) -> Span:
        return self.of(a.lo + b.lo, a.hi + b.hi)

    def mul(self, a: Span, b: Span) -> Span:
        product = self._around([x * y for x in _ends(a) for y in _ends(b)])
        a_up, a_down, b_up, b_down = a.at_least(0), a.at_most(0), b.at_least(0), b.at_most(0)
        return self.signed(product, (a_up & b_up) | (a_down & b_down), (a_up & b_down) | (a_down & b_up))

    def matmul(self, a: Span, b: Span, shape: Shape) -> Span:
        e = self.enclosures
        if a.lo is not a.hi and b.lo is not b.hi:
            return self.of(e.matmul(a.ball(), b.ball(), shape)).exact()
        moving, weights = (a, b.lo) if b.lo is b.hi else (b, a.lo)

        def times(values: Array, matrix: Array) -> Array:
            return e.matmul(values, matrix, shape) if moving is a else e.matmul(matrix, values, shape)

        if e.nonnegative(weights).all():
            total = self.of(times(moving.lo, weights), times(moving.hi, weights))
            up, down = (np.all(known, axis=-1, keepdims=True) for known in (moving.at_least(0), moving.at_most(0)))
            return self.signed(total, up, down)
        half = e.floats(np.full(1, 0.5))
        mid = times(moving.lo + moving.hi, weights * half)
        reach = times(moving.hi - moving.lo, e.magnitude(weights) * half)
        return self.of(mid - reach, mid + reach)

    def power(self, a: Span, exponent: Fraction) -> Span:
        e, a = self.enclosures, a.exact()
        y = self._around([e.power(a.lo, exponent), e.power(a.hi, exponent)])
        up, down, odd = a.at_least(0), a.at_most(0), exponent.denominator == 1 and exponent.numerator % 2 == 1
        if exponent < 0:
            y = self.of(e.only(up | down, y.lo), y.hi)
        elif exponent > 0 and not odd:
            y = self.of(e.select(up | down, y.lo, e.smaller(y.lo, self._zero)), y.hi)
        return self.signed(y, up | (not odd), down & odd)

    def apply(self, name: str, a: Span) -> Span:
        e, a, f = self.enclosures, a.exact(), PRIMITIVES[name]
        if f.direction:
            y = self.of(*(e.apply(name, end) for end in (a.lo, a.hi)[:: f.direction]))
        else:
            y = self.of(e.apply(name, a.ball())).exact()
        if f.kink:
            return self.of(e.only(a.signs() != 0, y.lo), y.hi) if f.kink == "jump" or e.smooth else y
        return y.meet(*(e.number(end) if math.isfinite(end) else None for end in f.range))

    def where(self, condition: Span, a: Span, b: Span) -> Span:
        e = self.enclosures
        first, second = self.branches(condition)
        either = self._around([a.lo, a.hi, b.lo, b.hi])
        open_lo = e.only(condition.finite() & (not e.smooth), either.lo)
        lo = e.select(first, a.lo, e.select(second, b.lo, open_lo))
        return self.of(lo, e.select(first, a.hi, e.select(second, b.hi, either.hi)))

    def branches(self, condition: Span) -> tuple[np.ndarray, np.ndarray]:
        """Where `where` is sure to take its first branch, and where its second."""
        signs = condition.signs()
        return signs > 0, (signs < 0) if self.enclosures.smooth else condition.at_most(0)

    def _around(self, balls: Sequence[Array]) -> Span:
        e = self.enclosures
        return self.of(reduce(e.smaller, balls), reduce(e.larger, balls))

    def signed(self, y: Span, up: np.ndarray, down: np.ndarray) -> Span:
        """Undo rounding that crossed zero, for values known to be >= 0 (`up`) or <= 0 (`down`)."""
        e = self.enclosures
        return y.meet(*(e.only(known, self._zero) if known.any() else None for known in (up, down)))


def _ends(a: Span) -> tuple[Array, ...]:
    return (a.lo,) if a.lo is a.hi else (a.lo, a.hi)
