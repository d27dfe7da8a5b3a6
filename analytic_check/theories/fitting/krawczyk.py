"""Full rank and exact zeros, from enclosures. All norms are maximum norms."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

import numpy as np

from analytic_check.backends.arrays import Array, Enclosures
from analytic_check.backends.choice import Arithmetic
from analytic_check.errors import require

Invert = Callable[[np.ndarray], np.ndarray]  # guesses a left inverse; any answer is sound


class Numerics(NamedTuple):
    """The choices that a rule on enclosed matrices leaves to its caller."""

    arithmetic: Arithmetic
    bits: int
    invert: Invert

    def enclosures(self, smooth: bool = True) -> AbstractContextManager[Enclosures]:
        return self.arithmetic.at(self.bits, smooth)


class LeftInverse(NamedTuple):
    """|I - matrix A| <= defect < 1 for every A of an enclosure. So each such A has full column rank."""

    matrix: np.ndarray
    defect: float


def left_inverse(enclosures: Enclosures, a: Array, invert: Invert, what: str) -> LeftInverse:
    height, width = a.shape
    require(height >= width and enclosures.finite(a).all(), f"{what} is not shown to have full rank")
    guess = np.array(invert(enclosures.bounds(enclosures.middle(a))[0].copy()), dtype=np.float64)
    require(guess.shape == (width, height) and np.isfinite(guess).all(), f"{what} is not shown to have full rank")
    defect = norm(enclosures, enclosures.floats(np.eye(width)) - enclosures.dot(enclosures.floats(guess), a))
    require(defect < 1, f"{what} is not shown to have full rank")
    return LeftInverse(guess, defect)


def solution_bound(enclosures: Enclosures, inverse: LeftInverse, b: Array) -> float:
    """Bounds z wherever A z = b, since z = R b + (I - R A) z. Each column of `b` adds its share."""
    step = norm(enclosures, enclosures.dot(enclosures.floats(inverse.matrix), b))
    return math.nextafter(step / math.nextafter(1 - inverse.defect, 0), math.inf)


def require_zero(enclosures: Enclosures, inverse: LeftInverse, at_centre: Array, radius: float) -> None:
    """Krawczyk: r has exactly one zero within `radius` of the centre, and its Jacobian is invertible there.

    r is differentiable on that cube, and `inverse` is that of an enclosure of its square Jacobian on the cube.
    Then u - R r(u) is a contraction, and it maps the cube into its interior if |R r(centre)| < (1 - defect) radius.
    """
    reach = solution_bound(enclosures, inverse, at_centre.reshape(-1, 1))
    require(reach < radius, "the Newton step is not shown to stay within the radius")


def norm(enclosures: Enclosures, a: Array) -> float:
    """At least the largest sum of absolute values in a row; infinite if an entry is not finite."""
    return float(enclosures.bounds(enclosures.magnitude(a).sum(1))[1].max())
