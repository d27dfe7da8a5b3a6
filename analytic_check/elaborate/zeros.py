"""Evidence for the claim `zeros`."""

from analytic_check.elaborate.analytic import singular
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.zero_count import analytic_and_zero, has_zeros
from analytic_check.kernel import Fact, Field, Json, Singular
from analytic_check.network.problem import Problem
from analytic_check.theories.zeros import HasZeros, claim


def zeros_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    step = claim.zeros(problem, statement)
    goal = step.premises[0]
    if isinstance(goal, HasZeros):
        return step.given(has_zeros(goal, evidence, context))
    if isinstance(goal, Singular):
        return step.given(singular(goal, evidence, context))
    return analytic_and_zero(step, evidence, context)
