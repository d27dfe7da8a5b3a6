"""Enclosing the largest violation on a box."""

import math
from contextlib import suppress
from fractions import Fraction

from analytic_check import budget, limits
from analytic_check.elaborate.claims import certify
from analytic_check.errors import NotProved, OutOfTime
from analytic_check.kernel import Claim, Domain, Json, box_json, graph_json, point_json
from analytic_check.network import build
from analytic_check.network.graph import Node, walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, from_text, has_text, round_up, to_text
from analytic_check.options import option
from analytic_check.search.algebra.identity import find_identity
from analytic_check.search.algebra.simplify import simplified
from analytic_check.search.analytic.regular import find_regular
from analytic_check.search.analytic.singular import Singularity, regularity
from analytic_check.search.audit.satisfied import decide_satisfied
from analytic_check.search.audit.witness import first_violation
from analytic_check.search.bounds.beam import narrow_peaks
from analytic_check.search.bounds.lower_bound import LowerBound
from analytic_check.search.bounds.outcome import CHECKING_SECONDS, Bounds, progress_words
from analytic_check.search.bounds.refinement import Attempt, Refinement
from analytic_check.search.climb import Climber, worst_points
from analytic_check.search.inequalities.inequality import Search
from analytic_check.search.inequalities.touching import least_point
from analytic_check.search.points import clipped
from analytic_check.search.substitution.branch_and_bound import is_wide
from analytic_check.search.substitution.decide import suits
from analytic_check.search.substitution.maximum import Maximum
from analytic_check.theories.bounds import with_safe_roots
from analytic_check.theories.violation import Holds, by_room_below, slacks

_TOUCH = Fraction(1, 10**4)
_PEAK_RATIO = 10**6
_UNDERFLOW = Fraction(1, 10**300)  # a lower bound under this is more likely the foot of a narrow peak than its top
_USUAL_SECONDS = 60.0  # of which a stage takes its share, if there is more time than that


class BoundSearch:
    """Until hi <= (1 + gap) lo; or with a tolerance, until it is known which side of it the largest violation is."""

    def __init__(self, problem: Problem, box: Box, gap: Fraction, tol: Fraction | None) -> None:
        self.problem, self.box, self.gap, self.tol = problem, box, gap, tol
        self.digits = max(6, len(str(min(math.ceil(1 / gap), 10 ** (limits.DIGITS - 4)))) + 3) if gap else 15
        self.lower = LowerBound(problem, box, self.digits, tol)
        self._covers = Refinement(problem, box, gap, self.lower)
        self.satisfied: Claim | None = None
        self.singularity: Singularity | None = None
        self.touch: Json = {}  # evidence that the violation is at most the target
        self._maximum: Maximum | None = None  # by backward substitution
        self._last: Attempt | None = None  # the one to refine, once all other ways have been tried

    def resume(self) -> Bounds:
        """Search on, and state the bounds so far."""
        stop = None
        try:
            with budget.searching(0.93):
                budget.undisturbed(self._search)
        except OutOfTime as error:
            stop = error
        try:
            with budget.extended(CHECKING_SECONDS):
                return budget.undisturbed(lambda: self.bounds(stop))
        except OutOfTime as error:
            return Bounds.unknown(stop or error)

    def _search(self) -> None:
        with budget.watching() as stops:
            self.run()
        if stops and self._last and not self._is_settled(self._last):
            # Refining has led nowhere, and the exact provers had only a share of the time.
            self._last = None
            with budget.unshared():
                self.run()

    def _is_settled(self, attempt: Attempt | Maximum) -> bool:
        hi = attempt.hi()
        return self.lower.exceeds_tol() or (hi is not None and hi <= self._target())

    def run(self) -> None:
        if self._last:
            self._covers.refine(self._last)
            return
        h = self.problem.h
        is_layered = suits(h, self.box)
        if is_layered and is_wide(self.box) and self._by_substitution():
            return
        if not self._covers.attempts:
            self.lower.offer(worst_points(self.problem, self.box, 1))
            if 0 < self.lower.lo < _UNDERFLOW:
                self._search_beam(h)
            self._covers.begun(h, {})
        attempt = self._covers.attempts[0]
        if self._covers.refine(attempt, briefly=True):
            return
        if is_layered:
            with suppress(OutOfTime), budget.searching(0.25):
                if self._by_substitution():
                    return
            if self._is_near_enough() and self._by_substitution():
                return
        defined = self._definedness() if attempt.hi() is None else None
        if isinstance(defined, Singularity):
            self._approach(defined)
            return
        if defined is not None and with_safe_roots(h) != h:
            attempt = self._covers.begun(with_safe_roots(h), {"defined": defined})
        if not self.lower.lo and (self._is_covered_with_room(attempt) or self._is_satisfied()):
            return
        if self._is_touched():
            return
        hi = attempt.hi()
        if hi is None or hi > 30 * self._target():
            with suppress(OutOfTime, NotProved), budget.searching(0.2):
                attempt = self._simpler(attempt, defined) or attempt
        if self._may_hide_a_peak(attempt):
            self._search_beam(attempt.frontier.violation.function)
        if self._maximum and (known := self._maximum.hi()) is not None:
            hi = attempt.hi()
            if (hi is None or known < hi) and self._by_substitution():
                return
        self._last = attempt
        self._covers.refine(attempt)

    def _by_substitution(self) -> bool:
        """Whether that has answered the question."""
        with suppress(NotProved):
            search = self._maximum = self._maximum or Maximum(self.problem.h, self.problem.relations, self.box)
            while True:
                self.lower.offer(search.new_points(), promising=True)
                if self._is_settled(search):
                    return True
                if not search.towards(self._target()):
                    break
                budget.progress(progress_words(self.lower.lo, search.hi(), search.cells))
        return False

    def _is_near_enough(self) -> bool:
        """For substitution to go on with no try at the exact provers."""
        hi = self._maximum.hi() if self._maximum else None
        return hi is not None and (self.tol is not None or not self.lower.lo or hi <= 30 * self._target())

    def _search_beam(self, form: Node) -> None:
        with suppress(OutOfTime), budget.searching(0.4):
            for points in narrow_peaks(form, self.problem.relations, self.box):
                self.lower.offer(points, promising=True)

    def _may_hide_a_peak(self, attempt: Attempt) -> bool:
        """With the bounds so far apart, branch and bound would refine every cell in search of the peak."""
        hi = attempt.hi()
        return not self.lower.exceeds_tol() and self._target() * _PEAK_RATIO < (1 if hi is None or hi > 1 else hi)

    def _definedness(self) -> Json | Singularity | None:
        with suppress(OutOfTime), budget.searching(0.5):
            return regularity(self.problem.h, self.box, smooth=False)
        return None

    def _is_covered_with_room(self, attempt: Attempt) -> bool:
        """Inequalities that seem to hold strictly need no exact proof, and a cover is mostly far cheaper than one.

        With many inputs it can be the other way round, so the exact provers get a short turn in between.
        """
        g = slacks(self.problem.h, self.problem.relations)
        if g is None or "=" in self.problem.relations or attempt.hi() is None or not least_point(g, self.box)[1]:
            return False

        def is_covered(share: float) -> bool:
            with suppress(OutOfTime), budget.within(share * _USUAL_SECONDS), budget.searching(share):
                return self._covers.refine(attempt)
            return False

        if is_covered(0.05):
            return True
        with budget.within(0.2 * _USUAL_SECONDS):
            if not self.lower.lo and self._is_satisfied(0.1):
                return True
        return is_covered(0.5)

    def _is_satisfied(self, share: float = 0.6) -> bool:
        with suppress(OutOfTime), budget.searching(share / 2 if self.tol else share):
            claim = decide_satisfied(self.problem, self.box).claim
            if claim and claim.statement["verdict"] == "yes":
                self.satisfied = claim
            elif claim and claim.statement["witness"]["h"] is not None:
                self.lower.offer([tuple(map(from_text, claim.statement["witness"]["x"]))], promising=True)
        return self.satisfied is not None

    def _is_touched(self) -> bool:
        """No cover settles a maximum that equals the target, unless its arithmetic is exact. The inequality may."""
        target = self._target()
        if (self.tol is None and self.gap) or not target * (1 - _TOUCH) < self.lower.lo <= target:
            return False
        if self.problem.h.size > limits.SIGNED_RESIDUALS:
            return False
        with suppress(OutOfTime, NotProved), budget.searching(0.5):
            defined, search = find_regular(self.problem.h, self.box, False), Search()
            if defined is not None:
                (room,) = by_room_below(
                    Holds(self.problem.h, Domain(self.box), self.problem.relations, target)
                ).premises
                if holds := search.prove(room.f, self.box):
                    self.touch = {"defined": defined, "holds": holds}
                    return True
                self.lower.offer(search.suspects[-8:], promising=True)
        return False

    def _approach(self, singularity: Singularity) -> None:
        """Near a pole the lower bound grows as far as is asked."""
        self.singularity = singularity
        centre = singularity.point
        for digits in (6, 12, 100) if self.tol is not None else (6,):
            steps = [[sign * side.width / 10**digits for side in self.box] for sign in (1, -1)]
            self.lower.offer([clipped(tuple(map(Fraction.__add__, centre, step)), self.box) for step in steps])
            if self.lower.exceeds_tol():
                return

    def _simpler(self, attempt: Attempt, defined: Json | None) -> Attempt | None:
        """A search on h with its exact cancellations carried out, if that starts better."""
        h, relations = self.problem.h, self.problem.relations
        form = simplified(h, self.box)
        if form is None or form == h:
            return None
        if first_violation(Problem.of_function(build.sub(h, form), len(self.box)), [self.lower.x], (128,)):
            return None  # it holds only on the other side of a kink
        trial, known = self._covers.frontier(form), attempt.hi()
        self.lower.offer(Climber(form, relations, self.box).peaks(1), promising=True)
        candidate = Attempt(trial, {})
        self._covers.refine(candidate, briefly=True)
        hi = candidate.hi()
        if hi is None or (known is not None and 4 * hi > known):
            return None
        defined = find_regular(h, self.box, False) if defined is None else defined
        if defined is None or (identity := find_identity(build.sub(h, form), self.box)) is None:
            return None
        candidate.evidence = {"defined": defined, "form": graph_json(form, walk(h)), "identity": identity}
        self._covers.attempts.append(candidate)
        return candidate

    def _target(self) -> Fraction:
        return self.lower.target(self.gap)

    def bounds(self, stop: OutOfTime | None) -> Bounds:
        reason = str(stop or "")
        attempts: list[Attempt | Maximum] = [*self._covers.attempts, *filter(None, [self._maximum])]
        lo, cells = self.lower.lo, sum(attempt.cells for attempt in attempts)
        found = [
            (hi, attempt) for attempt in attempts if (hi := attempt.hi()) is not None and has_text(self._stated(hi))
        ]
        is_exact = bool(self.satisfied or self.touch)
        hi, best = min(found, key=lambda pair: pair[0]) if found and not is_exact else (None, None)
        hi = (
            Fraction(0)
            if self.satisfied
            else self._target()
            if self.touch
            else None
            if hi is None
            else self._stated(hi)
        )
        answer = {"lo": to_text(lo), "hi": None if hi is None else to_text(hi), "x": point_json(self.lower.x)}
        statement: Json = {"box": box_json(self.box), "max_violation": answer}
        evidence: Json = self.touch | ({"bits": self.lower.bits} if lo else {})
        if self.singularity:
            evidence["singularity"] = self.singularity.evidence
            statement["singularity"] = "undefined" if "at" in self.singularity.evidence else "not_analytic"
        if self.tol is None and hi is not None and hi <= (1 + self.gap) * lo:
            statement["gap"] = to_text(self.gap)
        within = self.tol is not None and hi is not None and hi <= self.tol
        if self.tol is not None and (within or self.lower.exceeds_tol() or statement.get("singularity") == "undefined"):
            statement |= {"tol": to_text(self.tol), "within_tol": within}

        earlier = (self.satisfied,) if self.satisfied else ()
        if best and hi is not None:
            evidence |= best.proof(hi)
        claim = certify(self.problem, "bound", statement, evidence, earlier)
        if self.singularity:
            reason = f"h has {self.singularity.words}"
        elif "gap" in statement or "tol" in statement:
            reason = ""
        elif not reason and not self.gap and self.tol is None and lo and hi is not None and hi < lo * (1 + _TOUCH):
            reason = f"a gap of 0 needs a maximum that is exact in binary; ask for a small gap, or use {option('tol')}"
        elif not reason:
            reason = f"the search reached {limits.SEARCHED_CELLS:,} cells, or cells that it cannot halve"
        return Bounds((*earlier, claim), reason, cells, bool(stop and reason and not self.singularity))

    def _stated(self, hi: Fraction) -> Fraction:
        """Short, and with room for another arithmetic's rounding, as far as the target allows."""
        roomy = round_up(hi * (1 + Fraction(1, 10 ** (self.digits + 1))), self.digits)
        return min(roomy, self._target()) if hi <= self._target() else roomy
