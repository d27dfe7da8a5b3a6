"""Enclosures in float64, for thousands of cells at once."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from analytic_check.backends import float_functions as functions
from analytic_check.backends.arrays import Enclosures
from analytic_check.backends.float_balls import Balls
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Interval

_NAN = Balls(np.array([np.nan]))

# The largest slope within 2^-30 of x, up to a factor of 1.0001, given the value y at x. One evaluation then does.
_RATES: dict[str, Callable[[np.ndarray, Balls], np.ndarray | float]] = {
    **dict.fromkeys(("tanh", "atan", "sin", "cos"), lambda x, y: 1.0),
    **dict.fromkeys(("exp", "sigmoid", "softplus"), lambda x, y: y.magnitude()),
    "erfc": lambda x, y: (2 * np.clip(x, 0, 17) + 2) * y.magnitude(),
}


class Float64(Enclosures):
    """Use it with numpy's warnings off, as `Arithmetic.at` does: overflow is an ordinary result here."""

    def __init__(self, smooth: bool) -> None:
        self.smooth = smooth

    def const(self, tensor: Tensor) -> Balls:
        return Balls(tensor.nearest[None]) if tensor.is_float else Balls.rounded(tensor.nearest[None])

    def floats(self, values: np.ndarray) -> Balls:
        return Balls(np.asarray(values, dtype=np.float64))

    def pi(self) -> Balls:
        return functions.pi()[None]

    def concatenate(self, parts: Sequence[Balls]) -> Balls:
        join = super().concatenate
        exact = all(part.rad is None for part in parts)
        return Balls(join([part.mid for part in parts]), None if exact else join([part.radii() for part in parts]))

    def power(self, a: Balls, exponent: Fraction) -> Balls:
        if exponent == 0:
            return self.only(self.finite(a), Balls(np.ones(a.shape)))
        lo, hi = a.ends()
        y = self.only(self.finite(a), _between_ends(partial(functions.power, q=exponent), a, lo, hi))
        if exponent.denominator > 1:
            return self.only((lo > 0) if self.smooth or exponent < 0 else (lo >= 0), y)
        if exponent < 0:
            return self.only((lo > 0) | (hi < 0), y)
        if exponent.numerator % 2 or a.rad is None:
            return y
        least, most = y.ends()
        return Balls.between(np.where((lo < 0) & (hi > 0), 0, least), most)

    def apply(self, name: str, a: Balls) -> Balls:
        if name in _RATES and a.rad is not None and (a.rad <= 2.0**-30).all():
            y = getattr(functions, name)(a.mid)
            # Adding zero times the argument keeps an undefined element undefined.
            return Balls(y.mid, (y.radii() + a.rad * _RATES[name](a.mid, y) + 0 * a.mid) * 1.001)
        lo, hi = a.ends()
        if name in ("relu", "step"):
            y = _ramp(a, lo, hi) if name == "relu" else Balls((lo > 0) * 1.0)
            y = self.only((lo > 0) | (hi < 0), y) if self.smooth or name == "step" else y
        else:
            y = _between_ends(getattr(functions, name), a, lo, hi)
            if name in ("sin", "cos") and a.rad is not None:
                y = _with_crests(y, lo, hi, Fraction(name == "sin", 2))
        return self.only(np.isfinite(lo) & np.isfinite(hi), y)

    def where(self, condition: Balls, a: Balls, b: Balls) -> Balls:
        lo, hi = self.bounds(condition)
        if self.smooth:
            return functions.choose(lo > 0, a, functions.choose(hi < 0, b, _NAN))
        either = self.only(self.finite(condition), self.hull(a, b))
        return functions.choose(lo > 0, a, functions.choose(hi <= 0, b, either))

    def hull(self, a: Balls, b: Balls) -> Balls:
        (a_lo, a_hi), (b_lo, b_hi) = self.bounds(a), self.bounds(b)
        return Balls.between(np.minimum(a_lo, b_lo), np.maximum(a_hi, b_hi))

    def finite(self, a: Balls) -> np.ndarray:
        return np.isfinite(a.magnitude())

    def signs(self, a: Balls) -> np.ndarray:
        lo, hi = self.bounds(a)
        return (lo > 0).astype(np.int8) - (hi < 0)

    def bounds(self, a: Balls) -> tuple[np.ndarray, np.ndarray]:
        lo, hi = a.ends()
        known = np.isfinite(lo) & np.isfinite(hi)
        return (lo, hi) if known.all() else (np.where(known, lo, -math.inf), np.where(known, hi, math.inf))

    def ends(self, a: Balls) -> list[Interval | None]:
        lows, highs = (end.ravel().tolist() for end in self.bounds(a))
        pairs = zip(lows, highs, strict=True)
        return [Interval(Fraction(lo), Fraction(hi)) if math.isfinite(lo) else None for lo, hi in pairs]

    def lower(self, a: Balls) -> Balls:
        return Balls(a.end(np.subtract))

    def upper(self, a: Balls) -> Balls:
        return Balls(a.end(np.add))

    def middle(self, a: Balls) -> Balls:
        return Balls(a.mid)

    def magnitude(self, a: Balls) -> Balls:
        return Balls(a.magnitude())

    def norm(self, a: Balls, axis: int) -> Balls:
        return Balls(a.norm(axis))

    def larger(self, a: Balls, b: Balls) -> Balls:
        first, second = a.end(np.add), b.end(np.add)
        return Balls(np.maximum(first, second) + 0 * (first - second))

    def select(self, mask: np.ndarray, a: Balls, b: Balls) -> Balls:
        return functions.choose(mask, a, b)

    def nonnegative(self, a: Balls) -> np.ndarray:
        return (a.mid >= (0 if a.rad is None else a.rad)) & (a.mid < math.inf)

    def approximate(self, a: Balls) -> np.ndarray:
        return a.mid


def _between_ends(function: Callable[[np.ndarray], Balls], a: Balls, lo: np.ndarray, hi: np.ndarray) -> Balls:
    """Holds the values at both ends of the ball, and so all values if the function is monotone."""
    if a.rad is None:
        return function(lo)
    least, most = function(np.stack([lo, hi])).ends()
    return Balls.between(np.minimum(least[0], least[1]), np.maximum(most[0], most[1]))


def _ramp(a: Balls, lo: np.ndarray, hi: np.ndarray) -> Balls:
    if a.rad is None:
        return Balls(np.maximum(lo, 0))
    return functions.choose(lo >= 0, a, Balls.between(np.zeros(1), np.maximum(hi, 0)))


def _with_crests(y: Balls, lo: np.ndarray, hi: np.ndarray, phase: Fraction) -> Balls:
    """Widen to 1 or -1 where x / pi - phase may be an even or an odd integer."""
    per_turn = functions.turns_per_radian()
    least, most = y.ends()
    reached = []
    for shift in (phase / 2, (phase + 1) / 2):
        first = (Balls(lo) * per_turn - Balls.around(shift)).end(np.subtract)
        last = (Balls(hi) * per_turn - Balls.around(shift)).end(np.add)
        reached.append(~(np.ceil(first) > last))
    return Balls.between(np.where(reached[1], -1, np.maximum(least, -1)), np.where(reached[0], 1, np.minimum(most, 1)))
