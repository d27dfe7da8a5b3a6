"""The constraints hold wherever h is defined, for all values of the learned tensors; or some values break one."""

from collections.abc import Mapping
from dataclasses import dataclass

from analytic_check.errors import require
from analytic_check.kernel.claims import meaning_of
from analytic_check.kernel.facts import Proposition, rule
from analytic_check.kernel.fields import Field
from analytic_check.kernel.propositions import Domain, StrictSign
from analytic_check.network import build
from analytic_check.network.graph import Node, without_values
from analytic_check.network.problem import Problem
from analytic_check.numbers import Point
from analytic_check.theories.audit import words
from analytic_check.theories.violation import FAILING_SIGNS, Holds


@dataclass(frozen=True)
class CanFail(Proposition):
    """For some values of the learned tensors, a constraint fails at some point of the domain."""

    problem: Problem
    domain: Domain
    learned: tuple[str, ...]


def learned_in(problem: Problem, statement: Field) -> tuple[str, ...]:
    learned = tuple(item.text(problem.weights) for item in statement["learned"].items())
    require(len(set(learned)) == len(learned), "a learned tensor is listed twice")
    require(all(tensor.args or name in learned for name, tensor in problem.weights.items()), "a symbol is not learned")
    return learned


@meaning_of("inductive_bias", words.inductive_bias)
def meaning(problem: Problem, statement: Field) -> list[Proposition]:
    domain, learned = Domain(statement["box"].box(problem.inputs)), learned_in(problem, statement)
    if statement["verdict"].text(("yes", "no")) == "yes":
        return [Holds(without_values(problem.h, learned), domain, problem.relations)]
    return [CanFail(problem, domain, learned)]


@rule(CanFail)
def by_witness(goal: CanFail, values: Mapping[str, Node], point: Point, element: int) -> list[Proposition]:
    require(set(values) <= set(goal.learned), "the witness changes a tensor that is not learned")
    require(goal.domain.covers(Domain.at(point)), "the witness lies outside the box")
    changed = goal.problem.with_weights(values)
    return [StrictSign(build.element(changed.h, element), Domain.at(point), FAILING_SIGNS[changed.relations[element]])]
