"""Functions as quotients of polynomials, in their variables and in the other functions that they apply."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import flint

from analytic_check import budget
from analytic_check.errors import NotProved, require
from analytic_check.network import build
from analytic_check.network.graph import Node, rational, walk
from analytic_check.search.exact_matrices import fraction
from analytic_check.search.lemma.terms import SYMMETRIES, product

Polynomial = Any  # flint.fmpq_mpoly
_MOST_TERMS, _MOST_POWER = 3000, 40


def exact(value: Fraction | int) -> flint.fmpq:
    return flint.fmpq(value.numerator, value.denominator)


def _is_rational(node: Node) -> bool:
    is_whole_power = node.op == "power" and node.attr.denominator == 1 and abs(node.attr) <= _MOST_POWER
    return node.size == 1 and (node.op in ("add", "mul", "const") or is_whole_power)


def _generator(node: Node) -> Node:
    is_root = node.op == "power" and node.attr.denominator > 1 and abs(node.attr.numerator) <= _MOST_POWER
    return build.power(node.args[0], Fraction(1, node.attr.denominator)) if is_root else node


class Quotients:
    """`generators` are the parts that are no sums, products or whole powers."""

    def __init__(self, functions: Sequence[Node]) -> None:
        order = [node for node in walk(*functions) if node.size == 1]
        self.generators = list(dict.fromkeys(_generator(node) for node in order if not _is_rational(node)))
        self.ring = flint.fmpq_mpoly_ctx.get(("g", max(len(self.generators), 1)))
        self.symbols = dict(zip(self.generators, self.ring.gens(), strict=False))
        self.one = self.ring.constant(1)
        self._quotients: dict[Node, tuple[Polynomial, Polynomial]] = {}
        self._applied: dict[tuple[Any, str], Polynomial] = {}

    def of(self, f: Node) -> tuple[Polynomial, Polynomial]:
        """Numerator and denominator, in lowest terms."""
        for node in walk(f, stop=self._quotients):
            if node not in self._quotients and node.size == 1:
                budget.tick()
                numerator, denominator = self._quotient(node)
                require(denominator and len(numerator) + len(denominator) <= _MOST_TERMS, "it is too long to expand")
                common = numerator.gcd(denominator) * denominator.leading_coefficient()
                self._quotients[node] = numerator / common, denominator / common
        return self._quotients[f]

    def _quotient(self, node: Node) -> tuple[Polynomial, Polynomial]:
        if (value := rational(node)) is not None:
            return self.one * exact(value), self.one
        if _is_rational(node) and node.op != "power":
            (a, b), (c, d) = (self._quotients[arg] for arg in node.args)
            return (a * d + b * c if node.op == "add" else a * c), b * d
        if _is_rational(node) or _generator(node) != node:
            a, b = self._quotients[node.args[0]] if _is_rational(node) else self._of_generator(_generator(node))
            n = node.attr.numerator
            require(max(len(a), len(b)) ** min(abs(n), 3) < 10**6, "it is too long to expand")
            return (a**n, b**n) if n >= 0 else (b**-n, a**-n)
        return self._of_generator(node)

    def _of_generator(self, node: Node) -> tuple[Polynomial, Polynomial]:
        """One function of equal or opposite arguments gets one symbol."""
        if node not in self.symbols:
            raise NotProved("the function has a part that is new")
        if node.op not in ("apply", "power"):
            return self.symbols[node], self.one
        a, b = self._quotients[node.args[0]]
        if (other := self._applied.get((node.attr, f"{-a}/{b}"))) is not None and a:
            if node.attr in SYMMETRIES:
                sign, shift = SYMMETRIES[node.attr]
                return sign * other + shift, self.one
            if node.attr == "exp":
                return self.one, other
        return self._applied.setdefault((node.attr, f"{a}/{b}"), self.symbols[node]), self.one

    def graph(self, p: Polynomial) -> Node:
        return build.add_all(
            product([fraction(c), *(build.power(g, int(e)) for g, e in zip(self.generators, row, strict=False) if e)])
            for row, c in p.terms()
        )

    def occurring(self, *polynomials: Polynomial) -> list[Node]:
        return [g for i, g in enumerate(self.generators) if any(p.degrees()[i] > 0 for p in polynomials)]

    def coefficients(self, p: Polynomial, generator: Node) -> list[Polynomial]:
        """Of each power of the generator, from the constant up."""
        place = self.generators.index(generator)
        parts: list[dict] = [{} for _ in range(max(int(p.degrees()[place]), 0) + 1)]
        for row, c in p.terms():
            parts[row[place]][(*row[:place], 0, *row[place + 1 :])] = c
        return list(map(self.ring.from_dict, parts))


@lru_cache(maxsize=512)
def affine_in(f: Node, variable: Node) -> tuple[Node, Node] | None:
    """(a, r) with f = a (variable - r), where neither depends on the variable."""
    view = Quotients([f])
    try:
        numerator, denominator = view.of(f)
    except NotProved:
        return None
    inside = [g for g in view.occurring(numerator, denominator) if variable in walk(g)]
    if inside != [variable] or variable in view.occurring(denominator):
        return None
    constant, *higher = view.coefficients(numerator, variable)
    if len(higher) != 1:
        return None
    slope = higher[0]
    root = view.graph(-constant / slope) if slope.is_constant() else build.div(view.graph(-constant), view.graph(slope))
    return build.div(view.graph(slope), view.graph(denominator)), root
