"""The claim on the fraction of a box on which h is defined and the violation is at most eps."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from analytic_check import limits
from analytic_check.errors import require
from analytic_check.kernel.claims import meaning_of
from analytic_check.kernel.facts import Proposition
from analytic_check.kernel.fields import Field
from analytic_check.kernel.propositions import Domain
from analytic_check.network.problem import Problem
from analytic_check.theories.violation import Holds
from analytic_check.theories.volume import words
from analytic_check.theories.volume.propositions import NOTHING, Rate, Volume


@meaning_of("volume", words.volume)
def volume(problem: Problem, statement: Field) -> Iterator[Proposition]:
    box, eps, stated = statement["box"].box(problem.inputs), statement["eps"].number(), statement["volume"].enclosure()
    require(eps >= 0 and stated.lo >= 0 and stated.hi <= 1, "eps cannot be negative, and a share lies from 0 to 1")
    holds = Holds(problem.h, Domain(box), tuple(problem.relations), eps)
    yield Volume(holds, stated)
    if "tends_to_zero" in statement:
        require(statement["tends_to_zero"].flag(), "that a share does not tend to zero is never claimed")
        # The sets shrink to the one for eps = 0, so their volumes tend to its volume.
        yield Volume(replace(holds, eps=Fraction(0)), NOTHING)
    if "rate" in statement:
        rate = statement["rate"]
        yield Rate(holds, rate["constant"].number(), rate["order"].integer(1, limits.RATE_ORDER))
