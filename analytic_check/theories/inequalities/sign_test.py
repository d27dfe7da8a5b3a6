"""Proofs that a polynomial is not negative wherever it is defined, for all values of the symbols in their ranges.

Each step reads the goal as a polynomial in its latest atom, and replaces it by goals about the coefficients that
imply it. False means only "not proved".
"""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction

from analytic_check.backends.reals import sign
from analytic_check.elaborate.zero_test import prove_zero
from analytic_check.kernel import Vanishes
from analytic_check.kernel.algebra.functions import HALF, Algebra
from analytic_check.kernel.algebra.polynomials import Monomial, Poly, Rational
from analytic_check.kernel.ranges import INF, End

Parts = dict[Rational, Poly]  # the coefficient of each power of one atom

_NEVER_NEGATIVE = ("pi", "root", "exp", "erfc", "relu", "above")
_DEPTH, _DEGREE = 60, 40


class SignTest:
    def __init__(self, algebra: Algebra, ranges: Mapping[int, tuple[End, End]]) -> None:
        """`ranges` has the ends of the symbols. One that it lacks may be any real number."""
        self.algebra, self.ranges = algebra, dict(ranges)
        self._known: dict[frozenset, bool] = {}
        self._varies: list[bool] = []
        self._depth = 0

    def holds(self, p: Poly) -> bool:
        self.algebra.spend(len(p))
        key = p.key()
        if key not in self._known and self._depth < _DEPTH:
            self._known[key] = False  # a goal is of no use in its own proof
            self._depth += 1
            try:
                self._known[key] = self._decide(p)
            finally:
                self._depth -= 1
        return self._known.get(key, False)

    def _all(self, goals: Iterable[Poly]) -> bool:
        return all(map(self.holds, goals))

    def _decide(self, p: Poly) -> bool:
        algebra = self.algebra
        if not all(algebra.atoms[a].real for a in p.atoms()):
            return bool(prove_zero(Vanishes(p)))
        if all(self._is_plain_term(m, c) for m, c in p.terms.items()):
            return True
        if certain := sign(algebra.values.of(p).re):
            return certain > 0
        top = max(filter(self._is_variable, p.atoms()), default=None)
        if top is None:
            return bool(prove_zero(Vanishes(p)))
        parts, kind = p.collect(top), algebra.atoms[top].kind
        # A root or a negative power is there only where it is defined.
        positive = any(e.denominator > 1 for e in parts) or self._is_not_negative(top)
        shift = min(parts) if positive else min(parts) // 2 * 2
        parts = {e - shift: part for e, part in parts.items()}
        if all(positive or e % 2 == 0 for e in parts) and self._all(parts.values()):
            return True
        if self._by_discriminant(parts):
            return True
        if kind == "sum":
            return self._by_body(top, parts)
        if kind == "relu" and self._by_cases(top, parts):
            return True
        return (kind == "log" and self._by_exponential(top, parts)) or self._by_range(top, parts)

    def _is_variable(self, index: int) -> bool:
        while len(self._varies) <= index:
            atom = self.algebra.atoms[len(self._varies)]
            inside = atom.body.atoms() if atom.body is not None else ()
            self._varies.append(atom.kind == "symbol" or any(self._varies[a] for a in inside))
        return self._varies[index]

    def _is_plain_term(self, m: Monomial, c: Rational) -> bool:
        return c > 0 and all(self._is_plainly_positive(*pair) for pair in m)

    def _is_plainly_positive(self, index: int, exponent: Rational) -> bool:
        atom = self.algebra.atoms[index]
        return exponent % 2 != 1 or atom.positive or atom.kind in _NEVER_NEGATIVE

    def _is_not_negative(self, index: int) -> bool:
        atom = self.algebra.atoms[index]
        if atom.kind == "symbol":
            return self.ranges.get(index, (-INF, INF))[0] >= 0
        return self._is_plainly_positive(index, 1) or self.holds(atom.body - (atom.kind == "log"))

    def _by_discriminant(self, parts: Parts) -> bool:
        """a s^2 + b s + c is not negative if a, c and 4ac - b^2 are not."""
        if len(parts) != 3 or 0 not in parts or Fraction(max(parts)) / 2 not in parts:
            return False
        c, b, a = (parts[e] for e in sorted(parts))
        times = self.algebra.expanded_product
        return self._all([a, c]) and self.holds(times(a, c) * 4 - times(b, b))

    def _by_body(self, top: int, parts: Parts) -> bool:
        """Multiply out a sum S. If a root is left, a sqrt(S) + b has the sign of the term whose square is larger."""
        algebra, body = self.algebra, self.algebra.atoms[top].body
        times, classes = algebra.expanded_product, {Fraction(0): algebra.lift(0)}
        for e, part in parts.items():
            rest = Fraction(e % 1)
            classes[rest] = times(part, algebra.expanded_power(body, math.floor(e))) + classes.get(rest, 0)
        if set(classes) != {0, HALF}:
            return self._all(classes.values())
        a, b = classes[HALF], classes[Fraction(0)]
        if self.holds(a):
            # Leaving out terms that cannot be negative, such as the epsilon beside a norm, only lowers b.
            lower = Poly(algebra, {m: c for m, c in b.terms.items() if not self._is_plain_term(m, c)})
            return self.holds(b) or any(self.holds(times(times(a, a), body) - times(q, q)) for q in (lower, b))
        return self.holds(b) and self.holds(times(b, b) - times(times(a, a), body))

    def _by_cases(self, top: int, parts: Parts) -> bool:
        """relu(b) is 0 where b <= 0, and b where b >= 0; and it is at least both."""
        if any(e.denominator > 1 for e in parts):
            return False
        algebra, body = self.algebra, self.algebra.atoms[top].body
        off = parts.get(0, algebra.lift(0))
        on = algebra.total(algebra.expanded_product(p, algebra.expanded_power(body, int(e))) for e, p in parts.items())
        if set(parts) <= {0, 1} and self.holds(parts.get(1, algebra.lift(0))) and (self.holds(on) or self.holds(off)):
            return True
        return self._holds_given(off, -body) and self._holds_given(on, body)

    def _holds_given(self, p: Poly, given: Poly) -> bool:
        """Where `given` is not negative, a new symbol that is not negative can stand for it."""
        if self.holds(p):
            return True
        lone = [m[0][0] for m in given.terms if len(m) == 1 and m[0][1] == 1 and m[0][0] in p.atoms()]
        if not lone:
            return False
        atom, slack = max(lone), self.algebra.symbol()
        self.ranges[max(slack.atoms())] = 0, INF
        solved = self.algebra.term({atom: 1}) + (slack - given) * (1 / Fraction(given.terms[(atom, 1),]))
        return self.holds(self.algebra.substitute(p, {atom: solved}))

    def _by_exponential(self, top: int, parts: Parts) -> bool:
        """c log(u) + q has the sign of c (u - exp(-q / c))."""
        c = parts[1].rational() if set(parts) - {0} == {1} else None
        if not c:
            return False
        threshold = self.algebra.exp(parts.get(0, self.algebra.lift(0)) * (-1 / c))
        return self.holds((self.algebra.atoms[top].body - threshold) * c)

    def _by_range(self, top: int, parts: Parts) -> bool:
        """Put t = lo + s, or hi - s, or (lo + hi s) / (1 + s). The coefficients of the powers of s >= 0 decide."""
        algebra, (lo, hi) = self.algebra, self._ends(top)
        # Any positive power of an exponential has the same ends, which are 0 and 1.
        unit = Fraction(1, math.lcm(*(e.denominator for e in parts))) if algebra.atoms[top].kind == "exp" else 1
        powers = {Fraction(e) / unit: part for e, part in parts.items()}
        if max(powers) > _DEGREE or any(k.denominator > 1 for k in powers):
            return False
        s, one = algebra.symbol(), algebra.lift(1)
        if lo is not None:
            above, below = (lo + s, one) if hi is None else (lo + hi * s, s + 1)
        elif hi is not None:
            above, below = hi - s, one
        else:
            return False
        times, power, degree = algebra.expanded_product, algebra.expanded_power, int(max(powers))
        terms = (times(p, times(power(above, int(k)), power(below, degree - int(k)))) for k, p in powers.items())
        return self._all(algebra.total(terms).collect(max(s.atoms())).values())

    def _ends(self, index: int) -> tuple[Poly | None, Poly | None]:
        atom, lift = self.algebra.atoms[index], self.algebra.lift
        if atom.kind == "symbol":
            lo, hi = (None if abs(end) == INF else lift(end) for end in self.ranges.get(index, (-INF, INF)))
            return lo, hi
        if atom.kind == "exp":
            return lift(int(self.holds(atom.body))), lift(1) if self.holds(-atom.body) else None
        if atom.kind == "atan":
            return lift(0) if self._is_not_negative(index) else self.algebra.pi * -HALF, self.algebra.pi * HALF
        most = {"erfc": lift(2), "above": lift(1)}.get(atom.kind)
        return lift(0) if self._is_not_negative(index) else None, most
