"""Scales of growth: positive functions of s, such as s^3 exp(-s^2) / log(s), on a half-line s > start >= 1.

A scale is stored as its logarithm, a sum of generators with constant coefficients. A generator is a scale, or an
integer k for the k-th iterated logarithm of s. Their order only guides choices: every bound comes from `ball`.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache, cmp_to_key
from typing import Any

from analytic_check.backends.reals import Ball, sign
from analytic_check.errors import require
from analytic_check.kernel.algebra.functions import Algebra
from analytic_check.kernel.algebra.polynomials import Monomial, Poly, Rational

Generator = Any
Scale = frozenset[tuple[tuple[Generator, Monomial], Rational]]
ONE: Scale = frozenset()
_LEAST_EXPONENT = -100_000


def product(a: Scale, b: Scale, power: Rational = 1) -> Scale:
    """a b^power."""
    total = dict(a)
    for key, c in b:
        total[key] = total.get(key, 0) + c * power
    return frozenset(item for item in total.items() if item[1])


def as_scale(g: Generator) -> Scale:
    return frozenset({((g + 1, ()), 1)}) if isinstance(g, int) else g


def exponential(terms: Iterable[tuple[Scale, Poly]]) -> Scale:
    """exp of the sum of distinct scales times their coefficients."""

    def generator(scale: Scale) -> Generator:
        return next((g - 1 for (g, _), _ in scale if isinstance(g, int) and g and as_scale(g - 1) == scale), scale)

    return frozenset(((generator(scale), m), c) for scale, p in terms for m, c in p.terms.items())


class Scales:
    """Use it inside `reals.precision`."""

    def __init__(self, algebra: Algebra, start: Fraction) -> None:
        require(start >= 1, "the half-line starts below 1")
        self.algebra, self.reals, self.start = algebra, algebra.values.reals, start
        self.logarithm, self.growth, self.ball = cache(self._logarithm), cache(self._growth), cache(self._ball)
        self.order = cmp_to_key(self._compare)

    def _compare(self, a: Scale, b: Scale) -> int:
        return self.growth(product(a, b, -1))

    def value(self, constant: Poly) -> Ball:
        return self.algebra.values.of(constant).re

    def _logarithm(self, scale: Scale) -> list[tuple[Generator, Poly]]:
        """Its terms, the largest first."""

        def compare(g: Generator, h: Generator) -> int:
            is_plain = isinstance(g, int) and isinstance(h, int)
            return h - g if is_plain else self._compare(as_scale(g), as_scale(h))

        generators = sorted({g for (g, _), _ in scale}, key=cmp_to_key(compare), reverse=True)
        return [(g, self.algebra.of_terms({m: c for (h, m), c in scale if h == g})) for g in generators]

    def _growth(self, scale: Scale) -> int:
        return sign(self.value(self.logarithm(scale)[0][1])) if scale else 0

    def _ball(self, scale: Scale) -> Ball:
        """It holds every value of the scale, whose logarithm is a positive generator times a negative rate."""
        if not scale:
            return self.reals.exact(1)
        (g, c), *others = self.logarithm(scale)
        rate = sum((self.value(d) * self._ratio(h, g) for h, d in others), self.value(c))
        require(sign(rate) < 0, "a scale is not shown to be bounded")
        exponent = rate.upper() * self._least(g)
        exponent = self.reals.exact(_LEAST_EXPONENT) if exponent < _LEAST_EXPONENT else exponent
        return self.reals.exact(0).union(self.reals.apply("exp", exponent))

    def _least(self, g: Generator) -> Ball:
        """A ball around a lower bound on the generator, which is positive."""
        if not isinstance(g, int):
            return self.reals.exact(1) / self.ball(product(ONE, g, -1)).upper()
        least = self.reals.apply("log", self._least(g - 1)) if g else self.reals.exact(self.start)
        require(sign(least) > 0, "an iterated logarithm is not shown to be positive")
        return least

    def _ratio(self, h: Generator, g: Generator) -> Ball:
        """h / g. For a positive log(u), log(u) / u is at most 1/e, and falls from u = e on."""
        if not (isinstance(h, int) and isinstance(g, int) and h > g):
            return self.ball(product(as_scale(h), as_scale(g), -1))
        most = self.reals.exact(1)
        for k in range(g, h):
            u, logarithm = self._least(k), self._least(k + 1)
            most *= logarithm / u if u > 3 else self.reals.exact(Fraction(3, 8))
        return self.reals.exact(0).union(most)

    def require_positive(self, g: Generator) -> Scale:
        """The generator as a scale."""
        if isinstance(g, int):
            self._least(g)
        return as_scale(g)
