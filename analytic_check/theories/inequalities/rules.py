"""`Nonnegative` from other functions: an equal one, the derivatives, or the zeros."""

from fractions import Fraction

import numpy as np

from analytic_check.backends.choice import Arithmetic
from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.propositions import Analytic, Defined, Domain, Nonnegative, StrictSign, Zero
from analytic_check.network import build, calculus
from analytic_check.network.graph import Node, moving_nodes, substitute, symbols_in, walk
from analytic_check.network.lines import along
from analytic_check.numbers import Interval, Point
from analytic_check.theories.inequalities.exact import ranges_on
from analytic_check.theories.zeros import HasZeros

MOST_CONVEX_AXES = 8


@rule(Nonnegative)
def by_form(goal: Nonnegative, form: Node) -> list[Proposition]:
    """f equals another function, such as a product of its factors."""
    require(form.size == goal.f.size, "the other form has another size")
    return [Defined(form, goal.domain), Zero(build.sub(goal.f, form), goal.domain), Nonnegative(form, goal.domain)]


@rule(Nonnegative)
def by_monotonicity(goal: Nonnegative, axis: int, rising: bool) -> list[Proposition]:
    """A function that rises along an axis is least on the lower face, and one that falls on the upper.

    Where the derivative's graph is defined, f is defined and differentiable.
    """
    domain = goal.domain.whole_box
    require(0 <= axis < len(domain.box), "the box has no such side")
    slope, end = calculus.partial(goal.f, len(domain.box), axis), domain.box[axis][0 if rising else 1]
    require(not isinstance(end, float), "the box has no face at that end")
    face = Nonnegative(goal.f, domain.with_side(axis, end, end))
    return [Defined(slope, domain), Nonnegative(slope if rising else build.neg(slope), domain), face]


def rise(f: Node, start: Node, end: Node) -> Node:
    """f(end) - f(start)."""
    x = build.inputs(start.size)
    return build.sub(substitute(f, {x: end}), substitute(f, {x: start}))


@rule(Nonnegative)
def by_shift(
    goal: Nonnegative, f: Node, start: Node, end: Node, shift: Point, arithmetic: Arithmetic
) -> list[Proposition]:
    """The goal is f(end) - f(start), the integral of a Lipschitz function's slope along the shift between them.

    That slope is no premise, which would say nothing where a relu's argument stays 0. Its range holds there too,
    because the argument's own slope is 0, whatever the range of `step` is.
    """
    return _shifted(goal, f, start, end, shift, build.const(1), arithmetic)


@rule(Nonnegative)
def by_scaled_shift(
    goal: Nonnegative, f: Node, start: Node, end: Node, shift: Point, length: Node, arithmetic: Arithmetic
) -> list[Proposition]:
    """Likewise where end - start is the shift times a length, which may vary but is never negative."""
    require(length.size == 1, "a length is one number")
    require((ranges_on(length, goal.domain, arithmetic)[length].lo >= 0).all(), "the length may be negative")
    return _shifted(goal, f, start, end, shift, length, arithmetic)


def _shifted(
    goal: Nonnegative, f: Node, start: Node, end: Node, shift: Point, length: Node, arithmetic: Arithmetic
) -> list[Proposition]:
    domain, size = goal.domain, len(goal.domain.box)
    sizes_fit = f.size == goal.f.size and start.size == end.size == len(shift) == size
    require(sizes_fit, "a function of a shift has the wrong size")
    may_jump = any(node.op == "where" or calculus.is_partial(node) for node in moving_nodes(walk(f)))
    require(not may_jump, "the function is not shown to rise along the shift without a jump")
    lows, highs = zip(*(ranges_on(at, domain, arithmetic)[at] for at in (start, end)), strict=True)
    between = Domain(tuple(map(Interval, np.minimum(*lows), np.maximum(*highs))))
    slope = calculus.derivative(f, {build.inputs(size): build.const(shift)})
    rises = (ranges_on(slope, between, arithmetic)[slope].lo >= 0).all()
    require(rises, "the function is not shown to rise along the shift")
    form, error = rise(f, start, end), build.sub(build.sub(end, start), build.mul(length, build.const(shift)))
    return [Defined(build.concat([form, error]), domain), Zero(build.sub(goal.f, form), domain), Zero(error, domain)]


@rule(Nonnegative)
def by_convexity(goal: Nonnegative, point: Point) -> list[Proposition]:
    """If Gaussian elimination on its Hessian has no negative pivot, f is convex, and least where its gradient is 0."""
    f, domain, at, size = goal.f, goal.domain.whole_box, Domain.at(point), len(point)
    axes = [axis for axis, side in enumerate(domain.box) if side.lo < side.hi]
    require(f.size == 1 and 0 < len(axes) <= MOST_CONVEX_AXES, "convexity needs one function of a few inputs")
    require(domain.covers(at), "the least point lies outside the box")
    slopes = [calculus.partial(f, size, axis) for axis in axes]
    upper = {(i, j): calculus.partial(s, size, axes[j]) for i, s in enumerate(slopes) for j in range(i, len(axes))}
    for k in range(len(axes)):
        for i, j in [place for place in upper if place[0] > k]:
            upper[i, j] = build.sub(upper[i, j], build.div(build.mul(upper[k, i], upper[k, j]), upper[k, k]))
    gradient, pivots = build.concat(slopes), build.concat(upper[k, k] for k in range(len(axes)))
    analytic = Analytic(build.concat([f, gradient, pivots]), domain)
    return [analytic, Nonnegative(pivots, domain), Zero(gradient, at), Nonnegative(f, at)]


def on_only_axis(goal: Nonnegative) -> tuple[Node, Interval]:
    """f as a function of the one input that varies, and that input's range."""
    f, box = goal.f, goal.domain.bounded_box
    sides = [side for side in box if side.width]
    require(f.size == 1 == len(sides) and not symbols_in(f), "zeros are counted for one known function of one input")
    at, direction = [side.lo * (not side.width) for side in box], [Fraction(side.width > 0) for side in box]
    return along(f, tuple(at), tuple(direction)), sides[0]


@rule(Nonnegative)
def by_zeros(goal: Nonnegative, zeros: tuple[tuple[Interval, int], ...], positive_at: Fraction) -> list[Proposition]:
    """An analytic function changes sign only at an inner zero of odd multiplicity."""
    f, on = on_only_axis(goal)
    require(all(k % 2 == 0 or zero.hi == on.lo or zero.lo == on.hi for zero, k in zeros), "g changes sign at a zero")
    require(on.holds(positive_at), "the point at which g is positive lies outside the range")
    return [HasZeros(f, on, zeros), StrictSign(f, Domain.at((positive_at,)), (1,))]
