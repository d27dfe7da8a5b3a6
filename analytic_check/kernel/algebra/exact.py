"""The graph on arrays of exact polynomials."""

import math
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction

import numpy as np

from analytic_check.backends.arrays import Array, ArrayInterpreter
from analytic_check.backends.precise import Precise, each
from analytic_check.errors import require
from analytic_check.kernel.algebra.functions import Algebra
from analytic_check.kernel.algebra.polynomials import Poly
from analytic_check.network import build
from analytic_check.network.graph import Node, rational, symbols_in, walk
from analytic_check.network.interpreter import trace
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Box

# Given a sum, or with True a function's argument, it may propose a polynomial to take away because that is zero.
Simplify = Callable[[Poly, bool], Poly | None]


def row(polynomials: Sequence[Poly]) -> Array:
    return np.fromiter(polynomials, dtype=object, count=len(polynomials))[None]


class Exact(ArrayInterpreter):
    """Its values are right if all the polynomials of `subtracted` are zero, so a rule makes those its premises."""

    def __init__(self, algebra: Algebra, simplify: Simplify) -> None:
        self.algebra, self._simplify = algebra, simplify
        self.subtracted: list[Poly] = []

    def const(self, tensor: Tensor) -> Array:
        self.algebra.spend(tensor.size)
        return row([self.algebra.lift(value) for value in tensor.fractions])

    def pi(self) -> Array:
        return row([self.algebra.pi])

    def add(self, a: Array, b: Array) -> Array:
        return each(lambda p: self._simplified(p, False), a + b)

    def dot(self, a: Array, b: Array) -> Array:
        if a.ndim == 3:
            return self.dot(a[0], b[0])[None]
        sums = [self.algebra.total(x * y for x, y in zip(r, c, strict=True) if x and y) for r in a for c in b.T]
        return row(sums).reshape(len(a), -1)

    def power(self, a: Array, exponent: Fraction) -> Array:
        whole = exponent.denominator == 1
        return each(lambda p: self.algebra.power(p if whole else self._simplified(p, True), exponent), a)

    def apply(self, name: str, a: Array) -> Array:
        return each(lambda p: getattr(self.algebra, name)(self._simplified(self.algebra.spelled_out(p), True)), a)

    def where(self, condition: Array, a: Array, b: Array) -> Array:
        return each(self.algebra.where, condition, a, b)

    def _simplified(self, p: Poly, is_argument: bool) -> Poly:
        if not (zero := self._simplify(p, is_argument)):
            return p
        require(zero is p or self.algebra.values.is_defined(zero), "what is taken away may be undefined")
        self.subtracted.append(zero)
        return p - zero


def symbols_for(f: Node, box: Box, cuts: Collection[Node], enclose: bool, algebra: Algebra) -> dict[Node, Array]:
    """Symbols for the input, the cuts and the weights without a value. With `enclose`, a cut's lie in its ball."""
    reals, x, cuts = algebra.values.reals, build.inputs(len(box)), {*cuts, *symbols_in(f)}
    sides = row([reals.nan if side.width == math.inf else reals.between(*side) for side in box])
    given = {x: row([algebra.symbol(r) if s.width else algebra.lift(s.lo) for r, s in zip(sides[0], box, strict=True)])}
    # A derivative carries 0 * g to keep the domain of g, and g itself need not be looked at.
    zeros = {node for node in walk(f) if node.op == "mul" and rational(node.args[0]) == 0}
    reached = [node for node in walk(f, stop=zeros | cuts) if node in zeros or node in cuts]
    balls = trace([node for node in reached if node not in zeros], Precise(reals, False), {x: sides}) if enclose else {}
    for node in reached:
        algebra.spend(node.size)
        if node in zeros:
            given[node] = row([algebra.lift(0)] * node.size)
        else:
            given[node] = row([algebra.symbol(ball) for ball in np.ravel(balls.get(node, [None] * node.size))])
    return given
