"""h is analytic on the box, or has a singularity in the part of it that is named."""

from analytic_check.errors import require
from analytic_check.kernel.claims import meaning_of
from analytic_check.kernel.facts import Proposition
from analytic_check.kernel.fields import Field
from analytic_check.kernel.propositions import Analytic, Domain, Singular
from analytic_check.network.problem import Problem
from analytic_check.theories.analytic import words
from analytic_check.theories.analytic.singularity import inside


@meaning_of("analytic", words.analytic)
def analytic(problem: Problem, statement: Field) -> list[Proposition]:
    box = statement["box"].box(problem.inputs)
    if statement["verdict"].text(("yes", "no")) == "yes":
        return [Analytic(problem.h, Domain(box))]
    place = statement["singularity"].box(problem.inputs)
    require(inside(place, box), "the singularity lies outside the box")
    return [Singular(problem.h, place)]
