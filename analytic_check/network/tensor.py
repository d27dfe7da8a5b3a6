"""Flat arrays of exact rationals."""

import hashlib
import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property

import numpy as np

from analytic_check import limits
from analytic_check.errors import InputError


class Immutable:
    __slots__ = ()

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")


class Tensor(Immutable):
    """Exact numbers. They are kept as float64 when all of them fit, since trained weights do."""

    nearest: np.ndarray
    is_float: bool
    size: int
    digest: bytes

    def __init__(self, values: np.ndarray | Iterable[Fraction | int]) -> None:
        if isinstance(values, np.ndarray) and values.dtype in (np.float16, np.float32, np.float64):
            # Adding zero turns -0.0 into 0.0, so that equal tensors have equal bytes.
            nearest, is_float = values.astype(np.float64).ravel() + 0.0, True
            if not np.isfinite(nearest).all():
                raise InputError("a stored number is NaN or infinite")
        else:
            items = values.ravel().tolist() if isinstance(values, np.ndarray) else values
            vars(self)["fractions"] = tuple([item if type(item) is Fraction else Fraction(item) for item in items])
            ratios = [item.as_integer_ratio() for item in self.fractions]
            # Gathering can repeat one huge number many times at no cost to a file's size.
            bits = sum([int(p).bit_length() + int(q).bit_length() for p, q in ratios])
            limits.at_most(bits, limits.SPELLED_BITS, "the number of bits in a tensor")
            floats = [_nearest_float(*ratio) for ratio in ratios]
            nearest = np.array(floats, dtype=np.float64)
            is_float = all(map(math.isfinite, floats)) and [x.as_integer_ratio() for x in floats] == ratios
        nearest.flags.writeable = False
        digest = hashlib.sha256(bytes([is_float]))
        for part in [nearest.tobytes()] if is_float else _spelled(self.fractions):
            digest.update(part)
        vars(self).update(nearest=nearest, is_float=is_float, size=nearest.size, digest=digest.digest())

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return Tensor, (self.nearest if self.is_float else self.fractions,)  # a plain copy's array would be writable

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
