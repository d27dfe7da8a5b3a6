"""Along a line, h is identically zero, or has exactly the zeros listed, or is not analytic."""

from analytic_check import limits
from analytic_check.errors import require
from analytic_check.kernel.claims import meaning_of
from analytic_check.kernel.facts import Proposition
from analytic_check.kernel.fields import Field
from analytic_check.kernel.propositions import Analytic, Domain, Singular, Zero
from analytic_check.network.problem import Problem
from analytic_check.theories.taylor.line import is_narrow, read_line
from analytic_check.theories.zeros import words
from analytic_check.theories.zeros.propositions import HasZeros


@meaning_of("zeros", words.zeros)
def zeros(problem: Problem, statement: Field) -> list[Proposition]:
    h, on = read_line(problem, statement), statement["on"].range()
    require(on.width, "the range is a single point")
    digits = statement["digits"].integer(1, limits.DIGITS)
    verdict = statement["verdict"].text(("zero", "nonzero", "not_analytic"))
    count = None if verdict == "nonzero" else 0
    found = [(item.enclosure(), item["multiplicity"].integer(1, 10**9)) for item in statement["zeros"].items(count)]
    unresolved = [
        (item.enclosure(), None if item["at_most"].is_null() else item["at_most"].integer(0, 10**9))
        for item in statement["unresolved"].items(count)
    ]
    if verdict == "zero":
        return [Analytic(h, Domain((on,))), Zero(h, Domain((on,)))]
    if verdict == "not_analytic":
        place = statement["singularity"].enclosure()
        require(on.covers(place), "the singularity lies outside the range")
        return [Singular(h, (place,))]
    require(all(is_narrow(enclosure, digits) for enclosure, _ in found), f"a zero has fewer than {digits} digits")
    return [HasZeros(h, on, tuple(found), tuple(unresolved))]
