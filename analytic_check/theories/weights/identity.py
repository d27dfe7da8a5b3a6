"""h equals a formula in the input and the weights, on the box and for all values of the learned weights."""

from analytic_check.elaborate.evidence import Context
from analytic_check.elaborate.legacy import require_identity
from analytic_check.errors import require
from analytic_check.kernel.fields import Field
from analytic_check.network import build
from analytic_check.network.graph import Node
from analytic_check.network.problem import Problem
from analytic_check.theories.weights.formulas import read_formula, read_tensors, require_total


def check(problem: Problem, statement: Field, evidence: Field, context: Context) -> None:
    statement["verdict"].text(("yes",))
    box, tensors = statement["box"].box(problem.inputs), read_tensors(problem, statement["learned"])
    gap = difference(problem, tensors, read_formula(problem, statement["formula"]))
    require_identity(gap, box, tensors, evidence, context)


def difference(problem: Problem, tensors: list[Node], formula: Node) -> Node:
    require(formula.size == problem.h.size, f"the formula must have as many elements as h, {problem.h.size}")
    gap = build.sub(problem.h, formula)
    # An identity holds only where both sides are defined, which might otherwise be nowhere.
    require_total(gap, tensors, "h or the formula")
    return gap
