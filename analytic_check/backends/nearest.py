"""float64 rounded to nearest, with the methods of `Enclosures` that a linear pass needs. Its user bounds the errors."""

import numpy as np

from analytic_check.backends.arrays import LinearArrays
from analytic_check.network.tensor import Tensor


class Nearest(LinearArrays):
    def const(self, tensor: Tensor) -> np.ndarray:
        return tensor.nearest[None]

    def floats(self, values: np.ndarray) -> np.ndarray:
        return values

    def inner(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij->i", a, b)

    def larger(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.maximum(a, b)

    def bounds(self, a: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        known = np.isfinite(a)
        return (a, a) if known.all() else (np.where(known, a, -np.inf), np.where(known, a, np.inf))

    def approximate(self, a: np.ndarray) -> np.ndarray:
        return a
