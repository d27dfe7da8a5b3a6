"""Balls around polynomials, from balls around their symbols. They decide signs and branches, never equality."""

from fractions import Fraction
from typing import NamedTuple

from analytic_check.backends.reals import Ball, Reals, sign
from analytic_check.kernel.algebra.polynomials import Poly, Rational, Ring


class Complex(NamedTuple):
    re: Ball
    im: Ball

    def times(self, other: "Complex") -> "Complex":
        if self.im.is_zero() and other.im.is_zero():
            return Complex(self.re * other.re, self.im)
        return Complex(self.re * other.re - self.im * other.im, self.re * other.im + self.im * other.re)

    def is_finite(self) -> bool:
        return self.re.is_finite() and self.im.is_finite()

    def excludes_zero(self) -> bool:
        return self.is_finite() and bool(sign(self.re) or sign(self.im))

    def below(self, size: Ball) -> bool:
        return self.is_finite() and abs(self.re) + abs(self.im) < size


class Values:
    """A finite ball shows that the polynomial is defined, and holds its value, for all values of the symbols."""

    def __init__(self, ring: Ring, reals: Reals) -> None:
        self.ring, self.reals = ring, reals
        self._zero = reals.exact(0)
        self._unknown = Complex(reals.nan, reals.nan)
        self._bodies: list[Complex] = []
        self._powers: dict[tuple[int, Rational], Complex] = {}

    def of(self, p: Poly) -> Complex:
        re = im = self._zero
        for m, c in p.terms.items():
            term = Complex(self.reals.exact(c), self._zero)
            for pair in m:
                if pair not in self._powers:
                    self._powers[pair] = self._power(*pair)
                term = term.times(self._powers[pair])
            if not term.is_finite():
                return self._unknown
            self.ring.spend(len(m) // 2)
            re, im = re + term.re, im + term.im
        return Complex(re, im)

    def is_defined(self, p: Poly) -> bool:
        return p.ring is self.ring and self.of(p).is_finite()

    def sign(self, p: Poly) -> int:
        """Of a polynomial whose value is real."""
        return sign(self.of(p).re) or self.ring.is_positive(p) - self.ring.is_positive(-p)

    def _body(self, index: int) -> Complex:
        # In the order of the table, so that deep networks do not recurse deeply.
        while len(self._bodies) <= index:
            body = self.ring.atoms[len(self._bodies)].body
            self._bodies.append(self._unknown if body is None else self.of(body))
        return self._bodies[index]

    def _power(self, index: int, e: Rational) -> Complex:
        kind, reals = self.ring.atoms[index].kind, self.reals
        if kind in ("turn", "exp"):
            z = Complex(self._zero, reals.pi()) if kind == "turn" else self._body(index)
            size, angle = reals.apply("exp", z.re * reals.exact(e)), z.im * reals.exact(e)
            if angle.is_zero():
                return Complex(size, self._zero)
            return Complex(size * reals.apply("cos", angle), size * reals.apply("sin", angle))
        if kind == "sum" and e.denominator == 1 and not self._body(index).im.is_zero():
            return self._complex_power(self._body(index), int(e))
        return Complex(reals.power(self._real_base(index), Fraction(e)), self._zero)

    def _real_base(self, index: int) -> Ball:
        kind, ball = self.ring.atoms[index].kind, self.ring.atoms[index].ball
        if kind in ("symbol", "pi"):
            return self.reals.pi() if kind == "pi" else self.reals.nan if ball is None else ball
        body = self._body(index).re
        return body if kind in ("sum", "root") else self.reals.apply("step" if kind == "above" else kind, body)

    def _complex_power(self, z: Complex, n: int) -> Complex:
        if n < 0:
            scale = self.reals.power(z.re * z.re + z.im * z.im, Fraction(-1))
            z = Complex(z.re * scale, -z.im * scale)
        result = Complex(self.reals.exact(1), self._zero)
        for bit in bin(abs(n))[2:]:
            result = result.times(result).times(z) if bit == "1" else result.times(result)
        return result
