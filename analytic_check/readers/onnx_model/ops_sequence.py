"""Sequences of tensors, which exporters use for split, unbind and stack."""

import numpy as np

from analytic_check.errors import InputError
from analytic_check.readers.onnx_model.call import Call, axis_of, op
from analytic_check.readers.onnx_model.ops_layout import joined, pieces
from analytic_check.readers.onnx_model.values import Tensor, moved

Items = tuple[Tensor, ...]


def _items(call: Call) -> Items:
    if not isinstance(items := call.value(0), tuple):
        raise InputError("its first input is not a sequence")
    return items


@op("SequenceEmpty")
def _empty(call: Call) -> Items:
    call.ignore("dtype")
    return ()


@op("SequenceConstruct", moves=True)
def _construct(call: Call) -> Items:
    return tuple(call.tensors())


@op("SequenceLength")
def _length(call: Call) -> np.ndarray:
    return np.array(len(_items(call)), np.int64)


@op("SequenceAt", moves=True)
def _at(call: Call) -> Tensor:
    return _items(call)[call.discrete(1).item()]


@op("SequenceInsert", moves=True)
def _insert(call: Call) -> Items:
    items = _items(call)
    position = call.discrete(2).item() if call.has(2) else len(items)
    if abs(position) > len(items):
        raise InputError(f"position {position} is out of range")
    return (*items[:position], call.tensor(1), *items[position:])


@op("SequenceErase", moves=True)
def _erase(call: Call) -> Items:
    items = list(_items(call))
    del items[call.discrete(1).item() if call.has(1) else -1]
    return tuple(items)


@op("ConcatFromSequence", moves=True)
def _concat(call: Call) -> Tensor:
    return joined(_items(call), call.integer("axis"), bool(call.integer("new_axis", 0)))


@op("SplitToSequence", moves=True)
def _split(call: Call) -> Items:
    value, keep = call.tensor(0), call.integer("keepdims", 1)
    axis = axis_of(call.integer("axis", 0), len(value.shape))
    split = call.discrete(1) if call.has(1) else np.array(1)
    if split.ndim:
        return tuple(pieces(value, axis, split.tolist()))
    whole, rest = divmod(value.shape[axis], split.item())
    parts = pieces(value, axis, [split.item()] * whole + [rest] * bool(rest))
    return tuple(parts if keep or call.has(1) else [moved(part, lambda a: a.squeeze(axis)) for part in parts])
