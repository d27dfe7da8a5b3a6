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
from analytic_check.search.lemma.intervals import IntervalSearch
from analytic_check.search.lemma.special_points import (
    Root,
    Samples,
    affine_root,
    approximate,
    distinct,
    inner_point,
    sign_at,
    simple_beside,
)
from analytic_check.search.lemma.steps import by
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
        sufficient = sufficient_signs(goal, axis)
        # A constant conclusion goes with each input in turn, since the assumptions on any may leave no point.
        if sufficient[0]:
            result = _by_pieces(goal, axis, sufficient)
            if isinstance(result, Proved):
                return result
            if stuck is not None:
                stuck.append(result)
    return None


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
            point = point or (None if T in walk(conclusion.f) else build.const(sample))
            stuck = Stuck(axis, lo, hi, point) if point else _innermost(search, replace(conclusion, lo=lo, hi=hi), axis)
            # A boundary may have been missed, so that the assumptions fail at the point.
            is_excluded = stuck.point and any(search.prove(other.at(stuck.point)) for other in usable.values())
            return replace(stuck, point=None) if is_excluded else stuck
    proof = by(goal, "pieces", search.prove, axis=axis, points=list(map(graph_json, points)), reasons=reasons)
    return proof or Stuck(axis, None, None)


def _innermost(search: IntervalSearch, goal: SignBetween, axis: int) -> Stuck:
    lo, hi = approximate(goal.lo, -inf), approximate(goal.hi)
    inside = ((part, t) for part, t in search.failed if lo <= approximate(part.lo, -inf) and approximate(part.hi) <= hi)
    found = [Stuck(axis, part.lo, part.hi, point) for part, point in inside if part.f == goal.f]
    return min(found, key=lambda stuck: stuck.point is None, default=Stuck(axis, goal.lo, goal.hi))


def _boundaries(conditions: list[SignBetween]) -> list[Node]:
    """Points between which none of the conditions seems to change. Affine ones tell where to look for the others."""
    roots, curved, lo, hi = [], [], -inf, inf
    for condition in conditions:
        if (exact := affine_root(condition.f)) is None:
            curved += [condition.f] * (T in walk(condition.f))
            continue
        roots.append(Root(value := approximate(exact), exact))
        below, above = (sign_at(condition.f, value + side * (1 + abs(value))) & condition.signs for side in (-1, 1))
        lo, hi = max(lo, value) if below else lo, min(hi, value) if above else hi
    return distinct([*roots, *(root for f in curved if lo < hi for root in _zeros(Samples(f, lo, hi, far=True)))])


def _zeros(samples: Samples) -> Iterator[Root]:
    """One without a closed form gets a rational on each side."""
    for root in (root for g in (*samples.arguments, samples.f) for root in samples.roots(g)):
        around = () if root.exact else (simple_beside(root.value, side * _BRACKET * root.value) for side in (-1, 1))
        yield from [Root(t, build.const(t)) for t in around] or [root]
