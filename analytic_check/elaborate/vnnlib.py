"""Evidence for the claim `vnnlib`."""

from analytic_check.elaborate.branches import by_branches
from analytic_check.elaborate.covers import covered
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.inequalities import nonnegative
from analytic_check.kernel import Fact, Field, Json, Nonnegative, StrictSign, evaluation
from analytic_check.network.problem import Problem
from analytic_check.theories.vnnlib import Unmet, by_bounds, meaning


def vnnlib_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    step = meaning(problem, statement)
    if statement["verdict"] == "unsat":
        pairs = zip(step.premises, evidence["cases"].items(len(step.premises)), strict=True)
        return step.given(*(_unmet(goal, proof, context) for goal, proof in pairs))
    strict = [goal for goal in step.premises if isinstance(goal, StrictSign)]
    ties = [goal for goal in step.premises if isinstance(goal, Nonnegative)]
    bits = evidence["bits"].bits(problem.network, times=len(strict))
    return step.given(
        *(evaluation.by_balls(goal, bits, context.arithmetic) for goal in strict),
        *(nonnegative(*pair, context) for pair in zip(ties, evidence["ties"].items(len(ties)), strict=True)),
    )


def _unmet(goal: Unmet, evidence: Field, context: Context) -> Fact:
    ties = evidence["ties"].integers(0, goal.f.size - 1) if "ties" in evidence else []
    step, facts = by_bounds(goal, ties), []
    for premise in step.premises:
        if isinstance(premise, Nonnegative):
            facts.append(nonnegative(premise, evidence["proof"], context))
        elif "cover" in evidence:
            facts.append(covered(premise, evidence["cover"], context))
        else:
            facts.append(by_branches(premise, evidence["branches"], context))
    return step.given(*facts)
