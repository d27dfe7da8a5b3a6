"""The sign of a function of one input on an open interval, whose ends are exact constants or infinite."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

import numpy as np

from analytic_check import limits
from analytic_check.backends.choice import Arithmetic
from analytic_check.backends.reals import sign
from analytic_check.errors import NotProved, require
from analytic_check.kernel.algebra.exact import Exact, Simplify
from analytic_check.kernel.algebra.functions import Algebra
from analytic_check.kernel.algebra.vanishing import vanishing
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.propositions import Domain, Zero
from analytic_check.kernel.signs import Signs
from analytic_check.network import build, calculus
from analytic_check.network.graph import Node, moving_nodes, rewrite, substitute, symbols_in, walk
from analytic_check.network.lines import T
from analytic_check.numbers import Interval
from analytic_check.theories.lemma.conditions import (
    DEFINED,
    EVERY_SIGN,
    NEGATIVE,
    POSITIVE,
    UNDEFINED,
    ZERO,
    Atom,
    Entails,
    complement,
)
from analytic_check.theories.lemma.expansions import Expansion, Expansions
from analytic_check.theories.lemma.scales import ONE, as_scale, product

End = Node | None  # None is infinite


@dataclass(frozen=True)
class SignBetween(Proposition):
    """If the ends are defined, the sign of f is among these flags at each t with lo < t < hi."""

    f: Node
    signs: int
    lo: End = None
    hi: End = None

    def __post_init__(self) -> None:
        require(_is_function(self.f, T) and 0 <= self.signs <= EVERY_SIGN, "this is no function of one input")
        require(all(_is_function(end) for end in (self.lo, self.hi) if end), "an end is no constant")

    def at(self, point: Node) -> "SignBetween":
        """The same of f's value at a point."""
        return SignBetween(substitute(self.f, {T: point}), self.signs)


def _is_function(f: Node, *inputs: Node) -> bool:
    unknown = (node for node in walk(f) if node.op in ("input", "call", "diff"))
    return f.size == 1 and not symbols_in(f) and all(node in inputs for node in unknown)


def _parts(goals: Sequence[SignBetween], points: Sequence[Node], lo: End, hi: End) -> list[Proposition]:
    """The goals in turn on the intervals and at the points, which leave out nothing whatever their order."""
    require(len(goals) == 2 * len(points) + 1 and all(map(_is_function, points)), "the points do not fit")
    intervals = (replace(g, lo=a, hi=b) for g, (a, b) in zip(goals[::2], pairwise([lo, *points, hi]), strict=True))
    return [*intervals, *map(SignBetween.at, goals[1::2], points), *(SignBetween(c, DEFINED) for c in points)]


def sufficient_signs(goal: Entails, axis: int) -> list[SignBetween | None]:
    """Each gives the goal where it holds: the conclusion, an assumption's failure, or an input outside the box.

    None stands for one that is no atom in this input alone.
    """
    x = build.inputs(len(goal.domain.box))
    t, (lo, hi) = build.element(x, axis), goal.domain.box[axis]
    outside = [Atom(build.sub(t, end), flag) for end, flag in ((lo, NEGATIVE), (hi, POSITIVE)) if abs(end) != math.inf]

    def in_one_input(atom: Atom) -> SignBetween | None:
        f = rewrite(atom.f, lambda n, args: build.gather(args, n.attr) if n.op == "gather" else n.with_args(args))
        g = substitute(f, {t: T})
        return SignBetween(g, atom.signs) if _is_function(f, x) and _is_function(g, T) else None

    conditions = [goal.conclusion, *map(complement, goal.assumptions), *outside]
    return [in_one_input(c) if isinstance(c, Atom) else None for c in conditions]


@rule(Entails)
def by_pieces(goal: Entails, axis: int, points: Sequence[Node], reasons: Sequence[int]) -> list[Proposition]:
    """Points cut the line of one input into pieces, and one of `sufficient_signs` holds on each."""
    sufficient = sufficient_signs(goal, axis)
    chosen = [found for reason in reasons if (found := sufficient[reason])]
    require(len(chosen) == len(reasons), "a condition is no atom in that input alone")
    return _parts(chosen, points, None, None)


@rule(SignBetween)
def by_splitting(goal: SignBetween, points: Sequence[Node]) -> list[Proposition]:
    return _parts([goal] * (2 * len(points) + 1), points, goal.lo, goal.hi)


@rule(SignBetween)
def by_intersection(goal: SignBetween, first: int, second: int) -> list[Proposition]:
    require(not first & second & ~goal.signs, "the two sets of signs share one that is not allowed")
    return [replace(goal, signs=signs) for signs in dict.fromkeys((first, second))]


def _ordered(*ends: End) -> list[Proposition]:
    """That each finite end is at most the next."""
    return [SignBetween(build.sub(b, a), ZERO | POSITIVE) for a, b in pairwise(ends) if a and b]


@rule(SignBetween)
def by_enclosing(goal: SignBetween, lo: Fraction | None, hi: Fraction | None) -> list[Proposition]:
    """It holds on a closed range around the interval."""
    require((lo is None or goal.lo) and (hi is None or goal.hi), "the range is bounded where the interval is not")
    a, b = (None if end is None else build.const(end) for end in (lo, hi))
    side = Interval(-math.inf if lo is None else lo, math.inf if hi is None else hi)  # type: ignore[arg-type]
    return [Entails(Domain((side,)), (), Atom(goal.f, goal.signs)), *_ordered(a, goal.lo), *_ordered(goal.hi, b)]


@rule(SignBetween)
def by_monotonicity(goal: SignBetween, from_lo: bool, signs: int) -> list[Proposition]:
    """From one end, where it is continuous, f moves to one side of 0 or stays. `signs` are those of its rate."""
    end, slope = goal.lo if from_lo else goal.hi, calculus.partial(goal.f, 1, 0)
    if end is None or signs not in (NEGATIVE, NEGATIVE | ZERO, ZERO, ZERO | POSITIVE, POSITIVE) or signs & ~goal.signs:
        raise NotProved("the end is infinite, or the signs are not on one side of 0 and allowed")
    rate = replace(goal, f=slope if from_lo else build.neg(slope), signs=signs)
    return [SignBetween(slope, DEFINED).at(end), SignBetween(goal.f, signs | ZERO).at(end), rate]


def critical_arguments(f: Node) -> list[Node]:
    """Where all of these are defined and not 0, and f is defined, f is analytic."""
    moving = moving_nodes(order := walk(f))
    hazards = (n.args[0] for n in order if calculus.is_partial(n) or calculus.is_piecewise(n))
    return list(dict.fromkeys(build.element(a, i) for a in hazards if a in moving for i in range(a.size)))


@rule(SignBetween)
def by_continuation(goal: SignBetween, part: Interval) -> list[Proposition]:
    """The identity theorem: f is analytic on the interval, and zero on a part of it."""
    require(goal.signs & ZERO and part.lo < part.hi, "0 is not allowed, or the part is a point")
    analytic = (replace(goal, f=g, signs=NEGATIVE | POSITIVE) for g in critical_arguments(goal.f))
    inside = _ordered(goal.lo, build.const(part.lo), build.const(part.hi), goal.hi)
    return [Zero(goal.f, Domain((part,))), replace(goal, signs=DEFINED), *analytic, *inside]


def innermost_waves(f: Node) -> list[Node]:
    moving = moving_nodes(order := walk(f))
    waves = {node for node in moving if calculus.is_wave(node)}
    return [node for node in order if node in waves and waves.isdisjoint(walk(*node.args))]


@rule(SignBetween)
def by_period(goal: SignBetween, period: Node) -> list[Proposition]:
    """f depends on t only through waves with a positive period, so an interval that is longer than that is enough."""
    waves = innermost_waves(goal.f)
    require(T not in walk(goal.f, stop=waves), "the input occurs outside a sine or cosine")
    repeats = (SignBetween(build.sub(substitute(wave, {T: build.add(T, period)}), wave), ZERO) for wave in waves)
    return [SignBetween(period, POSITIVE), *repeats, replace(goal, lo=build.div(period, -8), hi=period)]


@rule(SignBetween)
def by_factors(goal: SignBetween, factors: Sequence[tuple[Node, int, int]]) -> list[Proposition]:
    """f is a product of whole powers of functions, each of which has its own signs."""
    form, flags, signs, premises = build.const(1), np.array([POSITIVE]), Signs(False), []
    for g, n, own in factors:
        premises.append(replace(goal, f=g, signs=own))
        form, flags = build.mul(form, build.power(g, n)), signs.mul(flags, signs.power(np.array([own]), Fraction(n)))
    require(not int(flags[0]) & ~goal.signs, "the product may have a sign that is not allowed")
    return [replace(goal, f=build.sub(goal.f, form), signs=ZERO), *premises]


def used_operations(f: Node) -> list[Node]:
    """Single values, without which f is not defined."""
    optional = [node for node in walk(f) if node.op in ("where", "gather") or node.size > 1]
    return [node for node in walk(f, stop=optional) if node not in optional and calculus.is_partial(node)]


@rule(SignBetween)
def by_undefined_part(goal: SignBetween, node: Node) -> list[Proposition]:
    """An operation that f uses has no argument in its domain."""
    require(goal.signs & UNDEFINED and node in used_operations(goal.f), "f must be defined, or may not use the part")
    at_zero = calculus.needs_no_zero(node) or calculus.has_jump(node)
    return [
        replace(goal, f=node.args[0], signs=UNDEFINED | NEGATIVE * calculus.needs_no_negative(node) | ZERO * at_zero)
    ]


@dataclass(frozen=True)
class Approach:
    """As s runs from `start` to infinity, t = end + unit / s runs to an end, or t = unit s to an infinite one."""

    end: End
    unit: Fraction
    start: Fraction

    @property
    def beginning(self) -> Node:
        return build.add(self.end, self.unit / self.start) if self.end else build.const(self.unit * self.start)


def expanded_signs(f: Node, approach: Approach, length: int, exact: Exact) -> int:
    """The signs that f can have on the way. Raises NotProved unless it is shown to be defined there."""
    e, s = Expansions(exact, approach.start, length), as_scale(0)
    t = e.term(approach.unit, product(ONE, s, -1 if approach.end else 1))
    value = e.of(f, e.add(e.of(approach.end, Expansion()), t) if approach.end else t)
    try:
        return {-1: NEGATIVE, 0: DEFINED, 1: POSITIVE}[sign(e.size(value)[1])] if any(value) else ZERO
    except NotProved:
        return DEFINED


@rule(SignBetween)
def by_expansion(
    goal: SignBetween, approach: Approach, length: int, bits: int, arithmetic: Arithmetic, simplify: Simplify
) -> list[Proposition]:
    """The approach to one end passes through the whole interval, and f's expansion along it has an allowed sign."""
    premises: list[Proposition] = []
    if T in walk(goal.f):
        to_lo = (approach.unit > 0) == bool(approach.end)
        near, far = (goal.lo, goal.hi) if to_lo else (goal.hi, goal.lo)
        require(approach.unit and approach.end == near and far, "the approach does not lead through the interval")
        premises = _ordered(far, approach.beginning) if to_lo else _ordered(approach.beginning, far)
    with arithmetic.reals.precision(arithmetic.working_bits(bits)):
        exact = Exact(Algebra(arithmetic.reals, limits.SIGN_STEPS, abbreviate=False), simplify)
        require(not expanded_signs(goal.f, approach, length, exact) & ~goal.signs, "the expansion does not show it")
    return [*vanishing(exact.subtracted), *premises]
