"""Searching for the steps of a partition into activation regions."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from analytic_check import budget, limits
from analytic_check.errors import NotProved
from analytic_check.network.graph import products, walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import Point, to_text
from analytic_check.search.regions.linear_programs import Program, multipliers_json, shortened
from analytic_check.theories.regions import Classifier, Cut, Multipliers, Region, Row, negated

Step = list[Any]

_MOST_PRODUCTS = 10_000_000  # of long integers, for one region; they cannot be interrupted


def is_affordable(problem: Problem) -> bool:
    return products(walk(problem.h)) * (problem.inputs + 1) <= _MOST_PRODUCTS


@dataclass
class Branch:
    """A node of the tree of steps. It stays open until the search reaches it."""

    steps: list[Step] = field(default_factory=lambda: [["open"]])
    children: list["Branch"] = field(default_factory=list)


class Search:
    """`verdict` gets each region whose signs are settled, and gives its last step or a cut to make first."""

    def __init__(self, classifier: Classifier, verdict: Callable[[Region], Step | Cut]) -> None:
        self.classifier, self.verdict, self.root = classifier, verdict, Branch()
        self.regions = self.size = 0
        self._waiting = [(self.root, classifier.partition.whole(), list[Row]())]

    def run(self) -> None:
        """Depth first, so that few regions wait. If it is stopped, the regions not yet classified stay open."""
        while self._waiting:
            if self.regions >= limits.SEARCHED_REGIONS or self.size + 10_000 > limits.REGION_STEPS:
                raise NotProved(f"there are too many regions: the search stopped after {self.regions:,}")
            budget.progress(f"classified {self.regions:,} regions")
            branch, region, points = self._waiting[-1]
            steps, parts = self._next(region, points)
            self._waiting.pop()
            branch.steps, branch.children = steps, [Branch() for _ in parts]
            self.size, self.regions = self.size + len(steps), self.regions + (not parts and steps[-1][0] != "empty")
            for child, part in zip(reversed(branch.children), reversed(parts), strict=True):
                if isinstance(part, Region):
                    self._waiting.append((child, part, _touching(part, points)))
                else:
                    child.steps = [part]

    def steps(self) -> list[Step]:
        steps, stack = [], [self.root]
        while stack:
            branch = stack.pop()
            steps += branch.steps
            stack += reversed(branch.children)
        return steps

    def _next(self, region: Region, points: list[Row]) -> tuple[list[Step], list[Region | Step]]:
        """The steps up to the region's end or its next division. `points` collects points of its closure.

        Each is a positive integer and then its coordinates times that, so that signs there cost no division.
        """
        steps: list[Step] = []
        while True:
            region = self.classifier.partition.advanced(region)
            if self.classifier.is_bad(region) or region.switch is None:
                last = self.verdict(region)
                if isinstance(last, Cut):
                    return [*steps, ["cut", last.axis, to_text(last.at)]], list(region.cut(last.axis, last.at))
                return [*steps, last], []
            program = Program(region.polytope)
            if (trimmed := self._trimmed(region, program, points)) is not None:
                return [*steps, trimmed[0]], trimmed[1]
            region, settled, crossing = self._settled(region, program, points)
            steps += [["settle", *settled]] if settled else []
            if crossing:
                element = _most_even(region, crossing, points)
                return [*steps, ["split", element]], list(region.split(element))

    def _trimmed(self, region: Region, program: Program, points: list[Row]) -> tuple[Step, list[Region | Step]] | None:
        """Cuts off an empty part of the box. A box that fits its region settles most signs of a wide layer at once."""
        box = region.polytope.box
        if len(_crossings(region, points)[1]) <= 3 * len(box):
            return None
        for axis, side in enumerate(box):
            near = float(side.width) / 4
            for sign, end in ((1, side.hi), (-1, side.lo)):
                if any(abs(float(end) - point[axis + 1] / point[0]) <= near for point in points):
                    continue
                found = program.maximise(tuple(sign * (j == axis + 1) for j in range(len(box) + 1)))
                if found.point is None:
                    return None
                points.append(_homogeneous(found.point))
                if 4 * abs(end - found.point[axis]) > side.width > Fraction(1, 1 << 40):
                    unit = Fraction(1, 1 << int(64 / side.width).bit_length())
                    at = sign * (math.floor(sign * found.point[axis] / unit) + 1) * unit
                    kept, empty = region.cut(axis, at)[::sign]
                    # The cut may drop planes and so renumber them.
                    proof = Program(empty.polytope).maximise((0,) * (len(box) + 1)).multipliers
                    parts: list[Region | Step] = [
                        kept,
                        ["empty", multipliers_json(shortened(proof, empty.polytope.is_empty))],
                    ]
                    return ["cut", axis, to_text(at)], parts[::sign]
        return None

    def _settled(self, region: Region, program: Program, points: list[Row]) -> tuple[Region, list[Step], list[int]]:
        """Settles the signs that do not change in the region, and gives the elements whose signs do."""
        assert region.switch
        argument, settled = region.switch.args[0], []
        crossing, doubtful = _crossings(region, points)
        for element in doubtful:
            row = region.row(argument, element)
            seen = [_dot(row, point) for point in points]
            for sign in (-1, 1):
                if any(sign * value < 0 for value in seen):
                    continue
                found = program.maximise(negated(row) if sign > 0 else row)
                keeps: Callable[[Multipliers], bool] = partial(region.keeps, element, sign)
                if found.point and (point := _homogeneous(found.point)) not in points:
                    points.append(point)
                    seen.append(_dot(row, point))
                if all(sign * value >= 0 for value in seen) and keeps(found.multipliers):
                    proof = shortened(found.multipliers, keeps)
                    settled.append([element, "+" if sign > 0 else "-", multipliers_json(proof)])
                    region = region.settled(element, sign, proof)
                    break
            else:
                crossing.append(element)
        return region, settled, crossing


def _homogeneous(point: Point) -> Row:
    unit = math.lcm(*(u.denominator for u in point))
    return unit, *(u.numerator * (unit // u.denominator) for u in point)


def _dot(row: Row, point: Row) -> int:
    return sum(map(operator.mul, row, point))


def _values(region: Region, elements: Any, points: list[Row]) -> np.ndarray:
    """Positive multiples of the elements' values, one row for each point."""
    assert region.switch
    size = len(region.polytope.box)
    return (
        np.array(points, dtype=object).reshape(-1, size + 1)
        @ region.values[region.switch.args[0]].written(size + 1)[:, elements]
    )


def _crossings(region: Region, points: list[Row]) -> tuple[list[int], list[int]]:
    """The pending elements that take both signs at the points, and the others."""
    pending = region.pending()
    values = _values(region, pending, points)
    both = (values > 0).any(axis=0) & (values < 0).any(axis=0)
    return pending[both].tolist(), pending[~both].tolist()


def _most_even(region: Region, elements: list[int], points: list[Row]) -> int:
    """The plane that best halves the points, which keeps the tree shallow and its polytopes simple."""
    values = _values(region, elements, points)
    return elements[int(np.minimum((values > 0).sum(axis=0), (values < 0).sum(axis=0)).argmax())]


def _touching(region: Region, points: list[Row]) -> list[Row]:
    """Those of the parent's points that are in the closure of this part."""
    for j, (lo, hi) in enumerate(region.polytope.box, 1):
        points = [p for p in points if p[j] * lo.denominator >= lo.numerator * p[0]]
        points = [p for p in points if p[j] * hi.denominator <= hi.numerator * p[0]]
    return [
        point
        for point in points
        if all(_dot(half_space, point) >= 0 for half_space in region.polytope.half_spaces[-1:])
    ]
