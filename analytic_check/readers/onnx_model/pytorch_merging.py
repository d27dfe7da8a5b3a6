"""Restoring the parameters that the dynamo exporter's optimiser removes because of their present values.

It drops a bias of zeros, and stores equal tensors once. Both happen to untrained networks, and both shrink the family
that "for all weights" ranges over. Each node has a note of the call that it came from, which still names the
parameters. Only zeros are added and only equal tensors exchanged, so the function stays.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from onnx import helper

from analytic_check import limits
from analytic_check.readers.onnx_model.element_types import FLOATS
from analytic_check.readers.onnx_model.protos import Proto, text
from analytic_check.readers.onnx_model.pytorch_notes import FOLDED_FROM, noted_attributes, notes, origins_of

# Where the bias stands among the arguments of the calls that become a Gemm.
_BIAS_PLACES = {"linear": 2, "addmm": 0}


class _Call(NamedTuple):
    function: str
    arguments: list[str]  # the tensors among them, with the module's attributes under their own names
    nodes: list[Proto]


def restore_parameters(model: Proto) -> None:
    """Edits the model in place."""
    if calls := _noted_calls(model.graph):
        restorer = _Restorer(model, calls)
        for call in calls:
            restorer.restore_bias(call)
            restorer.separate(call)


def removed_parameters(model: Proto) -> frozenset[str]:
    """The parameters that the notes list, and that no stored tensor stands for."""
    origins = origins_of(model)
    stored = {text(tensor.name) for tensor in model.graph.initializer}
    kept = stored.union(*(sources for name, sources in origins.folded.items() if name in stored))
    # A batch normalisation is fused into the layer before it, whose weights can then do all that both could.
    fused = [call for call in _noted_calls(model.graph) if "batch_norm" in call.function]
    kept.update(*(call.arguments for call in fused if _takes_in_norm(call.nodes[0])))
    return frozenset(origins.parameters - origins.folded.keys() - kept)


def _takes_in_norm(node: Proto) -> bool:
    return node.op_type == "Gemm" or (node.op_type in ("Conv", "ConvTranspose") and len(node.input) == 3)


def _noted_calls(graph: Proto) -> list[_Call]:
    attributes = noted_attributes(graph)
    groups = defaultdict(list)
    for node in graph.node if attributes else ():
        groups[notes(node).get("pkg.torch.onnx.fx_node", "")].append(node)
    calls = []
    for note, nodes in groups.items():
        if match := re.search(r"target=torch\.ops\.aten\.(\w+)\.\w+\]\((.*)", note):
            names = [attributes[name].name if name in attributes else name for name in re.findall(r"%(\w+)", match[2])]
            calls.append(_Call(match[1], names, nodes))
    return calls


class _Restorer:
    def __init__(self, model: Proto, calls: list[_Call]) -> None:
        graph = self._graph = model.graph
        self._kinds = dict(noted_attributes(graph).values())
        self._tensors = {text(tensor.name): tensor for tensor in graph.initializer}
        results = (text(name) for node in graph.node for name in node.output)
        self._taken = {*self._tensors, *results, *(text(info.name) for info in graph.input)}
        self._sources = {name: frozenset([name]) for name in self._kinds} | origins_of(model).folded
        self._named = {name for call in calls for name in call.arguments}
        self._copied: dict[str, str] = {}  # for each added tensor its original, or "" for a bias
        self._bytes = 0

    def restore_bias(self, call: _Call) -> None:
        node, place = call.nodes[0], _BIAS_PLACES.get(call.function)
        if place is None or len(call.arguments) != 3 or len(call.nodes) != 1:
            return
        bias = call.arguments[place]
        if node.op_type != "Gemm" or len(node.input) != 2 or self._kinds.get(bias) != "PARAMETER":
            return
        matrix = self._tensors.get(node.input[1])
        if matrix is None or len(matrix.dims) != 2 or matrix.data_type not in FLOATS:
            return
        width = matrix.dims[0 if any(a.name == "transB" and a.i for a in node.attribute) else 1]
        if bias not in self._taken and width > 0:
            itemsize = helper.tensor_dtype_to_np_dtype(matrix.data_type).itemsize
            zeros = self._added(bias, "", width * itemsize)
            zeros.data_type, zeros.raw_data = matrix.data_type, bytes(width * itemsize)
            zeros.dims.append(width)
        if self._copied.get(bias) == "":
            node.input.append(bias)

    def separate(self, call: _Call) -> None:
        """Give the call its own copy of each tensor that it has from another call's attribute."""
        uses = [(node, place, text(name)) for node in call.nodes for place, name in enumerate(node.input)]
        reached = {source for _, _, name in uses for source in (name, *self._sources.get(name, ()))}
        missing = [name for name in call.arguments if name not in reached]
        shared = [use for use in uses if self._is_shared(use[2], call)]
        # A node that was fused from several has the note of the last one only, and so cannot be matched.
        if not shared or (call.function not in _BIAS_PLACES and any(node.op_type == "Gemm" for node in call.nodes)):
            return
        if not missing:  # the exporter's own ones and zeros, or a number in the source code
            for node, place, name in shared:
                node.input[place] = self._copy(name, f"const_{len(self._copied)}")
        lost = [name for name in missing if name in self._kinds]
        if len(lost) == len(shared):
            for (node, place, name), attribute in zip(shared, lost, strict=True):
                own = attribute if name in self._kinds else f"{name}:{attribute}"
                node.input[place] = self._copy(name, own, attribute)

    def _is_shared(self, name: str, call: _Call) -> bool:
        sources = self._sources.get(name, frozenset())
        is_own = name in call.arguments or not sources.isdisjoint(call.arguments)
        return name in self._tensors and not is_own and not sources.isdisjoint(self._named)

    def _copy(self, original: str, name: str, attribute: str = "") -> str:
        """The name of the copy, or of the original if that name belongs to another tensor."""
        if name not in self._taken:
            tensor = self._added(name, original, self._tensors[original].ByteSize())
            tensor.CopyFrom(self._tensors[original])
            tensor.name = name
            if attribute not in ("", name):
                self._graph.value_info.add(name=name).metadata_props.add(key=FOLDED_FROM, value=str([attribute]))
        return name if self._copied.get(name) == original else original

    def _added(self, name: str, original: str, size: int) -> Proto:
        self._bytes += size
        limits.at_most(self._bytes, 8 * limits.WEIGHTS, "the size of a model's merged parameters in bytes")
        self._taken.add(name)
        self._copied[name] = original
        return self._graph.initializer.add(name=name)
