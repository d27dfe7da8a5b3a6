"""Element-wise arithmetic: exact on reals, and numpy's on the integers of shape computations."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import reduce

import numpy as np

from analytic_check.errors import InputError
from analytic_check.network import activations, build
from analytic_check.readers.onnx_model.call import Call, op
from analytic_check.readers.onnx_model.continuity import maximum, minimum, unmasked
from analytic_check.readers.onnx_model.values import (
    NonFinite,
    Real,
    Tensor,
    as_real,
    common_shape,
    elementwise,
    masked,
    merged,
    unmasked_parts,
)

_FLOAT32_MAX = Fraction(float(np.finfo(np.float32).max))


def _truncated_quotient(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a - np.fmod(a, b)) // b


_BINARY: dict[str, tuple[Callable[[Real, Real], Real], Callable[..., np.ndarray]]] = {
    "Add": (lambda a, b: (a + b).map(unmasked), np.add),
    "Sub": (Real.__sub__, np.subtract),
    "Mul": (lambda a, b: (a * b).map(unmasked), np.multiply),
    "Div": (Real.__truediv__, _truncated_quotient),
    "Max": (lambda a, b: elementwise(maximum, a, b), np.maximum),
    "Min": (lambda a, b: elementwise(minimum, a, b), np.minimum),
}


def combined(name: str, a: Tensor, b: Tensor) -> Tensor:
    on_reals, on_integers = _BINARY[name]
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        common_shape(a.shape, b.shape)
        return np.asarray(on_integers(a, b))
    for value, bound in ((a, b), (b, a)):
        neutral = {"Max": -math.inf, "Min": math.inf}.get(name)
        if (
            isinstance(bound, NonFinite)
            and (is_unbounded := np.asarray(bound.values == neutral)).any()
            and isinstance(value, Real)
        ):
            return _partly_bounded(name, value, bound, is_unbounded)
    if isinstance(a, NonFinite) or isinstance(b, NonFinite):
        return _with_mask(name, a, b)
    return on_reals(as_real(a), as_real(b))


def _with_mask(name: str, a: Tensor, b: Tensor) -> Tensor:
    """Minus infinity stays when anything is added to it, and when it is scaled by a positive constant."""
    a, b = (b, a) if name == "Mul" and isinstance(b, NonFinite) else (a, b)
    (left, hidden), (right, also_hidden) = unmasked_parts(a), unmasked_parts(b)
    common_shape(a.shape, b.shape)
    if name == "Add":
        return masked(left + right, hidden | also_hidden, [a, b])
    is_positive = name in ("Mul", "Div") and right.node.op == "const" and np.all(np.asarray(right.known()) > 0)
    for value in (b,) if name == "Sub" or is_positive else (b, a):
        if isinstance(value, NonFinite):
            raise value.error()
    return masked(_BINARY[name][0](left, right), hidden, [a])


def _partly_bounded(name: str, value: Real, bound: NonFinite, is_unbounded: np.ndarray) -> Tensor:
    finite = np.where(is_unbounded, 0.0, bound.values)
    if not np.isfinite(finite).all():
        raise bound.error()
    bounded = combined(name, value, Real.of(build.const(finite), finite.shape))
    return merged([value, bounded], lambda free, clipped: np.where(is_unbounded, free, clipped))


@op("Add", "Sub", "Mul", "Div")
def _binary(call: Call) -> Tensor:
    return combined(call.step.op, call.tensor(0), call.tensor(1))


@op("Max", "Min", "Sum")
def _variadic(call: Call) -> Tensor:
    return reduce(lambda a, b: combined(call.step.op.replace("Sum", "Add"), a, b), call.tensors())


@op("Mean")
def _mean(call: Call) -> Real:
    return reduce(Real.__add__, map(as_real, call.tensors())) / call.count


@op("Neg")
def _neg(call: Call) -> Tensor:
    value = call.tensor(0)
    return -value if isinstance(value, np.ndarray) else -as_real(value)


@op("Abs")
def _abs(call: Call) -> Tensor:
    value = call.tensor(0)
    return np.abs(value) if isinstance(value, np.ndarray) else as_real(value).map(activations.absolute)


@op("Clip")
def _clip(call: Call) -> Tensor:
    value = call.tensor(0)
    for position, (name, sign) in enumerate((("min", -1), ("max", 1)), start=1):
        if call.opset >= 11:
            bound = call.tensor(position) if call.has(position) else None
        elif sign * call.float32(name, sign * math.inf) >= _FLOAT32_MAX:  # how exporters wrote "no bound"
            bound = None
        else:
            bound = Real.number(call.number(name, 0))
        if bound is not None:
            value = combined("Max" if name == "min" else "Min", value, bound)
    return value


@op("Pow")
def _pow(call: Call) -> Tensor:
    base, exponent = call.tensor(0), call.tensor(1)
    shape = common_shape(base.shape, exponent.shape)
    if isinstance(base, np.ndarray):
        return _integer_power(base, exponent)
    powers = exponent if isinstance(exponent, np.ndarray) else as_real(exponent).as_constant().known()
    if powers is None:
        return elementwise(build.power, as_real(base), as_real(exponent))
    spread = as_real(base).broadcast_to(shape)
    distinct, groups = np.unique(powers.ravel(), return_inverse=True)
    groups = np.broadcast_to(groups.reshape(powers.shape), shape).ravel()
    # Each element meets only its own exponent, under which another might be undefined.
    parts = [spread.reshape([-1])[groups == group] ** Fraction(q) for group, q in enumerate(distinct.tolist())]
    places = np.argsort(np.argsort(groups, kind="stable"))
    return merged(parts, lambda *indices: np.concatenate(indices)[places].reshape(shape))


def _integer_power(base: np.ndarray, exponent: Tensor) -> np.ndarray:
    """The result has the type of the base. Runtimes compute it in float64, and drop the fraction."""
    powers = exponent.as_constant().known() if isinstance(exponent, Real) else exponent
    if not isinstance(powers, np.ndarray):
        raise InputError("an integer to a computed power is not supported, since it has infinitely many jumps")
    powers = powers.astype(float)
    with np.errstate(under="ignore"):
        result = np.power(base.astype(float), powers)
    is_exact = (powers % 1 == 0) | (powers == 0.5) | (abs(base) <= 1)
    if (abs(result) > 2**53).any() or (~is_exact & np.isclose(result, np.round(result), 1e-6, 0)).any():
        raise InputError("its result depends on the rounding of floats")
    return np.asarray(result).astype(base.dtype)


@op("Mod")
def _mod(call: Call) -> Tensor:
    a, b, is_truncated = call.tensor(0), call.tensor(1), call.integer("fmod", 0)
    common_shape(a.shape, b.shape)
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return np.fmod(a, b) if is_truncated else np.mod(a, b)
    a, b = as_real(a).as_constant(), as_real(b).as_constant()
    return a - b * _whole(a / b, math.trunc if is_truncated else math.floor)


@op("Floor", "Ceil", "Round")
def _to_whole_number(call: Call) -> Real:
    rounding: dict[str, Callable[[Fraction], int]] = {"Floor": math.floor, "Ceil": math.ceil, "Round": round}
    return _whole(call.real(0).as_constant(), rounding[call.step.op])


def _whole(value: Real, rounding: Callable[[Fraction], int]) -> Real:
    if (known := value.known()) is None:
        raise InputError("rounding a computed value is not supported, since it has infinitely many jumps")
    return Real.of(build.const(list(map(rounding, known.flat))), known.shape)
