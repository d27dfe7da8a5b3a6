"""The graph as exact affine functions of the input, for the elements that are affine."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from analytic_check import limits, numbers
from analytic_check.arithmetic.interpreter import Shape
from analytic_check.errors import require
from analytic_check.network.tensor import Tensor


@dataclass(frozen=True, eq=False)
class Forms:
    """Wherever it is defined, a `known` element i is (top[0, i] + top[1:, i] . u) / bottom, with bottom > 0.

    `top` holds Python integers, and has only its first row for a constant.
    """

    top: np.ndarray
    bottom: int
    known: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[Sequence[Fraction]]) -> "Forms":
        bottom = math.lcm(*(value.denominator for row in rows for value in row))
        top = [[value.numerator * (bottom // value.denominator) for value in row] for row in rows]
        return cls(np.array(top, dtype=object), bottom, np.ones(len(top[0]), bool))

    @cached_property
    def varies(self) -> np.ndarray:
        return (self.top[1:] != 0).any(axis=0) | ~self.known

    @cached_property
    def nonzero(self) -> np.ndarray:
        """Not known to be the zero function."""
        return self.varies | (self.top[0] != 0)

    def written(self, rows: int, bottom: int | None = None) -> np.ndarray:
        """`top` with so many rows, over a multiple of its denominator."""
        top = self.top if bottom in (None, self.bottom) else self.top * (bottom // self.bottom)
        return top if len(top) == rows else np.vstack([top, np.zeros((rows - 1, top.shape[1]), dtype=object)])


class Affine:
    """An interpreter. It knows nothing of a piecewise operation until `switched` is told its branches."""

    def const(self, tensor: Tensor) -> Forms:
        return Forms.of([tensor.fractions])

    def pi(self) -> Forms:
        return _unknown(1)

    def gather(self, parts: Sequence[Forms], indices: np.ndarray) -> Forms:
        tops, bottom = _aligned(parts)
        return Forms(np.hstack(tops)[:, indices], bottom, np.concatenate([part.known for part in parts])[indices])

    def add(self, a: Forms, b: Forms) -> Forms:
        (first, second), bottom = _aligned([a, b])
        return Forms(first + second, bottom, a.known & b.known)

    def mul(self, a: Forms, b: Forms) -> Forms:
        top = a.written(max(len(a.top), len(b.top))) * b.top[0]
        if len(b.top) > 1:
            top[1:] += a.top[0] * b.top[1:]
        curved = (a.varies & b.varies) | (~a.known & b.nonzero) | (a.nonzero & ~b.known)
        return _short(Forms(top, a.bottom * b.bottom, ~curved))

    def matmul(self, a: Forms, b: Forms, shape: Shape) -> Forms:
        p, q, r = shape
        top = np.zeros((max(len(a.top), len(b.top)), p, r), dtype=object)
        top[: len(a.top)] = a.top.reshape(-1, p, q) @ b.top[0].reshape(q, r)
        if len(b.top) > 1:
            top[1:] += a.top[0].reshape(p, q) @ b.top[1:].reshape(-1, q, r)
        pairs = (a.varies, b.varies), (~a.known, b.nonzero), (a.nonzero, ~b.known)
        curved = np.any([left.reshape(p, q) @ right.reshape(q, r) for left, right in pairs], axis=0)
        return _short(Forms(top.reshape(-1, p * r), a.bottom * b.bottom, ~curved.ravel()))

    def power(self, a: Forms, exponent: Fraction) -> Forms:
        known = ~a.varies & (a.nonzero | (exponent > 0))
        if exponent.denominator > 1 or not known.any():
            return _unknown(known.size)
        bases = [Fraction(top, a.bottom) if ok else Fraction(1) for top, ok in zip(a.top[0], known, strict=True)]
        require(max(map(numbers.size_in_bits, bases)) * abs(exponent) <= limits.NUMBER_BITS, "a power is too long")
        powers = Forms.of([[base**exponent.numerator for base in bases]])
        return Forms(powers.top, powers.bottom, known)

    def apply(self, name: str, a: Forms) -> Forms:
        return _unknown(a.known.size)

    def where(self, condition: Forms, a: Forms, b: Forms) -> Forms:
        return _unknown(max(part.known.size for part in (condition, a, b)))

    def switched(self, signs: np.ndarray, on: Forms, off: Forms) -> Forms:
        """`on` where the sign is 1, `off` where it is -1, and unknown where it is 0."""
        (first, second), bottom = _aligned([on, off])
        known = ((signs > 0) & on.known) | ((signs < 0) & off.known)
        return Forms(np.where(signs > 0, first, second), bottom, known)


def _unknown(size: int) -> Forms:
    return Forms(np.zeros((1, size), dtype=object), 1, np.zeros(size, bool))


def _aligned(parts: Sequence[Forms]) -> tuple[list[np.ndarray], int]:
    rows, bottom = max(len(part.top) for part in parts), math.lcm(*(part.bottom for part in parts))
    return [part.written(rows, bottom) for part in parts], bottom


def _short(forms: Forms) -> Forms:
    require(max(np.abs(forms.top).max(), forms.bottom).bit_length() <= limits.NUMBER_BITS, "a number is too long")
    return forms
