"""Finding by how much inequalities hold, and how far the weights may move before that is lost."""

from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction

from analytic_check.backends.choice import AUTO
from analytic_check.kernel import Domain, Json
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Point, round_down
from analytic_check.search.covers.cover import by_looseness, find_cover
from analytic_check.search.inequalities.touching import least_point
from analytic_check.search.points import generic_point
from analytic_check.theories.audit import HasMargin
from analytic_check.theories.covers import Cells, enclose
from analytic_check.theories.violation import slacks

# Shares of the least value to claim, each with the cells that it is worth.
_QUICK_ATTEMPTS = ((Fraction(3, 4), 1_000), (Fraction(1, 4), 10_000))
_LAST_SHARE = Fraction(1, 32)
_TOUCH_CELLS = 400


@dataclass(frozen=True)
class Margin:
    size: Fraction
    radius: Fraction
    evidence: Json


def find_margin(problem: Problem, box: Box, learned: Collection[str], radius: Fraction) -> Json | None:
    """Evidence for `HasMargin`, with a margin of 0."""
    g = slacks(problem.h, problem.relations)
    return _cover(g, box, learned, radius, Fraction(0), 2_000_000, []) if g else None


def strict_margin(problem: Problem, box: Box, learned: Collection[str], most_cells: int) -> Margin | None:
    """A margin near the true one if that takes few cells, and otherwise a smaller one."""
    if (g := slacks(problem.h, problem.relations)) is None:
        return None
    lowest, is_clear = least_point(g, box)
    points = [lowest, generic_point(box, 0)]
    least, tried = _least_at(g, points[0]), None
    attempts = [(share, cells) for share, cells in _QUICK_ATTEMPTS if cells <= most_cells]
    attempts += [(_LAST_SHARE, most_cells)] * 3
    # A tiny least value is most likely a touch that the search came close to.
    for share, cells in attempts if is_clear else [(Fraction(1, 2), min(most_cells, _TOUCH_CELLS))]:
        if least is None:
            return None
        if (size := round_down(least * share, 2)) == tried:
            break
        radius, tried = _radius(g, [Domain.at(x).box for x in points], learned, size + (least - size) * 15 / 16), size
        failed: list[Cells] = []
        if radius is not None and (found := _cover(g, box, learned, radius, size, cells, failed)):
            return Margin(size, radius, found)
        if failed:
            # The cover may have met a dip that the search for the least value missed.
            points.append(tuple(side.mid for side in failed[0].boxes()[0]))
            lower = _least_at(g, points[-1])
            least = lower and min(lower, least)
    return _without_subdivision(g, box, learned)


def _without_subdivision(g: Node, box: Box, learned: Collection[str]) -> Margin | None:
    """A positive head keeps some margin however loosely its argument is enclosed."""
    with AUTO.at(53) as floats:
        least = enclose([g], floats, Cells.whole(box))[0].bounds()[0].min()
    if not least > 1e-300:
        return None
    size = round_down(Fraction(least) / 4, 1)
    radius = _radius(g, [box], learned, 2 * size)
    found = None if radius is None else _cover(g, box, learned, radius, size, 16, [])
    return Margin(size, radius, found) if found and radius is not None else None


def _least_at(g: Node, point: Point) -> Fraction | None:
    """A positive number just under the least element, if there is one."""
    for bits in (53, 256):
        with AUTO.at(bits) as balls:
            values = balls.ends(run(g, balls, {build.inputs(len(point)): balls.points([point])}))
        if all(value and value.lo > max(1000 * value.width, Fraction(1, 10**60)) for value in values):
            return min(value.lo for value in values if value)
    return None


def _radius(g: Node, boxes: list[Box], learned: Collection[str], kept: Fraction) -> Fraction | None:
    """The largest power of ten by which the weights may move while so much of the margin is kept on the boxes."""
    if not learned:
        return Fraction(0)
    for digits in (*range(1, 13), 15, 20, 30, 45, 70):
        tests = [HasMargin(g, Domain(box), frozenset(learned), Fraction(1, 10**digits), kept) for box in boxes]
        with AUTO.at(53 if digits <= 12 else 256) as enclosures:
            if all(test.passes(enclosures, Cells.whole(test.domain.box))[0] for test in tests):
                return Fraction(1, 10**digits)
    return None


def _cover(
    g: Node, box: Box, learned: Collection[str], radius: Fraction, margin: Fraction, cells: int, failed: list[Cells]
) -> Json | None:
    # A little more than is claimed, so that a replay in another arithmetic has room.
    test = HasMargin(g, Domain(box), frozenset(learned), radius * Fraction(65, 64), margin).passes
    cover = find_cover(box, test, False, by_looseness(g), cells, 256, 100, failed.append)
    return cover and {"cover": cover}
