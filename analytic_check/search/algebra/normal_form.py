"""The exact algebra's normal form of a graph, and the way back from it to a graph."""

from collections.abc import Collection
from fractions import Fraction

from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.zero_test import Simplifier
from analytic_check.errors import NotProved
from analytic_check.kernel import Algebra, Exact, Monomial, Poly, Rational, symbols_for
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run
from analytic_check.numbers import Box

_STEPS = 400_000


class NormalForm(Algebra):
    """Use it inside `reals.precision`. With `keep_waves`, sines and cosines stay whole and all atoms are real."""

    def __init__(self, h: Node, box: Box, cuts: Collection[Node], enclose: bool, keep_waves: bool) -> None:
        super().__init__(AUTO.reals, _STEPS)
        self.keep_waves = keep_waves
        self._waves: dict[tuple, Poly] = {}
        self._sources: dict[int, tuple[Node, int]] = {}
        given = symbols_for(h, box, cuts, enclose, self)
        for node, symbols in given.items():
            self._sources |= {atom: (node, i) for i, symbol in enumerate(symbols[0]) for atom in symbol.atoms()}
        self.polynomials: list[Poly] = list(run(h, Exact(self, Simplifier()), given)[0])

    def sin(self, p: Poly) -> Poly:
        return self._wave("sin", p) if self.keep_waves else super().sin(p)

    def cos(self, p: Poly) -> Poly:
        return self._wave("cos", p) if self.keep_waves else super().cos(p)

    def erfc(self, p: Poly) -> Poly:
        # On the side where erfc is small, so that a saturated value is not 2 minus nearly 2.
        sign = self.values.sign(p)
        return super().erfc(p) if not sign else self.function("erfc", p) if sign > 0 else 2 - self.erfc(-p)

    def _wave(self, name: str, p: Poly) -> Poly:
        if (name, p.key()) not in self._waves:
            symbol = self._waves[name, p.key()] = self.symbol(self.values.reals.apply(name, self.values.of(p).re))
            self._sources[max(symbol.atoms())] = build.apply(name, self.graph_of(p)), 0
        return self._waves[name, p.key()]

    def cleared(self, p: Poly) -> tuple[Poly, dict[int, Rational]]:
        """(numerator, m) with p = numerator * m, where the numerator has no whole power of a sum left."""
        outside: dict[int, Rational] = {}
        while sums := {a for m in p.terms for a, e in m if self.atoms[a].kind == "sum" and not 0 < e < 1}:
            top = max(sums)
            parts, body = p.collect(top), self.atoms[top].body
            lowest = min(0, min(parts) // 1)
            outside[top] = lowest
            p = self.total(
                self.expanded_product(part * self.term({top: e % 1}), self.expanded_power(body, int(e // 1 - lowest)))
                for e, part in parts.items()
            )
        return p, {atom: e for atom, e in outside.items() if e}

    def graph_of(self, p: Poly) -> Node:
        """Raises NotProved for a polynomial with complex atoms."""
        self.spend(len(p))
        rows: dict[Node, list[Rational]] = {}
        terms = []
        for m, c in sorted(p.terms.items()):
            if len(m) == 1 and m[0][1] == 1 and m[0][0] in self._sources:
                node, i = self._sources[m[0][0]]
                rows.setdefault(node, [0] * node.size)[i] = c
            else:
                terms.append(build.mul(Fraction(c), self._monomial(m)))
        for node, row in rows.items():
            terms.append(
                build.mul(row[0], node) if node.size == 1 else build.matmul(build.const(row), node, (1, node.size, 1))
            )
        return build.add_all(terms)

    def _monomial(self, m: Monomial) -> Node:
        if not all(self.atoms[a].real for a, _ in m):
            raise NotProved("the normal form is not real")
        exponent = self.total(self.atoms[a].body * e for a, e in m if self.atoms[a].kind == "exp")
        product = build.apply("exp", self.graph_of(exponent)) if exponent else build.const(1)
        for a, e in m:
            if self.atoms[a].kind != "exp":
                product = build.mul(product, build.power(self._atom(a), e))
        return product

    def _atom(self, index: int) -> Node:
        atom = self.atoms[index]
        if index in self._sources:
            return build.element(*self._sources[index])
        if atom.body is None:
            if atom.kind != "pi":
                raise NotProved("the normal form has a part that is not written out")
            return build.PI
        body = self.graph_of(atom.body)
        if atom.kind in ("sum", "root"):
            return body
        return build.where(body, 1, 0) if atom.kind == "above" else build.apply(atom.kind, body)
