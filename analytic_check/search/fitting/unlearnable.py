"""A witness that the constraint does not hold throughout an interpolant's manifold."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from analytic_check import budget
from analytic_check.backends.reverse import jacobian
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.interpolant import approximate_inverse
from analytic_check.elaborate.learnability import unlearnable
from analytic_check.errors import NotProved
from analytic_check.kernel import Field, Json, point_json
from analytic_check.network.graph import products, walk
from analytic_check.network.interpreter import run
from analytic_check.network.problem import Problem
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Box, Point
from analytic_check.search.fitting.enclosing import MOST_PRECISE_EQUATIONS, PRECISE_BITS
from analytic_check.search.fitting.least_squares import System
from analytic_check.search.plain import Plain
from analytic_check.search.sampling import float_ends
from analytic_check.theories.fitting import Fit, Interpolant, Unlearnable

_GRID = 1000
_MOST_GRADIENTS = 64


class Samples:
    """Points of a grid on the box. Many lie on its faces, where a unit that is almost dead comes alive."""

    def __init__(self, box: Box, problem: Problem) -> None:
        count = min(8192, max(16, 10**8 // (products(walk(problem.h)) + 100 * len(box))))
        self._box = box
        self._steps = np.random.default_rng(0).integers(-_GRID // 3, _GRID + _GRID // 3, (count, len(box)))
        self._steps[: count // 2] %= _GRID
        self._steps = self._steps.clip(0, _GRID)
        lo, hi = float_ends(box)
        self.floats = lo + (hi - lo) * self._steps / _GRID

    def exact(self, index: int) -> Point:
        steps = self._steps[index].tolist()
        return tuple(side.lo + side.width * Fraction(k, _GRID) for side, k in zip(self._box, steps, strict=True))


def find_witness(point: Interpolant, box: Box) -> Json | None:
    # What holds on a wider box holds on this one in any arithmetic.
    wider = replace(point, weights=replace(point.weights, radii=8 * point.weights.radii))
    for witness in _candidates(point, box):
        try:
            unlearnable(Unlearnable(wider, box), Field(witness, "witness"), Context())
        except NotProved:
            continue
        return witness
    return None


def value_at(point: Interpolant, witness: Json) -> float:
    x = Tensor(map(Fraction, witness["x"])).nearest[None]
    return float(_residuals(point.fit, point.weights.centre, x)[0, witness["element"]])


def seems_to_break_inequality(point: Interpolant, box: Box) -> bool:
    problem = point.fit.problem
    signs = np.array([{"=": 0, ">=": 1, "<=": -1}[relation] for relation in problem.relations])
    return bool((signs * _residuals(point.fit, point.weights.centre, Samples(box, problem).floats) < -1e-9).any())


def _residuals(fit: Fit, weights: np.ndarray, x: np.ndarray) -> np.ndarray:
    values = run(fit.problem.h, Plain(), {fit.problem.x: x, **fit.split(weights[None])})
    return np.broadcast_to(values, (len(x), fit.problem.h.size))


def _candidates(point: Interpolant, box: Box) -> Iterator[Json]:
    """First where h is largest, and then where it changes fastest along the manifold."""
    problem = point.fit.problem
    samples = Samples(box, problem)
    x = samples.floats
    sizes = np.nan_to_num(np.abs(_residuals(point.fit, point.weights.centre, x)), nan=-1, posinf=-1)
    usable = np.flatnonzero((sizes >= 0) & (np.array(problem.relations) == "="))

    def witness(place: int, column: int | None, bits: int) -> Json:
        row, element = divmod(int(place), problem.h.size)
        return {"element": element, "x": point_json(samples.exact(row)), "column": column, "bits": bits}

    ranked = usable[np.argsort(-sizes.ravel()[usable], kind="stable")]
    # The largest values may all lie on a kink or beside a pole.
    largest = [ranked[rank] for rank in (0, 1, 10, 100, 1000) if rank < len(ranked)]
    yield from (witness(place, None, 53) for place in largest)
    steepest = _steepest(point, x, usable)
    yield from (witness(place, column, 53) for place, column in steepest)
    yield from (witness(place, None, PRECISE_BITS) for place in largest)
    if len(point.equations) <= MOST_PRECISE_EQUATIONS:
        yield from (witness(place, column, PRECISE_BITS) for place, column in steepest[:1])


def _steepest(point: Interpolant, x: np.ndarray, places: np.ndarray) -> list[tuple[int, int]]:
    """Pairs of an element of h at a sample and a further weight, by how fast the one moves with the other."""
    budget.progress("looking for a direction along the interpolants in which h changes")
    fit, system = point.fit, System(point.fit, point.equations)
    free = np.setdiff1d(system.columns, point.columns)
    if not len(free) or not len(places):
        return []
    columns, count = np.concatenate([point.columns, free]), len(point.columns)
    matrix = system.jacobian(point.weights.centre, columns)
    given = {fit.problem.x: x, **fit.split(point.weights.centre[None])}
    # The gradient is wanted where moving along the manifold at random changes h the most.
    direction = np.zeros(fit.size)
    direction[free] = np.random.default_rng(0).standard_normal(len(free))
    inverse = approximate_inverse(matrix[:, :count])
    direction[point.columns] = -inverse @ (matrix[:, count:] @ direction[free])
    moved = point.weights.centre + 1e-6 * direction / np.abs(direction).max()
    change = np.abs(_residuals(fit, moved, x) - _residuals(fit, point.weights.centre, x)).ravel()[places]
    places = places[np.argsort(-np.nan_to_num(change, posinf=0), kind="stable")[:_MOST_GRADIENTS]]
    gradients = jacobian(fit.problem.h, Plain(), given, fit.tensors, places, columns)[1]
    along = gradients[:, count:] - gradients[:, :count] @ inverse @ matrix[:, count:]
    speeds = np.nan_to_num(np.abs(along), posinf=0)
    best = np.argsort(-speeds.max(axis=1), kind="stable")[:2]
    return [(int(places[i]), int(free[speeds[i].argmax()])) for i in best if speeds[i].any()]
