"""Evidence for what the interpolants around an earlier one do with the constraint."""

from fractions import Fraction
from functools import partial

from analytic_check.elaborate.covers import covered
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.interpolant import enforced, numerics_at, read_form, with_identity
from analytic_check.errors import NotProved, require
from analytic_check.kernel import Analytic, Fact, Field, Json, evaluation
from analytic_check.network.problem import Problem
from analytic_check.theories.fitting import basin, learnability, learned
from analytic_check.theories.violation import Holds


def learnability_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    claim = learnability.learnability(problem, statement, *context.earlier)
    goal = claim.premises[0]
    if isinstance(goal, Holds):
        require(not evidence.entries(), "an enforced constraint takes no evidence")
        return claim.given(enforced(goal, statement["learned"], context))
    if isinstance(goal, learned.Learned):
        claim = claim.given(learned.by_elements(goal))
    else:
        claim = claim.given(_on_earlier(unlearnable(goal, evidence["witness"], context), context))
    equalities = [premise for premise in claim.premises if isinstance(premise, learned.NearlyZero)]
    others = [premise for premise in claim.premises if not isinstance(premise, learned.NearlyZero)]
    if equalities or isinstance(goal, learned.Learned):
        entries = evidence["equalities"].items(len(equalities))
        claim = claim.given(*map(partial(_nearly_zero, context=context), equalities, entries))
    for other in others:
        if not isinstance(other, Analytic):
            claim = claim.given(covered(other, evidence["inequalities"]["cover"], context))
        elif fact := analytic_by_signs(other):
            claim = claim.given(fact)
        else:
            raise NotProved("there may be a kink or a pole")
    return claim


def analytic_by_signs(goal: Analytic) -> Fact | None:
    try:
        return evaluation.by_signs(goal)
    except NotProved:
        return None


def _on_earlier(step: Fact, context: Context) -> Fact:
    return step.given(*filter(None, map(context.recalled, step.premises)))


def unlearnable(goal: learnability.Unlearnable, witness: Field, context: Context) -> Fact:
    """Leaves the premise that the point fits the data."""
    fit, problem = goal.point.fit, goal.point.fit.problem
    element, x = witness["element"].integer(0, problem.h.size - 1), witness["x"].point(problem.inputs)
    bits = witness["bits"].bits(problem.h, problem.network, times=fit.equations + len(goal.point.columns) ** 2)
    column = None if witness["column"].is_null() else witness["column"].integer(0, fit.size - 1)
    return learnability.by_witness(goal, element, x, column, numerics_at(bits, context.arithmetic))


def _nearly_zero(goal: learned.NearlyZero, entry: Field, context: Context) -> Fact:
    fit = goal.point.fit
    numerics = numerics_at(entry["bits"].bits(goal.h, times=len(fit.rows)), context.arithmetic)
    if "form" in entry:
        step = learned.by_features(goal, read_form(goal.h, fit, entry), numerics)
    else:
        step = learned.by_identity(goal)
    step, defined = with_identity(step, fit, entry, context), step.premises[1]
    by_signs = defined.follows_from_signs
    return step.given(learned.by_signs(defined) if by_signs else covered(defined, entry["cover"], context))


def basin_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    claim = basin.basin(problem, statement, *context.earlier)
    converges, outcome = claim.premises
    s, q = evidence["jacobian_norm"].number(), evidence["contraction"].number()
    bits = evidence["bits"].bits(problem.network, problem.h, times=converges.point.fit.equations**2)
    numerics = numerics_at(bits, context.arithmetic)
    claim = claim.given(_on_earlier(basin.by_contraction(converges, s, q, numerics), context))
    if isinstance(outcome, basin.Violated):
        return claim.given(basin.by_witness(outcome, evidence["witness"].point(problem.inputs), numerics))
    known = (said for earlier in context.earlier for said in earlier.meaning if isinstance(said, learned.Learned))
    radius = max((said.radius for said in known if said.box == outcome.box), default=Fraction(0))
    return claim.given(_on_earlier(learned.from_larger_radius(outcome, radius), context))
