"""With the stored weights, h is defined and the constraints hold on the whole box; or a witness shows otherwise."""

from fractions import Fraction

from analytic_check.errors import require
from analytic_check.kernel.claims import meaning_of
from analytic_check.kernel.facts import Proposition
from analytic_check.kernel.fields import Field
from analytic_check.kernel.propositions import Defined, Domain, Encloses, Undefined
from analytic_check.network import build
from analytic_check.network.problem import Problem
from analytic_check.theories.audit import words
from analytic_check.theories.audit.margin import margin_of
from analytic_check.theories.violation import FAILING_SIGNS, Holds


@meaning_of("satisfied", words.satisfied)
def meaning(problem: Problem, statement: Field) -> list[Proposition]:
    domain, witness = Domain(statement["box"].box(problem.inputs)), statement["witness"]
    if statement["verdict"].text(("yes", "no")) == "no":
        return [_failure(problem, domain, witness)]
    require(witness.is_null(), "a constraint that holds has no witness")
    meant: list[Proposition] = [Defined(problem.h, domain), Holds(problem.h, domain, problem.relations)]
    if "margin" in statement:
        radius, learned = Fraction(0), []
        if "weight_radius" in statement:
            radius = statement["weight_radius"].number()
            learned = [item.text(problem.weights) for item in statement["learned"].items()]
        meant.append(margin_of(problem, domain, learned, radius, statement["margin"].number()))
    return meant


def _failure(problem: Problem, domain: Domain, witness: Field) -> Proposition:
    point = Domain.at(witness["x"].point(problem.inputs))
    require(domain.covers(point), "the witness lies outside the box")
    if witness["h"].is_null():
        return Undefined(problem.h, point.box)
    index = witness["element"].integer(0, problem.h.size - 1) if problem.h.size > 1 else 0
    value = witness["h"].enclosure()
    require(not value.holds(Fraction(0)), "the witness's enclosure holds zero")
    require((1 if value.lo > 0 else -1) in FAILING_SIGNS[problem.relations[index]], "the witness does not violate")
    return Encloses(build.element(problem.h, index), point, value)
