"""Single balls at any precision, from Arb or from mpmath, and the graph's functions on them.

A ball that is not finite says nothing, not even that the value is defined. A comparison of balls is true only
when it is certain, so accept on a true comparison and never on a false one.
"""

import importlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from analytic_check import limits
from analytic_check.numbers import Interval

Ball = Any


@dataclass(frozen=True, eq=False)
class Reals:
    name: str
    precision: Callable[[int], AbstractContextManager[Any]]
    exact: Callable[[Fraction | int | float], Ball]
    pi: Callable[[], Ball]
    nan: Ball

    def between(self, lo: Fraction, hi: Fraction) -> Ball:
        return self.exact(lo) if lo == hi else self.exact(lo).union(self.exact(hi))

    def apply(self, name: str, x: Ball, smooth: bool = False) -> Ball:
        """A primitive of the graph. If `smooth`, a ball that may reach a kink gives no information."""
        if not x.is_finite():
            return self.nan
        if name in ("relu", "step"):
            if sign(x):
                return self.exact(0) if x < 0 else x if name == "relu" else self.exact(1)
            return self.nan if smooth or name == "step" else self._ramp(x)
        if name in ("sin", "cos"):
            return getattr(x, name)()
        return self._monotone(_STABLE_FORMS.get(name) or (lambda t: getattr(t, name)()), x)

    def power(self, x: Ball, q: Fraction, smooth: bool = False) -> Ball:
        if not x.is_finite():
            return self.nan
        if q == 0:
            return self.exact(1)
        if q.denominator == 1:
            if sign(x):
                return self._monotone(lambda t: t**q.numerator, x)
            return self._with_zero(lambda t: t**q.numerator, x) if q > 0 else self.nan

        def root(t: Ball) -> Ball:
            return t.sqrt() ** q.numerator if q.denominator == 2 else (t.log() * self.exact(q)).exp()

        if x > 0:
            return self._monotone(root, x)
        return self._with_zero(root, x) if x >= 0 and q > 0 and not smooth else self.nan

    def _ramp(self, x: Ball) -> Ball:
        return self._with_zero(lambda t: t if t > 0 else self.exact(0), x)

    def _monotone(self, function: Callable[[Ball], Ball], x: Ball) -> Ball:
        # On a wide ball, the values at its ends give a far tighter answer.
        spread = x.rad() * (1 << 24)
        y = function(x) if spread < 1 and spread <= abs(x) else self._at_ends(function, x)
        return y if y.is_finite() else self.nan

    def _at_ends(self, function: Callable[[Ball], Ball], x: Ball) -> Ball:
        return function(x.lower()).union(function(x.upper()))

    def _with_zero(self, function: Callable[[Ball], Ball], x: Ball) -> Ball:
        """For a function that is 0 at 0 and monotone on each side."""
        y = self.exact(0)
        for end in (x.lower(), x.upper()):
            y = y if end.is_zero() else y.union(function(end))
        return y if y.is_finite() else self.nan


def _sigmoid(t: Ball) -> Ball:
    return t.exp() / (1 + t.exp()) if t < 0 else 1 / (1 + (-t).exp())


def _softplus(t: Ball) -> Ball:
    return t + (-t).exp().log1p() if t > 0 else t.exp().log1p()


_STABLE_FORMS = {"sigmoid": _sigmoid, "softplus": _softplus}


def sign(x: Ball) -> int:
    """1 or -1 where that is certain, and otherwise 0."""
    return (1 if x > 0 else -1 if x < 0 else 0) if x.is_finite() else 0


def ends(x: Ball) -> Interval | None:
    """Rational ends around the ball; None if it has none that can be written down."""
    if not x.is_finite():
        return None
    lo, hi = _rational(x.lower(), -1), _rational(x.upper(), 1)
    return None if lo is None or hi is None else Interval(lo, hi)


def _rational(number: Ball, outwards: int) -> Fraction | None:
    mantissa, exponent = map(int, number.man_exp())
    size, reach = exponent + mantissa.bit_length(), limits.DECIMAL_EXPONENT * 3
    if size > reach:
        return None
    if size < -reach:
        return Fraction(outwards if mantissa * outwards > 0 else 0, 1 << reach)
    return Fraction(mantissa << exponent) if exponent >= 0 else Fraction(mantissa, 1 << -exponent)


@cache
def arb_reals() -> Reals:
    flint = importlib.import_module("flint")
    context = importlib.import_module("analytic_check.backends.flint_context")

    def exact(value: Fraction | int | float) -> Ball:
        if isinstance(value, Fraction):
            numerator, denominator = value.numerator, value.denominator
            if denominator.bit_count() == 1:
                return flint.arb((numerator, 1 - denominator.bit_length()))
            return flint.arb(numerator) / denominator
        return flint.arb(value)

    return Reals("arb", context.using, exact, flint.arb.pi, flint.arb("nan"))


@cache
def mpmath_reals() -> Reals:
    from analytic_check.backends import mp_interval as mp

    return Reals("mpmath", mp.precision, mp.exact, mp.pi, mp.MpInterval(None))
