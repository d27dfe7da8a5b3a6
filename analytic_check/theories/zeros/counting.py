"""Counting zeros. Cells bound the count from above, roots bound it from below, and the two must meet."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from analytic_check.errors import NotProved, require
from analytic_check.kernel.facts import Proposition, inference, rule
from analytic_check.kernel.propositions import Analytic, Domain, Zero
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.numbers import Interval, brief
from analytic_check.theories.zeros.cells import Inferred
from analytic_check.theories.zeros.propositions import AtMost, Cited, Factored, Factors, HasZeros, Roots, Row, Signs


def product_of(factors: Factors) -> Node:
    product = build.const(1)
    for f, n in factors:
        product = Node("mul", (product, Node("power", (f,), Fraction(n))))
    return product


@inference
def as_one_factor(f: Node, on: Interval) -> Inferred:
    return Factored(f, on, ((f, 1),)), [Analytic(f, Domain((on,)))]


@inference
def by_factors(f: Node, on: Interval, factors: Factors) -> Inferred:
    """Where the difference from the product is analytic, so is each part of it, and no negative power has a zero."""
    require(f.size == 1 and all(g.size == 1 for g, _ in factors), "a factor must be one function")
    require(all(type(n) is int for _, n in factors), "a power must be an integer")
    difference, domain = build.sub(f, product_of(factors)), Domain((on,))
    positive = tuple((g, n) for g, n in factors if n > 0)
    return Factored(f, on, positive), [Analytic(difference, domain), Zero(difference, domain)]


@rule(HasZeros)
def by_counting(
    goal: HasZeros, factors: Factors, witness: Row, covers: Sequence[AtMost], roots: Sequence[Row]
) -> list[Proposition]:
    """Roots that use up the count of a cell are all its zeros, with their exact orders. Other cells are unresolved."""
    cited, factors, covers = Cited(), tuple(factors), tuple(covers)
    regions = sorted(region for region, _ in goal.zeros + goal.unresolved)
    require(all(goal.on.lo <= lo <= hi <= goal.on.hi for lo, hi in regions), "a zero lies outside the range")
    require(all(a.hi < b.lo for a, b in pairwise(regions)), "two entries overlap")
    point, sign = cited.read(witness, Signs, goal.f)
    require(sign and goal.on.holds(point), "h may be 0 at the witness, or it lies outside the range")
    orders = []
    for (enclosure, multiplicity), root in zip(goal.zeros, roots, strict=True):
        near, vanishing = cited.read(root, Roots)
        require(enclosure.covers(near), "the exact point lies outside its enclosure")
        orders.append(order := Counter(dict(vanishing)))
        require(min(order.values(), default=0) > 0 and order.keys() <= dict(factors).keys(), "no multiplicity is shown")
        require(multiplicity == sum(order[f] * n for f, n in factors), "a multiplicity is not shown")
    starts, counts = [region.lo for region, _ in goal.unresolved], [0.0] * len(goal.unresolved)
    for (f, power), cover in zip(factors, covers, strict=True):
        require(type(cover) is AtMost and cover.f == f, "the cells are those of another function")
        found = [(enclosure, order[f]) for (enclosure, _), order in zip(goal.zeros, orders, strict=True) if order[f]]
        for cell, at_most in _not_used_up(goal.on, cover, found):
            i = bisect_right(starts, cell.lo) - 1
            if i < 0 or not goal.unresolved[i][0].covers(cell):
                raise NotProved(f"the zeros near {brief(cell.mid)} are not accounted for")
            counts[i] += math.inf if at_most is None else at_most * power
    for (region, at_most), count in zip(goal.unresolved, counts, strict=True):
        require(at_most is None or at_most >= count, f"there may be more than {at_most} zeros near {brief(region.mid)}")
    return [Factored(goal.f, goal.on, factors), *covers, *cited.premises]


def _not_used_up(on: Interval, cover: AtMost, roots: list[tuple[Interval, int]]) -> list[tuple[Interval, int | None]]:
    """The cells that may hold other zeros than these roots, which lie apart from each other."""
    starts, found = [cell.lo for cell, _ in cover.rows], [0] * len(cover.rows)
    require([on.lo, *(cell.hi for cell, _ in cover.rows)] == [*starts, on.hi], "the cells do not cover the range")
    for enclosure, order in roots:
        i = bisect_right(starts, enclosure.lo) - 1
        require(i >= 0 and cover.rows[i][0].covers(enclosure), "a zero is not inside one cell")
        found[i] += order
    return [(cell, at_most) for (cell, at_most), k in zip(cover.rows, found, strict=True) if k != at_most]
