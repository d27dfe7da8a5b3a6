"""Pooling over sliding windows, and over whole channels."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce

import numpy as np

from analytic_check import budget
from analytic_check.errors import InputError
from analytic_check.network import activations, build
from analytic_check.readers.onnx_model.call import Call, op
from analytic_check.readers.onnx_model.ops_reduction import REDUCTIONS, Axes, total
from analytic_check.readers.onnx_model.values import Real, as_real, checked, merged
from analytic_check.readers.onnx_model.windows import Axis, sliding, table, windows


def _windows(call: Call) -> tuple[Real, list[Axis], list[np.ndarray], np.ndarray]:
    x = call.real(0)
    axes, places = sliding(call, x, call.integers("kernel_shape") or [], bool(call.integer("ceil_mode", 0)))
    if call.string("auto_pad", "").startswith("SAME") and any(axis.extent > axis.kernel for axis in axes):
        raise InputError("runtimes disagree on auto_pad with dilations; write the pads out")
    found = table(x, places)
    checked([*x.shape[:2], *found.shape])
    if (found < 0).all(axis=0).any():
        raise InputError("one of its windows holds only padding")
    return x, axes, places, found


def _norm(call: Call) -> Callable[[Real, Axes], Real]:
    if (p := call.integer("p", 2)) < 1:
        raise InputError("p must be at least 1")
    return lambda x, axes: total((x.map(activations.absolute) if p % 2 else x) ** p, axes) ** Fraction(1, p)


@op("MaxPool")
def _max_pool(call: Call) -> Real:
    call.ignore("storage_order")  # it concerns the second output only
    x, _, _, places = _windows(call)
    # After a relu the maximum of two zeros would be a kink on a whole region, with no derivative there.
    is_rectified = x.node.op == "apply" and x.node.attr == "relu"
    x = Real(x.node.args[0], x.index) if is_rectified else x
    # Padding takes no part, so windows are pooled together with those that hold as many elements.
    rows = places.reshape(len(places), -1).T
    counts, parts = (rows >= 0).sum(axis=1), []
    for count in np.unique(counts):
        budget.tick()
        alike = rows[counts == count]
        parts.append(REDUCTIONS["ReduceMax"](windows(x, alike[alike >= 0].reshape(-1, count)), [3])[..., 0])
    order = np.argsort(np.argsort(counts, kind="stable")).reshape(places.shape[1:])
    result = as_real(merged(parts, lambda *indices: np.dstack(indices)[:, :, order]))
    return result.apply("relu") if is_rectified else result


@op("AveragePool")
def _average_pool(call: Call) -> Real:
    (x, axes, places, found), with_pads = _windows(call), bool(call.integer("count_include_pad", 0))
    counted = (
        ((along >= -axis.before * with_pads) & (along < axis.size + axis.after * with_pads)).sum(axis=0)
        for axis, along in zip(axes, places, strict=True)
    )
    counts, which = np.unique(reduce(np.multiply.outer, counted), return_inverse=True)
    shares = Real(build.const([Fraction(1, int(count)) for count in counts]), which.reshape(found.shape[1:]))
    return total(windows(x, found), [2])[:, :, 0] * shares


@op("LpPool")
def _lp_pool(call: Call) -> Real:
    x, _, _, places = _windows(call)
    return _norm(call)(windows(x, places), [2])[:, :, 0]


@op("GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool")
def _global_pool(call: Call) -> Real:
    """Keras also writes them for reductions over all axes after the second, as in a group normalisation."""
    x, name = call.real(0), {"GlobalAveragePool": "ReduceMean", "GlobalMaxPool": "ReduceMax"}.get(call.step.op)
    return (REDUCTIONS[name] if name else _norm(call))(x, range(2, x.ndim))
