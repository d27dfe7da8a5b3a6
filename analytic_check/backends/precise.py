"""Enclosures at any precision: numpy arrays whose elements are Arb's balls, or mpmath's intervals."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from analytic_check import budget
from analytic_check.backends import reals
from analytic_check.backends.arrays import Array, Enclosures
from analytic_check.backends.reals import Ball, Reals
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Interval

_LARGEST = Fraction(np.finfo(np.float64).max)


def each(function: Callable[..., Any], *arrays: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        return np.frompyfunc(function, len(arrays), 1)(*arrays)


class Precise(Enclosures):
    """Use it inside `reals.precision`, as `Arithmetic.at` does."""

    def __init__(self, backend: Reals, smooth: bool) -> None:
        self.reals, self.smooth = backend, smooth
        self._constants: dict[Tensor, Array] = {}

    def const(self, tensor: Tensor) -> Array:
        if tensor not in self._constants:
            values = tensor.nearest if tensor.is_float else np.array(tensor.fractions, dtype=object)
            self._constants[tensor] = each(self.reals.exact, values[None])
            self._constants[tensor].flags.writeable = False  # an observer of a rule is shown it between two uses
        return self._constants[tensor]

    def floats(self, values: np.ndarray) -> Array:
        return each(lambda value: self.reals.exact(value) if math.isfinite(value) else self.reals.nan, values)

    def pi(self) -> Array:
        return np.full((1, 1), self.reals.pi(), dtype=object)

    def dot(self, a: Array, b: Array) -> Array:
        if a.ndim == b.ndim == 2 and a.size * b.shape[1] > 200:
            if self.reals.name == "arb":
                from flint import arb_mat

                product = arb_mat(*a.shape, a.ravel().tolist()) * arb_mat(*b.shape, b.ravel().tolist())
                # Arb takes a large zero matrix times anything for zero, even times NaN.
                known = np.outer(self.finite(a).all(axis=1), self.finite(b).all(axis=0))
                return self.only(known, np.array(product.entries(), dtype=object).reshape(len(a), -1))
            return np.array([_timed_product(row, b) for row in a])
        return a @ b

    def power(self, a: Array, exponent: Fraction) -> Array:
        return each(lambda x: self.reals.power(x, exponent, self.smooth), a)

    def apply(self, name: str, a: Array) -> Array:
        return each(lambda x: self.reals.apply(name, x, self.smooth), a)

    def where(self, condition: Array, a: Array, b: Array) -> Array:
        def choose(c: Ball, if_positive: Ball, otherwise: Ball) -> Ball:
            if reals.sign(c):
                return if_positive if c > 0 else otherwise
            if self.smooth or not c.is_finite():
                return self.reals.nan
            return otherwise if c <= 0 else if_positive.union(otherwise)

        return each(choose, condition, a, b)

    def hull(self, a: Array, b: Array) -> Array:
        return each(lambda x, y: x.union(y), a, b)

    def finite(self, a: Array) -> np.ndarray:
        return each(lambda x: x.is_finite(), a).astype(bool)

    def signs(self, a: Array) -> np.ndarray:
        return each(reals.sign, a).astype(np.int8)

    def bounds(self, a: Array) -> tuple[np.ndarray, np.ndarray]:
        lows = each(lambda x: _end_below(x.lower()) if x.is_finite() else -math.inf, a)
        highs = each(lambda x: -_end_below((-x).lower()) if x.is_finite() else math.inf, a)
        return lows.astype(np.float64), highs.astype(np.float64)

    def ends(self, a: Array) -> list[Interval | None]:
        return [reals.ends(x) for x in a.ravel()]

    def lower(self, a: Array) -> Array:
        return each(lambda x: x.lower() if x.is_finite() else self.reals.nan, a)

    def upper(self, a: Array) -> Array:
        return each(lambda x: x.upper() if x.is_finite() else self.reals.nan, a)

    def magnitude(self, a: Array) -> Array:
        return each(lambda x: abs(x).upper() if x.is_finite() else self.reals.nan, a)

    def larger(self, a: Array, b: Array) -> Array:
        return each(lambda x, y: x if x >= y else y if y >= x else self.reals.nan, self.upper(a), self.upper(b))

    def middle(self, a: Array) -> Array:
        return each(lambda x: x.mid() if x.is_finite() else self.reals.nan, a)

    def select(self, mask: np.ndarray, a: Array, b: Array) -> Array:
        return np.where(mask, a, b)

    def nonnegative(self, a: Array) -> np.ndarray:
        return each(lambda x: x.is_finite() and x >= 0, a).astype(bool)

    def approximate(self, a: Array) -> np.ndarray:
        return each(float, a).astype(np.float64)


def _timed_product(row: Array, matrix: Array) -> Array:
    budget.tick()
    return row @ matrix


def _end_below(number: Ball) -> float:
    mantissa, exponent = map(int, number.man_exp())
    # Far outside float64's range the exponent does not matter, and a huge rational would be slow.
    exponent = min(max(exponent, -1100 - mantissa.bit_length()), 1100)
    return float_below(mantissa * Fraction(2) ** exponent)


def float_below(value: Fraction) -> float:
    if value < -_LARGEST:
        return -math.inf
    near = float(min(value, _LARGEST))
    return near if near <= value else math.nextafter(near, -math.inf)
