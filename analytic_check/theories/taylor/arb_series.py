"""Taylor coefficients on Arb's power series, with a dense layer as one product of matrices."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from flint import arb, arb_mat, arb_series, ctx

from analytic_check import budget
from analytic_check.backends.flint_context import using, whole
from analytic_check.backends.reals import Ball, arb_reals, sign
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import Shape, run
from analytic_check.network.tensor import Tensor
from analytic_check.theories.taylor.jets import ARGUMENT, SLOPE_GRAPHS

# None stands for "not shown analytic". NaN cannot, since Arb's series turn NaN * 0 into 0.
Series = Any
Vector = Tensor | list[Series]

_reals = arb_reals()
_ZERO = arb(0)
_ORDERS_AT_ONCE = 64
_BLOCK_SIZE = 51  # from this size Arb multiplies by a faster method, so in wide layers padding up to it pays


def expand(root: Node, at: Ball, length: int) -> list[list[Ball] | None]:
    """The first coefficients of each element of a function of one input."""
    with using(length=length):
        interpreter = _ArbSeries(length)
        values = interpreter.listed(run(root, interpreter, {ARGUMENT: [arb_series([at, 1][:length], prec=length)]}))
        return [None if value is None else interpreter.coefficients(value) for value in values]


@lru_cache(maxsize=32)
def _float_matrix(tensor: Tensor, rows: int, transposed: bool) -> Any:
    values = tensor.nearest.reshape(-1, rows).T if transposed else tensor.nearest
    return arb_mat(rows, tensor.size // rows, values.ravel().tolist())


@lru_cache(maxsize=256)
def _constant_series(tensor: Tensor, length: int, _bits: int) -> list[Series]:
    values = tensor.nearest.tolist() if tensor.is_float else tensor.fractions
    return [arb_series([_reals.exact(value)], prec=length) for value in values]


class _ArbSeries:
    def __init__(self, length: int) -> None:
        self.length = length

    def series(self, coefficients: list[Ball]) -> Series:
        return arb_series(coefficients, prec=self.length)

    def coefficients(self, a: Series) -> list[Ball]:
        found = whole(a, self.length).coeffs()
        return found if len(found) == self.length else (found + [_ZERO] * self.length)[: self.length]

    def listed(self, a: Vector) -> list[Series]:
        if isinstance(a, Tensor):
            return _constant_series(a, self.length, ctx.prec)
        return a

    def const(self, tensor: Tensor) -> Vector:
        return tensor

    def pi(self) -> Vector:
        return [self.series([arb.pi()])]

    def gather(self, parts: Sequence[Vector], indices: np.ndarray) -> Vector:
        if len(parts) == 1 and isinstance(parts[0], Tensor):
            return parts[0].take(indices)
        flat = [value for part in parts for value in self.listed(part)]
        return [flat[i] for i in indices]

    def _aligned(self, *vectors: Vector) -> Any:
        lists = list(map(self.listed, vectors))
        size = max(map(len, lists))
        return zip(*[values * (size // len(values)) for values in lists], strict=True)

    def add(self, a: Vector, b: Vector) -> Vector:
        return [None if x is None or y is None else x + y for x, y in self._aligned(a, b)]

    def mul(self, a: Vector, b: Vector) -> Vector:
        return [None if x is None or y is None else x * y for x, y in self._aligned(a, b)]

    def where(self, condition: Vector, a: Vector, b: Vector) -> Vector:
        return [None if c is None else (None, x, y)[sign(whole(c, 1)[0])] for c, x, y in self._aligned(condition, a, b)]

    def matmul(self, a: Vector, b: Vector, shape: Shape) -> Vector:
        p, q, r = shape
        if isinstance(a, Tensor) and r == 1:
            return self._dense(a, p, False, self.listed(b))
        if isinstance(b, Tensor) and p == 1:
            return self._dense(b, r, True, self.listed(a))
        left, right = self.listed(a), self.listed(b)
        return [self._dot(left[i * q : (i + 1) * q], right[j::r]) for i in range(p) for j in range(r)]

    def _dot(self, row: list[Series], column: list[Series]) -> Series:
        budget.tick()
        if any(value is None for value in row + column):
            return None
        return sum((x * y for x, y in zip(row, column, strict=True)), self.series([]))

    def _dense(self, weights: Tensor, rows: int, transposed: bool, vector: list[Series]) -> Vector:
        if any(value is None for value in vector):
            return [None] * rows
        if weights.is_float:
            matrix = _float_matrix(weights, rows, transposed)
        else:
            entries = [_reals.exact(value) for value in weights.fractions]
            matrix = (
                arb_mat(len(vector), rows, entries).transpose() if transposed else arb_mat(rows, len(vector), entries)
            )
        used = max(1, min(self.length, max(value.length() for value in vector)))
        table = [self.coefficients(value) for value in vector]
        results: list[list[Ball]] = [[] for _ in range(rows)]
        # Some orders at a time, since one product cannot be interrupted.
        for first in range(0, used, _ORDERS_AT_ONCE):
            budget.tick()
            width = min(_ORDERS_AT_ONCE, used - first)
            padding = [_ZERO] * (_BLOCK_SIZE - width) if min(rows, len(vector), 4 * width) >= 2 * _BLOCK_SIZE else []
            product = matrix * arb_mat([row[first : first + width] + padding for row in table])
            for known, more in zip(results, product.tolist(), strict=True):
                known += more[:width]
        return [self.series(coefficients) for coefficients in results]

    def _each(self, a: Vector, value: Callable[[Ball], Ball], tail: Callable[[Series], Series]) -> Vector:
        """Coefficient 0 comes from `value`, which is tighter and knows the domain. `tail` makes a new series."""
        results = []
        for x in self.listed(a):
            budget.tick()
            y = None
            if x is not None and (first := value(whole(x, self.length)[0])).is_finite():
                y = self.series([first]) if x.length() <= 1 else tail(x)
                if y is not None:
                    y[0] = first
            results.append(y)
        return results

    def power(self, a: Vector, exponent: Fraction) -> Vector:
        def tail(x: Series) -> Series:
            if exponent.denominator > 1:
                return (x.log() * _reals.exact(exponent)).exp()
            base, result = (x if exponent >= 0 else x.inv()), self.series([1])
            for bit in bin(abs(exponent.numerator))[2:]:
                result = result * result * base if bit == "1" else result * result
            return result

        return self._each(a, lambda x: _reals.power(x, exponent, smooth=True), tail)

    def apply(self, name: str, a: Vector) -> Vector:
        def tail(x: Series) -> Series:
            if name == "step":
                return self.series([])
            if name in ("exp", "log", "sin", "cos"):
                return getattr(x, name)()
            if name in ("sigmoid", "tanh"):
                return _sigmoid_tail(x, 1 if name == "sigmoid" else 2)
            (slope,) = self.listed(run(SLOPE_GRAPHS[name], self, {ARGUMENT: [x]}))
            return None if slope is None else (slope * x.derivative()).integral()

        return self._each(a, lambda x: _reals.apply(name, x, smooth=True), tail)


def _sigmoid_tail(x: Series, scale: int) -> Series:
    """Of scale * sigmoid(scale * x), which for 2 is tanh(x) + 1."""
    # Past coefficient 0, sigmoid(x) is -sigmoid(-x). Take the side on which the exponential is small.
    side = 1 if x[0].mid() > 0 else -1
    denominator = whole((x * (-side * scale)).exp(), 1)
    denominator[0] = first = denominator[0] + 1
    return denominator.inv() * (side * scale) if first > 0 else None
