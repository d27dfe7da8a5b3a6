"""With the stored weights, h is defined and the constraints hold on the whole box; or a witness shows otherwise."""

from analytic_check.errors import require
from analytic_check.kernel.claims import Context, Json
from analytic_check.kernel.fields import Field
from analytic_check.kernel.holding import is_known, require_holds
from analytic_check.kernel.regularity import require_regular
from analytic_check.kernel.singularity import hull, inside, require_undefined
from analytic_check.kernel.witness import violation
from analytic_check.kernel.words import box_words, enclosure_words, point_words
from analytic_check.network.problem import Problem


def check(problem: Problem, statement: Field, evidence: Field, context: Context) -> None:
    box, witness = statement["box"].box(problem.inputs), statement["witness"]
    if statement["verdict"].text(("yes", "no")) == "yes":
        require(witness.is_null(), "a constraint that holds has no witness")
        if not is_known("analytic", box, context):
            require_regular(problem.h, box, False, evidence["defined"], context)
        if not evidence["holds"].is_null():
            require_holds(problem, box, (), evidence["holds"], context)
        else:
            require(is_known("inductive_bias", box, context), "nothing shows that the constraint holds")
        return
    point = witness["x"].point(problem.inputs)
    if witness["h"].is_null():
        require(inside(hull([point]), box), "the witness lies outside the box")
        require_undefined(problem.h, point, evidence, context)
        return
    index = witness["element"].integer(0, problem.h.size - 1) if problem.h.size > 1 else 0
    stated, value = witness["h"].enclosure(), violation(problem, box, point, index, evidence["bits"].bits(), context)
    require(value and stated.covers(value), "h at the witness is not shown to lie in its enclosure")
    require(stated.lo > 0 or stated.hi < 0, "the witness's enclosure holds zero")


def describe(statement: Json) -> str:
    if statement["verdict"] == "yes":
        return f"the constraint holds on all of {box_words(statement['box'])}"
    witness = statement["witness"]
    value = f"h = {enclosure_words(witness['h'])}" if witness["h"] else "h is undefined"
    return f"the constraint fails at x = {point_words(witness['x'])}, where {value}"
