"""All runs of gradient descent on half the sum of squared errors: the claims `converges` and `avoids`."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from analytic_check.errors import require
from analytic_check.kernel.claims import meaning_of
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.fields import Field
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.numbers import Interval
from analytic_check.theories.fitting.fit import Fit
from analytic_check.theories.lemma.conditions import POSITIVE, ZERO, Atom, Condition, Entails
from analytic_check.theories.weights import words
from analytic_check.theories.weights.formulas import STEP_SIZE
from analytic_check.theories.weights.space import Space, for_all


@dataclass(frozen=True)
class Runs:
    """From any weights, with any one step size strictly inside the range."""

    space: Space
    steps: Interval

    @classmethod
    def read(cls, problem: Problem, statement: Field) -> "Runs":
        statement["verdict"].text(("yes",))
        steps = statement["steps"].range()
        require(0 <= steps.lo < steps.hi, "the step sizes must be positive, and there must be some")
        require(STEP_SIZE.attr[0] not in problem.weights, "eta is the step size, so it cannot be a weight too")
        return cls(Space(Fit.read(problem, statement)), steps)

    @cached_property
    def one_step(self) -> tuple[list[Node], Node, list[Node]]:
        """The weights, the step size, and the gradient of the loss."""
        weights, (eta,) = self.space.variables(1)
        return weights, eta, self.space.pulled_back(self.space.errors(weights), weights)

    @property
    def after(self) -> list[Node]:
        weights, eta, gradient = self.one_step
        return [build.sub(weight, build.mul(eta, slope)) for weight, slope in zip(weights, gradient, strict=True)]

    def always(self, assumptions: Iterable[Condition], conclusions: Iterable[Condition]) -> Entails:
        weights, eta, _ = self.one_step
        inside = Atom(build.sub(eta, self.steps.lo), POSITIVE), Atom(build.sub(self.steps.hi, eta), POSITIVE)
        return for_all([*weights, eta], [*inside, *assumptions], conclusions)


@dataclass(frozen=True)
class Converge(Proposition):
    """Each run converges to a point of M."""

    runs: Runs


@meaning_of("converges", words.converges)
def converges(problem: Problem, statement: Field) -> list[Proposition]:
    return [Converge(Runs.read(problem, statement))]


@rule(Converge)
def by_potentials(goal: Converge, potentials: Node) -> list[Proposition]:
    """Each weight has a potential that is never negative, and falls in a step by at least as much as the weight moves.

    So the moves have a finite sum, and the run converges. The gradient is continuous, so it is 0 at the limit. And
    it is 0 only on M.
    """
    runs, space, (weights, eta, gradient) = goal.runs, goal.runs.space, goal.runs.one_step
    require(potentials.size == len(weights), "each weight needs one potential")
    now, then = space.at(potentials, weights, eta), space.at(potentials, runs.after, eta)
    falls = (
        build.add(build.sub(before, after), build.mul(sign, build.mul(eta, slope)))
        for before, after, slope in zip(now, then, gradient, strict=True)
        for sign in (1, -1)
    )
    return [
        space.smooth,
        runs.always((), (Atom(f, ZERO | POSITIVE) for f in dict.fromkeys((*now, *falls)))),
        runs.always((Atom(slope, ZERO) for slope in gradient), space.in_m(weights)),
    ]


@meaning_of("avoids", words.avoids)
def avoids(problem: Problem, statement: Field) -> list[Proposition]:
    """A step ends in M only if it starts there. By induction, so does any number of steps."""
    runs = Runs.read(problem, statement)
    return [runs.space.smooth, runs.always(runs.space.in_m(runs.after), runs.space.in_m(runs.one_step[0]))]
