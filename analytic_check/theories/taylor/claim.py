"""Along a line, h has these Taylor coefficients at t = 0 and at least this radius of convergence, or is singular."""

import math

from analytic_check import limits
from analytic_check.errors import require
from analytic_check.kernel.claims import meaning_of
from analytic_check.kernel.facts import Proposition
from analytic_check.kernel.fields import Field
from analytic_check.kernel.propositions import Singular
from analytic_check.network.problem import Problem
from analytic_check.theories.taylor import words
from analytic_check.theories.taylor.line import is_narrow, read_line
from analytic_check.theories.taylor.rules import ORIGIN, HasSeries


@meaning_of("taylor", words.taylor)
def taylor(problem: Problem, statement: Field) -> list[Proposition]:
    h = read_line(problem, statement)
    order, digits = statement["order"].integer(0, limits.ORDER), statement["digits"].integer(1, limits.DIGITS)
    if statement["verdict"].text(("analytic", "not_analytic")) == "not_analytic":
        statement["coefficients"].items(0)
        return [Singular(h, (ORIGIN,))]
    stated = tuple(item.enclosure() for item in statement["coefficients"].items(order + 1))
    require(all(is_narrow(enclosure, digits) for enclosure in stated), f"a coefficient has fewer than {digits} digits")
    if statement["entire"].flag():
        require(statement["radius"].is_null(), "an entire function has no finite radius")
        return [HasSeries(h, stated, math.inf)]
    radius = statement["radius"].number()
    require(radius >= 0, "the radius is negative")
    return [HasSeries(h, stated, radius)]
