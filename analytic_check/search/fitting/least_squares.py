"""Weights that solve interpolation equations in floating point, by Levenberg-Marquardt.

scipy's solvers need at least as many equations as unknowns, or do not take the shortest step, which is what keeps the
answer near the trained weights.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice

import numpy as np
from scipy import linalg

from analytic_check import budget
from analytic_check.backends.reverse import jacobian
from analytic_check.errors import OutOfTime
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run
from analytic_check.search.plain import Plain
from analytic_check.theories.fitting import Fit, LinearForm

_ENTRIES = 30_000_000  # in a Jacobian; past that only some of the weights move
_SHAKES = 40
_EPSILON = np.finfo(np.float64).eps


@dataclass(frozen=True, eq=False)
class System:
    """Some of a fit's equations in some of its weights, and linear forms whose coefficients must all be zero."""

    fit: Fit
    equations: np.ndarray
    forms: tuple[LinearForm, ...] = ()

    @property
    def size(self) -> int:
        return len(self.equations) + sum(linear.features.size for linear in self.forms)

    @cached_property
    def columns(self) -> np.ndarray:
        return np.sort(np.random.default_rng(0).permutation(self.fit.size)[: _ENTRIES // self.size])

    def _at_unit_features(self, linear: LinearForm, weights: np.ndarray) -> dict[Node, np.ndarray]:
        return {build.inputs(linear.features.size): np.eye(linear.features.size), **self.fit.split(weights[None])}

    def residuals(self, weights: np.ndarray) -> np.ndarray:
        parts = [run(linear.form, Plain(), self._at_unit_features(linear, weights))[:, 0] for linear in self.forms]
        return np.concatenate([self.fit.residuals(Plain(), weights[None])[0, self.equations], *parts])

    def jacobian(self, weights: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
        fit, columns = self.fit, self.columns if columns is None else columns
        blocks = [(fit.problem.network, fit.given(Plain(), weights[None]), self.equations)]
        blocks += [(f.form, self._at_unit_features(f, weights), np.arange(f.features.size)) for f in self.forms]
        parts = [
            jacobian(root, Plain(), given, fit.tensors, rows, columns)[1] for root, given, rows in blocks if len(rows)
        ]
        matrix = np.vstack(parts) if len(parts) > 1 else parts[0]
        return matrix if np.isfinite(matrix).all() else np.nan_to_num(matrix, nan=0, posinf=0, neginf=0)

    def moved(self, weights: np.ndarray, step: np.ndarray) -> np.ndarray:
        result = weights.copy()
        result[self.columns] += step
        return result

    def error(self, weights: np.ndarray) -> float:
        return float(np.nan_to_num(np.abs(self.residuals(weights)).max(), nan=np.inf, posinf=np.inf))

    def noise(self, weights: np.ndarray) -> float:
        """Roughly the error that rounding alone leaves."""
        return 8 * _EPSILON * float(np.abs(self.fit.labels(Plain())).max() + np.abs(weights).max())

    def is_solved_by(self, weights: np.ndarray) -> bool:
        return bool(self.error(weights) <= 1000 * self.noise(weights))


def solve(system: System, weights: np.ndarray, steps: int) -> np.ndarray:
    """The best weights that a few descents of so many steps reach in the time left."""
    best = weights
    with suppress(OutOfTime):
        for boldness in (0, 1e-1, 1e-3, 1e-2, 1e-4):
            for found in islice(_descent(system, _shaken(system, best, boldness) if boldness else best), steps):
                best = min(best, found, key=system.error)
            if system.is_solved_by(best):
                break
    return best


def _shaken(system: System, weights: np.ndarray, damping: float) -> np.ndarray:
    """Steps that need not descend, which carry the weights over a kink or out of a shallow minimum."""
    for _ in range(_SHAKES):
        residuals, matrix = system.residuals(weights), system.jacobian(weights)
        factor = _factor(matrix, matrix @ matrix.T, damping * float(np.linalg.norm(residuals)))
        trial = system.moved(weights, -linalg.cho_solve((factor, False), residuals, check_finite=False) @ matrix)
        if not np.isfinite(system.error(trial)):
            break
        weights = trial
        if system.is_solved_by(weights):
            break
    return weights


def _descent(system: System, weights: np.ndarray) -> Iterator[np.ndarray]:
    yield weights
    residuals, damping, slow = system.residuals(weights), 1e-3, 0
    for step in count(1):
        size, error = float(np.linalg.norm(residuals)), float(np.abs(residuals).max())
        budget.progress(f"fitting {len(residuals):,} equations: step {step}, largest error {error:.1e}")
        if not error > system.noise(weights) / 4 or (slow and system.is_solved_by(weights)) or slow > 60:
            break
        matrix = system.jacobian(weights)
        gram = matrix @ matrix.T
        for _ in range(40):
            budget.tick()
            trial = system.moved(weights, _step(system, weights, residuals, matrix, gram, damping * size**2))
            found = system.residuals(trial)
            if np.linalg.norm(found) < size:
                break
            if system.is_solved_by(weights):
                return
            damping *= 5
        else:
            break
        # Near rounding level a step must halve the error to count as progress.
        slow = slow + 1 if np.linalg.norm(found) > size * (0.5 if system.is_solved_by(trial) else 0.998) else 0
        weights, residuals, damping = trial, found, max(damping / 3, 1e-6)
        yield weights


def _step(
    system: System, weights: np.ndarray, residuals: np.ndarray, matrix: np.ndarray, gram: np.ndarray, damping: float
) -> np.ndarray:
    factor = _factor(matrix, gram, damping)

    def shortest(target: np.ndarray) -> np.ndarray:
        return -linalg.cho_solve((factor, False), target, check_finite=False) @ matrix

    velocity = shortest(residuals)
    # Geodesic acceleration (Transtrum and Sethna), with the second derivative from a tenth of the step.
    bend = 200 * (system.residuals(system.moved(weights, velocity / 10)) - residuals - matrix @ velocity / 10)
    if not np.abs(bend).max() > 1000 * system.noise(weights):
        return velocity
    acceleration = shortest(bend)
    if np.linalg.norm(acceleration) <= np.linalg.norm(velocity):
        return velocity + acceleration / 2
    # The linear model fails along this step. A NaN makes the caller shorten it.
    return velocity * np.nan


def _factor(matrix: np.ndarray, gram: np.ndarray, damping: float) -> np.ndarray:
    """An upper triangle T with T'T = J J' + damping I."""
    identity, scale = np.eye(len(gram)), float(gram.diagonal().max())
    try:
        factor = linalg.cholesky(gram + damping * identity, check_finite=False)
        if factor.diagonal().min() ** 2 > 1e-10 * scale:
            return factor
    except linalg.LinAlgError:
        pass
    # Forming J J' has lost the small singular values.
    floor = max(damping, _EPSILON**2 * scale, 1e-300) ** 0.5
    return linalg.qr(np.vstack([matrix.T, floor * identity]), mode="raw", check_finite=False)[1]


def pivots(matrix: np.ndarray) -> np.ndarray:
    """As many columns as the matrix has rows, in the order of a pivoting that keeps them well conditioned."""
    height, width = matrix.shape
    if height * height * width <= 10**8:
        return linalg.qr(matrix, mode="r", pivoting=True, check_finite=False)[1][:height].astype(np.int64)
    return np.argsort(linalg.lu(matrix.T, p_indices=True, check_finite=False)[0])[:height]
