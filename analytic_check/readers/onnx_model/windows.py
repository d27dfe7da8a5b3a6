"""The sliding windows of convolutions and pooling, as tables of places in a tensor."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analytic_check.errors import InputError
from analytic_check.readers.onnx_model.call import Call
from analytic_check.readers.onnx_model.values import Real, checked, merged

_MOST = 2**31  # of a stride, pad or dilation, so that no place overflows


class Axis(NamedTuple):
    """One spatial axis of the input, and how a kernel moves along it."""

    size: int
    kernel: int
    stride: int
    dilation: int
    before: int
    after: int

    @property
    def extent(self) -> int:
        return (self.kernel - 1) * self.dilation + 1

    def places(self, count: int) -> np.ndarray:
        """The place that each element of the kernel meets in each of so many windows. It may be outside the input."""
        checked([self.kernel, count])
        return np.arange(self.kernel)[:, None] * self.dilation + np.arange(count) * self.stride - self.before


def per_axis(call: Call, name: str, count: int, least: int) -> list[int]:
    values = call.integers(name) or [least] * count
    if len(values) != count or not all(least <= value < _MOST for value in values):
        raise InputError(f"its {name} must be {count} numbers from {least} to {_MOST - 1:,}")
    return values


def spatial_axes(call: Call, x: Real, kernel: Sequence[int]) -> tuple[list[Axis], str]:
    """The axes with the pads that are written out, and the rule for automatic ones."""
    rank, mode = x.ndim - 2, call.choice("auto_pad", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")
    if rank < 1 or len(kernel) != rank or min(kernel) < 1 or not x.size:
        raise InputError(f"a kernel of shape {list(kernel)} does not fit an input of shape {list(x.shape)}")
    strides, dilations = (per_axis(call, name, rank, 1) for name in ("strides", "dilations"))
    pads = per_axis(call, "pads", 2 * rank, 0)
    if any(pads) and mode != "NOTSET":
        raise InputError("it has both pads and auto_pad")
    return list(map(Axis, x.shape[2:], kernel, strides, dilations, pads[:rank], pads[rank:])), mode


def with_padding(axis: Axis, total: int, mode: str) -> Axis:
    before = total // 2 if mode == "SAME_UPPER" else total - total // 2
    return axis._replace(before=before, after=total - before)


def sliding(call: Call, x: Real, kernel: Sequence[int], ceil: bool = False) -> tuple[list[Axis], list[np.ndarray]]:
    """The padded axes, and the places along each."""
    (axes, mode), places = spatial_axes(call, x, kernel), []
    for i, axis in enumerate(axes):
        if mode.startswith("SAME"):
            total = (axis.size - 1) // axis.stride * axis.stride + axis.extent - axis.size
            if total < -1:
                raise InputError("runtimes disagree on auto_pad for a stride so much longer than the kernel")
            axes[i] = axis = with_padding(axis, max(total, 0), mode)
        steps, rest = divmod(axis.size + axis.before + axis.after - axis.extent, axis.stride)
        if ceil and rest and (steps + 1) * axis.stride < axis.size + axis.before:
            if mode != "NOTSET":
                raise InputError("runtimes disagree on ceil_mode with auto_pad")
            steps += 1
        if steps < 0:
            raise InputError("its kernel is larger than its padded input")
        places.append(axis.places(steps + 1))
    return axes, places


def table(x: Real, places: Sequence[np.ndarray]) -> np.ndarray:
    """For each element of the kernel and each window, the place in a channel of x, or -1 outside it."""
    rank = len(places)
    shape = checked([along.shape[side] for side in (0, 1) for along in places])
    flat, inside = np.zeros(shape, np.int64), np.ones(shape, bool)
    for i, (along, size) in enumerate(zip(places, x.shape[2:], strict=True)):
        spread = np.expand_dims(along, [j for j in range(2 * rank) if j % rank != i])
        flat, inside = flat * size + spread, inside & (spread >= 0) & (spread < size)
    return np.where(inside, flat, -1).reshape(math.prod(shape[:rank]), *shape[rank:])


def windows(x: Real, places: np.ndarray) -> Real:
    """With the axes batch, channel and those of the table, and zeros outside x."""
    checked([*x.shape[:2], *places.shape])
    channels = x.reshape([*x.shape[:2], -1])
    if places.min() >= 0:
        return channels[:, :, places]
    padded = merged([channels, Real.number(0)], lambda a, zero: np.dstack([a, np.full(a.shape[:2], zero)]))
    assert isinstance(padded, Real)
    return padded[:, :, places]
