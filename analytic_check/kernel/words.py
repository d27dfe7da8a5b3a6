"""Pieces of checked statements, in words."""

from fractions import Fraction

from analytic_check.numbers import brief


def box_words(box: list[list[str]]) -> str:
    sides = [f"[{_end(lo)}, {_end(hi)}]" for lo, hi in box]
    return f"{sides[0]}^{len(sides)}" if len(sides) > 1 and len(set(sides)) == 1 else " x ".join(sides)


def _end(text: str) -> str:
    """A float's exact value is long, so it shows as about its shortest decimal."""
    return text if len(text) < 24 else f"~{brief(Fraction(text), 15)}"


def point_words(point: list[str]) -> str:
    coordinates = ", ".join(brief(Fraction(x)) for x in point)
    return coordinates if len(point) == 1 else f"({coordinates})"


def enclosure_words(enclosure: dict[str, str]) -> str:
    lo, hi = Fraction(enclosure["lo"]), Fraction(enclosure["hi"])
    return "0" if lo <= 0 <= hi else brief((lo + hi) / 2)
