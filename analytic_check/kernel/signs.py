"""Which signs each element can have, by the shape of the graph alone: exp is positive however wide the box is."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

import numpy as np

from analytic_check.network.interpreter import Shape
from analytic_check.network.primitives import PRIMITIVES
from analytic_check.network.tensor import Tensor

# A value is a flat array of sets of these flags.
NEGATIVE, ZERO, POSITIVE, TROUBLE = 1, 2, 4, 8
ANY = NEGATIVE | ZERO | POSITIVE


def _table(rule: Callable[[int, int], int]) -> np.ndarray:
    """A rule on single signs, extended to sets of them."""
    table = np.zeros((16, 16), dtype=np.uint8)
    for a, b in np.ndindex(16, 16):
        table[a, b] = (a | b) & TROUBLE
        for x, y in ((x, y) for x in (NEGATIVE, ZERO, POSITIVE) if a & x for y in (NEGATIVE, ZERO, POSITIVE) if b & y):
            table[a, b] |= rule(x, y)
    return table


_SUMS = _table(lambda x, y: y if x in (ZERO, y) else x if y == ZERO else ANY)
_PRODUCTS = _table(lambda x, y: ZERO if ZERO in (x, y) else POSITIVE if x == y else NEGATIVE)


def _flags_of(signs: str) -> int:
    return sum({"-": NEGATIVE, "0": ZERO, "+": POSITIVE}[sign] for sign in signs) or TROUBLE


def flags(negative: np.ndarray, zero: np.ndarray, positive: np.ndarray) -> np.ndarray:
    return (negative * NEGATIVE | zero * ZERO | positive * POSITIVE).astype(np.uint8)


class Signs:
    """TROUBLE means that the element may be undefined or, if `smooth`, may reach a kink."""

    def __init__(self, smooth: bool) -> None:
        self._kink = TROUBLE if smooth else 0

    def const(self, tensor: Tensor) -> np.ndarray:
        values = tensor.nearest if tensor.is_float else np.array([(v > 0) - (v < 0) for v in tensor.fractions])
        return flags(values < 0, values == 0, values > 0)

    def pi(self) -> np.ndarray:
        return np.array([POSITIVE], dtype=np.uint8)

    def gather(self, parts: Sequence[np.ndarray], indices: np.ndarray) -> np.ndarray:
        return np.concatenate(parts)[indices]

    def add(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return _SUMS[a, b]

    def mul(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return _PRODUCTS[a, b]

    def matmul(self, a: np.ndarray, b: np.ndarray, shape: Shape) -> np.ndarray:
        p, q, r = shape
        some = np.zeros((p, r), np.uint8)  # the flags that some term has, except that ZERO is set if some term lacks it
        for left in np.flatnonzero(np.bincount(a)):
            # The terms whose first factor has these flags. Products of 0/1 matrices count those that have each sign.
            rows, terms = (a == left).astype(np.float32).reshape(p, q), _PRODUCTS[left][b].reshape(q, r) ^ ZERO
            for flag in (NEGATIVE, ZERO, POSITIVE, TROUBLE):
                if (columns := terms & flag).any():
                    some |= (rows @ columns.astype(np.float32) > 0) * np.uint8(flag)
        mixed = some & (NEGATIVE | POSITIVE) == NEGATIVE | POSITIVE
        return (some & (NEGATIVE | POSITIVE | TROUBLE) | ~some & ZERO | mixed * np.uint8(ZERO)).ravel()

    def power(self, a: np.ndarray, exponent: Fraction) -> np.ndarray:
        whole = exponent.denominator == 1
        of_negative = TROUBLE if not whole else NEGATIVE if exponent % 2 else POSITIVE
        of_zero = TROUBLE if exponent < 0 else POSITIVE if exponent == 0 else ZERO | (0 if whole else self._kink)
        return _image(a, (of_negative, of_zero, POSITIVE))

    def apply(self, name: str, a: np.ndarray) -> np.ndarray:
        f = PRIMITIVES[name]
        # A kink is harmless to an argument that is always zero, as that of a dead neuron is.
        return _image(a, map(_flags_of, f.signs)) | _image(a, (0, self._kink if f.kink else 0, 0)) * (a != ZERO)

    def where(self, condition: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        branches = (condition & POSITIVE > 0) * a | (condition & (NEGATIVE | ZERO) > 0) * b
        return branches | _image(condition, (0, self._kink, 0))


def _image(a: np.ndarray, images: Iterable[int]) -> np.ndarray:
    negative, zero, positive = images
    table = [
        s & TROUBLE | (s & NEGATIVE and negative) | (s & ZERO and zero) | (s & POSITIVE and positive) for s in range(16)
    ]
    return np.array(table, dtype=np.uint8)[a]
