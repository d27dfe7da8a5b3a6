"""The largest violation on a scope."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice

import numpy as np

from analytic_check import budget
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.domains import along_curve
from analytic_check.errors import NotProved, OutOfTime
from analytic_check.kernel import Field, Json, graph_json, point_json
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.lines import T
from analytic_check.network.problem import Problem
from analytic_check.numbers import INFINITY, Point, brief, from_text, round_down, round_up, to_text
from analytic_check.search.bounds.bound import BoundSearch
from analytic_check.search.bounds.lower_bound import LowerBound
from analytic_check.search.bounds.outcome import CHECKING_SECONDS, Bounds
from analytic_check.search.climb import worst_points
from analytic_check.search.domains import proofs
from analytic_check.search.domains.boxes import is_bounded, outer_box, window, windows
from analytic_check.search.domains.points import best_points, margins, truth_at
from analytic_check.search.plain import sample
from analytic_check.search.points import clipped
from analytic_check.theories.covers import hazards
from analytic_check.theories.domains import GROWTHS, Scope, SingularIn, Unbounded, excesses, within
from analytic_check.theories.lemma import POSITIVE, All, Atom, Some

_FAR = np.array([[64], [1e3], [1e6], [1e12], [1e40], [1e100]])


class ScopeBoundSearch:
    def __init__(self, problem: Problem, scope: Scope, gap: Fraction, tol: Fraction | None) -> None:
        self.problem, self.scope, self.gap, self.tol = problem, scope, gap, tol
        box = outer_box(scope.sides) if is_bounded(scope.sides) else window(scope.sides)
        # The outer box gets less than the whole gap, since its worst point may lie just outside.
        self._outer = BoundSearch(problem, box, gap * Fraction(9, 10), tol)
        self._lower = LowerBound(problem, window(scope.sides), self._outer.digits, tol)
        self._assumed = scope.conditions(problem)
        self._excesses = excesses(problem.h, problem.relations)
        self._violated = Some(tuple(Atom(excess, POSITIVE) for excess in self._excesses))
        self._hi: Fraction | None = None
        self._stated: Json = {}
        self._evidence: Json = {}
        self._reason, self._cells = "", 0

    def resume(self) -> Bounds:
        with budget.watching() as stops, suppress(OutOfTime), budget.searching(0.9):
            budget.undisturbed(self._search)
        if stops and not (self._stated or self._is_settled() or budget.spent()):
            # The proof had only a share of the time.
            with budget.watching() as stops, budget.unshared():
                self._upper_bound(self._target(), 1)
        try:
            with budget.extended(CHECKING_SECONDS):
                return budget.undisturbed(lambda: self._bounds(budget.spent() or (stops[-1] if stops else None)))
        except OutOfTime as error:
            return Bounds.unknown(error)

    def _search(self) -> None:
        for turn, box in enumerate(windows(self.scope.sides)):
            with suppress(OutOfTime), budget.searching(0.15):
                self._offer(best_points(self._assumed, self._violated, box))
                self._offer(worst_points(self.problem, box, 3) if turn < 2 else ())
            if self._is_settled() or (not turn and (self._is_singular() or self._is_unbounded())):
                return
        if is_bounded(self.scope.sides):
            self._on_outer_box()
        if self._is_settled() or self._upper_bound(self._target(), 0.8):
            return
        # A looser bound is better than none.
        for factor in (2, 100) if self._hi is None else ():
            if self._upper_bound(round_up(factor * self._target() or Fraction(1), 1), 0.5):
                return

    def _offer(self, points: Iterable[Point]) -> None:
        inside, accepted = (point for point in points if truth_at(All(self._assumed), point) is not False), 0
        for point in islice(inside, 40):
            with suppress(NotProved):
                before = self._lower.lo
                if proof := proofs.briefly(self.scope.at(self.problem, point), 0.1):
                    try:
                        self._lower.offer([point], promising=not accepted)
                    finally:
                        self._evidence |= {"inside": proof} if self._lower.lo > before else {}
                    if (accepted := accepted + 1) == 3:
                        return

    def _target(self) -> Fraction:
        return self._lower.target(self.gap)

    def _is_settled(self) -> bool:
        return self._lower.exceeds_tol() or (self._hi is not None and self._hi <= self._target())

    def _on_outer_box(self) -> None:
        with budget.portion(0.2 if self.scope.hypotheses else 0.8):
            found = self._outer.resume()
        self._cells = found.cells
        if len(found.claims) == 1 and (hi := found.claims[0].statement["max_violation"]["hi"]) is not None:
            evidence = {key: value for key, value in found.claims[0].evidence.items() if key != "bits"}
            box = found.claims[0].statement["box"]
            self._hi, self._evidence["upper"] = from_text(hi), {"box": box, "bound": evidence}
        self._offer([clipped(self._outer.lower.x, window(self.scope.sides))])

    def _upper_bound(self, hi: Fraction, share: float) -> bool:
        goal, evidence = self.scope.showing(self.problem, within(self.problem.h, self.problem.relations, hi)), None
        with suppress(OutOfTime, NotProved), budget.searching(share):
            start, inner = proofs.narrowed(goal, self.scope)
            if not hi:
                evidence = proofs.throughout(goal, self.scope, self.problem)
            elif proof := proofs.briefly(inner, 1):
                evidence = {**start, "proof": proof}
        if evidence:
            self._hi, self._evidence["upper"] = hi, evidence
        return bool(evidence)

    def _is_singular(self) -> bool:
        """Only a singularity at which h has no value ends the search."""
        h, scope = self.problem.h, self.scope
        with suppress(OutOfTime), budget.searching(0.3):
            for name in ("undefined", "not_analytic") if hazards(h, outer_box(scope.sides), False) else ():
                found = proofs.singular_in(
                    SingularIn(h, scope.domain, All(self._assumed), name == "undefined"), scope, False
                )
                if not (found and found[1].undefined):
                    return False
                if name != "undefined" or "at" in found[1].evidence:
                    self._stated["singularity"], self._evidence["singularity"] = name, found[0]
                    self._reason = f"h has {found[1].words}"
                    return True
        return False

    def _is_unbounded(self) -> bool:
        goal = Unbounded(self._excesses, self.scope.domain, All(self._assumed))
        for curve in self._rays():
            points = sample(curve, _FAR)
            with np.errstate(all="ignore"):
                sizes, is_inside = margins(self._violated, points), (margins(goal.condition, points)[:3] >= 0).all()
            for growth, function in GROWTHS.items() if is_inside and sizes[0] > 1e-200 else ():
                rates = sizes / sample(function(T), _FAR)[:, 0]
                factor = round_down(Fraction(min(float(rates[0]), 4.0) / 4), 1)
                # An overflow inside h gives no value at all.
                if not ((rates >= float(factor)) | (sizes == -np.inf)).all():
                    continue
                choices = {"curve": graph_json(curve), "from": "64", "factor": to_text(factor), "growth": growth}
                if proof := proofs.briefly(along_curve(goal, Field(choices, "choices")).premises[0], 0.15):
                    self._stated["unbounded"], self._evidence["unbounded"] = True, {**choices, "proofs": [proof]}
                    return True
        return False

    def _rays(self) -> Iterator[Node]:
        """From the worst point so far, along each axis and then along diagonals."""
        sides, start = self.scope.sides, self._lower.x
        ways = [[sign for sign, end in zip((-1, 1), side, strict=True) if end == sign * INFINITY] for side in sides]
        axes = [[sign * (j == i) for j in range(len(sides))] for i, signs in enumerate(ways[:8]) for sign in signs]
        outwards = [signs[-(x > 0)] if signs else 0 for signs, x in zip(ways, start, strict=True)]
        diagonals = [outwards, *([signs[end] if signs else 0 for signs in ways] for end in (0, -1))]
        for direction in filter(any, dict.fromkeys(map(tuple, [*axes, *diagonals]))):
            yield build.concat(build.mul(d, T) if d else x for d, x in zip(direction, start, strict=True))

    def _bounds(self, stop: OutOfTime | None) -> Bounds:
        lo, hi, tol = self._lower.lo, self._hi, self.tol
        answer = {
            "lo": to_text(lo),
            "hi": None if hi is None else to_text(hi),
            "x": point_json(self._lower.x if lo else ()),
        }
        statement: Json = {**self.scope.to_json(), "max_violation": answer, **self._stated}
        if tol is None and self._is_settled():
            statement["gap"] = to_text(self.gap)
        has_no_bound = "unbounded" in statement or statement.get("singularity") == "undefined"
        if tol is not None and (self._is_settled() or has_no_bound):
            statement |= {"tol": to_text(tol), "within_tol": hi is not None and hi <= tol}
        claim = certify(self.problem, "bound", statement, self._evidence | ({"bits": self._lower.bits} if lo else {}))
        reason = self._reason
        if not (self._stated or self._is_settled()):
            reason = str(stop or f"no proof was found that it stays within {brief(self._target())}")
        elif not lo and hi is not None and proofs.may_be_empty(self.scope, self.problem):
            reason = proofs.EMPTY
        return Bounds((claim,), reason, self._cells)
