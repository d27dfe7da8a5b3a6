"""The largest violation on a box lies between lo, which is reached at x, and hi."""

from collections.abc import Iterator
from fractions import Fraction

from analytic_check.errors import require
from analytic_check.kernel.claims import meaning_of
from analytic_check.kernel.facts import Proposition
from analytic_check.kernel.fields import Field
from analytic_check.kernel.propositions import Defined, Domain, Singular, Undefined
from analytic_check.network.problem import Problem
from analytic_check.theories.bounds import words
from analytic_check.theories.bounds.lower import Reaches
from analytic_check.theories.violation import Holds

_SINGULARITIES = {"undefined": Undefined, "not_analytic": Singular}


@meaning_of("bound", words.bound)
def bound(problem: Problem, statement: Field) -> Iterator[Proposition]:
    h, relations, box = problem.h, tuple(problem.relations), statement["box"].box(problem.inputs)
    answer = statement["max_violation"]
    lo, x = answer["lo"].number(), answer["x"].point(problem.inputs)
    hi = None if answer["hi"].is_null() else answer["hi"].number()
    require(lo >= 0 and (hi is None or lo <= hi), "the bounds must satisfy 0 <= lo <= hi")
    require(Domain(box).covers(Domain.at(x)), "x lies outside the box")
    if lo > 0:
        yield Reaches(h, x, relations, lo)
    if hi is not None:
        yield Defined(h, Domain(box))
        yield Holds(h, Domain(box), relations, hi)
    singularity = statement["singularity"].text(tuple(_SINGULARITIES)) if "singularity" in statement else None
    if singularity:
        yield _SINGULARITIES[singularity](h, box)
    check_targets(statement, lo, hi, singularity == "undefined")


def check_targets(statement: Field, lo: Fraction, hi: Fraction | None, has_no_bound: bool) -> None:
    """What the statement says of a gap and of a tolerance."""
    if "gap" in statement:
        gap = statement["gap"].number()
        require(gap >= 0 and hi is not None and hi <= (1 + gap) * lo, "the bounds are not within the gap")
    if "tol" in statement:
        tol = statement["tol"].number()
        if statement["within_tol"].flag():
            require(hi is not None and hi <= tol, "hi is not within the tolerance")
        else:
            require(lo > tol or has_no_bound, "lo does not exceed the tolerance")
