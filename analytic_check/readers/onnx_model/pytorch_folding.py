"""What can be recovered after PyTorch's exporters have folded constant expressions into new tensors."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from analytic_check.readers.onnx_model.element_types import FLOATS
from analytic_check.readers.onnx_model.protos import Proto, text
from analytic_check.readers.onnx_model.stored import Stored

_GENERATED = re.compile(r"onnx::(MatMul|Gemm)_\d+|val_\d+|(permute|transpose|numpy_t)(_\d+)?")


def transposed_copies(tensors: Iterable[Stored]) -> dict[str, str]:
    """For each folded `W.T` whose `W` is in use too, the name of W. Left apart, the two would vary independently."""
    matrices = [tensor for tensor in tensors if len(tensor.shape) == 2 and tensor.element_type in FLOATS]
    copies = [matrix for matrix in matrices if _GENERATED.fullmatch(matrix.name) and matrix.values.any()]
    if not copies:
        return {}
    named = {_key(m, m.values.T): m.name for m in matrices if not _GENERATED.fullmatch(m.name)}
    return {copy.name: name for copy in copies if (name := named.get(_key(copy, copy.values)))}


def _key(tensor: Stored, values: np.ndarray) -> tuple[int, tuple[int, ...], bytes]:
    return tensor.element_type, values.shape, values.tobytes()


class Origins(NamedTuple):
    parameters: set[str]  # the module's parameters, and tensors folded from one
    literals: set[str]  # tensors that come from its source code alone


def noted_origins(graph: Proto) -> Origins:
    """What the dynamo exporter's notes say of the stored tensors. A file may have no notes."""
    signature = _notes(graph).get("pkg.torch.export.ExportedProgram.graph_signature", "")
    kinds = {name: kind for kind, name in re.findall(r"(\w+) target='([^']*)'", signature)}
    parameters = {name for name, kind in kinds.items() if kind == "PARAMETER"}
    attributes = {name for name in kinds if not name.startswith("lifted_tensor_")}
    origins = Origins(set(parameters), set(kinds) - attributes)
    for info in graph.value_info if parameters else ():
        sources = _notes(info).get("pkg.onnxscript.optimizer.folded_from", "").split("'")[1::2]
        if parameters.intersection(sources):
            origins.parameters.add(text(info.name))
        elif sources and not attributes.intersection([text(info.name), *sources]):
            origins.literals.add(text(info.name))
    return origins


def _notes(message: Proto) -> Mapping[str, str]:
    return {text(entry.key): text(entry.value) for entry in message.metadata_props}
