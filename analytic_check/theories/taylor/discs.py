"""Complex discs around a real point, which bound the radius of convergence from below.

For complex t with |t| <= rho, each element u obeys |u(t) - value - slope t| <= rest. A function of u is analytic
while u moves less than the distance from `value` to the function's nearest singularity.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analytic_check.backends.arrays import Array, Enclosures
from analytic_check.network.calculus import is_partial
from analytic_check.network.graph import Node, moving_nodes, walk
from analytic_check.network.interpreter import Shape, run
from analytic_check.network.primitives import PRIMITIVES, Entire
from analytic_check.network.tensor import Tensor
from analytic_check.theories.taylor.jets import ARGUMENT, SLOPE_GRAPHS

_CONSTANT: Array = None  # the slope and the rest of an element that does not move


class Disc(NamedTuple):
    value: Array
    slope: Array = _CONSTANT
    rest: Array = _CONSTANT


def is_entire(root: Node) -> bool:
    moving = moving_nodes(walk(root))
    return not any(_has_singularities(node) and node.args[0] in moving for node in moving)


def _has_singularities(node: Node) -> bool:
    if node.op == "apply":
        return not isinstance(PRIMITIVES[node.attr].continuation, Entire)
    return node.op == "where" or is_partial(node)


def analytic_within(root: Node, radii: Sequence[Fraction], balls: Enclosures) -> np.ndarray:
    """For each radius, whether a function of one input is shown to be analytic on that disc around 0."""
    discs = _Discs(balls, balls.points([[radius] for radius in radii]))
    run(root, discs, {ARGUMENT: Disc(balls.number(0), balls.number(1), balls.number(0))})
    return np.broadcast_to(discs.analytic, len(radii))


class _Discs:
    def __init__(self, balls: Enclosures, radii: Array) -> None:
        self.balls, self.radii, self.analytic = balls, radii, np.array([True])
        self.one = balls.number(1)

    def size(self, a: Array) -> Array:
        return self.balls.apply("relu", a) + self.balls.apply("relu", -a)

    def reach(self, a: Disc) -> Array:
        """How far the element moves from its value."""
        return self.balls.magnitude(a.slope) * self.radii + a.rest

    def filled(self, a: Disc) -> Disc:
        if a.slope is not None:
            return a
        zeros = self.balls.floats(np.zeros((1, a.value.shape[-1])))
        return Disc(a.value, zeros, zeros)

    def clear_of(self, distance: Array, reach: Array) -> Array:
        """Demand that the nearest singularity is out of reach, and give 1 / (distance - reach)."""
        self.analytic = self.analytic & (self.balls.signs(distance - reach) > 0).all(axis=-1)
        return self.balls.power(distance - reach, Fraction(-1))

    def const(self, tensor: Tensor) -> Disc:
        return Disc(self.balls.const(tensor))

    def pi(self) -> Disc:
        return Disc(self.balls.pi())

    def gather(self, parts: Sequence[Disc], indices: np.ndarray) -> Disc:
        if all(part.slope is None for part in parts):
            return Disc(self.balls.gather([part.value for part in parts], indices))
        return Disc(*(self.balls.gather(row, indices) for row in zip(*map(self.filled, parts), strict=True)))

    def add(self, a: Disc, b: Disc) -> Disc:
        if a.slope is None and b.slope is None:
            return Disc(a.value + b.value)
        if b.slope is None and b.value.shape[-1] <= a.value.shape[-1]:
            return Disc(a.value + b.value, a.slope, a.rest)
        return Disc(*(x + y for x, y in zip(self.filled(a), self.filled(b), strict=True)))

    def mul(self, a: Disc, b: Disc) -> Disc:
        return self.matmul(a, b, None)

    def matmul(self, a: Disc, b: Disc, shape: Shape | None) -> Disc:
        def times(x: Array, y: Array) -> Array:
            return self.balls.matmul(x, y, shape) if shape else x * y

        value, at_most = times(a.value, b.value), self.balls.magnitude
        if a.slope is None and b.slope is None:
            return Disc(value)
        if a.slope is None:
            return Disc(value, times(a.value, b.slope), times(at_most(a.value), b.rest))
        slope, rest = times(a.slope, b.value), times(a.rest, at_most(b.value))
        if b.slope is None:
            return Disc(value, slope, rest)
        rest = rest + times(at_most(a.value), b.rest) + times(self.reach(a), self.reach(b))
        return Disc(value, slope + times(a.value, b.slope), rest)

    def where(self, condition: Disc, a: Disc, b: Disc) -> Disc:
        self.clear_of(self.size(condition.value), self.reach(self.filled(condition)))
        pairs = zip(self.filled(a), self.filled(b), strict=True)
        return Disc(*(self.balls.where(condition.value, x, y) for x, y in pairs))

    def power(self, a: Disc, exponent: Fraction) -> Disc:
        power, q = self.balls.power, self.balls.number(exponent)
        if a.slope is None or exponent == 0:
            return Disc(power(a.value, exponent))
        c, d = self.size(a.value), self.reach(a)
        if exponent.denominator == 1 and exponent > 0:
            tail = power(c + d, exponent) - power(c, exponent) - q * power(c, exponent - 1) * d
        else:
            # Term by term, the series of (1 + s)^q is at most that of (1 - s)^-|q|.
            majorant = power(c * self.clear_of(c, d), abs(exponent))
            tail = power(c, exponent) * (majorant - self.one) - self.size(q) * power(c, exponent - 1) * d
        return self._chained(a, power(a.value, exponent), q * power(a.value, exponent - 1), tail)

    def apply(self, name: str, a: Disc) -> Disc:
        value = self.balls.apply(name, a.value)
        if a.slope is None:
            return Disc(value)
        slope = run(SLOPE_GRAPHS[name], self.balls, {ARGUMENT: a.value})
        return self._chained(a, value, slope, self._tail(name, a.value, self.reach(a)))

    def _chained(self, a: Disc, value: Array, slope: Array, tail: Array) -> Disc:
        return Disc(value, slope * a.slope, self.balls.magnitude(slope) * a.rest + tail)

    def _tail(self, name: str, c: Array, d: Array) -> Array:
        """A bound on the sum of |a_k| d^k over k >= 2, for the function's Taylor coefficients a_k at c."""
        balls, continuation = self.balls, PRIMITIVES[name].continuation
        if isinstance(continuation, Entire):
            return continuation.tail(balls, c, d)
        height = balls.number(continuation.height) * (balls.pi() if continuation.in_pi else self.one)
        distance = balls.power(c * c + height * height, Fraction(1, 2)) if continuation.height else self.size(c)
        scale = balls.number(continuation.factor) * balls.power(distance, Fraction(continuation.power))
        return d * d * self.clear_of(distance, d) * scale
