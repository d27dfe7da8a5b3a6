"""A Where whose branches meet at its edge is a kink and no jump, and is written with relu.

If a(c) = b(c) = v, then "a(t) if t > c, else b(t)" equals a(max(t, c)) + b(min(t, c)) - v, and is defined at the same
points. The meeting is established by exact evaluation. Where that fails, the Where stays as it is.
"""

from collections.abc import Callable, Mapping

from analytic_check.network import build, calculus
from analytic_check.network.graph import Node, rewrite, walk
from analytic_check.readers.onnx_model.ops_arithmetic import maximum, minimum

_ELEMENTWISE = ("add", "mul", "power", "apply")
# For each primitive, the rational argument at which its value is rational, and that value.
_EXACT = {"exp": (0, 1), "log": (1, 0), "cos": (0, 1), "erfc": (0, 1), "sin": (0, 0), "tanh": (0, 0), "atan": (0, 0)}


def is_total(root: Node) -> bool:
    """Whether it is plainly defined for all inputs and weights."""
    return not any(map(calculus.is_partial, walk(root)))


def continuous_choice(left: Node, right: Node, above: Node, below: Node) -> Node:
    """`above` where left > right, and `below` elsewhere."""
    if (above, below) in ((left, right), (right, left)):
        return maximum(left, right) if above == left else minimum(left, right)
    kinked = None
    if right.op == "const":
        kinked = _joined(left, right, above, below)
    elif left.op == "const":
        kinked = _joined(right, left, below, above)
    return kinked or build.where(build.sub(left, right), above, below)


def _joined(t: Node, edge: Node, upper: Node, lower: Node) -> Node | None:
    values = [_replaced(branch, {t: edge}, _folded) for branch in (upper, lower)]
    if any(value.op != "const" for value in values) or not _is_all(build.sub(*values), 0):
        return None
    rising, falling = (build.apply("relu", build.sub(a, b)) for a, b in ((t, edge), (edge, t)))
    zero = build.const(0)
    # A branch that has the same kink already, as ELU has, would otherwise get it twice.
    upper = _replaced(upper, {t: build.add(edge, rising), rising: rising, falling: zero}, _rebuilt)
    lower = _replaced(lower, {t: build.sub(edge, falling), rising: zero, falling: falling}, _rebuilt)
    joined = build.sub(build.add(upper, lower), values[0])
    # Constant branches would lose the places where t itself is undefined.
    return joined if {rising, falling}.intersection(walk(joined, stop={rising, falling})) else None


class _Boundary:
    """The nodes below which element i no longer means element i."""

    def __init__(self, replaced: Mapping[Node, Node]) -> None:
        self._replaced = replaced

    def __contains__(self, node: Node) -> bool:
        return node in self._replaced or node.op not in _ELEMENTWISE


def _replaced(root: Node, new: Mapping[Node, Node], rule: Callable[[Node, tuple[Node, ...]], Node]) -> Node:
    def visit(node: Node, args: tuple[Node, ...]) -> Node:
        return new.get(node) or (rule(node, args) if args and args != node.args else node)

    return rewrite(root, visit, stop=_Boundary(new))  # type: ignore[arg-type]


def _is_all(node: Node, value: int) -> bool:
    return node.op == "const" and all(item == value for item in node.attr.fractions)


def _rebuilt(node: Node, args: tuple[Node, ...]) -> Node:
    if node.op == "apply":
        if node.attr in _EXACT and _is_all(args[0], _EXACT[node.attr][0]):
            return build.const(_EXACT[node.attr][1])
        return build.apply(node.attr, args[0])
    return build.power(args[0], node.attr) if node.op == "power" else getattr(build, node.op)(*args)


def _folded(node: Node, args: tuple[Node, ...]) -> Node:
    if node.op == "mul" and any(_is_all(arg, 0) for arg in args) and all(map(is_total, args)):
        return build.const(0)
    return _rebuilt(node, args)
