"""Classifying each activation region of a piecewise network: are the constraints met there, to within eps?"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from analytic_check.backends.choice import Arithmetic
from analytic_check.errors import require
from analytic_check.kernel.propositions import Zero
from analytic_check.network import build
from analytic_check.network.graph import Node, walk
from analytic_check.network.interpreter import step
from analytic_check.theories.covers.spans import Span, Spans
from analytic_check.theories.regions.partition import Partition, Region
from analytic_check.theories.regions.patterns import zero_under
from analytic_check.theories.regions.polytopes import Multipliers, Row, negated
from analytic_check.theories.violation import Holds, forbidden_signs

RANGE_BITS = 128
Ranges = dict[Node, list[list[Fraction]]]  # the lower ends, and the upper ends


class Good(NamedTuple):
    """Ends a region in which each element is within eps: by the pattern alone, as it vanishes, or by its range."""

    vanishing: Sequence[Sequence[int]] = ()  # the elements of each identity
    ranges: Sequence[Sequence[Multipliers]] = ()  # for each try, in the order in which `Classifier.ranges` asks


def within(span: Span, relations: Sequence[str], eps: Fraction) -> np.ndarray:
    """For each cell and element: it is defined, and its violation is at most eps."""
    negative, positive = forbidden_signs(relations)
    return (span.at_least(-eps) | ~negative) & (span.at_most(eps) | ~positive)


class Classifier:
    """One more switch after h is on where an element exceeds eps, so the partition also parts good from bad."""

    def __init__(self, holds: Holds) -> None:
        self.h, self.relations, self.eps = h, relations, eps = holds.f, holds.relations, holds.eps
        negative, positive = map(np.flatnonzero, forbidden_signs(relations))
        self.elements = np.concatenate([positive, negative])
        sides = build.gather([h, build.neg(h)], np.concatenate([positive, negative + h.size]))
        # Its last branch keeps h in the graph, where the constructors would fold a constant away.
        self.exceeds = Node("where", (build.sub(sides, eps), sides, Node("gather", (h,), self.elements)))
        self.partition = Partition(self.exceeds, holds.domain.bounded_box)

    def is_bad(self, region: Region) -> bool:
        """At each point of the region, h is undefined or violates by more than eps."""
        return self.exceeds in region.pattern and bool((region.pattern[self.exceeds] > 0).any())

    def unsettled(self, region: Region) -> np.ndarray:
        """Marks the elements of h that the pattern does not show to be within eps."""
        return np.isin(np.arange(self.h.size), self.elements[region.pattern[self.exceeds] >= 0])

    def premises(self, region: Region, good: Good, arithmetic: Arithmetic) -> list[Zero]:
        """They imply that each element of h is within eps wherever it is defined in the region."""
        require(region.switch is None, "a region is called good before its signs are settled")
        unsettled, premises = self.unsettled(region), []
        for elements in good.vanishing:
            premises.append(zero_under(self.h, region.pattern, self.partition.cell(region), elements))
            unsettled[list(elements)] = False
        for listed in good.ranges:
            unsettled &= ~self.enclosed(region, self._listed_ranges(region, list(listed)), arithmetic)
        require(not unsettled.any(), "a constraint is not shown to hold in a region")
        return premises

    def _listed_ranges(self, region: Region, listed: list[Multipliers]) -> Ranges:
        def first(_: Row) -> Multipliers:
            require(listed, "the ranges of a region lack an entry")
            return listed.pop(0)

        ranges = self.ranges(region, first)
        require(not listed, "the ranges of a region have an entry too many")
        return ranges

    def ranges(self, region: Region, multipliers_for: Callable[[Row], Multipliers]) -> Ranges:
        """Bounds on the last nodes that are affine in the region."""

        def upper_bound(node: Node, row: Row) -> Fraction:
            return (
                region.polytope.upper_bound(row, multipliers_for(row) if any(row[1:]) else {})
                / region.values[node].denominator
            )

        affine = {node for node, forms in region.values.items() if forms.known.all()}
        ranges: Ranges = {}
        for node in walk(self.h, stop=affine):
            if node in affine:
                rows = [region.row(node, i) for i in range(node.size)]
                ranges[node] = [
                    [-upper_bound(node, negated(row)) for row in rows],
                    [upper_bound(node, row) for row in rows],
                ]
        return ranges

    def enclosed(self, region: Region, ranges: Ranges, arithmetic: Arithmetic) -> np.ndarray:
        """Marks the elements that interval arithmetic on those bounds shows to be within eps."""
        with arithmetic.at(RANGE_BITS) as e:
            spans = Spans(e)
            values = {node: spans.of(e.points([lo]), e.points([hi])) for node, (lo, hi) in ranges.items()}
            for node in walk(self.h, stop=ranges):
                if node not in ranges:
                    args = [values[arg] for arg in node.args]
                    if node.op == "where":
                        # A closed range would lose the side of the jump that the region is on.
                        signs = region.pattern[node][None].astype(np.float64)
                        args[0] = spans.where(spans.of(e.floats(signs * signs)), spans.of(e.floats(signs)), args[0])
                    values[node] = step(spans, node, args)
            return within(values[self.h], self.relations, self.eps)[0]
