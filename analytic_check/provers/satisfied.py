"""Do the stored weights satisfy the constraints on the whole box?"""

from collections.abc import Sequence
from contextlib import suppress

from analytic_check import budget
from analytic_check.errors import OutOfTime
from analytic_check.kernel.claims import Claim, Context, Json, certify
from analytic_check.kernel.fields import box_json, point_json
from analytic_check.kernel.holding import is_known
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box
from analytic_check.provers.answer import Answer
from analytic_check.provers.holding import find_holds
from analytic_check.provers.regularity import Singularity, regularity
from analytic_check.provers.witness import Witness, easy_witness, hard_witness


def decide_satisfied(problem: Problem, box: Box, earlier: Sequence[Claim] = (), hunt: bool = True) -> Answer:
    """Without `hunt`, the caller has already tried `easy_witness`."""
    context, question = Context(earlier=tuple(earlier)), {"box": box_json(box)}
    enforced, stored = is_known("inductive_bias", box, context), all(t.args for t in problem.weights.values())
    if not (enforced or stored):
        return Answer(None, "some weights have no value: give values with net.with_weights(...)")
    if hunt and not enforced and (witness := easy_witness(problem, box)):
        return refuted(problem, box, witness)
    holds = None
    if not enforced:
        with suppress(OutOfTime), budget.searching(0.5):
            holds = find_holds(problem, box)
        if holds is None and (witness := hard_witness(problem, box)):
            return refuted(problem, box, witness)
    defined = {} if is_known("analytic", box, context) else regularity(problem.h, box, smooth=False)
    if isinstance(defined, Singularity):
        return _undefined(problem, box, defined)
    if not enforced and holds is None:
        return Answer(None, "no violation was found, and no exact proof either")
    if defined is None:
        return Answer(None, "it holds wherever h is defined, but h is not shown to be defined on the whole box")
    evidence: Json = {"holds": holds} | ({} if is_known("analytic", box, context) else {"defined": defined})
    claim = certify(problem, "satisfied", {**question, "verdict": "yes", "witness": None}, evidence, earlier)
    return Answer(claim, "the architecture enforces it" if enforced else "it holds exactly for the stored weights")


def refuted(problem: Problem, box: Box, witness: Witness) -> Answer:
    shown = {"x": point_json(witness.x), "h": witness.h.to_json()}
    shown |= {"element": witness.element} if problem.h.size > 1 else {}
    claim = certify(
        problem, "satisfied", {"box": box_json(box), "verdict": "no", "witness": shown}, {"bits": witness.bits}
    )
    return Answer(claim, claim.describe())


def _undefined(problem: Problem, box: Box, singular: Singularity) -> Answer:
    if "at" not in singular.evidence:
        return Answer(None, f"h has {singular.words}, and no exact point was found at which the constraint fails")
    evidence = dict(singular.evidence)
    statement = {"box": box_json(box), "verdict": "no", "witness": {"x": evidence.pop("at"), "h": None}}
    return Answer(certify(problem, "satisfied", statement, evidence), f"h is undefined: it has {singular.words}")
