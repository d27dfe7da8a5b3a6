"""One step as its op's handler sees it, and the table of handlers."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from analytic_check.errors import InputError
from analytic_check.readers.onnx_model.program import Step
from analytic_check.readers.onnx_model.protos import Proto, text
from analytic_check.readers.onnx_model.values import Real, Tensor, Value, as_real

# AttributeProto.AttributeType
_FLOAT, _INT, _STRING, _TENSOR, _FLOATS, _INTS = 1, 2, 3, 4, 6, 7


class Call:
    """It notes what the handler reads, since an input or attribute left unread could change the meaning."""

    def __init__(self, step: Step, inputs: Sequence[Value | None]) -> None:
        self.step, self.opset, self.count = step, step.opset, len(inputs)
        self.operands = inputs
        self._read: set[int | str] = set()

    def has(self, position: int) -> bool:
        return position < self.count and self.operands[position] is not None

    def value(self, position: int) -> Value:
        value = self.operands[position] if position < self.count else None
        if value is None:
            raise InputError(f"its input {position} is missing")
        self._read.add(position)
        return value

    def tensor(self, position: int) -> Tensor:
        value = self.value(position)
        if isinstance(value, tuple):
            raise InputError(f"its input {position} is a sequence, where a tensor is expected")
        return value

    def tensors(self) -> list[Tensor]:
        return [self.tensor(position) for position in range(max(self.count, 1))]

    def real(self, position: int) -> Real:
        return as_real(self.value(position))

    def discrete(self, position: int) -> np.ndarray:
        value = self.value(position)
        if not isinstance(value, np.ndarray):
            raise InputError(f"its input {position} must be integers or truth values that are the same for every input")
        return value

    def listed(self, position: int) -> list[int]:
        return [int(item) for item in self.discrete(position).ravel()]

    def moved_to_input(self, name: str, position: int, since: int) -> list[int] | None:
        """A list that was an attribute before some opset, and has been an input since."""
        if self.opset < since:
            return self.integers(name)
        return self.listed(position) if self.has(position) else None

    def _attribute(self, name: str, kind: int, required: bool = False) -> Proto | None:
        self._read.add(name)
        attribute = self.step.attributes.get(name)
        if attribute is None and required:
            raise InputError(f"its attribute {name!r} is missing")
        if attribute is not None and attribute.type != kind:
            raise InputError(f"its attribute {name!r} has the wrong type")
        return attribute

    def integer(self, name: str, default: int | None = None) -> int:
        attribute = self._attribute(name, _INT, required=default is None)
        return attribute.i if attribute else default or 0

    def integers(self, name: str) -> list[int] | None:
        attribute = self._attribute(name, _INTS)
        return list(attribute.ints) if attribute else None

    def float32(self, name: str, default: float) -> float:
        attribute = self._attribute(name, _FLOAT)
        return attribute.f if attribute else float(np.float32(default))

    def number(self, name: str, default: float) -> Fraction:
        if not math.isfinite(value := self.float32(name, default)):
            raise InputError(f"its attribute {name!r} is NaN or infinite")
        return Fraction(value)

    def floats(self, name: str) -> np.ndarray | None:
        attribute = self._attribute(name, _FLOATS)
        return np.array(attribute.floats, np.float32) if attribute else None

    def string(self, name: str, default: str | None = None) -> str:
        attribute = self._attribute(name, _STRING, required=default is None)
        return text(attribute.s) if attribute else default or ""

    def choice(self, name: str, *supported: str) -> str:
        """A string attribute whose default is the first of those supported."""
        if (value := self.string(name, supported[0])) not in supported:
            raise InputError(f"{name}={value!r} is not supported")
        return value

    def tensor_attribute(self, name: str) -> Proto | None:
        attribute = self._attribute(name, _TENSOR)
        return attribute.t if attribute else None

    def ignore(self, *names: int | str) -> None:
        self._read.update(names)

    def check_all_read(self) -> None:
        for name in self.step.attributes:
            if name not in self._read:
                raise InputError(f"its attribute {name!r} is not supported in opset {self.opset}")
        for position in range(self.count):
            if self.has(position) and position not in self._read:
                raise InputError(f"its input {position} is not supported in opset {self.opset}")


def axis_of(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise InputError(f"axis {axis} is out of range for a tensor of rank {rank}")
    return axis % rank


def axes_of(axes: Sequence[int], rank: int) -> tuple[int, ...]:
    found = tuple(axis_of(axis, rank) for axis in axes)
    if len(set(found)) < len(found):
        raise InputError(f"the axes {list(axes)} repeat")
    return found


# A handler gives its one output, or a list of them.
Handler = Callable[[Call], Any]


class Op(NamedTuple):
    handler: Handler
    moves: bool  # it only rearranges the elements of its inputs


OPS: dict[str, Op] = {}


def op(*names: str, moves: bool = False) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        OPS.update(dict.fromkeys(names, Op(handler, moves)))
        return handler

    return register
