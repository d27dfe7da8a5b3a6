"""A witness that the constraint does not hold throughout an interpolant's manifold."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from analytic_check import budget, numbers
from analytic_check.arithmetic.interpreter import run
from analytic_check.arithmetic.reverse import jacobian
from analytic_check.errors import NotProved
from analytic_check.kernel.claims import Context, Json
from analytic_check.kernel.fields import Field, point_json
from analytic_check.kernel.fitting import Interpolant
from analytic_check.kernel.rules.learnability import require_unlearnable
from analytic_check.numbers import Box, Point
from analytic_check.provers.enclosing import MOST_PRECISE_EQUATIONS, PRECISE_BITS
from analytic_check.provers.least_squares import System
from analytic_check.provers.plain import Plain

_SAMPLES, _TRIED = 256, 4


def find_witness(point: Interpolant, box: Box) -> Json | None:
    # What holds on a wider box holds on this one in any arithmetic.
    wider = replace(point, weights=replace(point.weights, radii=8 * point.weights.radii))
    for witness in _candidates(point, box):
        try:
            require_unlearnable(wider, box, Field(witness, "witness"), Context())
        except NotProved:
            continue
        return witness
    return None


def value_at(point: Interpolant, witness: Json) -> float:
    x = np.array([[float(Fraction(text)) for text in witness["x"]]])
    return float(_residuals(point, x)[0, witness["element"]])


def _residuals(point: Interpolant, x: np.ndarray) -> np.ndarray:
    fit = point.fit
    values = run(fit.problem.h, Plain(), {fit.problem.x: x, **fit.split(point.weights.centre[None])})
    return np.broadcast_to(values, (len(x), fit.problem.h.size))


def _candidates(point: Interpolant, box: Box) -> Iterator[Json]:
    """First where h is largest, and then where it changes fastest along the manifold."""
    problem = point.fit.problem
    points = sample_points(box)
    x = np.array(points, dtype=np.float64)
    sizes = np.nan_to_num(np.abs(_residuals(point, x)), nan=-1, posinf=-1)
    usable = np.flatnonzero((sizes >= 0) & (np.array(problem.relations) == "="))

    def witness(place: int, column: int | None, bits: int) -> Json:
        row, element = divmod(int(place), problem.h.size)
        return {"element": element, "x": point_json(points[row]), "column": column, "bits": bits}

    ranked = usable[np.argsort(-sizes.ravel()[usable], kind="stable")]
    largest = [*ranked[:_TRIED], *ranked[len(ranked) // 8 :][:1]]  # the last is for kinks at all the corners
    yield from (witness(place, None, 53) for place in largest)
    steepest = _steepest(point, x, usable[:_SAMPLES]) if len(usable) else []
    yield from (witness(place, column, 53) for place, column in steepest)
    yield from (witness(place, None, PRECISE_BITS) for place in largest)
    if len(point.equations) <= MOST_PRECISE_EQUATIONS:
        yield from (witness(place, column, PRECISE_BITS) for place, column in steepest[:1])


def sample_points(box: Box) -> list[Point]:
    """Corners, and short numbers in general position: symmetric networks have their kinks and zeros in the middle."""
    random, count = np.random.default_rng(0), max(8, min(_SAMPLES, 20_000 // len(box)))
    corners = np.unique(1000 * random.integers(0, 2, (count // 8, len(box))), axis=0)
    steps = np.vstack([random.integers(1, 1000, (count, len(box))), corners]).tolist()
    inside = [
        tuple(side.lo + side.width * Fraction(k, 1000) for side, k in zip(box, row, strict=True)) for row in steps
    ]
    return [point for point in inside if all(map(numbers.has_text, point))]


def _steepest(point: Interpolant, x: np.ndarray, places: np.ndarray) -> list[tuple[int, int]]:
    """Pairs of an element of h at a sample and a further weight, by how fast the one moves with the other."""
    budget.progress("looking for a direction along the interpolants in which h changes")
    fit, system = point.fit, System(point.fit, point.equations)
    free = np.setdiff1d(system.columns, point.columns)
    if not len(free):
        return []
    columns, count = np.concatenate([point.columns, free]), len(point.columns)
    matrix = system.jacobian(point.weights.centre, columns)
    given = {fit.problem.x: x, **fit.split(point.weights.centre[None])}
    gradients = jacobian(fit.problem.h, Plain(), given, fit.tensors, places, columns)[1]
    along = gradients[:, count:] - np.linalg.solve(matrix[:, :count].T, gradients[:, :count].T).T @ matrix[:, count:]
    speeds = np.nan_to_num(np.abs(along), posinf=0)
    best = np.argsort(-speeds.max(axis=1), kind="stable")[:2]
    return [(int(places[i]), int(free[speeds[i].argmax()])) for i in best if speeds[i].any()]
