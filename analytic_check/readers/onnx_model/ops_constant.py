"""Shapes, generated constants and casts."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
from onnx import AttributeProto, TensorProto, external_data_helper, numpy_helper

from analytic_check.errors import InputError
from analytic_check.network import activations, build
from analytic_check.network.graph import Node, rewrite
from analytic_check.readers.onnx_model.call import Call, op
from analytic_check.readers.onnx_model.continuity import is_mask
from analytic_check.readers.onnx_model.element_types import DISCRETE, FLOATS, WIDE_INTEGERS, rounded
from analytic_check.readers.onnx_model.stored import Stored
from analytic_check.readers.onnx_model.values import (
    Condition,
    Masked,
    NonFinite,
    Real,
    Tensor,
    as_real,
    checked,
    compared,
    from_floats,
    indicator,
    moved,
    type_of,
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
    shape, name = checked(call.listed(0)), call.step.outputs[0]
    proto = call.attribute("value", AttributeProto.TENSOR, numpy_helper.from_array(np.zeros((), np.float32)))
    if external_data_helper.uses_external_data(proto):
        raise InputError("its value cannot be external data")
    fill = Stored.of_proto(name, proto)
    value = from_floats(name, fill.values, fill.element_type) if fill.element_type in FLOATS else fill.values
    return moved(value, lambda a: np.broadcast_to(a.reshape(()), shape))


@op("EyeLike")
def _eye_like(call: Call) -> Tensor:
    like = call.tensor(0)
    rows, columns = like.shape
    return _cast(call, np.eye(rows, columns, call.integer("k", 0), bool), call.integer("dtype", type_of(like)))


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


@op("Cast", "CastLike", moves=True)
def _cast_op(call: Call) -> Tensor:
    call.ignore("saturate", "round_mode")  # they concern 8-bit floats only
    return _cast(call, call.tensor(0), call.integer("to") if call.step.op == "Cast" else type_of(call.tensor(1)))


def _cast(call: Call, value: Tensor, target: int) -> Tensor:
    if target in FLOATS:
        return _to_float(call.step.outputs[0], value, target)
    if target not in DISCRETE:
        raise InputError(f"a cast to element type {target} is not supported")
    if isinstance(value, np.ndarray):
        return value.astype(DISCRETE[target])
    if isinstance(value, NonFinite):
        raise value.error()
    if target == TensorProto.BOOL:
        return value if isinstance(value, Condition) else compared(value.map(activations.absolute), 0)
    if isinstance(value, Condition):
        return replace(indicator(value, 1, 0), element_type=target)
    if (known := value.as_constant().known()) is not None:
        return np.array(list(map(math.trunc, known.flat)), DISCRETE[target]).reshape(known.shape)
    if not (is_mask(value.node) or (value.element_type in DISCRETE and target in WIDE_INTEGERS)):
        raise InputError("a cast of a computed value to an integer is not supported")
    return replace(value, element_type=target)


def _to_float(name: str, value: Tensor, target: int) -> Tensor:
    """A stored number is rounded as the runtime rounds it. A computed one is real, and stays as it is."""
    if isinstance(value, np.ndarray):
        return from_floats(name, rounded(value, target), target)
    if isinstance(value, Masked):
        return replace(value, rest=as_real(_to_float(name, value.rest, target)))
    if isinstance(value, NonFinite):
        learned = value.learned and as_real(_to_float(name, value.learned, target))
        return replace(value, values=rounded(value.values, target), learned=learned)
    if isinstance(value, Condition):
        return replace(indicator(value, 1, 0), element_type=target)
    if value.element_type == target or not value.size:
        return replace(value, element_type=target)
    source = value.element_type if value.element_type in FLOATS else TensorProto.FLOAT

    def cast(node: Node, args: tuple[Node, ...]) -> Node:
        if node.op == "gather":
            return build.gather(args, node.attr)
        if node.op == "weight":
            return node.with_args([cast(stored, ()) for stored in node.args])
        if not _is_stored(node, source):
            return node
        return as_real(from_floats(name, rounded(node.attr.nearest, target), target)).node

    if value.node.op == "const":
        value = Real.of(value.flat(), value.shape)
        if _is_stored(value.node, source):
            return from_floats(name, rounded(value.node.attr.nearest, target)[value.index], target)
    return Real(rewrite(value.node, cast, stop=_gathered(value.node)), value.index, target)


def _is_stored(node: Node, element_type: int) -> bool:
    """Whether it holds numbers of that type, and not an exact result such as 1/3."""
    if node.op != "const" or not node.attr.is_float:
        return False
    return np.array_equal(rounded(node.attr.nearest, element_type), node.attr.nearest)


def _gathered(root: Node) -> set[Node]:
    """The nodes whose elements the root only rearranges."""
    return {root} if root.op != "gather" else {node for arg in set(root.args) for node in _gathered(arg)}
