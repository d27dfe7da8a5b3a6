"""One walk over the graph, for every way to run it."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from analytic_check import budget
from analytic_check.errors import InputError
from analytic_check.network.graph import Node, walk
from analytic_check.network.tensor import Tensor

Shape = tuple[int, int, int]


class Interpreter(Protocol):
    """The graph's operations on some kind of value. See `network.graph` for what each means."""

    def const(self, tensor: Tensor) -> Any: ...
    def pi(self) -> Any: ...
    def gather(self, parts: Sequence[Any], indices: np.ndarray) -> Any: ...
    def add(self, a: Any, b: Any) -> Any: ...
    def mul(self, a: Any, b: Any) -> Any: ...
    def matmul(self, a: Any, b: Any, shape: Shape) -> Any: ...
    def power(self, a: Any, exponent: Fraction) -> Any: ...
    def apply(self, name: str, a: Any) -> Any: ...
    def where(self, condition: Any, a: Any, b: Any) -> Any: ...


def step(interpreter: Interpreter, node: Node, args: Sequence[Any]) -> Any:
    """The value of one node, from the values of its arguments."""
    match node.op:
        case "const":
            return interpreter.const(node.attr)
        case "weight" if args:
            return args[0]
        case "gather":
            return interpreter.gather(args, node.attr)
        case "pi" | "add" | "mul" | "where":
            return getattr(interpreter, node.op)(*args)
        case "matmul":
            return interpreter.matmul(args[0], args[1], node.attr)
        case "power":
            return interpreter.power(args[0], node.attr)
        case "apply":
            return interpreter.apply(node.attr, args[0])
    raise InputError(f"the weight {node.attr[0]!r} has no value" if node.op == "weight" else f"{node.op} has no value")


def trace(roots: Sequence[Node], interpreter: Interpreter, given: Mapping[Node, Any]) -> dict[Node, Any]:
    """The value of every node under the roots, arguments first. `given` holds the input, and any node to override."""
    values: dict[Node, Any] = {}
    for node in walk(*roots, stop=given):
        budget.tick()
        values[node] = given[node] if node in given else step(interpreter, node, [values[arg] for arg in node.args])
    return values


def run(root: Node, interpreter: Interpreter, given: Mapping[Node, Any]) -> Any:
    """The root's value. Unlike `trace`, it drops each value after its last use."""
    values = dict(given)
    for node, finished in _schedule(root, frozenset(given)):
        budget.tick()
        values[node] = step(interpreter, node, [values[arg] for arg in node.args])
        for arg in finished:
            del values[arg]
    return values[root]


@lru_cache(maxsize=32)
def _schedule(root: Node, given: frozenset[Node]) -> list[tuple[Node, set[Node]]]:
    """Each node to compute, with the arguments that nothing later uses."""
    order = [node for node in walk(root, stop=given) if node not in given]
    last_user = {arg: node for node in order for arg in node.args}
    return [(node, {arg for arg in node.args if last_user[arg] is node}) for node in order]
