"""From weights that solve equations in floating point to a box in which Krawczyk's test passes with room to spare."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from analytic_check import budget
from analytic_check.arithmetic.choice import AUTO
from analytic_check.errors import NotProved, require
from analytic_check.kernel.claims import Json
from analytic_check.kernel.fields import tensor_json
from analytic_check.kernel.fitting import Fit, Interpolant, Weights
from analytic_check.kernel.forcing import keeps_affine
from analytic_check.network.graph import Node, dependents, walk
from analytic_check.network.tensor import Tensor
from analytic_check.provers.least_squares import System, pivots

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
            return _enclose_in(system, weights, system.columns[chosen], _inverse(matrix[:, chosen]), precise)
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
    if not precise and (found := _attempt(system, centre, columns, inverse, 53, 53)):
        return found
    centre, inverse = _polished(system, centre, columns, inverse)
    for bits in (53, PRECISE_BITS)[: 1 + (system.size <= MOST_PRECISE_EQUATIONS)]:
        if found := _attempt(system, centre, columns, inverse, bits, PRECISE_BITS):
            return found
    raise NotProved("Newton's map is not shown to contract")


def _inverse(matrix: np.ndarray) -> np.ndarray:
    try:
        return np.linalg.inv(matrix.T).T
    except np.linalg.LinAlgError:
        return np.full(matrix.shape, np.nan)


def _attempt(
    system: System, centre: Weights, columns: np.ndarray, inverse: np.ndarray, bits: int, residual_bits: int
) -> Enclosed | None:
    budget.progress(f"enclosing the solution of {system.size:,} equations in {residual_bits} bits")
    with AUTO.at(residual_bits) as enclosures:
        residuals = system.fit.residuals(enclosures, centre.middle(enclosures))[0, system.equations]
        sizes = enclosures.bounds(enclosures.magnitude(residuals))[1]
    step = float((np.abs(inverse) @ sizes).max())
    if not step < 1e-3:
        return None
    radii = np.zeros_like(centre.centre)
    radii[columns] = 2.0 ** math.ceil(math.log2(max(4 * step, 1e-40)))
    point = Interpolant(system.fit, Weights(centre.centre, centre.correction, radii), system.equations, columns)
    try:
        return Enclosed(point, bits, residual_bits) if point.inverse(AUTO, bits).defect < _ROOM else None
    except NotProved:
        return None


def _polished(system: System, start: Weights, columns: np.ndarray, inverse: np.ndarray) -> tuple[Weights, np.ndarray]:
    """Newton's method on the chosen columns, with precise residuals and each weight as the sum of two floats."""
    high, low = start.centre.copy(), start.correction.copy()
    previous = math.inf
    for count in range(40):
        budget.progress(f"refining the solution of {system.size:,} equations: step {count + 1}")
        with AUTO.at(PRECISE_BITS) as enclosures:
            middle = Weights(high, low, start.radii).middle(enclosures)
            residuals = enclosures.bounds(system.fit.residuals(enclosures, middle)[0, system.equations])[0]
        step = -inverse @ residuals
        size = np.abs(step).max()
        require(size < 1 + np.abs(start.centre).max(), "Newton's method diverges")
        if size < 1e-20 and size > previous / 2:
            break
        # Knuth's two-sum keeps what the addition rounds away.
        old, change = high[columns], low[columns] + step
        high[columns] = old + change
        taken = high[columns] - old
        low[columns] = (old - (high[columns] - taken)) + (change - taken)
        if size < 1e-26:
            break
        if size > 1e-14:
            inverse = _inverse(system.jacobian(high, columns))
        previous = size
    return Weights(high, low, start.radii), inverse
