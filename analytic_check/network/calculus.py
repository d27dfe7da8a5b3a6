"""Exact derivatives, as graphs."""

from collections.abc import Mapping

import numpy as np

from analytic_check import budget
from analytic_check.network import build
from analytic_check.network.build import add, apply, mul, power
from analytic_check.network.graph import Node, walk
from analytic_check.network.primitives import PRIMITIVES


def slope(node: Node) -> Node:
    """The derivative of an `apply` or `power` node in its own argument."""
    (t,) = node.args
    if node.op == "apply":
        return PRIMITIVES[node.attr].derivative(build, t)
    return mul(node.attr, power(t, node.attr - 1)) if node.attr else mul(0, t)


def derivative(root: Node, tangents: Mapping[Node, Node]) -> Node:
    """The derivative as the given nodes move along their tangents.

    It is undefined at a kink and wherever the root is undefined. Everywhere else the root is differentiable.
    """
    moved: dict[Node, Node] = dict(tangents)
    order = walk(root, stop=tangents)
    for node in order:
        budget.tick()
        if node not in tangents and any(arg in moved for arg in node.args):
            moved[node] = build.broadcast(_chain(node, [moved.get(arg) for arg in node.args]), node.size)
    result = moved.get(root) or _zeros(root)
    return add(result, mul(0, root)) if any(map(is_partial, order)) else result


def partial(root: Node, inputs: int, index: int) -> Node:
    return derivative(root, {build.inputs(inputs): build.const(np.eye(1, inputs, index))})


def needs_no_negative(node: Node) -> bool:
    """Whether the operation is a logarithm or a root."""
    return (
        PRIMITIVES[node.attr].positive_only if node.op == "apply" else node.op == "power" and node.attr.denominator > 1
    )


def needs_no_zero(node: Node) -> bool:
    """Whether it is a logarithm or a division. A jump does not count: it may stand in a derivative that exists."""
    return PRIMITIVES[node.attr].positive_only if node.op == "apply" else node.op == "power" and node.attr < 0


def has_corner(node: Node) -> bool:
    return node.op == "apply" and PRIMITIVES[node.attr].kink == "corner"


def has_jump(node: Node) -> bool:
    return node.op == "apply" and PRIMITIVES[node.attr].kink == "jump"


def is_partial(node: Node) -> bool:
    """Whether the operation is undefined for some real arguments."""
    return needs_no_negative(node) or needs_no_zero(node) or has_jump(node)


def is_piecewise(node: Node) -> bool:
    """Whether the operation switches formula with the sign of its first argument."""
    return node.op == "where" or (node.op == "apply" and PRIMITIVES[node.attr].kink is not None)


def is_analytic_everywhere(root: Node) -> bool:
    """Whether no operation under the root has a singularity at any real argument."""
    return not any(is_partial(node) or is_piecewise(node) or node.op in ("call", "diff") for node in walk(root))


def is_wave(node: Node) -> bool:
    """Whether the operation is a primitive that both rises and falls."""
    return node.op == "apply" and not PRIMITIVES[node.attr].direction


def branches(node: Node, args: tuple[Node, ...]) -> tuple[Node, ...]:
    """What a piecewise operation is, on these arguments, where the first is positive and where it is negative."""
    return args[1:] or (args[0] if has_corner(node) else build.const(1), build.const(0))


def _zeros(like: Node) -> Node:
    return build.const(np.zeros(like.size))


def _chain(node: Node, tangents: list[Node | None]) -> Node:
    args = node.args
    filled = [tangent or _zeros(arg) for tangent, arg in zip(tangents, args, strict=True) if node.op != "matmul"]
    match node.op:
        case "weight":
            return filled[0]
        case "gather":
            return build.gather(filled, node.attr)
        case "add":
            return build.add_all(tangent for tangent in tangents if tangent)
        case "mul" | "matmul":
            pairs = [(tangents[0], args[1]), (args[0], tangents[1])]
            return build.add_all(_product(node, a, b) for a, b in pairs if a and b)
        case "apply" | "power":
            return mul(slope(node), filled[0])
        case "where":
            inside = build.where(args[0], filled[1], filled[2])
            # The branch may change where the condition is 0, and also where it jumps.
            return add(inside, mul(0, mul(apply("step", args[0]), filled[0]))) if tangents[0] else inside
    raise AssertionError(f"no derivative of {node.op}")


def _product(node: Node, a: Node, b: Node) -> Node:
    return mul(a, b) if node.op == "mul" else build.matmul(a, b, node.attr)
