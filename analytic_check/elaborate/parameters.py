"""Evidence for the claim `zeros` about weights without a value: a proof of each thing that it says."""

from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.lemma import proved
from analytic_check.kernel import Fact, Field, Json
from analytic_check.network.problem import Problem
from analytic_check.theories.parameters import meaning


def zeros_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    step = meaning(problem, statement)
    pairs = zip(step.premises, evidence["proofs"].items(len(step.premises)), strict=True)
    return step.given(*(proved(premise, proof, context) for premise, proof in pairs))
