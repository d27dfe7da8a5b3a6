"""From a statement and its evidence to a claim."""

import importlib
import json
from collections.abc import Sequence
from typing import Any

from analytic_check.backends.choice import AUTO, Arithmetic
from analytic_check.elaborate.evidence import Context
from analytic_check.errors import require
from analytic_check.kernel import Claim, Field, Json
from analytic_check.network.problem import Problem

# Each of these modules has `KIND_claim(problem, statement, evidence, context)`, which gives the fact for a claim. Only
# the ones that are needed are loaded, so that a small command starts at once.
THEORIES = {
    "taylor": "taylor",
    "zeros": "zeros",
    "analytic": "analytic",
    "sign": "inequalities",
    "inductive_bias": "audit",
    "satisfied": "audit",
    "up_to_rounding": "rounding",
    "at_convergence": "stationary",
    "bound": "bounds",
    "volume": "volume",
    "interpolant": "interpolant",
    "learnability": "learnability",
    "basin": "learnability",
    "identity": "weights",
    "forced": "weights",
    "descent": "weights",
    "rank": "weights",
    "connected": "weight_space",
    "regular": "weight_space",
    "converges": "weight_space",
    "avoids": "weight_space",
    "lemma": "lemma",
    "vnnlib": "vnnlib",
}
# Evidence that leads to a rule of these modules needs format 2, as do these kinds.
_LATER_RULES = (
    "kernel.identities.by_congruence",
    "theories.domains.",
    "theories.lemma.",
    "theories.parameters.",
    "theories.substitution.",
    "theories.inequalities.shares.",
    "theories.inequalities.rules.by_scaled_shift",
)
SINCE_FORMAT_2 = {"lemma", "vnnlib", "connected", "regular", "converges", "avoids", "up_to_rounding", "at_convergence"}


def _is_on_scope(problem: Problem, kind: str, statement: Any) -> bool:
    """Whether it has exact or infinite ends, hypotheses or logic, so that `domains` gives its meaning."""
    if kind not in ("analytic", "inductive_bias", "satisfied", "bound", "zeros") or not isinstance(statement, dict):
        return False
    if kind == "zeros" and "box" in statement:
        return True
    sides = [statement.get("on")] if kind == "zeros" else statement.get("box")
    ends = (end for side in sides if isinstance(side, list) for end in side) if isinstance(sides, list) else ()
    is_exact = any(isinstance(end, list) or end in ("-inf", "inf") for end in ends)
    return bool(problem.formula) or "assume" in statement or is_exact


def certify(
    problem: Problem,
    kind: str,
    statement: Json,
    evidence: Json,
    earlier: Sequence[Claim] = (),
    arithmetic: Arithmetic = AUTO,
    version: int = 1,
) -> Claim:
    """The claim, if the evidence proves the statement. Otherwise raises NotProved.

    `version` is 2 if the statement or the evidence holds anything that format 1 lacks.
    """
    require(kind in THEORIES, f"there is no kind of claim named {kind[:40]!r}")
    require(all(claim.problem == problem for claim in earlier), "an earlier claim is about another subject")
    theory = "domains" if _is_on_scope(problem, kind, statement) else THEORIES[kind]
    if kind == "zeros" and isinstance(statement, dict) and "zero_when" in statement:
        theory = "parameters"
    elaborate = getattr(importlib.import_module(f"{__package__}.{theory}"), f"{kind}_claim")
    field = Field(evidence, "evidence")
    fact = elaborate(problem, statement, field, Context(arithmetic, tuple(earlier)))
    field.require_all_read()
    is_later = kind in SINCE_FORMAT_2 or any(step.rule.startswith(_LATER_RULES) for step in fact.steps())
    claim = Claim(fact, json.dumps(evidence), 2 if is_later else version)
    claim.require_answers(problem, kind, statement, earlier)
    return claim
