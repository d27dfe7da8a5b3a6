"""Ranges with exact or infinite ends: a sigmoid lies between 0 and 1 whatever the weights before it are."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from analytic_check.backends.precise import each
from analytic_check.backends.reals import Ball, Reals, ends
from analytic_check.network.interpreter import Shape
from analytic_check.network.primitives import PRIMITIVES
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import size_in_bits

End = Any  # a rational, or one of the two infinite floats
INF = math.inf

_EXACT_SIZE = 20_000  # of a larger tensor or product of matrices, only the signs are kept
_BALL_SIZE = 512
_BITS = 900


class Range(NamedTuple):
    """Wherever an element is defined, lo <= it <= hi. Also lo <= hi, lo < inf and hi > -inf."""

    lo: np.ndarray
    hi: np.ndarray

    @classmethod
    def of(cls, lo: Any, hi: Any) -> "Range":
        lo, hi = np.broadcast_arrays(*(np.array(end, dtype=object, ndmin=1) for end in (lo, hi)))
        return cls(each(_short_below, lo), -each(_short_below, -hi))

    @classmethod
    def anything(cls, size: int) -> "Range":
        return cls(np.full(size, -INF, dtype=object), np.full(size, INF, dtype=object))

    def narrowed(self, index: int, lo: End, hi: End) -> "Range":
        """With more known about one element. What contradicts its range is ignored, so that it stays a range."""
        lows, highs = self.lo.copy(), self.hi.copy()
        if max(lows[index], lo) <= min(highs[index], hi):
            lows[index], highs[index] = max(lows[index], _short_below(lo)), min(highs[index], -_short_below(-hi))
        return Range(lows, highs)


class Ranges:
    """An interpreter. Elements lie along the last axis, after any axis of cells. Use it inside `reals.precision`."""

    def __init__(self, reals: Reals) -> None:
        self.reals = reals

    def between(self, lo: np.ndarray, hi: np.ndarray) -> Range:
        return Range.of(lo, hi)

    def const(self, tensor: Tensor) -> Range:
        if tensor.size > _EXACT_SIZE and tensor.is_float:
            return _by_signs(tensor.nearest < 0, tensor.nearest > 0)
        return Range.of(tensor.fractions, tensor.fractions)

    def pi(self) -> Range:
        return Range.of(*_ends_of(self.reals.pi()))

    def gather(self, parts: Sequence[Range], indices: np.ndarray) -> Range:
        return Range(*(np.hstack(side)[..., indices] for side in zip(*parts, strict=True)))

    def add(self, a: Range, b: Range) -> Range:
        return self.between(a.lo + b.lo, a.hi + b.hi)

    def mul(self, a: Range, b: Range) -> Range:
        corners = np.array([each(_times, x, y) for x in a for y in b])
        return self.between(corners.min(axis=0), corners.max(axis=0))

    def matmul(self, a: Range, b: Range, shape: Shape) -> Range:
        p, q, r = shape
        if p * q * r > _EXACT_SIZE:
            a_down, a_up = (mask.reshape(p, q) for mask in (a.lo < 0, a.hi > 0))
            b_down, b_up = (mask.reshape(q, r) for mask in (b.lo < 0, b.hi > 0))
            return _by_signs((a_down @ b_up | a_up @ b_down).ravel(), (a_up @ b_up | a_down @ b_down).ravel())
        cells = a.lo.shape[:-1]
        rows, columns = (end.reshape(*cells, p, q, 1) for end in a), (end.reshape(*cells, 1, q, r) for end in b)
        return self.between(*(end.sum(axis=-2).reshape(*cells, -1) for end in self.mul(Range(*rows), Range(*columns))))

    def power(self, a: Range, exponent: Fraction) -> Range:
        if is_small_power(exponent):
            nearest_zero = np.minimum(np.maximum(a.lo, 0), a.hi)
            extremes = np.array([a.lo, nearest_zero, a.hi]) ** int(exponent)
            return self.between(extremes.min(axis=0), extremes.max(axis=0))
        return Range.of(*np.frompyfunc(lambda lo, hi: self._power(lo, hi, exponent), 2, 2)(*a))

    def apply(self, name: str, a: Range) -> Range:
        with_balls = len(a.lo) <= _BALL_SIZE
        return Range.of(*np.frompyfunc(lambda lo, hi: self._apply(name, lo, hi, with_balls), 2, 2)(*a))

    def where(self, condition: Range, a: Range, b: Range) -> Range:
        first, second = condition.lo > 0, condition.hi <= 0
        lo = np.where(first, a.lo, np.where(second, b.lo, np.minimum(a.lo, b.lo)))
        return Range(lo, np.where(first, a.hi, np.where(second, b.hi, np.maximum(a.hi, b.hi))))

    def _power(self, lo: End, hi: End, q: Fraction) -> tuple[End, End]:
        if not q:
            return 1, 1
        pieces = [self._positive_power(max(lo, 0), hi, q)] if hi > 0 else []
        if lo < 0 and q.denominator == 1:
            least, most = self._positive_power(max(-hi, 0), -lo, q)
            pieces.append((-most, -least) if q % 2 else (least, most))
        # With no piece, the value is 0 or there is none.
        pieces += [(0, 0)] * (not pieces or (q > 0 and lo <= 0 <= hi))
        return min(least for least, _ in pieces), max(most for _, most in pieces)

    def _positive_power(self, lo: End, hi: End, q: Fraction) -> tuple[End, End]:
        def at(t: End) -> tuple[End, End]:
            if t in (0, INF):
                return (INF, INF) if (t == INF) == (q > 0) else (0, 0)
            root = Fraction(math.isqrt(t.numerator), math.isqrt(t.denominator)) if q.denominator == 2 else Fraction(t)
            if t == 1 or (q.denominator <= 2 and abs(q) <= 64 and root**q.denominator == t):
                return (root**q.numerator,) * 2
            return _ends_of(self.reals.power(self.reals.exact(t), q))

        small, large = (lo, hi) if q > 0 else (hi, lo)
        return max(at(small)[0], 0), at(large)[1]

    def _apply(self, name: str, lo: End, hi: End, with_balls: bool) -> tuple[End, End]:
        def around(a: End, b: End) -> tuple[End, End]:
            if not with_balls or INF in (abs(a), abs(b)):
                return -INF, INF
            return _ends_of(self.reals.apply(name, self.reals.between(Fraction(a), Fraction(b))))

        f = PRIMITIVES[name]
        (least, most), (at, under, over) = f.range, f.value
        if f.kink:
            return (max(lo, 0), max(hi, 0)) if f.kink == "corner" else (int(lo >= 0), int(lo >= 0 or hi > 0))
        if f.direction:
            small, large = (lo, hi) if f.direction > 0 else (hi, lo)
            least = under if f.direction * small >= f.direction * at else least
            most = over if f.direction * large <= f.direction * at else most
            return max(least, around(small, small)[0]), min(most, around(large, large)[1])
        if lo == hi == at:
            return under, over  # not every arithmetic gives this exactly
        if f.keeps_sign_within:
            least = 0 if 0 <= lo <= hi <= f.keeps_sign_within else least
            most = 0 if -f.keeps_sign_within <= lo <= hi <= 0 else most
        below, above = around(lo, hi)
        return max(least, below), min(most, above)


def is_small_power(exponent: Fraction) -> bool:
    return exponent.denominator == 1 and 0 < exponent <= 8


def _times(x: End, y: End) -> End:
    # An infinite end is never reached, so zero times it is zero.
    return x * y if x and y else 0


def _by_signs(may_be_negative: np.ndarray, may_be_positive: np.ndarray) -> Range:
    choices = np.array([0, INF], dtype=object)
    return Range(-choices[may_be_negative.astype(int)], choices[may_be_positive.astype(int)])


def _ends_of(ball: Ball) -> tuple[End, End]:
    return ends(ball) or (-INF, INF)


def _short_below(end: End) -> End:
    """A lower end that is cheap to compute with, and within the range of floats."""
    if isinstance(end, float) or size_in_bits(end) <= _BITS:
        return end
    scale = 1 << _BITS // 3
    return -INF if end < -scale else Fraction(math.floor(min(end, scale) * scale), scale)
