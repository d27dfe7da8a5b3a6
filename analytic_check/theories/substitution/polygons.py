"""Polygons around the graphs of units. A line that passes under a polygon's vertices passes under the graph."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from analytic_check.backends.arrays import Enclosures
from analytic_check.network import build
from analytic_check.network.calculus import has_corner, partial
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run

_STEPS = np.linspace(0, 1, 12)[:, None, None]
_T = build.inputs(1)


class Polygon(NamedTuple):
    """The graph lies between two broken lines, through the points (z, below) and (z, above). Axis 0 lists them."""

    z: np.ndarray
    below: np.ndarray
    above: np.ndarray


def polygon(unit: Node, e: Enclosures, lo: np.ndarray, hi: np.ndarray) -> Polygon:
    """On the ranges from lo to hi. Where it is finite, the unit is defined on its range."""
    if has_corner(unit):
        z = np.stack([lo, np.minimum(np.maximum(lo, 0), hi), hi])
        return Polygon(z, value := np.maximum(z, 0), value)
    z = np.minimum(lo + (hi - lo) * _STEPS, hi)
    z[0], z[-1] = lo, hi
    function, second_derivative = _graphs(unit.op, unit.attr)
    left, right = e.floats(z[:-1].reshape(-1, 1)), e.floats(z[1:].reshape(-1, 1))
    # On a piece of width w, a function is its chord less its second derivative somewhere times at most w^2 / 8.
    sag = run(second_derivative, e, {_T: e.hull(left, right)}) * (right - left) * (right - left)
    least, most = (end.reshape(-1, *lo.shape) for end in e.bounds(sag * e.floats(np.full((1, 1), 0.125))))
    values = run(function, e, {_T: e.floats(z.reshape(-1, 1))}).reshape(*z.shape)
    below = e.bounds(values - e.floats(_at_vertices(most)))[0]
    return Polygon(z, below, e.bounds(values + e.floats(_at_vertices(-least)))[1])


def _at_vertices(sags: np.ndarray) -> np.ndarray:
    """The larger of the two pieces beside each, or 0."""
    padded = np.pad(sags, ((1, 1), (0, 0), (0, 0)))
    return np.maximum(np.maximum(padded[:-1], padded[1:]), 0)


def value_range(unit: Node, e: Enclosures, around: Polygon) -> tuple[np.ndarray, np.ndarray]:
    """On a wide range, the unit's enclosure is narrower than its polygon."""
    lo, hi = around.below.min(axis=0), around.above.max(axis=0)
    if has_corner(unit):
        return lo, hi
    whole = e.hull(*(e.floats(around.z[end].reshape(-1, 1)) for end in (0, -1)))
    least, most = (end.reshape(lo.shape) for end in e.bounds(run(_graphs(unit.op, unit.attr)[0], e, {_T: whole})))
    return np.maximum(lo, least), np.minimum(hi, most)


@lru_cache(maxsize=64)
def _graphs(op: str, attr: object) -> tuple[Node, Node]:
    function = Node(op, (_T,), attr)
    return function, partial(partial(function, 1, 0), 1, 0)
