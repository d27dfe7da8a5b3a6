"""Numbers, points, ranges and boxes, as users type them or pass them from Python. Nothing is rounded."""

import math
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate, islice, pairwise
from numbers import Integral, Rational
from typing import Any, NamedTuple

import numpy as np

from analytic_check import limits, numbers
from analytic_check.errors import InputError
from analytic_check.numbers import Box, Interval, Point
from analytic_check.readers.typography import plain, quoted

_NAME_CORNERS = 'For two corners, pass box={"lower": lower, "upper": upper}'


def comes_from(value: object, package: str) -> bool:
    """Whether the value's class is the package's or extends one that is. This imports nothing."""
    return any(str(kind.__module__).partition(".")[0] == package for kind in type(value).__mro__)


def model_library(value: object) -> str | None:
    """The library whose model this is, if it is one. This imports nothing."""
    bases = {f"{str(kind.__module__).partition('.')[0]}.{kind.__name__}" for kind in type(value).__mro__}
    if any(base.endswith(".ModelProto") for base in bases):
        return "onnx"
    return next((base.partition(".")[0] for base in bases & {"torch.Module", "sklearn.BaseEstimator"}), None)


def described(value: object) -> str:
    """A short name for a value in a message."""
    if isinstance(value, str):
        return quoted(value)
    if value is None or isinstance(value, float | complex | bool | np.generic):
        return str(value)[:40]
    return f"a value of type {type(value).__name__}"


def read_number(value: Any) -> Fraction:
    """The exact value. Text is read as a decimal or a ratio, and a float as the binary number that it stores."""
    if type(value) is float and math.isfinite(value):  # the bulk of a large table
        return Fraction(*value.as_integer_ratio())
    number = _from_text(value) if isinstance(value, str) else _from_object(value)
    limits.at_most(numbers.size_in_bits(number), limits.NUMBER_BITS, "the number of bits in a number")
    return number


def read_count(value: Any, what: str, limit: int, least: int = 1) -> int:
    """A whole number, such as a width or a number of inputs."""
    if isinstance(value, bool | np.timedelta64) or not isinstance(value, Integral):
        raise InputError(f"{what} must be a whole number, not {described(value)}")
    if int(value) < least:
        raise InputError(f"{what} must be at least {least}")
    limits.at_most(int(value), limit, what)
    return int(value)


def _from_text(text: str) -> Fraction:
    limits.at_most(len(text), limits.TEXT_LENGTH, "the length of a text")
    parts = [re.sub(r"^([+-])\s+", r"\1", part.strip()) for part in plain(text).split("/")]
    for part in parts:
        limits.at_most(len(part), limits.NUMBER_LENGTH, "the length of a number")
    if len(parts) > 2 or not all(
        re.fullmatch(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?", p) for p in parts
    ):
        raise InputError(f"{quoted(text.strip())} is not a number; {_number_hint(text)}")
    numerator, denominator = map(numbers.from_text, [*parts, "1"][:2])
    if not denominator:
        raise InputError(f"{quoted(text.strip())} divides by zero")
    return numerator / denominator


def _number_hint(text: str) -> str:
    bare = plain(text).strip().lstrip("+-").lower()[:100]
    if re.fullmatch(r"\d+,\d+", bare):
        return "write decimals with a point, and no thousands separator"
    if bare in ("inf", "infinity", "oo", "∞", "nan"):
        return "it must be finite"
    if re.search(r"pi\b|π|sqrt|log|^e$", bare):
        return "it must be rational here, so write a decimal or a ratio near it"
    return "write it like 2, -0.5, 1e-3 or 1/3"


def _from_object(value: Any) -> Fraction:
    if isinstance(value, bool | np.bool_ | np.timedelta64) or value is np.ma.masked:
        raise InputError(f"{described(value)} is not a number")
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, float | np.floating):
        if not np.isfinite(value):
            raise InputError(f"a number must be finite, and this one is {value}")
        return Fraction(*value.as_integer_ratio())
    if isinstance(value, Decimal):
        return _from_text(str(value))
    if isinstance(value, complex | np.complexfloating) or hasattr(value, "_mpc_"):
        raise InputError(f"a number must be real, and {str(value)[:40]} is complex")
    if comes_from(value, "sympy"):
        if getattr(value, "is_Float", False):
            return _from_binary(*value._mpf_)
        is_short = not any(arg.args for arg in value.args) if getattr(value, "is_number", False) is True else False
        shown = quoted(str(value)) if is_short else described(value)
        raise InputError(f"{shown} is not a rational number; pass a Rational or a Float")
    if comes_from(value, "mpmath"):
        # mpmath.pi also has binary digits to show, but they are not its value.
        if type(value).__name__ != "mpf":
            raise InputError(f"mpmath's {getattr(value, 'name', type(value).__name__)} is not a rational number")
        return _from_binary(*value._mpf_)
    if comes_from(value, "flint") and type(value).__name__ in ("fmpz", "fmpq"):
        return Fraction(int(value.numerator), int(value.denominator))
    if getattr(value, "shape", None) == () and hasattr(value, "item") and type(value.item()) is not type(value):
        return read_number(value[()] if isinstance(value, np.ndarray) else value.item())
    raise InputError(f"a number is needed, not {described(value)}")


def _from_binary(sign: int, mantissa: int, exponent: int, _bits: int) -> Fraction:
    if not mantissa and exponent:
        raise InputError("a number must be finite, and this one is infinite or NaN")
    limits.at_most(abs(exponent), limits.NUMBER_BITS, "the binary exponent of a number")
    return (-1) ** sign * int(mantissa) * Fraction(2) ** int(exponent)


def items_of(value: Any) -> list[Any] | None:
    """The items of a list, array or other ordered collection, and None for anything else."""
    if comes_from(value, "sympy") and not hasattr(value, "tolist") and type(value).__name__ != "Tuple":
        return None
    if isinstance(value, str | bytes | bytearray | Mapping | Set) or getattr(value, "shape", None) == ():
        return None
    if isinstance(value, np.ndarray):
        return list(value.A if isinstance(value, np.matrix) else value)
    if comes_from(value, "pandas") and hasattr(value, "columns"):
        # Converting the frame as a whole would round long integers that stand beside floats.
        return [list(row) for row in value.itertuples(index=False, name=None)]
    if hasattr(value, "tolist"):
        return list(value.tolist())
    if not isinstance(value, Iterable):
        return None
    items = list(islice(value, limits.WEIGHTS + 1))
    limits.at_most(len(items), limits.WEIGHTS, "the length of a list")
    return items


def _pieces(text: str) -> list[str]:
    limits.at_most(len(text), limits.TEXT_LENGTH, "the length of a text")
    text = _unbracketed(text)
    commas = [place for place, depth in enumerate(bracket_depths(text)) if text[place] == "," and depth <= 0]
    return [text[a + 1 : b] for a, b in pairwise([-1, *commas, len(text)])]


def bracket_depths(text: str) -> list[int]:
    """How many brackets are open after each character."""
    return list(accumulate((char in "([") - (char in ")]") for char in text))


def _unbracketed(text: str) -> str:
    text = plain(text).strip()
    return text[1:-1] if text[:1] + text[-1:] in ("()", "[]") and all(bracket_depths(text)[:-1]) else text


class Numbers(NamedTuple):
    """How the ends of ranges are read, and enclosed in order to compare them."""

    read: Callable[[Any], Any]
    enclose: Callable[[Any], Interval]


_RATIONAL = Numbers(read_number, lambda value: Interval(value, value))


def read_point(value: Any, read: Callable[[Any], Any] = read_number) -> Point:
    """A point from text such as `1,0.5,-1/3`, from a sequence, or from one number."""
    items = _pieces(value) if isinstance(value, str) else items_of(value)
    if items is None:
        return (read(value),)
    # A matrix of one row or one column is a point too.
    rows = [items_of(item) for item in items]
    if all(row is not None and (len(rows) == 1 or len(row) == 1) for row in rows):
        items = [item for row in rows for item in row or ()]
    if not items:
        raise InputError("a point needs at least one number")
    try:
        return tuple(map(read, items))
    except InputError as error:
        raise InputError(f"a point is numbers joined by commas, like 1,0.5,-1/3: {error}") from None


def read_range(value: Any, kind: Numbers = _RATIONAL) -> Interval:
    """A closed range from text `A:B` or from a pair."""
    if isinstance(value, str):
        ends = _unbracketed(value).split(":")
    elif comes_from(value, "sympy") and getattr(value, "is_Interval", False):
        if (value.left_open and value.start.is_finite) or (value.right_open and value.end.is_finite):
            raise InputError(f"a range is closed, and {value} is not")
        ends = [value.start, value.end]
    else:
        ends = [] if isinstance(value, range) else items_of(value) or []
    if len(ends) != 2:
        form = "written A:B, like -1:1" if isinstance(value, str) else "a pair of numbers, like (-1, 1)"
        raise InputError(f"a range is {form}, and {described(value)} is not one")
    try:
        lo, hi = map(kind.read, ends)
    except InputError as error:
        raise InputError(f"in the range{' ' + quoted(value) if isinstance(value, str) else ''}: {error}") from None
    if kind.enclose(lo).lo > kind.enclose(hi).hi:
        first, second = (
            numbers.brief(read, 17)
            if isinstance(read, Fraction) and not isinstance(end, str | float)
            else quoted(str(end).strip())[1:-1]
            for end, read in zip(ends, (lo, hi), strict=True)
        )
        raise InputError(f"the range {first}:{second} is reversed; write {second}:{first}")
    if lo == math.inf or hi == -math.inf:
        raise InputError("a range that is infinite at both ends is written -inf:inf")
    return Interval(lo, hi)


def read_ranges(value: Any, kind: Numbers = _RATIONAL) -> Box:
    """Ranges joined by commas, a list of ranges, one range, or the corners as {"lower": ..., "upper": ...}."""
    if isinstance(value, Mapping):
        return _between_corners(value, kind)
    if isinstance(value, str):
        return tuple(read_range(piece, kind) for piece in (_pieces(value) if ":" in plain(value) else [value]))
    items = None if isinstance(value, range) else items_of(value)
    if items is None or not any(map(_is_range, items)):
        return (read_range(value if items is None else items, kind),)
    is_two_vectors = len(items) == 2 and not any(isinstance(item, str) or not items_of(item) for item in items)
    try:
        box = tuple(read_range(item, kind) for item in items)
    except InputError as error:
        raise InputError(f"{error}{f'. {_NAME_CORNERS}' * is_two_vectors}") from None
    outer = tuple(Interval(kind.enclose(lo).lo, kind.enclose(hi).hi) for lo, hi in box[:2])
    if is_two_vectors and _may_be_corners(value, items, outer):
        ranges = " and ".join(":".join(map(_brief_end, side)) for side in outer)
        warnings.warn(
            f"the box is read as one range for each input, {ranges}. {_NAME_CORNERS}; for ranges, a list of tuples",
            stacklevel=2,
        )
    return box


def _brief_end(end: Any) -> str:
    return str(end) if isinstance(end, float) else numbers.brief(end)


def _may_be_corners(value: Any, items: list[Any], box: Box) -> bool:
    """Whether two ranges make another box as (lower, upper), and come in the containers that corners come in."""
    first, second = box
    if first.lo > second.lo or first.hi > second.hi or first.hi == second.lo:
        return False
    if isinstance(value, tuple):
        return not all(isinstance(item, tuple) for item in items) or not (first.width or second.width)
    return isinstance(value, list) and all(hasattr(item, "shape") for item in items)


def _between_corners(corners: Mapping[Any, Any], kind: Numbers) -> Box:
    if set(corners) != {"lower", "upper"}:
        raise InputError('a box that is a mapping has the keys "lower" and "upper", and no others')
    lower, upper = read_point(corners["lower"], kind.read), read_point(corners["upper"], kind.read)
    size = max(len(lower), len(upper))
    if {len(lower), len(upper)} - {1, size}:
        raise InputError(f"the box has {len(lower)} lower bounds and {len(upper)} upper bounds")
    sides = zip(lower * (size // len(lower)), upper * (size // len(upper)), strict=True)
    return tuple(read_range(side, kind) for side in sides)


def read_box(value: Any, inputs: int, kind: Numbers = _RATIONAL) -> Box:
    """One range for each input. One range alone stands for every input."""
    box = read_ranges(value, kind)
    if len(box) not in (1, inputs):
        raise InputError(
            f"the box has {len(box)} ranges, but the function has {inputs} input{'s' * (inputs != 1)};"
            " give one range for each input, or one for all"
        )
    return box * inputs if len(box) == 1 else box


def _is_range(item: Any) -> bool:
    if isinstance(item, str):
        return ":" in item
    return getattr(item, "is_Interval", False) is True or (hasattr(item, "__len__") and getattr(item, "shape", 1) != ())
