"""Exact numbers in statements: a rational as text, any other constant as a graph, and "inf" or "-inf" as an end."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from analytic_check.errors import require
from analytic_check.kernel.fields import Field
from analytic_check.kernel.graph_format import graph_json, read_function
from analytic_check.network.graph import Node
from analytic_check.numbers import to_text

Constant = Any  # a Fraction, or a Node of one element that has no input and no weight
End = Any  # a constant, or one of the two infinite floats
Side = tuple[End, End]

INFINITE_ENDS = {"-inf": -math.inf, "inf": math.inf}


def constant_json(value: End) -> Any:
    return graph_json(value) if isinstance(value, Node) else str(value) if isinstance(value, float) else to_text(value)


def sides_json(sides: Iterable[Side]) -> list[list[Any]]:
    return [[constant_json(end) for end in side] for side in sides]


def are_rational(*sides: Iterable[End]) -> bool:
    """Whether format 1 can hold these ranges or points."""
    return not any(isinstance(end, Node | float) for side in sides for end in side)


def read_constant(field: Field) -> Constant:
    """A graph may be undefined, so a claim that uses one must also mean that it is defined."""
    if not isinstance(field.value, list):
        return field.number()
    constant = read_function(field, 0)
    require(constant.size == 1, f"{field.path} must be one number")
    return constant


def read_side(field: Field) -> Side:
    lo, hi = field.items(2)
    return read_ends(lo, hi, read_constant)


def read_ends(first: Field, second: Field, read: Callable[[Field], Constant] = Field.number) -> Side:
    lo, hi = (
        INFINITE_ENDS[item.text()] if item.value == infinite else read(item)
        for item, infinite in zip((first, second), INFINITE_ENDS, strict=True)
    )
    require(isinstance(lo, Node) or isinstance(hi, Node) or lo <= hi, f"the range from {first.path} is reversed")
    return lo, hi
