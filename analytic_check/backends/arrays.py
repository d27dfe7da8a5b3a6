"""The graph on batches. A value has the shape (batch, size), or (1, size) if it is the same for the whole batch."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from analytic_check.network.interpreter import Shape
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Box, Interval

Array = Any  # has shape, + - *, indexing, reshape, swapaxes and sum(axis), all as in numpy


@lru_cache(maxsize=256)
def _single(value: Fraction | int) -> Tensor:
    return Tensor([value])


class LinearArrays(ABC):
    """What all kinds of array share: sums, products and rearrangements."""

    def add(self, a: Array, b: Array) -> Array:
        return a + b

    def mul(self, a: Array, b: Array) -> Array:
        return a * b

    def dot(self, a: Array, b: Array) -> Array:
        """numpy's a @ b, for two matrices or two stacks of them."""
        return a @ b

    def total(self, a: Array, axis: int) -> Array:
        return a.sum(axis)

    def inner(self, a: Array, b: Array) -> Array:
        """Of each row of one matrix with the same row of another."""
        return (a * b).sum(-1)

    def concatenate(self, parts: Sequence[Array]) -> Array:
        """Along the last axis, repeating a part that is the same for the whole batch."""
        batch = np.broadcast_shapes(*(part.shape[:-1] for part in parts))
        return np.concatenate([np.broadcast_to(part, (*batch, part.shape[-1])) for part in parts], axis=-1)

    def gather(self, parts: Sequence[Array], indices: np.ndarray) -> Array:
        return (parts[0] if len(parts) == 1 else self.concatenate(parts))[..., indices]

    def matmul(self, a: Array, b: Array, shape: Shape) -> Array:
        p, q, r = shape
        # A dense layer on a whole batch is one product of matrices.
        if b.shape[0] == 1:
            return self.dot(a.reshape(-1, q), b.reshape(q, r)).reshape(-1, p * r)
        if a.shape[0] == 1 and r == 1:
            return self.dot(b, a.reshape(p, q).swapaxes(0, 1))
        return self.dot(a.reshape(-1, p, q), b.reshape(-1, q, r)).reshape(-1, p * r)

    def number(self, value: Fraction | int) -> Array:
        return self.const(_single(value))

    @abstractmethod
    def const(self, tensor: Tensor) -> Array: ...


class ArrayInterpreter(LinearArrays):
    @abstractmethod
    def pi(self) -> Array: ...

    @abstractmethod
    def power(self, a: Array, exponent: Fraction) -> Array: ...

    @abstractmethod
    def apply(self, name: str, a: Array) -> Array: ...

    @abstractmethod
    def where(self, condition: Array, a: Array, b: Array) -> Array: ...


class Enclosures(ArrayInterpreter):
    """Arrays of balls. A finite ball shows that the element is defined, and holds its value, for all the inputs.

    If `smooth`, it also shows that the element is analytic there: a ball that may reach a kink is not finite.
    """

    smooth: bool

    @abstractmethod
    def floats(self, values: np.ndarray) -> Array:
        """These float64 numbers exactly, in the same shape."""

    @abstractmethod
    def hull(self, a: Array, b: Array) -> Array: ...

    @abstractmethod
    def finite(self, a: Array) -> np.ndarray: ...

    @abstractmethod
    def signs(self, a: Array) -> np.ndarray:
        """1 or -1 where that is certain, and otherwise 0."""

    @abstractmethod
    def bounds(self, a: Array) -> tuple[np.ndarray, np.ndarray]:
        """float64 ends, rounded outwards; -inf and inf for a ball that is not finite."""

    @abstractmethod
    def ends(self, a: Array) -> list[Interval | None]:
        """Rational ends of each element, in row order; None for a ball that is not finite."""

    @abstractmethod
    def lower(self, a: Array) -> Array:
        """An exact number at most the ball. Like `upper`, `magnitude` and `larger`, finite only if the ball is."""

    @abstractmethod
    def upper(self, a: Array) -> Array: ...

    @abstractmethod
    def magnitude(self, a: Array) -> Array:
        """An exact number at least |a|."""

    @abstractmethod
    def larger(self, a: Array, b: Array) -> Array:
        """An exact number at least both balls."""

    @abstractmethod
    def middle(self, a: Array) -> Array:
        """Some exact number near the ball. It is a choice, and shows nothing about the ball."""

    @abstractmethod
    def select(self, mask: np.ndarray, a: Array, b: Array) -> Array:
        """numpy's where."""

    @abstractmethod
    def nonnegative(self, a: Array) -> np.ndarray:
        """Where the ball is finite and certainly at least 0."""

    @abstractmethod
    def approximate(self, a: Array) -> np.ndarray:
        """float64 numbers near the balls, for searches."""

    def only(self, mask: np.ndarray, a: Array) -> Array:
        """a where the mask holds, and no information elsewhere."""
        return a if mask.all() else self.select(mask, a, self.floats(np.full(1, np.nan)))

    def norm(self, a: Array, axis: int) -> Array:
        """At least the sum of the sizes along an axis."""
        return self.magnitude(a).sum(axis)

    def smaller(self, a: Array, b: Array) -> Array:
        return -self.larger(-a, -b)

    def points(self, points: Sequence[Sequence[Fraction]]) -> Array:
        return self.const(Tensor([value for point in points for value in point])).reshape(len(points), -1)

    def boxes(self, boxes: Sequence[Box]) -> Array:
        lows, highs = ([[side[end] for side in box] for box in boxes] for end in (0, 1))
        return self.points(lows) if lows == highs else self.hull(self.points(lows), self.points(highs))
