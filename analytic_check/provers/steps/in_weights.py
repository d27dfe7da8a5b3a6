"""Certifying identities in all weights whose formulas the user supplies: `identity`, `forced` and `descent`."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction

from analytic_check import numbers
from analytic_check.errors import NotProved
from analytic_check.kernel.claims import Claim, Json, certify
from analytic_check.kernel.fields import box_json
from analytic_check.kernel.fitting import Fit
from analytic_check.kernel.graph_format import graph_json
from analytic_check.kernel.in_weights import no_input, symbols_of
from analytic_check.kernel.rules import descent, forced, identity
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box
from analytic_check.provers.exact.identity import find_identity


def formula_json(problem: Problem, formula: Node) -> list[Json]:
    return graph_json(formula, symbols_of(problem))


def identity_evidence(h: Node, box: Box, free: Collection[Node], what: str) -> Json:
    evidence = find_identity(h, box, free)
    if evidence is None:
        raise NotProved(f"exact algebra does not show that {what}")
    return evidence


def identity_question(problem: Problem, box: Box, learned: Sequence[str], formula: Node) -> Json:
    return {"box": box_json(box), "learned": list(learned), "formula": formula_json(problem, formula)}


def prove_identity(problem: Problem, box: Box, learned: Sequence[str], formula: Node) -> Claim:
    tensors = [problem.weights[name] for name in learned]
    evidence = identity_evidence(identity.difference(problem, tensors, formula), box, tensors, "h equals the formula")
    statement = {**identity_question(problem, box, learned, formula), "verdict": "yes"}
    return certify(problem, "identity", statement, evidence)


def forced_question(fit: Fit, box: Box) -> Json:
    return {"box": box_json(box), **fit.to_json()}


def prove_forced(fit: Fit, box: Box, multipliers: Node) -> Claim:
    rest = forced.remainder(fit, multipliers)
    found = identity_evidence(rest, box, fit.tensors, "h is that combination of the residuals on the data")
    evidence = {"multipliers": formula_json(fit.problem, multipliers), "identity": found}
    return certify(fit.problem, "forced", {**forced_question(fit, box), "verdict": "yes"}, evidence)


def descent_question(fit: Fit, decay: Mapping[str, Fraction], quantities: Node, after: Node) -> Json:
    return {
        **fit.to_json(),
        "decay": {name: numbers.to_text(rate) for name, rate in decay.items()},
        "quantities": formula_json(fit.problem, quantities),
        "after": formula_json(fit.problem, after),
    }


def prove_descent(fit: Fit, decay: Mapping[str, Fraction], quantities: Node, after: Node) -> Claim:
    gap = descent.difference(fit, decay, quantities, after)
    evidence = identity_evidence(gap, no_input(fit.problem), fit.tensors, "a step gives those values")
    statement = {**descent_question(fit, decay, quantities, after), "verdict": "yes"}
    return certify(fit.problem, "descent", statement, evidence)
