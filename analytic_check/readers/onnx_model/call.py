"""One step as its op's handler sees it, and the table of handlers."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from onnx import AttributeProto, helper

from analytic_check.errors import InputError
from analytic_check.readers.onnx_model.program import Step
from analytic_check.readers.onnx_model.protos import text
from analytic_check.readers.onnx_model.values import Real, Tensor, Value, as_real


class Call:
    """It notes what the handler reads, since an input or attribute left unread could change the meaning."""

    def __init__(self, step: Step, inputs: Sequence[Value | None]) -> None:
        self.step, self.opset, self.operands, self.count = step, step.opset, inputs, len(inputs)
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

    def attribute(self, name: str, kind: int, default: Any = None, required: bool = False) -> Any:
        self._read.add(name)
        attribute = self.step.attributes.get(name)
        if attribute is None and required:
            raise InputError(f"its attribute {name!r} is missing")
        if attribute is not None and attribute.type != kind:
            raise InputError(f"its attribute {name!r} has the wrong type")
        return default if attribute is None else helper.get_attribute_value(attribute)

    def integer(self, name: str, default: int | None = None) -> int:
        return self.attribute(name, AttributeProto.INT, default, required=default is None)

    def integers(self, name: str) -> list[int] | None:
        return self.attribute(name, AttributeProto.INTS)

    def float32(self, name: str, default: float) -> float:
        return self.attribute(name, AttributeProto.FLOAT, float(np.float32(default)))

    def number(self, name: str, default: float) -> Fraction:
        if not math.isfinite(value := self.float32(name, default)):
            raise InputError(f"its attribute {name!r} is NaN or infinite")
        return Fraction(value)

    def string(self, name: str, default: str | None = None) -> str:
        return text(self.attribute(name, AttributeProto.STRING, default, required=default is None))

    def choice(self, name: str, *supported: str) -> str:
        """A string attribute whose default is the first of those supported."""
        if (value := self.string(name, supported[0])) not in supported:
            raise InputError(f"{name}={value!r} is not supported")
        return value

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
