"""Constructors for graphs. They fold rational constants, and never change where a function is defined."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import reduce

import numpy as np

from analytic_check import limits, numbers
from analytic_check.network.graph import Node, rational
from analytic_check.network.tensor import Tensor

Operand = Node | Fraction | int

PI = Node("pi")


def const(values: Tensor | np.ndarray | Iterable[Fraction | int] | Fraction | int) -> Node:
    if isinstance(values, Fraction | int):
        values = [values]
    return Node("const", (), values if isinstance(values, Tensor) else Tensor(values))


def as_node(value: Operand) -> Node:
    return value if isinstance(value, Node) else const(value)


def inputs(count: int) -> Node:
    return Node("input", (), int(count))


def weight(name: str, shape: Sequence[int], value: Node | None = None) -> Node:
    return Node("weight", () if value is None else (value,), (name, tuple(map(int, shape))))


def gather(parts: Sequence[Node], indices: np.ndarray | Iterable[int]) -> Node:
    """The chosen elements of the parts laid end to end."""
    chosen = np.array(indices if isinstance(indices, np.ndarray) else list(indices), dtype=np.int64).ravel()
    node = Node("gather", tuple(parts), chosen)
    if len(parts) > 1:
        return node
    (part,) = parts
    if np.array_equal(chosen, np.arange(part.size)):
        return part
    if part.op == "gather":
        return _gather_used(part.args, part.attr[chosen])
    return const(part.attr.take(chosen)) if part.op == "const" else node


def _gather_used(parts: Sequence[Node], indices: np.ndarray) -> Node:
    sizes = np.array([part.size for part in parts])
    owners = np.searchsorted(np.cumsum(sizes), indices, side="right")
    used = np.isin(np.arange(len(parts)), owners)
    dropped_before = np.cumsum(sizes * ~used)
    return gather([part for part, keep in zip(parts, used, strict=True) if keep], indices - dropped_before[owners])


def element(a: Node, index: int) -> Node:
    return gather([a], [index])


def concat(parts: Iterable[Operand]) -> Node:
    nodes = [as_node(part) for part in parts]
    if all(node.op == "const" for node in nodes):
        return const([value for node in nodes for value in node.attr.fractions])
    return gather(nodes, np.arange(sum(node.size for node in nodes)))


def broadcast(a: Node, size: int) -> Node:
    return a if a.size == size else gather([a], np.zeros(size, dtype=np.int64))


def _folded(a: Node, b: Node, operation: Callable[[Fraction, Fraction], Fraction]) -> Node | None:
    if a.op == b.op == "const" and max(a.size, b.size) <= 4096 and (a.size == b.size or 1 in (a.size, b.size)):
        size = max(a.size, b.size)
        values = list(map(operation, a.attr.fractions * (size // a.size), b.attr.fractions * (size // b.size)))
        if all(map(numbers.has_text, values)):
            return const(values)
    return None


def add(a: Operand, b: Operand) -> Node:
    a, b = as_node(a), as_node(b)
    if rational(a) == 0 or rational(b) == 0:
        return b if rational(a) == 0 else a
    return _folded(a, b, Fraction.__add__) or Node("add", (a, b))


def mul(a: Operand, b: Operand) -> Node:
    a, b = as_node(a), as_node(b)
    if rational(a) == 1 or rational(b) == 1:
        return b if rational(a) == 1 else a
    # Interval arithmetic knows that a square is not negative, but not that a * a is a square.
    return _folded(a, b, Fraction.__mul__) or (power(a, 2) if a == b else Node("mul", (a, b)))


def neg(a: Operand) -> Node:
    return mul(-1, a)


def sub(a: Operand, b: Operand) -> Node:
    return add(a, neg(b))


def div(a: Operand, b: Operand) -> Node:
    return mul(a, power(b, -1))


def add_all(terms: Iterable[Operand]) -> Node:
    return reduce(add, terms, const(0))


def power(base: Operand, exponent: Operand) -> Node:
    """base^exponent. Unless the exponent is a stored number, the base must be positive."""
    base, exponent = as_node(base), as_node(exponent)
    q = rational(exponent)
    if q is None:
        return apply("exp", mul(exponent, apply("log", base)))
    if q == 1 or (q > 0 and rational(base) in (0, 1)):
        return base
    node = Node("power", (base,), q)
    if base.op == "const" and q.denominator == 1 and base.size <= 4096 and (q >= 0 or all(base.attr.fractions)):
        bits = max(map(numbers.size_in_bits, base.attr.fractions)) * abs(q.numerator)
        limits.at_most(bits, limits.NUMBER_BITS * 2, "the number of bits in an exact power")
        return _folded(base, exponent, lambda value, n: value ** int(n)) or node
    return node


def sqrt(a: Operand) -> Node:
    return power(a, Fraction(1, 2))


def apply(name: str, a: Operand) -> Node:
    a = as_node(a)
    if name == "relu" and a.op == "const":
        return const([max(value, Fraction(0)) for value in a.attr.fractions])
    return Node("apply", (a,), name)


def where(condition: Operand, if_positive: Operand, otherwise: Operand) -> Node:
    node = Node("where", (as_node(condition), as_node(if_positive), as_node(otherwise)))
    test, *branches = node.args
    if test.op != "const":
        return node
    taken = np.array([value > 0 for value in test.attr.fractions] * (node.size // test.size))
    return _gather_used([broadcast(part, node.size) for part in branches], np.arange(node.size) + ~taken * node.size)


def maximum(a: Operand, b: Operand) -> Node:
    # With the constant outside the kink, enclosures lose nothing.
    moving, base = (b, a) if as_node(a).op == "const" else (a, b)
    return add(base, apply("relu", sub(moving, base)))


def minimum(a: Operand, b: Operand) -> Node:
    return neg(maximum(neg(a), neg(b)))


def matmul(a: Node, b: Node, shape: Sequence[int]) -> Node:
    """The product of a (p x q) and b (q x r), for shape = (p, q, r)."""
    p, q, r = map(int, shape)
    return Node("matmul", (a, b), (p, q, r))


def total(a: Node) -> Node:
    return a if a.size == 1 else matmul(a, const(np.ones(a.size)), (1, a.size, 1))


def call(argument: Node, outputs: int) -> Node:
    return Node("call", (argument,), int(outputs))


def diff(a: Node, index: int) -> Node:
    return Node("diff", (a,), int(index))
