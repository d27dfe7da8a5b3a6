"""Normalisation layers, as they act at inference."""

from collections.abc import Sequence
from fractions import Fraction

from analytic_check.errors import InputError
from analytic_check.network import activations, build
from analytic_check.readers.onnx_model.call import Call, axis_of, op
from analytic_check.readers.onnx_model.ops_reduction import mean, total
from analytic_check.readers.onnx_model.values import Real, elementwise


def _inverse_root(call: Call, mean_square: Real) -> Real:
    call.ignore("stash_type")
    return (mean_square + call.number("epsilon", 1e-5)) ** Fraction(-1, 2)


def _standardised(call: Call, x: Real, axes: Sequence[int]) -> list[Real]:
    """x with zero mean and unit variance, the mean, and the inverse of the standard deviation."""
    centre = mean(x, axes)
    deviation = x - centre
    factor = _inverse_root(call, mean(deviation**2, axes))
    return [deviation * factor, centre, factor]


def _trailing_axes(call: Call, x: Real) -> range:
    return range(axis_of(call.integer("axis", -1), x.ndim), x.ndim)


def _per_channel(value: Real, x: Real) -> Real:
    channels = x.shape[1] if x.ndim > 1 else 1
    if value.shape != (channels,):
        raise InputError(f"a tensor of shape {list(value.shape)} does not fit its {channels} channels")
    return value.reshape([channels] + [1] * (x.ndim - 2))


@op("LayerNormalization")
def _layer(call: Call) -> list[Real]:
    x = call.real(0)
    standard, *statistics = _standardised(call, x, _trailing_axes(call, x))
    return [standard * call.real(1) + (call.real(2) if call.has(2) else 0), *statistics]


@op("RMSNormalization")
def _rms(call: Call) -> Real:
    x = call.real(0)
    return x * _inverse_root(call, mean(x**2, _trailing_axes(call, x))) * call.real(1)


@op("BatchNormalization")
def _batch(call: Call) -> Real:
    call.ignore("momentum", "spatial")
    if call.integer("training_mode", 0) or any(call.step.outputs[1:]):
        raise InputError("it is in training mode, where it mixes the samples; call model.eval() before the export")
    x = call.real(0)
    scale, shift, centre, variance = (_per_channel(call.real(position), x) for position in range(1, 5))
    return (x - centre.as_constant()) * _inverse_root(call, variance.as_constant()) * scale + shift


@op("InstanceNormalization")
def _instance(call: Call) -> Real:
    x = call.real(0)
    return _standardised(call, x, range(2, x.ndim))[0] * _per_channel(call.real(1), x) + _per_channel(call.real(2), x)


@op("GroupNormalization")
def _group(call: Call) -> Real:
    x, groups = call.real(0), call.integer("num_groups")
    if groups < 1 or x.shape[1] % groups:
        raise InputError(f"its {x.shape[1]} channels do not make {groups} groups")
    standard = _standardised(call, x.reshape([x.shape[0], groups, -1]), [2])[0]
    # Before opset 21 the scale and the shift had one number for each group.
    standard = standard.reshape(x.shape) if call.opset >= 21 else standard
    return (standard * _per_channel(call.real(1), standard) + _per_channel(call.real(2), standard)).reshape(x.shape)


def unit_vectors(x: Real, axis: int, p: int) -> Real:
    """x over its 1-norm or 2-norm, and zero where that is zero."""
    powers = total(x**2 if p == 2 else x.map(activations.absolute), [axis])
    return elementwise(build.where, powers, x * powers ** Fraction(-1, p), 0)


@op("LpNormalization")
def _lp(call: Call) -> Real:
    x, p = call.real(0), call.integer("p", 2)
    if p not in (1, 2):
        raise InputError("p must be 1 or 2")
    return unit_vectors(x, axis_of(call.integer("axis", -1), x.ndim), p)
