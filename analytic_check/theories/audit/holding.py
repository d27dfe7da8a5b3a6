"""For the rules that do not yet make facts."""

from collections.abc import Collection
from typing import Any

from analytic_check.elaborate.audit import holds
from analytic_check.elaborate.covers import covered
from analytic_check.elaborate.evidence import Context
from analytic_check.kernel import Domain, Field, box_json
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.numbers import Box
from analytic_check.theories.audit.margin import margin_of
from analytic_check.theories.violation import Holds


def require_holds(problem: Problem, box: Box, free: Collection[Node], evidence: Field, context: Context) -> None:
    holds(Holds(problem.h, Domain(box), problem.relations), evidence, context)


def require_margin(problem: Problem, box: Box, radius: Any, learned: Any, evidence: Field, context: Context) -> None:
    covered(margin_of(problem, Domain(box), learned, radius), evidence["cover"], context)


def is_known(kind: str, box: Box, context: Context) -> bool:
    statements = (claim.statement for claim in context.earlier if claim.kind == kind)
    return any(s["verdict"] == "yes" and s["box"] == box_json(box) for s in statements)
