"""Showing that a function is not analytic, or not defined, somewhere in a box."""

from analytic_check import limits
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import require_zeros, vanishes
from analytic_check.errors import require
from analytic_check.kernel.fields import Field
from analytic_check.network import build
from analytic_check.network.calculus import is_partial, is_piecewise, needs_no_negative, needs_no_zero
from analytic_check.network.graph import Node, walk
from analytic_check.network.interpreter import run, trace
from analytic_check.network.lines import along
from analytic_check.network.transposes import used_elements
from analytic_check.numbers import Box, Interval, Point


def require_singular(h: Node, box: Box, evidence: Field, context: Context) -> None:
    """Somewhere in the box, a part of h has a kink, a pole or a branch point, or is undefined."""
    if "at" in evidence:
        point = evidence["at"].point(len(box))
        require(inside(hull([point]), box), "the point lies outside the box")
        require_undefined(h, point, evidence, context)
        return
    node, index, argument = _part(h, evidence)
    bits = evidence["bits"].bits(h)
    if "between" in evidence:
        # An argument that changes sign has a zero, unless it has a singularity of its own.
        ends = [item.point(len(box)) for item in evidence["between"].items(2)]
        left, right = (sign_at(argument, end, bits, context) for end in ends)
        require(left * right < 0, "the argument is not shown to change sign")
    else:
        line = evidence["line"]
        at, direction, zero = line["at"].point(len(box)), line["direction"].point(len(box)), line["zero"].range()
        listed = [(zero, line["multiplicity"].integer(1, limits.POWER))]
        require_zeros(along(argument, at, direction), line["on"].range(), listed, [], line["evidence"], context)
        ends = [tuple(a + t * d for a, d in zip(at, direction, strict=True)) for t in zero]
    require(inside(hull(ends), box), "the singular point is not shown to lie in the box")
    require(is_used(h, node, index, hull(ends), bits, context), "h is not shown to use the singular part")


def require_undefined(h: Node, point: Point, evidence: Field, context: Context) -> None:
    """h divides by zero at the point, or leaves the domain of a logarithm or a root."""
    node, index, argument = _part(h, evidence)
    bits = evidence["bits"].bits(h)
    sign = sign_at(argument, point, bits, context)
    if sign:
        require(sign < 0 and needs_no_negative(node), "the argument is in the domain")
    else:
        require(needs_no_zero(node), "zero is in the domain")
        require(
            vanishes(argument, hull([point]), frozenset(), False, bits, context.arithmetic), "the argument may not be 0"
        )
    require(is_used(h, node, index, hull([point]), bits, context), "h is not shown to use the undefined part")


def hull(points: list[Point]) -> Box:
    return tuple(Interval(min(values), max(values)) for values in zip(*points, strict=True))


def inside(inner: Box, outer: Box) -> bool:
    return all(side.covers(part) for part, side in zip(inner, outer, strict=True))


def sign_at(f: Node, point: Point, bits: int, context: Context) -> int:
    with context.arithmetic.at(bits) as balls:
        return int(balls.signs(run(f, balls, {build.inputs(len(point)): balls.points([point])}))[0, 0])


def _part(h: Node, evidence: Field) -> tuple[Node, int, Node]:
    """A node with a singularity at 0, one of its elements, and that element's argument."""
    order = walk(h)
    node = order[evidence["node"].integer(0, len(order) - 1)]
    require(is_partial(node) or is_piecewise(node), "that part of h has no singularity")
    index = evidence["element"].integer(0, node.size - 1)
    return node, index, build.element(node.args[0], index % node.args[0].size)


def is_used(h: Node, target: Node, index: int, box: Box, bits: int, context: Context) -> bool:
    """Whether h is computed from that element on all of the box: not dropped, and in no branch that is not taken."""
    with context.arithmetic.at(bits) as balls:
        conditions = [node.args[0] for node in walk(h) if node.op == "where"]
        values = trace(conditions, balls, {build.inputs(len(box)): balls.boxes([box])})
        signs = {condition: balls.signs(values[condition])[0] for condition in conditions}
    return bool(used_elements(h, signs)[target][index])
