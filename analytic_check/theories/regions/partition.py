"""Partitions of a box into the polytopes on which a piecewise network keeps its branches.

The kernel runs the graph as exact affine functions of u, which maps the unit cube onto the box. It stops at each switch
that has an affine argument of unknown sign, until a step has settled that sign or split the region there.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple, TypeVar

import numpy as np

from analytic_check import budget
from analytic_check.errors import require
from analytic_check.network import build
from analytic_check.network.calculus import has_corner, is_piecewise
from analytic_check.network.graph import Node, moving_nodes, symbols_in, walk
from analytic_check.network.interpreter import step
from analytic_check.numbers import Box, Interval, Point
from analytic_check.theories.regions.affine import Affine, Forms
from analytic_check.theories.regions.patterns import Pattern
from analytic_check.theories.regions.polytopes import Multipliers, Polytope, Row, negated

_ZERO, _ONE = (Forms.of([[Fraction(value)]]) for value in (0, 1))
Leaf = TypeVar("Leaf")


class Cut(NamedTuple):
    """Parts a region where that coordinate of u has that value."""

    axis: int
    at: Fraction


class Split(NamedTuple):
    """Parts a region by the sign of an element of its switch."""

    element: int


class Settle(NamedTuple):
    """Elements of the switch, each with the sign that it keeps in the region, and multipliers that show it."""

    signs: Sequence[tuple[int, int, Multipliers]]


class Empty(NamedTuple):
    """Ends a region that has no point."""

    multipliers: Multipliers


Step = Cut | Split | Settle | Empty


@dataclass(frozen=True)
class Region:
    """On the polytope, the pattern holds and the first nodes of the order have these values, where they are defined."""

    polytope: Polytope
    pattern: Pattern
    values: Mapping[Node, Forms]
    switch: Node | None = None  # the node that comes next, or None once all have values

    def row(self, node: Node, element: int) -> Row:
        return tuple(self.values[node].written(len(self.polytope.box) + 1)[:, element])

    def pending(self) -> np.ndarray:
        """The elements of the switch that still need a sign."""
        assert self.switch
        return np.flatnonzero(self.values[self.switch.args[0]].known & (self.pattern[self.switch] == 0))

    def _signed(self, element: int, sign: int) -> "Region":
        assert self.switch
        signs = self.pattern[self.switch].copy()
        signs[element] = sign
        return replace(self, pattern={**self.pattern, self.switch: signs})

    def _argument(self, element: int) -> Row:
        require(self.switch, "a step names an element of a switch, but all signs are settled")
        assert self.switch
        require(element in self.pending(), "a step names an element that is not waiting for its sign")
        return self.row(self.switch.args[0], element)

    def split(self, element: int) -> list["Region"]:
        above, below = self.polytope.sides_of(self._argument(element))
        return [replace(self._signed(element, 1), polytope=above), replace(self._signed(element, -1), polytope=below)]

    def cut(self, axis: int, at: Fraction) -> list["Region"]:
        return [replace(self, polytope=part) for part in self.polytope.cut(axis, at)]

    def keeps(self, element: int, sign: int, multipliers: Multipliers) -> bool:
        """At 0 the branches of relu agree and step is undefined, but `where` takes its second."""
        row, jumps = self._argument(element), self.switch is not None and self.switch.op == "where"
        return self.polytope.is_below(negated(row) if sign > 0 else row, multipliers, strictly=jumps and sign > 0)

    def settled(self, element: int, sign: int, multipliers: Multipliers) -> "Region":
        require(sign in (-1, 1), "a sign is 1 or -1")
        require(self.keeps(element, sign, multipliers), "the multipliers do not show that a sign is kept in its region")
        return self._signed(element, sign)


class Partition:
    def __init__(self, root: Node, box: Box) -> None:
        require(not symbols_in(root), "regions say nothing of other weights")
        self.box, order = box, walk(root)
        moving = moving_nodes(order)
        # Constants come first, so that all regions share their values.
        self.order = sorted((node for node in order if node.op != "input"), key=moving.__contains__)

    def whole(self) -> Region:
        widths = np.diag(np.array([side.width for side in self.box], dtype=object))
        x = Forms.of([[side.lo for side in self.box], *widths])
        cube = Polytope((Interval(Fraction(0), Fraction(1)),) * len(self.box))
        return Region(cube, {}, {build.inputs(len(self.box)): x})

    def point(self, u: Point) -> Point:
        return tuple(side.lo + side.width * t for side, t in zip(self.box, u, strict=True))

    def cell(self, region: Region) -> Box:
        """A box of inputs around the region."""
        return tuple(map(Interval, *(self.point(ends) for ends in zip(*region.polytope.box, strict=True))))

    def advanced(self, region: Region) -> Region:
        """Run on, for as long as the region's box alone settles the signs."""
        values, pattern, affine, polytope = dict(region.values), dict(region.pattern), Affine(), region.polytope
        for node in self.order[len(values) - 1 :]:
            budget.tick()
            args = [values[arg] for arg in node.args]
            if not is_piecewise(node):
                values[node] = step(affine, node, args)
                continue
            signs = pattern[node] = pattern.get(node, np.zeros(node.args[0].size, np.int8)).copy()
            if len(waiting := np.flatnonzero(args[0].known & (signs == 0))):
                columns = args[0].written(len(self.box) + 1)[:, waiting]
                on = polytope.maxima(-columns) < (0 if node.op == "where" else 1)
                signs[waiting] = np.where(polytope.maxima(columns) <= 0, -1, on)
                if not signs[waiting].all():
                    return Region(polytope, pattern, values, node)
            values[node] = affine.switched(signs, *(args[1:] or (args[0] if has_corner(node) else _ONE, _ZERO)))
        return Region(polytope, pattern, values)

    def leaves(self, steps: Iterable[Step | Leaf]) -> Iterator[tuple[Region, Leaf]]:
        """Regions that cover the box and overlap only in faces, each with the step of another type that ends it.

        The steps are a tree in preorder. Regions that are shown to be empty are left out.
        """
        stack = [self.whole()]
        for item in steps:
            require(stack, "a step belongs to no region")
            region = stack.pop()
            if isinstance(item, Empty):
                require(
                    region.polytope.is_empty(item.multipliers), "the multipliers do not show that a region is empty"
                )
                continue
            region = self.advanced(region)
            if isinstance(item, Cut):
                stack += reversed(region.cut(*item))
            elif isinstance(item, Split):
                stack += reversed(region.split(item.element))
            elif isinstance(item, Settle):
                for entry in item.signs:
                    region = region.settled(*entry)
                stack.append(region)
            else:
                yield region, item
        require(not stack, "the steps leave out a region")
