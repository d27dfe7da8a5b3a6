"""Zeros on a range with exact or infinite ends: those of a rational range in the middle, and none in the tails."""

from collections.abc import Sequence
from dataclasses import dataclass

from analytic_check.errors import require
from analytic_check.kernel.constants import Constant, Side
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.propositions import Analytic, Domain, Zero
from analytic_check.network import build
from analytic_check.network.graph import Node, substitute, walk
from analytic_check.network.lines import T
from analytic_check.numbers import INFINITY, REALS, Interval
from analytic_check.theories.domains.rules import AnalyticOn
from analytic_check.theories.domains.scope import ORIGIN, compared
from analytic_check.theories.lemma.conditions import DEFINED, SIGNS, ZERO, All, Atom, Condition, Entails, Some
from analytic_check.theories.zeros import HasZeros


@dataclass(frozen=True)
class ZerosBetween(Proposition):
    """The range has a length, and f is analytic on it. If `zeros` is None, f is identically zero there.

    Otherwise it is not, each enclosure of `zeros` holds exactly one zero, which lies in the range and has that
    multiplicity, and every other zero of the range lies in an `unresolved` one, which holds at most so many.
    One with an infinite end is open.
    """

    f: Node
    on: Side
    zeros: tuple[tuple[Interval, int], ...] | None
    unresolved: tuple[tuple[Interval, int | None], ...] = ()


@dataclass(frozen=True)
class Recurring(Proposition):
    """f has zeros as far out as one likes towards an infinite end of the range."""

    f: Node
    on: Side


def _value(f: Node, point: build.Operand) -> Node:
    return substitute(f, {T: build.as_node(point)})


def _require_constants(*values: Constant) -> None:
    nodes = [value for value in values if isinstance(value, Node)]
    require(all(node.size == 1 for node in nodes) and T not in walk(*nodes), "a constant is needed")


@rule(ZerosBetween)
def by_middle(goal: ZerosBetween, middle: Interval) -> list[Proposition]:
    """The middle holds the finite ends. By the identity theorem, f vanishes on all or on none of the two ranges."""
    f, (lo, hi), domain = goal.f, goal.on, Domain((middle,))
    _require_constants(lo, hi)
    tails = [Interval(lo, middle.lo)] * (lo == -INFINITY) + [Interval(middle.hi, hi)] * (hi == INFINITY)
    first, last = middle.lo if lo == -INFINITY else lo, middle.hi if hi == INFINITY else hi
    ends: list[Condition] = [
        compared(middle.lo, "<=", first),
        compared(first, "<", last),
        compared(last, "<=", middle.hi),
    ]
    beyond: list[Proposition] = [AnalyticOn(f, Domain((tail,))) for tail in tails]
    if goal.zeros is None:
        return [Zero(f, domain), Analytic(f, domain), Entails(ORIGIN, (), All(tuple(ends))), *beyond]
    for end, outermost, side, relation in ((first, min, 0, "<="), (last, max, 1, ">=")) if goal.zeros else ():
        zero, _ = outermost(goal.zeros)
        is_the_end = All((compared(zero.lo, "<=", end), compared(end, "<=", zero.hi), Atom(_value(f, end), ZERO)))
        ends.append(Some((is_the_end, compared(end, relation, zero[side]))))
    beyond += [Entails(Domain((t,)), (), Atom(f, SIGNS["!="])) for t in tails if (t, None) not in goal.unresolved]
    inside = tuple((region, most) for region, most in goal.unresolved if most is not None or region not in tails)
    return [HasZeros(f, middle, goal.zeros, inside), Entails(ORIGIN, (), All(tuple(ends))), *beyond]


@rule(Recurring)
def by_recurring_signs(
    goal: Recurring, waves: Sequence[Node], period: Constant, above: Constant, below: Constant, ray: Interval
) -> list[Proposition]:
    """The waves have this period, which is negative for the left end. With their values at `above` f is at least 0
    far out, and with those at `below` at most 0. So f has a zero between these two points, moved by many periods.
    """
    _require_constants(period, above, below)
    side, far = int(ray.hi == INFINITY), Domain((ray,))
    require(goal.on[side] == ray[side] == REALS[side], "the range has no such infinite end")
    given = [compared(period, ">" if side else "<", 0), *(Atom(build.as_node(at), DEFINED) for at in (above, below))]
    changes = [build.sub(_value(wave, build.add(T, period)), wave) for wave in waves]
    periodic = All(tuple(Atom(build.element(change, i), ZERO) for change in changes for i in range(change.size)))
    premises = [
        AnalyticOn(goal.f, far),
        Entails(ORIGIN, (), All(tuple(given))),
        Entails(Domain((REALS,)), (), periodic),
    ]
    for point, relation in ((above, ">="), (below, "<=")):
        frozen = substitute(goal.f, {wave: _value(wave, point) for wave in waves})
        premises.append(Entails(far if T in walk(frozen) else ORIGIN, (), Atom(frozen, SIGNS[relation])))
    return premises
