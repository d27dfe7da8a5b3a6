"""Hunting for a point at which a constraint fails."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from analytic_check import budget
from analytic_check.backends.choice import AUTO, FLOAT_BITS
from analytic_check.errors import OutOfTime
from analytic_check.network.graph import products, walk
from analytic_check.network.interpreter import run
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Interval, Point, has_text
from analytic_check.search import sampling as suspects
from analytic_check.search.algebra.simplify import simplified
from analytic_check.search.bounds.beam import narrow_peaks
from analytic_check.search.climb import worst_points
from analytic_check.search.plain import sample
from analytic_check.search.points import clipped, generic_point, simplest
from analytic_check.theories.covers import hazards
from analytic_check.theories.violation import FAILING_SIGNS, forbidden_signs

_DIGITS = 12
_LARGE_POINTS = 4


@dataclass(frozen=True)
class Witness:
    x: Point
    element: int
    h: Interval
    bits: int


def easy_witness(problem: Problem, box: Box, climb: bool = True) -> Witness | None:
    """Among corners, samples, the ends of float ascent, and one generic point for tiny violations."""
    floats = suspects.samples_for(problem.h, box, 256 if products(walk(problem.h)) < 50_000 else 32)
    sizes = _shortfalls(problem, sample(problem.h, floats))
    worst = suspects.exact_point(floats[int(sizes.argmax())], box)
    if sizes.max() > 1e-9 and (found := first_violation(problem, [worst], (128,))):
        return found
    return first_violation(
        problem, [generic_point(box, 0), worst, *(worst_points(problem, box, 3) if climb else ())], (128,)
    )


def hard_witness(problem: Problem, box: Box) -> Witness | None:
    """In clamps and beside kinks, where a violation can be a needle, and far below float noise."""
    points = [suspects.exact_point(row, box) for row in suspects.samples(box, 16)]
    points += suspects.closest_approaches(hazards(problem.h, box, True), box)
    size = products(walk(problem.h))
    found = first_violation(problem, points[: max(4, 20_000_000 // size)], (128,))
    ladder = (512, 2048, 8192, 32768) if size < 2000 else (512, 2048)
    return found or first_violation(problem, [generic_point(box, 1), *points[:4]], ladder)


def needle_witness(problem: Problem, box: Box) -> Witness | None:
    """Where enclosures point. They see further once the exact cancellations are carried out."""
    form = problem.h
    with suppress(OutOfTime), budget.searching(0.2):
        form = simplified(form, box) or form
    found = (first_violation(problem, points, (128, 1024)) for points in narrow_peaks(form, problem.relations, box))
    return next(filter(None, found), None)


def suspected_witness(problem: Problem, points: Sequence[Point]) -> Witness | None:
    """Among the points at which a proof got stuck. The latest are the likeliest."""
    size = products(walk(problem.h))
    chosen = list(dict.fromkeys(reversed(points)))[: max(4, 2_000_000 // size)]
    return first_violation(problem, chosen, (256, 2048) if size < 20_000 else (256,)) if chosen else None


def witness_beside(problem: Problem, box: Box, place: Box) -> Witness | None:
    """In a tiny place or next to it, since a ball cannot evaluate h on the very edge of a domain."""
    offsets = 0, Fraction(1, 10**20), Fraction(-1, 10**20)
    points = [clipped(tuple(simplest(side) + offset for side in place), box) for offset in offsets]
    return first_violation(problem, points, (256,))


def _shortfalls(problem: Problem, values: np.ndarray) -> np.ndarray:
    below, above = forbidden_signs(problem.relations)
    return np.nan_to_num(np.maximum(np.where(below, -values, 0), np.where(above, values, 0)), nan=0, posinf=0).max(
        axis=1
    )


def first_violation(problem: Problem, points: Iterable[Point], ladder: Iterable[int]) -> Witness | None:
    """The largest violation at the first precision that shows one."""
    points = list(dict.fromkeys(points))
    if suspects.is_large(problem.h):
        for point in points[:_LARGE_POINTS]:
            if found := _violations(problem, [point], FLOAT_BITS):
                best = max(found, key=lambda witness: abs(witness.h.mid))
                stated = Interval(best.h.lo - best.h.width, best.h.hi + best.h.width).padded(_DIGITS)
                if stated.lo * stated.hi > 0 and all(map(has_text, stated)):
                    return Witness(best.x, best.element, stated, FLOAT_BITS)
        points = points[:1]
    for bits in ladder:
        found = [w for w in _violations(problem, points, bits) if w.h.lo * w.h.hi > 0]
        if found:
            best = max(found, key=lambda witness: abs(witness.h.mid))
            if best.h.width * 10 ** (_DIGITS + 4) > abs(best.h.mid):
                best = next(w for w in _violations(problem, [best.x], 2 * bits) if w.element == best.element)
            if all(map(has_text, stated := best.h.padded(_DIGITS))):
                return Witness(best.x, best.element, stated, best.bits)
    return None


def _violations(problem: Problem, points: list[Point], bits: int) -> list[Witness]:
    with AUTO.at(bits) as balls:
        values = run(problem.h, balls, {problem.x: balls.points(points)})
        values = values[np.arange(len(points)) % values.shape[0]]  # a constant has one row
        signs, ends = balls.signs(values), balls.ends(values)
    return [
        Witness(points[row], i, h, bits)
        for (row, i), h in zip(np.ndindex(signs.shape), ends, strict=True)
        if h and signs[row, i] in FAILING_SIGNS[problem.relations[i]]
    ]
