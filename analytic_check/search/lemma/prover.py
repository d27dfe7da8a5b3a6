"""The order in which the ways to prove a goal are tried."""

import math
from fractions import Fraction

from analytic_check import budget
from analytic_check.elaborate.evidence import Proved
from analytic_check.kernel import Defined, Json, Nonnegative, Pointwise, StrictSign, Zero
from analytic_check.network import build
from analytic_check.network.graph import Node, rational
from analytic_check.numbers import to_text
from analytic_check.search.algebra.identity import find_identity
from analytic_check.search.analytic.regular import find_regular
from analytic_check.search.inequalities.inequality import Search
from analytic_check.search.lemma.steps import by
from analytic_check.theories.lemma import DEFINED, NEGATIVE, POSITIVE, UNDEFINED, ZERO, All, Atom, Entails, Some


def prove(goal: Entails) -> Proved | None:
    budget.tick()
    if isinstance(goal.conclusion, All):
        return by(goal, "conjunction", prove)
    if proof := by(goal, "signs"):
        return proof
    if isinstance(goal.conclusion, Some):
        parts = reversed(range(len(goal.conclusion.parts)))
        return next(filter(None, (by(goal, "disjunction", prove, part=part) for part in parts)), None)
    for index, assumption in enumerate(goal.assumptions):
        if isinstance(assumption, Some):
            return by(goal, "alternatives", prove, assumption=index)
        if isinstance(assumption, Atom) and (bound := _new_bound(goal, assumption)):
            return by(goal, "narrowing", lambda part: by(part, "signs"), prove, **bound)
    signs = goal.conclusion.signs
    if signs & ZERO and not signs & UNDEFINED and signs != DEFINED:
        return by(goal, "intersection", prove, signs=[DEFINED, signs | UNDEFINED])
    return by(goal, "closure", _by_the_core)


def _new_bound(goal: Entails, atom: Atom) -> Json | None:
    """If the assumption compares an input with a number that cuts its side."""
    f, bound = atom.f, Fraction(0)
    if f.op == "add" and (shift := rational(f.args[1])) is not None:
        f, bound = f.args[0], -shift
    x: Node = build.inputs(len(goal.domain.box))
    for axis, side in enumerate(goal.domain.box):
        if f == build.element(x, axis) and side.holds(bound):
            for flag, end in ((NEGATIVE, side.lo), (POSITIVE, side.hi)):
                if not atom.signs & flag and end != bound:
                    return {"axis": axis, "bound": to_text(bound), "lower": flag == NEGATIVE}
    return None


def _by_the_core(goal: Pointwise) -> Json | None:
    if not isinstance(goal, Pointwise) or any(side.width == math.inf for side in goal.domain.box):
        return None
    if isinstance(goal, Defined):
        return find_regular(goal.f, goal.domain.box, False)
    if isinstance(goal, Zero):
        return find_identity(goal.f, goal.domain.box)
    if isinstance(goal, Nonnegative):
        return Search().prove(goal.f, goal.domain.box)
    return {"bits": 256} if isinstance(goal, StrictSign) else None
