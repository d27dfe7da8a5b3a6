"""Showing that constraints hold."""

from collections.abc import Collection

from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import require_identity
from analytic_check.errors import require
from analytic_check.kernel.fields import Field, box_json
from analytic_check.network import build
from analytic_check.network.graph import Node, substitute
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box
from analytic_check.theories.inequalities.inequality import require_nonnegative
from analytic_check.theories.regions.regions import require_regions


def equalities(problem: Problem) -> Node | None:
    chosen = [i for i, relation in enumerate(problem.relations) if relation == "="]
    return build.gather([problem.h], chosen) if chosen else None


def without_inequalities(problem: Problem) -> Problem | None:
    kept = tuple(constraint for constraint in problem.constraints if constraint.relation == "=")
    return Problem(problem.network, problem.inputs, kept) if kept else None


def slacks(problem: Problem, free: Collection[Node] = ()) -> Node | None:
    """For each inequality, the element of h or of -h that must not be negative. `free` weights lose their values."""
    chosen = [i for i, relation in enumerate(problem.relations) if relation != "="]
    if not chosen:
        return None
    sides = build.const([1 if problem.relations[i] == ">=" else -1 for i in chosen])
    g = build.mul(sides, build.gather([problem.h], chosen))
    return substitute(g, {tensor: build.weight(*tensor.attr) for tensor in free})


def require_holds(problem: Problem, box: Box, free: Collection[Node], evidence: Field, context: Context) -> None:
    """Wherever h is defined on the box, every constraint holds, for all values of the `free` weights."""
    if "regions" in evidence:
        require(not free and problem.has_values, "regions say nothing of other weights")
        require_regions(problem, box, evidence["regions"], context)
        return
    if h := equalities(problem):
        require_identity(h, box, free, evidence["identity"], context)
    if g := slacks(problem, free):
        require_nonnegative(g, box, evidence["inequalities"], context)


def is_known(kind: str, box: Box, context: Context) -> bool:
    """Whether an earlier claim of that kind says "yes" on this box."""
    statements = (claim.statement for claim in context.earlier if claim.kind == kind)
    return any(s["verdict"] == "yes" and s["box"] == box_json(box) for s in statements)
