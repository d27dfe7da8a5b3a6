"""Polynomials in the atoms that people write, such as tanh(b), where the kernel's algebra has only exponentials."""

import math
from fractions import Fraction

from analytic_check.backends.choice import AUTO
from analytic_check.backends.reals import ends
from analytic_check.kernel import Algebra, Poly

_HALF = Fraction(1, 2)
_SQUARED_SINES = {Fraction(k, 12): Fraction(square, 4) for k, square in ((0, 0), (2, 1), (3, 2), (4, 3))}  # of pi k/12


class ReadableAlgebra(Algebra):
    """Use it inside `reals.precision`. `calls` holds the function and the argument of each atom that it adds."""

    def __init__(self, steps: int) -> None:
        super().__init__(AUTO.reals, steps, abbreviate=False)
        self.calls: dict[int, tuple[str, Poly]] = {}
        self._made: dict[tuple[str, frozenset], Poly] = {}

    def abbreviation(self, p: Poly) -> Poly:
        """p as one term. What stays outside the new atom is what the kernel's algebra also sees as a factor."""
        symbols = {a for a in p.atoms() if self.atoms[a].kind == "symbol" and a not in self.calls}
        _, common, _ = self.factor(p, symbols)
        rest = p * self.term({a: -e for a, e in common.items()})
        scale = self.content(rest) * (-1 if self._is_opposite("", rest * (1 / self.content(rest))) else 1)
        return self._call("", rest * (1 / scale)) * self.term(common, scale)

    @staticmethod
    def content(p: Poly) -> Fraction:
        """The positive rational by which p divides into coprime integers."""
        values = p.terms.values()
        return Fraction(math.gcd(*(c.numerator for c in values)), math.lcm(*(c.denominator for c in values)))

    def tanh(self, p: Poly) -> Poly:
        if self._has("sigmoid", p * 2):
            return self.sigmoid(p * 2) * 2 - 1
        return self._odd("tanh", p) if self._is_transcendental(p * 2) else super().tanh(p)

    def sigmoid(self, p: Poly) -> Poly:
        if self._has("tanh", p * _HALF):
            return (self.tanh(p * _HALF) + 1) * _HALF
        if not self._is_transcendental(p):
            return super().sigmoid(p)
        return 1 - self._call("sigmoid", -p) if self._is_opposite("sigmoid", p) else self._call("sigmoid", p)

    def softplus(self, p: Poly) -> Poly:
        if not self._is_transcendental(p):
            return super().softplus(p)
        return p + self._call("softplus", -p) if self._is_made("softplus", -p) else self._call("softplus", p)

    def erfc(self, p: Poly) -> Poly:
        return 1 - self._odd("erf", p)

    def atan(self, p: Poly) -> Poly:
        reals = self.values.reals
        turns = ends(reals.apply("atan", self.values.of(p).re) / reals.pi())
        if turns and turns.holds(guess := turns.mid.limit_denominator(12)) and turns.width < Fraction(1, 10**30):
            return self.pi * guess
        return self._odd("atan", p)

    def sin(self, p: Poly) -> Poly:
        (pi,) = self.pi.terms
        turns = Fraction(p.terms.get(pi, 0))
        rest, (quadrant, angle) = p - self.pi * turns, divmod(turns, _HALF)
        sign = -1 if quadrant % 4 > 1 else 1
        if not rest and angle in _SQUARED_SINES:
            square = 1 - _SQUARED_SINES[angle] if quadrant % 2 else _SQUARED_SINES[angle]
            return self.power(self.lift(square), _HALF) * sign
        p = rest + self.pi * angle
        if quadrant % 2:
            return self._call("cos", -p if self._is_opposite("cos", p) else p) * sign
        return self._odd("sin", p) * sign

    def cos(self, p: Poly) -> Poly:
        return self.sin(p + self.pi * _HALF)

    def with_fewer_squares(self, p: Poly) -> Poly:
        """By sin^2 + cos^2 = 1, where that saves terms."""
        for atom in sorted(p.atoms() & self.calls.keys()):
            name, angle = self.calls[atom]
            partner = name in ("sin", "cos") and self._made.get(("cos" if name == "sin" else "sin", angle.key()))
            if partner and p.is_polynomial_in(atom):
                square, parts = 1 - partner * partner, p.collect(atom).items()
                other = self.total(part * self.term({atom: e % 2}) * self.power(square, e // 2) for e, part in parts)
                p = min(p, other, key=len)
        return p

    def _is_transcendental(self, p: Poly) -> bool:
        """Whether exp(p) is more than a product of powers."""
        return any(self.atoms[a].kind == "exp" for a in self.exp(p).atoms())

    def _is_made(self, name: str, p: Poly) -> bool:
        return (name, p.key()) in self._made

    def _has(self, name: str, p: Poly) -> bool:
        return self._is_made(name, p) or self._is_made(name, -p)

    def _is_opposite(self, name: str, p: Poly) -> bool:
        """Whether -p is the better argument, of which only one is used."""
        return self._is_made(name, -p) if self._has(name, p) else all(c < 0 for c in p.terms.values())

    def _odd(self, name: str, p: Poly) -> Poly:
        return p if not p else -self._call(name, -p) if self._is_opposite(name, p) else self._call(name, p)

    def _call(self, name: str, p: Poly) -> Poly:
        if not self._is_made(name, p):
            apply, value = self.values.reals.apply, self.values.of(p).re
            ball = value if not name else 1 - apply("erfc", value) if name == "erf" else apply(name, value)
            atom = self._made[name, p.key()] = self.symbol(ball)
            self.calls[max(atom.atoms())] = name, p
        return self._made[name, p.key()]
