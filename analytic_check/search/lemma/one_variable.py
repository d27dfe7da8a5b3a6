"""Proving a goal whose conclusion is an atom in one input."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from math import inf

from analytic_check.elaborate.evidence import Proved
from analytic_check.kernel import graph_json
from analytic_check.network import build
from analytic_check.network.graph import Node, walk
from analytic_check.network.lines import T
from analytic_check.numbers import Interval
from analytic_check.search.lemma.intervals import IntervalSearch
from analytic_check.search.lemma.special_points import (
    Root,
    Samples,
    affine_root,
    approximate,
    inner_point,
    is_same,
    sign_at,
)
from analytic_check.search.lemma.steps import by
from analytic_check.search.points import simplest
from analytic_check.theories.lemma import Entails, SignBetween, sufficient_signs

_BRACKET = Fraction(1, 1 << 60)  # the relative distance of the rationals around a zero that has no closed form


@dataclass(frozen=True)
class Stuck:
    """No proof was found for that input from lo to hi: constants, which may be equal, or None if infinite."""

    axis: int
    lo: Node | None
    hi: Node | None
    point: Node | None = None  # a value of the input at which the goal seemed false


def prove_in_one_variable(goal: Entails, stuck: list[Stuck] | None = None) -> Proved | None:
    """Uses the box and those assumptions that are atoms in the same input. A failure is added to `stuck`.

    The result is None at once, with nothing added, if the conclusion is no atom in one input.
    """
    for axis in range(len(goal.domain.box)):
        if (sufficient := sufficient_signs(goal, axis))[0] and (T in walk(sufficient[0].f) or _is_last(goal, axis)):
            result = _by_pieces(goal, axis, sufficient)
            if isinstance(result, Proved):
                return result
            if stuck is not None:
                stuck.append(result)
            break
    return None


def _is_last(goal: Entails, axis: int) -> bool:
    return axis + 1 == len(goal.domain.box)


def _by_pieces(goal: Entails, axis: int, sufficient: list[SignBetween | None]) -> Proved | Stuck:
    search, usable = IntervalSearch(), {place: found for place, found in enumerate(sufficient) if found}
    conclusion = usable.pop(0)
    points = _boundaries(list(usable.values()))
    pieces = [piece for lo, hi in pairwise([None, *points, None]) for piece in ((lo, hi), (hi, hi))][:-1]
    reasons = [0] * len(pieces)
    # Points come first, since a statement is often false at just one.
    for place in [*range(1, len(pieces), 2), *range(0, len(pieces), 2)]:
        lo, hi = pieces[place]
        point = lo if place % 2 else None
        sample = approximate(point) if point else inner_point(approximate(lo, -inf), approximate(hi))
        for reason, condition in (*usable.items(), (0, conclusion)):
            is_likely = not reason or point or sign_at(condition.f, sample) & condition.signs
            if is_likely and search.prove(condition.at(point) if point else replace(condition, lo=lo, hi=hi)):
                reasons[place] = reason
                break
        else:
            return Stuck(axis, lo, hi, point) if point else _innermost(search, replace(conclusion, lo=lo, hi=hi), axis)
    proof = by(goal, "pieces", search.prove, axis=axis, points=list(map(graph_json, points)), reasons=reasons)
    return proof or Stuck(axis, None, None)


def _innermost(search: IntervalSearch, goal: SignBetween, axis: int) -> Stuck:
    lo, hi = approximate(goal.lo, -inf), approximate(goal.hi)
    found = []
    for part, false_at in search.failed:
        if part.f == goal.f and lo <= approximate(part.lo, -inf) and approximate(part.hi) <= hi:
            point = build.const(false_at) if false_at is not None else part.lo if part.lo == part.hi else None
            found.append(Stuck(axis, part.lo, part.hi, point))
    return min(found, key=lambda stuck: stuck.point is None, default=Stuck(axis, goal.lo, goal.hi))


def _boundaries(conditions: list[SignBetween]) -> list[Node]:
    """Points between which none of the functions seems to change its sign."""
    points: list[Root] = []
    for root in sorted((root for c in conditions for root in _zeros(c.f)), key=lambda root: root.value):
        points += [root] * (not points or not is_same(points[-1].value, root.value))
    return [root.exact for root in points if root.exact]


def _zeros(f: Node) -> Iterator[Root]:
    if exact := affine_root(f):
        yield Root(approximate(exact), exact)
    elif T in walk(f):
        samples = Samples(f, -inf, inf)
        for root in (root for g in (*samples.arguments, f) for root in samples.roots(g)):
            margins = () if root.exact else (side * _BRACKET * abs(root.value) for side in (-1, 1))
            around = [simplest(Interval(*sorted((root.value + d, root.value + 2 * d)))) for d in margins]
            yield from [Root(t, build.const(t)) for t in around] or [root]
