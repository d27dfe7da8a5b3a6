"""A statement's numbers in words. A rounded number starts with ~, and a bound is rounded to its safe side."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from analytic_check.kernel.constants import INFINITE_ENDS, read_constant
from analytic_check.kernel.fields import Field
from analytic_check.numbers import brief, from_text, last_place, round_down, round_nearest, round_up, to_text
from analytic_check.wording.formulas import expression_text, fingerprint

_DIGITS = 15


def number(stated: Any, digits: int = _DIGITS) -> str:
    """A rational, another constant, or an infinite end."""
    if isinstance(stated, str):
        return stated if stated in INFINITE_ENDS else brief(from_text(stated), digits)
    constant = read_constant(Field(stated, "a constant"))
    return expression_text(constant) or f"(a constant too long to show, {fingerprint(constant)})"


def lower(text: str) -> str:
    return brief(from_text(text), _DIGITS, round_down)


def upper(text: str) -> str:
    return brief(from_text(text), _DIGITS, round_up)


def listed(items: Sequence[Any], words: Callable[[Any], str], most: int = 12, separator: str = ", ") -> str:
    """The first items, and how many are left out."""
    rest = [f"and {len(items) - most:,} more"] * (len(items) > most)
    return separator.join([*map(words, items[:most]), *rest])


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'s' * (amount != 1)}"


def point_words(point: Sequence[Any], digits: int = 6) -> str:
    coordinates = listed(point, lambda text: number(text, digits), 32)
    return coordinates if len(point) == 1 else f"({coordinates})"


def box_words(box: Sequence[Sequence[Any]], digits: int = _DIGITS) -> str:
    def side(ends: Sequence[Any]) -> str:
        opening, closing = "(" if ends[0] == "-inf" else "[", ")" if ends[1] == "inf" else "]"
        return f"{opening}{number(ends[0], digits)}, {number(ends[1], digits)}{closing}"

    is_cube = len(box) > 1 and all(list(ends) == list(box[0]) for ends in box)
    return f"{side(box[0])}^{len(box)}" if is_cube else listed(box, side, 32, " x ")


def range_words(lo: Fraction, hi: Fraction, digits: int = _DIGITS) -> str:
    """A range that holds this one."""
    return f"[{brief(lo, digits, round_down)}, {brief(hi, digits, round_up)}]"


def rounded_value(lo: Fraction, hi: Fraction, digits: int) -> str | None:
    """A number that is within a unit in its last place of the whole enclosure, if there is one of so many digits."""
    if lo <= 0 <= hi or hi - lo > last_place(min(abs(lo), abs(hi)), digits):
        return None
    return f"~{to_text(round_nearest((lo + hi) / 2, digits))}"


def equals(enclosure: Mapping[str, str], digits: int = 6) -> str:
    """What follows the name of an enclosed quantity: `= 2`, `= ~1.41421` or `is in [1, 2]`."""
    lo, hi = from_text(enclosure["lo"]), from_text(enclosure["hi"])
    value = brief(lo, digits) if lo == hi else rounded_value(lo, hi, digits)
    return f"= {value}" if value else f"is in {range_words(lo, hi, digits)}"
