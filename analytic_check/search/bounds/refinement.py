"""Refining covers of a box, until the upper bound on the largest violation is near the lower one."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from analytic_check import budget
from analytic_check.elaborate.bounds import measuring_json
from analytic_check.kernel import Json
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, Interval, Point
from analytic_check.search.bounds.frontier import Frontier
from analytic_check.search.bounds.lower_bound import LowerBound
from analytic_check.search.bounds.methods import best_method
from analytic_check.search.bounds.outcome import progress_words
from analytic_check.search.climb import Climber
from analytic_check.search.points import clipped, simplest
from analytic_check.theories.bounds import Scale, Violation

_FIRST_CELLS, _FIRST_ROUNDS = 600, 24  # a first try, before any algebra


@dataclass
class Attempt:
    """A search on one form of h, with the evidence that the form equals h."""

    frontier: Frontier
    evidence: Json

    def hi(self) -> Fraction | None:
        return self.frontier.bound(self.frontier.best_bound())

    @property
    def cells(self) -> int:
        return self.frontier.tree.size

    def proof(self, hi: Fraction) -> Json:
        return {**self.evidence, **measuring_json(self.frontier.violation), "cover": self.frontier.cover(hi)}


class Refinement:
    """Every attempt that was begun. Each offers its best points to the one lower bound."""

    def __init__(self, problem: Problem, box: Box, gap: Fraction, lower: LowerBound) -> None:
        self.problem, self.box, self.gap, self.lower = problem, box, gap, lower
        self.attempts: list[Attempt] = []

    def begun(self, form: Node, evidence: Json) -> Attempt:
        self.attempts.append(Attempt(self.frontier(form), evidence))
        return self.attempts[-1]

    def frontier(self, form: Node) -> Frontier:
        violation = Violation(form, self.problem.relations, self._scale(Fraction(0)), best_method(form, self.box))
        return Frontier(violation, self.box)

    def refine(self, attempt: Attempt, briefly: bool = False) -> bool:
        """Whether the question has been answered."""
        while not self.lower.exceeds_tol():
            budget.tick()
            frontier, target = attempt.frontier, self.lower.target(self.gap)
            scale, top = frontier.violation.scale, frontier.top()
            if top <= scale.reading(target):
                return True
            if briefly and (frontier.effort > _FIRST_CELLS or frontier.rounds >= (_FIRST_ROUNDS if target else 1)):
                return False
            hi = frontier.bound(top)
            if self._is_at_last_digit(hi):
                return False
            budget.progress(progress_words(self.lower.lo, hi, frontier.tree.size))
            if (better := self._better_scale(scale, hi)) != scale:
                if any(attempt is other for other in self.attempts):
                    self.attempts.append(replace(attempt))
                attempt.frontier = Frontier(replace(frontier.violation, scale=better), self.box)
                continue
            points = frontier.towards(scale.reading(target), scale.reading(self.lower.lo))
            if points is None:
                return False
            for point in points:
                self.lower.offer(self._near(point, frontier), promising=True)
        return True

    def _scale(self, base: Fraction) -> Scale:
        size = self.lower.target(self.gap) - base
        twos = size.numerator.bit_length() - size.denominator.bit_length()
        return Scale(base, twos if size and abs(twos) > 600 else 0)

    def _is_at_last_digit(self, hi: Fraction | None) -> bool:
        """A gap of 0 is out of reach for a maximum with no short exact value, and refining would change no digit."""
        closest = self.lower.lo * (1 + Fraction(1, 10 ** (self.lower.digits - 2)))
        return self.lower.tol is None and not self.gap and hi is not None and hi <= closest

    def _better_scale(self, scale: Scale, hi: Fraction | None) -> Scale:
        """Another one if the target has left float64's range, or the bounds are closer than float64 resolves."""
        lo, target = self.lower.lo, self.lower.target(self.gap)
        if hi is not None and target > lo and (max(hi, target) - lo) * 10**11 < abs(target - scale.base):
            return self._scale(lo)
        return scale if target == scale.base or 1e-250 < abs(scale.reading(target)) < 1e250 else self._scale(scale.base)

    def _near(self, centre: Point, frontier: Frontier) -> list[Point]:
        """A cell's centre that beats the lower bound, the summit above it, and a short point close by."""
        in_cube = [(x - side.lo) / side.width if side.width else 0 for x, side in zip(centre, self.box, strict=True)]
        climber = Climber(frontier.violation.function, self.problem.relations, self.box)
        reaches = [side.width / part.denominator for side, part in zip(self.box, in_cube, strict=True)]
        short = tuple(simplest(Interval(x - reach, x + reach)) for x, reach in zip(centre, reaches, strict=True))
        return [*climber.exact(climber.ascend(np.array([in_cube], float))), clipped(short, self.box), centre]
