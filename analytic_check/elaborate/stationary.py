"""Evidence for the claim `at_convergence`."""

from analytic_check.elaborate.covers import covered
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.identity import by_algebra, identity
from analytic_check.elaborate.interpolant import enforced, numerics_at, read_form
from analytic_check.errors import require
from analytic_check.kernel import Fact, Field, Json, evaluation, read_function
from analytic_check.network import build
from analytic_check.network.problem import Problem
from analytic_check.theories.fitting import stationary
from analytic_check.theories.violation import Holds


def at_convergence_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    step = stationary.meaning(problem, statement)
    if isinstance(step.premises[0], Holds):
        require(not evidence.entries(), "an enforced constraint takes no evidence")
        return step.given(enforced(step.premises[0], statement["learned"], context))
    entries = evidence["equalities"].items(len(step.premises))
    return step.given(*(_zero(goal, entry, context) for goal, entry in zip(step.premises, entries, strict=True)))


def _zero(goal: stationary.ZeroAtConvergence, entry: Field, context: Context) -> Fact:
    tensors = goal.fit.tensors
    if "form" not in entry:
        step = stationary.by_identity(goal)
        defined, zero = step.premises
        return step.given(evaluation.by_signs(defined), identity(zero, entry["identity"], context, tensors))
    last = [goal.problem.weights[name] for name in goal.last]
    direction = {name: read_function(field, 0, last) for name, field in entry["direction"].entries().items()}
    numerics = numerics_at(entry["bits"].bits(goal.h, times=len(goal.anchors)), context.arithmetic)
    c, linear = build.const(entry["c"].point()), read_form(goal.h, goal.fit, entry)
    step = stationary.by_stationarity(goal, c, direction, linear, numerics)
    defined, relation, is_linear, slope, is_form, *idle = step.premises
    return step.given(
        evaluation.by_signs(defined),
        evaluation.by_signs(relation),
        by_algebra(is_linear, context.arithmetic),
        identity(slope, entry["slope"], context, tensors),
        identity(is_form, entry["identity"], context, tensors),
        *(covered(premise, entry["cover"], context) for premise in idle),
    )
