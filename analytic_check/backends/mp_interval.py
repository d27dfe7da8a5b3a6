"""Intervals on mpmath's floats, with the part of python-flint's `arb` interface that we use.

mpmath's addition and logarithm can be wrong for an operand that is longer than the precision, so it never gets one.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from typing import Any

from mpmath.libmp import libmpf as mpf
from mpmath.libmp import libmpi as mpi

_bits: ContextVar[int] = ContextVar("bits", default=64)
_GUARD = 30
_LONGEST_ARGUMENT = 4096  # bits past the precision; a function's argument is rounded outwards to this
_ZERO = (mpf.fzero, mpf.fzero)


@contextmanager
def precision(bits: int) -> Iterator[None]:
    token = _bits.set(bits)
    try:
        yield
    finally:
        _bits.reset(token)


def exact(value: Any) -> "MpInterval":
    if isinstance(value, MpInterval):
        return value
    ratio = Fraction(value)
    numerator, denominator = ratio.numerator, ratio.denominator
    if denominator.bit_count() == 1:
        return _point(mpf.from_man_exp(numerator, 1 - denominator.bit_length()))
    return exact(numerator) / exact(denominator)


def pi() -> "MpInterval":
    return _transcendental(lambda _, bits: mpi.mpi_pi(bits), exact(0))


def _point(value: Any) -> "MpInterval":
    return MpInterval((value, value))


def _binary(operation: Callable[..., Any], reflected: bool = False) -> Callable[["MpInterval", Any], "MpInterval"]:
    def method(self: "MpInterval", other: Any) -> "MpInterval":
        if not isinstance(other, MpInterval | int):
            return NotImplemented
        a, b = (exact(other).ends, self.ends) if reflected else (self.ends, exact(other).ends)
        return MpInterval(a and b and operation(a, b, _bits.get()))

    return method


def _length(*ends: Any) -> int:
    return max(end[3] for end in ends)


def _add(a: Any, b: Any, bits: int) -> Any:
    return mpi.mpi_pos(mpi.mpi_add(a, b, max(bits, _length(*a, *b))), bits)


def _subtract(a: Any, b: Any, bits: int) -> Any:
    return _add(a, mpi.mpi_neg(b), bits)


def _divide(a: Any, b: Any, bits: int) -> Any:
    return mpi.mpi_div(a, b, bits) if mpf.mpf_sign(b[0]) * mpf.mpf_sign(b[1]) > 0 else None


def _hull(a: Any, b: Any, _: int) -> Any:
    return mpi.mpf_min_max([*a, *b])


def _transcendental(function: Callable[..., Any], x: "MpInterval") -> "MpInterval":
    """mpmath does not promise to round these in the right direction, so take guard bits and widen by most of them."""
    if not x.ends:
        return x
    bits = _bits.get()
    slack = mpf.mpf_shift(mpf.fone, -bits - 5)
    one = mpf.mpf_sub(mpf.fone, slack), mpf.mpf_add(mpf.fone, slack)
    argument = mpi.mpi_pos(x.ends, bits + _LONGEST_ARGUMENT)
    return MpInterval(mpi.mpi_mul(function(argument, max(bits + _GUARD, _length(*argument))), one, bits))


class MpInterval:
    """A finite interval, or with `ends` None, no information. A comparison is true only when it is certain."""

    __slots__ = ("ends",)

    def __init__(self, ends: Any) -> None:
        self.ends = ends

    __add__ = __radd__ = _binary(_add)
    __mul__ = __rmul__ = _binary(mpi.mpi_mul)
    __sub__, __rsub__ = _binary(_subtract), _binary(_subtract, reflected=True)
    __truediv__, __rtruediv__ = _binary(_divide), _binary(_divide, reflected=True)
    union = _binary(_hull)

    def __neg__(self) -> "MpInterval":
        return MpInterval(self.ends and mpi.mpi_neg(self.ends))

    def __abs__(self) -> "MpInterval":
        return MpInterval(self.ends and mpi.mpi_abs(self.ends))

    def __pow__(self, n: int) -> "MpInterval":
        if n < 0:
            return 1 / self**-n
        return MpInterval(self.ends and mpi.mpi_pow_int(self.ends, n, _bits.get()))

    def __gt__(self, other: Any) -> bool:
        below = exact(other).ends
        return bool(self.ends and below and mpf.mpf_gt(self.ends[0], below[1]))

    def __ge__(self, other: Any) -> bool:
        below = exact(other).ends
        return bool(self.ends and below and mpf.mpf_ge(self.ends[0], below[1]))

    def __lt__(self, other: Any) -> bool:
        return exact(other) > self

    def __le__(self, other: Any) -> bool:
        return exact(other) >= self

    def __float__(self) -> float:
        return mpf.to_float(self.mid().ends[0]) if self.ends else float("nan")

    def __repr__(self) -> str:
        return mpi.mpi_str(self.ends, 53) if self.ends else "nan"

    def is_finite(self) -> bool:
        return self.ends is not None

    def is_zero(self) -> bool:
        return self.ends == _ZERO

    def lower(self) -> "MpInterval":
        return _point(self.ends[0]) if self.ends else self

    def upper(self) -> "MpInterval":
        return _point(self.ends[1]) if self.ends else self

    def mid(self) -> "MpInterval":
        return _point(mpi.mpi_mid(self.ends, _bits.get() + _GUARD)) if self.ends else self

    def rad(self) -> "MpInterval":
        return abs(self - self.mid()).upper()

    def man_exp(self) -> tuple[int, int]:
        """Of a single number."""
        sign, mantissa, exponent, _ = self.ends[0]
        return (-mantissa if sign else mantissa), exponent

    def _is_moderate(self) -> bool:
        return abs(self) < _point(mpf.mpf_shift(mpf.fone, 4 * _bits.get() + 200))

    def exp(self) -> "MpInterval":
        if self._is_moderate():
            return _transcendental(mpi.mpi_exp, self)
        far = exact(-(1 << 200))
        return exact(0).union(far.exp()) if self < far else MpInterval(None)

    def log(self) -> "MpInterval":
        return _transcendental(mpi.mpi_log, self) if self > 0 else MpInterval(None)

    def log1p(self) -> "MpInterval":
        if abs(self) < _point(mpf.mpf_shift(mpf.fone, -_bits.get())):
            return self.union(self - self * self)
        with precision(2 * _bits.get() + _GUARD):
            shifted = 1 + self
        return shifted.log()

    def sqrt(self) -> "MpInterval":
        return MpInterval(mpi.mpi_sqrt(self.ends, _bits.get()) if self >= 0 else None)

    def sin(self) -> "MpInterval":
        return self._wave(mpi.mpi_sin)

    def cos(self) -> "MpInterval":
        return self._wave(mpi.mpi_cos)

    def _wave(self, function: Callable[..., Any]) -> "MpInterval":
        return _transcendental(function, self) if self._is_moderate() else (0 * self - 1).union(1)

    def atan(self) -> "MpInterval":
        return _transcendental(mpi.mpi_atan, self)

    def tanh(self) -> "MpInterval":
        if abs(self) < _point(mpf.mpf_shift(mpf.fone, -_bits.get())):
            return self.union(self - self**3)
        with precision(2 * _bits.get() + _GUARD):
            return -(-self).tanh() if self < 0 else 2 / (1 + (-2 * self).exp()) - 1

    def erfc(self) -> "MpInterval":
        return _erfc(self.lower()).union(_erfc(self.upper())) if self.ends else self


def _erfc(x: MpInterval) -> MpInterval:
    if x < 0:
        return 2 - _erfc(-x)
    bits, square = _bits.get(), x * x
    if square > bits:
        # For real x, the error of the asymptotic series is at most the first term left out.
        term, total, k = exact(1), exact(0), 0
        while k < bits and not abs(term) * (1 << bits) < 1:
            total, k = total + term, k + 1
            term = term * (1 - 2 * k) / (2 * square)
        return (total + term.union(-term)) * (-square).exp() / (x * pi().sqrt())
    # erf(x) = 2 exp(-x^2) / sqrt(pi) * sum of x (2x^2)^k / (2k+1)!!. The extra bits pay for 1 - erf.
    bits += 2 * int(float(square)) + _GUARD
    with precision(bits):
        term, total, k, square = x, exact(0), 0, x * x
        while not (2 * square < k and term * (1 << bits) < 1):
            total, k = total + term, k + 1
            term = term * 2 * square / (2 * k + 1)
        # From here on each term is less than half the one before.
        return 1 - 2 * (total + (2 * term).union(0)) * (-square).exp() / pi().sqrt()
