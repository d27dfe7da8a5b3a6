"""An analytic function that is not identically zero is small only on a small set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from analytic_check.backends.arrays import Enclosures
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import require_regular
from analytic_check.errors import require
from analytic_check.kernel.fields import Field
from analytic_check.network import build
from analytic_check.network.calculus import derivative
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run
from analytic_check.numbers import Box, Point
from analytic_check.theories.analytic.singularity import hull, inside, sign_at
from analytic_check.theories.covers.cells import Cells
from analytic_check.theories.covers.relaxing import enclose
from analytic_check.theories.covers.spans import Span
from analytic_check.theories.taylor.jets import Jets


def equality(h: Node, relations: Sequence[str], field: Field) -> Node:
    """An element whose size the violation is at least."""
    element = field.integer(0, h.size - 1)
    require(relations[element] == "=", "only an equality fails wherever its residual is not zero")
    return build.element(h, element)


def require_null(f: Node, box: Box, evidence: Field, context: Context) -> None:
    """The zeros of f are a null set in the box, by the identity theorem."""
    require_regular(f, box, True, evidence["analytic"], context)
    point = evidence["x"].point(len(box))
    require(inside(hull([point]), box), "the point at which h is not zero lies outside the box")
    require(
        sign_at(f, point, evidence["bits"].bits(f), context.arithmetic),
        "h is not shown to differ from zero at the point",
    )


@dataclass(frozen=True)
class Steepness:
    """Bounds the share of a cell with |f| <= eps by (M eps)^(1/order), for every eps. docs/claims/volume.md says why.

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
        """For each cell, a number at least M^(1/order) / scale times its share of the box; inf if there is none."""
        best, log_two = np.full(len(cells), np.inf), e.apply("log", e.number(2))
        pieces = e.apply("exp", e.floats(cells.depth * 1.0) * log_two)
        shares = e.apply("exp", e.floats(cells.shares()[:, None] * -1.0) * log_two)
        for k, direction, span in self.coefficients(e, cells):
            signs = span.signs()
            m = e.power(e.only(signs != 0, e.select(signs > 0, span.lo, -span.hi)), Fraction(-1))
            if k:
                crossing = (pieces * e.points([[abs(v) for v in direction]])).sum(-1)[:, None]
                m = m * e.power(crossing * e.number(4), Fraction(k)) * e.number(Fraction(1, 2))
            scaled = e.power(m * e.number(scale**-self.order), Fraction(1, self.order)) * shares
            best = np.minimum(best, e.bounds(scaled)[1][:, 0])
        return best
