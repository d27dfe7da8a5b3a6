"""Numbering the elements of a graph, so that two with one number are equal wherever both are defined.

Two elements get one number if the same operation makes them from the same numbers. The order does not count in a sum,
a product, the terms of a product of matrices, or a maximum of any length. Opposite numbers stand for opposite values,
and 0 for zero.
"""

import hashlib
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from analytic_check.backends.arrays import Array
from analytic_check.kernel.algebra.exact import row
from analytic_check.kernel.algebra.functions import Algebra
from analytic_check.network import build
from analytic_check.network.graph import Node, symbols_in, walk
from analytic_check.network.interpreter import Shape, trace
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Box

_ONE = 1
_PER_STEP, _TERMS_PER_STEP = 4, 200  # elements, and terms of a product of matrices, in one step of exact algebra


class Numbering:
    def __init__(self, algebra: Algebra) -> None:
        self._algebra = algebra
        self._numbers: dict[Hashable, int] = {("const", 1): _ONE}
        self._keys: list[Any] = [None, ("const", 1)]

    def _number(self, *key: Hashable) -> int:
        if (number := self._numbers.setdefault(key, len(self._keys))) == len(self._keys):
            self._keys.append(key)
        return number

    def _parts(self, number: int, kind: str) -> tuple[Any, ...]:
        """What the element is made from, if it is of that kind."""
        return self._keys[number][1:] if number > 0 and self._keys[number][0] == kind else ()

    def _each(self, function: Callable[..., int], *arguments: Iterable[Any]) -> np.ndarray:
        columns = [column.tolist() for column in np.broadcast_arrays(*map(np.asarray, arguments))]
        self._algebra.spend(len(columns[0]) // _PER_STEP)
        return np.fromiter(map(function, *columns), np.int64)

    def variable(self, node: Node) -> np.ndarray:
        return self._each(lambda i: self._number("variable", node.digest, i), range(node.size))

    def const(self, tensor: Tensor) -> np.ndarray:
        values = tensor.nearest if tensor.is_float else np.array(tensor.fractions, object)
        return self._each(lambda value: self._number("const", abs(value)) * ((value > 0) - (value < 0)), values)

    def pi(self) -> np.ndarray:
        return np.array([self._number("pi")])

    def gather(self, parts: Sequence[np.ndarray], indices: np.ndarray) -> np.ndarray:
        return np.concatenate(parts)[indices]

    def add(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return self._each(self._sum, a, b)

    def _sum(self, a: int, b: int) -> int:
        """a + relu(c - a) is the maximum of a and c."""
        if not (a and b and a + b):
            return a + b
        for argument in self._parts(b, "relu"):
            if -a in (terms := self._parts(argument, "add")):
                c = sum(terms) + a
                members = {*(self._parts(a, "max") or [a]), *(self._parts(c, "max") or [c])}
                if len(members) > 64:
                    self._algebra.spend(len(members) // 64)
                return self._number("max", *sorted(members))
        return self._number("add", min(a, b), max(a, b))

    def mul(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        sizes = np.minimum(abs(a), abs(b)), np.maximum(abs(a), abs(b))
        return np.sign(a * b) * self._each(lambda u, v: v if u == _ONE else self._number("mul", u, v), *sizes)

    def matmul(self, a: np.ndarray, b: np.ndarray, shape: Shape) -> np.ndarray:
        """An element is known by the digest of its sorted terms. The limit of steps keeps numbers below 2^31."""
        (p, q, r), numbers = shape, []
        columns = np.ascontiguousarray(b.reshape(q, r).T)
        for line in a.reshape(p, q):
            self._algebra.spend(q * r // _TERMS_PER_STEP + r // _PER_STEP)
            u, v = abs(line), abs(columns)
            terms = np.sort(np.sign(line * columns) * (np.minimum(u, v) << 32 | np.maximum(u, v)))
            numbers += [self._number("matmul", hashlib.sha256(t).digest()) if t[0] or t[-1] else 0 for t in terms]
        return np.array(numbers)

    def power(self, a: np.ndarray, exponent: Fraction) -> np.ndarray:
        kind = f"power {exponent}"
        return self._each(lambda u: self._number(kind, u), a if exponent % 2 else abs(a))

    def apply(self, name: str, a: np.ndarray) -> np.ndarray:
        return self._each(lambda u: self._number(name, u), a)

    def where(self, condition: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return self._each(lambda *parts: self._number("where", *parts), condition, a, b)


def shared_symbols(f: Node, box: Box, cuts: Collection[Node], algebra: Algebra) -> dict[Node, Array]:
    """Symbols for the input, the cuts and the weights without a value: one for all elements with the same number."""
    numbering, leaves = Numbering(algebra), [build.inputs(len(box)), *symbols_in(f)]
    variables = {leaf: numbering.variable(leaf) for leaf in leaves}
    numbers = variables | trace(list(cuts), numbering, variables)
    listed = {node: numbers[node].tolist() for node in (*leaves, *cuts)}
    # Only what stands above the cuts needs a symbol.
    listed = {node: listed[node] for node in walk(f, stop=listed) if node in listed}
    symbols = {
        n: algebra.symbol() if n else algebra.lift(0)
        for n in sorted({abs(n) for each in listed.values() for n in each})
    }
    return {node: row([symbols[n] if n > 0 else -symbols[-n] for n in each]) for node, each in listed.items()}
