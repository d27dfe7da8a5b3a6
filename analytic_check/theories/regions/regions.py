"""Judging each activation region of a piecewise network: are the constraints met there, to within eps?"""

from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from analytic_check.backends.arrays import Enclosures
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import Test, require_cover
from analytic_check.errors import require
from analytic_check.kernel.fields import Field
from analytic_check.network import build
from analytic_check.network.graph import Node, walk
from analytic_check.network.interpreter import step
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box
from analytic_check.theories.covers.cells import Cells
from analytic_check.theories.covers.relaxing import relaxations
from analytic_check.theories.covers.spans import Span, Spans
from analytic_check.theories.regions.partition import Partition, Region
from analytic_check.theories.regions.patterns import Vanishing, require_vanishing
from analytic_check.theories.regions.polytopes import Multipliers, Row, negated
from analytic_check.theories.violation import forbidden_signs

RANGE_BITS = 128
Ranges = dict[Node, list[list[Fraction]]]  # the lower ends, and the upper ends


def require_regions(problem: Problem, box: Box, evidence: Field, context: Context) -> None:
    """With the stored weights, every constraint holds wherever h is defined on the box."""
    if "cover" in evidence:
        vanishing = Vanishing.read(problem.h, box, evidence["patterns"], context)
        require_cover(box, evidence["cover"], holds_on_cells(problem, vanishing), context)
        return
    judge = Judge(problem, box, Fraction(0))
    for region, verdict, details in judge.partition.leaves(evidence["steps"]):
        require(verdict == "good", "a region is not shown to be good")
        judge.require_good(region, details, context)


def holds_on_cells(problem: Problem, vanishing: Vanishing) -> Test:
    def test(enclosures: Enclosures, cells: Cells) -> np.ndarray:
        runs = relaxations([problem.h], enclosures, cells)
        met = [within(run.span(problem.h), problem.relations, Fraction(0)) | vanishing.on(run) for run in runs]
        return np.asarray(np.concatenate(met).all(axis=1))

    return test


def within(span: Span, relations: Sequence[str], eps: Fraction) -> np.ndarray:
    """For each cell and element: it is defined, and its violation is at most eps."""
    negative, positive = forbidden_signs(relations)
    return (span.at_least(-eps) | ~negative) & (span.at_most(eps) | ~positive)


class Judge:
    """One more switch after h is on where an element exceeds eps, so the partition also parts good from bad."""

    def __init__(self, problem: Problem, box: Box, eps: Fraction) -> None:
        self.problem, self.eps = problem, eps
        negative, positive = map(np.flatnonzero, forbidden_signs(problem.relations))
        self.elements = np.concatenate([positive, negative])
        sides = build.gather([problem.h, build.neg(problem.h)], np.concatenate([positive, negative + problem.h.size]))
        # Its last branch keeps h in the graph, where the constructors would fold a constant away.
        self.exceeds = Node("where", (build.sub(sides, eps), sides, Node("gather", (problem.h,), self.elements)))
        self.partition = Partition(self.exceeds, box)

    def is_bad(self, region: Region) -> bool:
        """At each point of the region, h is undefined or violates by more than eps."""
        return self.exceeds in region.pattern and bool((region.pattern[self.exceeds] > 0).any())

    def unsettled(self, region: Region) -> np.ndarray:
        """Marks the elements of h that the pattern does not show to be within eps."""
        return np.isin(np.arange(self.problem.h.size), self.elements[region.pattern[self.exceeds] >= 0])

    def require_good(self, region: Region, details: Sequence[Field], context: Context) -> None:
        """The violation is at most eps wherever h is defined in the region."""
        require(region.switch is None, "a region is called good before its signs are settled")
        unsettled = self.unsettled(region)
        for detail in details:
            if "ranges" in detail:
                listed = iter(detail["ranges"].items())
                spare = Field(None, f"a further entry of {detail.path}.ranges")
                ranges = self.ranges(region, lambda row: region.polytope.read_multipliers(next(listed, spare)))  # noqa: B023
                unsettled &= ~self.enclosed(region, ranges, context)
            else:
                cell = self.partition.cell(region)
                unsettled &= ~require_vanishing(self.problem.h, region.pattern, cell, detail, context)
        require(not unsettled.any(), "a constraint is not shown to hold in a region")

    def ranges(self, region: Region, multipliers_for: Callable[[Row], Multipliers]) -> Ranges:
        """Bounds on the last nodes that are affine in the region."""

        def ceiling(node: Node, row: Row) -> Fraction:
            return (
                region.polytope.ceiling(row, multipliers_for(row) if any(row[1:]) else {})
                / region.values[node].denominator
            )

        affine = {node for node, forms in region.values.items() if forms.known.all()}
        ranges: Ranges = {}
        for node in walk(self.problem.h, stop=affine):
            if node in affine:
                rows = [region.row(node, i) for i in range(node.size)]
                ranges[node] = [[-ceiling(node, negated(row)) for row in rows], [ceiling(node, row) for row in rows]]
        return ranges

    def enclosed(self, region: Region, ranges: Ranges, context: Context) -> np.ndarray:
        """Marks the elements that interval arithmetic on those bounds shows to be within eps."""
        with context.arithmetic.at(RANGE_BITS) as e:
            spans = Spans(e)
            values = {node: spans.of(e.points([lo]), e.points([hi])) for node, (lo, hi) in ranges.items()}
            for node in walk(self.problem.h, stop=ranges):
                if node not in ranges:
                    args = [values[arg] for arg in node.args]
                    if node.op == "where":
                        # A closed range would lose the side of the jump that the region is on.
                        signs = region.pattern[node][None].astype(np.float64)
                        args[0] = spans.where(spans.of(e.floats(signs * signs)), spans.of(e.floats(signs)), args[0])
                    values[node] = step(spans, node, args)
            return within(values[self.problem.h], self.problem.relations, self.eps)[0]
