"""Shapes, generated constants and casts."""

import math
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from analytic_check.errors import InputError
from analytic_check.network import activations, build
from analytic_check.readers.onnx_model.call import Call, op
from analytic_check.readers.onnx_model.element_types import BOOL, DISCRETE, FLOAT, FLOATS, rounded
from analytic_check.readers.onnx_model.ops_arithmetic import whole_numbers
from analytic_check.readers.onnx_model.stored import Stored
from analytic_check.readers.onnx_model.values import (
    Condition,
    NonFinite,
    Real,
    Tensor,
    checked,
    compared,
    from_floats,
    indicator,
    moved,
)


@op("Shape")
def _shape(call: Call) -> np.ndarray:
    shape = call.tensor(0).shape
    return np.array(shape[call.integer("start", 0) : call.integer("end", len(shape))], np.int64)


@op("Size")
def _size(call: Call) -> np.ndarray:
    return np.array(math.prod(call.tensor(0).shape), np.int64)


@op("NonZero")
def _non_zero(call: Call) -> np.ndarray:
    return np.array(np.nonzero(_constants(call, 0)), np.int64)


@op("ConstantOfShape")
def _constant_of_shape(call: Call) -> Tensor:
    shape, proto, name = checked(call.listed(0)), call.tensor_attribute("value"), call.step.outputs[0]
    if proto is not None and proto.external_data:
        raise InputError("its value cannot be external data")
    fill = Stored(name, FLOAT, (), np.zeros(())) if proto is None else Stored.of_proto(name, proto, Path())
    value = from_floats(name, fill.values, fill.element_type) if fill.element_type in FLOATS else fill.values
    return moved(value, lambda a: np.broadcast_to(a.reshape(()), shape))


@op("EyeLike")
def _eye_like(call: Call) -> Tensor:
    like = call.tensor(0)
    rows, columns = like.shape
    return _cast(call, np.eye(rows, columns, call.integer("k", 0), bool), call.integer("dtype", _type_of(like)))


def _constants(call: Call, position: int) -> np.ndarray:
    value = call.tensor(position)
    known = value.as_constant().known() if isinstance(value, Real) else value
    if not isinstance(known, np.ndarray):
        raise InputError(f"its input {position} must be constant")
    return known


@op("Range")
def _range(call: Call) -> Tensor:
    call.ignore("stash_type")
    start, limit, delta = (Fraction(_constants(call, position).item()) for position in range(3))
    like, count = call.tensor(0), math.ceil((limit - start) / delta)
    steps = np.arange(*checked([max(count, 0)]))
    if isinstance(like, np.ndarray):
        return (int(start) + steps * int(delta)).astype(like.dtype)
    if count != math.ceil((float(limit) - float(start)) / float(delta)):
        raise InputError("its length depends on rounding")
    return Real.of(build.const(steps.astype(float)), steps.shape) * delta + start


def _type_of(value: Tensor) -> int:
    if isinstance(value, np.ndarray):
        return next(number for number, layout in DISCRETE.items() if value.dtype == layout)
    if isinstance(value, NonFinite):
        raise value.error()
    return value.element_type if isinstance(value, Real) else BOOL


@op("Cast", "CastLike", moves=True)
def _cast_op(call: Call) -> Tensor:
    call.ignore("saturate", "round_mode")  # they concern 8-bit floats only
    return _cast(call, call.tensor(0), call.integer("to") if call.step.op == "Cast" else _type_of(call.tensor(1)))


def _cast(call: Call, value: Tensor, target: int) -> Tensor:
    if target in FLOATS:
        return _to_float(call.step.outputs[0], value, target)
    if target not in DISCRETE:
        raise InputError(f"a cast to element type {target} is not supported")
    if isinstance(value, np.ndarray):
        return value.astype(DISCRETE[target])
    if isinstance(value, NonFinite):
        raise value.error()
    if target == BOOL:
        return value if isinstance(value, Condition) else compared(value.map(activations.absolute), 0)
    if isinstance(value, Condition) or (known := value.as_constant().known()) is None:
        raise InputError("a cast of a computed value to an integer is not supported")
    return np.array(whole_numbers(value, known, math.trunc), DISCRETE[target]).reshape(known.shape)


def _to_float(name: str, value: Tensor, target: int) -> Tensor:
    """A stored number is rounded as the runtime rounds it. A computed one is real, and stays as it is."""
    if isinstance(value, np.ndarray):
        return from_floats(name, rounded(value, target), target)
    if isinstance(value, NonFinite):
        return NonFinite(value.name, rounded(value.values, target))
    if isinstance(value, Condition):
        return replace(indicator(value, 1, 0), element_type=target)
    if not value.stored or value.element_type == target:
        return replace(value, element_type=target)
    learned = value.node.op == "weight"
    numbers = rounded(value.as_constant().node.attr.nearest, target)
    if not learned:
        return from_floats(name, numbers[value.index], target)
    name, shape = value.node.attr
    return moved(from_floats(name, numbers.reshape(shape), target, learned), lambda a: a.ravel()[value.index])
