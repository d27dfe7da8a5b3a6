"""Asymptotic expansions with exact coefficients and a bounded remainder, which hold on a whole half-line."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from analytic_check.backends.precise import each
from analytic_check.backends.reals import Ball, sign
from analytic_check.errors import NotProved, require
from analytic_check.kernel.algebra.exact import Exact, row
from analytic_check.kernel.algebra.polynomials import Poly, Rational
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import Shape, run
from analytic_check.network.lines import T
from analytic_check.network.tensor import Tensor
from analytic_check.theories.lemma.scales import ONE, Scale, Scales, exponential, product
from analytic_check.theories.taylor import series
from analytic_check.theories.taylor.jets import Jets

Terms = Sequence[tuple[Scale, Poly]]
Remainders = Sequence[tuple[Scale, Ball]]

_HALF = Fraction(1, 2)
_SIGMOID = build.power(build.add(1, build.apply("exp", build.neg(T))), -1)
_FOR_POSITIVE = {
    "sigmoid": _SIGMOID,
    "tanh": build.sub(build.div(2, build.add(1, build.apply("exp", build.mul(-2, T)))), 1),
    "softplus": build.apply("log", build.add(1, build.apply("exp", T))),
    "atan": build.sub(build.div(build.PI, 2), build.apply("atan", build.power(T, -1))),
}
_FOR_NEGATIVE = {
    **_FOR_POSITIVE,
    "atan": build.neg(build.apply("atan", build.neg(T))),
    "erfc": build.sub(2, build.apply("erfc", build.neg(T))),
}
_GAUSSIAN = build.div(build.apply("exp", build.neg(build.power(T, 2))), build.mul(build.sqrt(build.PI), T))


class Expansion(NamedTuple):
    """At each s the function is defined: the sum of the terms, plus the remainder's scale times a point of its ball."""

    terms: Terms = ()
    remainder: Remainders = ()  # none or one


class Expansions:
    """The operations on expansions of at most `length` terms. Each raises NotProved if it cannot bound its result."""

    def __init__(self, exact: Exact, start: Fraction, length: int) -> None:
        require(length > 0, "an expansion needs a term")
        self.exact, self.algebra, self.length = exact, exact.algebra, length
        self.scales, self.reals = Scales(exact.algebra, start), exact.algebra.values.reals

    def of(self, f: Node, argument: Expansion) -> Expansion:
        (value,) = run(f, _Elementwise(self), {T: _vector([argument])})
        require(value is not None, "the function has no expansion there")
        return value

    def term(self, c: Poly | Rational, scale: Scale = ONE) -> Expansion:
        return self._collected([(scale, self.algebra.lift(c))])

    def _collected(self, terms: Iterable[tuple[Scale, Poly]], remainders: Remainders = ()) -> Expansion:
        """Like terms are added, and the smallest go into the remainder."""
        sums: dict[Scale, Poly] = {}
        for scale, c in terms:
            sums[scale] = sums[scale] + c if scale in sums else c
        order, kept = self.scales.order, list[tuple[Scale, Poly]]()
        limit, rest = max((order(scale) for scale, _ in remainders), default=None), list(remainders)
        for scale in sorted(sums, key=order, reverse=True):
            if len(kept) == self.length or (limit is not None and not order(scale) > limit):
                rest += [(scale, self.scales.value(sums[scale]))] * bool(sums[scale])
            elif c := self._checked(sums[scale]):
                kept.append((scale, c))
        return Expansion(kept, [self._merged(rest)] if rest else ())

    def _checked(self, c: Poly) -> Poly:
        """A coefficient that is defined, or 0 if the exact algebra takes it away."""
        if c.rational() is not None:
            return c
        require(self.algebra.values.is_defined(c), "a coefficient may be undefined")
        return self.exact.add(row([c]), row([self.algebra.lift(0)]))[0, 0]

    def _merged(self, parts: Remainders) -> tuple[Scale, Ball]:
        largest = max((scale for scale, _ in parts), key=self.scales.order)
        total = sum((c * self.scales.ball(product(scale, largest, -1)) for scale, c in parts), self.reals.exact(0))
        require(total.is_finite(), "a remainder is not bounded")
        return largest, total

    def _balls(self, terms: Terms) -> Remainders:
        return [(scale, self.scales.value(c)) for scale, c in terms]

    def size(self, a: Expansion) -> tuple[Scale, Ball]:
        """The function is the scale times a number in the ball."""
        return self._merged([*self._balls(a.terms), *a.remainder] or [(ONE, self.reals.exact(0))])

    def add(self, a: Expansion, b: Expansion) -> Expansion:
        return self._collected([*a.terms, *b.terms], [*a.remainder, *b.remainder])

    def mul(self, a: Expansion, b: Expansion) -> Expansion:
        pairs = [(r, s) for r in a.remainder for s in (*self._balls(b.terms), *b.remainder)]
        pairs += [(r, s) for r in b.remainder for s in self._balls(a.terms)]
        terms = ((product(m, n), c * d) for m, c in a.terms for n, d in b.terms)
        return self._collected(terms, [(product(m, n), c * d) for (m, c), (n, d) in pairs])

    def power(self, a: Expansion, q: Fraction) -> Expansion:
        if q.denominator == 1 and q >= 0:
            half = self.power(self.mul(a, a), Fraction(q // 2)) if q > 1 else self.term(1)
            return self.mul(half, a) if q % 2 else half
        if not any(a) and q > 0:
            return a
        scale, rest = self._relative(a)
        return self.mul(self.term(1, product(ONE, scale, q)), self._taylor(build.power(T, q), rest))

    def _relative(self, a: Expansion) -> tuple[Scale, Expansion]:
        """a is the scale times the rest."""
        scale = self.size(a)[0]
        return scale, self.mul(a, self.term(1, product(ONE, scale, -1)))

    def apply(self, name: str, a: Expansion) -> Expansion:
        f, (scale, ball) = build.apply(name, T), self.size(a)
        if name == "relu" and not sign(ball) and any(a):
            return self._collected([], [(scale, self.reals.apply(name, ball))])
        if name in ("relu", "step"):
            require(sign(ball) or name == "relu", "a step may be at its jump")
            return Expansion() if sign(ball) <= 0 else a if name == "relu" else self.term(1)
        if name == "log":
            logarithm = [(self.scales.require_positive(g), c) for g, c in self.scales.logarithm(scale)]
            return self.add(self._collected(logarithm), self._taylor(f, self._relative(a)[1]))
        if self.scales.growth(scale) <= 0:
            return self._taylor(f, a)
        if name == "exp":
            large = {scale: c for scale, c in a.terms if self.scales.growth(scale) > 0}
            rest = Expansion([term for term in a.terms if term[0] not in large], a.remainder)
            return self.mul(self.term(1, exponential(large.items())), self._taylor(f, rest))
        if name in ("sin", "cos"):
            return Expansion((), [(ONE, self.reals.between(Fraction(-1), Fraction(1)))])
        require(sign(ball), "an unbounded argument has no sign")
        form = (_FOR_POSITIVE if sign(ball) > 0 else _FOR_NEGATIVE).get(name)
        require(form or name == "erfc", "the function has no known expansion")
        return self.of(form, a) if form else self._erfc(a)

    def _erfc(self, a: Expansion) -> Expansion:
        """For a > 0, the error of its asymptotic series lies between 0 and the first term that is left out."""
        coefficients = [Fraction(1)]
        for k in range(self.length):
            coefficients.append(coefficients[-1] * -(k + _HALF))
        last = self.reals.exact(0).union(self.reals.exact(coefficients.pop()))
        return self.mul(self.of(_GAUSSIAN, a), self._polynomial(coefficients, last, self.power(a, Fraction(-2))))

    def _taylor(self, f: Node, a: Expansion) -> Expansion:
        """Taylor's theorem at a's constant term c, with Lagrange's remainder: f is analytic from c to each value."""
        c = dict(a.terms).get(ONE, self.algebra.lift(0))
        offset = Expansion([term for term in a.terms if term[0] != ONE], a.remainder)
        (scale, ball), centre = self.size(offset), self.scales.value(c)
        values = centre + ball * self.scales.ball(scale)
        order = self.length if self.scales.growth(scale) < 0 else 0
        (bounds,) = series.expand(f, values.union(centre) if order else values, order, self.reals)
        if bounds is None:
            raise NotProved("an argument may reach a singularity")
        if not any(offset):
            return self.term(run(f, self.exact, {T: row([c])})[0, 0])
        jets = Jets(self.exact, order - 1)
        jet = jets.filled(run(f, jets, {T: jets.variable(row([c]))})) if order else []
        return self._polynomial([coefficient[0, 0] for coefficient in jet], bounds[order], offset)

    def _polynomial(self, coefficients: Sequence[Poly | Rational], last: Ball, a: Expansion) -> Expansion:
        """With these coefficients from the lowest power up, and then one that lies in a ball."""
        total = Expansion((), [(ONE, last)])
        for c in reversed(coefficients):
            total = self.add(self.mul(total, a), self.term(c))
        return total


def _vector(values: Sequence[Expansion | None]) -> np.ndarray:
    return np.fromiter(values, dtype=object, count=len(values))


def _where_known(operation: Callable[..., Expansion | None], *vectors: np.ndarray) -> np.ndarray:
    def attempt(*values: Any) -> Expansion | None:
        with suppress(NotProved):
            return None if any(value is None for value in values) else operation(*values)
        return None

    return each(attempt, *vectors)


class _Elementwise:
    """An interpreter. None stands for an element that may be undefined, or has no expansion."""

    def __init__(self, expansions: Expansions) -> None:
        self.e = expansions

    def const(self, tensor: Tensor) -> np.ndarray:
        return _vector([self.e.term(value) for value in tensor.fractions])

    def pi(self) -> np.ndarray:
        return _vector([self.e.term(self.e.algebra.pi)])

    def gather(self, parts: Sequence[np.ndarray], indices: np.ndarray) -> np.ndarray:
        return np.concatenate(parts)[indices]

    def add(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return _where_known(self.e.add, a, b)

    def mul(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return _where_known(self.e.mul, a, b)

    def matmul(self, a: np.ndarray, b: np.ndarray, shape: Shape) -> np.ndarray:
        p, q, r = shape
        return reduce(self.add, (self.mul(a.reshape(p, q)[:, [k]], b.reshape(q, r)[[k]]) for k in range(q))).ravel()

    def power(self, a: np.ndarray, exponent: Fraction) -> np.ndarray:
        return _where_known(lambda x: self.e.power(x, exponent), a)

    def apply(self, name: str, a: np.ndarray) -> np.ndarray:
        return _where_known(lambda x: self.e.apply(name, x), a)

    def where(self, condition: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        def branch(c: Expansion) -> Any:
            return sign(self.e.size(c)[1]) if any(c) else -1

        return each(lambda side, x, y: {1: x, -1: y}.get(side), _where_known(branch, condition), a, b)
