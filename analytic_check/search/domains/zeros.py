"""Zeros on a range with exact or infinite ends."""

from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

from analytic_check import budget, limits
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.claims import certify
from analytic_check.elaborate.evidence import Context, Proved
from analytic_check.errors import NotProved, OutOfTime
from analytic_check.kernel import Claim, Domain, Json, Side, sides_json
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run
from analytic_check.network.lines import T
from analytic_check.network.problem import Problem
from analytic_check.numbers import INFINITY, Interval, from_text, round_up
from analytic_check.readers.constants import approximately
from analytic_check.search.answer import Answer
from analytic_check.search.attempts import decided_in_time
from analytic_check.search.domains import proofs
from analytic_check.search.domains.boxes import around, outer_box
from analytic_check.search.domains.recurring import recurring
from analytic_check.search.lemma.steps import by
from analytic_check.search.taylor.line import Line
from analytic_check.search.zeros.zeros import decide_zeros
from analytic_check.theories.covers import hazards
from analytic_check.theories.domains import (
    Scope,
    SingularIn,
    by_middle,
    zeros_meaning,
)
from analytic_check.theories.lemma import NEGATIVE, POSITIVE, All, Atom, Entails

_DOUBLINGS = range(2, 61)  # of the distances at which a tail may start
_MOST_CHANGES = 6  # of the sign, among those distances


def decide_zeros_between(line: Line, on: Side, digits: int) -> Answer:
    return decided_in_time(lambda: _Search(line, on, digits).decide())


def _tail(sign: int, cut: Fraction) -> Interval:
    return Interval(cut, INFINITY) if sign > 0 else Interval(-INFINITY, cut)


class _Search:
    def __init__(self, line: Line, on: Side, digits: int) -> None:
        self.line, self.on, self.digits = line, on, digits
        self._question = {**line.to_json(), "on": sides_json([on])[0], "digits": digits, "zeros": [], "unresolved": []}
        self._cuts: dict[int, Fraction] = {}  # where each tail starts, by the sign of its end
        self._tails: dict[Entails, Json] = {}
        self._recurring: tuple[Json, Node] | None = None

    def decide(self) -> Answer:
        with suppress(OutOfTime), budget.searching(0.25):
            if answer := self._singular():
                return answer
        with suppress(OutOfTime), budget.searching(0.3):
            self._recurring = recurring(self.line.h, self.on)
        for sign, end in zip((-1, 1), self.on, strict=True):
            if isinstance(end, float):
                self._cuts[sign] = self._cut(sign)
        # A zero or a singularity may lie just outside an exact end, or so near it that more digits are needed.
        is_exact, more = any(isinstance(end, Node) for end in self.on), min(3 * self.digits + 30, limits.DIGITS)
        for margin, digits in ((4, max(self.digits, 8)), (more - 10, more)) if is_exact else ((4, self.digits),):
            lo, hi = around(self.on[0], margin).lo, around(self.on[1], margin).hi
            middle = Interval(self._cuts.get(-1, lo), self._cuts.get(1, hi))
            with budget.portion(0.85):
                found = decide_zeros(self.line, middle, digits)
            if not found.claim:
                return found
            with suppress(NotProved):
                if found.verdict != "not_analytic" and (answer := self._extended(found, found.claim, middle)):
                    return answer
        doubts = ["far out"] * bool(self._cuts) + ["right beside an exact end"] * is_exact
        return Answer(None, f"h could not be settled {', or '.join(doubts)}")

    def _singular(self) -> Answer | None:
        h, scope = self.line.h, Scope((self.on,))
        if not hazards(h, outer_box(scope.sides), True):
            return None
        conditions = All(scope.conditions(Problem.of_function(h, 1)))
        if not (found := proofs.singular_in(SingularIn(h, scope.domain, conditions), scope)):
            return None
        statement = {**self._question, "verdict": "not_analytic", "singularity": found[1].place[0].to_json()}
        reason = found[1].words.replace(" x = ", f" {self.line.variable} = ")
        return Answer(certify(self.line.problem, "zeros", statement, found[0]), reason)

    def _cut(self, sign: int) -> Fraction:
        """A point beyond which h has no zero, if that can be shown, and otherwise one that is not far out."""
        h, base = self.line.h, round_up(max(sign * approximately(self.on[sign < 0]), Fraction(0)), 3)
        if self._recurring:
            return sign * (base + round_up(approximately(self._recurring[1]) * Fraction(51, 50), 2))
        radii = [base + 2**k for k in _DOUBLINGS]
        known = [(radius, value) for radius in radii if (value := _sign_at(h, sign * radius))]
        changes = [radius for (_, first), (radius, second) in pairwise(known) if first != second]
        if not known or len(changes) > _MOST_CHANGES:
            return sign * radii[2]
        start, flag = radii.index(changes[-1]) if changes else 0, POSITIVE if known[-1][1] > 0 else NEGATIVE
        for radius in radii[start : start + 9 : 4]:
            goal = Entails(Domain((_tail(sign, sign * radius),)), (), Atom(h, NEGATIVE | POSITIVE))
            if proof := by(goal, "intersection", lambda part: proofs.briefly(part, 0.15), signs=[flag, flag]):
                self._tails[goal] = proof
                return sign * radius
        return sign * radii[max(start, 2)]

    def _extended(self, found: Answer, claim: Claim, middle: Interval) -> Answer | None:
        """The answer on the middle, carried over to the range."""
        stated, problem, is_nonzero = claim.statement, self.line.problem, found.verdict == "nonzero"
        tails = {_tail(*cut) for cut in self._cuts.items()} - {goal.domain.box[0] for goal in self._tails}
        open_tails = [{"lo": lo, "hi": hi, "at_most": None} for lo, hi in sides_json(tails if is_nonzero else ())]
        statement = {**self._question, "verdict": found.verdict, "zeros": stated["zeros"]}
        statement["unresolved"] = sorted([*stated["unresolved"], *open_tails], key=_start)
        evidence: Json = {"range": middle.to_pair(), "middle": claim.evidence}
        if self._recurring and is_nonzero:
            statement["infinitely_many"], evidence["recurring"] = True, self._recurring[0]
        goals = by_middle(zeros_meaning(problem, statement).premises[0], middle).premises
        if is_nonzero and (fact := Context(earlier=(claim,)).recalled(goals[0])):
            evidence["middle"] = Proved(claim.evidence, fact)
        others = [goal for goal in goals[len(claim.meaning) :] if goal not in self._tails]
        if (shown := proofs.each_proved(others)) is None:
            return None
        known = {**self._tails, **dict(zip(others, shown, strict=True))}
        evidence["proofs"] = [known[goal] for goal in goals[len(claim.meaning) :]]
        reasons = [found.reason] * bool(found.reason)
        if open_tails and not self._recurring:
            reasons.append("far out, h is shown neither to keep its sign nor to vanish again and again")
        return Answer(certify(problem, "zeros", statement, evidence), "; ".join(reasons))


def _start(region: Json) -> Fraction:
    return -INFINITY if region["lo"] == "-inf" else from_text(region["lo"])


def _sign_at(h: Node, point: Fraction) -> int:
    """0 if it cannot be told."""
    with AUTO.at(512) as balls:
        return int(balls.signs(run(h, balls, {T: balls.points([[point]])})).ravel()[0])
