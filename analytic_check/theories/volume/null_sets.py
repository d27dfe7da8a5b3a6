"""An analytic function that is not identically zero is small only on a small set."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from analytic_check.backends.arrays import Enclosures
from analytic_check.backends.choice import Arithmetic
from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.propositions import Analytic, Domain, StrictSign
from analytic_check.network import build
from analytic_check.network.calculus import derivative
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run
from analytic_check.numbers import Box, Point
from analytic_check.theories.covers.cells import Cells, leaves
from analytic_check.theories.covers.relaxing import enclose
from analytic_check.theories.covers.spans import Span
from analytic_check.theories.taylor.jets import Jets
from analytic_check.theories.volume.cell_fractions import agreement
from analytic_check.theories.volume.propositions import NOTHING, Rate, Volume


def equality(h: Node, relations: Sequence[str], element: int) -> Node:
    """An element whose size the violation is at least."""
    require(0 <= element < h.size, "h has no such element")
    require(relations[element] == "=", "only an equality fails wherever its residual is not zero")
    return build.element(h, element)


def null_zeros(f: Node, box: Box, point: Point) -> list[Proposition]:
    """They imply that the zeros of f are a null set in the box, by the identity theorem."""
    require(Domain(box).covers(Domain.at(point)), "the point at which h is not zero lies outside the box")
    return [Analytic(f, Domain(box)), StrictSign(f, Domain.at(point), (-1, 1))]


@rule(Volume)
def by_null_set(goal: Volume, element: int, point: Point) -> list[Proposition]:
    """An equality holds exactly only at the zeros of its element."""
    holds = goal.holds
    require(
        not holds.eps and goal.range.covers(NOTHING), "a null set of zeros says only that the share at eps = 0 is 0"
    )
    return null_zeros(equality(holds.f, holds.relations, element), holds.domain.box, point)


@rule(Rate)
def by_derivatives(
    goal: Rate, form: Node, element: int, directions: Sequence[Point], codes: np.ndarray, arithmetic: Arithmetic
) -> list[Proposition]:
    """The cells fill the box, so their constants add up. A cell has one only if the form is defined on all of it."""
    derivatives = DerivativeBounds(equality(form, goal.holds.relations, element), directions, goal.order)
    ratio = derivatives.ratio(goal.holds.domain.box, codes, goal.constant, arithmetic)
    require(ratio is not None and ratio <= 1, "the bounds on the derivatives do not give the constant of the rate")
    return agreement(goal.holds, form)


@dataclass(frozen=True)
class DerivativeBounds:
    """Bounds the fraction of a cell with |f| <= eps by (M eps)^(1/order), for every eps. See docs/claims/volume.md.

    Directions are in units of the box's sides. The enclosures must be smooth.
    """

    f: Node
    directions: Sequence[Point]
    order: int

    def coefficients(self, e: Enclosures, cells: Cells) -> Iterator[tuple[int, Point, Span]]:
        """Taylor coefficients along each direction, with their orders. They are finite only where f is analytic."""
        x = build.inputs(len(cells.box))
        steps = [[v * side.width for v, side in zip(d, cells.box, strict=True)] for d in self.directions]
        value, *slopes = enclose([self.f, *(derivative(self.f, {x: build.const(step)}) for step in steps)], e, cells)
        analytic, jets = value.finite(), Jets(e, self.order)
        yield 0, (), value
        for direction, step, slope in zip(self.directions, steps, slopes, strict=True):
            yield 1, direction, Span(e, e.only(analytic, slope.lo), slope.hi)
            jet = run(self.f, jets, {x: [cells.balls(e), e.points([step])]}) if self.order > 1 else []
            for k in range(2, len(jet)):
                ball = e.only(analytic, jet[k] + e.floats(np.zeros((len(cells), 1))))
                yield k, direction, Span(e, ball, ball)

    def constants(self, e: Enclosures, cells: Cells, scale: Fraction) -> np.ndarray:
        """For each cell, a number at least M^(1/order) / scale times its fraction of the box; inf if there is none."""
        best, log_two = np.full(len(cells), np.inf), e.apply("log", e.number(2))
        pieces = e.apply("exp", e.floats(cells.depth * 1.0) * log_two)
        volumes = e.apply("exp", e.floats(cells.halvings()[:, None] * -1.0) * log_two)
        for k, direction, span in self.coefficients(e, cells):
            signs = span.signs()
            m = e.power(e.only(signs != 0, e.select(signs > 0, span.lo, -span.hi)), Fraction(-1))
            if k:
                crossing = (pieces * e.points([[abs(v) for v in direction]])).sum(-1)[:, None]
                m = m * e.power(crossing * e.number(4), Fraction(k)) * e.number(Fraction(1, 2))
            scaled = e.power(m * e.number(scale**-self.order), Fraction(1, self.order)) * volumes
            best = np.minimum(best, e.bounds(scaled)[1][:, 0])
        return best

    def ratio(self, box: Box, codes: np.ndarray, constant: Fraction, arithmetic: Arithmetic) -> Fraction | None:
        """The constant that the cover gives, as a multiple of this one; None if some cell gives none."""
        ratio = Fraction(0)
        for bits, cells in leaves(Cells.whole(box), codes):
            with arithmetic.at(bits, smooth=True) as enclosures:
                parts = self.constants(enclosures, cells, constant).tolist()
            if not all(map(math.isfinite, parts)):
                return None
            ratio += sum(map(Fraction, parts))
        return ratio
