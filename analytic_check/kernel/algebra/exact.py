"""The graph on arrays of exact polynomials."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from analytic_check.backends.arrays import Array, ArrayInterpreter
from analytic_check.backends.precise import each
from analytic_check.backends.reals import ends
from analytic_check.elaborate.zero_test import is_zero
from analytic_check.kernel.algebra.functions import Algebra
from analytic_check.kernel.algebra.polynomials import Poly
from analytic_check.network.tensor import Tensor

_SIDE_PROOF_STEPS = 30_000


def row(polynomials: Sequence[Poly]) -> Array:
    return np.fromiter(polynomials, dtype=object, count=len(polynomials))[None]


class Exact(ArrayInterpreter):
    """Where balls suggest that a sum is zero or that two arguments are equal, it tries to prove so on the way."""

    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self._small = algebra.values.reals.exact(Fraction(1, 1 << 48))
        self._arguments: dict[int, Poly] = {}

    def const(self, tensor: Tensor) -> Array:
        self.algebra.spend(tensor.size)
        return row([self.algebra.lift(value) for value in tensor.fractions])

    def pi(self) -> Array:
        return row([self.algebra.pi])

    def add(self, a: Array, b: Array) -> Array:
        return each(lambda p: self.algebra.lift(0) if self._shown_zero(p) else p, a + b)

    def dot(self, a: Array, b: Array) -> Array:
        if a.ndim == 3:
            return self.dot(a[0], b[0])[None]
        sums = [self.algebra.total(x * y for x, y in zip(r, c, strict=True) if x and y) for r in a for c in b.T]
        return row(sums).reshape(len(a), -1)

    def power(self, a: Array, exponent: Fraction) -> Array:
        return each(lambda p: self.algebra.power(p if exponent.denominator == 1 else self._merged(p), exponent), a)

    def apply(self, name: str, a: Array) -> Array:
        return each(lambda p: getattr(self.algebra, name)(self._merged(self.algebra.spelled_out(p))), a)

    def where(self, condition: Array, a: Array, b: Array) -> Array:
        return each(self.algebra.where, condition, a, b)

    def _shown_zero(self, p: Poly) -> bool:
        if len(p) > 1 and self.algebra.values.of(p).below(self._small):
            with self.algebra.trying(_SIDE_PROOF_STEPS):
                return is_zero(self.algebra, p)
        return not p

    def _merged(self, p: Poly) -> Poly:
        """An earlier argument, or its negative, if p is proved equal to that."""
        value = ends(self.algebra.values.of(p).re)
        if value is None or p.rational() is not None:
            return p
        # The odd scale keeps round numbers away from the edges of the buckets.
        earlier = self._arguments.setdefault(round(abs(value.mid) * 1_000_000_007), p)
        for candidate in (earlier, -earlier) if len(earlier) <= len(p) + 64 else ():
            if self._shown_zero(p - candidate):
                return candidate
        return p
