"""The graph's functions on polynomials.

The invariant: wherever an element of the graph is defined, its polynomial is defined and has the same value.
"""

import math
from fractions import Fraction

from analytic_check import limits
from analytic_check.backends.reals import Ball, Reals
from analytic_check.kernel.algebra.polynomials import PI, TURN, Atom, Poly, Rational, Ring
from analytic_check.kernel.algebra.values import Values

HALF = Fraction(1, 2)
LONG = 16  # a sum of more terms is named, and not multiplied out, until a proof needs it


class Algebra(Ring):
    """Use it inside `reals.precision`."""

    def __init__(self, reals: Reals, steps: int = limits.ALGEBRA_STEPS, abbreviate: bool = True) -> None:
        super().__init__(steps)
        self.values, self.abbreviate = Values(self, reals), abbreviate
        self.i, self.pi = self.term({TURN: HALF}), self.term({PI: 1})

    def symbol(self, within: Ball = None) -> Poly:
        return self.term({self._add_atom(Atom("symbol", ball=within)): 1})

    def function(self, kind: str, body: Poly) -> Poly:
        return self.term({self.intern(kind, body): 1})

    def product(self, a: Poly, b: Poly) -> Poly:
        if self.abbreviate and len(a) > 1 and len(b) > 1:
            a, b = (self.named(p) if len(p) > LONG else p for p in (a, b))
        return self.expanded_product(a, b)

    def named(self, p: Poly, n: int = 1) -> Poly:
        """p^n as one term."""
        c, exponents, rest = self.factor(p)
        if len(rest) > 1:
            body = self.intern("sum", rest)
            exponents[body] = exponents.get(body, 0) + 1
        return self.term({a: e * n for a, e in exponents.items()}, self.rational_power(c, n))

    def power(self, p: Poly, q: Rational) -> Poly:
        if not p or not q:
            return self.lift(0 if q else 1)
        if q.denominator == 1:
            small = q > 0 and (not self.abbreviate or (q < 64 and math.comb(len(p) + int(q) - 1, int(q)) <= 64))
            return self.expanded_power(p, int(q)) if small and len(p) > 1 else self.named(p, int(q))
        return self.term({a: e * q for a, e in self._positive_factors(p).items()})

    def log(self, p: Poly) -> Poly:
        def of_atom(index: int) -> Poly:
            atom = self.atoms[index]
            return atom.body if atom.kind == "exp" else self.function("log", self.term({index: 1}))

        return self.total(of_atom(a) * e for a, e in self._positive_factors(p).items()) if p else p

    def _positive_factors(self, p: Poly) -> dict[int, Rational]:
        """Write p, which is not negative, as a product of powers of real atoms that are not negative."""
        p = self._over_one_denominator(p)
        signs = {a: self.values.sign(self.term({a: 1})) for a in sorted(p.atoms()) if self.atoms[a].real}
        c, common, rest = self.factor(p, {a for a, sign in signs.items() if sign}) if p else (1, {}, p)
        factors: list[tuple[int, Rational]] = []
        for a, e in common.items():
            if signs[a] < 0 and e.denominator == 1:
                a, c = self.intern("sum", -self.term({a: 1})), c * self.rational_power(-1, int(e))
            factors.append((a, e))
        for part, side in ((abs(c.numerator), 1), (c.denominator, -1)):
            factors += [(self.intern("root", self.lift(n)), side * k) for n, k in prime_powers(part).items()]
        rest = rest if c > 0 else -rest
        if rest.rational() != 1:
            (lone,) = rest.atoms() if len(rest.atoms()) == 1 else (TURN,)
            is_atom = self.atoms[lone].real and rest.terms == {((lone, 1),): 1}
            factors.append((lone if is_atom else self.intern("sum", rest), 1))
        exponents: dict[int, Rational] = {}
        for a, e in factors:
            exponents[a] = exponents.get(a, 0) + e
        return exponents

    def _over_one_denominator(self, p: Poly) -> Poly:
        """The same value, written so that a denominator that only some terms had is a factor of all."""
        lowest: dict[int, Rational] = {}
        for a, e in (pair for m in p.terms for pair in m):
            if e < 0 and self.atoms[a].kind in ("sum", "symbol"):
                lowest[a] = min(lowest.get(a, 0), math.floor(e))
        if len(p) > LONG or len(lowest) > 3 or min(lowest.values(), default=0) < -4:
            return p
        numerator = self.spelled_out(self.expanded_product(p, self.term({a: -e for a, e in lowest.items()})))
        return self.expanded_product(numerator, self.term(lowest))

    def spelled_out(self, p: Poly) -> Poly:
        """With small powers of short sums multiplied out."""
        sums = {a for a in p.atoms() if self.atoms[a].kind == "sum" and len(self.atoms[a].body) <= LONG}
        sums -= {a for m in p.terms for a, e in m if e > 4}
        return self.substitute(p, {a: self.atoms[a].body for a in sums}) if sums and len(p) <= 4 * LONG else p

    def exp(self, p: Poly) -> Poly:
        """p may be complex."""
        exponents: dict[int, Rational] = {}
        result = self.lift(1)
        for m, c in p.terms.items():
            imaginary = m[:1] == ((TURN, HALF),)
            rest = m[imaginary:]
            atom = self.atoms[rest[0][0]] if len(rest) == 1 and rest[0][1] == 1 else None
            if atom and atom.kind == "atan" and imaginary and c.denominator == 1:
                # exp(i atan(u)) = (1 + iu) / sqrt(1 + u^2)
                u = atom.body
                result *= self.power(self.i * u + 1, c) * self.power(u * u + 1, -HALF * c)
                continue
            if atom and atom.kind == "pi" and imaginary:
                index = TURN
            elif atom and atom.kind == "log" and not imaginary:
                (index,) = atom.body.atoms() or {self.intern("root", atom.body)}
            else:
                index = self.intern("exp", Poly(self, {m: 1}))
            exponents[index] = exponents.get(index, 0) + c
        return result * self.term(exponents)

    def sin(self, p: Poly) -> Poly:
        return (self.exp(-self.i * p) - self.exp(self.i * p)) * self.i * HALF

    def cos(self, p: Poly) -> Poly:
        return (self.exp(-self.i * p) + self.exp(self.i * p)) * HALF

    def sigmoid(self, p: Poly) -> Poly:
        # p and -p get the same denominator, so that opposite neurons cancel at once.
        up = self.exp(p) + 1
        return 1 - self.power(up, -1) if up and up.lead() == () else self.power(self.exp(-p) + 1, -1)

    def tanh(self, p: Poly) -> Poly:
        return self.sigmoid(p * 2) * 2 - 1

    def softplus(self, p: Poly) -> Poly:
        return self.log(self.exp(p) + 1)

    def atan(self, p: Poly) -> Poly:
        return p if not p else -self.atan(-p) if _lead_coefficient(p) < 0 else self.function("atan", p)

    def erfc(self, p: Poly) -> Poly:
        return p + 1 if not p else 2 - self.erfc(-p) if _lead_coefficient(p) < 0 else self.function("erfc", p)

    def relu(self, p: Poly) -> Poly:
        if not p or (sign := self.values.sign(p)):
            return p if p and sign > 0 else self.lift(0)
        c = _lead_coefficient(p)
        ramp = self.function("relu", p * (1 / c))
        return ramp * c if c > 0 else p - ramp * c

    def step(self, p: Poly) -> Poly:
        # It is undefined at 0, so there [-p > 0] need not be the complement of [p > 0].
        return 1 - self._above(-p) if p and _lead_coefficient(p) < 0 else self._above(p)

    def _above(self, p: Poly) -> Poly:
        if not p or (sign := self.values.sign(p)):
            return self.lift(1 if p and sign > 0 else 0)
        return self.function("above", p * (1 / abs(_lead_coefficient(p))))

    def where(self, condition: Poly, a: Poly, b: Poly) -> Poly:
        switch = self._above(condition)
        if switch.rational() is not None:
            return a if switch else b
        if self.is_total(a) and self.is_total(b):
            return b + switch * (a - b)
        # The branch not taken may be undefined, so it cannot stay in the polynomial.
        key = "where", switch.key(), a.key(), b.key()
        if key not in self.known:
            self._known[key] = self._add_atom(Atom("symbol"))
        return self.term({self.known[key]: 1})


def _lead_coefficient(p: Poly) -> Fraction:
    return Fraction(p.terms[p.lead()])


def prime_powers(n: int) -> dict[int, int]:
    """n as a product of powers. Past the small primes the last base may be composite, which costs only completeness."""
    powers: dict[int, int] = {}
    for p in range(2, 1000):
        if p * p > n:
            break
        while n % p == 0:
            k = 1
            while n % p ** (2 * k) == 0:
                k *= 2
            n, powers[p] = n // p**k, powers.get(p, 0) + k
    k = 1
    while n > 1 and math.isqrt(n) ** 2 == n:
        n, k = math.isqrt(n), 2 * k
    return {**powers, n: powers.get(n, 0) + k} if n > 1 else powers
