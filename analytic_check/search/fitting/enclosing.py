"""From weights that solve equations in floating point to a box in which Krawczyk's test passes with room to spare."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from analytic_check import budget
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.interpolant import approximate_inverse, numerics_at
from analytic_check.errors import NotProved, require
from analytic_check.kernel import Json, tensor_json
from analytic_check.network.graph import Node, dependents, walk
from analytic_check.network.tensor import Tensor
from analytic_check.search.fitting.least_squares import System, pivots
from analytic_check.theories.fitting import Fit, Interpolant, Weights, keeps_affine

PRECISE_BITS = 160
MOST_PRECISE_EQUATIONS = 400  # beyond this a Jacobian in Arb takes minutes
_ROOM = 1 / 8  # of the contraction that the kernel allows, so that other arithmetics agree


@dataclass(frozen=True)
class Enclosed:
    point: Interpolant
    bits: int
    residual_bits: int

    def evidence(self) -> Json:
        point, weights = self.point, self.point.weights
        correction = weights.correction[point.columns]
        return {
            "centre": tensor_json(Tensor(weights.centre)),
            "columns": point.columns.tolist(),
            "correction": tensor_json(Tensor(correction)) if correction.any() else None,
            "log2_radius": round(math.log2(weights.radii.max())),
            "dropped": np.setdiff1d(np.arange(point.fit.equations), point.equations).tolist(),
            "bits": self.bits,
            "residual_bits": self.residual_bits,
        }


def enclose(system: System, weights: np.ndarray, precise: bool = False) -> Enclosed:
    """Tries float64 alone, then a centre in 106 bits, then the Jacobian in Arb too. Raises NotProved if all fail."""
    budget.progress(f"choosing {system.size:,} weights to solve for")
    with AUTO.at(53, smooth=True) as enclosures:
        smooth = enclosures.finite(system.fit.residuals(enclosures, enclosures.floats(weights[None])))
    require(smooth.all(), "the network has a kink or a pole at a row of the data")
    matrix = system.jacobian(weights)
    # Newton's method is exact in the weights in which the network is affine, however ill-conditioned they are.
    affine = _affine_weights(system.fit)[system.columns]
    for scales in (1, np.where(affine, 1, 1e-12 / (1 + np.abs(weights).max())))[: 1 + int(affine.any())]:
        chosen = np.sort(pivots(matrix * scales))
        with suppress(NotProved):
            return _enclose_in(system, weights, system.columns[chosen], approximate_inverse(matrix[:, chosen]), precise)
    raise NotProved("the Jacobian is singular there, or too nearly so")


def _affine_weights(fit: Fit) -> np.ndarray:
    order = walk(fit.problem.network)

    def is_affine_in(tensor: Node) -> bool:
        moving = dependents(order, tensor.__eq__)
        return all(node == tensor or keeps_affine(node, moving) for node in moving)

    return np.concatenate([np.full(tensor.size, is_affine_in(tensor)) for tensor in fit.tensors])


def _enclose_in(
    system: System, weights: np.ndarray, columns: np.ndarray, inverse: np.ndarray, precise: bool
) -> Enclosed:
    require(np.abs(inverse).max() < 1e17, "the Jacobian is singular")
    centre = Weights(weights, np.zeros_like(weights), np.zeros_like(weights))
    if not precise:
        reach = _reach(inverse, _residuals(system, centre, 53))
        if found := _attempt(system, centre, columns, reach, 53, 53):
            return found
    # A float64 Jacobian gains nothing from a centre that is much better than float64.
    targets = [(53, 1e-24 if precise else 1e-15), (PRECISE_BITS, 1e-24)][: 1 + (system.size <= MOST_PRECISE_EQUATIONS)]
    for bits, target in targets:
        centre, inverse, reach = _polished(system, centre, columns, inverse, target)
        if found := _attempt(system, centre, columns, reach, bits, PRECISE_BITS):
            return found
    raise NotProved("Newton's map is not shown to contract")


def _residuals(system: System, centre: Weights, bits: int) -> np.ndarray:
    """Their lower ends and their upper ends."""
    with AUTO.at(bits) as enclosures:
        return np.array(
            enclosures.bounds(system.fit.residuals(enclosures, centre.middle(enclosures))[0, system.equations])
        )


def _reach(inverse: np.ndarray, residuals: np.ndarray) -> float:
    return float((np.abs(inverse) @ np.abs(residuals).max(axis=0)).max())


def _attempt(
    system: System, centre: Weights, columns: np.ndarray, reach: float, bits: int, residual_bits: int
) -> Enclosed | None:
    if not reach < 1e-3:
        return None
    budget.progress(f"enclosing the solution of {system.size:,} equations in {residual_bits} bits")
    radii = np.zeros_like(centre.centre)
    radii[columns] = 2.0 ** math.ceil(math.log2(max(4 * reach, 1e-40)))
    point = Interpolant(system.fit, Weights(centre.centre, centre.correction, radii), system.equations, columns)
    try:
        return Enclosed(point, bits, residual_bits) if point.inverse(numerics_at(bits)).defect < _ROOM else None
    except NotProved:
        return None


def _polished(
    system: System, start: Weights, columns: np.ndarray, inverse: np.ndarray, target: float
) -> tuple[Weights, np.ndarray, float]:
    """Newton's method on the chosen columns, with each weight as the sum of two floats, and how far it has to go."""
    high, low = start.centre.copy(), start.correction.copy()
    previous = math.inf
    for count in range(40):
        budget.progress(f"refining the solution of {system.size:,} equations: step {count + 1}")
        centre = Weights(high, low, start.radii)
        residuals = _residuals(system, centre, PRECISE_BITS)
        reach = _reach(inverse, residuals)
        if reach < target or previous / 2 < reach < 1e-12:
            return centre, inverse, reach
        step, previous = -inverse @ residuals[0], reach
        if not np.abs(step).max() < 1 + np.abs(start.centre).max():
            break
        # Knuth's two-sum keeps what the addition rounds away.
        old, change = high[columns], low[columns] + step
        high[columns] = old + change
        taken = high[columns] - old
        low[columns] = (old - (high[columns] - taken)) + (change - taken)
        if np.abs(step).max() > 1e-14:
            inverse = approximate_inverse(system.jacobian(high, columns))
    raise NotProved("Newton's method does not converge")
