"""The sign of a function on an open interval: split where it vanishes, expand at the ends, and cover the rest."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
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
from analytic_check.search.lemma.special_points import (
    BITS,
    Root,
    Samples,
    affine_root,
    approximate,
    inner_point,
    is_same,
    likely_period,
    root_near,
    sign_at,
)
from analytic_check.search.lemma.steps import by
from analytic_check.search.points import simplest
from analytic_check.theories.lemma import (
    DEFINED,
    NEGATIVE,
    POSITIVE,
    UNDEFINED,
    ZERO,
    Entails,
    SignBetween,
    used_operations,
)

_GOALS = 600
_STRICT = NEGATIVE | POSITIVE


def ends_of(goal: SignBetween) -> tuple[Any, Any]:
    return approximate(goal.lo, -math.inf), approximate(goal.hi)


class IntervalSearch:
    """`failed` collects the goals that were not proved, innermost first, each with any point at which it is false."""

    def __init__(self) -> None:
        self.failed: list[tuple[SignBetween, Fraction | None]] = []
        self._proofs: dict[SignBetween, Json | None] = {}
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
        return by(goal, "value", bits=BITS) or self._undefined(goal) or by(goal, "value", bits=16 * BITS)

    def _undefined(self, goal: SignBetween) -> Json | None:
        order, parts = walk(goal.f), used_operations(goal.f) if goal.signs & UNDEFINED else ()
        return next(filter(None, (by(goal, "undefined", self.prove, node=order.index(part)) for part in parts)), None)

    def _is_false_at(self, goal: SignBetween, point: Fraction) -> bool:
        lo, hi = ends_of(goal)
        contrary = replace(goal, signs=(DEFINED | UNDEFINED) ^ goal.signs).at(build.const(point))
        if is_false := lo < point < hi and not sign_at(goal.f, point) & goal.signs and bool(self.prove(contrary)):
            self.failed.append((goal, point))
        return is_false

    def _was_refuted(self, goal: SignBetween) -> bool:
        lo, hi = ends_of(goal)
        return any(
            t is not None and g.f == goal.f and not sign_at(g.f, t) & goal.signs and lo < t < hi for g, t in self.failed
        )

    def _varying(self, goal: SignBetween) -> Json | None:
        lo, hi = ends_of(goal)
        if not lo < hi:
            return None
        if proof := self._enclosed(goal, lambda part: by(part, "signs")) or self._affine(goal):
            return proof
        samples = Samples(goal.f, lo, hi)
        doubtful = [t for t, sign in zip(samples.points, samples.signs, strict=True) if not sign & goal.signs]
        if any(
            self._is_false_at(goal, t) for t in sorted(doubtful, key=lambda t: (abs(t) > 4, t.denominator, abs(t)))[:3]
        ):
            return None
        is_zero = set(samples.signs) <= {ZERO, UNDEFINED}
        if proof := self._weakly(goal, ZERO, closed_ranges.by_algebra) if is_zero else None:
            return proof
        return (
            self._weakly(goal, _STRICT, closed_ranges.by_ranges)
            or self._periodic(goal)
            or self._by_parts(goal, samples)
            or (None if self._was_refuted(goal) else self._weakly(goal, _STRICT, closed_ranges.by_algebra))
        )

    def _enclosed(self, goal: SignBetween, prove: Callable[[Entails], Json | None]) -> Json | None:
        """On a closed range that is hardly larger."""

        def outwards(end: Node | None, side: int) -> str | None:
            if end is None or rational(end) is not None:
                return to_text(approximate(end)) if end else None
            margin = side * (abs(value := approximate(end)) or 1) / (1 << 50)
            return to_text(simplest(Interval(*sorted((value + margin, value + 2 * margin)))))

        return by(goal, "enclosing", prove, self.prove, lo=outwards(goal.lo, -1), hi=outwards(goal.hi, 1))

    def _weakly(self, goal: SignBetween, wanted: int, prove: Callable[[Entails], Json | None]) -> Json | None:
        """That f is 0 or has an allowed one of the wanted signs where it is defined, and then that it is defined."""
        signs = goal.signs & wanted | ZERO | UNDEFINED
        if not goal.signs & ZERO or signs & _STRICT == _STRICT or (wanted == _STRICT and not signs & _STRICT):
            return None
        both = [signs, signs if goal.signs & UNDEFINED else DEFINED]
        return by(goal, "intersection", lambda part: self._enclosed(part, prove), self.prove, signs=both)

    def _affine(self, goal: SignBetween) -> Json | None:
        if affine_root(goal.f) is None or (sign := sign_at(goal.f, inner_point(*ends_of(goal)))) & ~goal.signs:
            return None
        return next(
            filter(None, (by(goal, "monotonicity", self._plainly, lower=end, signs=sign) for end in (True, False))),
            None,
        )

    def _plainly(self, goal: SignBetween) -> Json | None:
        return None if T in walk(goal.f) else self.prove(goal)

    def _periodic(self, goal: SignBetween) -> Json | None:
        lo, hi = ends_of(goal)
        if hi - lo < 30 or (period := likely_period(goal.f)) is None or hi - lo < 3 * approximate(period):
            return None

        def repeats(part: SignBetween) -> Json | None:
            return self._weakly(part, ZERO, closed_ranges.by_algebra)

        return (
            None
            if goal.signs == DEFINED
            else by(goal, "period", self.prove, repeats, self.prove, period=graph_json(period))
        )

    def _by_parts(self, goal: SignBetween, samples: Samples) -> Json | None:
        roots = [root for g in samples.arguments for root in samples.roots(g)]
        if ZERO not in samples.signs:
            # A cover passes over a kink at which f has room to spare.
            roots = [
                root
                for root in roots
                if not sign_at(goal.f, root.value) & _STRICT or not self._is_clear(goal, root.exact)
            ]
        if not any(root.exact for root in roots) and goal.signs & DEFINED != DEFINED:
            roots = samples.roots(goal.f)
            offsets = [Fraction(side, 1 << k) for k in (10, 20, 40, 80) for side in (1, -1)]
            near = (
                simplest(Interval(*sorted((root.value + d / 2, root.value + d)))) for root in roots for d in offsets
            )
            if any(self._is_false_at(goal, t) for t in near):
                return None
        if any(root.exact for root in roots):
            return self._split(goal, roots)
        if set(samples.signs) == {UNDEFINED}:
            return self._undefined(goal)
        if goal.signs & ZERO and goal.signs & DEFINED != DEFINED and set(samples.signs) == {ZERO}:
            return self._continued(goal)
        return self._from_the_ends(goal, [True, False], bool(roots))

    def _split(self, goal: SignBetween, roots: list[Root]) -> Json | None:
        points: list[Root] = []
        for root in sorted((root for root in roots if root.exact), key=lambda root: root.value):
            points += [root] * (not points or not is_same(points[-1].value, root.value))
        for root in points:
            if root.exact and not self.prove(goal.at(root.exact)):
                self.failed.append((replace(goal, lo=root.exact, hi=root.exact), rational(root.exact)))
                return None
        return by(goal, "splitting", self.prove, points=[graph_json(root.exact) for root in points if root.exact])

    def _continued(self, goal: SignBetween) -> Json | None:
        lo, hi = ends_of(goal)
        start = inner_point(lo, inner_point(lo, hi))
        part = Interval(start, start + (inner_point(start, hi) - start) / 64)

        def identity(zero: Zero) -> Json | None:
            return find_identity(zero.f, zero.domain.box)

        return by(goal, "continuation", identity, self.prove, part=part.to_pair())

    def _is_clear(self, goal: SignBetween, point: Node | None) -> bool:
        """Whether f has room to spare around the point, so that a cover may reach it."""
        if point is None:
            return False
        wanted, value = goal.signs & (DEFINED if goal.signs & DEFINED == DEFINED else _STRICT), approximate(point)
        return bool(sign_at(goal.f, value, (abs(value) or 1) / Fraction(1 << 45)) & wanted)

    def _from_the_ends(self, goal: SignBetween, ends: list[bool], touches: bool) -> Json | None:
        """`ends` are still to be looked at: True is the lower one."""
        if not ends:
            return self._middle(goal, touches)
        lower, *others = ends
        if self._is_clear(goal, goal.lo if lower else goal.hi):
            return self._from_the_ends(goal, others, touches)
        if (found := expansion_at(goal, lower)) is None:
            return self._middle(goal, True)
        (lo, hi), reach = ends_of(goal), approximate(found.approach.beginning)
        end, slack = lo if lower else hi, found.approach.unit / found.approach.start / 16
        inside = reach if abs(end) == math.inf else simplest(Interval(*sorted((reach - slack, reach - 2 * slack))))
        inside *= Fraction(17, 16) if abs(end) == math.inf else 1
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
        if hi - lo == math.inf:
            return None
        is_weak = goal.signs & ZERO and goal.signs & _STRICT != _STRICT
        if not (touches and is_weak) and (
            proof := self._enclosed(goal, lambda part: closed_ranges.by_cover(part, stuck))
        ):
            return proof
        for t in stuck:
            root = root_near(goal.f, t, Interval(lo, hi))
            radii = ((abs(t) + 1) / (1 << k) for k in (4, 10, 20, 40))
            if any(self._is_false_at(goal, simplest(Interval(t - r, t + r))) for r in radii) or self._is_false_at(
                goal, t
            ):
                return None
            if root and root.exact and not any(is_same(root.value, end) for end in (lo, hi)):
                return self._split(goal, [root])
        proof = self._weakly(goal, _STRICT, closed_ranges.by_touching)
        self.failed += [(goal, None)] * (proof is None)
        return proof
