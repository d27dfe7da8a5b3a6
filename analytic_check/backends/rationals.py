"""The graph in exact fractions, as far as its operations stay rational."""

from fractions import Fraction

import numpy as np

from analytic_check import limits, numbers
from analytic_check.backends.arrays import Array, ArrayInterpreter
from analytic_check.errors import NotProved, require
from analytic_check.network.primitives import PRIMITIVES
from analytic_check.network.tensor import Tensor


class Rationals(ArrayInterpreter):
    """Raises NotProved at a value that is undefined, too long, or not known to be rational."""

    def const(self, tensor: Tensor) -> Array:
        return np.array([tensor.fractions], dtype=object)

    def add(self, a: Array, b: Array) -> Array:
        return _short(a + b)

    def mul(self, a: Array, b: Array) -> Array:
        return _short(a * b)

    def dot(self, a: Array, b: Array) -> Array:
        return _short(a @ b)

    def pi(self) -> Array:
        raise NotProved("pi is not rational")

    def power(self, a: Array, exponent: Fraction) -> Array:
        require(exponent.denominator == 1 and (exponent >= 0 or a.all()), "a power is not known to be rational")
        return _short(a, abs(exponent.numerator)) ** exponent.numerator

    def apply(self, name: str, a: Array) -> Array:
        require(PRIMITIVES[name].kink == "corner", f"{name} is not known to be rational")
        return self.where(a, a, self.number(0))

    def where(self, condition: Array, a: Array, b: Array) -> Array:
        return np.where(condition > 0, a, b)


def _short(a: Array, factor: int = 1) -> Array:
    require(max(map(numbers.size_in_bits, a.ravel())) * factor <= limits.NUMBER_BITS, "an exact number is too long")
    return a
