"""Each nonlinear operation, on the spans of its arguments, as a quadratic with a proved error."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial

import numpy as np

from analytic_check.backends.arrays import Array
from analytic_check.network.calculus import has_corner, has_jump
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import step
from analytic_check.network.primitives import PRIMITIVES
from analytic_check.network.tensor import Tensor
from analytic_check.theories.covers.spans import Span, Spans

# Interpolation at these points errs by at most R^5 / 1440 times the fifth derivative, on a span of radius R,
# because the product of the distances to them stays under 1/12 on [-1, 1].
NODES = tuple(Fraction(k, 8) for k in (-8, -5, 0, 5, 8))


@dataclass(frozen=True)
class Term:
    """slope * (argument - pivot)"""

    argument: Node
    pivot: Array
    slope: Array


@dataclass(frozen=True)
class LocalModel:
    """The value is `level`, plus the terms, plus a rest that is at most `error` in size.

    With a `quadratic` coefficient k, the rest is within `quadratic_error` of k (a - pivot) (b - pivot) - `offset`,
    where a and b are the arguments of the first term and of the last.
    Slopes are exact. Elsewhere a ball stands for some number in it.
    """

    terms: Sequence[Term]
    level: Array
    error: Array
    quadratic: Array | None = None
    offset: Array | None = None
    quadratic_error: Array | None = None


class Modeller:
    def __init__(self, spans: Spans) -> None:
        self.spans, self.e = spans, spans.enclosures
        self.zero, self.half, self.one = (self._number(value) for value in (0, 0.5, 1))

    def _number(self, value: float) -> Array:
        return self.e.floats(np.full((1, 1), value, np.float64))

    def model(self, node: Node, args: Sequence[Span], value: Span) -> LocalModel:
        """It is true of each element whose span `value` is finite. All ends must be exact."""
        if node.op == "mul":
            return self._product(node, *args)
        if node.op == "where":
            return self._choice(node, *args)
        if node.op == "matmul" or node.attr == 0 or has_jump(node):
            return LocalModel((), *self._centred(value))
        if has_corner(node):
            return self._corner(node, *args)
        fifth = partial(self._fifth_derivative, node)
        return self.curve(node.args[0], args[0], value, lambda points: step(self.e, node, [points]), fifth)

    def _centred(self, span: Span) -> tuple[Array, Array]:
        """An exact midpoint and radius. They are 0 for an undefined element, so that a slope of 0 can drop it."""
        mid = self.e.middle((span.lo + span.hi) * self.half)
        radius = self.e.larger(span.hi - mid, mid - span.lo)
        known = span.finite()
        return self._or_zero(known, mid), self._or_zero(known, radius)

    def _or_zero(self, mask: np.ndarray, a: Array) -> Array:
        return a if mask.all() else self.e.select(mask, a, self.zero)

    def _product(self, node: Node, a: Span, b: Span) -> LocalModel:
        (a_mid, a_radius), (b_mid, b_radius) = self._centred(a), self._centred(b)
        terms = Term(node.args[0], a_mid, b_mid), Term(node.args[1], b_mid, a_mid)
        return LocalModel(terms, a_mid * b_mid, a_radius * b_radius, self.one, self.zero, self.zero)

    def _choice(self, node: Node, condition: Span, a: Span, b: Span) -> LocalModel:
        # Either branch is within |a - b| / 2 of their mean.
        first, second = self.spans.branches(condition)
        weight = np.broadcast_to(np.where(first, 1, np.where(second, 0, 0.5)), (len(first), node.size))
        terms = [Term(node.args[i], self.zero, self.e.floats(slope)) for i, slope in ((1, weight), (2, 1 - weight))]
        apart = self.e.larger(a.hi - b.lo, b.hi - a.lo) * self.half
        return LocalModel(terms, self.zero, self.e.select(weight == 0.5, apart, self.zero))

    def _corner(self, node: Node, z: Span) -> LocalModel:
        # For a slope from 0 to 1, relu(z) - slope * z is convex and not negative.
        e, up = self.e, z.at_least(0)
        chord = e.middle(z.hi * e.power(z.hi - z.lo, Fraction(-1)))
        across = ~up & e.nonnegative(chord) & e.nonnegative(self.one - chord) & ~z.at_most(0)
        slope = e.select(across, chord, e.floats(up * 1.0))
        height = e.larger(*(e.larger(end, self.zero) - slope * end for end in (z.lo, z.hi))) * self.half
        height = self._or_zero(z.finite(), height)
        return LocalModel([Term(node.args[0], self.zero, slope)], height, height)

    def curve(
        self, argument: Node, z: Span, value: Span, at: Callable[[Array], Array], fifth: Callable[[Array, Array], Array]
    ) -> LocalModel:
        """Interpolate at five points, and keep the Chebyshev polynomials up to degree 2.

        `at` encloses the function. Given those points and values, `fifth` bounds its fifth derivative between them.
        """
        e = self.e
        mid, radius = self._centred(z)
        points = mid + e.floats(np.array(NODES, dtype=np.float64)[:, None, None]) * radius
        values = at(points)
        series = e.dot(e.const(_to_chebyshev()).reshape(5, 5), values.reshape(5, -1)).reshape(*values.shape)
        level, c1, c2 = series[0], series[1], series[2]

        # A coefficient that is only rounding error would give a wild slope.
        square, inverse = radius * radius, e.middle(e.power(radius, Fraction(-1)))
        slope = self._or_zero(e.signs(c1) != 0, e.middle(c1 * inverse))
        quadratic = self._or_zero(e.signs(c2) != 0, e.middle(e.middle(c2 + c2) * inverse * inverse))
        offset = quadratic * square * self.half
        misfit = e.magnitude(c1 - slope * radius) + e.magnitude(c2 - offset) + e.norm(series[3:], 0)
        remainder = fifth(points, values) * e.number(Fraction(1, 1440))
        error = e.upper(misfit + remainder * square * square * radius)

        # On a wide span, or next to a singularity, the span of the values says more.
        flat_level, flat_error = self._centred(value)
        useful = e.nonnegative(flat_error - error - e.magnitude(offset) * self.half) & e.finite(level)
        if not useful.all():
            slope, quadratic, offset = (self._or_zero(useful, part) for part in (slope, quadratic, offset))
            level, error = e.select(useful, level, flat_level), e.select(useful, error, flat_error)
        return LocalModel([Term(argument, mid, slope)], level, error + e.magnitude(offset), quadratic, offset, error)

    def _fifth_derivative(self, node: Node, points: Array, values: Array) -> Array:
        """A bound on its size from the first point to the last."""
        e = self.e
        if node.op == "power":
            q, factor = node.attr, abs(math.prod(node.attr - k for k in range(5)))
        elif (bound := PRIMITIVES[node.attr].fifth_derivative) is None:
            return values[-1]  # a positive function that is its own derivative rises
        elif PRIMITIVES[node.attr].positive_only:
            q, factor = Fraction(0), Fraction(bound)
        else:
            return self._number(bound)
        if not factor:
            return self.zero
        powers = self.spans.power(self.spans.of(points[0], points[-1]), q - 5)
        return e.larger(powers.hi, -powers.lo) * e.number(factor)


@cache
def _to_chebyshev() -> Tensor:
    """The matrix that takes the values at NODES to the coefficients of T0, ..., T4 in their interpolant."""
    columns, zero = [], Fraction(0)
    for node in NODES:
        basis = [Fraction(1)]  # the Lagrange polynomial, in powers of t
        for other in NODES:
            if other != node:
                basis = [(a - other * b) / (node - other) for a, b in zip([zero, *basis], [*basis, zero], strict=True)]
        p0, p1, p2, p3, p4 = basis
        columns.append([p0 + p2 / 2 + 3 * p4 / 8, p1 + 3 * p3 / 4, (p2 + p4) / 2, p3 / 4, p4 / 8])
    return Tensor([column[k] for k in range(5) for column in columns])
