"""The sign of a function on an open interval: split where it vanishes, expand at the ends, and cover the rest."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from analytic_check import budget
from analytic_check.kernel import Json, Zero, graph_json
from analytic_check.network import build
from analytic_check.network.graph import Node, rational, walk
from analytic_check.network.lines import T
from analytic_check.numbers import Interval, to_text
from analytic_check.search.algebra.identity import find_identity
from analytic_check.search.lemma import closed_ranges
from analytic_check.search.lemma.ends import expansion_at
from analytic_check.search.lemma.factors import signed_factors
from analytic_check.search.lemma.special_points import (
    Samples,
    affine_root,
    approximate,
    distinct,
    inner_point,
    is_same,
    length,
    likely_period,
    precision_for,
    root_near,
    sign_at,
    simple_beside,
)
from analytic_check.search.lemma.steps import by
from analytic_check.search.lemma.terms import NONZERO
from analytic_check.search.points import simplest
from analytic_check.theories.lemma import (
    DEFINED,
    UNDEFINED,
    ZERO,
    Entails,
    SignBetween,
    used_operations,
)

_GOALS = 600


def ends_of(goal: SignBetween) -> tuple[Any, Any]:
    return approximate(goal.lo, -math.inf), approximate(goal.hi)


class IntervalSearch:
    """`failed` collects the goals left unproved, innermost first, each with any point at which it seems false."""

    def __init__(self) -> None:
        self.failed: list[tuple[SignBetween, Node | None]] = []
        self._proofs: dict[SignBetween, Json | None] = {}
        self._factors: set[Node] = set()
        self._goals = 0

    def prove(self, goal: SignBetween) -> Json | None:
        budget.tick()
        if goal not in self._proofs:
            self._proofs[goal] = None  # a goal is of no use in its own proof
            if T not in walk(goal.f):
                self._proofs[goal] = self._constant(goal)
            elif self._goals < _GOALS:
                self._goals += 1
                self._proofs[goal] = self._varying(goal)
                self.failed += [(goal, None)] * (self._proofs[goal] is None)
        return self._proofs[goal]

    def _constant(self, goal: SignBetween) -> Json | None:
        bits = precision_for(goal.f)
        return by(goal, "value", bits=bits) or self._undefined(goal) or by(goal, "value", bits=max(bits, 4096))

    def _undefined(self, goal: SignBetween) -> Json | None:
        order, parts = walk(goal.f), used_operations(goal.f) if goal.signs & UNDEFINED else ()
        return next(filter(None, (by(goal, "undefined", self.prove, node=order.index(part)) for part in parts)), None)

    def _is_false_at(self, goal: SignBetween, point: Fraction) -> bool:
        lo, hi = ends_of(goal)
        contrary = replace(goal, signs=(DEFINED | UNDEFINED) ^ goal.signs).at(build.const(point))
        if is_false := lo < point < hi and not sign_at(goal.f, point) & goal.signs and bool(self.prove(contrary)):
            self.failed.append((goal, build.const(point)))
        return is_false

    def _is_false_at_any(self, goal: SignBetween, points: Iterable[Fraction]) -> bool:
        return any(self._is_false_at(goal, t) for t in points)

    def _crosses(self, goal: SignBetween, zero: Fraction) -> bool:
        lo, hi = (simple_beside(zero, side * abs(zero) / (1 << 20)) for side in (-1, 1))
        if crosses := sign_at(goal.f, lo) | sign_at(goal.f, hi) == NONZERO:
            self.failed.append((replace(goal, lo=build.const(lo), hi=build.const(hi)), None))
        return crosses

    def _varying(self, goal: SignBetween) -> Json | None:
        lo, hi = ends_of(goal)
        if not lo < hi:
            return None
        if proof := self._enclosed(goal, lambda part: by(part, "signs")) or self._affine(goal):
            return proof
        samples, earlier = Samples(goal.f, lo, hi), len(self.failed)
        doubtful = [t for t, sign in zip(samples.points, samples.signs, strict=True) if not sign & goal.signs]
        if self._is_false_at_any(goal, sorted(doubtful, key=lambda t: (abs(t) > 4, t.denominator, abs(t)))[:3]):
            return None
        if samples.seem_zero and (proof := self._weakly(goal, ZERO, closed_ranges.by_algebra)):
            return proof
        proof = self._weakly(goal, NONZERO, closed_ranges.by_ranges) or self._by_parts(goal, samples)
        if proof or any(part.f == goal.f and point for part, point in self.failed[earlier:]):
            return proof
        return self._weakly(goal, NONZERO, closed_ranges.by_algebra) or self._by_factors(goal, samples)

    def _enclosed(self, goal: SignBetween, prove: Callable[[Entails], Json | None]) -> Json | None:
        """On a closed range that is hardly larger."""

        def outwards(end: Node | None, side: int) -> str | None:
            if end is None or rational(end) is not None:
                return to_text(approximate(end)) if end else None
            margin = side * (abs(value := approximate(end)) or 1) / Fraction(1 << 50)
            return to_text(simple_beside(value, margin))

        return by(goal, "enclosing", prove, self.prove, lo=outwards(goal.lo, -1), hi=outwards(goal.hi, 1))

    def _weakly(self, goal: SignBetween, wanted: int, prove: Callable[[Entails], Json | None]) -> Json | None:
        """That f is 0 or has an allowed one of the wanted signs where it is defined, and then that it is defined."""
        signs = goal.signs & wanted | ZERO | UNDEFINED
        if not goal.signs & ZERO or signs & NONZERO == NONZERO or (wanted == NONZERO and not signs & NONZERO):
            return None
        both = [signs, signs if goal.signs & UNDEFINED else DEFINED]
        return by(goal, "intersection", lambda part: self._enclosed(part, prove), self.prove, signs=both)

    def _affine(self, goal: SignBetween) -> Json | None:
        if affine_root(goal.f) is None or (sign := sign_at(goal.f, inner_point(*ends_of(goal)))) & ~goal.signs:
            return None
        proofs = (by(goal, "monotonicity", self._plainly, lower=lower, signs=sign) for lower in (True, False))
        return next(filter(None, proofs), None)

    def _plainly(self, goal: SignBetween) -> Json | None:
        return None if T in walk(goal.f) else self.prove(goal)

    def _by_parts(self, goal: SignBetween, samples: Samples) -> Json | None:
        period, is_signed = likely_period(goal.f), goal.signs & DEFINED != DEFINED
        if period and length(*ends_of(goal)) > 3 * approximate(period):
            return by(goal, "period", self.prove, period=graph_json(period))
        roots = [root for g in samples.arguments for root in samples.roots(g)]
        if ZERO not in samples.signs or not is_signed:
            # A cover passes over a kink at which f has room to spare.
            roots = [root for root in roots if not self._is_clear(goal, root.value)]
        if is_signed and not distinct(roots):
            zeros = samples.roots(goal.f)
            offsets = [Fraction(side, 1 << k) for k in (10, 20, 40, 80) for side in (1, -1)]
            if self._is_false_at_any(goal, (simple_beside(zero.value, d) for zero in zeros for d in offsets)):
                return None
            if not goal.signs & ZERO and any(self._crosses(goal, zero.value) for zero in zeros if not zero.exact):
                return None
            roots += zeros
        if points := distinct(roots):
            return self._split(goal, points)
        if set(samples.signs) == {UNDEFINED}:
            return self._undefined(goal)
        if is_signed and goal.signs & ZERO and samples.seem_zero:
            return self._continued(goal)
        # An expansion at infinity may well reach over the other end.
        return self._from_the_ends(goal, [True, False] if goal.hi else [False, True], bool(roots))

    def _by_factors(self, goal: SignBetween, samples: Samples) -> Json | None:
        """For a cancellation that no number of terms reaches, or a factor that touches 0 again and again."""
        if goal.f in self._factors or samples.seem_zero or goal.signs & DEFINED == DEFINED:
            return None
        for factors in signed_factors(goal.f, *ends_of(goal)):
            self._factors.update(g for g, _, _ in factors)
            listed = [{"function": graph_json(g, walk(goal.f)), "power": n, "signs": own} for g, n, own in factors]
            if proof := by(goal, "factors", self.prove, factors=listed):
                return proof
        return None

    def _split(self, goal: SignBetween, points: list[Node]) -> Json | None:
        for point in points:
            if not self.prove(goal.at(point)):
                self.failed.append((replace(goal, lo=point, hi=point), point))
                return None
        return by(goal, "splitting", self.prove, points=list(map(graph_json, points)))

    def _continued(self, goal: SignBetween) -> Json | None:
        lo, hi = ends_of(goal)
        start = inner_point(lo, inner_point(lo, hi))
        part = Interval(start, start + (inner_point(start, hi) - start) / 64)

        def identity(zero: Zero) -> Json | None:
            return find_identity(zero.f, zero.domain.box)

        return by(goal, "continuation", identity, self.prove, part=part.to_pair())

    def _is_clear(self, goal: SignBetween, value: Any) -> bool:
        """Whether f has room to spare around the point, so that a cover may reach it."""
        if abs(value) == math.inf:
            return False
        wanted = DEFINED if goal.signs & DEFINED == DEFINED else goal.signs & NONZERO
        return bool(sign_at(goal.f, value, (abs(value) or 1) / Fraction(1 << 45)) & wanted)

    def _from_the_ends(self, goal: SignBetween, ends: list[bool], touches: bool) -> Json | None:
        """`ends` are still to be looked at: True is the lower one."""
        if not ends:
            return self._middle(goal, touches)
        lower, *others = ends
        if self._is_clear(goal, ends_of(goal)[not lower]):
            return self._from_the_ends(goal, others, touches)
        if (found := expansion_at(goal, lower)) is None:
            return self._middle(goal, True)
        (lo, hi), reach = ends_of(goal), approximate(found.approach.beginning)
        slack = found.approach.unit / found.approach.start / 16
        inside = simple_beside(reach, -slack) if found.approach.end else reach * Fraction(17, 16)
        if found.signs & ~goal.signs:
            self._is_false_at(goal, inside if lo < inside < hi else inner_point(lo, hi))
            return None

        def expanded(part: SignBetween) -> Json | None:
            return by(part, "expansion", self.prove, **found.choices(lower))

        def rest(part: SignBetween) -> Json | None:
            return self._from_the_ends(part, others, touches)

        if not lo < inside < hi:
            return expanded(goal)
        provers = (expanded, rest) if lower else (rest, expanded)
        return by(goal, "splitting", *provers, self.prove, points=[graph_json(build.const(inside))])

    def _middle(self, goal: SignBetween, touches: bool) -> Json | None:
        lo, hi = ends_of(goal)
        stuck: list[Fraction] = []
        if length(lo, hi) == math.inf:
            return None
        is_weak = goal.signs & ZERO and goal.signs & NONZERO != NONZERO
        if not (touches and is_weak) and (proof := self._enclosed(goal, partial(closed_ranges.by_cover, stuck=stuck))):
            return proof
        for t in stuck:
            radii = ((abs(t) + 1) / (1 << k) for k in (4, 10, 20, 40))
            if self._is_false_at_any(goal, [*(simplest(Interval(t - r, t + r)) for r in radii), t]):
                return None
            root = root_near(goal.f, t, Interval(lo, hi))
            if root and root.exact and not any(is_same(root.value, end) for end in (lo, hi)):
                return self._split(goal, [root.exact])
        proof = self._weakly(goal, NONZERO, closed_ranges.by_touching)
        self.failed += [(goal, None)] * (proof is None)
        return proof
