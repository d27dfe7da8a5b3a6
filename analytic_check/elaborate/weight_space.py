"""Evidence for the claims on all interpolants and all runs: a few choices, and a proof of each lemma that is left."""

from collections.abc import Callable

from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.lemma import entailed
from analytic_check.elaborate.weights import total
from analytic_check.kernel import Analytic, Fact, Field, Json
from analytic_check.network.problem import Problem
from analytic_check.theories.weights import interpolants, runs
from analytic_check.theories.weights.formulas import read_formula


def reduced(kind: str, problem: Problem, statement: Json, choices: Field) -> Fact:
    """The claim, with only lemmas in the weights as its premises."""
    claim = getattr(interpolants if kind in ("connected", "regular") else runs, kind)(problem, statement)
    goal = claim.premises[-1]
    if kind == "connected":
        chart, faces = read_formula(problem, choices["chart"]), [face.point() for face in choices["faces"].items()]
        claim = claim.given(interpolants.by_chart(goal, chart, faces, choices["point"].point()))
    elif kind == "converges":
        claim = claim.given(runs.by_potentials(goal, read_formula(problem, choices["potentials"])))
    return claim.given(*(total(premise) for premise in claim.premises if isinstance(premise, Analytic)))


def _elaborator(kind: str) -> Callable[[Problem, Json, Field, Context], Fact]:
    def elaborate(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
        step = reduced(kind, problem, statement, evidence)
        proofs = evidence["lemmas"].items(len(step.premises))
        return step.given(
            *(entailed(lemma, proof, context) for lemma, proof in zip(step.premises, proofs, strict=True))
        )

    return elaborate


connected_claim, regular_claim = _elaborator("connected"), _elaborator("regular")
converges_claim, avoids_claim = _elaborator("converges"), _elaborator("avoids")
