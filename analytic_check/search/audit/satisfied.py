"""Do the stored weights satisfy the constraints on the whole box?"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from analytic_check import budget
from analytic_check.elaborate.claims import certify
from analytic_check.errors import OutOfTime
from analytic_check.explain.causes import Cause
from analytic_check.kernel import Claim, Json, box_json, point_json
from analytic_check.network.graph import products, walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box, to_text
from analytic_check.search.analytic.singular import Singularity, regularity
from analytic_check.search.answer import Answer
from analytic_check.search.audit.holds import find_holds
from analytic_check.search.audit.kinks import crossed_kink
from analytic_check.search.audit.witness import Witness, easy_witness, hard_witness, needle_witness, suspected_witness
from analytic_check.search.inequalities.inequality import Search
from analytic_check.search.inequalities.margin import Margin, strict_margin
from analytic_check.search.inequalities.signs import by_ranges
from analytic_check.search.substitution.branch_and_bound import is_wide
from analytic_check.search.substitution.decide import suits
from analytic_check.theories.audit import without_inequalities, witness_words
from analytic_check.theories.violation import slacks

_EXTRA_WORK = 60_000_000  # cells times multiplications, for a margin that the verdict does not need


@dataclass(frozen=True)
class _Proof:
    """`holds` is None where the margin, or an earlier claim, leaves nothing to show."""

    holds: Json | None = None


def decide_satisfied(
    problem: Problem,
    box: Box,
    earlier: Sequence[Claim] = (),
    hunt: bool = True,
    learned: Sequence[str] | None = None,
) -> Answer:
    """The earlier claims are about this box. With `learned`, a strict margin is stated.

    Without `hunt`, the caller has already tried `easy_witness`.
    """
    known = {claim.kind for claim in earlier if claim.statement["verdict"] == "yes"}
    enforced, stored = "inductive_bias" in known, problem.has_values
    if not (enforced or stored):
        return Answer.obstructed("some weights have no value: give values with net.with_weights(...)")
    if hunt and not enforced and (witness := easy_witness(problem, box)):
        return refuted(problem, box, witness)
    analytic = "analytic" in known
    kink = None if analytic else crossed_kink(problem, box)
    margin = _margin(problem, box, learned, enforced) if learned is not None and stored and not kink else None
    # Across a kink no proof can give "yes", so the search is only for a witness and for a better reason.
    with budget.within(min(budget.remaining() / 2, 10) if kink else None):
        proof = _Proof(None) if enforced else _proof_or_witness(problem, box, margin)
    if isinstance(proof, Witness):
        return refuted(problem, box, proof)
    if kink:
        between = "; the constraint holds wherever the derivative exists" * (proof is not None)
        return Answer.obstructed(f"h takes {kink.words}, and is undefined there{between}", Cause.KINK)
    is_defined = analytic or (margin is not None and "=" not in problem.relations)
    defined = {} if is_defined else regularity(problem.h, box, smooth=False)
    if isinstance(defined, Singularity):
        return _undefined(problem, box, defined)
    if proof is None:
        return Answer(None, "no violation was found, and no exact proof either")
    if defined is None:
        return Answer(None, "it holds wherever h is defined, but h is not shown to be defined on the whole box")
    statement: Json = {"box": box_json(box), "verdict": "yes", "witness": None}
    evidence: Json = {"holds": proof.holds} | ({} if is_defined else {"defined": defined})
    reason = "the architecture enforces it" if enforced and learned else "it holds exactly for the stored weights"
    if margin:
        statement["margin"], evidence["margin"] = to_text(margin.size), margin.evidence
        reason = f"{reason.replace('exactly ', '')}, with a margin of at least {statement['margin']}"
    if margin and learned:
        statement |= {"learned": list(learned), "weight_radius": to_text(margin.radius)}
        reason += f" that survives any change of up to {statement['weight_radius']} in each learned weight"
    return Answer(certify(problem, "satisfied", statement, evidence, earlier), reason)


def _margin(problem: Problem, box: Box, learned: Sequence[str], enforced: bool) -> Margin | None:
    if g := slacks(problem.h, problem.relations):
        with suppress(OutOfTime), budget.searching(0.6):
            is_extra = enforced or by_ranges(g, box)
            cells = min(4_000, _EXTRA_WORK // (products(walk(g)) * len(box))) if is_extra else 4_000_000
            if not is_extra and suits(g, box):  # where substitution gives the verdict far sooner than a cover
                cells = min(1_000 if is_wide(box) else 20_000, 4 * _EXTRA_WORK // (products(walk(g)) * len(box)))
            return strict_margin(problem, box, learned, cells)
    return None


def _proof_or_witness(problem: Problem, box: Box, margin: Margin | None) -> _Proof | Witness | None:
    rest = without_inequalities(problem) if margin else problem
    if rest is None:
        return _Proof(None)
    search = Search()
    with suppress(OutOfTime), budget.searching(0.5 if "=" in rest.relations else 0.8):
        if holds := find_holds(rest, box, (), search):
            return _Proof(holds)
    with suppress(OutOfTime), budget.searching(0.6):
        if witness := suspected_witness(problem, search.suspects) or hard_witness(problem, box):
            return witness
    with suppress(OutOfTime):
        return needle_witness(problem, box)
    return None


def refuted(problem: Problem, box: Box, witness: Witness) -> Answer:
    shown: Json = {"x": point_json(witness.x), "h": witness.h.to_json()}
    shown |= {"element": witness.element} if problem.h.size > 1 else {}
    claim = certify(
        problem, "satisfied", {"box": box_json(box), "verdict": "no", "witness": shown}, {"bits": witness.bits}
    )
    return Answer(claim, f"the constraint fails {witness_words(shown, problem)}")


def _undefined(problem: Problem, box: Box, singular: Singularity) -> Answer:
    if "at" not in singular.evidence:
        return Answer.obstructed(f"h has {singular.words}, and no exact point was found at which the constraint fails")
    evidence = dict(singular.evidence)
    statement = {"box": box_json(box), "verdict": "no", "witness": {"x": evidence.pop("at"), "h": None}}
    return Answer(certify(problem, "satisfied", statement, evidence), f"h is undefined: it has {singular.words}")
