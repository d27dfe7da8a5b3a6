"""Indices, sizes and conditions that come from arithmetic on constants.

Exactly, (2 / 41) * 41 is 2, and in float32 it is less. Where that changes a whole number or a truth value, the two
readings are different networks, so the model is refused.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress

import numpy as np
from onnx import TensorProto, helper

from analytic_check.errors import InputError
from analytic_check.network.graph import walk
from analytic_check.readers.onnx_model.call import OPS, Call
from analytic_check.readers.onnx_model.element_types import DISCRETE
from analytic_check.readers.onnx_model.program import Step
from analytic_check.readers.onnx_model.values import NonFinite, Real, Value, from_floats

COMPARISONS = ("Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Equal")
_DISCONTINUOUS = (*COMPARISONS, "Floor", "Ceil", "Round", "Mod", "Sign", "NonZero", "Range")
# All runtimes compute these alike, except in half precision, where some keep more bits between two ops.
_CORRECTLY_ROUNDED = ("Add", "Sub", "Mul", "Div", "Sqrt", "Neg", "Abs", "Max", "Min", "Where")
_ULPS = 4  # by which runtimes may differ on other ops


def is_discontinuous(call: Call) -> bool:
    if call.step.op == "Cast":
        return getattr(call.step.attributes.get("to"), "i", 0) in DISCRETE
    if call.step.op == "CastLike":
        return not isinstance(call.operands[-1] if call.operands else None, Real)
    return call.step.op in _DISCONTINUOUS


def agreed_results(
    step: Step, values: Mapping[str, Value], producers: Mapping[str, Step], run: Callable[[Call], list[Value]]
) -> list[Value]:
    """The results of a discontinuous step. If its operands are constant, they must be those of float arithmetic too."""

    def results(changed: Mapping[str, Value]) -> list[Value]:
        return run(Call(step, [changed.get(name, values.get(name)) for name in step.inputs]))

    reals = {name: value for name in step.inputs if isinstance(value := values.get(name), Real) and value.size}
    if any(node.op in ("input", "weight") for real in reals.values() for node in walk(real.flat())):
        return results({})
    steps = _steps_behind(list(reals), values, producers)
    if all(OPS[earlier.op].moves or earlier.op == "ConstantOfShape" for earlier in steps):
        return results({})
    floats = _in_floats(list(reals), steps, values)
    known = {name: real.known() for name, real in reals.items()}
    inexact = [name for name in reals if not np.array_equal(known[name], floats[name].astype(float))]  # type: ignore[arg-type]
    if not inexact:
        return results({})
    is_reproducible = all(OPS[s.op].moves or s.op in _CORRECTLY_ROUNDED for s in steps)
    readings = []
    for ulps in (0,) if is_reproducible and min(a.itemsize for a in floats.values()) > 2 else (0, _ULPS, -_ULPS):
        moved = {name: floats[name] + (-1) ** i * ulps * np.spacing(floats[name]) for i, name in enumerate(inexact)}
        readings.append(results({n: from_floats(n, a.astype(float), reals[n].element_type) for n, a in moved.items()}))
    if all(exact is not None for exact in known.values()):
        readings.insert(0, results({}))
    first, *others = (_outcome(step, reading[0]) for reading in readings)
    if any(not np.array_equal(first, other) for other in others):
        raise InputError(f"{step.label}: its result depends on the rounding of floats; store it as a constant")
    return readings[0]


def _outcome(step: Step, result: Value) -> np.ndarray:
    if isinstance(result, Real):
        return np.array(result.shape if step.op == "Range" else result.known())
    return np.asarray(result)


def _steps_behind(names: list[str], values: Mapping[str, Value], producers: Mapping[str, Step]) -> list[Step]:
    """The steps that compute these floats from stored tensors and whole numbers, in their order."""
    needed, waiting = set(), list(names)
    while waiting:
        if (name := waiting.pop()) in producers and name not in needed and not isinstance(values[name], np.ndarray):
            needed.add(name)
            waiting += producers[name].inputs
    return list({step.outputs: step for name, step in producers.items() if name in needed}.values())


def _in_floats(names: list[str], steps: list[Step], values: Mapping[str, Value]) -> dict[str, np.ndarray]:
    from onnx.reference import ReferenceEvaluator  # few models need it, and it is slow to import

    computed = {name for step in steps for name in step.outputs}
    used = {*names, *(name for step in steps for name in step.inputs if name)}
    arrays = {name: _array(values[name]) for name in used - computed}
    for step in steps:
        node = helper.make_node(step.op, step.inputs, step.outputs)
        node.attribute.extend(step.attributes.values())
        feeds = {name: arrays[name] for name in step.inputs if name}
        with suppress(Exception), np.errstate(all="ignore"):  # it has no type of error of its own
            results = ReferenceEvaluator(node, opsets={"": step.opset}).run(None, feeds)
            arrays.update(zip(step.outputs, results, strict=False))
            continue
        raise InputError(f"{step.label}: a whole number or a condition comes from it, and its rounding is not known")
    return {name: np.asarray(arrays[name]) for name in names}


def _array(value: Value) -> np.ndarray:
    if not isinstance(value, Real):
        return value.values if isinstance(value, NonFinite) else np.asarray(value)
    # An input or a weight that is met here is dropped again, since the operands are constant.
    known = value.known()
    numbers = np.ones(value.shape) if known is None else known.astype(float)
    return numbers.astype(helper.tensor_dtype_to_np_dtype(value.element_type or TensorProto.FLOAT))
