"""Rules that put one part of a function in place of another that has the same value."""

from collections.abc import Mapping

from analytic_check.errors import require
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.network import build, calculus
from analytic_check.network.graph import Node
from analytic_check.theories.lemma.conditions import NEGATIVE, POSITIVE, ZERO, Atom, Entails, rewritten


def _throughout(goal: Entails, new: Mapping[Node, Node]) -> Entails:
    assumptions = (rewritten(assumption, new) for assumption in goal.assumptions)
    return Entails(goal.domain, (), rewritten(goal.conclusion, new)).assuming(*assumptions)


@rule(Entails)
def by_replacing(goal: Entails, old: Node, new: Node, everywhere: bool) -> list[Proposition]:
    """Two values are defined and equal, so one may stand for the other: in the conclusion, or everywhere."""
    changed = _throughout(goal, {old: new}) if everywhere else goal.showing(rewritten(goal.conclusion, {old: new}))
    return [goal.showing(Atom(build.sub(old, new), ZERO)), changed]


@rule(Entails)
def by_branch(goal: Entails, kink: Node, positive: bool) -> list[Proposition]:
    """Where its first argument keeps to one side, a piecewise operation is its branch for that side."""
    require(kink.size == 1 and calculus.is_piecewise(kink), "that is no kink")
    holds_at_zero = calculus.has_corner(kink) or (kink.op == "where" and not positive)
    side = Atom(kink.args[0], (POSITIVE if positive else NEGATIVE) | (ZERO if holds_at_zero else 0))
    return [goal.showing(side), _throughout(goal, {kink: calculus.branches(kink, kink.args)[0 if positive else 1]})]
