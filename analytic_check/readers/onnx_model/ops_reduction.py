"""Sums and other reductions along axes, and softmax."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from analytic_check import budget
from analytic_check.errors import InputError
from analytic_check.network import activations, build
from analytic_check.readers.onnx_model.call import Call, axes_of, axis_of, op
from analytic_check.readers.onnx_model.ops_arithmetic import combined
from analytic_check.readers.onnx_model.values import (
    Condition,
    Real,
    Tensor,
    as_real,
    compared,
    indicator,
    merged,
    unmasked_parts,
)

Axes = Sequence[int]


def _as_rows(value: Real, axes: Axes) -> tuple[Real, list[int]]:
    """A matrix with a row for each result, and the results' shape with the reduced axes kept."""
    shape = [1 if axis in axes else size for axis, size in enumerate(value.shape)]
    kept = [axis for axis in range(value.ndim) if axis not in axes]
    return value.transpose([*kept, *sorted(axes)]).reshape([math.prod(shape), -1]), shape


def total(value: Real, axes: Axes) -> Real:
    rows, shape = _as_rows(value, axes)
    count, length = rows.shape
    if length == 1:
        return rows.reshape(shape)
    node = rows.flat()
    if node.op == "const":
        return Real.of(build.const(np.array(node.attr.fractions, object).reshape(rows.shape).sum(axis=1)), shape)
    return Real.of(build.matmul(node, build.const(np.ones(length)), (count, length, 1)), shape)


def mean(value: Real, axes: Axes) -> Real:
    return total(value, axes) / math.prod(value.shape[axis] for axis in axes)


def _pairwise(name: str, value: Real, axes: Axes) -> Real:
    rows, shape = _as_rows(value, axes)
    while (half := rows.shape[1] // 2) > 0:
        pairs = combined(name, rows[:, :half], rows[:, half : 2 * half])
        rows = as_real(merged([pairs, rows[:, 2 * half :]], lambda *parts: np.hstack(parts)))
    return rows.reshape(shape)


REDUCTIONS: dict[str, Callable[[Real, Axes], Real]] = {
    "ReduceSum": total,
    "ReduceMean": mean,
    "ReduceSumSquare": lambda value, axes: total(value**2, axes),
    "ReduceL1": lambda value, axes: total(value.map(activations.absolute), axes),
    "ReduceL2": lambda value, axes: total(value**2, axes) ** Fraction(1, 2),
    "ReduceLogSum": lambda value, axes: total(value, axes).apply("log"),
    "ReduceLogSumExp": lambda value, axes: total(value.apply("exp"), axes).apply("log"),
    "ReduceProd": lambda value, axes: _pairwise("Mul", value, axes),
    "ReduceMax": lambda value, axes: _pairwise("Max", value, axes),
    "ReduceMin": lambda value, axes: _pairwise("Min", value, axes),
}
_ON_INTEGERS: dict[str, Callable[..., np.ndarray]] = {
    "ReduceSum": np.sum,
    "ReduceProd": np.prod,
    "ReduceMax": np.max,
    "ReduceMin": np.min,
}


@op(*REDUCTIONS)
def _reduce(call: Call) -> Tensor:
    name, value = call.step.op, call.tensor(0)
    since = 13 if name == "ReduceSum" else 18
    rank, keep = len(value.shape), bool(call.integer("keepdims", 1))
    none_by_default = call.opset >= since and call.integer("noop_with_empty_axes", 0)
    axes = axes_of(call.moved_to_input("axes", 1, since) or range(0 if none_by_default else rank), rank)
    if isinstance(value, np.ndarray) and name in _ON_INTEGERS:
        return np.asarray(_ON_INTEGERS[name](value, axes, keepdims=keep)).astype(value.dtype)
    truths = isinstance(value, Condition) and name in ("ReduceMax", "ReduceMin")
    result = REDUCTIONS[name](indicator(value, 1, -1) if truths else as_real(value), axes)
    result = result if keep else result.moved(lambda index: index.squeeze(axes))
    return compared(result, 0) if truths else result


def softmax(scores: Tensor, axes: Axes) -> Real:
    z, hidden = unmasked_parts(scores)
    exponentials = z.apply("exp")
    if hidden.any():
        if hidden.all(axis=tuple(axes)).any():
            raise InputError("a whole row of its scores is masked by minus infinity, so it has no softmax")
        # As in floats, a score that is undefined stays so when minus infinity is added.
        exponentials *= indicator(hidden, 0, 1)
    return exponentials / total(exponentials, axes)


@op("Softmax", "LogSoftmax")
def _softmax(call: Call) -> Real:
    rank = len(call.tensor(0).shape)
    axis = axis_of(call.integer("axis", -1 if call.opset >= 13 else 1), rank)
    axes = range(axis, axis + 1 if call.opset >= 13 else rank)
    if call.step.op == "Softmax":
        return softmax(call.tensor(0), axes)
    return call.real(0) - REDUCTIONS["ReduceLogSumExp"](call.real(0), axes)


@op("CumSum", "CumProd")
def _cumulative(call: Call) -> Tensor:
    value, (axis,) = call.tensor(0), call.listed(1)
    name, neutral = ("Add", 0) if call.step.op == "CumSum" else ("Mul", 1)
    axis, way = axis_of(axis, len(value.shape)), -1 if call.integer("reverse", 0) else 1
    if not isinstance(value, Real | np.ndarray):
        raise InputError("a tensor of finite numbers is expected")
    running: list[Tensor] = [Real.number(neutral) if isinstance(value, Real) else np.array(neutral, value.dtype)]
    for position in range(value.shape[axis])[::way]:
        budget.tick()
        running.append(combined(name, running[-1], value[(slice(None),) * axis + (position, ...)]))
    parts = (running[:-1] if call.integer("exclusive", 0) else running[1:])[::way]
    shape = value.shape[:axis] + value.shape[axis + 1 :]
    return merged(parts, lambda *indices: np.stack([np.broadcast_to(index, shape) for index in indices], axis))
