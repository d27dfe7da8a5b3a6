"""With the stored weights, h is defined and the constraints hold on the whole box; or a witness shows otherwise."""

from fractions import Fraction

from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import require_regular
from analytic_check.errors import require
from analytic_check.kernel.fields import Field
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box
from analytic_check.theories.analytic.singularity import hull, inside, require_undefined
from analytic_check.theories.audit.holding import is_known, require_holds, without_inequalities
from analytic_check.theories.audit.margin import require_margin
from analytic_check.theories.audit.witness import violation


def check(problem: Problem, statement: Field, evidence: Field, context: Context) -> None:
    box, witness = statement["box"].box(problem.inputs), statement["witness"]
    if statement["verdict"].text(("yes", "no")) == "yes":
        require(witness.is_null(), "a constraint that holds has no witness")
        _require_satisfied(problem, box, statement, evidence, context)
        return
    point = witness["x"].point(problem.inputs)
    if witness["h"].is_null():
        require(inside(hull([point]), box), "the witness lies outside the box")
        require_undefined(problem.h, point, evidence, context)
        return
    index = witness["element"].integer(0, problem.h.size - 1) if problem.h.size > 1 else 0
    stated, bits = witness["h"].enclosure(), evidence["bits"].bits(problem.h)
    value = violation(problem, box, point, index, bits, context)
    require(value and stated.covers(value), "h at the witness is not shown to lie in its enclosure")
    require(stated.lo > 0 or stated.hi < 0, "the witness's enclosure holds zero")


def _require_satisfied(problem: Problem, box: Box, statement: Field, evidence: Field, context: Context) -> None:
    rest: Problem | None = problem
    if "margin" in statement:
        margin, radius, learned = statement["margin"].number(), Fraction(0), []
        if "weight_radius" in statement:
            radius = statement["weight_radius"].number()
            learned = [item.text(problem.weights) for item in statement["learned"].items()]
        require_margin(problem, box, radius, learned, evidence["margin"], context, margin)
        rest = without_inequalities(problem)
    if rest and not is_known("analytic", box, context):
        require_regular(problem.h, box, False, evidence["defined"], context)
    if evidence["holds"].is_null() or not rest:
        require(not rest or is_known("inductive_bias", box, context), "nothing shows that the constraint holds")
    else:
        require_holds(rest, box, (), evidence["holds"], context)
