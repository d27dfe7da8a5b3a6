"""The largest violation on a box lies between lo, which is reached at x, and hi."""

import json
from collections.abc import Callable
from fractions import Fraction

from analytic_check import limits
from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import require_cover, require_identity, require_regular, sealed
from analytic_check.errors import require
from analytic_check.kernel.claims import Claim, Json
from analytic_check.kernel.fields import Field
from analytic_check.kernel.graph_format import read_function
from analytic_check.network import build
from analytic_check.network.graph import Node, rewrite, walk
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box
from analytic_check.theories.analytic.singularity import hull, inside, require_singular
from analytic_check.theories.audit.holding import is_known
from analytic_check.theories.bounds.ceiling import Gauge, Survey, Violation
from analytic_check.theories.bounds.points import at_points
from analytic_check.theories.inequalities.inequality import require_nonnegative
from analytic_check.theories.violation import FAILING_SIGNS

Covering = Callable[[Violation, Box, Fraction, Field], None]


def check(problem: Problem, statement: Field, evidence: Field, context: Context) -> None:
    def replay(violation: Violation, box: Box, hi: Fraction, cover: Field) -> None:
        limit = violation.gauge.reading(hi)
        require_cover(box, cover, lambda enclosures, cells: violation.on(enclosures, cells) <= limit, context)

    _check(problem, statement, evidence, context, replay)


def certify_surveyed(problem: Problem, statement: Json, evidence: Json, survey: Survey) -> Claim:
    """Like `claims.certify`, for evidence that lacks only the cover. The kernel's own survey gives that."""
    fields, evidence = (Field(statement, "statement"), Field(evidence, "evidence")), dict(evidence)

    def record(violation: Violation, box: Box, hi: Fraction, cover: Field) -> None:
        require(type(survey) is Survey and cover.is_null(), "the cover must come from a survey")
        require(survey.violation == violation and survey.tree.box == box, "the survey is of something else")
        evidence["cover"] = survey.cover(hi)

    fact = sealed(problem, "bound", statement, lambda field: _check(problem, field, fields[1], Context(), record))
    fields[1].require_all_read()
    return Claim(fact, json.dumps(evidence))


def _check(problem: Problem, statement: Field, evidence: Field, context: Context, covering: Covering) -> None:
    box, answer = statement["box"].box(problem.inputs), statement["max_violation"]
    lo, x = answer["lo"].number(), answer["x"].point(problem.inputs)
    hi = None if answer["hi"].is_null() else answer["hi"].number()
    require(lo >= 0 and (hi is None or lo <= hi), "the bounds must satisfy 0 <= lo <= hi")
    require(inside(hull([x]), box), "x lies outside the box")
    if lo > 0:
        with context.arithmetic.at(evidence["bits"].bits(problem.h)) as enclosures:
            (there,) = at_points(problem.h, problem.relations, enclosures, [x])
        require(there is not None and there.lo >= lo, "the violation at x is not shown to reach lo")
    if "holds" in evidence and hi is not None:
        require_regular(problem.h, box, False, evidence["defined"], context)
        require_nonnegative(room_below(problem, hi), box, evidence["holds"], context)
    elif "cover" not in evidence and hi is not None:
        require(is_known("satisfied", box, context), "hi needs a cover, or an earlier claim that the constraint holds")
    elif hi is not None:
        gauge = Gauge.read(evidence["gauge"]) if "gauge" in evidence else Gauge()
        violation = Violation(equal_function(problem, box, evidence, context), problem.relations, gauge)
        covering(violation, box, hi, evidence["cover"])

    undefined = (
        "singularity" in statement and statement["singularity"].text(("undefined", "not_analytic")) == "undefined"
    )
    if "singularity" in statement:
        require(not undefined or "at" in evidence["singularity"], "h is not shown to be undefined at a point")
        require_singular(problem.h, box, evidence["singularity"], context)
    if "gap" in statement:
        gap = statement["gap"].number()
        require(gap >= 0 and hi is not None and hi <= (1 + gap) * lo, "the bounds are not within the gap")
    if "tol" in statement:
        tol = statement["tol"].number()
        if statement["within_tol"].flag():
            require(hi is not None and hi <= tol, "hi is not within the tolerance")
        else:
            require(lo > tol or undefined, "lo does not exceed the tolerance")


def room_below(problem: Problem, hi: Fraction) -> Node:
    """Not negative exactly where the violation is at most hi. Unlike a cover, its proof may touch the bound."""
    limits.at_most(problem.h.size, limits.SIGNED_RESIDUALS, "the number of residuals in a bound by signs")
    return build.concat(
        build.sub(hi, build.mul(sign, build.element(problem.h, i)))
        for i, relation in enumerate(problem.relations)
        for sign in FAILING_SIGNS[relation]
    )


def equal_function(problem: Problem, box: Box, evidence: Field, context: Context) -> Node:
    """A function such that, if it is defined on the box, then h is too and has the same values."""
    h = problem.h
    if "defined" not in evidence:
        return h
    require_regular(h, box, False, evidence["defined"], context)
    if "form" not in evidence:
        return with_safe_roots(h)
    form = read_function(evidence["form"], problem.inputs, walk(h))
    require(form.size == h.size, "the other form of h has another size")
    require_identity(build.sub(h, form), box, (), evidence["identity"], context)
    return form


def with_safe_roots(h: Node) -> Node:
    """The same function wherever h is defined, but rounding cannot push the argument of a root below zero."""

    def guarded(node: Node, args: tuple[Node, ...]) -> Node:
        is_root = node.op == "power" and node.attr > 0 and node.attr.denominator > 1
        return node.with_args([build.apply("relu", args[0])] if is_root else args)

    return rewrite(h, guarded)
