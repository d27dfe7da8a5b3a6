"""Sums of monomials in atoms, with rational coefficients and rational exponents.

An atom is a symbol, a constant, or a function of a polynomial in earlier atoms:

| kind             | atom^q means                                       |
|------------------|----------------------------------------------------|
| symbol, pi       | the power; a q that is no integer needs atom >= 0  |
| sum              | body^q, likewise                                   |
| root             | body^q for a positive integer body, with 0 < q < 1 |
| turn             | exp(i pi q), with 0 < q < 1                        |
| exp              | exp(q body), where the body is one monomial        |
| log, atan, erfc  | the power of that function of the body             |
| relu, above      | the power of max(body, 0), or of [body > 0]        |

Exponents add in every row, so exp(a) exp(b) = exp(a + b) needs no rule.
"""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from types import MappingProxyType
from typing import Any

from analytic_check import budget, limits
from analytic_check.errors import NotProved, require
from analytic_check.numbers import size_in_bits

Rational = Fraction | int
Monomial = tuple[tuple[int, Rational], ...]  # (atom, exponent), sorted by atom
TURN, PI = 0, 1
NEVER_ZERO = ("turn", "pi", "root", "exp")


class TooHard(NotProved):
    pass


@dataclass(frozen=True)
class Atom:
    kind: str
    body: Any = None
    real: bool = True
    positive: bool = False  # wherever it is defined
    total: bool = True  # defined for all values of the symbols
    ball: Any = None  # that a symbol lies in


def plain(value: Rational) -> Rational:
    """Integers hash and multiply far faster than fractions."""
    return value.numerator if value.denominator == 1 else value


class Poly:
    """It cannot be changed. Outside this package, make one with `Ring.of_terms`."""

    __slots__ = ("_ring", "_terms")

    def __init__(self, ring: "Ring", terms: dict[Monomial, Rational]) -> None:
        self._ring, self._terms = ring, terms

    @property
    def ring(self) -> Any:
        return self._ring

    @property
    def terms(self) -> Mapping[Monomial, Rational]:
        return MappingProxyType(self._terms)

    def __len__(self) -> int:
        return len(self._terms)

    def __add__(self, other: "Poly | Rational") -> "Poly":
        return self._ring.total([self, self._ring.lift(other)])

    def __neg__(self) -> "Poly":
        return Poly(self._ring, {m: -c for m, c in self._terms.items()})

    def __sub__(self, other: "Poly | Rational") -> "Poly":
        return self + -other

    def __rsub__(self, other: Rational) -> "Poly":
        return -self + other

    def __mul__(self, other: "Poly | Rational") -> "Poly":
        return self._ring.product(self, self._ring.lift(other))

    __radd__, __rmul__ = __add__, __mul__

    def key(self) -> frozenset:
        return frozenset(self._terms.items())

    def atoms(self) -> set[int]:
        return {atom for m in self._terms for atom, _ in m}

    def rational(self) -> Fraction | None:
        return Fraction(self._terms.get((), 0)) if len(self) == (() in self._terms) else None

    def lead(self) -> Monomial:
        """The least monomial, in an order that multiplying by a monomial keeps."""
        periodic = self._ring.periodic

        def order(m: Monomial) -> tuple:
            return [*((1, -a, e) if e > 0 else (-1, a, e) for a, e in m if a not in periodic), (0,)], m

        return min(self._terms, key=order)

    def exponents(self, atom: int) -> set[Rational]:
        return {dict(m).get(atom, 0) for m in self._terms}

    def is_polynomial_in(self, atom: int) -> bool:
        return all(e >= 0 and e.denominator == 1 for e in self.exponents(atom))

    def coefficients(self, atoms: Collection[int]) -> dict[Monomial, "Poly"]:
        """Of each product of powers of these atoms."""
        if not atoms:
            return {(): self}
        self._ring.spend(len(self))
        parts: dict[Monomial, dict[Monomial, Rational]] = {}
        for m, c in self._terms.items():
            product = tuple([pair for pair in m if pair[0] in atoms])
            parts.setdefault(product, {})[tuple([pair for pair in m if pair[0] not in atoms]) if product else m] = c
        return {product: Poly(self._ring, terms) for product, terms in parts.items()}

    def collect(self, atom: int) -> dict[Rational, "Poly"]:
        """The coefficient of each power of an atom."""
        return {m[0][1] if m else 0: part for m, part in self.coefficients({atom}).items()}


class Ring:
    """The table of atoms, and the ring operations. It counts its steps, so no input makes it work without end."""

    def __init__(self, steps: int = limits.ALGEBRA_STEPS) -> None:
        self._atoms = {TURN: Atom("turn", real=False), PI: Atom("pi", positive=True)}
        self._periodic: dict[int, int] = {TURN: -1}  # atoms whose first power is this integer
        self._known: dict[tuple, int] = {}
        self.atoms, self.periodic = MappingProxyType(self._atoms), MappingProxyType(self._periodic)
        self.known, self.steps_left = MappingProxyType(self._known), steps

    def spend(self, steps: int) -> None:
        self.steps_left -= steps + 1
        if self.steps_left < 0:
            raise TooHard("the exact algebra passed its limit of steps")
        if steps > 50 or self.steps_left % 64 == 0:
            budget.tick()

    def _add_atom(self, atom: Atom) -> int:
        self.spend(1)
        self._atoms[index := len(self._atoms)] = atom
        return index

    def intern(self, kind: str, body: Poly) -> int:
        self.spend(len(body))
        key = kind, body.key()
        if key not in self.known:
            require(kind != "root" or _is_natural(body.rational()), "a root is that of a positive integer")
            real = kind not in ("sum", "exp") or all(self.atoms[a].real for a in body.atoms())
            positive = real if kind == "exp" else kind == "erfc" or (kind in ("sum", "root") and self.is_positive(body))
            total = self.is_total(body) and (kind != "log" or self.is_positive(body))
            self._known[key] = self._add_atom(Atom(kind, body, real, positive, total))
            if kind == "root":
                self._periodic[self.known[key]] = int(body._terms[()])
        return self.known[key]

    def is_positive(self, p: Poly) -> bool:
        return bool(p) and all(c > 0 for c in p._terms.values()) and all(self.atoms[a].positive for a in p.atoms())

    def is_total(self, p: Poly) -> bool:
        def total(atom: Atom, e: Rational) -> bool:
            return atom.total and (atom.positive or atom.kind in NEVER_ZERO or (e > 0 and e.denominator == 1))

        return all(total(self.atoms[a], e) for m in p._terms for a, e in m)

    def lift(self, value: Poly | Rational) -> Poly:
        return value if isinstance(value, Poly) else Poly(self, {(): plain(value)} if value else {})

    def of_terms(self, terms: Mapping[Monomial, Rational]) -> Poly:
        self.spend(len(terms))
        total: dict[Monomial, Rational] = {}
        for m, c in terms.items():
            if c:
                reduced, factor = self._reduced(dict(m))
                _accumulate(total, reduced, plain(c if factor == 1 else c * factor))
        return Poly(self, total)

    def exponent_of(self, exponentials: Monomial) -> Poly:
        return self.total(self.atoms[a].body * e for a, e in exponentials)

    def term(self, exponents: Mapping[int, Rational], coefficient: Rational = 1) -> Poly:
        m, factor = self._reduced(exponents)
        return Poly(self, {m: plain(coefficient * factor)})

    def _reduced(self, exponents: Mapping[int, Rational]) -> tuple[Monomial, Rational]:
        if self._periodic.keys().isdisjoint(exponents):
            return tuple(sorted([(a, e if type(e) is int else plain(e)) for a, e in exponents.items() if e])), 1
        pairs, factor = [], Fraction(1)
        for atom, e in sorted(exponents.items()):
            if atom in self._periodic and (whole := math.floor(e)):
                factor *= self.rational_power(self.periodic[atom], whole)
                e -= whole
            if e:
                pairs.append((atom, plain(e)))
        return tuple(pairs), factor

    def rational_power(self, base: Rational, n: int) -> Rational:
        if abs(base) == 1:
            return base if n % 2 else 1
        if size_in_bits(base) * abs(n) > 4 * limits.NUMBER_BITS:
            raise TooHard("an exact power is too large")
        self.spend(size_in_bits(base) * abs(n) // 100)
        return plain(Fraction(base) ** n)

    def total(self, parts: Iterable[Poly]) -> Poly:
        terms: dict[Monomial, Rational] = {}
        for part in parts:
            self.spend(len(part) // (1 if terms else 8))
            if not terms:
                terms = dict(part._terms)
                continue
            for m, c in part._terms.items():
                _accumulate(terms, m, c)
        return Poly(self, terms)

    def product(self, a: Poly, b: Poly) -> Poly:
        return self.expanded_product(a, b)

    def expanded_product(self, a: Poly, b: Poly) -> Poly:
        terms: dict[Monomial, Rational] = {}
        if a and b:
            bits = sum(max(map(size_in_bits, p._terms.values())) for p in (a, b))
            length = sum(max(map(len, p._terms)) for p in (a, b))
            self.spend(len(a) * len(b) * (1 + length // 4 + (bits // 1500) ** 2))
        for m, c in a._terms.items():
            for n, d in b._terms.items():
                # A product of fractions costs two greatest common divisors, even with 1.
                cd = c if d == 1 else d if c == 1 else plain(c * d)
                if m and n:
                    exponents = dict(m)
                    for atom, e in n:
                        exponents[atom] = exponents.get(atom, 0) + e
                    joined, factor = self._reduced(exponents)
                    _accumulate(terms, joined, cd if factor == 1 else cd * factor)
                else:
                    _accumulate(terms, m or n, cd)
        return Poly(self, terms)

    def expanded_power(self, p: Poly, n: int) -> Poly:
        result = self.lift(1)
        for bit in bin(n)[2:]:
            result = self.expanded_product(result, result)
            result = self.expanded_product(result, p) if bit == "1" else result
        return result

    def substitute(self, p: Poly, values: Mapping[int, Poly]) -> Poly:
        """Replace atoms wherever they stand to a positive integer power."""
        groups: dict[Monomial, dict[Monomial, Rational]] = {}
        self.spend(len(p))
        for m, c in p._terms.items():
            replaced = tuple((a, e) for a, e in m if a in values and e > 0 and e.denominator == 1)
            groups.setdefault(replaced, {})[tuple(pair for pair in m if pair not in replaced)] = c
        parts = []
        for replaced, terms in groups.items():
            parts.append(Poly(self, terms))
            for atom, e in replaced:
                parts[-1] = self.expanded_product(parts[-1], self.expanded_power(values[atom], int(e)))
        return self.total(parts)

    def factor(self, p: Poly, allowed: set[int] | None = None) -> tuple[Rational, dict[int, Rational], Poly]:
        """(c, m, rest) with p = c m rest. Polynomials that differ by a monomial factor get the same rest."""
        lead = p.lead()
        common = {a: e for a, e in lead if allowed is None or a in allowed}
        for m in p._terms if any(self.atoms[a].kind not in NEVER_ZERO for a in common) else ():
            exponents = dict(m)
            for a, e in common.items():
                if self.atoms[a].kind not in NEVER_ZERO:
                    here = exponents.get(a, 0)
                    common[a] = 0 if e * here <= 0 else min(e, here) if e > 0 else max(e, here)
        common = {a: e for a, e in common.items() if e}
        c = p._terms[lead]
        return c, common, self.expanded_product(p, self.term({a: -e for a, e in common.items()}, 1 / Fraction(c)))


def _is_natural(value: Fraction | None) -> bool:
    return value is not None and value > 0 and value.denominator == 1


def _accumulate(terms: dict[Monomial, Rational], m: Monomial, c: Rational) -> None:
    if m not in terms:
        terms[m] = c
    elif total := terms[m] + c:
        terms[m] = total
    else:
        del terms[m]
