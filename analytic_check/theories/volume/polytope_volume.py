"""The exact volume of a polytope: its vertices by clipping a cube, then cones over its faces."""

import itertools
import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce

from analytic_check import budget, limits
from analytic_check.numbers import Interval
from analytic_check.theories.regions.polytopes import Polytope, Row, negated, reduced

Vertex = tuple[Row, int]  # (w, w u) for some w > 0, and a bit for each plane on which the vertex lies
Spend = Callable[[int], None]


class _TooMuchWork(Exception):
    pass


def volume(polytope: Polytope) -> Interval:
    """Exact, unless that takes too much work. Then it is all that the box tells."""
    whole, left = math.prod((side.width for side in polytope.box), start=Fraction(1)), limits.POLYTOPE_WORK
    planes = [plane for plane in polytope.half_spaces if any(plane)]
    if not whole or not set(planes).isdisjoint(map(negated, planes)):
        return Interval(Fraction(0), Fraction(0))

    def spend(work: int) -> None:
        nonlocal left
        budget.tick()
        if (left := left - work) < 0:
            raise _TooMuchWork

    # As a fraction of the unit cube, in the coordinates that some plane uses.
    (lo, hi, unit), used = polytope.ends, [j for j in range(len(polytope.box)) if any(plane[j + 1] for plane in planes)]
    rows = [(_dot(w, (unit, *lo[:, 0])), *(w[j + 1] * (hi[j, 0] - lo[j, 0]) for j in used)) for w in planes]
    try:
        spend(len(used) ** 2 << len(used))
        fraction = _fraction_of_cube(rows, len(used), spend)
    except _TooMuchWork:
        return Interval(Fraction(0), whole)
    return Interval(fraction * whole, fraction * whole)


def _dot(a: Row, b: Row) -> int:
    return sum(map(operator.mul, a, b))


def _fraction_of_cube(cuts: Sequence[Row], n: int, spend: Spend) -> Fraction:
    planes = [(end, *((1 - 2 * end) * (k == j) for k in range(n))) for j in range(n) for end in (0, 1)]
    corners = itertools.product((0, 1), repeat=n)
    vertices = [((1, *corner), sum(1 << (2 * j + end) for j, end in enumerate(corner))) for corner in corners]
    for cut in cuts:
        heights = [_dot(cut, point) for point, _ in vertices]
        if min(heights) < 0:
            if max(heights) <= 0:
                return Fraction(0)
            vertices = _clipped(vertices, heights, len(planes), spend)
            planes.append(cut)
    return _by_cones(
        [point for point, _ in vertices], dict(zip(_members(vertices, len(planes)), planes, strict=True)), spend
    )


def _members(vertices: Sequence[Vertex], planes: int) -> list[int]:
    """For each plane, a bit for each vertex on it."""
    return [sum(1 << i for i, (_, on) in enumerate(vertices) if on >> plane & 1) for plane in range(planes)]


def _clipped(vertices: Sequence[Vertex], heights: Sequence[int], planes: int, spend: Spend) -> list[Vertex]:
    """The vertices at or above a new plane, and its crossings with the edges.

    Two vertices span an edge if no third lies on all the planes that they share.
    """
    members, everyone, n = _members(vertices, planes), (1 << len(vertices)) - 1, len(vertices[0][0]) - 1
    measured = list(zip(vertices, heights, strict=True))
    kept = [(point, on | (height == 0) << planes) for (point, on), height in measured if height >= 0]
    below = [entry for entry in measured if entry[1] < 0]
    for (a, on_a), up in (entry for entry in measured if entry[1] > 0):
        spend(len(below) // 4 + planes)
        for (b, on_b), down in below:
            if (shared := on_a & on_b).bit_count() >= n - 1:
                face = reduce(operator.and_, (members[w] for w in range(planes) if shared >> w & 1), everyone)
                if face.bit_count() == 2:
                    kept.append(
                        (reduced(tuple(up * y - down * x for x, y in zip(a, b, strict=True))), shared | 1 << planes)
                    )
    return kept


def _by_cones(points: Sequence[Row], planes: dict[int, Row], spend: Spend) -> Fraction:
    """A face is the cones from its first vertex over its facets, which are its largest parts that lie on one plane.

    Faces are sets of vertices, as bits. Each is measured in the coordinates that its equations leave free, and those
    are the same in whichever order the equations are used, since each removes the first coordinate that it can.
    """
    known: dict[int, Fraction] = {}

    def measure(face: int, planes: dict[int, Row], free: list[int]) -> Fraction:
        spend(len(planes) ** 2)
        facets = {part: row for part, row in planes.items() if not any(part & o == part != o for o in planes)}
        first, total = (face & -face).bit_length() - 1, Fraction(0)
        apex = tuple(points[first][k] for k in free)
        for facet, row in facets.items():
            if not facet >> first & 1:
                j = next(j for j in range(1, len(row)) if row[j])
                if len(free) > 2 and facet not in known:
                    others = (item for item in facets.items() if item[0] & facet not in (0, facet))
                    projected = {part & facet: _projected(other, row, j) for part, other in others}
                    known[facet] = measure(facet, projected, free[:j] + free[j + 1 :])
                total += Fraction(_dot(row, apex), abs(row[j])) * known.get(facet, 1)
        return total / (apex[0] * (len(free) - 1))

    return measure((1 << len(points)) - 1, planes, list(range(len(points[0])))) if planes else Fraction(1)


def _projected(plane: Row, equation: Row, j: int) -> Row:
    """The plane on the equation's plane, without coordinate j."""
    size, factor = abs(equation[j]), plane[j] if equation[j] > 0 else -plane[j]
    return reduced(tuple(a * size - b * factor for k, (a, b) in enumerate(zip(plane, equation, strict=True)) if k != j))
