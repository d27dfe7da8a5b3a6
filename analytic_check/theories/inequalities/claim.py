"""The claim `sign`: every element of h is defined and strictly positive, or strictly negative, on the whole box."""

from analytic_check.kernel.claims import meaning_of
from analytic_check.kernel.facts import Proposition
from analytic_check.kernel.fields import Field
from analytic_check.kernel.propositions import Domain, StrictSign
from analytic_check.network.problem import Problem
from analytic_check.theories.inequalities import words

SIGNS = {"positive": 1, "negative": -1}


@meaning_of("sign", words.sign)
def sign(problem: Problem, statement: Field) -> list[Proposition]:
    signs = (SIGNS[statement["verdict"].text(SIGNS)],)
    return [StrictSign(problem.h, Domain(statement["box"].box(problem.inputs)), signs)]
