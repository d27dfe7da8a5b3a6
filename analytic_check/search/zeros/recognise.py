"""Guessing an exact description of a point from many of its digits. The kernel checks the guess."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import flint

from analytic_check import budget
from analytic_check.backends import reals
from analytic_check.backends.choice import AUTO
from analytic_check.backends.reals import Ball
from analytic_check.network import build
from analytic_check.network.build import PI
from analytic_check.network.graph import Node, dependents, substitute, walk
from analytic_check.network.lines import T
from analytic_check.theories.taylor import series

Pin = tuple[Node, Node]  # a function of the input, and the constant that it equals at the point

_MOST_PARTS = 40


def pins(functions: Sequence[Node], point: Fraction, bits: int) -> Iterator[Pin]:
    """Closed forms for the point, then for the value that some part of the functions has there."""
    order = [node for node in walk(*functions) if node.size == 1]
    moving = dependents(walk(*functions), lambda node: node == T)
    constants = [a for n in order if n in moving for a in n.args if a not in moving and a.op != "const" and a.size == 1]
    constants = list(dict.fromkeys([PI, *constants]))[:4]
    inner = [node.args[0] for node in order if node in moving and node.op == "apply"]
    outer = [node for node in order if node in moving and node.op in ("apply", "power")]
    for part in list(dict.fromkeys([T, *inner, *outer]))[:_MOST_PARTS]:
        budget.tick()
        with AUTO.reals.precision(bits):
            (jet,) = series.expand(part, AUTO.reals.exact(point), 2, AUTO.reals)
            forms = _Guesser(bits * 2 // 3, constants).closed_forms(jet[0]) if jet and reals.sign(jet[1]) else []
        for form in forms:
            if jet and part != T and jet[2].is_zero():
                start, end = (substitute(part, {T: build.const(t)}) for t in (0, 1))
                yield T, build.div(build.sub(form, start), build.sub(end, start))
            yield part, form


class _Guesser:
    def __init__(self, good_bits: int, constants: list[Node]) -> None:
        self.good_bits, self.constants = good_bits, constants

    def closed_forms(self, value: Ball) -> list[Node]:
        if (form := self._algebraic(value) or self._combination(value)) is not None:
            return [form]
        forms = []
        if value > 0 and (form := self._algebraic(value.log())):
            forms.append(build.apply("exp", form))
        if abs(value) < 200 and (form := self._algebraic(value.exp())):
            forms.append(build.apply("log", form))
        if abs(value) < 10**6 and (form := self._algebraic(value.tan())):
            turns = round(float((value - value.tan().atan()) / flint.arb.pi()))
            forms.append(build.add(build.apply("atan", form), build.mul(turns, PI)))
        if form := self._combination(value * value):
            forms.append(build.mul(reals.sign(value), build.sqrt(form)))
        return forms

    def _algebraic(self, value: Ball) -> Node | None:
        """A rational, a quadratic surd, or a root of one."""
        if not value.is_finite():
            return None
        if abs(value) < flint.arb(2) ** -self.good_bits:
            return build.const(0)
        for n in (1, 2, 3):
            if form := self._quadratic(abs(value) ** n):
                return build.mul(reals.sign(value), build.power(form, Fraction(1, n)))
        return None

    def _quadratic(self, value: Ball) -> Node | None:
        if (found := self._relation([value, flint.arb(1)])) and found[0] and found[1]:
            return build.const(Fraction(-found[1], found[0]))
        if (found := self._relation([value * value, value, flint.arb(1)])) and found[0] and found[2]:
            a, b, c = found
            side = reals.sign(2 * a * value + b)
            return build.div(build.add(-b, build.mul(side, build.sqrt(b * b - 4 * a * c))), 2 * a)
        return None

    def _combination(self, value: Ball) -> Node | None:
        """A rational combination of 1, pi and the functions' own constants."""
        basis = [build.const(1)]
        for constant in self.constants:
            jets = [series.expand(node, flint.arb(0), 0, AUTO.reals)[0] for node in (*basis, constant)]
            found = all(jets) and self._relation([value, *(jet[0] for jet in jets if jet)])
            if found and found[0]:
                parts = zip(found[1:], (*basis, constant), strict=True)
                return build.add_all(build.mul(Fraction(-k, found[0]), node) for k, node in parts if k)
            basis += [] if found or not all(jets) else [constant]
        return None

    def _relation(self, values: list[Ball]) -> list[int] | None:
        """Integers that combine the values to zero, and are far smaller than chance would allow."""
        largest = max(abs(value).mid() for value in values)
        scaled = [(value / largest * (1 << self.good_bits)).mid().floor().unique_fmpz() for value in values]
        rows = [[int(i == j) for j in range(len(values))] + [entry] for i, entry in enumerate(scaled)]
        shortest = [int(entry) for entry in flint.fmpz_mat(rows).lll().tolist()[0]]
        return shortest[:-1] if max(map(abs, shortest)).bit_length() * len(values) < 0.7 * self.good_bits else None
