"""Where a function comes down to zero, and proofs that it only touches it."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

import numpy as np

from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.evidence import Context, Proved
from analytic_check.elaborate.inequalities import nonnegative
from analytic_check.errors import NotProved
from analytic_check.kernel import Domain, Field, Json, Nonnegative, graph_json
from analytic_check.network import build
from analytic_check.network.graph import Node, products, walk
from analytic_check.network.tensor import Tensor
from analytic_check.numbers import Box, Interval, Point
from analytic_check.search import sampling as suspects
from analytic_check.search.algebra.cuts import cut_ladder
from analytic_check.search.algebra.factoring import factored
from analytic_check.search.algebra.identity import find_identity
from analytic_check.search.algebra.normal_form import NormalForm
from analytic_check.search.analytic.regular import find_regular
from analytic_check.search.climb import Climber
from analytic_check.search.plain import sample
from analytic_check.search.points import simplest
from analytic_check.search.zeros.isolation import isolate
from analytic_check.search.zeros.probe import nonzero_witness
from analytic_check.theories.covers import Relaxation
from analytic_check.theories.inequalities import on_only_axis

_CLEAR = 1e-7  # a least value above this share of the typical one is no touch
_FACTORED_SIZE = 20_000
_ZOOMS = 2
_SHRINKINGS = ((0, 2, 4, 6, 7, 8), (9, 11, 14, 18, 24))  # halvings of a box, in batches


def least_values(g: Node, points: list[Point]) -> np.ndarray:
    """The least element of g at each point, in floats; inf where it has no value."""
    floats = Tensor([x for point in points for x in point]).nearest.reshape(len(points), -1)
    return np.nan_to_num(sample(g, floats), nan=np.inf, posinf=np.inf).min(axis=1)


def least_point(g: Node, box: Box) -> tuple[Point, bool]:
    """A simple point at which g is about least, and whether g is clearly positive there."""
    typical = np.nan_to_num(abs(sample(g, suspects.samples(box, 16))), posinf=0).min(axis=1).mean()
    best, near = Climber(g, (">=",) * g.size, box).peaks(1)[0], box
    for _ in range(_ZOOMS):
        # The climb is coarse, so a small least value may yet be a touch.
        if _CLEAR * typical / 1000 < least_values(g, [best])[0] < typical / 100:
            near = _around(best, [side.width / 100 for side in near], box)
            closer = [best, *Climber(g, (">=",) * g.size, near).peaks(1)]
            best = closer[int(least_values(g, closer).argmin())]
    points = [*(suspects.snapped(best, box, share) for share in (1 / 16, 1e-2, 1e-3, 1e-5)), best]
    values = least_values(g, points)
    chosen = int(np.argmax(values <= values.min() + 1e-14 * (1 + typical)))
    return points[chosen], bool(values[chosen] > _CLEAR * typical + 1e-14)


def simplest_near(cell: Box, box: Box) -> Point:
    """The simplest point of the box within a few widths of the cell."""
    return tuple(map(simplest, _around(tuple(side.mid for side in cell), [5 * side.width for side in cell], box)))


def _around(point: Point, radii: list[Fraction], box: Box) -> Box:
    return tuple(Interval(max(x - r, s.lo), min(x + r, s.hi)) for x, r, s in zip(point, radii, box, strict=True))


def nonnegative_around(f: Node, point: Point, box: Box) -> Box | None:
    """A large part of the box, around the point, on which a single enclosure of f is not negative."""
    for halvings in _SHRINKINGS:
        parts = [_around(point, [side.width / 2**k for side in box], box) for k in halvings]
        with AUTO.at(53) as floats:
            lo, hi = (floats.points([[side[end] for side in part] for part in parts]) for end in (0, 1))
            passed = Relaxation([f], floats, floats.lower(lo), floats.upper(hi), {}).span(f).at_least(0).all(axis=1)
        if passed.any():
            return parts[passed.argmax()]
    return None


def split_towards(g: Node, box: Box, point: Point) -> tuple[int, Fraction] | None:
    """An axis along which g leaves zero, and where to cut it: through the point, or else halfway."""
    axes = [axis for axis, side in enumerate(box) if side.width]
    growth = {}
    for axis in axes:
        side = box[axis]
        moved = [(*point[:axis], x, *point[axis + 1 :]) for x in (side.lo, side.lo + side.width * 3 / 7, side.hi)]
        growth[axis] = abs(least_values(g, moved)).max()
    steep = [axis for axis in axes if growth[axis] > 1e-13] or axes
    for axis in steep:
        if box[axis].lo < point[axis] < box[axis].hi:
            return axis, point[axis]
    widest = max(steep, key=lambda axis: (growth[axis] > 1e-13 and growth[axis], box[axis].width), default=None)
    return None if widest is None else (widest, box[widest].mid)


def by_zeros(g: Node, box: Box, suspected: list[Point]) -> Json | None:
    """For one input. Points between the zeros join `suspected`: g is negative at one of them, if anywhere."""
    goal = Nonnegative(g, Domain(box))
    f, on = on_only_axis(goal)
    analytic, witness = find_regular(f, (on,), True, 3000), nonzero_witness(f, on)
    if analytic is None or witness is None:
        return None
    found = isolate(f, on, 30, analytic)
    ends = [Interval(on.lo, on.lo), *(zero for zero, _ in found.zeros), Interval(on.hi, on.hi)]
    for left, right in pairwise(ends):
        suspected.append(tuple((left.hi + right.lo) / 2 if side.width else side.lo for side in box))
    zeros = [{**zero.to_json(), "multiplicity": multiplicity} for zero, multiplicity in found.zeros]
    proof = {"by": "zeros", "zeros": zeros, "count": {**found.evidence, "witness": witness}}
    return Proved(proof, nonnegative(goal, Field(proof, "proof"), Context()))


def factored_forms(g: Node, box: Box) -> Iterator[tuple[Node, Json]]:
    """g as a product of powers, with the evidence that the two are equal."""
    ladder = list(cut_ladder(g))
    for cuts in dict.fromkeys([*ladder[:2], ladder[-1]]):
        if products(walk(g, stop=cuts)) - products(cuts) > _FACTORED_SIZE:
            continue
        form = build.const(1)
        with suppress(NotProved):
            with AUTO.reals.precision(512):
                algebra = NormalForm(g, box, cuts, False, True)
                for factor, n in factored(algebra, algebra.polynomials[0]):
                    form = build.mul(form, build.power(algebra.graph_of(factor), n))
            defined, identity = find_regular(form, box, False, 2_000), find_identity(build.sub(g, form), box)
            if defined is not None and identity:
                yield form, {"form": graph_json(form, walk(g)), "defined": defined, "identity": identity}
