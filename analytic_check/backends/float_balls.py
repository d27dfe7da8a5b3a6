"""Arrays of float64 balls, and their ring operations. docs/float64.md derives each radius.

A ball whose midpoint or radius is NaN or infinite says nothing, and so does every ball computed from it.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

UNIT = 2.0**-53  # the largest relative error of one operation
# Covers every underflow. Its square is still a normal number, and processors are slow on subnormal ones.
FLOOR = 2.0**-400
_INFLATE = 1 + 16 * UNIT  # covers the roundings in a radius's own formula


def is_ieee() -> bool:
    """Whether this thread rounds to nearest and keeps subnormal numbers. A loaded library can change either."""
    one, tiny = np.float64(1), np.float64(2.0**-1022)
    with np.errstate(all="ignore"):
        return bool(one + 0.75 * UNIT == one and one + 1.5 * UNIT > one and tiny / 4 * 4 / tiny == one)


class Balls:
    """The reals within `rad` of `mid`. The two have one shape; `rad` is None for exact numbers."""

    __slots__ = ("mid", "rad")
    __array_ufunc__ = None  # a bare numpy array has no error bound, so it must not mix with these

    def __init__(self, mid: np.ndarray, rad: np.ndarray | None = None) -> None:
        self.mid, self.rad = mid, rad

    @classmethod
    def rounded(cls, nearest: np.ndarray) -> "Balls":
        """Around the correctly rounded results of one operation."""
        return cls(nearest, np.abs(nearest) * UNIT + FLOOR)

    @classmethod
    def around(cls, value: Fraction | int) -> "Balls":
        nearest = np.array([float(value)])
        return cls(nearest) if nearest.item() == value else cls.rounded(nearest)

    @classmethod
    def between(cls, lo: np.ndarray, hi: np.ndarray) -> "Balls":
        mid = 0.5 * lo + 0.5 * hi
        return cls(mid, np.maximum(hi - mid, mid - lo) * _INFLATE)

    def ends(self) -> tuple[np.ndarray, np.ndarray]:
        """Rounded outwards. If the ball is not finite then neither end is."""
        return self.end(np.subtract), self.end(np.add)

    def end(self, outwards: np.ufunc) -> np.ndarray:
        if self.rad is None:
            return self.mid
        near = outwards(self.mid, self.rad)
        return outwards(near, np.abs(near) * (2 * UNIT))

    def magnitude(self) -> np.ndarray:
        return np.abs(self.mid) if self.rad is None else (np.abs(self.mid) + self.rad) * (1 + 4 * UNIT)

    def radii(self) -> np.ndarray:
        return np.zeros(self.shape) if self.rad is None else self.rad

    @property
    def shape(self) -> tuple[int, ...]:
        return self.mid.shape

    @property
    def ndim(self) -> int:
        return self.mid.ndim

    @property
    def size(self) -> int:
        return self.mid.size

    def __len__(self) -> int:
        return len(self.mid)

    def __repr__(self) -> str:
        return f"Balls({self.mid!r}, {self.rad!r})"

    def rearranged(self, move: Callable[[np.ndarray], np.ndarray]) -> "Balls":
        return Balls(move(self.mid), None if self.rad is None else move(self.rad))

    def __getitem__(self, index: Any) -> "Balls":
        return self.rearranged(lambda part: part[index])

    def reshape(self, *shape: Any) -> "Balls":
        return self.rearranged(lambda part: part.reshape(*shape))

    def ravel(self) -> "Balls":
        return self.reshape(-1)

    def swapaxes(self, first: int, second: int) -> "Balls":
        return self.rearranged(lambda part: part.swapaxes(first, second))

    def __neg__(self) -> "Balls":
        return Balls(-self.mid, self.rad)

    def __add__(self, other: "Balls") -> "Balls":
        return _sum_of_two(self.mid + other.mid, self.rad, other.rad)

    def __sub__(self, other: "Balls") -> "Balls":
        return _sum_of_two(self.mid - other.mid, self.rad, other.rad)

    def __mul__(self, other: "Balls") -> "Balls":
        mid = self.mid * other.mid
        rad = np.abs(mid)
        rad *= UNIT
        if other.rad is not None:
            rad += np.abs(self.mid) * other.rad
        if self.rad is not None:
            rad += self.rad * (np.abs(other.mid) if other.rad is None else np.abs(other.mid) + other.rad)
        if self.rad is not None or other.rad is not None:
            rad *= _INFLATE
        rad += FLOOR
        return Balls(mid, rad)

    def __matmul__(self, other: "Balls") -> "Balls":
        terms = self.shape[-1]
        # With the floor in both factors, a library that skips zeros still meets every NaN.
        left, right = np.abs(self.mid), np.abs(other.mid)
        rad = None if other.rad is None else left @ other.rad
        left *= _growth(terms)
        for factor, radius in ((left, self.rad), (right, other.rad)):
            if radius is not None:
                factor += radius
            factor += FLOOR
        rad = left @ right if rad is None else rad + left @ right
        rad *= 1 + 2 * _growth(terms + 8)
        rad += FLOOR
        return Balls(self.mid @ other.mid, rad)

    def sum(self, axis: int) -> "Balls":
        terms = self.shape[axis]
        rad = _summed(np.abs(self.mid), axis) * _growth(terms)
        if self.rad is not None:
            rad = rad + _summed(self.rad, axis)
        return Balls(_summed(self.mid, axis), rad * (1 + 2 * _growth(terms + 8)) + FLOOR)

    def norm(self, axis: int) -> np.ndarray:
        """At least the sum of the sizes along an axis."""
        total = _summed(np.abs(self.mid), axis)
        if self.rad is not None:
            total = total + _summed(self.rad, axis)
        return total * (1 + 2 * _growth(self.shape[axis] + 8))


def _summed(values: np.ndarray, axis: int) -> np.ndarray:
    # numpy's own sum is slow along short rows.
    return values @ np.ones(values.shape[-1]) if axis in (-1, values.ndim - 1) else values.sum(axis)


def _sum_of_two(mid: np.ndarray, first: np.ndarray | None, second: np.ndarray | None) -> Balls:
    # No floor: a sum that underflows is exact.
    rad = np.abs(mid)
    rad *= UNIT
    for radius in (first, second):
        if radius is not None:
            rad += radius
    if first is not None or second is not None:
        rad *= _INFLATE
    return Balls(mid, rad)


def _growth(terms: int) -> float:
    """Bounds the error of a dot product in any order, relative to the sum of its terms' absolute values."""
    return terms * UNIT * (1 + 2.0**-16) if terms < 1 << 32 else math.inf
