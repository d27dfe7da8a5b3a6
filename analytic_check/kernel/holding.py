"""Showing that constraints hold."""

from collections.abc import Collection

from analytic_check.errors import require
from analytic_check.kernel.claims import Context
from analytic_check.kernel.fields import Field, box_json
from analytic_check.kernel.identity import require_identity
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box


def equalities(problem: Problem) -> Node | None:
    chosen = [i for i, relation in enumerate(problem.relations) if relation == "="]
    return build.gather([problem.h], chosen) if chosen else None


def require_holds(problem: Problem, box: Box, free: Collection[Node], evidence: Field, context: Context) -> None:
    """Wherever h is defined on the box, every constraint holds, for all values of the `free` weights."""
    require(set(problem.relations) == {"="}, "inequalities are not supported")
    if h := equalities(problem):
        require_identity(h, box, free, evidence["identity"], context)


def is_known(kind: str, box: Box, context: Context) -> bool:
    """Whether an earlier claim of that kind says "yes" on this box."""
    statements = (claim.statement for claim in context.earlier if claim.kind == kind)
    return any(s["verdict"] == "yes" and s["box"] == box_json(box) for s in statements)
