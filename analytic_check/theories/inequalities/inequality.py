"""Showing that every element of g is at least 0 wherever it is defined on a box, for all weights without a value.

A proof is a tree. Its key `by` names the lemma at its root.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise, product

import numpy as np

from analytic_check import budget, limits
from analytic_check.backends.arrays import Enclosures
from analytic_check.backends.choice import Arithmetic
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.identity import BITS
from analytic_check.elaborate.legacy import Test, require_cover, require_identity, require_regular, require_zeros
from analytic_check.elaborate.zero_test import Simplifier
from analytic_check.errors import require
from analytic_check.kernel import symbols_for
from analytic_check.kernel.algebra.exact import Exact
from analytic_check.kernel.algebra.functions import Algebra
from analytic_check.kernel.fields import Field
from analytic_check.kernel.graph_format import read_function
from analytic_check.kernel.ranges import INF, End, Range, Ranges
from analytic_check.network import build, calculus
from analytic_check.network.graph import Node, check_size, moving_nodes, substitute, symbols_in, walk
from analytic_check.network.interpreter import run, step
from analytic_check.network.lines import along
from analytic_check.numbers import Box, Interval, Point
from analytic_check.theories.analytic.singularity import hull, inside, sign_at
from analytic_check.theories.covers.cells import Cells
from analytic_check.theories.covers.relaxing import enclose
from analytic_check.theories.inequalities.sign_test import SignTest

Fact = tuple[Node, int, End, End]  # that element of that node lies between these ends, wherever it is defined

MOST_CASES, MOST_CONVEX_AXES = 4, 8


def require_nonnegative(g: Node, box: Box, proof: Field, context: Context) -> None:
    budget.tick()
    require(proof.path.count(".") <= limits.NESTING, "a proof of an inequality is nested too deeply")
    check_size(g)
    _LEMMAS[proof["by"].text(_LEMMAS)](g, box, proof, context)


def ranges_on(g: Node, box: Box, facts: Iterable[Fact], arithmetic: Arithmetic) -> dict[Node, Range]:
    known = defaultdict(list)
    for node, *fact in facts:
        known[node].append(fact)
    values = {node: Range.anything(node.size) for node in symbols_in(g)}
    values[build.inputs(len(box))] = Range.of(*zip(*box, strict=True))
    with arithmetic.reals.precision(arithmetic.working_bits(BITS)), np.errstate(all="ignore"):
        for node in walk(g):
            budget.tick()
            value = values.get(node) or step(Ranges(arithmetic.reals), node, _arguments(node, values))
            for fact in known[node]:
                value = value.narrowed(*fact)
            values[node] = value
    return values


def _arguments(node: Node, values: dict[Node, Range]) -> list[Range]:
    """PyTorch writes softplus as where(t - 20, t, softplus(t)). The branch t is taken only where t > 20."""
    args = [values[arg] for arg in node.args]
    if node.op == "where" and node.args[0].op == "add" and node.args[0].args[0] == node.args[1]:
        threshold = -values[node.args[0].args[1]].hi
        args[1] = Range.of(np.maximum(args[1].lo, threshold), np.maximum(args[1].hi, threshold))
    return args


def ranges_suffice(
    g: Node, box: Box, facts: Sequence[Fact], cases: Sequence[tuple[Node, int]], arithmetic: Arithmetic
) -> bool:
    """With the facts, and for either sign of each element in `cases`."""
    sides = [[(*element, -INF, 0), (*element, 0, INF)] for element in cases]
    return all((ranges_on(g, box, [*facts, *case], arithmetic)[g].lo >= 0).all() for case in product(*sides))


def _by_ranges(g: Node, box: Box, proof: Field, context: Context) -> None:
    order = walk(g)

    def element(field: Field) -> tuple[Node, int]:
        node = order[field["node"].integer(0, len(order) - 1)]
        return node, field["element"].integer(0, node.size - 1)

    facts: list[Fact] = []
    for item in proof["facts"].items():
        (node, index), bound, is_lower = element(item), item["bound"].number(), item["lower"].flag()
        require_nonnegative(beyond(node, index, bound, is_lower), box, item["proof"], context)
        facts.append((node, index, bound, INF) if is_lower else (node, index, -INF, bound))
    cases = [element(item) for item in proof["cases"].items()]
    require(len(cases) <= MOST_CASES, f"a proof by ranges is limited to {MOST_CASES} cases")
    require(ranges_suffice(g, box, facts, cases, context.arithmetic), "the ranges do not give the inequality")


def beyond(node: Node, index: int, bound: Fraction, is_lower: bool) -> Node:
    """What is not negative if that is a lower, or an upper, bound of the element."""
    value = build.element(node, index)
    return build.sub(value, bound) if is_lower else build.sub(bound, value)


def algebra_suffices(g: Node, box: Box, cuts: Sequence[Node], arithmetic: Arithmetic) -> bool:
    """Each cut is replaced by symbols, of which only the ranges are known."""
    ranges = ranges_on(g, box, (), arithmetic)
    with arithmetic.reals.precision(arithmetic.working_bits(BITS)):
        algebra = Algebra(arithmetic.reals, limits.SIGN_STEPS)
        given = symbols_for(g, box, {*cuts, *symbols_in(g)}, False, algebra)
        ends = {
            atom: (lo, hi)
            for node, symbols in given.items()
            for symbol, lo, hi in zip(symbols[0], *ranges[node], strict=True)
            for atom in symbol.atoms()
        }
        return all(map(SignTest(algebra, ends).holds, run(g, Exact(algebra, Simplifier()), given).ravel()))


def _by_algebra(g: Node, box: Box, proof: Field, context: Context) -> None:
    order = walk(g)
    cuts = [order[place] for place in proof["cuts"].integers(0, len(order) - 1)]
    require(algebra_suffices(g, box, cuts, context.arithmetic), "exact algebra does not give the inequality")


def is_nonnegative(g: Node) -> Test:
    def test(enclosures: Enclosures, cells: Cells) -> np.ndarray:
        return np.asarray(enclose([g], enclosures, cells)[0].at_least(0).all(axis=1))

    return test


def _by_cover(g: Node, box: Box, proof: Field, context: Context) -> None:
    require(not symbols_in(g), "a cover says nothing of other weights")
    require_cover(box, proof["cover"], is_nonnegative(g), context)


def _by_identity(g: Node, box: Box, proof: Field, context: Context) -> None:
    require_identity(g, box, (), proof["identity"], context)


def _by_elements(g: Node, box: Box, proof: Field, context: Context) -> None:
    for index, part in enumerate(proof["proofs"].items(g.size)):
        require_nonnegative(build.element(g, index), box, part, context)


def with_side(box: Box, axis: int, lo: Fraction, hi: Fraction) -> Box:
    return (*box[:axis], Interval(lo, hi), *box[axis + 1 :])


def _by_split(g: Node, box: Box, proof: Field, context: Context) -> None:
    axis, at = proof["axis"].integer(0, len(box) - 1), proof["at"].number()
    require(box[axis].holds(at), "a box is split outside itself")
    for ends, part in zip(pairwise([box[axis].lo, at, box[axis].hi]), proof["proofs"].items(2), strict=True):
        require_nonnegative(g, with_side(box, axis, *ends), part, context)


def _by_form(g: Node, box: Box, proof: Field, context: Context) -> None:
    """g equals another function, such as a product of its factors."""
    form = read_function(proof["form"], len(box), walk(g))
    require(form.size == g.size, "the other form has another size")
    require_regular(form, box, False, proof["defined"], context)
    require_identity(build.sub(g, form), box, (), proof["identity"], context)
    require_nonnegative(form, box, proof["proof"], context)


def _by_monotonicity(g: Node, box: Box, proof: Field, context: Context) -> None:
    """A function that rises along an axis is least on the lower face, and one that falls on the upper."""
    axis, rising = proof["axis"].integer(0, len(box) - 1), proof["rising"].flag()
    slope, end = calculus.partial(g, len(box), axis), box[axis].lo if rising else box[axis].hi
    # Where the derivative's graph is defined, g is defined and differentiable.
    require_regular(slope, box, False, proof["defined"], context)
    require_nonnegative(slope if rising else build.neg(slope), box, proof["slope"], context)
    require_nonnegative(g, with_side(box, axis, end, end), proof["face"], context)


def rise(f: Node, start: Node, end: Node, shift: Point) -> tuple[Node, Node]:
    """f(end) - f(start), and what is zero if end is start + shift."""
    x = build.inputs(len(shift))
    difference = build.sub(substitute(f, {x: end}), substitute(f, {x: start}))
    return difference, build.sub(build.sub(end, start), build.const(shift))


def rises(f: Node, box: Box, ends: Sequence[Node], shift: Point, arithmetic: Arithmetic) -> bool:
    """Whether f is Lipschitz, with no negative slope along the shift, on a box around all values of the ends.

    Where a relu's argument stays 0, so does its slope, so there the range of `step` may be anything.
    """
    moving = moving_nodes(walk(f))
    if any(node.op == "where" or calculus.is_partial(node) for node in moving):
        return False
    lows, highs = zip(*(ranges_on(end, box, (), arithmetic)[end] for end in ends), strict=True)
    between = tuple(map(Interval, np.minimum(*lows), np.maximum(*highs)))
    slope = calculus.derivative(f, {build.inputs(len(box)): build.const(shift)})
    return ranges_suffice(slope, between, (), (), arithmetic)


def _by_shift(g: Node, box: Box, proof: Field, context: Context) -> None:
    """g is f(end) - f(start), which is the integral of f's slope from one to the other."""
    f, start, end = (read_function(proof[key], len(box), walk(g)) for key in ("function", "start", "end"))
    shift = proof["shift"].point(len(box))
    require(f.size == g.size and start.size == end.size == len(box), "a function of a shift has the wrong size")
    form, error = rise(f, start, end, shift)
    require_regular(build.concat([form, error]), box, False, proof["defined"], context)
    require_identity(build.sub(g, form), box, (), proof["identity"], context)
    require_identity(error, box, (), proof["apart"], context)
    require(rises(f, box, [start, end], shift, context.arithmetic), "the function is not shown to rise along the shift")


def gradient_and_pivots(g: Node, box: Box) -> tuple[Node, Node]:
    """Along the sides that have a width: g's gradient, and the pivots of Gaussian elimination on its Hessian."""
    axes = [axis for axis, side in enumerate(box) if side.width]
    require(g.size == 1 and 0 < len(axes) <= MOST_CONVEX_AXES, "convexity needs one function of a few inputs")
    gradient = [calculus.partial(g, len(box), axis) for axis in axes]
    upper = {
        (i, j): calculus.partial(s, len(box), axes[j]) for i, s in enumerate(gradient) for j in range(i, len(axes))
    }
    for k in range(len(axes)):
        for i, j in [place for place in upper if place[0] > k]:
            upper[i, j] = build.sub(upper[i, j], build.div(build.mul(upper[k, i], upper[k, j]), upper[k, k]))
    return build.concat(gradient), build.concat(upper[k, k] for k in range(len(axes)))


def _by_convexity(g: Node, box: Box, proof: Field, context: Context) -> None:
    """If no pivot is negative, g is convex, and so it is least where its gradient vanishes."""
    point, (gradient, pivots) = hull([proof["at"].point(len(box))]), gradient_and_pivots(g, box)
    require(inside(point, box), "the least point lies outside the box")
    require_regular(build.concat([g, gradient, pivots]), box, True, proof["analytic"], context)
    require_nonnegative(pivots, box, proof["pivots"], context)
    require_identity(gradient, point, (), proof["flat"], context)
    require_nonnegative(g, point, proof["value"], context)


def on_only_axis(g: Node, box: Box) -> tuple[Node, Interval]:
    sides = [side for side in box if side.width]
    require(g.size == 1 == len(sides) and not symbols_in(g), "zeros are counted for one known function of one input")
    at, direction = [side.lo * (not side.width) for side in box], [Fraction(side.width > 0) for side in box]
    return along(g, tuple(at), tuple(direction)), sides[0]


def _by_zeros(g: Node, box: Box, proof: Field, context: Context) -> None:
    """An analytic function changes sign only at an inner zero of odd multiplicity."""
    f, on = on_only_axis(g, box)
    zeros = [(item.enclosure(), item["multiplicity"].integer(1, 10**9)) for item in proof["zeros"].items()]
    require_zeros(f, on, zeros, [], proof["count"], context)
    require(all(k % 2 == 0 or zero.hi == on.lo or zero.lo == on.hi for zero, k in zeros), "g changes sign at a zero")
    witness = proof["count"]["witness"]
    require(
        sign_at(f, (witness["at"].number(),), witness["bits"].bits(f), context.arithmetic) > 0,
        "g is not positive anywhere",
    )


_LEMMAS = {
    "ranges": _by_ranges,
    "algebra": _by_algebra,
    "cover": _by_cover,
    "identity": _by_identity,
    "elements": _by_elements,
    "split": _by_split,
    "form": _by_form,
    "monotonicity": _by_monotonicity,
    "shift": _by_shift,
    "convexity": _by_convexity,
    "zeros": _by_zeros,
}
