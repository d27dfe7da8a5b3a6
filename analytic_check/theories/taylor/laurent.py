"""The graph on Laurent series at 0 with exact coefficients. A negative order comes only from a division by 0."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analytic_check.backends.arrays import Array
from analytic_check.errors import NotProved
from analytic_check.kernel import signs
from analytic_check.kernel.algebra.exact import Exact, row
from analytic_check.kernel.algebra.polynomials import Poly
from analytic_check.kernel.evaluation import signs_on
from analytic_check.network.calculus import is_partial, is_piecewise, needs_no_negative
from analytic_check.network.graph import Node, walk
from analytic_check.network.interpreter import step
from analytic_check.network.lines import T
from analytic_check.theories.taylor.jets import Jet, Jets
from analytic_check.theories.taylor.rules import ORIGIN

# The derivative, as a polynomial in the function's own value.
_SLOPES = {"tanh": np.array([1, 0, -1], dtype=object), "sigmoid": np.array([0, 1, -1], dtype=object)}


class TooShort(NotProved):
    """A cancellation used up the terms that were computed."""


class _Series(NamedTuple):
    """t^lowest times an analytic function, whose first `known` coefficients are those of the jet."""

    jet: Jet
    lowest: int
    known: int


class _ExactJets(Jets):
    """The recurrence for tanh and sigmoid multiplies long polynomials, where composing two series does not."""

    def __init__(self, exact: Exact, order: int) -> None:
        super().__init__(exact, order)
        self.algebra = exact.algebra

    def apply(self, name: str, a: Jet) -> Jet:
        if name not in _SLOPES:
            return super().apply(name, a)
        algebra, values = self.algebra, self.base.apply(name, a[0])[0]
        values = [algebra.named(y) if y and name == "tanh" else y for y in values]
        if not any(y.atoms() for y in values):
            return super().apply(name, a)
        result, growth, derivative = [row(values)], a[1:], np.array([0, 1], dtype=object)
        powers = [[algebra.lift(1), y] for y in values]
        # f(a) is the sum of f^(m)(a0) (a - a0)^m / m!, and `growth` is (a - a0)^m from order m on.
        for m in range(1, self.length if growth else 0):
            derivative = np.convolve(derivative[1:] * np.arange(1, m + 1, dtype=object), _SLOPES[name])
            factors = [Fraction(c, math.factorial(m)) for c in derivative]
            powers = [[*listed, listed[-1] * listed[1]] for listed in powers]
            scale = row([algebra.total(y * c for y, c in zip(ys, factors, strict=True) if c) for ys in powers])
            for k, part in enumerate(growth[: self.length - m], m):
                result[k : k + 1] = [result[k] + scale * part if k < len(result) else scale * part]
            growth = Jets(self.base, self.length - m - 2).mul(growth, a[1:])
        return result


class Laurent:
    """Its series hold near 0, except at 0 itself, if each of `zeros` is 0 and each of `demands` is met.

    `is_zero` proposes leading coefficients of a divisor to cancel; if it proposes none, each node is analytic at 0.
    """

    def __init__(self, exact: Exact, is_zero: Callable[[Poly], bool]) -> None:
        self._exact, self._is_zero = exact, is_zero
        self.symbols: dict[Node, list[Poly]] = {}  # for the weights without a value
        self.zeros: list[Poly] = []
        self.demands: list[tuple[Poly, bool]] = []  # it is not 0, and with True it is positive
        self.granted: list[tuple[Poly, bool]] = []  # demands that the signs of the graph meet for all weights

    def coefficients(self, root: Node, count: int, extra: int, renamed: Callable[[Node, Poly], Poly]) -> list[Array]:
        """The first Taylor coefficients, from `extra` more terms. `renamed` must keep a polynomial's value."""
        jets = _ExactJets(self._exact, count + extra - 1)
        series = {T: _Series(jets.variable(jets.number(0)), 0, jets.length)}
        guarded = {node for node in walk(root) if is_partial(node) or is_piecewise(node)}
        flags = signs_on(root, (ORIGIN,), smooth=False) if guarded else {}
        for node in (node for node in walk(root) if node != T):
            args, lowest = self._aligned(node, [series[arg] for arg in node.args], jets)
            if node in guarded:
                safe = (signs.POSITIVE,) if needs_no_negative(node) else (signs.POSITIVE, signs.NEGATIVE)
                for p, flag in zip(args[0].jet[0][0], flags[node.args[0]], strict=True):
                    # Beside a pole in another element, the first coefficient is not the value that the flag is about.
                    is_granted = flag in safe and not args[0].lowest
                    (self.granted if is_granted else self.demands).append((p, needs_no_negative(node)))
            is_symbol = node.op == "weight" and not args
            if is_symbol and node not in self.symbols:
                self.symbols[node] = [self._exact.algebra.symbol() for _ in range(node.size)]
            jet = [row(self.symbols[node])] if is_symbol else step(jets, node, [arg.jet for arg in args])
            known = min((arg.known for arg in args), default=jets.length)
            series[node] = _Series([row([renamed(node, p) for p in part[0]]) for part in jet[:known]], lowest, known)
        return jets.filled(self._from(series[root], 0, jets, count).jet, count)[:count]

    def _aligned(self, node: Node, args: list[_Series], jets: Jets) -> tuple[list[_Series], int]:
        """The arguments in a form in which the operation acts on their jets, and the lowest order of its result."""
        if node.op in ("mul", "matmul"):
            return args, sum(arg.lowest for arg in args)
        if node.op == "power" and node.attr.denominator == 1:
            (base,) = args
            while node.attr < 0 and all(map(self._is_zero, base.jet[0][0])):
                base = self._from(base, base.lowest + 1, jets)
            return [base], base.lowest * int(node.attr)
        lowest = min(arg.lowest for arg in args) if node.op in ("add", "gather") else 0
        return [self._from(arg, lowest, jets) for arg in args], lowest

    def _from(self, a: _Series, lowest: int, jets: Jets, wanted: int = 1) -> _Series:
        """The same series, written from another order, with at least the wanted number of known terms."""
        shift = lowest - a.lowest
        self.zeros += [p for part in a.jet[: max(shift, 0)] for p in part[0]]
        if a.known - shift < wanted:
            raise TooShort("too few terms are left after the cancellation")
        if shift < 0:
            zeros = jets.filled(a.jet[:1], 1 + min(-shift, jets.length))[1:]
            return _Series((zeros + a.jet)[: jets.length], lowest, min(a.known - shift, jets.length))
        return _Series(jets.filled(a.jet, shift + 1)[shift:], lowest, a.known - shift)
