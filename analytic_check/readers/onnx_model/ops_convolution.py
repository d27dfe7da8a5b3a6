"""Convolutions, each as one product of its weights with the gathered windows of its input."""

import numpy as np

from analytic_check import budget
from analytic_check.errors import InputError
from analytic_check.readers.onnx_model.call import Call, op
from analytic_check.readers.onnx_model.ops_layout import joined
from analytic_check.readers.onnx_model.ops_linear import product, stacked_product
from analytic_check.readers.onnx_model.values import Real, as_real, checked
from analytic_check.readers.onnx_model.windows import per_axis, sliding, spatial_axes, table, windows, with_padding


def _operands(call: Call) -> tuple[Real, Real, int]:
    x, w, groups = call.real(0), call.real(1), call.integer("group", 1)
    if w.ndim != x.ndim or x.ndim < 3 or groups < 1 or not w.size or w.shape[0] % groups:
        raise InputError(f"weights of shape {list(w.shape)} in {groups} groups do not fit the shape {list(x.shape)}")
    if tuple(call.integers("kernel_shape") or w.shape[2:]) != w.shape[2:]:
        raise InputError("its kernel_shape is not that of its weights")
    return x, w, groups


def _convolved(call: Call, x: Real, filters: Real, places: np.ndarray) -> Real:
    """The axes of `filters` are the group, its outputs, its inputs and the kernel."""
    (groups, outputs, inputs, _), batch = filters.shape, x.shape[0]
    if groups * inputs != x.shape[1]:
        raise InputError(f"its weights take {groups * inputs} channels, and its input has {x.shape[1]}")
    checked([batch, groups * outputs, *places.shape[1:]])
    rows = filters.reshape([groups, outputs, -1])
    columns = windows(x, places).reshape([batch, groups, rows.shape[2], -1]).transpose([1, 2, 0, 3])
    columns = columns.reshape([groups, rows.shape[2], -1])
    if groups == 1 or outputs == 1:
        result = stacked_product(rows, columns)
    else:
        parts = []
        for group in range(groups):
            budget.tick()
            parts.append(product(rows[group], columns[group]))
        result = as_real(joined(parts, 0))
    result = result.reshape([groups * outputs, -1])
    if call.has(2):
        result += call.real(2).reshape([groups * outputs, 1])
    return result.reshape([-1, batch, *places.shape[1:]]).moved(lambda index: index.swapaxes(0, 1))


@op("Conv")
def _conv(call: Call) -> Real:
    x, w, groups = _operands(call)
    filters = w.reshape([groups, w.shape[0] // groups, w.shape[1], -1])
    return _convolved(call, x, filters, table(x, sliding(call, x, w.shape[2:])[1]))


@op("ConvTranspose")
def _conv_transpose(call: Call) -> Real:
    x, w, groups = _operands(call)
    (axes, mode), places = spatial_axes(call, x, w.shape[2:]), []
    wanted = per_axis(call, "output_shape", len(axes), 1) if call.integers("output_shape") else None
    for i, (axis, extra) in enumerate(zip(axes, per_axis(call, "output_padding", len(axes), 0), strict=True)):
        full = (axis.size - 1) * axis.stride + axis.extent + extra
        count = full - axis.before - axis.after
        if wanted or mode.startswith("SAME"):
            count = wanted[i] if wanted else axis.size * axis.stride
            if count > full + bool(wanted) or (call.opset < 11 and (full - count) % 2):
                raise InputError("runtimes disagree on the padding that gives its output's shape; write the pads out")
            axis = with_padding(axis, max(full - count, 0), mode)
        if count < 1:
            raise InputError("its pads leave no output")
        checked([axis.kernel, count])
        reach = np.arange(count) + axis.before - np.arange(axis.kernel)[:, None] * axis.dilation
        places.append(np.where(reach % axis.stride, -1, reach // axis.stride))
    filters = w.reshape([groups, w.shape[0] // groups, w.shape[1], -1]).transpose([0, 2, 1, 3])
    return _convolved(call, x, filters, table(x, places))
