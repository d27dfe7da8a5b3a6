"""From a file to a model."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from analytic_check import limits
from analytic_check.errors import InputError, PastLimit
from analytic_check.network import build
from analytic_check.network.graph import Node, check_size, walk, weights_of
from analytic_check.network.problem import HiddenParameters, Model
from analytic_check.readers.onnx_model import signature
from analytic_check.readers.onnx_model.element_types import DISCRETE, FLOATS
from analytic_check.readers.onnx_model.keras_faults import keras_faults
from analytic_check.readers.onnx_model.learned import learned_tensors, may_be_trained
from analytic_check.readers.onnx_model.program import Block, Program
from analytic_check.readers.onnx_model.protos import Proto, parse_model, text
from analytic_check.readers.onnx_model.pytorch_folding import retying_steps
from analytic_check.readers.onnx_model.pytorch_merging import removed_parameters, restore_parameters
from analytic_check.readers.onnx_model.rows import one_row
from analytic_check.readers.onnx_model.stored import Stored
from analytic_check.readers.onnx_model.trace import Tracer, is_supported, unsupported
from analytic_check.readers.onnx_model.values import NonFinite, Real

_CAST = ":cast"


def read_model(path: str | os.PathLike[str], outputs: Sequence[str] = (), fixed: Sequence[str] = ()) -> Model:
    """The function from one sample to some outputs of an ONNX file, over the reals and with its weights exact."""
    proto = parse_model(path)
    try:
        return read_proto(proto, Path(path).parent, outputs, fixed)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_proto(
    proto: Proto, folder: Path, outputs: Sequence[str], fixed: Sequence[str], known: set[str] | None = None
) -> Model:
    """It may edit the proto. If the learned tensors are `known`, nothing is judged from names or values."""
    if known is None:
        restore_parameters(proto)
    program = Program(proto, folder)
    places = signature.chosen_outputs(proto.graph.output, outputs)
    results = tuple(program.main.outputs[i] for i in places)
    block = Block(program.main.steps, results).pruned()
    _check_readable(program, block)
    inputs = signature.declared_inputs(program.inputs)
    width = inputs.samples.shape[1]
    retied = retying_steps(_tensors_used(program, block), block, program.origins) if known is None else []
    originals = {step.outputs[0]: step.inputs[0] for step in retied}
    block = Block((*retied, *block.steps), block.outputs)

    learned = learned_tensors(program, block, width) if known is None else known
    tracer = Tracer(program.stored, learned, inputs.tensors)
    root, labels, sizes = _traced(tracer, block, inputs.samples)
    if block.steps and len(results) == 1:
        labels.setdefault(root, block.steps[-1].label)
    check_size(root)
    for axis in signature.dynamic_axes(program.inputs):
        _check_rows_apart(program, block, learned, axis)

    floats = [t.name for t in _tensors_used(program, block) if t.element_type in FLOATS and t.name not in originals]
    doubtful = {name for name in floats if known is None and name not in learned and may_be_trained(program, name)}
    doubtful = (doubtful | tracer.read_as_constants) - set(fixed)
    hidden = _hidden_parameters(program, block, learned, doubtful, removed_parameters(proto))
    weights = weights_of(root)
    aliases = _aliases(program, weights)
    signature.check_tensor_names(fixed, sorted({*program.stored, *weights, *hidden.removed, *aliases}), sorted(weights))
    chosen = {originals.get(tensor, tensor) for name in fixed for tensor in (name, *aliases.get(name, ()))}
    chosen |= {name for name in weights if name.rpartition(_CAST)[0] in chosen}
    used = {node: labels[node] for node in walk(root) if node in labels}
    folded = frozenset(name for name in weights if name in program.origins.folded or name.startswith("onnx::"))
    ports = (
        tuple(zip((text(info.name) for info in program.inputs), inputs.widths, strict=True)),
        tuple(zip((text(proto.graph.output[i].name) for i in places), sizes, strict=True)),
    )
    return Model(root, width, frozenset(chosen & {*weights, *hidden.removed}), used, folded, hidden, aliases, ports)


def _aliases(program: Program, weights: Collection[str]) -> dict[str, list[str]]:
    """For each name in the exported module, the tensors that the exporter computed from it and no other parameter."""
    aliases = defaultdict(list)
    for tensor, sources in program.origins.folded.items():
        for name in sources if tensor in weights else ():
            if (sources - {name}).isdisjoint(program.origins.parameters):
                aliases[name].append(tensor)
    return dict(aliases)


def _traced(tracer: Tracer, block: Block, samples: np.ndarray) -> tuple[Node, dict[Node, str], list[int]]:
    """The outputs for one sample, end to end, the labels of their nodes, and their sizes."""
    parts = []
    labels: dict[Node, str] = {}
    for name, value in zip(block.outputs, tracer.run(block), strict=True):
        if not isinstance(value, Real) or not value.size or value.element_type in DISCRETE:
            raise value.error() if isinstance(value, NonFinite) else InputError(f"the output {name!r} holds no floats")
        part, found = one_row(value, samples, tracer.labels)
        parts.append(part)
        labels |= found
    return *_with_casts_named(build.concat(parts), labels, tracer.labels), [part.size for part in parts]


def _with_casts_named(root: Node, labels: dict[Node, str], met: Iterable[Node]) -> tuple[Node, dict[Node, str]]:
    """A tensor that is used both as it is and rounded by a cast has two values, which need a name each."""
    versions = defaultdict(list)
    order = {node: place for place, node in enumerate(met)}
    for node in sorted((node for node in walk(root) if node.op == "weight"), key=lambda n: order.get(n, len(order))):
        versions[node.attr[0]].append(node)
    new = {
        node: build.weight(f"{name}{_CAST}{count}", node.attr[1], *node.args)
        for name, nodes in versions.items()
        for count, node in enumerate(nodes[1:], start=1)
    }
    if not new:
        return root, labels
    for node in walk(root):
        new.setdefault(node, node.with_args([new[arg] for arg in node.args]))
    return new[root], {new[node]: label for node, label in labels.items() if node in new}


def _hidden_parameters(
    program: Program, block: Block, learned: set[str], doubtful: set[str], removed: frozenset[str]
) -> HiddenParameters:
    inputs, values, output = signature.declared_inputs(program.inputs), {}, None
    for tensor in (program.stored[name] for name in doubtful & program.stored.keys()):
        if tensor.size and np.isfinite(tensor.values).all():
            values[tensor.name] = build.const(tensor.values)
            symbol = Real.of(build.weight(tensor.name, tensor.shape), tensor.shape)
            inputs.tensors[tensor.name] = replace(symbol, element_type=tensor.element_type)
    if values:
        with suppress(InputError):  # some op needs their numbers
            output, *_ = _traced(Tracer(program.stored, learned, inputs.tensors), block, inputs.samples)
    return HiddenParameters(values, output, removed)


def _check_rows_apart(program: Program, block: Block, learned: set[str], axis: int) -> None:
    """An answer about one sample would be false of a larger batch whose rows mix, as they do in z / z.sum()."""
    try:
        pair = signature.paired_inputs(program.inputs, axis)
        tracer = Tracer(program.stored, learned, pair.tensors)
        values = tracer.run(block)
    except PastLimit as error:
        raise InputError(
            f"{error}, with two samples along its dynamic axis {axis}; export it with a fixed shape"
        ) from None
    except InputError:
        return  # whatever the file declares, its ops take only one sample
    try:
        for value in values:
            if isinstance(value, Real) and value.size:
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
    limits.at_most(count, limits.MODEL_WEIGHTS, "the number of weights in a model")


def _tensors_used(program: Program, block: Block) -> list[Stored]:
    names = block.names_used()
    return [tensor for name, tensor in program.stored.items() if name in names]
