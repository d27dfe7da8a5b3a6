"""Graphs and problems as JSON. A graph is a list of nodes, arguments first, whose last node is its value."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from analytic_check import limits, numbers
from analytic_check.errors import NotProved, require
from analytic_check.kernel.fields import Field, binary_json, tensor_json
from analytic_check.network.formula import COMPARISONS, CONNECTIVES, Comparison, Connective, Formula
from analytic_check.network.graph import Node, check_size, most_values, walk
from analytic_check.network.notation import Given, Notation
from analytic_check.network.problem import RELATIONS, Constraint, Problem

_MOST = limits.ELEMENTS
_LISTED_INDICES = 1_000_000  # a network with more has them packed

# For each operation with an attribute: its key, how to write it, and how to read it.
_ATTRIBUTES: dict[str, tuple[str, Any, Any]] = {
    "input": ("size", int, lambda field: field.integer(1, _MOST)),
    "const": ("values", tensor_json, Field.tensor),
    "weight": (
        "tensor",
        lambda attr: {"name": attr[0], "shape": list(attr[1])},
        lambda field: (field["name"].text(), tuple(field["shape"].integers(1, _MOST))),
    ),
    "gather": ("indices", np.ndarray.tolist, lambda field: np.array(field.integers(0, _MOST), dtype=np.int64)),
    "matmul": ("shape", list, lambda field: tuple(item.integer(1, _MOST) for item in field.items(3))),
    "power": ("exponent", numbers.to_text, Field.number),
    "apply": ("function", str, Field.text),
    "call": ("size", int, lambda field: field.integer(1, _MOST)),
    "diff": ("input", int, lambda field: field.integer(0, _MOST)),
}


def is_packed(network: Node) -> bool:
    """Whether a subject with this network has packed indices, which format 1 lacks."""
    return sum(node.size for node in walk(network) if node.op == "gather") > _LISTED_INDICES


def _packed(indices: np.ndarray) -> dict[str, str]:
    return {"differences": binary_json(zlib.compress(np.diff(indices, prepend=0).astype("<i4").tobytes()))}


def _unpacked(field: Field, most: int) -> np.ndarray:
    unpacker = zlib.decompressobj()
    try:
        raw = unpacker.decompress(field["differences"].binary(), 4 * most + 1)
    except zlib.error:
        raise NotProved(f"{field.path} is not compressed by zlib") from None
    whole = unpacker.eof and not unpacker.unused_data and len(raw) % 4 == 0
    require(whole, f"{field.path} is cut short, or holds more indices than the graph's size allows")
    return np.frombuffer(raw, "<i4").cumsum(dtype=np.int64)


def graph_json(root: Node, shared: Sequence[Node] = (), packed: bool = False) -> list[dict[str, Any]]:
    """Nodes of `shared` are not written again, but named by their place in it."""
    places = {node: place for place, node in enumerate(shared)}
    order = walk(root, stop=places)
    index = {node: i for i, node in enumerate(order)}
    entries = []
    for node in order:
        entry: dict[str, Any] = {"op": node.op}
        if node in places:
            entry = {"op": "shared", "node": places[node]}
        elif node.args:
            entry["args"] = [index[arg] for arg in node.args]
        if entry["op"] in _ATTRIBUTES:
            key, write, _ = _ATTRIBUTES[node.op]
            entry[key] = (_packed if packed and node.op == "gather" else write)(node.attr)
        entries.append(entry)
    return entries


def read_graph(field: Field, shared: Sequence[Node] = (), packed: bool = False) -> Node:
    nodes: list[Node] = []
    entries = field.items()
    require(entries, f"{field.path} is empty")
    limits.at_most(len(entries), limits.NODES, "the number of operations in a graph")
    tensors = {entry: entry["values"].tensor() for entry in entries if entry["op"].text() == "const"}
    room = most_values(sum(tensor.size for tensor in tensors.values()))
    for entry in entries:
        op = entry["op"].text()
        if op == "shared":
            nodes.append(shared[entry["node"].integer(0, len(shared) - 1)])
            continue
        args = tuple(nodes[i] for i in entry["args"].integers(0, len(nodes) - 1)) if "args" in entry else ()
        attr: Any = tensors.get(entry)
        if packed and op == "gather" and isinstance(entry["indices"].value, dict):
            attr = _unpacked(entry["indices"], min(room, _MOST))
            room -= attr.size
        elif op in _ATTRIBUTES and attr is None:
            key, _, read = _ATTRIBUTES[op]
            attr = read(entry[key])
        nodes.append(Node(op, args, attr))
    check_size(nodes[-1])
    return nodes[-1]


def read_function(field: Field, inputs: int, shared: Sequence[Node] = ()) -> Node:
    """A graph in evidence: a plain function of so many inputs, with no weights but those of `shared`."""
    root, known = read_graph(field, shared), set(shared)
    for node in walk(root):
        require(node.op not in ("weight", "call", "diff") or node in known, f"{field.path} cannot hold a {node.op}")
        require(node.op != "input" or node.size == inputs, f"{field.path} must have {inputs} inputs")
    return root


def formula_json(formula: Formula) -> dict[str, Any]:
    if isinstance(formula, Comparison):
        return {"left": graph_json(formula.left), "relation": formula.relation, "right": graph_json(formula.right)}
    return {"connective": formula.name, "parts": list(map(formula_json, formula.parts))}


def read_formula(field: Field, depth: int = 0) -> Formula:
    limits.at_most(depth, limits.NESTING, "the nesting of a formula")
    if "relation" in field:
        return Comparison(read_graph(field["left"]), field["relation"].text(COMPARISONS), read_graph(field["right"]))
    parts = tuple(read_formula(part, depth + 1) for part in field["parts"].items())
    return Connective(field["connective"].text(CONNECTIVES), parts)


def problem_json(problem: Problem) -> dict[str, Any]:
    if notation := problem.notation:
        shared = _constraint_nodes(problem)
        given = [{"name": g.name, "value": graph_json(g.value, shared), "columns": g.columns} for g in notation.given]
        inputs, outputs = (list(map(list, groups)) for groups in (notation.inputs, notation.outputs))
        names = {"inputs": inputs, "outputs": outputs, "free": list(notation.free), "given": given}
        return problem_json(replace(problem, notation=None)) | {"names": names}
    subject = {"inputs": problem.inputs, "network": graph_json(problem.network, packed=is_packed(problem.network))}
    if problem.formula:
        return {**subject, "formula": formula_json(problem.formula)}
    constraints = [{"residual": graph_json(c.residual), "relation": c.relation} for c in problem.constraints]
    return {**subject, "constraints": constraints}


def _constraint_nodes(problem: Problem) -> list[Node]:
    return walk(*(constraint.residual for constraint in problem.constraints))


def read_problem(field: Field, packed: bool = True) -> Problem:
    problem = _read_unnamed(field, packed)
    if "names" not in field:
        return problem
    names, shared = field["names"], _constraint_nodes(problem)
    inputs, outputs = (
        tuple((name.text(), size.integer(1, _MOST)) for name, size in (pair.items(2) for pair in names[key].items()))
        for key in ("inputs", "outputs")
    )
    limits.at_most(len(entries := names["given"].items()), limits.NESTING, "the number of named values")
    given = (Given(g["name"].text(), read_graph(g["value"], shared), g["columns"].integer(0, _MOST)) for g in entries)
    free = tuple(name.text() for name in names["free"].items())
    return replace(problem, notation=Notation(inputs, outputs, free, tuple(given)))


def _read_unnamed(field: Field, packed: bool) -> Problem:
    network, inputs = read_graph(field["network"], (), packed), field["inputs"].integer(1, limits.WEIGHTS)
    if "formula" in field:
        return Problem.of_formula(network, inputs, read_formula(field["formula"]))
    constraints = (
        Constraint(read_graph(item["residual"]), item["relation"].text(RELATIONS))
        for item in field["constraints"].items()
    )
    return Problem(network, inputs, tuple(constraints))
