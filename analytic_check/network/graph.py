"""The graph: immutable nodes, each a flat vector of reals. Two nodes are equal when they are written alike.

| op       | args    | attr          | element i of the value                                            |
|----------|---------|---------------|-------------------------------------------------------------------|
| input    |         | n             | x[i]                                                              |
| const    |         | Tensor        | the stored number                                                 |
| pi       |         |               | pi                                                                |
| weight   | [value] | (name, shape) | a learned tensor: its stored value, or a symbol if it has none    |
| gather   | a...    | indices       | element indices[i] of the arguments laid end to end               |
| add, mul | a, b    |               | a[i] + b[i], a[i] * b[i]; an argument of size 1 is repeated       |
| matmul   | a, b    | (p, q, r)     | the p x r product of a (p x q) and b (q x r), all in row order    |
| power    | a       | Fraction      | a[i]^q; needs a[i] != 0 if q < 0, and a[i] >= 0 if q is no integer |
| apply    | a       | name          | a function of `PRIMITIVES` at a[i]                                |
| where    | c, a, b |               | a[i] if c[i] > 0, and b[i] otherwise; the other may be undefined  |
| call     | a       | k             | in a constraint: the network's k outputs at the input a           |
| diff     | a       | j             | in a constraint: the derivative of a[i] in x[j]                   |

An element is undefined where an element that it uses is, so 0 * log(-1) is undefined.
"""

import hashlib
import math
from collections.abc import Callable, Collection, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from analytic_check import limits
from analytic_check.errors import InputError
from analytic_check.network.primitives import PRIMITIVES
from analytic_check.network.tensor import Immutable, Tensor


class Node(Immutable):
    __slots__ = ("op", "args", "attr", "size", "is_constant", "digest", "_hash")
    op: str
    args: tuple["Node", ...]
    attr: Any
    size: int
    is_constant: bool  # it uses no input and no weight
    digest: bytes
    _hash: int

    def __init__(self, op: str, args: tuple["Node", ...] = (), attr: Any = None) -> None:
        size = _size(op, [arg.size for arg in args], attr)
        limits.at_most(size, limits.ELEMENTS, "the size of a tensor")
        is_constant = all(arg.is_constant for arg in args)
        # No rewrite looks inside a weight, so a variable there would escape every substitution.
        if op == "weight" and not is_constant:
            raise InputError(f"the value of {attr[0]!r} must be a constant")
        written = attr.astype("<i8").tobytes() if op == "gather" else _attr_bytes(attr)
        parts = [op.encode(), b":", hashlib.sha256(written).digest(), *(arg.digest for arg in args)]
        digest, put = hashlib.sha256(b"".join(parts)).digest(), object.__setattr__
        put(self, "op", op)
        put(self, "args", tuple(args))
        put(self, "attr", np.frombuffer(written, "<i8") if op == "gather" else attr)
        put(self, "size", size)
        put(self, "is_constant", is_constant and op not in ("input", "weight"))
        put(self, "digest", digest)
        put(self, "_hash", int.from_bytes(digest[:7], "little"))

    def __reduce__(self) -> tuple[Any, ...]:
        """As a list, since pickling a deep graph would overflow the stack."""
        places = {node: place for place, node in enumerate(walk(self))}
        return _rebuilt, ([(node.op, [places[arg] for arg in node.args], node.attr) for node in places],)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self.digest == other.digest

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return f"<{self.attr if self.op == 'apply' else self.op} of size {self.size}>"

    def with_args(self, args: Iterable["Node"]) -> "Node":
        args = tuple(args)
        return self if args == self.args else Node(self.op, args, self.attr)


def _rebuilt(rows: list[tuple[str, list[int], Any]]) -> Node:
    nodes: list[Node] = []
    for op, places, attr in rows:
        nodes.append(Node(op, tuple(nodes[place] for place in places), attr))
    return nodes[-1]


def _attr_bytes(attr: Any) -> bytes:
    hash(attr)  # refuses a list or an array, which could be changed afterwards
    return attr.digest if isinstance(attr, Tensor) else ascii(attr).encode()


def _size(op: str, sizes: list[int], attr: Any) -> int:
    match op, sizes:
        case ("input", []) | ("call", [_]) if attr > 0:
            return attr
        case "const", [] if attr.size:
            return attr.size
        case "pi", []:
            return 1
        case "weight", _ if min(attr[1], default=1) > 0 and sizes in ([], [math.prod(attr[1])]):
            return math.prod(attr[1])
        case "gather", [_, *_] if attr.ndim == 1 and attr.size and attr.min() >= 0 and attr.max() < sum(sizes):
            return attr.size
        case (("add" | "mul"), [_, _]) | ("where", [_, _, _]) if set(sizes) <= {1, max(sizes)}:
            return max(sizes)
        case "matmul", [a, b] if min(attr) > 0 and (a, b) == (attr[0] * attr[1], attr[1] * attr[2]):
            return attr[0] * attr[2]
        case "power", [a]:
            limits.at_most(math.ceil(abs(attr)), limits.POWER, "an exponent")
            limits.at_most(attr.denominator.bit_length(), limits.NUMBER_LENGTH, "the number of bits in an exponent")
            return a
        case "apply", [a] if attr in PRIMITIVES:
            return a
        case "diff", [a] if attr >= 0:
            return a
    raise InputError(f"malformed {op[:20]!r} operation on arguments of sizes {sizes[:5]}")


def walk(*roots: Node, stop: Collection[Node] = ()) -> list[Node]:
    """The distinct nodes under the roots, arguments first, without looking below those in `stop`."""
    return _walk(roots, stop) if stop else _whole_walk(roots).copy()


@lru_cache(maxsize=4)
def _whole_walk(roots: tuple[Node, ...]) -> list[Node]:
    return _walk(roots, ())


def _walk(roots: tuple[Node, ...], stop: Collection[Node]) -> list[Node]:
    order: list[Node] = []
    seen: set[bytes] = set()
    stack: list[tuple[Node, bool]] = [(root, False) for root in reversed(roots)]
    while stack:
        node, finished = stack.pop()
        if finished:
            order.append(node)
        elif node.digest not in seen:
            seen.add(node.digest)
            stack.append((node, True))
            if node not in stop:
                for arg in reversed(node.args):
                    stack.append((arg, False))
    return order


Rewriter = Callable[[Node, tuple[Node, ...]], Node]


def rewrite(root: Node, rule: Rewriter, stop: Collection[Node] = ()) -> Node:
    return rewrite_by_node(root, rule, stop)[root]


def rewrite_by_node(root: Node, rule: Rewriter, stop: Collection[Node] = ()) -> dict[Node, Node]:
    """Rebuild from the leaves up. The rule gets each old node and its new arguments, which are () in `stop`.

    A weight keeps its stored value as written: with another, it would no longer be the tensor that is learned.
    """
    new: dict[Node, Node] = {}
    for node in walk(root, stop=stop):
        args = () if node in stop else node.args if node.op == "weight" else tuple(new[arg] for arg in node.args)
        new[node] = rule(node, args)
    return new


def without_values(root: Node, tensors: Collection[str]) -> Node:
    """With symbols for the weights of these names."""
    return without_values_by_node(root, tensors)[root] if tensors else root


def without_values_by_node(root: Node, tensors: Collection[str]) -> dict[Node, Node]:
    def freed(node: Node, args: tuple[Node, ...]) -> Node:
        return node.with_args(() if node.op == "weight" and node.attr[0] in tensors else args)

    return rewrite_by_node(root, freed)


def substitute(root: Node, replacements: Mapping[Node, Node]) -> Node:
    if any(old.size != new.size for old, new in replacements.items()):
        raise InputError("a replacement has the wrong size")
    return rewrite(root, lambda node, args: replacements.get(node) or node.with_args(args), stop=replacements)


def dependents(order: Iterable[Node], is_source: Callable[[Node], bool]) -> set[Node]:
    """The nodes of a walk that are sources, or are computed from one."""
    found: set[Node] = set()
    for node in order:
        if is_source(node) or any(arg in found for arg in node.args):
            found.add(node)
    return found


def weights_of(*roots: Node) -> dict[str, Node]:
    found: dict[str, Node] = {}
    for node in walk(*roots):
        if node.op == "weight" and found.setdefault(node.attr[0], node) != node:
            raise InputError(f"two different tensors are named {node.attr[0]!r}")
    return found


def moving_nodes(order: list[Node]) -> set[Node]:
    """The nodes of a walk that depend on the input."""
    return dependents(order, lambda node: node.op == "input")


def first_reached(root: Node, cuts: Collection[Node]) -> list[Node]:
    """The cuts that the root reaches without passing through another, in the order of a walk."""
    return [node for node in walk(root, stop=cuts) if node in cuts]


def symbols_in(root: Node) -> list[Node]:
    """The weights that have no value."""
    return [node for node in walk(root) if node.op == "weight" and not node.args]


def products(order: Iterable[Node]) -> int:
    """About how many multiplications one evaluation takes."""
    return sum(math.prod(node.attr) if node.op == "matmul" else node.size for node in order)


def most_values(stored: int) -> int:
    """In a graph with so many stored numbers. A convolution uses each of them at every pixel."""
    return min(limits.GRAPH_ELEMENTS, limits.FREE_ELEMENTS + 256 * stored)


def check_size(*roots: Node) -> None:
    order = walk(*roots)
    limits.at_most(len(order), limits.NODES, "the number of operations in a graph")
    stored = sum(node.size for node in order if node.op == "const")
    limits.at_most(
        sum(node.size for node in order), most_values(stored), "the number of values that this graph computes"
    )
    most = min(limits.PRODUCTS, 4 * limits.FREE_ELEMENTS + 5000 * stored)
    limits.at_most(products(order), most, "the number of multiplications in this graph")


def rational(node: Node) -> Fraction | None:
    """The node's value if it is one stored number."""
    return node.attr.fractions[0] if node.op == "const" and node.size == 1 else None
