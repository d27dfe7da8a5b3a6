"""Chooses the steps that show a polynomial not to be negative, by reading it as a polynomial in its latest atom."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from analytic_check.elaborate.zero_test import attempt, prove_zero
from analytic_check.kernel import Fact, Poly
from analytic_check.theories.inequalities import polynomial_signs as steps
from analytic_check.theories.inequalities.polynomial_signs import NotNegative, PowerSum

_DEPTH, _DEGREE = 60, 40


class SignTest:
    """For the goals of one algebra. Cheap premises are proved before a rule spends steps on the costly ones."""

    def __init__(self) -> None:
        self._known: dict[NotNegative, Fact | None] = {}
        self._varies: list[bool] = []
        self._depth = 0

    def prove(self, goal: NotNegative) -> Fact | None:
        if goal.hypothesis is not None:
            lone = [a for a in goal.hypothesis.atoms() & goal.p.atoms() if ((a, 1),) in goal.hypothesis.terms]
            fact = self._by(steps.without_hypothesis, goal)
            return fact or (self._by(steps.by_slack, goal, max(lone)) if lone else None)
        goal.p.ring.spend(len(goal.p))
        if goal not in self._known and self._depth < _DEPTH:
            self._known[goal] = None  # a goal is of no use in its own proof
            self._depth += 1
            try:
                self._known[goal] = self._decide(goal)
            finally:
                self._depth -= 1
        return self._known.get(goal)

    def _holds(self, p: Poly) -> Fact | None:
        return self.prove(NotNegative(p))

    def _all(self, goals: list[NotNegative] | None) -> list[Fact] | None:
        facts = []
        for goal in goals or ():
            if not (fact := self.prove(goal)):
                return None
            facts.append(fact)
        return None if goals is None else facts

    def _by(self, rule: Callable[..., Fact], *arguments: Any, using: tuple[Fact, ...] = ()) -> Fact | None:
        """The rule, with all its premises proved."""
        step = attempt(rule, *arguments)
        facts = step and self._all(list(step.given(*using).premises))
        return None if facts is None else step.given(*using, *facts)

    def _decide(self, goal: NotNegative) -> Fact | None:
        p, algebra, atom = goal.p, goal.p.ring, None
        if all(algebra.atoms[a].real for a in p.atoms()):
            if fact := attempt(steps.by_terms, goal) or attempt(steps.by_ball, p):
                return fact if fact.conclusion == goal else None
            atom = max((a for a in p.atoms() if self._is_variable(algebra, a)), default=None)
        if atom is None:
            step = steps.from_vanishing(goal)
            zero = prove_zero(step.premises[0])
            return zero and step.given(zero)
        has_root = any(e.denominator > 1 for e in p.exponents(atom))
        signed = [] if has_root else self._all(attempt(steps.sign_premises, algebra, atom))
        step = steps.by_collecting(goal, atom, signed is not None)
        fact = self._by_powers(step.premises[-1])
        return fact and step.given(*signed or (), fact)

    def _is_variable(self, algebra: steps.RangedAlgebra, index: int) -> bool:
        while len(self._varies) <= index:
            atom = algebra.atoms[len(self._varies)]
            inside = atom.body.atoms() if atom.body is not None else ()
            self._varies.append(atom.kind == "symbol" or any(self._varies[a] for a in inside))
        return self._varies[index]

    def _by_powers(self, goal: PowerSum) -> Fact | None:
        if fact := self._by(steps.by_coefficients, goal) or self._by_discriminant(goal):
            return fact
        if goal.kind == "sum":
            step = steps.by_expanding(goal)
            fact = self._by_roots(step.premises[0])
            return fact and step.given(fact)
        if goal.kind == "relu":
            fact = self._by(steps.by_relu_bound, goal) or self._by(steps.by_cases, goal)
        return fact or self._by(steps.by_exponential, goal) or self._by_range(goal)

    def _by_discriminant(self, goal: PowerSum) -> Fact | None:
        parts = goal.parts
        if sorted(parts) != [0, Fraction(max(parts)) / 2, max(parts)]:
            return None
        facts = self._all([NotNegative(parts[max(parts)]), NotNegative(parts[0])])
        return self._by(steps.by_discriminant, goal, using=tuple(facts)) if facts else None

    def _by_roots(self, goal: PowerSum) -> Fact | None:
        if set(goal.parts) != {0, Fraction(1, 2)}:
            return self._by(steps.by_coefficients, goal)
        a, b = self._holds(goal.parts[Fraction(1, 2)]), self._holds(goal.parts[0])
        if a and b:
            return self._by(steps.by_coefficients, goal, using=(a, b))
        # Such terms as the epsilon beside a norm are best left out.
        if a and (fact := self._by(steps.by_squares, goal, True, goal.parts[0].terms, using=(a,))):
            return fact
        return (larger := a or b) and self._by(steps.by_squares, goal, bool(a), using=(larger,))

    def _by_range(self, goal: PowerSum) -> Fact | None:
        if goal.kind == "exp":
            above, below = self._all([NotNegative(goal.body)]), self._all([NotNegative(-goal.body)])
        else:
            above, below = self._all(attempt(steps.sign_premises, goal.algebra, goal.atom)), None
        facts = (*(above or ()), *(below or ()))
        return self._by(steps.by_range, goal, above is not None, below is not None, _DEGREE, using=facts)
