"""h is analytic on the box, or has a singularity in the part of it that is named."""

from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import require_regular
from analytic_check.errors import require
from analytic_check.kernel.fields import Field
from analytic_check.network.problem import Problem
from analytic_check.theories.analytic.singularity import inside, require_singular


def check(problem: Problem, statement: Field, evidence: Field, context: Context) -> None:
    box = statement["box"].box(problem.inputs)
    if statement["verdict"].text(("yes", "no")) == "yes":
        require_regular(problem.h, box, True, evidence, context)
    else:
        place = statement["singularity"].box(problem.inputs)
        require(inside(place, box), "the singularity lies outside the box")
        require_singular(problem.h, place, evidence, context)
