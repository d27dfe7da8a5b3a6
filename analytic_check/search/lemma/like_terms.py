"""Terms as polynomials in their variables and function values, so that like terms can be told without a proof.

Unlike the exact algebra's normal form, this keeps tanh(t) whole, as a lemma about tanh does.
"""

from collections.abc import Hashable, Iterable
from fractions import Fraction
from functools import reduce
from math import comb

from analytic_check import budget
from analytic_check.network import build
from analytic_check.network.activations import absolute
from analytic_check.network.calculus import has_corner
from analytic_check.network.graph import Node, walk
from analytic_check.search.lemma.terms import SYMMETRIES

Monomial = tuple[tuple[int, Fraction | int], ...]  # places of atoms, in order, with their exponents
Form = dict[Monomial, Fraction]

_MOST_TERMS = 400


def constant(value: Fraction | int) -> Form:
    return {(): Fraction(value)} if value else {}


def total(*terms: tuple[Fraction | int, Form]) -> Form:
    """The sum of these multiples."""
    return _collected((m, factor * c) for factor, form in terms for m, c in form.items())


def product(a: Form, b: Form) -> Form:
    return _collected((times(m, n), c * d) for m, c in a.items() for n, d in b.items())


def times(m: Monomial, n: Monomial, exponent: Fraction | int = 1) -> Monomial:
    """m*n^exponent"""
    powers = dict(m)
    for atom, e in n:
        powers[atom] = powers.get(atom, 0) + e * exponent
    # A Fraction is slow to hash.
    return tuple(sorted((atom, e.numerator if e.denominator == 1 else e) for atom, e in powers.items() if e))


def _collected(terms: Iterable[tuple[Monomial, Fraction]]) -> Form:
    form: Form = {}
    for m, c in terms:
        form[m] = form[m] + c if m in form else c
    return {m: c for m, c in form.items() if c}


def key(form: Form) -> Hashable:
    return frozenset(form.items())


class Forms:
    def __init__(self) -> None:
        self.atoms: list[Node] = []
        self.kinks: set[int] = set()  # the places of those that are absolute values
        self._places: dict[Hashable, int] = {}
        self._known: dict[Node, list[Form]] = {}

    def of(self, root: Node) -> Form:
        """Of the first element. The form must not be changed."""
        if root not in self._known:
            for node in walk(root, stop=self._known):
                if node not in self._known:
                    self._known[node] = self._elements(node, [self._known[arg] for arg in node.args])
        return self._known[root][0]

    def monomials(self, *roots: Node) -> list[Monomial]:
        """Those of the roots, and those under their absolute values."""
        return list(dict.fromkeys(m for node in (*roots, *filter(has_corner, walk(*roots))) for m in self.of(node)))

    def graph(self, form: Form) -> Node:
        return build.add_all(build.mul(c, self.monomial_graph(m)) for m, c in form.items())

    def monomial_graph(self, m: Monomial) -> Node:
        return reduce(build.mul, (build.power(self.atoms[atom], e) for atom, e in m), build.const(1))

    def _elements(self, node: Node, args: list[list[Form]]) -> list[Form]:
        budget.tick()
        if node.op == "const":
            return list(map(constant, node.attr.fractions))
        if node.op == "gather":
            flat = [form for arg in args for form in arg]
            return [flat[i] for i in node.attr]
        if node.op not in ("add", "mul", "power", "apply"):
            return [self._atom((node, i), build.element(node, i)) for i in range(node.size)]
        return [self._element(node, i, *(arg[i % len(arg)] for arg in args)) for i in range(node.size)]

    def _element(self, node: Node, index: int, *args: Form) -> Form:
        if node.op == "add":
            return total((1, args[0]), (1, args[1]))
        if node.op == "mul":
            value = build.element(node, index)
            return product(*args) if len(args[0]) * len(args[1]) <= _MOST_TERMS else self._atom(value, value)
        if node.op == "power":
            return self._power(build.element(node.args[0], index), args[0], node.attr)
        return self._applied(node.attr, build.element(node.args[0], index), args[0])

    def _atom(self, name: Hashable, value: Node, exponent: Fraction = Fraction(1)) -> Form:
        if (place := self._places.setdefault(name, len(self.atoms))) == len(self.atoms):
            self.atoms.append(value)
        return {times((), ((place, exponent),)): Fraction(1)}

    def _power(self, base: Node, form: Form, exponent: Fraction) -> Form:
        if len(form) == 1 and abs(exponent) <= _MOST_TERMS:
            ((m, c),) = form.items()
            if exponent.denominator == 1 or (c == 1 and [e for _, e in m] == [1]):
                return {times((), m, exponent): c**exponent.numerator}
        if (
            exponent.denominator == 1
            and 0 <= exponent < _MOST_TERMS
            and comb(len(form) + int(exponent), len(form)) <= _MOST_TERMS
        ):
            return reduce(product, [form] * int(exponent), constant(1))
        return self._atom(key(form), base, exponent)

    def _applied(self, name: str, t: Node, argument: Form) -> Form:
        value = build.apply(name, t)
        lead = argument[max(argument)] if argument else Fraction(0)
        if name == "exp":
            factors = (self._atom((name, m), build.apply(name, self.monomial_graph(m)), c) for m, c in argument.items())
            return reduce(product, factors, constant(1))
        if name == "relu":
            if set(argument) <= {()}:
                return constant(max(lead, Fraction(0)))
            # As (abs(t) + t)/2, so that a power of an absolute value is one monomial.
            atom = self._atom((name, key(total((1 / lead, argument)))), build.div(absolute(t), abs(lead)))
            self.kinks.update(place for m in atom for place, _ in m)
            return total((abs(lead) / Fraction(2), atom), (Fraction(1, 2), argument))
        sign, shift = SYMMETRIES.get(name, (0, 0))
        if not argument and sign < 0:
            return constant(Fraction(shift, 2))
        if lead >= 0 or not sign:
            return self._atom((name, key(argument)), value)
        atom = self._atom((name, key(total((-1, argument)))), build.mul(sign, build.sub(value, shift)))
        return total((sign, atom), (shift, constant(1)))
