"""Rules that put one part of a function in place of another that has the same value."""

from collections.abc import Iterable, Mapping, Sequence

from analytic_check.errors import NotProved, require
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.network import build, calculus
from analytic_check.network.graph import Node
from analytic_check.theories.lemma.conditions import (
    NEGATIVE,
    POSITIVE,
    ZERO,
    Atom,
    Condition,
    Entails,
    replaced,
    rewritten,
)


def _throughout(goal: Entails, new: Mapping[Node, Node]) -> Entails:
    assumptions = (rewritten(assumption, new) for assumption in goal.assumptions)
    return Entails(goal.domain, (), rewritten(goal.conclusion, new)).assuming(*assumptions)


@rule(Entails)
def by_replacing(goal: Entails, old: Node, new: Node, everywhere: bool) -> list[Proposition]:
    """Two values are defined and equal, so one may stand for the other: in the conclusion, or everywhere."""
    changed = _throughout(goal, {old: new}) if everywhere else goal.showing(rewritten(goal.conclusion, {old: new}))
    return [goal.showing(Atom(build.sub(old, new), ZERO)), changed]


def _zero_of(condition: Condition) -> Node:
    if not (isinstance(condition, Atom) and condition.signs == ZERO):
        raise NotProved("that is no equation")
    return condition.f


def substituted(f: Node, equations: Iterable[Condition]) -> Node:
    """It equals f where the equations hold. In turn, each a + b = 0 puts -b for a, and any other a = 0 puts 0."""
    for zero in map(_zero_of, equations):
        f = replaced(f, {zero.args[0]: build.neg(zero.args[1])} if zero.op == "add" else {zero: build.const(0)})
    return f


@rule(Entails)
def by_equations(goal: Entails, multiples: Sequence[tuple[Node, int]], solved: Sequence[int]) -> list[Proposition]:
    """The function is a sum of multiples of assumed zeros, once some assumed equations are substituted."""
    parts = (build.mul(factor, _zero_of(goal.assumptions[index])) for factor, index in multiples)
    rest = build.sub(_zero_of(goal.conclusion), build.add_all(parts))
    return [Entails(goal.domain, (), Atom(substituted(rest, [goal.assumptions[index] for index in solved]), ZERO))]


@rule(Entails)
def by_branch(goal: Entails, kink: Node, positive: bool) -> list[Proposition]:
    """Where its first argument keeps to one side, a piecewise operation is its branch for that side."""
    require(kink.size == 1 and calculus.is_piecewise(kink), "that is no kink")
    holds_at_zero = calculus.has_corner(kink) or (kink.op == "where" and not positive)
    side = Atom(kink.args[0], (POSITIVE if positive else NEGATIVE) | (ZERO if holds_at_zero else 0))
    return [goal.showing(side), _throughout(goal, {kink: calculus.branches(kink, kink.args)[0 if positive else 1]})]
