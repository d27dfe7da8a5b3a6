"""Evidence for the claims on formulas in the weights."""

import math

from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.identity import identity
from analytic_check.errors import NotProved
from analytic_check.kernel import Analytic, Defined, Domain, Fact, Field, Json, Zero, evaluation, structure
from analytic_check.network.problem import Problem
from analytic_check.numbers import Interval
from analytic_check.theories.weights import identities, rank
from analytic_check.theories.weights.formulas import read_formula


def identity_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    return _for_all_weights(identities.identity(problem, statement), problem, statement, evidence, context)


def descent_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    return _for_all_weights(identities.descent(problem, statement), problem, statement, evidence, context)


def forced_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    claim = identities.forced(problem, statement)
    step = claim.given(identities.by_multipliers(claim.premises[0], read_formula(problem, evidence["multipliers"])))
    return _for_all_weights(step, problem, statement, evidence["identity"], context)


def _for_all_weights(step: Fact, problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    stored = [problem.weights[name] for name in statement["learned"]]
    return step.given(
        *(
            identity(part, evidence, context, stored) if isinstance(part, Zero) else total(part)
            for part in step.premises
        )
    )


def total(goal: Defined | Analytic) -> Fact:
    """By signs alone, for every input."""
    line = Interval(-math.inf, math.inf)  # type: ignore[arg-type]
    step = structure.by_restriction(goal, Domain((line,) * len(goal.domain.box)))
    try:
        return step.given(evaluation.by_signs(step.premises[0]))
    except NotProved:
        what = "the loss may have a kink or" if isinstance(goal, Analytic) else "a formula may"
        raise NotProved(f"{what} be undefined for some weights") from None


def rank_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    claim = rank.rank(problem, statement)
    goal, *fits = claim.premises
    function, (rows, columns) = goal.function, goal.function.shape
    pairs = (entry.items(2) for entry in evidence["pivots"].items(goal.rank))
    places = [(row.integer(0, rows - 1), column.integer(0, columns - 1)) for row, column in pairs]
    bits = evidence["bits"].bits(function.source, function.jacobian, *rank.elimination(function, places)[0])
    step = rank.by_elimination(goal, places, bits, context.arithmetic)
    step = step.given(*(identity(rest, evidence["rest"], context) for rest in step.premises))
    return claim.given(step, *(identity(fit, evidence["fit"], context) for fit in fits))
