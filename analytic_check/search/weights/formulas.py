"""Certifying identities in all weights whose formulas the user supplies: `identity`, `forced` and `descent`."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction

from analytic_check import numbers
from analytic_check.elaborate.claims import certify
from analytic_check.errors import NotProved
from analytic_check.kernel import Claim, Json, box_json
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box
from analytic_check.search.algebra.identity import find_identity
from analytic_check.theories.fitting import Fit
from analytic_check.theories.weights import descent_gap, formula_gap, formula_json, no_input, remainder


def identity_evidence(h: Node, box: Box, free: Collection[Node], what: str) -> Json:
    evidence = find_identity(h, box, free)
    if evidence is None:
        raise NotProved(f"exact algebra does not show that {what}")
    return evidence


def prove_identity(problem: Problem, box: Box, learned: Sequence[str], formula: Node) -> Claim:
    tensors = [problem.weights[name] for name in learned]
    evidence = identity_evidence(formula_gap(problem, formula), box, tensors, "h equals the formula")
    question = {"box": box_json(box), "learned": list(learned), "formula": formula_json(problem, formula)}
    return certify(problem, "identity", {**question, "verdict": "yes"}, evidence)


def prove_forced(fit: Fit, box: Box, multipliers: Node) -> Claim:
    rest = remainder(fit, multipliers)
    found = identity_evidence(rest, box, fit.tensors, "h is that combination of the residuals on the data")
    evidence = {"multipliers": formula_json(fit.problem, multipliers), "identity": found}
    return certify(fit.problem, "forced", {"box": box_json(box), **fit.to_json(), "verdict": "yes"}, evidence)


def prove_descent(fit: Fit, decay: Mapping[str, Fraction], quantities: Node, after: Node) -> Claim:
    gap = descent_gap(fit, decay, quantities, after)
    evidence = identity_evidence(gap, no_input(fit.problem), fit.tensors, "a step gives those values")
    statement = {
        **fit.to_json(),
        "decay": {name: numbers.to_text(rate) for name, rate in decay.items()},
        "quantities": formula_json(fit.problem, quantities),
        "after": formula_json(fit.problem, after),
        "verdict": "yes",
    }
    return certify(fit.problem, "descent", statement, evidence)
