"""Comparisons, logic and Where."""

from dataclasses import replace

import numpy as np

from analytic_check.errors import InputError
from analytic_check.network import activations
from analytic_check.readers.onnx_model.call import Call, op
from analytic_check.readers.onnx_model.continuity import continuous_choice, is_always_defined
from analytic_check.readers.onnx_model.values import (
    Condition,
    NonFinite,
    Real,
    Tensor,
    as_real,
    common_shape,
    compared,
    elementwise,
    from_integers,
    indicator,
    merged,
    type_of,
)

_ON_ARRAYS = {
    "Greater": np.greater,
    "Less": np.less,
    "GreaterOrEqual": np.greater_equal,
    "LessOrEqual": np.less_equal,
    "Equal": np.equal,
}


def _negation(truth: Tensor) -> Tensor:
    if isinstance(truth, Condition):
        return replace(truth, negated=not truth.negated)
    if not _is_truth(truth):
        raise InputError("a tensor of truth values is expected")
    return np.asarray(np.logical_not(truth))  # type: ignore[arg-type]


def _is_truth(value: Tensor) -> bool:
    return isinstance(value, Condition) or (isinstance(value, np.ndarray) and value.dtype == bool)


def _chosen(truth: Tensor, a: Tensor, b: Tensor) -> Tensor:
    common_shape(truth.shape, a.shape, b.shape)
    if not _is_truth(truth):
        raise InputError("a tensor of truth values is expected")
    if isinstance(truth, np.ndarray):
        return merged([a, b], lambda first, second: np.where(truth, first, second))
    assert isinstance(truth, Condition)
    if _is_truth(a) and _is_truth(b):
        # The sign of 1 or -1 is never in doubt, so only the comparisons themselves are edges.
        return compared(truth.choose(indicator(a, 1, -1), indicator(b, 1, -1)), 0)
    above, below = (b, a) if truth.negated else (a, b)
    if isinstance(above, np.ndarray) and isinstance(below, np.ndarray):
        return replace(truth.choose(*map(from_integers, (a, b))), element_type=type_of(above))  # type: ignore[arg-type]
    return elementwise(continuous_choice, truth.left, truth.right, as_real(above), as_real(below))


@op("Where")
def _where(call: Call) -> Tensor:
    return _chosen(call.tensor(0), call.tensor(1), call.tensor(2))


@op("Not")
def _not(call: Call) -> Tensor:
    return _negation(call.tensor(0))


@op("And", "Or", "Xor")
def _connective(call: Call) -> Tensor:
    a, b = call.tensor(0), call.tensor(1)
    branches = {"And": (b, np.array(False)), "Or": (np.array(True), b), "Xor": (_negation(b), b)}
    return _chosen(a, *branches[call.step.op])


@op(*_ON_ARRAYS)
def _comparison(call: Call) -> Tensor:
    name, a, b = call.step.op, call.tensor(0), call.tensor(1)
    common_shape(a.shape, b.shape)
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return _ON_ARRAYS[name](a, b)
    if name == "Equal" and _is_truth(a):
        return _chosen(a, b, _negation(b))
    left, right = as_real(a), as_real(b)
    if name == "Equal":
        return compared((left - right).map(activations.absolute), 0, negated=True)
    left, right = (left, right) if name in ("Greater", "LessOrEqual") else (right, left)
    return compared(left, right, negated=name.endswith("OrEqual"))


@op("IsNaN", "IsInf")
def _is_not_finite(call: Call) -> np.ndarray:
    call.ignore("detect_negative", "detect_positive")
    value = call.tensor(0)
    if isinstance(value, NonFinite):
        raise value.error()
    if not (isinstance(value, Real) and is_always_defined(value.node)):
        raise InputError("testing a value that may be undefined has no meaning over the reals")
    return np.zeros(value.shape, bool)
