"""Evidence for `Singular` and `Undefined`, and for the claim `analytic`."""

from analytic_check import limits
from analytic_check.elaborate.covers import regular
from analytic_check.elaborate.evidence import Context, elaborator
from analytic_check.elaborate.identity import by_algebra
from analytic_check.elaborate.zero_count import has_zeros
from analytic_check.errors import NotProved
from analytic_check.kernel import Fact, Field, Json, Singular, Undefined
from analytic_check.network.graph import Node, walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import Point
from analytic_check.theories.analytic import Part, singularity
from analytic_check.theories.analytic.claim import analytic


def analytic_claim(problem: Problem, statement: Json, evidence: Field, context: Context) -> Fact:
    step = analytic(problem, statement)
    (goal,) = step.premises
    return step.given((singular if isinstance(goal, Singular) else regular)(goal, evidence, context))


@elaborator
def singular(goal: Singular | Undefined, evidence: Field, context: Context) -> Fact:
    size, part = len(goal.box), _part(goal.f, evidence, context)
    if "at" in evidence:
        return _outside_domain(goal, part, evidence["at"].point(size))
    if not isinstance(goal, Singular):
        raise NotProved("h is not shown to be undefined at a point")
    if "between" in evidence:
        return singularity.by_sign_change(goal, part, *(end.point(size) for end in evidence["between"].items(2)))
    line = evidence["line"]
    at, direction, on = line["at"].point(size), line["direction"].point(size), line["on"].range()
    zero, multiplicity = line["zero"].range(), line["multiplicity"].integer(1, limits.POWER)
    step = singularity.by_zero_on_line(goal, part, at, direction, on, zero, multiplicity)
    return step.given(has_zeros(step.premises[0], line["evidence"], context))


@elaborator
def undefined_at(goal: Undefined, evidence: Field, context: Context) -> Fact:
    """The goal's box is one point, which the evidence does not repeat."""
    return _outside_domain(goal, _part(goal.f, evidence, context), tuple(side.lo for side in goal.box))


def _part(h: Node, evidence: Field, context: Context) -> Part:
    node = walk(h)[evidence["node"].integer(0, len(walk(h)) - 1)]
    return Part(node, evidence["element"].integer(0, node.size - 1), evidence["bits"].bits(h), context.arithmetic)


def _outside_domain(goal: Singular | Undefined, part: Part, point: Point) -> Fact:
    step = singularity.by_leaving_domain(goal, part, point)
    return step.given(*(by_algebra(zero, part.arithmetic, bits=part.bits) for zero in step.premises))
