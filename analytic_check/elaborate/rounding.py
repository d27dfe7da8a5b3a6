"""Evidence for the claim `up_to_rounding`."""

from analytic_check.elaborate.audit import holds, read_witness
from analytic_check.elaborate.evidence import Context
from analytic_check.errors import NotProved
from analytic_check.kernel import Fact, Field, Json, evaluation
from analytic_check.network.problem import Problem
from analytic_check.theories.audit import rounding

_BITS = 128


def up_to_rounding_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    step = rounding.meaning(problem, statement)
    goal, *moves = step.premises
    if isinstance(goal, rounding.CanFailNearby):
        bits = evidence["bits"].bits(problem.h)
        return step.given(rounding.by_witness(goal, *read_witness(problem, evidence), bits, context.arithmetic))
    try:
        near = [evaluation.by_balls(move, _BITS, context.arithmetic) for move in moves]
    except NotProved:
        raise NotProved("a constant is not shown to move by at most 1e-5 of its largest entry") from None
    tensors = [problem.weights[name] for name in statement["learned"]]
    return step.given(holds(goal, evidence, context, tensors), *near)
