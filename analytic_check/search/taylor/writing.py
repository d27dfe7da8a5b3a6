"""Polynomials as short formulas: factored, and summed unit by unit."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from itertools import repeat

import flint

from analytic_check.errors import NotProved
from analytic_check.kernel import Monomial, Poly, Rational
from analytic_check.network import build
from analytic_check.network.activations import ACTIVATIONS
from analytic_check.network.graph import Node, rational
from analytic_check.search.taylor.atoms import ReadableAlgebra

_MOST_TERMS, _MOST_ATOMS, _MOST_DEGREE = 3_000, 60, 200  # of a polynomial that is worth factoring
_FULLY_FACTORED = 24
_MOST_SUMMED = 6  # terms that are added one by one
_MOST_GROUPED = 12  # levels of brackets

Powers = list[tuple[Node, Rational]]
Terms = dict[Monomial, Rational]


class Writer:
    def __init__(self, algebra: ReadableAlgebra, symbols: Mapping[Node, list[Poly]]) -> None:
        self._algebra, self._written = algebra, dict[frozenset, Node]()
        self._grouped: dict[Poly, list[Terms]] = {}
        self._factored: dict[frozenset, tuple[int, list[tuple[flint.fmpz_mpoly, int]]]] = {}
        self._atoms = {max(p.atoms()): build.element(node, i) for node in symbols for i, p in enumerate(symbols[node])}
        names = {a: str(node.attr[0]) for node in symbols for p in symbols[node] for a in p.atoms()}
        self._ranks = {a: rank for rank, a in enumerate(sorted(names, key=lambda a: (names[a], a)))}

    def formula(self, p: Poly, depth: int = 0) -> Node:
        if (value := p.rational()) is not None:
            return build.const(value)
        if (key := p.key()) not in self._written:
            self._written[key] = self._product(p, depth)
        return self._written[key]

    def _product(self, p: Poly, depth: int) -> Node:
        algebra, has_divisor = self._algebra, any(e < 0 for m in p.terms for _, e in m)
        common = self._common(p, denominators=has_divisor and len(self._components(p)) == 1)
        rest = p * algebra.term({a: -e for a, e in common.items()}) if common else p
        if any(e < 0 and algebra.atoms[a].kind == "sum" for a, e in common.items()):
            spelled = algebra.spelled_out(rest)
            rest = spelled if spelled and len(spelled) <= 3 * len(rest) else rest
            more = self._common(rest, denominators=False)
            rest *= algebra.term({a: -e for a, e in more.items()})
            common = {a: common.get(a, 0) + more.get(a, 0) for a in {*common, *more}}
        scale = algebra.content(rest)
        sums: Powers = []
        for factor, n in self._factors(rest if scale == 1 else rest * (1 / scale)):
            if (value := factor.rational()) is not None:
                scale *= value**n
                continue
            # 2 - a, rather than -(a - 2).
            is_whole = scale == 1 and not common and len(factor) == len(rest) and n == 1
            if self._reads_better_negated(factor) and not (is_whole and max(factor.terms.values()) > 0):
                factor, scale = -factor, scale * (-1) ** n
            sums.append((self._sum(factor, depth), n))
        return _quotient(scale, [*self._powers(tuple(common.items())), *sums])

    def _common(self, p: Poly, denominators: bool) -> dict[int, Rational]:
        """The powers that all terms share, and perhaps their common denominator."""
        lowest: dict[int, Rational] = {}
        highest: dict[int, Rational] = {}
        uses: Counter[int] = Counter()
        for m in p.terms:
            for a, e in m:
                lowest[a], highest[a] = min(lowest.get(a, e), e), max(highest.get(a, e), e)
                uses[a] += 1
        common = {}
        for a, e in lowest.items():
            if e < 0 and denominators and self._algebra.atoms[a].kind != "exp":
                common[a] = e
            elif uses[a] == len(p) and e * highest[a] > 0:
                common[a] = e if e > 0 else highest[a]
        return common

    def _components(self, p: Poly) -> list[Terms]:
        if p not in self._grouped:
            self._grouped[p] = _components(p)
        return list(self._grouped[p])

    def _factors(self, p: Poly) -> list[tuple[Poly, int]]:
        atoms, algebra = sorted(p.atoms()), self._algebra
        exponents = {e for m in p.terms for _, e in m}
        is_plain = all(e.denominator == 1 and 0 < e <= _MOST_DEGREE for e in exponents)
        if not (is_plain and 2 < len(p) <= _MOST_TERMS and len(atoms) <= _MOST_ATOMS) or len(self._components(p)) > 1:
            return [(p, 1)]
        algebra.spend(len(p))
        rows = {tuple(map(dict(m).get, atoms, repeat(0))): int(c) for m, c in p.terms.items()}
        # The units of a layer give the same polynomial in different atoms.
        if (key := frozenset(rows.items())) not in self._factored:
            self._factored[key] = _factorised(rows)
        content, merged = self._factored[key]
        if len(merged) == 1 and merged[0][1] == 1:
            return [(p, 1)]
        factors = [(algebra.lift(content), 1)]
        for factor, n in merged:
            terms: Terms = {
                tuple((a, int(e)) for a, e in zip(atoms, r, strict=True) if e): int(c) for r, c in factor.terms()
            }
            factors.append((algebra.of_terms(terms), n))
        return sorted(
            factors,
            key=lambda pair: (any(map(self._is_call, pair[0].atoms())), not self._is_complement(pair[0]), len(pair[0])),
        )

    def _is_call(self, atom: int) -> bool:
        """Whether it is a function's value, as opposed to a weight or the name of a sum."""
        return atom not in self._ranks and self._algebra.calls.get(atom, ("?",))[0] != ""

    def _is_complement(self, p: Poly) -> bool:
        """Whether it is like 1 - tanh(b)^2, or the negative of that."""
        bounded = (self._algebra.calls.get(a, ("",))[0] in ("tanh", "sigmoid", "erf") for a in p.atoms())
        return () in p.terms and sorted(p.terms.values()) == [-1, 1] and all(bounded)

    def _reads_better_negated(self, p: Poly) -> bool:
        if self._is_complement(p):
            return p.terms[()] < 0
        return len(self._components(p)) == 1 and p.terms[min(p.terms, key=self._place)] < 0

    def _place(self, m: Monomial) -> tuple:
        return -sum(e for _, e in m), not m, sorted((self._rank(a), -e) for a, e in m)

    def _rank(self, atom: int) -> tuple[int, int]:
        """Constants come first in a product, then weights, and then the rest in the order in which it was made."""
        kind = self._algebra.atoms[atom].kind
        return (1, self._ranks[atom]) if atom in self._ranks else (0, -atom) if kind in ("root", "pi") else (2, atom)

    def _sum(self, p: Poly, depth: int) -> Node:
        algebra, groups = self._algebra, self._components(p)
        if len(groups) == 1:
            uses = Counter(a for m in groups[0] for a, _ in m if not self._is_call(a))
            shared = [a for a, n in uses.most_common() if 1 < n < len(groups[0])]
            if shared and depth < _MOST_GROUPED:
                inside = {m: c for m, c in groups[0].items() if shared[0] in dict(m)}
                others = algebra.of_terms({m: c for m, c in groups[0].items() if m not in inside})
                groups = [inside, *self._components(others)]
            elif len(p) > _MOST_SUMMED and all(e > 0 for m in p.terms for _, e in m):
                return self._dot_product(p)
            elif len(groups[0]) == len(p) or len(p) > 2:
                groups = [{m: c} for m, c in groups[0].items()]
        groups += [{(): p.terms[()]}] if () in p.terms else []
        groups.sort(key=lambda terms: min(map(self._place, terms)))
        parts = [self.formula(algebra.of_terms(terms), depth + 1) for terms in groups]
        if all(opposites := list(map(_opposite, parts))):
            return build.neg(build.add_all(filter(None, opposites)))
        return build.add_all([parts.pop(opposites.index(None)), *parts])

    def _dot_product(self, p: Poly) -> Node:
        """It reads as the same sum, and takes far fewer nodes."""
        monomials = sorted(p.terms, key=self._place)
        products = build.concat(self.formula(self._algebra.term(dict(m))) for m in monomials)
        return build.matmul(build.const([p.terms[m] for m in monomials]), products, (1, len(p), 1))

    def _powers(self, m: Monomial) -> Powers:
        algebra = self._algebra
        exponent = algebra.exponent_of(tuple((a, e) for a, e in m if algebra.atoms[a].kind == "exp"))
        others = sorted(
            (pair for pair in m if pair[1] and algebra.atoms[pair[0]].kind != "exp"),
            key=lambda pair: self._rank(pair[0]),
        )
        exponential: Powers = [(build.apply("exp", self.formula(exponent)), 1)] if exponent else []
        return [(self._atom(a), e) for a, e in others] + exponential

    def _atom(self, index: int) -> Node:
        if index not in self._atoms:
            atom = self._algebra.atoms[index]
            name, body = self._algebra.calls.get(index, (atom.kind, atom.body))
            if name != "pi" and body is None:
                raise NotProved("a branch that may be undefined has no formula")
            inner = build.PI if name == "pi" else self.formula(body)
            if name == "above":
                # The kernel's algebra has this atom for a step only if its argument leads with a plus.
                inner = build.apply("step", inner) if body.terms[body.lead()] > 0 else build.where(inner, 1, 0)
            self._atoms[index] = ACTIVATIONS[name](inner) if name in ACTIVATIONS else inner
        return self._atoms[index]


def _components(p: Poly) -> list[Terms]:
    """The terms, but for a constant one, in groups that have no atom in common."""
    by_atoms: dict[tuple[int, ...], Terms] = {}
    for m, c in p.terms.items():
        by_atoms.setdefault(next(zip(*m, strict=True), ()), {})[m] = c
    groups: list[tuple[set[int], Terms]] = []
    owners: dict[int, int] = {}
    for used, alike in by_atoms.items():
        touched = sorted({owners[a] for a in used if a in owners}) or [len(groups)]
        groups += [(set(), {})] * (touched[0] == len(groups))
        atoms, terms = groups[touched[0]]
        new = set(used)
        for other in touched[1:]:
            new |= groups[other][0]
            terms |= groups[other][1]
            groups[other] = set(), {}
        atoms |= new
        terms |= alike
        owners |= dict.fromkeys(new, touched[0])
    return [terms for atoms, terms in groups if atoms]


def _factorised(rows: dict[tuple, int]) -> tuple[int, list[tuple[flint.fmpz_mpoly, int]]]:
    """From the coefficient of each row of exponents."""
    whole = flint.fmpz_mpoly_ctx.get(("a", len(next(iter(rows))))).from_dict(rows)
    # At a high degree a full factorisation is slow, and hardly shortens the formula.
    content, irreducibles = whole.factor() if max(map(max, rows)) <= _FULLY_FACTORED else whole.factor_squarefree()
    merged: list[tuple[flint.fmpz_mpoly, int]] = []
    for factor, n in irreducibles:
        # 1 - T^2 is shorter than its two factors.
        for i, (other, k) in enumerate(merged):
            if k == n and len(factor) == len(other) < 20 and len(factor * other) <= len(factor):
                merged[i] = factor * other, n
                break
        else:
            merged.append((factor, int(n)))
    return int(content), merged


def _opposite(node: Node) -> Node | None:
    """Its negative, if it is written with a minus."""
    if node.op == "const":
        return build.neg(node) if node.attr.fractions[0] < 0 else None
    return node.args[1] if node.op == "mul" and rational(node.args[0]) == -1 else None


def _quotient(scale: Fraction, powers: Powers) -> Node:
    def raised(base: Node, e: Rational) -> Node:
        return build.power(build.sqrt(base), int(2 * e)) if e.denominator == 2 else build.power(base, e)

    for i, (base, e) in enumerate(powers):
        if e.denominator == 1 and (opposite := _opposite(base)):
            powers[i], scale = (opposite, e), -scale if e % 2 else scale
    above = [build.const(abs(scale.numerator)), *(raised(base, e) for base, e in powers if e > 0)]
    below = [build.const(scale.denominator), *(raised(base, -e) for base, e in powers if e < 0)]
    quotient = build.div(reduce(build.mul, above), reduce(build.mul, below))
    return build.neg(quotient) if scale < 0 else quotient
