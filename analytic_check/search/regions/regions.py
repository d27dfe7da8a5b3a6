"""Does a piecewise network with stored weights meet its constraints on every activation region?"""

from contextlib import suppress
from fractions import Fraction

import numpy as np

from analytic_check import budget
from analytic_check.backends.arrays import Enclosures
from analytic_check.errors import InputError, NotProved, OutOfTime
from analytic_check.kernel import Domain, Json
from analytic_check.network.graph import walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Interval, Point
from analytic_check.search.audit.witness import first_violation
from analytic_check.search.covers.cover import find_cover
from analytic_check.search.points import generic_point
from analytic_check.search.regions.curved_regions import find_good
from analytic_check.search.regions.linear_programs import Program, inner_point, multipliers_json, shortened, value_at
from analytic_check.search.regions.partition import Search, Step, is_affordable
from analytic_check.search.regions.patterns import Catalogue
from analytic_check.theories.covers import Cells, relaxations
from analytic_check.theories.regions import (
    Classifier,
    Cut,
    HoldsUnlessListed,
    Polytope,
    Region,
    signs_on_cells,
    switches,
)
from analytic_check.theories.violation import Holds

_MOST_CUTS, _NARROWEST = 3_000, Fraction(1, 1 << 24)
_MANY_KINKS, _FEW_CELLS, _FEW_SECONDS = 16, 2_000, 6
_LADDER = (128, 1024, 4096)


class _Violated(Exception):
    def __init__(self, x: Point) -> None:
        self.x = x


def decide_by_regions(problem: Problem, box: Box) -> Json | Point | None:
    """Evidence for `by_regions`; or a point at which a constraint fails or h is undefined; or None."""
    if not switches(problem.h) or not problem.has_values:
        return None
    if not is_affordable(problem):
        return _by_cells(problem, box)
    kinks = sum(node.args[0].size for node in switches(problem.h))
    if kinks >= _MANY_KINKS and any(node.op == "power" for node in walk(problem.h)):
        # A normalising head needs only its own switch settled, however many regions the layers under it have.
        with suppress(OutOfTime), budget.searching(0.4), budget.within(_FEW_SECONDS):
            if found := _by_cells(problem, box, _FEW_CELLS):
                return found
    decider = _Decider(problem, box)
    search = Search(decider.classifier, decider.verdict)
    try:
        # Multipliers too long to write down raise InputError, which is no fault of the user's.
        with suppress(NotProved, InputError, OutOfTime), budget.searching(0.9):
            search.run()
            if not decider.undecided:
                return {"steps": search.steps()}
    except _Violated as violated:
        return violated.x
    return _by_cells(problem, box)


class _Decider:
    def __init__(self, problem: Problem, box: Box) -> None:
        self.problem, self.cuts, self.undecided = problem, 0, False
        self.classifier = Classifier(Holds(problem.h, Domain(box), tuple(problem.relations)))

    def verdict(self, region: Region) -> Step | Cut:
        classifier, polytope = self.classifier, region.polytope
        if not classifier.is_bad(region) and not classifier.unsettled(region).any():
            return ["good"]
        inner = inner_point(polytope)
        if inner.point is None:
            return ["empty", multipliers_json(shortened(inner.multipliers, polytope.is_empty))]
        if classifier.is_bad(region):
            raise _Violated(self._short(polytope, _nudged(polytope, inner.point)))
        points = [self._short(polytope, _nudged(polytope, inner.point))]
        self._try(points, _LADDER[:1])
        details, unsettled = find_good(classifier, region)
        if not unsettled.any():
            return ["good", *details]
        ends = _extremes(polytope)
        points += [classifier.partition.point(_between(inner.point, end, Fraction(63, 64))) for end in ends]
        has_equality = "=" in np.array(classifier.relations)[unsettled]
        self._try(points, _LADDER if has_equality else _LADDER[:1])
        spans = [Interval(min(axis), max(axis)) for axis in zip(*ends, strict=True)]
        widths = [span.width * bool(side.width) for span, side in zip(spans, classifier.partition.box, strict=True)]
        if has_equality or self.undecided or self.cuts >= _MOST_CUTS or max(widths) < _NARROWEST:
            # The other regions may still hold a violation.
            self.undecided = True
            return ["open"]
        self.cuts, axis = self.cuts + 1, widths.index(max(widths))
        unit = Fraction(1, 1 << int(16 / widths[axis]).bit_length())
        return Cut(axis, round(spans[axis].mid / unit) * unit)

    def _try(self, points: list[Point], ladder: tuple[int, ...]) -> None:
        if witness := first_violation(self.problem, points, ladder):
            raise _Violated(witness.x)

    def _short(self, polytope: Polytope, u: Point) -> Point:
        """The input at u, with as few decimals as keep it off the polytope's planes."""
        box, x = self.classifier.partition.box, self.classifier.partition.point(u)
        for digits in (1, 2, 3, 4, 6, 9, 15, 25, 35, 50, 100, 400, 1500):
            short = tuple(min(max(round(v, digits), side.lo), side.hi) for v, side in zip(x, box, strict=True))
            unit = tuple((v - s.lo) / s.width if s.width else w for v, s, w in zip(short, box, u, strict=True))
            if all(map(Interval.holds, polytope.box, unit)) and all(
                value_at(w, unit) > 0 for w in polytope.half_spaces
            ):
                return short
        return x


def _between(start: Point, end: Point, t: Fraction) -> Point:
    return tuple(a + t * (b - a) for a, b in zip(start, end, strict=True))


def _nudged(polytope: Polytope, u: Point) -> Point:
    """Moved off any special place, if the polytope has room."""
    target, t = generic_point(polytope.box, 0), Fraction(1, 2)
    for half_space in polytope.half_spaces:
        here, there = value_at(half_space, u), value_at(half_space, target)
        t = min(t, here / (here - there) / 2) if there <= 0 and here > there else t
    return _between(u, target, t)


def _extremes(polytope: Polytope) -> list[Point]:
    """Points of the closure that reach furthest along each axis."""
    program, axes = Program(polytope), np.eye(len(polytope.box), dtype=int)
    return [point for axis in (*axes, *-axes) if (point := program.maximise((0, *axis.tolist())).point)]


def _by_cells(problem: Problem, box: Box, most_cells: int = 300_000) -> Json | Point | None:
    """For boundaries that are curved: enclosures give each cell's pattern, and algebra does the rest."""
    catalogue, failed = Catalogue(problem.h, box), list[Cells]()
    holds = Holds(problem.h, Domain(box), tuple(problem.relations))

    def test(enclosures: Enclosures, cells: Cells) -> np.ndarray:
        passed = HoldsUnlessListed(holds, catalogue.vanishing, holds.domain).passes(enclosures, cells)
        runs = relaxations([problem.h], enclosures, cells[~passed])
        patterns = [signs_on_cells(relaxed, catalogue.vanishing.switches) for relaxed in runs]
        if patterns and catalogue.learn(np.vstack(patterns)):
            return HoldsUnlessListed(holds, catalogue.vanishing, holds.domain).passes(enclosures, cells)
        return passed

    cover = find_cover(box, test, most_cells=most_cells, most_bits=256, most_halvings=80, on_failure=failed.append)
    if cover:
        return {"patterns": catalogue.evidence, "cover": cover}
    cells = [cell for batch in failed for cell in batch.boxes()]
    points = [point for cell in cells for point in (tuple(side.mid for side in cell), generic_point(cell, 0))]
    witness = first_violation(problem, points, _LADDER) if points else None
    return witness.x if witness else None
