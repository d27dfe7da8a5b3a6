"""The evidence of a constraint on an unbounded or curved domain, which is that of a lemma."""

from dataclasses import replace

from analytic_check.export.coq import graphs
from analytic_check.export.coq.lemma.context import Context
from analytic_check.export.coq.lemma.sequents import Follower
from analytic_check.export.coq.module import Subject
from analytic_check.export.coq.terms import Skipped, compare
from analytic_check.kernel import Domain, Field, read_ends
from analytic_check.network import build
from analytic_check.numbers import INFINITY, Interval
from analytic_check.theories.domains import rules
from analytic_check.theories.lemma import Entails


def follow_constraint(context: Context, subject: Subject) -> None:
    """Make known what the module's claim shows throughout its domain. It is the last of the claim's sequents."""
    claim = context.module.claim
    evidence = claim.evidence.get("upper", claim.evidence) if claim else {}
    if not claim or "proof" not in evidence or "shares" in evidence:
        raise Skipped
    choices, goal = Field(evidence, "evidence"), [part for part in claim.meaning if isinstance(part, Entails)][-1]
    box = tuple(Interval(*read_ends(lo, hi)) for lo, hi in (side.items(2) for side in choices["box"].items()))
    for x, side in zip(subject.x, box, strict=True):
        for end, relation in zip(side, (">=", "<="), strict=True):
            if abs(end) != INFINITY:
                context.know(compare(x, relation, end))
    goal = rules.for_all_values(replace(goal, domain=Domain(box)), evidence.get("free", ())).premises[0]
    weights = {}
    for tensor in claim.problem.weights.values():
        is_variable = tensor in subject.tensors and (claim.kind == "inductive_bias" or not tensor.args)
        weights[build.weight(*tensor.attr)] = subject.tensors[tensor] if is_variable else graphs.elements(tensor, {})
    Follower(context, subject.x, weights, {}).prove(goal, choices["proof"])
