"""A Where whose branches meet at its edge is a kink and no jump, and is written with relu.

If a(c) = b(c) = v, then "a(t) if t > c, else b(t)" equals a(max(t, c)) + b(min(t, c)) - v, and is defined at the same
points. The meeting is established by exact evaluation. Where that fails, the Where stays as it is.
"""

from collections.abc import Callable, Mapping

import numpy as np

from analytic_check.kernel import signs
from analytic_check.network import build, calculus
from analytic_check.network.graph import Node, check_size, rational, rewrite, walk
from analytic_check.network.interpreter import run

_FAR = 2**20
_ELEMENTWISE = ("add", "mul", "power", "apply")
# For each primitive, the rational argument at which its value is rational, and that value.
_EXACT = {"exp": (0, 1), "log": (1, 0), "cos": (0, 1), "erfc": (0, 1), "sin": (0, 0), "tanh": (0, 0), "atan": (0, 0)}


def is_total(root: Node) -> bool:
    """Whether it is plainly defined for all inputs and weights."""
    return not any(map(calculus.is_partial, walk(root)))


def is_always_defined(root: Node) -> bool:
    """Likewise, with an eye to signs, which show that a softmax or a normalisation never divides by zero."""
    if is_total(root):
        return True
    check_size(root)
    free = {node: np.full(node.size, signs.ANY, np.uint8) for node in walk(root) if node.op in ("input", "weight")}
    return not (run(root, signs.Signs(False), free) & signs.TROUBLE).any()


def is_mask(node: Node) -> bool:
    return node.op == "where" and set(map(rational, node.args[1:])) == {0, 1}


def maximum(a: Node, b: Node) -> Node:
    # In t + relu(c - t) nothing is lost to a far bound c, which would absorb t in c + relu(t - c).
    for moving, bound in ((a, b), (b, a)):
        if (rational(bound) or 0) < -_FAR:
            return build.add(moving, build.apply("relu", build.sub(bound, moving)))
    return build.maximum(a, b)


def minimum(a: Node, b: Node) -> Node:
    return build.neg(maximum(build.neg(a), build.neg(b)))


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


def unmasked(node: Node) -> Node:
    """Keras writes a Where as (t > c) * a + (t <= c) * b, and people write (t > c) * a. Find the kink in either."""
    terms = [_masked_term(term) for term in (node.args if node.op == "add" else [node])]
    found = [term for term in terms if term]
    branches = {side: branch for _, side, branch in found}
    if len(branches) < len(terms) or found[0][0] != found[-1][0]:
        return node
    t, edge, rises = _sides(found[0][0])
    # Unlike a Where, a product with zero is undefined wherever its other factor is.
    for branch in branches.values():
        leaves = _Boundary({t: t})
        parts = [part for part in walk(branch, stop=leaves) if part != t]  # type: ignore[arg-type]
        if not all(is_total(part) if part in leaves else not calculus.is_partial(part) for part in parts):
            return node
    zero = build.const(0)
    return _joined(t, edge, branches.get(rises, zero), branches.get(not rises, zero)) or node


def _masked_term(node: Node) -> tuple[Node, bool, Node] | None:
    """For a product with a mask of 0 and 1: the mask's test, whether it is 1 where that holds, and the other factor."""
    for mask, factor in (node.args, node.args[::-1]) if node.op == "mul" else ():
        if is_mask(mask):
            return mask.args[0], rational(mask.args[1]) == 1, factor
    return None


def _sides(test: Node) -> tuple[Node, Node, bool]:
    """t and a constant c such that the test is t - c, or else c - t, and whether it is the former."""
    offset = build.const(0)
    if test.op == "add" and any(arg.op == "const" for arg in test.args):
        test, offset = sorted(test.args, key=lambda arg: arg.op == "const")
    if test.op == "mul" and rational(test.args[0]) == -1:
        return test.args[1], offset, False
    return test, build.neg(offset), True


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
    if node.op == "power" and node.attr.denominator > 1 and not _is_all(args[0], 1):
        return node  # a branch point at the edge would stay in the graph on the side where its branch is not taken
    return _rebuilt(node, args)
