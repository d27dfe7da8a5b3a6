"""A model as a list of steps with unique tensor names: functions inlined, and Constant nodes stored as tensors."""

import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from onnx import numpy_helper

from analytic_check import budget, limits
from analytic_check.errors import InputError
from analytic_check.readers.onnx_model.protos import Proto, text
from analytic_check.readers.onnx_model.pytorch_notes import origins_of
from analytic_check.readers.onnx_model.stored import Stored

OPSETS = range(7, 30)
ML_DOMAIN = "ai.onnx.ml"


@dataclass(frozen=True)
class Step:
    op: str  # with its domain, unless that is the standard one
    name: str
    opset: int
    inputs: tuple[str, ...]  # "" for an omitted one
    outputs: tuple[str, ...]
    attributes: Mapping[str, Proto]
    branches: tuple["Block", ...] = ()  # then and else, of an If

    @property
    def label(self) -> str:
        where = f"node {self.name!r}" if self.name else f"the node that computes {next(iter(self.outputs), '')!r}"
        op = self.op.removeprefix(ML_DOMAIN + ".")
        return f"{op if op.isprintable() else repr(op)} ({where})"


@dataclass(frozen=True)
class Block:
    steps: tuple[Step, ...]
    outputs: tuple[str, ...]

    def pruned(self) -> "Block":
        """Without the steps that the outputs do not need."""
        needed, kept = set(self.outputs), []
        for step in reversed(self.steps):
            if needed.intersection(filter(None, step.outputs)):
                kept.append(step)
                needed.update(step.inputs, *(branch.names_used() for branch in step.branches))
        return Block(tuple(reversed(kept)), self.outputs)

    def all_steps(self) -> Iterator[Step]:
        for step in self.steps:
            for branch in step.branches:
                yield from branch.all_steps()
            yield step

    def names_used(self) -> set[str]:
        names = set(self.outputs)
        for step in self.steps:
            names.update(step.inputs, *(branch.names_used() for branch in step.branches))
        return names


@dataclass(frozen=True)
class _Scope:
    names: MutableMapping[str, str]  # from the file's names to unique ones
    opsets: Mapping[str, int]
    arguments: Mapping[str, Proto] = field(default_factory=dict)  # the attributes of the enclosing function's call
    prefix: str = ""
    depth: int = 0

    def find(self, name: str | bytes) -> str:
        if name and text(name) not in self.names:
            raise InputError(f"the model is corrupt: the tensor {text(name)!r} is used before anything defines it")
        return self.names[text(name)] if name else ""


class Program:
    def __init__(self, model: Proto, folder: Path) -> None:
        self.stored: dict[str, Stored] = {}
        self.literals: set[str] = set()  # the stored tensors that come from Constant nodes
        self._folder = folder
        self._taken: dict[str, int] = {}
        self._count = 0
        self._functions = {(text(f.domain), text(f.name), text(f.overload)): f for f in model.functions}
        graph = model.graph
        self.producer = text(model.producer_name)
        self.origins = origins_of(model)
        initialized = {tensor.name for tensor in graph.initializer}
        self.inputs: list[Proto] = [info for info in graph.input if info.name not in initialized]
        scope = _Scope({}, _opsets(model.opset_import))
        for info in self.inputs:
            self._define(info.name, scope)
        self.main = self._block(graph, scope)

    def _define(self, name: str | bytes, scope: _Scope, unique: str = "") -> str:
        if not name:
            return ""
        if text(name) in (scope.names.maps[0] if isinstance(scope.names, ChainMap) else scope.names):
            raise InputError(f"the model is corrupt: two tensors are named {text(name)!r}")
        scope.names[text(name)] = unique or self._fresh(scope.prefix + text(name))
        return scope.names[text(name)]

    def _fresh(self, name: str) -> str:
        while name in self._taken:
            self._taken[name] += 1
            name = f"{name}#{self._taken[name]}"
        self._taken[name] = 1
        return name

    def _block(self, graph: Proto, scope: _Scope) -> Block:
        if graph.sparse_initializer:
            raise InputError("sparse tensors are not supported; export the weights as dense tensors")
        for tensor in graph.initializer:
            name = self._define(tensor.name, scope)
            self.stored[name] = Stored.of_proto(name, tensor, self._folder)
        steps = tuple(self._steps(graph.node, scope))
        return Block(steps, tuple(scope.find(info.name) for info in graph.output))

    def _steps(self, nodes: Iterable[Proto], scope: _Scope) -> Iterator[Step]:
        limits.at_most(scope.depth, limits.NESTING // 4, "the nesting of functions and branches")
        for node in nodes:
            budget.tick()
            self._count += 1
            limits.at_most(self._count, limits.NODES, "the number of nodes in a model")
            domain, op = _domain(node.domain), text(node.op_type)
            inputs, attributes = tuple(map(scope.find, node.input)), _attributes(node, scope)
            name = scope.prefix + text(node.name) if node.name else ""
            if function := self._functions.get((text(node.domain), op, text(node.overload))):
                yield from self._inlined(function, node, inputs, attributes, scope)
                continue
            branches = self._branches(attributes, scope) if (domain, op) == ("", "If") else ()
            outputs = tuple(self._define(output, scope) for output in node.output)
            opset = scope.opsets.get(domain, 0)
            step = Step(f"{domain}.{op}" if domain else op, name, opset, inputs, outputs, attributes, branches)
            if not domain and opset not in OPSETS:
                raise InputError(f"the model uses opset {opset}; export it with one from {OPSETS[0]} to {OPSETS[-1]}")
            if not self._store_constant(step):
                yield step

    def _branches(self, attributes: Mapping[str, Proto], scope: _Scope) -> tuple[Block, ...]:
        graphs = [attributes[key].g for key in ("then_branch", "else_branch") if key in attributes]
        inner = [replace(scope, names=ChainMap({}, scope.names), depth=scope.depth + 1) for _ in graphs]
        return tuple(self._block(graph, names).pruned() for graph, names in zip(graphs, inner, strict=True))

    def _inlined(
        self, function: Proto, node: Proto, inputs: Sequence[str], attributes: Mapping[str, Proto], scope: _Scope
    ) -> Iterator[Step]:
        """onnx.inliner drops the defaults of a function's attributes, which would give another network."""
        name = text(node.name or node.op_type)
        if len(inputs) > len(function.input) or len(node.output) > len(function.output):
            raise InputError(f"the node {name!r} has more inputs or outputs than the function that it calls")
        names = dict.fromkeys(map(text, function.input), "") | dict(
            zip(map(text, function.input), inputs, strict=False)
        )
        arguments = {text(default.name): default for default in function.attribute_proto} | dict(attributes)
        opsets = {**scope.opsets, **_opsets(function.opset_import)}
        inner = _Scope(names, opsets, arguments, f"{scope.prefix}{name}/", scope.depth + 1)
        yield from self._steps(function.node, inner)
        for outer, result in zip(node.output, function.output, strict=False):
            self._define(outer, scope, inner.find(result))

    def _store_constant(self, step: Step) -> bool:
        """Store the tensor that the step stands for, if it only stands for one."""
        if len(step.outputs) != 1:
            return False
        (name,) = step.outputs
        # PyTorch stores equal parameters once, and restores the others with such nodes, which do not tie them.
        copied = step.op == "Identity" and re.fullmatch(r"Identity_\d+", step.name) and len(step.inputs) == 1
        if (
            copied
            and step.inputs[0] in self.stored
            and (name in self.origins.attributes or re.search(r"\.|onnx::", name))
        ):
            self.stored[name] = replace(self.stored[step.inputs[0]], name=name)
        elif step.op == "Constant":
            self.stored[name] = self._literal(name, step)
            self.literals.add(name)
        return name in self.stored

    def _literal(self, name: str, step: Step) -> Stored:
        match list(step.attributes.items()):
            case [("value", attribute)]:
                tensor = attribute.t
            case [("value_float" | "value_floats" as key, attribute)]:
                tensor = numpy_helper.from_array(np.array(attribute.floats if key[-1] == "s" else attribute.f, "f"))
            case [("value_int" | "value_ints" as key, attribute)]:
                tensor = numpy_helper.from_array(np.array(attribute.ints if key[-1] == "s" else attribute.i, np.int64))
            case _:
                raise InputError(f"{step.label}: only a dense tensor of numbers is supported")
        return Stored.of_proto(name, tensor, self._folder)


def _domain(name: str | bytes) -> str:
    return "" if name == "ai.onnx" else text(name)


def _opsets(imports: Iterable[Proto]) -> dict[str, int]:
    opsets: dict[str, int] = {}
    for entry in imports:
        opsets[_domain(entry.domain)] = max(entry.version, opsets.get(_domain(entry.domain), 0))
    return opsets


def _attributes(node: Proto, scope: _Scope) -> dict[str, Proto]:
    found = {}
    for attribute in node.attribute:
        if not attribute.ref_attr_name:
            found[text(attribute.name)] = attribute
        elif text(attribute.ref_attr_name) in scope.arguments:
            found[text(attribute.name)] = scope.arguments[text(attribute.ref_attr_name)]
    return found
