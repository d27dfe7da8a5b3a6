"""Typed access to untrusted JSON, which remembers what was read so that nothing can go unchecked."""

import base64
import binascii
import math
from collections.abc import Collection
from fractions import Fraction
from typing import Any

import numpy as np

from analytic_check import limits, numbers
from analytic_check.errors import InputError, NotProved, require
from analytic_check.network.graph import Node, products, walk
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Box, Interval, Point

_PACKED = {"float32": "<f4", "float64": "<f8"}
_CHEAP_BITS = 256  # the limits on a graph's size allow for this precision
_FUNCTION_COST = 200  # in multiplications


class Field:
    def __init__(self, value: Any, path: str, root: "Field | None" = None) -> None:
        self.value, self.path = value, path
        self._root, self._spelled_bits = root, 0
        self._children: dict[str | int, Field] = {}
        self._read = self._taken_whole = False

    def _as(self, kind: type, description: str) -> Any:
        if not isinstance(self.value, kind) or (kind is int and isinstance(self.value, bool)):
            raise NotProved(f"{self.path} must be {description}")
        self._read = True
        return self.value

    def __getitem__(self, key: str) -> "Field":
        if key not in self._as(dict, "an object"):
            raise NotProved(f"{self.path} lacks {key!r}")
        return self._children.get(key) or self._child(key, f"{self.path}.{key}")

    def _child(self, key: str | int, path: str) -> "Field":
        return self._children.setdefault(key, Field(self.value[key], path, self._root or self))

    def __contains__(self, key: str) -> bool:
        return key in self._as(dict, "an object")

    def entries(self) -> dict[str, "Field"]:
        return {key: self[key] for key in self._as(dict, "an object")}

    def items(self, count: int | None = None) -> list["Field"]:
        values = self._as(list, "a list")
        require(count in (None, len(values)), f"{self.path} must have {count} entries, not {len(values)}")
        return [self._child(i, f"{self.path}[{i}]") for i in range(len(values))]

    def is_null(self) -> bool:
        self._read |= self.value is None
        return self.value is None

    def flag(self) -> bool:
        return self._as(bool, "true or false")

    def text(self, choices: Collection[str] | None = None) -> str:
        text = self._as(str, "text")
        require(choices is None or text in choices, f"{self.path} cannot be {text[:40]!r}")
        return text

    def integer(self, least: int, most: int) -> int:
        value = self._as(int, "an integer")
        if not least <= value <= most:
            raise NotProved(f"{self.path} is limited to the range from {least:,} to {most:,}")
        return value

    def integers(self, least: int, most: int) -> list[int]:
        values = self._as(list, "a list")
        if all(type(value) is int and least <= value <= most for value in values):
            return list(self.whole())
        return [item.integer(least, most) for item in self.items()]

    def bits(self, *graphs: Node, times: int = 1) -> int:
        """A precision at which these graphs can be evaluated so many times within the limits."""
        bits = self.integer(2, limits.BITS)
        if bits <= _CHEAP_BITS:
            return bits
        computed = [node for node in walk(*graphs) if node.op not in ("const", "weight", "gather")]
        functions = sum(node.size for node in computed if node.op in ("apply", "power"))
        work, values = products(computed) + _FUNCTION_COST * functions, sum(node.size for node in computed)
        most = min(math.isqrt(limits.PRECISE_WORK // (times * work + 1)), limits.PRECISE_BITS // (times * values + 1))
        return self.integer(2, max(most, _CHEAP_BITS))

    def number(self) -> Fraction:
        try:
            number, root = numbers.from_text(self._as(str, "a number in a string")), self._root or self
            if "e" in self.value.lower():
                root._spelled_bits += max(numbers.size_in_bits(number) - 4 * len(self.value), 0)
                limits.at_most(root._spelled_bits, limits.SPELLED_BITS, "the number of bits that exponents spell out")
            return number
        except InputError as error:
            raise NotProved(f"{self.path}: {error}") from None

    def point(self, size: int | None = None) -> Point:
        return tuple(item.number() for item in self.items(size))

    def _ordered(self, lo: Fraction, hi: Fraction) -> Interval:
        require(lo <= hi, f"{self.path} is reversed")
        return Interval(lo, hi)

    def enclosure(self) -> Interval:
        return self._ordered(self["lo"].number(), self["hi"].number())

    def range(self) -> Interval:
        return self._ordered(*self.point(2))

    def box(self, size: int) -> Box:
        """An image has many sides, and few that differ. Each of those is read once."""
        sides = self._as(list, "a list")
        require(len(sides) == size, f"{self.path} must have {size} entries, not {len(sides)}")
        keys = list(map(repr, self.whole()))
        places = {key: i for i, key in reversed(list(enumerate(keys)))}
        read = {keys[i]: self._child(i, f"{self.path}[{i}]").range() for i in sorted(places.values())}
        return tuple(read[key] for key in keys)

    def binary(self) -> bytes:
        try:
            return base64.b64decode(self.text(), validate=True)
        except (binascii.Error, ValueError):
            raise NotProved(f"{self.path} is not base64") from None

    def tensor(self) -> Tensor:
        if isinstance(self.value, list):
            return Tensor(self.point())
        name = "float32" if "float32" in self else "float64"
        content = self[name].binary()
        require(len(content) % np.dtype(_PACKED[name]).itemsize == 0, f"{self.path} is cut short")
        return Tensor(np.frombuffer(content, dtype=_PACKED[name]))

    def whole(self) -> Any:
        """The value, for a reader that answers for all of it."""
        self._read = self._taken_whole = True
        return self.value

    def require_all_read(self) -> None:
        require(self._read, f"{self.path} is not part of the format, or is not checked here")
        if isinstance(self.value, (dict, list)) and not self._taken_whole:
            for key in self.value if isinstance(self.value, dict) else range(len(self.value)):
                (self._children.get(key) or Field(None, f"{self.path}.{str(key)[:40]}")).require_all_read()


def point_json(point: Collection[Fraction]) -> list[str]:
    """The coordinates of an image are mostly the same few objects."""
    values = list(point)
    texts = {key: numbers.to_text(value) for key, value in {id(value): value for value in values}.items()}
    return [texts[id(value)] for value in values]


def box_json(box: Box) -> list[list[str]]:
    texts = iter(point_json([end for side in box for end in side]))
    return [[lo, hi] for lo, hi in zip(texts, texts, strict=True)]


def binary_json(content: bytes) -> str:
    return base64.b64encode(content).decode()


def tensor_json(tensor: Tensor) -> Any:
    if not tensor.is_float or tensor.size <= 16:
        return point_json(tensor.fractions)
    with np.errstate(over="ignore"):
        name = "float32" if np.array_equal(tensor.nearest.astype(np.float32), tensor.nearest) else "float64"
    return {name: binary_json(tensor.nearest.astype(_PACKED[name]).tobytes())}
