"""Evidence that h is zero only on a null set, and of how fast the share near zero shrinks."""

from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from analytic_check import limits
from analytic_check.backends.arrays import Enclosures
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.covers import read_cover
from analytic_check.kernel import Field, Json, point_json
from analytic_check.network import build
from analytic_check.network.graph import Node, products, walk
from analytic_check.network.interpreter import run
from analytic_check.numbers import Box, Interval, Point, has_text, round_up, to_text
from analytic_check.search.analytic.regular import find_regular
from analytic_check.search.covers.cover import find_cover
from analytic_check.search.points import generic_point
from analytic_check.theories.covers import Cells
from analytic_check.theories.volume import DerivativeBounds

_ORDERS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 13, 15, 20, limits.RATE_ORDER)
_MOST_AXES = 4  # with more inputs, only slanted directions are tried
_SPREAD = 4  # a derivative may vary by this factor on a cell; more would spoil the constant


def find_null(h: Node, elements: Sequence[int], box: Box, most_cells: int = 200_000) -> Json | None:
    """Evidence that the zeros of one of these elements, which it names, are a null set."""
    for seed, bits in enumerate((128, 128, 1024, 8192)):
        point = generic_point(box, seed)
        with AUTO.at(bits // 2) as balls:
            x = {build.inputs(len(box)): balls.points([point])}
            nonzero = [i for i in elements if balls.signs(run(build.element(h, i), balls, x))[0, 0]]
        for element in nonzero[:4]:
            analytic = find_regular(build.element(h, element), box, True, most_cells)
            if analytic is not None:
                return {"element": element, "analytic": analytic, "x": point_json(point), "bits": bits}
        if nonzero:
            break
    return None


def find_rate(f: Node, box: Box) -> tuple[Json, Json] | None:
    """The statement and the evidence of a rate, at the least order for which a cover is found."""
    sides, directions = sum(side.width > 0 for side in box), _directions(box)
    most_cells = min(40_000, 400_000_000 // (products(walk(f)) * len(directions)) + 100)
    halvings = 40 if sides <= 1 else 14
    for order in _ORDERS:
        derivatives, failed = DerivativeBounds(f, directions, order), list[Cells]()
        cover = find_cover(
            box, _has_steady_derivative(derivatives), True, Cells.widest_axes, most_cells, 128, halvings, failed.append
        )
        if cover:
            constant = _constant(box, derivatives, cover)
            evidence = {"directions": [point_json(direction) for direction in directions], "cover": cover}
            return None if constant is None else ({"constant": to_text(constant), "order": order}, evidence)
        # Where cells ran out before they grew small, a higher order would fare no better.
        if order >= 4 and sides > 1 and failed[0].depth.max() < 8 and failed[0].halvings().max() > 2 * sides:
            break
        if sides > _MOST_AXES and order >= 2:
            break
    return None


def _directions(box: Box) -> list[Point]:
    """Axes alone fail at a point such as the origin for x[0] x[1]."""
    axes = [tuple(Fraction(j == axis) for j in range(len(box))) for axis, side in enumerate(box) if side.width]
    if len(axes) <= 1:
        return axes or [(Fraction(0),) * len(box)]
    cube = (Interval(Fraction(-1), Fraction(1)),) * len(box)
    slanted = [tuple(round(v, 2) for v in generic_point(cube, seed)) for seed in (1, 2)]
    return axes + slanted if len(axes) <= _MOST_AXES else slanted


def _has_steady_derivative(derivatives: DerivativeBounds) -> Callable[[Enclosures, Cells], np.ndarray]:
    def test(e: Enclosures, cells: Cells) -> np.ndarray:
        passed = np.zeros(len(cells), bool)
        for _, _, span in derivatives.coefficients(e, cells):
            signs = span.signs()
            margin = e.select(signs > 0, span.lo * e.number(_SPREAD) - span.hi, span.lo - span.hi * e.number(_SPREAD))
            passed |= ((signs != 0) & e.nonnegative(margin))[:, 0]
            if passed.all():
                break
        return passed

    return test


def _constant(box: Box, derivatives: DerivativeBounds, cover: Json) -> Fraction | None:
    """With room for another arithmetic's rounding. The kernel's ratio is a float, so a guess may need rescaling."""
    for twos in (0, 900, -900, 2700, -2700):
        ratio = derivatives.ratio(box, read_cover(Field(cover, "cover"), box), guess := Fraction(2) ** twos, AUTO)
        if ratio is not None and ratio > 1e-200:
            constant = round_up(guess * ratio * Fraction(21, 20), 2)
            return constant if has_text(constant) else None
    return None
