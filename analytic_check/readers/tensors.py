"""Weight tensors: finding their elements by name, and exact values for them from whatever users pass."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from analytic_check import limits, numbers
from analytic_check.errors import InputError
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.readers.expressions import read_formula
from analytic_check.readers.values import comes_from, items_of, read_number


def find_element(name: str, tensors: Mapping[str, Node]) -> tuple[str, int] | None:
    """The tensor that has an element of this name, and the element's place in row order."""
    index: tuple[int, ...] = ()
    while match := re.fullmatch(r"(.*)_(0|[1-9][0-9]{0,9})", name):
        name, index = match[1], (int(match[2]), *index)
        shape = tensors[name].attr[1] if name in tensors else ()
        if len(shape) == len(index) and all(i < size for i, size in zip(index, shape, strict=True)):
            return name, int(np.ravel_multi_index(index, shape))
    return None


def read_constant(value: Any) -> Node:
    """One exact real: a number, or a constant expression such as log(3) in text or sympy."""
    if isinstance(value, str):
        return read_formula(value, {})
    if _is_symbolic(value):
        from analytic_check.readers.symbolic import from_sympy

        return from_sympy(value, ())
    return build.const(read_number(value))


def _is_symbolic(value: Any) -> bool:
    return comes_from(value, "sympy") and not getattr(value, "is_Number", False)


def flattened(value: Any, name: str, shape: Sequence[int]) -> list[Any]:
    """The entries of a nested list or array in row order. Only axes of length 1 may be added or left out."""
    entries = [value]
    found: list[int] = []
    while len(found) <= len(shape) + 2:
        rows = [items_of(entry) for entry in entries]
        if all(row is None for row in rows):
            break
        if len({None if row is None else len(row) for row in rows}) > 1:
            raise InputError(f"the rows of {name} differ in length; its shape must be {tuple(shape)}")
        found.append(len(rows[0] or ()))
        limits.at_most(math.prod(found), limits.WEIGHTS, "the number of weights")
        entries = [entry for row in rows for entry in row or ()]
    _check_shape(found, name, shape)
    return entries


def _check_shape(found: Sequence[int], name: str, shape: Sequence[int]) -> None:
    if [size for size in found if size != 1] != [size for size in shape if size != 1]:
        fix = "; transpose it" if list(found) == list(shape)[::-1] else ""
        raise InputError(f"{name} must have shape {tuple(shape)}, not {tuple(found)}{fix}")


def read_tensor(value: Any, name: str, shape: Sequence[int]) -> Node:
    """The constant graph of a tensor's value."""
    is_floats = type(value) is np.ndarray and value.dtype in (np.float16, np.float32, np.float64)
    if is_floats:
        _check_shape(value.shape, name, shape)
    entries = value if is_floats else flattened(value, name, shape)
    try:
        if is_floats:
            return build.const(value)
        if any(isinstance(entry, str) or _is_symbolic(entry) for entry in entries):
            return build.concat(map(read_constant, entries))
        values = list(map(read_number, entries))
        if not all(map(numbers.has_text, values)):
            raise InputError(f"the length of a number is limited to {limits.NUMBER_LENGTH:,} digits")
        return build.const(values)
    except InputError as error:
        raise InputError(f"in {name}: {error}") from None
