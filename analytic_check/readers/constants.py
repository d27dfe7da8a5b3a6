"""Points, ranges and boxes that may hold exact constants, such as pi/4, and infinite ends."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from analytic_check.backends.choice import AUTO
from analytic_check.errors import InputError
from analytic_check.kernel import Constant, End, Side
from analytic_check.network.graph import Node, rational
from analytic_check.network.interpreter import run
from analytic_check.numbers import Interval
from analytic_check.readers import values
from analytic_check.readers.tensors import read_constant
from analytic_check.readers.typography import plain, quoted

_BITS = 256


def enclosure_of(value: End, bits: int = _BITS) -> Interval:
    """Of a constant that is defined. A rational or an infinite end encloses itself."""
    if not isinstance(value, Node):
        return Interval(value, value)
    for precision in (bits, 8 * bits):
        with AUTO.at(precision) as balls:
            if found := balls.ends(run(value, balls, {}))[0]:
                return found
    raise InputError("a constant is undefined, or cannot be shown to have a value")


def read_exact(value: Any) -> Constant:
    """A Fraction, or the graph of a constant that is not written as a rational."""
    if isinstance(value, Node):  # it has been read
        return value
    if _infinity(value):
        raise InputError("only the end of a range can be infinite")
    try:
        return values.read_number(value)
    except InputError:
        is_formula = isinstance(value, str) and re.search(r"(?i)[a-df-zπ(^*]|(?<![\d.])e", plain(value))
        if not (is_formula or (values.comes_from(value, "sympy") and not getattr(value, "is_Number", False))):
            raise
    shown = quoted(str(value).strip()) if isinstance(value, str) else "the sympy expression"
    try:
        constant = read_constant(value)
        enclosure_of(constant)
    except InputError as error:
        raise InputError(f"{shown} is not a number, or a constant such as pi/4: {error}") from None
    return constant if rational(constant) is None else rational(constant)


def read_end(value: Any) -> End:
    return _infinity(value) or read_exact(value)


def _infinity(value: Any) -> float | None:
    is_number = isinstance(value, float | np.floating | Decimal) or getattr(value, "is_Number", False) is True
    if is_number:
        return next((end for end in (-math.inf, math.inf) if value == end), None)
    match = isinstance(value, str) and re.fullmatch(r"([+-]?)\s*(inf|infinity|oo|∞)", plain(value).strip().lower())
    return float(f"{match[1]}inf") if match else None


_EXACT = values.Numbers(read_end, enclosure_of)


def read_exact_point(value: Any) -> tuple[Constant, ...]:
    return values.read_point(value, read_exact)


def read_exact_range(value: Any) -> Side:
    return values.read_range(value, _EXACT)


def read_exact_ranges(value: Any) -> tuple[Side, ...]:
    return values.read_ranges(value, _EXACT)


def read_exact_box(value: Any, inputs: int) -> tuple[Side, ...]:
    return values.read_box(value, inputs, _EXACT)


def approximately(value: End) -> Fraction:
    """The value itself, unless it is a graph."""
    return enclosure_of(value).mid if isinstance(value, Node) else value
