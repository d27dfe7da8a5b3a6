"""Showing that a function is not analytic, or not defined, somewhere in a box.

Each rule is about a part of f: an element of a node whose operation is singular where its argument is 0.
"""

from typing import NamedTuple

from analytic_check.backends.choice import Arithmetic
from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.propositions import Domain, Singular, Undefined, Zero
from analytic_check.network import build
from analytic_check.network.calculus import is_partial, is_piecewise, needs_no_negative, needs_no_zero
from analytic_check.network.graph import Node, walk
from analytic_check.network.interpreter import run, trace
from analytic_check.network.lines import along
from analytic_check.network.transposes import used_elements
from analytic_check.numbers import Box, Interval, Point
from analytic_check.theories.zeros import HasZeros


class Part(NamedTuple):
    """That element of the node, and the balls in which to evaluate."""

    node: Node
    element: int
    bits: int
    arithmetic: Arithmetic


@rule(Singular, Undefined)
def by_leaving_domain(goal: Singular | Undefined, part: Part, point: Point) -> list[Proposition]:
    """f divides by zero at the point, or takes a logarithm or a root of what has none."""
    argument = _argument(goal, part, [point])
    if sign := sign_at(argument, point, part.bits, part.arithmetic):
        require(sign < 0 and needs_no_negative(part.node), "the argument is in the domain")
        return []
    require(needs_no_zero(part.node), "zero is in the domain")
    return [Zero(argument, Domain.at(point))]


@rule(Singular)
def by_sign_change(goal: Singular, part: Part, a: Point, b: Point) -> tuple[()]:
    """An argument that changes sign has a zero, unless it has a singularity of its own."""
    argument = _argument(goal, part, [a, b])
    left, right = (sign_at(argument, end, part.bits, part.arithmetic) for end in (a, b))
    require(left * right < 0, "the argument is not shown to change sign")
    return ()


@rule(Singular)
def by_zero_on_line(
    goal: Singular, part: Part, at: Point, direction: Point, on: Interval, zero: Interval, multiplicity: int
) -> list[Proposition]:
    """The argument has a zero on a segment of the line."""
    require(len(at) == len(direction) and multiplicity > 0, "that is no zero on a line")
    argument = _argument(goal, part, on_line(at, direction, zero))
    return [HasZeros(along(argument, at, direction), on, ((zero, multiplicity),))]


def _argument(goal: Singular | Undefined, part: Part, points: list[Point]) -> Node:
    """The part's argument, if the points lie in the box and f uses the part everywhere between them."""
    node, element = part.node, part.element
    require(node in walk(goal.f) and 0 <= element < node.size, "h has no such part")
    require(is_partial(node) or is_piecewise(node), "that part of h has no singularity")
    fit = all(len(point) == len(goal.box) for point in points)
    require(fit and inside(hull(points), goal.box), "the singular point is not shown to lie in the box")
    require(is_used(goal.f, part, hull(points)), "h is not shown to use the singular part")
    return build.element(node.args[0], element % node.args[0].size)


def is_used(h: Node, part: Part, box: Box) -> bool:
    """Whether h is computed from the part on all of the box: it is not dropped, and in no branch that is not taken."""
    with part.arithmetic.at(part.bits) as balls:
        conditions = [node.args[0] for node in walk(h) if node.op == "where"]
        values = trace(conditions, balls, {build.inputs(len(box)): balls.boxes([box])})
        signs = {condition: balls.signs(values[condition])[0] for condition in conditions}
    return bool(used_elements(h, signs)[part.node][part.element])


def sign_at(f: Node, point: Point, bits: int, arithmetic: Arithmetic) -> int:
    with arithmetic.at(bits) as balls:
        return int(balls.signs(run(f, balls, {build.inputs(len(point)): balls.points([point])}))[0, 0])


def on_line(at: Point, direction: Point, times: Interval) -> list[Point]:
    return [tuple(a + t * d for a, d in zip(at, direction, strict=True)) for t in times]


def hull(points: list[Point]) -> Box:
    return tuple(Interval(min(values), max(values)) for values in zip(*points, strict=True))


def inside(inner: Box, outer: Box) -> bool:
    return all(side.covers(part) for part, side in zip(inner, outer, strict=True))
