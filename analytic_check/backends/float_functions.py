"""Elementary functions at float64 points, with proved errors and without libm. See docs/float64.md.

Each takes finite numbers and gives balls. A NaN argument gives a meaningless ball, which the caller discards.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from analytic_check.backends import reals
from analytic_check.backends.float_balls import FLOOR, UNIT, Balls

_BITS = 128


def _enclosed(ball: reals.Ball) -> Balls:
    """Arb's ball, which must be good to far more than 53 bits."""
    nearest = float(ball)
    if not abs(ball - nearest) <= 1.001 * UNIT * abs(nearest):
        raise ArithmeticError("Arb's constant is not accurate enough")
    return Balls(np.array([nearest]), np.array([1.002 * UNIT * abs(nearest)]))


@cache
def pi() -> Balls:
    with reals.arb_reals().precision(_BITS):
        return _enclosed(reals.arb_reals().pi())


@cache
def turns_per_radian() -> Balls:
    with reals.arb_reals().precision(_BITS):
        return _enclosed(0.5 / reals.arb_reals().pi())


@cache
def _log_two() -> Balls:
    with reals.arb_reals().precision(_BITS):
        return _enclosed(reals.arb_reals().exact(2).log())


@cache
def _exp_constants() -> tuple[np.ndarray, float, float]:
    """The bits of 2^(j/256), and log(2)/256 in two parts, of which the first has 32 bits."""
    arb = reals.arb_reals()
    with arb.precision(_BITS):
        step = arb.exact(2).log() / 256
        powers = np.concatenate([_enclosed((j * step).exp()).mid for j in range(256)])
        head = round(float(step) * 2**40) / 2**40
        return powers.view(np.int64), head, _enclosed(step - head).mid.item()


def _exp_parts(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """s and p with exp(x) = s (1 + p) to 1.5 units, for |x| <= 709 and x >= -700. Where |x| < 1/740, s = 1."""
    powers, head, tail = _exp_constants()
    steps = np.rint(x * (1 / head))
    r = x - steps * head
    r -= steps * tail
    p = r * (1 / 24)
    for coefficient in (1 / 6, 1 / 2, 1):
        p += coefficient
        p *= r
    whole = steps.astype(np.int64)
    scale = powers.take(whole & 255)
    whole >>= 8
    whole <<= 52
    scale += whole
    return scale.view(np.float64), p


def _clipped(x: np.ndarray, lo: float, hi: float) -> np.ndarray:
    return np.fmin(np.fmax(x, lo), hi)


def exp(x: np.ndarray) -> Balls:
    # Below -300 the value is far under the floor.
    scale, p = _exp_parts(_clipped(x, -300, 709))
    y = np.where(x <= 709, scale + scale * p, np.nan)
    return Balls(y, y * (3 * UNIT) + FLOOR)


def sigmoid(x: np.ndarray) -> Balls:
    scale, p = _exp_parts(_clipped(-x, -300, 300))
    y = 1 / (1 + (scale + scale * p))
    return Balls(y, y * (6 * UNIT) + FLOOR)


def tanh(x: np.ndarray) -> Balls:
    scale, p = _exp_parts(2 * _clipped(x, -20, 20))
    p *= scale
    scale -= 1
    p += scale  # exp(2x) - 1
    y = p / (p + 2)
    return Balls(y, np.minimum(np.abs(y) * 2.0**-40 + FLOOR, 8 * UNIT))


class _TaylorTable:
    """Taylor polynomials at the multiples of 1/32 between two integers. Arb makes each on first use."""

    _PER_UNIT, _DEGREE = 32, 9

    def __init__(self, series: Callable[[Any], Any], lo: int, hi: int) -> None:
        self._series, self._lo, self._hi = series, lo, hi
        # A column holds the coefficients, and then e0 and e1: at a distance t the error is at most e0 + e1 |t|.
        self._columns = np.full((self._DEGREE + 3, (hi - lo) * self._PER_UNIT + 1), np.nan)

    def __call__(self, x: np.ndarray) -> Balls:
        """At the number nearest to x in the table's range."""
        x = _clipped(x, self._lo, self._hi)
        steps = np.rint(x * self._PER_UNIT)
        t = x - steps / self._PER_UNIT  # exact
        index = steps.astype(np.intp) - self._lo * self._PER_UNIT
        if np.isnan(self._columns[-1].take(index)).any():
            for missing in np.unique(index[np.isnan(self._columns[-1].take(index))]).tolist():
                self._columns[:, missing] = self._column(self._lo + Fraction(missing, self._PER_UNIT))
        *coefficients, fixed_error, growing_error = self._columns
        y = coefficients.pop().take(index)
        for coefficient in reversed(coefficients):
            y *= t
            y += coefficient.take(index)
        return Balls(y, fixed_error.take(index) + growing_error.take(index) * np.abs(t))

    def _column(self, centre: Fraction) -> list[float]:
        import flint

        from analytic_check.backends import flint_context

        reach, length = 0.5 / self._PER_UNIT, self._DEGREE + 2
        with flint_context.using(_BITS, length):
            arguments = (flint.arb_series([flint.arb(float(centre), radius), 1], prec=length) for radius in (0, reach))
            at_centre, nearby = (flint_context.whole(self._series(argument), length) for argument in arguments)
            nearest = [float(at_centre[k]) for k in range(length - 1)]
            # Horner's rule rounds the term of degree k at most 2k + 1 times.
            errors = [abs(at_centre[k] - c) + abs(c) * (2 * k + 2) * UNIT for k, c in enumerate(nearest)]
            errors.append(abs(nearby[length - 1]))
            growing = sum((error * reach**k for k, error in enumerate(errors[1:])), flint.arb(0))
            return [*nearest, *(float(error.upper()) * 1.001 + FLOOR for error in (errors[0], growing))]


_ERFC = _TaylorTable(lambda t: t.erfc(), -7, 17)
_ATAN = _TaylorTable(lambda t: t.atan(), -1, 1)
_LOG1P = _TaylorTable(lambda t: (1 + t).log(), -1, 1)  # used from -1/4 up
_SIN = _TaylorTable(lambda t: t.sin(), -4, 4)
_COS = _TaylorTable(lambda t: t.cos(), -4, 4)


def _unit_slope(table: _TaylorTable, x: Balls) -> Balls:
    """For a function whose slope is at most 1 in size."""
    return table(x.mid) + Balls(np.zeros(1), x.rad if x.rad is not None else np.zeros(1))


def choose(mask: np.ndarray, a: Balls, b: Balls) -> Balls:
    exact = a.rad is None and b.rad is None
    return Balls(np.where(mask, a.mid, b.mid), None if exact else np.where(mask, a.radii(), b.radii()))


def erfc(x: np.ndarray) -> Balls:
    # Past the table's ends the value moves by less than the error there.
    return _ERFC(x)


def atan(x: np.ndarray) -> Balls:
    far = Balls(np.copysign(0.5, x)) * pi() - _unit_slope(_ATAN, Balls.rounded(1 / x))
    return choose(np.abs(x) <= 1, _ATAN(x), far)


def log(x: np.ndarray) -> Balls:
    """Not finite unless x is a positive normal number."""
    usable = (x >= 2.0**-1022) & (x < math.inf)
    bits = np.where(usable, x, 1.0).view(np.int64)
    twos = ((bits + (1 << 51)) >> 52) - 1023
    mantissa = (bits - (twos << 52)).view(np.float64)  # from 3/4 to 3/2
    return _LOG1P(mantissa - 1) + Balls(np.where(usable, twos, np.nan)) * _log_two()


def softplus(x: np.ndarray) -> Balls:
    return Balls(np.maximum(x, 0)) + _unit_slope(_LOG1P, exp(-np.abs(x)))


def _wave(table: _TaylorTable, x: np.ndarray) -> Balls:
    turn = Balls.around(2) * pi()
    reduced = Balls(x) - Balls(np.rint(x / turn.mid)) * turn
    return choose(reduced.magnitude() <= 4, _unit_slope(table, reduced), Balls(np.zeros(1), np.ones(1)))


def sin(x: np.ndarray) -> Balls:
    return _wave(_SIN, x)


def cos(x: np.ndarray) -> Balls:
    return _wave(_COS, x)


def power(x: np.ndarray, q: Fraction) -> Balls:
    """For q other than 0. Not finite where x^q is undefined."""
    if q.denominator > 2:
        return choose((x == 0) & (q > 0), Balls(x), _exp_near(log(x) * Balls.around(q)))
    if q.denominator == 1:
        base = Balls(x) if q > 0 else Balls.rounded(1 / x)
    else:
        base = Balls.rounded(np.sqrt(x)) if q > 0 else Balls.rounded(1 / np.sqrt(x)) * Balls.rounded(np.ones(1))
    result = base
    for digit in f"{abs(q.numerator):b}"[1:]:
        result = result * result * base if digit == "1" else result * result
    return result


def _exp_near(x: Balls) -> Balls:
    lo, hi = x.ends()
    return Balls.between(exp(lo).end(np.subtract), exp(hi).end(np.add))
