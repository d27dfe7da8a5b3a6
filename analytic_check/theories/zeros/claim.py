"""Along a line, h is identically zero, or has exactly the zeros listed, or is not analytic."""

from analytic_check import limits
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import require_identity, require_regular
from analytic_check.errors import require
from analytic_check.kernel.fields import Field
from analytic_check.network.problem import Problem
from analytic_check.theories.analytic.singularity import require_singular
from analytic_check.theories.taylor.line import is_narrow, read_line
from analytic_check.theories.zeros.zero_count import require_zeros


def check(problem: Problem, statement: Field, evidence: Field, context: Context) -> None:
    h, on = read_line(problem, statement), statement["on"].range()
    require(on.width, "the range is a single point")
    digits = statement["digits"].integer(1, limits.DIGITS)
    verdict = statement["verdict"].text(("zero", "nonzero", "not_analytic"))
    count = None if verdict == "nonzero" else 0
    zeros = [(item.enclosure(), item["multiplicity"].integer(1, 10**9)) for item in statement["zeros"].items(count)]
    unresolved = [
        (item.enclosure(), None if item["at_most"].is_null() else item["at_most"].integer(0, 10**9))
        for item in statement["unresolved"].items(count)
    ]
    if verdict == "zero":
        require_regular(h, (on,), True, evidence["analytic"], context)
        require_identity(h, (on,), (), evidence["identity"], context, analytic=True)
    elif verdict == "not_analytic":
        place = statement["singularity"].enclosure()
        require(on.covers(place), "the singularity lies outside the range")
        require_singular(h, (place,), evidence, context)
    else:
        require(all(is_narrow(enclosure, digits) for enclosure, _ in zeros), f"a zero has fewer than {digits} digits")
        require_zeros(h, on, zeros, unresolved, evidence, context)
