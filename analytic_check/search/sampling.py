"""Float searches for points at which the argument of a kink, a pole or a root comes to zero."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import chain

import numpy as np

from analytic_check import budget
from analytic_check.network import build
from analytic_check.network.graph import Node, products, walk
from analytic_check.network.interpreter import run
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Box, Interval, Point
from analytic_check.search.plain import Plain, sample
from analytic_check.search.points import clipped, generic_point, simplest
from analytic_check.theories.taylor import Jets

_DESCENTS = 24
_MOST_PRECISE = 20_000_000  # multiplications; beyond them one evaluation in Arb takes many seconds
_VALUES_AT_ONCE = 20_000_000


def is_large(f: Node) -> bool:
    """Whether searches should keep to float64 and to few points."""
    return products(walk(f)) > _MOST_PRECISE


def samples_for(f: Node, box: Box, count: int = 256) -> np.ndarray:
    """For a large f, so few that their values fit in memory, and mostly corners, which are short to write."""
    if not is_large(f):
        return samples(box, count)
    count = min(count, max(6, _VALUES_AT_ONCE // max(node.size for node in walk(f))))
    return samples(box, 4 * count)[:count]


def float_ends(box: Box) -> tuple[np.ndarray, np.ndarray]:
    lo, hi = (np.clip(Tensor([side[end] for side in box]).nearest, -1e300, 1e300) for end in (0, 1))
    return lo, hi


def samples(box: Box, count: int = 256) -> np.ndarray:
    """The origin, the centre, corners and random points."""
    (lo, hi), random = float_ends(box), np.random.default_rng(0)
    shares = random.random((count, len(box)))
    shares[0], shares[1], shares[2], shares[3 : count // 4] = 0.5, 0, 1, shares[3 : count // 4].round()
    return np.clip(np.vstack([np.zeros(len(box)), lo * (1 - shares) + hi * shares]), lo, hi)


def exact_point(values: np.ndarray, box: Box) -> Point:
    """The point as people would write it: a float that stands for an end or for 0.1 becomes that number."""
    lo, hi = float_ends(box)
    coordinates = zip(values.tolist(), lo, hi, box, strict=True)
    return clipped(tuple(s.lo if x == a else s.hi if x == b else Fraction(repr(x)) for x, a, b, s in coordinates), box)


def snapped(point: Point, box: Box, share: float) -> Point:
    """The simplest rationals within a share of the box's sides."""
    reach = [Fraction(share) * side.width for side in box]
    return clipped(tuple(simplest(Interval(x - r, x + r)) for x, r in zip(point, reach, strict=True)), box)


def closest_approaches(nodes: Sequence[Node], box: Box) -> list[Point]:
    """Local minima of the size of the nodes' first arguments. Needles too thin to sample lie there."""
    points, starts = samples(box), []
    for argument in dict.fromkeys(node.args[0] for node in nodes):
        with np.errstate(all="ignore"):
            sizes = np.nan_to_num(abs(values := sample(argument, points)), nan=np.inf)
            nearness = np.nan_to_num(sizes.min(axis=0) / sizes.max(axis=0), nan=1)
        for i in np.argsort(nearness)[:_DESCENTS].tolist():
            starts += [(nearness[i], build.element(argument, i), values[j, i], j) for j in np.argsort(sizes[:, i])[:2]]
    starts.sort(key=lambda start: start[0])
    found = [exact_point(_descend(f, np.sign(value), points[j], box), box) for _, f, value, j in starts[:_DESCENTS]]
    # On the singular point itself a ball may say nothing, so there is also a point a hair away from it.
    inner = generic_point(box, 0)
    nudged = [tuple(x + (y - x) / 10**30 for x, y in zip(point, inner, strict=True)) for point in found]
    return list(
        dict.fromkeys(chain(*((snapped(p, box, 1e-7), p, near) for p, near in zip(found, nudged, strict=True))))
    )


def _descend(f: Node, sign: float, start: np.ndarray, box: Box) -> np.ndarray:
    from scipy.optimize import minimize

    jets, x = Jets(Plain(), 1), build.inputs(len(box))

    def value_and_gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
        budget.tick()
        value, slopes = jets.filled(run(f, jets, {x: [point[None], np.eye(len(box))]}))
        gradient = np.broadcast_to(slopes[:, 0], len(box))
        return float(np.nan_to_num(sign * value[0, 0], nan=1e300)), np.nan_to_num(sign * gradient)

    options = {"ftol": 0, "gtol": 0, "maxiter": 80}
    with np.errstate(all="ignore"):
        bounds = np.transpose(float_ends(box))
        found = minimize(value_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    return found if np.isfinite(found).all() else start
