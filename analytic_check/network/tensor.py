"""Flat arrays of exact rationals."""

import hashlib
import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property

import numpy as np

from analytic_check import limits
from analytic_check.errors import InputError


class Tensor:
    """Exact numbers. They are kept as float64 when all of them fit, since trained weights do."""

    def __init__(self, values: np.ndarray | Iterable[Fraction | int]) -> None:
        if isinstance(values, np.ndarray) and values.dtype in (np.float16, np.float32, np.float64):
            # Adding zero turns -0.0 into 0.0, so that equal tensors have equal bytes.
            self.nearest = values.astype(np.float64).ravel() + 0.0
            if not np.isfinite(self.nearest).all():
                raise InputError("a stored number is NaN or infinite")
            self.is_float = True
        else:
            items = values.ravel().tolist() if isinstance(values, np.ndarray) else values
            self.fractions = tuple([item if type(item) is Fraction else Fraction(item) for item in items])
            ratios = [item.as_integer_ratio() for item in self.fractions]
            # Gathering can repeat one huge number many times at no cost to a file's size.
            bits = sum([int(top).bit_length() + int(bottom).bit_length() for top, bottom in ratios])
            limits.at_most(bits, limits.SPELLED_BITS, "the number of bits in a tensor")
            nearest = [_nearest_float(*ratio) for ratio in ratios]
            self.nearest = np.array(nearest, dtype=np.float64)
            self.is_float = all(map(math.isfinite, nearest)) and [x.as_integer_ratio() for x in nearest] == ratios
        self.nearest.flags.writeable = False
        self.size = self.nearest.size
        digest = hashlib.sha256(bytes([self.is_float]))
        for part in [self.nearest.tobytes()] if self.is_float else _spelled(self.fractions):
            digest.update(part)
        self.digest = digest.digest()

    @cached_property
    def fractions(self) -> tuple[Fraction, ...]:
        return tuple(map(Fraction, self.nearest.tolist()))

    def take(self, indices: np.ndarray) -> "Tensor":
        return Tensor(self.nearest[indices] if self.is_float else [self.fractions[i] for i in indices])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tensor) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)


def _nearest_float(numerator: int, denominator: int) -> float:
    try:
        return int(numerator) / int(denominator) + 0.0
    except OverflowError:
        return math.inf if numerator > 0 else -math.inf


def _spelled(values: Iterable[Fraction]) -> Iterator[bytes]:
    return (f"{value.numerator:x}/{value.denominator:x},".encode() for value in values)
