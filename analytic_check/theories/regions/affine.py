"""The graph as exact affine functions of the input, for the elements that are affine."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from analytic_check import limits, numbers
from analytic_check.errors import require
from analytic_check.network.interpreter import Shape
from analytic_check.network.tensor import Tensor


@dataclass(frozen=True, eq=False)
class Forms:
    """Wherever it is defined, a `known` element i is (numerators[0, i] + numerators[1:, i] . u) / denominator.

    These are Python integers, and the denominator is positive. A constant has only the first row.
    """

    numerators: np.ndarray
    denominator: int
    known: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[Sequence[Fraction]]) -> "Forms":
        denominator = math.lcm(*(value.denominator for row in rows for value in row))
        numerators = [[value.numerator * (denominator // value.denominator) for value in row] for row in rows]
        return cls(np.array(numerators, dtype=object), denominator, np.ones(len(numerators[0]), bool))

    @cached_property
    def varies(self) -> np.ndarray:
        return (self.numerators[1:] != 0).any(axis=0) | ~self.known

    @cached_property
    def nonzero(self) -> np.ndarray:
        """Not known to be the zero function."""
        return self.varies | (self.numerators[0] != 0)

    def written(self, rows: int, denominator: int | None = None) -> np.ndarray:
        """`numerators` with so many rows, over a multiple of the denominator."""
        scale = denominator // self.denominator if denominator else 1
        scaled = self.numerators if scale == 1 else self.numerators * scale
        return scaled if len(scaled) == rows else np.vstack([scaled, np.zeros((rows - 1, scaled.shape[1]), object)])


class Affine:
    """An interpreter. It knows nothing of a piecewise operation until `switched` is told its branches."""

    def const(self, tensor: Tensor) -> Forms:
        return Forms.of([tensor.fractions])

    def pi(self) -> Forms:
        return _unknown(1)

    def gather(self, parts: Sequence[Forms], indices: np.ndarray) -> Forms:
        numerators, denominator = _aligned(parts)
        return Forms(
            np.hstack(numerators)[:, indices], denominator, np.concatenate([part.known for part in parts])[indices]
        )

    def add(self, a: Forms, b: Forms) -> Forms:
        (first, second), denominator = _aligned([a, b])
        return Forms(first + second, denominator, a.known & b.known)

    def mul(self, a: Forms, b: Forms) -> Forms:
        numerators = a.written(max(len(a.numerators), len(b.numerators))) * b.numerators[0]
        if len(b.numerators) > 1:
            numerators[1:] += a.numerators[0] * b.numerators[1:]
        curved = (a.varies & b.varies) | (~a.known & b.nonzero) | (a.nonzero & ~b.known)
        return _short(Forms(numerators, a.denominator * b.denominator, ~curved))

    def matmul(self, a: Forms, b: Forms, shape: Shape) -> Forms:
        p, q, r = shape
        numerators = np.zeros((max(len(a.numerators), len(b.numerators)), p, r), dtype=object)
        numerators[: len(a.numerators)] = a.numerators.reshape(-1, p, q) @ b.numerators[0].reshape(q, r)
        if len(b.numerators) > 1:
            numerators[1:] += a.numerators[0].reshape(p, q) @ b.numerators[1:].reshape(-1, q, r)
        pairs = (a.varies, b.varies), (~a.known, b.nonzero), (a.nonzero, ~b.known)
        curved = np.any([left.reshape(p, q) @ right.reshape(q, r) for left, right in pairs], axis=0)
        return _short(Forms(numerators.reshape(-1, p * r), a.denominator * b.denominator, ~curved.ravel()))

    def power(self, a: Forms, exponent: Fraction) -> Forms:
        known = ~a.varies & (a.nonzero | (exponent > 0))
        if exponent.denominator > 1 or not known.any():
            return _unknown(known.size)
        bases = [
            Fraction(n, a.denominator) if ok else Fraction(1) for n, ok in zip(a.numerators[0], known, strict=True)
        ]
        require(max(map(numbers.size_in_bits, bases)) * abs(exponent) <= limits.NUMBER_BITS, "a power is too long")
        powers = Forms.of([[base**exponent.numerator for base in bases]])
        return Forms(powers.numerators, powers.denominator, known)

    def apply(self, name: str, a: Forms) -> Forms:
        return _unknown(a.known.size)

    def where(self, condition: Forms, a: Forms, b: Forms) -> Forms:
        return _unknown(max(part.known.size for part in (condition, a, b)))

    def switched(self, signs: np.ndarray, on: Forms, off: Forms) -> Forms:
        """`on` where the sign is 1, `off` where it is -1, and unknown where it is 0."""
        (first, second), denominator = _aligned([on, off])
        known = ((signs > 0) & on.known) | ((signs < 0) & off.known)
        return Forms(np.where(signs > 0, first, second), denominator, known)


def _unknown(size: int) -> Forms:
    return Forms(np.zeros((1, size), dtype=object), 1, np.zeros(size, bool))


def _aligned(parts: Sequence[Forms]) -> tuple[list[np.ndarray], int]:
    rows = max(len(part.numerators) for part in parts)
    denominator = math.lcm(*(part.denominator for part in parts))
    return [part.written(rows, denominator) for part in parts], denominator


def _short(forms: Forms) -> Forms:
    require(
        max(np.abs(forms.numerators).max(), forms.denominator).bit_length() <= limits.NUMBER_BITS,
        "a number is too long",
    )
    return forms
