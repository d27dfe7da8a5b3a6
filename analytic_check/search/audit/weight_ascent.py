"""Training the weights to break a constraint, for when random weights do not."""

from collections.abc import Iterator, Sequence

import numpy as np

from analytic_check import budget
from analytic_check.backends.reverse import jacobian
from analytic_check.network import build
from analytic_check.network.graph import Node, products, walk
from analytic_check.network.interpreter import run
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Point
from analytic_check.search import sampling as suspects
from analytic_check.search.plain import Plain
from analytic_check.theories.violation import forbidden_signs

_MOVED = 6_000  # weights, since the certificate holds them
_STEPS, _STARTS = 250, 6
_WORK = 300_000_000


def breaking_weights(problem: Problem, box: Box, learned: Sequence[str]) -> Iterator[tuple[dict[str, Node], Point]]:
    """Values for some tensors, with a point at which floats see a violation."""
    tensors = _moved_tensors(problem, learned)
    if not tensors:
        return
    random, points = np.random.default_rng(0), suspects.samples(box, 32)
    cuts = np.cumsum([tensor.size for tensor in tensors])
    steps = min(_STEPS, _WORK // (products(walk(problem.h)) * _STARTS))
    for start in range(_STARTS):
        point = points[(4 + 7 * start) % len(points)]
        with np.errstate(all="ignore"):
            weights = _ascend(problem, tensors, point, random.normal(0, 0.3 * (1 + start % 2), cuts[-1]), steps, start)
        if weights is not None:
            parts = zip(tensors, np.split(weights, cuts[:-1]), strict=True)
            yield {tensor.attr[0]: build.const(part) for tensor, part in parts}, suspects.exact_point(point, box)


def _moved_tensors(problem: Problem, learned: Sequence[str]) -> list[Node]:
    """All that have no value, and as many others as fit, from the output down."""
    tensors = [problem.weights[name] for name in reversed(learned)]
    moved = [tensor for tensor in tensors if not tensor.args]
    for tensor in tensors:
        if tensor.args and tensor.size + sum(other.size for other in moved) <= _MOVED:
            moved.append(tensor)
    return moved


def _ascend(
    problem: Problem, tensors: list[Node], point: np.ndarray, weights: np.ndarray, steps: int, turn: int
) -> np.ndarray | None:
    """Steps along the gradient's signs, which grow while those stay, and so cross the plateau of a saturated head."""
    cuts, h = np.cumsum([tensor.size for tensor in tensors])[:-1], problem.h
    forbidden = np.flatnonzero(np.concatenate(forbidden_signs(problem.relations)))
    strides, last, target = np.full(len(weights), 0.02), np.zeros(len(weights)), None
    for _ in range(steps):
        budget.tick()
        given = {problem.x: point[None], **dict(zip(tensors, np.split(weights[None], cuts, axis=1), strict=True))}
        values = run(h, Plain(), given)[0]
        excess = np.concatenate([-values, values])[forbidden]
        if not np.isfinite(excess).all():
            return None
        if excess.max() > 1e-11:
            return weights
        target = forbidden[np.argsort(-excess)[turn // 2 % len(forbidden)]] if target is None else target
        slopes = jacobian(h, Plain(), given, tensors, np.array([target % h.size]), np.arange(len(weights)))[1][0]
        uphill = np.sign(np.nan_to_num(slopes)) * (-1 if target < h.size else 1)
        strides = np.minimum(strides * np.where(uphill * last < 0, 0.5, 1.2), 1e3)
        weights, last = (weights + strides * uphill).astype(np.float32).astype(np.float64), uphill
    return None
