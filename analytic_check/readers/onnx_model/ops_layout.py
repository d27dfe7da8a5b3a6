"""Ops that reshape, join, cut and repeat tensors."""

import math
from collections.abc import Sequence

import numpy as np

from analytic_check.errors import InputError
from analytic_check.readers.onnx_model.call import Call, axes_of, axis_of, op
from analytic_check.readers.onnx_model.values import (
    NonFinite,
    Real,
    Tensor,
    Value,
    checked,
    common_shape,
    merged,
    moved,
)


@op("Identity", moves=True)
def _identity(call: Call) -> Value:
    return call.value(0)


@op("Reshape", moves=True)
def _reshape(call: Call) -> Tensor:
    value, shape = call.tensor(0), call.listed(1)
    if min(shape, default=0) < -1:
        raise InputError(f"{shape} is not a shape")
    if not call.integer("allowzero", 0):
        shape = [size or value.shape[axis] for axis, size in enumerate(shape)]
    return moved(value, lambda a: a.reshape(shape))


@op("Flatten", moves=True)
def _flatten(call: Call) -> Tensor:
    value, axis = call.tensor(0), call.integer("axis", 1)
    axis = axis if axis == len(value.shape) else axis_of(axis, len(value.shape))
    return moved(value, lambda a: a.reshape(math.prod(a.shape[:axis]), math.prod(a.shape[axis:])))


@op("Squeeze", moves=True)
def _squeeze(call: Call) -> Tensor:
    value, axes = call.tensor(0), call.moved_to_input("axes", 1, since=13)
    if axes == [] and 1 in value.shape:
        raise InputError("runtimes disagree on what an empty list of axes means")
    return moved(value, lambda a: a.squeeze(tuple(axes) if axes else None))


@op("Unsqueeze", moves=True)
def _unsqueeze(call: Call) -> Tensor:
    if (axes := call.moved_to_input("axes", 1, since=13)) is None:
        raise InputError("its axes are missing")
    return moved(call.tensor(0), lambda a: np.expand_dims(a, tuple(axes)))


@op("Transpose", moves=True)
def _transpose(call: Call) -> Tensor:
    return moved(call.tensor(0), lambda a: a.transpose(call.integers("perm")))


@op("Expand", moves=True)
def _expand(call: Call) -> Tensor:
    shape = common_shape(call.tensor(0).shape, call.listed(1))
    return moved(call.tensor(0), lambda a: np.broadcast_to(a, shape))


@op("Tile", moves=True)
def _tile(call: Call) -> Tensor:
    value, repeats = call.tensor(0), call.listed(1)
    checked([size * count for size, count in zip(value.shape, repeats, strict=True)])
    return moved(value, lambda a: np.tile(a, repeats))


def joined(parts: Sequence[Tensor], axis: int, new_axis: bool = False) -> Tensor:
    checked([sum(math.prod(part.shape) for part in parts)])
    return merged(parts, lambda *arrays: np.stack(arrays, axis) if new_axis else np.concatenate(arrays, axis))


@op("Concat", moves=True)
def _concat(call: Call) -> Tensor:
    return joined(call.tensors(), call.integer("axis"))


def _part(value: Tensor, axis: int, part: slice) -> Tensor:
    return moved(value, lambda a: a[(slice(None),) * axis + (part,)])


def pieces(value: Tensor, axis: int, sizes: Sequence[int]) -> list[Tensor]:
    if min(sizes, default=0) < 0 or sum(sizes) != value.shape[axis]:
        raise InputError(f"an axis of size {value.shape[axis]} does not split into {list(sizes)[:20]}")
    ends = np.cumsum(sizes).tolist()
    return [_part(value, axis, slice(end - size, end)) for size, end in zip(sizes, ends, strict=True)]


@op("Split", moves=True)
def _split(call: Call) -> list[Tensor]:
    value, count = call.tensor(0), len(call.step.outputs)
    axis, sizes = axis_of(call.integer("axis", 0), len(value.shape)), call.moved_to_input("split", 1, since=13)
    length = value.shape[axis]
    if not sizes:
        each = -(-length // count)
        sizes = [each] * (count - 1) + [length - each * (count - 1) if call.opset >= 18 else each]
    if len(sizes) != count or call.integer("num_outputs", count) != count:
        raise InputError("it has the wrong number of outputs")
    return pieces(value, axis, sizes)


@op("Slice", moves=True)
def _slice(call: Call) -> Tensor:
    value = call.tensor(0)
    starts, ends, axes = (
        call.moved_to_input(name, i, since=10) for i, name in enumerate(("starts", "ends", "axes"), 1)
    )
    if starts is None or ends is None:
        raise InputError("its starts or ends are missing")
    steps = call.listed(4) if call.has(4) else [1] * len(starts)
    chosen = axes_of(range(len(starts)) if axes is None else axes, len(value.shape))
    for axis, start, end, step in zip(chosen, starts, ends, steps, strict=True):
        if step < 0 and end in (2**31 - 1, 2**63 - 1):
            raise InputError("runtimes disagree on a backward slice that ends at the largest integer")
        # Going backwards from before the first element, ONNX starts at that element where Python gives nothing.
        value = _part(value, axis, slice(max(start, -value.shape[axis]), end, step))
    return value


def _zero_like(value: Tensor) -> Tensor:
    return Real.number(0) if isinstance(value, Real | NonFinite) else np.zeros((), getattr(value, "dtype", bool))


@op("Pad", moves=True)
def _pad(call: Call) -> Tensor:
    value, pads = call.tensor(0), call.moved_to_input("pads", 1, since=11) or []
    rank, mode = len(value.shape), call.choice("mode", "constant", "reflect", "edge", "wrap")
    axes = axes_of(call.listed(3) if call.has(3) else range(rank), rank)
    widths = [(0, 0)] * rank
    for axis, before, after in zip(axes, pads[: len(axes)], pads[len(axes) :], strict=True):
        size = value.shape[axis]
        # What is cropped past the end comes off the padding there.
        excess = max(max(-before, 0) + max(-after, 0) - size, 0)
        if size + before + after < 0 or (excess and mode != "constant"):
            raise InputError("it removes more than there is")
        value = _part(value, axis, slice(max(-before, 0), max(size + min(after, 0), 0)))
        widths[axis] = (max(before - excess, 0), max(after - excess, 0))
    checked([size + sum(width) for size, width in zip(value.shape, widths, strict=True)])
    if call.opset < 11:
        filler: Tensor = Real.number(call.number("value", 0))
    else:
        filler = call.tensor(2) if call.has(2) else _zero_like(value)
    if mode != "constant":
        return moved(value, lambda a: np.pad(a, widths, mode))  # type: ignore[call-overload]
    return merged([value, filler], lambda a, fill: np.pad(a, widths, constant_values=fill.item()))


@op("Trilu", moves=True)
def _trilu(call: Call) -> Tensor:
    value, (offset,) = call.tensor(0), call.listed(1) if call.has(1) else [0]
    rows, columns = np.indices(value.shape[-2:], sparse=True)
    kept = columns - rows >= offset if call.integer("upper", 1) else columns - rows <= offset
    return merged([value, _zero_like(value)], lambda a, zero: np.where(kept, a, zero))
