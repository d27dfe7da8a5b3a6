"""What a file from PyTorch says about the origin of its stored tensors."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from analytic_check.readers.onnx_model.protos import Proto, text

FOLDED_FROM = "pkg.onnxscript.optimizer.folded_from"


class Attribute(NamedTuple):
    """A tensor that the exported module holds."""

    name: str
    kind: str  # PARAMETER, BUFFER or CONSTANT_TENSOR


class Origins(NamedTuple):
    parameters: set[str]  # the module's parameters, and tensors folded from one
    literals: set[str]  # tensors that come from its source code alone
    folded: dict[str, frozenset[str]]  # for each tensor folded from attributes, their names
    attributes: set[str]  # parameters or buffers, in a file that does not say which


def notes(message: Proto) -> Mapping[str, str]:
    return {text(entry.key): text(entry.value) for entry in message.metadata_props}


def noted_attributes(graph: Proto) -> dict[str, Attribute]:
    """By the names that the dynamo exporter's notes on nodes use. A file may have no notes."""
    signature = notes(graph).get("pkg.torch.export.ExportedProgram.graph_signature", "")
    entries = re.findall(r"^(\w+): (\w+) target='([^']*)'", signature, re.MULTILINE)
    return {argument: Attribute(name, kind) for argument, kind, name in entries}


def origins_of(model: Proto) -> Origins:
    kinds = dict(noted_attributes(model.graph).values())
    parameters = {name for name, kind in kinds.items() if kind == "PARAMETER"}
    attributes = {name for name in kinds if not name.startswith("lifted_tensor_")}
    origins = Origins(set(parameters), set(kinds) - attributes, {}, _traced_attributes(model))
    for info in model.graph.value_info if parameters else ():
        name, sources = text(info.name), notes(info).get(FOLDED_FROM, "").split("'")[1::2]
        if held := frozenset(sources).intersection(kinds):
            origins.folded[name] = held
        if parameters.intersection(sources):
            origins.parameters.add(name)
        elif sources and not attributes.intersection([name, *sources]):
            origins.literals.add(name)
    return origins


def _traced_attributes(model: Proto) -> set[str]:
    """The TorchScript exporter writes literals as Constant nodes, so what it stores under a name is an attribute."""
    graph = model.graph
    if model.producer_name != "pytorch" or not any(text(node.name).startswith("/") for node in graph.node):
        return set()
    copies = [name for node in graph.node if node.op_type == "Identity" for name in node.output]
    names = map(text, [*(tensor.name for tensor in graph.initializer), *copies])
    return {name for name in names if re.fullmatch(r"[^\W\d][\w.]*", name)}
