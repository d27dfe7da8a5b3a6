"""Ordinary floating point, for searches and pictures. No verdict rests on it."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from analytic_check.backends.arrays import ArrayInterpreter
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run
from analytic_check.network.tensor import Tensor


def _erfc(t: np.ndarray) -> np.ndarray:
    # scipy's is faster, but takes longer to import than most searches take to run.
    return np.fromiter(map(math.erfc, t.ravel().tolist()), np.float64, t.size).reshape(t.shape)


_FUNCTIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "atan": np.arctan,
    "erfc": _erfc,
    "sigmoid": lambda t: 1 / (1 + np.exp(-t)),
    "softplus": lambda t: np.logaddexp(0, t),
    "relu": lambda t: np.maximum(t, 0),
    "step": lambda t: np.heaviside(t, np.nan),
}


class Plain(ArrayInterpreter):
    def const(self, tensor: Tensor) -> np.ndarray:
        return tensor.nearest[None]

    def pi(self) -> np.ndarray:
        return np.array([[math.pi]])

    def power(self, a: np.ndarray, exponent: Fraction) -> np.ndarray:
        return a ** float(exponent)

    def apply(self, name: str, a: np.ndarray) -> np.ndarray:
        return (_FUNCTIONS.get(name) or getattr(np, name))(a)

    def where(self, condition: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.where(condition > 0, a, np.where(condition <= 0, b, np.nan))


def sample(root: Node, points: np.ndarray) -> np.ndarray:
    """The root's approximate values, one row for each row of `points`."""
    with np.errstate(all="ignore"):
        values = run(root, Plain(), {build.inputs(points.shape[1]): points})
    return np.broadcast_to(values, (len(points), root.size))
