"""From a file to a model."""

import os
from collections.abc import Sequence
from pathlib import Path

from analytic_check import limits
from analytic_check.errors import InputError
from analytic_check.network.graph import check_size, walk, weights_of
from analytic_check.network.problem import Model
from analytic_check.readers.onnx_model import signature
from analytic_check.readers.onnx_model.element_types import FLOATS
from analytic_check.readers.onnx_model.keras_faults import keras_faults
from analytic_check.readers.onnx_model.learned import learned_tensors
from analytic_check.readers.onnx_model.program import Block, Program
from analytic_check.readers.onnx_model.protos import Proto, parse_model
from analytic_check.readers.onnx_model.pytorch_folding import retying_steps
from analytic_check.readers.onnx_model.pytorch_merging import restore_parameters
from analytic_check.readers.onnx_model.rows import one_row
from analytic_check.readers.onnx_model.stored import Stored
from analytic_check.readers.onnx_model.trace import Tracer, is_supported, unsupported
from analytic_check.readers.onnx_model.values import NonFinite, Real


def read_model(path: str | os.PathLike[str], output: str | None = None, fixed: Sequence[str] = ()) -> Model:
    """The function from one sample to one output of an ONNX file, over the reals and with its weights exact."""
    proto = parse_model(path)
    try:
        return _model(proto, Path(path).parent, output, [fixed] if isinstance(fixed, str) else list(fixed))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _model(proto: Proto, folder: Path, output: str | None, fixed: Sequence[str]) -> Model:
    restore_parameters(proto)
    program = Program(proto, folder)
    result = program.main.outputs[signature.chosen_output(proto.graph.output, output)]
    block = Block(program.main.steps, (result,)).pruned()
    _check_readable(program, block)
    inputs = signature.declared_inputs(program.inputs)
    width = inputs.samples.shape[1]
    retied = retying_steps(_tensors_used(program, block), block, program.origins)
    originals = {step.outputs[0]: step.inputs[0] for step in retied}
    block = Block((*retied, *block.steps), block.outputs)

    learned = learned_tensors(program, block, width)
    tracer = Tracer(program.stored, learned, inputs.tensors)
    (value,) = tracer.run(block)
    if not isinstance(value, Real) or not value.size:
        raise value.error() if isinstance(value, NonFinite) else InputError(f"the output {result!r} holds no floats")
    root, labels = one_row(value, inputs.samples, tracer.labels)
    if block.steps:
        labels.setdefault(root, block.steps[-1].label)
    check_size(root)
    for axis in signature.dynamic_axes(program.inputs):
        _check_rows_apart(program, block, learned, axis)

    weights = weights_of(root)
    signature.check_tensor_names(fixed, sorted({*program.stored, *weights}), sorted(weights))
    used = {node: labels[node] for node in walk(root) if node in labels}
    folded = frozenset(name for name in weights if name in program.origins.folded or name.startswith("onnx::"))
    return Model(
        root, width, frozenset(originals.get(name, name) for name in fixed).intersection(weights), used, folded
    )


def _check_rows_apart(program: Program, block: Block, learned: set[str], axis: int) -> None:
    """An answer about one sample would be false of a larger batch whose rows mix, as they do in z / z.sum()."""
    try:
        pair = signature.paired_inputs(program.inputs, axis)
        tracer = Tracer(program.stored, learned, pair.tensors)
        (value,) = tracer.run(block)
    except InputError:
        return  # whatever the file declares, its ops take only one sample
    if not isinstance(value, Real) or not value.size:
        return
    try:
        one_row(value, pair.samples, tracer.labels)
    except InputError:
        if axis == 0 and any(tensor.ndim > 1 for tensor in pair.tensors.values()):
            raise
        raise InputError(
            f"axis {axis} of the input has no fixed size, and the model mixes the values along it or treats them "
            "differently; export it with only the batch axis dynamic"
        ) from None


def _check_readable(program: Program, block: Block) -> None:
    if faults := list(keras_faults(program.inputs, block)):
        raise InputError(". Also, ".join(faults))
    if foreign := [step for step in block.steps if not is_supported(step)]:
        others = sorted({step.op for step in foreign} - {foreign[0].op})
        raise InputError(unsupported(foreign[0]) + (f"; also unsupported: {str(others[:8])[1:-1]}" if others else ""))
    count = sum(abs(tensor.size) for tensor in _tensors_used(program, block) if tensor.element_type in FLOATS)
    limits.at_most(count, limits.WEIGHTS, "the number of weights in a model")


def _tensors_used(program: Program, block: Block) -> list[Stored]:
    names = block.names_used()
    return [tensor for name, tensor in program.stored.items() if name in names]
