"""Exact rationals as text: reading them within the limits, and writing them rounded in a chosen direction."""

import math
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from analytic_check import limits
from analytic_check.errors import InputError

_NUMBER = re.compile(r"[+-]?(?:[0-9]+/[0-9]+|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE](?P<exponent>[+-]?[0-9]+))?)")
_PLAIN = re.compile(r"(-?[0-9]+)\.([0-9]+)")  # the common case, which Fraction is slow to parse


def from_text(text: str) -> Fraction:
    """The exact value of a decimal or of a ratio of integers."""
    if len(text) < 200 and (plain := _PLAIN.fullmatch(text)):
        return Fraction(int(plain[1] + plain[2]), 10 ** len(plain[2]))
    for part in text.split("/", 1):
        limits.at_most(len(part), limits.NUMBER_LENGTH, "the length of a number")
    match = _NUMBER.fullmatch(text)
    if not match:
        raise InputError(f"{text[:40]!r} is not a number")
    limits.at_most(abs(int(match["exponent"] or 0)), limits.DECIMAL_EXPONENT, "the exponent of a number")
    try:
        return Fraction(text)
    except ZeroDivisionError:
        raise InputError(f"{text[:40]!r} divides by zero") from None


def to_text(value: Fraction | int) -> str:
    """The value exactly: a decimal where it has one, and otherwise a ratio."""
    numerator, denominator = value.numerator, value.denominator
    twos = _multiplicity(denominator, 2)
    fives = round(math.log(denominator >> twos, 5))
    if denominator == 5**fives << twos:
        places = max(twos, fives)
        digits = numerator * 5 ** (places - fives) << places - twos
        # A fraction is in lowest terms, so only a whole number can end in zeros.
        zeros = min(_multiplicity(digits, 2), _multiplicity(digits, 5)) if digits and not places else 0
        digits //= 10**zeros
        if _fits(digits):
            return _decimal(digits, zeros - places)
    if not (_fits(numerator) and _fits(denominator)):
        raise InputError(f"the length of a number is limited to {limits.NUMBER_LENGTH:,} digits")
    return f"{numerator}/{denominator}"


def has_text(value: Fraction) -> bool:
    """Whether the value is short enough to be written and read back."""
    if size_in_bits(value) < 2000:
        return True
    try:
        return size_in_bits(value) <= limits.NUMBER_BITS and from_text(to_text(value)) == value
    except InputError:
        return False


def size_in_bits(value: Fraction | int) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _fits(integer: int) -> bool:
    return integer.bit_length() < (limits.NUMBER_LENGTH - 20) * 3.32


def _multiplicity(integer: int, prime: int) -> int:
    if prime == 2:
        return (integer & -integer).bit_length() - 1
    if integer % prime:
        return 0
    pairs = _multiplicity(integer, prime * prime)
    return 2 * pairs + (integer // prime ** (2 * pairs) % prime == 0)


def _decimal(digits: int, exponent: int) -> str:
    sign, text = "-" * (digits < 0), str(abs(digits))
    point = len(text) + exponent
    if exponent >= 0 and (point <= 21 or exponent == 0):
        return sign + text + "0" * exponent
    if exponent < 0 and point > -5:
        text = text.rjust(1 - exponent, "0")
        return f"{sign}{text[:exponent]}.{text[exponent:]}"
    return f"{sign}{text[0]}{'.' * (len(text) > 1)}{text[1:]}e{point - 1}"


def last_place(value: Fraction, digits: int) -> Fraction:
    """The unit in the last of so many significant digits of a non-zero value."""
    top, bottom = abs(value.numerator), value.denominator
    places = math.floor((top.bit_length() - bottom.bit_length() - 1) * math.log10(2))
    while bottom * 10 ** max(places, 0) <= top * 10 ** max(-places, 0):
        places += 1
    return Fraction(10 ** max(places - digits, 0), 10 ** max(digits - places, 0))


def round_down(value: Fraction, digits: int) -> Fraction:
    if not value:
        return value
    unit = last_place(value, digits)
    return value // unit * unit


def round_up(value: Fraction, digits: int) -> Fraction:
    return -round_down(-value, digits)


def round_nearest(value: Fraction, digits: int) -> Fraction:
    if not value:
        return value
    unit = last_place(value, digits)
    return round(value / unit) * unit


def brief(value: Fraction, digits: int = 6, rounding: Callable[[Fraction, int], Fraction] = round_nearest) -> str:
    """The value for people: exact if that is short, and otherwise rounded, after a ~. A bound needs its `rounding`."""
    if size_in_bits(value) < 4 * (digits + 6) and len(text := to_text(value)) <= digits + 6:
        return text
    rounded = rounding(value, digits)
    return "~" * (rounded != value) + to_text(rounded)


class Interval(NamedTuple):
    """A closed range of rationals."""

    lo: Fraction
    hi: Fraction

    @property
    def mid(self) -> Fraction:
        return (self.lo + self.hi) / 2

    @property
    def width(self) -> Fraction:
        try:
            return self.hi - self.lo
        except OverflowError:  # one end is infinite, and the other too large for a float
            return math.inf  # type: ignore[return-value]

    def holds(self, value: Fraction) -> bool:
        return self.lo <= value <= self.hi

    def covers(self, other: "Interval") -> bool:
        return self.lo <= other.lo and other.hi <= self.hi

    def halves(self) -> tuple["Interval", "Interval"]:
        return Interval(self.lo, self.mid), Interval(self.mid, self.hi)

    def padded(self, digits: int) -> "Interval":
        """Rounded outwards and then widened by a unit, so that another arithmetic's enclosure fits inside too."""
        size = max(-self.lo, self.hi)
        if not size:
            return self
        top, bottom = last_place(size, digits).as_integer_ratio()
        lo, hi = (
            side * end.numerator * bottom // (end.denominator * top) for side, end in ((1, self.lo), (-1, self.hi))
        )
        return Interval(Fraction((lo - 1) * top, bottom), Fraction((1 - hi) * top, bottom))

    def to_json(self) -> dict[str, str]:
        return {"lo": to_text(self.lo), "hi": to_text(self.hi)}

    def to_pair(self) -> list[str]:
        return [to_text(self.lo), to_text(self.hi)]


INFINITY: Any = math.inf  # only as an end of a range
REALS = Interval(-INFINITY, INFINITY)

Point = tuple[Fraction, ...]
Box = tuple[Interval, ...]
