"""Running a program's steps on symbolic inputs."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from analytic_check import budget, limits
from analytic_check.errors import InputError
from analytic_check.network.graph import Node
from analytic_check.readers.onnx_model import (  # noqa: F401  (importing a module registers its ops)
    ops_activation,
    ops_arithmetic,
    ops_attention,
    ops_constant,
    ops_convolution,
    ops_indexing,
    ops_layout,
    ops_linear,
    ops_logic,
    ops_normalisation,
    ops_pooling,
    ops_recurrent,
    ops_reduction,
    ops_sequence,
    ops_sklearn,
)
from analytic_check.readers.onnx_model.call import OPS, Call
from analytic_check.readers.onnx_model.element_types import DISCRETE, FLOATS, WIDE_INTEGERS
from analytic_check.readers.onnx_model.program import Block, Step
from analytic_check.readers.onnx_model.pytorch_atan2 import exported_atan2
from analytic_check.readers.onnx_model.rounding import COMPARISONS, agreed_results, is_discontinuous
from analytic_check.readers.onnx_model.stored import Stored
from analytic_check.readers.onnx_model.values import Masked, Real, Value, from_floats, from_integers

_INTEGER_ARITHMETIC = ("Add", "Sub", "Mul", "Neg", "Abs", "Sign", "Max", "Min", "Clip")
_INTEGER_REDUCTIONS = ("ReduceSum", "ReduceMax", "ReduceMin", "ReduceProd", "CumSum")


def is_supported(step: Step) -> bool:
    return step.op in OPS or step.op == "If"


def unsupported(step: Step) -> str:
    return f"unsupported op {step.label}"


class Tracer:
    def __init__(self, stored: Mapping[str, Stored], learned: Collection[str], given: Mapping[str, Real]) -> None:
        """`given` has the inputs, and whatever stands in for a stored tensor."""
        self.labels: dict[Node, str] = {}
        self.read_as_constants: set[str] = set()  # learned tensors that an op takes only as numbers
        self._stored, self._learned = stored, learned
        self._values: dict[str, Value] = dict(given)
        self._producers: dict[str, Step] = {}
        self._inputs = {value.node for value in given.values()}
        self._elements = 0

    def run(self, block: Block) -> list[Value]:
        for step in block.steps:
            budget.tick()
            results = self._run_step(step)
            if any(step.outputs[len(results) :]):
                raise InputError(f"{step.label}: its output {len(results)} is not supported")
            for name, result in zip(step.outputs, results, strict=False):
                self._keep(name, result, step.label)
                self._producers.setdefault(name, step)
            if step.op == "Sub":
                self._label_negation(step.inputs[1])
        return [self._value(name) for name in block.outputs]

    def _run_step(self, step: Step) -> list[Value]:
        operands = [self._value(name) if name else None for name in step.inputs]
        call = Call(step, operands)
        if step.op == "If":
            branch = _branch_taken(call)
            results = self.run(branch)
            for inner, name in zip(branch.outputs, step.outputs, strict=False):
                self._producers[name] = Step("Identity", step.name, step.opset, (inner,), (name,), {})
            return results
        if (
            step.op == "IsNaN"
            and call.has(0)
            and (found := exported_atan2(step.inputs[0], self._values, self._producers))
        ):
            self._keep(step.inputs[0], found[0], self._producers[step.inputs[0]].label)
            return [found[1]]
        is_jump = is_discontinuous(call)
        for value in operands[1:] if step.op == "Pow" else operands if is_jump and step.op not in COMPARISONS else ():
            if isinstance(value, Real) and value.node.op == "weight":
                self.read_as_constants.add(value.node.attr[0])
        return agreed_results(step, self._values, self._producers, _results) if is_jump else _results(call)

    def _value(self, name: str) -> Value:
        if name not in self._values:
            if name not in self._stored:
                raise InputError("the model is corrupt: an output has no name")
            tensor = self._stored[name]
            if tensor.element_type in FLOATS:
                self._keep(name, from_floats(name, tensor.values, tensor.element_type, name in self._learned), name)
            else:
                self._keep(name, tensor.values, name)
        return self._values[name]

    def _label_negation(self, name: str) -> None:
        """A subtracted constant enters the graph with its sign changed, and should keep its name."""
        if name in self._stored and isinstance(value := self._values[name], Real) and value.node.op == "const":
            self.labels.setdefault((-value).node, name)

    def _keep(self, name: str, value: Value, label: str) -> None:
        self._values[name] = value
        for part in value if isinstance(value, tuple) else [value]:
            self._elements += int(np.prod(part.shape))
            if isinstance(part, Real) and part.node not in self._inputs:
                self.labels.setdefault(part.node, label)
        limits.at_most(self._elements, limits.ELEMENTS, "the number of values in a model")


def _branch_taken(call: Call) -> Block:
    condition = call.value(0) if call.has(0) else None
    if not isinstance(condition, np.ndarray) or condition.size != 1 or len(call.step.branches) != 2:
        raise InputError(f"{call.step.label}: only a constant condition is supported; write it with torch.where")
    return call.step.branches[0 if condition.item() else 1]


def _results(call: Call) -> list[Value]:
    if not is_supported(call.step):
        raise InputError(unsupported(call.step))
    try:
        with np.errstate(all="raise"):
            call = _with_integers_as_reals(call)
            results = OPS[call.step.op].handler(call)
        call.check_all_read()
    except InputError as error:
        raise type(error)(f"{call.step.label}: {error}") from None
    except (ValueError, IndexError, TypeError, ArithmeticError) as error:
        # numpy checks the shapes, axes and indices that the handlers pass on.
        raise InputError(f"{call.step.label}: its inputs do not fit together ({error})") from None
    element_type = _float_type(call)
    return [_typed(result, element_type) for result in (results if isinstance(results, list) else [results])]


def _with_integers_as_reals(call: Call) -> Call:
    """Integers that depend on the input are read as reals, by the ops that treat both alike."""
    name, operands = call.step.op, call.operands
    types = {value.element_type for value in operands if isinstance(value, Real)} & DISCRETE.keys()
    if not types or name in ("Cast", "CastLike", "Shape", "Size"):
        return call
    is_wide = types.issubset(WIDE_INTEGERS)
    if (is_wide and name in _INTEGER_ARITHMETIC) or name in (*COMPARISONS, "Where", "Concat"):
        operands = [from_integers(v) if isinstance(v, np.ndarray) and v.dtype != bool else v for v in operands]
    elif not (is_wide and name in _INTEGER_REDUCTIONS) and (not OPS[name].moves or name.startswith("Scatter")):
        raise InputError("it is not supported on integers of this type that depend on the input; cast them to floats")
    return Call(call.step, operands)


def _float_type(call: Call) -> int:
    """The type of the first float input, which is that of the outputs unless the op says otherwise."""
    for value in call.operands:
        for part in value if isinstance(value, tuple) else [value]:
            if isinstance(part, Real):
                return part.element_type
            if isinstance(part, Masked) and part.rest.element_type:
                return part.rest.element_type
    return 0


def _typed(value: Value | np.generic, element_type: int) -> Value:
    if isinstance(value, Real) and not value.element_type:
        return replace(value, element_type=element_type)
    if isinstance(value, Masked) and not value.rest.element_type:
        return replace(value, rest=replace(value.rest, element_type=element_type))
    return np.asarray(value) if isinstance(value, np.generic) else value
