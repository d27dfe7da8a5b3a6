"""Enclosures as results hold them and as people read them."""

from dataclasses import dataclass
from fractions import Fraction
from numbers import Number

from analytic_check.kernel import Field, Json, read_ends
from analytic_check.numbers import brief, round_up, to_text
from analytic_check.wording.numerals import range_words, rounded_value


@dataclass(frozen=True, eq=False)
class Enclosure:
    """The true value lies between `lo` and `hi`. If those are equal, so is the enclosure to that number."""

    lo: Fraction
    hi: Fraction

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Enclosure):
            return type(self) is type(other) and vars(self) == vars(other)
        return bool(self.lo == self.hi == other) if isinstance(other, Number) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.lo if self.lo == self.hi else (self.lo, self.hi))

    def __contains__(self, value: Fraction | int | float) -> bool:
        return self.lo <= value <= self.hi

    def __float__(self) -> float:
        return float((self.lo + self.hi) / 2)

    def text(self, digits: int) -> str:
        if self.lo == self.hi:
            return f"{to_text(self.lo)} (exact)"
        if self.lo <= 0 <= self.hi:
            return f"within {brief(max(-self.lo, self.hi), 2, round_up)} of 0"
        return rounded_value(self.lo, self.hi, digits) or f"in {range_words(self.lo, self.hi, digits + 2)}"


def ends_of(enclosure: Json) -> tuple[Fraction, Fraction]:
    """Only an unresolved range can have an infinite end."""
    return read_ends(Field(enclosure["lo"], "lo"), Field(enclosure["hi"], "hi"))
